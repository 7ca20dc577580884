import json

import pytest

from symcheck.errors import InputError

TEX = "% symcheck: let A, B : matrix n x n\n% symcheck: let x : vector n\n"
MD = "<!-- symcheck: let A, B : matrix n x n -->\n"


@pytest.mark.parametrize(
    "display",
    [
        r"\[ A = B \]",
        "$$A = B$$",
        r"$a$$b$ and \verb|$$| and 5\$ \\[2pt] \begin{displaymath} A = B \end{displaymath}",
        r"\begin{equation*} \begin{split} A \\ &= B \end{split} \end{equation*}",
        r"\begin{align} A &= B \label{eq:a} \\ \end{align}",
        r"\begin{subequations}\begin{alignat}{2} A &= B &\quad& \text{by (1)} \end{alignat}\end{subequations}",
        r"\begin{flalign*} A &= B && \end{flalign*}",
        r"\begin{gather} A = B \end{gather}",
        r"\begin{multline} A \\ = B \end{multline}",
        r"\begin{eqnarray} \lefteqn{A} \\ & = & B \end{eqnarray}",
        r"\begin{IEEEeqnarray}{rCl} A & = & B \end{IEEEeqnarray}",
        r"\def\be{\begin{equation}} \def\ee{\end{equation}} \be A = B \ee",
        r"\newcommand{\eq}[1]{\begin{align*}#1\end{align*}} \eq{A &= B}",
        r"\newenvironment{eqs}{\begin{equation}\begin{aligned}}{\end{aligned}\end{equation}}\begin{eqs}A&=B\end{eqs}",
        "\\[ A % = 0\n = B \\] % \\[ A = 0 \\]",
        r"\begin{verbatim} \[ A = 0 \] \end{verbatim} \iffalse \[ A = 0 \] \fi \[ A = B \] \end{document} \[ A = 0 \]",
    ],
)
def test_tex_displays(read_file, display):
    assert read_file(TEX + display, "notes.tex").lines == ["A = B"]


@pytest.mark.parametrize(
    ("definitions", "formula"),
    [
        (r"\newcommand\tp[1]{{#1}^\top}", r"\tp A"),
        (r"\newcommand*{\up}[2][T]{#2^{#1}}", r"\up{A}"),
        (r"\newcommand{\up}[2][-1]{#2^{#1}}", r"\up[T]{A}"),
        (r"\def\up#1/#2.{#1^#2}", r"\up A/T."),
        (r"\let\t\top \let\old=\mathbf \renewcommand{\mathbf}[1]{\old{#1}}", r"\mathbf{A}^\t"),
        (r"\newcommand{\T}{^{\mathsf{T}}} \providecommand{\T}{^2}", r"A\T"),
        (r"\newcommand{\T}{^{\mathsf{T}}}", r"A^\T"),
        (r"\NewDocumentCommand{\up}{O{T} m}{#2^#1}", r"\up{A}"),
        (r"\DeclarePairedDelimiter{\br}{(}{)}", r"\br*{\br[\big]{A}}'"),
        (r"\newcommand{\bold}[1]{\expandafter\def\csname b#1\endcsname{\bm{#1}}} \bold{A}", r"\bA'"),
        (r"\def\M{A}\begin{document}\begin{proof}\def\M{B}\end{proof}", r"\M'"),
        ("% symcheck: \\newcommand{\\M}{A}\n\\def\\M{\\ifmmode A\\fi}", r"\M'"),
    ],
)
def test_macros(read_file, definitions, formula):
    assert read_file(f"{TEX}{definitions}\n\\[ {formula} = B \\]", "notes.tex").lines == ["A' = B"]


def test_a_macro_is_one_argument(read_file):
    text = TEX + r"\def\N{n-1}\DeclareMathOperator*{\Sp}{tr} \[ \frac1\N = \Sp A \]"
    assert read_file(text, "notes.tex").lines == ["1 / (n - 1) = tr(A)"]


def test_local_packages_and_included_files(read_file):
    reading = read_file(
        "\\documentclass{article}\\usepackage[x]{amsmath, mine}\\input glyphtounicode\n\\begin{document}\n"
        f"{TEX}\\input{{part}}\n\\[ A = \\M \\]\\include{{gone}}",
        "notes.tex",
        mine_sty=r"\newcommand{\my@name}{B} \newcommand{\M}{\my@name}",
        part_tex="\n\n\\[ \\M = 0 \\]",
    )
    assert reading.lines[:2] == ["B = 0", "A = B"]
    assert [(c.place.file[-8:], c.place.line) for c in reading.claims] == [("part.tex", 3), ("otes.tex", 6)]
    assert "cannot find the file `gone`" in reading.lines[2]


def test_a_faulty_step_leaves_the_others(read_file):
    rows = r"A x &= B x \\", r"&= x A \\", r"&= x \\", r"&= 2x && \text{why not}"
    reading = read_file(TEX + "\n".join([r"\begin{align}", *rows, r"\end{align}"]), "notes.tex")
    assert [(error.place.line, error.message) for error in reading.errors] == [(5, "cannot multiply n x 1 by n x n")]
    links = [(link.place.line, link.reason) for link in reading.claims[0].links]
    assert links == [(4, ""), (7, "why not")]


@pytest.mark.parametrize(
    ("formula", "lines"),
    [
        (r"S = A + B = B + A", ["let S = A + B", "A + B = B + A"]),
        (r"A + B =: S, \quad R = S^2 \in \mathbb{R}^{n \times n}", ["let S = A + B", "let R = S^2"]),
        (r"f(\mathbf{y}) = y^T A y", ["let f(y) = y' A y"]),
        (r"y_i = x_i^2", ["let y_i = x[i]^2"]),
        (r"\tilde{y}^{(k)} = A^k x, \quad k = 1, \dots, m", ["let ytilde_k = A^k x"]),
        (r"S_B = B^TB, \; \hat\sigma_1 = 2, \; w^* = x", ["let S_B = B' B", "let sigmahat_1 = 2", "let wstar = x"]),
        (r"s_{jk} = x_j x_k", ["let s = sum(sum(x[j] x[k] I(n)[:, j] I(n)[:, k]' for k in 1..n) for j in 1..n)"]),
        (r"w = \arg\min_x x^TAx", ["assume w in argmin(x' A x over x : vector n)"]),
        (r"H = I_n - \frac1n \mathbf{1}\mathbf{1}^T", ["let H = I - 1 / n * ones(n) ones(n)'"]),
        (r"H = I - \frac{\mathbf{11}^T}{n}", ["let H = I - ones(n) ones(n)' / n"]),
        (r"s^2 = x^Tx, \quad t = s^2 + s", ["let s2 = x' x", "let s = sqrt(s2)", "let t = s2 + s"]),
        (r"A + B \le 0", ["error: a definition has a name, `=` and a formula"]),
    ],
)
def test_definitions(read_file, formula, lines):
    assert read_file(f"{TEX}% symcheck: define\n\\[ {formula} \\]", "notes.tex").lines == lines


def test_comments_say_what_a_display_is(read_file):
    reading = read_file(
        f"\\[ 1 = 0 \\]\n{TEX}% symcheck: skip\n\\[ \\to \\]\n%% symcheck: assume\n\\[ A = B, \\quad x \\ne 0 \\]\n"
        "% symcheck: norm spectral\n% symcheck: next refute small\n% symcheck: step 2 by bound(C = A)\n"
        "\\[ 0 < \\|A\\| < 1 \\]\n% symcheck: restart\n\\[ A = A \\]\n% symcheck: skip",
        "notes.tex",
    )
    assert reading.lines == [
        "assume A = B",
        "assume x != 0",
        "0 < norm(A, 2) < 1",
        "error: `A` is not declared",
        "error: no display follows this `skip`",
    ]
    (claim,) = reading.claims
    assert (claim.name, claim.expected, [len(link.citations) for link in claim.links]) == ("small", "refuted", [0, 1])


@pytest.mark.parametrize(
    "hypothesis", [r"x^TAx = 0, \quad x \in \mathbb{R}^n", r"A \foo B", r"{A = B", r"A \\ \hat{1} = B"]
)
def test_an_unreadable_hypothesis_stops_later_claims(read_file, hypothesis):
    reading = read_file(f"{TEX}% symcheck: assume\n\\[ {hypothesis} \\]\n\\[ A = 0 \\]", "notes.tex")
    assert reading.claims == []
    assert "may depend on line 4" in reading.errors[-1].message


@pytest.mark.parametrize(("name", "comment"), [("notes.tex", "% symcheck: let"), ("notes.md", "<!-- symcheck: let")])
def test_a_file_without_declarations_says_how_to_begin(read_file, name, comment):
    (error,) = read_file("Text\n$$a = b$$\n\\[ c = d \\]", name).errors
    assert "has 2 displays" in error.message
    assert comment in error.hint


@pytest.mark.parametrize(("name", "start"), [("notes.tex", TEX), ("notes.md", MD)])
def test_an_unclosed_display_is_an_error(read_file, name, start):
    assert read_file(start + "$$ A = B", name).lines == ["error: this display is not closed"]


@pytest.mark.parametrize(
    "text",
    [
        "Prose $$A = B$$ and $$x$$ and $a$$b$, for $5 or $6.",
        "```math\nA = B\n```",
        "```{math}\n:label: one\n\nA = B\n```",
        ":::{math}\nA = B\n:::",
        "````{note}\n```python\n$$A = 0$$\n```\n$$A = B$$ (eq-one)\n````",
        "\\[\nA = B\n\\]\nSee \\[1\\].",
        "\\\\[ A = B \\\\]",
        "\\begin{equation}\nA = B (\\#eq:one)\n\\end{equation}",
        "> $$\n> A\n> = B\n> $$",
        "1. Item\n\n    $$A = B$$ {#eq-one}",
        "!!! note\n\n    $$\n    A = B\n    $$",
        "Code:\n\n    $$A = 0$$\n\n`$$A = 0$$` <!-- $$A = 0$$ --> <pre>$$A = 0$$</pre> \\$\\$\n$$A = B$$",
        "~~~\n<!-- symcheck: skip -->\n~~~\n$$\\begin{aligned} A &amp;= B \\end{aligned}$$",
        "$\\newcommand{\\M}{A}$\n\\newcommand{\\N}{B}\n$$\\def\\P{\\M}$$\n$$\\P = \\N$$",
        "<!-- symcheck:\n  let C : scalar\n  symcheck: skip\n-->\n$$C = 0$$\n$$A = B$$",
    ],
)
def test_markdown_displays(read_file, text):
    assert read_file(MD + "\n" + text, "notes.md").lines == ["A = B"]


def test_a_notebooks_places_are_those_in_its_file(read_file):
    cells = [
        {"cell_type": "code", "source": ["'$$A = 0$$'"]},
        {"cell_type": "markdown", "source": MD},
        {"cell_type": "markdown", "source": ["$$\n", "A = B\n", "$$\n", "é😀 $$\\mathbf{A} = Q$$"]},
    ]
    text = json.dumps({"cells": cells}, indent=1)
    reading, lines = read_file(text, "notes.ipynb"), text.splitlines()
    assert reading.lines == ["A = B", "error: `Q` is not declared"]
    places = [item.place for item in (*reading.claims, *reading.errors)]
    assert [lines[place.line - 1][place.column - 1 :][:3] for place in places] == ["A =", "Q$$"]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"cells": [1]}', '{"cells": [{"cell_type": "markdown"}]}', "[" * 9999]
)
def test_a_broken_notebook(read_file, text):
    with pytest.raises(InputError, match="not a"):
        read_file(text, "notes.ipynb")


def test_latin_1_and_crlf(read_file):
    text = (TEX + "Größe für Schätzer\n\\[ A = B \\quad \\text{für später} \\]").replace("\n", "\r\n")
    (claim,) = read_file(text.encode("latin-1"), "notes.tex").claims
    assert (claim.place.line, claim.links[0].reason) == (4, "für später")


@pytest.mark.parametrize(
    ("formula", "declaration"),
    [
        (r"\lambda_{\max} = 1", "let lambda_max = eigval(S, 1)"),
        (r"a_{11} = 1", "let a = A"),
        (r"\mathbf{b}_1 = x", "let b_j = B[:, j] for j in 1..n"),
        (r"\sum_i y^{(i)} = x", "let y_i : vector p for i in 1..n"),
        (r"\Lambda = A", "let Lambda : matrix"),
        (r"f(x) = 1", "let f(x) = "),
    ],
)
def test_an_unknown_name_suggests_its_declaration(read_file, formula, declaration):
    assert declaration in read_file(f"{TEX}\\[ {formula} \\]", "notes.tex").errors[0].hint


def test_an_unclosed_display_or_comment_costs_only_itself(read_file):
    assert read_file(TEX + "\\[ A\n\n\\[ A = B \\]", "notes.tex").lines == [
        "error: this display is not closed",
        "A = B",
    ]
    lines = read_file(f"<!-- symcheck: let c : scalar\n{MD}$$A = c B$$", "notes.md").lines
    assert lines == ["error: this comment lacks its `-->`", "A = c B"]


@pytest.mark.parametrize(
    ("formula", "defines"), [("H = A^T A", True), ("H = A^T A = A A^T", True), ("H^2 = H", False), ("A = H", False)]
)
def test_a_new_name_on_the_left_may_be_a_definition(read_file, formula, defines):
    error = read_file(f"{TEX}\\[ {formula} \\]", "notes.tex").errors[0]
    assert ("symcheck: define" in error.hint) == defines
