"""A rational matrix in the form that the certified references work on."""

from __future__ import annotations

import math
from functools import cached_property
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import Ratio, asymmetry_error, read_ratios, require_square
from symcheck.numeric.limbs import BITS, NOTHING, Limbs

MAX_LIMBS = 50_000_000
_SHORT_DENOMINATOR_BITS = 600
_PRIME = 2**61 - 1


class ExactMatrix:
    """`entries / denominator`. The entries are limbs or, where those would be too long, ratios of integers."""

    def __init__(self, entries: Limbs | list[Ratio], shape: tuple[int, ...], denominator: int = 1) -> None:
        self.entries, self.shape, self.denominator = entries, shape, denominator
        self._finest: tuple[int, Limbs] | None = None

    @staticmethod
    def from_array(array: NDArray[Any], *, symmetric: bool) -> ExactMatrix:
        if symmetric:
            require_square(array.shape)
        if array.dtype != object:
            if symmetric and (array != array.T).any():
                raise asymmetry_error(array, *np.argwhere(array != array.T)[0])
            return ExactMatrix(Limbs.from_floats(array), array.shape)
        ratios = read_ratios(array)
        for row in range(len(array) if symmetric else 0):
            for column in range(row):
                upper, lower = ratios[column * len(array) + row], ratios[row * len(array) + column]
                if upper != lower and upper[0] * lower[1] != lower[0] * upper[1]:
                    raise asymmetry_error(array, column, row)
        return ExactMatrix.from_ratios(ratios, array.shape)

    @staticmethod
    def from_ratios(ratios: list[Ratio], shape: tuple[int, ...]) -> ExactMatrix:
        common = 1
        for denominator in {denominator for _, denominator in ratios}:
            common = math.lcm(common, denominator)
            if common.bit_length() > _SHORT_DENOMINATOR_BITS:
                return ExactMatrix(ratios, shape)
        numerators = [numerator * (common // denominator) for numerator, denominator in ratios]
        if max(map(int.bit_length, numerators)) > 4 * _SHORT_DENOMINATOR_BITS:
            return ExactMatrix(ratios, shape)
        return ExactMatrix(Limbs.from_integers(numerators).reshape(*shape), shape, common)

    @cached_property
    def size(self) -> int:
        """An exponent `e` such that the largest of the entries lies between `2 ** (e - 3)` and `2 ** e`."""
        if isinstance(self.entries, Limbs):
            return self.entries.size()
        return max((p.bit_length() - q.bit_length() + 1 for p, q in self.entries if p), default=NOTHING)

    def rounded(self, floor: int) -> tuple[Limbs, int]:
        """The entries as limbs, and an exponent, at most `floor`, that bounds the error of each."""
        if isinstance(self.entries, Limbs):
            return self.entries.truncated(floor), floor if floor // BITS > self.entries.place else NOTHING
        place = floor // BITS
        if self._finest is None or self._finest[0] > place:
            up, down = max(-place * BITS, 0), max(place * BITS, 0)
            integers = [(p << up) // (q << down) for p, q in self.entries]
            self._finest = place, Limbs.from_integers(integers, place).reshape(*self.shape)
        # Either this is within one unit of `place`, or it is far finer and the truncation costs about half a unit.
        return self._finest[1].truncated(floor), floor

    def gram(self) -> ExactMatrix:
        """The smaller of `A' A` and `A A'`."""
        shape = (min(self.shape),) * 2
        if isinstance(self.entries, Limbs):
            tall = self.entries if self.shape[0] >= self.shape[1] else self.entries.T
            return ExactMatrix(tall.T @ tall, shape, self.denominator**2)
        matrix = self._rational()
        product = matrix.transpose() * matrix if self.shape[0] >= self.shape[1] else matrix * matrix.transpose()
        return ExactMatrix.from_ratios([(int(entry.p), int(entry.q)) for entry in product.entries()], shape)

    @cached_property
    def nullity(self) -> int:
        """How many eigenvalues are exactly zero."""
        if isinstance(self.entries, Limbs):
            integers = flint.fmpz_mat(*self.shape, self.entries.integers())
        else:
            integers, _ = self._rational().numer_denom()
        # The rank can only fall modulo a prime, so a full one there settles the matter cheaply.
        if flint.nmod_mat(integers, _PRIME).rank() == self.shape[0]:
            return 0
        return self.shape[0] - int(integers.rank())

    def _rational(self) -> Any:
        assert not isinstance(self.entries, Limbs)
        return flint.fmpq_mat(*self.shape, [flint.fmpq(p, q) for p, q in self.entries])


def require_room(entries: int, bits: int) -> None:
    if entries * (bits // BITS + 1) > MAX_LIMBS:
        raise InputError(
            f"{entries:,} entries at {bits:,} bits each are beyond the limit of {MAX_LIMBS * BITS:,} bits in all"
        )
