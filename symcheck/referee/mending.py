"""The search for an edit that makes a step true.

A page may know that a term is 0, that a factor is 1 or that two names are equal. But it would then not go on to write
that name. So only a name that the step keeps may be added, dropped or put for another.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property

from symcheck.checking.results import Repair
from symcheck.checking.slips import Slip, dimensions_in, rewritten
from symcheck.referee.edits import EDITS, OF_INDICES, OF_MATRICES, OF_SIGNS, positions_of_terms
from symcheck.referee.expressions import letters, make, walk
from symcheck.referee.forms import is_optimum
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial
from symcheck.terms.arithmetic import factors_of, multiplied, negated
from symcheck.terms.claims import links
from symcheck.terms.shapes import DERIVATIVES, ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, var
from symcheck.work import is_used_up, meter

_EDITING_UNITS, _EDIT_UNITS = 600_000, 200  # of work: for all the edits of a step, and for making one
_SHARED = 4  # operations and names: a part of this size that stands on both sides was copied, so is left alone
_LARGEST_DENOMINATOR = 12
Put = Callable[[Term], Term]  # gives the whole, with this in the place of one part


class Mender:
    """Serves one reading of a step that fails."""

    def __init__(self, step: Step, trial: Trial) -> None:
        self.step, self.goal, self.point = step, trial.goal, trial.point
        wrong = [link for link in links(self.goal) if not self.point.holds(link)]
        self.equation = _core(wrong[0]) if wrong else self.goal
        self.known = frozenset[Symbol]().union(*(fact.free for fact in self.point.facts))
        left, right = self.equation.args[0], self.equation.args[-1]
        is_whole = step.offer == "row" or (step.offer == "restatement" and left.args[1:])
        self.later = self.equation if is_whole else right  # what the page writes after it has used its hypotheses
        written = letters(step.relation.left) if step.row else frozenset()  # perhaps inside an unknown
        hidden = [var(symbol) for symbol in sorted(self.known) if symbol.name in written and not symbol.is_family]
        self.kept = [part for part in (*self.later.walk(), *hidden) if _is_plain_number(part, self.equation)]

    @cached_property
    def sudden(self) -> set[Symbol]:
        """The names that neither the side, the row nor the formula before it has."""
        step, left = self.step, self.equation.args[0]
        before = [core for core in map(_core, self.point.facts) if core.args[0] is left and core.args[-1].free]
        if step.offer not in ("link", "row") and not before:
            return set()
        expected = left.free.union(*(fact.free for fact in before)) if step.offer != "row" else frozenset()
        above = letters(make("list", *step.row.relation.sides)) if step.row else frozenset()
        return {symbol for symbol in self.later.free - expected if symbol.name not in above and "(" not in symbol.name}

    @cached_property
    def names(self) -> list[Term]:
        """Those that may have been meant for another."""
        parts = dict.fromkeys(part for whole in (self.equation, *self.point.facts) for part in whole.walk())
        names = [part for part in parts if part.op in ("var", "member") and (part.size is None or part in self.kept)]
        return [part for part in names if part not in self.equation.args]

    def repairs(self) -> Iterator[Repair]:
        """Those that hold at the point, the likeliest first."""
        limit, turned = meter.spent + _EDITING_UNITS, []
        if self.equation.op != "eq":
            return
        places = list(_places(self.goal, lambda term: term, self.equation, _copied(self.equation)))
        if any(self.point.holds(put(part.args[0])) for part, put in places if _may_vanish(part)):
            return
        for change, edited in self._edits(places):
            meter.spent += _EDIT_UNITS
            if meter.spent > limit or is_used_up():
                break
            if edited.free <= self.goal.free | self.known:
                if self.point.holds(edited):
                    yield Repair(change, _without_ones(edited))
                elif self.step.offer == "link" and self.point.holds(edited, sign=-1) and _core(edited).op == "eq":
                    left, right = _core(edited).args
                    opposite = {_core(edited): Term("eq", left, negated(right))}
                    turned.append(Repair(f"{change}, and change a sign", rewritten(edited, opposite.get)))
        yield from turned

    def _edits(self, places: list[tuple[Term, Put]]) -> Iterator[tuple[str, Term]]:
        counts = Counter(part for part, _ in places)
        slips = self._slips(counts)
        for change, slip in slips:
            for part, put in places:
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        yield from _tried(change, put, meant)
        if len(slips) > 2 and self.step.offer in ("link", "identity"):
            yield from (("mend a number", edited) for part, put in places for edited in self._solved(part, put))
        sides = [(side, put) for side, put in places if side in self.equation.args]
        for change, slip in slips:
            for part in (part for part, count in counts.items() if count > 1 and part.op != "num"):
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        for side, put in sides:
                            yield from _tried(f"{change} throughout", put, rewritten(side, {part: meant}.get))

    def _slips(self, counts: Counter[Term]) -> list[tuple[str, Slip]]:
        if any(is_optimum(part) for part in walk(self.step.relation.right)):  # another objective may have the same best
            return OF_SIGNS
        if self.step.offer == "echo":  # it may be a new example, or the same up to a constant
            return OF_MATRICES + OF_INDICES if any(part.shape != SCALAR for part in counts) else OF_INDICES
        of_names: list[tuple[str, Slip]] = [("mend a name", self._name), ("drop a factor", self._extra)]
        left, right = (side.free for side in self.equation.args)
        once = [part.symbol for part, count in counts.items() if count == 1 and part.op == "var" and part.size is None]
        if self.equation.ops.isdisjoint(DERIVATIVES) and (left ^ right).intersection(once) - self.known:
            return of_names  # no other edit can be rid of a name that stands only once
        return [*EDITS, *of_names, ("add a factor", self._factor), ("mend a term", self._term)]

    def _name(self, term: Term, statement: Term) -> Iterator[Term]:
        if term.op not in ("var", "member") or term in statement.args or (term.size and term not in self.kept):
            return
        own, ahead = term.symbol.name, self.step.ahead
        if own in self.step.strays:
            yield from dimensions_in(statement)
        for other in self.names:
            if other.shape != term.shape or other.symbol.name in (own, own.removesuffix("bar")):  # perhaps a conjugate
                continue
            is_live = other.symbol in self.later.free or (other.symbol.name in ahead and own not in ahead)
            is_kept = term in self.kept and other in self.kept
            if own in self.step.strays or is_kept or (term.symbol in self.sudden and is_live):
                yield other

    def _extra(self, term: Term, statement: Term) -> Iterator[Term]:
        if self.step.offer != "link":
            return
        if term.op == "div" and term.args[1] in self.kept:
            yield term.args[0]
        if term.op == "mul":
            parts = factors_of(term)
            yield from (multiplied(parts[:at] + parts[at + 1 :]) for at, part in enumerate(parts) if part in self.kept)

    def _factor(self, term: Term, statement: Term) -> Iterator[Term]:
        for position in positions_of_terms(term):
            for factor in self.kept:
                for meant in (factor * term.args[position], term.args[position] / factor):
                    yield term.with_args((*term.args[:position], meant, *term.args[position + 1 :]))
        if term in statement.args:
            yield from (meant for factor in self.kept for meant in (factor * term, term / factor))

    def _term(self, term: Term, statement: Term) -> Iterator[Term]:
        if term.op in ("add", "sub") and term.shape == SCALAR:
            yield from (meant for name in self.kept for meant in (term + name, term - name))
            yield from [term.args[0]] if term.args[1] in self.kept and term.args[1].free <= term.args[0].free else []

    def _solved(self, term: Term, put: Put) -> Iterator[Term]:
        """The number with which the equation would hold, if it is too much of a coincidence that there is one."""
        is_telling = self.equation.args[0].shape != SCALAR or (self.goal.free and not self.point.facts)
        if term.op == "num" and term.digits.isdigit() and is_telling:
            with suppress(ShapeError):
                step = self.point.root(self.goal, put(number(int(term.digits) + 1)))
                value = Fraction(int(term.digits) + step).limit_denominator(_LARGEST_DENOMINATOR)
                yield put(number(value))


def _is_plain_number(term: Term, equation: Term) -> bool:
    """A name or the value of a function, but nothing that is often 0 or 1, or that changes within a sum."""
    if term.op not in ("var", "member") or term.shape != SCALAR or term.is_random or term.symbol.kind == "integer":
        return False
    is_summed = any(index.kind == "integer" for index in term.free - equation.free)
    return not is_summed and not term.symbol.name.startswith(("{", "d(", "p(", "P(", "Pr(", "one", "delta_"))


def _may_vanish(total: Term) -> bool:
    """Whether the page may know that the last term of a sum is 0."""
    return total.op in ("add", "sub") and not total.args[1].ops.isdisjoint(("E", "Cov", "sum", "transpose"))


def _without_ones(term: Term) -> Term:
    args = [_without_ones(arg) for arg in term.args]
    if term.op == "mul" and number(1) in args:
        return args[1] if args[0] is number(1) else args[0]
    return term.with_args(args)


def _core(statement: Term) -> Term:
    return _core(statement.args[0]) if statement.op == "forall" else statement


def _copied(equation: Term) -> set[Term]:
    left, right = (set(side.walk()) for side in equation.args)
    return {part for part in left & right if len(list(part.walk())) >= _SHARED}


def _places(term: Term, put: Put, equation: Term, copied: set[Term]) -> Iterator[tuple[Term, Put]]:
    """Each part of the equation in a statement, the right side first. Sizes, limits and variables are left out."""
    if not term.is_statement:
        yield term, put
    is_closed = term in copied or term.op in ("identity", "zeros", "ones", *ORDERS)
    if is_closed or (term.op == "eq" and term is not equation):
        return
    positions = range(1 if term.op in ("forall", "sum", "prod", *DERIVATIVES) else len(term.args))
    for position in reversed(positions) if term.is_statement else positions:

        def put_inside(part: Term, position: int = position) -> Term:
            return put(term.with_args((*term.args[:position], part, *term.args[position + 1 :])))

        yield from _places(term.args[position], put_inside, equation, copied)


def _tried(change: str, put: Put, meant: Term) -> Iterator[tuple[str, Term]]:
    with suppress(ShapeError):
        yield change, put(meant)
