"""Symbols, and the integer polynomials in them that serve as sizes and indices.

Both are interned: equal ones are the same object, so `is`, `==` and hashing are all immediate.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, Self, final
from weakref import WeakValueDictionary

# "integer" is a bound variable, whose range stands in its binder; "iid" is a family of random variables.
Kind = Literal["real", "dimension", "index", "integer", "random", "iid"]


class Frozen:
    """Interned objects are shared, so none may change. Each is filled in as a draft with the same fields."""

    __slots__ = ()

    @classmethod
    def of_draft(cls, draft: object) -> Self:
        draft.__class__ = cls
        return draft  # type: ignore[return-value]

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")


class _SizeFields:
    __slots__ = ("parts", "symbols", "constant", "symbol", "__weakref__")
    parts: tuple[tuple[tuple[Symbol, ...], int], ...]
    symbols: frozenset[Symbol]
    constant: int | None  # the value, if it is a plain integer
    symbol: Symbol | None  # if it is a plain symbol


@final
class Size(_SizeFields, Frozen):
    """A polynomial with integer coefficients in integer symbols, such as `m n + 1`."""

    __slots__ = ()
    _known: WeakValueDictionary[Any, Size] = WeakValueDictionary()

    def __new__(cls, parts: Iterable[tuple[tuple[Symbol, ...], int]]) -> Size:
        total: dict[tuple[Symbol, ...], int] = {}
        for product, factor in parts:
            total[product] = total.get(product, 0) + factor
        key = tuple(sorted(((p, c) for p, c in total.items() if c), key=lambda part: (not part[0], part[0])))
        if (self := cls._known.get(key)) is None:
            draft = _SizeFields()
            draft.parts, draft.symbols = key, frozenset(symbol for product, _ in key for symbol in product)
            draft.constant = None if draft.symbols else total.get((), 0)
            draft.symbol = next((symbol for symbol in draft.symbols if key == (((symbol,), 1),)), None)
            cls._known[key] = self = cls.of_draft(draft)
        return self

    @staticmethod
    def of(value: Size | Symbol | int) -> Size:
        return value if isinstance(value, Size) else _single(value)

    def __add__(self, other: Size | int) -> Size:
        return _sum(self, other, 1)

    def __neg__(self) -> Size:
        return _sum(ZERO, self, -1)

    def __sub__(self, other: Size | int) -> Size:
        return _sum(self, other, -1)

    def __mul__(self, other: Size | int) -> Size:
        return _product(self, other)

    def replace(self, values: Mapping[Symbol, Size]) -> Size:
        if self.symbols.isdisjoint(values):
            return self
        if self.symbol:
            return values[self.symbol]
        total = ZERO
        for product, factor in self.parts:
            part = Size.of(factor)
            for symbol in product:
                part *= values.get(symbol) or Size.of(symbol)
            total += part
        return total

    def value(self, lookup: Callable[[Symbol], int]) -> int:
        total = 0
        for product, factor in self.parts:
            for symbol in product:
                factor *= lookup(symbol)
            total += factor
        return total

    def __str__(self) -> str:
        text = ""
        for product, factor in sorted(self.parts, key=lambda part: (not part[0], part[1] < 0)):
            words = [symbol.name for symbol in product]
            if abs(factor) != 1 or not product:
                words.insert(0, str(abs(factor)))
            text += (" - " if factor < 0 else " + ") + " ".join(words)
        return text[3:] if text[1:2] == "+" else "-" + text[3:] if text else "0"

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return Size, (self.parts,)


@lru_cache(maxsize=4096)
def _single(value: Symbol | int) -> Size:
    return Size([((), int(value)) if isinstance(value, int) else ((value,), 1)])


@lru_cache(maxsize=16384)
def _sum(a: Size, b: Size | int, sign: int) -> Size:
    return Size(a.parts + tuple((product, sign * factor) for product, factor in Size.of(b).parts))


@lru_cache(maxsize=4096)
def _product(a: Size, b: Size | int) -> Size:
    return Size((tuple(sorted(p + q)), c * d) for p, c in a.parts for q, d in Size.of(b).parts)


ZERO, ONE = Size.of(0), Size.of(1)
Shape = tuple[Size, Size]
SCALAR: Shape = (ONE, ONE)


class _SymbolFields:
    __slots__ = (
        *("name", "shape", "kind", "properties", "bounds", "serial", "takes"),
        *("needs", "order", "is_integer", "is_random", "is_family", "is_function", "__weakref__"),
    )
    name: str
    shape: Shape
    kind: Kind
    properties: tuple[str, ...]
    bounds: tuple[Size, Size] | None
    serial: int
    takes: tuple[Shape, ...]
    needs: frozenset[Symbol]  # the integer symbols that its declaration rests on
    order: str  # a sort key that does not depend on hashing
    is_integer: bool
    is_random: bool
    is_family: bool
    is_function: bool


class Symbol(_SymbolFields, Frozen):
    """A declared or bound name. `serial` tells apart symbols of one name, and is small and local to a section.

    `bounds` is the range of an index, or that of a family's members (then `shape` is a member's).
    An unknown function `takes` arguments of these shapes; `shape` and `properties` are then those of its values.
    """

    __slots__ = ()
    _known: WeakValueDictionary[Any, Symbol] = WeakValueDictionary()

    def __new__(
        cls,
        name: str,
        shape: Shape = SCALAR,
        kind: Kind = "real",
        properties: tuple[str, ...] = (),
        bounds: tuple[Size, Size] | None = None,
        serial: int = 0,
        takes: tuple[Shape, ...] = (),
    ) -> Symbol:
        key = (name, shape, kind, properties, bounds, serial)
        if (self := cls._known.get((key, takes))) is None:
            draft = _SymbolFields()
            draft.name, draft.shape, draft.kind, draft.properties, draft.bounds, draft.serial = key
            direct = [symbol for sizes in (shape, bounds or (), *takes) for size in sizes for symbol in size.symbols]
            draft.needs = frozenset(direct).union(*(symbol.needs for symbol in direct))
            draft.takes, draft.order = takes, repr(key + takes)
            draft.is_integer, draft.is_random = kind in ("dimension", "index", "integer"), kind in ("random", "iid")
            draft.is_family, draft.is_function = bounds is not None and not draft.is_integer, bool(takes)
            cls._known[key, takes] = self = cls.of_draft(draft)
        return self

    @property
    def range(self) -> tuple[Size, Size]:
        """The bounds of an index or a family."""
        assert self.bounds is not None
        return self.bounds

    @property
    def is_single(self) -> bool:
        """Whether it stands for one value, and so needs neither an index nor arguments."""
        return not self.is_family and not self.is_function

    def resized(self, values: Mapping[Symbol, Size]) -> Symbol:
        if self.needs.isdisjoint(values):
            return self

        def both(sizes: Shape) -> Shape:
            return sizes[0].replace(values), sizes[1].replace(values)

        bounds, takes = self.bounds and both(self.bounds), tuple(map(both, self.takes))
        return Symbol(self.name, both(self.shape), self.kind, self.properties, bounds, self.serial, takes)

    def fresh(self, taken: Collection[Symbol]) -> Symbol:
        """This symbol, or else its first twin, whose name and serial none of `taken` has."""
        used = {symbol.serial for symbol in taken if symbol.name == self.name}
        serial = next(serial for serial in range(self.serial, self.serial + len(used) + 1) if serial not in used)
        return Symbol(self.name, self.shape, self.kind, self.properties, self.bounds, serial, self.takes)

    def __lt__(self, other: Symbol) -> bool:
        return self.order < other.order

    def __repr__(self) -> str:
        return self.name + (f"#{self.serial}" if self.serial else "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Symbol, (self.name, self.shape, self.kind, self.properties, self.bounds, self.serial, self.takes)
