"""Edits that add, drop or exchange a name of the step.

A page may know that a term is 0, that a factor is 1 or that two names are equal. But it would then not go on to write
that name, and would seldom use such a thing in the midst of other work. So such an edit counts only if the step keeps
the name, or if the mended step does more than copy its left side.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from symcheck.checking.outlines import is_trivial
from symcheck.checking.results import Repair
from symcheck.checking.slips import Slip, dimensions_in, is_square
from symcheck.referee.expressions import letters
from symcheck.referee.guesses import stem
from symcheck.referee.naming import PLAIN_TYPE
from symcheck.referee.steps import Step
from symcheck.terms.arithmetic import factors_of, multiplied
from symcheck.terms.shapes import DERIVATIVES, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, substitute, zeros

_PIECES = 12
_NAMES = ("var", "member")
_MONOMIAL = {*_NAMES, "part", "num", "mul", "div", "pow"}
_PLAIN = {*_MONOMIAL, "pi", "add", "sub", "sqrt", "log", "exp", "transpose", "identity"}
_AROUND_PRODUCTS = ("add", "sub", "block", "exp", "log", "sqrt", "tr", "det", "norm", "E", "Var", "Cov", "transpose")
_OFTEN_PROJECTIONS = ("P", "Pi", "H", "M", "R", "C", "J", "N", "E", "Q")
_OFTEN_TRIVIAL = ("{", "d(", "p(", "P(", "Pr(", "one", "delta_")


class Losses:
    """Serves one equation that fails. The places are the parts of it that may be edited."""

    def __init__(self, step: Step, equation: Term, facts: Sequence[Term], places: Sequence[Term]) -> None:
        self.step, self.equation, self.facts = step, equation, facts
        self.left, right = equation.args
        known = frozenset[Symbol]().union(*(fact.free for fact in facts))
        is_whole = step.offer == "row" or (step.offer == "restatement" and self.left.args[1:])
        self.later = equation if is_whole else right  # what the page writes after it has used its hypotheses
        self.is_chained = step.offer == "link" or (step.offer == "identity" and bool(step.later))
        written = letters(step.relation.right) | step.ahead | (letters(step.relation.left) if step.row else set())
        self.live = self.later.free | {symbol for symbol in known | equation.free if symbol.name in written}
        once = {part.symbol for part in places if part.op == "var" and not part.size and places.count(part) == 1}
        # No edit of another kind can be rid of a name that stands only once.
        self.lone = once - known - (self.left.free & right.free) if equation.ops.isdisjoint(DERIVATIVES) else set()

    def slips(self) -> list[tuple[str, Slip]]:
        slips: list[tuple[str, Slip]] = [("mend a name", self._name), ("drop a factor", self._extra)]
        return slips + [("add a factor", self._factor), ("mend a term", self._term)] * (self.lone <= self.left.free)

    def may_be_known(self, mended: Term) -> bool:
        """Whether the page may have done nothing but put in the value of a name that it is done with."""
        return not _named(mended.args[1]) <= self.live and is_trivial(Repair("", mended))

    def with_a_spent_name_zero(self, goal: Term) -> Iterator[Term]:
        """The page may know that a name is 0 which it does not write again, as the mean of centred data is."""
        for symbol in sorted(_named(self.left) - self.live):
            if not symbol.is_family and not symbol.is_integer and self.left.ops.isdisjoint(DERIVATIVES):
                with suppress(ShapeError):
                    yield substitute(goal, {symbol: zeros(symbol.shape)})

    @cached_property
    def _parts(self) -> list[Term]:
        return list(dict.fromkeys(part for whole in (self.equation, *self.facts) for part in whole.walk()))

    @cached_property
    def _names(self) -> list[Term]:
        names = [part for part in self._parts if part.op in _NAMES and part not in self.equation.args]
        return [part for part in names if _named(part) and (not part.size or part.symbol in self.later.free)]

    def _pieces(self, *ops: str) -> list[Term]:
        """The names, and the operands of these operations, that may have been lost."""
        operands = [arg for part in self._parts if part.op in ops for arg in part.args if arg.op not in ops]
        pieces = dict.fromkeys([*self._names, *operands])
        return [piece for piece in pieces if self.lone <= piece.free and _is_seldom_trivial(piece)]

    @cached_property
    def _factors(self) -> list[Term]:
        within = self.live | (self.equation.free if self.is_chained else set())
        return [piece for piece in self._pieces("mul", "div") if _named(piece) <= within][:_PIECES]

    @cached_property
    def _terms(self) -> list[Term]:
        """A product of vectors may be 0, though none of them is."""
        pieces = [
            piece for piece in self._pieces("add", "sub") if piece.ops <= _MONOMIAL and _named(piece) <= self.live
        ]
        return [piece for piece in pieces if sum(part.shape != SCALAR for part in factors_of(piece)) < 2][:_PIECES]

    def _name(self, term: Term, statement: Term) -> Iterator[Term]:
        if term.op not in _NAMES or term in statement.args or (term.size and term.symbol not in self.later.free):
            return
        if term.symbol.name in self.step.strays:
            yield from dimensions_in(statement)
        if term.symbol.kind != "integer":
            yield from (other for other in self._names if other.shape == term.shape and self._may_mean(term, other))

    def _may_mean(self, written: Term, meant: Term) -> bool:
        own, other = written.symbol, meant.symbol
        if other.name.removesuffix(PLAIN_TYPE) in (own.name.removesuffix(PLAIN_TYPE), own.name.removesuffix("bar")):
            return False  # the same name in another type, or its conjugate
        if own.name.startswith(("E(", "E_")):
            return False  # by the tower rule, a conditional mean may stand for what it averages
        if own.name in self.step.strays or (own in self.later.free and other in self.live):
            return True
        is_named = "(" not in own.name + other.name
        return self.is_chained and is_named and own in self.later.free and {own, other} <= self.left.free

    def _extra(self, term: Term, statement: Term) -> Iterator[Term]:
        if self.step.offer != "link" or term.op not in ("mul", "div"):
            return
        kept = [name for name in self._names if name.symbol in self.later.free and _is_seldom_trivial(name)]
        if term.op == "div":
            yield from term.args[:1] if term.args[1] in kept else ()
            return
        parts = factors_of(term)
        yield from (multiplied(parts[:at] + parts[at + 1 :]) for at, part in enumerate(parts) if part in kept)

    def _factor(self, term: Term, statement: Term) -> Iterator[Term]:
        if term in statement.args:
            yield from self._scaled(term)
        count = len(term.args) if term.op in _AROUND_PRODUCTS else 1 if term.op in ("pow", "sum", "prod") else 0
        for position in range(count):
            for meant in self._scaled(term.args[position]):
                with suppress(ShapeError):
                    yield _with_arg(term, position, meant)

    def _scaled(self, term: Term) -> Iterator[Term]:
        """With one more factor. A matrix may go anywhere among the others."""
        parts = factors_of(term)
        for factor in self._factors:
            if factor.shape == SCALAR:
                yield from [] if factor.op == "member" and factor in parts else [factor * term]  # it may be 0 or 1
                yield from [] if factor in parts else [term / factor]
            for at in range(len(parts) + 1) if factor.shape != SCALAR else ():
                with suppress(ShapeError):
                    yield multiplied([*parts[:at], factor, *parts[at:]])

    def _term(self, term: Term, statement: Term) -> Iterator[Term]:
        terms = [each for each in self._terms if each.shape == term.shape]
        if term.op in ("add", "sub") or term in statement.args:
            yield from (meant for each in terms for meant in (term + each, term - each))
        if term.op in ("add", "sub") and term.args[1] in terms and term.args[1].free <= term.args[0].free:
            yield term.args[0]
        if term.op in _NAMES and term not in statement.args:  # as in `x` for `x - mu`
            yield from (term - each for each in terms if each.op in _NAMES and each is not term)


def core(statement: Term) -> Term:
    """Without its quantifiers."""
    return core(statement.args[0]) if statement.op == "forall" else statement


def _with_arg(term: Term, position: int, arg: Term) -> Term:
    return term.with_args((*term.args[:position], arg, *term.args[position + 1 :]))


def _named(term: Term) -> set[Symbol]:
    return {symbol for symbol in term.free if symbol.kind != "integer"}


def _is_seldom_trivial(term: Term) -> bool:
    """Not a length, a sum of weights, a probability or a projection, which the page may know to change nothing."""
    is_ordinary = all(not symbol.name.startswith(_OFTEN_TRIVIAL) for symbol in term.free)
    if is_square(term) and term.op != "pow" and any(stem(symbol.name) in _OFTEN_PROJECTIONS for symbol in term.free):
        return False
    has_products = any(part.op == "mul" and part.args[1].shape != SCALAR for part in term.walk())
    return bool(_named(term)) and is_ordinary and term.ops <= _PLAIN and not (has_products and term.op != "pow")
