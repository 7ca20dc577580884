"""A table's rows kept as floats, for what needs a second pass over them."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.limbs import Floats
from symcheck.numeric.row_blocks import Block, as_floats

_IN_MEMORY_BYTES = 1 << 23
_READ_BYTES = 1 << 19


class RowStore:
    """Rows go to `spool`, a temporary file, so that memory stays flat; with no spool they are only referred to."""

    def __init__(self, width: int, spool: IO[bytes] | None) -> None:
        self.width, self.count = width, 0
        self._spool = spool
        self._held: list[Floats] = []

    def keeping(self, blocks: Iterable[Block]) -> Iterator[Block]:
        """Those that are not empty, each stored as it passes."""
        for block in blocks:
            if len(floats := as_floats(block)):
                self._add(floats)
                yield block

    def _add(self, floats: Floats) -> None:
        self.count += len(floats)
        if self._spool is None:
            self._held.append(floats)
            return
        try:
            self._spool.write(np.ascontiguousarray(floats).data)
        except OSError as error:
            cause = f"cannot keep the rows in a temporary file: {error.strerror}; TMPDIR sets where it goes"
            raise InputError(cause) from None

    def floats(self) -> Iterator[Floats]:
        """The rows so far, in blocks. More may be added once these have all been taken."""
        step = max(_READ_BYTES // (8 * self.width), 32)
        if self._spool is None:
            yield from (block[start : start + step] for block in self._held for start in range(0, len(block), step))
            return
        self._spool.seek(0)
        while content := self._spool.read(step * 8 * self.width):
            yield np.frombuffer(content).reshape(-1, self.width)

    def columns(self, places: list[int]) -> Floats:
        return np.concatenate([np.empty((0, len(places))), *(block[:, places] for block in self.floats())])


@contextmanager
def row_store(width: int) -> Iterator[RowStore]:
    with tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES) as spool:
        yield RowStore(width, spool)
