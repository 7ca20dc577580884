"""The demo, and `symcheck derive` in each format."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import symcheck
from benchmarks.timing import Row, best_time, command_time
from symcheck.api.demonstration import shipped_derivations
from symcheck.elaboration.statements import read_statement
from symcheck.report.notation.formulas import to_latex

SYMCHECK = (sys.executable, "-m", "symcheck")
SECTION = """section s{number} "Projection {number}"
let a : vector n
let v : unit vector n
claim split "Pythagoras": norm(a - v v' a)^2 + {number}
    = a' a - 2 (v' a)^2 + (v' a)^2 (v' v) + {number}   because "expand"
    = a' a - (v' a)^2 + {number}                       because "`v' v = 1`"
claim cyclic: tr(a v' v a') = a' a
"""


def measure() -> Iterator[Row]:
    suffixes = [".tex", ".html", ".md", *[".pdf"] * bool(shutil.which("pdflatex"))]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield Row("`symcheck demo`", command_time(*SYMCHECK, "demo", cwd=folder), target="10 s")
        seconds = command_time(*SYMCHECK, "derive", shipped_derivations(), "-o", folder / "out.tex")
        yield Row("`symcheck derive derivations -o out.tex`", seconds)
        for claims in (50, 500):
            source = folder / "handout.claims"
            source.write_text("".join(SECTION.format(number=number) for number in range(claims // 2)))
            seconds = command_time(*SYMCHECK, "derive", source, "-o", folder / "out.tex")
            yield Row(f"`symcheck derive`, {claims} claims, half of them without steps", seconds)
            derivations = symcheck.derive(source)
            for suffix in suffixes:
                seconds = best_time(lambda: derivations.save(folder / f"out{suffix}"))  # noqa: B023
                yield Row(f"writing {claims} checked claims as {suffix}", seconds)
    yield _printer()


def _printer() -> Row:
    from sympy import Eq, MatrixSymbol, Symbol, latex

    source = read_statement("(A + U C V)^-1 = A^-1 - A^-1 U (C^-1 + V A^-1 U)^-1 V A^-1", ["A, U, C, V : matrix n x n"])
    term = source.sections[0].items[-1].statement
    A, U, C, V = (MatrixSymbol(name, Symbol("n"), Symbol("n")) for name in "AUCV")
    relation = Eq((A + U * C * V).I, A.I - A.I * U * (C.I + V * A.I * U).I * V * A.I, evaluate=False)
    return Row(
        "Woodbury's identity as LaTeX",
        best_time(lambda: to_latex(term)),
        "`sympy.latex`",
        best_time(lambda: latex(relation)),
    )
