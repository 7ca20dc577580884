"""Every operator of the language, with the rule that gives its shape. A new function starts here.

A rule takes the arguments (and `data`, if it names it) and returns the shape, or raises `ShapeError`.
Statements and the other things that have no value get the shape `NOTHING`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from symcheck.terms.symbols import ONE, SCALAR, ZERO, Shape, Size, Symbol

if TYPE_CHECKING:
    from symcheck.terms.term import Term

NOTHING: Shape = (Size.of(-1), Size.of(-1))
SCALAR_PROPERTIES = ("positive", "nonnegative")
SQUARE_PROPERTIES = (
    "symmetric",
    "skew",
    "diagonal",
    "invertible",
    "orthogonal",
    "psd",
    "pd",
    "idempotent",
    "projection",
)
PROPERTIES = (*SCALAR_PROPERTIES, "nonzero", "unit", "orthonormal", *SQUARE_PROPERTIES)
ORDERS = ("lt", "le", "gt", "ge")
OPTIMA = ("max", "min", "argmax", "argmin")
RANGES = ("sum", "prod", "count", "forall")
BINDERS = (*RANGES, *OPTIMA, "every", "at")
DERIVATIVES = ("grad", "diff")
EXPECTATIONS = ("E", "Var", "Cov", "Corr")
VECTORS = {f"{kind}vec{plural}": kind for kind in ("eig", "left", "right") for plural in ("", "s")}
SCALAR_FUNCTIONS = ("sqrt", "abs", "exp", "log", "sin", "cos", "tan", "acos", "atan")
STATEMENTS = frozenset(
    ("eq", "ne", *ORDERS, "eq_up_to_sign", "approx", "is", "in", "same_set", "and", "or", "implies", "iff", "not")
    + ("forall", "every", "surely", "attained", "finite", "interchangeable")
)


class ShapeError(ValueError):
    """The arguments do not fit the operator."""


class Data(NamedTuple):
    """A table of exact numbers, and the strings that the author wrote in `data(...)`."""

    words: tuple[str, ...]
    rows: tuple[tuple[Fraction, ...], ...]


def describe(shape: Shape) -> str:
    rows, columns = (f"({size})" if " " in str(size) else str(size) for size in shape)
    return "a scalar" if shape == SCALAR else f"{rows} x {columns}"


def _need(condition: object, message: str) -> bool:
    if not condition:
        raise ShapeError(message)
    return True


def _value(a: Term) -> Shape:
    _need(a.shape != NOTHING, "a value is needed here, not a statement or a set")
    return a.shape


def _scalar(*terms: Term) -> Shape:
    for a in terms:
        if _value(a) != SCALAR:
            raise ShapeError(f"a scalar is needed here, but this is {describe(a.shape)}")
    return SCALAR


def _square(a: Term) -> Shape:
    if _value(a)[0] is not a.shape[1]:
        raise ShapeError(f"a square matrix is needed here, but this is {describe(a.shape)}")
    return a.shape


def _column(a: Term) -> Size:
    if _value(a)[1] is not ONE:
        raise ShapeError(f"a column vector is needed here, but this is {describe(a.shape)}")
    return a.shape[0]


def _same(a: Term, b: Term) -> Shape:
    if _value(a) != _value(b):
        raise ShapeError(f"the shapes differ: {describe(a.shape)} and {describe(b.shape)}")
    return a.shape


def _integer(a: Term) -> Size:
    if a.size is None:
        raise ShapeError("an integer is needed here: a whole number, a dimension, an index, or a sum of these")
    return a.size


def _statements(*terms: Term) -> Shape:
    _need(all(a.op in STATEMENTS for a in terms), "a statement is needed here, such as an equation")
    return NOTHING


def _then(shape: Shape, *_checked: object) -> Shape:
    return shape


def _product(a: Term, b: Term) -> Shape:
    if SCALAR in (_value(a), _value(b)):
        return b.shape if a.shape == SCALAR else a.shape
    if a.shape[1] is not b.shape[0]:
        raise ShapeError(f"cannot multiply {describe(a.shape)} by {describe(b.shape)}")
    return a.shape[0], b.shape[1]


def _power(a: Term, exponent: Term) -> Shape:
    return _scalar(exponent) if a.shape == SCALAR else _then(_square(a), _integer(exponent))


def _block(*cells: Term, data: tuple[int, ...]) -> Shape:
    """`data` holds the number of cells in each row."""
    _need(cells and sum(data) == len(cells) and min(data) > 0, "a matrix needs an entry in each row")
    height, widths, start = ZERO, [], 0
    for count in data:
        row, start = cells[start : start + count], start + count
        for cell in row:
            if _value(cell)[0] is not row[0].shape[0]:
                raise ShapeError(
                    f"blocks side by side differ in height: {describe(row[0].shape)} and {describe(cell.shape)}"
                )
        height += row[0].shape[0]
        widths.append(sum((cell.shape[1] for cell in row), ZERO))
        if widths[-1] is not widths[0]:
            raise ShapeError(f"the rows differ in width: {widths[0]} and {widths[-1]}")
    return height, widths[0]


def selection(a: Term, *selectors: Term) -> tuple[tuple[Size, Size], ...]:
    """For a `part`: the first row and the number of rows, then the same for the columns."""
    rows, columns = _value(a)

    def chosen(selector: Term, size: Size) -> tuple[Size, Size]:
        if selector.op == "span":
            first, last = map(_integer, selector.args)
            return first, last - first + 1
        return (ONE, size) if selector.op == "all" else (_integer(selector), ONE)

    if len(selectors) == 2:
        return chosen(selectors[0], rows), chosen(selectors[1], columns)
    if len(selectors) != 1 or ONE not in a.shape:
        raise ShapeError(f"this is {describe(a.shape)}, so it takes two indices")
    return (chosen(selectors[0], rows), (ONE, ONE)) if columns is ONE else ((ONE, ONE), chosen(selectors[0], columns))


def _part(a: Term, *selectors: Term) -> Shape:
    (_, rows), (_, columns) = selection(a, *selectors)
    return rows, columns


def _variable(*, data: Symbol) -> Shape:
    _need(not data.is_family, f"{data.name} is a family, so it needs an index")
    _need(not data.is_integer or data.shape == SCALAR, "an integer is a scalar")
    return data.shape


def _member(index: Term, *, data: Symbol) -> Shape:
    return _then(data.shape, _need(data.is_family, f"{data.name} is not a family"), _integer(index))


def _range(body: Term, first: Term, last: Term, data: tuple[Symbol], shape: Shape) -> Shape:
    (index,) = data
    _need(index.kind == "integer" and index.bounds is None, "a range needs an integer variable")
    _need(index not in first.free | last.free, f"the range of {index.name} cannot depend on it")
    _need(index not in shape[0].symbols | shape[1].symbols, f"the shape of the terms cannot depend on {index.name}")
    return _then(shape, _integer(first), _integer(last))


def _optimum(objective: Term, constraints: tuple[Term, ...], data: tuple[Symbol, ...]) -> Shape:
    _need(data and len(set(data)) == len(data), "an optimum needs distinct variables")
    for symbol in data:
        _need(not symbol.is_family and symbol.kind in ("real", "index"), f"cannot optimise over {symbol.name}")
    return _then(_scalar(objective), _statements(*constraints))


def _optimal_set(a: Term) -> tuple[Shape, ...]:
    _need(a.op in ("argmax", "argmin"), "argmax(...) or argmin(...) is needed here")
    return tuple(symbol.shape for symbol in a.data)


def _fit(left: tuple[Shape, ...], right: tuple[Shape, ...]) -> Shape:
    if left != right:
        raise ShapeError(f"the shapes differ: {', '.join(map(describe, left))} and {', '.join(map(describe, right))}")
    return NOTHING


def _property(a: Term, *, data: str) -> Shape:
    _need(data in PROPERTIES, f"unknown property {data}")
    check: Callable[[Term], object] = _column if data == "unit" else _value
    (_scalar if data in SCALAR_PROPERTIES else _square if data in SQUARE_PROPERTIES else check)(a)
    return NOTHING


def _differentiable(x: Term) -> Shape:
    _need(x.op in ("var", "member") and x.data.kind == "real", "a derivative is taken by a declared real variable")
    return x.shape


def _held(body: Term, value: Term, *, data: tuple[Symbol]) -> Shape:
    (symbol,) = data
    _need(symbol.kind == "real" and not symbol.is_family, f"{symbol.name} cannot be held fixed")
    _need(symbol.shape == _value(value) and symbol not in value.free, f"the value for {symbol.name} does not fit it")
    return _value(body)


def _printed(value: Term, digits: Term) -> Shape:
    """Digits say more than their value, so nothing that equals them may take their place."""
    _need(not digits.free, "the right side of `~=` must be a printed number, vector or matrix")
    return _then(NOTHING, _same(value, digits))


def _basis(size: Size, count: Term | None) -> Shape:
    return size, size if count is None else _integer(count)


def _literal(*, data: str) -> Shape:
    return _then(SCALAR, _need(re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", data), f"bad number {data}"))


Rule = Callable[..., Shape]

# Functions that users call by name.
FUNCTIONS: dict[str, Rule] = {
    **dict.fromkeys(SCALAR_FUNCTIONS, lambda a: _scalar(a)),
    **dict.fromkeys(("tr", "det"), lambda a: _then(SCALAR, _square(a))),
    **dict.fromkeys(("inv", "sqrtm", "adj"), _square),  # adj is the adjugate
    **dict.fromkeys(("rank", "norm"), lambda a: _then(SCALAR, _value(a))),
    "pinv": lambda a: _value(a)[::-1],
    "dot": lambda a, b: _then(SCALAR, _column(a), _same(a, b)),
    "kron": lambda a, b: (_value(a)[0] * _value(b)[0], a.shape[1] * b.shape[1]),
    "vec": lambda a: (_value(a)[0] * a.shape[1], ONE),
    "hadamard": _same,
    # A column or a row becomes a matrix, and a square matrix gives its diagonal.
    "diag": lambda a: (a.shape[0] * a.shape[1],) * 2 if ONE in _value(a) else (_square(a)[0], ONE),
    "eigval": lambda a, k: _then(SCALAR, _square(a), _integer(k)),
    "eigvals": lambda a: (_square(a)[0], ONE),
    "eigvec": lambda a, k: _then((_square(a)[0], ONE), _integer(k)),
    "eigvecs": lambda a, k=None: _basis(_square(a)[0], k),
    "singval": lambda a, k: _then(SCALAR, _value(a), _integer(k)),
    "leftvec": lambda a, k: _then((_value(a)[0], ONE), _integer(k)),
    "rightvec": lambda a, k: _then((_value(a)[1], ONE), _integer(k)),
    "leftvecs": lambda a, k=None: _basis(_value(a)[0], k),  # square, unless k is given
    "rightvecs": lambda a, k=None: _basis(_value(a)[1], k),
    "grad": lambda f, x: _then(_differentiable(x), _scalar(f)),
    "diff": lambda f, t: _then(_value(f), _differentiable(t), _scalar(t)),
    "E": _value,
    "Var": lambda x: (_column(x),) * 2,
    "Cov": lambda x, y: (_column(x), _column(y)),
    "Corr": lambda a, b: _scalar(a, b),
    "mean": lambda a: (_value(a)[1], ONE),
    "cov": lambda a, ddof=None: _then((_value(a)[1],) * 2, ddof and _integer(ddof)),  # ddof is 1 if left out
    "corr": lambda a: (_value(a)[1],) * 2,
}

# Operators that carry `data`.
WITH_DATA: dict[str, Rule] = {
    "num": _literal,  # the digits as written, without a sign
    "var": _variable,
    "member": _member,
    "def": lambda body, *_arguments, data: _value(body),  # data: a Label; the body has the arguments put in
    "data": lambda *, data: (Size.of(len(data.rows)), Size.of(len(data.rows[0]))),
    "block": _block,
    "is": _property,
    "sum": lambda body, first, last, *, data: _range(body, first, last, data, _value(body)),
    "prod": lambda body, first, last, *, data: _range(body, first, last, data, _scalar(body)),
    "count": lambda body, first, last, *, data: _range(body, first, last, data, _then(SCALAR, _statements(body))),
    "forall": lambda body, first, last, *, data: _range(body, first, last, data, _statements(body)),
    # The arguments of an optimum are its objective and its constraints; its variables also keep to their types.
    **dict.fromkeys(("max", "min"), lambda f, *given, data: _optimum(f, given, data)),
    **dict.fromkeys(("argmax", "argmin"), lambda f, *given, data: _then(NOTHING, _optimum(f, given, data))),
    "at": _held,  # a derivative or an expectation, worked out first and then taken at a value of one symbol
    "every": lambda body, *, data: _statements(body),  # proofs only: for all values of the symbols' shapes
}

OPERATORS: dict[str, Rule] = {
    **FUNCTIONS,
    **WITH_DATA,
    "pi": lambda: SCALAR,
    "identity": lambda n: (_integer(n),) * 2,
    "zeros": lambda m, n: (_integer(m), _integer(n)),
    "ones": lambda n: (_integer(n), ONE),
    **dict.fromkeys(("add", "sub"), _same),
    "neg": _value,
    "mul": _product,
    "div": lambda a, b: _then(_value(a), _scalar(b)),
    "pow": _power,  # `A^-1` is this; `inv(A)` is the function
    "transpose": lambda a: _value(a)[::-1],
    "norm2": lambda a: _then(SCALAR, _value(a)),  # norm(A, 2)
    **dict.fromkeys(("larger", "smaller"), lambda a, b: _scalar(a, b)),  # max(a, b) and min(a, b)
    "part": _part,  # each selector is an integer, a "span" or "all"
    "span": lambda first, last: _then(NOTHING, _integer(first), _integer(last)),
    "all": lambda: NOTHING,
    **dict.fromkeys(("eq", "ne", "eq_up_to_sign"), lambda a, b: _then(NOTHING, _same(a, b))),
    "approx": _printed,
    **dict.fromkeys(ORDERS, lambda a, b: _then(NOTHING, _scalar(a, b))),
    "in": lambda best, *points: _fit(tuple(map(_value, points)), _optimal_set(best)),  # one point for each variable
    "same_set": lambda a, b: _fit(_optimal_set(a), _optimal_set(b)),
    # A chain is the "and" of its links. An empty "and" is true, and an empty "or" is false.
    **dict.fromkeys(("and", "or"), _statements),
    **dict.fromkeys(("implies", "iff"), lambda a, b: _statements(a, b)),
    "not": lambda a: _statements(a),
    "indicator": lambda a: _then(SCALAR, _statements(a)),
    # These two occur only in proofs,
    "surely": lambda a: _statements(a),  # for every outcome
    "attained": lambda a: _then(NOTHING, _need(a.op in ("max", "min"), "an optimum is needed here")),
    # and these only in reports: an expectation is finite; a derivative may be taken inside the expectation.
    **dict.fromkeys(("finite", "interchangeable"), lambda a: _then(NOTHING, _value(a))),
}


def shape_of(op: str, args: tuple[Term, ...], data: Any) -> Shape:
    try:
        return OPERATORS[op](*args, data=data) if op in WITH_DATA else OPERATORS[op](*args)
    except TypeError:
        raise ShapeError(f"{op} cannot take {len(args)} argument{'s' * (len(args) != 1)}") from None
