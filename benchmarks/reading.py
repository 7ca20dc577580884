"""Reading a document, without checking it."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pylatexenc.latexwalker import LatexWalker

from benchmarks.timing import Row, best_times
from symcheck.elaboration.sources import read_source
from symcheck.terms.claims import Claim

LETS = ("let X : matrix n x p", "let W : orthonormal matrix p x k")
MACROS = r"\newcommand{\T}{^{\top}} \newcommand{\norm}[1]{\left\lVert #1 \right\rVert}"
PROSE = "The error of the projection is the part of the variance that the components leave out. " * 4


def display(k: int) -> str:
    formula = rf"{k} \norm{{\mathbf{{X}} - XWW\T}}_F^2 = {k} \operatorname{{tr}}(X\T X) - {k} \norm{{XW}}_F^2"
    return f"{PROSE}\n$$\n{formula}\n$$\n"


def read(path: Path, count: int) -> None:
    found = sum(isinstance(item, Claim) for section in read_source(path).sections for item in section.items)
    if found != count:
        raise RuntimeError(f"read {found} claims of {count} in {path.name}")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for count in (500, 5000):
            text = "".join([f"{MACROS}\n", *(f"% symcheck: {let}\n" for let in LETS), *map(display, range(count))])
            (path := Path(folder, "notes.tex")).write_text(text, encoding="utf-8")
            seconds, peer = best_times(partial(read, path, count), LatexWalker(text).get_latex_nodes, budget=1)
            yield Row(f"{count:,} displays of LaTeX into claims", seconds, "pylatexenc", peer, "2 x")
