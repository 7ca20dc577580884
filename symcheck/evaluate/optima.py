"""Optima. Feasible points bound one from one side; where a bound from the other side meets the best, it is known.

A claim asserts that its optima are attained. So one that is false for every value within the bounds is false, while one
that is true for all of them is still in doubt: `Run.doubts` counts the optima of which that is so.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from symcheck.evaluate import lines, norm_bounds, scalars
from symcheck.evaluate.deciding.optimality import consequences
from symcheck.evaluate.deciding.quantifiers import holds_unknowns
from symcheck.evaluate.limits import BRISK, NoValue, Undefined, Unsure, algebra, require
from symcheck.evaluate.matrices import Matrix, diagonal_matrix, scalar
from symcheck.evaluate.properties import has_property
from symcheck.evaluate.quadratics import Point as Point
from symcheck.evaluate.quadratics import Unbounded, ceiling
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import evident_sign, sign
from symcheck.evaluate.truths import SIGNS, every
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import FRAMES, OPTIMA
from symcheck.terms.symbols import SCALAR, Size, Symbol
from symcheck.terms.term import Term, number, substitute, var

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

Bounds = tuple[Number | None, Number | None]  # None is no bound
_TOTAL = frozenset(
    ("def", "add", "sub", "neg", "mul", "transpose", "block", "tr", "det", "dot", "norm", "abs", "larger", "smaller")
)
_RISING = {"sqrt": scalars.sqrt, "log": scalars.log, "exp": scalars.exp, "atan": scalars.atan}


class OnlyBounded(Unsure):
    """An optimum's value is needed, but only bounds on it are known."""


class Optimum(NamedTuple):
    """Scores are values of the objective, negated for a minimum."""

    point: Point  # the best feasible one found
    score: Number
    ceiling: Number | None
    is_exact: bool  # the ceiling is attained


def direction(term: Term) -> int:
    return 1 if term.op.endswith("max") else -1


def score(scope: Scope, term: Term, point: Point) -> Number | None:
    """None if the point is certainly not feasible."""
    inner = scope.with_values({s: [x] for s, x in zip(term.bound, point, strict=True) if not s.is_integer})
    for symbol, x in zip(term.bound, point, strict=True):
        if (x.rows, x.columns) != scope.extent(symbol.shape) or not all(has_property(x, p) for p in symbol.properties):
            return None
        if symbol.is_integer:
            index = next((k for k in scope.indices(symbol) if not sign(x.scalar - k)), None)
            if index is None:
                return None
            inner = inner.with_integer(symbol, index)
    faults = scope.run.faults
    try:
        allowed = every(map(inner.truth, term.args[1:]))
        if allowed is None or scope.run.faults != faults:
            raise Unsure("a constraint is too close to call")
        return inner.number(term.args[0]) * direction(term) if allowed else None
    except NoValue as error:
        if scope.run.faults != faults:
            scope.retract(faults)
            raise Unsure("a constraint has no meaning here") from None
        if isinstance(error, Unsure):
            raise
        return None


def _all_points(scope: Scope, symbol: Symbol) -> list[Matrix] | None:
    if symbol.is_integer:
        return [scalar(ONE * k) for k in scope.indices(symbol)]
    if scope.extent(symbol.shape) == (1, 1) and FRAMES & set(symbol.properties):
        return [scalar(ONE), scalar(-ONE)]
    return None


def _scored(scope: Scope, term: Term, points: Iterable[Point]) -> Iterator[tuple[Point, Number]]:
    for point in points:
        with suppress(Unsure):
            if (found := score(scope, term, point)) is not None:
                yield point, found


def optimum(scope: Scope, term: Term, near: Point | None = None) -> Optimum:
    """`near` is a point that is claimed to be best."""
    scope = scope.home(term)
    if term not in scope.optima:
        if scope.level or any(constraint.is_random for constraint in term.args[1:]):
            raise Unsure("an optimum under a derivative, or with a random constraint")
        if holds_unknowns(scope, term):
            raise Unsure("an optimum inside another")
        scope.optima[term] = _by_enumeration(scope, term) or _by_bounds(scope, term, near)
    return scope.optima[term]


def _by_enumeration(scope: Scope, term: Term) -> Optimum | None:
    choices = [points for symbol in term.bound if (points := _all_points(scope, symbol)) is not None]
    if len(choices) < len(term.bound):
        return None
    best = None
    for point in product(*choices):
        if (found := score(scope, term, point)) is not None and (best is None or sign(found - best.score) > 0):
            best = Optimum(point, found, found, True)
    require(best, "no point is feasible")
    return best


def _by_bounds(scope: Scope, term: Term, near: Point | None) -> Optimum:
    top, points, unbounded = None, list[Point](), False
    try:
        top, points = _ceiling(scope, term)
    except Unbounded:
        unbounded = True
    except Unsure:
        pass
    points += [near] if near else []
    found = []
    for point, value in _scored(scope, term, points):
        with suppress(Unsure):
            if top is not None and not sign(top - value):
                return Optimum(point, top, top, True)
        found.append((point, value))
    found += _scored(scope, term, scope.run.proposer(scope, term, near) if scope.run.proposer else ())
    if not found:
        raise Unsure("no feasible point was found")
    point, best = max(found, key=lambda scored: scalars.estimate(scored[1]))
    proved = scope.run.proved_optima.get(term)
    if proved is not None and scope.parent is None and proved.free <= {*scope.integers, *scope.values}:
        with suppress(Undefined):
            return Optimum(point, best, scope.number(proved) * direction(term), True)
    if unbounded and term.op in ("max", "min"):
        scope.run.unattained.append(term)
    with suppress(Unsure):
        if top is not None and not sign(top - best):
            return Optimum(point, top, top, True)
    if term.op in ("argmax", "argmin"):
        return Optimum(point, best, top, False)
    scope.run.doubts += 1
    with suppress(Unsure):
        return _on_a_line(scope, term, found)
    return Optimum(point, best, top, False)


def _ceiling(scope: Scope, term: Term) -> tuple[Number, list[Point]]:
    if len(term.bound) == 1 and "subspace" in term.bound[0].properties:
        return _over_subspaces(scope, term)
    return norm_bounds.ceiling(scope, term, direction(term)) or ceiling(scope, term, direction(term))


def _over_subspaces(scope: Scope, term: Term) -> tuple[Number, list[Point]]:
    """A ceiling, for one dimension at a time: there the projectors are `W W'`, for each orthonormal `W`."""
    (space,), tops, points = term.bound, [], list[Point]()
    size, dimension = scope.size(space.shape[0]), Term("dim", var(space))
    on_dimension = [part for part in conjuncts(Term("and", *term.args[1:])) if _holds_only_in(part, space, dimension)]
    for count in range(size + 1):
        axes = diagonal_matrix([ONE] * count + [ZERO] * (size - count))
        if count in (0, size):  # there is only this one
            top, found = score(scope, term, (axes,)), [axes]
        elif score(scope, Term(term.op, number(0), *on_dimension, data=term.bound), (axes,)) is not None:
            frame = var(Symbol("#frame", (space.shape[0], Size.of(count)), properties=("orthonormal",)))
            objective = substitute(term.args[0], {space: frame * frame.T})
            try:
                top, frames = ceiling(scope, Term(term.op, objective, data=(frame.symbol,)), direction(term))
            except Undefined:
                raise Unsure("the objective may be defined in other dimensions") from None
            found = [w @ w.T for (w,) in frames]
        else:
            continue
        tops += [] if top is None else [top]
        points += [(projector,) for projector in found]
    require(tops, "no point is feasible")
    return scalars.largest(tops), points


def _holds_only_in(term: Term, symbol: Symbol, part: Term) -> bool:
    if term is part or symbol not in term.free:
        return True
    return bool(term.args) and all(_holds_only_in(arg, symbol, part) for arg in term.args)


def _on_a_line(scope: Scope, term: Term, found: list[tuple[Point, Number]]) -> Optimum:
    """Its ceiling holds only if the optimum is attained."""
    roots, best = lines.landmarks(scope, term), None
    for root in roots:
        if (value := score(scope, term, (scalar(root),))) is not None and (not best or sign(value - best.score) > 0):
            best = Optimum((scalar(root),), value, value, False)
    others = [*found, *_scored(scope, term, [(scalar(x),) for x in lines.between(roots)])]
    point, value = max(others, key=lambda scored: scalars.estimate(scored[1]))
    if best and evident_sign(value - best.score) <= 0:
        return best
    scope.run.unattained.append(term)
    return Optimum(point, value, None, False)


def exact_value(scope: Scope, term: Term) -> Matrix:
    found = optimum(scope, term)
    if not found.is_exact or found.ceiling is None:
        raise OnlyBounded("the value of an optimum is not known")
    return scalar(found.ceiling * direction(term))


def is_best(scope: Scope, term: Term, point: Point) -> bool | None:
    found, own = optimum(scope, term, point), score(scope, term, point)
    if own is None or evident_sign(found.score - own) > 0:
        return False
    with suppress(Unsure):
        if found.ceiling is not None and not sign(found.ceiling - own):
            return True
    return None


def truth(scope: Scope, statement: Term) -> bool | None:
    if statement.op == "in":
        found = within_bounds(scope, statement)
        return _by_consequences(scope, statement) if found is None else found
    if statement.op == "attained":
        return optimum(scope, statement.args[0]).is_exact or None
    return False if telling_point(scope, statement) else None


def telling_point(scope: Scope, statement: Term) -> tuple[Point, Term, Term] | None:
    """A point that is in one of two sets of best points and not in the other, and those sets in that order."""
    points = [optimum(scope, term).point for term in statement.args]
    for point in points + [tuple(x * -1 for x in point) for point in points]:
        for inside, outside in (statement.args, statement.args[::-1]):
            if is_best(scope, outside, point) is False and is_best(scope, inside, point):
                return point, inside, outside
    return None


def bounded_truth(scope: Scope, statement: Term) -> bool | None:
    """Of a relation in which the value of an optimum is only bounded."""
    found = within_bounds(scope, statement)
    return False if found is None and _by_consequences(scope, statement) is False else found


def within_bounds(scope: Scope, statement: Term) -> bool | None:
    """What the best point found and the ceiling tell of a relation, or of `x in argmax(...)`."""
    if statement.op == "in":
        return is_best(scope, statement.args[0], tuple(map(scope.value, statement.args[1:])))
    sides = [bounds(scope, side) for side in statement.args]
    if statement.op not in SIGNS or statement.args[0].shape != SCALAR:
        return None
    low, high = _added(sides[0], _scaled(sides[1], -ONE))
    least = -1 if low is None else _sign_or(low, -1)
    most = 1 if high is None else _sign_or(high, 1)
    verdicts = {found in SIGNS[statement.op] for found in range(least, most + 1)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _by_consequences(scope: Scope, statement: Term) -> bool | None:
    """The decision procedure is slow, so it is left out of brisk searches."""
    with suppress(Unsure):
        if algebra.get() > BRISK and not statement.is_random:
            return every(map(scope.truth, consequences(statement))) if consequences(statement) else None
    return None


def _sign_or(x: Number, default: int) -> int:
    try:
        return sign(x)
    except Unsure:
        return default


def _added(a: Bounds, b: Bounds) -> Bounds:
    low, high = (None if x is None or y is None else x + y for x, y in zip(a, b, strict=True))
    return low, high


def _scaled(a: Bounds, factor: Number) -> Bounds:
    low, high = (None if x is None else x * factor for x in a)
    return (ZERO, ZERO) if not sign(factor) else (low, high) if sign(factor) > 0 else (high, low)


def _multiplied(a: Bounds, b: Bounds) -> Bounds:
    for (low, high), other in ((a, b), (b, a)):
        if low is not None and low is high:
            return _scaled(other, low)
    if a[0] is None or b[0] is None or sign(a[0]) < 0 or sign(b[0]) < 0:
        return None, None
    return a[0] * b[0], None if a[1] is None or b[1] is None else a[1] * b[1]


def _reciprocal(a: Bounds) -> Bounds:
    low, high = a
    if low is not None and low is high:
        return (scalars.quotient(ONE, low),) * 2
    if low is None or sign(low) <= 0:
        raise Unsure("a divisor may be zero")
    return ZERO if high is None else ONE / high, ONE / low


def bounds(scope: Scope, term: Term) -> Bounds:
    """On a term that is certainly defined. They tell nothing of a matrix."""
    with suppress(OnlyBounded):
        value = scope.value(term)
        return (value.scalar, value.scalar) if term.shape == SCALAR else (None, None)
    op = term.op
    if op in OPTIMA:
        found = optimum(scope, term)
        return _scaled((found.score, found.ceiling), ONE * direction(term))
    if op not in _TOTAL and op not in _RISING and op not in ("div", "pow"):
        raise Unsure("the value of an optimum is not known")
    parts = [bounds(scope, arg) for arg in term.args]
    low, high = parts[0]
    if op in _RISING and (op in ("exp", "atan") or (low is not None and sign(low) >= (op == "log"))):
        low, high = (None if x is None else _RISING[op](x) for x in parts[0])
        return low, high
    if op == "pow" and term.args[1].size is not None and (count := scope.integer(term.args[1])) > 0:
        if low is None or sign(low) < 0:
            return None, None
        return scalars.integer_power(low, count), None if high is None else scalars.integer_power(high, count)
    if op in ("mul", "div"):
        return _multiplied(parts[0], parts[1] if op == "mul" else _reciprocal(parts[1]))
    if op in ("add", "sub"):
        return _added(parts[0], parts[1] if op == "add" else _scaled(parts[1], -ONE))
    if op not in _TOTAL:
        raise Unsure("a side condition depends on the value of an optimum")
    return parts[0] if op == "def" else _scaled(parts[0], -ONE) if op == "neg" else (None, None)
