"""Whole runs, in worker processes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main
from symcheck.files import is_sealed
from symcheck.solvers import runner, shrinking

FEW = ["--only", "random-n[1-9]"]
NUDGED = """import numpy as np
def solve(A, ulps=0):
    return np.linalg.eigvalsh(A) * (1 + ulps * 2.0**-52)
"""


def solver(*words):
    result = CliRunner().invoke(main, ["solver", *map(str, words)], catch_exceptions=False)
    return result.exit_code, result.output


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("nudged.py").write_text(NUDGED)
    return tmp_path


def test_numpy_passes_the_whole_gallery():
    code, output = solver("numpy.linalg:eigh", "--kind", "eigh", "--format", "json")
    report = json.loads(output)
    assert (code, report["verdict"], report["findings"]) == (0, "pass", [])
    assert report["counts"]["pass"] >= 300


def test_a_failure_comes_with_its_pattern_and_a_script(zoo_file, tmp_path, run_script):
    script = tmp_path / "bug.py"
    words = [f"{zoo_file}:single_above_32", "--kind", "eigh", "--only", "random-n*", "--max-size", 50]
    code, output = solver(*words, "--reproducer", script)
    assert code == 1 and "only when n > 32" in output and "randn(33, 33)" in output
    assert run_script(script.read_text()).stderr.endswith("AssertionError\n")


def test_a_reproducer_replaces_only_its_like_and_never_an_input(folder):
    assert nudged(1e9, "--reproducer", "bug.py")[0] == 1 and is_sealed(Path("bug.py"))
    Path("bug.py").write_text(edited := "# mine\n" + Path("bug.py").read_text())
    assert nudged(1e9, "--reproducer", "bug.py")[0] == 2 and Path("bug.py").read_text() == edited
    assert nudged(1e9, "--reproducer", "bug.py", "--force")[0] == 1 and Path("bug.py").read_text() != edited
    assert "one of the inputs" in nudged(1e9, "--reproducer", "nudged.py", "--force")[1]
    words = ["nudged:solve", "--kind", "eigvalsh", "--baseline", "nudged.py", "--update-baseline", "--force"]
    assert "one of the inputs" in solver(*words)[1] and Path("nudged.py").read_text() == NUDGED


@pytest.mark.parametrize(
    "name, fault, detail",
    [
        ("spins", "hang", "at zoo.py"),
        ("sleeps", "hang", "no answer within 0.3 s"),
        ("segfaults", "crash", "atal"),
        ("exits", "crash", "exit code 0"),
        ("quits", "exception", r"SystemExit: \x1b[2Jno"),
    ],
)
def test_the_run_goes_on(zoo_file, monkeypatch, name, fault, detail):
    monkeypatch.setattr("symcheck.solvers.findings.MAX_SHRUNK", 0)
    limit = 0.3 if fault == "hang" else None
    report = symcheck.check_solver(f"{zoo_file}:{name}", "eigh", only=["random-n3", "random-n4"], timeout=limit)
    assert [trial.fault for trial in report.trials] == [fault, None]
    assert not report and detail in str(report)


def test_endless_crashes_end_the_run(zoo_file, monkeypatch):
    monkeypatch.setattr(runner, "LOST_SECONDS", 0)
    monkeypatch.setattr(shrinking, "SHRINK_SECONDS", 0)
    report = symcheck.check_solver(f"{zoo_file}:exits", "eigh", only="random-n[1-9]")
    assert (report.verdict, report.counts) == ("fail", {"pass": 2, "fail": 1, "skipped": 6})


def test_a_slow_first_call_is_no_hang(zoo_file):
    assert symcheck.check_solver(f"{zoo_file}:compiles", "eigh", only="random-n[12]", timeout=0.5).verdict == "pass"


def test_a_truncated_complex_pair_from_files_with_its_baseline(folder):
    np.save("A.npy", [[2, 1j], [-1j, 3]])
    Path("B.csv").write_text("2,1\n1,2\n")
    words = ["scipy.linalg:eigh", "--kind", "eigh", "--generalised", "--dtype", "complex128", "--matrix", "A.npy,B.csv"]
    words += ["--only", "file-*", "--baseline", "b.json"]
    assert solver(*words, "--truncated", "--update-baseline")[0] == 0
    assert list(json.loads(Path("b.json").read_text())["cases"]) == ["file-A.npy-B.csv-k1", "file-A.npy-B.csv-k2"]
    assert "recorded with truncated True" in solver(*words)[1]


def test_a_fault_of_state_is_said_to_be_one(zoo_file):
    assert "depends on earlier calls" in solver(f"{zoo_file}:tires", "--kind", "eigh", *FEW)[1]


def test_a_closure_reaches_the_worker():
    factor = 2
    with pytest.raises(AssertionError, match="it gave -6 for -3"):
        symcheck.assert_solver(lambda A: factor * np.linalg.eigvalsh(A), "eigvalsh", only="negative-times-1e0-n1")


@pytest.mark.parametrize("path", ["my solver.py", "random.py", "package/inner.py"])
def test_files_under_awkward_names(folder, run_script, path):
    Path("package").mkdir()
    Path("package/__init__.py").write_text("")
    Path("package/base.py").write_text(NUDGED)
    Path("sub").mkdir()
    file = Path(path) if "/" in path else Path("sub", path)
    file.write_text("from .base import solve" if "/" in path else NUDGED)
    report = symcheck.check_solver(f"{file}:solve", "eigvalsh", arguments={"ulps": 1e9}, only="random-n2")
    assert run_script(report.to_dict()["findings"][0]["reproducer"]).stderr.endswith("AssertionError\n")


@pytest.mark.parametrize(
    "target, source, cause",
    [
        ("eigh", "", "FILE.py:NAME or module:NAME"),
        ("absent.py:f", "", "no such file"),
        ("absent:f", "", "No module named 'absent'"),
        ("nudged.py:solv", "", "did you mean solve?"),
        ("numpy:pi", "", "neither a function"),
        ("bad.py:f", "\ndef f(:", "bad.py:2:7"),
        ("bad.py:f", "\n1 / 0", "bad.py:2: cannot load the solver: ZeroDivisionError"),
        ("bad.py:f", "import os; os._exit(3)", "exit code 3"),
        ("bad.py:f", "import symcheck; symcheck.check_solver(abs, 'eigh')", "runs symcheck when it is imported"),
    ],
)
def test_a_bad_target_is_an_input_error(folder, target, source, cause):
    Path("bad.py").write_text(source)
    code, output = solver(target, "--kind", "eigh", *FEW)
    assert code == 2 and cause in output


def nudged(ulps, *words):
    return solver("nudged.py:solve", "--kind", "eigvalsh", *FEW, "--arg", f"ulps={ulps}", *words)


def test_a_baseline_catches_a_loss_within_the_threshold_and_is_never_overwritten_unasked(folder):
    baseline = ["--baseline", "b.json"]
    code, output = nudged(0, *baseline)
    assert code == 2 and "no such baseline" in output and not Path("b.json").exists()
    assert "recorded 9 cases" in nudged(0, *baseline, "--update-baseline")[1]
    recorded = Path("b.json").read_text()
    assert nudged(2, *baseline)[0] == nudged(50)[0] == 0
    code, output = nudged(50, *baseline)
    assert code == 1 and "random-n2: values ratio rose" in output
    assert "with seed 0" in nudged(0, *baseline, "--seed", 1, "--update-baseline")[1]
    assert Path("b.json").read_text() == recorded
    assert nudged(50, *baseline, "--update-baseline")[0] == nudged(50, *baseline)[0] == 0


def test_a_failure_stays_one_until_it_is_accepted_by_name(folder):
    words = ["--baseline", "b.json", "--max-size", 1]
    assert nudged(1e9, *words, "--update-baseline")[0] == nudged(1e9, *words)[0] == 1
    assert nudged(1e9, *words, "--accept", "random-n1", "--update-baseline")[0] == nudged(1e9, *words)[0] == 0
    assert "no longer failing: random-n1" in nudged(0, *words)[1]


def test_the_stored_baseline_of_version_1_opens(folder):
    shutil.copy(Path(__file__).with_name("baseline-v1.json"), "b.json")
    code, output = nudged(50, "--baseline", "b.json")
    assert code == 1 and "accepted failures: random-n1" in output and "random-n2: values ratio rose" in output


@pytest.mark.parametrize(
    "content, cause",
    [
        ("my notes", "b.json:1:1: this is not a baseline"),
        ('{"name": "a package"}', "not a baseline"),
        ('{"format": "symcheck-solver-baseline", "version": 2}', "newer symcheck"),
    ],
)
def test_another_file_is_never_taken_for_a_baseline(folder, content, cause):
    Path("b.json").write_text(content)
    code, output = nudged(0, "--baseline", "b.json", "--update-baseline")
    assert code == 2 and cause in output and Path("b.json").read_text() == content
