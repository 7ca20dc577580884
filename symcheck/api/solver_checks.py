"""Checking a solver, or one answer of one, from Python."""

import os
from dataclasses import dataclass
from typing import Any

from symcheck.report.solver_json import run_json
from symcheck.report.solver_text import HEADLINES, run_text
from symcheck.solvers.answers import Unreadable, arrays_of
from symcheck.solvers.baselines import baseline_file
from symcheck.solvers.gallery.user_files import checked
from symcheck.solvers.judging import judge
from symcheck.solvers.options import Options
from symcheck.solvers.runs import Run, run_gallery
from symcheck.solvers.targets import target_of
from symcheck.solvers.trials import Case


@dataclass(frozen=True, repr=False)
class SolverReport(Run):
    """What `check_solver` found. It is true unless its verdict is `fail`, and it prints as the command's report."""

    def __bool__(self) -> bool:
        return self.verdict != "fail"

    def __repr__(self) -> str:
        return run_text(self)

    def to_dict(self) -> dict[str, Any]:
        return run_json(self)


def check_solver(
    solver: Any,
    kind: str,
    *,
    baseline: str | os.PathLike[str] | None = None,
    update_baseline: bool = False,
    force: bool = False,
    jobs: int | None = None,
    **options: Any,
) -> SolverReport:
    """Try a function, an estimator, `"FILE.py:NAME"` or `"module:NAME"` on the gallery, in worker processes.

    `kind` is eigh, eigvalsh, dominant, svd or pca; `options` are the fields of `symcheck.solvers.options.Options`.
    """
    file = baseline_file(baseline, update_baseline, force)
    return SolverReport(**vars(run_gallery(target_of(solver), Options(kind, **options), file, jobs)))


def assert_solver(solver: Any, kind: str, **options: Any) -> None:
    """`check_solver`, raising its report as an `AssertionError` if the verdict is `fail`."""
    __tracebackhide__ = True
    if not (report := check_solver(solver, kind, **options)):
        raise AssertionError(str(report))


def assert_eigh(A: Any, values: Any, vectors: Any, **options: Any) -> None:
    """Assert that these are the eigenvalues of the symmetric `A`, with orthonormal eigenvectors in columns."""
    __tracebackhide__ = True
    _assert_answer("eigh", A, (values, vectors), options)


def assert_eigvalsh(A: Any, values: Any, **options: Any) -> None:
    """Assert that these are the eigenvalues of the symmetric `A`, ascending or descending."""
    __tracebackhide__ = True
    _assert_answer("eigvalsh", A, values, options)


def assert_dominant(A: Any, value: Any, vector: Any, **options: Any) -> None:
    """Assert that this is an eigenpair of largest magnitude of the symmetric `A`."""
    __tracebackhide__ = True
    _assert_answer("dominant", A, (value, vector), options)


def assert_svd(A: Any, U: Any, s: Any, Vt: Any, **options: Any) -> None:
    """Assert that this is a singular value decomposition of `A`, thin or full."""
    __tracebackhide__ = True
    _assert_answer("svd", A, (U, s, Vt), options)


def assert_pca(X: Any, variances: Any, components: Any, **options: Any) -> None:
    """Assert that these are the descending variances, and the components in rows, of the data `X`."""
    __tracebackhide__ = True
    _assert_answer("pca", X, (variances, components), options)


def _assert_answer(kind: str, matrix: Any, result: Any, stated: dict[str, Any]) -> None:
    __tracebackhide__ = True
    if str(getattr(matrix, "dtype", "")).endswith("float32"):
        stated.setdefault("dtype", "float32")
    options = Options(kind, **stated)
    case = Case("given", checked(matrix, options, "the matrix"))
    try:
        trial = judge(case, arrays_of(result, kind, options.ulp), options)
    except Unreadable as error:
        raise AssertionError(str(error)) from None
    if trial.fault and trial.status == "fail":
        headline = HEADLINES[trial.fault].partition(",")[0]
        raise AssertionError("; ".join([f"{headline}: {trial.detail}", *trial.slips]))
