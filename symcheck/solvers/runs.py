"""A whole run: every case on all cores, then the findings."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from symcheck.errors import InputError
from symcheck.solvers.baselines import Baseline, BaselineFile, entry_of, settings_of
from symcheck.solvers.findings import Finding, findings_of
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.gallery.user_files import user_files
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Case
from symcheck.solvers.runner import Runner, Subject
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Status, Trial
from symcheck.workers import Worker, core_count, share_out

# Each worker imports the solver anew, which costs more than it saves beyond these.
MAX_WORKERS, CASES_A_WORKER = 8, 40


@dataclass(frozen=True, repr=False)
class Run:
    subject: Subject
    trials: Sequence[Trial]
    findings: Sequence[Finding]
    baseline_note: str
    seconds: float

    @property
    def counts(self) -> Counter[Status]:
        return Counter(trial.status for trial in self.trials)

    @property
    def starts(self) -> tuple[int, int]:
        """How many starts failed, and of how many, on the cases where the solver proved to be randomised."""
        several = [trial for trial in self.trials if trial.starts > 1]
        return sum(trial.failed_starts for trial in several), sum(trial.starts for trial in several)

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


def inputs_of(target: Target, options: Options) -> list[Path]:
    """The files that a run reads, and so never writes over."""
    return [*target.files, *user_files(kind_of(options))]


def run_gallery(
    target: Target,
    options: Options,
    baseline: BaselineFile | None = None,
    jobs: int | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Run:
    start = time.perf_counter()
    baseline = replace(baseline, inputs=inputs_of(target, options)) if baseline else None
    runner = Runner(target, options, baseline.open(options) if baseline else None)
    cases = cases_for(options)
    count = jobs or min(core_count(), MAX_WORKERS, 1 + len(cases) // CASES_A_WORKER)
    # The cases of one matrix go to one worker, which certifies it once.
    batches = [list(batch) for _, batch in groupby(cases, key=lambda case: id(case.problem.A))]

    def tried(worker: Worker, batch: list[Case]) -> list[Trial]:
        return [runner.trial(worker, case) for case in batch]

    done: dict[str, Trial] = {}
    with closing(share_out(tried, batches, [runner.new_worker() for _ in range(count)])) as results:
        for _, batch in results:
            done |= {trial.case.name: trial for trial in batch}
            if progress:
                progress(len(done), len(cases))
    trials = [done[case.name] for case in cases]
    if all(trial.status == "skipped" for trial in trials):
        raise InputError(f"no case was run: {trials[0].case.name} is {trials[0].detail}")
    findings = findings_of(trials, runner)
    entries = {trial.case.name: entry_of(trial) for trial in trials if trial.status != "skipped"}
    note = baseline.close(Baseline(settings_of(options), options.accept, entries)) if baseline else ""
    return Run(runner.subject, trials, findings, note, time.perf_counter() - start)
