"""The exact moments of a table whose rows arrive in blocks of any form."""

from fractions import Fraction

import numpy as np

from symcheck.numeric.moments import Moments
from symcheck.numeric.row_blocks import LIMB_DIGITS, Block, DecimalRows, DecimalSums

_PENDING_BYTES = 1 << 26


class BlockSums:
    def __init__(self, width: int) -> None:
        self._moments = Moments(width)
        self._pending: dict[tuple[int, ...], DecimalSums] = {}

    def add(self, block: Block) -> None:
        if isinstance(block, DecimalRows):
            assert block.totals, "a wide block has no sums"
            self._add_sums(block.totals)
        elif isinstance(block, np.ndarray):
            self._moments.add_floats(block)
        else:
            self._moments.add_rationals(block)

    def _add_sums(self, totals: DecimalSums) -> None:
        """Sums of one shape and scale add up as machine integers, and become exact rationals only once."""
        key = (len(totals.sums), *totals.powers)
        if key not in self._pending and len(self._pending) * totals.products.nbytes > _PENDING_BYTES:
            self.moments()
        self._pending[key] = self._pending[key] + totals if key in self._pending else totals

    def moments(self) -> Moments:
        while self._pending:
            _, totals = self._pending.popitem()
            products = np.full((self._moments.columns + 1,) * 2, totals.count, object)
            products[:-1, :-1] = np.polyval(totals.products.astype(object), 10**LIMB_DIGITS)
            products[-1, :-1] = products[:-1, -1] = np.polyval(totals.sums.astype(object), 10**LIMB_DIGITS)
            self._moments.add_products(products, [Fraction(10) ** power for power in totals.powers])
        return self._moments
