"""A table with far more columns than rows, analysed through the exact products of its rows with each other.

For the centred table X, the Gram matrix X X' has the same eigenvalues above zero as X' X, and X' u is a component
if u is its eigenvector. A few columns at a time are cut into planes of digits, so that BLAS multiplies them exactly.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import flint
import numpy as np
from mpmath.libmp import to_fixed
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric import limbs
from symcheck.numeric.limbs import Floats
from symcheck.numeric.row_blocks import LIMB_DIGITS, WIDE_FROM, Block, DecimalRows

MAX_ROWS, MAX_COLUMNS = 500, 50_000
_MAX_DENOMINATOR_BITS = 4000
_CHUNK = 512  # columns; so many products of two digits, each below 2^21, add up in a float without rounding
_DECIMAL = 10**LIMB_DIGITS


class WideRows:
    """The blocks are one array of floats, one list of fractions, or decimals in any number of blocks."""

    def __init__(self, width: int) -> None:
        if width > MAX_COLUMNS:
            raise InputError(f"{width:,} columns of numbers are more than the limit of {MAX_COLUMNS:,}")
        self.width, self.count = width, 0
        self._floats: Floats | None = None
        self._decimals: list[tuple[NDArray[np.int16], NDArray[np.intp]]] = []  # digits; each column's lowest place
        self._base = _DECIMAL
        self._denominator = 1  # of all entries, beside the powers of the base

    def add(self, block: Block) -> None:
        self.count += len(block.limbs if isinstance(block, DecimalRows) else block)
        if self.count > MAX_ROWS:
            raise InputError(
                f"the table has {self.width:,} columns of numbers and more than {MAX_ROWS} rows; "
                f"the limit is {WIDE_FROM - 1} columns, or {MAX_COLUMNS:,} where there are at most {MAX_ROWS} rows"
            )
        if isinstance(block, DecimalRows):
            digits = block.limbs.transpose(2, 0, 1)[::-1].astype(np.int16, order="C")
            self._decimals.append((digits, np.array(block.powers) // LIMB_DIGITS))
        elif isinstance(block, np.ndarray):
            self._floats, self._base = block, 2**limbs.BITS
        else:
            self._add_fractions(block)

    def _add_fractions(self, rows: Sequence[Sequence[Fraction]]) -> None:
        common = 1
        for denominator in {entry.denominator for row in rows for entry in row}:
            if (common := math.lcm(common, denominator)).bit_length() > _MAX_DENOMINATOR_BITS:
                raise InputError(f"the fractions' common denominator is past the limit of {_MAX_DENOMINATOR_BITS} bits")
        places = 0
        while math.gcd(common, 10) > 1:
            common, places = common // math.gcd(common, _DECIMAL), places + 1
        self._denominator, scale = common, common * _DECIMAL**places
        integers = np.array([[entry.numerator * (scale // entry.denominator) for entry in row] for row in rows], object)
        self._decimals.append((_digits(integers, _DECIMAL).astype(np.int16), np.full(self.width, -places)))

    def moments(self, ddof: int, standardising_bits: int | None) -> tuple[list[Fraction], list[Fraction], Any]:
        """The means, the variances, and X X' over the divisor as a `flint.fmpq_mat`.

        With `standardising_bits`, each column counts as if divided by its variance, which is taken to so many bits.
        """
        count, base, divisor = self.count, self._base, self.count - ddof
        means: list[Fraction] = []
        variances: list[Fraction] = []
        products: dict[int, NDArray[np.int64]] = defaultdict(lambda: np.zeros((count, count), np.int64))
        for _, planes, place, first_row in self._chunks():
            p, q = (Fraction(base) ** place / self._denominator).as_integer_ratio()
            sums = _integers(planes.sum(axis=1), base)
            scatters = count * _column_squares(planes, base) - sums * sums
            means += [Fraction(total * p, count * q) for total in sums + count * _integers(first_row, base)]
            variances += [Fraction(scatter * p * p, count * divisor * q * q) for scatter in scatters]
            weighted, lowest = planes, 2 * place
            if standardising_bits:
                lowest = -math.ceil((standardising_bits + scatters.max().bit_length()) / math.log2(base)) - 1
                weighted = _times(_digits(base**-lowest // np.maximum(scatters, 1), base), planes, base)
            for k, plane in enumerate(planes):
                if plane.any():
                    parts = (weighted.reshape(-1, plane.shape[1]) @ plane.T).astype(np.int64)
                    for level, part in enumerate(parts.reshape(-1, count, count), lowest + k):
                        products[level] += part
        lowest = min(products, default=0)
        gram = _integers([products[level] for level in range(lowest, max(products, default=0) + 1)], base)
        totals = gram.sum(axis=0)
        centred = count * (count * gram - totals - totals[:, None]) + totals.sum()
        scale = flint.fmpq(count) if standardising_bits else flint.fmpq(1, divisor * self._denominator**2)
        matrix = flint.fmpq_mat(flint.fmpz_mat(centred.tolist())) * (scale * flint.fmpq(base) ** lowest / count**2)
        return means, variances, matrix

    def components(self, vectors: Any, values: list[Any], factors: Floats) -> Floats:
        """The unit vectors along X' u, for the first columns u of the mpmath matrix `vectors`, one for each value.

        The columns of X are multiplied by `factors`. Where the values lie far apart, X' u cancels far below the
        rounding of floats, so it is taken exactly, from as many digits of u as that needs.
        """
        if not values:
            return np.zeros((self.width, 0))
        base, spread = self._base, int(values[0] / values[-1]).bit_length() // 2
        depth = math.ceil((58 + spread) / math.log2(base))
        bits = (base**depth).bit_length()
        fixed = [[int(to_fixed(entry._mpf_, bits)) for entry in row[: len(values)]] for row in vectors.tolist()]
        digits = _digits(np.array(fixed, object).T * base**depth >> bits, base)
        components = np.zeros((len(values), self.width))
        for columns, planes, place, _ in self._chunks():
            sums = np.zeros((len(digits) + len(planes) + 1, len(values), planes.shape[2]))
            for k, plane in enumerate(planes):
                sums[k : k + len(digits)] += (digits.reshape(-1, self.count) @ plane).reshape(
                    len(digits), *sums.shape[1:]
                )
            for level, plane in enumerate(_carried(sums, base), place - depth):
                if plane.any():
                    components[:, columns] += plane * float(Fraction(base) ** level / self._denominator)
        components *= factors
        components /= np.abs(components).max(axis=1, keepdims=True)  # so that the squares are within range
        components /= np.linalg.norm(components, axis=1, keepdims=True)
        return components.T

    def _chunks(self) -> Iterator[tuple[slice, Floats, int, Floats]]:
        """Some columns, the planes of their rows less the first row, the lowest plane's place, and that first row."""
        for start in range(0, self.width, _CHUNK):
            columns = slice(start, start + _CHUNK)
            if self._floats is None:
                planes, place = self._decimal_planes(columns)
            else:
                binary = limbs.Limbs.from_floats(self._floats[:, columns])
                planes, place = binary.planes, binary.place
            yield columns, planes - planes[:, :1], place, planes[:, 0]

    def _decimal_planes(self, columns: slice) -> tuple[Floats, int]:
        blocks = [(digits[:, :, columns], places[columns]) for digits, places in self._decimals]
        lowest = int(min(places.min() for _, places in blocks))
        depth = max(places.max() + len(digits) for digits, places in blocks) - lowest
        planes, row = np.zeros((depth, self.count, len(blocks[0][1]))), 0
        for digits, places in blocks:
            for place in set(places.tolist()):
                window = planes[place - lowest : place - lowest + len(digits), row : row + digits.shape[1]]
                np.copyto(window, digits, where=places == place)
            row += digits.shape[1]
        used = [k for k, plane in enumerate(planes) if plane.any()] or [0]
        return planes[used[0] : used[-1] + 1], lowest + used[0]


def _digits(integers: NDArray[Any], base: int) -> Floats:
    """The planes of Python's integers, lowest first. Each digit has its integer's sign."""
    rest = np.abs(integers)
    planes: list[Floats] = []
    while not planes or rest.any():
        planes.append((rest % base).astype(np.float64))
        rest //= base
    digits: Floats = np.array(planes) * np.where(integers < 0, -1, 1)
    return digits


def _integers(planes: Any, base: int) -> NDArray[Any]:
    """Python's integers, from their planes."""
    total: NDArray[Any] = np.zeros(planes[0].shape, object)
    for plane in planes[::-1]:
        total = total * base + plane.astype(np.int64).astype(object)
    return total


def _column_squares(planes: Floats, base: int) -> NDArray[Any]:
    sums = np.zeros((2 * len(planes) - 1, planes.shape[2]), np.int64)
    for k, plane in enumerate(planes):
        sums[k : k + len(planes)] += np.einsum("kij,ij->kj", planes, plane).astype(np.int64)
    return _integers(sums, base)


def _times(factors: Floats, planes: Floats, base: int) -> Floats:
    """The planes of each column times its own factor."""
    sums = np.zeros((len(factors) + len(planes), *planes.shape[1:]))
    for k, factor in enumerate(factors):
        sums[k : k + len(planes)] += planes * factor
    return _carried(sums, base)


def _carried(planes: Floats, base: int) -> Floats:
    """The same numbers, with digits of at most half the base in all planes but the highest, which needs room."""
    for lower, upper in zip(planes, planes[1:], strict=False):
        carry = np.rint(lower / base)
        lower -= carry * base
        upper += carry
    return planes
