"""`symcheck pca` on large CSV files and arrays, beside pandas and NumPy, which round where symcheck does not."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import symcheck
from benchmarks.timing import Row, best_time, command_time

PEER = "import sys, numpy, pandas; numpy.cov(pandas.read_csv(sys.argv[1]).to_numpy(), rowvar=False)"
WIDE_PEER = (
    "import sys, numpy, pandas; X = pandas.read_csv(sys.argv[1]).to_numpy(); "
    "numpy.linalg.svd(X - X.mean(axis=0), full_matrices=False)"
)
FORMS = {"3 decimals": "%.3f", "17 digits": "%.17g"}


def measure() -> Iterator[Row]:
    random = np.random.default_rng(0)
    table = random.standard_normal((1_000_000, 20)) * random.uniform(1, 30, 20)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for rows in (100_000, 1_000_000):
            for name, form in FORMS.items():
                np.savetxt(path, table[:rows], form, ",", header=",".join(f"x{j}" for j in range(20)), comments="")
                yield Row(
                    f"`symcheck pca`, CSV of {rows:,} x 20, {name}",
                    command_time(sys.executable, "-m", "symcheck", "pca", path, budget=3),
                    "`pandas.read_csv` + `np.cov`",
                    command_time(sys.executable, "-c", PEER, path, budget=3),
                    "at most 3 x the time" if rows == 1_000_000 else "",
                )
        wide = table.reshape(-1, 20_000)[:100]
        for name, form in FORMS.items():
            np.savetxt(path, wide, form, ",", header=",".join(f"x{j}" for j in range(20_000)), comments="")
            peer = command_time(sys.executable, "-c", WIDE_PEER, path, budget=3)
            for options in ([], ["--format", "json"], ["--correlation"]):
                yield Row(
                    f"`{' '.join(['symcheck pca', *options])}`, CSV of 100 x 20,000, {name}",
                    command_time(sys.executable, "-m", "symcheck", "pca", path, *options, budget=3),
                    "`pandas.read_csv` + `np.linalg.svd`",
                    peer,
                    "at most 3 x the time",
                )
        yield Row("`symcheck pca galton`", command_time(sys.executable, "-m", "symcheck", "pca", "galton"))
        page = Path(folder, "report.html")
        yield Row(
            "the same with `-o report.html`",
            command_time(sys.executable, "-m", "symcheck", "pca", "galton", "-o", page),
        )
    for rows in (100_000, 1_000_000):
        yield Row(f"`symcheck.pca`, array of {rows:,} x 20", best_time(lambda rows=rows: symcheck.pca(table[:rows])))
