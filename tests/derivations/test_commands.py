"""`symcheck derive` and `symcheck demo`, as users run them."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import symcheck
from symcheck.api import demonstration
from symcheck.api.derivations import Derivations
from symcheck.checking.results import LinkResult
from symcheck.cli import main

CHAIN = """let A, B : matrix n x n
claim square "Binomial": (A + B)^2 = A^2 + A B + B A + B^2 because "expand" = A^2 + 2 A B + B^2 because "collect"
"""
BARE = "let v : unit vector n\nlet x : vector n\nclaim tr(v' v x x') = x' x\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_a_false_step_is_marked_and_never_set_as_proved():
    Path("notes.claims").write_text(CHAIN)
    result = run("derive", "notes.claims", "-o", "out.md", "-o", "out.html")
    text = Path("out.md").read_text(encoding="utf-8")
    assert result.exit_code == 1 and "notes.claims:2" in result.output
    assert "**False claim 1** (Binomial)" in text and "Counterexample to step 2" in text and r"\begin{bmatrix}" in text
    assert re.findall(r"&& \\text\{(.*?)\}", text) == ["expand", "false"]
    for document in (text, Path("out.html").read_text(encoding="utf-8")):
        assert not re.search("Theorem|Proposition|Proof", document)


def test_an_undecided_claim_is_never_set_as_proved(derived):
    handout = derived(BARE)
    (result,) = handout.results
    open_result = result._replace(links=(LinkResult(result.links[0].link, "undecided", "out of time"),))
    html = Derivations(handout.sources, [open_result], handout.handout, "Title").to_html()
    assert "Unproved claim 1" in html and "Out of time" in html and not re.search("Theorem|Proposition|Proof", html)


def test_prove_shows_its_steps_in_the_terminal():
    words = ("prove", "tr(v' v x x') = x' x", "--let", "v : unit vector n", "--let", "x : vector n")
    plain, shown = run(*words), run(*words, "--steps")
    assert shown.exit_code == 0 and shown.output.startswith(plain.output)
    assert "let x ∈ ℝⁿ. Then" in shown.output and "= xᵀx." in shown.output and "cyclic" in shown.output
    assert run("prove", "a = 1", "--let", "a : scalar", "--steps").exit_code == 1
    assert run(*words, "--steps", "--format", "json").exit_code == 2


def test_a_result_shows_its_steps_in_jupyter():
    result = symcheck.prove("tr(v' v x x') = x' x", let=["v : unit vector n", "x : vector n"])
    assert "cyclic" in result._repr_html_() and "cyclic" in result.derivation().to_text()
    named = symcheck.prove("f(x) >= 0", let=["x : vector n", "f(x) = x' x"])
    assert "Put f(x) = xᵀx. Then" in named.derivation().to_text()
    with pytest.raises(symcheck.InputError, match="brief, normal, full"):
        result.derivation(detail="all")


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["notes.md", "-o", "out.docx"], "must end in .tex, .pdf, .html or .md"),
        (["notes.md", "-o", "./notes.md"], "one of the inputs"),
        ([".", "-o", "notes.md"], "one of the inputs"),
        (["notes.md", "-o", "nowhere/out.tex"], "no such folder"),
        (["missing.claims", "-o", "out.tex"], "no such file"),
        (["notes.md", "-o", "out.pdf", "--fragment"], "cannot be a fragment"),
        (["notes.md", "-o", "out.pdf"], "needs pdflatex"),
    ],
)
def test_refusals_leave_the_folder_as_it_was(monkeypatch, words, complaint):
    monkeypatch.setenv("PATH", "")
    Path("notes.md").write_text(notes := "<!-- symcheck: let a : scalar -->\n$$a = a$$\n")
    result = run("derive", *words)
    assert result.exit_code == 2 and complaint in result.output
    assert [path.name for path in Path().iterdir()] == ["notes.md"] and Path("notes.md").read_text() == notes


def test_deriving_a_folder_into_itself_twice_gives_the_same_document():
    Path("notes.claims").write_text(BARE)
    documents = []
    for _ in range(2):
        assert run("derive", ".", "-o", "out.tex").exit_code == 0
        documents.append(Path("out.tex").read_text(encoding="utf-8"))
    assert documents[0] == documents[1]


def test_the_demo_proves_validates_and_writes():
    result = run("demo")
    assert result.exit_code == 0, result.output
    assert "FAILED" not in result.output and "5.831213" in result.output and "24 identities" in result.output
    assert "Rayleigh" in Path("symcheck-demo/derivations.tex").read_text(encoding="utf-8")
    assert Path("symcheck-demo/derivations.html").exists()
    if shutil.which("pdflatex"):
        assert Path("symcheck-demo/derivations.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("fault", ["theorem", "second proof", "solver"])
def test_the_demo_can_fail(monkeypatch, tmp_path, fault):
    (tmp_path / "second_proofs").mkdir()
    (tmp_path / "second_proofs" / "__main__.py").write_text("1 / 0" if fault == "second proof" else "print('holds: ')")
    (tmp_path / "sum.claims").write_text(f"claim 1 + 1 = {3 if fault == 'theorem' else 2}")
    monkeypatch.setattr(demonstration, "shipped_derivations", lambda: tmp_path)
    monkeypatch.setattr(demonstration, "GALTON_DIGITS", 18 if fault == "solver" else 14)
    monkeypatch.setenv("PATH", "")
    result = run("demo", "-o", "new/folder")
    assert result.exit_code == 1 and result.output.count("FAILED") == 1
