"""Truth values: True, False, or None for what is certainly defined but could not be decided."""

from collections.abc import Iterable

Truth = bool | None
SIGNS = {"eq": {0}, "ne": {-1, 1}, "lt": {-1}, "le": {-1, 0}, "gt": {1}, "ge": {0, 1}}  # of left minus right


def every(truths: Iterable[Truth]) -> Truth:
    """It looks at them all, as each must be defined."""
    found = set(truths)
    return False if False in found else None if None in found else True


def negated(truth: Truth) -> Truth:
    return None if truth is None else not truth


def some(truths: Iterable[Truth]) -> Truth:
    return negated(every(map(negated, truths)))
