"""The part of a claim that bears on one link, and how to draw its sizes and values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from graphlib import TopologicalSorter
from itertools import combinations_with_replacement, filterfalse, islice
from random import Random
from typing import NamedTuple

from flint import ctx, fmpq

from symcheck.evaluate.limits import NoValue, Undefined, algebra, check_size, require
from symcheck.evaluate.matrices import Matrix, column
from symcheck.evaluate.operators import literal
from symcheck.evaluate.reals import ONE, ZERO
from symcheck.evaluate.scalars import estimate
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.evaluate.spectra import CHOSEN, Space
from symcheck.evaluate.statements import surely
from symcheck.refuter.blocks import fill_blocks
from symcheck.refuter.chances import Builder, needs_building
from symcheck.refuter.demands import definite_variances, has_chance
from symcheck.refuter.functions import drawn_function
from symcheck.refuter.sampler import Recipe, Sampler, Style, can_have
from symcheck.refuter.solving import Solver, Values
from symcheck.terms.counts import counted
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import CONDITIONALS, EXPECTATIONS, LAWS, OPTIMA, ShapeError
from symcheck.terms.symbols import ONE as UNIT_SIZE
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute
from symcheck.work import is_used_up, meter, repeated

Sizes = Mapping[Symbol, int]
SPECTRAL = frozenset(
    ("eigval", "eigvals", "sqrtm", "singval", "singvals", "norm2", "nuclear", "cond", "pair_eigval", *CHOSEN)
)
MAX_DRAWN = 20_000  # entries of one symbol's value
_MAX_PRODUCT_OUTCOMES = 256
_MAX_SHARED = 400  # entries of an instance that is kept for other links


class RandomTurns(dict[Space, Matrix]):
    """Chooses each eigenbasis when evaluation first asks for it."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self._seed = seed

    def get(self, space: Space, default: None = None) -> Matrix:  # type: ignore[override]
        if space not in self:
            seed = self._seed * 1009 + space.matrix * 101 + space.first * 7 + len(space.kind)
            self[space] = Sampler(Recipe(seed, Style(negative=0.5))).frame(space.size)
        return self[space]


class Draw(NamedTuple):
    instance: Instance
    recipe: Recipe
    numbers: Sequence[fmpq]


@dataclass(frozen=True)
class Problem:
    """Symbols, each after those that it needs, and the assumptions on them. `fixed` holds integers from outside."""

    symbols: tuple[Symbol, ...]
    assumptions: tuple[Term, ...]
    statement: Term
    fixed: tuple[tuple[Symbol, int], ...] = ()

    @cached_property
    def dimensions(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.is_integer and not symbol.bounds]

    @cached_property
    def parts(self) -> list[Term]:
        return list(self._whole.walk())

    @cached_property
    def _whole(self) -> Term:
        return Term("and", self.statement, *self.assumptions)

    @cached_property
    def ops(self) -> frozenset[str]:
        return self._whole.ops

    @cached_property
    def constants(self) -> list[fmpq]:
        return list(map(literal, self._numerals))

    @cached_property
    def _numerals(self) -> tuple[str, ...]:
        return tuple(part.digits for part in self.parts if part.op == "num" and len(part.digits) < 60)

    @cached_property
    def properties(self) -> dict[Symbol, tuple[str, ...]]:
        """The declared ones, and those that are assumed of a bare name."""
        found = {symbol: symbol.properties for symbol in self.symbols}
        for assumption in self.assumptions:
            for part in assumption.args if assumption.op == "and" else (assumption,):
                if part.op == "is" and part.args[0].op == "var" and part.args[0].symbol in found:
                    found[part.args[0].symbol] += (part.property_name,)
        return found

    @cached_property
    def counts(self) -> dict[Symbol, Term]:
        """Such as `rank(A)`. They are computed, not drawn."""
        return {symbol: term for symbol, term in filter(None, map(counted, self.assumptions)) if symbol in self.symbols}

    @cached_property
    def _late(self) -> list[Symbol]:
        """The counts and the symbols that rest on them, each after those that it needs."""
        needs = {
            symbol: sorted(symbol.needs | self.counts[symbol].free if symbol in self.counts else symbol.needs)
            for symbol in self.symbols
            if symbol in self.counts or not symbol.needs.isdisjoint(self.counts)
        }
        return [symbol for symbol in TopologicalSorter(needs).static_order() if symbol in needs]

    @cached_property
    def _idle_counts(self) -> list[Term]:
        """The assumptions of the counts on which no shape or assumption rests. They may change in solving."""
        resting = [*(s.needs for s in self.symbols), *(a.free for a in self.assumptions if not counted(a))]
        return [a for a in self.assumptions if (found := counted(a)) and not any(found[0] in part for part in resting)]

    def recounted(self, instance: Instance) -> Instance:
        """After its values have changed."""
        with suppress(NoValue):
            for symbol in self._late:
                if symbol in self.counts:
                    count = _count(Scope.on(instance), self.counts[symbol])
                    instance = replace(instance, integers={**instance.integers, symbol: count})
        return instance

    @cached_property
    def _definitions(self) -> dict[Symbol, Term]:
        """From assumptions such as `X = U D V'`. It is easier to put these in than to solve them."""
        found: dict[Symbol, Term] = {}
        for assumption in self.assumptions:
            for name, value in (assumption.args, assumption.args[::-1]) if assumption.op == "eq" else ():
                if (
                    name.op == "var"
                    and name.symbol.kind == "real"
                    and not name.symbol.properties
                    and name.symbol not in found
                ):
                    with suppress(ShapeError):
                        value = substitute(value, found)
                        if name.symbol not in value.free and not value.is_random and value.ops.isdisjoint(OPTIMA):
                            found = {symbol: substitute(term, {name.symbol: value}) for symbol, term in found.items()}
                            found[name.symbol] = value
                            break
        return found

    def _goals(self, wish: Term | None) -> tuple[list[Term], Mapping[Symbol, Term]]:
        goals = [goal for goal in (*self.assumptions, wish) if goal and goal not in self._idle_counts]
        try:
            return [substitute(goal, self._definitions) for goal in goals], self._definitions
        except ShapeError:  # one of them is the variable of a derivative
            return goals, {}

    @cached_property
    def _on_sizes(self) -> list[Term]:
        return [a for a in self.assumptions if all(symbol.kind == "dimension" for symbol in a.free) and a.free]

    @cached_property
    def _on_indices(self) -> list[Term]:
        early = [a for a in self.assumptions if a.free.isdisjoint(self._late) and a not in self._on_sizes]
        return [a for a in early if all(symbol.is_integer for symbol in a.free)]

    def _given(self, sizes: Sizes) -> tuple[object, ...]:
        """All but the statement. The links of a scope share it, and so do the repairs of a link."""
        return self.symbols, self.assumptions, self.fixed, tuple(sizes.items()), algebra.get(), ctx.prec

    def is_plausible(self, sizes: Sizes) -> bool:
        return repeated(self._given(sizes), partial(self._is_plausible, sizes))

    def _is_plausible(self, sizes: Sizes) -> bool:
        meter.spent += 20
        scope = Scope.on(Instance({**dict(self.fixed), **sizes}))
        try:
            for symbol in self.symbols:
                if all(need in scope.integers for need in symbol.needs):
                    rows, columns = scope.extent(symbol.shape)
                    count = len(scope.indices(symbol)) if symbol.bounds else 1
                    if min(rows, columns) < 0 or (symbol.is_integer and not count):
                        return False
                    if not can_have(rows, columns, symbol.properties):
                        return False
                    if symbol.needs and not symbol.is_integer and rows * columns * count > MAX_DRAWN:
                        return False
            return all(surely(scope, assumption) for assumption in self._on_sizes)
        except NoValue:
            return False

    def entries(self, sizes: Sizes) -> int:
        """Roughly, of the largest value in an instance and its evaluation."""
        scope = Scope.on(Instance(defaultdict(lambda: 1, sizes)))
        families = [symbol for symbol in self.symbols if symbol.is_family]
        counts = [scope.size((s.bounds[1] - s.bounds[0] + 1) * s.shape[0] * s.shape[1]) for s in families if s.bounds]
        return max(counts + [scope.size(rows * columns) for rows, columns in {part.shape for part in self.parts}])

    def smallest_sizes(self) -> Iterator[Sizes]:
        """By their total, as far as it is cheap to list them."""
        everything = (
            {symbol: 1 + raised.count(symbol) for symbol in self.dimensions}
            for extra in range(40 if self.dimensions else 1)
            for raised in combinations_with_replacement(self.dimensions, extra)
        )
        return filter(self.is_plausible, islice(everything, 500))

    @cached_property
    def _landmarks(self) -> list[int]:
        return [int(c) + step for c in self.constants if c.q == 1 and 2 < c < 10**4 for step in (0, 1, 2)]

    def random_sizes(self, random: Random, least: int, most: int) -> Sizes | None:
        for attempt in range(200):
            top = most + attempt // 12
            if random.random() < 0.25:
                sizes = dict.fromkeys(self.dimensions, random.randint(least, top))
            else:
                sizes = {symbol: random.randint(least if attempt < 4 else 1, top) for symbol in self.dimensions}
            if self._landmarks and sizes and (attempt > 8 or most > 6) and random.random() < 0.5:
                sizes[random.choice(self.dimensions)] = random.choice(self._landmarks)
            if self.is_plausible(sizes):
                return sizes
            if not sizes or is_used_up():
                break
        return None

    def draw(self, sizes: Sizes, recipe: Recipe, wish: Term | None = None) -> Draw | None:
        """An instance that probably meets the assumptions, and if possible the wish."""
        if recipe.changes or self._turns_eigenvectors(recipe):  # it will not recur, or evaluation adds to it
            return self._draw(sizes, recipe, wish)
        of_statement = self._numerals if recipe.style.extremes else (), "each" in self.ops
        key = self._given(sizes), of_statement, recipe, wish
        return repeated(key, partial(self._draw, sizes, recipe, wish), _may_be_shared)

    def _turns_eigenvectors(self, recipe: Recipe) -> bool:
        return recipe.seed % 4 != 0 and not self.ops.isdisjoint(CHOSEN)

    def _draw(self, sizes: Sizes, recipe: Recipe, wish: Term | None) -> Draw | None:
        sampler = Sampler(recipe, self.constants)
        with suppress(NoValue):
            scope = self._with_indices(sizes, sampler)
            goals, definitions = self._goals(wish)
            is_built = needs_building(goals, sampler)
            weights, noise = ([ONE], {}) if is_built else self._chance(scope, sampler)
            values: Values = {
                symbol: self._members(scope, symbol, sampler, len(weights), noise.get(symbol))
                for symbol in self.symbols
                if not symbol.is_integer and symbol not in self._late
            }
            for symbol in self._late:
                if symbol in self.counts:
                    scope = scope.with_integer(symbol, _count(scope.with_values(values), self.counts[symbol]))
                elif symbol.is_integer:
                    scope = scope.with_integer(symbol, _index(scope, symbol, sampler))
                else:
                    values[symbol] = self._members(scope, symbol, sampler, len(weights), None)
            turns = RandomTurns(recipe.seed) if self._turns_eigenvectors(recipe) else {}
            base = Instance(scope.integers, {}, weights, turns)
            if is_built:
                base, goals = self._built(base, values, goals, sampler)
            else:
                fill_blocks(Scope.on(base), values, goals, sampler)
            if not goals or self._solve(Solver(Scope.on(base), values, sampler, noise, self.properties), goals) or wish:
                if definitions:
                    scope = Scope.on(base).with_values(values)
                    values |= {symbol: [scope.value(term)] for symbol, term in definitions.items()}
                return Draw(self.recounted(replace(base, values=values)), recipe, sampler.drawn)
        return None

    def _built(
        self, base: Instance, values: Values, goals: list[Term], sampler: Sampler
    ) -> tuple[Instance, list[Term]]:
        """Settles the constants, and then builds the random values on them. It returns the goals that are left."""
        parts = [part for goal in goals for part in conjuncts(goal)]
        constant = [*filterfalse(has_chance, parts), *definite_variances(parts)]
        fill_blocks(Scope.on(base), values, constant, sampler)
        self._solve(Solver(Scope.on(base), values, sampler, {}, self.properties), constant)
        built = Builder(replace(base, values=values), self.properties, sampler).built(parts)
        values.update(built.values)
        return replace(built, values={}), [part for part in parts if part.ops.isdisjoint((*LAWS, *CONDITIONALS))]

    def rebuilt(self, instance: Instance, seed: int) -> Instance:
        """With new random values for its constants, if they can be built."""
        with suppress(NoValue):
            sampler = Sampler(Recipe(seed, Style(1, negative=0)))
            return Builder(self.recounted(instance), self.properties, sampler).built(self.assumptions)
        return instance

    @staticmethod
    def _solve(solver: Solver, goals: Sequence[Term]) -> bool:
        try:
            return solver.meet(goals)
        except Undefined:
            return False
        except NoValue:  # the evaluator may yet succeed, as it is given points for optima
            return True

    def _with_indices(self, sizes: Sizes, sampler: Sampler) -> Scope:
        for _ in range(20):
            integers = {**dict(self.fixed), **sizes}
            scope = Scope.on(Instance(integers))
            with suppress(Undefined):
                for symbol in self.symbols:
                    if symbol.is_integer and symbol.bounds and symbol not in self._late:
                        integers[symbol] = _index(scope, symbol, sampler)
                if all(surely(scope, assumption) is not False for assumption in self._on_indices):
                    return scope
        raise Undefined("no indices fit")

    def _chance(self, scope: Scope, sampler: Sampler) -> tuple[list[fmpq], Values]:
        """The atoms' weights, and perhaps uncorrelated signs (Walsh functions) for all the random vectors' entries."""
        chancy = [symbol for symbol in self.symbols if symbol.is_random and symbol not in self._late]
        if not chancy:
            return [ONE], {}
        entries = sum(scope.size(symbol.shape[0] * symbol.shape[1]) for symbol in chancy)
        draws = max(len(scope.indices(symbol)) if symbol.kind == "iid" else 1 for symbol in chancy)
        white = 1 << entries.bit_length()
        assumed = any(a.ops & {*EXPECTATIONS, "independent"} for a in self.assumptions)
        if sampler.chance(0.7 if assumed else 0.1) and white ** min(draws, 9) <= _MAX_PRODUCT_OUTCOMES:
            waves, noise = iter(sampler.random.sample(range(1, white), entries)), {}
            for symbol in chancy:
                if symbol.shape[1] is UNIT_SIZE and (symbol.kind == "iid" or not symbol.is_family):
                    own = list(islice(waves, scope.size(symbol.shape[0])))
                    noise[symbol] = [column([ONE - 2 * ((w & k).bit_count() % 2) for w in own]) for k in range(white)]
            return [fmpq(1, white)] * white, dict(noise)
        count = sampler.random.choice(
            (2, 2, 3, entries + 1, entries + 2) if sampler.style.largest > 2 else (1, 2, 2, 2, 3, entries + 1)
        )
        while count > 1 and count ** min(draws, 9) > _MAX_PRODUCT_OUTCOMES:
            count -= 1
        shares = [abs(sampler.number()) or ONE for _ in range(count)] if sampler.chance(0.3) else [ONE] * count
        return [share / sum(shares) for share in shares], {}

    def _members(
        self, scope: Scope, symbol: Symbol, sampler: Sampler, atoms: int, noise: Sequence[Matrix] | None
    ) -> list[Matrix]:
        rows, columns = scope.extent(symbol.shape)
        if symbol.is_function:
            return drawn_function(scope, symbol, sampler, has_laws="each" in self.ops)
        if noise and not self.properties[symbol]:
            mixing, mean = sampler.dense(rows, rows), sampler.dense(rows, 1) * int(sampler.chance(0.5))
            return [mixing @ atom + mean for atom in noise]
        count = len(scope.indices(symbol)) if symbol.is_family and symbol.kind != "iid" else 1
        count *= atoms if symbol.is_random else 1
        if count == 1 and rows * columns > MAX_DRAWN:  # this one has most properties
            return [Matrix.build(rows, columns, lambda i, j: ONE if i == j else ZERO)]
        check_size(count * rows * columns, MAX_DRAWN)
        members = [a for _ in range(count) if (a := sampler.matrix(rows, columns, self.properties[symbol]))]
        require(len(members) == count, "no value has the properties")
        return members[:1] * count if count > 1 and sampler.chance(sampler.style.special / 4) else members


def _may_be_shared(draw: Draw | None) -> bool:
    """An irrational number keeps its tightest enclosure, and so would spare later links some work."""
    values = [a for members in draw.instance.values.values() for a in members] if draw else []
    return sum(len(a.entries) for a in values) <= _MAX_SHARED and all(a.is_rational for a in values)


def _index(scope: Scope, symbol: Symbol, sampler: Sampler) -> int:
    require(choices := scope.indices(symbol), "an index has no value")
    return choices[-1] if sampler.chance(0.15) else sampler.random.choice(choices)


def _count(scope: Scope, term: Term) -> int:
    return round(estimate(scope.number(term)))


def connected(
    seeds: Collection[Symbol],
    symbols: Sequence[Symbol],
    assumptions: Sequence[Term],
    through_sizes: bool,
    through_chance: bool = True,
) -> tuple[list[Symbol], list[Term]]:
    """The symbols that assumptions tie to the seeds, and those assumptions. All random symbols share their chance."""
    inside, chosen, known = set(seeds), set(), set(symbols)
    while True:
        before = len(inside)
        for assumption in assumptions:
            ties = [s for s in assumption.free if through_sizes or s.kind != "dimension"] or assumption.free
            if not ties or not inside.isdisjoint(ties):
                chosen.add(assumption)
                inside |= assumption.free & known
        random = through_chance and any(symbol.is_random for symbol in inside)
        for symbol in symbols:
            if (
                symbol in inside
                or (random and symbol.is_random)
                or (through_sizes and not inside.isdisjoint(symbol.needs))
            ):
                inside |= {symbol, *symbol.needs} & known
        if len(inside) == before:
            return [symbol for symbol in symbols if symbol in inside], [a for a in assumptions if a in chosen]
