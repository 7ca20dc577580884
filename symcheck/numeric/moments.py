"""The exact mean and covariance of a table, taken in a chunk of rows at a time.

Each column of a block of rows is cut into limbs of 21 bits, as many as that column needs. One float product of all
the limbs with themselves is then exact, and Python's integers put its pieces together.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import Ratio, read_array, read_ratios, require_count
from symcheck.numeric.limbs import Floats

_BITS = 21
_EXACT_ROWS = 2 ** (53 - 2 * _BITS)  # A float sum of so many products of limbs is exact.
_BLOCK = 4 * _EXACT_ROWS

Columns = NDArray[np.intp]


class Moments:
    """The count, the column sums and the cross products of all rows added so far. It keeps no row."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        # Z' Z for the table Z with a last column of ones, once each column is multiplied by its denominator.
        self._products = np.zeros((columns + 1, columns + 1), object)
        self._denominators = [1] * (columns + 1)

    @property
    def count(self) -> int:
        return int(self._products[-1, -1])

    def add_floats(self, rows: Floats) -> None:
        """Add rows of floats, each read as the exact binary number that it is."""
        array = np.asarray(rows, np.float64)
        while len(array):
            array = np.concatenate([self._add_float_block(block) for block in self._blocks(array)])

    def add_rationals(self, rows: Any) -> None:
        """Add rows of integers, fractions, decimals or decimal strings."""
        for block in self._blocks(read_array(rows)) if len(rows) else ():
            ratios = read_ratios(block, first_row=self.count)
            columns = [ratios[index :: self.columns] for index in range(self.columns)]
            denominators = [math.lcm(*{q for _, q in column}) for column in columns]
            scaled = [[p * (d // q) for p, q in column] for column, d in zip(columns, denominators, strict=True)]
            table = flint.fmpz_mat([*scaled, [1] * len(block)])
            products = np.array(list(map(int, (table * table.transpose()).entries())), object)
            self.add_products(products.reshape(self._products.shape), [Fraction(1, d) for d in denominators])

    def add_products(self, products: NDArray[Any], units: list[Fraction]) -> None:
        """Add Z' Z, in Python integers, for a block Z whose columns count in these units and end with one of ones."""
        pairs = list(zip(self._denominators, [*units, Fraction(1)], strict=True))
        common = [math.lcm(denominator, unit.denominator) for denominator, unit in pairs]
        if common != self._denominators:
            growth = np.array(common, object) // np.array(self._denominators, object)
            self._products *= np.outer(growth, growth)
        factors = [unit.numerator * (new // unit.denominator) for new, (_, unit) in zip(common, pairs, strict=True)]
        self._products += products * np.outer(*[np.array(factors, object)] * 2)
        self._denominators = common

    def cross_products(self) -> list[Ratio]:
        """The entries of X' X, row by row."""
        denominators = np.array(self._denominators[:-1], object)
        return list(zip(self._products[:-1, :-1].flat, np.outer(denominators, denominators).flat, strict=True))

    def mean(self) -> Any:
        """The column means, as a `flint.fmpq_mat` of one row."""
        if not self.count:
            raise InputError("there are no rows")
        sums = zip(self._products[-1, :-1], self._denominators[:-1], strict=True)
        return flint.fmpq_mat([[flint.fmpq(total, denominator * self.count) for total, denominator in sums]])

    def covariance(self, ddof: int = 1) -> Any:
        """The covariance with divisor `count - ddof`, as a `flint.fmpq_mat`."""
        require_count("ddof", ddof, 0)
        if self.count <= ddof:
            raise InputError(f"a covariance with divisor n - {ddof} needs {ddof + 1} rows at least, not {self.count}")
        sums, denominators = self._products[-1, :-1], np.array(self._denominators[:-1], object)
        scatter = self._products[:-1, :-1] * self.count - np.outer(sums, sums)
        divisors = np.outer(denominators * (self.count * (self.count - int(ddof))), denominators)
        return flint.fmpq_mat(self.columns, self.columns, list(map(flint.fmpq, scatter.flat, divisors.flat)))

    def _blocks(self, rows: NDArray[Any]) -> Iterator[NDArray[Any]]:
        if len(rows) and rows.shape[1:] != (self.columns,):
            raise InputError(f"expected rows of {self.columns} columns, not an array of shape {rows.shape}")
        return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))

    def _add_float_block(self, block: Floats) -> Floats:
        """Add all but the few rows that would need more limbs than the rest, and return those."""
        remainder = np.array(block.T, order="C")
        largest = np.maximum(remainder.max(axis=1), -remainder.min(axis=1))
        if not np.isfinite(largest).all():
            raise InputError(f"column {np.isfinite(largest).argmin()} holds a value that is not finite")
        tops = np.frexp(largest)[1]
        limbs, levels, deferred = _peeled_limbs(remainder, tops)
        limbs[-1] = 1
        limbs[:, deferred] = 0
        self._add_limbs(limbs, levels, [Fraction(2) ** (top - _BITS * len(levels)) for top in tops.tolist()])
        return block[deferred]

    def _add_limbs(self, limbs: Floats, levels: list[Columns], units: list[Fraction]) -> None:
        """`limbs` has a row for each column of each level, highest level first, and last the column of ones."""
        levels = [*levels[:-1], np.append(levels[-1], self.columns)]
        parts = [limbs[:, start : start + _EXACT_ROWS] for start in range(0, limbs.shape[1], _EXACT_ROWS)]
        gram = np.zeros((len(limbs), len(limbs)), np.int64)
        for part in parts:
            gram += (part @ part.T).astype(np.int64)
        column_of = np.concatenate(levels)
        level_of = np.repeat(np.arange(len(levels)), [len(columns) for columns in levels])
        # A float has 100 limbs at most, so these sums of terms up to 2^55 fit.
        sums = np.zeros((2 * len(levels) - 1, *self._products.shape), np.int64)
        for level, columns in enumerate(levels):
            sums[level + level_of, columns[:, None], column_of] += gram[level_of == level]
        products = sums[0].astype(object)
        for plane in sums[1:]:
            products = (products << _BITS) + plane.astype(object)
        self.add_products(products, units)


def moments_of(array: NDArray[Any]) -> Moments:
    moments = Moments(array.shape[1])
    (moments.add_rationals if array.dtype == object else moments.add_floats)(array)
    return moments


def exact_covariance(X: Any, ddof: int = 1) -> Any:
    """The covariance of the columns of `X`, with no rounding at all, as a `flint.fmpq_mat`."""
    return moments_of(read_array(X)).covariance(ddof)


@np.errstate(under="ignore")
def _peeled_limbs(remainder: Floats, tops: NDArray[np.intc]) -> tuple[Floats, list[Columns], NDArray[np.intp]]:
    """Peel limbs off each row of `remainder`, from `2 ** tops` down, until few positions have anything left.

    Returns the limbs with a spare last row, the rows that have a limb at each level, and those few positions.
    """
    active, exponents = np.arange(len(remainder)), tops[:, None]
    limbs = np.empty((4 * len(remainder) + 1, remainder.shape[1]))
    levels: list[Columns] = []
    used = 0
    while True:
        if used + len(active) >= len(limbs):
            limbs = np.concatenate([limbs, np.empty_like(limbs)])
        exponents = exponents - _BITS
        level = limbs[used : used + len(active)]
        if exponents.max() <= 0:  # Scaling up loses nothing, so it can be done once, in place.
            np.trunc(_times_power_of_two(remainder, -exponents, remainder), out=level)
            remainder -= level
            exponents = np.zeros_like(exponents)
        else:
            np.trunc(_times_power_of_two(remainder, -exponents, level), out=level)
            remainder -= _times_power_of_two(level, exponents)
        levels.append(active)
        used += len(active)
        if remainder[:, :4].all():
            continue  # These few show that every row goes on, and most likely at most positions.
        left = remainder != 0
        deferred = left.any(axis=0)
        if np.count_nonzero(deferred) <= (len(deferred) // 8 if len(deferred) >= _EXACT_ROWS else 0):
            return limbs[: used + 1], levels, deferred.nonzero()[0]
        unfinished = left.any(axis=1)
        if not unfinished.all():
            active, exponents, remainder = active[unfinished], exponents[unfinished], remainder[unfinished]


def _times_power_of_two(values: Floats, exponents: NDArray[np.intc], out: Floats | None = None) -> Floats:
    """`ldexp`, which most processors run far slower than a product."""
    if np.abs(exponents).max() > 1000:
        return np.ldexp(values, exponents, out=out)
    return np.multiply(values, np.ldexp(1.0, exponents), out=out)
