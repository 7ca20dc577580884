"""Proving that two sides differ."""

from __future__ import annotations

from fractions import Fraction

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Poly
from symcheck.search.prover import (
    denominators,
    exploring,
    goals,
    squares,
)
from symcheck.search.prover.context import Context
from symcheck.search.prover.equations import Placed
from symcheck.search.prover.factoring import factorised
from symcheck.search.prover.facts import Fact, assumed, discharged, logic
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number


def prove_nonzero(ctx: Context, statement: Term, power: int) -> Fact | None:
    a, b = statement.args
    poly, same = ctx.rewriter.normal(ctx.nf(a - b)), Term("eq", a, b)
    if not poly.terms:
        return None

    def refuted(by_factor: Poly, differ: Fact | None, left: Poly | None = None) -> Fact | None:
        """If it vanished, so would its product with this factor, which is what `differ` denies, or else 1."""
        placed = Placed(ctx.algebra.of_fact(assumed(same)), by_factor)
        other = Term("eq", *differ.statement.args) if differ else Term("eq", number(1), number(0))
        fact = denominators.at_hand(ctx, other, placed._replace(left=left, outer="tr") if left else placed)
        differ = differ or goals.prove(ctx, Term("ne", *other.args), 0)
        return fact and differ and logic(statement, discharged(same, fact), differ)

    def as_factor() -> Fact | None:
        for known, differ in ctx.nonzeros:
            factor = known.shape == poly.shape and squares.divided(
                ctx, ctx.rewriter.normal(known), ctx.rewriter.normal(poly)
            )
            if factor and (fact := refuted(factor, differ)):
                return fact
        return None

    if fact := as_factor():
        return fact
    if poly.shape != SCALAR:  # a unit vector, say
        exploring.explore(ctx, statement, 0, signs=False)
        turned = products.transpose(ctx.nf, poly)
        if size := ctx.rewriter.normal(products.trace(ctx.nf, products.multiply(ctx.nf, turned, poly))).constant:
            return refuted(Poly.number(1 / Fraction(size)), None, turned)
    else:
        if (
            poly.constant is None
            and ctx.rewriter.normal(products.multiply(ctx.nf, poly, inverse := functions.pinv(ctx.nf, poly))).constant
            == 1
        ):
            return refuted(inverse, None)
        for op in ("gt", "lt"):
            if fact := goals.prove(ctx, Term(op, a, b), min(power, 1)):
                ctx.learn(fact)
                return logic(statement, fact)
        left = denominators.cleared(ctx, poly)
        content, parts = factorised(left.numerator)
        is_product = left.scalars or sum(count for _, count in parts) > 1
        if is_product and all(ctx.may_divide_by(term_of(part), power) for part, _ in parts):
            inverses = [functions.raised(ctx.nf, part, -count) for part, count in parts]
            outer = functions.pinv(ctx.nf, products.scalar(left.scalars, content))
            return refuted(products.product(ctx.nf, outer, *inverses), None)
    if power:
        exploring.explore(ctx, statement, power, signs=True)
        if fact := as_factor():
            return fact
    elif not any(not known.free.isdisjoint(poly.free) for known, _ in ctx.nonzeros):
        return None
    absurd = (
        goals.contradiction(ctx.assuming(same), power) if ctx.depth["exploring"] < 4 and _nesting(ctx) < 3 else None
    )
    if absurd:
        return logic(statement, discharged(same, absurd))
    for op in ("gt", "lt") if power > 1 and poly.shape == SCALAR else ():
        if fact := goals.prove(ctx, Term(op, a, b), power):
            return logic(statement, fact)
    return None


def _nesting(ctx: Context) -> int:
    return sum(subject.op == "eq" for subject in ctx.subjects[len(_root(ctx).subjects) :])


def _root(ctx: Context) -> Context:
    return _root(ctx.parent) if ctx.parent else ctx
