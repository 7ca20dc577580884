"""Decimals read exactly from bytes, a whole piece of a file at a time, with no Python object for a cell.

Each number's digits are copied into a window in which every place has a fixed power of ten, and four places at a time
become one limb. Whatever is not a plain decimal is left to `cells`, which reads anything and says what is wrong.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from symcheck.numeric.row_blocks import LIMB_DIGITS, WIDE_FROM, DecimalRows

Indices = NDArray[np.intp]
Places = Sequence[int]
Values = Sequence[float]
Bytes = NDArray[np.uint8]
Counts = NDArray[np.int32]
Flags = NDArray[np.bool_]
_MAX_PLACES = 63
_MAX_EXPONENT = 230  # with the places, far inside the limits of `cells` and of floats
_MARGIN = 2 * _MAX_PLACES + 8
_NEWLINE, _QUOTE, _SPACE, _PLUS, _MINUS, _ZERO, _E = b'\n" +-0e'


class Parsed(NamedTuple):
    block: DecimalRows  # the rows that were read
    lines: Indices  # theirs, from 0
    unread: dict[int, bytes]  # the other rows that are not empty, by their lines


def parse(
    content: bytes, separator: str, mark: str, width: int, chosen: Places, watched: Places = (), codes: Values = ()
) -> Parsed | None:
    """Read the chosen columns of the rows that have `width` cells; None if there are none, or quotes are astray.

    A row is also left unread if it may be a comment, has a number in a `watched` column, or holds one of the `codes`.
    """
    content = _squeezed(content) if separator == " " else content
    data = np.frombuffer(b"".join((bytes(_MARGIN), b"\n", content, bytes(_MARGIN))), np.uint8)
    wanted = (data == _NEWLINE) | (data == ord(separator))
    quoted = b'"' in content
    if quoted and not _hide_quoted(data, wanted):
        return None
    wanted |= data == ord(mark)
    exponents = b"e" in content or b"E" in content
    if exponents:
        wanted |= data | 32 == _E
    marks = np.flatnonzero(wanted)
    kinds = data.take(marks)
    bounds = np.flatnonzero((kinds == ord(separator)) | (kinds == _NEWLINE))  # counted in marks
    edges = marks.take(bounds)
    breaks = np.flatnonzero(kinds.take(bounds) == _NEWLINE)  # counted in bounds
    ends = edges.take(breaks)
    full = np.diff(breaks) == width
    if not full.any():
        return None
    of_full_rows: Any = slice(None) if full.all() else np.repeat(full, np.diff(breaks))

    def cells(array: Indices, columns: Places) -> Indices:
        grid: Indices = array[of_full_rows].reshape(-1, width)
        return grid if list(columns) == list(range(width)) else grid.take(columns, axis=1)

    def spans(columns: Places) -> tuple[Indices, Indices]:
        start, stop = cells(edges[:-1], columns) + 1, cells(edges[1:], columns).copy()
        if quoted or (separator != " " and b" " in content):
            _trim(data, start, stop)
        return start, stop

    (start, stop), last = spans(chosen), cells(bounds[1:], chosen) - 1
    bad = np.zeros(start.shape, bool)
    exponent = _take_exponents(data, marks, kinds, last, stop, bad) if exponents else None
    dotted = kinds.take(last) == ord(mark)
    point = marks.take(last) if dotted.all() else np.where(dotted, marks.take(last), stop)
    first = data.take(start)
    negative = first == _MINUS
    start += negative | (first == _PLUS)
    whole, fraction = (point - start).astype(np.int32), (stop - point).astype(np.int32) - dotted
    limbs, powers = _limbs(data, point, whole, fraction, exponent, bad)
    limbs *= np.repeat(1 - 2 * negative.view(np.int8).ravel(), limbs.shape[2]).reshape(limbs.shape)

    if 0 not in chosen:
        bad[:, :1] |= np.isin(data.take(spans([0])[0]), list(b"#/`"))
    if watched:
        bad[:, 0] |= (data.take(spans(watched)[0]) - np.uint8(_PLUS) <= ord("9") - _PLUS).any(axis=1)
    if codes:
        bad |= np.isclose(DecimalRows(limbs, powers).floats[..., None], codes, rtol=1e-12, atol=0).any(axis=2)
    read = full.copy()
    if bad.any():
        read[full] = sound = ~bad.any(axis=1)
        limbs = limbs[sound]
    lines = np.flatnonzero(data == _NEWLINE).searchsorted(ends[:-1]) if quoted else np.arange(len(full))
    others = np.flatnonzero(~read & (np.diff(ends) > 1))
    unread = {int(lines[k]): content[ends[k] - _MARGIN : ends[k + 1] - _MARGIN] for k in others}
    return Parsed(DecimalRows(limbs, powers), lines[read], unread)


def _squeezed(content: bytes) -> bytes:
    """Without the spaces that align columns."""
    data = np.frombuffer(b"\n" + content.replace(b"\t", b" "), np.uint8)
    spare = (data[1:] == _SPACE) & ((data[:-1] == _SPACE) | (data[:-1] == _NEWLINE))
    return data[1:].compress(~spare).tobytes().replace(b" \n", b"\n")


def _hide_quoted(data: Bytes, separators: Flags) -> bool:
    """Unmark the separators inside quotes. False unless each pair of quotes stands around a whole cell."""
    quotes = np.flatnonzero(data == _QUOTE)
    if len(quotes) % 2:
        return False
    outside = np.concatenate((quotes[::2] - 1, quotes[1::2] + 1))
    if not (separators.take(outside) | (data.take(outside) == _QUOTE)).all():
        return False
    separators &= np.repeat(np.arange(len(quotes) + 1) % 2 == 0, np.diff(quotes, prepend=0, append=len(data)))
    return True


def _trim(data: Bytes, start: Indices, stop: Indices) -> None:
    """Move the cells' ends past their quotes, then past their spaces."""
    quoted = data.take(start) == _QUOTE
    start += quoted
    stop -= quoted
    for _ in range(_MAX_PLACES):
        leading, trailing = data.take(start) == _SPACE, data.take(stop - 1) == _SPACE
        if not (leading.any() or trailing.any()):
            break
        start += leading
        stop -= trailing


def _take_exponents(
    data: Bytes, marks: Indices, kinds: Bytes, last: Indices, stop: Indices, bad: Flags
) -> Counts | None:
    """Each cell's exponent. `stop` and `last`, the cell's last mark, are moved to before it."""
    found = kinds.take(last) | 32 == _E
    if not found.any():
        return None
    having: Any = slice(None) if found.all() else np.flatnonzero(found)
    letter, end = marks.take(last.ravel()[having]), stop.ravel()[having]
    sign = data.take(letter + 1)
    length = (end - letter - 1).astype(np.int32) - ((sign == _MINUS) | (sign == _PLUS))
    value, wrong = np.zeros(len(letter), np.int32), (length < 1) | (length > 3)
    for place in range(min(3, length.max())):
        digit = (data.take(end - (place + 1)) - np.uint8(_ZERO)) * (length > place)
        wrong |= digit > 9
        value += digit * np.int32(10**place)
    wrong |= value > _MAX_EXPONENT
    exponent = np.zeros(stop.shape, np.int32)
    exponent.ravel()[having] = value * (~wrong * (1 - 2 * (sign == _MINUS).view(np.int8)))
    bad.ravel()[having] = wrong
    stop.ravel()[having] = letter
    last -= found
    return exponent


def _limbs(
    data: Bytes, point: Indices, whole: Counts, fraction: Counts, exponent: Counts | None, bad: Flags
) -> tuple[Counts, tuple[int, ...]]:
    """The limbs of numbers with so many digits before and after the point, and each column's lowest power of ten."""
    length = whole + fraction
    bad |= (length < 1) | (length > _MAX_PLACES) | (whole < 0) | (fraction < 0)
    top = whole if exponent is None else whole + exponent
    if bad.any():
        top, length = np.where(bad, top.flat[bad.argmin()] * (not bad.all()), top), length * ~bad
    tops: Any = top.max()
    if tops - (top - length).min() > 31 or top.shape[1] >= WIDE_FROM:  # columns of unlike scale get their own windows
        tops = -(-np.where(bad, top.min(), top).max(axis=0) // LIMB_DIGITS) * LIMB_DIGITS
    low = tops - top
    high = low + length
    if high.max() > _MAX_PLACES or bad.any():
        bad |= high > _MAX_PLACES
        low, high, whole = low * ~bad, high * ~bad, whole * ~bad
    middle = low + whole
    size = (int(high.max()) // LIMB_DIGITS + 1) * LIMB_DIGITS  # the last place is taken up by the point

    windows = np.ndarray(len(data) - size, f"V{size}", data, strides=1)[(point - middle).ravel()].view(np.uint8)
    windows ^= _ZERO
    masks, span = _masks(size), np.intp(size)
    digits = masks.take((low * span + middle).ravel(), axis=0).ravel()
    digits &= windows
    after = masks.take((middle * span + high).ravel(), axis=0).ravel()
    after[:-1] &= windows[1:]
    digits |= after
    if digits.max() > 9:
        bad.ravel()[np.flatnonzero(digits > 9) // size] = True
    pairs = digits.view("<u2")
    pairs *= 10 << 8 | 1
    pairs >>= 8
    fours = digits.view("<u4")
    fours *= 100 << 16 | 1
    fours >>= 16
    powers = np.broadcast_to(tops - size, point.shape[1])
    return fours.view("<i4").reshape(*point.shape, -1), tuple(powers.tolist())


@cache
def _masks(size: int) -> Bytes:
    """Row `low * size + high` keeps the bytes from `low` up to `high`."""
    low, high, place = np.ogrid[:size, :size, :size]
    masks: Bytes = (255 * ((low <= place) & (place < high))).astype(np.uint8).reshape(-1, size)
    return masks
