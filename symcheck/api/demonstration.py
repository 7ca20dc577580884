"""The parts of `symcheck demo`, which run on what the package ships."""

import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from symcheck.errors import InputError
from symcheck.terms.claims import Source

if TYPE_CHECKING:
    from symcheck.api.analysis import PCAReport
    from symcheck.api.derivations import Derivations

TITLE = "The linear algebra of principal components"
GALTON_DIGITS = 14
TOLERANCE = 1e-13  # of the largest eigenvalue
_SECONDS = 30.0  # a step; generous, so that a slow or busy computer gets the same verdicts
_OUR_SOLVERS = ("power", "jacobi")


def shipped_derivations() -> Path:
    """A wheel has them inside the package, and a checkout beside it."""
    package = Path(__file__).resolve().parents[1]
    for folder in (package / "derivations", package.parent / "derivations"):
        if (folder / "second_proofs").is_dir():
            return folder
    raise InputError("this installation lacks its derivations; install symcheck again", str(package))


def proved(sources: Sequence[Source], folder: Path) -> tuple["Derivations", int]:
    """The derivations, and how many of their claims the kernel accepted from the saved certificates.

    The search for all the proofs would take longer than the rest of the demo together.
    """
    from symcheck.api.derivations import Derivations
    from symcheck.checking.stored_proofs import check_with_stored
    from symcheck.explain.proofs import Handout

    results, replayed = check_with_stored(sources, folder / "certificates.json", _SECONDS)
    return Derivations(sources, results, Handout(), TITLE), replayed


@dataclass(frozen=True)
class SecondProofs:
    held: int
    fault: str  # empty if all held


@contextmanager
def second_proofs(folder: Path) -> Iterator[Callable[[], SecondProofs]]:
    """Start them in a process of their own, which never loads symcheck. Gives a function that waits for them."""
    command = [sys.executable, "-B", str(folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, errors="replace") as run:

        def outcome() -> SecondProofs:
            said, complained = run.communicate()
            held = said.count("holds: ")
            last_words = complained.strip().rpartition("\n")[2] or f"they ended with exit code {run.returncode}"
            return SecondProofs(held, last_words if run.returncode or not held else "")

        try:
            yield outcome
        finally:
            run.kill()


def cross_validations() -> dict[str, tuple["PCAReport", bool]]:
    """For each table: its analysis, and whether our solvers were as accurate as promised."""
    from symcheck.api.analysis import pca
    from symcheck.numeric.principal_components import random_table

    def agrees(report: "PCAReport", digits: int) -> bool:
        ours = [solver for solver in report.validation.solvers if solver.name in _OUR_SOLVERS]
        pairs = [pair for solver in ours for pair in solver.pairs]
        accurate = all(pair.error <= TOLERANCE and (pair.digits or 0) >= digits for pair in pairs)
        return accurate and all(solver.converged for solver in ours)

    galton, random = pca("galton", ddof=0), pca(random_table(500, 6, seed=0))
    return {
        "Galton's heights": (galton, agrees(galton, GALTON_DIGITS)),
        "Random normal data, seed 0": (random, agrees(random, 0)),
    }
