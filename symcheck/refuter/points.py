"""Points for the evaluator to try in an optimum that it cannot solve."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, islice
from random import Random

from flint import fmpq

from symcheck.evaluate.deciding.translation import point_from
from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.matrices import Matrix, scalar
from symcheck.evaluate.operators import literal
from symcheck.evaluate.optima import Point
from symcheck.evaluate.reals import ONE, ZERO
from symcheck.evaluate.scopes import Scope
from symcheck.refuter.sampler import Recipe, Sampler, Style
from symcheck.refuter.solving import Solver, Values, retyped
from symcheck.terms.shapes import SYMMETRIC_PROPERTIES
from symcheck.terms.term import Term, number

_SPARSE_POINTS = 300
_STYLES = (Style(1), Style(3), Style(2, zeros=0.4, fractions=0.5), Style(9, extremes=0.5), Style(1, zeros=0.6))


class RandomPoints:
    def __init__(self, count: int) -> None:
        self.count = count

    def __call__(self, scope: Scope, term: Term, near: Point | None) -> Iterator[Point]:
        # Probing leaves traces, such as misuses, so it gets a run of its own.
        base = Scope.on(replace(scope.run.instance, integers=scope.integers, values=scope.values))
        base.outcome, base.point = scope.outcome, scope.point
        points = (_point(base, term, near, seed) for seed in range(2 * self.count + 6))
        is_closed_search = term.args[0] is number(0) and not term.free
        return chain(_sparse_points(base, term) if is_closed_search else (), islice(filter(None, points), self.count))


def _sparse_points(scope: Scope, term: Term) -> Iterator[Point]:
    """Where a claim says only that an example exists, there is mostly one made of zeros, ones and its own numbers."""
    own = dict.fromkeys(literal(part.digits) for part in term.walk() if part.op == "num")
    random, numbers = Random(0), [ONE, -ONE, 2 * ONE, *own]
    entries = (ZERO if random.random() < 0.55 else random.choice(numbers) for _ in count())
    return (point_from(entries, scope, term.bound) for _ in range(_SPARSE_POINTS))


def _point(base: Scope, term: Term, near: Point | None, seed: int) -> Point | None:
    sampler = Sampler(Recipe(seed // 2 if near else seed, _STYLES[seed // 2 % len(_STYLES)]))
    values: Values = {}
    with suppress(NoValue):
        for k, symbol in enumerate(term.bound):
            if symbol.is_integer:
                base = base.with_integer(symbol, sampler.random.choice(base.indices(symbol) or [0]))
            elif near and seed % 6 < 4:
                step = sampler.matrix(near[k].rows, near[k].columns, _linear_type(symbol.properties))
                length = fmpq((-1) ** seed, 4 if seed % 6 < 2 else 1000)
                values[symbol] = [retyped(near[k] + (step or near[k]) * length, symbol.properties)]
            elif drawn := sampler.matrix(*base.extent(symbol.shape), symbol.properties):
                values[symbol] = [drawn * -1 if seed % 2 and not symbol.properties else drawn]
            else:
                return None
        if Solver(base, values, sampler, {}, {symbol: symbol.properties for symbol in values}).meet(term.args[1:]):
            found: list[Matrix] = [values[s][0] if s in values else scalar(fmpq(base.integers[s])) for s in term.bound]
            return tuple(found)
    return None


def _linear_type(properties: tuple[str, ...]) -> list[str]:
    if narrow := [name for name in properties if name in ("skew", "diagonal")]:
        return narrow
    return ["symmetric"] if SYMMETRIC_PROPERTIES & set(properties) else []
