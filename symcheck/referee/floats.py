"""Terms in floating point, to tell quickly which proof or counterexample is worth seeking. It gives no verdict.

A value has four axes: trials side by side, outcomes, rows and columns. A family has its members in front of these.
All operations are analytic, so an imaginary step gives their derivatives without cancellation.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.terms.shapes import selection
from symcheck.terms.symbols import SCALAR, Size, Symbol
from symcheck.terms.term import Term
from symcheck.work import is_used_up, meter

Array = NDArray[Any]
_UNITS = 10  # of work, for one operation
_STEP = 1e-4
_MOST_TERMS = 40  # of a range
_ILL_CONDITIONED = 1e7


class Undefined(Exception):
    """The term has no value here, or none that is worth the time."""


_selection = lru_cache(maxsize=1024)(selection)


@lru_cache(maxsize=256)
def _scalar(value: float) -> Array:
    return np.full((1, 1, 1, 1), float(value))


def _constant(value: Any) -> Array:
    return np.asarray(value, float)[None, None] if isinstance(value, np.ndarray) else _scalar(value)


def _flipped(a: Array) -> Array:
    return a.swapaxes(-1, -2)


def _mean(a: Array) -> Array:
    return np.asarray(a.mean(axis=1, keepdims=True))


def _covariance(a: Array, b: Array) -> Array:
    return _mean((a - _mean(a)) @ _flipped(b - _mean(b)))


def _inverse(a: Array) -> Array:
    inverse = np.linalg.inv(a)
    if np.abs(inverse).max() * np.abs(a).max() > _ILL_CONDITIONED:
        raise Undefined
    return inverse


def _root(a: Array) -> Array:
    """The iteration of Denman and Beavers."""
    root, inverse = a, _constant(np.eye(a.shape[-1]))
    for _ in range(9):
        root, inverse = (root + _inverse(inverse)) / 2, (inverse + _inverse(root)) / 2
    return root


def _kron(a: Array, b: Array) -> Array:
    product = a[..., :, None, :, None] * b[..., None, :, None, :]
    return np.reshape(product, (*product.shape[:2], a.shape[2] * b.shape[2], -1))


def _diag(a: Array) -> Array:
    return a * np.eye(max(a.shape[2:])) if 1 in a.shape[2:] else np.diagonal(a, 0, 2, 3)[..., None]


def _joined(parts: list[Array], axis: int) -> Array:
    front = np.broadcast_shapes(*(part.shape[:2] for part in parts))
    return np.concatenate([np.broadcast_to(part, front + part.shape[2:]) for part in parts], axis)


_OPERATIONS: dict[str, Callable[..., Array]] = {
    "add": np.add,
    "sub": np.subtract,
    "neg": np.negative,
    "div": np.divide,
    "hadamard": np.multiply,
    **{op: getattr(np, op) for op in ("sqrt", "exp", "log", "sin", "cos", "tan")},
    "abs": lambda a: a * np.sign(a.real),
    "transpose": _flipped,
    "tr": lambda a: np.trace(a, 0, 2, 3)[..., None, None],
    "det": lambda a: np.linalg.det(a)[..., None, None],
    "norm": lambda a: np.sqrt((a * a).sum(axis=(2, 3), keepdims=True)),
    "rank": lambda a: np.linalg.matrix_rank(a.real)[..., None, None] * 1.0,
    "inv": _inverse,
    "sqrtm": _root,
    "kron": _kron,
    "vec": lambda a: _flipped(a).reshape(*a.shape[:2], -1, 1),
    "diag": _diag,
    "E": _mean,
    "Var": lambda a: _covariance(a, a),
    "Cov": _covariance,
    "Corr": lambda a, b: _covariance(a, b) / np.sqrt(_covariance(a, a) * _covariance(b, b)),
    "pi": lambda: _constant(np.pi),
}


class Point:
    """Values for all symbols. It remembers each subterm's value, so an edited term costs little."""

    def __init__(self, integers: Mapping[Symbol, int], values: Mapping[Symbol, Array]) -> None:
        self.integers, self.values = integers, values
        self._known: dict[Term, Array] = {}
        self._sizes: dict[Size, int] = {}
        self._inner: dict[tuple[Symbol, int], Point] = {}
        self._outer: tuple[Point, Symbol] | None = None  # the point that it differs from in one symbol

    def size(self, size: Size | None) -> int:
        assert size is not None
        if (known := self._sizes.get(size)) is None:
            known = self._sizes[size] = size.value(self.integers.__getitem__)
        return known

    def each(self, binder: Term) -> list[Point]:
        (index,), (first, last) = binder.bound, (self.size(end.size) for end in binder.args[1:])
        if not -1 <= last - first < _MOST_TERMS:
            raise Undefined
        for value in range(first, last + 1):
            if (index, value) not in self._inner:
                inner = self._inner[index, value] = Point({**self.integers, index: value}, self.values)
                inner._outer = self, index
        return [self._inner[index, value] for value in range(first, last + 1)]

    def value(self, term: Term) -> Array:
        if (known := self._known.get(term)) is None:
            is_outer = self._outer is not None and self._outer[1] not in term.free
            known = self._known[term] = (
                self._outer[0].value(term) if self._outer and is_outer else self._worked_out(term)
            )
        return known

    def _worked_out(self, term: Term) -> Array:
        op, args = term.op, term.args
        meter.spent += _UNITS
        if is_used_up():
            raise Undefined
        if term.size is not None:
            return _constant(self.size(term.size))
        if op in _OPERATIONS:
            return _OPERATIONS[op](*map(self.value, args))
        if op == "mul":
            a, b = map(self.value, args)
            return a * b if SCALAR in (args[0].shape, args[1].shape) else a @ b
        if op == "var":
            return self.values[term.symbol]
        if op == "member":
            return np.asarray(self.values[term.symbol][self.position(term)])
        if op == "num":
            return _constant(float(term.digits))
        if op == "pow":
            return self._power(*args)
        if op in ("grad", "diff"):
            return self._derivative(term)
        if op == "part":
            return self._part(term)
        if op == "block":
            cells = iter(map(self.value, args))
            return _joined([_joined([next(cells) for _ in range(count)], 3) for count in term.row_lengths], 2)
        rows, columns = map(self.size, term.shape)
        if not 0 < rows * columns < 1000:
            raise Undefined
        if op in ("sum", "prod"):
            start = _constant(np.zeros((rows, columns)) if op == "sum" else 1)
            return reduce(np.add if op == "sum" else np.multiply, (at.value(args[0]) for at in self.each(term)), start)
        if op in ("identity", "zeros", "ones"):
            return _constant(np.eye(rows) if op == "identity" else getattr(np, op)((rows, columns)))
        raise Undefined

    def position(self, member: Term) -> int:
        assert member.symbol.bounds
        position = self.size(member.args[0].size) - self.size(member.symbol.bounds[0])
        if not 0 <= position < len(self.values[member.symbol]):
            raise Undefined
        return position

    def _power(self, base: Term, exponent: Term) -> Array:
        a = self.value(base)
        if exponent.size is None:
            return np.asarray(a ** self.value(exponent))
        power = self.size(exponent.size)
        if base.shape == SCALAR:
            return a**power
        return np.linalg.matrix_power(_inverse(a) if power < 0 else a, abs(power))

    def _part(self, term: Term) -> Array:
        whole = self.value(term.args[0])
        (top, rows), (left, columns) = ((self.size(a) - 1, self.size(b)) for a, b in _selection(*term.args))
        if min(top, left) < 0 or top + rows > whole.shape[2] or left + columns > whole.shape[3]:
            raise Undefined
        return whole[..., top : top + rows, left : left + columns]

    def _derivative(self, term: Term) -> Array:
        body, variable = term.args
        symbol, rows, columns = variable.symbol, *map(self.size, variable.shape)
        member = (self.position(variable),) if variable.op == "member" else ()

        def slope(row: int, column: int) -> Array:
            ends = []
            for step in (_STEP, -_STEP):
                moved = self.values[symbol].copy()
                moved[member][..., row, column] += step
                point = Point(self.integers, {**self.values, symbol: moved})
                point._outer = self, symbol
                ends.append(point.value(body))
            return np.asarray((ends[0] - ends[1]) / (2 * _STEP))

        return _joined([_joined([slope(row, column) for column in range(columns)], 3) for row in range(rows)], 2)

    def sides(self, statement: Term) -> list[tuple[str, Array, Array]]:
        """The comparisons that make up a statement."""
        if statement.op == "and":
            return [pair for part in statement.args for pair in self.sides(part)]
        if statement.op == "forall":
            return [pair for at in self.each(statement) for pair in at.sides(statement.args[0])]
        a = self.value(statement.args[0])
        if statement.op != "is":
            return [(statement.op, a, self.value(statement.args[1]))]
        if statement.property_name in ("orthonormal", "unit"):
            return [("eq", _flipped(a) @ a, _constant(np.eye(a.shape[3])))]
        return [("eq", a, a * np.eye(a.shape[3]) if statement.property_name == "diagonal" else _flipped(a))]
