"""Theorems as moves: the rules of determinants, and the book's formulas for eigenvalues, norms and ranks."""

from collections.abc import Iterator
from functools import partial

from symcheck.explain.book.entries import Entry, entry_named, written
from symcheck.explain.evident import is_evident
from symcheck.explain.laws import Move, Say
from symcheck.explain.products import OPEN, Product, inverted, is_shut, on_nodes, product_of, reading, tidy
from symcheck.explain.setting import Setting
from symcheck.explain.spelling import plain
from symcheck.prover.core.matching import Matcher
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number, substitute

# Each is an equation whose right side is the simpler.
_SIMPLIFYING = (
    *("eigenvalue_of_identity", "eigenvalue_rotation", "eigenvalue_shift", "eigenvalue_scale", "eigenvalue_flip"),
    *("eigenvalue_square", "eigenvalue_inverse", "eigenvalue_root", "outer_top", "trace_of_inverse"),
    *(
        "singular_of_gram",
        "singular_of_semidefinite",
        "singular_of_multiple",
    ),
    *("singular_left_rotation", "singular_right_rotation", "singular_of_transpose", "singular_reciprocal"),
    *("singular_of_orthogonal", "condition_by_singular"),
    *("rank_transpose", "rank_of_gram", "rank_of_form", "rank_keeps_right", "rank_keeps_left", "rank_idempotent"),
    *("rank_of_pinv", "rank_of_kron", "rank_of_outer", "rank_of_diagonal_blocks", "guttman_rank"),
    *("adjugate_by_inverse", "det_update", "det_schur_first", "det_schur_last", "det_of_power"),
    *("pinv_transpose", "pinv_twice", "pinv_gram", "pinv_of_independent_columns", "pinv_of_independent_rows"),
)

_FUNCTIONS = ("eigval", "singval", "norm2", "cond", "rank", "dim", "adj", "det", "pinv")


def has_theorems(setting: Setting) -> bool:
    """The appendix does without them, as its lemmas must not rest on each other."""
    return not setting.page.lemma and not setting.goal.ops.isdisjoint(_FUNCTIONS)


class Theorems:
    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.instances: dict[Term, None] = {}  # the equations that the moves have used

    def moves(self) -> Iterator[tuple[Move, tuple[str, ...]]]:
        """Each with the functions that it applies to."""
        yield _determinants, ("det",)
        for entry in map(written().__getitem__, _SIMPLIFYING):
            function = entry.claim.statement.args[0].op
            ops = (function, "norm2") if function == "singval" else (function,)
            yield partial(self._by_entry, entry, ops), ops

    def _by_entry(self, entry: Entry, ops: tuple[str, ...], term: Term, say: Say) -> Term:
        setting, (pattern, value) = self.setting, entry.claim.statement.args
        matcher = Matcher(setting.scope.nf, frozenset(entry.claim.symbols))

        def change(node: Term) -> Term | None:
            is_candidate = node.op in ops and node.free <= setting.scope.symbols
            if pattern.args[0].op in ("transpose", "pinv"):  # the matcher is more lenient than a reader
                is_candidate = is_candidate and node.args[0].op == pattern.args[0].op
            for binding in matcher.match(pattern, node, {}) if is_candidate else ():
                if (asked := entry.premises(binding)) is None or not all(is_evident(setting, x) for x in asked):
                    continue
                result = _in_our_notation(
                    setting, substitute(value, {x: plain(setting, one) for x, one in binding.items()})
                )
                if reading(result) != reading(node) and not setting.scope.is_claimed(Term("eq", node, result)):
                    self.instances[Term("eq", node, result)] = None
                    say(("by ", entry.cite))
                    return result
            return None

        return on_nodes(term, change, OPEN | {"log", "det", "rank"})


def _in_our_notation(setting: Setting, term: Term) -> Term:
    uses_norm = "norm2" in setting.goal.ops and "singval" not in setting.goal.ops

    def visit(node: Term) -> Term:
        if node.size is not None:
            return integer(node.size)
        node = node if node.op == "def" else node.with_args(map(visit, node.args))
        if node.op == "singval" and node.args[1] is number(1) and uses_norm:
            return Term("norm2", node.args[0])
        if node.op in ("det", "tr") and node.args[0].shape == SCALAR:
            return node.args[0]
        return node.with_args((tidy(node.args[0]), *node.args[1:])) if is_shut(node) else node

    return tidy(visit(term))


def _determinants(term: Term, say: Say) -> Term:
    def cite(name: str) -> None:
        entry = entry_named(name)
        assert entry
        say(("by ", entry.cite))

    def det(matrix: Term) -> Term:
        return Term("det", matrix)

    def change(node: Term) -> Term | None:
        if node.op != "det" or (matrix := node.args[0]).shape == SCALAR:
            return None
        product = product_of(matrix)
        if product.factor != Product(SCALAR):
            cite("determinant of a multiple")
            rest = det(multiplied(product.word)) if product.word else number(1)
            return Term("pow", product.factor.term, integer(matrix.shape[0])) * rest
        if not product.word:
            say("the determinant of the identity")
            return number(1)
        if product.word[1:] and all(letter.shape == matrix.shape for letter in product.word):
            cite("determinant of a product")
            return multiplied(list(map(det, product.word)))
        if matrix.op == "transpose":
            cite("determinant of the transpose")
            return det(matrix.args[0])
        if base := inverted(matrix):
            cite("det_cancels")
            return number(1) / det(base)
        return None

    return on_nodes(term, change, OPEN | {"log"})
