"""Checking a solver, or one answer of one, from Python."""

import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.report.solvers.as_json import run_json
from symcheck.report.solvers.text import HEADLINES, run_text
from symcheck.solvers.answers import arrays_of
from symcheck.solvers.baselines import baseline_file
from symcheck.solvers.conventions import options_for
from symcheck.solvers.gallery.user_files import checked
from symcheck.solvers.judging import judge
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.measures import Unreadable
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Case
from symcheck.solvers.runs import Run, run_gallery
from symcheck.solvers.targets import target_of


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
    """Try a function, an estimator, a `Command`, `"FILE.py:NAME"` or `"module:NAME"` on the gallery, in workers.

    `kind` is eigh, eigvalsh, dominant, svd, pca or eig; `options` are the fields of `symcheck.solvers.options.Options`.
    """
    file = baseline_file(baseline, update_baseline, force)
    return SolverReport(**vars(run_gallery(target_of(solver), options_for(solver, kind, **options), file, jobs)))


def assert_solver(solver: Any, kind: str, **options: Any) -> None:
    """`check_solver`, raising its report as an `AssertionError` if the verdict is `fail`."""
    __tracebackhide__ = True
    if not (report := check_solver(solver, kind, **options)):
        raise AssertionError(str(report))


def assert_eigh(A: Any, values: Any, vectors: Any, **options: Any) -> None:
    """Assert that these are the eigenvalues of the Hermitian `A`, with orthonormal eigenvectors in columns.

    Here and below, `k=` says that they are the k largest, and `B=` that they are those of the pair.
    """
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


def assert_eig(A: Any, values: Any, vectors: Any, **options: Any) -> None:
    """Assert that these are the eigenvalues of the square `A`, in any order, with unit eigenvectors in columns."""
    __tracebackhide__ = True
    _assert_answer("eig", A, (values, vectors), options)


def _assert_answer(name: str, A: Any, result: Any, stated: dict[str, Any]) -> None:
    """The matrices tell the precision and, with `B` and `k` among the options, the variant."""
    __tracebackhide__ = True
    matrices = [A] if (B := stated.pop("B", None)) is None else [A, B]
    is_single = str(getattr(A, "dtype", "")).endswith(("float32", "complex64"))
    is_complex = any(_is_complex(matrix) for matrix in matrices)
    dtype = np.result_type(np.float32 if is_single else float, 1j if is_complex else 1).name
    told: dict[str, Any] = {"dtype": dtype, "generalised": B is not None, "truncated": "k" in stated}
    options = Options(name, **told | stated)
    kind = kind_of(options)
    problem = checked(matrices, kind, ["the matrix", "B"][: len(matrices)])
    try:
        answer = arrays_of(result, kind)
        k = (options.k or max(answer[kind.values_at].size, 1)) if options.truncated else None
        if k and k > min(problem.shape):
            raise InputError(f"k is {k}, and the matrix has only {min(problem.shape)} values")
        trial = judge(Case("given", replace(problem, k=k)), answer, options)
    except Unreadable as error:
        raise AssertionError(str(error)) from None
    if trial.fault and trial.status == "fail":
        headline = HEADLINES[trial.fault].partition(",")[0]
        raise AssertionError("; ".join([f"{headline}: {trial.detail}", *trial.slips]))


def _is_complex(matrix: Any) -> bool:
    try:
        return bool(np.iscomplexobj(matrix))
    except (TypeError, ValueError):  # it is no matrix, as will be said
        return False
