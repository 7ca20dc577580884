"""Subspaces, as the spans of columns. All that is asked of them is answered by ranks."""

from typing import NamedTuple

import numpy as np

from tests.soundness.naive import matrices
from tests.soundness.naive.matrices import grid, rank, solve
from tests.soundness.naive.scalars import Unknown


class Subspace(NamedTuple):
    columns: np.ndarray  # at least one, and perhaps dependent


def span(*parts):
    if len({len(grid(part)) for part in parts}) > 1:
        raise Unknown
    return Subspace(np.hstack([*map(grid, parts)]))


def zero(size):
    return span(np.zeros((size, 1), dtype=object))


def null(value):
    matrix = grid(value)
    return span(solve(matrix, matrix[:, :0])[1], zero(matrix.shape[1]).columns)


def perp(space):
    return null(space.columns.T)


def joined(first, second):
    return span(first.columns, second.columns)


def intersect(first, second):
    return perp(joined(perp(first), perp(second)))


def dim(space):
    return rank(space.columns)


def projector(space):
    basis = space.columns[:, matrices.eliminate(space.columns)[1]]
    if not basis.size:
        return matrices.tidy(0 * matrices.identity(len(basis)))
    return matrices.tidy(basis.dot(solve(basis.T.dot(basis), basis.T)[0]))


def is_related(left, relation, right):
    """A `0` stands for the zero subspace."""
    left = span(left) if relation == "in" else left
    right = right if isinstance(right, Subspace) else zero(len(left.columns))
    together = dim(joined(left, right))
    if relation in ("in", "subset"):
        return together == dim(right)
    return (dim(left) == together == dim(right)) == (relation == "=")
