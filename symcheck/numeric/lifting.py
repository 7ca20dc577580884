"""The first guess at an eigendecomposition. Nothing here is trusted.

It starts from LAPACK's. If the values are well apart, that same float decomposition also solves for each correction,
and a step adds 40 bits for the price of a few float products. The residual W = V A - D V is updated exactly, never
recomputed and never carried.

Here plane `t` of a number holds multiples of 2^(-20 t) at their true scale, the largest first. Adding the planes of W
in that order is exact for as long as they cancel, so a plain sum gives its leading bits.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.limbs import BASE, BITS, Floats, Limbs, total
from symcheck.numeric.refinement import FLOAT_BITS, Guess

_LEAST_GAP = 2.0**-22  # Over the norm. Closer values would gain less than a plane a step.
_MOST_PLANES = 24  # Further on, doubling the precision is quicker, and squares would underflow.
_LONGEST_ROW = 2.0**45  # Of a correction, in units of its last plane, for its products to be exact.

_UNITS = BASE ** -np.arange(_MOST_PLANES + 6.0)
_ROUNDERS = 1.5 * 2.0**52 * _UNITS  # Adding one and taking it off again rounds to that plane.


def first_guess(matrix: Limbs, bits: int, *, relative: bool) -> Guess:
    """Aim at a residual `bits` under the norm or, if `relative`, under the least value and the least gap."""
    top = matrix.place + len(matrix.planes)
    planes = matrix.planes[::-1][: _MOST_PLANES + 2]
    planes = planes * _UNITS[1 : len(planes) + 1, None, None]
    values, columns = np.linalg.eigh(planes[:5].sum(axis=0))
    values, rows = values[::-1], np.ascontiguousarray(columns.conj().T[::-1])
    listed = values.tolist()
    norm = max(listed[0], -listed[-1])
    gap = float((values[:-1] - values[1:]).min(initial=norm))
    if gap <= _LEAST_GAP * norm or rows.dtype.kind == "c":
        return Guess(Limbs.from_floats(rows, floor=-60), [int(x * BASE**4) for x in listed], top - 4, -FLOAT_BITS)

    least = max(min(gap, *map(abs, listed)), norm * 2.0**-FLOAT_BITS) if relative else norm
    depth = math.ceil((bits + math.log2(norm / least)) / BITS)
    vectors, lifted = _lift(planes, values, rows, min(max(depth, 2), _MOST_PLANES))
    integers = Limbs(lifted[::-1] / _UNITS[: len(lifted)][::-1, None], top + 1 - len(lifted))
    vectors /= _UNITS[1 : len(vectors) + 1, None, None]
    basis = total([Limbs(vectors[::-1], -len(vectors))])
    return Guess(basis, integers.integers(), integers.place, 3 - BITS * len(vectors))


def _lift(matrix: Floats, start_values: Floats, start_rows: Floats, depth: int) -> tuple[Floats, Floats]:
    """Planes 1 to `depth` of the vectors (fewer, if it stalls) and 0 to `depth + 1` of the values."""
    order, length = len(start_rows), depth + 4
    residual = np.zeros((length, order, order))
    excess = np.zeros((length, order))  # (|v|^2 - 1) / 2 for each vector
    excess[0] = -0.5
    # The step's two planes stand before those of the vectors, and its four planes of values after theirs, so that
    # D dV + dD V is one product for each row.
    slots = np.zeros((depth + 2, order, order))
    step, vectors, by_row = slots[:2], slots[2:], slots.transpose(1, 0, 2)
    scalars = np.zeros((length + 5, order))
    values, value_step = scalars[:length], scalars[length:-1]
    layout = _convolution_layout(length)
    work = np.empty((max(length, 2 * len(matrix)), order, order))

    gaps = start_values[:, None] - start_values
    gaps.flat[:: order + 1] = 1
    reciprocals = 1 / gaps
    change, value_change, plane, settled = start_rows, start_values, 2, 0
    while True:
        _cut(change, plane, step)
        _cut(value_change, plane + 1, value_step)
        values[plane - 2 : plane + 2] += value_step
        if plane == depth:
            vectors[plane - 2 : plane] += step
            break

        count = min(length - plane, len(matrix))
        product = np.matmul(step.reshape(-1, order), matrix[:count], out=work[: 2 * count].reshape(count, -1, order))
        residual[plane : plane + count] += product[:, :order]
        residual[plane + 1 : plane + 1 + count] += product[: length - plane - 1, order:]
        count = min(length - plane + 1, plane + 3)
        factors = scalars.T.take(layout[:count, : plane + 1], axis=1)
        np.matmul(factors, by_row[:, : plane + 1], out=work[:count].transpose(1, 0, 2))
        residual[plane - 1 : plane - 1 + count] -= work[:count]

        # |v + d|^2 / 2 grows by (v + d / 2)'d.
        half = step * 0.5
        vectors[plane - 2 : plane] += half
        count = min(length - plane, plane)
        upper, lower = (by_row[:, 2 : 2 + count] @ step.transpose(1, 2, 0)).T
        excess[plane : plane + count] += upper
        excess[plane + 1 : plane + 1 + count] += lower[: length - plane - 1]
        vectors[plane - 2 : plane] += half

        residual[plane - 1] = np.add.reduce(residual[settled:plane])
        settled = plane - 1
        coupling = np.add.reduce(residual[settled : plane + 6]) @ start_rows.T
        value_change = coupling.diagonal().copy()
        coupling *= reciprocals
        coupling.flat[:: order + 1] = -np.add.reduce(excess)
        change = coupling @ start_rows
        longest = math.sqrt(np.vecdot(change, change).max()) / _LONGEST_ROW
        if longest > _UNITS[plane + 1]:
            break
        plane += 2 if longest <= _UNITS[plane + 2] and plane + 2 <= depth else 1
    return vectors[:plane], values[: plane + 2]


def _cut(numbers: Floats, last: int, planes: Floats) -> None:
    """Fill `planes`, which end with plane `last`, with the numbers rounded to that."""
    rounders = _ROUNDERS[last + 1 - len(planes) : last + 1]
    rounders = rounders[:, None] if numbers.ndim == 1 else rounders[:, None, None]
    np.add(numbers, rounders, out=planes)
    planes -= rounders
    planes[1:] -= planes[:-1]


@cache
def _convolution_layout(length: int) -> NDArray[np.intp]:
    """For each plane of D dV + dD V and each slot, which of the scalars multiplies it; the last one is zero."""
    plane, slot = np.ogrid[:length, :length]
    value, value_step = plane - slot, plane - slot + 2
    of_step = np.where(value >= 0, value, -1)
    return np.where(slot < 2, of_step, np.where((value_step >= 0) & (value_step < 4), length + value_step, -1))
