"""A solver's run as JSON."""

import math
from typing import Any

from symcheck.report.solvers.text import script_of
from symcheck.solvers.problems import Problem
from symcheck.solvers.runs import Run
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import Trial


def run_json(run: Run) -> dict[str, Any]:
    failed_starts, starts = run.starts
    return {
        "solver": run.subject.target.label,
        **{name: getattr(run.subject.options, name) for name in ("kind", "dtype", "truncated", "generalised")},
        "verdict": run.verdict,
        "counts": dict(run.counts),
        "starts": starts,
        "failed_starts": failed_starts,
        "seconds": round(run.seconds, 3),
        "baseline": run.baseline_note or None,
        "worst": {name: {"ratio": trial.ratios[name], "case": trial.case.name} for name, trial in run.worst.items()},
        "findings": [
            {
                "fault": finding.fault,
                "status": finding.status,
                "regime": finding.regime,
                "patterns": list(finding.patterns),
                "cases": [trial.case.name for trial in finding.trials],
                "example": _trial(finding.example) | _matrices(finding.example.case.problem),
                "reproducer": script_of(finding, run.subject),
            }
            for finding in run.findings
        ],
        "cases": [_trial(trial) for trial in run.trials],
    }


def _trial(trial: Trial) -> dict[str, Any]:
    return {
        "name": trial.case.name,
        "shape": list(trial.case.problem.shape),
        "k": trial.case.problem.k,
        "status": trial.status,
        "fault": trial.fault,
        "detail": trial.detail,
        "ratios": {name: float(f"{ratio:.3g}") for name, ratio in trial.ratios.items()},
        "starts": trial.starts,
        "failed_starts": trial.failed_starts,
    }


def _matrices(problem: Problem) -> dict[str, Any]:
    """A large sparse matrix is only in the reproducer."""
    return {"matrix": None if problem.is_sparse else _rows(problem.A), "B": _rows(problem.B)}


def _rows(matrix: Array | None) -> list[list[Any]] | None:
    """An entry that JSON has no number for, being complex or not finite, is written as Python writes it."""
    if matrix is None:
        return None
    return [[x if isinstance(x, float) and math.isfinite(x) else str(x) for x in row] for row in matrix.tolist()]
