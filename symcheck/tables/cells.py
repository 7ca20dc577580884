"""One cell's text: is it a number, and which; or is it a label, and like the others?"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import islice
from statistics import mode
from typing import NamedTuple

MAX_DIGITS = 400
MIN_EXPONENT, MAX_EXPONENT = -324, 305  # counts and loadings are floats, and sums of them must not overflow
LIMITS = f"{MAX_DIGITS} digits, and sizes from 1e{MIN_EXPONENT} to 1e{MAX_EXPONENT}"

_MISSING = re.compile(
    r"|[-\u2013\u2014?.*]+|n[./]?[ad]\.?|-?nan|nat|null|none|nil|missing|<na>|\\n|#[a-z/0]+[!?]|#n/a|#+", re.I
)
_INFINITE = re.compile(r"[-+]?(inf|infinity|\u221e)", re.I)
_CURRENCY = "[$€£¥₹₩₽]|(?:US|R|A|C)\\$|USD|EUR|GBP|CHF|JPY"
_UNIT = (
    f"{_CURRENCY}|%|‰|°[CF]?|℃|[kcmnµμu]?m[23²³]?|[kmµμu]?g|[mµμn]?s|m?[lL]|[kMG]?(?:Hz|Wh?|Pa|B|J)|k?cal|m[AV]"
    "|in|inch(?:es)?|ft|mi|lbs?|oz|sec|min|hr?|hours?|days?|years?|yrs?|mph|km/h|m/s|ppm|bpm|mmHg|bar|dB|deg|kr|zł"
)
UNIT_LABEL = re.compile(rf"\(.*\)|\[.*\]|{_UNIT}|[KAVNWJ]|units?|-")
# The sign may stand before or after a currency.
_PARTS = re.compile(
    rf"([-+]?)\s*({_CURRENCY})?\s*([-+]?)([0-9.,][0-9.,'\s]*?(?:[eEdD][-+]?[0-9]+)?)(-?)\s*([^\s0-9.,]\S{{0,9}})?"
)
_TYPED = {0x2212: "-", 0x2013: "-", 0x2019: "'", **{0xFF00 + k: chr(0x20 + k) for k in range(1, 0x5F)}}
_SURELY_IN_RANGE = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?([eE][-+]?[0-9]{1,2})?").fullmatch
_PLAIN_LINES = re.compile(r"(?: *+-?[0-9]{1,40}+(?:[.,][0-9]{1,40}+)?+(?:[eE][-+]?[0-9]{1,3})?+\n)++").fullmatch


@cache
def _digits(mark: str, grouped: bool) -> re.Pattern[str]:
    group = "[\\s'" + ("" if not grouped else "," if mark == "." else ".") + "]"
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    if mark == "," or not grouped:
        whole = whole.rpartition("|")[0]  # Indian grouping goes with a decimal point
    return re.compile(rf"(?=[.,]?[0-9])({whole})(?:[{mark}]([0-9]*))?(?:[eEdD]([-+]?[0-9]+))?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, j: int) -> str:
        return self.cells[j].strip() if j < len(self.cells) else ""

    @property
    def is_blank(self) -> bool:
        return not any(map(str.strip, self.cells))

    @property
    def has_number(self) -> bool:
        return any(map(is_number, filter(None, self.cells[:: len(self.cells) // 500 + 1] + self.cells[:500])))


class Notation(NamedTuple):
    """How a file writes its numbers. Only where it has shown its decimal mark may the other mark group thousands."""

    mark: str = "."
    grouped: bool = True

    def read(self, cell: str) -> tuple[str, str] | None:
        """The number as Python would write it and the unit beside it, or None if the cell is no number."""
        text = cell.strip()
        if self.mark == "." and _SURELY_IN_RANGE(text):
            return text, ""
        text = text.translate(_TYPED)
        bracketed = text.startswith("(") and text.endswith(")")
        parts = _PARTS.fullmatch(text[1:-1] if bracketed else text) if len(text) <= 2 * MAX_DIGITS else None
        if not parts:
            return None
        before, currency, after, body, trailing, unit = parts.groups("")
        sign = "-" * bracketed + before + after + trailing
        digits = _digits(self.mark, self.grouped).fullmatch(body.rstrip())
        if not digits or len(sign) > 1:
            return None
        whole, fraction, exponent = digits.groups("")
        # "3rd" and "12B" are labels, while "2.5 furlongs" is a measurement.
        if unit and not (fraction or (unit != "B" and re.fullmatch(_UNIT, unit))):
            return None
        number = sign.strip("+") + (re.sub(r"\D", "", whole) or "0") + (f".{fraction}" if fraction else "")
        return number + (f"e{exponent}" if exponent else ""), currency + unit

    def usual_unit(self, column: Iterable[str]) -> str:
        return mode([number[1] for cell in column if (number := self.read(cell))] or [""])


POINT, COMMA = Notation("."), Notation(",")


def is_number(cell: str) -> bool:
    """Whether the cell is a number in either notation."""
    return bool(POINT.read(cell) or COMMA.read(cell))


def are_plain(cells: Sequence[str]) -> bool:
    """A quick test for the usual column: all numbers, with no units."""
    return bool(_PLAIN_LINES("\n".join(cells) + "\n"))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell) or _INFINITE.fullmatch(cell.strip()))


def in_range(number: str) -> bool:
    if _SURELY_IN_RANGE(number):
        return True
    digits, _, exponent = number.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 5:
        return False
    return MIN_EXPONENT <= Decimal(number).adjusted() < MAX_EXPONENT


def exact(number: str) -> Fraction:
    return Fraction(Decimal(number))


def value(cell: str) -> float:
    """Its number in either notation, or NaN."""
    return float((POINT.read(cell) or COMMA.read(cell) or ["nan"])[0])


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of most of the first cells that read in only one way."""
    marked = (cell for cell in islice(cells, 20_000) if "." in cell or "," in cell)
    votes = ("." if point else "," for cell in marked if (point := bool(POINT.read(cell))) != bool(COMMA.read(cell)))
    return mode(list(islice(votes, 300)) or [None])


def most(signs: Sequence[object]) -> bool:
    return 2 * sum(map(bool, signs)) > len(signs)


def likeness(row: Row, others: Sequence[Row], label_columns: Sequence[int]) -> str:
    """The label r7 is "familiar" among r1 and r2, and Total is "odd" there. Among Ann and Bob it is merely "new"."""
    found = "familiar"
    for j in label_columns[:3]:
        own, *patterns = (re.sub(r"\d+|\b[A-Za-z]\b", "0", other.cell(j)[:50]) for other in (row, *others))
        if own not in (seen := set(patterns)):
            numbered = len(seen) == 1 and "0" in patterns[0]
            if not own or (j == label_columns[0] and "" not in seen and (numbered or 5 * len(seen) <= len(others))):
                return "odd"
            found = "new"
    return found


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether a column is one of numbers, perhaps with faults, and not of text, perhaps with a "1984" in it."""
    counts = Counter(cell.strip() for cell in cells)
    numbers = [count for cell, count in counts.items() if is_number(cell)]
    words = [count for cell, count in counts.items() if is_word(cell)]
    varied = 2 * len(numbers) >= len(words) and 10 * sum(numbers) >= sum(words)
    return bool(numbers) and (sum(numbers) >= sum(words) or len(words) == 1 or varied)
