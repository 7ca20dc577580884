"""The parent's side of trying one case: time limits, lost workers, the baseline and accepted failures."""

import statistics
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symcheck.errors import InputError
from symcheck.solvers import calling
from symcheck.solvers.baselines import Baseline
from symcheck.solvers.judging import judge, may_give_up
from symcheck.solvers.options import Options, matches
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Case, Fault, Trial
from symcheck.workers import JobCrash, JobLost, JobTimeout, Worker

LOAD_SECONDS = 40.0
# A call may take this long, and longer if smaller cases show that the solver is slow.
PATIENT_SECONDS, MAX_SECONDS = 10.0, 300.0
# Once one call has hung the verdict is settled, and the rest only map the fault.
IMPATIENT_SECONDS = 0.25
# Crashes and further hangs may cost each worker this much; then the remaining cases are not run.
LOST_SECONDS = 12.0
# An optional case is left out for a solver that would need longer than this.
OPTIONAL_SECONDS = 1.0


class Runner:
    """Tries one solver on cases. Several threads may share it, each with its own worker."""

    def __init__(self, target: Target, options: Options, baseline: Baseline | None = None) -> None:
        self.target, self.baseline = target, baseline
        accepted = [*options.accept, *(baseline.accepted if baseline else ())]
        self.options = replace(options, accept=accepted, matrices=())  # the options travel with every job
        self._timings: list[dict[int, deque[float]]] = [{}, {}]  # for each model of cost, the latest at each cost
        self._has_hung = False
        self._lost: dict[Worker, float] = {}

    def new_worker(self) -> Worker:
        return Worker(partial(calling.install, self.target, self.options), LOAD_SECONDS)

    def trial(self, worker: Worker, case: Case) -> Trial:
        """A case's final result."""
        if reason := self._reason_to_skip(worker, case):
            return Trial(case, "skipped", detail=reason)
        start, is_patient = time.perf_counter(), not self._has_hung
        trial = self.attempt(worker, case)
        trial = self.baseline.held_to(trial) if self.baseline else trial
        if trial.status == "fail" and matches(case.name, self.options.accept):
            return replace(trial, status="accepted")
        if trial.fault is Fault.HANG and is_patient:
            self._has_hung = True
        elif trial.fault in (Fault.HANG, Fault.CRASH):
            self.start(worker)  # most of what a crash costs
            self._lost[worker] = self._lost.get(worker, 0.0) + time.perf_counter() - start
        return trial

    def start(self, worker: Worker) -> None:
        try:
            worker.start()
            if not self.target.style:
                self.target = replace(self.target, style=worker.run(calling.style))
        except JobLost as lost:
            raise InputError(f"cannot load {self.target.label}: {lost}") from None

    def attempt(self, worker: Worker, case: Case) -> Trial:
        self.start(worker)
        limit = self._time_limit(case)
        try:
            reply = worker.run(calling.call, case, self.options, limit, seconds=limit + 1)
            if reply.fault:
                trial = Trial(case, "fail", reply.fault, reply.detail)
            else:
                trial = worker.run(judge, case, reply.answer, self.options)
            if reply.gave_up and trial.status == "fail":
                fair = worker.run(may_give_up, case, self.options)
                trial = Trial(case, "warn" if fair else "fail", Fault.NOT_CONVERGED, reply.gave_up)
        except JobTimeout:
            return Trial(case, "fail", Fault.HANG, f"no answer within {round(limit, 2):g} s")
        except JobCrash as crash:
            return Trial(case, "fail", Fault.CRASH, str(crash))
        if reply.seconds:
            for timings, cost in zip(self._timings, _costs(case), strict=True):
                timings.setdefault(cost, deque(maxlen=15)).append(reply.seconds)
        return replace(trial, case=case, seconds=reply.seconds, reading=reply.reading)

    def _reason_to_skip(self, worker: Worker, case: Case) -> str:
        if not self.options.admits(case.matrix):
            return "outside the stated domain"
        if self._lost.get(worker, 0.0) > LOST_SECONDS:
            return "too much time was lost to hangs and crashes"
        may_skip = case.optional and not self.options.timeout
        if may_skip and max(map(statistics.median, self._forecasts(case))) > OPTIONAL_SECONDS:
            return "the solver would be slow at this size; state a timeout to include it"
        return ""

    def _time_limit(self, case: Case) -> float:
        forecast = max(map(max, self._forecasts(case)))
        limit = self.options.timeout or min(max(PATIENT_SECONDS, 4 * forecast), MAX_SECONDS)
        return min(limit, IMPATIENT_SECONDS + 4 * forecast) if self._has_hung else limit

    def _forecasts(self, case: Case) -> Iterator[list[float]]:
        """By each model of cost, the case's time as the earlier cases of about the nearest cost foretell it."""
        for timings, cost in zip(self._timings, _costs(case), strict=True):
            # A much smaller case measures only overhead. The copies are because other threads add timings.
            earlier = [other for other in list(timings) if cost / 200 <= other <= cost]
            least = max(earlier, default=0) / 3
            near = [seconds * cost / other for other in earlier if other >= least for seconds in list(timings[other])]
            yield near or [0.0]


def _costs(case: Case) -> tuple[int, int]:
    """The work of a method that uses the shorter side, and of one that uses the longer."""
    return case.matrix.size * min(case.matrix.shape), case.size**3
