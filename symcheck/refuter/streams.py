"""The streams of instances that are tried on a link: smallest first, or varied."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from itertools import count, islice
from random import Random

from symcheck.evaluate.limits import BRISK, work_limit
from symcheck.evaluate.scopes import Instance
from symcheck.evaluate.trials import Question, Trial, printed_before
from symcheck.refuter.goals import wishes
from symcheck.refuter.points import RandomPoints
from symcheck.refuter.problems import SPECTRAL, Draw, Problem, Sizes, connected
from symcheck.refuter.sampler import Recipe, Style
from symcheck.terms.claims import Claim
from symcheck.terms.logic import TRUE
from symcheck.terms.shapes import CONDITIONALS, LAWS, QUANTIFIERS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term
from symcheck.work import is_used_up, meter, uncounted

GENERIC = Style(4, spectral=0.7)
SIMPLE = (
    Style(1, negative=0),
    Style(2, negative=0.2),
    Style(1, zeros=0.45, negative=0.3),
    Style(2, zeros=0.3, special=0.4, spectral=0.5, shared=0.5),
    Style(3, zeros=0.1),
    Style(1, zeros=0.6, negative=0.1, spectral=0.5),
)
VARIED = (
    GENERIC,
    Style(2, zeros=0.3, special=0.6, spectral=0.5, shared=0.3),
    Style(9, fractions=0.5, spectral=0.5),
    Style(1, zeros=0.45),
    Style(3, zeros=0.1, special=0.3, spectral=1, shared=0.9),
    Style(3, zeros=0.1, fractions=0.2, extremes=0.4, spectral=0.5),
    Style(3, zeros=0.15),
    Style(2, zeros=0.7, special=0.2),
    Style(5, negative=0.1, fractions=0.9, spectral=0.5),
)
_BLIND = (Style(1, zeros=0.35, negative=0.5, blind=True), Style(2, zeros=0.5, special=0.3, blind=True))
_SIZE_RANGES = ((2, 2), (2, 3), (1, 3), (2, 3), (1, 2), (3, 4), (1, 1), (2, 2), (1, 4), (2, 3), (4, 6))
_SMALL_RANGES = ((2, 2), (1, 2), (2, 2), (1, 1), (2, 2), (1, 2), (2, 2), (1, 2), (2, 2), (1, 3), (2, 3))  # for a solver
_TINY_RANGES = ((1, 1), (1, 1), (2, 2), (1, 1), (1, 2))  # for a solver, with unknown functions
_MODEST_RANGES = ((2, 2), (1, 2), (1, 1), (2, 2), (1, 3), (1, 2), (2, 3), (1, 2), (2, 2), (1, 3), (1, 4))  # for laws
_LARGE_RANGES = ((1, 12), (7, 12), (10, 40), (1, 9), (30, 300))
_LARGE_ENTRIES = 100
_FILLING_UNITS, _FILLING_SECONDS = 30, 0.5  # for values of the symbols that do not bear on the link


def whole_question(
    claim: Claim, statement: Term, optima: Mapping[Term, Term] | None = None, points: int = 8
) -> Question:
    mentioned = statement.free.union(claim.symbols, *(assumption.free for assumption in claim.assumptions))
    symbols = list(dict.fromkeys([*claim.symbols, *sorted(mentioned.union(*(s.needs for s in mentioned)))]))
    symbols.sort(key=lambda symbol: len(symbol.needs) if symbol.is_integer else len(symbols))
    printed = printed_before(claim, statement)
    return Question(symbols, claim.assumptions, statement, optima, RandomPoints(points), printed)


class InstanceStream:
    """Only the symbols that bear on the link are varied. The rest are filled in when an instance is to be shown."""

    def __init__(self, whole: Question, patience: int = 300, also: Collection[Symbol] = ()) -> None:
        self.whole, self._patience, self._unfilled = whole, patience, set[Problem]()
        seeds = whole.statement.free.union(also)
        symbols, assumptions = connected(seeds, whole.symbols, whole.assumptions, through_sizes=False)
        self.problem = Problem(tuple(symbols), tuple(assumptions), whole.statement)
        self.question = whole._replace(symbols=symbols, assumptions=assumptions)

    def recipe(self, seed: int, style: Style) -> Recipe:
        return Recipe(seed, style if style.shared or self.problem.ops & SPECTRAL else style._replace(spectral=0))

    def varied(self, wishful: bool = True) -> Iterator[Draw | None]:
        """Endless, but for the limit on work. A draw that fails gives None, so that callers can count attempts."""
        random, coincidences = Random(0), wishes(self.problem.statement) if wishful else []
        ranges = _size_ranges(self.problem)
        for seed in count():
            if is_used_up():
                return
            least, most = ranges[seed % len(ranges)]
            sizes = self.problem.random_sizes(random, least, most)
            if seed % 13 == 12 and ranges is _SIZE_RANGES:
                large = self.problem.random_sizes(random, *_LARGE_RANGES[seed // 13 % len(_LARGE_RANGES)])
                sizes = large if large and self.problem.entries(large) <= _LARGE_ENTRIES else sizes
            wish = random.choice(coincidences) if coincidences and seed % 4 == 3 and most < 5 else None
            if sizes is None:
                yield None
                continue
            found = self.problem.draw(sizes, self.recipe(seed, VARIED[seed % len(VARIED)]), wish)
            yield found or (_by_luck(self.problem, sizes, seed) if seed > 2 * len(_SIZE_RANGES) else None)

    def simple(self, sizes: Sizes, attempts: int) -> Iterator[Draw]:
        coincidences = wishes(self.problem.statement)
        for seed in range(attempts):
            wish = coincidences[seed // 4 % len(coincidences)] if coincidences and seed % 4 == 3 else None
            if not is_used_up() and (
                found := self.problem.draw(sizes, self.recipe(seed, SIMPLE[seed % len(SIMPLE)]), wish)
            ):
                yield found

    def completed(self, instance: Instance, hasty: bool = True) -> Trial | None:
        """The trial of the whole claim, with values for the other symbols too."""
        symbols = [symbol for symbol in self.whole.symbols if symbol not in self.problem.symbols]
        assumptions = [a for a in self.whole.assumptions if a not in self.problem.assumptions]
        integers, values, chance = dict(instance.integers), dict(instance.values), instance
        while symbols:
            group, given = connected(symbols[:1], symbols, assumptions, through_sizes=True)
            needs = set().union(*(symbol.needs for symbol in group), *(assumption.free for assumption in given))
            fixed = tuple((symbol, integers[symbol]) for symbol in sorted(needs) if symbol not in group)
            rest = Problem(tuple(group), tuple(given), TRUE, fixed)
            found, work = _any_instance(rest, self._patience)
            meter.spent += _FILLING_UNITS if found else _FILLING_UNITS * self._patience
            if found is None:
                meter.spent += 0 if rest in self._unfilled else work // 4  # so that such searches cannot add up
                self._unfilled.add(rest)
                return None
            integers.update(found.integers)
            values.update(found.values)
            chance = found if any(symbol.is_random for symbol in group) else chance
            symbols = [symbol for symbol in symbols if symbol not in group]
        return self.whole.trial(replace(chance, integers=integers, values=values, turns=instance.turns), hasty)


def _size_ranges(problem: Problem) -> tuple[tuple[int, int], ...]:
    if not problem.ops.isdisjoint(QUANTIFIERS):
        return _TINY_RANGES if "apply" in problem.ops else _SMALL_RANGES
    return _SIZE_RANGES if problem.ops.isdisjoint((*LAWS, *CONDITIONALS)) else _MODEST_RANGES


def ascending(problem: Problem) -> Iterator[Draw | None]:
    """Small sizes and simple entries first, then ever more of each; endless, but for the limit on work."""
    random, seeds, known, stream = Random(0), count(), list[Sizes](), problem.smallest_sizes()
    styles = SIMPLE + VARIED[1:5]
    for lap in count():
        for position in range(2 + 2 * min(lap, 20)):
            known += islice(stream, position + 1 - len(known)) if position >= len(known) else []
            beyond = position >= len(known) or (lap > 1 and position % 4 == 3)
            sizes = problem.random_sizes(random, 1, 3 + lap % 6) if beyond else known[position]
            for attempt in range(3):
                if is_used_up():
                    return
                style = styles[(3 * lap + attempt) % len(styles)]
                yield None if sizes is None else problem.draw(sizes, Recipe(next(seeds), style))
            if lap > 1 and sizes is not None:
                yield _by_luck(problem, sizes, next(seeds))


def _by_luck(problem: Problem, sizes: Sizes, seed: int) -> Draw | None:
    """Equations that cannot be solved one symbol at a time often have solutions with tiny entries."""
    if not problem.assumptions or problem.entries(sizes) > 9:
        return None
    recipes = (Recipe(seed * 100 + k, _BLIND[1 if k % 3 == 2 else 0]) for k in range(30))
    return next(filter(None, (problem.draw(sizes, recipe) for recipe in recipes if not is_used_up())), None)


@lru_cache(maxsize=512)
def _any_instance(problem: Problem, patience: int) -> tuple[Instance | None, int]:
    """And the work that it took."""
    question = Question(problem.symbols, problem.assumptions, TRUE, None, RandomPoints(2))
    with uncounted(), work_limit(_FILLING_SECONDS, BRISK):
        start, draws = meter.spent, filter(None, islice(ascending(problem), patience))
        return next((draw.instance for draw in draws if question.trial(draw.instance)), None), meter.spent - start


def sizes_of(problem: Problem, instance: Instance) -> dict[Symbol, int]:
    return {symbol: instance.integers[symbol] for symbol in problem.dimensions}
