"""One cell's text: is it a number, and which?"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cache

MAX_DIGITS = 400
MIN_EXPONENT, MAX_EXPONENT = -324, 305  # counts and loadings are floats, and sums of them must not overflow

_MISSING = re.compile(
    r"|[-\u2013\u2014?.*]+|n[./]?[ad]\.?|-?nan|nat|null|none|nil|missing|<na>|\\n|#[a-z/0]+[!?]|#n/a|#+", re.I
)
_INFINITE = re.compile(r"[-+]?(inf|infinity|\u221e)", re.I)
_CURRENCY = "[$€£¥₹₩₽]|(?:US|R|A|C)\\$|USD|EUR|GBP|CHF|JPY"
_UNIT = (
    f"{_CURRENCY}|%|‰|°[CF]?|℃|[kcmnµμu]?m[23²³]?|[kmµμu]?g|[mµμn]?s|m?[lL]|[kMG]?(?:Hz|Wh?|Pa|B|J)|k?cal|m[AV]"
    "|in|inch(?:es)?|ft|mi|lbs?|oz|sec|min|hr?|hours?|days?|years?|yrs?|mph|km/h|m/s|ppm|bpm|mmHg|bar|dB|deg|kr|zł"
)
_UNIT_LABEL = re.compile(rf"\(.*\)|\[.*\]|{_UNIT}|[KAVNWJ]|units?|-")
# The sign may stand before or after a currency.
_PARTS = re.compile(
    rf"([-+]?)\s*({_CURRENCY})?\s*([-+]?)([0-9.,][0-9.,'\s]*?(?:[eEdD][-+]?[0-9]+)?)(-?)\s*([^\s0-9.,]\S{{0,9}})?"
)
_TYPED = {0x2212: "-", 0x2013: "-", 0x2019: "'", **{0xFF00 + k: chr(0x20 + k) for k in range(1, 0x5F)}}
_SURELY_IN_RANGE = re.compile(r"-?[0-9]{1,40}(\.[0-9]{1,40})?([eE][-+]?[0-9]{1,2})?").fullmatch


@cache
def _digits(mark: str, grouped: bool) -> re.Pattern[str]:
    group = "[\\s'" + ("" if not grouped else "," if mark == "." else ".") + "]"
    whole = rf"[0-9]*|[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}})+|[1-9][0-9]?(?:,[0-9]{{2}})+,[0-9]{{3}}"
    if mark == "," or not grouped:
        whole = whole.rpartition("|")[0]  # Indian grouping goes with a decimal point
    return re.compile(rf"(?=[.,]?[0-9])({whole})(?:[{mark}]([0-9]*))?(?:[eEdD]([-+]?[0-9]+))?")


@dataclass(frozen=True)
class Notation:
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


POINT, COMMA = Notation("."), Notation(",")


def is_number(cell: str) -> bool:
    """Whether the cell is a number in either notation."""
    return bool(POINT.read(cell) or COMMA.read(cell))


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


def is_word(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell) or _INFINITE.fullmatch(cell.strip()))


def is_unit_label(cell: str) -> bool:
    return bool(_UNIT_LABEL.fullmatch(cell.strip()))


def in_range(number: str) -> bool:
    if _SURELY_IN_RANGE(number):
        return True
    digits, _, exponent = number.lower().partition("e")
    if len(digits) > MAX_DIGITS or len(exponent) > 5:
        return False
    return MIN_EXPONENT <= Decimal(number).adjusted() < MAX_EXPONENT


def exact(number: str) -> Fraction:
    return Fraction(Decimal(number))


def votes_on_mark(cells: Iterable[str]) -> tuple[Counter[str], list[tuple[int, str]]]:
    """How many cells read only with each decimal mark, and the cells, with their places, that read two ways."""
    votes: Counter[str] = Counter()
    doubtful = []
    for place, cell in enumerate(cells):
        if "." not in cell and "," not in cell:
            continue
        point, comma = POINT.read(cell), COMMA.read(cell)
        if point and comma:
            doubtful.append((place, cell.strip()))
        elif point or comma:
            votes["." if point else ","] += 1
            if votes.total() == 300:
                break
    return votes, doubtful


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether a column is one of numbers, perhaps with faults, and not of text, perhaps with a "1984" in it."""
    counts = Counter(cell.strip() for cell in cells)
    numbers = [count for cell, count in counts.items() if is_number(cell)]
    if not numbers or sum(numbers) == counts.total():
        return bool(numbers)
    words = [count for cell, count in counts.items() if is_word(cell)]
    if sum(numbers) >= sum(words) or len(words) == 1:
        return True
    return 2 * len(numbers) >= len(words) and 10 * sum(numbers) >= sum(words)
