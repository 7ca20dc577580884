"""Workers that stay alive between runs, so that only the first call from Python waits for one to start."""

import atexit
import contextlib
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from symcheck.workers import JobLost, Worker


def _call(name: str, *args: Any) -> Any:
    """Jobs go by name, which spares the parent the import of the prover and the evaluator."""
    return getattr(import_module("symcheck.checking.jobs"), name)(*args)


def _prepare() -> None:
    _call("prepare")


class Hand:
    """A worker, and what it has been told."""

    def __init__(self) -> None:
        self.worker = Worker(_prepare)
        self.loaded: object = None
        self.learnt: set[int] = set()
        self._busy = threading.Lock()

    def run(self, name: str, *args: Any, seconds: float | None = None) -> Any:
        with self._busy:
            try:
                return self.worker.run(_call, name, *args, seconds=seconds)
            except JobLost:
                self.loaded = None
                raise


# By process, as a child that the user forks must not talk to its parent's workers.
_idle: dict[int, list[Hand]] = defaultdict(list)


def warm_up() -> None:
    """Start a worker now, while the caller is still reading its input."""

    def start(hand: Hand) -> None:
        with contextlib.suppress(Exception):  # the first job will meet the same fault, and report it
            hand.run("load", ())

    if not (idle := _idle[os.getpid()]):
        idle.append(Hand())
        threading.Thread(target=start, args=(idle[-1],), daemon=True).start()


@contextlib.contextmanager
def borrowed(count: int) -> Iterator[list[Hand]]:
    """An exception, such as Ctrl-C, kills them."""
    hands = []
    for _ in range(count):
        try:
            hands.append(_idle[os.getpid()].pop())
        except IndexError:
            hands.append(Hand())
    try:
        yield hands
    except BaseException:
        for hand in hands:
            hand.worker.close()
        raise
    _idle[os.getpid()] += reversed(hands)


@atexit.register
def _dismiss() -> None:
    for hand in _idle.pop(os.getpid(), []):
        hand.worker.close()
