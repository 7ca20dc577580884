"""A solver's run as JSON."""

from typing import Any

from symcheck.report.solver_text import script_of
from symcheck.solvers.runs import Run
from symcheck.solvers.trials import Trial


def run_json(run: Run) -> dict[str, Any]:
    return {
        "solver": run.target.label,
        "kind": run.options.kind,
        "dtype": run.options.dtype,
        "verdict": run.verdict,
        "counts": dict(run.counts),
        "seconds": round(run.seconds, 3),
        "baseline": run.baseline_note or None,
        "worst": {name: {"ratio": trial.ratios[name], "case": trial.case.name} for name, trial in run.worst.items()},
        "findings": [
            {
                "fault": finding.fault,
                "status": finding.status,
                "patterns": list(finding.patterns),
                "cases": [trial.case.name for trial in finding.trials],
                "example": _trial(finding.example) | {"matrix": finding.example.case.matrix.tolist()},
                "reproducer": script_of(finding, run.target, run.options),
            }
            for finding in run.findings
        ],
        "cases": [_trial(trial) for trial in run.trials],
    }


def _trial(trial: Trial) -> dict[str, Any]:
    return {
        "name": trial.case.name,
        "shape": list(trial.case.matrix.shape),
        "status": trial.status,
        "fault": trial.fault,
        "detail": trial.detail,
        "ratios": {name: float(f"{ratio:.3g}") for name, ratio in trial.ratios.items()},
    }
