"""Testing a solver: whole runs of the command and of pytest, beside the same judgement by other exact references."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import flint
import numpy as np

import symcheck
from benchmarks.timing import Row, best_time, command_time
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.options import Options

SOLVER = (sys.executable, "-m", "symcheck", "solver")
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
LAPACK = [
    ("numpy.linalg:eigh", "eigh"),
    ("numpy.linalg:svd", "svd"),
    ("numpy.linalg:eig", "eig"),
    ("numpy.linalg:eigh", "eigh", "--dtype", "complex128"),
    ("numpy.linalg:svd", "svd", "--dtype", "complex128"),
    ("scipy.linalg:eigh", "eigh", "--generalised"),
    ("scipy.linalg:eigh", "eigh", "--truncated"),
    ("tests/solvers/labelled_further.py:svdk_sliced", "svd", "--truncated"),
    ("tests/solvers/labelled_further.py:pcak_svd", "pca", "--truncated"),
]
FILES = {
    "hanging.py": "import time\ndef spins(A):\n    while True: pass\ndef sleeps(A):\n    time.sleep(1e6)\n",
    "test_gallery.py": "import numpy, symcheck\ntest_eigh = symcheck.solver_tests(numpy.linalg.eigh, 'eigh')\n",
    "test_other.py": "def test_other():\n    pass\n",
}


def arb_values(matrix: np.ndarray) -> object:
    """Arb's approximate QR, since its rigorous mode refuses many of the gallery's clusters."""
    with flint.ctx.workprec(80):
        return flint.acb_mat(matrix.tolist()).eig(algorithm="approx")


def measure() -> Iterator[Row]:
    cases = cases_for(Options("eigh"))
    for target, kind, *words in LAPACK:
        work = f"`symcheck solver {' '.join([target, '--kind', kind, *words])}`"
        yield Row(work, command_time(*SOLVER, target, "--kind", kind, *words), target="10 s")
    yield Row(
        "`symcheck solver sklearn.decomposition:PCA`, failure shrunk",
        command_time(*SOLVER, "sklearn.decomposition:PCA", "--kind", "pca"),
    )
    small = [case.problem.A for case in cases if case.problem.size <= 65 and np.isfinite(case.problem.A).all()]
    yield Row(
        f"`check_solver` on the {len(small)} cases to n = 65, one worker",
        best_time(lambda: symcheck.check_solver(np.linalg.eigh, "eigh", max_size=65, jobs=1)),
        "their eigenvalues alone, uncertified, by Arb",
        best_time(lambda: [arb_values(matrix) for matrix in small]),
    )
    random = np.random.default_rng(0)
    more = [half + half.T for half in random.standard_normal((9 * len(cases), 10, 10))]
    yield Row(
        f"`check_solver` on {10 * len(cases):,} cases",
        best_time(lambda: symcheck.check_solver(np.linalg.eigh, "eigh", matrices=more)),
    )
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        yield Row(f"pytest, {len(cases)} tests of one solver", command_time(*PYTEST, "test_gallery.py", cwd=folder))
        yield Row(
            "pytest on a project that does not use symcheck",
            command_time(*PYTEST, "test_other.py", cwd=folder, budget=3),
            "without the plugin",
            command_time(*PYTEST, "test_other.py", "-p", "no:symcheck", cwd=folder, budget=3),
            "no slower",
        )
        for name in ("spins", "sleeps"):
            seconds = command_time(*SOLVER, f"hanging.py:{name}", "--kind", "eigh", cwd=folder)
            yield Row(f"a solver that {name} on every case", seconds, target="45 s")
