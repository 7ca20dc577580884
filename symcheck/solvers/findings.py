"""Failures of one sort, explained."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from symcheck.solvers.kinds.base import Traits
from symcheck.solvers.patterns import patterns_of, traits_of
from symcheck.solvers.problems import Case, Layout, Regime
from symcheck.solvers.runner import Runner
from symcheck.solvers.shrinking import shrunk
from symcheck.solvers.trials import MISSED, Fault, Status, Trial
from symcheck.workers import Worker

# Each costs a new process and a few seconds.
MAX_SHRUNK = 4
# A failure's rate is told from so many starts, or as many as fit in the time; fewer decide each step of shrinking.
RATE_STARTS, RATE_SECONDS, SHRINKING_STARTS = 100, 1.0, 20
CERTAIN_STARTS = 12  # if so many fail in a row, every start is taken to fail
UNREPEATABLE = "it does not recur in a new process, so it depends on earlier calls or on chance"


@dataclass(frozen=True)
class Finding:
    fault: Fault
    status: Status
    trials: Sequence[Trial]
    example: Trial
    patterns: Sequence[str] = ()

    @property
    def regime(self) -> Regime:
        return self.trials[0].case.problem.regime


def findings_of(trials: Sequence[Trial], runner: Runner) -> list[Finding]:
    """Failures before warnings, those at ordinary scales first, then silent ones, and then the commonest."""
    groups: dict[tuple[Status, int, bool, Fault, bool], list[Trial]] = {}
    for trial in trials:
        if trial.fault and trial.status != "accepted":
            regime = list(Regime).index(trial.case.problem.regime)
            sort = trial.status, regime, trial.fault is not Fault.WRONG, trial.fault, MISSED in trial.slips
            groups.setdefault(sort, []).append(trial)
    passing = cache(lambda: _traits([trial for trial in trials if trial.status == "pass"], runner))
    findings: list[Finding] = []
    for _, group in sorted(groups.items(), key=lambda item: (item[0][:3], -len(item[1]))):
        is_costly_repeat = group[0].is_lost and any(found.fault is group[0].fault for found in findings)
        finding = finding_of(group, runner, shrink=len(findings) < MAX_SHRUNK and not is_costly_repeat)
        failing = _traits(list(dict.fromkeys([*group, finding.example])), runner)
        patterns = patterns_of(failing, passing()) if len(failing) > 1 else []
        findings.append(replace(finding, patterns=[*finding.patterns, *patterns]))
    return findings


def _traits(trials: Sequence[Trial], runner: Runner) -> list[Traits]:
    return [
        traits_of(trial.case, runner.kind) for trial in trials if trial.case.problem.regime is not Regime.NOT_FINITE
    ]


def finding_of(group: Sequence[Trial], runner: Runner, shrink: bool) -> Finding:
    fault, status = group[0].fault, group[0].status
    assert fault
    if status != "fail" or fault is Fault.REGRESSION or group[0].case.problem.regime is Regime.NOT_FINITE:
        worst = max(group, key=lambda trial: trial.ratio)
        return Finding(fault, status, group, worst, worst.slips)
    counts = Counter(slip for trial in group for slip in trial.slips)
    common = {slip: count for slip, count in counts.most_common(2) if count >= 0.4 * len(group)}
    patterns = [slip if count >= 0.9 * len(group) else f"{slip} (in {count} of them)" for slip, count in common.items()]
    example = min(group, key=lambda trial: (-len(common.keys() & trial.slips), *_obscurity(trial)))
    if shrink:
        if small := _reproduced(example, runner):
            example = small
        else:
            patterns.append(UNREPEATABLE)
    if 0 < example.failed_starts < example.starts:
        rate = f"{example.failed_starts} of {example.starts} starts"
        patterns.append(f"the example fails from {rate}, so it depends on earlier calls or on chance")
    return Finding(fault, status, group, example, patterns)


def _obscurity(trial: Trial) -> tuple[bool, bool, int, float]:
    """The clearest example has wrong values, for a small matrix whose entries differ by about 1."""
    problem = trial.case.problem
    is_near_one = not problem.is_sparse and 1e-3 < np.ptp(problem.A.real) < 1e3
    return not is_near_one, not trial.has_wrong_values, problem.entries, -trial.ratio


def _reproduced(example: Trial, runner: Runner) -> Trial | None:
    """The failure in a new process, shrunk, and with its rate if not every start shows it."""

    def starts(worker: Worker, count: int, case: Case) -> Iterator[Trial]:
        runner.start(worker)
        deadline = time.perf_counter() + RATE_SECONDS
        for offset in range(count):
            yield (trial := runner.attempt(worker, replace(case, seed=case.seed + offset)))
            if trial.is_lost or time.perf_counter() > deadline:
                return

    def rated(worker: Worker, case: Case) -> Trial | None:
        trials: list[Trial] = []
        failed: list[Trial] = []
        for trial in starts(worker, RATE_STARTS, case):
            trials.append(trial)
            if trial.fault is example.fault:
                failed.append(trial)
            if len(trials) == len(failed) == CERTAIN_STARTS:
                break
        shown = next(filter(example.is_shown_by, failed), None)
        if len({trial.digest for trial in trials}) == 1:  # they were all one start
            trials, failed = trials[:1], failed[:1]
        return replace(shown or failed[0], starts=len(trials), failed_starts=len(failed)) if failed else None

    with runner.new_worker() as worker:
        again = rated(worker, example.case)
        if not again and runner.options.input == "dense":
            again = rated(worker, replace(example.case, layout=Layout.REUSED))
        if not again:
            return None
        is_certain = again.failed_starts == again.starts
        small = shrunk(again, partial(starts, worker, 1 if is_certain else SHRINKING_STARTS), runner.kind)
        if small is again or small.is_lost:
            return small
        if is_certain:
            return rated(worker, small.case) or again
    with runner.new_worker() as worker:  # the calls of shrinking may have changed the solver's state
        return rated(worker, small.case) or again
