"""Proving equations."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import unit
from symcheck.kernel.polynomials import Atom, Poly, Scalars, merge
from symcheck.kernel.proofs import POSITIVE
from symcheck.search.prover import exploring, goals, pointwise, signs, squares
from symcheck.search.prover.context import Context
from symcheck.search.prover.equations import UNIT, Placed, scaled, sides
from symcheck.search.prover.factoring import factorised
from symcheck.search.prover.facts import Fact, logic
from symcheck.search.prover.rewriting import NO_INNER_REWRITING, inverted, nested
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number

OVERLAPS = (0, 25, 120, 400, 1200)  # how many to resolve at each power


class Cleared(NamedTuple):
    """A polynomial is `scalars * numerator` plus the sum of `record`."""

    numerator: Poly
    scalars: Scalars
    record: list[Placed]


def reciprocal(unit_: Poly) -> Poly:
    (((scalars, _), factor),) = unit_.terms.items()
    return products.scalar(inverted(scalars), 1 / Fraction(factor))


def cleared(ctx: Context, poly: Poly) -> Cleared:
    """Reduce, and bring over a common denominator those quotients whose divisors are known to cancel."""
    nf, rewriter = ctx.nf, ctx.rewriter
    poly, record = rewriter.reduce(poly)
    record, outside = list(record), ()  # type: tuple[list[Placed], Scalars]
    for _ in range(12):
        exponents: dict[Atom, int] = {}
        for scalars, _ in poly.terms:
            for atom, exponent in scalars:
                if exponent < 0 or atom.op == "pinv":
                    exponents[atom] = max(exponents.get(atom, 0), abs(exponent))
        below = next((atom for atom in exponents if atom.op != "pinv"), None)
        placed: list[Placed] = []
        if below:
            taken = ((below, -exponents[below]),)
            poly = products.multiply(nf, products.scalar(inverted(taken)), poly)
        else:
            for atom in sorted(exponents, key=rewriter.order.weight, reverse=True):
                one = products.multiply(nf, atom.args[0], Poly.of(atom))
                left, why = rewriter.reduce(UNIT - one)
                if not left.terms:
                    taken = ((atom, exponents[atom]),)
                    poly, cofactor = _multiplied_out(ctx, poly, atom, exponents[atom])
                    placed = [Placed(ctx.algebra.equation(UNIT - one, why), right=cofactor)]
                    break
            else:
                break
        record += scaled(placed, nf, products.scalar(outside))
        outside = merge(outside, taken)
        poly, more = rewriter.reduce(poly)
        record += scaled(more, nf, products.scalar(outside))
    return Cleared(poly, outside, record)


def _multiplied_out(ctx: Context, poly: Poly, inverse: Atom, degree: int) -> tuple[Poly, Poly]:
    """N and Q in `poly = u^degree N + (1 - c u) Q`, where u is the inverse of c."""
    nf, c, u = ctx.nf, inverse.args[0], Poly.of(inverse)
    parts: dict[int, dict] = {}  # type: ignore[type-arg]
    for (scalars, word), factor in poly.terms.items():
        exponent = dict(scalars).get(inverse, 0)
        parts.setdefault(exponent, {})[merge(scalars, ((inverse, -exponent),)) if exponent else scalars, word] = factor
    numerators, cofactors, one = [], [], products.multiply(nf, c, u)
    for exponent, terms in parts.items():
        part = Poly(poly.shape, terms)
        numerators.append(products.multiply(nf, functions.raised(nf, c, degree - exponent), part))
        series = Poly.sum(SCALAR, (functions.raised(nf, one, i) for i in range(degree - exponent)))
        cofactors.append(products.product(nf, functions.raised(nf, u, exponent), series, part))
    return Poly.sum(poly.shape, numerators), Poly.sum(poly.shape, cofactors)


def zero(ctx: Context, poly: Poly) -> list[Placed] | None:
    """Placed equations that add up to the polynomial, by the rules as they stand."""
    found = cleared(ctx, poly)
    return None if found.numerator.terms else found.record


def at_hand(ctx: Context, equation: Term, *placed: Placed) -> Fact | None:
    """The equation, by the rules as they stand and by `placed`."""
    poly = ctx.nf(equation.args[0] - equation.args[1])
    record = zero(ctx, Poly.sum(poly.shape, [poly, *(one.value(ctx.nf).times(-1) for one in placed)]))
    return None if record is None else ctx.algebra.step(equation, [*placed, *record])


def complete(ctx: Context, poly: Poly, power: int) -> None:
    """Resolve overlaps until the polynomial reduces to zero or this power's share is spent."""
    lengths = [len(word) + sum(len(atom.args) if atom.op == "trace" else 1 for atom, _ in scalars) for scalars, word in ctx.rewriter.normal(poly).terms]
    longest, version = min(max(lengths, default=0), 10) + 2 + 2 * power, ctx.rewriter.version
    for count in range(OVERLAPS[min(power, 4)]):
        if not ctx.completion.advance(longest) or ctx.rewriter.absurd:
            return
        if count % 4 == 0 and version != ctx.rewriter.version:
            version = ctx.rewriter.version
            if not ctx.rewriter.normal(poly).terms:
                return


def _letters(ctx: Context, poly: Poly) -> list[Poly]:
    """The letters of a goal, their transposes, and the vectors that pick out or add up entries."""
    found = [Poly.of(atom) for atom in nested(poly.atoms()) if atom.shape != SCALAR and exploring.is_closed(atom) and not atom.is_random]
    found += [products.transpose(ctx.nf, letter) for letter in found]
    for size in dict.fromkeys(rule.word[-1].shape[1] for rule in ctx.rewriter.rules if rule.word):
        places = [index.size for index in ctx.indices if index.size]
        inside = [j for j in places if ctx.nf.integers.nonnegative(j - 1) and ctx.nf.integers.nonnegative(size - j)]
        found += [products.ones(ctx.nf, size), *(products.basis(ctx.nf, size, j) for j in inside)] * (size is not ONE)
    return [letter for letter in dict.fromkeys(found) if len(letter.terms) == 1]


def prepare(ctx: Context, statement: Term, poly: Poly, power: int, with_signs: bool) -> Iterator[None]:
    """Learn about the goal in stages of growing cost. The caller looks for a proof after each."""

    def tidy() -> None:
        ctx.search.tried["rewriting with the hypotheses and the lemmas"] = None
        pointwise.collect(ctx)
        if "vec" in statement.ops:
            for equation in [subject for subject in ctx.subjects if subject.op == "eq" and ONE not in subject.args[0].shape]:
                ctx.learn(ctx.algebra.congruence(ctx.known[equation], lambda side: Term("vec", side)))
        pointwise.simplify(ctx, poly, power)
        _cancel_factors(ctx, power)
        _equal_radicals(ctx, poly)
        if with_signs:
            signs.cancel_factors(ctx)

    def overlap() -> None:
        if power > 1 or not with_signs:
            ctx.wake()
        ctx.rewriter.add_refused(poly)
        ctx.completion.probe(_letters(ctx, poly))
        complete(ctx, poly, power - with_signs)
        if power > 1:
            ctx.completion.probe(_letters(ctx, ctx.rewriter.normal(poly)))
            _congruences(ctx, poly, power)
        tidy()

    def explore(level: int, inequalities: bool) -> Callable[[], None]:
        return lambda: exploring.explore(ctx, statement, level, inequalities)

    stages = [lambda: exploring.use_cited(ctx, statement, power), explore(0, with_signs)]
    if power:
        stages += [explore(1, False), tidy, *(explore(level, with_signs) for level in range(1, power + 1)), overlap]
    yield
    for stage in stages:
        stamp = ctx.stamp
        stage()
        if ctx.stamp != stamp:
            yield


def _cancel_factors(ctx: Context, power: int) -> None:
    """Divide equations by those of their scalar factors that cannot be zero."""
    for rule in list(ctx.rewriter.rules):
        poly = rule.equation.poly
        if not rule.scalars or len(poly.terms) > 12 or not goals.is_worth_trying(ctx, ("cancel", poly), power):
            continue
        goals.note_failure(ctx, ("cancel", poly), power)
        _, parts = factorised(poly)
        if len(parts) == 1 and parts[0][1] > 1 and poly.shape == SCALAR:  # a power that vanishes
            if fact := goals.prove(ctx, goals.vanishes(term_of(parts[0][0])), power):
                ctx.learn(fact)
        for part, _ in parts if len(parts) > 1 else ():
            if part.shape == SCALAR and (quotient := ctx.use("quotient", power - 1, x=term_of(part))):
                ctx.learn(quotient)
                rest = products.product(ctx.nf, *(functions.raised(ctx.nf, p, n - (p is part)) for p, n in parts))
                placed = Placed(rule.equation, functions.pinv(ctx.nf, part).times(1 / Fraction(factorised(poly)[0])))
                if fact := at_hand(ctx, Term("eq", *sides(rest)), placed):
                    ctx.learn(fact)
                break


def _equal_radicals(ctx: Context, poly: Poly) -> None:
    """Equate a radical with another, or with the product of two, that has the same square."""
    atoms = [x for x in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms())) if x.op in signs.RADICALS and x.shape == SCALAR]
    radicals = [Poly.of(atom) for atom in atoms[:6] if exploring.is_closed(atom)]
    pairs = [products.multiply(ctx.nf, a, b) for a, b in combinations(radicals, 2)]
    for a, b in [*combinations(radicals, 2), *((a, b) for a in radicals for b in pairs)]:
        first, second = (ctx.rewriter.normal(products.multiply(ctx.nf, x, x)) for x in (a, b))
        ratio = squares.divided(ctx, first, second)
        if ratio and (value := ratio.constant) and value > 0:
            if fact := ctx.use("equal_squares", a=term_of(a), b=Term("sqrt", number(value)) * term_of(b)):
                ctx.learn(fact)


def _congruences(ctx: Context, poly: Poly, power: int) -> None:
    """Equate two atoms of the goal whose arguments can be shown equal."""
    atoms = [atom for atom in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms())) if exploring.is_closed(atom)]
    atoms = [atom for atom in atoms if atom.op not in NO_INNER_REWRITING and atom.args and isinstance(atom.args[0], Poly)]
    for a, b in combinations(atoms[:8], 2):
        if (a.op, a.args[1:], a.args[0].shape) == (b.op, b.args[1:], b.args[0].shape) and a.args[0] != b.args[0]:
            if fact := goals.prove(ctx, Term("eq", term_of(a.args[0]), term_of(b.args[0])), power - 2):
                ctx.rewriter.add(ctx.rewriter.replaced_argument(a, 0, b.args[0], [Placed(ctx.algebra.of_fact(fact))]))


def prove_equation(ctx: Context, statement: Term, power: int) -> Fact | None:
    poly = ctx.nf(statement.args[0] - statement.args[1])
    for _ in prepare(ctx, statement, poly, power, with_signs=False):
        if fact := ctx.known.get(statement) or at_hand(ctx, statement) or (statement in ctx.search.stuck and _squeezed(ctx, statement)):
            return fact
        if power and goals.integer_test(ctx, poly):
            return None
    if not power:
        return None
    for method in (_cancelling, pointwise.prove_sum, _by_squares, _by_entries, _by_induction, _by_gram_matrix, _by_both_bounds):
        left = cleared(ctx, poly)
        if (fact := at_hand(ctx, statement) if not left.numerator.terms else method(ctx, statement, left, power)):
            return fact
    return None


def _squeezed(ctx: Context, statement: Term) -> Fact | None:
    """The equation, from inequalities at hand."""
    if statement.args[0].shape != SCALAR:
        return None
    below = signs.combination(ctx, Term("le", *statement.args), 0)
    above = below and signs.combination(ctx, Term("ge", *statement.args), 0)
    return below and above and logic(statement, below, above)


def _placing(ctx: Context, statement: Term, left: Cleared, fact: Fact, before: Poly = UNIT, after: Poly = UNIT) -> Fact | None:
    """The statement, given that what is left of it is `before * fact * after`."""
    return at_hand(ctx, statement, Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars), before, after))


def _cancelling(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    """Multiply by something invertible that clears an inverse away, or that makes a hypothesis apply."""
    nf, poly = ctx.nf, left.numerator
    if ctx.memo.get("cancelling", 0) > power + 1:
        return None
    options: list[tuple[int, int, Poly, Poly, Poly]] = []
    pairs = [(atom.args[0], Poly.of(atom)) for atom in dict.fromkeys(poly.atoms()) if atom.op == "pinv" and atom.shape != SCALAR]
    if power > 1:
        for letter in _letters(ctx, poly):
            pairs += [(letter, products.transpose(nf, letter)), (letter, functions.pinv(nf, letter))]
        pairs += [(x, functions.pinv(nf, x)) for x, fact in ctx.nonzeros if x.shape == SCALAR]
        pairs += [(x.poly, functions.pinv(nf, x.poly)) for x in ctx.signs if x.level == POSITIVE and x.poly.constant is None]
    for factor, inverse in pairs:
        for side in (0, 1) if factor.shape != SCALAR else (0,):
            if factor.shape != SCALAR and factor.shape[1 - side] is not poly.shape[side]:
                continue
            undone = products.product(nf, *(inverse, factor)[:: 1 - 2 * side])
            if factor.shape != SCALAR and ctx.rewriter.normal(undone).constant != 1:
                continue
            result = ctx.rewriter.normal(products.product(nf, *(factor, poly)[:: 1 - 2 * side]))
            if (cost := _cost(result)) < _cost(poly):
                options.append((cost, side, factor, inverse, result))
    ctx.memo["cancelling"] = ctx.memo.get("cancelling", 0) + 1
    try:
        for _, side, factor, inverse, result in sorted(options, key=lambda option: option[0])[:2]:
            if factor.shape == SCALAR and (quotient := ctx.use("quotient", x=term_of(factor))):
                ctx.learn(quotient)
            if fact := goals.prove(ctx, Term("eq", *sides(result)), power if not result.terms or power == 1 else power - 1):
                if found := _placing(ctx, statement, left, fact, *(inverse, UNIT)[:: 1 - 2 * side]):
                    return found
    finally:
        ctx.memo["cancelling"] -= 1
    return None


def _cost(poly: Poly) -> int:
    """Each distinct inverse counts most."""
    atoms = list(poly.atoms())
    return len(atoms) + len(poly.terms) + sum(100 * atom.key[0] for atom in set(atoms) if atom.op == "pinv")


def _by_squares(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    """Two nonnegative scalars are equal if their squares are."""
    if left.numerator.shape != SCALAR or not any(atom.op in signs.RADICALS for atom in left.numerator.atoms()):
        return None
    parts = [part for part, _ in factorised(left.numerator)[1] if any(atom.op in signs.RADICALS for atom in part.atoms())]
    radical = max((x for x in left.numerator.atoms() if x.op in signs.RADICALS), key=ctx.rewriter.order.weight)
    splits = [sides(part) for part in parts] + [statement.args]
    for part in parts:
        holding = Poly(SCALAR, {m: c for m, c in part.terms.items() if radical in dict(m[0])})
        splits += [(term_of(holding.times(sign)), term_of((holding - part).times(sign))) for sign in (1, -1)]
    for level, (a, b) in product(range(power + 1), dict.fromkeys(splits)):
        if goals.prove(ctx, Term("eq", a * a, b * b), power - 1) and (fact := ctx.use("equal_squares", level, a=a, b=b)):
            ctx.learn(fact)
            equation = ctx.algebra.of_fact(fact)
            factor = squares.divided(ctx, left.numerator, equation.poly)
            return at_hand(ctx, statement) or (factor and _placing(ctx, statement, left, fact, factor)) or at_hand(ctx, statement, Placed(equation))
    return None


def _by_gram_matrix(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    """A matrix vanishes if its norm does."""
    poly = left.numerator
    if len(poly.terms) > 8 or (power < 2 and ctx.rewriter.normal(functions.square(ctx.nf, Atom("norm", (poly,)))).terms):
        return None
    if ctx.memo.get("gram"):
        return None
    ctx.memo["gram"] = True
    try:
        fact = ctx.use("zero_norm", power - 1, A=term_of(poly))
    finally:
        ctx.memo["gram"] = False
    return fact and _placing(ctx, statement, left, fact)


def _by_both_bounds(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    if left.numerator.shape != SCALAR or power < 2 or len(left.numerator.terms) > 12:
        return None
    ctx.search.tried["bounds from both sides"] = None
    both = goals.prove(ctx, Term("and", Term("le", *statement.args), Term("ge", *statement.args)), power - 1)
    return both and logic(statement, both)


def _by_entries(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    poly = left.numerator
    rows, columns = poly.shape
    if poly.shape == SCALAR:
        return None
    whole = term_of(poly)
    if all(size is ONE or ctx.nf.is_spelled_out(size) for size in poly.shape):
        placed = []
        for i, j in ((number(i + 1), number(j + 1)) for i in range(rows.constant or 0) for j in range(columns.constant or 0)):
            entry = ctx.nf(Term("part", whole, i, j))
            if not (fact := goals.prove(ctx, Term("eq", *sides(entry)), power)):
                return None
            placed.append(Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars), UNIT, ctx.nf(unit(rows, i) * unit(columns, j).T)))
        return at_hand(ctx, statement, *placed)
    if power < 2 or not (ctx.generals or any(atom.op in ("sum", "diag") for atom in poly.atoms())):
        return None
    fact = pointwise.vanishing_entries(ctx, whole, power - 1)
    return fact and _placing(ctx, statement, left, fact)


def _by_induction(ctx: Context, statement: Term, left: Cleared, power: int) -> Fact | None:
    if power < 2 or ctx.memo.get("induction") or (ctx.parent and ctx.indices):
        return None
    exponents = [atom.args[1] for atom in nested(left.numerator.atoms()) if atom.op == "power"]
    ctx.memo["induction"] = True
    try:
        for k in dict.fromkeys(symbol for size in exponents for symbol in sorted(size.symbols & statement.free)):
            if fact := goals.by_induction(ctx, statement, k, power - 1):
                return fact
    finally:
        ctx.memo["induction"] = False
    return None
