"""The parent's side of trying one case: starts, lost workers, the baseline and accepted failures."""

import re
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symcheck.errors import InputError
from symcheck.solvers import calling
from symcheck.solvers.baselines import Baseline
from symcheck.solvers.conventions import Convention
from symcheck.solvers.judging import judge, may_give_up
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.options import Options, matches
from symcheck.solvers.pacing import Pace
from symcheck.solvers.problems import Case, Regime
from symcheck.solvers.recipes import random_recipe
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import HANGS_LIKE_LAPACK, SHORT_LIKE_LAPACK, Fault, Trial
from symcheck.workers import JobCrash, JobLost, JobTimeout, Worker

LOAD_SECONDS = 40.0
# Crashes and further hangs may cost each worker this much; then the remaining cases are not run.
LOST_SECONDS = 6.0
# To learn whether the solver is randomised, one call of each shape and k is repeated, if it took less than this.
QUICK_SECONDS = 0.1

_OUT_OF_ROOM = re.compile("MemoryError|integer overflow in LAPACK")


class Subject(NamedTuple):
    """The solver under test, with all that a script needs to call it."""

    target: Target
    convention: Convention
    options: Options


class Runner:
    """Tries one solver on cases. Several threads may share it, each with its own worker."""

    def __init__(self, target: Target, options: Options, baseline: Baseline | None = None) -> None:
        self.target, self.baseline = target, baseline
        accepted = [*options.accept, *(baseline.accepted if baseline else ())]
        self.options = replace(options, accept=accepted, matrices=())  # the options travel with every job
        self.kind, self.convention = kind_of(self.options), Convention()
        self._pace = Pace(options.timeout)
        self._is_randomised, self._first_hang = False, ""
        self._repeated: set[object] = set()
        self._ready: set[Worker] = set()
        self._lost: dict[Worker, float] = {}

    @property
    def subject(self) -> Subject:
        return Subject(self.target, self.convention, self.options)

    def new_worker(self) -> Worker:
        return Worker(partial(calling.install, self.target, self.options), LOAD_SECONDS)

    def start(self, worker: Worker) -> None:
        """Load the solver, unless this worker's process has it, and let it do what it does only at its first call."""
        if worker in self._ready:
            return
        try:
            self.convention = worker.run(calling.convention)
        except JobLost as lost:
            raise InputError(f"cannot load {self.target.label}: {lost}") from None
        self.options = self.convention.applied_to(self.options)
        self.kind = kind_of(self.options)
        self._ready.add(worker)
        if limit := self._pace.first_call_limit:
            options = self.options
            order = max(min(6, options.max_size or 6), options.min_size, (options.k or 1) + options.spare)
            case = Case("first", random_recipe((order, order), self.kind.symmetric, options))
            began, reply = time.perf_counter(), self._call(worker, case, limit)
            self._pace.note_first_call(time.perf_counter() - began, reply.fault)
            self._first_hang = reply.detail if reply.fault is Fault.HANG else ""
            self.start(worker)

    def trial(self, worker: Worker, case: Case) -> Trial:
        """A case's final result."""
        self.start(worker)
        if reason := self._reason_to_skip(worker, case):
            return Trial(case, "skipped", detail=reason)
        start, had_hung = time.perf_counter(), self._pace.has_hung
        seed = (zlib.crc32(case.name.encode()) + self.options.seed) % 1000  # so that cases do not share their luck
        trial = worst_of(list(self._starts(worker, replace(case, seed=seed))))
        if case.optional and trial.fault is Fault.EXCEPTION and _OUT_OF_ROOM.search(trial.detail):
            return Trial(case, "skipped", detail="the solver runs out of memory at this size")
        trial = self.baseline.held_to(trial) if self.baseline else trial
        if trial.status == "fail" and matches(case.name, self.options.accept):
            return replace(trial, status="accepted")
        if trial.fault is Fault.HANG and self._first_hang:
            trial = replace(trial, detail=f"{trial.detail}; the first call gave {self._first_hang}")
        if trial.fault is Fault.HANG and trial.status == "fail" and not had_hung:
            self._pace.has_hung = True
        elif trial.is_lost and trial.status == "fail":
            self.start(worker)  # most of what a crash costs
            self._lost[worker] = self._lost.get(worker, 0.0) + time.perf_counter() - start
        return trial

    def _starts(self, worker: Worker, case: Case) -> Iterator[Trial]:
        """A trial for each start. Two equal answers show that the solver is not randomised on this case."""
        first = self.attempt(worker, case)
        yield first
        count = self.options.starts or (case.starts if self._may_be_randomised(first) else 1)
        latest = first
        for offset in range(1, count):
            if latest.is_lost or case.problem.regime is Regime.NOT_FINITE:
                return
            latest = self.attempt(worker, replace(case, seed=case.seed + offset), first)
            if latest is first and offset == 1 and not self.options.starts:
                return
            self._is_randomised = True
            yield latest

    def _may_be_randomised(self, first: Trial) -> bool:
        sort = first.case.problem.shape, first.case.problem.k
        is_worth_asking = first.seconds < QUICK_SECONDS and sort not in self._repeated
        self._repeated.add(sort)
        return (self.options.truncated or self.kind.iterates) and (self._is_randomised or is_worth_asking)

    def attempt(self, worker: Worker, case: Case, earlier: Trial | None = None) -> Trial:
        """One call. If its answer is that of the earlier trial, so is the result."""
        self.start(worker)
        reply = self._call(worker, case, self._pace.limit(case))
        if case.problem.regime is Regime.NOT_FINITE:  # any answer or refusal will do
            if reply.fault not in (Fault.HANG, Fault.CRASH):
                return Trial(case, "pass")
            if reply.fault is Fault.HANG and case.hangs_lapack:
                return Trial(case, "warn", reply.fault, reply.detail, slips=(HANGS_LIKE_LAPACK,))
            return Trial(case, "fail" if reply.fault is Fault.HANG else "warn", reply.fault, reply.detail)
        self._pace.note(case.problem, reply.seconds)
        digest = hash((reply.detail, *(array.tobytes() for array in reply.answer)))
        if earlier and earlier.digest == digest:
            return earlier
        trial = self._judged(worker, case, reply)
        if SHORT_LIKE_LAPACK in trial.slips:
            trial = replace(trial, status="warn")
        if reply.gave_up and trial.status == "fail":
            is_fair = worker.run(may_give_up, case.problem, self.options)
            trial = Trial(case, "warn" if is_fair else "fail", Fault.NOT_CONVERGED, reply.gave_up)
        return replace(trial, case=case, seconds=reply.seconds, reading=reply.reading, digest=digest)

    def _call(self, worker: Worker, case: Case, limit: float) -> calling.Reply:
        try:
            return worker.run(calling.call, case, self.options, limit, seconds=limit + 1)
        except JobTimeout:
            reply = calling.Reply(fault=Fault.HANG, detail=f"no answer within {round(limit, 2):g} s")
        except JobCrash as crash:
            reply = calling.Reply(fault=Fault.CRASH, detail=str(crash))
        self._ready.discard(worker)
        return reply

    def _judged(self, worker: Worker, case: Case, reply: calling.Reply) -> Trial:
        if reply.fault:
            return Trial(case, "fail", reply.fault, reply.detail)
        try:
            return worker.run(judge, case, reply.answer, self.options)
        except JobCrash as crash:  # memory that the solver spoilt
            self._ready.discard(worker)
            return Trial(case, "fail", Fault.CRASH, str(crash))

    def _reason_to_skip(self, worker: Worker, case: Case) -> str:
        if not self.kind.admits(case.problem):
            return "outside the solver's domain"
        if self._lost.get(worker, 0.0) > LOST_SECONDS:
            return "too much time was lost to hangs and crashes"
        if case.optional and self._pace.is_too_slow(case.problem):
            return "the solver would be slow at this size; state a timeout to include it"
        return ""


def worst_of(trials: Sequence[Trial]) -> Trial:
    """The worst of one case's starts, with their count."""
    worst = max(trials, key=lambda trial: (["pass", "warn", "fail"].index(trial.status), trial.is_lost, trial.ratio))
    failed = [trial for trial in trials if trial.status == "fail"]
    return replace(worst, starts=len(trials), failed_starts=len(failed))
