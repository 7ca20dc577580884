"""Proving equations."""

from __future__ import annotations

from itertools import product

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import unit
from symcheck.kernel.polynomials import Atom, Poly, nested
from symcheck.kernel.proofs import POSITIVE
from symcheck.search.prover import cases, denominators, goals, pointwise, preparing, signs, squares
from symcheck.search.prover.context import Context
from symcheck.search.prover.equations import UNIT, Placed, sides
from symcheck.search.prover.factoring import factorised
from symcheck.search.prover.facts import Fact, logic
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number


def prove_equation(ctx: Context, statement: Term, power: int) -> Fact | None:
    poly = ctx.nf(statement.args[0] - statement.args[1])
    for _ in preparing.prepare(ctx, statement, poly, power, with_signs=False):
        if (
            fact := ctx.known.get(statement)
            or denominators.at_hand(ctx, statement)
            or (statement in ctx.search.main_goals and _squeezed(ctx, statement))
        ):
            return fact
        if power and cases.integer_test(ctx, poly):
            return None
    if not power:
        return None
    for method in (
        _cancelling,
        pointwise.prove_sum,
        _by_squares,
        _by_entries,
        _by_induction,
        _by_gram_matrix,
        _by_both_bounds,
    ):
        left = denominators.cleared(ctx, poly)
        if (
            fact := denominators.at_hand(ctx, statement)
            if not left.numerator.terms
            else method(ctx, statement, left, power)
        ):
            return fact
    return None


def _squeezed(ctx: Context, statement: Term) -> Fact | None:
    """The equation, from inequalities at hand."""
    if statement.args[0].shape != SCALAR:
        return None
    below = signs.combination(ctx, Term("le", *statement.args), 0)
    above = below and signs.combination(ctx, Term("ge", *statement.args), 0)
    return below and above and logic(statement, below, above)


def _placing(
    ctx: Context, statement: Term, left: denominators.Cleared, fact: Fact, before: Poly = UNIT, after: Poly = UNIT
) -> Fact | None:
    """The statement, given that what is left of it is `before * fact * after`."""
    return denominators.at_hand(
        ctx, statement, Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars), before, after)
    )


def _cancelling(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    """Multiply by something invertible that clears an inverse away, or that makes a hypothesis apply."""
    nf, poly = ctx.nf, left.numerator
    if ctx.depth["cancelling"] > power + 1:
        return None
    options: list[tuple[int, int, Poly, Poly, Poly]] = []
    pairs = [
        (atom.args[0], Poly.of(atom))
        for atom in dict.fromkeys(poly.atoms())
        if atom.op == "pinv" and atom.shape != SCALAR
    ]
    if power > 1:
        for letter in preparing.letters(ctx, poly):
            pairs += [(letter, products.transpose(nf, letter)), (letter, functions.pinv(nf, letter))]
        pairs += [(x, functions.pinv(nf, x)) for x, fact in ctx.nonzeros if x.shape == SCALAR]
        pairs += [
            (x.poly, functions.pinv(nf, x.poly)) for x in ctx.signs if x.level == POSITIVE and x.poly.constant is None
        ]
    for factor, inverse in pairs:
        for side in (0, 1) if factor.shape != SCALAR else (0,):
            if factor.shape != SCALAR and factor.shape[1 - side] is not poly.shape[side]:
                continue
            undone = products.product(nf, *(inverse, factor)[:: 1 - 2 * side])
            if factor.shape != SCALAR and ctx.rewriter.normal(undone).constant != 1:
                continue
            result = products.product(nf, *(factor, poly)[:: 1 - 2 * side])
            if (cost := _cost(ctx.rewriter.normal(result))) < _cost(poly):
                options.append((cost, side, factor, inverse, result))
    with ctx.using("cancelling"):
        for cost, side, factor, inverse, result in sorted(options, key=lambda option: option[0])[:2]:
            if factor.shape == SCALAR:
                ctx.may_divide_by(term_of(factor))
            fact = goals.prove(ctx, Term("eq", *sides(result)), power if not cost or power == 1 else power - 1)
            if fact and (found := _placing(ctx, statement, left, fact, *(inverse, UNIT)[:: 1 - 2 * side])):
                return found
    return None


def _cost(poly: Poly) -> int:
    """Each distinct inverse counts most."""
    atoms = list(poly.atoms())
    return len(atoms) + len(poly.terms) + sum(100 * atom.key[0] for atom in set(atoms) if atom.op == "pinv")


def _by_squares(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    """Two nonnegative scalars are equal if their squares are."""
    if left.numerator.shape != SCALAR or not any(atom.op in signs.RADICALS for atom in left.numerator.atoms()):
        return None
    parts = [
        part for part, _ in factorised(left.numerator)[1] if any(atom.op in signs.RADICALS for atom in part.atoms())
    ]
    radical = max((x for x in left.numerator.atoms() if x.op in signs.RADICALS), key=ctx.rewriter.order.weight)
    splits = [sides(part) for part in parts] + [statement.args]
    for part in parts:
        holding = Poly(SCALAR, {m: c for m, c in part.terms.items() if radical in dict(m[0])})
        splits += [(term_of(holding.times(sign)), term_of((holding - part).times(sign))) for sign in (1, -1)]
    for level, (a, b) in product(range(power + 1), dict.fromkeys(splits)):
        if goals.prove(ctx, Term("eq", a * a, b * b), power - 1) and (
            fact := ctx.use("equal_squares", level, a=a, b=b)
        ):
            ctx.learn(fact)
            equation = ctx.algebra.of_fact(fact)
            factor = squares.divided(ctx, left.numerator, equation.poly)
            return (
                denominators.at_hand(ctx, statement)
                or (factor and _placing(ctx, statement, left, fact, factor))
                or denominators.at_hand(ctx, statement, Placed(equation))
            )
    return None


def _by_gram_matrix(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    """A matrix vanishes if its norm does."""
    poly = left.numerator
    if len(poly.terms) > 8 or (
        power < 2 and ctx.rewriter.normal(functions.square(ctx.nf, Atom("norm", (poly,)))).terms
    ):
        return None
    if ctx.depth["gram"]:
        return None
    with ctx.using("gram"):
        fact = ctx.use("zero_norm", power - 1, A=term_of(poly))
    return fact and _placing(ctx, statement, left, fact)


def _by_both_bounds(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    if left.numerator.shape != SCALAR or power < 2 or len(left.numerator.terms) > 12:
        return None
    ctx.search.tried["bounds from both sides"] = None
    both = goals.prove(ctx, Term("and", Term("le", *statement.args), Term("ge", *statement.args)), power - 1)
    return both and logic(statement, both)


def _by_entries(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    poly = left.numerator
    rows, columns = poly.shape
    if poly.shape == SCALAR:
        return None
    whole = term_of(poly)
    if all(size is ONE or ctx.nf.is_spelled_out(size) for size in poly.shape):
        placed = []
        for i, j in (
            (number(i + 1), number(j + 1)) for i in range(rows.constant or 0) for j in range(columns.constant or 0)
        ):
            entry = ctx.nf(Term("part", whole, i, j))
            if not (fact := goals.prove(ctx, Term("eq", *sides(entry)), power)):
                return None
            placed.append(
                Placed(
                    ctx.algebra.of_fact(fact),
                    products.scalar(left.scalars),
                    UNIT,
                    ctx.nf(unit(rows, i) * unit(columns, j).T),
                )
            )
        return denominators.at_hand(ctx, statement, *placed)
    if power < 2 or not (ctx.generals or any(atom.op in ("sum", "diag") for atom in poly.atoms())):
        return None
    fact = pointwise.vanishing_entries(ctx, whole, power - 1)
    return fact and _placing(ctx, statement, left, fact)


def _by_induction(ctx: Context, statement: Term, left: denominators.Cleared, power: int) -> Fact | None:
    if power < 2 or ctx.depth["induction"] or (ctx.parent and ctx.indices):
        return None
    exponents = [atom.args[1] for atom in nested(left.numerator.atoms()) if atom.op == "power"]
    with ctx.using("induction"):
        for k in dict.fromkeys(symbol for size in exponents for symbol in sorted(size.symbols & statement.free)):
            if fact := cases.by_induction(ctx, statement, k, power - 1):
                return fact
    return None
