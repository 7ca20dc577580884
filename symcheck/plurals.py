"""Counts in words."""


def counted(count: int, noun: str) -> str:
    """The noun must be one whose plural ends in a plain s.

    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
