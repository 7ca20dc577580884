"""Proving that two sides differ, and that the hypotheses cannot all hold."""

from __future__ import annotations

from fractions import Fraction

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Poly
from symcheck.prover.core import (
    denominators,
    exploring,
    inequalities,
    preparing,
    quadratics,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.facts import Fact, assumed, discharged, logic
from symcheck.prover.core.statements import negation
from symcheck.prover.core.tactic import tactic
from symcheck.terms.logic import FALSE
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number


@tactic("not zero")
def prove_nonzero(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A value is not zero if it divides one that is not, has a sign, or has only nonzero factors."""
    a, b = statement.args
    poly, same = ctx.rewriter.normal(ctx.nf(a - b)), Term("eq", a, b)
    if not poly.terms:
        return None

    def refuted(by_factor: Poly, differ: Fact | None, left: Poly | None = None) -> Fact | None:
        """If it vanished, so would its product with this factor, which is what `differ` denies, or else 1."""
        placed = Placed(ctx.algebra.of_fact(assumed(same)), by_factor)
        other = Term("eq", *differ.statement.args) if differ else Term("eq", number(1), number(0))
        fact = denominators.at_hand(ctx, other, placed._replace(left=left, outer="tr") if left else placed)
        differ = differ or ctx.prove(Term("ne", *other.args), 0)
        return fact and differ and logic(statement, discharged(same, fact), differ)

    def as_factor() -> Fact | None:
        for known, differ in ctx.nonzeros:
            factor = known.shape == poly.shape and quadratics.divided(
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
            if fact := ctx.prove(Term(op, a, b), min(effort, 1)):
                ctx.learn(fact)
                return logic(statement, fact)
        left = denominators.cleared(ctx, poly)
        content, parts = factorised(left.numerator)
        is_product = left.scalars or sum(count for _, count in parts) > 1
        if is_product and all(ctx.may_divide_by(term_of(part), effort) for part, _ in parts):
            inverses = [functions.raised(ctx.nf, part, -count) for part, count in parts]
            outer = functions.pinv(ctx.nf, products.scalar(left.scalars, content))
            return refuted(products.product(ctx.nf, outer, *inverses), None)
    if effort:
        exploring.explore(ctx, statement, effort, signs=True)
        if fact := as_factor():
            return fact
    elif len(ctx.search.under_way) > 1 or not any(not known.free.isdisjoint(poly.free) for known, _ in ctx.nonzeros):
        return None
    absurd = ctx.assuming(same).prove(FALSE, effort) if ctx.depth["exploring"] < 4 and _nesting(ctx) < 3 else None
    if absurd:
        return logic(statement, discharged(same, absurd))
    for op in ("gt", "lt") if effort > 1 and poly.shape == SCALAR else ():
        if fact := ctx.prove(Term(op, a, b), effort):
            return logic(statement, fact)
    return None


def _nesting(ctx: Context) -> int:
    return sum(subject.op == "eq" for subject in ctx.subjects[len(_root(ctx).subjects) :])


def _root(ctx: Context) -> Context:
    return _root(ctx.parent) if ctx.parent else ctx


@tactic("a contradiction")
def contradiction(ctx: Context, effort: int) -> Fact | None:
    """Derive that a nonzero number vanishes or is negative, or the opposite of a recent assumption."""

    def evident() -> Fact | None:
        ctx.wake()
        if absurd := ctx.rewriter.absurd:
            equation = ctx.algebra.derived(Placed(absurd, denominators.reciprocal(absurd.poly)))
            return ctx.algebra.step(FALSE, [Placed(equation, Poly.number(-1))], number(1))
        for _, differ in ctx.nonzeros:
            if same := denominators.at_hand(ctx, Term("eq", *differ.statement.args)):
                return logic(FALSE, same, differ)
        for singular in ctx.singulars:
            if inverse := ctx.prove(negation(singular.statement), 0):
                return logic(FALSE, inverse, singular)
        return inequalities.combination(ctx, FALSE, effort)

    if (fact := evident()) or not effort:
        return fact
    exploring.explore(ctx, FALSE, effort, signs=True)
    ctx.wake()
    preparing.complete(ctx, Poly.number(1), effort)
    if fact := evident():
        return fact
    for singular in reversed(ctx.singulars[-2:]):
        if inverse := ctx.prove(negation(singular.statement), effort):
            return logic(FALSE, inverse, singular)
    for _, differ in reversed(ctx.nonzeros[-4:]):
        if same := ctx.prove(Term("eq", *differ.statement.args), effort - 1):
            return logic(FALSE, same, differ)
    for piece in reversed(ctx.signs[-6:]):
        claimed = piece.facts[0].statement
        if claimed.op in ORDERS and claimed in ctx.subjects and (opposite := ctx.prove(negation(claimed), effort - 1)):
            return logic(FALSE, opposite, piece.facts[0])
    return None
