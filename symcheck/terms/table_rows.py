"""The numbers of a `data(...)` term."""

import pickle
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

from symcheck.terms.term import Term


class Rows(tuple[tuple[Fraction, ...], ...]):
    """A term is hashed whenever it is built, and pickled with every job and result. Its table bears each cost once."""

    note = ""  # what the reader left out

    @cached_property
    def digest(self) -> int:
        return super().__hash__()

    @cached_property
    def packed(self) -> bytes:
        return pickle.dumps([[x.as_integer_ratio() for x in row] for row in self])

    def __hash__(self) -> int:
        return self.digest

    def __reduce__(self) -> tuple[Any, ...]:
        _slot(self.packed)[:] = [self]
        return _unpack, (self.packed, self.digest)


def table_notes(term: Term) -> list[str]:
    """For reports: what was left out of the tables that the term speaks of."""
    return sorted({getattr(node.table.rows, "note", "") for node in term.walk() if node.op == "data"} - {""})


@lru_cache(maxsize=8)
def _slot(packed: bytes) -> list[Rows]:
    """Holds the table, if this process has lately sent or received it."""
    return []


def _unpack(packed: bytes, digest: int) -> Rows:
    if not (slot := _slot(packed)):
        rows = Rows(tuple(Fraction(*pair) for pair in row) for row in pickle.loads(packed))
        rows.packed, rows.digest = packed, digest
        slot.append(rows)
    return slot[0]
