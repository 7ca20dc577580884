"""Eigenvalues and singular values with proved radii: guess, certify, and repeat until the digits are there."""

import math
import operator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from symcheck.errors import InputError
from symcheck.numeric.certificate import Candidate
from symcheck.numeric.enclosures import CertifiedEigh, CertifiedValues, Enclosure
from symcheck.numeric.exact_input import read_array
from symcheck.numeric.exact_matrix import ExactMatrix, require_room
from symcheck.numeric.limbs import BITS, NOTHING, identity
from symcheck.numeric.refinement import Guess, first_guess, orthonormalised, refined

MAX_DIGITS = 10_000
MAX_PRECISION = 100_000  # Bits: the digits asked for plus the spread of the eigenvalues.
_GUARD_BITS = 8


def certified_eigh(A: Any, digits: int = 50, *, relative: bool = True) -> CertifiedEigh:
    """The eigenvalues and eigenvectors of a symmetric matrix, whose entries are read exactly.

    Each radius is at most `10 ** -digits` of its own value, an eigenvalue that is zero has value and radius zero,
    and each cluster's angle is at most `10 ** -digits`. With `relative=False`, which is quicker, each radius is at
    most `10 ** -digits` of the largest value in magnitude, and the angles are whatever that proves.
    """
    bits = _bits(digits)
    matrix = ExactMatrix.from_array(read_array(A), symmetric=True)
    accuracy = _Accuracy(bits, depth=None if relative else 0, vectors=relative)
    candidate, zeros = _solve(matrix, accuracy)
    angles = tuple((run, candidate.angle(run.start, run.stop)) for run in accuracy.clusters(candidate, zeros))
    return CertifiedEigh(_enclosures(matrix, candidate, zeros, accuracy), digits, candidate.vectors, angles)


def certified_svdvals(A: Any, digits: int = 50, *, relative: bool = True) -> CertifiedValues:
    """The `min(m, n)` singular values of any real matrix, with radii as in `certified_eigh`."""
    bits = _bits(digits)
    gram = ExactMatrix.from_array(read_array(A), symmetric=False).gram()
    # The root of a value near zero has only half of its digits.
    accuracy = _Accuracy(bits, depth=None if relative else bits, vectors=False)
    candidate, zeros = _solve(gram, accuracy)
    return CertifiedValues(tuple(map(_square_root, _enclosures(gram, candidate, zeros, accuracy))), digits)


@dataclass(frozen=True)
class _Accuracy:
    bits: int
    depth: int | None  # Values more than so many bits under the largest count as that size; None for no such floor.
    vectors: bool

    def tolerances(self, candidate: Candidate) -> list[int]:
        """The exponent of the error allowed in each value."""
        unit = BITS * candidate.place - self.bits
        sizes = [value.bit_length() + unit if value else NOTHING for value in candidate.values]
        least = candidate.error - self.bits if self.depth is None else max(sizes) - self.depth
        return [max(size, least) for size in sizes]

    def clusters(self, candidate: Candidate, zeros: list[int]) -> list[range]:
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
            starts = [run.start for run in self.clusters(candidate, zeros)[1:]]
            needs += [(values[start - 1] - values[start]).bit_length() + unit for start in starts]
        return min(needs) - 2


def _solve(matrix: ExactMatrix, accuracy: _Accuracy) -> tuple[Candidate, list[int]]:
    """A sound candidate of that accuracy, and the indices of the eigenvalues that are proved to be zero."""
    order = matrix.shape[0]
    if matrix.size == NOTHING:
        return Candidate(matrix.rounded(0)[0], NOTHING, identity(order), [0] * order, 0), list(range(order))
    margin = order.bit_length() + 3  # From the residual's largest entry to the proved error.
    scale = matrix.size + order.bit_length() // 2
    goal = matrix.size - accuracy.bits - BITS
    require_room(order * order, accuracy.bits + 3 * BITS)
    guess: Guess = first_guess(matrix.rounded(min(goal, matrix.size - 60) - margin - 2 * BITS)[0])
    for _ in range(MAX_PRECISION // BITS):
        candidate = Candidate(*matrix.rounded(goal - margin - 2 * BITS), guess.vectors, guess.values, guess.place)
        zeros: list[int] = []
        if accuracy.depth is None and any(map(candidate.may_vanish, candidate.values)):
            zeros = candidate.zeros(matrix.nullity) or []
        if candidate.error != NOTHING:
            goal = accuracy.goal(candidate, zeros)
        if candidate.error <= goal and guess.defect > -accuracy.bits:
            # This may cost the residual a few bits, so later steps aim lower.
            margin += 2
            guess = orthonormalised(guess, min(goal - scale, -accuracy.bits) - margin - 4)
            continue
        if candidate.error <= goal:
            if candidate.is_sound():
                return candidate, zeros
            break
        precision = scale - goal
        if precision > MAX_PRECISION:
            raise InputError(f"the eigenvalues lie so far apart that they need more than {MAX_PRECISION:,} bits")
        require_room(order * order, precision)
        guess = refined(candidate, guess.defect, scale, goal - margin - 4, accuracy.bits + 4)
    raise ArithmeticError("the eigenvalues could not be certified; this is a fault in symcheck")


def _enclosures(
    matrix: ExactMatrix, candidate: Candidate, zeros: list[int], accuracy: _Accuracy
) -> tuple[Enclosure, ...]:
    """The candidate's values over the matrix's denominator, each rounded to a grid as coarse as its tolerance."""
    enclosures = []
    for value, tolerance in zip(candidate.values, accuracy.tolerances(candidate), strict=True):
        if not value and candidate.error == NOTHING:
            enclosures.append(Enclosure(0, 0, 0))
            continue
        # The error is at most 2^(tolerance - 2) / denominator, which is half a step; rounding adds the other half.
        exponent = tolerance - matrix.denominator.bit_length()
        shift = BITS * candidate.place - exponent
        divisor = matrix.denominator << max(-shift, 0)
        middle, rest = divmod(value << max(shift, 0), divisor)
        exact = candidate.error == NOTHING and not rest
        enclosures.append(Enclosure(middle + (2 * rest >= divisor), 0 if exact else 1, exponent))
    for index in zeros:
        enclosures[index] = Enclosure(0, 0, 0)
    return tuple(enclosures)


def _square_root(square: Enclosure) -> Enclosure:
    """An enclosure of the root of a number that is known not to be negative."""
    middle, radius, exponent = square
    shift = max(middle.bit_length(), 8) + 8
    shift += (exponent - shift) % 2
    root = math.isqrt(max(middle, 0) << shift)
    lower, upper = math.isqrt(max(middle - radius, 0) << shift), (middle + radius) << shift
    ceiling = math.isqrt(upper - 1) + 1 if upper else 0
    return Enclosure(root, max(root - lower, ceiling - root), (exponent - shift) // 2)


def _bits(digits: int) -> int:
    if not hasattr(digits, "__index__") or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS:,}, not {digits!r}")
    return math.ceil(operator.index(digits) * math.log2(10)) + _GUARD_BITS
