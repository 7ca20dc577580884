"""A whole table as fractions, for claims. Only an npy file loads NumPy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from symcheck.errors import InputError
from symcheck.reading.tables import galton
from symcheck.reading.tables.options import Options

MAX_CELLS = 1_000_000


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[tuple[Fraction, ...], ...]


def read_exact(source: str, folder: Path, columns: Sequence[str] = ()) -> Table:
    """The numeric columns (or those named) of a built-in table, or of the file at the path `source` from `folder`."""
    options = Options(columns, caller="claim")
    if source in galton.COLUMNS:
        reading, rows = galton.galton_table(source, options)
        return Table(tuple(reading.columns), rows)
    path = folder / source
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
    return Table(tuple(layout.reading.columns), tuple(tuple(map(cells.exact, row)) for row in rows))


def _read_npy(path: Path, options: Options) -> Table:
    from symcheck.reading.tables.arrays import ArrayTable, load_npy

    table = ArrayTable(load_npy(path, str(path)), options, str(path))
    _check_size(table.count * len(table.columns), path)
    rows = tuple(tuple(map(Fraction, row)) for block in table.blocks() for row in block)
    return Table(tuple(table.reading.columns), rows)


def _check_size(count: int, path: Path) -> None:
    if count > MAX_CELLS:
        raise InputError(
            f"a claim's table has at most {MAX_CELLS:,} numbers; `symcheck pca` takes larger ones", str(path)
        )
