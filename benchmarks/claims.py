"""Claims through the command line, Python and pytest, beside SymPy's simplifiers."""

import json
import random
import statistics
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import SYMCHECK, Row, best_times, empty_cache, run, timed_run

LABELLED = Path(__file__).parents[1] / "tests" / "data" / "claims"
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
    yield Row(f"pytest, {count:,} claims", seconds, "SymPy", peer)


def labelled_claims() -> Iterator[Row]:
    with empty_cache():
        (first, report), (second, _) = (timed_run(*SYMCHECK, "check", LABELLED, "--format", "json") for _ in range(2))
    times = [claim["seconds"] for claim in json.loads(report)["claims"]]
    yield Row(f"the {len(times)} labelled claims of `tests/data/claims`, with repairs", first)
    yield Row("the median of these, by the clock", statistics.median(times), target="8 ms")
    yield Row("all of them again, from the cache", second, "the first check", first, "10 x")
