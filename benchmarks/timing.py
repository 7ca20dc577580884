"""Timers, and the row that every benchmark yields."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from unittest.mock import patch

SYMCHECK = (sys.executable, "-m", "symcheck")
clock = time.perf_counter  # or `processor_time`


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""


def processor_time() -> float:
    """Of this process and of all that it has waited for. Other work on the machine changes it less."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def time_of(job: Callable[[], object]) -> float:
    start = clock()
    job()
    return clock() - start


def best_times(*jobs: Callable[[], object], budget: float = 0.5) -> list[float]:
    """The least time of each, in as many rounds as fit in `budget` seconds a job. They take turns, to meet one load."""
    rounds = [list(map(time_of, jobs))]
    while sum(map(sum, rounds)) < budget * len(jobs) and len(rounds) < 200:
        rounds.append(list(map(time_of, jobs)))
    return [min(times) for times in zip(*rounds, strict=True)]


def best_time(job: Callable[[], object], budget: float = 0.5) -> float:
    return best_times(job, budget=budget)[0]


def run(*words: object, cwd: object = None) -> str:
    """The output of a whole process, which must end with one of symcheck's verdict codes."""
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, cwd=cwd)
    if done.returncode not in (0, 1, 3) or "Traceback" in done.stderr:
        raise RuntimeError(f"{words} failed: {done.stdout[-500:]}{done.stderr[-500:]}")
    return done.stdout


def command_time(*words: object, budget: float = 1.0, cwd: object = None) -> float:
    return best_time(lambda: run(*words, cwd=cwd), budget)


def timed_run(*words: object, cwd: object = None) -> tuple[float, str]:
    start = clock()
    output = run(*words, cwd=cwd)
    return clock() - start, output


@contextmanager
def empty_cache() -> Iterator[None]:
    """No other rows use one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, SYMCHECK_NO_CACHE="", SYMCHECK_CACHE_DIR=folder),
    ):
        yield
