import subprocess
import sys

import pytest

FILES = {
    "a.claims": "let A, B : matrix n x n\nclaim cyclic: tr(A B) = tr(B A)\nrefute swap: A B = B A\nclaim wrong: A=B\n",
    "notes.md": "$$ 1 = 2 $$\n<!-- symcheck: let a : scalar -->\n$$ a + a = 2 a $$\n",
    "other.md": "$$ 1 = 2 $$\n",
}


@pytest.mark.parametrize("options", [[], ["-n", "2"]], ids=["alone", "xdist"])
def test_pytest_gives_each_claim_a_test(tmp_path, options):
    if options:
        pytest.importorskip("xdist")
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    run = subprocess.run([sys.executable, "-m", "pytest", "-q", *options], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 3 passed" in run.stdout
    assert run.stdout.count("notes.md:1: 1 display not checked") == 1
    assert "a.claims::wrong" in run.stdout and "counterexample" in run.stdout
