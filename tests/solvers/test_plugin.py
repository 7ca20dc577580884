import json
import os
import subprocess
import sys

import symcheck

TESTS = """
import os
import numpy as np
import symcheck

def solve(A):
    return np.linalg.eigvalsh(A) * (1 + float(os.environ["ULPS"]) * 2.0**-52) + (len(A) == 4)

test_solve = symcheck.solver_tests(solve, "eigvalsh", only="random-n[1-4]", accept="random-n4", baseline="solve.json")
"""

test_our_jacobi_method = symcheck.solver_tests("symcheck:jacobi", "eigh", relative=True, only="*-n33")
test_our_power_method = symcheck.solver_tests("symcheck:power", "dominant", only="close-*")


def test_a_baseline_is_recorded_under_xdist_and_then_held_to(tmp_path):
    (tmp_path / "checks").mkdir()
    (tmp_path / "checks/test_it.py").write_text(TESTS)
    baseline = tmp_path / "checks/solve.json"

    def pytest(ulps, *words):
        environment = os.environ | {"ULPS": str(ulps)}
        command = [sys.executable, "-m", "pytest", "--import-mode=importlib", *words]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout

    assert "no such baseline" in pytest(0, "-x") and not baseline.exists()
    assert "3 passed, 1 xfailed" in pytest(0, "-n", "2", "--symcheck-update-baselines")
    recorded = json.loads(baseline.read_text())
    assert list(recorded["cases"]) == [f"random-n{n}" for n in range(1, 5)]
    worse = pytest(50)
    assert "FAILED checks/test_it.py::test_solve[random-n1]" in worse and "values ratio rose" in worse
    assert json.loads(baseline.read_text()) == recorded
    assert "1 passed" in pytest(50, "--symcheck-update-baselines", "-k", "n1")
    updated = json.loads(baseline.read_text())["cases"]
    assert [name for name in recorded["cases"] if updated[name] != recorded["cases"][name]] == ["random-n1"]


def test_the_plugin_loads_nothing_heavy():
    script = "import sys, pytest; old = set(sys.modules); import symcheck.pytest_plugin; print(*set(sys.modules) - old)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert set(loaded.split()) == {"symcheck", "symcheck.pytest_plugin"}
