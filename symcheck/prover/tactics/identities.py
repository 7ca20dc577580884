"""Proving equations."""

from __future__ import annotations

from itertools import product

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import meaning
from symcheck.kernel.polynomials import Atom, Poly
from symcheck.kernel.proofs import POSITIVE
from symcheck.prover.core import (
    denominators,
    inequalities,
    pointwise,
    preparing,
    quadratics,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import UNIT, Placed, sides
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.facts import Fact, logic
from symcheck.prover.core.tactic import tactic
from symcheck.terms.entries import unit
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number


@tactic("rewriting")
def rewriting(ctx: Context, statement: Term) -> Fact | None:
    """Bring both sides to one form by the known equations, over a common denominator."""
    return denominators.at_hand(ctx, statement)


@tactic("inequalities at hand")
def squeezed(ctx: Context, statement: Term) -> Fact | None:
    """A scalar equation follows if both of its inequalities are already plain."""
    if statement.args[0].shape != SCALAR:
        return None
    below = inequalities.combination(ctx, Term("le", *statement.args), 0)
    above = below and inequalities.combination(ctx, Term("ge", *statement.args), 0)
    return below and above and logic(statement, below, above)


def _placing(
    ctx: Context, statement: Term, left: denominators.Cleared, fact: Fact, before: Poly = UNIT, after: Poly = UNIT
) -> Fact | None:
    """The statement, given that what is left of it is `before * fact * after`."""
    return denominators.at_hand(
        ctx, statement, Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars), before, after)
    )


@tactic("cancelling a factor")
def cancelling(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """Multiply by something invertible that clears an inverse away, or that makes a hypothesis apply."""
    nf, poly = ctx.nf, left.numerator
    if ctx.depth["cancelling"] > effort + 1:
        return None
    options: list[tuple[int, int, Poly, Poly, Poly]] = []
    pairs = [
        (atom.args[0], Poly.of(atom))
        for atom in dict.fromkeys(poly.atoms())
        if atom.op == "pinv" and atom.shape != SCALAR
    ]
    if effort > 1:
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
            fact = ctx.prove(Term("eq", *sides(result)), effort if not cost or effort == 1 else effort - 1)
            if fact and (found := _placing(ctx, statement, left, fact, *(inverse, UNIT)[:: 1 - 2 * side])):
                return found
    return None


def _cost(poly: Poly) -> int:
    """Each distinct inverse counts most."""
    atoms = list(poly.atoms())
    return len(atoms) + len(poly.terms) + sum(100 * atom.key[0] for atom in set(atoms) if atom.op == "pinv")


@tactic("squaring both sides")
def by_squares(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """Two nonnegative scalars are equal if their squares are."""
    if left.numerator.shape != SCALAR or not any(atom.op in inequalities.RADICALS for atom in left.numerator.atoms()):
        return None
    parts = [
        part
        for part, _ in factorised(left.numerator)[1]
        if any(atom.op in inequalities.RADICALS for atom in part.atoms())
    ]
    radical = max((x for x in left.numerator.atoms() if x.op in inequalities.RADICALS), key=ctx.rewriter.order.weight)
    splits = [sides(part) for part in parts] + [statement.args]
    for part in parts:
        holding = Poly(SCALAR, {m: c for m, c in part.terms.items() if radical in dict(m[0])})
        splits += [(term_of(holding.times(sign)), term_of((holding - part).times(sign))) for sign in (1, -1)]
    for level, (a, b) in product(range(effort + 1), dict.fromkeys(splits)):
        if ctx.prove(Term("eq", a * a, b * b), effort - 1) and (fact := ctx.use("equal_squares", level, a=a, b=b)):
            ctx.learn(fact)
            equation = ctx.algebra.of_fact(fact)
            factor = quadratics.divided(ctx, left.numerator, equation.poly)
            return (
                denominators.at_hand(ctx, statement)
                or (factor and _placing(ctx, statement, left, fact, factor))
                or denominators.at_hand(ctx, statement, Placed(equation))
            )
    return None


@tactic("a norm of zero")
def by_gram_matrix(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A matrix vanishes if its norm does."""
    poly = left.numerator
    if len(poly.terms) > 8 or (
        effort < 2 and ctx.rewriter.normal(products.square(ctx.nf, Atom("norm", (poly,)))).terms
    ):
        return None
    if ctx.depth["gram"]:
        return None
    with ctx.using("gram"):
        fact = ctx.use("zero_norm", effort - 1, A=term_of(poly))
    return fact and _placing(ctx, statement, left, fact)


@tactic("bounds from both sides")
def by_both_bounds(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """Prove `<=` and `>=` apart, which brings the tactics for inequalities to bear on an equation."""
    if left.numerator.shape != SCALAR or effort < 2 or len(left.numerator.terms) > 12:
        return None
    both = ctx.prove(Term("and", Term("le", *statement.args), Term("ge", *statement.args)), effort - 1)
    return both and logic(statement, both)


@tactic("entry by entry")
def by_entries(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A matrix vanishes if each entry does, and hypotheses on entries apply only there."""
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
            if not (fact := ctx.prove(Term("eq", *sides(entry)), effort)):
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
    if effort < 2 or not (ctx.generals or any(atom.op in ("sum", "diag") for atom in poly.atoms())):
        return None
    fact = pointwise.vanishing_entries(ctx, whole, effort - 1)
    return fact and _placing(ctx, statement, left, fact)


@tactic("each entry")
def each_entry(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Compare the entries of the two sides as they are written, where a hint asks for that."""
    if statement.op == "is" and (inner := meaning(statement)):
        return (fact := each_entry(ctx, inner, effort)) and logic(statement, fact)
    if statement.op != "eq":
        return None
    fact = pointwise.vanishing_entries(ctx, statement.args[0] - statement.args[1], effort)
    return fact and ctx.algebra.step(statement, [Placed(ctx.algebra.of_fact(fact))])
