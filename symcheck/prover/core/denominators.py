"""The test for zero: rewriting, and bringing quotients over a common denominator."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Atom, Monomial, Number, Poly, Scalars, merge
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import UNIT, Placed, scaled
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.rewriting import inverted
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term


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
    poly, first = rewriter.reduce(poly)
    record = list(first)
    outside: Scalars = ()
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
    parts: dict[int, dict[Monomial, Number]] = {}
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
