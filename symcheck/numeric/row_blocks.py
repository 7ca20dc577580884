"""The forms in which a table's rows arrive, a block at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.limbs import Floats

LIMB_DIGITS = 4
WIDE_FROM = 501  # columns; from here on the products of rows with rows are summed, and not of columns with columns


@dataclass(frozen=True)
class DecimalSums:
    """Exact sums over rows of decimals, as polynomials in 10^4, highest power first.

    Column j is counted in units of 10^powers[j]. A row adds less than 2^31 to an entry, so 2^32 rows fit.
    """

    count: int
    powers: tuple[int, ...]
    sums: NDArray[np.int64]  # limb, column
    products: NDArray[np.int64]  # limb, column, column

    @staticmethod
    def of(limbs: Floats, powers: tuple[int, ...]) -> "DecimalSums":
        count, width, depth = limbs.shape
        flat = limbs.reshape(count, width * depth)
        # Products are below 10^8, so BLAS adds them without rounding for 9e7 rows, far more than a block has.
        gram = (flat.T @ flat).reshape(width, depth, width, depth).transpose(1, 3, 0, 2).astype(np.int64, order="C")
        products = np.zeros((2 * depth - 1, width, width), np.int64)
        for k in range(depth):
            products[k : k + depth] += gram[k]
        sums = (np.ones(count) @ flat).reshape(width, depth).T.astype(np.int64)
        return DecimalSums(count, powers, sums, products)

    def __add__(self, other: "DecimalSums") -> "DecimalSums":
        return DecimalSums(
            self.count + other.count, self.powers, self.sums + other.sums, self.products + other.products
        )


class DecimalRows:
    """`limbs[i, j]` are the signed digits, in base 10^4 and highest first, of entry (i, j) over 10^powers[j].

    The thread that makes the block also sums it, unless it is wide; then its powers must be multiples of 4.
    """

    def __init__(self, limbs: NDArray[np.int32], powers: tuple[int, ...]) -> None:
        count, width, depth = limbs.shape
        self.limbs, self.powers = limbs, powers
        digits = limbs.astype(np.float64)
        self.totals = DecimalSums.of(digits, powers) if width < WIDE_FROM else None
        leading = (digits.reshape(-1, depth) @ 10.0 ** (-LIMB_DIGITS * np.arange(depth))).reshape(count, width)
        self.floats: Floats = leading * 10.0 ** (np.array(powers) + LIMB_DIGITS * (depth - 1))


Block = DecimalRows | Floats | Sequence[Sequence[Fraction]]


def as_floats(block: Block) -> Floats:
    return block.floats if isinstance(block, DecimalRows) else np.asarray(block, np.float64)
