"""The data of the normal form: rational combinations of monomials.

A monomial is a product of commuting scalar atoms times one word of matrix atoms, its letters.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any, final
from weakref import WeakValueDictionary
from zlib import crc32

from symcheck.terms.symbols import SCALAR, ZERO, Shape, Size, Symbol
from symcheck.terms.term import Term
from symcheck.work import meter

Number = int | Fraction
Word = tuple["Atom", ...]
Scalars = tuple[tuple["Atom", int], ...]  # sorted; only symbols known to be nonzero get negative exponents
Monomial = tuple[Scalars, Word]


class Unsupported(Exception):
    """The normal form cannot express this, or it would be too large."""


@final
class Atom:
    """A letter, or a scalar if its shape is 1 x 1. Interned, so equal atoms are the same object."""

    __slots__ = ("op", "args", "shape", "flipped", "free", "is_random", "height", "key", "__weakref__")
    _known: WeakValueDictionary[Any, Atom] = WeakValueDictionary()
    op: str
    args: tuple[Any, ...]  # polynomials, sizes and symbols; for a trace, the letters
    shape: Shape
    flipped: bool  # it is the transpose of what `op` and `args` say
    free: frozenset[Symbol]
    is_random: bool
    height: int  # the number of bound indices nested in it
    key: tuple[int, int]  # its size and a digest: an order that is the same in every process

    def __new__(cls, op: str, args: tuple[Any, ...], shape: Shape = SCALAR, flipped: bool = False) -> Atom:
        if (self := cls._known.get((op, args, shape, flipped))) is not None:
            return self
        cls._known[op, args, shape, flipped] = self = object.__new__(cls)
        self.op, self.args, self.shape, self.flipped = op, args, shape, flipped
        free, weight, digest = set(shape[0].symbols | shape[1].symbols), 1, [crc32(f"{op}{shape}{flipped}".encode())]
        self.is_random, self.height = False, 0
        for arg in args:
            if isinstance(arg, Atom | Poly):
                free |= arg.free
                weight, self.height = weight + arg.key[0], max(self.height, arg.height)
                digest.append(arg.key[1])
            else:
                free |= (
                    arg.symbols if isinstance(arg, Size) else arg.free if isinstance(arg, Term) else {arg, *arg.needs}
                )
                digest.append(crc32((arg.op if isinstance(arg, Term) else _spelling(arg)).encode()))
            self.is_random |= op != "E" and not isinstance(arg, Size) and arg.is_random
        if op in ("sum", "diag"):  # their arguments are a body and the indices that it binds
            free, self.height = free.difference(args[1:]), self.height + len(args) - 1
        self.free, self.key = frozenset(free), (weight, hash(tuple(digest)))
        return self

    def __repr__(self) -> str:
        return (str(self.args[0]) if self.op == "var" else f"{self.op}{self.args}") + ("'" if self.flipped else "")


def _spelling(arg: Size | Symbol) -> str:
    return repr(arg.parts if isinstance(arg, Size) else arg)


class Poly:
    """Immutable. The empty word stands for the identity matrix."""

    _hash: int | None = None

    def __init__(self, shape: Shape, terms: dict[Monomial, Number]) -> None:
        self.shape, self.terms = shape, {} if ZERO in shape else terms
        meter.spent += 3 * len(terms)

    @staticmethod
    def number(value: Number) -> Poly:
        return Poly(SCALAR, {((), ()): value} if value else {})

    @staticmethod
    def of(atom: Atom) -> Poly:
        return Poly(atom.shape, {(((atom, 1),), ()) if atom.shape == SCALAR else ((), (atom,)): 1})

    @staticmethod
    def sum(shape: Shape, parts: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, Number] = {}
        for part in parts:
            if part.shape != shape:
                raise Unsupported("the shapes differ")
            for monomial, factor in part.terms.items():
                terms[monomial] = terms.get(monomial, 0) + factor
        return Poly(shape, {monomial: factor for monomial, factor in terms.items() if factor})

    def map(self, function: Callable[[Poly], Poly], shape: Shape | None = None) -> Poly:
        """A linear function, from its values on single monomials."""
        return Poly.sum(
            shape or self.shape, (function(Poly(self.shape, {m: 1})).times(c) for m, c in self.terms.items())
        )

    def without(self, atom: Atom) -> Poly:
        """What is left of a monomial without one scalar, or without the letter that is its whole word."""
        ((scalars, word),) = self.terms
        return (
            Poly(SCALAR, {(scalars, ()): 1})
            if word == (atom,)
            else Poly(self.shape, {(merge(scalars, ((atom, -1),)), word): 1})
        )

    def __add__(self, other: Poly) -> Poly:
        return Poly.sum(self.shape, (self, other))

    def __sub__(self, other: Poly) -> Poly:
        return self + other.times(-1)

    def times(self, value: Number) -> Poly:
        if value == 1:
            return self
        return Poly(self.shape, {m: whole(c * value) for m, c in self.terms.items()} if value else {})

    @property
    def constant(self) -> Number | None:
        """The number, if it is a multiple of the identity."""
        return self.terms.get(((), ())) if len(self.terms) == 1 else None if self.terms else 0

    def atoms(self) -> Iterator[Atom]:
        for scalars, word in self.terms:
            yield from (atom for atom, _ in scalars)
            yield from word

    @cached_property
    def free(self) -> frozenset[Symbol]:
        return self.shape[0].symbols.union(self.shape[1].symbols, *(atom.free for atom in self.atoms()))

    @cached_property
    def key(self) -> tuple[int, int]:
        digests = (hash((monomial_key(m), c.numerator + 2, c.denominator)) for m, c in self.terms.items())
        return sum(atom.key[0] for atom in self.atoms()), hash(sum(digests))

    @property
    def height(self) -> int:
        return max((atom.height for atom in self.atoms()), default=0)

    @property
    def is_random(self) -> bool:
        return any(atom.is_random for atom in self.atoms())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.shape == other.shape and self.terms == other.terms

    def __hash__(self) -> int:
        if self._hash is None:
            self._hash = hash(frozenset(self.terms.items()))
        return self._hash

    def __repr__(self) -> str:
        return " + ".join(f"{c}{list(scalars)}{list(word)}" for (scalars, word), c in self.terms.items()) or "0"


def nested(atoms: Iterable[Atom]) -> Iterator[Atom]:
    """The atoms and all those inside them."""
    for atom in atoms:
        yield atom
        for arg in atom.args:
            if isinstance(arg, Poly | Atom):
                yield from nested(arg.atoms() if isinstance(arg, Poly) else (arg,))


def whole(value: Number) -> Number:
    """Plain integers are much faster than fractions."""
    return value.numerator if value.denominator == 1 else value


def word_key(word: Word) -> tuple[Any, ...]:
    return sum(letter.key[0] for letter in word), *(letter.key for letter in word)


def monomial_key(monomial: Monomial) -> tuple[Any, ...]:
    return word_key(monomial[1]), tuple((atom.key, exponent) for atom, exponent in monomial[0])


def merge(a: Scalars, b: Scalars) -> Scalars:
    return _merged(a, b) if a and b else a or b


@lru_cache(maxsize=8192)
def _merged(a: Scalars, b: Scalars) -> Scalars:
    exponents = dict(a)
    for atom, exponent in b:
        exponents[atom] = exponents.get(atom, 0) + exponent
    return tuple(sorted((pair for pair in exponents.items() if pair[1]), key=lambda pair: pair[0].key))
