"""Rows that sum up other rows. The label alone does not tell, as "Total" may be a firm and "Max" a person."""

import re
from collections.abc import Sequence

from symcheck.reading.tables.header import Row

Numbers = Sequence[str | None]  # a row's cells as Python would write them, or None where there is no number
_TOTAL = re.compile(
    r"(grand |column |sub-?)?(totals?|sum(me|ma)?|gesamt|all|mean|average|avg)\b.{0,30}|.{1,30} total", re.I
)
_STATISTIC = re.compile(r"(median|std|sd|standard|variance|count|min|max|minimum|maximum)\b.{0,30}", re.I)


def _label(row: Row) -> str:
    return next(cell.strip() for cell in row.cells if cell.strip())


def is_labelled_total(row: Row) -> bool:
    return bool(_TOTAL.fullmatch(_label(row)))


def is_labelled_summary(row: Row) -> bool:
    return is_labelled_total(row) or bool(_STATISTIC.fullmatch(_label(row)))


def added(sums: Sequence[float], numbers: Numbers) -> list[float]:
    return [total + float(number or 0) for total, number in zip(sums, numbers, strict=True)]


def sums_up(numbers: Numbers, sums: Sequence[float], count: int) -> bool:
    """Whether at least half of the numbers are the sums, or the means, of `count` rows."""
    agreeing = [
        _rounds_to(total, number) or _rounds_to(total / max(count, 1), number)
        for number, total in zip(numbers, sums, strict=True)
        if number
    ]
    return count > 1 and any(agreeing) and 2 * sum(agreeing) >= len(agreeing)


def _rounds_to(value: float, number: str) -> bool:
    last_place = 10.0 ** -len(number.partition(".")[2]) if "e" not in number.lower() else 0.0
    return abs(value - float(number)) <= last_place / 2 + 1e-3 * abs(value)
