"""The first guess at an eigendecomposition, from LAPACK's. Nothing here is trusted."""

import math

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.certificate import Candidate
from symcheck.numeric.exact_matrix import ExactMatrix, require_room
from symcheck.numeric.lifting import FloatSolution, lift
from symcheck.numeric.limbs import BASE, BITS, NOTHING, Limbs, Numbers, matrix_product, total
from symcheck.numeric.pencil import MAX_PRECISION, Pencil
from symcheck.numeric.refinement import FLOAT_BITS, Guess

# Eigenvalues of a float matrix, over its largest.
_WELL_CONDITIONED = 2.0**-24
_NEGATIVE = -(2.0**-32)  # Far beyond anything that rounding explains.
_NOISE = 2.0**-44
_LONGEST_ENTRY = 26  # In bits, of vectors that are lifted.
_LEAST_GAP = 2.0**-48  # For Newton's steps to converge from LAPACK's result.


def first_candidate(pencil: Pencil, bits: int, *, relative: bool) -> tuple[Candidate, int]:
    """A candidate, and the estimated exponent of the largest entry of V B V* - I.

    It aims at a residual `bits` under the norm or, if `relative`, under the least value and the least gap.
    """
    coarse, fine, condition = (None, None, 1.0) if pencil.metric is None else _whitener(pencil.metric)
    size = 0 if pencil.matrix.size == NOTHING else pencil.matrix.size
    floats, exponent = _congruent(pencil.matrix, coarse, size).leading()
    values, columns = np.linalg.eigh(floats if fine is None else fine @ floats @ fine.conj().T)
    values, rows = values[::-1], np.ascontiguousarray(columns.conj().T[::-1])
    if fine is not None:
        rows = rows @ fine
    largest = max(values[0], -values[-1])
    gap = (values[:-1] - values[1:]).min(initial=largest)
    if gap > _LEAST_GAP * largest and (coarse is None or coarse.size() < _LONGEST_ENTRY):
        start = FloatSolution(values, exponent // BITS, rows if coarse is None else rows @ _floats(coarse))
        if lifted := _lifted(pencil, start, bits, gap, condition, relative=relative):
            return lifted
    vectors = Limbs.from_floats(rows, floor=-60)
    integers = [int(value * BASE**4) for value in values.tolist()]
    defect = math.frexp(condition)[1] - 1 - FLOAT_BITS
    guess = Guess(vectors if coarse is None else vectors @ coarse, integers, exponent // BITS - 4, defect)
    norm = math.frexp(largest)[1] + exponent
    return pencil.candidate(guess, norm, norm - bits - 3 * BITS), defect


def _lifted(
    pencil: Pencil, start: FloatSolution, bits: int, gap: float, condition: float, *, relative: bool
) -> tuple[Candidate, int] | None:
    sizes, order = np.abs(start.values), len(start.values)
    largest = sizes.max()
    contraction = (condition + largest / gap) * 2.0**-50
    if relative:  # A value that floats cannot see is most likely zero.
        bits += math.ceil(math.log2(largest / sizes[sizes > _LEAST_GAP * largest].min(initial=gap)))
    else:  # The last step must leave the vectors orthonormal.
        bits += max(math.frexp(contraction)[1] + 30, 0)
    reach = 0
    if pencil.metric is not None:  # What the certificate loses on a pair.
        reach = math.frexp(np.abs(start.rows).max())[1] + order.bit_length()
        bits += reach + (pencil.stretch(reach) if relative else 0)
    # Lifting takes time in proportion to the digits, but where the order is small, doubling them is quicker.
    depth = min(max(math.ceil(bits / BITS), 2), 24 + 4 * order)
    require_room(order * order, BITS * depth)
    norm = math.frexp(largest)[1] + BITS * start.place
    return lift(*pencil.rounded(norm, norm - BITS * depth - 4, reach), start, depth, contraction)


def _floats(limbs: Limbs) -> Numbers:
    floats, exponent = limbs.leading()
    scaled: Numbers = floats * 2.0**exponent
    return scaled


def _whitener(metric: ExactMatrix) -> tuple[Limbs | None, Numbers, float]:
    """T, in limbs, and Z, in floats, with Z T B T* Z* near I; and the condition number of T B T*.

    Each round takes 44 bits off that number, and T stays None if floats can do without it. A direction in which B
    is negative grows like the others, until floats show it.
    """
    coarse: Limbs | None = None
    for done in range(0, MAX_PRECISION, 44):
        congruent = _congruent(metric, coarse, 0)
        if congruent.size() > 10 * BITS:  # No entry of a positive definite matrix exceeds its diagonal.
            raise _indefinite()
        values, columns = np.linalg.eigh(_floats(congruent))
        least = values[0] / values[-1]
        if least < _NEGATIVE:
            raise _indefinite()
        fine = (columns / np.sqrt(np.maximum(values, _NOISE * values[-1]))).conj().T
        if least > _WELL_CONDITIONED:
            return coarse, fine, 1 / least
        if done and least < _NOISE and metric.nullity:
            raise InputError("B is not positive definite: it is singular")
        require_room(metric.order**2, 2 * done)
        step = Limbs.from_floats(fine, floor=-2 * BITS)
        coarse = step if coarse is None else (step @ coarse).truncated(-2 * BITS)
    raise InputError(f"B is so near to singular that it needs more than {MAX_PRECISION:,} bits")


def _congruent(matrix: ExactMatrix, transform: Limbs | None, size: int) -> Limbs:
    """T M T*, to a float's precision if it is of size `2 ** size`."""
    floor = size - 4 * BITS
    if transform is None:
        return matrix.rounded(floor).limbs
    reach = transform.norm()
    half = total(matrix_product(transform, matrix.rounded(floor - 2 * reach).limbs, floor - reach))
    return total(matrix_product(half, transform.H, floor))


def _indefinite() -> InputError:
    return InputError("B is not positive definite: it has a negative eigenvalue")
