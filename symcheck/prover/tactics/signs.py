"""Proving that a scalar is positive or nonnegative, by its factors, its square or the way it is written."""

from __future__ import annotations

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Poly
from symcheck.kernel.proofs import POSITIVE
from symcheck.prover.core import (
    evident,
    exploring,
    nearby,
    pieces,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, NonnegativePiece
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.facts import Fact, logic
from symcheck.prover.core.inequalities import RADICALS, as_sum, conclude, gap_of, sign_tactic
from symcheck.prover.core.matching import view
from symcheck.prover.core.tactic import tactic
from symcheck.terms.logic import FALSE
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term


@tactic("Pythagoras")
def by_pythagoras(ctx: Context, statement: Term) -> Fact | None:
    """At a least-squares solution, the gap between two squared norms is the squared norm of the difference."""
    inside = [view(term).args[0] for term in nearby.subterms(statement) if view(term).op == "norm"]
    if len(inside) != 2 or inside[0].shape != inside[1].shape or gap_of(statement)[0]:
        return None
    exploring.explore(ctx, statement, 0, signs=False)
    square = pieces.traced(ctx, pieces.sandwich(ctx, None, ctx.nf(inside[0] - inside[1])))
    return conclude(ctx, statement, square) if square.poly.shape == gap_of(statement)[1].shape else None


def compares_radicals(poly: Poly) -> bool:
    return len(poly.terms) == 2 and all(any(atom.op in RADICALS for atom, _ in scalars) for scalars, _ in poly.terms)


@tactic("not equal and not less")
def nonzero_and_nonnegative(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A strict inequality is the weak one, which squares can show, with the sides known to differ."""
    if statement is FALSE or (not effort and not ctx.nonzeros):
        return None
    weak = ctx.prove(Term("le" if statement.op == "lt" else "ge", *statement.args), effort)
    differ = weak and ctx.prove(Term("ne", *statement.args), effort)
    return weak and differ and logic(statement, weak, differ)


@sign_tactic("the signs of factors")
def by_factors(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """Factorise, since even powers and factors of known sign leave a smaller goal."""
    content, parts = factorised(poly)
    if len(parts) == 1 and parts[0][1] == 1:
        return None
    sign, found, unknown = (1 if content > 0 else -1), [pieces.constant(max(content, -content))], []
    for part, count in parts:
        if count % 2 == 0 and not strict:
            found.append(pieces.sandwich(ctx, None, functions.raised(ctx.nf, part, count // 2)))
        elif part.shape == SCALAR and (known := pieces.signed(ctx, part, effort - 1)):
            sign *= known[0] ** count
            found += [known[1]] * count
        else:
            unknown.append(functions.raised(ctx.nf, part, count))
    if len(unknown) == len(parts) or (sign < 0 and not unknown):
        return None
    rest = pieces.shown(ctx, products.product(ctx.nf, *unknown).times(sign), effort, strict)
    return rest and pieces.times(ctx, *found, rest)


@sign_tactic("comparing squares")
def by_radicals(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """Compare the squares of two nonnegative parts, which gets rid of a root or a norm."""
    radicals = [atom for atom in dict.fromkeys(poly.atoms()) if atom.op in RADICALS and atom.shape == SCALAR]
    linear = effort > 1 and len(poly.terms) <= 3 and not ctx.depth["squared"]
    if poly.shape != SCALAR or not (radicals or linear) or ctx.depth["squared"] > 2:
        return None
    parts = [Poly(SCALAR, {m: c for m, c in poly.terms.items() if c > 0})]
    for atom in sorted(radicals or poly.atoms(), key=ctx.rewriter.order.weight, reverse=True)[:2]:
        holding = Poly(SCALAR, {m: c for m, c in poly.terms.items() if atom in dict(m[0])})
        parts += [holding, poly - holding]
    if len(radicals) == 1:  # squaring must get rid of it
        del parts[0]
    with ctx.using("squared"):
        for large in dict.fromkeys(parts):
            if large.terms and large != poly and pieces.shown(ctx, large, effort - 1):
                name = "smaller_square" if strict else "no_larger_square"
                if fact := ctx.use(name, effort if radicals else effort - 1, a=term_of(large - poly), b=term_of(large)):
                    return ctx.piece(fact)
    return None


@sign_tactic("a positive multiplier")
def by_multiplier(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """Some positive multiple of the goal may be a plain sum."""
    if effort < 2:
        return None
    positive = [piece for piece in ctx.signs if piece.level == POSITIVE and not piece.poly.free.isdisjoint(poly.free)]
    for piece in positive[:8]:
        if piece.poly.constant is None:
            product = ctx.rewriter.normal(products.multiply(ctx.nf, piece.poly, poly))
            if (inside := as_sum(ctx, product, strict, 1)) and ctx.may_divide_by(piece.term):
                return pieces.times(ctx, pieces.reciprocal(ctx, piece), inside)
    return None


@tactic("the written form")
def as_written(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Follow the way in which the difference is written, since expanding it would hide its squares."""
    strict, term = gap_of(statement)
    return conclude(ctx, statement, evident.structural(ctx, term, effort, strict))
