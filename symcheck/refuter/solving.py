"""Moves an instance onto its assumed equations, one symbol at a time: by linear algebra, or by a polynomial's roots."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from flint import fmpq, fmpq_poly

from symcheck.evaluate import matrices
from symcheck.evaluate.limits import NoValue, Unsure, check_size, spend
from symcheck.evaluate.lines import between
from symcheck.evaluate.matrices import Matrix, column, diagonal_matrix, dot, filled
from symcheck.evaluate.properties import free_places, mirror_of
from symcheck.evaluate.reals import ONE, Number, Real, real_roots
from symcheck.evaluate.scalars import atan, rationalised, unknown
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.spectra import CHOSEN
from symcheck.evaluate.statements import surely
from symcheck.evaluate.subspaces import column_space
from symcheck.evaluate.towers import Tower
from symcheck.refuter.goals import Equation, equations
from symcheck.refuter.sampler import Sampler, has_all, plain_matrices, with_entry
from symcheck.terms.shapes import FRAMES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

Values = dict[Symbol, Sequence[Matrix]]
_Method = Callable[[Symbol, list[Equation], list[Equation]], Iterator[list[Matrix]]]
_MAX_UNKNOWNS = 80
_MAX_DEGREE = 48
_MAX_COEFFICIENT_BITS = 20_000  # each resultant multiplies them
_MAX_WORK = 300  # in evaluations, of which those with irrational entries count for more
_REDRAWS = 8
_EIGENVALUES = ("eigval", "eigvals", "pair_eigval", "singval", "singvals", "norm2", "nuclear", "cond")
_DISCRETE = frozenset(("dim", "range", "null", "spanned", "subspace_sum", "intersect", "sign"))
_NO_FORMULA = frozenset(("rank", "pinv", "sqrtm", "chol", *CHOSEN, *_DISCRETE))


@dataclass
class Solver:
    """`base` fixes all but the symbols in `values`. `noise` holds, for random vectors, atoms whose variance is I."""

    base: Scope
    values: Values
    sampler: Sampler
    noise: Mapping[Symbol, Sequence[Matrix]]
    properties: Mapping[Symbol, Sequence[str]]
    work: int = 0
    _steered: set[Symbol] = field(default_factory=set)

    def scope(self, change: Values | None = None) -> Scope:
        values = {**self.values, **(change or {})}
        self.work += 1 + sum(type(x) is Real for members in values.values() for a in members for x in a.entries) // 2
        check_size(self.work, _MAX_WORK)
        return self.base.with_values(values)

    def meet(self, goals: Sequence[Term]) -> bool:
        """Raises `NoValue` where a goal cannot be evaluated."""
        for _ in range(2 * len(goals) + 6):
            scope = self.scope()
            if (unmet := next((goal for goal in goals if not surely(scope, goal)), None)) is None:
                return True
            if self.sampler.style.blind:
                break
            found = [
                equation
                for goal in goals[: goals.index(unmet) + 1]
                for equation in equations(scope, goal, self.sampler, {})
            ]
            states = [equation.is_met(scope) for equation in found]
            waiting = [equation for equation, met in zip(found, states, strict=True) if not met]
            kept = [equation for equation, met in zip(found, states, strict=True) if met]
            if not waiting or not self._mend(waiting, kept):
                return False
        return False

    def _mend(self, waiting: list[Equation], kept: list[Equation]) -> bool:
        target = waiting[0]
        symbols = sorted(symbol for symbol in target.term.free if symbol in self.values)
        self.sampler.random.shuffle(symbols)
        methods: list[_Method] = [self._by_unit_vectors, self._by_linear_algebra, self._by_congruence, self._by_roots]
        methods.insert(0 if self.sampler.style.largest < 3 and self.sampler.chance(0.3) else 4, self._by_plain_values)
        methods.insert(4, self._by_drawing_again)
        for method in methods:
            for symbol in symbols:
                others = [equation for equation in kept if symbol in equation.term.free]
                with suppress(NoValue):
                    for members in method(symbol, waiting, others):
                        if self._accept(symbol, members, [target, *others]):
                            return True
        return any(self._steer(symbol, waiting) for symbol in symbols if len(symbols) > 1)

    def _steer(self, symbol: Symbol, waiting: list[Equation]) -> bool:
        """In `A = Q R`, orthonormalising the solution for `Q` breaks the equation, but `R` can then mend it."""
        if FRAMES.isdisjoint(self.properties[symbol]) or symbol in self._steered:
            return False
        self._steered.add(symbol)
        with suppress(NoValue):
            return any(self._accept(symbol, members, []) for members in self._by_linear_algebra(symbol, waiting, []))
        return False

    def _accept(self, symbol: Symbol, members: Sequence[Matrix], wanted: list[Equation]) -> bool:
        with suppress(NoValue):
            self.scope({symbol: members})  # only to count the work
            members = [retyped(a, self.properties[symbol]) for a in members]
            scope = self.scope({symbol: members})
            if all(has_all(a, self.properties[symbol]) for a in members) and all(e.is_met(scope) for e in wanted):
                self.values[symbol] = members
                return True
        return False

    def _by_plain_values(self, symbol: Symbol, _waiting: list[Equation], _: list[Equation]) -> Iterator[list[Matrix]]:
        *others, last = self.values[symbol] or [filled(0, 0)]
        candidates = plain_matrices(last.rows, last.columns)
        candidates[1:] = self.sampler.random.sample(candidates[1:], len(candidates) - 1)
        return (
            [*others, a] for a in reversed(candidates) if self.values[symbol] and has_all(a, self.properties[symbol])
        )

    def _by_drawing_again(self, symbol: Symbol, waiting: list[Equation], _: list[Equation]) -> Iterator[list[Matrix]]:
        """A condition on subspaces or signs often holds for a good share of all values."""
        if self.values[symbol] and not waiting[0].term.ops.isdisjoint(_DISCRETE):
            *others, last = self.values[symbol]
            draws = (self.sampler.matrix(last.rows, last.columns, self.properties[symbol]) for _ in range(_REDRAWS))
            yield from ([*others, a] for a in draws if a)

    def _by_unit_vectors(self, symbol: Symbol, waiting: list[Equation], _: list[Equation]) -> Iterator[list[Matrix]]:
        """A correlation matrix holds their inner products."""
        is_definite = {"psd", "pd"} & set(self.properties[symbol]) and len(self.values[symbol]) == 1
        if is_definite and waiting[0].statement.op == "eq" and waiting[0].term.ops & {"diag", "part"}:
            size = self.values[symbol][0].rows
            rank = size if "pd" in self.properties[symbol] else self.sampler.random.randint(1, size or 1)
            units = Matrix.of_columns(rank, [self.sampler.frame(rank).column(0) for _ in range(size)])
            yield [units.T @ units]

    def _by_congruence(self, symbol: Symbol, waiting: list[Equation], _: list[Equation]) -> Iterator[list[Matrix]]:
        """`A S A' = M`, `cov(X) = M`, `Var(x) = M` and their like: whiten the one side, then colour it as the other."""
        statement, members = waiting[0].statement, self.values[symbol]
        if statement.op != "eq" or waiting[0].bindings or statement.is_random:
            return
        for form, wanted in (statement.args, statement.args[::-1]):
            if symbol in form.free and symbol not in wanted.free and wanted.shape[0] is wanted.shape[1]:
                factor = matrices.cholesky(self.scope().value(wanted))
                if symbol in self.noise and symbol.shape[0] is wanted.shape[0]:
                    mean = sum(members[1:], members[0]) * fmpq(1, len(members))
                    yield [factor @ atom + mean for atom in self.noise[symbol]]
                    yield [factor @ atom for atom in self.noise[symbol]]
                if factor.rows > 1:
                    change = factor @ matrices.pseudo_inverse(matrices.cholesky(self.scope().value(form)))
                    if symbol.shape[0] is wanted.shape[0]:
                        yield [change @ a for a in members]
                    if symbol.shape[1] is wanted.shape[0]:
                        yield [a @ change.T for a in members]

    def _by_linear_algebra(
        self, symbol: Symbol, waiting: list[Equation], kept: list[Equation]
    ) -> Iterator[list[Matrix]]:
        members = self.values[symbol]
        together = [e for e in waiting if symbol in e.term.free and _may_be_affine(e.term, symbol)]
        if together[:1] != waiting[:1]:
            return
        kept = [equation for equation in kept if _may_be_affine(equation.term, symbol)]
        groups: list[Sequence[int]] = [range(len(members))]
        if symbol.is_family and len(members) > 1:
            groups = [[k] for k in reversed(range(len(members)))] + groups
        for places in groups:
            for wanted in (
                [together, together[:1]] if len(together) > 1 and len(places) == len(members) else [together[:1]]
            ):
                yield from self._affine_solutions(symbol, places, wanted + kept)

    def _affine_solutions(
        self, symbol: Symbol, places: Sequence[int], wanted: list[Equation]
    ) -> Iterator[list[Matrix]]:
        """Right if the equations are affine in these members; the caller checks."""

        def residual(members: list[Matrix]) -> Matrix:
            scope = self.scope({symbol: members})
            return column([x - equation.slack for equation in wanted for x in equation.residual(scope)])

        start = list(self.values[symbol])
        steps = [(k, step) for k in places for step in _directions(start[k], self.properties[symbol])]
        check_size(len(steps), _MAX_UNKNOWNS)
        self.sampler.random.shuffle(steps)
        origin = residual(start)
        slopes = Matrix.of_columns(
            origin.rows, [(residual(_moved(start, [step], [ONE])) - origin).entries for step in steps]
        )
        if not any(slopes.entries) or (not slopes.is_rational and slopes.rows > 4):
            return
        rows, pivots = matrices.echelon(
            Matrix.of_columns(origin.rows, [*map(slopes.column, range(len(steps))), origin.entries])
        )
        if len(steps) not in pivots:
            yield _moved(start, [steps[j] for j in pivots], [-row[-1] for row in rows])
        elif slopes.is_rational and origin.is_rational:
            return
        # The nearest solution, and those nearest to smaller starts, keep more of a property such as psd.
        weighted = diagonal_matrix([ONE / dot(step.entries, step.entries) for _, step in steps]) @ slopes.T
        correction = weighted @ matrices.pseudo_inverse(slopes @ weighted) * -1
        yield _moved(start, steps, (correction @ origin).entries)
        if {"psd", "pd"} & set(self.properties[symbol]):
            for shrink in (fmpq(1, 4), fmpq(1, 20), fmpq(1, 200)):
                smaller = [a * shrink for a in start]
                yield _moved(smaller, steps, (correction @ residual(smaller)).entries)

    def _by_roots(self, symbol: Symbol, waiting: list[Equation], _: list[Equation]) -> Iterator[list[Matrix]]:
        if symbol.is_function:  # irrational coefficients make every later step slow
            return
        target, start = waiting[0], list(self.values[symbol])
        sizes = {**self.base.integers, **{s: k for s, k in target.bindings.items() if isinstance(k, int)}}
        largest = max(sizes.values(), default=1)  # stands for an index that is bound inside the term
        for part in target.term.walk():
            if symbol in part.free and part.op in _NO_FORMULA:
                return
            if symbol in part.free and part.op in (*_EIGENVALUES, "inv", "det"):
                rows, columns = (size.value(lambda n: sizes.get(n, largest)) for size in part.args[0].shape)
                check_size(min(rows, columns), 6 if part.op in ("inv", "det") else 3)
        steps = [(k, step) for k, a in enumerate(start) for step in _directions(a, self.properties[symbol])]
        paths: list[Callable[[Number], list[Matrix]]] = [
            lambda t, step=step: _moved(start, [step], [t])  # type: ignore[misc]
            for step in self.sampler.random.sample(steps, min(2, len(steps)))
        ]
        if len(steps) > 1:
            paths.append(lambda t: [a * t for a in start])
        elif steps and len(start[0].entries) == 1 and target.term.ops & {"sin", "cos", "tan"}:
            paths.insert(0, lambda t: [filled(1, 1, 2 * atan(t))])
        for path in paths:
            t = unknown()
            with suppress(NoValue):
                roots = _roots(target.residual(self.scope({symbol: path(t)})), t)
                self.sampler.random.shuffle(roots)
                candidates = between(roots) + roots if target.slack else roots
                yield from map(path, sorted(candidates, key=lambda root: type(root) is Real)[:8])


def _may_be_affine(term: Term, symbol: Symbol) -> bool:
    """In all of the symbol, or in one member if it is a family."""

    def keeps_it_so(part: Term) -> bool:
        moving = [symbol in arg.free for arg in part.args]
        if part.operator.linear == "each":
            return symbol.is_family or not all(moving)
        is_linear = part.op in ("var", "member", "def") or bool(part.operator.linear)
        return is_linear or not any(moving) or (part.op == "div" and not moving[1])

    return all(map(keeps_it_so, term.walk()))


def retyped(a: Matrix, properties: Sequence[str]) -> Matrix:
    if "subspace" in properties:
        a = column_space(a)
    if not FRAMES.isdisjoint(properties):
        a = Matrix.of_columns(a.rows, matrices.orthonormalised(map(a.column, range(a.columns))))
    return a.like(map(rationalised, a.entries))


def _directions(a: Matrix, properties: Sequence[str]) -> Iterator[Matrix]:
    """A basis of the linear space in which the type lies."""
    check_size(len(a.entries), 4 * _MAX_UNKNOWNS)
    mirror, zero = mirror_of(properties), filled(a.rows, a.columns)
    return (with_entry(zero, i, j, ONE, mirror) for i, j in free_places(a.rows, a.columns, properties))


def _moved(members: list[Matrix], steps: Sequence[tuple[int, Matrix]], lengths: Sequence[Number]) -> list[Matrix]:
    members = list(members)
    for (k, step), length in zip(steps, lengths, strict=True):
        members[k] += step * length
    return members


def _roots(formulas: list[Number], t: Real) -> list[Number]:
    """Among them are all the `t` at which the formulas vanish. Resultants remove the roots and eigenvalues in them."""
    tower, common = Tower([t, *formulas]), fmpq_poly([])
    for formula in formulas:
        polynomial = tower.form(formula)[0]
        for generator in reversed(tower.generators):
            if generator.node is not t and polynomial.degrees()[generator.slot] > 0:
                if generator.relation is None:
                    raise Unsure("the equation is not algebraic")
                check_size(polynomial.total_degree() * generator.relation.total_degree(), 4 * _MAX_DEGREE)
                check_size(len(polynomial) * len(generator.relation), 600)
                check_size(max(factor.bit_length() for factor in polynomial.coeffs()), _MAX_COEFFICIENT_BITS)
                spend(10 * len(polynomial) * len(generator.relation))
                polynomial = polynomial.resultant(generator.relation, generator.slot)
        check_size(polynomial.total_degree(), _MAX_DEGREE)
        coefficients = {sum(powers): factor for powers, factor in polynomial.terms()}
        common = common.gcd(fmpq_poly([coefficients.get(k, 0) for k in range(max(coefficients, default=0) + 1)]))
    spend(20 * common.degree() ** 2)
    return list(dict.fromkeys(real_roots(common))) if common.degree() > 0 else []
