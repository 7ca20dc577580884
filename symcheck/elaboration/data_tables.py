"""The table of a `data(...)` in a claim."""

from collections.abc import Sequence
from pathlib import Path

from symcheck.tables import read_exact
from symcheck.tables.options import quoted
from symcheck.terms.table_rows import Rows


def read_data(words: Sequence[str], folder: Path) -> Rows:
    """`words` are the table's name, then its columns and settings."""
    table = read_exact(words[0], folder, words[1:])
    rows, reading = Rows(table.rows), table.reading
    columns = [f"Left out: {quoted(name)} ({why})." for name, why in reading.left_out.items() if why != "text"]
    dropped = [f"Rows dropped for a missing cell: {reading.dropped:,}."] if reading.dropped else []
    if omissions := [*columns, *(note for note in reading.notes if note.startswith("Left out")), *dropped]:
        rows.note = f"{words[0]}: {' '.join(omissions)}"
    return rows
