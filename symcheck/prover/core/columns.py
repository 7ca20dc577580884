"""Writing a goal as a sum of plainly nonnegative pieces: which pieces to offer to the linear programme."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from symcheck.kernel import products
from symcheck.kernel.polynomials import Atom, Monomial, Poly, Scalars, merge
from symcheck.prover.core import (
    denominators,
    pieces,
)
from symcheck.prover.core.context import Context, NonnegativePiece
from symcheck.prover.core.rewriting import inverted
from symcheck.terms.symbols import ONE, SCALAR

MOST_COLUMNS = 250  # at each effort


class Factor(NamedTuple):
    """One monomial of a piece, as written or as reduced, with the sign that it has there."""

    piece: NonnegativePiece
    scalars: Scalars
    sign: int
    others: tuple[Scalars, ...]  # the scalars of the rest of the piece


def _factors(ctx: Context, piece: NonnegativePiece, word: tuple[Atom, ...] = ()) -> Iterator[Factor]:
    for form in dict.fromkeys(pieces.forms(ctx, piece)):
        for (scalars, own), factor in form.terms.items():
            if own == word:
                yield Factor(piece, scalars, 1 if factor > 0 else -1, tuple(s for s, _ in form.terms if s != scalars))


def _scalar_facts(ctx: Context, effort: int, traces: bool) -> list[NonnegativePiece]:
    known = pieces.known_signs(ctx)
    facts = [
        piece if piece.poly.shape == SCALAR else pieces.traced(ctx, piece)
        for piece in known
        if traces or piece.poly.shape == SCALAR
    ]
    return facts + [better for piece in facts if effort and (better := _without_denominators(ctx, piece))]


def _without_denominators(ctx: Context, piece: NonnegativePiece) -> NonnegativePiece | None:
    poly = ctx.rewriter.normal(piece.poly)
    if len(poly.terms) < 2 or not any(atom.op == "pinv" and atom.shape == SCALAR for atom in poly.atoms()):
        return None
    scalars = denominators.cleared(ctx, poly).scalars
    divisors = [
        pieces.signed(ctx, atom.args[0], 0) for atom, exponent in scalars if atom.op == "pinv" for _ in range(exponent)
    ]
    return pieces.times(ctx, piece, *(found[1] for found in divisors if found)) if divisors and all(divisors) else None


class Columns:
    """Grown from the goal's monomials: each needs a piece that holds it with its sign, and so on for that piece."""

    def __init__(self, ctx: Context, written: Poly, effort: int, strict: bool) -> None:
        self.ctx, self.effort, self.strict = ctx, effort, strict
        self.goal, self.size = ctx.rewriter.normal(written), written.shape[0]
        key = (effort > 0, self.size is ONE)
        self.facts = ctx.cached(("facts", key), lambda: _scalar_facts(ctx, *key))
        self.factors = ctx.cached(("factors", key), lambda: [f for piece in self.facts for f in _factors(ctx, piece)])
        self.found: dict[Poly, NonnegativePiece] = {}
        self.seen: set[Scalars] = {scalars for poly in (written, self.goal) for scalars, _ in poly.terms}
        self.wanted: list[tuple[Monomial, int]] = [(m, 1 if c > 0 else -1) for m, c in self.goal.terms.items()]
        self.wanted += [(m, sign) for m in written.terms if m not in self.goal.terms for sign in (1, -1)]
        self.asked = set(self.wanted)

    def _add(self, piece: NonnegativePiece) -> None:
        reduced = self.ctx.rewriter.normal(piece.poly)
        if reduced not in self.found or self.found[reduced].level < piece.level:
            self.found[reduced] = piece
        for monomial, factor in reduced.terms.items():
            self.seen.add(monomial[0])
            if (need := (monomial, -1 if factor > 0 else 1)) not in self.asked:
                self.asked.add(need)
                self.wanted.append(need)

    def solve(self) -> NonnegativePiece | None:
        ctx = self.ctx
        if self.size is ONE:
            self.found[pieces.UNIT.poly] = pieces.UNIT
        if self.strict and not self.goal.terms:  # a contradiction may start anywhere
            for piece in self.facts:
                self._add(piece)
        for round_ in range(3 + self.effort):
            if ctx.search.is_impatient:
                break
            wanted, self.wanted, count = self.wanted, [], len(self.found)
            for monomial, sign in wanted:
                ctx.search.tick()
                if len(self.found) < MOST_COLUMNS * (1 + self.effort):
                    for piece in self._around(monomial, sign, self.effort - round_):
                        self._add(piece)
            if round_ == 1 < self.effort and self.size is ONE:
                for piece in self._products():
                    self._add(piece)
            if (not round_ or len(self.found) > count) and (
                total := pieces.weighted(ctx, self.found, self.goal, self.strict)
            ):
                return total
            offered = {(m, c > 0) for reduced in self.found for m, c in reduced.terms.items()}
            if (
                self.effort < 2
                and any((m, c > 0) not in offered for m, c in self.goal.terms.items())
                and not self.ctx.rewriter.rules
            ):
                return None
        return None

    def _around(self, monomial: Monomial, sign: int, freedom: int) -> Iterator[NonnegativePiece]:
        """Pieces that hold the monomial with this sign. The less freedom, the fewer new monomials they may bring."""
        ctx, (scalars, word) = self.ctx, monomial
        plain = Factor(pieces.UNIT, (), 1, ())
        cores = [plain] if self.size is ONE else ctx.cached((word, self.size), lambda: self._cores(word))
        factors = [plain, *self.factors]
        for atom in (atom for atom, _ in scalars if atom.op == "trace"):
            factors += ctx.cached(("traces", atom), partial(self._traces, atom))
        have = dict(scalars)
        for factor in factors:
            if any(have.get(atom, 0) < e and not ctx.nf.is_nonzero(atom) for atom, e in factor.scalars):
                continue
            for core in cores:
                left = merge(merge(scalars, inverted(factor.scalars)), inverted(core.scalars))
                if any(e < 0 and not ctx.nf.is_nonzero(atom) for atom, e in left):
                    continue
                if left and factor.others:
                    anchored = any(not ctx.nf.is_nonzero(atom) for atom, _ in factor.scalars)
                    closing = all(merge(merge(left, core.scalars), other) in self.seen for other in factor.others)
                    if not closing and freedom < (0 if anchored else 2):
                        continue
                if (multiplier := pieces.monomial_sign(ctx, left, self.strict)) and multiplier[
                    0
                ] * factor.sign * core.sign == sign:
                    yield pieces.times(ctx, multiplier[1], factor.piece, core.piece)

    def _traces(self, atom: Atom) -> list[Factor]:
        return [factor for piece in pieces.trace_pieces(self.ctx, atom) for factor in _factors(self.ctx, piece)]

    def _cores(self, word: tuple[Atom, ...]) -> list[Factor]:
        return [
            factor
            for piece in pieces.word_pieces(self.ctx, word, self.size)
            for factor in _factors(self.ctx, piece, word)
        ]

    def _products(self) -> Iterator[NonnegativePiece]:
        """Products of two inequalities, and `c (x + y)^2` and `c (x - y)^2` where `c x^2` and `c y^2` occur."""
        ctx = self.ctx
        near = [
            piece
            for piece in self.facts
            if len(piece.poly.terms) > 1 and not piece.poly.free.isdisjoint(self.goal.free)
        ]
        for a, b in combinations_with_replacement(near[-14:], 2):
            both = pieces.times(ctx, a, b)
            if sum(scalars in self.seen for scalars, _ in ctx.rewriter.normal(both.poly).terms) > 1:
                yield both
        monomials = dict.fromkeys(scalars for poly in (self.goal, *self.found) for scalars, _ in poly.terms)
        for first, second in combinations(list(monomials)[:30], 2):
            shared = tuple((atom, min(e, dict(second)[atom])) for atom, e in first if atom in dict(second))
            rests = [merge(side, inverted(shared)) for side in (first, second)]
            if all(e % 2 == 0 for rest in rests for _, e in rest) and (outer := pieces.monomial_sign(ctx, shared)):
                x, y = (products.scalar(tuple((atom, e // 2) for atom, e in rest)) for rest in rests)
                yield from (
                    pieces.times(ctx, outer[1], pieces.sandwich(ctx, None, x + y.times(sign))) for sign in (1, -1)
                )
