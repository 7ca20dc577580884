"""How long a call may take, as the solver's earlier calls foretell it."""

from collections import deque
from collections.abc import Iterator

from symcheck.solvers.problems import Case, Problem
from symcheck.solvers.trials import Fault

# A process's first call may import a library or compile the solver.
FIRST_CALL_SECONDS = 30.0
# A call may take this long, and longer if smaller cases show that the solver is slow.
PATIENT_SECONDS, MAX_SECONDS = 10.0, 300.0
# Once one call has hung the verdict is settled, and the rest only map the fault.
IMPATIENT_SECONDS = 0.25
# On a case where a hang is only a warning.
LENIENT_SECONDS = 0.5
# An optional case is left out for a solver that would need longer than this; ten times this if it is sparse.
OPTIONAL_SECONDS = 1.0


class Pace:
    def __init__(self, timeout: float | None) -> None:
        self.timeout, self.has_hung = timeout, False
        self.first_call_limit = max(FIRST_CALL_SECONDS, timeout or 0)  # 0 once first calls need no care
        self._timings: list[dict[int, deque[float]]] = [{}, {}]  # for each model of cost, the latest at each cost

    def note_first_call(self, seconds: float, fault: Fault | None) -> None:
        if fault is Fault.HANG:
            self.has_hung = True
        if fault in (Fault.HANG, Fault.CRASH) or seconds < IMPATIENT_SECONDS / 2:
            self.first_call_limit = 0

    def note(self, problem: Problem, seconds: float) -> None:
        if seconds:
            for timings, cost in zip(self._timings, _costs(problem), strict=True):
                timings.setdefault(cost, deque(maxlen=15)).append(seconds)

    def limit(self, case: Case) -> float:
        forecast = max(map(max, self._forecasts(case.problem)))
        limit = self.timeout or min(max(PATIENT_SECONDS * _leeway(case.problem), 4 * forecast), MAX_SECONDS)
        if self.has_hung:
            return min(limit, IMPATIENT_SECONDS + 4 * forecast)
        return min(limit, LENIENT_SECONDS + 4 * forecast) if case.hangs_lapack else limit

    def is_too_slow(self, problem: Problem) -> bool:
        forecast = max(map(min, self._forecasts(problem)))  # a busy machine only ever adds to a time
        return not self.timeout and forecast > OPTIONAL_SECONDS * _leeway(problem)

    def _forecasts(self, problem: Problem) -> Iterator[list[float]]:
        """By each model of cost, the problem's time as the earlier ones of about the nearest cost foretell it."""
        for timings, cost in zip(self._timings, _costs(problem), strict=True):
            # A much smaller case measures only overhead. The copies are because other threads add timings.
            earlier = [other for other in list(timings) if cost / 200 <= other <= cost]
            least = max(earlier, default=0) / 3
            near = [seconds * cost / other for other in earlier if other >= least for seconds in list(timings[other])]
            yield near or [0.0]


def _leeway(problem: Problem) -> int:
    """The large sparse cases are what an iterative solver is for, and its time on them varies widely."""
    return 10 if problem.is_sparse else 1


def _costs(problem: Problem) -> tuple[int, int]:
    """The work of a method that uses the shorter side, and of one that uses the longer."""
    if problem.is_sparse:
        return (300 * problem.size**2,) * 2
    return problem.entries * min(problem.shape), problem.size**3
