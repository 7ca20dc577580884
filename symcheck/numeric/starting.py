"""The first guess at an eigendecomposition, from LAPACK's. Nothing here is trusted."""

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric import lifting
from symcheck.numeric.exact_matrix import ExactMatrix, require_room
from symcheck.numeric.limbs import BASE, BITS, NOTHING, Limbs, Numbers, matrix_product, total
from symcheck.numeric.pencil import MAX_PRECISION, Pencil
from symcheck.numeric.refinement import FLOAT_BITS, Guess

# Eigenvalues of a float matrix, over its largest.
_WELL_CONDITIONED = 2.0**-16
_NEGATIVE = -(2.0**-32)  # Far beyond anything that rounding explains.
_NOISE = 2.0**-44


def first_guess(pencil: Pencil, bits: int, *, relative: bool) -> Guess:
    """Aim at a residual `bits` under the norm or, if `relative`, under the least value and the least gap."""
    size = 0 if pencil.matrix.size == NOTHING else pencil.matrix.size
    if pencil.metric is None:
        return lifting.first_guess(pencil.matrix.rounded(size - bits - 3 * BITS).limbs, bits, relative=relative)
    coarse, fine, condition = _whitener(pencil.metric)
    matrix, exponent = _congruent(pencil.matrix, coarse, size).leading()
    values, columns = np.linalg.eigh(fine @ matrix @ fine.conj().T)
    vectors = Limbs.from_floats(columns.conj().T[::-1] @ fine, floor=-60)
    if coarse is not None:
        vectors = vectors @ coarse
    integers = [int(value * BASE**4) for value in values[::-1].tolist()]
    return Guess(vectors, integers, exponent // BITS - 4, condition - FLOAT_BITS)


def _whitener(metric: ExactMatrix) -> tuple[Limbs | None, Numbers, int]:
    """T, in limbs, and Z, in floats, with Z T B T* Z* near I; and the exponent of the condition number of T B T*.

    Each round takes 44 bits off that number, and T stays None if floats can do without it. A direction in which B
    is negative grows like the others, until floats show it.
    """
    coarse: Limbs | None = None
    for done in range(0, MAX_PRECISION, 44):
        floats, exponent = _congruent(metric, coarse, 0).leading()
        if exponent > 10 * BITS:  # No entry of a positive definite matrix exceeds its diagonal.
            raise _indefinite()
        values, columns = np.linalg.eigh(floats * 2.0**exponent)
        least = values[0] / values[-1]
        if least < _NEGATIVE:
            raise _indefinite()
        fine = (columns / np.sqrt(np.maximum(values, _NOISE * values[-1]))).conj().T
        if least > _WELL_CONDITIONED:
            return coarse, fine, int(-np.log2(least))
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
