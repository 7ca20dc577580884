"""Certified vectors in the form that users get.

Each vector is multiplied, exactly, by one number. That leaves its span, and so its proved angle, as it was.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.limbs import BITS, Floats, Limbs, Numbers, is_complex, row_product, total


@dataclass(frozen=True, eq=False)
class Basis:
    rows: Limbs  # Left eigenvectors of the scaled problem.
    exponents: NDArray[np.int64] | None  # Of the powers of two that scaled it.
    denominator: int  # That was taken out of B. The rows lack its root.
    bits: int

    @cached_property
    @np.errstate(all="ignore")
    def columns(self) -> Limbs:
        """Of unit length, with the largest entry of each real and positive."""
        rows = self.rows if self.exponents is None else self.rows.shifted(self.exponents)
        pivots = Limbs(rows.planes[:, np.arange(rows.shape[0]), first_largest(_relative_sizes(rows))], rows.place)
        parts = [part.integers() for part in pivots.parts()]
        if not is_complex(rows.planes) and self.denominator == 1:
            signs = np.array([[1.0 if pivot > 0 else -1.0] for pivot in parts[0]])
            return Limbs(rows.planes * signs, rows.place).T
        # The factor is the pivot's conjugate times a real number, so their product has no imaginary part at all.
        places = (self.bits + max(entry.bit_length() for part in parts for entry in part)) // BITS + 2
        factors = []
        for pivot in zip(*parts, strict=True):
            root = math.isqrt((self.denominator << 2 * BITS * places) // sum(part * part for part in pivot))
            factors += [part * root for part in pivot]
        limbs = Limbs.from_integers(factors, -places)
        return total(row_product(limbs.reshape(-1, 2).paired().conjugate() if len(parts) == 2 else limbs, rows)).H

    @np.errstate(all="ignore")
    def floats(self) -> Numbers:
        parts = [np.ldexp(*part.floats()) + 0.0 for part in self.columns.parts()]
        return parts[0] if len(parts) == 1 else np.stack(parts, axis=-1).view(np.complex128)[..., 0]


def first_largest(sizes: Floats) -> NDArray[np.intp]:
    """The place of each row's largest entry; of the first, where several are equal but for rounding."""
    first: NDArray[np.intp] = np.argmax(sizes >= sizes.max(axis=1, keepdims=True) * (1 - 1e-9), axis=1)
    return first


def _relative_sizes(rows: Limbs) -> Floats:
    """Moduli, each row at a scale of its own: a pair's vectors may differ in length by more than floats can."""
    parts = [part.floats() for part in rows.parts()]
    logarithms = np.array([np.log2(np.abs(floats)) + exponents for floats, exponents in parts])
    sizes: Floats = np.linalg.norm(np.exp2(logarithms - logarithms.max(axis=(0, 2), keepdims=True)), axis=0)
    return sizes
