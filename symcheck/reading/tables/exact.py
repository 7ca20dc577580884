"""A whole table as fractions, for claims."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.reading.tables import galton


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[tuple[Fraction, ...], ...]


def read_exact(source: str, folder: Path, columns: Sequence[str] = ()) -> Table:
    """The numeric columns (or those named) of a built-in table, or of the file at the path `source` from `folder`."""
    if source in galton.COLUMNS:
        return Table(galton.COLUMNS[source], galton.galton_rows(source))
    names, *rows = csv.reader(read_text(folder / source, 10**7).splitlines())
    try:
        chosen = [names.index(name) for name in columns or names]
        return Table(tuple(names[j] for j in chosen), tuple(tuple(Fraction(row[j]) for j in chosen) for row in rows))
    except ValueError as error:
        raise InputError(str(error), source) from None
