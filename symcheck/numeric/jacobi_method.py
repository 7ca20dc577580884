"""The cyclic Jacobi method, with all the disjoint rotations of a round applied at once.

The rounds pair neighbouring columns, starting at the first and at the second by turns, and every rotation also swaps
its pair; so in n rounds each column meets every other once. Two neighbouring floats are one complex number in memory,
and a round is then one complex multiplication, with nothing to gather or permute.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.enclosures import leading_signs
from symcheck.numeric.exact_input import require_count
from symcheck.numeric.iteration import EPSILON, Eigenpairs, NotConverged, scaled_symmetric, unscaled
from symcheck.numeric.limbs import Floats

# Entries are scaled up to here, which leaves room for sums and keeps the small end of a graded matrix in range.
_TOP = 1000
_ONE_SIDED_FROM = 12


def jacobi(A: Any, *, max_sweeps: int = 60, strict: bool = True) -> Eigenpairs[float]:
    """All eigenvalues of a symmetric matrix, descending, with their vectors.

    The small eigenvalues of a graded positive definite matrix are as accurate as the large ones. `history` holds the
    off-diagonal norm over the whole norm, at the start and after each sweep. If `max_sweeps` are not enough,
    `NotConverged` is raised, or with `strict=False` the result has `converged` false.
    """
    matrix, exponent = scaled_symmetric(A, _TOP)
    require_count("max_sweeps", max_sweeps, 0)
    history = [_off_diagonal_share(matrix)]
    converged = _is_diagonal(matrix, EPSILON)
    factor = _pivoted_cholesky(matrix) if len(matrix) >= _ONE_SIDED_FROM and not converged else None
    method = _TwoSided(matrix) if factor is None else _OneSided(factor)
    while not converged and len(history) <= max_sweeps:
        matrix = method.sweep()
        history.append(_off_diagonal_share(matrix))
        converged = _is_diagonal(matrix, method.tolerance)

    values, vectors = method.pairs()
    vectors /= np.linalg.norm(vectors, axis=0) * leading_signs(vectors)
    order = np.argsort(-values, kind="stable")
    result = Eigenpairs(
        unscaled(values[order], exponent), vectors[:, order], tuple(history), len(history) - 1, converged
    )
    if strict and not converged:
        raise NotConverged(f"the Jacobi method did not converge in {max_sweeps} sweeps", result)
    return result


class _TwoSided:
    """Rotates the rows and the columns of any symmetric matrix."""

    tolerance = EPSILON

    def __init__(self, matrix: Floats) -> None:
        self.order = len(matrix)
        self.stack = np.vstack([matrix, np.eye(self.order)])  # The vectors take the same column rotations.

    def sweep(self) -> Floats:
        order, matrix = self.order, self.stack[: self.order]
        flat, step = matrix.reshape(-1), 2 * order + 2
        views = []
        for first in (0, 1):
            corner, end = first * (order + 1), order * order
            entries = [
                flat[corner + offset : end : step][: (order - first) // 2] for offset in (0, 1, order, order + 1)
            ]
            views.append((_neighbours(self.stack, first), *entries))
        for turn in range(order):
            columns, left, upper, lower, right = views[turn % 2]
            negligible = np.abs(upper) <= EPSILON / 2 * np.sqrt(np.abs(left)) * np.sqrt(np.abs(right))
            tangent = _tangents(left - right, np.where(negligible, 0, 2 * upper))
            new_left, new_right = right - tangent * upper, left + tangent * upper
            phases = _phases(tangent)
            columns *= phases
            matrix[...] = matrix.T.copy()
            columns[:order] *= phases
            left[...], right[...], upper[...], lower[...] = new_left, new_right, 0, 0
        matrix[...] = (matrix + matrix.T) / 2
        return matrix

    def pairs(self) -> tuple[Floats, Floats]:
        return self.stack.diagonal().copy(), self.stack[self.order :]


class _OneSided:
    """Rotates the columns of G until they are orthogonal. They are then the eigenvectors of G G'."""

    def __init__(self, factor: Floats) -> None:
        self.factor = factor
        self.tolerance = EPSILON * max(4, math.sqrt(len(factor)))

    def sweep(self) -> Floats:
        views = [_neighbours(self.factor, first) for first in (0, 1)]
        for turn in range(len(self.factor)):
            columns = views[turn % 2]
            # The sum of (a + ib)^2 is a'a - b'b + 2i a'b.
            squares = (columns * columns).sum(axis=0)
            columns *= _phases(_tangents(squares.real, squares.imag))
        return self.factor.T @ self.factor

    def pairs(self) -> tuple[Floats, Floats]:
        values = (self.factor**2).sum(axis=0)
        return values, self.factor / np.sqrt(values)


def _neighbours(array: Floats, first: int) -> NDArray[np.complex128]:
    count = (array.shape[1] - first) // 2
    return array[:, first : first + 2 * count].view(np.complex128)


def _tangents(difference: Floats, twice_coupling: Floats) -> Floats:
    """The tangent of the smaller angle that diagonalises each 2 x 2 block."""
    divisor = difference + np.copysign(np.hypot(difference, twice_coupling) + 5e-324, difference)
    tangents: Floats = twice_coupling / divisor
    return tangents


def _phases(tangents: Floats) -> NDArray[np.complex128]:
    """Each rotation, followed by the quarter turn that swaps its pair."""
    phases: NDArray[np.complex128] = (tangents + 1j) / np.hypot(tangents, 1)
    return phases


def _pivoted_cholesky(matrix: Floats) -> Floats | None:
    """G with G G' = matrix and columns of falling length, which saves sweeps; None unless positive definite."""
    columns = np.zeros_like(matrix)
    remaining = matrix.diagonal().copy()
    free = np.ones(len(matrix), bool)
    for index in range(len(matrix)):
        pivot = int(np.where(free, remaining, -np.inf).argmax())
        column = (matrix[pivot] - columns[:index, pivot] @ columns[:index]) * free
        if column[pivot] <= 0 or np.abs(column).max() > 2 * column[pivot]:
            return None
        columns[index] = column / math.sqrt(column[pivot])
        remaining -= columns[index] ** 2
        free[pivot] = False
    return np.ascontiguousarray(columns.T)


def _off_diagonal(matrix: Floats) -> Floats:
    return matrix - np.diag(matrix.diagonal())


def _off_diagonal_share(matrix: Floats) -> float:
    small = matrix * 2.0**-_TOP
    return float(np.linalg.norm(_off_diagonal(small)) / np.linalg.norm(small)) if small.any() else 0.0


def _is_diagonal(matrix: Floats, tolerance: float) -> bool:
    """Each entry is judged beside its own two diagonal entries: that is what keeps the small eigenvalues accurate."""
    roots = np.sqrt(np.abs(matrix.diagonal()))
    return bool((np.abs(_off_diagonal(matrix)) <= tolerance * np.outer(roots, roots) + 2.0**-1060).all())
