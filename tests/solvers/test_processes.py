"""What a solver starts ends with it."""

import select
import socket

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
