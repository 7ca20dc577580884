"""Dividing polynomials, and reading one as a quadratic in a letter."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Atom, Poly, Word, merge, nested
from symcheck.prover.core.context import Context
from symcheck.prover.core.rewriting import inverted
from symcheck.terms.symbols import ONE, SCALAR, Shape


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


def hinted(ctx: Context, form: Quadratic) -> Iterator[Poly]:
    for point in reversed(ctx.search.points):
        for candidate in (point, point.T):
            if candidate.shape == form.x.shape and candidate.free.isdisjoint(term.symbol for term in ctx.unknowns):
                yield ctx.nf(candidate)


def centres(ctx: Context, form: Quadratic) -> Iterator[Poly]:
    """Points y that may have `Q y + b = 0`."""
    nf, shape = ctx.nf, form.x.shape
    b = ctx.rewriter.normal(form.b).times(-1)
    if (exact := divided(ctx, b, ctx.rewriter.normal(form.Q), shape)) is not None:
        yield exact
    yield from hinted(ctx, form)
    yield products.multiply(nf, functions.pinv(nf, form.Q), b)
