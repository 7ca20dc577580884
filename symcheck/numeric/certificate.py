"""The step that certifies eigenvalues. It trusts nothing about where its candidate came from.

A is Hermitian and * is the conjugate transpose. Let the rows of V be approximate left eigenvectors, the real diagonal
D hold the approximate eigenvalues, W = V A - D V, and s be the least singular value of V. Norms are spectral.

- Sorted alike, the eigenvalues of A are within |W| / s of those of D (Kahan; the constant is Cao, Xie and Li's).
- If a set of rows has its values at least g from all the other eigenvalues of A, the sine of the angle between its
  span and the true eigenspace is at most |W| / (s g) (Davis and Kahan).

For a pair (A, B), let W = V A - D V B.

- If V B V* is positive definite, so is B, which is congruent to it. Write B = L L*, U = V L, and s for the least
  singular value of U, whose square is the least eigenvalue of V B V*.
- The pair has the eigenvalues of the Hermitian C = L^-1 A L^-*, and U C - D U = W L^-* = W V* U^-*. So both theorems
  hold for C and U with |W| |V| / s in place of |W|. Angles between rows of U are angles in B's inner product.
- A length in that inner product is between |B^-1|^(-1/2) and |B|^(1/2) times the ordinary one. So an ordinary sine is
  at most sqrt(|B| |B^-1|) times that sine, where |B^-1| <= (|V| / s)^2.

Only exact limb products and integers are used, and every bound is a power of two, so no rounding enters.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from symcheck.numeric.limbs import BITS, NOTHING, Limbs, difference_size, identity, matrix_product, row_product, total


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


class Rounded(NamedTuple):
    limbs: Limbs
    error: int  # Each entry is within 2 ** error of the true one.


@dataclass(frozen=True)
class Candidate:
    matrix: Rounded
    vectors: Limbs  # In rows.
    values: list[int]  # Descending, in units of 2 ** (BITS * place).
    place: int
    metric: Rounded | None = None  # B; None for the identity.
    # V A and V B, exact and uncarried, where `running_products` has them already.
    matrix_image: Limbs | None = None
    metric_image: Limbs | None = None

    @cached_property
    def weighted(self) -> Limbs:
        """V B."""
        if self.metric is None:
            return self.vectors
        return self.vectors @ self.metric.limbs if self.metric_image is None else total([self.metric_image])

    @cached_property
    def residual(self) -> Limbs:
        return total(*self._sides)

    @cached_property
    def _sides(self) -> tuple[list[Limbs], list[Limbs]]:
        """V A and D V B, uncarried."""
        left = matrix_product(self.vectors, self.matrix.limbs) if self.matrix_image is None else [self.matrix_image]
        return left, row_product(Limbs.from_integers(self.values, self.place), self.weighted)

    @cached_property
    def reach(self) -> int:
        """What the length of a pair's vectors adds to exponents."""
        return 0 if self.metric is None else self.vectors.norm()

    @cached_property
    def error(self) -> int:
        """An exponent that bounds the error of every value, provided that `is_sound`.

        Throughout, s >= 1/2, and a norm is at most n times the largest entry.
        """
        order_bits = len(self.values).bit_length()
        terms = [difference_size(*self._sides), self.matrix.error + self.reach]
        if self.metric is None:
            # With |V| <= 2, the computed residual adds 2 n 2^largest to |W| / s, and the rounding of A 4 n 2^largest.
            factor = order_bits + 3
        else:
            if any(self.values):
                size = max(map(int.bit_length, self.values)) + BITS * self.place
                terms.append(size + self.reach + self.metric.error)
            # The three terms of W make |W| |V| / s^2 at most 12 n 2^largest |V|.
            factor = order_bits + 4 + self.reach
        largest = max(terms)
        return NOTHING if largest < NOTHING // 2 else largest + factor

    def is_sound(self) -> bool:
        """Whether the values descend, B is positive definite, and all singular values of U lie between 1/2 and 2."""
        order = len(self.values)
        if not self.vectors.is_well_formed() or self.values != sorted(self.values, reverse=True):
            return False
        small = -order.bit_length() - 2  # Entries below 2 ** small make a norm below 1/4.
        if self.metric is None:
            coarse = weighted = self.vectors.truncated(small - 4)
        else:
            coarse = self.vectors.truncated(small - 4 - _root_of_norm(self.metric))
            # Two errors of this size in the entries of B move the product by 1/8 at most.
            floor = small - 2 * max(coarse.norm(), 0) - 2
            if self.metric.error > floor:
                return False
            weighted = coarse @ self.metric.limbs.truncated(floor)
        defect = total(matrix_product(weighted, coarse.H), [identity(order)])
        # So the singular values of `coarse` L lie in [sqrt(5/8), sqrt(11/8)], and those of U within 1/4 of them.
        return defect.size() <= small

    def enclosure(self, index: int, scale: Fraction, bits: int) -> Enclosure:
        """An eigenvalue times the positive scale, rounded to so many bits, or as many as are proved."""
        value, denominator = self.values[index] * scale.numerator, scale.denominator
        if self.error == NOTHING and not value:
            return Enclosure(0, 0, 0)
        # A grid that changes only at the quotient's powers of two keeps the rounded values in order.
        size = ((abs(value) << denominator.bit_length()) // denominator).bit_length() + BITS * self.place
        # The error is half a step at most, and so is the rounding.
        error = self.error + (scale.numerator - 1).bit_length()
        exponent = max(size - bits if value else NOTHING, error + 2) - denominator.bit_length()
        shift = BITS * self.place - exponent
        divisor = denominator << max(-shift, 0)
        middle, rest = divmod(value << max(shift, 0), divisor)
        return Enclosure(middle + (2 * rest >= divisor), int(self.error != NOTHING or rest != 0), exponent)

    def angle(self, start: int, stop: int, stretch: int = 0) -> int:
        """An exponent that bounds the angle, in radians, of the rows `start:stop` to their true eigenspace.

        That is in B's inner product, and in any other that makes no sine more than `2 ** stretch` times as large.
        """
        gaps = [self.values[i - 1] - self.values[i] for i in (start, stop) if 0 < i < len(self.values)]
        if not gaps:
            return NOTHING
        gap = min(gaps).bit_length() - 1 + BITS * self.place  # The gap is 2 ** gap at least.
        if min(gaps) == 0 or gap <= self.error:
            return 1  # No angle exceeds pi / 2.
        # The other true eigenvalues are half the gap away at least, and an angle is under twice its sine.
        return NOTHING if self.error == NOTHING else min(self.error - gap + 2 + stretch, 1)

    def suspects(self) -> list[int]:
        """The values whose enclosures may hold zero. If as many eigenvalues are zero, they are these."""
        longest = self.error + 1 - BITS * self.place
        return [index for index, value in enumerate(self.values) if value == 0 or value.bit_length() <= longest]


def _root_of_norm(matrix: Rounded) -> int:
    """An exponent that bounds the square root of the true matrix's norm."""
    norm = max(matrix.limbs.size(), matrix.error) + 1 + matrix.limbs.shape[0].bit_length()
    return (norm + 1) // 2
