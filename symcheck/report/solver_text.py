"""A solver's run as text."""

import textwrap
from collections import Counter

import numpy as np

from symcheck.report.solver_reproducer import reproducer
from symcheck.solvers.findings import Finding
from symcheck.solvers.options import Options, matches
from symcheck.solvers.runs import Run
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import FAIL_RATIO, PASS_RATIO, Fault, Trial

HEADLINES = {
    Fault.WRONG: "wrong answer, given in silence",
    Fault.NOT_FINITE: "NaN or infinity in the answer",
    Fault.SHAPE: "answer of the wrong shape or type",
    Fault.CHANGED_INPUT: "changed its input",
    Fault.EXCEPTION: "raised an exception",
    Fault.CRASH: "crashed the process",
    Fault.HANG: "hang",
    Fault.NOT_CONVERGED: "said that it did not converge",
    Fault.REGRESSION: "clearly worse than the baseline",
    Fault.INACCURATE: "less accurate than LAPACK asks",
}
MAX_NAMES, MAX_REPRODUCER_CHARACTERS = 6, 4000


def run_text(run: Run) -> str:
    counts = ", ".join(
        f"{run.counts[status]} {status}"
        for status in ("pass", "warn", "fail", "accepted", "skipped")
        if run.counts[status]
    )
    sections = [
        f"{run.target.label} as {run.options.kind}, in {run.options.dtype}",
        *(finding_text(finding, run.target, run.options) for finding in run.findings),
        _worst_ratios(run),
        "\n".join(_notes(run)),
        f"{run.verdict}: {_cases(len(run.trials))} in {run.seconds:.1f} s ({counts})",
    ]
    return _printable("\n\n".join(section for section in sections if section))


def finding_text(finding: Finding, target: Target, options: Options) -> str:
    lines = [f"pattern: {pattern}" for pattern in finding.patterns]
    if finding.fault is Fault.REGRESSION:
        lines += [f"{trial.case.name}: {trial.detail}" for trial in finding.trials[:MAX_NAMES]]
        lines += [f"and {len(finding.trials) - MAX_NAMES} more"] * (len(finding.trials) > MAX_NAMES)
    else:
        lines += [f"cases: {_names(list(finding.trials))}"] * (len(finding.trials) > 1) + _example_lines(finding)
    if script := script_of(finding, target, options):
        if len(script) > MAX_REPRODUCER_CHARACTERS:
            lines.append("the script that reproduces it is long: --reproducer FILE.py writes it, and the JSON holds it")
        else:
            lines += ["to reproduce:", "", textwrap.indent(script.rstrip(), "  ")]
    headline = f"{finding.status}: {HEADLINES[finding.fault]} ({_cases(len(finding.trials))})"
    return _printable("\n".join([headline, textwrap.indent("\n".join(lines), "  ")]))


def script_of(finding: Finding, target: Target, options: Options) -> str | None:
    has_one = finding.status == "fail" and finding.fault is not Fault.REGRESSION
    return reproducer(finding.example, target, options) if has_one else None


def _example_lines(finding: Finding) -> list[str]:
    example = finding.example
    original = next(trial for trial in finding.trials if trial.case.name == example.case.name)
    lines = [f"{original.case.name}: {original.detail}"]
    if not np.array_equal(original.case.matrix, example.case.matrix):
        rows, columns = example.case.matrix.shape
        verb = "shrunk" if example.case.matrix.size < original.case.matrix.size else "simplified"
        lines.append(f"{verb} to the {rows} x {columns} matrix below: {example.detail}")
    return lines


def _worst_ratios(run: Run) -> str:
    rows = [
        f"  {name:<14}{trial.ratios[name]:>9.3g}  {trial.case.name}"
        for name, trial in run.worst.items()
        if name not in ("order", "length") or trial.ratios[name] > PASS_RATIO
    ]
    return "\n".join([f"worst ratios (pass to {PASS_RATIO:.0f}, fail above {FAIL_RATIO:,.0f})", *rows]) if rows else ""


def _notes(run: Run) -> list[str]:
    notes = []
    for reason in Counter(trial.detail for trial in run.trials if trial.status == "skipped"):
        skipped = [trial for trial in run.trials if trial.status == "skipped" and trial.detail == reason]
        notes.append(f"skipped: {_names(skipped)} ({reason})")
    if accepted := [trial for trial in run.trials if trial.status == "accepted"]:
        notes.append(f"accepted failures: {_names(accepted)}")
    for pattern in dict.fromkeys(run.options.accept):
        statuses = {trial.status for trial in run.trials if matches(trial.case.name, [pattern])}
        if statuses and statuses <= {"pass", "warn"}:
            notes.append(f"accepted, but no longer failing: {pattern}")
    return notes + [f"baseline: {run.baseline_note}"] * bool(run.baseline_note)


def _names(trials: list[Trial]) -> str:
    more = f" and {len(trials) - MAX_NAMES} more" * (len(trials) > MAX_NAMES)
    return ", ".join(trial.case.name for trial in trials[:MAX_NAMES]) + more


def _cases(count: int) -> str:
    return f"{count} case{'s' * (count != 1)}"


def _printable(text: str) -> str:
    """A solver's messages and a file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
