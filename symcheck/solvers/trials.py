"""One input for a solver, and what came of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, NamedTuple

from symcheck.solvers.scaling import Array

# Limits on an error in units of n ulp. The first is LAPACK's own; sound solvers reach a few thousand.
PASS_RATIO, FAIL_RATIO = 60.0, 1e4

Status = Literal["pass", "warn", "fail", "accepted", "skipped"]


class Layout(StrEnum):
    """How the array is handed over."""

    PLAIN = "plain"
    FORTRAN = "fortran"
    STRIDED = "strided"
    REUSED = "reused"  # between two other calls, in an array that the first of them has seen


class Fault(StrEnum):
    WRONG = "wrong-answer"
    NOT_FINITE = "not-finite"
    SHAPE = "wrong-shape"
    CHANGED_INPUT = "changed-input"
    EXCEPTION = "exception"
    CRASH = "crash"
    HANG = "hang"
    NOT_CONVERGED = "not-converged"
    REGRESSION = "regression"
    INACCURATE = "inaccurate"


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    matrix: Array
    layout: Layout = Layout.PLAIN
    source: str = ""  # Python that sets `A` to the matrix, where that is shorter than its entries

    @property
    def size(self) -> int:
        return int(max(self.matrix.shape))


class Measure(NamedTuple):
    ratio: float  # the error in units of n ulp, or of the stated tolerance
    error: float  # relative to the norm of the problem


@dataclass(frozen=True, eq=False)
class Trial:
    case: Case
    status: Status
    fault: Fault | None = None
    detail: str = ""
    measures: dict[str, Measure] = field(default_factory=dict)
    slips: tuple[str, ...] = ()  # common mistakes that would account for the answer
    seconds: float = 0.0
    reading: str = "{}"  # Python that makes the kind's arrays of the result {}

    @property
    def ratio(self) -> float:
        return max((measure.ratio for measure in self.measures.values()), default=0.0)

    @property
    def worst_measure(self) -> str:
        return max(self.measures, key=lambda name: self.measures[name].ratio)
