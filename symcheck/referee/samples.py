"""A point at which a page's facts hold, found by Newton's method, and what it suggests about a step."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np

from symcheck.checking.cache import remembered
from symcheck.referee.floats import Array, Point, Undefined
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term
from symcheck.work import allowance

_SECONDS = 0.08  # of counted work, for one question
_OUTCOMES = 6
_MOST_ENTRIES = 250
_NEWTON_STEPS = 10
_IMAGINARY_STEP = 1e-20
_SOLVED, _EQUAL, _VANISHED = 1e-9, 1e-6, 1e-3
_SCALAR_RANGES = ((0.3, 0.9), (0.1, 0.4), (1.2, 2.5))


@contextmanager
def _quietly() -> Iterator[None]:
    with allowance(_SECONDS), np.errstate(all="ignore"), suppress(Undefined, np.linalg.LinAlgError, OverflowError):
        yield


class Sample:
    def __init__(self, point: Point, facts: Sequence[Term]) -> None:
        self.point, self.facts = point, facts

    def holds(self, statement: Term, sign: int = 1, tolerance: float = _EQUAL) -> bool | None:
        """With each right side times `sign`. It gives None where it has no value."""
        with _quietly():
            comparisons = self.point.sides(statement)
            entries = [side.ravel() for _, a, b in comparisons for side in (a, b)]
            if comparisons and np.isfinite(np.concatenate(entries)).all():
                return all(_compared(op, a, b if sign == 1 else sign * b, tolerance) for op, a, b in comparisons)
        return None

    def root(self, equation: Term, moved: Term) -> float:
        """How many times as far as in `moved` a number must move for the equation to hold, if it enters linearly."""
        with _quietly():
            before, after = (_residuals(self.point, [each]) for each in (equation, moved))
            if before.shape == after.shape and np.isfinite(step := before @ before / (before @ (before - after))):
                return float(step)
        return 0

    def needed(self, statement: Term) -> list[Term]:
        """Few facts that keep the statement true near this point. The later a fact stands, the sooner it is let go."""
        kept = list(self.facts)
        with _quietly():
            *slopes, wanted = _slopes(self.point, [*self.facts, statement])
            rows = dict(zip(self.facts, slopes, strict=True))
            if np.abs(wanted).max() < _EQUAL:
                return kept
            for fact in reversed(self.facts):
                others = [other for other in kept if other is not fact]
                if others and _spans(np.concatenate([rows[other] for other in others]), wanted):
                    kept = others
        return kept


def sample(goal: Term, facts: Sequence[Term], is_second: bool = False) -> Sample | None:
    """A point at which the goal has a value and the facts hold, without any free symbol vanishing.

    A second point has other values, and larger sizes.
    """
    found = remembered(_sampled, goal, tuple(facts), is_second)
    return Sample(Point(*found), facts) if found else None


def holds_elsewhere(statement: Term, facts: Sequence[Term]) -> bool:
    """At other sizes and values too, so it is no accident of one point."""
    point = sample(statement, facts, is_second=True)
    return bool(point and point.holds(statement))


def _sampled(
    goal: Term, facts: Sequence[Term], is_second: bool
) -> tuple[Mapping[Symbol, int], Mapping[Symbol, Array]] | None:
    symbols = sorted(goal.free.union(*(fact.free for fact in facts)))
    is_oblong = any(ONE not in symbol.shape and symbol.shape[0] is not symbol.shape[1] for symbol in symbols)
    for attempt, integers in enumerate(_dimensions(symbols, [goal, *facts])):
        with _quietly():
            sizes = {symbol: 2 * size - 1 for symbol, size in integers.items()} if is_second else integers
            point = _drawn(symbols, sizes, np.random.default_rng(9 if is_second else attempt), _SCALAR_RANGES[attempt])
            point.sides(goal)  # so that sizes at which it has no value cost no solving
            solved = _solved(point, facts)
            if solved and Sample(solved, facts).holds(goal) is not None:
                return solved.integers, solved.values
            if not solved and (attempt or not is_oblong):  # other sizes are unlikely to help
                return None
    return None


def _compared(op: str, a: Array, b: Array, tolerance: float) -> bool:
    scale = max(np.abs(a).max(), np.abs(b).max())
    difference, slack = a - b if op[0] != "g" else b - a, tolerance * scale + (1e-8 if scale < 1e-8 else 0)
    if op == "eq":
        return bool(np.abs(difference).max() <= slack)
    return bool(difference.max() <= (slack if op[1] == "e" else -slack))


def _least_squares(matrix: Array, target: Array) -> Array:
    """The shortest solution, by slightly damped normal equations, which are many times quicker than an SVD."""
    is_wide = matrix.shape[0] < matrix.shape[1]
    gram = matrix @ matrix.T if is_wide else matrix.T @ matrix
    gram[np.diag_indices_from(gram)] += 1e-12 * (1 + gram.max())
    return np.asarray(matrix.T @ np.linalg.solve(gram, target) if is_wide else np.linalg.solve(gram, matrix.T @ target))


def _spans(rows: Array, wanted: Array) -> bool:
    rows = rows / np.maximum(np.abs(rows).max(axis=1, keepdims=True), _EQUAL)
    mixed = np.cos(np.arange(len(wanted)) + 1.0) @ wanted  # one generic combination stands for all its rows
    weights = _least_squares(rows.T, mixed)
    return bool(np.abs(rows.T @ weights - mixed).max() <= 1e-5 * np.abs(mixed).max())


def _dimensions(symbols: Sequence[Symbol], terms: Sequence[Term]) -> list[dict[Symbol, int]]:
    """Tall matrices and many members first, then wide matrices, then square ones."""
    height: Counter[Symbol] = Counter()
    for symbol in symbols:
        if ONE not in symbol.shape:
            height.update(symbol.shape[0].symbols)
            height.subtract(symbol.shape[1].symbols)
        height.update(symbol.bounds[1].symbols if symbol.bounds else ())
    for part in (part for term in terms for part in term.walk() if part.op == "sum"):
        height.subtract(dict.fromkeys(part.args[1].free, 5))
    ranked = sorted((symbol for symbol in symbols if symbol.kind == "dimension"), key=lambda symbol: -height[symbol])
    sizes = {1: [3], 2: [4, 2], 3: [4, 3, 2]}.get(len(ranked), [4, 3, 3, *[2] * len(ranked)])[: len(ranked)]
    return [dict(zip(ranked, each, strict=True)) for each in (sizes, sizes[::-1], [3] * len(ranked))]


def _drawn(symbols: Sequence[Symbol], integers: dict[Symbol, int], random: Any, scalars: tuple[float, float]) -> Point:
    """Numbers are positive and square matrices near the identity, so that roots and logarithms have values."""
    values: dict[Symbol, Array] = {}
    point = Point(integers, values)
    for symbol in (symbol for symbol in symbols if not symbol.is_integer):
        members = (point.size(symbol.bounds[1] - symbol.bounds[0] + 1),) if symbol.bounds else ()
        rows, columns = map(point.size, symbol.shape)
        shape = (*members, 1, _OUTCOMES if symbol.is_random else 1, rows, columns)
        if min(shape) < 1 or math.prod(shape) > _MOST_ENTRIES:
            raise Undefined
        if symbol.shape == SCALAR:
            values[symbol] = random.uniform(*scalars, shape)
        elif symbol.shape[0] is symbol.shape[1]:
            values[symbol] = random.uniform(0.05, 0.5, shape) + np.eye(rows)
        else:
            values[symbol] = random.uniform(-0.6 if scalars == _SCALAR_RANGES[0] else 0.1, 1.2, shape)
    return point


def _solved(point: Point, facts: Sequence[Term]) -> Point | None:
    if not facts:
        return point
    for fact in [*reversed(facts), *facts]:
        point = _assigned(point, fact)
    start = point
    if sum(value.size for value in point.values.values()) > _MOST_ENTRIES:
        raise Undefined
    if not np.isfinite(residual := _residuals(point, facts)).all():
        raise Undefined
    for _ in range(_NEWTON_STEPS):
        if not np.abs(residual).max() > _SOLVED:
            break
        step = _least_squares(np.concatenate(_slopes(point, facts)), -residual)
        for share in (1, 0.4, 0.1):
            moved = _moved(point, share * step[None])
            if np.linalg.norm(after := _residuals(moved, facts)) < (1 - share / 4) * np.linalg.norm(residual):
                point, residual = moved, after
                break
        else:
            break
    defined = {part.args[0].data for fact in facts for part in fact.walk() if part.op == "eq"}
    others = [(old, point.values[symbol]) for symbol, old in start.values.items() if symbol not in defined]
    vanished = any(np.abs(new).max() < _VANISHED < np.abs(old).max() for old, new in others)
    return point if np.abs(residual).max() <= _SOLVED and not vanished else None


def _assigned(point: Point, fact: Term) -> Point:
    """A definition gives its name a value at once."""
    places, core = [point], fact
    if fact.op == "forall":
        places, core = point.each(fact), fact.args[0]
    if core.op not in ("eq", "is") or (name := core.args[0]).op not in ("var", "member") or name.symbol.is_integer:
        return point
    value = point.values[name.symbol].copy()
    for place in places:
        _, old, new = place.sides(core)[0]
        if core.op == "is":
            old = place.value(name)
            new = np.linalg.qr(old)[0] if core.property_name in ("orthonormal", "unit") else (old + new) / 2
        if new.shape[1] > old.shape[1] or new.shape[2:] != old.shape[2:] or not np.isfinite(new).all():
            return point
        value[place.position(name) if name.op == "member" else ...] = new
    return Point(point.integers, {**point.values, name.symbol: value})


def _differences(point: Point, statement: Term, trials: int) -> Array:
    """A row for each trial."""
    parts = [a - b for _, a, b in point.sides(statement)]
    parts = [part if len(part) == trials else part.repeat(trials, 0) for part in parts]
    return np.concatenate([np.zeros((trials, 1)), *(part.reshape(trials, -1) for part in parts)], axis=1)


def _residuals(point: Point, facts: Sequence[Term]) -> Array:
    return np.concatenate([_differences(point, fact, 1)[0] for fact in facts])


def _moved(point: Point, steps: Array) -> Point:
    """Each row of `steps` gives a trial, and has a number for each entry of each symbol."""
    values, start = {}, 0
    for symbol, value in point.values.items():
        own = steps[:, start : start + value.size].reshape(len(steps), *value.shape[:-4], *value.shape[-3:])
        values[symbol], start = value + own.swapaxes(0, -4), start + value.size
    return Point(point.integers, values)


def _slopes(point: Point, statements: Sequence[Term]) -> list[Array]:
    """The Jacobian of each statement's differences."""
    count = sum(value.size for value in point.values.values())
    if not count:
        raise Undefined
    moved = _moved(point, np.eye(count) * (1j * _IMAGINARY_STEP))
    slopes = [_differences(moved, statement, count).imag.T / _IMAGINARY_STEP for statement in statements]
    if not all(np.isfinite(slope).all() for slope in slopes):
        raise Undefined
    return slopes
