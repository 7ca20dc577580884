"""Eigenvalues and singular values with proved radii: guess, certify, and repeat until the digits are there."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.certificate import Candidate, Enclosure
from symcheck.numeric.enclosures import CertifiedEigh, CertifiedValues
from symcheck.numeric.exact_input import read_array, require_count
from symcheck.numeric.exact_matrix import ExactMatrix, require_room
from symcheck.numeric.lifting import first_guess
from symcheck.numeric.limbs import BITS, NOTHING, identity
from symcheck.numeric.refinement import orthonormalised, refined

MAX_DIGITS = 10_000
MAX_PRECISION = 100_000  # Bits: the digits asked for plus the spread of the eigenvalues.
_GUARD_BITS = 8


@np.errstate(under="ignore")
def certified_eigh(A: Any, digits: int = 50, *, relative: bool = True, max_rank: int | None = None) -> CertifiedEigh:
    """The eigenvalues and eigenvectors of a symmetric matrix, whose entries are read exactly.

    Each radius is at most `10 ** -digits` of its own value, an eigenvalue that is zero has value and radius zero,
    and each cluster's angle is at most `10 ** -digits`. With `relative=False`, which is quicker, each radius is at
    most `10 ** -digits` of the largest value in magnitude, and the angles are whatever that proves.

    `max_rank` is a bound that the caller has proved, such as `rows - 1` for a covariance. It spares the exact rank.
    """
    bits = _bits(digits)
    matrix = ExactMatrix.symmetric(_read(A, bits))
    if max_rank is not None:
        require_count("max_rank", max_rank, 0)
        matrix.max_rank = min(max_rank, matrix.order)
    accuracy = _Accuracy(bits, depth=None if relative else 0, vectors=relative)
    candidate, zeros = _solve(matrix, accuracy)
    angles = tuple((run, candidate.angle(run.start, run.stop)) for run in accuracy.clusters(candidate))
    return CertifiedEigh(_enclosures(matrix, candidate, zeros, bits), digits, candidate.vectors, angles)


@np.errstate(under="ignore")
def certified_svdvals(A: Any, digits: int = 50, *, relative: bool = True) -> CertifiedValues:
    """The `min(m, n)` singular values of any real matrix, with radii as in `certified_eigh`."""
    bits = _bits(digits)
    gram = ExactMatrix.gram(_read(A, bits))
    # The root of a value near zero has only half of its digits.
    accuracy = _Accuracy(bits, depth=None if relative else bits, vectors=False)
    candidate, zeros = _solve(gram, accuracy)
    squares = _enclosures(gram, candidate, zeros, bits)
    return CertifiedValues(tuple(square.square_root(bits + 4) for square in squares), digits)


@dataclass(frozen=True)
class _Accuracy:
    bits: int
    depth: int | None  # Values more than so many bits under the largest count as that size; None for no such floor.
    vectors: bool

    def tolerances(self, candidate: Candidate) -> list[int]:
        """The exponent of the error allowed in each value."""
        unit = BITS * candidate.place - self.bits
        sizes = [value.bit_length() + unit if value else NOTHING for value in candidate.values]
        if self.depth is not None:
            least = max(sizes) - self.depth
            return [max(size, least) for size in sizes]
        # A value that the error still hides may be of any size: look half as deep again.
        hidden = candidate.error - self.bits
        deeper = hidden - max(max(sizes) - hidden, 0) // 2 if candidate.error != NOTHING else NOTHING
        return [size if size > hidden else deeper for size in sizes]

    def clusters(self, candidate: Candidate) -> list[range]:
        values, unit = candidate.values, BITS * candidate.place
        apart = [max(tolerance, candidate.error) + 3 for tolerance in self.tolerances(candidate)]
        cuts = [
            index
            for index in range(1, len(values))
            if (gap := values[index - 1] - values[index]) and gap.bit_length() + unit > apart[index]
        ]
        return [range(start, stop) for start, stop in pairwise([0, *cuts, len(values)])]

    def goal(self, candidate: Candidate, zeros: list[int]) -> int:
        """The exponent that the candidate's error must reach, as far as its values tell."""
        known = set(zeros)
        needs = [tolerance for index, tolerance in enumerate(self.tolerances(candidate)) if index not in known]
        if self.vectors:
            values, unit = candidate.values, BITS * candidate.place - self.bits
            starts = [run.start for run in self.clusters(candidate)[1:]]
            needs += [(values[start - 1] - values[start]).bit_length() + unit for start in starts]
        return min(needs) - 2


def _solve(matrix: ExactMatrix, accuracy: _Accuracy) -> tuple[Candidate, list[int]]:
    """A sound candidate of that accuracy, and the indices of the eigenvalues that are proved to be zero.

    Every size here is an exponent of two.
    """
    order = matrix.order
    if matrix.size == NOTHING:
        return Candidate(matrix.rounded(0)[0], NOTHING, identity(order), [0] * order, 0), list(range(order))
    norm = matrix.size + order.bit_length() // 2
    margin = order.bit_length() + 7  # How far the residual aims under the goal for the proved error.
    goal = matrix.size - accuracy.bits - BITS
    start, _ = matrix.rounded(goal - margin - 2 * BITS)
    guess = first_guess(start, accuracy.bits + margin, relative=accuracy.depth != 0)
    for _ in range(MAX_PRECISION // BITS):
        candidate = Candidate(*matrix.rounded(goal - margin - 2 * BITS), guess.vectors, guess.values, guess.place)
        zeros: list[int] = []
        if accuracy.depth is None and any(map(candidate.may_vanish, candidate.values)):
            zeros = candidate.zeros(matrix.nullity) or []
        if candidate.error != NOTHING:
            goal = accuracy.goal(candidate, zeros)
        if candidate.error > goal:
            if norm - candidate.error > MAX_PRECISION:
                raise InputError(f"the eigenvalues lie so far apart that they need more than {MAX_PRECISION:,} bits")
            require_room(order * order, norm - goal)
            guess = refined(candidate, guess.defect, norm, goal - margin, accuracy.bits + 4)
        elif guess.defect > -accuracy.bits:
            margin += 2  # This step may cost the residual a few bits, so later ones aim lower.
            guess = orthonormalised(guess, min(goal - norm, -accuracy.bits) - margin)
        elif candidate.is_sound():
            return candidate, zeros
        else:
            break
    raise ArithmeticError("the eigenvalues could not be certified; this is a fault in symcheck")


def _enclosures(matrix: ExactMatrix, candidate: Candidate, zeros: list[int], bits: int) -> tuple[Enclosure, ...]:
    """Rounding drops the noise, so that an eigenvalue of 3 comes out as 3."""
    return tuple(
        Enclosure(0, 0, 0) if index in zeros else candidate.enclosure(index, matrix.denominator, bits)
        for index in range(matrix.order)
    )


def _read(matrix: Any, bits: int) -> NDArray[Any]:
    array = read_array(matrix)
    require_room(min(array.shape) ** 2, bits + 3 * BITS)
    return array


def _bits(digits: int) -> int:
    require_count("digits", digits, 1, MAX_DIGITS)
    return math.ceil(digits * math.log2(10)) + _GUARD_BITS
