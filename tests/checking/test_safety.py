"""No command loses a file, or quotes one from outside the project."""

import json
import os
import shutil
import subprocess
import sys
import time
import weakref
from pathlib import Path

import pytest
import sympy

import symcheck

LET = "% symcheck: let a : scalar\n"
TABLE = "x,y\n31337,2\n3,5\n4,1\n"
ON_TABLE = 'let X = data("{}")\nclaim tr(cov(X)) > 0\n'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def no_long_work(monkeypatch):
    monkeypatch.setattr("symcheck.checking.runner.Checker", None)
    monkeypatch.setattr("symcheck.api.demonstration.second_proofs", None)


@pytest.mark.parametrize(
    "words",
    [
        "derive main.tex -o main.tex --force",
        "derive main.tex -o macros.tex --force",
        "derive . -o sub/../part.tex --force",
        "derive main.tex -o fresh.md -o notes.md",
        "derive t.claims -o old.md",
        "demo -o sub",
        "check main.tex --certificates notes.md",
        "check t.claims --certificates t.csv --force",
        'prove tr(cov(data("t.csv")))>0 --certificates t.csv --force',
    ],
)
def test_a_refusal_comes_first_and_changes_nothing(cli, no_long_work, words):
    write({"main.tex": r"\input{macros}\input{part}", "macros.tex": r"\def\b{a}", "part.tex": LET + r"\[ \b = a \]"})
    write({"t.csv": TABLE, "t.claims": ON_TABLE.format("t.csv")})
    write(dict.fromkeys(["notes.md", "old-figure-1.svg", "sub/derivations.html"], "mine"))
    before = contents()
    run = cli(*words.split())
    assert run.exit_code == 2 and "overwritten" in run.stderr and contents() == before


def test_a_document_is_replaced_until_it_is_edited(cli):
    write({"a.claims": "claim 1 = 1"})
    assert [cli("derive", "a.claims", "-o", "out.md").exit_code for _ in range(2)] == [0, 0]
    write({"out.md": "My preface.\n" + Path("out.md").read_text()})
    with pytest.raises(symcheck.InputError, match="force=True"):
        symcheck.derive("a.claims", "out.md")
    symcheck.derive("a.claims", "out.md", force=True)
    assert "preface" not in Path("out.md").read_text()


def test_the_derivation_of_one_claim_spares_the_inputs(cli):
    write({"main.tex": LET + r"\input{macros} \[ a = a \]", "macros.tex": ""})
    with pytest.raises(symcheck.InputError, match="one of the inputs"):
        symcheck.check("main.tex")[0].derivation().save("macros.tex", force=True)


def test_certificates_outlive_a_failed_run_and_can_be_updated(cli):
    shutil.copy(Path(__file__).parent / "data" / "certificates_1.json", "proofs.json")
    write({"true.claims": "claim 1 = 1", "false.claims": "claim 1 = 2"})
    before = contents()
    for paths in (["typo.claims"], ["false.claims"], ["true.claims", "typo.claims"]):
        assert cli("check", *paths, "--certificates", "proofs.json").exit_code and contents() == before
    assert cli("check", "true.claims", "--certificates", "proofs.json").exit_code == 0
    write({"proofs.json": Path("proofs.json").read_text().replace("true.claims", "edited")})
    assert "--force" in cli("check", "true.claims", "--certificates", "proofs.json").stderr


@pytest.fixture
def project(cli, monkeypatch):
    write({"out/t.csv": TABLE, "out/x.tex": r"\[ a = 31337 \]", "out/x.sty": r"\[ a = 31337 \]", "out/env": "31337"})
    write({"in/.git/config": r"\[ a = 31337 \]"})
    monkeypatch.chdir("in")
    Path("link").symlink_to("../out")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.claims", ON_TABLE.format("../out/t.csv")),
        ("a.claims", ON_TABLE.format("link/t.csv")),
        ("a.md", '<!-- symcheck:\nfolder "../out"\nclaim data("t.csv")[1, 1] = 0\n-->'),
        ("a.md", r"<!-- symcheck: \input{../out/x} -->"),
        ("a.tex", LET + r"\input{../out/x}"),
        ("a.tex", LET + r"\input link/x"),
        ("a.tex", LET + r"\import{../out}{x}"),
        ("a.tex", LET + r"\usepackage{../out/x}"),
        ("a.tex", LET + r"\input{.git/config}"),
    ],
)
def test_nothing_outside_the_project_is_read_unless_allowed(cli, project, name, text):
    write({name: text})
    run = cli("check", name)
    assert run.exit_code == 2 and "outside the project" in run.stdout and "31337" not in run.output
    assert "outside the project" not in cli("check", name, "--allow", "../out", "--allow", ".git").stdout


@pytest.mark.parametrize("path", [".", "a.claims"])
def test_a_link_to_an_outside_file_is_not_quoted(cli, project, path):
    Path("a.claims").symlink_to("../out/env")
    run = cli("check", path)
    assert run.exit_code == 2 and "outside the project" in run.stdout and "31337" not in run.output


def test_the_project_is_the_work_tree_or_else_the_folders(cli, monkeypatch):
    write({"t.csv": TABLE, "notes/a.claims": ON_TABLE.format("../t.csv")})
    assert symcheck.check("notes/a.claims")
    monkeypatch.chdir("notes")
    assert not symcheck.check("a.claims") and symcheck.check("a.claims", allow="../t.csv")
    claim = 'tr(cov(data("../t.csv"))) > 0'
    assert symcheck.prove(claim).verdict == "error" and symcheck.prove(claim, allow=[".."])
    Path("../.git").mkdir()
    assert symcheck.check("a.claims") and symcheck.prove(claim)


def test_pytest_keeps_to_the_project(project):
    write({"a.claims": ON_TABLE.format("../out/t.csv"), "b.tex": LET + r"\input{../out/x}"})
    Path("link").unlink()
    words = [sys.executable, "-m", "pytest", "-q", "--symcheck-allow=../out/t.csv"]
    shown = subprocess.run(words, capture_output=True, text=True).stdout
    assert "1 failed, 1 passed" in shown and "outside the project" in shown and "31337" not in shown


def test_annotations_name_files_from_the_workspace(cli, monkeypatch, tmp_path):
    write({"book/main.tex": LET + r"\input{./../book/part}", "book/part.tex": r"\[ a = b \]"})
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir("book")
    for path in ("main.tex", str(tmp_path / "book" / "main.tex")):
        assert cli("check", path, "--format", "github").stdout.startswith("::error file=book/part.tex,line=1,")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", [["prove", "1 = 1"], ["--help"]])
def test_a_full_disk_is_no_verdict(words):
    with open("/dev/full", "w") as full:
        run = subprocess.run([sys.executable, "-m", "symcheck", *words], stdout=full, stderr=subprocess.PIPE, text=True)
    assert run.returncode == 2 and run.stderr.startswith("error:") and len(run.stderr.splitlines()) == 1


@pytest.mark.parametrize("seconds_left", [0, 60])
def test_ctrl_c_in_a_finaliser_is_not_lost(cli, monkeypatch, seconds_left):
    def interrupt():
        raise KeyboardInterrupt

    def work(*_):
        weakref.finalize(set(), interrupt)
        for _ in range(100 * seconds_left):
            time.sleep(0.01)
        finished.append(True)
        return []

    finished = []
    monkeypatch.setattr("symcheck.checking.runner.check_sources", work)
    assert cli("prove", "1 = 1").exit_code == 130 and not (seconds_left and finished)


def test_repairs_are_on_unless_turned_off(cli):
    words = ["prove", "(A B)' = A' B'", "--let", "A, B : matrix n x n", "--format", "json"]
    repairs = [json.loads(cli(*words, *more).stdout)["claims"][0]["repairs"] for more in ([], ["--no-repairs"])]
    assert repairs[0] and not repairs[1]


@pytest.mark.parametrize("order", [sympy.Symbol("n", integer=True), 10**9])
def test_a_derivative_of_unknown_order_is_an_error(order):
    x = sympy.Symbol("x")
    result = symcheck.prove(sympy.Eq(sympy.Derivative(x**2, (x, order)), 0, evaluate=False))
    assert result.verdict == "error" and "order of a derivative" in result.message
