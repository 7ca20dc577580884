"""The one node type for expressions and statements. Each operator has a record in `operators` or `functions`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache, reduce
from typing import Any
from weakref import WeakValueDictionary

from symcheck.terms.records import OPERATORS, Operator
from symcheck.terms.shapes import (
    BINDERS,
    CONDITIONALS,
    DERIVATIVES,
    NAMES,
    OVER_OUTCOMES,
    STATEMENTS,
    Data,
    Label,
    ShapeError,
)
from symcheck.terms.symbols import ONE, SCALAR, Frozen, Shape, Size, Symbol

Payload = str | Symbol | Label | Data | tuple[Symbol, ...] | tuple[int, ...] | None


class _Fields:
    __slots__ = ("op", "args", "data", "shape", "size", "free", "ops", "is_random", "depth", "__weakref__")
    op: str
    args: tuple[Term, ...]
    data: Payload
    shape: Shape
    size: Size | None  # its value, if it is an integer polynomial
    free: frozenset[Symbol]  # with those in their declarations. Sort before iterating.
    ops: frozenset[str]  # every operator in it
    is_random: bool  # it depends on the outcome
    depth: int


_PAYLOAD = vars(_Fields)["data"]
_NO_SYMBOLS: frozenset[Symbol] = frozenset()


class Term(_Fields, Frozen):
    """Interned and immutable, and well shaped by construction.

    >>> x = var(Symbol("x"))
    >>> Term("add", x, number(1)) is x + number(1)
    True
    """

    __slots__ = ()
    _known: WeakValueDictionary[Any, Term] = WeakValueDictionary()
    # The payload under its own type, for the operators that have it.
    symbol: Symbol = _PAYLOAD  # "var", "member" and "apply"
    bound: tuple[Symbol, ...] = _PAYLOAD  # the binders
    digits: str = _PAYLOAD  # "num"
    property_name: str = _PAYLOAD  # "is"
    label: Label = _PAYLOAD  # "def"
    table: Data = _PAYLOAD  # "data"
    row_lengths: tuple[int, ...] = _PAYLOAD  # "block"
    places: tuple[int, ...] = _PAYLOAD  # "partial"

    def __new__(cls, op: str, *args: Term, data: Any = None) -> Term:
        key = (op, args, data)
        if (known := cls._known.get(key)) is not None:
            return known
        self = object.__new__(_Fields)
        self.op, self.args, self.data, self.shape = op, args, data, _shape(OPERATORS[op], args, data)
        self.size = _integer_value(op, args, data) if self.shape == SCALAR else None
        free, ops, self.is_random, self.depth = _NO_SYMBOLS, _only(op), False, 1
        for arg in args:  # most terms can share the sets of an argument
            free = arg.free if free <= arg.free else free | arg.free
            ops = arg.ops if ops <= arg.ops else ops | arg.ops
            self.is_random |= arg.is_random
            if arg.depth >= self.depth:
                self.depth = arg.depth + 1
        if op in NAMES:
            free |= {data, *data.needs}
            self.is_random |= data.is_random
        elif op in BINDERS:
            free = free.union(*(symbol.needs for symbol in data)).difference(data)
            if any(not symbol.needs.isdisjoint(data) for symbol in free):
                raise ShapeError("the declaration of another name depends on this bound variable")
        elif op in OVER_OUTCOMES:
            self.is_random = op in CONDITIONALS and args[1].is_random
        self.free, self.ops = free, ops
        cls._known[key] = term = cls.of_draft(self)
        return term

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def name(self) -> str:
        """Of a variable, a family, a function or a definition."""
        return self.label.name if self.op == "def" else self.symbol.name

    @property
    def meant(self) -> Term:
        """What a definition stands for. Any other term means itself."""
        return self.args[0].meant if self.op == "def" else self

    @property
    def is_statement(self) -> bool:
        return self.op in STATEMENTS

    @property
    def T(self) -> Term:
        return Term("transpose", self)

    def __add__(self, other: Term) -> Term:
        return Term("add", self, other)

    def __sub__(self, other: Term) -> Term:
        return Term("sub", self, other)

    def __mul__(self, other: Term) -> Term:
        return Term("mul", self, other)

    def __truediv__(self, other: Term) -> Term:
        return Term("div", self, other)

    def __neg__(self) -> Term:
        return Term("neg", self)

    def with_args(self, args: Iterable[Term]) -> Term:
        return Term(self.op, *args, data=self.data)

    def walk(self) -> Iterator[Term]:
        """Each distinct subterm once, parents first, left to right."""
        seen, stack = set(), [self]
        while stack:
            if (term := stack.pop()) not in seen:
                seen.add(term)
                yield term
                stack.extend(reversed(term.args))

    def __repr__(self) -> str:
        if not self.args:
            return self.op if self.data is None else str(self.data)[:60]
        return f"{self.op}{'' if self.data is None else [self.data]}({', '.join(map(repr, self.args))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.op, self.args, self.data)


# A search makes the same terms again and again, and would let them die in between. A decorator would hide the type.
Term.__new__ = lru_cache(maxsize=8192)(Term.__new__)  # type: ignore[method-assign, assignment]


@cache
def _only(op: str) -> frozenset[str]:
    return frozenset((op,))


def _shape(operator: Operator, args: tuple[Term, ...], data: Payload) -> Shape:
    if not isinstance(data, operator.payload):
        raise ShapeError(f"{operator.name} cannot carry a {type(data).__name__}")
    try:
        return operator.shape(*args) if data is None else operator.shape(*args, data=data)
    except TypeError:
        count = "1 argument" if len(args) == 1 else f"{len(args)} arguments"
        raise ShapeError(f"{operator.name} cannot take {count}") from None


def _unpickle(op: str, args: tuple[Term, ...], data: Any) -> Term:
    return Term(op, *args, data=data)


def _integer_value(op: str, args: tuple[Term, ...], data: Any) -> Size | None:
    if op == "num":
        return Size.of(int(data)) if data.isdigit() and len(data) < 1000 else None
    if op == "var":
        return Size.of(data) if data.is_integer else None
    if op == "def":
        return args[0].size
    if op not in ("add", "sub", "mul", "neg") or (first := args[0].size) is None or (last := args[-1].size) is None:
        return None
    if op == "mul":  # long products are no sizes, and would be slow to expand
        small = len(first.parts) * len(last.parts) <= 64 and all(
            len(product) < 16 and abs(factor) < 10**99 for product, factor in first.parts + last.parts
        )
        return first * last if small else None
    return first + last if op == "add" else first - last if op == "sub" else -first


def var(symbol: Symbol) -> Term:
    return Term("var", data=symbol)


def number(value: int | Fraction) -> Term:
    if value < 0:
        return -number(-value)
    top = Term("num", data=str(value.numerator))
    return top if value.denominator == 1 else top / number(value.denominator)


@lru_cache(maxsize=4096)
def integer(size: Size | Symbol | int) -> Term:
    """The term whose `size` this is."""
    total = None
    for product, factor in sorted(Size.of(size).parts, key=lambda part: part[1] < 0):
        coefficient = [] if abs(factor) == 1 and product else [number(abs(factor))]
        part = reduce(Term.__mul__, [*coefficient, *map(var, product)])
        total = (part if factor > 0 else -part) if total is None else total + part if factor > 0 else total - part
    return total or number(0)


def identity(size: Size) -> Term:
    return number(1) if size is ONE else Term("identity", integer(size))


def zeros(shape: Shape) -> Term:
    return number(0) if shape == (ONE, ONE) else Term("zeros", integer(shape[0]), integer(shape[1]))


def mention(symbol: Symbol) -> Term:
    """A term that names the symbol, as `substitute` needs it. For a family or a function, any one of its values."""
    if symbol.is_function:
        return Term("apply", *map(zeros, symbol.takes), data=symbol)
    return Term("member", number(1), data=symbol) if symbol.is_family else var(symbol)


def conjunction(statements: Iterable[Term]) -> Term:
    parts = tuple(dict.fromkeys(statements))
    return parts[0] if len(parts) == 1 else Term("and", *parts)


def substitute(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Put terms for free symbols, all at once, and capture nothing.

    Bound variables are renamed, and `at` keeps a value out of a derivative or expectation that would take it in.

    Raises `ShapeError` unless each value fits its symbol, and each symbol whose size changes is replaced too.
    A family can be replaced only by a member of another family, whose index is ignored; a function likewise.

    >>> x, y = Symbol("x"), Symbol("y")
    >>> substitute(var(x) - var(y), {x: var(y), y: var(x)}) is var(y) - var(x)
    True
    """
    values = {symbol: value for symbol, value in values.items() if symbol in term.free}
    sizes = {symbol: value.size for symbol, value in values.items() if symbol.is_integer and value.size}
    for symbol, value in values.items():
        wanted = symbol.resized(sizes)
        if value.shape != wanted.shape or (symbol.is_integer and value.size is None):
            raise ShapeError(f"the value for {symbol.name} does not fit it")
        if symbol.is_family and not (value.op == "member" and value.symbol.bounds == wanted.bounds):
            raise ShapeError(f"{symbol.name} is a family")
        if symbol.is_function and not (value.op == "apply" and value.symbol.takes == wanted.takes):
            raise ShapeError(f"{symbol.name} is a function")
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(values):
            return node
        if node not in done:
            done[node] = changed(node)
        return done[node]

    def changed(node: Term) -> Term:
        if node.op in NAMES:
            if (
                node.symbol not in values
                and not node.symbol.is_integer
                and node.symbol.resized(sizes) is not node.symbol
            ):
                raise ShapeError(f"the size of {node.name} would change")
            value = values.get(node.symbol, node)
            return value if node.op == "var" else value.with_args(map(visit, node.args))
        if (captured := _captured(node, values)) is not None:
            others = {symbol: value for symbol, value in values.items() if symbol is not captured}
            taken = node.free.union(*(value.free for value in values.values()))
            held = Symbol(captured.name, values[captured].shape).fresh(taken)
            return Term("at", substitute(node, {**others, captured: var(held)}), values[captured], data=(held,))
        if node.op not in BINDERS:
            return node.with_args(map(visit, node.args))
        inner = {symbol: value for symbol, value in values.items() if symbol in node.free}
        taken = node.free.union(*(value.free for value in inner.values()))
        for symbol in node.bound:
            renamed = symbol.resized({s: v.size for s, v in inner.items() if s.is_integer and v.size}).fresh(taken)
            taken |= {renamed}
            inner[symbol] = var(renamed)
        bound = tuple(inner[symbol].symbol for symbol in node.bound)
        return Term(node.op, *(substitute(arg, inner) for arg in node.args), data=bound)

    return visit(term) if values else term


def _captured(node: Term, values: Mapping[Symbol, Term]) -> Symbol | None:
    """A symbol whose value this node would vary or average, though it does not vary or average the symbol."""
    if node.op not in DERIVATIVES and node.op not in OVER_OUTCOMES:
        return None
    changing = sorted(node.free & values.keys())
    if node.op in OVER_OUTCOMES:
        turned = next((symbol for symbol in changing if values[symbol].is_random and not symbol.is_random), None)
        if turned and node.is_statement:
            raise ShapeError(f"{turned.name} must be a constant here, but its value is random")
        return turned
    old: Symbol = node.args[1].symbol
    new = values.get(old, node.args[1])
    is_variable = new.op == node.args[1].op and new.symbol.kind == "real"
    captured: Symbol | None
    if not is_variable or (new.symbol is not old and new.symbol in node.free and new.symbol not in values):
        captured = old
    else:
        captured = next(
            (symbol for symbol in changing if symbol is not old and new.symbol in values[symbol].free), None
        )
    if captured and (captured.is_family or captured.is_random):
        raise ShapeError(f"the derivative by {old.name} would take in another variable")
    return captured


def replaced(term: Term, new: dict[Term, Term]) -> Term:
    """With these subterms exchanged everywhere, also in definitions. Unlike `substitute`, it renames nothing."""
    found = dict(new)

    def visit(node: Term) -> Term:
        if node not in found:
            found[node] = node.with_args(map(visit, node.args))
        return found[node]

    return visit(term)
