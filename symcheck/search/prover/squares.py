"""Quadratic forms: recognising Gram matrices and completing squares."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Atom, Poly, Word, merge, nested
from symcheck.kernel.proofs import POSITIVE
from symcheck.search.prover import denominators, goals, pieces, preparing
from symcheck.search.prover.context import Context, Piece
from symcheck.search.prover.rewriting import inverted
from symcheck.search.prover.spelling import term_of
from symcheck.terms.symbols import ONE, SCALAR, Shape
from symcheck.terms.term import Term


def divided(ctx: Context, poly: Poly, divisor: Poly, shape: Shape = SCALAR) -> Poly | None:
    """The q of this shape with `poly = divisor q`, by long division."""
    if not divisor.terms:
        return None
    order = ctx.rewriter.order
    parts: list[Poly] = []
    scalars, word = lead = order.lead(divisor)
    for _ in range(60):
        if not poly.terms:
            return Poly.sum(shape, parts)
        top = order.lead(poly)
        left = merge(top[0], inverted(scalars)) if top[0] else merge(inverted(scalars)[:1], inverted(scalars)[1:])
        tail = top[1][len(word) :]
        fits = products.spell(tail).shape == shape if tail else shape[0] is shape[1]
        if top[1][: len(word)] != word or not fits or any(e < 0 and not ctx.nf.is_nonzero(atom) for atom, e in left):
            return None
        parts.append(Poly(shape, {(left, tail): Fraction(poly.terms[top]) / divisor.terms[lead]}))
        poly = ctx.rewriter.normal(poly - products.multiply(ctx.nf, divisor, parts[-1]))
    return None


def as_gram_matrix(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """A matrix whose square is a positive multiple of itself, or one that is `B' H B` for a simpler H."""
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
    if ratio and (positive := pieces.shown(ctx, ratio, power - 1, strict=True)) and ctx.may_divide_by(positive.term):
        return pieces.times(ctx, pieces.reciprocal(ctx, positive), gram)
    if ratio and (fact := ctx.use("multiple_of_projection", power - 1, P=term_of(poly), c=term_of(ratio))):
        return ctx.piece(fact)
    rest = ctx.rewriter.normal(poly - gram.poly)
    if not ratio and len(rest.terms) < len(poly.terms) and (below := pieces.shown(ctx, rest, power - 1)):
        return pieces.plus([gram, below])
    ends = {word[-1:] if len(word) > 1 else () for _, word in poly.terms}
    if len(ends) == 1 and (end := ends.pop()):
        size = end[0].shape[0]
        middle = Poly((size, size), {(scalars, word[1:-1]): c for (scalars, word), c in poly.terms.items()})
        if len({word[0] for _, word in poly.terms}) == 1 and all(word[0].shape[1] is size for _, word in poly.terms):
            outer = products.spell(end)
            sign = 1 if products.product(nf, products.transpose(nf, outer), middle, outer) == poly else -1
            return (inner := pieces.shown(ctx, middle.times(sign), power)) and pieces.sandwich(ctx, inner, outer)
    return None


def without_inverse(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """`G = B' (M' G M) B` for an inverse B of M, where `M' G M` is free of B."""
    nf = ctx.nf
    for atom in dict.fromkeys(poly.atoms()) if poly.shape != SCALAR else ():
        if atom.op == "pinv" and atom.shape == poly.shape:
            m, inverse = atom.args[0], Poly.of(atom)
            if ctx.rewriter.normal(products.multiply(nf, m, inverse)).constant == 1:
                preparing.complete(ctx, moved := products.product(nf, products.transpose(nf, m), poly, m), power)
                moved = ctx.rewriter.normal(moved)
                if atom not in moved.atoms() and (inner := pieces.shown(ctx, moved, power)):
                    result = pieces.sandwich(ctx, inner, inverse)
                    preparing.complete(ctx, result.poly - poly, power)
                    return result
    return None


class Quadratic(NamedTuple):
    """`x' Q x + b' x + x' b + c`, under a trace if the whole is a scalar."""

    x: Poly
    Q: Poly
    b: Poly
    c: Poly


def quadratic(ctx: Context, poly: Poly, x: Atom) -> Quadratic | None:
    """The polynomial as a quadratic in a scalar atom or in a letter, if it is one."""
    nf, X = ctx.nf, Poly.of(x)
    turned = next(products.transpose(nf, X).atoms())
    rows = x.shape[0]
    squares: list[Poly] = []
    crosses: list[Poly] = []

    def holds(atoms: Word) -> bool:
        return any(inner in (x, turned) for inner in nested(atoms))

    def spelt(word: Word) -> Poly:
        return products.spell(word, None if word else (rows, rows))

    def ending_in_x(word: Word) -> Iterator[Poly]:
        """Each M with `tr(word) = tr(M x)`."""
        for i, letter in enumerate(word):
            if letter is x:
                yield spelt(word[i + 1 :] + word[:i])
            elif letter is turned:
                yield products.transpose(nf, spelt(word[i + 1 :] + word[:i]))

    for (scalars, word), c in poly.terms.items():
        inside = [atom for atom, exponent in scalars if holds((atom,)) for _ in range(abs(exponent))]
        outer = products.scalar(tuple(pair for pair in scalars if not holds((pair[0],))), c)
        if not inside and not holds(word):
            continue
        if x.shape == SCALAR:
            if poly.shape != SCALAR or len(inside) > 2 or any(atom is not x for atom in inside) or dict(scalars)[x] < 0:
                return None
            (squares if len(inside) == 2 else crosses).append(
                outer if len(inside) == 2 else outer.times(Fraction(1, 2))
            )
        elif poly.shape != SCALAR:
            if inside:
                return None
            if word[-1] is x and word[0] is turned and len(word) > 1 and not holds(word[1:-1]):
                squares.append(products.multiply(nf, outer, spelt(word[1:-1])))
            elif word[0] is turned and not holds(word[1:]):
                crosses.append(products.multiply(nf, outer, spelt(word[1:])))
        else:
            if len(inside) > 2 or any(atom.op != "trace" for atom in inside):
                return None
            forms = [list(ending_in_x(atom.args)) for atom in inside]
            if not all(forms):
                return None
            if len(forms) == 2 and x.shape[1] is ONE:
                squares.append(products.product(nf, outer, products.transpose(nf, forms[0][0]), forms[1][0]))
            elif not holds(tuple(forms[0][0].atoms())):
                crosses.append(products.multiply(nf, outer, products.transpose(nf, forms[0][0])).times(Fraction(1, 2)))
            else:
                heads = [
                    (letters, k) for form in forms[0] for (_, letters), k in form.terms.items() if letters[0] is turned
                ]
                if not heads:
                    return None
                squares.append(products.multiply(nf, outer, spelt(heads[0][0][1:]).times(heads[0][1])))
    if (
        not squares
        or any(part.shape != (rows, rows) for part in squares)
        or any(part.shape != x.shape for part in crosses)
    ):
        return None
    Q, b = Poly.sum((rows, rows), squares), Poly.sum(x.shape, crosses)
    Q = (Q + products.transpose(nf, Q)).times(Fraction(1, 2))
    cross = products.multiply(nf, products.transpose(nf, b), X)
    varying = products.product(nf, products.transpose(nf, X), Q, X) + cross + products.transpose(nf, cross)
    if poly.shape != SCALAR and varying.shape != poly.shape:
        return None
    rest = poly - (products.trace(nf, varying) if poly.shape == SCALAR else varying)
    return None if any(holds((atom,)) for part in (Q, b, rest) for atom in part.atoms()) else Quadratic(X, Q, b, rest)


def _unknowns(ctx: Context, poly: Poly) -> list[Atom]:
    """What the polynomial could be a quadratic in: the variables of optima first, then vectors."""
    letters = [x for atom in poly.atoms() for x in (atom.args if atom.op == "trace" else (atom,))]
    letters = [x for x in letters if x.op not in ("shift", "ones", "eigvecs")] + [
        atom for atom in poly.atoms() if atom.op == "trace"
    ]
    letters += [x for atom in list(letters) if atom.shape != SCALAR for x in products.flip(ctx.nf, atom).atoms()]
    wanted = {term.data for term in ctx.unknowns}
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


def _hinted(ctx: Context, form: Quadratic) -> Iterator[Poly]:
    for point in reversed(ctx.search.points):
        for candidate in (point, point.T):
            if candidate.shape == form.x.shape and candidate.free.isdisjoint(term.data for term in ctx.unknowns):
                yield ctx.nf(candidate)


def centres(ctx: Context, form: Quadratic) -> Iterator[Poly]:
    """Points y that may have `Q y + b = 0`."""
    nf, shape = ctx.nf, form.x.shape
    b = ctx.rewriter.normal(form.b).times(-1)
    if (exact := divided(ctx, b, ctx.rewriter.normal(form.Q), shape)) is not None:
        yield exact
    yield from _hinted(ctx, form)
    yield products.multiply(nf, functions.pinv(nf, form.Q), b)


def completed(ctx: Context, poly: Poly, strict: bool, power: int) -> Piece | None:
    """`(x - y)' Q (x - y)` plus a rest without x."""
    nf, attempts = ctx.nf, 0
    if len(poly.terms) > 60 or (power < 2 and any(x.op == "diag" for x in nested(poly.atoms()))):
        return None
    for x in _unknowns(ctx, poly):
        if not (form := quadratic(ctx, poly, x)):
            continue
        if (attempts := attempts + 1) > 1 + power:
            break
        bare = not form.b.terms and form.Q.shape == SCALAR
        if not (middle := pieces.shown(ctx, form.Q, power - bare)):
            continue
        ctx.search.tried["completing the square"] = None
        for centre in _hinted(ctx, form) if not strict else ():  # the constraints may make up the balance
            square = pieces.traced(ctx, pieces.sandwich(ctx, middle, form.x - centre))
            if denominators.zero(ctx, poly - square.poly) is not None if poly.shape == SCALAR else False:
                return square
        for centre in centres(ctx, form):
            balance = goals.prove(
                ctx, Term("eq", term_of(products.multiply(nf, form.Q, centre)), term_of(form.b.times(-1))), power
            )
            if not balance:
                continue
            ctx.learn(balance)
            square = pieces.sandwich(ctx, middle, form.x - centre)
            square = pieces.traced(ctx, square) if poly.shape == SCALAR else square
            left = ctx.rewriter.normal(poly - square.poly)
            if denominators.zero(ctx, left) is not None and not strict:
                return square
            if (rest := pieces.shown(ctx, left, power, strict)) and (not strict or rest.level == POSITIVE):
                return pieces.plus([square, rest])
            break
    return None
