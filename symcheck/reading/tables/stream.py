"""Any table as a stream of exact blocks of rows."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.numeric.row_blocks import Block, as_floats
from symcheck.reading.tables import cells, digits
from symcheck.reading.tables.arrays import ArrayTable, load_npy
from symcheck.reading.tables.delimited import Piece
from symcheck.reading.tables.galton import COLUMNS, galton_table
from symcheck.reading.tables.header import Row
from symcheck.reading.tables.layout import Layout
from symcheck.reading.tables.opening import OpenTable, open_table
from symcheck.reading.tables.options import Options, Reading

_THREADS = min(os.cpu_count() or 1, 4)


@dataclass(frozen=True)
class Stream:
    reading: Reading  # complete once the blocks have all been taken
    blocks: Iterator[Block]
    progress: Callable[[], float | None]  # the share that has been read, where that is known


@contextmanager
def open_stream(source: Any, options: Options) -> Iterator[Stream]:
    """`source` is the name of a built-in table, a path, or a table in memory."""
    if isinstance(source, str) and source in COLUMNS:
        reading, rows = galton_table(source, options)
        yield Stream(reading, iter([rows]), lambda: None)
    elif not isinstance(source, str | os.PathLike):
        yield _array_stream(ArrayTable(source, options))
    elif (path := Path(source)).suffix.lower() == ".npy":
        yield _array_stream(ArrayTable(load_npy(path, str(path)), options, str(path)))
    else:
        with open_table(path, options, str(path)) as table, closing(_blocks(table)) as blocks:
            yield Stream(table.layout.reading, blocks, table.progress)


def _array_stream(table: ArrayTable) -> Stream:
    return Stream(table.reading, table.blocks(), lambda: table.done / table.count)


def _blocks(table: OpenTable) -> Generator[Block, None, None]:
    layout = table.layout
    sums, count = np.zeros(len(layout.chosen)), 0

    def tallied(blocks: Iterable[Block]) -> Iterator[Block]:
        nonlocal sums, count
        for block in blocks:
            if len(floats := as_floats(block)):
                with np.errstate(all="ignore"):
                    sums, count = sums + np.ones(len(floats)) @ floats, count + len(floats)
                yield block

    for part, parsed in _parsed_ahead(table):
        if parsed and isinstance(part, Piece) and not parsed.unread:
            yield from tallied([parsed.block])
        elif parsed and isinstance(part, Piece):
            yield from tallied([parsed.block, *_cell_by_cell(layout, _unread_rows(table, part, parsed))])
        else:
            yield from tallied(_cell_by_cell(layout, table.rows(part)))
    data, summary = layout.without_footer(table.tail)
    yield from tallied(_cell_by_cell(layout, data))
    yield from _cell_by_cell(layout, layout.before_totals(summary, sums.tolist(), count))


def _parsed_ahead(table: OpenTable) -> Iterator[tuple[Piece | list[Row], digits.Parsed | None]]:
    """The parts in order, each with what the quick parser made of it. NumPy's loops let the threads run at once."""
    layout = table.layout

    def parse(part: Piece | list[Row]) -> digits.Parsed | None:
        if isinstance(part, list) or any(layout.units) or table.separator == layout.notation.mark:
            return None
        form = (table.separator, layout.notation.mark, layout.width, layout.chosen, layout.watched)
        if parsed := digits.parse(part.content, *form):
            return parsed
        # Tidying loses the rows' places, so it serves only where no row is left to look at.
        parsed = digits.parse(digits.tidied(part.content, table.separator), *form)
        return parsed if parsed and not parsed.unread else None

    # Freeing one large block, never touched, teaches glibc to keep memory between pieces: a third less time.
    np.empty(30 << 20, np.uint8)
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[tuple[Piece | list[Row], Future[digits.Parsed | None]]] = deque()
        for part in table.parts:
            waiting.append((part, pool.submit(parse, part)))
            if len(waiting) > _THREADS:
                part, future = waiting.popleft()
                yield part, future.result()
        yield from ((part, future.result()) for part, future in waiting)


def _unread_rows(table: OpenTable, piece: Piece, parsed: digits.Parsed) -> Iterator[Row]:
    lines, line, position = [], piece.line, 0
    for start, _ in parsed.unread:
        line += piece.content.count(b"\n", position, start)
        lines.append(line)
        position = start
    joined = b"".join(piece.content[start:end] for start, end in parsed.unread)
    for line, row in zip(lines, table.rows(Piece(lines[0], joined)), strict=True):
        yield Row(line, row.cells)


def _cell_by_cell(layout: Layout, rows: Iterable[Row]) -> Iterator[Block]:
    plain = [numbers for row in rows if (numbers := layout.numbers(row))]
    if len(plain) > 100:
        width, text = len(layout.chosen), "".join(",".join(numbers) + "\n" for numbers in plain).encode()
        if parsed := digits.parse(text, ",", ".", width, range(width)):
            yield parsed.block
            plain = [text[start : end - 1].decode().split(",") for start, end in parsed.unread]
    if plain:
        yield [[cells.exact(number) for number in numbers] for numbers in plain]
