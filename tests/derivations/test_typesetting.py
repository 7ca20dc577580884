"""The printer and the writers."""

import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from symcheck.elaboration.statements import read_statement
from symcheck.report.document import Document, Formula, Paragraph, Row
from symcheck.report.handouts.prose import prose
from symcheck.report.notation.formulas import Printer, to_latex
from symcheck.report.notation.letters import Letters
from symcheck.report.writers.line_breaking import fitted, width
from symcheck.report.writers.markdown import as_markdown
from symcheck.report.writers.mathml import to_mathml
from symcheck.report.writers.tex_text import MissingGlyphWarning, character_definitions, escape
from symcheck.report.writers.unicode import to_unicode

LETS = ["A, B : matrix n x n", "S : symmetric matrix n x n", "v, xbar : vector n", "t, gain, theta_1 : scalar"]
MARKUP = r"50% a_b & \input{secret} <script>alert(1)</script> $x$ #1 ~^^5c {[x](y)} *b* \[ 1 \] <!-- symcheck: skip -->"
SCRIPTS = "Größe, źdźbło, Tiếng Việt, Привет, Ελληνικά, λ₂/λ₁ ≤ √2"
HOSTILE = f"""section s "T1 {MARKUP}"
note "N1 {MARKUP} {SCRIPTS} שלום"
let a, größe : scalar
claim square "T2 {SCRIPTS}": (a + größe)^2 = a^2 + 2 a größe + größe^2 because "R1 {MARKUP}"
    = a^2 + größe (2 a + größe) because "R2 {SCRIPTS}"
"""
TYPED = [f"T1 {MARKUP}", f"N1 {MARKUP} {SCRIPTS}", f"T2 {SCRIPTS}", f"R1 {MARKUP}", f"R2 {SCRIPTS}"]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags = "", set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def pdf_text(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    return subprocess.run(["pdftotext", "-raw", "-enc", "UTF-8", path, "-"], capture_output=True).stdout.decode()


@pytest.mark.parametrize(
    ("statement", "latex"),
    [
        ("B A' = (A + B)^-1", r"B A^{\top} = (A + B)^{-1}"),
        ("(v' xbar) v = A v / t", r"(v^{\top} \bar{x}) v = \frac{1}{t} A v"),
        ("t - (gain - theta_1) < 2 * 3", r"t - (\mathit{gain} - \theta_{1}) < 2 \cdot 3"),
        ("(A')^2 = -(A - B)", r"(A^{\top})^{2} = -(A - B)"),
        ("norm(A) >= norm(A[:, 1]) > 0", r"\lVert A \rVert_{F} \ge \lVert A_{:,1} \rVert > 0"),
        ("eigval(S, 1) ~= 1.50", r"\lambda_{1}(S) \approx 1.50"),
        ("sum(v[j] for j in 1..n) t = 0", r"\biggl(\sum_{j=1}^{n} v_{j}\biggr) t = 0"),
        ("max(-t^2 over t) + 1 = 1", r"\Bigl(\max_{t} \, (-t^{2})\Bigr) + 1 = 1"),
        ("tr(A)^-1 = 1", r"\bigl(\operatorname{tr}(A)\bigr)^{-1} = 1"),
        ("S is psd", r"S \text{ is positive semidefinite}"),
    ],
)
def test_formulas_keep_names_order_and_brackets(statement, latex):
    assert to_latex(read_statement(statement, LETS).sections[0].items[-1].statement) == latex
    assert "\\" not in "".join(ElementTree.fromstring(to_mathml(latex)).itertext())


def test_notation_gives_way_to_the_authors_names():
    term = read_statement("eigval(S, 1) eigvec(S, 1) = eigval(2 S, 1) v[1] v", LETS).sections[0].items[-1].statement
    names = {"lambda_1", "v_1", "U"}
    printer = Printer(names, letters=Letters(names))
    assert printer.text(term) == r"\lambda_{1}(S) q_{1}(S) = \mu_{1}(2 S) (v)_{1} v"
    assert printer.letters.directives == ["write eigvec as q", "write eigval as mu", "write eigvals as mu"]
    assert r"\operatorname{eigvec}(S, 1)" in to_latex(term)  # nothing would say what a letter means


def test_a_bound_variable_never_looks_like_another():
    lets = ["x : vector n", "j : index n", "f(t) = sum(t x[j] for j in 1..n)"]
    claim = read_statement("sum(f(x[j]) for j in 1..n) = min(x' x over x : vector 2)", lets).sections[0].items[-1]
    printer = Printer({"x", "j", "n", "f"}, claim.symbols)
    assert printer.text(claim.statement.args[1]) == r"\min_{w \in \mathbb{R}^{2}} w^{\top} w"
    unfolded = read_statement("f(x[j]) = 0", lets).sections[0].items[-1].statement.args[0].args[0]
    assert to_latex(unfolded) == r"\sum_{i=1}^{n} x_{j} x_{i}"


def test_only_formulas_in_declared_names_are_set_as_mathematics():
    assert prose("so `v' v <= lambda_1`", {"v", "lambda"}) == ("so ", Formula(r"v^{\top} v \le  \lambda_{1}"))
    for text in ("`w' w`", r"`\input{v}`", "`^2`", "`v $`"):
        assert prose(text, {"v"}) == (text,)


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(["A B", r"\frac{a + b}{c}", r"\bigl(x^{2} - y\bigr)"]), min_size=1, max_size=60))
def test_broken_lines_fit_and_lose_nothing(parts):
    formula = "= " + " + ".join(parts)
    rows = fitted([Row("X", formula, ("why",))], 30)
    assert all(width(row.right) <= 30 and row.right.count("{") == row.right.count("}") for row in rows)
    assert " ".join(row.right for row in rows).replace(r"\qquad {} ", "") == formula
    assert [row.reason for row in rows] == [()] * (len(rows) - 1) + [("why",)]


@settings(derandomize=True, database=None)
@given(st.lists(st.sampled_from(["A B", "+ x", r"(X^{\top} X + \lambda I_{p})^{-1}"]), min_size=2, max_size=40))
def test_no_line_ends_inside_an_inverse(parts):
    rows = fitted([Row("X", "= y " + " ".join(parts))], 30)
    assert all(row.right.count("(") == row.right.count(")") and width(row.right) <= 30 for row in rows)


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        ("inv(A' A) v = -xbar / (1 + t)", "(AᵀA)⁻¹v = −1/(1 + t) x̄"),
        ("sum(v[j]^2 for j in 1..n) <= norm(v)^2 tr(S)", "∑ⱼ₌₁ⁿ vⱼ² ≤ ‖v‖² tr(S)"),
        ("det([A, 0; 0, B]) != sqrt(gain + theta_1)", "det([A, 0; 0, B]) ≠ √(gain + θ₁)"),
        ("inv(S[1..2, 1..2]) = inv(S)[1..2, 1..2]", "(S_(1:2,1:2))⁻¹ = (S⁻¹)_(1:2,1:2)"),
        ("sqrt(t) v = t / (2 (1 - t)) v", "√t v = t/(2(1 − t)) v"),
    ],
)
def test_formulas_for_the_terminal(statement, text):
    assert to_unicode(to_latex(read_statement(statement, LETS).sections[0].items[-1].statement)) == text


@settings(derandomize=True, database=None, max_examples=300)
@given(st.text("ab1 .)-+=_*#<>&[]\\`$|~!:", min_size=1).map(lambda text: " ".join(text.split())).filter(bool))
def test_any_text_survives_markdown(text):
    markdown = as_markdown(Document("", "", (Paragraph((text,)),)), {}, fragment=True)
    page = Page(MarkdownIt().render(markdown))
    assert (page.text.strip(), page.tags) == (text, {"p"})


def test_text_stays_text_in_html_and_markdown(derived, tmp_path):
    handout = derived(HOSTILE)
    (markdown,) = handout.save(tmp_path / "out.md")
    for html in (handout.to_html(), MarkdownIt().render(markdown.read_text(encoding="utf-8"))):
        page = Page(html)
        assert [text for text in TYPED if text not in page.text] == []
        assert page.tags.isdisjoint({"script", "link", "a", "b"})


def test_text_stays_text_in_the_pdf(derived, compiled, tmp_path):
    (tmp_path / "secret.tex").write_text("LEAKED")
    (path,) = derived(HOSTILE).save(tmp_path / "out.tex")
    assert "Missing character" not in compiled(path)
    printed = re.sub(r"(?<=\w)-\n|\s", "", pdf_text(path.with_suffix(".pdf")))
    assert [text for text in TYPED if text.replace(" ", "") not in printed] == []
    assert "LEAKED" not in printed


def test_a_character_in_no_font_is_named():
    with pytest.warns(MissingGlyphWarning, match=r"U\+10FFFD"):
        assert "[U+10FFFD]" in character_definitions(escape("\U0010fffd"))


def test_a_fragment_needs_only_the_ams_packages(derived, compiled, tmp_path):
    long = " + ".join(f"{count} a^{count}" for count in range(2, 30))
    derived(f'{HOSTILE}claim {long} = {long}\nrefute a = 1\nsection t "{SCRIPTS} שלום"').save(
        tmp_path / "part.tex", fragment=True
    )
    (tmp_path / "book.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb}\pagestyle{headings}\begin{document}"
        r"\tableofcontents\input{part}\input{part}"
        r"\ifdefined\symcheckreason\errmessage{left behind}\fi\end{document}"
    )
    compiled(tmp_path / "book.tex")  # the second pass sets the contents
    assert "too wide) detected" not in compiled(tmp_path / "book.tex")  # as TeX says of a display


def test_the_derivations_compile_and_fit_their_pages(shipped, compiled, tmp_path):
    *figures, path = shipped.save(tmp_path / "my notes.tex")
    assert [figure.name for figure in figures] == [f"my-notes-figure-{count}.pdf" for count in (1, 2, 3)]
    log = compiled(path)
    assert "Overfull" not in log and "Missing character" not in log
    printed = pdf_text(path.with_suffix(".pdf"))
    assert all(words in printed for words in ("Hanley", "5.831213", "mid-parent height", "Counterexample"))


def test_the_page_is_offline_and_has_no_raw_latex(shipped):
    html = shipped.to_html()
    assert html.count('src="data:image/svg+xml') == html.count("src=") == 3
    assert "http" not in re.sub(r'src="[^"]*"', "", html)
    assert "\\" not in Page(html[html.index("<body>") :]).text
