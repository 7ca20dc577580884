"""Guesses at an eigendecomposition, each about twice as precise as the last. Nothing here is trusted.

The step is Ogita and Aishima's: with W = V A - D V B and F = W V*, the values gain diag(F) and the vectors gain E V,
where E[i, j] = F[i, j] / (d[i] - d[j]). Between values too close for that, E only restores orthonormality, and the
group is then turned by the eigenvectors of its own shifted block. B is the identity unless a pair is solved.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from symcheck.numeric.certificate import Candidate
from symcheck.numeric.limbs import BITS, NOTHING, Limbs, entry_product, identity, matrix_product, total

# Values are told apart when their gap exceeds the residual by so many bits.
_SEPARATION = 24
FLOAT_BITS = 48


@dataclass(frozen=True)
class Guess:
    vectors: Limbs
    values: list[int]
    place: int
    defect: int  # The estimated exponent of the largest entry of V B V* - I.


def refined(candidate: Candidate, defect: int, scale: int, goal: int, bits: int) -> Guess:
    """One step towards an F of `2 ** goal` and a defect of `2 ** -bits`, for values of up to `2 ** scale`."""
    vectors, residual, order = candidate.vectors, candidate.residual, len(candidate.values)
    size = residual.size()
    if candidate.metric is not None and size != NOTHING:  # Then F can be far larger than W.
        size = total(matrix_product(residual, vectors.H, size - BITS)).size()
    size = max(size, goal)
    groups, least_gap = _groups(candidate, size + _SEPARATION)
    slack = order.bit_length() // 2 + 1
    correction = max(size - least_gap, defect) + slack
    floor = max(size + correction, goal - 2 * slack) - 2
    vector_floor = min(floor - scale, max(2 * correction, -bits)) - slack
    entry_floor = vector_floor - max(candidate.reach, 0)

    coupling = total(matrix_product(residual, vectors.H, floor - slack)).truncated(floor - slack)
    place = min(candidate.place, coupling.place)
    shifts = coupling.diagonal().integers()
    up, shift_up = BITS * (candidate.place - place), BITS * (coupling.place - place)
    values = [(value << up) + (shift << shift_up) for value, shift in zip(candidate.values, shifts, strict=True)]

    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    together = labels[:, None] == labels
    mixing = _orthonormaliser(candidate, groups, vector_floor).masked(together)
    if len(groups) > 1:
        gaps = _gaps(Limbs.from_integers(values, place).truncated(floor - size + least_gap - BITS))
        mixing += _quotient(coupling.masked(~together), gaps, floor, vector_floor)
    vectors = total([vectors, *matrix_product(mixing, vectors, entry_floor)]).truncated(entry_floor)

    defect = max(2 * correction, vector_floor + slack, floor - least_gap)
    if len(groups) < order:
        turned = _turned(vectors, values, place, coupling, groups, floor + 2)
        if turned is not None:
            vectors, defect = turned.truncated(entry_floor), max(defect, -FLOAT_BITS)
    ranking = sorted(range(order), key=values.__getitem__, reverse=True)
    if ranking != list(range(order)):
        vectors, values = vectors.rows(ranking), [values[index] for index in ranking]
    return Guess(vectors, values, place, defect)


def orthonormalised(candidate: Candidate, floor: int) -> Guess:
    """One Newton-Schulz step, for a candidate whose residual is small enough already."""
    vectors, order, entry_floor = candidate.vectors, len(candidate.values), floor - max(candidate.reach, 0)
    mixing = _orthonormaliser(candidate, [range(order)], floor)
    vectors = total([vectors, *matrix_product(mixing, vectors, entry_floor)]).truncated(entry_floor)
    return Guess(vectors, candidate.values, candidate.place, max(2 * mixing.size() + order.bit_length(), floor + 2))


def _groups(candidate: Candidate, threshold: int) -> tuple[list[range], int]:
    """Runs of values with gaps under `2 ** threshold`, and the exponent of the least gap between two runs."""
    unit = BITS * candidate.place - 1
    gaps = [(a - b).bit_length() + unit if a != b else NOTHING for a, b in pairwise(candidate.values)]
    cuts = [index + 1 for index, gap in enumerate(gaps) if gap >= threshold]
    groups = [range(start, stop) for start, stop in pairwise([0, *cuts, len(candidate.values)])]
    return groups, min([gaps[cut - 1] for cut in cuts], default=-NOTHING)


def _orthonormaliser(candidate: Candidate, groups: list[range], floor: int) -> Limbs:
    """(I - V B V*) / 2, right within the groups at least."""
    order = len(candidate.values)
    if len(groups) < order:
        gram = matrix_product(candidate.weighted, candidate.vectors.H, floor)
    else:
        squares = total(entry_product(candidate.weighted, candidate.vectors.conjugate(), floor))
        gram = [Limbs(squares.planes.real.sum(axis=2)[:, :, None] * np.eye(order), squares.place)]
    defect = total([identity(order)], gram)
    return total([Limbs(defect.planes * 2.0 ** (BITS - 1), defect.place - 1)]).truncated(floor)


def _gaps(values: Limbs) -> Limbs:
    return total([Limbs(values.planes[:, :, None] - values.planes[:, None, :], values.place)])


def _quotient(remainder: Limbs, divisors: Limbs, floor: int, quotient_floor: int) -> Limbs:
    """Long division entry by entry, a float at a time, until the remainder is under `2 ** floor`."""
    floats, exponents = divisors.floats()
    reciprocals = 1 / np.where(floats == 0, np.inf, floats)
    parts = []
    rounds = max(1, -((floor - remainder.size()) // (FLOAT_BITS + 2)))
    for left in reversed(range(rounds)):
        leading, exponent = remainder.leading()
        part = Limbs.from_floats(np.rint(leading * 2.0**56) * reciprocals, exponent - 56 - exponents, quotient_floor)
        parts.append(part)
        if left:
            remainder = total([remainder], entry_product(part, divisors, floor)).truncated(floor)
    return total(parts)


def _turned(
    vectors: Limbs, values: list[int], place: int, coupling: Limbs, groups: list[range], noise: int
) -> Limbs | None:
    """The vectors with each group diagonalised in floats, and `values` updated; None if no group needs it."""
    turn = np.eye(len(values), dtype=coupling.planes.dtype)
    needed = False
    for group in groups:
        if len(group) == 1:
            continue
        span = slice(group.start, group.stop)
        block, exponent = coupling.rows(span).H.rows(span).masked(~np.eye(len(group), dtype=bool)).leading()
        block = (block + block.conj().T) / 2
        if not block.any() or np.frexp(np.abs(block).max())[1] + exponent <= noise:
            continue
        centre = min(values[span], key=abs)
        offsets = [value - centre for value in values[span]]
        unit = max(exponent - BITS * place, max(map(int.bit_length, offsets)))
        block = block * 2.0 ** (exponent - BITS * place - unit) + np.diag([offset / (1 << unit) for offset in offsets])
        shifts, rotation = np.linalg.eigh(block)
        turn[span, span] = rotation.conj().T[::-1]
        values[span] = [centre + (int(shift * 2.0**100) << unit >> 100) for shift in shifts[::-1].tolist()]
        needed = True
    return Limbs.from_floats(turn, floor=-60) @ vectors if needed else None
