"""Exact arithmetic on arrays of long binary numbers, at the speed of BLAS.

A number is cut into signed 20-bit limbs, each held in a float64. All sums of products of limbs stay integers below
2^53, so no operation here rounds, in whatever order BLAS adds. Only an explicit `floor` drops anything.
A complex number has one such limb in the real part and one in the imaginary part of each complex128.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = NDArray[Any]  # Of float64 or complex128.

BITS = 20
BASE = float(1 << BITS)
# No limb exceeds this. It is little over half the base, so the top limb that is not zero tells a number's size.
LIMB_BOUND = (1 << 19) + (1 << 14)
# So many products of two limbs add up to well under 2^52, which leaves room for a second such sum and a carry.
MAX_TERMS = 15_000
# The exponent that stands for the size of zero.
NOTHING = -(1 << 60)

_SMALL_PLANE = 600
_WEIGHTS = BASE ** np.arange(-3.0, 1.0)


@dataclass(frozen=True, slots=True)
class Limbs:
    """The array `sum(planes[i] * 2 ** (BITS * (place + i)))`. There is always one plane at least."""

    planes: Numbers
    place: int

    @staticmethod
    def from_floats(values: Numbers, exponents: Any = 0, floor: int | None = None) -> Limbs:
        """`values * 2 ** exponents`: exactly, or to within `2 ** floor`."""
        if is_complex(values):
            return Limbs.from_floats(as_real(values[..., None]), np.asarray(exponents)[..., None], floor).paired()
        fractions, powers = np.frexp(values)
        powers += exponents
        present = powers[fractions != 0]
        if not present.size:
            return Limbs(np.zeros((1, *values.shape)), 0)
        lowest = int(present.min()) - 53
        place = (lowest if floor is None else max(lowest, floor)) // BITS
        top = max(place, int(present.max()) // BITS)
        cuts = np.arange(place * BITS, top * BITS + 1, BITS, dtype=np.int32).reshape(-1, *[1] * values.ndim)
        # A limb more than 80 bits under a float's top is zero, whether or not the shift is capped.
        planes = np.ldexp(fractions, np.minimum(powers - cuts, 80))
        above = np.rint(planes * (1 / BASE))
        np.rint(planes, out=planes)
        above *= BASE
        planes -= above
        return _trimmed(planes, place)

    @staticmethod
    def from_integers(values: Sequence[int], place: int = 0) -> Limbs:
        """The vector `values * 2 ** (BITS * place)`."""
        pairs = (max(map(int.bit_length, values)) + 2) // (2 * BITS) + 1
        # Adding half the base to every limb first, and taking it off after, gives signed limbs without a carry.
        bias = _bias(2 * pairs)
        raw = b"".join([(value + bias).to_bytes(5 * pairs, "little") for value in values]) + bytes(3)
        words = np.ndarray((pairs, len(values)), "<i8", raw, strides=(5, 5 * pairs))
        planes = np.empty((2 * pairs, len(values)))
        planes[0::2] = words & 0xFFFFF
        planes[1::2] = (words >> BITS) & 0xFFFFF
        planes -= BASE / 2
        return _trimmed(planes, place)

    def integers(self) -> list[int]:
        """The entries of a real array, row by row, in units of `2 ** (BITS * place)`."""
        planes = self.planes.reshape(len(self.planes), -1).astype(np.int64)
        # Words of two limbs are carried into two's complement, with one more word for the sign.
        words = np.zeros(((len(planes) + 3) // 2, planes.shape[1]), np.int64)
        words[: len(planes) // 2] = planes[1::2] << BITS
        words[:-1] += planes[0::2]
        for lower, upper in pairwise(words):
            upper += lower >> 2 * BITS
        low_bytes = np.ascontiguousarray(words.T, "<i8").view([("low", "V5"), ("high", "V3")])["low"].copy()
        read = int.from_bytes
        return [read(octets, "little", signed=True) for octets in low_bytes.view(f"V{5 * len(words)}")[:, 0].tolist()]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.planes.shape[1:]

    @property
    def T(self) -> Limbs:
        return Limbs(self.planes.transpose(0, 2, 1), self.place)

    @property
    def H(self) -> Limbs:
        return self.conjugate().T

    def conjugate(self) -> Limbs:
        return Limbs(self.planes.conj(), self.place)

    def parts(self) -> list[Limbs]:
        """The real part and, of a complex array, the imaginary part."""
        if not is_complex(self.planes):
            return [self]
        return [Limbs(self.planes.real, self.place), Limbs(self.planes.imag, self.place)]

    def diagonal(self) -> Limbs:
        """Its real part."""
        return Limbs(self.planes.real.diagonal(axis1=1, axis2=2), self.place)

    def paired(self) -> Limbs:
        """The complex array whose two parts lie along the last axis of this one."""
        return Limbs(np.ascontiguousarray(self.planes).view(np.complex128)[..., 0], self.place)

    def shifted(self, exponents: Any) -> Limbs:
        """Each entry times its own power of two."""
        offsets, rests = np.divmod(exponents, BITS)
        least, count = int(np.min(offsets)), len(self.planes)
        planes = np.zeros((count + int(np.max(offsets)) - least, *self.shape), self.planes.dtype)
        targets = np.arange(count).reshape(-1, *[1] * len(self.shape)) + (offsets - least)
        np.put_along_axis(planes, targets, self.planes * 2.0**rests, axis=0)
        return total([Limbs(planes, self.place + least)])

    def reshape(self, *shape: int) -> Limbs:
        return Limbs(self.planes.reshape(len(self.planes), *shape), self.place)

    def rows(self, chosen: Any) -> Limbs:
        return _trimmed(self.planes[:, chosen], self.place)

    def masked(self, keep: NDArray[np.bool_]) -> Limbs:
        return _trimmed(self.planes * keep, self.place)

    def is_well_formed(self) -> bool:
        """Whether all limbs are integers within the bound, as every operation here assumes and ensures."""
        blocks = [self.planes] if self.planes[0].size <= _SMALL_PLANE else self.planes
        return all(np.abs(real).max() <= LIMB_BOUND and (np.rint(real) == real).all() for real in map(as_real, blocks))

    def size(self) -> int:
        """An exponent `e` such that every entry is below `2 ** e` in magnitude; `NOTHING` if all are zero."""
        for index in range(len(self.planes) - 1, -1, -1):
            if largest := int(np.abs(as_real(self.planes[index])).max()):
                # The lower limbs add up to less than one unit of this one. A modulus is under twice the larger part.
                return (largest * _width(self.planes)).bit_length() + BITS * (self.place + index)
        return NOTHING

    def norm(self) -> int:
        """An exponent that bounds the spectral norm of a square matrix."""
        return self.size() + self.shape[0].bit_length()

    def truncated(self, floor: int) -> Limbs:
        """The entries to within `2 ** floor`: the limbs dropped from each part add up to under 0.52 of that."""
        dropped = floor // BITS - self.place
        if dropped <= 0:
            return self
        if dropped >= len(self.planes):
            return Limbs(np.zeros((1, *self.shape), self.planes.dtype), floor // BITS)
        return Limbs(self.planes[dropped:], self.place + dropped)

    def leading(self) -> tuple[Numbers, int]:
        """Floats and one exponent that give the entries to about 2^-53 of the largest."""
        top = self.planes[-4:]
        floats = _WEIGHTS[-len(top) :] @ top.reshape(len(top), -1)
        return floats.reshape(self.shape), BITS * (self.place + len(self.planes) - 1)

    def floats(self) -> tuple[Floats, Any]:
        """Floats and exponents that give every entry of a real array to about 2^-53 of itself."""
        count = len(self.planes)
        if count <= 40:
            floats = BASE ** np.arange(count) @ self.planes.reshape(count, -1)
            return floats.reshape(self.shape), BITS * self.place
        top = np.maximum(count - 1 - np.argmax(self.planes[::-1] != 0, axis=0), 3)
        limbs = [np.take_along_axis(self.planes, top[None] - depth, axis=0)[0] for depth in (3, 2, 1, 0)]
        return np.tensordot(_WEIGHTS, limbs, 1), BITS * (self.place + top)

    def __add__(self, other: Limbs) -> Limbs:
        return total([self, other])

    def __sub__(self, other: Limbs) -> Limbs:
        return total([self], [other])

    def __matmul__(self, other: Limbs) -> Limbs:
        return total(matrix_product(self, other))


def total(added: Sequence[Limbs], subtracted: Sequence[Limbs] = ()) -> Limbs:
    """The exact sum. A term is a `Limbs` or an uncarried piece of a product, whose planes are below 2^52."""
    if len(added) + len(subtracted) > 2:
        if subtracted:
            return total([total(added)], [total(subtracted)])
        return total([total(added[:2]), total(added[2:])])
    terms = [*added, *subtracted]
    place = min([term.place for term in terms])
    top = max([term.place + len(term.planes) for term in terms])
    planes = np.zeros((top - place + 2, *terms[0].shape), np.result_type(terms[0].planes, terms[-1].planes))
    for index, term in enumerate(terms):
        window = planes[term.place - place : term.place - place + len(term.planes)]
        (np.add if index < len(added) else np.subtract)(window, term.planes, out=window)
    _carry(as_real(planes))
    return _trimmed(planes, place)


def difference_size(added: Sequence[Limbs], subtracted: Sequence[Limbs]) -> int:
    """A bound like `total(added, subtracted).size()`, without carrying and without a look at the lower planes."""
    if len(added) != 1 or len(subtracted) != 1 or added[0].planes[0].size <= _SMALL_PLANE:
        return total(added, subtracted).size()
    terms = [*added, *subtracted]
    head = np.zeros(added[0].shape, np.result_type(added[0].planes, subtracted[0].planes))
    real, lowest = as_real(head), min(term.place for term in terms)
    for place in range(max(term.place + len(term.planes) for term in terms) - 1, lowest - 1, -1):
        plane = [term.planes[place - term.place] if 0 <= place - term.place < len(term.planes) else 0 for term in terms]
        real *= BASE
        head += plane[0] - plane[1]
        # The difference is exact. So is the sum, unless it is past 2^53, and then the loop ends.
        largest = max(real.max(), -real.min())
        if largest >= 2.0**36:
            # The planes still to come add up to little over 2^33, and rounding to far less than an eighth.
            return (int(largest * 1.25) * _width(head)).bit_length() + BITS * place
    return (int(largest) * _width(head)).bit_length() + BITS * lowest if largest else NOTHING


def matrix_product(left: Limbs, right: Limbs, floor: int = NOTHING) -> list[Limbs]:
    """Uncarried pieces of `left @ right`, for `total`: exact, or good to about `2 ** floor`."""
    (count, rows, inner), (right_count, _, columns) = left.planes.shape, right.planes.shape
    terms = inner * min(_width(left.planes), _width(right.planes))
    if terms > MAX_TERMS:
        raise OverflowError(f"a product of limbs over {terms} terms would round")
    if terms * min(count, right_count) > MAX_TERMS:
        return [total(matrix_product(half, right, floor)) for half in _halves(left)]
    length = count + right_count - 1
    first = _first_plane(left, right, floor)
    # With the left planes side by side, last first, each plane of the result is a single product.
    beside = left.planes[::-1].transpose(1, 0, 2).reshape(rows, count * inner)
    if rows * columns <= _SMALL_PLANE // 2:
        windows = _windows(right.planes, count, first)
        planes = beside @ windows.reshape(length - first, count * inner, columns)
    else:
        stacked = right.planes.reshape(right_count * inner, columns)
        planes = np.empty((length - first, rows, columns), np.result_type(beside, stacked))
        for index in range(first, length):
            start, stop = max(0, index - count + 1), min(right_count, index + 1)
            offset = count - 1 - index
            part = beside[:, (start + offset) * inner : (stop + offset) * inner]
            np.matmul(part, stacked[start * inner : stop * inner], out=planes[index - first])
    return [Limbs(planes, left.place + right.place + first)]


def row_product(factors: Limbs, matrix: Limbs, floor: int = NOTHING) -> list[Limbs]:
    """Uncarried pieces of `diag(factors) @ matrix`."""
    count = len(matrix.planes)
    if 2 * min(count, len(factors.planes)) > MAX_TERMS:
        return [total(row_product(half, matrix, floor)) for half in _halves(factors)]
    first = _first_plane(factors, matrix, floor)
    toeplitz = np.ascontiguousarray(_windows(factors.planes, count, first)[:, ::-1].transpose(2, 0, 1))
    planes = np.empty((toeplitz.shape[1], *matrix.shape), np.result_type(toeplitz, matrix.planes))
    source, target = (matrix.planes, planes) if is_complex(toeplitz) else (as_real(matrix.planes), as_real(planes))
    np.matmul(toeplitz, source.transpose(1, 0, 2), out=target.transpose(1, 0, 2))
    return [Limbs(planes, factors.place + matrix.place + first)]


def entry_product(left: Limbs, right: Limbs, floor: int = NOTHING) -> list[Limbs]:
    """Uncarried pieces of the product entry by entry."""
    if 2 * min(len(left.planes), len(right.planes)) > MAX_TERMS:
        return [total(entry_product(half, right, floor)) for half in _halves(left)]
    first = _first_plane(left, right, floor)
    planes = np.einsum("sk...,k...->s...", _windows(right.planes, len(left.planes), first), left.planes[::-1])
    return [Limbs(planes, left.place + right.place + first)]


def identity(size: int) -> Limbs:
    return Limbs(np.eye(size)[None], 0)


def is_complex(numbers: Numbers) -> bool:
    return numbers.dtype.kind == "c"


def as_real(numbers: Numbers) -> Floats:
    """The two parts of each complex number side by side, along the last axis; a view, if the array is contiguous."""
    return np.ascontiguousarray(numbers).view(np.float64) if is_complex(numbers) else numbers


def _width(numbers: Numbers) -> int:
    return 2 if is_complex(numbers) else 1


def _first_plane(left: Limbs, right: Limbs, floor: int) -> int:
    """The lowest plane of a product that matters at `2 ** floor`: an uncarried plane reaches two planes up."""
    first = (floor - 4) // BITS - 1 - left.place - right.place
    return min(max(first, 0), len(left.planes) + len(right.planes) - 2)


def _windows(planes: Numbers, width: int, first: int) -> Numbers:
    """A view whose entry `[s, k]` is plane `first + s + k - (width - 1)`, or zero where there is none."""
    padded = np.zeros((len(planes) + 2 * (width - 1), *planes.shape[1:]), planes.dtype)
    padded[width - 1 : width - 1 + len(planes)] = planes
    shape = (len(planes) + width - 1 - first, width, *planes.shape[1:])
    step = math.prod(planes.shape[1:]) * padded.itemsize
    return np.ndarray(shape, padded.dtype, padded, first * step, (step, *padded.strides))


def _halves(number: Limbs) -> tuple[Limbs, Limbs]:
    middle = len(number.planes) // 2
    return Limbs(number.planes[:middle], number.place), Limbs(number.planes[middle:], number.place + middle)


def _carry(planes: Floats) -> None:
    """Bring planes of up to 2^53, whose top two are zero, within `LIMB_BOUND`."""
    if planes[0].size <= _SMALL_PLANE:
        # All planes at once, to save calls: the first pass leaves 2^19 + 2^33 at most, the second 2^19 + 2^13 + 1.
        passes = [(planes[:-1], planes[1:])] * 2
    else:
        passes = list(zip(planes[:-1], planes[1:], strict=True))
    carried = np.empty_like(passes[0][0])
    for lower, upper in passes:
        np.multiply(lower, 1 / BASE, out=carried)
        np.rint(carried, out=carried)
        lower -= carried * BASE
        upper += carried


def _trimmed(planes: Numbers, place: int) -> Limbs:
    if planes[0].size <= _SMALL_PLANE:
        (used,) = np.nonzero(planes.reshape(len(planes), -1).any(axis=1))
        start, stop = (int(used[0]), int(used[-1]) + 1) if len(used) else (0, 1)
    else:
        start, stop = 0, len(planes)
        while stop > 1 and not planes[stop - 1].any():
            stop -= 1
        while start < stop - 1 and not planes[start].any():
            start += 1
    return Limbs(planes[start:stop], place + start)


def _bias(count: int) -> int:
    return ((1 << BITS * count) - 1) // ((1 << BITS) - 1) << (BITS - 1)
