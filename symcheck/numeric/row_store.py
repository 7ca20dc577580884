"""One pass over a table: its exact moments, and its rows kept as floats for what needs the moments first."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import IO

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.moments import Moments
from symcheck.numeric.row_blocks import LIMB_DIGITS, Block, DecimalRows, DecimalSums, Floats, as_floats

_IN_MEMORY_BYTES = 1 << 23
_PENDING_BYTES = 1 << 26
_READ_BYTES = 1 << 19


class RowStore:
    """Rows go to `spool`, a temporary file, so that memory stays flat; with no spool they are only referred to."""

    def __init__(self, width: int, spool: IO[bytes] | None) -> None:
        self.width, self.count = width, 0
        self._spool, self._moments = spool, Moments(width)
        self._held: list[Floats] = []
        self._pending: dict[tuple[int, ...], DecimalSums] = {}

    def add(self, block: Block) -> None:
        floats = as_floats(block)
        if not len(floats):
            return
        self.count += len(floats)
        if isinstance(block, DecimalRows):
            self._add_sums(block.totals)
        elif isinstance(block, np.ndarray):
            self._moments.add_floats(block)
        else:
            self._moments.add_rationals(block)
        if self._spool is None:
            self._held.append(floats)
            return
        try:
            self._spool.write(np.ascontiguousarray(floats).data)
        except OSError as error:
            cause = f"cannot keep the rows in a temporary file: {error.strerror}; TMPDIR sets where it goes"
            raise InputError(cause) from None

    def _add_sums(self, totals: DecimalSums) -> None:
        """Sums of one shape and scale add up as machine integers, and become exact rationals only once."""
        key = (len(totals.sums), *totals.powers)
        if key not in self._pending and len(self._pending) * totals.products.nbytes > _PENDING_BYTES:
            self.moments()
        self._pending[key] = self._pending[key] + totals if key in self._pending else totals

    def moments(self) -> Moments:
        while self._pending:
            _, totals = self._pending.popitem()
            products = np.full((self.width + 1, self.width + 1), totals.count, object)
            products[:-1, :-1] = np.polyval(totals.products.astype(object), 10**LIMB_DIGITS)
            products[-1, :-1] = products[:-1, -1] = np.polyval(totals.sums.astype(object), 10**LIMB_DIGITS)
            self._moments.add_products(products, [Fraction(10) ** power for power in totals.powers])
        return self._moments

    def floats(self) -> Iterator[Floats]:
        step = max(_READ_BYTES // (8 * self.width), 256)
        if self._spool is None:
            yield from (block[start : start + step] for block in self._held for start in range(0, len(block), step))
            return
        self._spool.seek(0)
        while content := self._spool.read(step * 8 * self.width):
            yield np.frombuffer(content).reshape(-1, self.width)


@contextmanager
def row_store(width: int, spooled: bool) -> Iterator[RowStore]:
    with ExitStack() as stack:
        yield RowStore(width, stack.enter_context(tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)) if spooled else None)
