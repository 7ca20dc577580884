"""A whole table as fractions, for claims. Only an npy file loads NumPy."""

import pickle
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from symcheck.errors import InputError
from symcheck.projects import admit
from symcheck.reading.tables import galton
from symcheck.reading.tables.options import Options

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


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: Rows


def read_exact(source: str, folder: Path, columns: Sequence[str] = ()) -> Table:
    """The numeric columns (or those named) of a built-in table, or of the file at the path `source` from `folder`."""
    options = Options(columns, caller="claim")
    if source in galton.COLUMNS:
        reading, rows = galton.galton_table(source, options)
        return Table(tuple(reading.columns), Rows(rows))
    path = admit(folder, source)
    return (_read_npy if path.suffix.lower() == ".npy" else _read_cells)(path, options)


def _read_cells(path: Path, options: Options) -> Table:
    from symcheck.reading.tables import cells
    from symcheck.reading.tables.header import Row
    from symcheck.reading.tables.opening import open_table

    rows: list[list[str]] = []
    with open_table(path, options, str(path)) as table:
        layout = table.layout

        def take(more: Iterable[Row]) -> None:
            rows.extend(numbers for row in more if (numbers := layout.numbers(row)))
            _check_size(len(rows) * len(layout.chosen), path)

        for part in table.parts:
            take(table.rows(part))
        data, summary = layout.without_footer(table.tail)
        take(data)
        if summary:
            sums = [sum(float(row[j]) for row in rows) for j in range(len(layout.chosen))]
            take(layout.before_totals(summary, sums, len(rows)))
    return Table(tuple(layout.reading.columns), Rows(tuple(map(cells.exact, row)) for row in rows))


def _read_npy(path: Path, options: Options) -> Table:
    from symcheck.reading.tables.arrays import ArrayTable, load_npy

    table = ArrayTable(load_npy(path, str(path)), options, str(path))
    _check_size(table.count * len(table.columns), path)
    rows = Rows(tuple(map(Fraction, row)) for block in table.blocks() for row in block)
    return Table(tuple(table.reading.columns), rows)


def _check_size(count: int, path: Path) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"a claim's table has at most {MAX_CELLS:,} numbers; `symcheck pca` takes larger ones", str(path)
        )
