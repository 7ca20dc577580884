"""The symbols of one step: the shape of each, which are random, and which are entries or members of another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from symcheck.referee.expressions import Expr, Unsupported, letters, name, spelt, substituted, walk
from symcheck.referee.guesses import Guess
from symcheck.referee.sizes import Unifier, dimension, index_symbol, size_of
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size, Symbol
from symcheck.terms.term import Term, integer, var


class Span(NamedTuple):
    """The values of an index."""

    first: Size
    last: Size


class Variant(NamedTuple):
    """Choices of reading that the shapes leave open."""

    by_rows: bool = False  # `x_i` is a row of `X` rather than a column, and `x_ij` is in `x_j` rather than in `x_i`
    spare: str = ""  # this size, which the page does not state,
    size: str = ""  # is this number of the page


PLAIN, BY_ROWS = Variant(), Variant(by_rows=True)


@dataclass(eq=False)
class Unknown:
    """A name, a family, or the value of an unknown function."""

    atom: Expr
    text: str
    guess: Guess
    shape: Shape
    lengths: list[Size]  # one for each index
    first: int = 1
    is_random: bool = False
    whole: Callable[[Sequence[Term]], Term] | None = None  # gives it as a part of another unknown
    reaches: list[tuple[int, Span]] = field(default_factory=list)  # the values that each index takes


class Unknowns:
    def __init__(self, variant: Variant) -> None:
        self.sizes = Unifier()
        self.variant = variant
        self.known: dict[str, Unknown] = {}
        self.dimensions: set[str] = set()
        self.spare: set[str] = set()  # the names that are made up for other sizes
        self.has_slices = False
        self.has_doubtful_parts = False  # such as `x_i`, which is a column of `X` only if the blocks of that add up

    def find(self, atom: Expr, indices: Sequence[Expr], guess: Guess, spans: Mapping[str, Span]) -> Unknown:
        text = _family_name(atom, indices)
        if text not in self.known:
            lengths = [self.sizes.fresh() for _ in indices]
            self.known[text] = Unknown(atom, text, guess, self._shape(guess), lengths)
        unknown = self.known[text]
        if len(indices) > 2 or (len(indices) == 2 and unknown.shape != SCALAR):
            raise Unsupported(f"`{spelt(atom)}` has too many indices")
        if not indices:
            return unknown
        firsts, lasts = ({index_symbol(letter): span[end] for letter, span in spans.items()} for end in (0, 1))
        for position, index in enumerate(indices):
            first = last = size_of(index, spans)
            for _ in spans:
                first, last = first.replace(firsts), last.replace(lasts)
            unknown.reaches.append((position, Span(first, last)))
        return unknown

    def _shape(self, guess: Guess) -> Shape:
        stated = [size_of(size, {}) for size in guess.sizes]
        self.dimensions.update(symbol.name for size in stated for symbol in size.symbols)
        if guess.kind == "scalar":
            return SCALAR
        first = stated[0] if stated else self.sizes.fresh()
        if guess.kind == "matrix":
            return first, stated[1] if stated[1:] else self.sizes.fresh()
        return (first, ONE) if guess.kind == "vector" else (ONE, first)

    def settle(self) -> None:
        """After the last formula."""
        if self.variant.size:
            self.dimensions.add(self.variant.size)
        for unknown in self.known.values():
            # A range that starts late, or ends late, is the likeliest to reach the last member.
            for position, span in sorted(unknown.reaches, key=lambda reach: _earliness(reach[1])):
                self.sizes.unify(unknown.lengths[position], span.last)
                if span.first.constant is not None:
                    unknown.first = min(unknown.first, span.first.constant)
        for unknown in self.known.values():
            if unknown.atom.op == "name" and unknown.first == 1:
                self._attach(unknown)
        taken = {letter for unknown in self.known.values() for letter in letters(unknown.atom)}
        self.spare = self.sizes.close(taken | self.dimensions, {self.variant.spare: self.variant.size})

    def _attach(self, part: Unknown) -> None:
        """`x_i` may be an entry of `x` or a column of `X`, and `x_1` a member of `x_i`."""
        text = part.atom.text
        capital = text[0].upper() + text[1:]
        if not part.lengths:
            self._attach_member(part)
        member = self.known.get(f"{text}_") if part.lengths[1:] else None
        for which, entry in ((1, 0), (0, 1)) if self.variant.by_rows else ((0, 1), (1, 0)):
            if member and self._fit([*member.lengths, *member.shape], [part.lengths[which], part.lengths[entry], ONE]):
                self._join(part, member, partial(self._entry_of_member, member, which, entry))
                self.has_slices = True
                return
        for whole in (self.known[key] for key in (text, capital) if key in self.known and part.lengths):
            if not whole.lengths and self._attach_part(part, whole):
                self.has_doubtful_parts |= text == "sigma"  # some write an entry of `Sigma` as a square
                return

    def _entry(self, whole: Unknown, order: int, at: Sequence[Term]) -> Term:
        return Term("part", self.term(whole, ()), *at[::order])

    def _entry_of_member(self, member: Unknown, which: int, entry: int, at: Sequence[Term]) -> Term:
        return Term("part", self.term(member, [at[which]]), at[entry])

    def _attach_part(self, part: Unknown, whole: Unknown) -> bool:
        if part.shape == SCALAR:
            lengths = part.lengths if part.lengths[1:] else [part.lengths[0], ONE]
            for order in (1, -1):  # `x_ij` may be an entry of the transpose, and `x_i` one of a row
                if self._fit(list(whole.shape), lengths[::order]):
                    self._join(part, whole, partial(self._entry, whole, order))
                    return True
            return False
        if ONE not in part.shape or ONE in whole.shape:
            return False
        is_row = part.shape[0] is ONE
        size, count = part.shape[1 if is_row else 0], part.lengths[0]
        for by_rows in (True,) if is_row else (self.variant.by_rows, not self.variant.by_rows):
            if self._fit(list(whole.shape), [count, size] if by_rows else [size, count]):

                def sliced(at: Sequence[Term], by_rows: bool = by_rows) -> Term:
                    chosen = Term("part", self.term(whole, ()), *((at[0], Term("all"))[:: 1 if by_rows else -1]))
                    return chosen.T if by_rows and not is_row else chosen

                self._join(part, whole, sliced)
                self.has_slices = True
                return True
        self.has_doubtful_parts |= any(len(size.parts) > 1 for size in self.shape(whole.shape))
        return False

    def _attach_member(self, single: Unknown) -> None:
        atom = single.atom
        family = self.known.get(atom.text + "_" * len(atom.args)) if atom.args else None
        if not family or not all(letters(arg) <= self.dimensions for arg in atom.args):
            return
        at = [size_of(arg, {}) for arg in atom.args]
        is_inside = all(size.constant is None or size.constant >= family.first for size in at)
        if is_inside and self._fit(list(single.shape), list(family.shape)):
            self._join(single, family, lambda _: self.term(family, [integer(size) for size in at]))

    def _join(self, part: Unknown, whole: Unknown, term: Callable[[Sequence[Term]], Term]) -> None:
        part.whole = term
        whole.is_random |= part.is_random

    def _fit(self, sizes: list[Size], others: list[Size]) -> bool:
        saved = dict(self.sizes.solved)
        if len(sizes) == len(others) and all(map(self.sizes.unify, sizes, others)):
            return True
        self.sizes.solved = saved
        return False

    def shape(self, shape: Shape) -> Shape:
        return self.sizes.resolved(shape[0]), self.sizes.resolved(shape[1])

    def symbol(self, unknown: Unknown) -> Symbol:
        lengths = [self.sizes.resolved(length) for length in unknown.lengths]
        shape = (lengths[0], lengths[1]) if lengths[1:] else self.shape(unknown.shape)
        bounds = (Size.of(unknown.first), lengths[0]) if len(lengths) == 1 else None
        text = unknown.text.rstrip("_")
        namesakes = [other for other in self.known.values() if other.text.rstrip("_") == text]
        return Symbol(text, shape, "random" if unknown.is_random else "real", (), bounds, namesakes.index(unknown))

    def term(self, unknown: Unknown, at: Sequence[Term]) -> Term:
        if unknown.text in self.dimensions and unknown.shape == SCALAR:
            return var(dimension(unknown.text))
        if unknown.whole:
            return unknown.whole(at)
        symbol = self.symbol(unknown)
        return (
            Term("member", at[0], data=symbol)
            if len(at) == 1
            else Term("part", var(symbol), *at)
            if at
            else var(symbol)
        )

    def with_property(self, unknown: Unknown, word: str) -> Term | None:
        """The statement that an unknown has a property, if its shape allows that."""
        rows, columns = shape = self.shape(unknown.shape)
        fits = {"symmetric": rows is columns, "diagonal": rows is columns, "orthonormal": ONE not in shape}
        if shape == SCALAR or unknown.lengths[1:] or not fits.get(word, word == "unit" and columns is ONE):
            return None
        index = index_symbol("i")
        statement = Term("is", self.term(unknown, [var(index)] if unknown.lengths else []), data=word)
        if not unknown.lengths:
            return statement
        last = self.sizes.resolved(unknown.lengths[0])
        return Term("forall", statement, integer(unknown.first), integer(last), data=(index,))


def _earliness(span: Span) -> tuple[bool, bool, int]:
    constant = span.last.value(lambda _: 0)
    return span.last.constant is not None, span.first.constant is not None, -constant


def _family_name(atom: Expr, indices: Sequence[Expr]) -> str:
    """With a `_` for each index. In an unknown function, the usual letters for an index all count alike."""
    if atom.op == "name":
        return (atom.text if len(indices) >= len(atom.args) and indices else spelt(atom)) + "_" * len(indices)
    is_transparent = all(part.op not in ("opaque", "over") for part in walk(atom))
    holes = {index: name(".:;"[at % 3]) for at, index in enumerate(indices) if is_transparent and index.text in "ijkl"}
    return spelt(substituted(atom, holes)) + "_" * len(indices)
