"""The order in which a link meets the attempts, and each one's share of the work that the time limit stands for.

Quick ones come first, as they decide nearly everything. The long searches start afresh, so each runs only once.
"""

from collections.abc import Callable
from typing import NamedTuple

from symcheck.checking.results import LinkResult


class Attempt(NamedTuple):
    name: str  # of a function in `attempts`, or `repairs.repair`; only workers import those
    doing: str
    share: float
    wanted: Callable[[LinkResult], bool]
    effort: int | None = None
    uses_lemmas: bool = False


Stage = tuple[Attempt, ...]


def runaway_seconds(work: float) -> float:
    """The processor time after which an attempt with so many seconds of work is taken to be out of control."""
    return 4 * work + 3


def wall_seconds(work: float) -> float:
    """For a worker that hangs without using the processor, or whose system cannot count that use."""
    return 10 * runaway_seconds(work)


def is_open(known: LinkResult) -> bool:
    return known.verdict == "undecided" and not known.disputed


def _unproved(known: LinkResult) -> bool:
    return is_open(known) and known.certificate is None and not known.settled


def _unwitnessed(known: LinkResult) -> bool:
    return is_open(known) and known.witness is None


def _tied(known: LinkResult) -> bool:
    return is_open(known) and known.idle is not None and known.idle.kind == "variation"


def _refuted(known: LinkResult) -> bool:
    return known.verdict == "refuted"


def _conditional(known: LinkResult) -> bool:
    return known.verdict == "proved" and known.certificate is not None and bool(known.conditions)


_REFUTING, _PROVING = "the search for a counterexample", "the search for a proof"
_WITNESSING = "the search for an instance that meets the conditions"

# All links go through a stage before any goes on to the next.
STAGES: tuple[Stage, ...] = (
    (
        Attempt("begin", "exact and interval arithmetic", 0.8, is_open),
        Attempt("refute", _REFUTING, 0.1, is_open, effort=1),
        Attempt("exemplify", _WITNESSING, 0.05, _unwitnessed),
        Attempt("contradict", "the search for a contradiction among the assumptions", 0.1, _unwitnessed),
        Attempt("prove", _PROVING, 0.1, _unproved, effort=1),
    ),
    (
        Attempt("refute", _REFUTING, 0.08, _unproved, effort=2),
        Attempt("exemplify", _WITNESSING, 0.25, _unwitnessed),
        Attempt("doubt_ties", "the comparison of two readings", 0, _tied),
    ),
    (Attempt("prove", _PROVING, 0.75, _unproved, uses_lemmas=True),),
    (Attempt("refute", _REFUTING, 0.3, _unproved, uses_lemmas=True),),
)
REMARK = Attempt("compare_dimensions", "the comparison of dimensions", 0.04, _conditional)
REPAIR = Attempt("repair", "the search for a repair", 0.6, _refuted)
