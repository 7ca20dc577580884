"""Interrupting a Python loop that overruns. That shows where it is stuck, and spares a new process."""

import ctypes
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

POLL_SECONDS = 0.05

_lock = threading.Lock()
_deadlines: dict[int, float] = {}  # of each thread that is being watched


class Overdue(BaseException):
    pass


@contextmanager
def interrupted_after(seconds: float) -> Iterator[None]:
    _start_watching()
    thread = threading.get_ident()
    _deadlines[thread] = time.monotonic() + seconds
    try:
        yield
    finally:
        with _lock:
            _deadlines.pop(thread, None)


@cache  # one thread for all calls, since starting one costs more than a small problem does
def _start_watching() -> None:
    threading.Thread(target=_watch, daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(POLL_SECONDS)
        with _lock:
            for thread, deadline in list(_deadlines.items()):
                if time.monotonic() > deadline:
                    del _deadlines[thread]
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))
