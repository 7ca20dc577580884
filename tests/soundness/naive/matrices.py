"""Matrices, as NumPy arrays of the scalars of `scalars.py`. A 1 x 1 matrix is a scalar."""

from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from tests.soundness.naive.scalars import LARGEST_FLOAT, Series, Undefined, Unknown, divide, sign, sqrt


class Meaningless(Exception):
    """The statement is an error, whatever the instance."""


class Sizeless(NamedTuple):
    """A multiple of an `I` that has not met its size yet. With no factor, a block whose size is open."""

    factor: object = None


def grid(value):
    if isinstance(value, tuple) and not isinstance(value, Sizeless):
        raise Unknown  # a subspace
    if isinstance(value, Sizeless):
        raise Meaningless("nothing settles a size")
    return value if isinstance(value, np.ndarray) else np.full((1, 1), value, dtype=object)


def tidy(matrix):
    return matrix[0, 0] if matrix.shape == (1, 1) else matrix


def identity(size):
    return np.identity(size, dtype=object)


def entrywise(function, value):
    return tidy(np.frompyfunc(function, 1, 1)(grid(value)))


def is_scalar(value):
    return not isinstance(value, np.ndarray | tuple)


def scalar(value):
    if not is_scalar(value):
        raise Unknown
    return value


def square(value):
    matrix = grid(value)
    if matrix.shape[0] != matrix.shape[1]:
        raise Unknown
    return matrix


def _fitted(value, shape):
    """A `0` or an `I` in the shape that its place needs."""
    if isinstance(value, Sizeless) and value.factor is not None and shape[0] == shape[1]:
        return entrywise(lambda entry: entry * value.factor, identity(shape[0]))
    if is_scalar(value) and value == 0:
        return tidy(np.zeros(shape, dtype=object))
    if isinstance(value, Sizeless) or grid(value).shape != shape:
        raise Unknown
    return value


def add(left, right):
    entries = [entry for side in (left, right) for entry in (side.flat if isinstance(side, np.ndarray) else [side])]
    if any(isinstance(entry, float) and abs(entry) > LARGEST_FLOAT for entry in entries):
        raise Unknown  # What is left after cancellation may be mere rounding.
    if is_scalar(left) and is_scalar(right):
        return left + right
    if isinstance(left, Sizeless) and isinstance(right, Sizeless):
        return Sizeless() if None in (*left, *right) else Sizeless(left.factor + right.factor)
    shape = max(grid(side).shape for side in (left, right) if not isinstance(side, Sizeless))
    return _fitted(left, shape) + _fitted(right, shape)


def multiply(left, right):
    if is_scalar(left) and is_scalar(right):
        return left * right
    if Sizeless() in [side for side in (left, right) if isinstance(side, Sizeless)]:
        raise Unknown
    if isinstance(left, Sizeless) or isinstance(right, Sizeless):
        product = multiply(*(side.factor if isinstance(side, Sizeless) else side for side in (left, right)))
        return Sizeless(product) if is_scalar(product) else product
    if is_scalar(left) or is_scalar(right):
        return grid(left) * grid(right)
    if left.shape[1] != right.shape[0]:
        raise Unknown
    return tidy(left.dot(right))


def subtract(left, right):
    return add(left, multiply(-1, right))


def transpose(value):
    return value.T if isinstance(value, np.ndarray) else value


def is_zero(value):
    return all(sign(entry) == 0 for entry in grid(value).flat)


def are_equal(left, right):
    return is_zero(subtract(left, right))


def blocks(rows):
    """None stands for a `0` as written, which takes its shape from its row and its column, as an `I` does."""
    heights, widths = {}, {}
    cells = [(r, c, cell) for r, row in enumerate(rows) for c, cell in enumerate(row)]
    for r, c, cell in cells:
        if cell is not None and not isinstance(cell, Sizeless):
            heights[r], widths[c] = grid(cell).shape
    has_blocks = any(size > 1 for size in (*heights.values(), *widths.values()))
    for r, c, cell in cells * 2:
        if isinstance(cell, Sizeless) and (size := heights.get(r) or widths.get(c)):
            heights[r], widths[c] = heights.get(r, size), widths.get(c, size)
    if has_blocks and (len(heights) < len(rows) or len(widths) < len(rows[0])):
        return Sizeless()
    filled = [[] for _ in rows]
    for r, c, cell in cells:
        filled[r].append(grid(_fitted(0 if cell is None else cell, (heights.get(r, 1), widths.get(c, 1)))))
    return tidy(np.block(filled))


def eliminate(matrix):
    """The reduced echelon form, its pivot columns, and the product of the pivots with the sign of the swaps."""
    rows, pivots, volume = [list(row) for row in matrix], [], 1
    for column in range(matrix.shape[1]):
        top = len(pivots)
        chosen = next((r for r in range(top, len(rows)) if sign(rows[r][column])), None)
        if chosen is None:
            continue
        rows[top], rows[chosen] = rows[chosen], rows[top]
        volume = volume * rows[top][column] * (1 if chosen == top else -1)
        scale = divide(1, rows[top][column])
        pivot_row = [entry * scale for entry in rows[top]]
        rows = [[entry - row[column] * p for entry, p in zip(row, pivot_row, strict=True)] for row in rows]
        rows[top] = pivot_row
        pivots.append(column)
    return np.array(rows, dtype=object), pivots, volume


def rank(value):
    return len(eliminate(grid(value))[1])


def det(value):
    _, pivots, volume = eliminate(matrix := square(value))
    return volume if len(pivots) == len(matrix) else 0


def solve(matrix, right):
    """One solution of `matrix x = right` for each column of `right`, and a basis of the null space."""
    width = matrix.shape[1]
    reduced, pivots, _ = eliminate(np.hstack([matrix, right]))
    if any(pivot >= width for pivot in pivots):
        raise Undefined
    solution, null = np.zeros((width, right.shape[1]), dtype=object), identity(width)
    for row, pivot in enumerate(pivots):
        solution[pivot], null[pivot] = reduced[row, width:], -reduced[row, :width]
    return solution, null[:, [column for column in range(width) if column not in pivots]]


def inverse(value):
    matrix = square(value)
    return tidy(solve(matrix, identity(len(matrix)))[0])


def squared_norm(value):
    return sum(entry * entry for entry in grid(value).flat)


def _exact_eigenvalue(matrix, root):
    near = Fraction(root).limit_denominator(1000)
    return near if abs(near - root) < 1e-10 and det(matrix - identity(len(matrix)) * near) == 0 else root


def spectrum(value):
    """The eigenvalues, descending and exact where they are small fractions, and the eigenvectors as floats."""
    matrix = square(value)
    if any(isinstance(entry, Series) for entry in matrix.flat):
        raise Unknown
    if not are_equal(value, transpose(value)):
        raise Meaningless("the matrix need not be symmetric")

    roots, vectors = np.linalg.eigh(matrix.astype(float))
    return [_exact_eigenvalue(matrix, root) for root in roots[::-1].tolist()], vectors[:, ::-1].astype(object)


def singular_values(value):
    matrix = grid(value)
    roots, _ = spectrum(matrix.T.dot(matrix) if len(matrix) > matrix.shape[1] else matrix.dot(matrix.T))
    return [sqrt(root) for root in roots]


def norm(value, kind=None):
    if kind in (1, "inf"):
        sums = [sum(x * sign(x) for x in line) for line in (grid(value).T if kind == 1 else grid(value))]
        return reduce(lambda a, b: a if sign(a - b) > 0 else b, sums)
    if kind in (2, '"nuc"'):
        return sum(singular_values(value)[: 1 if kind == 2 else None])
    return sqrt(squared_norm(value))


def condition_number(value):
    inverse(value)
    return divide(singular_values(value)[0], singular_values(value)[-1])


def _definite(value):
    if not has_property(value, "pd"):
        raise Meaningless("the matrix need not be positive definite")
    return grid(value)


def cholesky(value):
    matrix = _definite(value)
    factor = 0 * matrix
    for i, j in zip(*np.tril_indices(len(matrix)), strict=True):
        rest = matrix[i, j] - factor[i, :j].dot(factor[j, :j]) if j else matrix[i, j]
        factor[i, j] = sqrt(rest) if i == j else divide(rest, factor[j, j])
    return tidy(factor)


def pair_spectrum(value, metric):
    spectrum(value)
    quotient = grid(inverse(_definite(metric))).dot(grid(value))
    roots = sorted(np.linalg.eigvals(quotient.astype(float)).real.tolist(), reverse=True)
    return [_exact_eigenvalue(quotient, root) for root in roots]


def _is_symmetric(value):
    return are_equal(square(value), transpose(square(value)))


PROPERTIES = {
    "positive": lambda a: sign(scalar(a)) > 0,
    "nonnegative": lambda a: sign(scalar(a)) >= 0,
    "nonzero": lambda a: not is_zero(a),
    "unit": lambda v: sign(squared_norm(v) - 1) == 0,
    "symmetric": _is_symmetric,
    "skew": lambda A: is_zero(square(A) + square(A).T),
    "diagonal": lambda A: is_zero(square(A) - np.diag(np.diag(grid(A)))),
    "invertible": lambda A: sign(det(A)) != 0,
    "singular": lambda A: sign(det(A)) == 0,
    "upper triangular": lambda A: is_zero(np.tril(grid(A), -1)),
    "lower triangular": lambda A: is_zero(np.triu(grid(A), 1)),
    "full rank": lambda A: rank(A) == min(grid(A).shape),
    "full row rank": lambda A: rank(A) == grid(A).shape[0],
    "full column rank": lambda A: rank(A) == grid(A).shape[1],
    "orthogonal": lambda A: are_equal(multiply(transpose(A), A), Sizeless(1)),
    "psd": lambda A: _is_symmetric(A) and sign(spectrum(A)[0][-1]) >= 0,
    "pd": lambda A: _is_symmetric(A) and sign(spectrum(A)[0][-1]) > 0,
}


def has_property(value, word):
    if word not in PROPERTIES:
        raise Unknown
    return PROPERTIES[word](value)
