"""Checking claims through the command line, Python and pytest, beside SymPy's simplifiers."""

import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import symcheck
from benchmarks.timing import Row, best_time, command_time
from symcheck.checking.paths import read_paths
from symcheck.checking.runner import check_sources

SETS = Path(__file__).parents[1] / "tests" / "data" / "claims"
SYMCHECK = (sys.executable, "-m", "symcheck")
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
    words = ("prove", "tr(A B) = tr(B A)", "--let", "A, B : matrix n x n")
    peer = command_time(sys.executable, "-c", SIMPLIFIER + "assert decided(Trace(A*B), Trace(B*A))")
    yield Row("`symcheck prove`, whole process", command_time(*SYMCHECK, *words), "SymPy", peer, "2.5 x")
    yield from in_python()
    with tempfile.TemporaryDirectory() as folder:
        for count in (500, 5000):
            yield from of_size(count, Path(folder))
    start = time.perf_counter()
    results = check_sources(read_paths([SETS]))
    yield Row(f"the {len(results)} labelled claims, with repairs", time.perf_counter() - start, target="60 s")
    yield Row("the median of these", statistics.median(result.seconds for result in results), target="8 ms")
    yield from second_check("the labelled claims", SETS)


def second_check(work: str, path: Path) -> Iterator[Row]:
    """The only rows that use the cache."""
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, SYMCHECK_NO_CACHE="", SYMCHECK_CACHE_DIR=folder),
    ):
        first, second = (command_time(*SYMCHECK, "check", path, budget=1e-9) for _ in range(2))
    yield Row(f"`symcheck check` again, {work}", second, "the first time", first, "10 x")


def in_python() -> Iterator[Row]:
    names: dict[str, object] = {}
    exec(SIMPLIFIER, names)
    pairs = [eval(f"[{row[2]}]", names) for row in identities(100)]
    symcheck.prove("1 = 1")
    ours = best_time(lambda: [symcheck.prove(pair) for pair in pairs], budget=1e-9)
    names["pairs"] = pairs
    theirs = best_time(lambda: eval("[decided(*pair) for pair in pairs]", names), budget=1e-9)
    yield Row("`symcheck.prove` on SymPy expressions, a call", ours / 100, "SymPy", theirs / 100)


def of_size(count: int, folder: Path) -> Iterator[Row]:
    rows, declaration = identities(count), "let A, B, C : matrix n x n"
    claims, document, script = folder / "many.claims", folder / "many.tex", folder / "many.py"
    claims.write_text("\n".join([declaration, *(f"claim {row[0]}" for row in rows)]))
    preamble = ["\\DeclareMathOperator{\\tr}{tr}", f"% symcheck: {declaration}"]
    document.write_text("\n".join([*preamble, *(f"\\[ {row[1]} \\]" for row in rows)]))
    script.write_text(SIMPLIFIER + "\n".join(f"decided({row[2]})" for row in rows))
    peer, proofs = command_time(sys.executable, script), folder / f"proofs{count}.json"
    yield Row(f"`symcheck check`, {count} claims", command_time(*SYMCHECK, "check", claims), "SymPy", peer, "3 x")
    yield Row(f"`symcheck check`, {count} displays", command_time(*SYMCHECK, "check", document), "SymPy", peer, "3 x")
    yield from second_check(f"{count} claims", claims)
    yield Row(f"`symcheck.check`, {count} claims", best_time(lambda: symcheck.check(claims)), "SymPy", peer)
    yield Row(f"pytest, {count} claims", command_time(sys.executable, "-m", "pytest", "-q", claims, cwd=folder))
    command_time(*SYMCHECK, "check", claims, "--certificates", proofs, budget=1e-9)
    yield Row(f"`symcheck replay`, {count} claims", command_time(*SYMCHECK, "replay", proofs))
