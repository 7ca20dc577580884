"""A statement with quantifiers, on an instance, as an equivalent sentence of real arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from symcheck.evaluate.chance import laws
from symcheck.evaluate.deciding.conditions import filled_from, having
from symcheck.evaluate.deciding.formulas import Formulator, Reading
from symcheck.evaluate.deciding.optimality import consequences, is_feasible
from symcheck.evaluate.deciding.sentences import Exists, Sentence, all_of, any_of, compared, denial, vanishing
from symcheck.evaluate.limits import Unsure, spend
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.properties import RELATIONS
from symcheck.evaluate.reals import Number
from symcheck.terms.shapes import LAWS, ORDERS, QUANTIFIERS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

_TWO_READINGS = frozenset(("implies", "iff", "not"))  # of "for every outcome"
_RELATIONS = (*RELATIONS, *ORDERS, "ne", "eq_up_to_sign", "is")


def point_from(numbers: Iterator[Number], scope: Scope, symbols: Iterable[Symbol]) -> tuple[Matrix, ...]:
    return tuple(filled_from(numbers, symbol.properties, *scope.extent(symbol.shape)) for symbol in symbols)


def has_deciding_point(scope: Scope, quantified: Term, outer: frozenset[Symbol] = frozenset()) -> Exists:
    """That the body of `for some` is true somewhere, or that of `for` false. Raises `NoValue` if it cannot be said.

    The first unknowns are the entries of the point, in the order of `point_from`.
    """
    if any(min(scope.extent(symbol.shape)) < 0 for symbol in quantified.bound):
        raise Unsure("a size is negative")
    translator = _Translator(outer.union(quantified.bound))
    point = point_from(iter(translator.formulator.unknown, None), scope, quantified.bound)
    values = dict(zip(quantified.bound, point, strict=True))
    typed = [having(x, name) for symbol, x in values.items() for name in symbol.properties]
    body = translator.read(scope.with_values({symbol: [x] for symbol, x in values.items()}), quantified.args[0])
    return Exists(
        translator.formulator.unknowns, all_of([*typed, body.true if quantified.op == "some" else body.false])
    )


class _Translator:
    def __init__(self, variables: frozenset[Symbol]) -> None:
        self.variables, self.formulator = variables, Formulator(variables, self.read)

    def read(self, scope: Scope, statement: Term) -> Reading:
        spend(20)
        op, args = statement.op, statement.args
        if statement.free.isdisjoint(self.variables):
            if (found := scope.truth(statement)) is None:
                raise Unsure("a part is too close to call")
            return Reading(found, not found)
        if op in _RELATIONS:
            return self._relation(scope, statement)
        if op == "not":
            return _negated(self.read(scope, args[0]))
        if op == "and":
            return _in_turn(self.read(scope, part) for part in args)
        if op == "or":
            return _negated(_in_turn(_negated(self.read(scope, part)) for part in args))
        if op == "implies":
            return self.read(scope, Term("or", Term("not", args[0]), args[1]))
        if op == "iff":
            a, b = (self.read(scope, side) for side in args)
            return Reading(_pairing(a, b), _pairing(a, _negated(b)), a.is_total and b.is_total)
        if op == "forall":
            return _together([self.read(inner, args[0]) for inner in scope.each(statement)])
        if op == "forsome":
            return _negated(_together([_negated(self.read(inner, args[0])) for inner in scope.each(statement)]))
        if op in QUANTIFIERS and not statement.is_random:
            exists = has_deciding_point(scope, statement, self.variables)
            reading = Reading(exists, denial(exists))
            return reading if op == "some" else _negated(reading)
        if op in LAWS:
            return self.read(scope, laws.in_moments(scope, statement, self.variables))
        if op == "surely" and not scope.run.instance.has_normals and not args[0].ops & _TWO_READINGS:
            return _together([self.read(inner, args[0]) for _, inner in scope.outcomes(args[0])])
        if op == "surely":
            return self.read(scope, laws.as_mean_square(args[0]))
        if op == "in" and not any(symbol.is_integer for symbol in args[0].bound):
            return self._is_best(scope, statement)
        raise Unsure("it is no statement about polynomials")

    def _relation(self, scope: Scope, statement: Term) -> Reading:
        sides = statement.args
        if statement.op == "subset" and sides[0].op == "range":  # the columns will do, and need no further unknowns
            sides = (*sides[0].args, sides[1])
        formulas = [self.formulator.formula(scope, side) for side in sides]
        needs = [need for _, needs in formulas for need in needs]
        holds, defined = _holds(statement, [value for value, _ in formulas]), [need.sentence for need in needs]
        is_total = not any(need.is_domain for need in needs)
        return Reading(all_of([*defined, holds]), all_of([*defined, denial(holds)]), is_total)

    def _is_best(self, scope: Scope, statement: Term) -> Reading:
        reading = self.read(scope, Term("and", is_feasible(statement), *consequences(statement)))
        if not reading.is_total:  # where the objective is not defined, the point is just not feasible
            raise Unsure("an objective is not defined everywhere")
        return reading


def _holds(statement: Term, sides: Sequence[Matrix]) -> Sentence:
    op, left, right = statement.op, sides[0], sides[-1]
    if op == "is":
        return having(left, statement.property_name)
    if op in ORDERS:
        return compared(left.scalar - right.scalar, op)
    if op == "eq_up_to_sign":
        return any_of(vanishing(a.entries) for a in (left - right, left + right))
    if op == "ne":
        return denial(vanishing((left - right).entries))
    return all_of((vanishing(RELATIONS[op](left, right).entries), op != "eigenvector_of" or having(left, "nonzero")))


def _negated(reading: Reading) -> Reading:
    return Reading(reading.false, reading.true, reading.is_total)


def _pairing(a: Reading, b: Reading) -> Sentence:
    return any_of((all_of((a.true, b.true)), all_of((a.false, b.false))))


def _in_turn(readings: Iterable[Reading]) -> Reading:
    """Of `and`, where each part need be defined only if those before it are true."""
    found = Reading(True, False)
    for reading in readings:
        fails_here = reading.false if found.is_total else all_of((found.true, reading.false))
        found = Reading(
            all_of((found.true, reading.true)), any_of((found.false, fails_here)), found.is_total and reading.is_total
        )
        if found.true is False:
            break
    return found


def _together(readings: Sequence[Reading]) -> Reading:
    """Of a range, where each part must be defined."""
    defined = [any_of((reading.true, reading.false)) for reading in readings if not reading.is_total]
    one_fails = any_of(reading.false for reading in readings)
    return Reading(all_of(reading.true for reading in readings), all_of([*defined, one_fails]), not defined)
