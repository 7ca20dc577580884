"""One input for a solver, and what came of it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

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
    optional: bool = False  # left out for a solver that would be slow on it

    @property
    def size(self) -> int:
        return int(max(self.matrix.shape))


@dataclass(frozen=True, eq=False)
class Trial:
    case: Case
    status: Status
    fault: Fault | None = None
    detail: str = ""
    ratios: dict[str, float] = field(default_factory=dict)  # each measure's error, in units of n ulp
    slips: tuple[str, ...] = ()  # common mistakes that would account for the answer
    seconds: float = 0.0
    reading: str = "{}"  # Python that makes the kind's arrays of the result {}

    @property
    def ratio(self) -> float:
        return max(self.ratios.values(), default=0.0)
