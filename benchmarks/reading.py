"""Reading claim files and documents, without checking them. The times are CPU times."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import Row
from symcheck.elaboration.sources import read_source
from symcheck.terms.claims import Claim

LETS = ("let X : matrix n x p", "let W : orthonormal matrix p x k")
MACROS = r"\newcommand{\T}{^{\top}} \newcommand{\norm}[1]{\left\lVert #1 \right\rVert}"
PROSE = "The error of the projection is the part of the variance that the components leave out. " * 4


def claim(k: int) -> str:
    return f"claim c{k}: {k} norm(X - X W W')^2 = {k} tr(X' X) - {k} tr(W' X' X W)\n"


def display(k: int) -> str:
    formula = rf"{k} \norm{{\mathbf{{X}} - XWW\T}}_F^2 = {k} \operatorname{{tr}}(X\T X) - {k} \norm{{XW}}_F^2"
    return f"{PROSE}\n$$\n{formula}\n$$\n"


def files(count: int) -> dict[str, str]:
    displays = [display(k) for k in range(count)]
    cells = [f"${MACROS}$\n" + "".join(f"<!-- symcheck: {let} -->\n" for let in LETS), *displays]
    notebook = {"cells": [{"cell_type": "markdown", "source": cell.splitlines(keepends=True)} for cell in cells]}
    return {
        ".claims": "".join([*(f"{let}\n" for let in LETS), *map(claim, range(count))]),
        ".tex": "".join([f"{MACROS}\n", *(f"% symcheck: {let}\n" for let in LETS), *displays]),
        ".md": "\n".join(cells),
        ".ipynb": json.dumps(notebook, indent=1),
    }


def read(path: Path, count: int) -> None:
    found = sum(isinstance(item, Claim) for section in read_source(path).sections for item in section.items)
    if found != count:
        raise RuntimeError(f"read {found} claims of {count} in {path.name}")


def cpu_times(jobs: list[Callable[[], object]], rounds: int) -> list[float]:
    """The least CPU time of each job. They take turns, so that a busy machine slows them alike."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds):
        for job, own in zip(jobs, times, strict=True):
            start = time.process_time()
            job()
            own.append(time.process_time() - start)
    return [min(own) for own in times]


def measure() -> Iterator[Row]:
    from pylatexenc.latexwalker import LatexWalker

    with tempfile.TemporaryDirectory() as folder:
        for count, rounds in ((500, 7), (5000, 2)):
            for suffix, text in files(count).items():
                path = Path(folder, "notes" + suffix)
                path.write_text(text, encoding="utf-8")
                work, job = f"read {count:,} claims from {suffix}", partial(read, path, count)
                if suffix == ".tex":
                    seconds, walk = cpu_times([job, LatexWalker(text).get_latex_nodes], rounds)
                    yield Row(work, seconds, "pylatexenc (nodes only)", walk, "2 x")
                else:
                    yield Row(work, cpu_times([job], rounds)[0])
