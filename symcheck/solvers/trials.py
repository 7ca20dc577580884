"""What came of one case."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from symcheck.solvers.problems import Case

# Limits on an error in units of n ulp. The first is LAPACK's own; sound solvers reach a few thousand.
PASS_RATIO, FAIL_RATIO = 60.0, 1e4
# The slip that marks a wrong answer as a sort of its own.
MISSED = "each pair returned is a true one, but a value that was asked for is missing"
# Faults that LAPACK has too. A solver as good as LAPACK is sound, so in a run these are warnings.
HANGS_LIKE_LAPACK = "LAPACK's SVD hangs on this too; to be safe, refuse input that is not finite"
SHORT_LIKE_LAPACK = "k cuts through values that only rounding parts, where LAPACK's subset drivers can lose values too"

Status = Literal["pass", "warn", "fail", "accepted", "skipped"]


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
class Trial:
    case: Case
    status: Status
    fault: Fault | None = None
    detail: str = ""
    ratios: dict[str, float] = field(default_factory=dict)  # each measure's error, in units of n ulp
    slips: tuple[str, ...] = ()  # common mistakes that would account for the answer
    check: str = ""  # Python that asserts what the answer failed to meet
    seconds: float = 0.0
    reading: str = "{}"  # Python that makes the kind's arrays of the result {}
    digest: int = 0  # of the answer
    starts: int = 1  # of a randomised solver; the trial is that of the worst
    failed_starts: int = 0

    @property
    def ratio(self) -> float:
        return max(self.ratios.values(), default=0.0)

    @property
    def has_wrong_values(self) -> bool:
        return self.ratios.get("values", 0) > FAIL_RATIO

    def is_shown_by(self, other: "Trial") -> bool:
        """Whether the other fails in the same way."""
        if self.fault is Fault.EXCEPTION and other.detail.partition(":")[0] != self.detail.partition(":")[0]:
            return False
        is_as_plain = set(self.slips) <= set(other.slips) and (other.has_wrong_values or not self.has_wrong_values)
        return other.status == self.status and other.fault is self.fault and is_as_plain

    @property
    def is_lost(self) -> bool:
        """Such a call costs a time limit or a new process."""
        return self.fault in (Fault.HANG, Fault.CRASH)
