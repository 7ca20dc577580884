import compileall
import gc
import os
from pathlib import Path

import pytest

# Files of claims under data/ are inputs of tests, not tests.
collect_ignore_glob = ["data", "*/data"]

# As pyproject.toml does in this process: an internal error fails the test, also in the commands that it starts.
os.environ["PYTHONWARNINGS"] = "error:internal error"

# Every search is made afresh, except in the tests of the cache.
os.environ["SYMCHECK_NO_CACHE"] = "1"

# The tests already fill the cores, and the idle threads of BLAS would spin beside them.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ["PYTHON_CPU_COUNT"] = "1"  # a second worker would only cost its start; the tests of workers ask for more

# Hundreds of tests start a process. Where Python is told to write no bytecode, each would compile the package anew.
compileall.compile_dir(Path(__file__).parents[1] / "symcheck", quiet=1)

# With SciPy, SymPy and thousands of tests in memory, each full collection is slow.
gc.set_threshold(10_000, 200, 100)


@pytest.fixture(scope="session", autouse=True)
def plain_inner_pytest():
    """Where a test starts pytest, that would load each plugin in the environment, and rewrite its asserts."""
    os.environ["PYTEST_ADDOPTS"] = "-p no:hypothesispytest -p no:anyio --assert=plain"
