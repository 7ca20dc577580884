"""The author's loop: claims through the command line, Python and pytest beside SymPy's simplifiers, and the cache."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks import timing
from benchmarks.timing import SYMCHECK, Row, best_times, run, time_of

LABELLED = Path(__file__).parents[1] / "tests" / "data" / "claims"
CHAPTER = Path(__file__).with_name("chapter.md")
IN_PYTHON = "import sys, symcheck; assert all(claim.verdict == 'proved' for claim in symcheck.check(sys.argv[1]))"
SIMPLIFIER = """
from sympy import MatrixSymbol, Symbol, Trace, simplify
n = Symbol("n", integer=True, positive=True)
A, B, C = (MatrixSymbol(name, n, n) for name in "ABC")
def decided(left, right):
    gap = left - right
    rotated = lambda gap: gap.replace(Trace, lambda inner: Trace(inner)._normalize())
    for step in (lambda gap: gap.doit(), lambda gap: gap.expand().doit(), rotated, simplify):
        gap = step(gap)
        if gap == 0 or getattr(gap, "is_ZeroMatrix", False):
            return True
    return False
"""
# In the claim language, LaTeX and SymPy: kinds of identity that SymPy has rules for. It checks no proof of them.
FORMS = (
    (
        "({0} + {1})' {2} = {0}' {2} + {1}' {2}",
        r"({0} + {1})^T {2} = {0}^T {2} + {1}^T {2}",
        "({0}+{1}).T*{2}, {0}.T*{2}+{1}.T*{2}",
    ),
    (
        "tr({0} {1} {2}) = tr({2} {0} {1})",
        r"\tr({0} {1} {2}) = \tr({2} {0} {1})",
        "Trace({0}*{1}*{2}), Trace({2}*{0}*{1})",
    ),
    ("({0} {1})^-1 {0} = {1}^-1", r"({0} {1})^{{-1}} {0} = {1}^{{-1}}", "({0}*{1}).I*{0}, {1}.I"),
)


def identities(count: int) -> list[list[str]]:
    """Varied, so that no cache answers for either side."""
    draw = random.Random(count)
    rows = []
    for position in range(count):
        words = [draw.choices("ABC", k=draw.randint(1, 4)) for _ in range(3)]
        forms = zip(FORMS[position % len(FORMS)], "  *", strict=True)
        rows.append([form.format(*(f"({times.join(word)})" for word in words)) for form, times in forms])
    return rows


def measure() -> Iterator[Row]:
    ours = partial(run, *SYMCHECK, "prove", "tr(A B) = tr(B A)", "--let", "A, B : matrix n x n")
    theirs = partial(run, sys.executable, "-c", SIMPLIFIER + "assert decided(Trace(A*B), Trace(B*A))")
    seconds, peer = best_times(ours, theirs, budget=2)
    yield Row("`symcheck prove`, whole process", seconds, "SymPy", peer, "2.5 x")
    with tempfile.TemporaryDirectory() as folder:
        for count in (500, 5000):
            yield from many_claims(count, Path(folder))
        yield from labelled_claims()
        yield from edited_chapter(Path(folder, CHAPTER.name))


def many_claims(count: int, folder: Path) -> Iterator[Row]:
    rows, declaration = identities(count), "let A, B, C : matrix n x n"
    claims, document, script = folder / "many.claims", folder / "many.tex", folder / "many.py"
    claims.write_text("\n".join([declaration, *(f"claim {row[0]}" for row in rows)]))
    preamble = ["\\DeclareMathOperator{\\tr}{tr}", f"% symcheck: {declaration}"]
    document.write_text("\n".join([*preamble, *(f"\\[ {row[1]} \\]" for row in rows)]))
    script.write_text(SIMPLIFIER + "\n".join(f"decided({row[2]})" for row in rows))

    def timed(*words: object, shows: str = "") -> float:
        seconds, output = timed_run(*words, cwd=folder)
        assert shows in output, output[-500:]
        return seconds

    peer = timed(sys.executable, script)
    for kind, path in (("claims", claims), ("displays", document)):
        seconds = timed(*SYMCHECK, "check", path, shows=f"{count} proved")
        yield Row(f"`symcheck check`, {count:,} {kind}", seconds, "SymPy", peer, "3 x")
    yield Row(
        f"`symcheck.check`, {count:,} claims", timed(sys.executable, "-c", IN_PYTHON, claims), "SymPy", peer, "3 x"
    )
    seconds = timed(sys.executable, "-m", "pytest", "-q", claims, shows=f"{count} passed")
    yield Row(f"pytest, {count:,} claims, one at a time", seconds, "SymPy", peer)


def labelled_claims() -> Iterator[Row]:
    with empty_cache():
        (first, report), (second, _) = (timed_run(*SYMCHECK, "check", LABELLED, "--format", "json") for _ in range(2))
    times = [claim["seconds"] for claim in json.loads(report)["claims"]]
    yield Row(f"the median of the {len(times)} labelled claims", statistics.median(times), target="8 ms")
    yield Row("all of them, with repairs, checked again", second, "the first check", first, "10 x")


def edited_chapter(page: Path) -> Iterator[Row]:
    """Each edit turns another plus sign into a minus, which mostly makes a slip."""
    text = CHAPTER.read_text(encoding="utf-8")
    signs = [at for at, character in enumerate(text) if character == "+"]
    edits = [f"{text[:at]}-{text[at + 1 :]}" for at in signs[1 :: len(signs) // 10]]

    def after_saving(version: str, wait: Callable[[], object]) -> float:
        page.write_text(version, encoding="utf-8")
        return time_of(wait)

    check = partial(run, *SYMCHECK, "check", page)
    with empty_cache():
        first, second = after_saving(text, check), time_of(check)
        yield Row(
            f"a chapter of {text.count('$$') // 2} displays, checked again", second, "the first check", first, "10 x"
        )
        seconds = statistics.median(after_saving(edit, check) for edit in edits[::2])
        yield Row("the chapter after one formula is edited", seconds, "the first check", first, "1 s")
        if timing.clock is time.perf_counter:  # the processor time of a process is known only when it has ended
            with watching(page) as next_report:
                seconds = statistics.median(after_saving(edit, next_report) for edit in edits[1::2])
            yield Row("the same with `--watch`, from the save", seconds, "the first check", first, "1 s")


def timed_run(*words: object, cwd: object = None) -> tuple[float, str]:
    start = timing.clock()
    output = run(*words, cwd=cwd)
    return timing.clock() - start, output


@contextmanager
def empty_cache() -> Iterator[None]:
    """No other rows use one."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, SYMCHECK_NO_CACHE="", SYMCHECK_CACHE_DIR=folder),
    ):
        yield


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
