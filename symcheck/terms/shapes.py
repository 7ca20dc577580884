"""The rules that give a term its shape, and the groups of operators and properties.

A rule takes the arguments (and `data`, if it names it) and returns the shape, or raises `ShapeError`.
Statements and the other things that have no value get the shape `NOTHING`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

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
    "singular",
    "subspace",  # a projection that stands for its range
)
ANY_SHAPE_PROPERTIES = (
    "nonzero",
    "orthonormal",
    "upper triangular",
    "lower triangular",
    "rectangular diagonal",  # what `diagonal` says of a matrix that is not known to be square
    "full rank",
    "full column rank",
    "full row rank",
)
PROPERTIES = (*SCALAR_PROPERTIES, "unit", *ANY_SHAPE_PROPERTIES, *SQUARE_PROPERTIES)
FRAMES = frozenset(("unit", "orthonormal", "orthogonal"))  # the properties that make columns orthonormal
SYMMETRIC_PROPERTIES = frozenset(("symmetric", "diagonal", "psd", "pd", "projection"))
ORDERS = ("lt", "le", "gt", "ge")
NEGATIONS = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
OPTIMA = ("max", "min", "argmax", "argmin")
RANGES = ("sum", "prod", "ordered_product", "count", "max_of", "min_of", "forall", "forsome")
QUANTIFIERS = ("each", "some")
BINDERS = (*RANGES, *OPTIMA, *QUANTIFIERS, "every", "at")
NAMES = ("var", "member", "apply")  # their payload is a symbol
DERIVATIVES = ("grad", "diff", "jacobian", "hessian")
EXPECTATIONS = ("E", "Var", "Cov", "Corr")
CONDITIONALS = ("E_given", "Var_given")
LAWS = ("independent", "normal", "normal_given", "chi2")
OVER_OUTCOMES = frozenset((*EXPECTATIONS, *CONDITIONALS, *LAWS, "surely"))  # these look at every outcome at once
EIGEN = ("eigval", "eigvals", "eigvec", "eigvecs")
VECTORS = {f"{kind}vec{plural}": kind for kind in ("eig", "left", "right") for plural in ("", "s")}
SCALAR_FUNCTIONS = ("sqrt", "abs", "exp", "log", "sin", "cos", "tan", "acos", "atan")
STATEMENTS = frozenset(
    ("eq", "ne", *ORDERS, "eq_up_to_sign", "approx", "is", "in", "same_set", "and", "or", "implies", "iff", "not")
    + ("forall", "every", "surely", "attained", "smooth", "finite", "interchangeable")
    + ("forsome", *QUANTIFIERS, "inside", "subset", "eigenvalue_of", "eigenvector_of")
    + LAWS
)


class ShapeError(ValueError):
    """The arguments do not fit the operator."""


class Label(NamedTuple):
    """How a definition was called: `M`, `f(x)` or `y_i`. It matters only for display."""

    name: str
    style: str = "name"  # or "call" or "member"; a written proof has further ones


class Data(NamedTuple):
    """A table of exact numbers, and the strings that the author wrote in `data(...)`."""

    words: tuple[str, ...]
    rows: tuple[tuple[Fraction, ...], ...]


def describe(shape: Shape) -> str:
    rows, columns = (f"({size})" if " " in str(size) else str(size) for size in shape)
    return "a scalar" if shape == SCALAR else f"{rows} x {columns}"


def need(condition: object, message: str) -> bool:
    if not condition:
        raise ShapeError(message)
    return True


def value(a: Term) -> Shape:
    need(a.shape != NOTHING, "a value is needed here, not a statement or a set")
    return a.shape


def scalar(*terms: Term) -> Shape:
    for a in terms:
        if value(a) != SCALAR:
            raise ShapeError(f"a scalar is needed here, but this is {describe(a.shape)}")
    return SCALAR


def square(a: Term) -> Shape:
    if value(a)[0] is not a.shape[1]:
        raise ShapeError(f"a square matrix is needed here, but this is {describe(a.shape)}")
    return a.shape


def column(a: Term) -> Size:
    if value(a)[1] is not ONE:
        raise ShapeError(f"a column vector is needed here, but this is {describe(a.shape)}")
    return a.shape[0]


def same(a: Term, b: Term) -> Shape:
    if value(a) != value(b):
        raise ShapeError(f"the shapes differ: {describe(a.shape)} and {describe(b.shape)}")
    return a.shape


def whole(a: Term) -> Size:
    if a.size is None:
        raise ShapeError("an integer is needed here: a whole number, a dimension, an index, or a sum of these")
    return a.size


def statements(*terms: Term) -> Shape:
    need(all(a.op in STATEMENTS for a in terms), "a statement is needed here, such as an equation")
    return NOTHING


def then(shape: Shape, *_checked: object) -> Shape:
    return shape


def product(a: Term, b: Term) -> Shape:
    if SCALAR in (value(a), value(b)):
        return b.shape if a.shape == SCALAR else a.shape
    if a.shape[1] is not b.shape[0]:
        raise ShapeError(f"cannot multiply {describe(a.shape)} by {describe(b.shape)}")
    return a.shape[0], b.shape[1]


def power(a: Term, exponent: Term) -> Shape:
    return scalar(exponent) if a.shape == SCALAR else then(square(a), whole(exponent))


def block(*cells: Term, data: tuple[int, ...]) -> Shape:
    """`data` holds the number of cells in each row."""
    need(cells and sum(data) == len(cells) and min(data) > 0, "a matrix needs an entry in each row")
    height, widths, start = ZERO, [], 0
    for count in data:
        row, start = cells[start : start + count], start + count
        for cell in row:
            if value(cell)[0] is not row[0].shape[0]:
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
    rows, columns = value(a)

    def chosen(selector: Term, size: Size) -> tuple[Size, Size]:
        if selector.op == "span":
            first, last = map(whole, selector.args)
            return first, last - first + 1
        return (ONE, size) if selector.op == "all" else (whole(selector), ONE)

    if len(selectors) == 2:
        return chosen(selectors[0], rows), chosen(selectors[1], columns)
    if len(selectors) != 1 or ONE not in a.shape:
        raise ShapeError(f"this is {describe(a.shape)}, so it takes two indices")
    return (chosen(selectors[0], rows), (ONE, ONE)) if columns is ONE else ((ONE, ONE), chosen(selectors[0], columns))


def part(a: Term, *selectors: Term) -> Shape:
    (_, rows), (_, columns) = selection(a, *selectors)
    return rows, columns


def variable(*, data: Symbol) -> Shape:
    need(not data.is_family, f"{data.name} is a family, so it needs an index")
    need(not data.is_function, f"{data.name} is a function, so it needs its arguments")
    need(not data.is_integer or data.shape == SCALAR, "an integer is a scalar")
    return data.shape


def member(index: Term, *, data: Symbol) -> Shape:
    return then(data.shape, need(data.is_family, f"{data.name} is not a family"), whole(index))


def applied(*arguments: Term, data: Symbol) -> Shape:
    need(data.is_function and data.kind == "real" and not data.bounds, f"{data.name} is not a function")
    wanted, given = (", ".join(map(describe, listed)) for listed in (data.takes, map(value, arguments)))
    need(data.takes == tuple(map(value, arguments)), f"{data.name} takes {wanted}, but is given {given}")
    return data.shape


def to_scalar(a: Term) -> Shape:
    return then(SCALAR, value(a))


def ranged(of_body: Callable[[Term], Shape]) -> Callable[..., Shape]:
    def rule(body: Term, first: Term, last: Term, *, data: tuple[Symbol]) -> Shape:
        (index,), shape = data, of_body(body)
        need(index.kind == "integer" and index.bounds is None, "a range needs an integer variable")
        need(index not in first.free | last.free, f"the range of {index.name} cannot depend on it")
        need(index not in shape[0].symbols | shape[1].symbols, f"the shape of the terms cannot depend on {index.name}")
        return then(shape, whole(first), whole(last))

    return rule


def optimum(objective: Term, *constraints: Term, data: tuple[Symbol, ...]) -> Shape:
    need(data and len(set(data)) == len(data), "an optimum needs distinct variables")
    for symbol in data:
        need(symbol.is_single and symbol.kind in ("real", "index"), f"cannot optimise over {symbol.name}")
    return then(scalar(objective), statements(*constraints))


def quantified(body: Term, *, data: tuple[Symbol, ...]) -> Shape:
    need(data and len(set(data)) == len(data), "a quantifier needs distinct variables")
    for symbol in data:
        need(symbol.is_single and symbol.kind == "real", f"cannot quantify over {symbol.name}")
    return statements(body)


def in_set(best: Term, *points: Term) -> Shape:
    return _fit(tuple(map(value, points)), _optimal_set(best))


def same_set(a: Term, b: Term) -> Shape:
    return _fit(_optimal_set(a), _optimal_set(b))


def _optimal_set(a: Term) -> tuple[Shape, ...]:
    need(a.op in ("argmax", "argmin"), "argmax(...) or argmin(...) is needed here")
    return tuple(symbol.shape for symbol in a.bound)


def _fit(left: tuple[Shape, ...], right: tuple[Shape, ...]) -> Shape:
    if left != right:
        raise ShapeError(f"the shapes differ: {', '.join(map(describe, left))} and {', '.join(map(describe, right))}")
    return NOTHING


def with_property(a: Term, *, data: str) -> Shape:
    need(data in PROPERTIES, f"unknown property {data}")
    check: Callable[[Term], object] = column if data == "unit" else value
    (scalar if data in SCALAR_PROPERTIES else square if data in SQUARE_PROPERTIES else check)(a)
    return NOTHING


def differentiable(x: Term) -> Shape:
    need(x.op in ("var", "member") and x.symbol.kind == "real", "a derivative is taken by a declared real variable")
    return x.shape


def held(body: Term, point: Term, *, data: tuple[Symbol]) -> Shape:
    (symbol,) = data
    need(symbol.kind == "real" and symbol.is_single, f"{symbol.name} cannot be held fixed")
    need(symbol.shape == value(point) and symbol not in point.free, f"the value for {symbol.name} does not fit it")
    return value(body)


def printed(a: Term, digits: Term) -> Shape:
    """Digits say more than their value, so nothing that equals them may take their place."""
    need(not digits.free, "the right side of `~=` must be a printed number, vector or matrix")
    return then(NOTHING, same(a, digits))


def literal(*, data: str) -> Shape:
    return then(SCALAR, need(re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?", data), f"bad number {data}"))
