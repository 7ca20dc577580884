"""The step that certifies eigenvalues. It trusts nothing about where its candidate came from.

Let the rows of V be approximate eigenvectors of a symmetric A, D hold the approximate eigenvalues, W = V A - D V,
and s be the least singular value of V.

- Sorted alike, the eigenvalues of A are within |W| / s of those of D (Kahan; the constant is Cao, Xie and Li's).
- If a set of rows has its values at least g from all the other eigenvalues of A, the sine of the angle between its
  span and the true eigenspace is at most |W| / (s g) (Davis and Kahan).

Only exact limb products and integers are used, and every bound is a power of two, so no rounding enters.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symcheck.numeric.limbs import BITS, NOTHING, Limbs, identity, matrix_product, row_product, total


class Enclosure(NamedTuple):
    """The numbers within `radius * 2 ** exponent` of `middle * 2 ** exponent`."""

    middle: int
    radius: int
    exponent: int

    def square_root(self, bits: int) -> "Enclosure":
        """The root, to so many bits, of a number that is known not to be negative."""
        shift = max(2 * bits - self.middle.bit_length(), 0)
        shift += (self.exponent - shift) % 2
        lower, middle, upper = (max(self.middle + side * self.radius, 0) << shift for side in (-1, 0, 1))
        root, ceiling = math.isqrt(middle), math.isqrt(upper - 1) + 1 if upper else 0
        return Enclosure(root, max(root - math.isqrt(lower), ceiling - root), (self.exponent - shift) // 2)


@dataclass(frozen=True)
class Candidate:
    matrix: Limbs
    matrix_error: int  # Each entry of `matrix` is within 2 ** matrix_error of A's.
    vectors: Limbs  # In rows.
    values: list[int]  # Descending, in units of 2 ** (BITS * place).
    place: int

    @cached_property
    def residual(self) -> Limbs:
        values = Limbs.from_integers(self.values, self.place)
        return total(matrix_product(self.vectors, self.matrix), row_product(values, self.vectors))

    @cached_property
    def error(self) -> int:
        """An exponent that bounds |W| / s, and so the error of every value, provided that `is_sound`."""
        largest = max(self.residual.size(), self.matrix_error)
        # A norm is at most n times the largest entry. With 1/2 <= s and |V| <= 2, the computed residual gives
        # 2 n 2^largest, and the rounding of the matrix 4 n 2^largest.
        return NOTHING if largest == NOTHING else largest + len(self.values).bit_length() + 3

    def is_sound(self) -> bool:
        """Whether the values descend and all singular values of V lie between 1/2 and 2."""
        order = len(self.values)
        if not self.vectors.is_well_formed() or self.values != sorted(self.values, reverse=True):
            return False
        small = -order.bit_length() - 2  # Entries below 2 ** small make a norm below 1/4.
        coarse = self.vectors.truncated(2 * small - 4)
        defect = total(matrix_product(coarse, coarse.T), [identity(order)])
        # So the singular values of `coarse` lie in [sqrt(3/4), sqrt(5/4)], and those of V within 1/4 of them.
        return defect.size() <= small

    def enclosure(self, index: int, denominator: int, bits: int) -> Enclosure:
        """An eigenvalue over the denominator, rounded to so many bits, or as many as are proved."""
        value = self.values[index]
        if self.error == NOTHING and not value:
            return Enclosure(0, 0, 0)
        # A grid that changes only at the quotient's powers of two keeps the rounded values in order.
        size = ((abs(value) << denominator.bit_length()) // denominator).bit_length() + BITS * self.place
        # The error is half a step at most, and so is the rounding.
        exponent = max(size - bits if value else NOTHING, self.error + 2) - denominator.bit_length()
        shift = BITS * self.place - exponent
        divisor = denominator << max(-shift, 0)
        middle, rest = divmod(value << max(shift, 0), divisor)
        return Enclosure(middle + (2 * rest >= divisor), int(self.error != NOTHING or rest != 0), exponent)

    def angle(self, start: int, stop: int) -> int:
        """An exponent that bounds the angle, in radians, of the rows `start:stop` to their true eigenspace."""
        gaps = [self.values[i - 1] - self.values[i] for i in (start, stop) if 0 < i < len(self.values)]
        if not gaps:
            return NOTHING
        gap = min(gaps).bit_length() - 1 + BITS * self.place  # The gap is 2 ** gap at least.
        if min(gaps) == 0 or gap <= self.error:
            return 1  # No angle exceeds pi / 2.
        # The other true eigenvalues are half the gap away at least, and an angle is under twice its sine.
        return NOTHING if self.error == NOTHING else min(self.error - gap + 2, 1)

    def zeros(self, nullity: int) -> list[int] | None:
        """Which eigenvalues are zero, given how many are; None while more enclosures than that hold zero."""
        suspects = [index for index, value in enumerate(self.values) if self.may_vanish(value)]
        return suspects if len(suspects) == nullity else None

    def may_vanish(self, value: int) -> bool:
        return value == 0 or value.bit_length() - 1 + BITS * self.place <= self.error
