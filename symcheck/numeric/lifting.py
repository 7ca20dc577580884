"""Extends a float eigendecomposition whose values floats can tell apart. Nothing here is trusted.

That same decomposition solves for each correction, so a step adds 40 bits for the price of a few float products. Only
the few planes of the residual W = V A - D V B that have not yet cancelled are ever formed. Where values are close, the
first steps are Newton's, which renew the decomposition as they go, and the later ones add 20 bits.

Planes run from the largest down. Plane `t` of V and of V B counts in units of `BASE ** -t`, and plane `t` of D and of W
in units of `BASE ** (top - t)`.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.certificate import Candidate, Rounded
from symcheck.numeric.limbs import BASE, BITS, Floats, Limbs, Numbers, as_real, total
from symcheck.numeric.running_products import RunningVectors, longest_rows

_LONGEST_ROW = 2.0**25  # Of a plane of a step, for its products to be exact.
_CLOSE = 2.0**-32  # A contraction that is worth Newton's steps.
_NEWTON_PLANES = 4
_USEFUL = -32  # The exponent of an error from which refinement can go on.
_VALUE_CUTS = BASE ** np.arange(-2.0, 4.0)[:, None]
_WINDOW = np.arange(8)[:, None]
_UNITS = BASE ** (2.0 - _WINDOW)
_FOLDING = -np.eye(5)[np.minimum(_WINDOW[:, 0], 4)].T * _UNITS.T  # Eight planes of D V B into five of W.
_HEAD = np.array([1 << 3 * BITS, 1 << 2 * BITS, 1 << BITS, 1])
_TAIL = BASE ** -np.arange(4.0)
_SPARE = 8  # Planes past the last of V that a step looks at.


class FloatSolution(NamedTuple):
    values: Floats  # Descending, in units of BASE ** place.
    place: int
    rows: Numbers


def lift(
    matrix: Rounded, metric: Rounded | None, start: FloatSolution, depth: int, contraction: float
) -> tuple[Candidate, int] | None:
    """A candidate with `depth` planes, or fewer if the steps stall, and the estimated exponent of its vectors' error.

    `contraction` is the share of the error that a step is expected to leave. None if the start was not improved.
    """
    vectors = RunningVectors(matrix, metric, depth, start.rows.dtype)
    top = max(start.place + math.frexp(np.abs(start.values).max())[1] // BITS, vectors.products[0].top)
    state = _State(vectors, top)
    # The changes and their length count in units of the last plane.
    change, value_change = start.rows, start.values * BASE ** (start.place - top)
    solver = _Solver(start.rows, value_change[:, None] - value_change)
    longest = float(longest_rows(change))
    for done in range(2 * depth + 4):
        # As deep as exact products allow. From the first plane, the square of the error allows only the second.
        most = 1 if vectors.last in (1, depth - 1) else 2
        advance = next((planes for planes in range(most, -1, -1) if longest * BASE ** (planes - 1) <= _LONGEST_ROW), -1)
        if advance < 0 or advance == done == 0:
            break
        longest *= BASE**advance
        state.add(change, value_change, advance, split=longest > _LONGEST_ROW)
        if vectors.last == depth:
            longest *= contraction
            break
        if contraction > _CLOSE and done and vectors.last <= _NEWTON_PLANES:
            solver = state.solver()
        weighted_step = state.weigh_step()
        change, value_change = solver.changes(state.residual(), state.excess(weighted_step))
        longest = float(longest_rows(change))

    error = math.log2(longest + 7) - BITS * vectors.last
    values = Limbs(state.values[vectors.last + 3 : 1 : -1], top - vectors.last - 1)
    integers = values.integers()
    if not error < _USEFUL or integers != sorted(integers, reverse=True):
        return None
    return vectors.candidate(integers, values.place), math.ceil(error)


class _Solver:
    """Solves for a step, in floats."""

    def __init__(self, rows: Numbers, gaps: Floats) -> None:
        np.fill_diagonal(gaps, 1)
        self.rows, self.adjoint, self.reciprocals = rows, np.ascontiguousarray(rows.conj().T), 1 / gaps

    def changes(self, residual: Numbers, excess: Floats) -> tuple[Numbers, Floats]:
        coupling = residual @ self.adjoint
        value_change = coupling.diagonal().real.copy()
        coupling *= self.reciprocals
        coupling.flat[:: len(coupling) + 1] = -excess / 2
        return coupling @ self.rows, value_change


class _State:
    """D and V B, and what has cancelled so far in W and in the squared lengths."""

    def __init__(self, vectors: RunningVectors, top: int) -> None:
        self.vectors, self.top = vectors, top
        count, order, _ = vectors.planes.shape
        self.weighted = vectors.planes
        if len(vectors.products) > 1:
            self.weighted = np.zeros((len(vectors.products[1].planes) + _SPARE, order, order), vectors.planes.dtype)
        # In these two, plane t is at t + 2.
        self.values = np.zeros((count + _SPARE, order))
        self.squares = np.zeros((count + len(self.weighted) + _SPARE, order), np.int64)
        self.squares[2] = -1
        # W in units of plane p, the last of V. First the sum of the planes that no step changes any more; then planes
        # p - 2 to p + 1, exactly; then all later ones, rounded. Added in that order, they cancel without rounding.
        self.window = np.zeros((6, order, order), vectors.planes.dtype)
        self._real_weighted, self._real_window = as_real(self.weighted), as_real(self.window)

    def add(self, change: Numbers, value_change: Floats, advance: int, *, split: bool) -> None:
        np.multiply(np.add.reduce(self.window[: advance + 1]), BASE**advance, out=self.window[0])
        last = self.vectors.last + advance
        self.vectors.add(change * BASE**advance, last, split=split)
        cuts = np.rint(value_change * _VALUE_CUTS[advance : advance + 4])
        cuts[1:] -= cuts[:-1] * BASE
        self.values[last : last + 4] += cuts

    def solver(self) -> _Solver:
        last, values = self.vectors.last, self.values[2 : self.vectors.last + 4]
        units = BASE ** -np.arange(last + 2.0)[:, None, None]
        rows = np.add.reduce(self.vectors.planes[: last + 1] * units[:-1])
        return _Solver(rows, np.add.reduce((values[:, :, None] - values[:, None]) * units))

    def weigh_step(self) -> Limbs:
        """The last step times B, which is also added to V B."""
        last = self.vectors.last
        if self.weighted is self.vectors.planes:
            return Limbs(self.vectors.step[::-1], -last)
        product = self.vectors.products[1]
        place = product.top - last - len(product.latest) + 1
        pieces = product.latest[::-1, ::-1].swapaxes(0, 1)  # One for each plane of the step, the lowest first.
        step = total([Limbs(piece, place + index) for index, piece in enumerate(pieces)])
        self.weighted[1 - step.place - len(step.planes) : 1 - step.place] += step.planes[::-1]
        return step

    def residual(self) -> Numbers:
        """W, in units of the last plane."""
        last, window, product, weighted = self.vectors.last, self.window, self.vectors.products[0], self._weighted()
        # For each row: plane `last - 2 + k` of D V B is the sum over t of factors[k, t] times plane t of V B.
        factors = _FOLDING @ self.values.T.take(_layout(last, len(weighted)), axis=1, mode="clip")
        np.matmul(factors, weighted.transpose(1, 0, 2), out=self._real_window[1:].transpose(1, 0, 2))
        first = last - 2 - self.top + product.top  # The plane of V A at which the window starts.
        skipped = max(-first, 0)
        planes = product.planes[first + skipped : min(first + 8, last + len(product.latest))]
        planes = planes * _UNITS[skipped : skipped + len(planes), None]
        exact = planes[: max(4 - skipped, 0)]
        window[1 + skipped : 1 + skipped + len(exact)] += exact
        window[5] += np.add.reduce(planes[len(exact) :])
        residual: Numbers = np.add.reduce(window)
        return residual

    def excess(self, weighted_step: Limbs) -> Floats:
        """By how much each v B v* exceeds one, in units of the last plane."""
        last, step = self.vectors.last, as_real(self.vectors.step)[:, None]
        # With d the step and v the new vector, it has grown by 2 Re(v B d*) - d B d*.
        growth = 2 * np.vecdot(self._weighted(), step).astype(np.int64)
        own = np.vecdot(as_real(weighted_step.planes), step).astype(np.int64)[:, ::-1]
        own_first = 1 - weighted_step.place - len(weighted_step.planes)
        for index, first in enumerate(range(last + 3 - len(step), last + 3)):
            self.squares[first : first + growth.shape[1]] += growth[index]
            self.squares[first + own_first : first + own_first + own.shape[1]] -= own[index]
        # The sum is small, so it is right modulo 2^64, where the earlier planes count for nothing.
        head, tail = _HEAD @ self.squares[last : last + 4], _TAIL @ self.squares[last + 4 : last + 8]
        excess: Floats = head / BASE + tail / BASE**2
        return excess

    def _weighted(self) -> Floats:
        """The planes of V B that are in use."""
        extra = 0 if self.weighted is self.vectors.planes else len(self.vectors.products[1].latest)
        return self._real_weighted[: self.vectors.last + 1 + extra]


@lru_cache(maxsize=256)
def _layout(last: int, count: int) -> NDArray[np.intp]:
    """For each plane of the window and each of V B, the place of the plane of D that goes with them."""
    return last + _WINDOW - np.arange(count)
