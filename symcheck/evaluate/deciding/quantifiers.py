"""The truth of `S for x : TYPE` and `S for some x : TYPE` on an instance.

One point can decide either: a witness for the second, a failure for the first. That there is no such point is never
taken from sampling, but only from linear algebra or from a decision procedure.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, cycle, repeat
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symcheck.evaluate.deciding.procedure import Script, linear_solutions
from symcheck.evaluate.deciding.translation import has_deciding_point, point_from
from symcheck.evaluate.limits import NoValue, Undefined, Unsure, check_size, spend
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.properties import has_property
from symcheck.evaluate.quadratics import Point
from symcheck.evaluate.reals import ONE, ZERO
from symcheck.evaluate.scalars import is_formula
from symcheck.evaluate.spectra import CHOSEN
from symcheck.evaluate.truths import Truth
from symcheck.terms.term import Term, number

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Faults, Scope

_GENERIC = tuple(map(fmpq, (2, -3, 5, 1, 7, -4, 3, 11, -1, 6, 13)))
_MOST_ENTRIES = 10_000
LINEAR_ALGEBRA, EXPANSION = "exact linear algebra", "exact algebra"
PROCEDURE = "Z3's decision procedure for real arithmetic"


class Finding(NamedTuple):
    """The point that decides the statement, or else how it was shown that there is none, or neither."""

    point: Point | None = None
    method: str = ""


def truth(scope: Scope, quantified: Term, hasty: bool = False) -> Truth:
    found = search(scope, quantified, hasty)
    if found.point is None and not found.method:
        return None
    return (found.point is not None) == (quantified.op == "some")


def at_point(scope: Scope, quantified: Term, point: Point) -> Scope:
    return scope.with_values({symbol: [x] for symbol, x in zip(quantified.bound, point, strict=True)})


def search(scope: Scope, quantified: Term, hasty: bool = False) -> Finding:
    """Raises `Unsure` unless the side conditions that do not hold its variables are seen to be met."""
    if scope.level or holds_unknowns(scope, quantified):
        raise Unsure("a quantifier under a derivative, or inside an optimum")
    if "approx" in quantified.ops and not quantified.ops.isdisjoint(CHOSEN):
        raise Unsure("a printed vector under a quantifier")
    tester = _Tester(scope, quantified)
    if point := tester.first(_plain_points(scope, quantified)):
        return Finding(point)
    with suppress(Unsure):
        if found := _decided(scope, quantified, tester):
            return found
    needs_no_witness = hasty and quantified.op == "some"
    if scope.run.proposer and not (needs_no_witness and tester.is_defined):
        aim = Term("max", number(0), *_wanted(quantified, needs_no_witness), data=quantified.bound)
        if point := tester.first(scope.run.proposer(scope, aim, None)):
            return Finding(point)
    if not tester.is_defined:
        raise Unsure("no point was found at which the statement is defined")
    return Finding()


def holds_unknowns(scope: Scope, term: Term) -> bool:
    return any(is_formula(x) for symbol in term.free for a in scope.values.get(symbol, ()) for x in a.entries)


def _wanted(quantified: Term, needs_no_witness: bool) -> tuple[Term, ...]:
    """Of proposed points."""
    body = quantified.args[0]
    if quantified.op == "some":
        return () if needs_no_witness else (body,)
    return body.args[:1] if body.op == "implies" else ()


def _decided(scope: Scope, quantified: Term, tester: _Tester) -> Finding | None:
    faults = scope.run.faults
    try:
        sentence = has_deciding_point(scope, quantified)
    except Undefined:  # perhaps only behind a guard
        return None
    finally:
        if scope.run.faults != faults:  # likewise
            scope.retract(faults)
            raise Unsure("a part has no meaning")
    tester.is_defined = True
    if (script := Script(sentence)).is_plainly_false:
        return Finding(method=EXPANSION)
    with suppress(Unsure):
        if not (solutions := linear_solutions(sentence)):
            return Finding(method=LINEAR_ALGEBRA)
        if point := tester.first(point_from(iter(numbers), scope, quantified.bound) for numbers in solutions):
            return Finding(point)
    if (numbers := script.solution()) is None:
        return Finding(method=PROCEDURE)
    point = tester.first([point_from(iter(numbers), scope, quantified.bound)])
    return Finding(point) if point else None


class _Tester:
    """Checks proposed points, and notes whether the body was defined at any."""

    def __init__(self, scope: Scope, quantified: Term) -> None:
        self._scope, self._quantified, self.is_defined = scope, quantified, False

    def first(self, points: Iterable[Point]) -> Point | None:
        return next(filter(self._decides, points), None)

    def _decides(self, point: Point) -> bool:
        scope, quantified = self._scope, self._quantified
        spend()
        faults, doubts, body = scope.run.faults, scope.run.doubts, quantified.args[0]
        try:
            for symbol, x in zip(quantified.bound, point, strict=True):
                if (x.rows, x.columns) != scope.extent(symbol.shape):
                    return False
                if not all(has_property(x, name) for name in symbol.properties):
                    return False
            if quantified.op == "some" and body.is_random:  # one witness must serve for all outcomes
                body = Term("surely", body)
            found = at_point(scope, quantified, point).truth(body, hasty=quantified.op == "each")
            if quantified.op == "some" and scope.run.faults != faults and not self._is_at_fault_everywhere(faults):
                raise Unsure("this point is no witness, and the statement speaks of no other")
        except NoValue:
            if scope.run.faults != faults:
                scope.retract(faults)
            scope.run.doubts = doubts
            return False
        self.is_defined = True
        return found is (quantified.op == "some")

    def _is_at_fault_everywhere(self, before: Faults) -> bool:
        run, variables = self._scope.run, self._quantified.bound
        misused = (argument for argument, _ in run.misuses[before[0] :])
        return not run.unattained[before[1] :] and all(argument.free.isdisjoint(variables) for argument in misused)


def _plain_points(scope: Scope, quantified: Term) -> Iterator[Point]:
    choices = []
    for place, symbol in enumerate(quantified.bound):
        rows, columns = scope.extent(symbol.shape)
        check_size(rows * columns, _MOST_ENTRIES)
        if min(rows, columns) < 0:
            raise Unsure("a size is negative")
        generic = cycle(_GENERIC[place:] + _GENERIC[:place])
        values = [point_from(numbers, scope, [symbol])[0] for numbers in (generic, chain([ONE], repeat(ZERO)))]
        ones = Matrix.build(rows, columns, lambda i, j: ONE if i == j else ZERO)
        values += [ones, ones * 0, ones * -1]
        distinct = {tuple(a.entries): a for a in values}.values()
        choices.append([a for a in distinct if all(has_property(a, name) for name in symbol.properties)])
    if all(choices):
        yield from (tuple(values[k % len(values)] for values in choices) for k in range(max(map(len, choices))))
