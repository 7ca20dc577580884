"""Terms that are plainly nonnegative, and the signs of atoms."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import reduce

from symcheck.kernel import products
from symcheck.kernel.polynomials import Atom, Number, Poly, Scalars, Word
from symcheck.kernel.proofs import NONNEGATIVE, POSITIVE
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context, NonnegativePiece
from symcheck.prover.core.simplex import solve
from symcheck.terms.symbols import ONE, SCALAR, Size
from symcheck.terms.term import Term, identity, number

UNIT = NonnegativePiece(number(1), products.UNIT, (), POSITIVE)


def constant(value: Number) -> NonnegativePiece:
    return NonnegativePiece(number(value), Poly.number(value), (), POSITIVE if value else NONNEGATIVE)


def times(ctx: Context, *pieces: NonnegativePiece) -> NonnegativePiece:
    """All but one of the pieces must be scalars."""

    def both(a: NonnegativePiece, b: NonnegativePiece) -> NonnegativePiece:
        level = min(a.level, b.level, POSITIVE if a.poly.shape == b.poly.shape else NONNEGATIVE)
        return NonnegativePiece(a.term * b.term, products.multiply(ctx.nf, a.poly, b.poly), a.facts + b.facts, level)

    return reduce(both, [piece for piece in pieces if piece is not UNIT] or [UNIT])


def plus(pieces: Sequence[NonnegativePiece]) -> NonnegativePiece:
    if len(pieces) == 1:
        return pieces[0]
    a, b = plus(pieces[: len(pieces) // 2]), plus(pieces[len(pieces) // 2 :])
    return NonnegativePiece(a.term + b.term, a.poly + b.poly, a.facts + b.facts, max(a.level, b.level))


def sandwich(ctx: Context, middle: NonnegativePiece | None, outer: Poly) -> NonnegativePiece:
    """`outer' middle outer`."""
    term, nf = term_of(outer), ctx.nf
    poly = products.product(nf, products.transpose(nf, outer), middle.poly if middle else products.UNIT, outer)
    return NonnegativePiece(
        term.T * middle.term * term if middle else term.T * term, poly, middle.facts if middle else ()
    )


def traced(ctx: Context, piece: NonnegativePiece) -> NonnegativePiece:
    if piece.poly.shape == SCALAR:
        return piece
    return NonnegativePiece(Term("tr", piece.term), products.trace(ctx.nf, piece.poly), piece.facts)


def unit_matrix(ctx: Context, size: Size) -> NonnegativePiece:
    return UNIT if size is ONE else NonnegativePiece(identity(size), ctx.nf(identity(size)))


def reciprocal(ctx: Context, piece: NonnegativePiece) -> NonnegativePiece:
    return NonnegativePiece(number(1) / piece.term, ctx.nf(number(1) / piece.term), piece.facts, piece.level)


def relation(poly: Poly, strict: bool = False) -> Term:
    if poly.shape != SCALAR:
        return Term("is", term_of(poly), data="psd")
    return Term("gt" if strict else "ge", term_of(poly), number(0))


def shown(ctx: Context, poly: Poly, effort: int, strict: bool = False) -> NonnegativePiece | None:
    """The polynomial as a piece, if its sign can be proved."""
    if poly.shape == SCALAR and (value := poly.constant) is not None:
        return constant(value) if value > 0 or (value == 0 and not strict) else None
    fact = ctx.prove(relation(poly, strict), effort)
    return fact and ctx.piece(fact)


def signed(ctx: Context, poly: Poly, effort: int) -> tuple[int, NonnegativePiece] | None:
    """A sign, and the polynomial times that sign as a piece, strict if it can be."""
    for sign in (1, -1):
        if piece := shown(ctx, poly.times(sign), effort):
            return sign, shown(ctx, poly.times(sign), effort, strict=True) or piece
    return None


def weighted(ctx: Context, found: dict[Poly, NonnegativePiece], poly: Poly, strict: bool) -> NonnegativePiece | None:
    """The polynomial as a sum of multiples of the pieces, each given under its reduced form."""
    table: list[dict[Hashable, Number]] = [dict(reduced.terms.items()) for reduced in found]
    target: dict[Hashable, Number] = dict(poly.terms.items())
    if strict:  # (1 + t) poly is a sum in which the positive pieces weigh at least 1
        for column, piece in zip(table, found.values(), strict=True):
            column |= {"strict": 1} if piece.level == POSITIVE else {}
        table += [dict(poly.times(-1).terms.items()), {"strict": -1}]
        target["strict"] = 1
    if (weights := solve(table, target, ctx.search.tick)) is None:
        return None
    scale = 1 + weights.get(len(found), Fraction(0))
    return plus(
        [times(ctx, constant(weights[i] / scale), piece) for i, piece in enumerate(found.values()) if i in weights]
    )


def _atom_sign(ctx: Context, atom: Atom) -> tuple[int, NonnegativePiece] | None:
    cached = ctx.atom_signs.get(atom)
    if cached and (cached[0] == ctx.stamp or (cached[1] and cached[1][1].level == POSITIVE)):
        return cached[1]
    ctx.atom_signs[atom] = (ctx.stamp, None)
    alone, found = Poly.of(atom), None
    if atom.op == "pinv":
        found = (inner := signed(ctx, atom.args[0], 0)) and (inner[0], reciprocal(ctx, inner[1]))
    else:
        if atom.op in ("norm", "delta", "atleast"):
            found = 1, NonnegativePiece(atom_term(atom), alone)
        elif atom.op == "trace":
            found = next(((1, piece) for piece in trace_pieces(ctx, atom) if piece.poly == alone), None)
        ctx.atom_signs[atom] = (ctx.stamp, found)
        facts = {
            reduced: piece
            for piece in known_signs(ctx)
            if piece.poly.shape == SCALAR
            for reduced in [ctx.rewriter.normal(piece.poly)]
        }
        if any(atom in dict(scalars) for reduced in facts for scalars, _ in reduced.terms):
            facts |= {UNIT.poly: UNIT}
            options = (
                (sign, weighted(ctx, facts, alone.times(sign), strict)) for strict in (True, False) for sign in (1, -1)
            )
            found = next(((sign, piece) for sign, piece in options if piece), found)
        if found and found[1].level < POSITIVE and any(atom in dict(s) for x, _ in ctx.nonzeros for s, _ in x.terms):
            found = found[0], shown(ctx, alone.times(found[0]), 0, strict=True) or found[1]
    ctx.atom_signs[atom] = (ctx.stamp, found)
    return found


def monomial_sign(ctx: Context, scalars: Scalars, strict: bool = False) -> tuple[int, NonnegativePiece] | None:
    """A sign, and the product of the scalars times that sign as a piece."""
    return ctx.cached((scalars, strict), lambda: _monomial_sign(ctx, scalars, strict))


def _monomial_sign(ctx: Context, scalars: Scalars, strict: bool) -> tuple[int, NonnegativePiece] | None:
    sign, parts = 1, []
    for atom, exponent in scalars:
        found = _atom_sign(ctx, atom) if exponent % 2 or strict else None
        if found:
            sign *= found[0] ** abs(exponent)
            parts += [found[1] if exponent > 0 else reciprocal(ctx, found[1])] * abs(exponent)
        elif exponent % 2:
            return None
        elif (
            strict
            and ctx.nf.is_nonzero(atom)
            and (fact := ctx.use("positive_square", a=term_of(products.scalar(((atom, exponent // 2),)))))
        ):
            parts.append(ctx.piece(fact))
        else:
            parts.append(sandwich(ctx, None, products.scalar(((atom, exponent // 2),))))
    return sign, times(ctx, *parts)


def _is_mirror(ctx: Context, left: Word, right: Word) -> bool:
    if len(left) != len(right) or not left:
        return left == right
    mirrored = products.transpose(ctx.nf, products.spell(right))
    return list(mirrored.terms) == [((), left)]


def known_signs(ctx: Context) -> list[NonnegativePiece]:
    """The inequalities, and the squares that the rules rewrite to something else."""
    return ctx.cached("signs", lambda: [*ctx.signs, *_rewritten_squares(ctx)])


def _rewritten_squares(ctx: Context) -> list[NonnegativePiece]:
    found = []
    for rule in ctx.rewriter.rules:
        half, shape = len(rule.word) // 2, rule.equation.poly.shape
        if (
            shape[0] is not shape[1]
            or len(rule.equation.poly.terms) == 1
            or ctx.rewriter.normal(Poly(shape, {(rule.scalars, rule.word): 1})).constant
        ):
            continue
        traces = [atom.args for atom, exponent in rule.scalars if atom.op == "trace" and exponent == 1]
        if not rule.word and all(exponent % 2 == 0 for _, exponent in rule.scalars) and shape == SCALAR:
            found.append(sandwich(ctx, None, products.scalar(tuple((atom, e // 2) for atom, e in rule.scalars))))
        elif half and not rule.scalars and _is_mirror(ctx, rule.word[:half], rule.word[half:]):
            found.append(sandwich(ctx, None, products.spell(rule.word[half:])))
        elif len(rule.scalars) == len(traces) == 1 and not rule.word:
            half = len(traces[0]) // 2
            if _is_mirror(ctx, traces[0][:half], traces[0][half:]):
                found.append(traced(ctx, sandwich(ctx, None, products.spell(traces[0][half:]))))
    return found


def word_pieces(ctx: Context, word: Word, size: Size) -> Iterator[NonnegativePiece]:
    """Pieces `B' P B` that have the word among their monomials."""
    facts = [piece for piece in known_signs(ctx) if piece.poly.shape != SCALAR]
    for cut in range(len(word) // 2 + 1):
        end = len(word) - cut
        if not _is_mirror(ctx, word[:cut], word[end:]):
            break
        middle, inner = word[cut:end], word[end].shape[0] if cut else size
        outer = products.spell(word[end:]) if cut else None
        if not middle:
            yield sandwich(ctx, None, outer) if outer else unit_matrix(ctx, size)
        for fact in facts:
            if fact.poly.shape[0] is inner and any(
                middle == other for form in forms(ctx, fact) for _, other in form.terms
            ):
                yield sandwich(ctx, fact, outer) if outer else fact


def forms(ctx: Context, piece: NonnegativePiece) -> tuple[Poly, Poly]:
    return piece.poly, ctx.rewriter.normal(piece.poly)


def trace_pieces(ctx: Context, atom: Atom) -> Iterator[NonnegativePiece]:
    word = atom.args
    for i in range(1 if word[0].shape[0] is ONE else len(word)):
        yield from (traced(ctx, piece) for piece in word_pieces(ctx, word[i:] + word[:i], word[i].shape[0]))
