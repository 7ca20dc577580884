"""Inequalities as sums of plainly nonnegative pieces: what every tactic for a sign ends with."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Poly
from symcheck.kernel.proofs import POSITIVE, gap
from symcheck.prover.core import (
    columns,
    denominators,
    pieces,
)
from symcheck.prover.core.context import Context, NonnegativePiece
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term

RADICALS = ("sqrtm", "norm", "root")


def gap_of(statement: Term) -> tuple[bool, Term]:
    found = gap(statement)
    assert found
    return found[0] == POSITIVE, found[1]


def conclude(ctx: Context, statement: Term, piece: NonnegativePiece | None) -> Fact | None:
    """The statement, if its gap is this piece by the rules as they stand."""
    strict, term = gap_of(statement)
    if piece is None or (strict and piece.level < POSITIVE):
        return None
    record = denominators.zero(ctx, ctx.nf(term) - piece.poly)
    return None if record is None else ctx.algebra.step(statement, record, piece.term, piece.facts)


def as_sum(ctx: Context, written: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """A sum of pieces that equals the polynomial by the rules."""
    poly = ctx.rewriter.normal(written)
    if not poly.terms and not strict:
        return pieces.times(ctx, pieces.constant(0), pieces.unit_matrix(ctx, poly.shape[0]))
    return columns.Columns(ctx, written, effort, strict).solve()


@tactic("a linear programme")
def combination(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Seek weights that make the difference a sum of squares and of products of the known inequalities."""
    strict, term = gap_of(statement)
    poly = ctx.nf(term)
    if fact := conclude(ctx, statement, as_sum(ctx, poly, strict, effort)):
        return fact
    left = denominators.cleared(ctx, poly)
    if left.scalars and (outside := pieces.monomial_sign(ctx, left.scalars, strict)):
        inside = as_sum(ctx, left.numerator.times(outside[0]), strict, effort)
        return inside and conclude(ctx, statement, pieces.times(ctx, outside[1], inside))
    return None


@tactic("dividing inequalities")
def cancel_factors(ctx: Context) -> None:
    """Divide the known inequalities by those of their factors whose sign is known."""
    for piece in list(ctx.signs):
        poly = ctx.rewriter.normal(piece.poly)
        if not 1 < len(poly.terms) <= 12 or ("divided", poly) in ctx.done:
            continue
        ctx.done.add(("divided", poly))
        content, parts = factorised(poly)
        for part, _ in parts if len(parts) > 1 else ():
            known = pieces.signed(ctx, part, 0) if part.shape == SCALAR and len(part.terms) <= 3 else None
            if known and known[1].level == POSITIVE and ctx.may_divide_by(known[1].term):
                rest = products.product(
                    ctx.nf, *(functions.raised(ctx.nf, p, n - 1 if p is part else n) for p, n in parts)
                )
                wanted = pieces.relation(rest.times(content * known[0]), piece.level == POSITIVE)
                if fact := conclude(ctx, wanted, pieces.times(ctx, pieces.reciprocal(ctx, known[1]), piece)):
                    ctx.learn(fact)
                break


class SignGoal(NamedTuple):
    """The statement's gap is `outside` times `poly`."""

    statement: Term
    poly: Poly
    outside: NonnegativePiece = pieces.UNIT


def numerator_goal(ctx: Context, statement: Term, left: denominators.Cleared) -> SignGoal | None:
    """The inequality without its denominators. One of unknown sign is taken squared."""
    strict, numerator = gap_of(statement)[0], left.numerator
    if (outside := pieces.monomial_sign(ctx, left.scalars, strict)) is None:
        odd = [atom for atom, exponent in left.scalars if not pieces.monomial_sign(ctx, ((atom, exponent),))]
        divisors = [atom.args[0] if atom.op == "pinv" else Poly.of(atom) for atom in odd]
        numerator = products.product(ctx.nf, *divisors, numerator)
        inverses = (functions.pinv(ctx.nf, divisor) for divisor in divisors)
        scalars = products.product(ctx.nf, products.scalar(left.scalars), *inverses)
        outside = pieces.monomial_sign(ctx, next(iter(scalars.terms))[0], strict)
    return outside and SignGoal(statement, ctx.rewriter.normal(numerator.times(outside[0])), outside[1])


AsPiece = Callable[
    [Context, Poly, bool, int], NonnegativePiece | None
]  # takes whether it must be positive, and the effort


def sign_tactic(name: str) -> Callable[[AsPiece], Callable[[Context, SignGoal, int], Fact | None]]:
    """Makes a tactic of a way to write a polynomial as a piece."""

    def named(as_piece: AsPiece) -> Callable[[Context, SignGoal, int], Fact | None]:
        def attempt(ctx: Context, goal: SignGoal, effort: int) -> Fact | None:
            inside = as_piece(ctx, goal.poly, gap_of(goal.statement)[0], effort)
            return inside and conclude(ctx, goal.statement, pieces.times(ctx, goal.outside, inside))

        attempt.__doc__ = as_piece.__doc__
        return tactic(name)(attempt)

    return named
