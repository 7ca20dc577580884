"""A whole table as fractions, for claims. A built-in table does not load NumPy."""

import pickle
import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, cast

from symcheck.errors import InputError
from symcheck.projects import admit
from symcheck.reading.tables import galton
from symcheck.reading.tables.options import Caller, Options

MAX_CELLS = 1_000_000


class Rows(tuple[tuple[Fraction, ...], ...]):
    """A term is hashed whenever it is built, and pickled with every job and result. Its table bears each cost once."""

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


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: Rows


def read_exact(source: str, folder: Path, words: Sequence[str] = (), caller: Caller = "claim") -> Table:
    """The numbers of a built-in table, or of the file at the path `source` from `folder`."""
    options = claim_options(words, caller)
    if source in galton.COLUMNS:
        reading, built_in = galton.galton_table(source, options)
        return Table(tuple(reading.columns), Rows(built_in))
    from symcheck.reading.tables.stream import open_stream

    path = admit(folder, source)
    rows: list[tuple[Fraction, ...]] = []
    with open_stream(path, options, in_order=True) as stream:
        for block in stream.blocks:
            rows += (tuple(map(Fraction, row)) for row in cast(Any, block))
            if len(rows) * len(stream.reading.columns) > MAX_CELLS:
                cause = f"a {caller}'s table has at most {MAX_CELLS:,} numbers; `symcheck pca` takes larger ones"
                raise InputError(cause, str(path))
    return Table(tuple(stream.reading.columns), Rows(rows))


def claim_options(words: Sequence[str], caller: Caller = "claim") -> Options:
    """From the words after the file's name in `data(...)`: columns, and settings such as "missing=-999"."""
    settings: dict[str, Any] = {"columns": [], "exclude": [], "missing": [], "keep": []}
    for word in words:
        name, _, value = word.partition("=")
        if value and name in ("columns", "exclude", "missing", "keep"):
            settings[name].append(value)
        elif re.fullmatch(
            r"(header_line|footer)=[0-9]{1,9}|decimal=[.,]|(sheet|encoding)=.+|drop_missing=(yes|true)", word
        ):
            settings[name] = int(value) if name in ("header_line", "footer") else value
        else:
            settings["columns"].append(word)
    return Options(**settings, caller=caller)
