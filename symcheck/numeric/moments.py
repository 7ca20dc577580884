"""The exact mean and covariance of a table, taken in a chunk of rows at a time.

Each column of a block of rows is cut into limbs of 20 bits, as many as that column needs. One float product of all
the limbs with themselves is then exact, and Python's integers put its pieces together.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import read_array, read_ratios, require_count
from symcheck.numeric.limbs import BITS, Floats

_BLOCK = 2 ** (53 - 2 * BITS)  # Rows, so that a sum of products of limbs is exact.

Columns = NDArray[np.intp]


class Moments:
    """The count, the column sums and the cross products of all rows added so far. It keeps no row."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        self.count = 0
        # Z' Z for the table Z with a last column of ones, once each column is multiplied by its denominator.
        self._products = np.zeros((columns + 1, columns + 1), object)
        self._denominators = [1] * (columns + 1)

    def add_floats(self, rows: Floats) -> None:
        """Add rows of floats, each read as the exact binary number that it is."""
        for block in self._blocks(np.asarray(rows, np.float64)):
            remainder = np.array(block.T, order="C")
            largest = np.maximum(remainder.max(axis=1), -remainder.min(axis=1))
            if not np.isfinite(largest).all():
                row, column = np.argwhere(~np.isfinite(block))[0]
                raise InputError(f"entry [{self.count + row}, {column}] is {block[row, column]}, which is not finite")
            tops = np.frexp(largest)[1]
            limbs, levels = _float_limbs(remainder, tops)
            self._add_limbs(limbs, levels, [Fraction(2) ** (top - BITS * len(levels)) for top in tops.tolist()])

    def add_decimals(self, rows: NDArray[np.int64], exponents: Sequence[int]) -> None:
        """Add the rows whose entries are `rows[i, j] * 10 ** exponents[j]`."""
        units = [Fraction(10) ** int(exponent) for exponent in exponents]
        for block in self._blocks(np.asarray(rows).astype(np.int64, casting="safe", copy=False)):
            remainder = np.array(block.T, order="C")
            count = max(int(remainder.max()), -int(remainder.min()), 1).bit_length() // BITS + 1
            limbs = np.empty((count * self.columns + 1, len(block)))
            levels = limbs[:-1].reshape(count, self.columns, -1)
            for level in levels[:0:-1]:
                level[...] = remainder & ((1 << BITS) - 1)
                remainder >>= BITS
            levels[0] = remainder
            self._add_limbs(limbs, [np.arange(self.columns)] * count, units)

    def add_rationals(self, rows: Any) -> None:
        """Add rows of integers, fractions, decimals or decimal strings."""
        for block in self._blocks(read_array(rows)) if len(rows) else ():
            ratios = read_ratios(block, first_row=self.count)
            columns = [ratios[index :: self.columns] for index in range(self.columns)]
            denominators = [math.lcm(*{q for _, q in column}) for column in columns]
            scaled = [[p * (d // q) for p, q in column] for column, d in zip(columns, denominators, strict=True)]
            table = flint.fmpz_mat([*scaled, [1] * len(block)])
            products = np.array(list(map(int, (table * table.transpose()).entries())), object)
            self._merge(products.reshape(self._products.shape), [Fraction(1, d) for d in denominators], len(block))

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

    def _add_limbs(self, limbs: Floats, levels: list[Columns], units: list[Fraction]) -> None:
        """`limbs` has a row for each column of each level, highest level first, and a spare row for the ones."""
        limbs[-1] = 1
        levels = [*levels[:-1], np.append(levels[-1], self.columns)]
        gram = (limbs @ limbs.T).astype(np.int64)
        column_of = np.concatenate(levels)
        level_of = np.repeat(np.arange(len(levels)), [len(columns) for columns in levels])
        # A float has 105 limbs at most, so these sums of terms under 2^53 fit.
        sums = np.zeros((2 * len(levels) - 1, *self._products.shape), np.int64)
        for level, columns in enumerate(levels):
            sums[level + level_of, columns[:, None], column_of] += gram[level_of == level]
        products = sums[0].astype(object)
        for plane in sums[1:]:
            products = (products << BITS) + plane.astype(object)
        self._merge(products, units, limbs.shape[1])

    def _merge(self, products: NDArray[Any], units: list[Fraction], count: int) -> None:
        """Add the products of a block of integers whose columns count in these units."""
        pairs = list(zip(self._denominators, [*units, Fraction(1)], strict=True))
        common = [math.lcm(denominator, unit.denominator) for denominator, unit in pairs]
        if common != self._denominators:
            growth = np.array(common, object) // np.array(self._denominators, object)
            self._products *= np.outer(growth, growth)
        factors = [unit.numerator * (new // unit.denominator) for new, (_, unit) in zip(common, pairs, strict=True)]
        self._products += products * np.outer(*[np.array(factors, object)] * 2)
        self._denominators = common
        self.count += count


def exact_covariance(X: Any, ddof: int = 1) -> Any:
    """The covariance of the columns of `X`, with no rounding at all, as a `flint.fmpq_mat`."""
    array = read_array(X)
    moments = Moments(array.shape[1])
    (moments.add_rationals if array.dtype == object else moments.add_floats)(array)
    return moments.covariance(ddof)


@np.errstate(under="ignore")
def _float_limbs(remainder: Floats, tops: NDArray[np.intc]) -> tuple[Floats, list[Columns]]:
    """Peel limbs off each row of `remainder`, from `2 ** tops` down, until nothing is left of it."""
    active, exponents = np.arange(len(remainder)), tops[:, None]
    limbs = np.empty((5 * len(remainder) + 1, remainder.shape[1]))
    levels: list[Columns] = []
    used = 0
    while len(active):
        if used + len(active) >= len(limbs):
            limbs = np.concatenate([limbs, np.empty_like(limbs)])
        exponents = exponents - BITS
        level = limbs[used : used + len(active)]
        np.trunc(_shifted(remainder, -exponents, level), out=level)
        remainder -= _shifted(level, exponents)
        levels.append(active)
        used += len(active)
        unfinished = (remainder != 0).any(axis=1)
        if not unfinished.all():
            active, exponents, remainder = active[unfinished], exponents[unfinished], remainder[unfinished]
    return limbs[: used + 1], levels


def _shifted(values: Floats, exponents: NDArray[np.intc], out: Floats | None = None) -> Floats:
    """`ldexp`, which most processors run far slower than a product."""
    if np.abs(exponents).max() > 1000:
        return np.ldexp(values, exponents, out=out)
    return np.multiply(values, np.ldexp(1.0, exponents), out=out)
