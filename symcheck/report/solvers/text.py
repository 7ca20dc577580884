"""A solver's run as text."""

import textwrap

from symcheck.plurals import counted, listed
from symcheck.report.solvers.reproducer import reproducer
from symcheck.solvers.findings import Finding
from symcheck.solvers.options import matches
from symcheck.solvers.problems import Regime
from symcheck.solvers.runner import Subject
from symcheck.solvers.runs import Run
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
REGIMES = {
    Regime.ORDINARY: "",
    Regime.EXTREME: ", at extreme scales",
    Regime.NOT_FINITE: ", on input that holds NaN or infinity",
}
MAX_NAMES, MAX_REPRODUCER_CHARACTERS = 6, 4000


def run_text(run: Run) -> str:
    counts = ", ".join(
        f"{run.counts[status]} {status}"
        for status in ("pass", "warn", "fail", "accepted", "skipped")
        if run.counts[status]
    )
    sections = [
        _title(run.subject),
        *(finding_text(finding, run.subject) for finding in run.findings),
        _worst_ratios(run),
        "\n".join(_notes(run)),
        f"{run.verdict}: {counted(len(run.trials), 'case')} in {run.seconds:.1f} s ({counts})",
    ]
    return _printable("\n\n".join(section for section in sections if section))


def _title(subject: Subject) -> str:
    options = subject.options
    kind = " ".join([*filter(options.states, ["truncated", "generalised"]), options.kind])
    stated = [f"{name} {getattr(options, name)}" for name in ("which", "input", "approximate") if options.states(name)]
    return ", ".join([f"{subject.target.label} as {kind}", *stated, f"in {options.dtype}"])


def finding_text(finding: Finding, subject: Subject) -> str:
    lines = [f"pattern: {pattern}" for pattern in finding.patterns]
    if finding.regime is Regime.EXTREME and finding.status == "fail":
        lines.append("if the solver is not meant for such scales, state its range with --min-scale and --max-scale")
    if finding.fault is Fault.HANG and finding.regime is Regime.ORDINARY and subject.target.command:
        lines.append("a program must flush its output after each answer, and not wait for the end of its input")
    if finding.fault is Fault.REGRESSION:
        lines += [f"{trial.case.name}: {trial.detail}" for trial in finding.trials[:MAX_NAMES]]
        if len(finding.trials) > MAX_NAMES:
            lines.append(f"and {len(finding.trials) - MAX_NAMES} more")
    else:
        if len(finding.trials) > 1:
            lines.append(f"cases: {_names(list(finding.trials))}")
        lines += _example_lines(finding)
    if script := script_of(finding, subject):
        if len(script) > MAX_REPRODUCER_CHARACTERS:
            lines.append("the script that reproduces it is long: --reproducer FILE.py writes it, and the JSON holds it")
        else:
            lines += ["to reproduce:", "", textwrap.indent(script.rstrip(), "  ")]
    cases = counted(len(finding.trials), "case")
    headline = f"{finding.status}: {HEADLINES[finding.fault]}{REGIMES[finding.regime]} ({cases})"
    return _printable("\n".join([headline, textwrap.indent("\n".join(lines), "  ")]))


def script_of(finding: Finding, subject: Subject) -> str | None:
    is_fair = finding.status == "warn" and finding.fault in (Fault.INACCURATE, Fault.NOT_CONVERGED)
    has_one = not is_fair and finding.fault is not Fault.REGRESSION
    return reproducer(finding.example, subject) if has_one else None


def _example_lines(finding: Finding) -> list[str]:
    example = finding.example
    original = next(trial for trial in finding.trials if trial.case.name == example.case.name)
    lines = [f"{original.case.name}: {original.detail}"]
    if not original.case.problem.is_same(example.case.problem):
        rows, columns = example.case.problem.shape
        verb = "shrunk" if rows * columns < original.case.problem.entries else "simplified"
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
    failed, starts = run.starts
    notes = [f"randomised: {failed:,} of {starts:,} starts failed ({failed / starts:.1%})"] if starts else []
    for reason in dict.fromkeys(trial.detail for trial in run.trials if trial.status == "skipped"):
        skipped = [trial for trial in run.trials if trial.status == "skipped" and trial.detail == reason]
        notes.append(f"skipped: {_names(skipped)} ({reason})")
    if accepted := [trial for trial in run.trials if trial.status == "accepted"]:
        notes.append(f"accepted failures: {_names(accepted)}")
    for pattern in dict.fromkeys(run.subject.options.accept):
        statuses = {trial.status for trial in run.trials if matches(trial.case.name, [pattern])}
        if statuses and statuses <= {"pass", "warn"}:
            notes.append(f"accepted, but no longer failing: {pattern}")
    return [*notes, f"baseline: {run.baseline_note}"] if run.baseline_note else notes


def _names(trials: list[Trial]) -> str:
    return listed([trial.case.name for trial in trials], MAX_NAMES)


def _printable(text: str) -> str:
    """A solver's messages and a file's name must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)
