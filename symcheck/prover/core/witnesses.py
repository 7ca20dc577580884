"""Guessing a value that a statement says to exist. A guess costs nothing but time, since it must then be proved."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symcheck.kernel import products
from symcheck.kernel.polynomials import Poly, Unsupported, Word, nested
from symcheck.prover.core import nearby
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.matching import view
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.entries import total, unit
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, identity, integer, number, substitute, var, zeros


def in_sight(parts: Sequence[Term], unknowns: Sequence[Symbol]) -> list[Term]:
    """The values that the statements speak of, apart from the unknowns. Plain names come first."""
    found = dict.fromkeys(term for part in parts for term in nearby.subterms(part) if term.free.isdisjoint(unknowns))
    values = [term for term in found if term.free and term.op not in ("identity", "zeros")]
    return sorted(values, key=lambda term: term.op not in ("var", "def", "member"))


def solutions(ctx: Context, parts: Sequence[Term], unknowns: Sequence[Symbol]) -> Iterator[dict[Symbol, Term]]:
    """Values that equations give to the unknowns in them, where they are linear."""
    for equation in (found for part in parts for found in _equations(part)):
        inside = [symbol for symbol in unknowns if symbol in equation.free]
        gap = equation.args[0] - equation.args[1]
        try:
            if len(inside) == 1 and not inside[0].is_integer and (value := _isolated(ctx, gap, inside[0])):
                yield {inside[0]: value}
            elif inside and gap.shape[1] is ONE and all(x.shape[1] is ONE and not x.is_integer for x in inside):
                yield from _least_squares(ctx, gap, inside)
        except (Unsupported, ShapeError):
            continue


def _equations(statement: Term) -> Iterator[Term]:
    """One that holds for all values of something is taken where that is zero."""
    if statement.op == "eq":
        yield statement
    elif statement.op == "every" and not any(symbol.is_integer for symbol in statement.bound):
        at_zero = substitute(statement.args[0], {symbol: zeros(symbol.shape) for symbol in statement.bound})
        for part in conjuncts(at_zero.args[1] if at_zero.op == "implies" else at_zero):
            yield from _equations(part)


def _isolated(ctx: Context, gap: Term, symbol: Symbol) -> Term | None:
    """From `L x R = C`, where x is in just one product."""
    for side, other in (gap.args, gap.args[::-1]):
        if side is var(symbol) and symbol not in other.free:
            return other
    poly = ctx.nf(gap)
    holding = [monomial for monomial in poly.terms if symbol in Poly(poly.shape, {monomial: 1}).free]
    if len(holding) != 1:
        return None
    (scalars, word), factor = holding[0], poly.terms[holding[0]]
    rest = term_of((Poly(poly.shape, {holding[0]: factor}) - poly).times(1 / Fraction(factor)))
    places = [i for i, letter in enumerate(word) if symbol in letter.free]
    if len(places) != 1 or word[places[0]].op != "var" or symbol in products.scalar(scalars).free:
        return None
    (place,) = places
    value = multiplied([*_undoing(ctx, word[:place]), rest, *_undoing(ctx, word[place + 1 :])])
    value = value / term_of(products.scalar(scalars)) if scalars else value
    return value.T if word[place].flipped else value


def _undoing(ctx: Context, word: Word) -> list[Term]:
    """The factors that cancel a word: a transpose where that is known to do, else a pseudo-inverse."""

    def inverse(letter: Term) -> Term:
        products_with_transpose = (ctx.nf(letter.T * letter), ctx.nf(letter * letter.T))
        if any(ctx.rewriter.normal(product).constant == 1 for product in products_with_transpose):
            return letter.T
        return letter.args[0] if letter.op == "pinv" else Term("pinv", letter)

    letters = [atom_term(letter) for letter in word]
    if all(letter.shape[0] is letter.shape[1] for letter in letters):
        return [inverse(letter) for letter in reversed(letters)]
    return [inverse(multiplied(letters))]


def _least_squares(ctx: Context, gap: Term, unknowns: list[Symbol]) -> Iterator[dict[Symbol, Term]]:
    """From `A x + B y = c`, by the pseudo-inverse of `[A, B]`."""
    nothing = {symbol: zeros(symbol.shape) for symbol in unknowns}
    at_zero = substitute(gap, nothing)
    slopes = [slope_of(ctx, substitute(gap, {**nothing, symbol: var(symbol)}), symbol) for symbol in unknowns]
    if not all(slopes) or not ctx.nf(at_zero).terms:
        return
    blocks = [slope for slope in slopes if slope]
    whole = Term("pinv", Term("block", *blocks, data=(len(blocks),)) if blocks[1:] else blocks[0]) * -at_zero
    values, start = {}, ONE
    for symbol in unknowns:
        span = Term("span", integer(start), integer(start + symbol.shape[0] - 1))
        values[symbol] = Term("part", whole, span, number(1)) if blocks[1:] else whole
        start += symbol.shape[0]
    yield values


def slope_of(ctx: Context, gap: Term, symbol: Symbol) -> Term | None:
    """The matrix L, if the gap is `L x` plus a constant."""
    size, at_zero = symbol.shape[0], substitute(gap, {symbol: zeros(symbol.shape)})
    slopes = total(size, lambda j: (substitute(gap, {symbol: unit(size, j)}) - at_zero) * unit(size, j).T, gap)
    return None if ctx.nf(gap - at_zero - slopes * var(symbol)).terms else term_of(ctx.nf(slopes))


def named_values(ctx: Context, symbol: Symbol, names: Sequence[Term]) -> Iterator[Term]:
    """The names that fit, then their transposes and inverses."""
    fitting = [name for name in names if (name.size is not None) == symbol.is_integer]
    fitting.sort(key=lambda name: name.op != "var" or name.symbol.properties != symbol.properties)
    yield from (name for name in fitting if name.shape == symbol.shape)
    turned = [name.T for name in fitting if name.shape[::-1] == symbol.shape != SCALAR]
    yield from turned
    for name in turned if symbol.shape[0] is symbol.shape[1] else ():
        if Term("is", name.args[0], data="invertible") in ctx.known:
            yield from (Term("pinv", name.args[0]), Term("pinv", name))


def likely_values(ctx: Context, symbol: Symbol, parts: Sequence[Term], seen: Sequence[Term]) -> Iterator[Term]:
    """What the matrices in sight suggest, and last the plainest values."""
    if symbol.is_integer:
        yield from _indices(ctx, symbol, parts)
        return
    rows, columns = symbol.shape
    for space in (part.args[1] for part in parts if part.op == "inside" and part.args[0] is var(symbol)):
        yield from (space * term for term in seen if term.shape == symbol.shape)
    for term in (term for term in seen if term.shape == symbol.shape and term.op in ("var", "def")):
        if "symmetric" in symbol.properties or "skew" in symbol.properties:
            yield (term - term.T if "skew" in symbol.properties else term + term.T) / number(2)
    yield from (term for term in _spectral(ctx, seen) if term.shape == symbol.shape)
    yield from named_values(ctx, symbol, seen)
    if "subspace" in symbol.properties:
        for term in seen:
            yield from (space for space in (Term("range", term), Term("null", term)) if space.shape == symbol.shape)
    if rows is columns:
        yield identity(rows)
    elif columns is ONE:
        yield from (unit(rows, index) for index in (*ctx.indices, number(1)))
    yield zeros(symbol.shape)


def _indices(ctx: Context, symbol: Symbol, parts: Sequence[Term]) -> Iterator[Term]:
    yield from reversed(ctx.indices)
    for part in map(view, parts):
        if part.op == "le" and var(symbol) in part.args:
            yield from (end for end in part.args if end.size is not None and symbol not in end.free)


def _spectral(ctx: Context, seen: Sequence[Term]) -> Iterator[Term]:
    """The vectors of the eigenvalues and singular values in sight; then the ends of each symmetric spectrum."""
    for term in seen:
        try:
            atoms = [atom for atom in nested(ctx.nf(term).atoms()) if atom.op == "eigval" and nearby.is_closed(atom)]
        except Unsupported:
            continue
        yield from (Term("eigvec", *atom_term(atom).args) for atom in atoms)
        if term.op in ("singval", "norm2"):
            yield Term("leftvec", term.args[0], term.args[1] if term.args[1:] else number(1))
        if term.op == "pair_eigval":
            yield Term("pair_eigvec", *term.args)
    for term in seen:
        if term.op in ("var", "def") and term.shape[0] is term.shape[1] is not ONE and not ctx.nf(term - term.T).terms:
            for end in (number(1), integer(term.shape[0])):
                yield from (Term("eigvec", term, end), Term("eigval", term, end))
