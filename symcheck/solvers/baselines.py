"""A solver's accuracy, case by case, in a file that later runs are held to."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from symcheck.errors import InputError
from symcheck.files import Output, read_text
from symcheck.solvers.options import Options
from symcheck.solvers.trials import PASS_RATIO, Fault, Trial

FORMAT, VERSION = "symcheck-solver-baseline", 1
MAX_BYTES = 10_000_000
# The options that change what a ratio means.
SETTINGS = ("kind", "dtype", "tolerance", "ddof", "seed")
# Those that are recorded only where they are stated.
VARIANTS = ("generalised", "truncated", "which", "input", "approximate")
# A ratio is clearly worse at this many times its old value, which counts as 1 at least.
WORSENING = 8

Entry = dict[str, Any]  # {measure: ratio}, or {"fault": name} where there was no answer to measure


@dataclass(frozen=True)
class Baseline:
    settings: dict[str, Any]
    accepted: Sequence[str] = ()
    cases: Mapping[str, Entry] = field(default_factory=dict)

    def held_to(self, trial: Trial) -> Trial:
        """The trial, failed if it is clearly worse than recorded."""
        old = self.cases.get(trial.case.name)
        if old is None or "fault" in old or trial.status not in ("pass", "warn"):
            return trial
        if trial.fault and not trial.ratios:
            changes = [f"it used to {'converge' if old else 'return'}, and now: {trial.detail}"]
        else:
            changes = [
                f"{name} ratio rose from {old[name]:.2g} to {ratio:.2g}"
                for name, ratio in trial.ratios.items()
                if name in old and ratio > max(WORSENING * max(old[name], 1), self._noise.get(name, 0))
            ]
        return replace(trial, status="fail", fault=Fault.REGRESSION, detail="; ".join(changes)) if changes else trial

    @cached_property
    def _noise(self) -> dict[str, float]:
        """For each measure, the ratio that rounding may bring to any case, told from the solver's unluckiest ones.

        An erratic method, such as LAPACK's MRRR, has its unlucky cases elsewhere under another BLAS.
        """
        passing: dict[str, list[float]] = {}
        for entry in self.cases.values():
            if "fault" not in entry and max(entry.values(), default=0) <= PASS_RATIO:
                for name, ratio in entry.items():
                    passing.setdefault(name, []).append(ratio)
        return {name: min(3 * sorted(ratios)[len(ratios) * 99 // 100], PASS_RATIO) for name, ratios in passing.items()}

    def text(self) -> str:
        """JSON with a line for each case, so that a diff shows which cases moved."""
        head = {"format": FORMAT, "version": VERSION, "settings": self.settings, "accepted": sorted(set(self.accepted))}
        lines = [f'  "{key}": {json.dumps(value)},' for key, value in head.items()]
        cases = [f"    {json.dumps(name)}: {json.dumps(self.cases[name])}" for name in sorted(self.cases)]
        return "\n".join(["{", *lines, '  "cases": {', ",\n".join(cases), "  }", "}\n"])


def settings_of(options: Options) -> dict[str, Any]:
    return {name: getattr(options, name) for name in (*SETTINGS, *filter(options.states, VARIANTS))}


def entry_of(trial: Trial) -> Entry:
    if trial.fault and not trial.ratios:
        return {"fault": str(trial.fault)}
    return {name: float(f"{round(ratio, 1):.2g}") for name, ratio in trial.ratios.items()}


@dataclass(frozen=True)
class BaselineFile:
    path: Path
    update: bool = False
    force: bool = False
    inputs: Sequence[Path] = ()

    def open(self, options: Options) -> Baseline:
        """What a run is held to; only the accepted names when it is updated."""
        settings = settings_of(options)
        if self.update:
            self._output(settings).check()
            return replace(self._kept(settings), cases={})
        if not self.path.exists():
            raise InputError(
                "there is no such baseline; to record it, add --update-baseline "
                "(update_baseline=True in Python, --symcheck-update-baselines in pytest)",
                str(self.path),
            )
        return self._stored(settings)

    def close(self, new: Baseline) -> str:
        """Record the run if the user asked, and say what was done. Cases not run now are kept."""
        old = self._kept(new.settings)
        if not self.update:
            missing = len(new.cases.keys() - old.cases.keys())
            note = f"compared {len(new.cases) - missing} cases with {self.path}"
            return note + (f"; {missing} more are not in it until it is updated" if missing else "")
        merged = Baseline(new.settings, [*old.accepted, *new.accepted], {**old.cases, **new.cases})
        self._output(new.settings).write(merged.text())
        return f"recorded {len(merged.cases)} cases in {self.path}"

    def _stored(self, settings: dict[str, Any]) -> Baseline:
        stored = _read(self.path)
        for name in settings | stored.settings:
            if stored.settings.get(name) != settings.get(name):
                raise InputError(
                    f"the baseline was recorded with {name} {stored.settings.get(name)}, and this run has "
                    f"{settings.get(name)}; use another file, or replace this one with --update-baseline --force",
                    str(self.path),
                )
        return stored

    def _kept(self, settings: dict[str, Any]) -> Baseline:
        """What stays of the file when it is recorded over."""
        try:
            return self._stored(settings) if self.path.is_file() else Baseline(settings)
        except InputError:
            return Baseline(settings)

    def _output(self, settings: dict[str, Any]) -> Output:
        """Users edit the accepted names, which an update keeps. So any baseline with these settings is ours."""
        return Output(self.path, self.inputs, self.force, is_ours=lambda _: bool(self._stored(settings)))


def baseline_file(path: str | os.PathLike[str] | None, update: bool, force: bool) -> BaselineFile | None:
    if update and not path:
        raise InputError("there is no baseline to update; name its file")
    return BaselineFile(Path(path), update, force) if path else None


def _read(path: Path) -> Baseline:
    try:
        content = json.loads(read_text(path, MAX_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"this is not a baseline: {error.msg}", str(path), error.lineno, error.colno) from None
    except RecursionError:
        content = None
    match content:
        case {"format": "symcheck-solver-baseline", "version": int(version)} if version > VERSION:
            raise InputError(f"the baseline has version {version}, which needs a newer symcheck", str(path))
        case {
            "format": "symcheck-solver-baseline",
            "version": 1,
            "settings": dict(settings),
            "accepted": list(accepted),
            "cases": dict(cases),
        } if all(isinstance(name, str) for name in accepted):
            for name, entry in cases.items():
                if not isinstance(entry, dict) or not ("fault" in entry or all(map(_is_ratio, entry.values()))):
                    raise InputError(f"the case {name} should hold a number for each measure", str(path))
            return Baseline(settings, accepted, cases)
    raise InputError("this is not a baseline: it needs format, version, settings, accepted and cases", str(path))


def _is_ratio(value: object) -> bool:
    return isinstance(value, int | float) and 0 <= value < math.inf
