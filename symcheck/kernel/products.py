"""Products, transposes and traces in normal form. What becomes of single words is left to `words`."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING

from symcheck.kernel.polynomials import Atom, Monomial, Number, Poly, Scalars, Unsupported, Word, merge
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size

if TYPE_CHECKING:
    from symcheck.kernel.normal_form import NormalForm

MOST_TERMS = 100_000
MOST_PEELED = 8
SQUARED = frozenset(("norm", "root", "atleast", "delta"))  # scalars whose square is simpler
UNIT = Poly.number(1)


def spell(word: Word, shape: Shape | None = None) -> Poly:
    """A word that is already in normal form. The empty one is 1, unless a shape is given."""
    return Poly(shape or ((word[0].shape[0], word[-1].shape[1]) if word else SCALAR), {((), word): 1})


def scalar(scalars: Scalars, factor: Number = 1) -> Poly:
    return Poly(SCALAR, {(scalars, ()): factor})


def product(nf: NormalForm, *factors: Poly) -> Poly:
    return reduce(partial(multiply, nf), factors, UNIT)


def multiply(nf: NormalForm, a: Poly, b: Poly) -> Poly:
    if a is UNIT or b is UNIT:
        return b if a is UNIT else a
    shape = b.shape if a.shape == SCALAR else a.shape if b.shape == SCALAR else (a.shape[0], b.shape[1])
    if SCALAR not in (a.shape, b.shape) and a.shape[1] is not b.shape[0]:
        raise Unsupported("the shapes do not fit")
    if len(a.terms) * len(b.terms) > MOST_TERMS:
        raise Unsupported(f"it expands to more than {MOST_TERMS:,} terms")
    terms: dict[Monomial, Number] = {}
    for (s, u), x in a.terms.items():
        for (t, w), y in b.terms.items():
            both = merge(s, t) if s and t else s or t
            for (extra, word), z in nf.settle(u + w).terms.items() if u and w else ((((), u or w), 1),):
                monomial = (merge(both, extra) if extra else both, word)
                terms[monomial] = terms.get(monomial, 0) + (x * y if z == 1 else x * y * z)
    result = Poly(shape, terms if all(terms.values()) else {monomial: c for monomial, c in terms.items() if c})
    for scalars, _ in result.terms:
        for atom, exponent in scalars:
            if exponent > 1 and atom.op in SQUARED:
                return result.map(partial(_without_squares, nf))
    return result


def _without_squares(nf: NormalForm, monomial: Poly) -> Poly:
    for atom, exponent in next(iter(monomial.terms))[0]:
        if exponent > 1 and atom.op in SQUARED:
            return multiply(nf, square(nf, atom), monomial.without(atom).without(atom))
    return monomial


def trace(nf: NormalForm, a: Poly) -> Poly:
    if a.shape == SCALAR:
        return a
    parts = (
        multiply(nf, scalar(scalars, c), nf.trace_of(word) if word else nf.integer(a.shape[0]))
        for (scalars, word), c in a.terms.items()
    )
    return Poly.sum(SCALAR, parts)


def transpose(nf: NormalForm, a: Poly) -> Poly:
    shape = a.shape[::-1]
    if shape == SCALAR:
        return a
    parts = (
        product(nf, scalar(scalars, c), *(nf.flip(letter) for letter in reversed(word)))
        if word
        else Poly(shape, {(scalars, word): c})
        for (scalars, word), c in a.terms.items()
    )
    return Poly.sum(shape, parts)


def shift(nf: NormalForm, rows: Size, columns: Size, offset: Size) -> Poly:
    if rows is ONE and columns is ONE:
        return delta(nf, offset)
    if nf.integers.nonnegative(offset - rows) or nf.integers.nonnegative(-offset - columns):
        return Poly((rows, columns), {})
    if rows is columns and offset.constant == 0:
        return spell((), (rows, rows))
    return Poly.of(Atom("shift", (offset,), (rows, columns)))


def basis(nf: NormalForm, size: Size, index: Size) -> Poly:
    return shift(nf, size, ONE, index - 1)


def entry(nf: NormalForm, a: Poly, row: Size, column: Size) -> Poly:
    return product(nf, shift(nf, ONE, a.shape[0], ONE - row), a, basis(nf, a.shape[1], column))


def ones(nf: NormalForm, size: Size) -> Poly:
    return UNIT if size is ONE else Poly.of(Atom("ones", (), (size, ONE)))


def delta(nf: NormalForm, size: Size) -> Poly:
    """1 if `size` is zero, else 0."""
    if nf.integers.nonzero(size):
        return Poly.number(0)
    if nf.integers.nonnegative(size) and nf.integers.nonnegative(-size):
        return UNIT
    return Poly.of(Atom("delta", (size if size.parts[0][1] > 0 else -size,)))


def atleast(nf: NormalForm, size: Size) -> Poly:
    """1 if `size >= 0`, else 0. The atom's size has no small constant: that is split off as deltas."""
    if nf.integers.nonnegative(size) or nf.integers.nonnegative(-size - 1):
        return Poly.number(int(nf.integers.nonnegative(size)))
    if size.parts[0][1] > 0:
        return UNIT - atleast(nf, -size - 1)
    constant = dict(size.parts).get((), 0)
    if 0 < constant <= MOST_PEELED:
        return atleast(nf, size - 1) + delta(nf, size)
    if -MOST_PEELED <= constant < 0:
        return atleast(nf, size + 1) - delta(nf, size + 1)
    return Poly.of(Atom("atleast", (size,)))


def square(nf: NormalForm, a: Atom) -> Poly:
    if a.op == "norm":
        return trace(nf, multiply(nf, transpose(nf, a.args[0]), a.args[0]))
    return a.args[0] if a.op == "root" else Poly.of(a)
