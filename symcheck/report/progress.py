"""A progress bar that appears only on a terminal, and only once the work has proved long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

_PATIENCE = 0.7  # seconds


@contextmanager
def progress_bar(label: str = "checking") -> Iterator[Callable[[int, int | None], None]]:
    """Gives a function that takes how much is done, and the total if it is known."""
    latest: dict[str, Any] = {"completed": 0, "total": None}
    over = threading.Event()

    def show() -> None:
        if over.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = (label + " {task.completed:,}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            row = bar.add_task("", **latest)
            while not over.wait(0.1):
                bar.update(row, **latest)

    thread = threading.Thread(target=show, daemon=True)
    if sys.stderr.isatty():
        thread.start()
    try:
        yield lambda done, total: latest.update(completed=done, total=total)
    finally:
        over.set()
        if thread.is_alive():
            thread.join()
