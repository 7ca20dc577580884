"""The search for an edit that makes a step true."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction

from symcheck.checking.places import tidied
from symcheck.checking.results import Repair
from symcheck.checking.slips import Slip, rewritten
from symcheck.referee.edits import EDITS, OF_INDICES, OF_LONG_FORMULAS, OF_SIGNS
from symcheck.referee.expressions import walk
from symcheck.referee.forms import is_optimum
from symcheck.referee.losses import Losses, core
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial
from symcheck.terms.arithmetic import negated
from symcheck.terms.claims import links
from symcheck.terms.shapes import DERIVATIVES, ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number
from symcheck.work import is_used_up, meter

_EDITING_UNITS, _EDIT_UNITS = 600_000, 200  # of work: for all the edits of a step, and for making one
_SHARED = 4  # operations and names: a part of this size that stands on both sides was copied, so is left alone
_LARGEST_DENOMINATOR = 12
_LONG = 12  # operations and names
Put = Callable[[Term], Term]  # gives the whole, with this in the place of one part


class Mender:
    """Serves one reading of a step that fails."""

    def __init__(self, step: Step, trial: Trial) -> None:
        self.step, self.goal, self.point = step, trial.goal, trial.point
        self.position = next((at for at, link in enumerate(links(self.goal)) if not self.point.holds(link)), 0)
        self.equation = self._equation_in(self.goal)

    def _equation_in(self, statement: Term) -> Term:
        return core(list(links(statement))[self.position])

    def repairs(self) -> Iterator[Repair]:
        """Those that hold at the point, the likeliest first."""
        limit, turned = meter.spent + _EDITING_UNITS, []
        if self.equation.op != "eq":
            return
        places = list(_places(self.goal, lambda term: term, self.equation, _copied(self.equation)))
        if any(self.point.holds(put(part.args[0])) for part, put in places if _may_vanish(part)):
            return
        losses = Losses(self.step, self.equation, self.point.facts, [part for part, _ in places])
        if any(self.point.holds(special) for special in losses.with_a_spent_name_zero(self.goal)):
            return
        known = self.goal.free.union(*(fact.free for fact in self.point.facts))
        for change, edited in self._edits(places, losses):
            meter.spent += _EDIT_UNITS
            if meter.spent > limit or is_used_up():
                break
            if not edited.free <= known:
                continue
            if self.point.holds(edited):
                if losses.may_be_known(self._equation_in(edited)):
                    return
                yield Repair(change, _tidied(edited))
            elif self._may_be_turned(edited) and self.point.holds(edited, sign=-1):
                left, right = core(edited).args
                opposite = {core(edited): Term("eq", left, negated(right))}
                turned.append(Repair(f"{change}, and change a sign", _tidied(rewritten(edited, opposite.get))))
        yield from turned

    def _may_be_turned(self, edited: Term) -> bool:
        """Two edits are one slip only if both are in the new side of a chain."""
        equation = core(edited)
        return self.step.offer == "link" and equation.op == "eq" and equation.args[0] is self.equation.args[0]

    def _edits(self, places: list[tuple[Term, Put]], losses: Losses) -> Iterator[tuple[str, Term]]:
        counts = Counter(part for part, _ in places)
        slips = self._slips(counts, losses)
        for change, slip in slips:
            for part, put in places:
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        yield from _tried(change, put, meant)
        if slips is not OF_SIGNS and not losses.lone and self.step.offer in ("link", "identity"):
            yield from (("mend a number", edited) for part, put in places for edited in self._solved(part, put))
        sides = [(side, put) for side, put in places if side in self.equation.args]
        for change, slip in (pair for pair in slips if pair[0] != "add a factor"):
            for part in (part for part, count in counts.items() if count > 1 and part.op != "num"):
                if change == "mend a name" and part.shape != SCALAR:
                    continue  # some hypothesis is likelier than one wrong matrix in several places
                with suppress(ShapeError):
                    for meant in slip(part, self.equation):
                        for side, put in sides:
                            yield from _tried(f"{change} throughout", put, rewritten(side, {part: meant}.get))

    def _slips(self, counts: Counter[Term], losses: Losses) -> list[tuple[str, Slip]]:
        if any(is_optimum(part) for part in walk(self.step.relation.right)):  # another objective may have the same best
            return OF_SIGNS
        if self.step.offer in ("echo", "aside"):  # it may be a new example, or the same up to a constant
            is_long = counts.total() > _LONG or any(part.shape != SCALAR for part in counts)
            return OF_LONG_FORMULAS + OF_INDICES if is_long else OF_INDICES
        return losses.slips() if losses.lone else EDITS + losses.slips()

    def _solved(self, term: Term, put: Put) -> Iterator[Term]:
        """The number with which the equation would hold, if it is too much of a coincidence that there is one."""
        is_telling = self.equation.args[0].shape != SCALAR or (self.goal.free and not self.point.facts)
        if term.op == "num" and term.digits.isdigit() and is_telling:
            with suppress(ShapeError):
                step = self.point.root(self.goal, put(number(int(term.digits) + 1)))
                value = Fraction(int(term.digits) + step).limit_denominator(_LARGEST_DENOMINATOR)
                yield put(number(value))


def _may_vanish(total: Term) -> bool:
    """Whether the page may know that the last term of a sum is 0."""
    return total.op in ("add", "sub") and not total.args[1].ops.isdisjoint(("E", "Cov", "sum", "transpose"))


def _tidied(term: Term) -> Term:
    return tidied(term.with_args(map(_tidied, term.args))) if term.args else term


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
    may_be_idempotent = term.op == "pow" and (term.shape != SCALAR or any(s.name in ("I", "one") for s in term.free))
    is_binder = term.op in ("forall", "sum", "prod", *DERIVATIVES)
    positions = range(1 if is_binder or (may_be_idempotent and term.args[1].op in ("num", "neg")) else len(term.args))
    for position in reversed(positions) if term.is_statement else positions:

        def put_inside(part: Term, position: int = position) -> Term:
            return put(term.with_args((*term.args[:position], part, *term.args[position + 1 :])))

        yield from _places(term.args[position], put_inside, equation, copied)


def _tried(change: str, put: Put, meant: Term) -> Iterator[tuple[str, Term]]:
    with suppress(ShapeError):
        yield change, put(meant)
