"""The exact mean and covariance of a table, taken in a chunk of rows at a time."""

from collections.abc import Sequence
from typing import Any

import flint
import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError
from symcheck.numeric.exact_input import read_array, read_ratios
from symcheck.numeric.limbs import BITS, Floats, Limbs


class Moments:
    """The count, the column sums and the cross products of all rows added so far. It keeps no row."""

    def __init__(self, columns: int) -> None:
        self.columns = columns
        self.count = 0
        # Z' Z, where Z is the table with a last column of ones.
        self._products = flint.fmpq_mat(columns + 1, columns + 1)

    def add_floats(self, rows: Floats) -> None:
        """Add rows of floats, each read as the exact binary number that it is."""
        for start in range(0, len(rows), 8192):
            chunk = read_array(rows[start : start + 8192])
            limbs = Limbs.from_floats(np.column_stack([chunk, np.ones(len(chunk))]))
            gram = limbs.T @ limbs
            self._products += flint.fmpq_mat(*gram.shape, gram.integers()) * flint.fmpq(2) ** (BITS * gram.place)
        self.count += len(rows)

    def add_decimals(self, rows: NDArray[np.int64], exponents: Sequence[int]) -> None:
        """Add the rows whose entries are `rows[i, j] * 10 ** exponents[j]`."""
        if len(rows):
            table = flint.fmpz_mat([[*row, 1] for row in rows.tolist()])
            scale = flint.fmpq_mat(self.columns + 1, self.columns + 1)
            for index, exponent in enumerate([*exponents, 0]):
                scale[index, index] = flint.fmpq(10) ** int(exponent)
            self._products += scale * (table.transpose() * table) * scale
            self.count += len(rows)

    def add_rationals(self, rows: Any) -> None:
        """Add rows of integers, fractions, decimals or decimal strings."""
        if len(rows):
            array = read_array(rows)
            array = np.column_stack([array.astype(object), np.ones(len(array), object)])
            table = flint.fmpq_mat(*array.shape, [flint.fmpq(p, q) for p, q in read_ratios(array)])
            self._products += table.transpose() * table
            self.count += len(array)

    def mean(self) -> Any:
        """The column means, as a `flint.fmpq_mat` of one row."""
        if not self.count:
            raise InputError("there are no rows")
        return flint.fmpq_mat([self._products.tolist()[-1][:-1]]) / self.count

    def covariance(self, ddof: int = 1) -> Any:
        """The covariance with divisor `count - ddof`, as a `flint.fmpq_mat`."""
        if self.count <= ddof:
            raise InputError(f"a covariance with divisor n - {ddof} needs {ddof + 1} rows at least, not {self.count}")
        mean = self.mean()
        products = flint.fmpq_mat([row[:-1] for row in self._products.tolist()[:-1]])
        return (products - mean.transpose() * mean * self.count) / (self.count - ddof)


def exact_covariance(X: Any, ddof: int = 1) -> Any:
    """The covariance of the columns of `X`, with no rounding at all, as a `flint.fmpq_mat`."""
    array = read_array(X)
    moments = Moments(array.shape[1])
    (moments.add_rationals if array.dtype == object else moments.add_floats)(array)
    return moments.covariance(ddof)
