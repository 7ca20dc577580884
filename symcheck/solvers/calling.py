"""The worker's side: calling the solver on one case, and noticing all that it does besides answering."""

import copy
import ctypes
import re
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.answers import Unreadable, arrays_of, reading_of
from symcheck.solvers.options import Options
from symcheck.solvers.scaling import Array
from symcheck.solvers.targets import Target
from symcheck.solvers.trials import Case, Fault, Layout

_GAVE_UP = re.compile(
    r"converg|max(imum)?\W*(number of )?_?(iter|sweep)|(iteration|sweep)s? (limit|cap)|too many (iter|sweep)", re.I
)

_solver: Callable[[Array], Any]
_style: str


@dataclass
class Reply:
    answer: list[Array] = field(default_factory=list)
    fault: Fault | None = None
    detail: str = ""
    gave_up: str = ""  # the solver's own word that it did not converge
    seconds: float = 0.0
    reading: str = "{}"


class _Overdue(BaseException):
    pass


def install(target: Target, options: Options) -> None:
    global _solver, _style
    solver, arguments = target.load(), options.arguments
    _style = "function" if not hasattr(solver, "fit") else "class" if isinstance(solver, type) else "estimator"
    if _style == "function":
        _solver = partial(solver, **arguments)
        return
    if options.kind != "pca":
        raise InputError(f"{target.label} is an estimator, so its kind must be pca")
    if _style == "estimator" and arguments:
        raise InputError(f"{target.label} is already made, so it takes no arguments; name its class")
    make = partial(solver, **arguments) if _style == "class" else partial(copy.deepcopy, solver)
    try:
        make()
    except Exception as error:
        raise InputError(f"cannot make the estimator: {_summary(error)}") from None

    def fitted(data: Array) -> Any:
        model = make()
        model.fit(data)
        return model.explained_variance_, model.components_

    _solver = fitted


def style() -> str:
    return _style


def call(case: Case, options: Options, seconds: float) -> Reply:
    reply, given = Reply(), _laid_out(case)
    start = time.perf_counter()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        try:
            with _interrupted_after(seconds):
                result = _between_other_calls(given) if case.layout is Layout.REUSED else _solver(given)
                reply.seconds = time.perf_counter() - start
                if not np.all(getattr(result, "converged", True)):
                    reply.gave_up = "its result has converged = False"
                reply.answer = arrays_of(result, options.kind, options.ulp)
                reply.reading = reading_of(result, options.kind, given.shape)
        except _Overdue as overdue:
            return Reply(fault=Fault.HANG, detail=f"no answer within {round(seconds, 2):g} s{_place(overdue)}")
        except Unreadable as error:
            reply.fault, reply.detail = Fault.SHAPE, str(error)
        except (Exception, SystemExit) as error:
            reply.fault, reply.detail = Fault.EXCEPTION, _summary(error) + _place(error)
            reply.seconds = time.perf_counter() - start
            reply.gave_up = reply.detail if _GAVE_UP.search(_summary(error)) else ""
    for warning in caught:
        if isinstance(warning.message, Warning) and _GAVE_UP.search(_summary(warning.message)):
            reply.gave_up = _summary(warning.message)
    if given.dtype != case.matrix.dtype or not np.array_equal(given, case.matrix):
        return Reply(fault=Fault.CHANGED_INPUT, detail="the caller's array was overwritten", seconds=reply.seconds)
    return reply


def _laid_out(case: Case) -> Array:
    if case.layout is Layout.STRIDED:
        return case.matrix.repeat(2, axis=1)[:, ::2]
    return case.matrix.copy("F" if case.layout is Layout.FORTRAN else "C")


def _between_other_calls(given: Array) -> Any:
    """Shows up a cache keyed on the array or its shape, and results that live in a shared buffer."""

    def aside(other: Array) -> None:
        with warnings.catch_warnings(action="ignore"), suppress(Exception):
            _solver(other)

    matrix = given.copy()
    given[:] = 2 * matrix[::-1, ::-1]
    aside(given)
    given[:] = matrix
    result = _solver(given)
    aside(2 * matrix[::-1, ::-1])
    return result


@contextmanager
def _interrupted_after(seconds: float) -> Iterator[None]:
    """Raises `_Overdue` in a Python loop that overruns. That shows where it is stuck, and spares a new process."""
    running, caller = threading.Lock(), ctypes.c_ulong(threading.get_ident())

    def watch() -> None:
        if not running.acquire(timeout=min(seconds, threading.TIMEOUT_MAX)):
            ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(_Overdue))

    running.acquire()
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        running.release()
        watcher.join()


def _summary(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".removesuffix(": ")


def _place(error: BaseException) -> str:
    """The innermost line in the solver's own file."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f", at {Path(own[-1].filename).name}:{own[-1].lineno}" if own else ""
