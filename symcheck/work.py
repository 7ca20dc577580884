"""Searches are limited by the work that they count, not by the clock, so a verdict is the same on any machine.

Each costly step spends about as many units as it takes microseconds on an ordinary idle computer. So a limit can be
given in seconds of such work. A process runs one search at a time.
"""

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

Value = TypeVar("Value")

UNITS_PER_SECOND = 1_000_000


class Tally(NamedTuple):
    """Where some of a search's work went."""

    tactic: str
    purpose: str
    tries: int
    facts: int
    seconds: float  # of counted work, without that of the tactics that it called


class _Meter:
    __slots__ = ("spent", "limit", "clock_stops")

    def __init__(self) -> None:
        self.spent, self.limit = 0, math.inf
        self.clock_stops = 0  # steps that the clock had to end, after which a result may depend on the machine


meter = _Meter()  # hot loops add to `meter.spent` themselves


def seconds_left() -> float:
    return (meter.limit - meter.spent) / UNITS_PER_SECOND


def is_used_up() -> bool:
    return meter.spent > meter.limit


@contextmanager
def allowance(seconds: float) -> Iterator[None]:
    """It can only shorten an outer one."""
    outer, meter.limit = meter.limit, min(meter.limit, meter.spent + int(min(seconds, 1e9) * UNITS_PER_SECOND))
    try:
        yield
    finally:
        meter.limit = outer


@contextmanager
def uncounted() -> Iterator[None]:
    """For work whose result is cached: what a search may do must not depend on what the process did before."""
    spent, limit, meter.limit = meter.spent, meter.limit, math.inf
    try:
        yield
    finally:
        meter.spent, meter.limit = spent, limit


def repeated(key: Hashable, job: Callable[[], Value], may_be_shared: Callable[[Value], bool] | None = None) -> Value:
    """`job()`, or what it gave before for this key. It must not ask how much work is left.

    The work counts again, and a job that the limit would end is run. So no search can tell that it was spared one.
    """
    last = _last_run(key)
    if last.units is not None and meter.spent + last.units <= meter.limit:
        meter.spent += last.units
        return cast(Value, last.value)
    start, value = meter.spent, job()
    if not is_used_up() and (may_be_shared is None or may_be_shared(value)):
        last.value, last.units = value, meter.spent - start
    return value


class _Run:
    value: object = None
    units: int | None = None  # until the job has been run to its end


@lru_cache(maxsize=4096)
def _last_run(key: Hashable) -> _Run:
    return _Run()
