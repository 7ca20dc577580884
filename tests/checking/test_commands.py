import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import symcheck

LET = ("--let", "A, B : matrix n x n")
CHAIN = "let A, B : matrix n x n\nclaim chain: (A B)'\n  = B' A'\n  = A' B'\nclaim fine: inv(A) A = I\n"


def test_prove_reports_a_proof(cli):
    run = cli("prove", "inv(A B) = inv(B) inv(A)", *LET)
    assert run.exit_code == 0
    assert "<claim>:1:1: proved" in run.stdout and "side conditions: A B is invertible" in run.stdout


def test_prove_reports_a_counterexample_and_a_repair(cli):
    run = cli("prove", "(A B)' = A' B'", *LET)
    assert run.exit_code == 1
    assert "counterexample:" in run.stdout and "n = 2" in run.stdout and "(A B)' = B' A'" in run.stdout


def test_prove_takes_assumptions_and_a_leading_minus(cli):
    assert cli("prove", "-A B = -B A", *LET, "--assume", "A B = B A").exit_code == 0


def test_an_error_points_at_its_column(cli):
    run = cli("prove", "A + Q = A", *LET)
    assert run.exit_code == 2
    assert "   1 | A + Q = A\n       |     ^" in run.stdout


def test_json(cli):
    Path("a.claims").write_text(CHAIN)
    run = cli("check", "a.claims", "--format", "json")
    chain, fine = json.loads(run.stdout)["claims"]
    assert (chain["name"], chain["file"], chain["line"], chain["verdict"]) == ("chain", "a.claims", 4, "refuted")
    assert [(step["line"], step["verdict"]) for step in chain["steps"]] == [(3, "proved"), (4, "refuted")]
    assert set(chain["counterexample"]["values"]) == {"n", "A", "B"} and len(chain["counterexample"]["sides"]) == 2
    assert (fine["line"], fine["conditions"], run.exit_code) == (5, ["A is invertible"], 1)


def test_github_annotations_are_one_line_each(cli):
    Path("a,b%.claims").write_text(CHAIN)
    annotation, total = cli("check", "a,b%.claims", "--format", "github").stdout.splitlines()
    assert annotation.startswith("::error file=a%2Cb%25.claims,line=4,col=3,title=refuted%3A chain%2C step 2::")
    assert total == "2 claims: 1 proved, 1 refuted"


def test_quiet_shows_only_surprises(cli):
    Path("a.claims").write_text(CHAIN)
    shown = cli("check", "-q", "a.claims").stdout
    assert "chain" in shown and "fine" not in shown


def test_a_missing_file_does_not_stop_the_others(cli):
    Path("a.claims").write_text("claim 1 = 1")
    run = cli("check", "missing.claims", "a.claims", "a.claims", "--format", "json")
    assert [claim["verdict"] for claim in json.loads(run.stdout)["claims"]] == ["error", "proved"]
    assert run.exit_code == 2


@pytest.mark.parametrize("path", ["empty.claims", "folder"])
def test_nothing_to_check_is_no_success(cli, path):
    Path("empty.claims").write_text("# nothing\n")
    Path("folder").mkdir()
    run = cli("check", path)
    assert run.exit_code == 2 and "no claim" in run.stdout


def test_a_folder(cli):
    for name, text in {
        "a.claims": "claim 1 = 1",
        "main.tex": "% symcheck: let a : scalar\n\\input{part}\n",
        "part.tex": "% symcheck: let b : scalar\n\\[ a b = b a \\]\n",
        "README.md": "$$x = y$$\n\n```\n<!-- symcheck: let x : scalar -->\n```\n",
        ".hidden/b.claims": "claim 1 = 2",
    }.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    run = cli("check", ".")
    assert run.stdout.endswith("2 claims: 2 proved\n")
    assert "README.md has displays but is not checked" in run.stderr


def test_a_file_cannot_steer_the_terminal(cli):
    Path("a.claims").write_text("claim \x1b]0;title\x07 1 = 1")
    assert not {"\x1b", "\x07"} & set(cli("check", "a.claims").stdout)


def test_an_ascii_terminal(tmp_path):
    words = [sys.executable, "-m", "symcheck", "prove", "1 = é"]
    run = subprocess.run(words, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (run.returncode, run.stderr) == (2, b"") and run.stdout.isascii()


def test_a_closed_pipe_leaves_the_exit_code_alone():
    words = [sys.executable, "-m", "symcheck", "prove", "1 + 1 = 2"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_ctrl_c_is_not_taken_for_a_verdict(cli, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("symcheck.checking.runner.check_sources", interrupt)
    assert cli("prove", "1 = 1", "--certificates", "proofs.json").exit_code == 130
    assert os.listdir() == []


def test_an_accented_file_name_in_an_ascii_locale(tmp_path):
    (tmp_path / "übung.claims").write_text("claim 1 + 1 = 2")
    words = [sys.executable, "-m", "symcheck", "derive", "übung.claims", "-o", "ö.html", "-o", "ö.tex"]
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    run = subprocess.run(words, capture_output=True, cwd=tmp_path, env=os.environ | ascii_only)
    assert (run.returncode, run.stderr) == (0, b"")
    assert "übung" in (tmp_path / "ö.html").read_text(encoding="utf-8").lower()


UNCHECKED = "\\[ 1 = 0 \\]\n% symcheck: let a : scalar\n\\[ a = a \\]\n" + "% symcheck: skip\n\\[ a = 0 \\]\n" * 2


def test_every_report_counts_the_displays_that_it_left(cli):
    Path("a.tex").write_text(UNCHECKED)
    Path("b.md").write_text("$$ 1 = 0 $$")
    results = symcheck.check(".")
    runs = [cli("check", ".", "-q"), cli("check", ".", "--format", "github"), cli("derive", ".", "-o", "out.html")]
    for shown in (*(run.stdout for run in runs), repr(results)):
        assert "a.tex:1: 1 display not checked: no `symcheck:` comment stands above" in shown
        assert "a.tex:5: 2 displays not checked: marked `skip` (lines 5, 7)" in shown
        assert "b.md:1: 1 display not checked" in shown
    listed = json.loads(cli("check", ".", "--format", "json").stdout)["unchecked_displays"]
    assert listed[1] == {"file": "a.tex", "line": 5, "column": 1, "reason": "marked `skip`"}
    assert results and len(listed) == len(results.unchecked) == 4
