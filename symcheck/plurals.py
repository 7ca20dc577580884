"""Counts and lists in words."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """The noun must be one whose plural ends in a plain s.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(items: Sequence[str], most: int = 12) -> str:
    """The first few, and how many are left out.

    >>> listed(["a", "b", "c"], most=2)
    'a, b and 1 more'
    """
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")
