"""Eigenvalues and singular values with proved radii: guess, certify, and repeat until the digits are there."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.basis import Basis
from symcheck.numeric.certificate import Candidate, Enclosure
from symcheck.numeric.enclosures import CertifiedEigh, CertifiedValues
from symcheck.numeric.exact_input import read_parts, require_count
from symcheck.numeric.exact_matrix import ExactMatrix, require_room
from symcheck.numeric.limbs import BITS, NOTHING
from symcheck.numeric.pencil import MAX_PRECISION, Pencil
from symcheck.numeric.refinement import orthonormalised, refined
from symcheck.numeric.starting import first_candidate

MAX_DIGITS = 10_000
_GUARD_BITS = 8


@np.errstate(all="ignore")
def certified_eigh(
    A: Any, digits: int = 50, B: Any = None, *, relative: bool = True, max_rank: int | None = None
) -> CertifiedEigh:
    """The eigenvalues and eigenvectors of a symmetric or Hermitian matrix, whose entries are read exactly.

    With a positive definite `B`, they solve `A x = value B x`, and the vectors are orthonormal in its inner product.

    Each radius is at most `10 ** -digits` of its own value, an eigenvalue that is zero has value and radius zero,
    and each cluster's angle is at most `10 ** -digits`. With `relative=False`, which is quicker, each radius is at
    most `10 ** -digits` of the largest value in magnitude, and the angles are whatever that proves.

    `max_rank` is a bound that the caller has proved, such as `rows - 1` for a covariance. It spares the exact rank.
    """
    if B is None and hasattr(digits, "__len__") and not isinstance(digits, str):
        raise InputError("the second argument is the number of digits; pass the second matrix as B=")
    bits = _bits(digits)
    pencil = Pencil.of(ExactMatrix.hermitian(_read(A, bits)), None if B is None else _read_metric(B, bits))
    if max_rank is not None:
        require_count("max_rank", max_rank, 0)
        pencil.matrix.max_rank = min(max_rank, pencil.matrix.order)
    accuracy = _Accuracy(bits, depth=None if relative else 0, vectors=relative)
    candidate, zeros = _solve(pencil, accuracy)
    stretch = pencil.stretch(candidate.reach)
    angles = tuple((run, candidate.angle(run.start, run.stop, stretch)) for run in accuracy.clusters(candidate))
    basis = Basis(candidate.vectors, pencil.exponents, pencil.metric.denominator if pencil.metric else 1, bits)
    return CertifiedEigh(_enclosures(candidate, zeros, pencil.scale, bits), digits, basis, angles)


@np.errstate(all="ignore")
def certified_svdvals(A: Any, digits: int = 50, *, relative: bool = True) -> CertifiedValues:
    """The `min(m, n)` singular values of any real or complex matrix, with radii as in `certified_eigh`."""
    bits = _bits(digits)
    gram = Pencil.of(ExactMatrix.gram(_read(A, bits)))
    # The root of a value near zero has only half of its digits.
    accuracy = _Accuracy(bits, depth=None if relative else bits, vectors=False)
    candidate, zeros = _solve(gram, accuracy)
    squares = _enclosures(candidate, zeros, gram.scale, bits)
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

    def goal(self, candidate: Candidate, zeros: list[int], stretch: int) -> int:
        """The exponent that the candidate's error must reach, as far as its values tell."""
        known = set(zeros)
        needs = [tolerance for index, tolerance in enumerate(self.tolerances(candidate)) if index not in known]
        if self.vectors:
            values, unit = candidate.values, BITS * candidate.place - self.bits - stretch
            starts = [run.start for run in self.clusters(candidate)[1:]]
            needs += [(values[start - 1] - values[start]).bit_length() + unit for start in starts]
        return min(needs) - 2


def _solve(pencil: Pencil, accuracy: _Accuracy) -> tuple[Candidate, list[int]]:
    """A sound candidate of that accuracy, and the indices of the eigenvalues that are proved to be zero.

    Every size here is an exponent of two.
    """
    order = pencil.matrix.order
    _keep_pages(order, accuracy.bits)
    margin = order.bit_length() + 7  # How far the residual aims under the goal for the proved error.
    candidate, defect = first_candidate(pencil, accuracy.bits + margin, relative=accuracy.depth != 0)
    norm = max(map(int.bit_length, candidate.values)) + BITS * candidate.place
    goal = finest = norm - accuracy.bits - BITS
    for _ in range(MAX_PRECISION // BITS):
        suspects = candidate.suspects() if accuracy.depth is None else []
        zeros = suspects if suspects and len(suspects) == pencil.matrix.nullity else []
        if candidate.error != NOTHING:
            # A pair's first error can exceed all its values, and then the goal that they suggest is far too coarse.
            goal = min(accuracy.goal(candidate, zeros, pencil.stretch(candidate.reach)), norm - accuracy.bits)
        aim = goal - margin - max(candidate.reach, 0)
        if candidate.error > goal:
            if norm - candidate.error > MAX_PRECISION:
                raise InputError(f"the eigenvalues lie so far apart that they need more than {MAX_PRECISION:,} bits")
            require_room(order * order, norm - goal)
            guess = refined(candidate, defect, norm, aim, accuracy.bits + 4)
        elif defect > -accuracy.bits:
            margin += 2  # This step may cost the residual a few bits, so later ones aim lower.
            guess = orthonormalised(candidate, min(aim - norm - 2, -accuracy.bits - margin))
        elif candidate.is_sound():
            return candidate, zeros
        else:
            break
        finest = min(finest, goal - margin - 2 * BITS)  # Coarser matrices would undo what the steps have gained.
        candidate, defect = pencil.candidate(guess, norm, finest), guess.defect
    raise ArithmeticError("the eigenvalues could not be certified; this is a fault in symcheck")


def _enclosures(candidate: Candidate, zeros: list[int], scale: Fraction, bits: int) -> tuple[Enclosure, ...]:
    """Rounding drops the noise, so that an eigenvalue of 3 comes out as 3."""
    return tuple(
        Enclosure(0, 0, 0) if index in zeros else candidate.enclosure(index, scale, bits)
        for index in range(len(candidate.values))
    )


def _keep_pages(order: int, bits: int) -> None:
    """Take and free one block as large as all the work, without touching it.

    glibc returns freed memory to the system once it exceeds twice the largest block seen, up to 32 MB. Faulting the
    same pages in again for each temporary array takes a third of the time at order 100.
    """
    np.empty(min(8 * order * order * bits, 30_000_000), np.uint8)


def _read(matrix: Any, bits: int) -> list[NDArray[Any]]:
    parts = read_parts(matrix)
    require_room(len(parts) * min(parts[0].shape) ** 2, bits + 3 * BITS)
    return parts


def _read_metric(matrix: Any, bits: int) -> ExactMatrix:
    try:
        return ExactMatrix.hermitian(_read(matrix, bits))
    except InputError as error:
        raise InputError(f"in B, {error.message}".replace("(A + A.", "(B + B.")) from None


def _bits(digits: int) -> int:
    require_count("digits", digits, 1, MAX_DIGITS)
    return math.ceil(digits * math.log2(10)) + _GUARD_BITS
