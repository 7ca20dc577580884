"""Testing a solver on its kind's whole gallery: whole runs of the command and of pytest."""

import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.timing import SYMCHECK, Row, best_times, command_time, run

PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
SOLVERS = [
    "numpy.linalg:eigh --kind eigh",
    "numpy.linalg:svd --kind svd --dtype complex128",
    "scipy.linalg:eigh --kind eigh --truncated",
    "sklearn.decomposition:PCA --kind pca",
]
FILES = {
    "test_gallery.py": "import numpy, symcheck\ntest_eigh = symcheck.solver_tests(numpy.linalg.eigh, 'eigh')\n",
    "test_other.py": "def test_other():\n    pass\n",
}


def measure() -> Iterator[Row]:
    for words in SOLVERS:
        yield Row(f"`symcheck solver {words}`", command_time(*SYMCHECK, "solver", *words.split()), target="10 s")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        yield Row("pytest, the gallery for `eigh`", command_time(*PYTEST, "test_gallery.py", cwd=folder))
        other = partial(run, *PYTEST, "test_other.py", cwd=folder)
        seconds, peer = best_times(other, partial(other, "-p", "no:symcheck"), budget=1.5)
        yield Row("pytest on a project that does not use symcheck", seconds, "without the plugin", peer, "1 x")
