"""A Hermitian rational matrix in the form that the certified references work on."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.certificate import Rounded
from symcheck.numeric.exact_input import Ratio, asymmetry_error, read_ratios, require_square, unconjugate_error
from symcheck.numeric.limbs import BITS, NOTHING, Floats, Limbs
from symcheck.numeric.moments import moments_of

MAX_LIMBS = 50_000_000
_SHORT_DENOMINATOR_BITS = 600
_FEW_ROWS = 2000
_PRIME = 2**31 - 1


class ExactMatrix:
    """`entries / denominator`. The entries are limbs or, where those would be too long, ratios of integers.

    Ratios run row by row; those of the imaginary part, if there is one, follow all those of the real part.
    """

    def __init__(self, entries: Limbs | list[Ratio], order: int, denominator: int = 1) -> None:
        self.entries, self.order, self.denominator = entries, order, denominator
        self.max_rank = order  # A bound that is known from the way the matrix was made.
        self._finest: tuple[int, Limbs] | None = None

    @staticmethod
    def hermitian(parts: list[NDArray[Any]]) -> ExactMatrix:
        require_square(parts[0].shape)
        order = len(parts[0])
        if parts[0].dtype == object:
            matrix = ExactMatrix.from_ratios([ratio for part in parts for ratio in read_ratios(part)], order)
        else:
            matrix = ExactMatrix(_float_limbs(parts), order)
        unequal = matrix._unlike_its_adjoint()
        if unequal.any():
            row, column = np.argwhere(unequal)[0]
            if len(parts) == 1:
                raise asymmetry_error(parts[0], row, column)
            raise unconjugate_error(parts[0], parts[1], row, column)
        return matrix

    @staticmethod
    def gram(parts: list[NDArray[Any]]) -> ExactMatrix:
        """The smaller of `A* A` and `A A*`, or its conjugate."""
        order = min(parts[0].shape)
        tall = [part if part.shape[1] == order else part.T for part in parts]
        if parts[0].dtype == object:
            for part in parts:
                read_ratios(part)  # So that a bad entry is named by its place in the matrix as given.
        elif len(tall[0]) <= _FEW_ROWS:
            limbs = _float_limbs(tall)
            return ExactMatrix(limbs.H @ limbs, order)
        if len(parts) == 1:
            return ExactMatrix.from_ratios(moments_of(tall[0]).cross_products(), order)
        products = [Fraction(*ratio) for ratio in moments_of(np.hstack(tall)).cross_products()]
        blocks = np.array(products, object).reshape(2, order, 2, order).swapaxes(1, 2)
        entries = np.array([blocks[0, 0] + blocks[1, 1], blocks[0, 1] - blocks[1, 0]])
        return ExactMatrix.from_ratios([entry.as_integer_ratio() for entry in entries.flat], order)

    @staticmethod
    def from_ratios(ratios: list[Ratio], order: int) -> ExactMatrix:
        common = 1
        for denominator in {denominator for _, denominator in ratios}:
            common = math.lcm(common, denominator)
            if common.bit_length() > _SHORT_DENOMINATOR_BITS:
                return ExactMatrix(ratios, order)
        numerators = [numerator * (common // denominator) for numerator, denominator in ratios]
        if max(map(int.bit_length, numerators)) > 4 * _SHORT_DENOMINATOR_BITS:
            return ExactMatrix(ratios, order)
        return ExactMatrix(_integer_limbs(numerators, 0, order), order, common)

    def scaled(self, exponents: NDArray[np.int64]) -> ExactMatrix:
        """With row and column `i` each multiplied by `2 ** exponents[i]`."""
        shifts = exponents[:, None] + exponents
        if isinstance(self.entries, Limbs):
            require_room(shifts.size, BITS * len(self.entries.planes) + int(np.ptp(shifts)))
            return ExactMatrix(self.entries.shifted(shifts), self.order, self.denominator)
        pairs = zip(self.entries, np.resize(shifts, len(self.entries)).tolist(), strict=True)
        return ExactMatrix([(p << max(shift, 0), q << max(-shift, 0)) for (p, q), shift in pairs], self.order)

    def diagonal_sizes(self) -> list[int]:
        """For each diagonal entry, the exponent of a power of two just above it; `NOTHING` unless it is positive."""
        if isinstance(self.entries, Limbs):
            diagonal = self.entries.diagonal()
            return [x.bit_length() + BITS * diagonal.place if x > 0 else NOTHING for x in diagonal.integers()]
        ratios = self.entries[: self.order**2 : self.order + 1]
        return [p.bit_length() - q.bit_length() + 1 if p > 0 else NOTHING for p, q in ratios]

    @cached_property
    def size(self) -> int:
        """An exponent `e` such that the largest of the entries is within a few bits of `2 ** e`."""
        if isinstance(self.entries, Limbs):
            return self.entries.size()
        return max((p.bit_length() - q.bit_length() + 1 for p, q in self.entries if p), default=NOTHING)

    def rounded(self, floor: int) -> Rounded:
        """The entries as limbs, and an exponent, at most `floor`, that bounds the error of each."""
        if isinstance(self.entries, Limbs):
            if floor // BITS <= self.entries.place or self.size == NOTHING:
                return Rounded(self.entries, NOTHING)
            return Rounded(self.entries.truncated(floor), floor)
        place = floor // BITS
        if self._finest is None or self._finest[0] > place:
            up, down = max(-place * BITS, 0), max(place * BITS, 0)
            nearest = [((p << up + 1) // (q << down) + 1) >> 1 for p, q in self.entries]
            self._finest = place, _integer_limbs(nearest, place, self.order)
        # Each part is within half a unit of `place`, or is far finer and truncated; a modulus is then within 3/4.
        return Rounded(self._finest[1].truncated(floor), floor)

    @cached_property
    def nullity(self) -> int:
        """How many eigenvalues are exactly zero."""
        if isinstance(self.entries, Limbs):
            # No entry has more than a few hundred limbs that are not zero, so these sums fit 64 bits.
            weights = [pow(2, BITS * index, _PRIME) for index in range(len(self.entries.planes))]
            parts = self.entries.parts()
            residues = [np.tensordot(weights, part.planes.astype(np.int64), 1) % _PRIME for part in parts]
            modular = flint.nmod_mat(self._real_form(np.array(residues)), _PRIME)
        else:
            modular = flint.nmod_mat(self._integers, _PRIME)
        copies = int(modular.nrows()) // self.order
        # The rank can only fall modulo a prime, so reaching the bound there settles the matter cheaply.
        least_rank = int(modular.rank()) // copies
        if least_rank > self.max_rank:
            raise InputError(f"max_rank is {self.max_rank}, but the rank is {least_rank} at least")
        if least_rank == self.max_rank:
            return self.order - least_rank
        return self.order - int(self._integers.rank()) // copies

    @cached_property
    def _integers(self) -> Any:
        """A multiple of the real form, as a `flint.fmpz_mat`."""
        if isinstance(self.entries, Limbs):
            return flint.fmpz_mat(self._real_form(np.array([part.integers() for part in self.entries.parts()], object)))
        ratios = np.array([flint.fmpq(p, q) for p, q in self.entries], object)
        return flint.fmpq_mat(self._real_form(ratios)).numer_denom()[0]

    def _real_form(self, entries: NDArray[Any]) -> Any:
        """The rows of a real matrix; or for R + iS, those of [[R, -S], [S, R]], whose rank is twice as large."""
        parts = entries.reshape(-1, self.order, self.order)
        return (parts[0] if len(parts) == 1 else np.block([[parts[0], -parts[1]], [parts[1], parts[0]]])).tolist()

    def _unlike_its_adjoint(self) -> Any:
        """Which entries are not the conjugates of their mirror images."""
        if isinstance(self.entries, Limbs):
            if np.array_equal(self.entries.planes, self.entries.H.planes):
                return np.False_
            return (self.entries - self.entries.H).planes.any(axis=0)
        ratios = np.array(self.entries, object).reshape(-1, self.order, self.order, 2)
        crossed = ratios[..., 0] * ratios[..., 1].swapaxes(1, 2)
        mirrored = crossed.swapaxes(1, 2).copy()
        mirrored[1:] *= -1
        return (crossed != mirrored).any(axis=0)


def _integer_limbs(integers: list[int], place: int, order: int) -> Limbs:
    limbs = Limbs.from_integers(integers, place).reshape(-1, order, order)
    if limbs.shape[0] == 1:
        return limbs.reshape(order, order)
    return Limbs(np.moveaxis(limbs.planes, 1, -1), limbs.place).paired()


def _float_limbs(parts: list[Floats]) -> Limbs:
    array = parts[0] if len(parts) == 1 else np.stack(parts, axis=-1)
    if array.size * 110 > MAX_LIMBS:  # No float needs more limbs than that.
        exponents = np.frexp(array[array != 0])[1]
        require_room(array.size, 53 + (int(np.ptp(exponents)) if exponents.size else 0))
    limbs = Limbs.from_floats(array)
    return limbs if len(parts) == 1 else limbs.paired()


def require_room(entries: int, bits: int) -> None:
    if entries * (bits // BITS + 1) > MAX_LIMBS:
        raise InputError(
            f"{entries:,} entries at {bits:,} bits each are beyond the limit of {MAX_LIMBS * BITS:,} bits in all"
        )
