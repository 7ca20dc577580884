"""Text files of separated cells, in pieces of whole lines, so that memory does not grow with the rows."""

import codecs
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import IO, NamedTuple

from symcheck.errors import InputError
from symcheck.files import decode
from symcheck.tables import cells
from symcheck.tables.cells import Row
from symcheck.tables.options import Options

PIECE_BYTES = 1 << 19
MAX_LINE_BYTES = 1 << 23


class Excerpt(NamedTuple):
    line: int
    content: bytes


def batches(file: IO[bytes], options: Options, name: str) -> Iterator[bytes]:
    """Whole rows with line feeds, in UTF-8. Wide rows come many at a time."""
    held, lines, after_return = bytearray(), 0, False
    for block in _blocks(file, options, name):
        if lines >= 1000 or len(held) > MAX_LINE_BYTES:
            whole, rest = split_off(Excerpt(1, bytes(held)), 0)
            if not whole.content:
                raise InputError(f"a line is longer than the limit of {MAX_LINE_BYTES:,} bytes", name)
            yield decode(whole.content, name).encode()
            held, lines = bytearray(rest.content), 0
        block, after_return = block.removeprefix(b"\n") if after_return else block, block.endswith(b"\r")
        block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block
        held += block
        lines += block.count(b"\n")
    yield decode(bytes(held) + b"\n", name).encode()


def _blocks(file: IO[bytes], options: Options, name: str) -> Iterator[bytes]:
    head = file.read(PIECE_BYTES)
    blocks = chain([head], iter(lambda: file.read(PIECE_BYTES), b""))
    if options.encoding:
        try:
            "a".encode(options.encoding)  # refuses codecs that are not for text
            yield from (text.encode() for text in codecs.iterdecode(blocks, options.encoding))
        except LookupError:
            raise InputError(f"there is no encoding {options.encoding!r}") from None
        except UnicodeError:
            raise InputError(f"the file is not in the encoding {options.encoding}", name) from None
    elif head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        content = decode(b"".join(blocks), name).encode()  # its bytes cannot be cut at line feeds
        yield from (content[start : start + PIECE_BYTES] for start in range(0, len(content), PIECE_BYTES))
    elif len(re.findall(rb"[\0-\10]", head[:4096])) > max(len(head[:4096]) // 200, 2):
        advice = options.advice(encoding="names its encoding, if it is text")
        raise InputError(f"this is no table that can be read: use CSV, TSV, xlsx or npy{advice}", name)
    else:
        yield from blocks


def split_off(piece: Excerpt, lines: int) -> tuple[Excerpt, Excerpt]:
    """Whole rows, and the rest: any unfinished line, and before it about so many lines that are not blank."""
    content = piece.content
    end = content.rfind(b"\n") + 1
    while end and lines:
        start = content.rfind(b"\n", 0, end - 1) + 1
        lines, end = lines - 1 if content[start:end].strip(b"\n\t,; ") else lines, start
    quotes, outside = content.count(b'"', 0, end) if b'"' in content else 0, end
    for _ in range(200):  # after so many lines, the odd quote is taken for a lone one, as in 5" nail
        if quotes % 2 == 0:
            end = outside or end
            break
        start = content.rfind(b"\n", 0, outside - 1) + 1
        quotes, outside = quotes - content.count(b'"', start, outside), start
    return Excerpt(piece.line, content[:end]), Excerpt(piece.line + content.count(b"\n", 0, end), content[end:])


def rows(text: str, line: int, separator: str, name: str) -> Iterator[Row]:
    """The text ends in a line feed. Python's csv module has a limit on cells that any caller may have changed."""
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$|(?<= ) +", "", text.replace("\t", " "))
    cell = re.compile(f' *+(?:"([^"]*+(?:""[^"]*+)*+)" *?|(?!")([^{separator}\n]*+))(?=[{separator}\n])')
    start = 0
    while start < len(text):
        row, place, end = [], start, text.index("\n", start)
        while text.find('"', place, end) >= 0 and not text.startswith(("# ", "//"), start):
            if not (found := cell.match(text, place)):
                raise InputError("a quote that opens in this row is not closed at the end of its cell", name, line)
            row.append(found[2] if found[1] is None else found[1].replace('""', '"'))
            place, end = found.end() + 1, text.index("\n", max(end, found.end()))
        yield Row(line, row + text[place:end].split(separator) if place <= end else row)
        line, start = line + text.count("\n", start, end + 1), end + 1


def find_separator(text: str, name: str) -> str:
    """The separator under which the first lines look most like a header above rows of numbers.

    General sniffers go by regularity alone, which a semicolon and a decimal comma satisfy equally well.
    """
    if stated := re.match(r'"?sep=([\t;,| ])"?[\t;,]*\n', text):
        return stated[1]
    lines = list(islice((line for line in io.StringIO(text) if not line.startswith(("# ", "//"))), 60))
    start = "".join(lines if sum(map(len, lines)) < 1 << 17 else sorted(lines, key=len)[-4:])  # wide lines are slow
    present = [mark for mark in "\t;,| " if mark in start or mark == "\t"]
    return max(present, key=lambda separator: _merit(start, separator, name))


def _merit(text: str, separator: str, name: str) -> tuple[bool, float, int]:
    """Whether most rows of numbers have one width, how many digits those rows hold in numbers, and that width."""
    found: list[Row] = []
    with suppress(InputError):  # the sample may end inside quotes; a real fault is reported when the file is read
        found.extend(row for row in rows(text, 1, separator, name) if not row.is_blank)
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
