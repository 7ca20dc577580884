"""An equation in a basis of eigenvectors or singular vectors, where the matrix is diagonal."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from symcheck.explain.book.elementary import RESTATED, SPECTRAL, SVD
from symcheck.explain.book.entries import entry_named
from symcheck.explain.chains import Route, chains_of
from symcheck.explain.lines import Line, across, displayed
from symcheck.explain.names import name_for
from symcheck.explain.products import (
    SUMS,
    Product,
    inverted,
    joined,
    length,
    letters,
    on_nodes,
    on_products,
    product_of,
    shown,
    tidy,
    unbracketed,
    unfolded,
)
from symcheck.explain.proofs import Cite, Proof
from symcheck.explain.setting import Setting
from symcheck.explain.wording import Reason, definition_of, words
from symcheck.terms.arithmetic import flipped, multiplied
from symcheck.terms.shapes import EIGEN, ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, identity, number

_SINGULAR = ("singval", "singvals", "leftvec", "leftvecs", "rightvec", "rightvecs")
_SIGNS = ("symmetric", "psd", "pd", "invertible", "positive", "nonnegative", "nonzero")
_FUNCTIONS = (*SUMS, "neg", "mul", "div", "pow", "inv", "pinv", "sqrtm", "transpose")


class Factors(NamedTuple):
    """`matrix = left diagonal right'`, with orthogonal outer factors."""

    matrix: Term
    left: Term
    diagonal: Term
    right: Term
    theorem: str


class _Diagonalising:
    def __init__(self, setting: Setting, factors: Factors) -> None:
        self.setting, self.factors = setting, factors

    def _is_the_matrix(self, term: Term) -> bool:
        return term.shape == self.factors.matrix.shape and self.setting.value(term) == self.setting.value(
            self.factors.matrix
        )

    def inner(self, term: Term) -> tuple[Term, Term | None, Term | None] | None:
        """`f(D)` and the bases on its two sides, for a function `f` of the matrix. An identity fits any basis."""
        _, left, diagonal, right, _ = self.factors
        if self._is_the_matrix(term):
            return diagonal, left, right
        if term.shape == SCALAR or term.op == "identity":
            return term, None, None
        if term.op == "def" and len(term.args) == 1:
            return self.inner(term.args[0])
        found = list(filter(None, map(self.inner, term.args))) if term.op in _FUNCTIONS else []
        if not found or len(found) < len(term.args):
            return None
        bases = [part[1:] for part in found if part[1]]
        result = term.with_args(part[0] for part in found)
        if not bases:
            return result, None, None
        if term.op == "mul":
            return (result, bases[0][0], bases[-1][1]) if not bases[1:] or bases[0][1] is bases[1][0] else None
        if term.op in ("transpose", "inv", "pinv") or inverted(term):
            return result, bases[0][1], bases[0][0]
        is_square = bases[0][0] is bases[0][1] or (term.op in (*SUMS, "neg", "div") and "identity" not in term.ops)
        return (result, *bases[0]) if len(set(bases)) == 1 and is_square else None

    def substituted(self, term: Term) -> Term:
        if term.op in (*EIGEN, *_SINGULAR):
            return term
        if term.shape != SCALAR and (found := self.inner(term)) and found[1] and found[2]:
            return found[1] * found[0] * found[2].T
        if term.op == "def":
            opened = self.substituted(term.args[0])
            return term if opened is term.args[0] else opened
        return term.with_args(map(self.substituted, term.args))

    def is_all_there_is(self, term: Term) -> bool:
        """Whether the letters that make up the matrix occur nowhere else."""
        if term.op in (*EIGEN, *_SINGULAR):
            return self._is_the_matrix(term.args[0])
        if self._is_the_matrix(term):
            return True
        own = {symbol for symbol in self.factors.matrix.free if not symbol.is_integer}
        return term.free.isdisjoint(own) or (
            bool(term.args) and term.op != "member" and all(map(self.is_all_there_is, term.args))
        )

    def lines(self, side: Term) -> list[Line] | None:
        """From a side of the goal to a form without the matrix."""
        routes = [route for route in chains_of(self.setting).routes(side) if self.is_all_there_is(route.end)]
        routes = [one for one in routes if not any(isinstance(x[-1], Cite) for edge in one.edges for x in edge.reasons)]
        if not routes:
            return None
        route = min(routes, key=self._effort)
        start = unbracketed(route.end)
        if (end := tidy(self.substituted(start))) is tidy(start):
            return route.lines
        theorem = entry_named(self.factors.theorem)
        assert theorem
        opened = [
            definition_of(x)
            for x in dict.fromkeys(shown(start))
            if x.op == "def" and x not in shown(end) and not self._is_the_matrix(x)
        ]
        lines = [*route.lines, Line(Term("eq", start, end), (*opened, ("by ", theorem.cite)))]
        if (shorter := self._cancelled(end)) is not end:
            lines.append(Line(Term("eq", end, shorter), (f"the {self.vectors} are orthonormal",)))
        return lines

    @property
    def vectors(self) -> str:
        return "eigenvectors" if self.factors.theorem == SPECTRAL else "singular vectors"

    def _effort(self, route: Route) -> float:
        needs_the_theorem = self.substituted(unbracketed(route.end)) is not unbracketed(route.end)
        return route.cost / 4 + length(route.end) / 3 + 2 * needs_the_theorem

    def _cancelled(self, term: Term) -> Term:
        """`U' U` drops out, also across the ends of a trace, and `U' u_k` is a coordinate vector."""
        bases = (self.factors.left, self.factors.right)

        def shortened(word: Sequence[Term]) -> list[Term]:
            for at, (a, b) in enumerate(pairwise(word)):
                if flipped(a) in bases and (columns := self._columns(flipped(a), b)):
                    return shortened([*word[:at], *product_of(columns).word, *word[at + 2 :]])
                if b in bases and (columns := self._columns(b, flipped(a))):
                    return shortened([*word[:at], *product_of(flipped(columns)).word, *word[at + 2 :]])
            return list(word)

        def in_product(product: Product) -> list[Product]:
            scalars = [multiplied(shortened(letters(x))) if x.op == "mul" else x for x in product.scalars]
            rest = product._replace(scalars=(), word=tuple(shortened(product.word)))
            return [joined(scalars).times(rest)]

        def in_trace(node: Term) -> Term | None:
            product = product_of(node.args[0]) if node.op in ("tr", "det") else Product(SCALAR)
            is_turned = product.word[2:] and product.word[0] in bases and product.word[-1] is product.word[0].T
            return node.with_args([product._replace(word=product.word[1:-1]).term]) if is_turned else None

        return tidy(on_nodes(on_products(term, in_product), in_trace))

    def _columns(self, basis: Term, other: Term) -> Term | None:
        """`basis' other`, if the other is made of columns of the basis."""
        whole, other, one = unfolded(basis), unfolded(other), identity(basis.shape[1])
        if other.op not in (whole.op, whole.op.removesuffix("s")) or not self._is_the_matrix(other.args[0]):
            return None
        if not other.args[1:]:
            return one
        chosen = Term("span", number(1), other.args[1]) if other.op == whole.op else other.args[1]
        return Term("part", one, Term("all"), chosen)


def _factors_of(setting: Setting) -> Factors | None:
    """Of the one matrix whose eigenvalues or singular values the goal speaks of."""
    nodes = [node for node in setting.goal.walk() if node.op in (*EIGEN, *_SINGULAR)]
    kinds = {(node.op in EIGEN, setting.value(node.args[0])) for node in nodes}
    if len(kinds) != 1 or not nodes[0].args[0].free <= setting.scope.symbols:
        return None
    matrix, page = nodes[0].args[0], setting.page
    if nodes[0].op in EIGEN:
        vectors = name_for(page, Term("eigvecs", matrix))
        return Factors(matrix, vectors, name_for(page, Term("diag", Term("eigvals", matrix))), vectors, SPECTRAL)
    left, right = (name_for(page, Term(op, matrix)) for op in ("leftvecs", "rightvecs"))
    return Factors(matrix, left, name_for(page, left.T * matrix * right, "D Sigma"), right, SVD)


def by_diagonalising(setting: Setting) -> Proof | None:
    """Once the matrix is written in its factors, what is left holds for any orthogonal and diagonal factors."""
    given = (one.statement for one in setting.grounds if one.kind == "given")
    is_general = all(fact.op in ("ne", *ORDERS) or (fact.op == "is" and fact.property_name in _SIGNS) for fact in given)
    steps = setting.evidence.walk(into_lemmas=True) if setting.evidence and is_general else ()
    sources = {RESTATED.get(one.ground.source, one.ground.source) for one in steps if one.ground}
    names = dict(setting.page.names)
    if sources & {SPECTRAL, SVD} and (factors := _factors_of(setting)):
        diagonalising = _Diagonalising(setting, factors)
        down, up = map(diagonalising.lines, setting.goal.args)
        if down is not None and up is not None and down + up:
            ends = [line.statement.args[1] for line in (*down[-1:], *up[-1:])]
            if lines := across(setting, down, up, _last_reasons(factors, ends)):
                return displayed(setting, lines)
    setting.page.names = names
    return None


def _last_reasons(factors: Factors, ends: Sequence[Term]) -> tuple[Reason, ...]:
    seen = {node for end in ends for node in shown(end)}
    is_by_columns = any(basis in seen for basis in (factors.left, factors.right))
    reasons: list[Reason] = (
        [words("{} is diagonal", factors.diagonal)] if seen & {factors.diagonal, unfolded(factors.diagonal)} else []
    )
    return tuple(reasons + ["multiply columns by rows"] * is_by_columns) or (
        "split the sum" if any(end.ops >= {"sum"} for end in ends) else "simplify",
    )
