"""`symcheck.pca`: the analysis of a table, with its reports."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import numpy as np

from symcheck.errors import InputError
from symcheck.files import Output
from symcheck.numeric.block_sums import BlockSums
from symcheck.numeric.exact_input import require_count
from symcheck.numeric.principal_components import PrincipalComponents, analyse, check_settings
from symcheck.numeric.row_blocks import WIDE_FROM
from symcheck.numeric.wide import WideRows
from symcheck.plurals import counted
from symcheck.report.components.as_json import as_json
from symcheck.report.components.sections import TERMINAL_ROOM, pca_document
from symcheck.report.writers.html_parts import whole_page
from symcheck.report.writers.plain import as_text
from symcheck.tables.options import Options, Reading
from symcheck.tables.stream import open_stream

REPORT_SUFFIXES = (".html", ".htm", ".json", ".txt")
Progress = Callable[[int, int | None], None]  # told the rows read so far, and an estimate of all if there is one


@dataclass(frozen=True, eq=False, repr=False)
class PCAReport(PrincipalComponents):
    name: str
    reading: Reading
    inputs: tuple[Path, ...]  # which `save` never overwrites

    def __repr__(self) -> str:
        return click.unstyle(self.styled())

    def _repr_html_(self) -> str:
        from symcheck.report.components import web_page  # loads matplotlib

        return web_page.as_fragment(self._title, self, self.reading)

    @property
    def _title(self) -> str:
        return f"Principal components of {self.name}"

    def styled(self, width: int = 100) -> str:
        """The report for a terminal."""
        title = f"{self._title}: {counted(self.rows, 'row')}, {counted(len(self.columns), 'column')}"
        return as_text(pca_document(title, self, self.reading, TERMINAL_ROOM), width)

    def to_json(self) -> str:
        return as_json(self, self.reading)

    def to_html(self) -> str:
        return whole_page(self._title, self._repr_html_())

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the report as .html, .json or .txt. Without `force`, only an unedited report is replaced."""
        suffix = report_suffix(Path(path))
        text = self.to_json() if suffix == ".json" else repr(self) if suffix == ".txt" else self.to_html()
        Output(Path(path), self.inputs, force).write(text.rstrip() + "\n")


def report_suffix(path: Path) -> str:
    if path.suffix.lower() not in REPORT_SUFFIXES:
        raise InputError("a report's name must end in .html, .json or .txt", str(path))
    return path.suffix.lower()


def pca(
    X: Any,
    *,
    ddof: int = 1,
    correlation: bool = False,
    digits: int = 50,
    columns: Sequence[Any] = (),
    exclude: Sequence[Any] = (),
    drop_missing: bool = False,
    decimal: str | None = None,
    header_line: int | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    footer: int | None = None,
    missing: Any = (),
    keep: Any = (),
) -> PCAReport:
    """Principal component analysis, with certified eigenvalues, of a table whose rows are the observations.

    `X` is an array, a data frame, a dictionary of columns, a list of rows, a file's path or a built-in table's name.
    `columns` and `exclude` hold names, or places from 0. `missing` holds numbers that stand for a missing value,
    and `keep` names and numbers that are data whatever they look like.
    From `decimal` on, all but `missing` concern files only.
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}")
    if footer is not None:
        require_count("footer", footer, 0)
    of_files = (decimal, header_line, sheet, encoding, footer, _texts(missing), _texts(keep))
    options = Options(_names(columns, X), _names(exclude, X), drop_missing, *of_files, "python")
    return report_on(X, options, ddof, correlation, digits)


def _texts(given: Any) -> list[str]:
    items = [] if given is None else given if np.iterable(given) and not isinstance(given, str) else [given]
    return list(map(str, items))


def _names(columns: Any, table: Any) -> list[str | int]:
    """An integer is a place, unless a data frame has it as a label."""
    labels = list(getattr(table, "columns", ())) if hasattr(table, "iloc") else []
    columns = [] if columns is None else [columns] if isinstance(columns, str | int) else columns
    return [int(c) if hasattr(c, "__index__") and c not in labels else str(c) for c in columns]


def report_on(
    source: Any, options: Options, ddof: int, correlation: bool, digits: int, progress: Progress | None = None
) -> PCAReport:
    check_settings(ddof, digits)
    file = os.fspath(source) if isinstance(source, str | os.PathLike) else None
    try:
        with np.errstate(all="ignore"), open_stream(source, options) as stream:
            reading, store = stream.reading, stream.store
            sums = WideRows(store.width) if store.width >= WIDE_FROM else BlockSums(store.width)
            for block in stream.blocks:
                sums.add(block)
                if progress:
                    share = stream.progress()
                    progress(store.count, round(store.count / share) if share else None)
            if store.count <= ddof:
                dropped = f", after {reading.dropped:,} were dropped" if reading.dropped else ""
                why = "; a variance with divisor n - 1 takes two" if store.count else ""
                raise InputError(f"the table has {'only one row' if store.count else 'no rows'}{dropped}{why}")
            result = analyse(sums, store, reading.columns, ddof, correlation, digits)
    except InputError as error:
        raise InputError(error.message, error.file or file, error.line) from None
    name = "".join(c if c.isprintable() else "?" for c in Path(file).name) if file else "the table"
    return PCAReport(**vars(result), name=name, reading=reading, inputs=(Path(file).absolute(),) if file else ())
