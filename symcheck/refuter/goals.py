"""Turns statements that an instance should meet into equations for the solver."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from symcheck.evaluate import optima
from symcheck.evaluate.chance.noise import mean
from symcheck.evaluate.deciding import quantifiers
from symcheck.evaluate.limits import Undefined
from symcheck.evaluate.matrices import Matrix, column, filled, is_zero
from symcheck.evaluate.optima import Point
from symcheck.evaluate.properties import EQUATIONS, PATTERNS
from symcheck.evaluate.reals import ONE, ZERO, Number, real_roots
from symcheck.evaluate.scalars import estimate
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import surely
from symcheck.evaluate.truths import SIGNS
from symcheck.refuter.sampler import Recipe, Sampler, Style
from symcheck.terms.shapes import NEGATIONS, ORDERS, QUANTIFIERS
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, identity, number, zeros

Bindings = Mapping[Symbol, int | Matrix]
_DUALS = {"forall": "forsome", "forsome": "forall", "each": "some", "some": "each"}
_MOST_POINTS = 4  # at which a statement for all values is aimed at


def with_bindings(scope: Scope, bindings: Bindings) -> Scope:
    for symbol, value in bindings.items():
        scope = scope.with_integer(symbol, value) if isinstance(value, int) else scope.with_values({symbol: [value]})
    return scope


@dataclass(frozen=True)
class Equation:
    """`image` of the value of `term` should be zero, for the sake of `statement`. Both may hold bound variables."""

    statement: Term
    term: Term
    bindings: Bindings = field(default_factory=dict)
    image: Callable[[Matrix], Matrix] = lambda a: a
    slack: Number = ZERO  # how far from zero to aim, for an inequality

    def _inside(self, scope: Scope) -> Scope:
        return with_bindings(scope, self.bindings)

    def residual(self, scope: Scope) -> list[Number]:
        outcomes = self._inside(scope).outcomes(self.term)
        return [mean(x) for _, inner in outcomes for x in self.image(inner.value(self.term)).entries]

    def is_met(self, scope: Scope) -> bool:
        if self.statement.op == "eq" and not self.term.is_random and self.statement.args[0].op != "rank":
            return is_zero(self.image(self._inside(scope).value(self.term)))
        return bool(surely(self._inside(scope), self.statement))


def negation(statement: Term) -> Term:
    op, args = statement.op, statement.args
    if op in NEGATIONS:
        return Term(NEGATIONS[op], *args)
    if op in ("and", "or"):
        return Term("or" if op == "and" else "and", *map(negation, args))
    if op == "implies":
        return Term("and", args[0], negation(args[1]))
    if op == "iff":
        return Term("iff", args[0], negation(args[1]))
    if op in _DUALS:
        return Term(_DUALS[op], negation(args[0]), *args[1:], data=statement.bound)
    if op == "is" and statement.property_name in ("invertible", "full rank"):
        return _singular(args[0])
    if op == "is" and statement.property_name in ("full column rank", "full row rank"):
        return _singular(args[0].T * args[0] if "column" in statement.property_name else args[0] * args[0].T)
    if op == "is" and statement.property_name == "nonzero":
        return Term("eq", args[0], zeros(args[0].shape))
    return args[0] if op == "not" else Term("not", statement)


def _singular(a: Term) -> Term:
    squares = [a] if a.shape[0] is a.shape[1] else [a.T * a, a * a.T]
    equations = [Term("eq", Term("det", square), number(0)) for square in squares]
    return equations[0] if len(equations) == 1 else Term("and", *equations)


def wishes(statement: Term) -> list[Term]:
    """Coincidences that sampling would miss, and on which the link may fail."""
    found = [] if statement.op in ("eq", "in", "same_set", "approx", *QUANTIFIERS) else [negation(statement)]
    for part in statement.walk():
        if not part.free <= statement.free or not part.free:
            continue
        if part.op in ("rank", "pinv", "range", "null") or (part.op == "is" and part.property_name == "pd"):
            found.append(_singular(part.args[0]))
        elif part.op in ("lt", "gt") or (part.op in NEGATIONS and part is not statement and part.op != "eq"):
            found.append(Term("eq", *part.args))
        elif part.op in ("implies", "iff"):
            found += part.args if part.op == "iff" else part.args[:1]
        elif part.op == "sign":
            found.append(Term("eq", part.args[0], number(0)))
        elif part.op == "indicator":
            found += [part.args[0], negation(part.args[0])]
    return found


def equations(scope: Scope, statement: Term, sampler: Sampler, bindings: Bindings) -> Iterator[Equation]:
    """The statement's own equations, met or not, and others that would mend what else in it is false."""
    op, args = statement.op, statement.args
    if op in ("and", "surely"):
        for part in args:
            yield from equations(scope, part, sampler, bindings)
    elif op == "forall":
        index = statement.bound[0]
        for inner in scope.each(statement):
            yield from equations(inner, args[0], sampler, {**bindings, index: inner.integers[index]})
    elif op == "each":
        for point in _points(scope, statement):
            with suppress(Undefined):
                yield from _at(point, scope, statement, sampler, bindings)
    elif op in ("inside", "subset"):
        columns = args[0].args[0] if args[0].op == "range" else args[0]
        yield Equation(statement, args[1] * columns - columns, bindings)
    elif op == "eigenvalue_of":
        yield Equation(statement, Term("det", args[1] - args[0] * identity(args[1].shape[0])), bindings)
    elif op == "implies":
        if surely(scope, args[0]):
            yield from equations(scope, args[1], sampler, bindings)
    elif op == "not":
        if (opposite := negation(args[0])) is not statement:
            yield from equations(scope, opposite, sampler, bindings)
    elif op == "eq" and not any(side.op == "rank" for side in args):
        left, right = args
        yield Equation(statement, left.args[0] if left.op == "norm" and right is number(0) else left - right, bindings)
    elif op == "is" and statement.property_name in ("symmetric", "skew", *PATTERNS):
        yield Equation(statement, args[0], bindings, EQUATIONS[statement.property_name][0])
    elif not surely(scope, statement):
        yield from _mending(scope, statement, sampler, bindings)


def _drawn_point(scope: Scope, quantified: Term, sampler: Sampler) -> Point | None:
    values = [sampler.matrix(*scope.extent(symbol.shape), symbol.properties) for symbol in quantified.bound]
    return tuple(filter(None, values)) if all(values) else None


def _points(scope: Scope, statement: Term) -> Iterator[Point]:
    """One at which a statement for all values fails, and others that are the same each time."""
    if failure := quantifiers.search(scope, statement, hasty=True).point:
        yield failure
    fixed = Sampler(Recipe(0, Style(9)))
    yield from filter(None, (_drawn_point(scope, statement, fixed) for _ in range(_MOST_POINTS)))


def _at(point: Point, scope: Scope, quantified: Term, sampler: Sampler, bindings: Bindings) -> Iterator[Equation]:
    inner = {**bindings, **dict(zip(quantified.bound, point, strict=True))}
    return equations(quantifiers.at_point(scope, quantified, point), quantified.args[0], sampler, inner)


def _eigenvalue_to_try(a: Matrix, sampler: Sampler) -> Number:
    """One that the matrix has already, or one that it might be given."""
    own = real_roots(a.flint().charpoly()) if a.is_rational else []
    return sampler.random.choice(own) if own and sampler.chance(0.5) else sampler.number()


def _mending(scope: Scope, statement: Term, sampler: Sampler, bindings: Bindings) -> Iterator[Equation]:
    def aim(term: Term, target: Matrix | None) -> Iterator[Equation]:
        if target is not None:
            yield Equation(statement, term, bindings, lambda a: a - target)

    op, args = statement.op, statement.args
    if op == "or":
        yield from equations(scope, sampler.random.choice(args), sampler, bindings)
    elif op == "forsome" and (scopes := list(scope.each(statement))):
        inner, index = sampler.random.choice(scopes), statement.bound[0]
        yield from equations(inner, args[0], sampler, {**bindings, index: inner.integers[index]})
    elif op == "some":  # the same witness is aimed at until it is one
        if point := _drawn_point(scope, statement, Sampler(Recipe(sampler.seed, sampler.style))):
            yield from _at(point, scope, statement, sampler, bindings)
    elif op == "eigenvector_of":
        stretch = _eigenvalue_to_try(scope.value(args[1]), sampler)
        pair = Term("block", args[1] * args[0], args[0], data=(2,))
        yield Equation(statement, pair, bindings, lambda a: a @ column([ONE, -stretch]))
    elif op == "iff":
        side = sampler.random.choice(args)
        yield from equations(scope, negation(side) if surely(scope, side) else side, sampler, bindings)
    elif op == "eq_up_to_sign":
        yield Equation(statement, sampler.random.choice((args[0] - args[1], args[0] + args[1])), bindings)
    elif op == "is":
        yield from aim(args[0], sampler.matrix(*scope.extent(args[0].shape), (statement.property_name,)))
    elif op == "in":
        for term, best in zip(args[1:], optima.optimum(scope, args[0]).point, strict=True):
            yield from aim(term, best)
    elif op in SIGNS and (ranks := [side for side in args if side.op == "rank"]):
        side = sampler.random.choice(ranks)
        rows, columns = scope.extent(side.args[0].shape)
        other = estimate(scope.number(args[1] if side is args[0] else args[0]))
        way = 1 if side is args[0] else -1
        signs = [1 if rank > other else -1 if rank < other else 0 for rank in range(min(rows, columns) + 1)]
        allowed = [rank for rank, sign in enumerate(signs) if way * sign in SIGNS[op]]
        if allowed:
            yield from aim(side.args[0], sampler.of_rank(rows, columns, sampler.random.choice(allowed)))
    elif op in ORDERS:
        slack = abs(sampler.number()) or (ZERO if 0 in SIGNS[op] else ONE)
        yield Equation(statement, args[0] - args[1], bindings, slack=slack * (1 if 1 in SIGNS[op] else -1))
    elif op == "ne" and args[0].shape == SCALAR:
        yield from aim(args[0] - args[1], filled(1, 1, sampler.number() or ONE))
    elif op == "approx":
        yield Equation(statement, args[0] - args[1], bindings)
