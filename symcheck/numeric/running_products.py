"""Vectors that grow by steps, and their exact products with A and B, which the certificate then need not repeat.

It trusts nothing about the steps. They are rounded to integers here, and so are the matrices' planes. By Cauchy and
Schwarz, every partial sum in a product of two planes is at most a row's length times a column's. If those bounds, over
all that was added to a plane, stay under 2^52, then nothing has rounded.
"""

import numpy as np

from symcheck.numeric.certificate import Candidate, Rounded
from symcheck.numeric.limbs import BASE, Floats, Limbs, Numbers, as_real, total

_EXACT = 0.99 * 2.0**52  # The lengths are themselves rounded, by far less than this allows.
_LONGEST_COLUMN = 2.0**26


class RunningProduct:
    """V M, uncarried. Plane `t` counts in units of `BASE ** (top - t)`."""

    def __init__(self, matrix: Limbs, depth: int, dtype: np.dtype[np.generic]) -> None:
        self._factors = matrix.planes[::-1].astype(dtype, order="C", casting="safe")
        self.top = matrix.place + len(matrix.planes) - 1
        lengths = longest_rows(self._factors.transpose(0, 2, 1))
        if len(lengths) > 1 and lengths[0] * BASE < _LONGEST_COLUMN:  # A product fewer for each plane of V.
            self._factors[1] += self._factors[0] * BASE
            lengths[1] += lengths[0] * BASE
            self._factors, lengths, self.top = self._factors[1:], lengths[1:], self.top - 1
        self._lengths = lengths
        self.planes: Numbers = np.zeros((depth + len(lengths), *matrix.shape), dtype)
        self._room = np.empty((len(lengths), 2 * len(matrix.planes[0]), len(matrix.planes[0])), dtype)

    def add(self, step: Numbers, first: int) -> None:
        count, order, _ = self._factors.shape
        room = self._room[:, : len(step) * order]
        # Each plane of M times each plane of the step.
        self.latest = np.matmul(step.reshape(-1, order), self._factors, out=room).reshape(count, -1, order, order)
        for index in range(len(step)):
            self.planes[first + index : first + index + count] += self.latest[:, index]

    def exact(self, step_lengths: Floats) -> Limbs | None:
        """Given the summed lengths of all that each plane of V got; None if a sum may have rounded."""
        loads = np.convolve(step_lengths, self._lengths)
        if not loads.max() < _EXACT:
            return None
        return Limbs(self.planes[: len(loads)][::-1], self.top + 1 - len(loads))


class RunningVectors:
    """V, in rows, with V A and V B. Plane `t` of V counts in units of `BASE ** -t`."""

    def __init__(self, matrix: Rounded, metric: Rounded | None, depth: int, dtype: np.dtype[np.generic]) -> None:
        self._matrix, self._metric = matrix, metric
        self.products = [RunningProduct(given.limbs, depth, dtype) for given in (matrix, metric) if given is not None]
        self.planes: Numbers = np.zeros((depth + 1, *matrix.limbs.shape), dtype)
        self._room: Numbers = np.empty((2, *matrix.limbs.shape), dtype)
        self.last = 0
        self._planes_added: list[int] = []
        self._squares: list[Numbers] = []  # Of the lengths of the rows of each plane that was added.

    def add(self, change: Numbers, last: int, *, split: bool) -> None:
        """Add `change * BASE ** -last`, rounded to whole units, as one plane or split into two."""
        (upper, lower), rest = as_real(self._room), as_real(change)
        if split:
            np.rint(np.multiply(rest, 1 / BASE, out=upper), out=upper)
            rest = np.subtract(rest, np.multiply(upper, BASE, out=lower), out=lower)
        np.rint(rest, out=lower)
        self.step = self._room if split else self._room[1:]
        first = last + 1 - len(self.step)
        self.planes[first : last + 1] += self.step
        self._planes_added += range(first, last + 1)
        self._squares.append(np.vecdot(self.step, self.step))
        self.last = max(self.last, last)
        for product in self.products:
            product.add(self.step, first)

    def candidate(self, values: list[int], place: int) -> Candidate:
        lengths = np.zeros(self.last + 1)
        np.add.at(lengths, self._planes_added, np.sqrt(np.concatenate(self._squares).real.max(axis=1)))
        vectors = total([Limbs(self.planes[self.last :: -1], -self.last)])
        products = [product.exact(lengths) if lengths.max() < _EXACT else None for product in self.products]
        return Candidate(self._matrix, vectors, values, place, self._metric, *products)


def longest_rows(planes: Numbers) -> Floats:
    lengths: Floats = np.sqrt(np.vecdot(planes, planes).real.max(axis=-1))
    return lengths
