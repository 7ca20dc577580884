"""A whole table as fractions, for claims. A built-in table does not load NumPy."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, cast

from symcheck.errors import InputError
from symcheck.projects import admit
from symcheck.tables import galton
from symcheck.tables.options import Caller, Options, Reading

MAX_CELLS = 1_000_000
_SETTING = re.compile(r"(header_line|footer)=[0-9]{1,9}|decimal=[.,]|(sheet|encoding)=.+|drop_missing=(yes|true)")


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: tuple[tuple[Fraction, ...], ...]
    reading: Reading


def read_exact(source: str, folder: Path, words: Sequence[str] = (), caller: Caller = "claim") -> Table:
    """The numbers of a built-in table, or of the file at the path `source` from `folder`."""
    options = claim_options(words, caller)
    if source in galton.COLUMNS:
        reading, built_in = galton.galton_table(source, options)
        return Table(tuple(reading.columns), built_in, reading)
    from symcheck.tables.stream import open_stream

    path = admit(folder, source)
    rows: list[tuple[Fraction, ...]] = []
    with open_stream(path, options, in_order=True) as stream:
        for block in stream.blocks:
            rows += (tuple(map(Fraction, row)) for row in cast(Any, block))
            if len(rows) * len(stream.reading.columns) > MAX_CELLS:
                cause = f"a {caller}'s table has at most {MAX_CELLS:,} numbers; `symcheck pca` takes larger ones"
                raise InputError(cause, str(path))
    return Table(tuple(stream.reading.columns), tuple(rows), stream.reading)


def claim_options(words: Sequence[str], caller: Caller = "claim") -> Options:
    """From the words after the file's name in `data(...)`: columns, and settings such as "missing=-999"."""
    settings: dict[str, Any] = {"columns": [], "exclude": [], "missing": [], "keep": []}
    for word in words:
        name, _, value = word.partition("=")
        if value and name in ("columns", "exclude", "missing", "keep"):
            settings[name].append(value)
        elif _SETTING.fullmatch(word):
            settings[name] = int(value) if name in ("header_line", "footer") else value
        else:
            settings["columns"].append(word)
    return Options(**settings, caller=caller)
