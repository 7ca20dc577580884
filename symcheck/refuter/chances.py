"""Builds random variables that have the laws, moments and independence that are assumed of them.

Each gets chance of its own: a split of the atoms, or new normal variables. Now and then it leans on earlier chance
instead, as a counterexample may need that. Nothing here is trusted: the evaluator checks the result.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from flint import fmpq

from symcheck.evaluate.chance import noise
from symcheck.evaluate.chance.laws import is_affine_step
from symcheck.evaluate.limits import Unsure, check_size, require
from symcheck.evaluate.matrices import Matrix, assembled, cholesky, column, dot, echelon, filled, identity
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import rationalised, sqrt
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.refuter.demands import Demand, Demands, Fact, has_chance
from symcheck.refuter.sampler import Sampler
from symcheck.terms.shapes import CONDITIONALS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

T = TypeVar("T")
Member = tuple[Symbol, int]
Cell = tuple[Member, int]  # an entry
Chancy = Callable[[int], Matrix]  # a value at each atom, which stays right when atoms are split later

_MAX_ATOMS, _MAX_OUTCOMES, _MAX_CELLS = 18, 256, 120
_HALF = fmpq(1, 2)
_STANDARD = (  # laws with mean 0 and variance 1: values, and their chances
    ((1, -1), (_HALF, _HALF)),
    ((2, -_HALF), (fmpq(1, 5), fmpq(4, 5))),
    ((0, 2, -2), (fmpq(3, 4), fmpq(1, 8), fmpq(1, 8))),
)


def needs_building(goals: Sequence[Term], sampler: Sampler) -> bool:
    """Independence and conditional moments also come about by luck, and then in ways that are not built here."""
    ops = frozenset[str]().union(*(goal.ops for goal in goals if has_chance(goal)))
    return bool(
        ops & {"normal", "normal_given", "chi2"} or (ops & {"independent", *CONDITIONALS} and sampler.chance(0.7))
    )


class Builder:
    def __init__(self, constants: Instance, properties: Mapping[Symbol, Sequence[str]], sampler: Sampler) -> None:
        properties = {symbol: own for symbol, own in properties.items() if symbol.is_random}
        self._constants, self._properties, self._sampler = constants, properties, sampler
        self._weights: list[fmpq] = [ONE]
        self._normals = 0
        self._values: dict[Member, list[Matrix]] = {}
        scope = Scope.on(constants)
        for symbol in properties:
            for member in range(len(scope.indices(symbol)) if symbol.is_family and symbol.kind != "iid" else 1):
                self._values[symbol, member] = [filled(*scope.extent(symbol.shape))]
        self._open = [(member, k) for member, (a,) in self._values.items() for k in range(len(a.entries))]
        check_size(len(self._open), _MAX_CELLS)
        self._draws = max(len(scope.indices(symbol)) if symbol.kind == "iid" else 1 for symbol in properties) or 1
        self._leaning = 0.0

    def built(self, goals: Sequence[Term]) -> Instance:
        demands = Demands(Scope.on(self._constants), goals, self._sampler)
        self._leaning = self._sampler.random.choice((0, 0, 0.5) if demands.independent else (0, 0.5, 1))
        self._give_plain_laws(demands)
        for demand, given in demands.conditional:
            self._give_conditional_law(demand, given)
        for part in (part for fact in demands.independent for part in fact.parts):
            self._assign(part, self._own)
        for gap in demands.vanishing:
            self._assign(gap, lambda rows, columns: _constant(filled(rows, columns)))
        self._leaning = 0.7
        self._fill(self._open)
        return self._instance()

    def _instance(self) -> Instance:
        values: dict[Symbol, list[Matrix]] = {symbol: [] for symbol in self._properties}
        for (symbol, _), atoms in self._values.items():
            values[symbol] += atoms
        everything = {**self._constants.values, **values}
        return replace(self._constants, values=everything, weights=self._weights, has_normals=self._normals > 0)

    def _scope(self, fact: Fact) -> Scope:
        return fact.inside(Scope.on(self._instance()))

    def _at_atoms(self, fact: Fact, count: int | None = None) -> list[Matrix]:
        scope = self._scope(fact)
        return [scope.at((atom,) * self._draws).value(fact.term) for atom in range(count or len(self._weights))]

    def _has_room(self, parts: int) -> bool:
        atoms = len(self._weights) * parts
        return bool(atoms <= _MAX_ATOMS and atoms ** min(self._draws, 9) <= _MAX_OUTCOMES)

    def _split(self, chances: Sequence[fmpq]) -> Callable[[int], int]:
        """Each atom becomes several. The result tells which of those an atom is."""
        before = len(self._weights)
        self._weights = [weight * chance for chance in chances for weight in self._weights]
        self._values = {member: atoms * len(chances) for member, atoms in self._values.items()}
        return lambda atom: atom // before % len(chances)

    def _new_normals(self, count: int) -> list[Number]:
        self._normals += count
        check_size(self._normals, 2 * _MAX_CELLS)
        return list(map(noise.normal, range(self._normals - count, self._normals)))

    def _standard_normal(self, rows: int, avoided: Collection[int] = ()) -> Chancy:
        require(rows >= 0, "a size is negative")
        usable = [k for k in range(self._normals) if k not in avoided]
        earlier = self._sampler.random.sample(usable, min(rows, len(usable)))
        if not earlier or not self._sampler.chance(self._leaning):
            return _constant(column(self._new_normals(rows)))
        shared = column([*map(noise.normal, sorted(earlier)), *self._new_normals(rows - len(earlier))])
        if self._has_room(2) and self._sampler.chance(0.5):
            side = self._split((_HALF, _HALF))
            return lambda atom: shared * (1 - 2 * side(atom))
        if self._sampler.chance(0.25):
            return _constant(shared * fmpq(3, 5) + column(self._new_normals(rows)) * fmpq(4, 5))
        return _constant(shared * -1 if self._sampler.chance(self._sampler.style.negative) else shared)

    def _standard(self, rows: int) -> Chancy:
        """Its mean is zero, and its variance the identity."""
        if self._sampler.chance(0.7 if rows > 1 else 0.1):  # these need no more atoms
            return _constant(column(self._new_normals(rows)))

        def entry() -> Callable[[int], Number]:
            values, chances = self._sampler.random.choice((_STANDARD[0], *_STANDARD))
            if not self._has_room(len(values)):
                return _constant(self._new_normals(1)[0])
            side = self._split(chances)
            return lambda atom: ONE * values[side(atom)]

        entries = [entry() for _ in range(rows)]
        return lambda atom: column([each(atom) for each in entries])

    def _own(self, rows: int, columns: int, properties: Sequence[str] = ()) -> Chancy:
        """Any values, on chance of their own or on all the chance so far."""
        sampler = self._sampler

        def drawn(count: int) -> list[Matrix]:
            found = [sampler.matrix(rows, columns, properties) for _ in range(count)]
            if None in found:
                raise Unsure("no value has the properties")
            return list(filter(None, found))

        leans = sampler.chance(self._leaning)
        if leans and self._normals and not properties:
            earlier = list(map(noise.normal, range(self._normals)))
            pool = [*earlier, *earlier, *(z * sampler.random.choice(earlier) for z in earlier)]
            return _constant(Matrix.build(rows, columns, lambda *_: sampler.random.choice(pool) * sampler.number()))
        parts = sampler.random.choice((2, 2, 3))
        if leans:
            if self._has_room(parts) and (len(self._weights) == 1 or sampler.chance(0.5)):
                self._split([fmpq(1, parts)] * parts)
            return _repeating(drawn(len(self._weights)))
        if not self._has_room(parts) and not properties:
            return _constant(Matrix(rows, columns, self._new_normals(rows * columns)))
        parts = parts if self._has_room(parts) else 1
        shares = [abs(sampler.number()) or ONE for _ in range(parts)] if sampler.chance(0.3) else [ONE] * parts
        side, values = self._split([share / sum(shares) for share in shares]), drawn(parts)
        return lambda atom: values[side(atom)]

    def _fill(self, cells: Sequence[Cell]) -> None:
        cells = list(cells)
        for member in dict.fromkeys(member for member, _ in cells):
            shape = self._values[member][0]
            values = self._own(shape.rows, shape.columns, self._properties[member[0]])
            for atom in range(len(self._weights)):
                for k, x in enumerate(values(atom).entries):
                    if (member, k) in cells:
                        self._add((member, k), atom, x)
        self._open = [cell for cell in self._open if cell not in cells]

    def _add(self, cell: Cell, atom: int, step: Number) -> None:
        member, k = cell
        a = self._values[member][atom]
        self._values[member][atom] = a.like([*a.entries[:k], a.entries[k] + step, *a.entries[k + 1 :]])

    def _assign(self, fact: Fact, target: Callable[[int, int], Chancy]) -> None:
        """Give the term a value, through entries in which it is affine and that are still open, if there are any."""
        typed = {symbol for symbol, properties in self._properties.items() if properties}
        unsolved = _tangled(fact.term) | (fact.term.free & typed)
        self._fill([cell for cell in self._open if cell[0][0] in unsolved])
        cells = [cell for cell in reversed(self._open) if cell[0][0] in fact.term.free]
        (origin,), slopes = self._at_atoms(fact, 1), {}
        for cell in cells:
            self._add(cell, 0, ONE)
            slope = self._at_atoms(fact, 1)[0] - origin
            self._add(cell, 0, -ONE)
            if any(slope.entries):
                slopes[cell] = [noise.mean(x) for x in slope.entries]
        if not slopes:
            return
        rows, cells = len(origin.entries), list(slopes)
        reduced, pivots = echelon(Matrix.of_columns(rows, [*slopes.values(), *map(identity(rows).column, range(rows))]))
        solved = {cells[j]: row[len(cells) :] for row, j in zip(reduced, pivots, strict=True) if j < len(cells)}
        self._fill([cell for cell in cells if cell not in solved])
        wanted = target(origin.rows, origin.columns)
        for atom, found in enumerate(self._at_atoms(fact)):
            for cell, row in solved.items():
                self._add(cell, atom, rationalised(dot(row, (wanted(atom) - found).entries)))
        self._open = [cell for cell in self._open if cell not in solved]

    def _drawn_variance(self, rows: int) -> Matrix:
        return self._sampler.matrix(rows, rows, ("psd",)) or identity(rows)

    def _give_plain_laws(self, demands: Demands) -> None:
        """One factor of the joint variance serves them all, as covariances between them may be assumed too."""
        for fact in demands.chi_squared:
            q, degrees = fact.parts
            normals = self._standard_normal(self._scope(fact).integer(degrees.term))
            self._assign(q, _constant(partial(_squared_length, normals)))
        if not demands.plain:
            return
        sizes = [self._scope(each.subject).size(each.subject.term.shape[0]) for each in demands.plain]
        variances = [
            self._at_atoms(each.variance, 1)[0] if each.variance else self._drawn_variance(rows)
            for each, rows in zip(demands.plain, sizes, strict=True)
        ]

        def block(i: int, j: int) -> Matrix:
            if i == j:
                return variances[i]
            if not (known := demands.covariance(demands.plain[i], demands.plain[j])):
                return filled(sizes[i], sizes[j])
            fact, is_correlation = known
            return self._at_atoms(fact, 1)[0] * (
                sqrt(variances[i].scalar * variances[j].scalar) if is_correlation else 1
            )

        places = range(len(sizes))
        factor = cholesky(assembled((block(i, j) for i in places for j in places), [len(sizes)] * len(sizes)))
        sources, start = list[Chancy](), 0
        for each, rows in zip(demands.plain, sizes, strict=True):
            sources.append((self._standard_normal if each.is_normal else self._standard)(rows))
            mean = self._at_atoms(each.mean, 1)[0] if each.mean else self._sampler.dense(rows, 1)
            loading = factor.part(range(start, start + rows), range(start + rows))
            start += rows

            def value(atom: int, mean: Matrix = mean, loading: Matrix = loading) -> Matrix:
                return mean + loading @ column([x for source in sources for x in source(atom).entries])

            self._assign(each.subject, _constant(value))

    def _give_conditional_law(self, demand: Demand, given: Fact) -> None:
        self._assign(given, self._own)

        def target(rows: int, columns: int) -> Chancy:
            def any_function(width: int) -> list[Matrix]:
                constant, slope = self._sampler.dense(rows, width), self._sampler.dense(rows, width)
                return [constant + slope * sum(y.entries, ZERO) for y in ys]

            check_size(columns, 1)
            ys = self._at_atoms(given)
            means = self._at_atoms(demand.mean) if demand.mean else any_function(1)
            factors = list(map(_factor, self._at_atoms(demand.variance))) if demand.variance else any_function(rows)
            width = max(factor.columns for factor in factors)
            if demand.is_normal:
                source = self._standard_normal(width, noise.variables_of(x for y in ys for x in y.entries))
            else:
                source = self._standard(width)
                if self._sampler.chance(self._leaning):  # the moments that are asked stay, but a skewed law turns
                    factors = [factor * self._sampler.random.choice((1, -1)) for factor in factors]
            mean, factor = _repeating(means), _repeating(factors)
            return lambda atom: mean(atom) + factor(atom) @ source(atom).part(range(factor(atom).columns), [0])

        self._assign(demand.subject, target)


def _constant(value: T) -> Callable[..., T]:
    return lambda *_: value


def _squared_length(vector: Chancy, atom: int) -> Matrix:
    return vector(atom).T @ vector(atom)


def _repeating(values: Sequence[Matrix]) -> Chancy:
    return lambda atom: values[atom % len(values)]


def _factor(variance: Matrix) -> Matrix:
    """Times its transpose it is the variance. That may be a quadratic in the normal variables, if it is a scalar."""
    if not noise.has_noise(variance):
        return cholesky(variance)
    check_size(len(variance.entries), 1)
    basis, form = noise.as_quadratic(variance.scalar)
    return column(basis).T @ cholesky(form)


def _tangled(term: Term) -> frozenset[Symbol]:
    """Among them are the random symbols in which the term is not affine with constant slopes."""
    return frozenset().union(*(part.free for part in term.walk() if not (part.is_random and is_affine_step(part))))
