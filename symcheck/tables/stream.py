"""Any table as a stream of exact blocks of rows."""

import gzip
import io
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.row_blocks import Block
from symcheck.numeric.row_store import RowStore, row_store
from symcheck.tables import workbook
from symcheck.tables.arrays import ArrayTable
from symcheck.tables.galton import COLUMNS, galton_table
from symcheck.tables.options import Options, Reading
from symcheck.tables.text_table import TextTable


class Stream(NamedTuple):
    reading: Reading  # complete once the blocks have all been taken
    blocks: Iterator[Block]  # none is empty
    store: RowStore  # the rows taken so far
    progress: Callable[[], float | None]  # the share that has been read, where that is known


@contextmanager
def open_stream(source: Any, options: Options, in_order: bool = False) -> Iterator[Stream]:
    """`source` is the name of a built-in table, a path, or a table in memory. See `TextTable` for `in_order`."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    try:
        with np.errstate(all="ignore"), ExitStack() as stack:
            if isinstance(source, str) and source in COLUMNS:
                reading, rows = galton_table(source, options)
                yield _in_memory(reading, iter([rows]), len(rows))
            elif not path or path.suffix.lower() == ".npy":
                array = ArrayTable(_load_npy(path), options, str(path)) if path else ArrayTable(source, options)
                yield _in_memory(array.reading, array.blocks(), array.count)
            else:
                file = stack.enter_context(path.open("rb"))
                table, size = _text_table(file, path, options, in_order), path.stat().st_size if file.seekable() else 0
                store = stack.enter_context(row_store(len(table.layout.chosen)))
                blocks = store.keeping(stack.enter_context(closing(table.blocks(store))))
                yield Stream(table.layout.reading, blocks, store, lambda: file.tell() / size if size else None)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "it is broken or cut short"
        raise InputError(f"cannot read the file: {cause}", str(path)) from None


def _load_npy(path: Path) -> Any:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except ValueError:  # NumPy's message would quote the file
        raise InputError("this is no npy file of numbers, or it is cut short", str(path)) from None


def _in_memory(reading: Reading, blocks: Iterator[Block], count: int) -> Stream:
    store = RowStore(len(reading.columns), None)
    return Stream(reading, store.keeping(blocks), store, lambda: store.count / count)


def _text_table(file: io.BufferedReader, path: Path, options: Options, in_order: bool) -> TextTable:
    if (start := file.peek(4)).startswith(workbook.FIRST_BYTES):
        content, mark, notes = workbook.read_sheet(path, options, str(path))
        options = replace(options, decimal=mark, encoding="utf-8")
        table = TextTable(io.BytesIO(content), options, str(path), in_order, "\t")
        table.layout.reading.notes[:0] = notes
        return table
    if options.sheet is not None:
        raise InputError("a sheet is named, but this is no workbook", str(path))
    text = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if start.startswith(b"\x1f\x8b") else file
    return TextTable(text, options, str(path), in_order)
