"""A pytest test for each gallery case."""

import os
import sys
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from symcheck.errors import InputError
from symcheck.report.solvers.text import finding_text
from symcheck.solvers.baselines import Baseline, BaselineFile, entry_of, settings_of
from symcheck.solvers.conventions import options_for
from symcheck.solvers.findings import MAX_SHRUNK, finding_of
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Case
from symcheck.solvers.runner import Runner
from symcheck.solvers.targets import Command, is_loading, target_of
from symcheck.solvers.trials import Trial
from symcheck.workers import Worker


class SolverWarning(UserWarning):
    """A case on which a solver earned a `warn`."""


def solver_tests(
    solver: Any, kind: str, *, baseline: str | os.PathLike[str] | None = None, **options: Any
) -> Callable[..., None]:
    """Tests of the solver, one for each case: `test_eigh = solver_tests(my_eigh, "eigh")`.

    The arguments are those of `check_solver`, but relative paths start at the folder of the calling file.
    """
    if is_loading():  # a worker imports the test module only to find the solver in it
        return lambda: None
    folder = Path(sys._getframe(1).f_globals.get("__file__", "")).parent.absolute()
    stated = options_for(solver, kind, **options)
    stated = replace(stated, matrices=[_from(folder, given) for given in stated.matrices])
    if isinstance(solver, Command):
        solver = replace(solver, folder=folder / solver.folder)
    elif isinstance(solver, str) and solver.rpartition(":")[0].endswith(".py"):
        solver = str(folder / solver)
    suite = _Suite(solver, stated, folder / baseline if baseline else None)

    def test(case: Case, request: pytest.FixtureRequest) -> None:
        try:
            suite.test(case, request)
        except InputError as error:
            raise pytest.fail.Exception(f"error: {error}", pytrace=False) from None

    return pytest.mark.parametrize("case", cases_for(suite.options), ids=lambda case: case.name)(test)


def _from(folder: Path, given: Any) -> Any:
    """A matrix, or a pair of them, with any path starting at the folder."""
    if isinstance(given, tuple):
        return tuple(_from(folder, part) for part in given)
    return folder / given if isinstance(given, str | os.PathLike) else given


class _Suite:
    """What the tests of one solver share in one pytest process."""

    # Tests run solver by solver, so one live process serves however many solvers a project has.
    _active: tuple["_Suite", Worker] | None = None

    def __init__(self, solver: Any, options: Options, baseline: Path | None) -> None:
        self.solver, self.options, self.baseline = solver, options, baseline
        self._runner: Runner | None = None
        self._error: InputError | None = None
        self._failures = 0

    def test(self, case: Case, request: pytest.FixtureRequest) -> None:
        runner, worker = self._started(request.config)
        trial = runner.trial(worker, case)
        if trial.status == "skipped":
            pytest.skip(trial.detail)
        self._leave_record(trial, request)
        if trial.status == "accepted":
            pytest.xfail(f"accepted: {trial.fault}: {trial.detail}")
        if trial.status == "warn":
            warnings.warn(SolverWarning(f"{case.name}: {trial.fault}: {trial.detail}"), stacklevel=1)
        if trial.status == "fail":
            self._failures += 1
            finding = finding_of([trial], runner, shrink=self._failures <= MAX_SHRUNK)
            pytest.fail(finding_text(finding, runner.subject), pytrace=False)

    def _started(self, config: pytest.Config) -> tuple[Runner, Worker]:
        if self._error:
            raise InputError(str(self._error))
        try:
            if not self._runner:
                update = config.getoption("--symcheck-update-baselines", False)
                baseline = BaselineFile(self.baseline, update).open(self.options) if self.baseline else None
                self._runner = Runner(target_of(self.solver), self.options, baseline)
            if not _Suite._active or _Suite._active[0] is not self:
                _Suite._stop()
                _Suite._active = self, self._runner.new_worker()
                config.add_cleanup(_Suite._stop)
            self._runner.start(_Suite._active[1])
        except InputError as error:
            self._error = error
            raise
        return self._runner, _Suite._active[1]

    @staticmethod
    def _stop() -> None:
        if _Suite._active:
            _Suite._active[1].close()
        _Suite._active = None

    def _leave_record(self, trial: Trial, request: pytest.FixtureRequest) -> None:
        """The plugin carries this to the process that writes baselines, which may be on another machine."""
        if self.baseline:
            root = request.config.rootpath
            request.node.symcheck_record = {
                "path": str(self.baseline.relative_to(root) if self.baseline.is_relative_to(root) else self.baseline),
                "test": request.node.nodeid.partition("[")[0],
                "settings": settings_of(self.options),
                "accepted": list(self.options.accept),
                "case": trial.case.name,
                "entry": entry_of(trial),
            }


def save_records(path: Path, records: Sequence[dict[str, Any]], update: bool) -> str:
    if len(tests := sorted({entry["test"] for entry in records})) > 1:
        raise InputError(f"{' and '.join(tests)} share one baseline; give each its own", str(path))
    cases = {entry["case"]: entry["entry"] for entry in records}
    return BaselineFile(path, update).close(Baseline(records[0]["settings"], records[0]["accepted"], cases))
