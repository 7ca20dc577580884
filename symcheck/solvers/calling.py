"""The worker's side: calling the solver on one case, and noticing all that it does besides answering."""

import copy
import random
import re
import time
import traceback
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.answers import arrays_of, reading_of
from symcheck.solvers.conventions import Convention, convention_of, fitted_svd, starting_block
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.measures import Unreadable
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Case, Layout, Problem, are_equal
from symcheck.solvers.programs import Program, ProgramCrash
from symcheck.solvers.scaling import Array, scipy_module
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Fault
from symcheck.solvers.watchdog import Overdue, interrupted_after

_GAVE_UP = re.compile(
    r"converg|max(imum)?\W*(number of )?_?(iter|sweep)|(iteration|sweep)s? (limit|cap)|too many (iter|sweep)"
    r"|not reach\w* the requested tolerance",
    re.I,
)

_solver: Any
_convention: Convention


@dataclass
class Reply:
    answer: list[Array] = field(default_factory=list)
    fault: Fault | None = None
    detail: str = ""
    gave_up: str = ""  # the solver's own word that it did not converge
    seconds: float = 0.0
    reading: str = "{}"


def install(target: Target, options: Options) -> None:
    global _solver, _convention
    if target.command:
        if options.arguments or options.input != "dense":
            raise InputError("a program takes dense matrices, and its arguments belong in its command")
        _solver = Program(target.command, target.folder, kind_of(options))
        _convention = Convention("program", k_keyword="k", seed_keyword="seed")
        return
    _solver = target.load()
    _convention = convention_of(_solver, options)
    if _convention.style == "function":
        return
    if options.kind not in ("pca", "svd"):
        raise InputError(f"{target.label} is an estimator, so its kind must be pca or svd")
    if _convention.style == "estimator" and options.arguments:
        raise InputError(f"{target.label} is already made, so it takes no arguments; name its class")
    try:
        _model({"n_components": 1, **options.arguments} if options.truncated else dict(options.arguments))
    except Exception as error:
        raise InputError(f"cannot make the estimator: {_summary(error)}") from None


def convention() -> Convention:
    return _convention


def call(case: Case, options: Options, seconds: float) -> Reply:
    reply, kind = Reply(), kind_of(options)
    given = case.problem.mapped(lambda matrix: _laid_out(matrix, case.layout, options))
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            with interrupted_after(seconds):
                solve = _between_other_calls if case.layout is Layout.REUSED else _solve
                result = solve(given, case.seed, options)
                reply.seconds = time.perf_counter() - start
                if not np.all(getattr(result, "converged", True)):
                    reply.gave_up = "its result has converged = False"
                reply.answer = arrays_of(result, kind)
                reply.reading = reading_of(result, kind, case.problem)
        except Overdue as overdue:
            return Reply(fault=Fault.HANG, detail=f"no answer within {round(seconds, 2):g} s{_place(overdue)}")
        except ProgramCrash as crash:
            return Reply(fault=Fault.CRASH, detail=str(crash))
        except Unreadable as error:
            reply.fault, reply.detail = Fault.SHAPE, str(error)
        except (Exception, SystemExit) as error:
            reply.fault, reply.detail = Fault.EXCEPTION, _summary(error) + _place(error)
            reply.seconds = time.perf_counter() - start
            reply.gave_up = reply.detail if _GAVE_UP.search(_summary(error)) else ""
    for warning in caught:
        if isinstance(warning.message, Warning) and _GAVE_UP.search(_summary(warning.message)):
            reply.gave_up = _summary(warning.message)
    for name, matrix in given.matrices.items():
        original = _laid_out(case.problem.matrices[name], Layout.PLAIN, options)
        if matrix.dtype != original.dtype or not are_equal(matrix, original):
            return Reply(
                fault=Fault.CHANGED_INPUT, detail=f"the caller's {name} was overwritten", seconds=reply.seconds
            )
    return reply


def _laid_out(matrix: Any, layout: Layout, options: Options) -> Any:
    """A copy, as the solver is to get it."""
    if options.input != "dense":
        return scipy_module("sparse").csr_array(matrix, copy=True)
    if layout is Layout.STRIDED:
        return matrix.repeat(2, axis=1)[:, ::2]
    return matrix.copy("F" if layout is Layout.FORTRAN else "C")


def _solve(problem: Problem, seed: int, options: Options) -> Any:
    np.random.seed(seed)
    random.seed(seed)
    given: dict[str, Any] = problem.matrices | {"seed": seed}
    if options.input == "operator":
        given["A"] = scipy_module("sparse.linalg").aslinearoperator(problem.A)
    if _convention.library_name == "lobpcg":
        given["block"] = starting_block(problem.A, problem.count, seed)
    positional, keywords = _convention.arguments(problem, options, given)
    if _convention.style in ("function", "program"):
        return _solver(*positional, **keywords)
    model = _model(keywords)
    model.fit(*positional)
    return fitted_svd(model, problem.A) if options.kind == "svd" else (model.explained_variance_, model.components_)


def _model(keywords: dict[str, Any]) -> Any:
    if _convention.style == "class":
        return _solver(**keywords)
    model = copy.deepcopy(_solver)
    for name, value in keywords.items():
        setattr(model, name, value)
    return model


def _between_other_calls(problem: Problem, seed: int, options: Options) -> Any:
    """Shows up a cache keyed on an array or its shape, and results that live in a shared buffer."""

    def aside(other: Problem) -> None:
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            _solve(other, seed, options)

    def fill(source: Problem) -> None:
        for name, matrix in problem.matrices.items():
            matrix[:] = source.matrices[name]

    saved, other = problem.mapped(np.copy), problem.mapped(lambda matrix: 2 * matrix[::-1, ::-1])
    fill(other)
    aside(problem)
    fill(saved)
    result = _solve(problem, seed, options)
    aside(other)
    return result


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")


def _place(error: BaseException) -> str:
    """The innermost line in the solver's own file."""
    frames = traceback.extract_tb(error.__traceback__)
    frames[:] = [frame for frame in frames if Path(frame.filename).parent != Path(__file__).parent]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f", at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
