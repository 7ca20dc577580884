"""A few lines of Python that show a solver's failure without symcheck."""

import base64
import zlib
from pathlib import Path

import numpy as np

from symcheck.solvers.judging import unit_of
from symcheck.solvers.kinds import KINDS
from symcheck.solvers.options import Options
from symcheck.solvers.recipes import MAX_LITERAL_ENTRIES
from symcheck.solvers.reference import reference_for
from symcheck.solvers.scaling import Array
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import FAIL_RATIO, Case, Fault, Layout, Trial

RESIDUALS = {
    "eigh": "A @ V - V * w",
    "dominant": "(A @ v - value * v) / np.linalg.norm(v)",
    "svd": "A - U[:, : len(s)] * s @ Vt[: len(s)]",
    "pca": "C @ components.T - components.T * variances",
}
BASES = {"eigh": ["V"], "svd": ["U", "Vt.T"], "pca": ["components.T"]}


def reproducer(trial: Trial, target: Target, options: Options) -> str:
    """A script that raises, crashes or hangs while the fault is there."""
    lines = ["import numpy as np", *_import_lines(target), "", *_matrix_lines(trial.case)]
    return "\n".join([*lines, *_call_lines(trial, target, options), *_check_lines(trial, options)]) + "\n"


def _import_lines(target: Target) -> list[str]:
    first = target.name.partition(".")[0]
    if not target.module and not target.file:
        return [f"solver = ...  # {target.label}"]
    top = Path(target.folder, target.module.partition(".")[0])
    is_local = target.file or (target.folder and (top.is_dir() or Path(f"{top}.py").is_file()))
    needs_path = is_local and target.folder and "site-packages" not in target.folder
    lines = [f"import sys; sys.path.insert(0, {target.folder!r})"] if needs_path else []
    if not target.module:
        rest = target.name.removeprefix(first)
        return [*lines, f"import runpy; solver = runpy.run_path({target.file!r})[{first!r}]{rest}"]
    if first != target.name:
        return [*lines, f"from {target.module} import {first}", f"solver = {target.name}"]
    return [*lines, f"from {target.module} import {first} as solver"]


def _matrix_lines(case: Case) -> list[str]:
    matrix = case.matrix
    if matrix.size <= MAX_LITERAL_ENTRIES:
        rows = ",\n              ".join(map(_numbers, matrix))
        lines = [f"A = np.array([{rows}])"]
    elif case.source:
        lines = case.source.splitlines()
    elif np.array_equal(matrix, np.triu(np.tril(matrix.T, 1), -1)):
        lines = [f"e = {_numbers(np.diag(matrix, 1))}"]
        lines.append(f"A = np.diag({_numbers(np.diag(matrix))}) + np.diag(e, 1) + np.diag(e, -1)")
    else:
        packed = base64.b64encode(zlib.compress(matrix.astype("<f8").tobytes())).decode()
        lines = ["import base64, zlib", f"packed = zlib.decompress(base64.b64decode({packed!r}))"]
        lines.append(f"A = np.frombuffer(packed, '<f8').reshape{matrix.shape}.copy()")
    if matrix.dtype != float:
        lines.append(f"A = A.astype(np.{matrix.dtype})")
    layouts = {Layout.FORTRAN: ["A = np.asfortranarray(A)"], Layout.STRIDED: ["A = A.repeat(2, axis=1)[:, ::2]"]}
    return lines + layouts.get(case.layout, [])


def _numbers(numbers: Array) -> str:
    return f"[{', '.join(str(number) for number in numbers)}]"


def _call_lines(trial: Trial, target: Target, options: Options) -> list[str]:
    arguments = [f"{name}={value!r}" for name, value in options.arguments.items()]
    if target.style == "function":
        lines, outputs = [], ", ".join(KINDS[options.kind].outputs)
    else:
        lines, outputs = (
            [f"model = solver({', '.join(arguments)})" if target.style == "class" else "model = solver"],
            "",
        )

    def call(data: str) -> str:
        return f"solver({', '.join([data, *arguments])})" if outputs else f"model.fit({data})"

    if trial.fault is Fault.CHANGED_INPUT:
        return [*lines, "before = A.copy()", call("A"), "assert np.array_equal(A, before)"]
    reused, other = trial.case.layout is Layout.REUSED, "2 * A[::-1, ::-1]"
    if reused:
        lines += [f"B = {other}", call("B"), "B[:] = A"]
    main = call("B" if reused else "A")
    if trial.fault in (Fault.HANG, Fault.CRASH, Fault.EXCEPTION):
        lines.append(main)
    elif not outputs:
        lines += [main, "variances, components = model.explained_variance_, model.components_"]
    elif trial.fault is Fault.NOT_CONVERGED:
        lines += ["import warnings; warnings.simplefilter('error')", f"assert getattr({main}, 'converged', True)"]
    else:
        lines.append(f"{outputs} = {trial.reading.format(main)}")
    return lines + [call(other)] * reused


def _check_lines(trial: Trial, options: Options) -> list[str]:
    kind = KINDS[options.kind]
    if trial.fault is Fault.NOT_FINITE:
        return [f"assert {' and '.join(f'np.isfinite({name}).all()' for name in kind.outputs)}"]
    if trial.fault is Fault.SHAPE:
        shapes = zip(kind.outputs, kind.shapes(*trial.case.matrix.shape)[0], strict=True)
        return [f"assert np.shape({name}) == {shape} and np.isrealobj({name})" for name, shape in shapes]
    if trial.fault is not Fault.WRONG:
        return []
    reference = reference_for(trial.case.matrix, options)
    limit = FAIL_RATIO * unit_of(trial.case, options)
    bound = f"{np.ldexp(limit * reference.norm, reference.exponent):.1e}"
    values, measure = kind.outputs[kind.values_at], _clearest_measure(trial)
    if measure == "orthogonality":
        return [
            f"assert np.linalg.norm({basis}.T @ {basis} - np.eye({basis}.shape[1]), 1) <= {limit:.1e}".replace(
                ".T.T", ""
            )
            for basis in BASES[options.kind]
        ]
    if measure == "residual":
        covariance = [f"C = np.atleast_2d(np.cov(A.T, ddof={options.ddof}))"] * (options.kind == "pca")
        return [*covariance, f"assert np.linalg.norm({RESIDUALS[options.kind]}, 1) <= {bound}"]
    if measure == "order":
        ascending = f" or (np.diff({values}) >= -{bound}).all()" * (options.kind != "pca")
        return [f"assert (np.diff({values}) <= {bound}).all(){ascending}"]
    exact = np.ldexp(reference.values[::-1], reference.exponent)
    if options.kind == "dominant":
        dominant = np.unique(exact[np.abs(exact) >= np.abs(exact).max() - float(bound)])
        return [f"exact = np.array({_numbers(dominant)})", f"assert np.abs(value - exact).min() <= {bound}"]
    if measure == "relative" and reference.value_scales is not None:
        bound = f"{limit * reference.value_scales[0] / reference.values[0]:.1e} * np.abs(exact)"
    return [f"exact = {_numbers(exact)}", f"assert (np.abs(np.sort({values}) - exact) <= {bound}).all()"]


def _clearest_measure(trial: Trial) -> str:
    """Wrong values are the plainest to see, unless there are too many to list."""
    failed = [name for name, ratio in sorted(trial.ratios.items(), key=lambda item: -item[1]) if ratio > FAIL_RATIO]
    if "values" in failed and min(trial.case.matrix.shape) <= 8:
        return "values"
    return next((name for name in failed if name != "values"), "values")
