"""The problem `A x = value B x`, scaled exactly to the form that is solved."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.certificate import Candidate, Rounded
from symcheck.numeric.exact_matrix import ExactMatrix
from symcheck.numeric.limbs import NOTHING
from symcheck.numeric.refinement import Guess

MAX_PRECISION = 100_000  # Bits: the digits asked for plus the spread of the eigenvalues.


@dataclass(frozen=True, eq=False)
class Pencil:
    """S A S and S B S, where the diagonal S = 2 ** exponents brings the diagonal of B's entries just under one.

    That congruence keeps the eigenvalues and the angles in B's inner product, and divides the vectors by S.
    """

    matrix: ExactMatrix
    metric: ExactMatrix | None = None  # None for the identity.
    exponents: NDArray[np.int64] | None = None

    @staticmethod
    def of(matrix: ExactMatrix, metric: ExactMatrix | None = None) -> Pencil:
        if metric is None:
            return Pencil(matrix)
        if metric.order != matrix.order:
            raise InputError(f"A is {matrix.order} x {matrix.order}, but B is {metric.order} x {metric.order}")
        sizes = metric.diagonal_sizes()
        if NOTHING in sizes:
            index = sizes.index(NOTHING)
            raise InputError(f"B is not positive definite: entry [{index}, {index}] is not positive")
        exponents = -np.array(sizes) // 2
        return Pencil(matrix.scaled(exponents), metric.scaled(exponents), exponents)

    @property
    def scale(self) -> Fraction:
        """The true eigenvalues over those of the matrices' entries, which lack their denominators."""
        return Fraction(self.metric.denominator if self.metric else 1, self.matrix.denominator)

    def rounded(self, norm: int, floor: int, reach: int) -> tuple[Rounded, Rounded | None]:
        """A and B, so as to add little more than `2 ** floor` to the proved error of values of up to `2 ** norm`."""
        if self.metric is None:
            return self.matrix.rounded(floor), None
        floor -= 3 * reach  # Rounding moves a value by its size times |V|^2, and the proof may lose |V| again.
        return self.matrix.rounded(floor), self.metric.rounded(floor - norm)

    def candidate(self, guess: Guess, norm: int, floor: int) -> Candidate:
        matrix, metric = self.rounded(norm, floor, guess.vectors.norm())
        return Candidate(matrix, guess.vectors, guess.values, guess.place, metric)

    def stretch(self, reach: int) -> int:
        """An exponent that bounds the root of the condition number of B as it was given.

        `reach` is that of a sound candidate, so the scaled B has an inverse of norm `4 ** (reach + 1)` at most.
        """
        if self.exponents is None:
            return 0
        # Its diagonal is under one, so its own norm is under its order.
        return int(np.ptp(self.exponents)) + reach + 1 + (self.matrix.order.bit_length() + 1) // 2
