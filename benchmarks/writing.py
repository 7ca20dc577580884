"""The author's loop on a page with no annotation: the first check, the second, and those after an edit."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from benchmarks import timing
from benchmarks.timing import SYMCHECK, Row, empty_cache, run, time_of

CHAPTER = Path(__file__).with_name("chapter.md")
FORMULA, TOKEN = re.compile(r"\$+[^$]+\$+"), re.compile(r"\\[a-zA-Z]+(\{[a-z]{2,}\})?|.")
RINGS = ("ABCGHMQSUVWXYZ", "abcruvwxyz")  # matrices and vectors


def book(chapters: int) -> str:
    """Copies of the chapter, each with its letters exchanged, so that the cache of one does not answer for another."""
    text = CHAPTER.read_text(encoding="utf-8")

    def copy(turns: int) -> str:
        others = {old: ring[(at + turns) % len(ring)] for ring in RINGS for at, old in enumerate(ring)}
        exchanged = partial(TOKEN.sub, lambda token: others.get(token[0], token[0]))
        return FORMULA.sub(lambda formula: exchanged(formula[0]), text)

    return "\n".join(map(copy, range(chapters)))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield from edited(Path(folder, "chapter.md"), CHAPTER.read_text(encoding="utf-8"), "a chapter", "1 s")
        yield from edited(Path(folder, "book.md"), book(10), "a book")


def edited(page: Path, text: str, what: str, target: str = "") -> Iterator[Row]:
    """Each edit turns another plus sign into a minus, which mostly makes a slip."""
    signs = [at for at, character in enumerate(text) if character == "+"]
    edits = [f"{text[:at]}-{text[at + 1 :]}" for at in signs[1 :: len(signs) // 6]][:6]

    def after_saving(version: str, wait: Callable[[], object]) -> float:
        page.write_text(version, encoding="utf-8")
        return time_of(wait)

    check = partial(run, *SYMCHECK, "check", page)
    with empty_cache():
        first, second = after_saving(text, check), time_of(check)
        yield Row(f"{what} of {text.count('$$') // 2} displays, unchanged", second, "the first check", first, "10 x")
        seconds = statistics.median(after_saving(edit, check) for edit in edits[::2])
        yield Row("after one formula is edited", seconds, "the first check", first, target)
        if timing.clock is time.perf_counter:  # the processor time of a process is known only when it has ended
            with watching(page) as next_report:
                seconds = statistics.median(after_saving(edit, next_report) for edit in edits[1::2])
            yield Row("the same with `--watch`, from the save", seconds, "the first check", first, target)


@contextmanager
def watching(page: Path) -> Iterator[Callable[[], object]]:
    """Gives a function that waits for the next report."""
    words = [*SYMCHECK, "check", "--watch", page]
    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            next_report = partial(next, (line for line in process.stderr if "watching" in line))
            next_report()
            yield next_report
        finally:
            process.kill()
