"""The cells of a Jupyter notebook, with the places that their characters have in its file."""

import json
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from symcheck.documents.stream import Locate, locator
from symcheck.errors import InputError


class _Placed(str):
    """A JSON string that knows where in the file it starts."""

    offset: int


def notebook_cells(text: str, file: str) -> Iterator[tuple[str, str, Locate]]:
    """The type and the text of each cell."""

    def placed(source: str, offset: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(source, offset, strict)  # type: ignore[attr-defined]
        string = _Placed(value)
        string.offset = offset
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = placed
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        cells = decoder.decode(text)["cells"]
        kinds, sources = [cell["cell_type"] for cell in cells], [cell["source"] for cell in cells]
        sources = [[source] if isinstance(source, str) else list(source) for source in sources]
        texts = ["".join(strings) for strings in sources]
    except json.JSONDecodeError as error:
        raise InputError(f"this is not a notebook: {error.msg}", file, error.lineno, error.colno) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError("this is not a Jupyter notebook of format 4", file) from None
    in_file = locator(text)
    for kind, cell, strings in zip(kinds, texts, sources, strict=True):
        yield kind, cell, _cell_locator(strings, text, in_file)


def _cell_locator(strings: list[_Placed], text: str, in_file: Locate) -> Locate:
    """The characters of a cell lie in its strings, where some are written as escapes."""
    starts, offsets, count = [0], [strings[0].offset if strings else 0], 0
    for string in strings:
        starts.append(count)
        offsets.append(string.offset)
        for escape in re.compile(r'\\u[dD][89abAB]..\\u....|\\u....|\\.|"').finditer(text, string.offset):
            if escape[0] == '"':
                break
            starts.append(starts[-1] + escape.start() - offsets[-1] + 1)
            offsets.append(escape.end())
        count += len(string)

    def locate(offset: int) -> tuple[int, int]:
        run = bisect_right(starts, offset) - 1
        return in_file(offsets[run] + offset - starts[run])

    return locate
