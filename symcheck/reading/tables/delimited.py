"""Text files of separated cells, in pieces of whole lines, so that memory does not grow with the rows."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import IO, NamedTuple

from symcheck.errors import InputError
from symcheck.files import decode
from symcheck.reading.tables import cells
from symcheck.reading.tables.header import Row
from symcheck.reading.tables.options import Options

PIECE_BYTES = 1 << 19
MAX_LINE_BYTES = 1 << 22
_SEPARATORS = "\t;,| "


class Piece(NamedTuple):
    """Whole lines, each ended by a line feed, in an encoding that agrees with ASCII."""

    line: int
    content: bytes

    def from_line(self, line: int) -> "Piece":
        return Piece(line, self.content.split(b"\n", line - self.line)[-1])


def pieces(file: IO[bytes], options: Options, name: str) -> Iterator[Piece]:
    """The last piece is never a short one, so that whatever stands below the table is in it."""
    blocks = _blocks(file, options, name)
    line, held = 1, next(blocks, b"")
    for block in blocks:
        if len(block) < PIECE_BYTES // 4 or not (end := _end_of_rows(held)):
            if len(held) > MAX_LINE_BYTES:
                raise InputError(f"a line is longer than the limit of {MAX_LINE_BYTES:,} bytes", name, line)
            held += block
            continue
        piece = Piece(line, held[:end])
        yield piece
        line, held = line + piece.content.count(b"\n"), held[end:] + block
    yield Piece(line, held if held.endswith(b"\n") else held + b"\n")


def _blocks(file: IO[bytes], options: Options, name: str) -> Iterator[bytes]:
    head = file.read(PIECE_BYTES)
    encoding = options.encoding or (_wide_encoding(head) if _full_of_zeros(head) else None)
    blocks: Iterator[bytes] = chain([head], iter(lambda: file.read(PIECE_BYTES), b""))
    if encoding:
        blocks = _as_utf8(blocks, encoding, name)
    after_return = False
    for index, block in enumerate(blocks):
        if index == 0:
            block = block.removeprefix(codecs.BOM_UTF8)
            if _full_of_zeros(block) or len(re.findall(rb"[\1-\10]", block[:4096])) > 20:
                advice = options.advice(encoding="names its encoding, if it is text")
                raise InputError(f"this is no table that can be read: use CSV, TSV, xlsx or npy{advice}", name)
        if after_return:
            block = block.removeprefix(b"\n")
        after_return = block.endswith(b"\r")
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _full_of_zeros(content: bytes) -> bool:
    return content.count(b"\0") > max(len(content) // 20, 2)


def _wide_encoding(head: bytes) -> str | None:
    from charset_normalizer import from_bytes

    wide = [f"utf_{bits}{order}" for bits in (16, 32) for order in ("", "_le", "_be")]
    match = from_bytes(head, cp_isolation=wide, threshold=1.0).best()
    return match.encoding if match and ("\n" in str(match) or "\r" in str(match)) else None


def _as_utf8(blocks: Iterator[bytes], encoding: str, name: str) -> Iterator[bytes]:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text
        yield from (text.encode() for text in codecs.iterdecode(blocks, encoding))
    except LookupError:
        raise InputError(f"there is no encoding {encoding!r}") from None
    except UnicodeError:
        raise InputError(f"the file is not in the encoding {encoding}", name) from None


def _end_of_rows(content: bytes) -> int:
    """The end of the last line that does not stop inside quotes."""
    last = end = content.rfind(b"\n") + 1
    quotes = content.count(b'"', 0, end) if b'"' in content else 0
    for _ in range(200):
        if quotes % 2 == 0:
            return end or last
        start = content.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - content.count(b'"', start, end), start
    return last  # the odd quote was a lone one, as in 5" nail


def split_off(piece: Piece, lines: int) -> tuple[Piece, Piece]:
    """The piece in two, the second part with about so many lines, and any empty ones at the end."""
    before, *last = piece.content.rstrip(b"\n\t,; ").rsplit(b"\n", lines)
    end = _end_of_rows(before + b"\n") if len(last) == lines else 0
    body = piece.content[:end]
    return Piece(piece.line, body), Piece(piece.line + body.count(b"\n"), piece.content[end:])


def rows(piece: Piece, separator: str, name: str) -> Iterator[Row]:
    return _rows(decode(piece.content, name), piece.line, separator, name)


def _rows(text: str, first_line: int, separator: str, name: str) -> Iterator[Row]:
    if "#" in text:  # a comment is one cell, whatever separators and quotes it has, unless it may be the header
        text = re.sub(r"(?m)^# .*", lambda found: _comment(found[0], separator), text)
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    elif '" ' in text:
        text = re.sub(f'" +(?=[{separator}\n])', '"', text)
    reader = csv.reader(io.StringIO(text, newline="\n"), delimiter=separator, skipinitialspace=True, strict=True)
    line = first_line
    try:
        for row in reader:
            yield Row(line, row)
            line = first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"a quote that opens in this row is not closed at the end of its cell ({error})", name, line
        ) from None


def _comment(line: str, separator: str) -> str:
    words = line[1:].replace('"', "").strip()
    parts = words.split(None if separator == " " else separator)
    if len(parts) > 1 and any(map(cells.is_number, parts[1:])):
        return "#" if separator == " " or cells.is_word(parts[-1]) else line
    return "#" + words


def find_separator(piece: Piece, name: str) -> str:
    """The separator under which the first lines look most like a header above rows of numbers.

    General sniffers go by regularity alone, which a semicolon and a decimal comma satisfy equally well.
    """
    text = decode(piece.content, name)
    if stated := re.match(r'"?sep=([\t;,| ])"?[\t;,]*\n', text):
        return stated[1]
    start = "".join(text[: max(1 << 14, 4 * text.find("\n"))].splitlines(keepends=True)[:60])
    start = start[: start.rfind("\n") + 1] or text
    present = [mark for mark in _SEPARATORS if mark in start or mark == ";"]
    return max(present, key=lambda separator: _merit(start, separator, name))


def _merit(text: str, separator: str, name: str) -> tuple[bool, float, int]:
    found: list[Row] = []
    with suppress(InputError):  # the sample may end inside quotes; a real fault is reported when the file is read
        for row in _rows(text, 1, separator, name):
            if not row.is_blank and not row.is_comment:
                found.append(row)
    digits = [sum(sum(map(str.isdigit, cell)) for cell in row.cells[:60] if cells.is_number(cell)) for row in found]
    widths = Counter(len(row.cells) for row, count in zip(found, digits, strict=True) if count)
    if not widths:
        return False, 0, max((len(row.cells) for row in found[:1] if separator != " "), default=0)
    width, agreeing = widths.most_common(1)[0]
    first = next(k for k, row in enumerate(found) if digits[k] and len(row.cells) == width)
    headed = first == 0 or any(len(row.cells) in (width, max(width - 1, 2)) for row in found[:first])
    regular = 2 * agreeing >= len(found) - first
    covered = sum(count for row, count in zip(found, digits, strict=True) if len(row.cells) == width)
    # A title above a table with no header must not let a worse separator win, so a header only tips the scale.
    return regular, covered * (1.0 if headed else 0.45), width
