"""Timers, and the row that every benchmark yields."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    work: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    target: str = ""


def best_time(job: Callable[[], object], budget: float = 1.0) -> float:
    """The least wall time of as many runs as fit in `budget` seconds, and of one at least."""
    times: list[float] = []
    while sum(times) < budget and len(times) < 200:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def command_time(*words: object, budget: float = 1.0, cwd: object = None) -> float:
    """The time of a whole process, which must end with one of symcheck's verdict codes."""

    def run() -> None:
        done = subprocess.run([str(word) for word in words], capture_output=True, text=True, cwd=cwd)
        if done.returncode not in (0, 1, 3) or "Traceback" in done.stderr:
            raise RuntimeError(f"{words} failed: {done.stdout[-500:]}{done.stderr[-500:]}")

    return best_time(run, budget)
