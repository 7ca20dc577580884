"""The two ways in which evaluation gives no value, and the limits of size and work that it keeps to."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from flint import ctx

from symcheck.work import allowance, meter

PRECISION = 128  # bits of a first enclosure
MAX_BITS = 1 << 20  # of one rational number
MAX_ENTRIES = 1_000_000  # of one matrix, or terms of one range
MAX_OUTCOMES = 4096
# Limits on the work of one exact comparison, in products of machine words: about a second, and a few milliseconds.
THOROUGH, BRISK = 200_000_000, 300_000
OUT_OF_RANGE = "an index is out of range"


class NoValue(Exception):
    """Evaluation stopped."""


class Undefined(NoValue):
    """A side condition certainly fails."""


class Unsure(NoValue):
    """Nothing follows: the question was too close to call, too large, or of a kind that one instance cannot answer."""


algebra: ContextVar[int] = ContextVar("algebra", default=THOROUGH)


@contextmanager
def work_limit(seconds: float, comparison: int = THOROUGH) -> Iterator[None]:
    """Evaluate inside this. It can only shorten an outer limit on the whole work."""
    earlier = algebra.set(comparison)
    try:
        with allowance(seconds), ctx.workprec(PRECISION):
            yield
    finally:
        algebra.reset(earlier)


def spend(units: int = 1) -> None:
    meter.spent += units
    if meter.spent > meter.limit:
        raise Unsure("the work that was allowed is done")


def check_size(size: float, limit: int = MAX_ENTRIES) -> None:
    if size > limit:
        raise Unsure("it is too large to evaluate")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Undefined(reason)
