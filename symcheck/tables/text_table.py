"""One pass over a table of text: the layout from its first rows, its numbers, then its last rows and its codes."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import IO

import numpy as np

from symcheck.numeric.row_blocks import Block, as_floats
from symcheck.numeric.row_store import RowStore
from symcheck.plurals import listed
from symcheck.tables import cells, delimited, digits, summaries
from symcheck.tables.cells import Row
from symcheck.tables.delimited import Excerpt
from symcheck.tables.layout import MOST_SUMMARIES, Layout, remarks_start
from symcheck.tables.missing_codes import Extremes
from symcheck.tables.options import Options, quoted

_THREADS = min(os.cpu_count() or 1, 4)


class TextTable:
    """With `in_order`, which is slower, all rows come as fractions and in the file's order."""

    def __init__(self, file: IO[bytes], options: Options, name: str, in_order: bool, separator: str = "") -> None:
        self.options, self.name, self.in_order = options, name, in_order
        self.batches = delimited.batches(file, options, name)
        text = next(self.batches).decode().removeprefix("\ufeff")
        self.separator = separator or delimited.find_separator(text, name)
        sample, size = [], 0
        for row in islice(delimited.rows(text, 1, self.separator, name), 1000):
            sample.append(row)
            if (size := size + len(row.cells)) > max(200_000, 12 * len(row.cells)):  # a dozen wide rows will do
                break
        self.layout = layout = Layout(sample, options, name, self.separator)
        self.comments: list[str] = []
        self.tail = Excerpt(layout.first_line, text.encode().split(b"\n", layout.first_line - 1)[-1])
        self.extremes = Extremes(len(layout.chosen))

    def blocks(self, store: RowStore) -> Generator[Block, None, None]:
        """The caller puts each block in the `store` before it asks for the next."""
        for pieces in (self._body(), self._tail_without_footer(store)):
            for block, lines in chain.from_iterable(self._completed(*part) for part in self._parsed_ahead(pieces)):
                if len(lines):
                    self.extremes.add(as_floats(block), lines)
                    yield block
        if self.comments:
            self.layout.reading.notes.append(f"Left out as comments: line {listed(self.comments)}.")
        if store.count and self.options.caller != "matrix":
            self.extremes.refuse_codes(store, self.layout)

    def _body(self) -> Iterator[Excerpt]:
        """The last rows so far are held back in `tail`, as they may be summaries."""
        for batch in chain([b""], self.batches):
            piece = Excerpt(self.tail.line, self.tail.content + batch)
            body, self.tail = delimited.split_off(piece, MOST_SUMMARIES + (self.options.footer or 0))
            yield body

    def _tail_without_footer(self, store: RowStore) -> Iterator[Excerpt]:
        layout, rows = self.layout, list(self._rows(self.tail))
        filled = list(filter(layout.is_filled, rows))
        end = remarks_start(filled, rows)
        start = max(end - (self.options.footer or 0), 0)
        if end and self.options.footer is None and (self.options.caller != "matrix" or layout.label_columns):
            start = summaries.footer_start(layout, filled[:end], store, self.extremes.ends.max(axis=0))
        if named := [f"{quoted(next(filter(str.strip, row.cells)))} (line {row.line})" for row in filled[start:]]:
            layout.reading.notes.append(f"Left out as summaries or remarks: {listed(named, MOST_SUMMARIES)}.")
        lines = self.tail.content.split(b"\n")[: filled[start].line - self.tail.line if named else -1]
        yield Excerpt(self.tail.line, b"\n".join([*lines, b""]))

    def _rows(self, piece: Excerpt) -> Iterator[Row]:
        return delimited.rows(piece.content.decode(), piece.line, self.separator, self.name)

    def _parsed_ahead(self, pieces: Iterable[Excerpt]) -> Iterator[tuple[Excerpt, Future[digits.Parsed | None]]]:
        """Each piece with what the quick parser makes of it. NumPy's loops let the threads run at once."""
        layout = self.layout
        form = (self.separator, layout.notation.mark, layout.width, layout.chosen, layout.watched, layout.codes)
        quick = not (self.in_order or any(layout.units) or self.separator == layout.notation.mark)
        # Freeing one large block, never touched, teaches glibc to keep memory between pieces: a third less time.
        np.empty(30 << 20, np.uint8)
        with ThreadPoolExecutor(_THREADS) as pool:
            waiting: deque[tuple[Excerpt, Future[digits.Parsed | None]]] = deque()
            for piece in pieces:
                waiting.append((piece, pool.submit(digits.parse, piece.content if quick else b"", *form)))
                if len(waiting) > _THREADS:
                    yield waiting.popleft()
            yield from waiting

    def _completed(self, piece: Excerpt, quick: Future[digits.Parsed | None]) -> Iterator[tuple[Block, digits.Indices]]:
        """The piece's blocks with their lines. What the quick parser left is read cell by cell."""
        layout, plain, width = self.layout, {}, len(self.layout.chosen)
        if parsed := quick.result():
            yield parsed.block, piece.line + parsed.lines
        left = [Excerpt(piece.line + line, text) for line, text in parsed.unread.items()] if parsed else [piece]
        for row in chain.from_iterable(map(self._rows, left)):
            if layout.is_filled(row) and (numbers := layout.numbers(row)):
                plain[row.line] = numbers
            elif layout.comment.match(row.cell(0)) and row.cell(0) != "```":
                self.comments.append(str(row.line))
        lines = np.array(list(plain), np.intp)
        text = "" if self.in_order else "".join(",".join(numbers) + "\n" for numbers in plain.values())
        if parsed := digits.parse(text.encode(), ",", ".", width, range(width)):
            yield parsed.block, lines[parsed.lines]
            lines = lines[list(parsed.unread)]
        yield [list(map(cells.exact, plain[line])) for line in lines.tolist()], lines
