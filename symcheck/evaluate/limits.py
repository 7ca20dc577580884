"""The two ways in which evaluation gives no value, and the limits of size and time that it keeps to."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from flint import ctx

PRECISION = 128  # bits of a first enclosure
MAX_BITS = 1 << 20  # of one rational number
MAX_ENTRIES = 1_000_000  # of one matrix, or terms of one range
MAX_OUTCOMES = 4096
# Limits on the work of one exact comparison, in products of machine words: about a second, and a few milliseconds.
THOROUGH, BRISK = 200_000_000, 300_000


class NoValue(Exception):
    """Evaluation stopped."""


class Undefined(NoValue):
    """A side condition certainly fails."""


class Unsure(NoValue):
    """Nothing follows: the question was too close to call, too large, or of a kind that one instance cannot answer."""


_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)
algebra: ContextVar[int] = ContextVar("algebra", default=THOROUGH)


@contextmanager
def time_limit(seconds: float, work: int = THOROUGH) -> Iterator[None]:
    """Evaluate inside this. It can only shorten an outer limit of time."""
    deadline, allowance = _deadline.set(min(_deadline.get(), time.monotonic() + seconds)), algebra.set(work)
    try:
        with ctx.workprec(PRECISION):
            yield
    finally:
        _deadline.reset(deadline)
        algebra.reset(allowance)


def out_of_time() -> bool:
    return time.monotonic() > _deadline.get()


def check_time() -> None:
    if time.monotonic() > _deadline.get():
        raise Unsure("the time is over")


def check_size(size: float, limit: int = MAX_ENTRIES) -> None:
    if size > limit:
        raise Unsure("it is too large to evaluate")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Undefined(reason)
