"""Every move that one claim allows, in the order in which a lecturer would try them."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from symcheck.explain import blocks, laws, linearity, moments, rules
from symcheck.explain.assumptions import MOMENTS
from symcheck.explain.contractions import as_products
from symcheck.explain.gradients import differentiate, logarithm_laws
from symcheck.explain.laws import Move, Say, expanded
from symcheck.explain.likeness import LAWS, Likeness
from symcheck.explain.products import (
    OPEN,
    SUMS,
    Product,
    inverted,
    is_shut,
    joined,
    length,
    letters,
    on_nodes,
    on_products,
    on_sums,
    product_of,
    shown,
    summands,
    tidy,
    total,
    unbracketed,
)
from symcheck.explain.rules import Rule
from symcheck.explain.setting import Setting
from symcheck.explain.theorems import Theorems
from symcheck.explain.wording import COLLECT, CYCLIC, FUNCTIONS, Reason, definition_of, since, words
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term
from symcheck.work import meter

MOST_UNREDUCED_LENGTH = 90
_UNITS_PER_SIGN = 8  # of counted work, for trying one move


class Edge(NamedTuple):
    result: Term
    reasons: tuple[Reason, ...]
    cost: float  # to the reader


class Option(NamedTuple):
    move: Move
    ops: tuple[str, ...] = ()  # it needs one of these in the term
    folds: str = ""  # the name that it brings in; it would undo the move that unfolds it
    unfolds: str = ""


def _is_sum_of_members(node: Term) -> bool:
    return node.op == "sum" and node.args[0].op == "member"


class Moves:
    def __init__(
        self,
        setting: Setting,
        barred: Collection[Reason] = (),
        theorems: Theorems | None = None,
        backward: Term | None = None,
        is_thorough: bool = False,
    ) -> None:
        """`backward` is an assumed equation to use against its usual direction. Thorough moves split inverted sums."""
        self.setting, self.barred, self.theorems = setting, frozenset(barred), theorems
        self.likenesses = [
            Likeness(setting, chosen) for count in range(len(LAWS) + 1) for chosen in combinations(LAWS, count)
        ]
        allowed = (rule for rule in rules.shortening(setting, backward) if rule.reason not in self.barred)
        self.shortening = sorted(allowed, key=lambda rule: rule.is_mirrored)
        defined = [node for node in dict.fromkeys((*setting.goal.walk(), *setting.subterms)) if node.op == "def"]
        outermost = dict.fromkeys(node.name for node in sorted(defined, key=lambda node: -node.depth))
        # A lecturer turns the sum of the observations into their mean, and seldom the other way.
        self._means = {node.name for node in defined if any(map(_is_sum_of_members, shown(node.args[0])))}
        self.options = [
            Option(partial(differentiate, setting), ("grad", "diff")),
            Option(self.symmetry, ("transpose",)),
            Option(partial(self._rewrite, self.shortening)),
            Option(self._inside, ("det", "inv", "pow", "rank", "eigval", "sqrtm")),
            Option(blocks.diagonals, ("diag",)),
            Option(self._collect),
            *(Option(*pair) for pair in (theorems.moves() if theorems else ())),
            Option(self._norms, ("norm",)),
            Option(laws.over_the_norm, ("norm",)),
            Option(self._rotate, ("tr",)),
            Option(partial(self._cancel, list(rules.cancelling(setting)))),
            Option(partial(self._rewrite, [] if is_thorough else list(rules.solved(setting)))),
            *(
                Option(partial(self._rewrite, [rule]))
                for rule in (rules.beside_an_inverse(setting) if is_thorough else ())
            ),
            Option(laws.common_factor, ("sub", "add")),
            Option(blocks.stacked_columns, ("kron", "vec")),
            Option(self._commute, ("inv", "pow")),
            Option(laws.inner_products, (*laws.ROOTS, "dot")),
            Option(partial(moments.isserlis, setting), MOMENTS),
            Option(partial(moments.about_the_centre, setting), ("Var", "Cov")),
            Option(moments.bilinearity, ("Var", "Cov")),
            *(
                Option(partial(self._rewrite, found), folds=node.name if node.op == "def" else node.op)
                for node in (*defined, *(node for node in setting.subterms if node.op == "mean"))
                if node.free <= setting.scope.symbols and (found := list(rules.folding(node)))
            ),
            Option(partial(moments.deviations, setting), ("sum", "E")),
            Option(partial(moments.term_by_term, setting), ("sum",)),
            Option(partial(moments.of_a_sample, setting), ("E", "Var", "Cov")),
            Option(partial(moments.by_conditioning, setting), ("E_given",)),
            Option(linearity.face_inwards, ("sum", "E")),
            Option(linearity.linearity, ("sum", "E", "tr")),
            Option(partial(as_products, setting), ("sum",)),
            Option(linearity.entries, ("part",)),
            Option(blocks.blocks, ("block",)),
            Option(blocks.of_order_two, ("det",)),
            Option(blocks.kronecker, ("kron",)),
            Option(laws.multiply_out_above, ("div",)),
            Option(partial(moments.about_the_mean, setting), ("sum", "E")),
            Option(moments.of_data, ("cov", "mean")),
            Option(laws.factorise, ("sub",)),
            Option(laws.multiply_out),
            Option(laws.transposes, ("transpose",)),
            Option(laws.inverse_of_product, ("inv", "pow")),
            Option(blocks.into_blocks, ("block",)),
            *(
                Option(laws.unfolding(op), (op,))
                for op in FUNCTIONS
                if op not in ("Var", "Cov", "cov", "mean", "normal_pdf")
            ),
            Option(logarithm_laws, ("log",)),
            Option(laws.complements, ("perp", "null", "dim")),
            Option(laws.powers, ("pow",)),
            Option(linearity.trace_outside, ("sum", "E")),
            *(Option(partial(self._unfold, name), ("def",), unfolds=name) for name in outermost),
            *(Option(partial(self._rewrite, [rule])) for rule in (() if theorems else rules.lemmas(setting))),
            Option(partial(moments.second_moments, setting), ("E",), folds="Var"),
            Option(moments.moments, ("Var", "Cov"), unfolds="Var"),
            *(Option(laws.unfolding(*ops), ops, unfolds=ops[0]) for ops in (("Var", "Cov"), ("cov",), ("mean",))),
            Option(linearity.trace_inside, ("tr",)),
        ]
        self._edges: dict[tuple[int, Term], Edge | None] = {}

    def edges(self, term: Term, unfolded: Collection[str] = ()) -> Iterator[tuple[Option, Edge]]:
        for at, option in enumerate(self.options):
            if option.folds in unfolded or (option.ops and term.ops.isdisjoint(option.ops)):
                continue
            if (at, term) not in self._edges:
                self._edges[at, term] = self._made(option, term)
            if edge := self._edges[at, term]:
                yield option, edge

    def _made(self, option: Option, term: Term) -> Edge | None:
        reasons: list[Reason] = []
        meter.spent += _UNITS_PER_SIGN * length(term)
        try:
            result = option.move(term, reasons.append)
            if result is not term:
                result = self.symmetry(result, reasons.append, only_inverses=True)
            if result is not term and length(result) > MOST_UNREDUCED_LENGTH:
                result = self._reduced(result, reasons.append)
        except ShapeError:  # a term that is rebuilt can spell a size in another way
            return None
        if (
            self.barred.intersection(reasons)
            or any(map(self._is_the_claim, reasons))
            or result is term
            or not reasons
            or result.shape != term.shape
            or tidy(result) is tidy(term)
        ):
            return None
        result, said = result if option.ops == ("def",) else tidy(result), tuple(dict.fromkeys(reasons))
        cost = 0.3 * (1 + len(said)) + length(result) / 25 + (3 if option.unfolds in self._means else 0)
        idle = sum(self._is_symmetric(node.args[0]) for node in shown(result) if node.op == "transpose")
        return Edge(result, said, cost + idle / 2)

    def _is_the_claim(self, reason: Reason) -> bool:
        """A formula that a move quotes is no proof of that formula, however its terms are arranged."""
        quoted, goal, key = reason[-1], self.setting.goal, self.likenesses[0].key
        if not (self.setting.is_main and isinstance(quoted, Term) and quoted.op == goal.op == "eq"):
            return False
        (a, b), (left, right) = quoted.args, goal.args
        is_identity = (
            a.shape == left.shape and not a.ops.isdisjoint(MOMENTS) and self.setting.value(a) == self.setting.value(b)
        )
        gaps = (
            total([*summands(x), *(part.scaled(-1) for part in summands(y))], x.shape)
            for x, y in ((a, b), (left, right), (right, left))
        )
        ours, *theirs = map(key, gaps) if is_identity else [None]
        return ours in theirs

    def _is_symmetric(self, a: Term) -> bool:
        return a.op == "var" and a.shape[0] is a.shape[1] and self.setting.value(a.T) == self.setting.value(a)

    def _reduced(self, term: Term, say: Say) -> Term:
        """A line that is too long to be worth showing goes straight on to what is left of it."""
        return self._collect(tidy(self._rewrite(self.shortening, tidy(term), say)), say)

    def _unfold(self, name: str, term: Term, say: Say) -> Term:
        def unfold(node: Term) -> Term | None:
            if node.op != "def" or node.name != name:
                return None
            say(definition_of(node))
            return node.args[0]

        return on_nodes(term, unfold, OPEN | {"det", "E_given"})

    def symmetry(self, term: Term, say: Say, only_inverses: bool = False) -> Term:
        statement = self.setting.goal
        in_question = (
            statement.args
            if statement.op == "is" or (statement.op == "eq" and statement.args[0] is statement.args[1].T)
            else ()
        )

        def drop(node: Term) -> Term | None:
            a = node.args[0] if node.op == "transpose" else None
            if not a or a.op in ("mul", "div", "neg", "add", "sub", "block") or a.shape == SCALAR:
                return None
            if (only_inverses and not inverted(a) and a.op != "diag") or self.setting.value(node) != self.setting.value(
                a
            ):
                return None
            subject = unbracketed(a.args[0] if a.op in ("inv", "pow", "sqrtm", "pinv") else a)
            if subject in in_question:
                return None
            if a in in_question and inverted(a):
                say("inverse and transpose commute")
            if a.op != "diag":
                say(since(Term("is", subject, data="symmetric"), "by symmetry"))
            return a

        return on_nodes(term, drop)

    def _rewrite(self, given: Sequence[Rule], term: Term, say: Say) -> Term:
        value = self.setting.value
        starts = [value((rule.word or rule.scalars)[0]) for rule in given]

        def change(product: Product) -> list[Product] | None:
            before, factors = product, (*product.scalars, *product.divisors)
            seen = {value(x) for x in (*product.word, *factors, *(y for x in factors for y in letters(x)))}
            for rule in (*given, *given) if not seen.isdisjoint(starts) else ():
                if (after := rule.applied(self.setting, product)) and after != product:
                    say(rule.reason)
                    product = after
                    if any(rule.applied(self.setting, part) for part in summands(rule.result)):
                        break
            return None if product is before else [product]

        return on_products(term, change) if given else term

    def one_by_one(self, term: Term) -> Iterator[Edge]:
        """What the hypotheses do to a term, one equation at a time."""
        for rule in (*self.shortening, *self.shortening):
            if (result := tidy(self._rewrite([rule], term, len))) is not tidy(term):
                yield Edge(term := result, (rule.reason,), 0)

    def _inside(self, term: Term, say: Say) -> Term:
        """The rules reach into a determinant or an inverse only where they leave less there."""

        def change(node: Term) -> Term | None:
            if not is_shut(node) or node.args[0].shape == SCALAR:
                return None
            reasons: list[Reason] = []
            inner = tidy(self._rewrite(self.shortening, node.args[0], reasons.append))
            if len(product_of(inner).word) >= len(product_of(node.args[0]).word):
                return None
            for reason in reasons:
                say(reason)
            return node.with_args((inner, *node.args[1:]))

        return on_nodes(term, change)

    def _norms(self, term: Term, say: Say) -> Term:
        """A positive factor comes out of a norm."""

        def change(node: Term) -> Term | None:
            product = product_of(node.args[0]) if node.op == "norm" and node.args[0].shape != SCALAR else None
            if not product or not product.word or not (factors := (*product.scalars, *product.divisors)):
                return None
            if product.coefficient < 0 or any(x.op not in laws.ROOTS for x in factors):
                return None
            return product.factor.term * Term("norm", joined(product.word).term)

        say("a nonnegative factor comes out of the norm")
        return on_nodes(term, change)

    def _cancel(self, given: Sequence[Rule], term: Term, say: Say) -> Term:
        def change(products: list[Product]) -> list[Product] | None:
            collected = self.likenesses[0].collected
            if not len(collected(products)) == len(products) > 1:
                return None
            for rule in given:
                for at, product in enumerate(products):
                    if after := rule.applied(self.setting, product):
                        shorter = collected([*products[:at], *expanded(after), *products[at + 1 :]])
                        if len(shorter) < len(products):
                            say(rule.reason)
                            return shorter
            return None

        return on_sums(term, change) if given else term

    def _commute(self, term: Term, say: Say) -> Term:
        """A sum cancels its inverse across a factor that commutes with it."""
        value = self.setting.value

        def are_inverse(a: Term, b: Term) -> bool:
            base = inverted(a.args[0] if a.op == "transpose" else a)
            return bool(base and base.op in SUMS and value(base.T if a.op == "transpose" else base) == value(b))

        def change(product: Product) -> list[Product] | None:
            word = product.word
            for at, (a, between, b) in enumerate(zip(word, word[1:], word[2:], strict=False)):
                matrix = b if are_inverse(a, b) else a if are_inverse(b, a) else None
                if matrix and between.shape == matrix.shape and value(matrix * between) == value(between * matrix):
                    say(words("{} commutes with {}, and cancels its inverse", matrix, between))
                    return [product._replace(word=(*word[:at], between, *word[at + 3 :]))]
            return None

        return on_products(term, change)

    def _collect(self, term: Term, say: Say) -> Term:
        def change(products: list[Product]) -> list[Product] | None:
            if len(products) < 2 or (fewest := len(self.likenesses[-1].collected(products))) == len(products):
                return None
            likeness = next(one for one in self.likenesses if len(one.collected(products)) == fewest)
            for reason in (*likeness.laws, COLLECT):
                say(reason)
            return likeness.collected(products)

        return on_sums(term, change)

    def _rotate(self, term: Term, say: Say) -> Term:
        """Turn a trace into an inner product, or so that its two ends can cancel."""

        def shortens(word: Sequence[Term]) -> bool:
            return any(rule.word and rule.applied(self.setting, joined(word)) for rule in self.shortening)

        def turn(node: Term) -> Term | None:
            product = product_of(node.args[0]) if node.op == "tr" else Product(SCALAR)
            turns = [product.word[at:] + product.word[:at] for at in range(1, len(product.word))]
            if word := next((word for word in turns if word[0].shape[0] is ONE), None):
                return product.factor.times(joined(word)).term
            if turns and not shortens(product.word) and (word := next(filter(shortens, reversed(turns)), None)):
                return Term("tr", product.factor.times(joined(word)).term)
            return None

        say(CYCLIC)
        return on_nodes(term, turn)
