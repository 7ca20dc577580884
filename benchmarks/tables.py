"""`symcheck pca` on large CSV files, beside pandas and NumPy, which round where symcheck does not."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.timing import SYMCHECK, Row, command_time

READ = "import sys, numpy as np, pandas; X = pandas.read_csv(sys.argv[1]).to_numpy(); "
PEERS = {"np.cov": "np.cov(X, rowvar=False)", "np.linalg.svd": "np.linalg.svd(X - X.mean(axis=0), full_matrices=False)"}
FORMS = {"3 decimals": "%.3f", "17 digits": "%.17g"}
CASES = [
    (100_000, 20, "3 decimals", "np.cov"),
    (100_000, 20, "17 digits", "np.cov"),
    (1_000_000, 20, "3 decimals", "np.cov"),
    (100, 20_000, "17 digits", "np.linalg.svd"),
]


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows, columns, form, peer in CASES:
            table = random.standard_normal((rows, columns)) * random.uniform(1, 30, columns)
            np.savetxt(path, table, FORMS[form], ",", header=",".join(f"x{j}" for j in range(columns)), comments="")
            yield Row(
                f"`symcheck pca`, CSV of {rows:,} x {columns:,}, {form}",
                command_time(*SYMCHECK, "pca", path),
                f"`pandas.read_csv` + `{peer}`",
                command_time(sys.executable, "-c", READ + PEERS[peer], path),
                "0.33 x",
            )
        page = Path(folder, "report.html")
        yield Row("`symcheck pca galton -o report.html`", command_time(*SYMCHECK, "pca", "galton", "-o", page))
