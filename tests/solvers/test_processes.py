"""Solvers that are programs, and the processes that solvers start."""

import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import symcheck

# The child holds one end of a socket, which closes only when the child ends.
PARENT = """import socket, subprocess, sys, time
def solve(A, seconds):
    line = socket.socket(socket.AF_UNIX)
    line.connect("line")
    subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"], pass_fds=[line.fileno()])
    time.sleep(seconds if len(A) == 1 else 0)
    return A[0]
"""


@pytest.mark.parametrize("seconds", [0, 60], ids=["answers", "hangs"])
def test_a_solvers_children_end_with_it(tmp_path, monkeypatch, seconds):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("symcheck.solvers.findings.MAX_SHRUNK", 0)
    (tmp_path / "parent.py").write_text(PARENT)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("line")
        server.listen()
        stated = {"arguments": {"seconds": seconds}, "only": "random-n1", "timeout": 0.5 if seconds else None}
        assert bool(symcheck.check_solver("parent.py:solve", "eigvalsh", **stated)) == (not seconds)
        with server.accept()[0] as line:
            assert select.select([line], [], [], 10)[0] and line.recv(1) == b""


EXAMPLES = Path(__file__).parents[2] / "examples/solvers"


@pytest.mark.skipif(not shutil.which("cc"), reason="there is no C compiler")
def test_the_example_in_c_passes_and_fails_once_it_is_spoilt(tmp_path, run_script):
    def check(source, **stated):
        subprocess.run(["cc", "-o", tmp_path / "jacobi", "-x", "c", "-", "-lm"], input=source, text=True, check=True)
        return symcheck.check_solver(symcheck.Command("./jacobi", tmp_path), "eigh", jobs=1, **stated)

    source = (EXAMPLES / "jacobi.c").read_text()
    assert check(source, truncated=True, only=["*-n4*", "*e300*"], max_size=5).verdict == "pass"
    report = check(source.replace("DBL_EPSILON / 8", "1e-8"), only="nearly-diagonal-1e-9-n2")
    assert run_script(report.to_dict()["findings"][0]["reproducer"]).stderr.endswith("AssertionError\n")


@pytest.mark.skipif(not shutil.which("node"), reason="there is no node")
def test_the_example_in_javascript_passes():
    solver = symcheck.Command(["node", EXAMPLES / "pca.mjs"])
    assert symcheck.check_solver(solver, "pca", truncated=True, only=["*-5x3-*", "nan-*"], jobs=1).verdict == "pass"


def program(body):
    return symcheck.Command([sys.executable, "-S", "-c", f"import sys; m, n, k, seed, *A = input().split(); {body}"])


def test_a_program_may_chatter_and_end_after_each_answer():
    solver = program("print('okay, solving'); print('ok', *A, 0, 1)")
    assert symcheck.check_solver(solver, "eig", dtype="complex128", only="*-n1").verdict == "pass"


@pytest.mark.parametrize(
    "body, fault, detail",
    [
        ("print('error no convergence')", "not-converged", "no convergence"),
        ("print('ok 1,5 1')", "wrong-shape", "1,5"),
        ("print('ok 1 2 3')", "wrong-shape", "takes 2 numbers"),
        ("sys.exit('out of cheese')", "crash", "exit code 1 and no answer; out of cheese"),
    ],
)
def test_a_programs_failure_is_described(monkeypatch, body, fault, detail):
    monkeypatch.setattr("symcheck.solvers.findings.MAX_SHRUNK", 0)
    (trial,) = symcheck.check_solver(program(body), "eigh", only="random-n1").trials
    assert trial.fault == fault and detail in trial.detail


def test_a_missing_program_is_an_input_error():
    with pytest.raises(symcheck.InputError, match="cannot run ./absent"):
        symcheck.check_solver(symcheck.Command("./absent --fast"), "eigh", only="random-n1")
