"""A symmetric rational matrix in the form that the certified references work on."""

from __future__ import annotations

import math
from functools import cached_property
from itertools import combinations
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import Ratio, asymmetry_error, read_ratios, require_square
from symcheck.numeric.limbs import BITS, NOTHING, Floats, Limbs
from symcheck.numeric.moments import moments_of

MAX_LIMBS = 50_000_000
_SHORT_DENOMINATOR_BITS = 600
_FEW_ROWS = 2000
_PRIME = 2**61 - 1


class ExactMatrix:
    """`entries / denominator`. The entries are limbs or, where those would be too long, ratios of integers."""

    def __init__(self, entries: Limbs | list[Ratio], order: int, denominator: int = 1) -> None:
        self.entries, self.order, self.denominator = entries, order, denominator
        self.max_rank = order  # A bound that is known from the way the matrix was made.
        self._finest: tuple[int, Limbs] | None = None

    @staticmethod
    def symmetric(array: NDArray[Any]) -> ExactMatrix:
        require_square(array.shape)
        if array.dtype != object:
            if (array != array.T).any():
                raise asymmetry_error(array, *np.argwhere(array != array.T)[0])
            return ExactMatrix(_float_limbs(array), len(array))
        ratios, order = read_ratios(array), len(array)
        for row, column in combinations(range(order), 2):
            upper, lower = ratios[row * order + column], ratios[column * order + row]
            if upper != lower and upper[0] * lower[1] != lower[0] * upper[1]:
                raise asymmetry_error(array, row, column)
        return ExactMatrix.from_ratios(ratios, order)

    @staticmethod
    def gram(array: NDArray[Any]) -> ExactMatrix:
        """The smaller of `A' A` and `A A'`."""
        tall, order = array if len(array) >= array.shape[1] else array.T, min(array.shape)
        if array.dtype == object:
            read_ratios(array)  # So that a bad entry is named by its place in the matrix as given.
        elif len(tall) <= _FEW_ROWS:
            limbs = _float_limbs(tall)
            return ExactMatrix(limbs.T @ limbs, order)
        return ExactMatrix.from_ratios(moments_of(tall).cross_products(), order)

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
        return ExactMatrix(Limbs.from_integers(numerators).reshape(order, order), order, common)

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
            self._finest = place, Limbs.from_integers(integers, place).reshape(self.order, self.order)
        # Either this is within one unit of `place`, or it is far finer and the truncation costs about half a unit.
        return self._finest[1].truncated(floor), floor

    @cached_property
    def nullity(self) -> int:
        """How many eigenvalues are exactly zero."""
        if isinstance(self.entries, Limbs):
            integers = flint.fmpz_mat(self.order, self.order, self.entries.integers())
        else:
            ratios = [flint.fmpq(p, q) for p, q in self.entries]
            integers, _ = flint.fmpq_mat(self.order, self.order, ratios).numer_denom()
        # The rank can only fall modulo a prime, so reaching the bound there settles the matter cheaply.
        least_rank = int(flint.nmod_mat(integers, _PRIME).rank())
        if least_rank > self.max_rank:
            raise InputError(f"max_rank is {self.max_rank}, but the rank is {least_rank} at least")
        if least_rank == self.max_rank:
            return self.order - least_rank
        return self.order - int(integers.rank())


def _float_limbs(array: Floats) -> Limbs:
    if array.size * 110 > MAX_LIMBS:  # No float needs more limbs than that.
        exponents = np.frexp(array[array != 0])[1]
        require_room(array.size, 53 + (int(np.ptp(exponents)) if exponents.size else 0))
    return Limbs.from_floats(array)


def require_room(entries: int, bits: int) -> None:
    if entries * (bits // BITS + 1) > MAX_LIMBS:
        raise InputError(
            f"{entries:,} entries at {bits:,} bits each are beyond the limit of {MAX_LIMBS * BITS:,} bits in all"
        )
