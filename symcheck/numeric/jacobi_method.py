"""The cyclic Jacobi method, with all the disjoint rotations of a round applied at once.

The rounds pair neighbouring columns, starting at the first and at the second by turns, and every rotation also swaps
its pair; so in n rounds each column meets every other once. Two neighbouring floats are one complex number in memory,
and a round is then one complex multiplication, with nothing to gather or permute. Sorting before each sweep keeps
the convergence quadratic where eigenvalues repeat.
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
_PATIENT_SWEEPS = 20


@np.errstate(all="ignore")
def jacobi(A: Any, *, max_sweeps: int = 60, strict: bool = True) -> Eigenpairs[float]:
    """All eigenvalues of a symmetric matrix, descending, with their vectors.

    The small eigenvalues of a graded positive definite matrix are as accurate as the large ones. `history` holds the
    off-diagonal norm over the whole norm, at the start and after each sweep. If `max_sweeps` are not enough,
    `NotConverged` is raised, or with `strict=False` the result has `converged` false.
    """
    matrix, exponent = scaled_symmetric(A, _TOP)
    require_count("max_sweeps", max_sweeps, 0)
    history = [_off_diagonal_share(matrix)]
    converged = _is_diagonal(matrix, np.abs(matrix.diagonal()), EPSILON)
    factor = _pivoted_cholesky(matrix) if len(matrix) >= _ONE_SIDED_FROM and not converged else None
    method = _TwoSided(matrix) if factor is None else _OneSided(factor)
    while not converged and len(history) <= max_sweeps:
        matrix, converged = method.sweep()
        history.append(_off_diagonal_share(matrix))

    values, vectors = method.pairs()
    vectors = vectors / (np.linalg.norm(vectors, axis=0) * leading_signs(vectors)) + 0.0
    order = np.argsort(-values, kind="stable")
    result = Eigenpairs(
        unscaled(values[order], exponent), vectors[:, order], tuple(history), len(history) - 1, converged
    )
    if strict and not converged:
        raise NotConverged(f"the Jacobi method did not converge in {max_sweeps} sweeps", result)
    return result


class _Columns:
    """An array whose neighbouring columns are complex numbers, from the first column on or from the second."""

    def __init__(self, array: Floats) -> None:
        rows, count = array.shape
        self.width = count + count % 2
        # Both views are contiguous, which doubles their speed. The pair that wraps round a row's end is never turned.
        self.memory = np.zeros(rows * self.width + 1)
        self.array = self.memory[:-1].reshape(rows, self.width)[:, :count]
        self.array[...] = array
        self.views = [part.view(np.complex128).reshape(rows, -1) for part in (self.memory[:-1], self.memory[1:])]
        self.pairs = [count // 2, (count - 1) // 2]

    def phases(self, tangents: Floats) -> NDArray[np.complex128]:
        """Each rotation, followed by the quarter turn that swaps its pair."""
        phases = np.ones(self.width // 2, np.complex128)
        np.divide(tangents + 1j, np.hypot(tangents, 1), out=phases[: len(tangents)])
        return phases


class _TwoSided:
    """Rotates the rows and the columns of any symmetric matrix."""

    def __init__(self, matrix: Floats) -> None:
        order = len(matrix)
        self.columns = _Columns(np.vstack([matrix, np.eye(order)]))  # The vectors take the same column rotations.
        self.matrix, self.vectors = self.columns.array[:order], self.columns.array[order:]
        self.first_diagonal = np.abs(matrix.diagonal())
        self.sweeps = 0

    def sweep(self) -> tuple[Floats, bool]:
        columns, matrix, order = self.columns, self.matrix, len(self.matrix)
        ranking = _ranking(matrix.diagonal())
        columns.array[...] = columns.array[:, ranking]
        matrix[...] = matrix[ranking]
        blocks = [self._blocks(first) for first in (0, 1)]
        for turn in range(order):
            view, (left, upper, lower, right) = columns.views[turn % 2], blocks[turn % 2]
            negligible = np.abs(upper) <= EPSILON / 2 * np.sqrt(np.abs(left)) * np.sqrt(np.abs(right))
            tangents = _tangents(left - right, np.where(negligible, 0, 2 * upper))
            new_left, new_right = right - tangents * upper, left + tangents * upper
            phases = columns.phases(tangents)
            view *= phases
            matrix[...] = matrix.T.copy()
            view[:order] *= phases
            left[...], right[...], upper[...], lower[...] = new_left, new_right, 0, 0
        matrix[...] = (matrix + matrix.T) / 2
        # A diagonal entry that is what cancellation left of larger ones is known no better than those are.
        scales = np.maximum(np.abs(matrix.diagonal()), self.first_diagonal @ self.vectors**2 / order)
        self.sweeps += 1
        if self.sweeps >= _PATIENT_SWEEPS and matrix.diagonal().min() < 0 < matrix.diagonal().max():
            scales[:] = scales.max()  # The small end of an indefinite matrix can take far longer, and is not promised.
        return matrix, _is_diagonal(matrix, scales, EPSILON)

    def pairs(self) -> tuple[Floats, Floats]:
        return self.matrix.diagonal().copy(), self.vectors

    def _blocks(self, first: int) -> list[Floats]:
        """Views of the four entries of every 2 x 2 block that a round diagonalises."""
        width, count = self.columns.width, self.columns.pairs[first]
        corner = first * (width + 1)
        return [self.columns.memory[corner + offset :: 2 * width + 2][:count] for offset in (0, 1, width, width + 1)]


class _OneSided:
    """Rotates the columns of G until they are orthogonal. They are then the eigenvectors of G G'."""

    def __init__(self, factor: Floats) -> None:
        self.columns = _Columns(factor)
        self.factor = self.columns.array

    def sweep(self) -> tuple[Floats, bool]:
        columns, factor = self.columns, self.factor
        factor[...] = factor[:, _ranking((factor**2).sum(axis=0))]
        squares, ones = np.empty_like(columns.views[0]), np.ones(len(factor))
        for turn in range(len(factor)):
            view, stop = columns.views[turn % 2], 2 * columns.pairs[turn % 2]
            # The sum of (a + ib)^2 is a'a - b'b + 2i a'b.
            sums = ones @ np.square(view, out=squares).view(np.float64)
            view *= columns.phases(_tangents(sums[0:stop:2], sums[1:stop:2]))
        gram = factor.T @ factor
        return gram, _is_diagonal(gram, gram.diagonal(), EPSILON * max(4, math.sqrt(len(factor))))

    def pairs(self) -> tuple[Floats, Floats]:
        values = (self.factor**2).sum(axis=0)
        return values, self.factor / np.sqrt(values)


def _ranking(diagonal: Floats) -> NDArray[np.intp]:
    """By order of magnitude, and within one by value."""
    return np.lexsort((-diagonal, -np.frexp(np.abs(diagonal) * 1.1 + 5e-324)[1]))


def _tangents(difference: Floats, twice_coupling: Floats) -> Floats:
    """The tangent of the smaller angle that diagonalises each 2 x 2 block."""
    divisor = difference + np.copysign(np.hypot(difference, twice_coupling) + 5e-324, difference)
    tangents: Floats = twice_coupling / divisor
    return tangents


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
    return columns.T


def _off_diagonal(matrix: Floats) -> Floats:
    return matrix - np.diag(matrix.diagonal())


def _off_diagonal_share(matrix: Floats) -> float:
    small = matrix * 2.0**-_TOP
    return float(np.linalg.norm(_off_diagonal(small)) / np.linalg.norm(small)) if small.any() else 0.0


def _is_diagonal(matrix: Floats, scales: Floats, tolerance: float) -> bool:
    """Each entry is judged beside its own two diagonal entries: that is what keeps the small eigenvalues accurate."""
    roots = np.sqrt(scales)
    return bool((np.abs(_off_diagonal(matrix)) <= tolerance * np.outer(roots, roots) + 2.0**-1060).all())
