"""Failures of one sort, explained."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from symcheck.solvers.patterns import patterns_of
from symcheck.solvers.runner import Runner
from symcheck.solvers.shrinking import shrunk
from symcheck.solvers.trials import Fault, Layout, Status, Trial

# Each costs a new process and a few seconds.
MAX_SHRUNK = 3
UNREPEATABLE = "it does not recur in a new process, so it depends on earlier calls or on chance"


@dataclass(frozen=True)
class Finding:
    fault: Fault
    status: Status
    trials: Sequence[Trial]
    example: Trial
    patterns: Sequence[str] = ()


def findings_of(trials: Sequence[Trial], runner: Runner) -> list[Finding]:
    """Failures first, the commonest leading."""
    groups: dict[tuple[Status, Fault], list[Trial]] = {}
    for trial in trials:
        if trial.fault and trial.status != "accepted":
            groups.setdefault((trial.status, trial.fault), []).append(trial)
    passing = [trial.case for trial in trials if trial.status == "pass"]
    findings: list[Finding] = []
    for (status, fault), group in sorted(groups.items(), key=lambda item: (item[0][0], -len(item[1]))):
        finding = finding_of(group, runner, shrink=len(findings) < MAX_SHRUNK)
        failing = [trial.case for trial in group]
        if status == "fail" and fault is not Fault.REGRESSION:
            failing.append(finding.example.case)
        patterns = [*finding.patterns, *patterns_of(failing, passing, runner.options.kind)]
        findings.append(replace(finding, patterns=patterns))
    return findings


def finding_of(group: Sequence[Trial], runner: Runner, shrink: bool) -> Finding:
    fault, status = group[0].fault, group[0].status
    assert fault
    if status != "fail" or fault is Fault.REGRESSION:
        return Finding(fault, status, group, max(group, key=lambda trial: trial.ratio))
    counts = Counter(slip for trial in group for slip in trial.slips)
    common = {slip: count for slip, count in counts.most_common(1) if count >= 0.4 * len(group)}
    patterns = [slip + f" (in {count} of them)" * (count < 0.9 * len(group)) for slip, count in common.items()]
    typical = [trial for trial in group if common.keys() <= set(trial.slips)]
    example = min(typical, key=lambda trial: (trial.case.matrix.size, -trial.ratio))
    if shrink:
        with runner.new_worker() as worker:
            for layout in dict.fromkeys([example.case.layout, Layout.REUSED]):
                again = runner.attempt(worker, replace(example.case, layout=layout))
                if again.fault is fault:
                    example = shrunk(again, partial(runner.attempt, worker), runner.options)
                    break
            else:
                patterns.append(UNREPEATABLE)
    return Finding(fault, status, group, example, patterns)
