"""Comparing sums term by term."""

from __future__ import annotations

from fractions import Fraction
from functools import partial

from symcheck.kernel import products, sums
from symcheck.kernel.polynomials import Atom, Monomial, Poly, merge, nested
from symcheck.prover.core import (
    denominators,
    inequalities,
    nearby,
    pieces,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.pointwise import length_of, summed, term_at, vanishing
from symcheck.prover.core.rewriting import inverted, quotient
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import SCALAR, Size
from symcheck.terms.term import Term, integer, number, substitute, var


@tactic("comparing sums term by term")
def term_by_term(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """An equation or inequality between sums holds if it holds at each index."""
    poly = left.numerator
    holders = [
        x for atom in poly.atoms() for x in (atom.args if atom.op == "trace" else (atom,)) if x.op in ("sum", "diag")
    ]
    for size in dict.fromkeys(map(length_of, holders)) if len(ctx.indices) < 6 else ():
        index, last = ctx.search.index(), integer(size)
        child = ctx.within(index, number(1), last)
        if (body := _opened(ctx, child, poly, size, Size.of(index))) is None:
            continue
        if statement.op == "eq":
            if fact := child.prove_zero(term_of(body), effort):
                total = ctx.algebra.of_fact(summed(for_each(index, number(1), last, fact)))
                if found := denominators.at_hand(ctx, statement, Placed(total, products.scalar(left.scalars))):
                    return found
        elif fact := child.prove(pieces.relation(body), effort):
            ctx.learn(summed(for_each(index, number(1), last, fact)))
            if found := inequalities.combination(ctx, statement, effort):
                return found
    return None


@tactic("the written sum")
def as_written(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A sum vanishes if each term does. The normal form hides the terms where it can write the sum as a product."""
    total = statement.args[0]
    if total.op != "sum" or ctx.nf(statement.args[1]).terms or not ctx.generals:
        return None
    index = ctx.search.index()
    fresh = Term("sum", substitute(total.args[0], {total.bound[0]: var(index)}), *total.args[1:], data=(index,))
    fact = vanishing(ctx, fresh, effort)
    return fact and ctx.algebra.step(statement, [Placed(ctx.algebra.of_fact(fact))])


def _opened(ctx: Context, child: Context, poly: Poly, size: Size, j: Size) -> Poly | None:
    """A polynomial whose sum over j is most of `poly`: its sums and diagonal matrices of that size, opened."""
    nf = child.nf
    e = products.basis(nf, size, j)
    projector = products.multiply(nf, e, products.transpose(nf, e))
    parts: list[Poly] = []
    frames: dict[Monomial, Poly] = {}
    rest: list[tuple[Monomial, Poly]] = []

    picked = (
        place
        for atom in nested(poly.atoms())
        if nearby.is_closed(atom) and atom.op == "shift"
        for place in nearby.places(atom)
    )
    singles = [products.delta(nf, j - place) for place in dict.fromkeys(picked)]

    def is_open(atom: Atom) -> bool:
        return atom.op in ("sum", "diag") and length_of(atom) is size

    def filled(letters: tuple[Atom, ...], place: int, middle: Poly, traced: bool) -> Poly:
        whole = products.product(nf, *map(Poly.of, letters[:place]), middle, *map(Poly.of, letters[place + 1 :]))
        return products.trace(nf, whole) if traced else whole

    for (scalars, word), factor in poly.terms.items():
        holders = [
            atom for atom, _ in scalars if is_open(atom) or (atom.op == "trace" and any(map(is_open, atom.args)))
        ]
        if any(map(is_open, word)):
            letters, outer, traced = word, products.scalar(scalars, factor), False
        elif holders:
            letters = holders[0].args if holders[0].op == "trace" else (holders[0],)
            outer, traced = Poly(poly.shape, {(merge(scalars, ((holders[0], -1),)), word): factor}), True
        else:
            rest.append(((scalars, word), Poly(poly.shape, {(scalars, word): factor})))
            continue
        place = next(i for i, letter in enumerate(letters) if is_open(letter))
        parts.append(products.multiply(nf, outer, filled(letters, place, term_at(child, letters[place], j), traced)))
        if letters[place].op == "diag":  # other monomials may have the same frame round a plainer diagonal matrix
            tests = [
                sums.rename(nf, Poly.of(x), {letters[place].args[1]: j})
                for x in letters[place].args[0].atoms()
                if x.op == "atleast"
            ]
            for weight in [products.UNIT, *tests, *singles]:
                matrix = sums.diagonal(ctx.nf, size, [poly.free], partial(_moved, ctx, weight, j))
                whole = ctx.rewriter.normal(filled(letters, place, matrix, traced))
                if len(whole.terms) == 1:
                    ((monomial, c),) = whole.terms.items()
                    inside = products.multiply(nf, weight, filled(letters, place, projector, traced))
                    frames.setdefault(monomial, inside.times(1 / Fraction(c)))
    frames.update(
        {monomial: products.UNIT for monomial in nf.integer(size).terms if len(size.parts) == 1 and size.symbols}
    )
    if poly.shape == projector.shape or size.constant:
        frames.setdefault(
            ((), ()), projector if poly.shape == projector.shape else Poly.number(Fraction(1, size.constant or 1))
        )
    if not parts:
        return None
    for (scalars, word), alone in rest:
        fitting = [
            (own, frame)
            for (own, letters), frame in frames.items()
            if (not letters if frame.shape == SCALAR else letters == word and frame.shape == poly.shape)
            and quotient(scalars, own) is not None
        ]
        if fitting:
            own, frame = fitting[0]
            left = {(merge(scalars, inverted(own)), word if frame.shape == SCALAR else ()): alone.terms[scalars, word]}
            parts.append(products.multiply(nf, Poly(poly.shape if frame.shape == SCALAR else SCALAR, left), frame))
    return Poly.sum(poly.shape, parts)


def _moved(ctx: Context, weight: Poly, old: Size, new: Size) -> Poly:
    return sums.rename(ctx.nf, weight, dict.fromkeys(old.symbols, new))
