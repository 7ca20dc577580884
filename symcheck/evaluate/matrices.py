"""Matrices of exact numbers. Rational ones go through FLINT; the rest use the algorithms here."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from flint import fmpq, fmpq_mat

from symcheck.evaluate.limits import MAX_BITS, MAX_ENTRIES, Unsure, check_size, require, spend
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import (
    Dual,
    close_signs,
    estimate,
    evident_sign,
    height,
    quotient,
    root_of_nonnegative,
    sign,
    sqrt,
)
from symcheck.work import meter

_MAX_CUBIC_WORK = 30_000_000  # FLINT cannot be interrupted
_RATIONAL = frozenset((fmpq,))
_SINGULAR = "a matrix that is inverted is singular"


class Matrix:
    """Entries stand row by row, count from zero, and are never changed. A scalar is 1 x 1."""

    __slots__ = ("rows", "columns", "entries", "_flint")

    def __init__(self, rows: int, columns: int, entries: list[Number], as_flint: fmpq_mat | None = None) -> None:
        self.rows, self.columns, self.entries, self._flint = rows, columns, entries, as_flint
        meter.spent += 4 + len(entries) // 3

    @staticmethod
    def build(rows: int, columns: int, entry: Callable[[int, int], Number]) -> Matrix:
        _check_extent(rows, columns)
        return Matrix(rows, columns, [entry(i, j) for i in range(rows) for j in range(columns)])

    @staticmethod
    def of_columns(rows: int, columns: Sequence[Sequence[Number]]) -> Matrix:
        return Matrix(rows, len(columns), [column[i] for i in range(rows) for column in columns])

    @property
    def scalar(self) -> Number:
        return self.entries[0]

    @property
    def is_rational(self) -> bool:
        return self._flint is not None or _RATIONAL.issuperset(map(type, self.entries))

    @property
    def has_derivatives(self) -> bool:
        return Dual in map(type, self.entries)

    @property
    def height(self) -> int:
        return int(max(map(fmpq.height_bits if self.is_rational else height, self.entries), default=0))

    @property
    def T(self) -> Matrix:
        entries: list[Number] = []
        for j in range(self.columns):
            entries += self.entries[j :: self.columns]
        return Matrix(self.columns, self.rows, entries, None if self._flint is None else self._flint.transpose())

    def __getitem__(self, place: tuple[int, int]) -> Number:
        return self.entries[place[0] * self.columns + place[1]]

    def row(self, i: int) -> list[Number]:
        return self.entries[i * self.columns : (i + 1) * self.columns]

    def column(self, j: int) -> list[Number]:
        return self.entries[j :: self.columns]

    def diagonal(self) -> list[Number]:
        return self.entries[:: self.columns + 1]

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        return Matrix(len(rows), len(columns), [self.entries[i * self.columns + j] for i in rows for j in columns])

    def like(self, entries: Iterable[Number]) -> Matrix:
        return Matrix(self.rows, self.columns, list(entries))

    def __add__(self, other: Matrix) -> Matrix:
        return Matrix(self.rows, self.columns, list(map(operator.add, self.entries, other.entries)))

    def __sub__(self, other: Matrix) -> Matrix:
        return Matrix(self.rows, self.columns, list(map(operator.sub, self.entries, other.entries)))

    def times(self, factor: Number) -> Matrix:
        return Matrix(self.rows, self.columns, [x * factor for x in self.entries])

    __mul__ = times

    def __matmul__(self, other: Matrix) -> Matrix:
        is_rational, count = self.is_rational and other.is_rational, self.rows * other.columns
        if count * (self.columns + 1) > MAX_ENTRIES:
            check_size(count)
            check_size(count * self.columns, 10 * _MAX_CUBIC_WORK if is_rational else MAX_ENTRIES)
        if is_rational:
            product = self.flint() * other.flint()
            return Matrix(self.rows, other.columns, product.entries(), product)
        if count * self.columns > 8 and (entries := _dual_product(self, other)):
            return Matrix(self.rows, other.columns, entries)
        rows, columns = map(self.row, range(self.rows)), list(map(other.column, range(other.columns)))
        return Matrix(self.rows, other.columns, [dot(row, column) for row in rows for column in columns])

    def flint(self) -> fmpq_mat:
        if self._flint is None:
            self._flint = fmpq_mat(self.rows, self.columns, self.entries)
        return self._flint

    def __repr__(self) -> str:
        return "[" + "; ".join(", ".join(map(str, self.row(i))) for i in range(self.rows)) + "]"


def _dual_product(a: Matrix, b: Matrix) -> list[Number] | None:
    """By FLINT and the product rule, where all entries are rational but for one first derivative."""
    duals = [x for x in (*a.entries, *b.entries) if type(x) is not fmpq]
    level = getattr(duals[0], "level", 0)
    if not all(type(x) is Dual and x.level == level and type(x.value) is type(x.slope) is fmpq for x in duals):
        return None

    def split(matrix: Matrix) -> tuple[fmpq_mat, fmpq_mat]:
        values = [x.value if type(x) is Dual else x for x in matrix.entries]
        slopes = [x.slope if type(x) is Dual else ZERO for x in matrix.entries]
        return fmpq_mat(matrix.rows, matrix.columns, values), fmpq_mat(matrix.rows, matrix.columns, slopes)

    (left, left_slope), (right, right_slope) = split(a), split(b)
    rows = [Dual in map(type, a.row(i)) for i in range(a.rows)]
    columns = [Dual in map(type, b.column(j)) for j in range(b.columns)]
    varying = [row or column for row in rows for column in columns]
    found = zip((left * right).entries(), (left_slope * right + left * right_slope).entries(), varying, strict=True)
    return [Dual(level, value, slope) if varies else value for value, slope, varies in found]


def _check_extent(rows: int, columns: int) -> None:
    require(rows >= 0 and columns >= 0, "a size is negative")
    check_size((rows or 1) * (columns or 1))


def _for_elimination(a: Matrix) -> fmpq_mat:
    side = min(a.rows, a.columns)
    if side > 8:
        check_size(a.rows * a.columns * side * (1 + a.height // 64), _MAX_CUBIC_WORK)
    return a.flint()


def scalar(x: Number) -> Matrix:
    return Matrix(1, 1, [x])


def column(entries: list[Number]) -> Matrix:
    return Matrix(len(entries), 1, entries)


def filled(rows: int, columns: int, entry: Number = ZERO) -> Matrix:
    _check_extent(rows, columns)
    return Matrix(rows, columns, [entry] * (rows * columns))


def identity(size: int) -> Matrix:
    _check_extent(size, size)
    return diagonal_matrix([ONE] * size)


def assembled(cells: Iterable[Matrix], counts: Sequence[int]) -> Matrix:
    """`counts` holds the number of blocks in each row of blocks."""
    stream = iter(cells)
    bands = [list(islice(stream, count)) for count in counts]
    rows, columns = sum(band[0].rows for band in bands), sum(cell.columns for cell in bands[0])
    check_size(rows * columns)
    return Matrix(
        rows, columns, [x for band in bands for i in range(band[0].rows) for cell in band for x in cell.row(i)]
    )


def diagonal_matrix(entries: Sequence[Number]) -> Matrix:
    size = len(entries)
    check_size(size * size)
    cells = [ZERO] * (size * size)
    cells[:: size + 1] = entries
    return Matrix(size, size, cells)


def dot(left: Iterable[Number], right: Iterable[Number]) -> Number:
    return sum(map(operator.mul, left, right), ZERO)


def length(entries: Sequence[Number]) -> Number:
    return root_of_nonnegative(dot(entries, entries))


def trace(a: Matrix) -> Number:
    return sum(a.diagonal(), ZERO)


def is_zero(a: Matrix) -> bool:
    if a.is_rational:
        return not any(a.entries)
    return not any(map(evident_sign, a.entries)) and not any(close_signs(a.entries))


def kron(a: Matrix, b: Matrix) -> Matrix:
    rows, columns = a.rows * b.rows, a.columns * b.columns
    _check_extent(rows, columns)
    pairs = ((a.row(i), b.row(k)) for i in range(a.rows) for k in range(b.rows))
    return Matrix(rows, columns, [x * y for left, right in pairs for x in left for y in right])


def power(a: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        return power(inverse(a), -exponent)
    if exponent < 2:
        return a if exponent else identity(a.rows)
    check_size(exponent, 1 << 64)
    half = power(a, exponent // 2)
    check_size((bits := half.height) * a.rows, MAX_BITS)
    spend(1 + bits // 64 * len(a.entries))
    return half @ half @ a if exponent % 2 else half @ half


def characteristic(a: Matrix) -> tuple[list[Number], Matrix]:
    """The coefficients of det(t I - A) from the constant up, and the adjugate, by Faddeev and LeVerrier's recurrence.

    It divides only by integers, so it also differentiates at singular matrices.
    """
    coefficients, adjugate, product = [ONE], a, filled(a.rows, a.rows)
    for k in range(1, a.rows + 1):
        spend()
        adjugate = product + diagonal_matrix([coefficients[-1]] * a.rows)
        product = a @ adjugate
        coefficients.append(-trace(product) / k)
    return coefficients[::-1], adjugate * (1 if a.rows % 2 else -1)


def determinant(a: Matrix) -> Number:
    if a.is_rational:
        return _for_elimination(a).det()
    if a.rows == 2:
        return a[0, 0] * a[1, 1] - a[0, 1] * a[1, 0]
    return characteristic(a)[0][0] * (-1) ** a.rows


def echelon(a: Matrix, known_rank: int | None = None) -> tuple[list[list[Number]], list[int]]:
    """Rows that span the same space, and for each the column in which it has a one and the others have zero."""
    if a.is_rational:
        reduced, found = _for_elimination(a).rref()
        rows = reduced.tolist()[:found]
        return rows, [next(j for j, x in enumerate(row) if x) for row in rows]
    waiting, rows, pivots = [a.row(i) for i in range(a.rows)], [], list[int]()
    while len(pivots) != known_rank:
        spend()
        places = [(i, j) for i, row in enumerate(waiting) for j, x in enumerate(row) if x and j not in pivots]
        places.sort(key=lambda place: -abs(estimate(waiting[place[0]][place[1]])))
        if (place := next(((i, j) for i, j in places if sign(waiting[i][j])), None)) is None:
            break
        row, j = waiting.pop(place[0]), place[1]
        factor = ONE / row[j]
        row = [ONE if k == j else x * factor for k, x in enumerate(row)]
        for other in waiting + rows:
            if multiple := other[j]:
                other[:] = [ZERO if k == j else x - multiple * row[k] for k, x in enumerate(other)]
        rows.append(row)
        pivots.append(j)
    return rows, pivots


def rank(a: Matrix) -> int:
    return int(_for_elimination(a).rank()) if a.is_rational else len(echelon(a)[1])


def null_space(a: Matrix, known_rank: int | None = None) -> list[list[Number]]:
    rows, pivots = echelon(a, known_rank)
    row_of = dict(zip(pivots, rows, strict=True))
    return [
        [-row_of[k][free] if k in row_of else ONE if k == free else ZERO for k in range(a.columns)]
        for free in range(a.columns)
        if free not in row_of
    ]


def inverse(a: Matrix) -> Matrix:
    if a.is_rational:
        matrix = _for_elimination(a)
        require(matrix.det(), _SINGULAR)
        if not a.rows:
            return a
        inverted = matrix.inv()
        return Matrix(a.rows, a.rows, inverted.entries(), inverted)
    coefficients, adjugate = characteristic(a)
    return adjugate.times(quotient((-1) ** a.rows, coefficients[0], _SINGULAR))


def pseudo_inverse(a: Matrix) -> Matrix:
    """From A = C R, with C some independent columns of A."""
    rows, pivots = echelon(a)
    left, right = a.part(range(a.rows), pivots).T, Matrix.of_columns(a.columns, rows)
    return right @ inverse(left @ a @ right) @ left


def orthonormalised(vectors: Iterable[list[Number]], metric: Matrix | None = None) -> list[list[Number]]:
    """Gram and Schmidt's process on independent vectors. Roots are taken last, so that the rest stays rational."""
    done: list[tuple[list[Number], list[Number], Number]] = []
    for vector in vectors:
        spend()
        for earlier, image, square in done:
            share = dot(vector, image) / square
            vector = [x - share * y for x, y in zip(vector, earlier, strict=True)]
        image = vector if metric is None else (metric @ column(vector)).entries
        if evident_sign(square := dot(vector, image)) <= 0:
            raise Unsure("the vectors seem to be dependent")
        done.append((vector, image, square))
    return [(column(vector) * (ONE / root_of_nonnegative(square))).entries for vector, _, square in done]


def cholesky(a: Matrix) -> Matrix:
    """The lower factor of a positive semidefinite matrix. Roots are taken last, so that the rest stays rational."""
    size, columns = a.rows, list[list[Number]]()
    while a.rows:
        spend()
        rest, corner = range(1, a.rows), a[0, 0]
        edge, share = a.part(rest, [0]), ONE / corner if sign(corner) else ZERO
        root = sqrt(corner)
        columns.append([*[ZERO] * len(columns), root, *(edge * share * root).entries])
        a = a.part(rest, rest) - edge @ (edge.T * share)
    return Matrix.of_columns(size, columns)


def is_definite(a: Matrix, strictly: bool) -> bool:
    """Whether a symmetric matrix is positive definite, or semidefinite, by its Schur complements."""
    while a.rows:
        spend()
        corner, rest = sign(a[0, 0]), range(1, a.rows)
        edge = a.part(rest, [0])
        if corner < 0 or (corner == 0 and (strictly or not is_zero(edge))):
            return False
        a = a.part(rest, rest) - edge @ (edge.T * (ONE / a[0, 0])) if corner else a.part(rest, rest)
    return True
