"""Workers that stay alive between runs, so that only the first call from Python waits for one to start."""

import atexit
import contextlib
import gc
import os
import threading
from collections import defaultdict
from importlib import import_module
from typing import Any, Self

from symcheck.workers import JobLost, Worker, core_count


def _call(name: str, *args: Any) -> Any:
    """Jobs go by name, which spares the parent the import of the prover and the evaluator."""
    return getattr(import_module("symcheck.checking.jobs"), name)(*args)


def prepare() -> None:
    gc.disable()  # imports make many objects and no garbage
    _call("prepare")
    gc.freeze()
    gc.set_threshold(10_000, 200, 20)  # young objects are quick to go through while they are in the processor's cache
    gc.enable()


class Hand:
    """A worker, and the lemmas that it has checked. After a `with` it is idle again; Ctrl-C or an error kills it."""

    def __init__(self) -> None:
        self.worker = Worker(prepare)
        self.serving: object = None
        self.learnt: set[int] = set()
        self._busy = threading.Lock()

    def run(self, name: str, *args: Any, seconds: float | None = None) -> Any:
        with self._busy:
            try:
                return self.worker.run(_call, name, *args, seconds=seconds)
            except JobLost:
                self.serving = None
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        if error:
            self.worker.close()
        else:
            _idle[os.getpid()].append(self)


# By process, as a child that the user forks must not talk to its parent's workers.
_idle: dict[int, list[Hand]] = defaultdict(list)


def warm_up() -> None:
    """Start a worker now, while the caller is still reading its input."""

    def start(hand: Hand) -> None:
        with contextlib.suppress(Exception):  # the first job will meet the same fault, and report it
            hand.run("forget")

    if not (idle := _idle[os.getpid()]):
        idle.append(Hand())
        with contextlib.suppress(OSError):  # in a thread, the launch would wait for the caller's imports
            idle[-1].worker.launch()
        threading.Thread(target=start, args=(idle[-1],), daemon=True).start()


def hands_for(jobs: int) -> list[Hand]:
    """One a core, the latest used first."""

    def taken() -> Hand:
        try:
            return _idle[os.getpid()].pop()
        except IndexError:
            return Hand()

    return [taken() for _ in range(min(core_count(), jobs))]


@atexit.register
def _dismiss() -> None:
    for hand in _idle.pop(os.getpid(), []):
        hand.worker.close()
