"""A whole run: every case on all cores, then the findings."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

from symcheck.solvers.baselines import Baseline, BaselineFile, entry_of, settings_of
from symcheck.solvers.findings import Finding, findings_of
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.options import Options
from symcheck.solvers.runner import Runner
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Status, Trial
from symcheck.workers import core_count, share_out

# Each worker imports the solver anew, which costs more than it saves beyond these.
MAX_WORKERS, CASES_A_WORKER = 8, 40


@dataclass(frozen=True, repr=False)
class Run:
    target: Target
    options: Options
    trials: Sequence[Trial]
    findings: Sequence[Finding]
    baseline_note: str
    seconds: float

    @property
    def counts(self) -> Counter[Status]:
        return Counter(trial.status for trial in self.trials)

    @property
    def verdict(self) -> str:
        return "fail" if self.counts["fail"] else "warn" if self.counts["warn"] else "pass"

    @property
    def worst(self) -> dict[str, Trial]:
        """For each measure, the trial with its highest ratio, accepted failures aside."""
        worst: dict[str, Trial] = {}
        for trial in self.trials:
            for name, ratio in trial.ratios.items():
                if trial.status != "accepted" and (name not in worst or ratio > worst[name].ratios[name]):
                    worst[name] = trial
        return worst


def run_gallery(
    target: Target,
    options: Options,
    baseline: BaselineFile | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Run:
    start = time.perf_counter()
    runner = Runner(target, options, baseline.open(options) if baseline else None)
    cases = cases_for(options)
    count = jobs or min(core_count(), MAX_WORKERS, 1 + len(cases) // CASES_A_WORKER)
    done: dict[int, Trial] = {}
    with closing(share_out(runner.trial, cases, [runner.new_worker() for _ in range(count)])) as results:
        for index, trial in results:
            done[index] = trial
            if progress:
                progress(len(done), len(cases))
    trials = [done[index] for index in range(len(cases))]
    findings = findings_of(trials, runner)
    entries = {trial.case.name: entry_of(trial) for trial in trials if trial.status != "skipped"}
    note = baseline.close(Baseline(settings_of(options), options.accept, entries)) if baseline else ""
    return Run(runner.target, runner.options, trials, findings, note, time.perf_counter() - start)
