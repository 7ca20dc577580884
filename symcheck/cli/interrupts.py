"""Ctrl-C that always ends the command."""

import _thread
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_lost_interrupt() -> Iterator[None]:
    """Python drops a KeyboardInterrupt that strikes in a finaliser, and one runs whenever a term is freed."""
    usual = sys.unraisablehook
    repeats: list[threading.Timer] = []

    def hook(dropped: "sys.UnraisableHookArgs") -> None:
        if dropped.exc_type is not KeyboardInterrupt:
            usual(dropped)
            return
        repeats.append(threading.Timer(0.05, _thread.interrupt_main))  # at once, it would strike in this hook
        repeats[-1].start()

    sys.unraisablehook = hook
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for repeat in repeats:
            repeat.cancel()
        if repeats:
            raise KeyboardInterrupt
