"""A few lines of Python that show a solver's failure without symcheck."""

import base64
import inspect
import textwrap
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.solvers.conventions import fitted_svd, starting_block
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.problems import Layout, Problem
from symcheck.solvers.programs import answer_arrays, answer_form, problem_line
from symcheck.solvers.recipes import MAX_LITERAL_ENTRIES, is_diagonal
from symcheck.solvers.runner import Subject
from symcheck.solvers.scaling import Array, is_sparse
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Fault, Trial

STARTS = 200  # that a script tries, where the answer depends on the start
LAYOUTS = {Layout.FORTRAN: "np.asfortranarray({})", Layout.STRIDED: "{}.repeat(2, axis=1)[:, ::2]"}


class _Code(str):
    """Python that stands for an argument."""

    def __repr__(self) -> str:
        return str(self)


def reproducer(trial: Trial, subject: Subject) -> str:
    """A script that raises, crashes or hangs while the fault is there."""
    case, is_random = trial.case, trial.starts > 1
    body = [*_call_lines(trial, subject, "seed" if is_random else str(case.seed)), *_check_lines(trial, subject)]
    if is_random:
        body = [textwrap.indent(line, "    ") for line in ["np.random.seed(seed)", *body]]
        body.insert(0, f"for seed in range({case.seed}, {case.seed + STARTS}):")
    layout = LAYOUTS.get(case.layout)
    laid_out = [f"{name} = {layout.format(name)}" for name in case.problem.matrices if layout]
    return "\n".join([*_head_lines(case.problem, subject), "", *_problem_lines(case.problem), *laid_out, *body]) + "\n"


def _head_lines(problem: Problem, subject: Subject) -> list[str]:
    target, convention, options = subject
    lines = ["import numpy as np"]
    if options.input != "dense":
        lines.append("import scipy.sparse.linalg")
    lines += _program_lines(problem, subject) if target.command else _import_lines(target)
    if convention.library_name == "lobpcg":
        lines.append(_quoted(starting_block))
    if convention.style in ("class", "estimator") and options.kind == "svd":
        lines.append(_quoted(fitted_svd))
    return lines


def _quoted(function: Callable[..., Any]) -> str:
    """Its source without the annotations, which would need imports."""
    body = inspect.getsource(function).partition(":\n")[2]
    return f"\ndef {function.__name__}({', '.join(inspect.signature(function).parameters)}):\n{body.rstrip()}"


def _program_lines(problem: Problem, subject: Subject) -> list[str]:
    shapes, are_complex = answer_form(kind_of(subject.options), *problem.shape)
    command = f"{list(subject.target.command)!r}, cwd={subject.target.folder!r}"
    return [
        "import subprocess",
        _quoted(problem_line),
        _quoted(answer_arrays),
        f"\ndef solver(*matrices, seed, k={min(problem.shape)}):",
        "    line = problem_line(matrices, k, seed)",
        f"    lines = subprocess.check_output({command}, input=line, text=True).splitlines()",
        "    answer = next(line.strip() for line in lines if line.split()[:1] in (['ok'], ['error']))",
        "    assert answer.startswith('ok'), answer",
        f"    return answer_arrays(answer[2:], {shapes}, {are_complex}){'[0]' if len(shapes) == 1 else ''}",
    ]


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


def _problem_lines(problem: Problem) -> list[str]:
    if problem.source and problem.entries > MAX_LITERAL_ENTRIES:
        lines = problem.source.splitlines()
    else:
        lines = [f"{name} = {_matrix_text(matrix)}" for name, matrix in problem.matrices.items()]
        if any("unpacked(" in line for line in lines):
            lines[:0] = [
                "import base64, zlib",
                "unpacked = lambda text, dtype: np.frombuffer(zlib.decompress(base64.b64decode(text)), dtype)",
            ]
    if problem.A.dtype != float and (problem.source or problem.A.dtype != complex):
        lines += [f"{name} = {name}.astype(np.{problem.A.dtype})" for name in problem.matrices]
    return lines


def _matrix_text(matrix: Any) -> str:
    if is_sparse(matrix):
        parts = ", ".join(map(_packed, (matrix.data, matrix.indices, matrix.indptr)))
        return f"scipy.sparse.csr_array(({parts}), {matrix.shape}, copy=True)"
    if len(matrix) > 2 and is_diagonal(matrix):
        return f"np.diag({_numbers(np.diag(matrix))})"
    if matrix.size <= MAX_LITERAL_ENTRIES:
        rows = ",\n              ".join(map(_numbers, matrix))
        return f"np.array([{rows}])"
    if len(matrix) == matrix.shape[1] and np.array_equal(matrix, np.triu(np.tril(matrix, 1), -1)):
        return " + ".join(f"np.diag({_numbers(np.diag(matrix, band))}, {band})" for band in (-1, 0, 1))
    return f"{_packed(matrix)}.reshape{matrix.shape}.copy()"


def _packed(array: Array) -> str:
    return f"unpacked({base64.b64encode(zlib.compress(array.tobytes())).decode()!r}, {array.dtype.str!r})"


def _numbers(numbers: Array) -> str:
    words = [str(x) if np.isfinite(x) else f"{type(x.item()).__name__}('{x}')" for x in numbers]
    return f"[{', '.join(word.strip('()') if word.startswith('(') else word for word in words)}]"


def _call(problem: Problem, subject: Subject, seed: str, matrices: dict[str, str]) -> tuple[list[str], str]:
    """The lines that prepare a call, and the expression for its result."""
    _, convention, options = subject
    given = matrices | {"seed": seed, "block": f"starting_block(A, {problem.k}, {seed})"}
    if options.input == "operator":
        given["A"] = f"scipy.sparse.linalg.aslinearoperator({given['A']})"
    positional, keywords = convention.arguments(problem, options, {name: _Code(text) for name, text in given.items()})
    values, named = [repr(value) for value in positional], [f"{name}={value!r}" for name, value in keywords.items()]
    if convention.style in ("function", "program"):
        return [], f"solver({', '.join([*values, *named])})"
    if convention.style == "class":
        lines = [f"model = solver({', '.join(named)})"]
    else:
        lines = ["model = solver", *(f"model.{setting}" for setting in named)]
    result = "fitted_svd(model, A)" if options.kind == "svd" else "model.explained_variance_, model.components_"
    return [*lines, f"model.fit({values[0]})"], result


def _call_lines(trial: Trial, subject: Subject, seed: str) -> list[str]:
    problem = trial.case.problem
    names = list(problem.matrices)
    if subject.options.input == "dense":
        lines, given = [], {name: name for name in names}
    else:
        lines = [f"sparse_{name} = scipy.sparse.csr_array({name}, copy=True)" for name in names]
        given = {name: f"sparse_{name}" for name in names}
    setup, result = _call(problem, subject, seed, given)
    bare = setup or [result]
    if trial.fault is Fault.CHANGED_INPUT:
        lines += [f"{name}_before = {name}.copy()" for name in given.values()]
        return [*lines, *bare, *(f"assert not ({name} != {name}_before).sum()" for name in given.values())]
    after: list[str] = []
    if trial.case.layout is Layout.REUSED:
        lines += [f"saved_{name}, {name} = {name}, 2 * {name}[::-1, ::-1].copy()" for name in names]
        lines += [*bare, *(f"{name}[:] = saved_{name}" for name in names)]
        other_setup, other = _call(problem, subject, seed, {name: f"2 * {name}[::-1, ::-1]" for name in names})
        after = other_setup or [other]
    if trial.fault is Fault.NOT_CONVERGED:
        strict = "import warnings; warnings.simplefilter('error')"
        return [*lines, strict, *setup, f"assert getattr({'model' if setup else result}, 'converged', True)"]
    if trial.is_lost or trial.fault is Fault.EXCEPTION:
        return [*lines, *bare]
    outputs = ", ".join(kind_of(subject.options).outputs)
    return [*lines, *setup, f"{outputs} = {result if setup else trial.reading.format(result)}", *after]


def _check_lines(trial: Trial, subject: Subject) -> list[str]:
    kind, problem = kind_of(subject.options), trial.case.problem
    if trial.fault is not Fault.SHAPE:
        return trial.check.splitlines()
    shapes = zip(kind.outputs, kind.shapes(*problem.shape, problem.count)[0], strict=True)
    return [
        f"assert np.shape({name}) == {shape}" + ("" if kind.is_complex(place) else f" and np.isrealobj({name})")
        for place, (name, shape) in enumerate(shapes)
    ]
