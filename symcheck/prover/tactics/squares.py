"""Signs of quadratic forms: recognising Gram matrices and completing squares."""

from __future__ import annotations

from symcheck.kernel import products
from symcheck.kernel.polynomials import Atom, Poly, nested
from symcheck.kernel.proofs import POSITIVE
from symcheck.prover.core import (
    denominators,
    pieces,
    preparing,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, NonnegativePiece
from symcheck.prover.core.inequalities import sign_tactic
from symcheck.prover.core.quadratics import centres, divided, hinted, quadratic
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term


@sign_tactic("a Gram matrix")
def as_gram_matrix(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """A matrix is psd if its square is a positive multiple of itself, or if it is `B' H B` for a simpler psd H."""
    nf = ctx.nf
    if poly.shape == SCALAR or not poly.terms or len(poly.terms) > 30:
        return None
    gram = pieces.sandwich(ctx, None, poly)
    ratio = divided(ctx, ctx.rewriter.normal(gram.poly), poly)
    if ratio is None:
        numerators = denominators.cleared(ctx, gram.poly)
        ratio = (found := divided(ctx, numerators.numerator, poly)) and products.multiply(
            nf, found, products.scalar(numerators.scalars)
        )
    if ratio and (positive := pieces.shown(ctx, ratio, effort - 1, strict=True)) and ctx.may_divide_by(positive.term):
        return pieces.times(ctx, pieces.reciprocal(ctx, positive), gram)
    if ratio and (fact := ctx.use("multiple_of_projection", effort - 1, P=term_of(poly), c=term_of(ratio))):
        return ctx.piece(fact)
    rest = ctx.rewriter.normal(poly - gram.poly)
    if not ratio and len(rest.terms) < len(poly.terms) and (below := pieces.shown(ctx, rest, effort - 1)):
        return pieces.plus([gram, below])
    ends = {word[-1:] if len(word) > 1 else () for _, word in poly.terms}
    if len(ends) == 1 and (end := ends.pop()):
        size = end[0].shape[0]
        middle = Poly((size, size), {(scalars, word[1:-1]): c for (scalars, word), c in poly.terms.items()})
        if len({word[0] for _, word in poly.terms}) == 1 and all(word[0].shape[1] is size for _, word in poly.terms):
            outer = products.spell(end)
            sign = 1 if products.product(nf, products.transpose(nf, outer), middle, outer) == poly else -1
            return (inner := pieces.shown(ctx, middle.times(sign), effort)) and pieces.sandwich(ctx, inner, outer)
    return None


@sign_tactic("a congruence")
def without_inverse(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """Multiply on both sides by a matrix whose inverse occurs: that keeps the sign, and clears the inverse away."""
    nf = ctx.nf
    for atom in dict.fromkeys(poly.atoms()) if poly.shape != SCALAR else ():
        if atom.op == "pinv" and atom.shape == poly.shape:
            m, inverse = atom.args[0], Poly.of(atom)
            if ctx.rewriter.normal(products.multiply(nf, m, inverse)).constant == 1:
                preparing.complete(ctx, moved := products.product(nf, products.transpose(nf, m), poly, m), effort)
                moved = ctx.rewriter.normal(moved)
                if atom not in moved.atoms() and (inner := pieces.shown(ctx, moved, effort)):
                    result = pieces.sandwich(ctx, inner, inverse)
                    preparing.complete(ctx, result.poly - poly, effort)
                    return result
    return None


def _unknowns(ctx: Context, poly: Poly) -> list[Atom]:
    """What the polynomial could be a quadratic in: the variables of optima first, then vectors."""
    letters = [x for atom in poly.atoms() for x in (atom.args if atom.op == "trace" else (atom,))]
    letters = [x for x in letters if x.op not in ("shift", "ones", "eigvecs")] + [
        atom for atom in poly.atoms() if atom.op == "trace"
    ]
    letters += [x for atom in list(letters) if atom.shape != SCALAR for x in ctx.nf.flip(atom).atoms()]
    wanted = {term.symbol for term in ctx.unknowns}
    usable = [
        x
        for x in dict.fromkeys(letters)
        if (x.shape[0] is not ONE or x.shape == SCALAR) and x.op not in ("diag", "sum")
    ]
    return sorted(
        usable,
        key=lambda x: (
            x.op != "var" or x.args[0] not in wanted,
            x.op != "var",
            x.shape[1] is not ONE,
            x.shape == SCALAR,
        ),
    )


@sign_tactic("completing the square")
def completed(ctx: Context, poly: Poly, strict: bool, effort: int) -> NonnegativePiece | None:
    """Write a quadratic as `(x - y)' Q (x - y)` plus a rest without x, which is a smaller goal."""
    nf, attempts = ctx.nf, 0
    if len(poly.terms) > 60 or (effort < 2 and any(x.op == "diag" for x in nested(poly.atoms()))):
        return None
    for x in _unknowns(ctx, poly):
        if not (form := quadratic(ctx, poly, x)):
            continue
        if (attempts := attempts + 1) > 1 + effort:
            break
        bare = not form.b.terms and form.Q.shape == SCALAR
        if not (middle := pieces.shown(ctx, form.Q, effort - 1 if bare else effort)):
            continue
        for centre in hinted(ctx, form) if not strict else ():  # the constraints may make up the balance
            square = pieces.traced(ctx, pieces.sandwich(ctx, middle, form.x - centre))
            if denominators.zero(ctx, poly - square.poly) is not None if poly.shape == SCALAR else False:
                return square
        for centre in centres(ctx, form):
            balance = ctx.prove(
                Term("eq", term_of(products.multiply(nf, form.Q, centre)), term_of(form.b.times(-1))), effort
            )
            if not balance:
                continue
            ctx.learn(balance)
            square = pieces.sandwich(ctx, middle, form.x - centre)
            square = pieces.traced(ctx, square) if poly.shape == SCALAR else square
            left = ctx.rewriter.normal(poly - square.poly)
            if denominators.zero(ctx, left) is not None and not strict:
                return square
            if (rest := pieces.shown(ctx, left, effort, strict)) and (not strict or rest.level == POSITIVE):
                return pieces.plus([square, rest])
            break
    return None
