"""symcheck check -o report.html"""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.projects import Project
from symcheck.report.verdicts.page_html import page_html
from symcheck.terms.claims import Section, Source

NOTES = r"""\def\tp{^\top}
% symcheck: let A, B : matrix n x n
\section{Turning $A$}
Both $A$ and $B$ are square.
\begin{align}
  (AB)\tp &= B\tp A\tp \label{one} \\[2pt]
          &= A\tp B\tp && \text{by \eqref{one} for $\mathbf{2}$}
\end{align}
% symcheck: claim A + B = B + A
"""


def page_of(folder, name, text):
    (path := folder / name).write_text(text)
    return page_html([], [Source(str(path), (Section("", "", ()),))], Project([path]))


def test_findings_come_first_and_each_row_has_its_verdict(cli):
    Path("notes.tex").write_text(NOTES)
    assert cli("check", "notes.tex", "-o", "report.html", "--no-repairs").exit_code == 1
    findings, text = Path("report.html").read_text().split("<h2>notes.tex</h2>")
    assert findings.count("counterexample") == 1 and "notes.tex:7:" in findings
    assert re.search(r"#(step-\d+)", findings)[1] in text
    assert re.findall(r'"verdicts"><span class="verdict (\w+)', text) == ["proved", "refuted", "proved"]
    assert "axioms: none" in text and "are square" in text and "⊤" in text and "𝟐" in text and "\\" not in text


def test_a_page_with_no_comment(cli):
    Path("a.md").write_text("Let $A$ and $B$ be $n \\times n$ matrices.\n\n$$ S = (AB)^T = B^T A^T = A^T B^T $$\n")
    assert cli("check", "a.md", "-o", "report.html").exit_code == 1
    findings, text = Path("report.html").read_text().split("<h2>a.md</h2>")
    assert "counterexample" in findings and "in line 1" in findings and "matrices." in text
    assert re.findall(r'line 3 <span class="verdict (\w+)', text) == ["given", "proved", "refuted"]


def test_a_file_of_claims_and_one_that_is_missing(cli):
    Path("a.claims").write_text("let x : vector n\nrefute x' x = 0\n")
    assert cli("check", "a.claims", "gone.tex", "-o", "report.html", "--no-repairs").exit_code == 2
    findings, text = Path("report.html").read_text().split("<h2>a.claims</h2>")
    assert "no such file" in findings and "counterexample" not in findings and "expected to be refuted" in text


@pytest.mark.parametrize(("name", "cause"), [("mine.html", "--force"), ("notes.tex", "must end in .html")])
def test_nothing_is_overwritten(cli, name, cause):
    Path("notes.tex").write_text(NOTES)
    Path("mine.html").write_text(NOTES)
    run = cli("check", "notes.tex", "-o", name)
    assert run.exit_code == 2 and cause in run.output and Path(name).read_text() == NOTES


def test_text_stays_text(tmp_path):
    tag = "<script>x</script><img src=x>"
    formula = rf"\text{{{tag}}} \href{{//x}}{{a}} \style{{background:url(//x)}}{{b}} \includegraphics{{//x}} {tag}"
    page = page_of(tmp_path, "<img>.tex", rf"\section{{{tag}}} {tag} ${formula}$ \[ {formula} \] \[ \left( {tag} \]")
    assert not re.search(r"<(script|img)|<[^>]*(href|src|style)=", page) and "&lt;script&gt;" in page


PIECES = [
    *[
        r"\begin{aligned}",
        r"\begin{array}",
        r"\end{array}",
        r"\left(",
        r"\right)",
        r"\text",
        r"\frac",
        r"\tag",
        r"\eqref",
        r"\\",
        r"\color",
    ],
    *"{}&$^_[x",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_formula_is_shown_somehow(tmp_path_factory, pieces):
    page = page_of(tmp_path_factory.getbasetemp(), "a.rst", f".. math:: y {' '.join(pieces)}\n\nThe end.")
    assert re.search(r">y\b.*The end\.", page, re.DOTALL)
