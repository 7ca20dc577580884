"""Opening a file of cells, text or workbook, far enough to know its layout."""

import gzip
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, cast

from symcheck.errors import InputError
from symcheck.reading.tables import delimited, workbook
from symcheck.reading.tables.delimited import Piece
from symcheck.reading.tables.header import Row
from symcheck.reading.tables.layout import SAMPLE_ROWS, Layout
from symcheck.reading.tables.options import Options

_TAIL_ROWS = 60
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True)
class OpenTable:
    layout: Layout
    separator: str
    parts: Iterator[Piece | list[Row]]
    tail: list[Row]  # the last rows, where totals and remarks may stand; filled as `parts` ends
    progress: Callable[[], float | None]

    def rows(self, part: Piece | list[Row]) -> Iterator[Row]:
        if isinstance(part, list):
            return iter(part)
        return delimited.rows(part, self.separator, self.layout.file)


@contextmanager
def open_table(path: Path, options: Options, name: str) -> Iterator[OpenTable]:
    try:
        with ExitStack() as stack:
            file = stack.enter_context(path.open("rb"))
            start = file.peek(4)
            if start.startswith(_WORKBOOK_STARTS):
                yield _open_workbook(path, options, name)
                return
            if options.sheet is not None:
                raise InputError("a sheet is named, but this is no workbook", name)
            size = path.stat().st_size if file.seekable() else 0
            text = cast(IO[bytes], stack.enter_context(gzip.open(file))) if start.startswith(b"\x1f\x8b") else file
            yield _open_text(text, options, name, lambda: file.tell() / size if size else None)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read the file: {getattr(error, 'strerror', None) or error}", name) from None


def _open_workbook(path: Path, options: Options, name: str) -> OpenTable:
    rows, mark, notes = workbook.read_sheet(path, options, name)
    while rows and rows[-1].is_blank:
        rows.pop()
    layout = Layout(rows[:SAMPLE_ROWS], replace(options, decimal=mark), name, None)
    layout.reading.notes[:0] = notes
    done = 0

    def parts() -> Iterator[list[Row]]:
        nonlocal done
        for done in range(0, len(rows) - _TAIL_ROWS, 4096):
            yield rows[done : min(done + 4096, len(rows) - _TAIL_ROWS)]

    return OpenTable(layout, "", parts(), rows[-_TAIL_ROWS:], lambda: done / len(rows))


def _open_text(file: IO[bytes], options: Options, name: str, progress: Callable[[], float | None]) -> OpenTable:
    pieces = delimited.pieces(file, options, name)
    head = next(pieces).content
    while head.count(b"\n") < 30 and (more := next(pieces, None)):
        head += more.content
    first = Piece(1, head)
    separator = delimited.find_separator(first, name)
    sample = list(islice(delimited.rows(first, separator, name), SAMPLE_ROWS))
    layout = Layout(sample, options, name, separator)
    tail: list[Row] = []

    def parts() -> Iterator[Piece]:
        held = first.from_line(layout.first_line)
        for piece in pieces:
            if piece.line - held.line < 1000 and len(held.content) < 1 << 23:
                held = Piece(held.line, held.content + piece.content)  # wide rows are summed many at a time
                continue
            yield held
            held = piece
        body, end = delimited.split_off(held, _TAIL_ROWS)
        if body.content:
            yield body
        tail.extend(delimited.rows(end, separator, name))

    return OpenTable(layout, separator, parts(), tail, progress)
