"""The truth of a statement on an instance.

`Undefined` says that a side condition fails, and `Unsure` that one might.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from symcheck.evaluate import optima, printed
from symcheck.evaluate.chance import laws, values
from symcheck.evaluate.deciding import quantifiers
from symcheck.evaluate.limits import NoValue, Undefined, Unsure
from symcheck.evaluate.matrices import Matrix, is_zero
from symcheck.evaluate.properties import RELATIONS, has_property
from symcheck.evaluate.scalars import evident_sign, sign
from symcheck.evaluate.truths import SIGNS, Truth, every, negated, some
from symcheck.terms.shapes import CONDITIONALS, LAWS, QUANTIFIERS
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope


def surely(scope: Scope, statement: Term, hasty: bool = False) -> Truth:
    """In `x >= 0 implies E(x) >= 0`, "for every outcome" may govern the whole or each side: False is for both."""
    found = every(truth(inner, statement, hasty) for _, inner in scope.outcomes(statement))
    if found is None and failing_point(scope, statement):
        found = False
    if found is False and (other := _side_by_side(statement)) is not statement:
        return False if surely(scope, other, hasty) is False else None
    return found


def failing_point(scope: Scope, statement: Term) -> Scope | None:
    """Values of the normal variables near all of which the statement is false."""
    for inner in scope.points(statement):
        with suppress(NoValue):
            if truth(inner, statement, hasty=True) is False:
                return inner
    return None


def _side_by_side(statement: Term) -> Term:
    if statement.is_random and statement.op in ("implies", "iff", "not"):
        return statement.with_args(Term("surely", side) if side.is_random else side for side in statement.args)
    if statement.is_random and statement.op in ("and", "or", "forall", "forsome", *QUANTIFIERS):
        return statement.with_args(map(_side_by_side, statement.args))
    return statement


def _conjunction(scope: Scope, parts: Iterable[tuple[Scope, Term]], hasty: bool, in_turn: bool) -> Truth:
    """A false part excuses the others' faults, as in `eigval(A, 1) > 0 and A = A'`. `in_turn`, it guards them."""
    start, found, excused = scope.run.faults, list[Truth](), False
    for inner, part in parts:
        before = scope.run.faults
        if in_turn and None in found:
            found.append(_perhaps_reached(scope, partial(truth, inner, part, hasty)))
        else:
            found.append(truth(inner, part, hasty))
        excused |= scope.run.faults == before and not found[-1]
        if in_turn and excused and found[-1] is False:
            break
    if excused and scope.run.faults != start:
        scope.retract(start)
        raise Unsure("a fault where another condition fails")
    return every(found)


def _disjunction(scope: Scope, parts: Sequence[Term], hasty: bool) -> Truth:
    for place, part in enumerate(parts, 1):
        if (found := truth(scope, part, hasty)) is None:
            return _perhaps_reached(scope, partial(_disjunction, scope, parts[place:], hasty)) or None
        if found:
            return True
    return False


def _perhaps_reached(scope: Scope, part: Callable[[], Truth]) -> Truth:
    """The truth of what stands behind a guard that is too close to call, provided that it has a meaning."""
    faults = scope.run.faults
    with suppress(Undefined):
        found = part()
        if scope.run.faults == faults:
            return found
    raise Unsure("a guard is too close to call")


def _premises(link: Term) -> list[Term]:
    return [link.args[0], *_premises(link.args[1])] if link.op == "implies" else []


def link_truth(scope: Scope, link: Term, hasty: bool = False) -> Truth:
    """Of a whole link, whose premises and ranges stand outside "for every outcome"."""
    if link.op == "implies" and not link.is_random:
        faults = scope.run.faults
        holds = _implication(scope, link, lambda: link_truth(scope, link.args[1], hasty))
        if scope.run.faults != faults and not all(truth(scope, later) for later in _premises(link.args[1])):
            raise Unsure("a fault where a later premise fails")
        return holds
    if link.op == "forall":
        return every(link_truth(inner, link.args[0], hasty) for inner in scope.each(link))
    return surely(scope, link, hasty)


def truth(scope: Scope, statement: Term, hasty: bool = False) -> Truth:
    """With `hasty`, only False matters, and no time goes into showing that irrational numbers are equal.

    >>> from symcheck.evaluate.scopes import Instance, Scope
    >>> from symcheck.elaboration.statements import read_claims
    >>> claim = read_claims("claim sqrt(2) sqrt(3) = sqrt(6)").sections[0].items[-1]
    >>> scope = Scope.on(Instance({}))
    >>> truth(scope, claim.statement), truth(scope, Term("lt", *claim.statement.args))
    (True, False)
    """
    op, args = statement.op, statement.args
    if op == "and":
        return _conjunction(scope, ((scope, part) for part in args), hasty, in_turn=True)
    if op == "or":
        return _disjunction(scope, args, hasty)
    if op == "forall":
        return _conjunction(scope, ((inner, args[0]) for inner in scope.each(statement)), hasty, in_turn=False)
    if op == "forsome":
        return some(truth(inner, args[0], hasty) for inner in scope.each(statement))
    if op == "surely":
        return surely(scope, args[0], hasty)
    if op == "not":
        return negated(truth(scope, args[0]))
    if op == "implies":
        return _implication(scope, statement, lambda: truth(scope, args[1], hasty))
    if op == "iff":
        left, right = (truth(scope, part) for part in args)
        return None if left is None or right is None else left == right
    if op == "some" and args[0].is_random and args[0].op == "eq" and not args[0].ops.isdisjoint(CONDITIONALS):
        # `E(y | x) = a x for some a` asks for one constant, while in `A b = y for some b` it may follow the outcome.
        return truth(scope, statement.with_args([Term("surely", args[0])]), hasty)
    if op in LAWS:
        return laws.truth(scope, statement)
    if scope.is_noisy(statement) and values.is_varying(scope, statement):
        return values.truth(scope, statement)
    if op in ("in", "same_set", "attained"):
        return optima.truth(scope, statement)
    if op in QUANTIFIERS:
        return quantifiers.truth(scope, statement, hasty)
    if op == "every":
        raise Unsure("one instance cannot speak for all values")
    try:
        return printed.matches(scope, statement) if op == "approx" else _relation(scope, statement, hasty)
    except optima.OnlyBounded:
        return optima.bounded_truth(scope, statement)


def _implication(scope: Scope, statement: Term, conclusion: Callable[[], Truth]) -> Truth:
    if (given := truth(scope, statement.args[0])) is not None:
        return not given or conclusion()
    return _perhaps_reached(scope, conclusion) or None


def _relation(scope: Scope, statement: Term, hasty: bool) -> Truth:
    op, sides = statement.op, list(map(scope.value, statement.args))
    if op == "is":
        return _decided(lambda: has_property(sides[0], statement.property_name))
    left, right = sides
    if op == "eq_up_to_sign":
        return some(_vanishes(difference, hasty) for difference in (left - right, left + right))
    if op == "ne":
        return negated(_vanishes(left - right, False))
    if op in RELATIONS:
        is_proper = op != "eigenvector_of" or negated(_vanishes(left, False))
        return every((is_proper, _vanishes(RELATIONS[op](left, right), hasty)))
    difference = left.scalar - right.scalar
    if hasty and 0 in SIGNS[op] and difference and not evident_sign(difference):
        return None
    return _decided(lambda: sign(difference) in SIGNS[op])


def _vanishes(a: Matrix, hasty: bool) -> Truth:
    if hasty and not a.is_rational:
        return False if any(map(evident_sign, a.entries)) else None
    return _decided(lambda: is_zero(a))


def _decided(question: Callable[[], bool]) -> Truth:
    try:
        return question()
    except Unsure:
        return None
