"""Each text hides the display `A = 0`. It is read or, where that would be wrong, counted with a reason."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

TEX = "% symcheck: let A : matrix n x n\n"
MD = "<!-- symcheck: let A : matrix n x n -->\n\n"
PARTS = {"part_tex": r"\[ A = 0 \]", "part_md": "$$A = 0$$"}

READ_IN_TEX = [
    r"\ifx\loaded\undefined\else\endinput\fi" "\n" r"\[ A = 0 \]",
    "\\ifdefined\\short\n\\endinput\n\\fi\n\\[ A = 0 \\]",
    r"\iftoggle{short}{\endinput}{} \[ A = 0 \]",
    r"\newif\ifshort \ifshort\end{document}\fi \[ A = 0 \]",
    r"\iffalse old \iftoggle{x}{a}{b} \fi \[ A = 0 \]",
    r"\iffalse \ifnum1=1 a\else b\fi $a \iff b$ \else \[ A = 0 \] \fi",
    r"\newcommand\ifblank[3]{} \iffalse \ifblank\a\b\c \fi \[ A = 0 \]",
    "\\mintinline{sh}{echo $x}\n$$ A = 0 $$",
    r"\mintinline[style=x]{c}|a % b| \[ A = 0 \]",
    r"\lstinline[language=R]|a %*% b$c| $$ A = 0 $$ [1]",
    r"\Verb+100%+ \nolinkurl{a%20b} \[ A = 0 \]",
    "\\shell{echo $x}\n$$ A = 0 $$",
    r"|$HOME| is:$$ A = 0 $$ for $x$",
    r"$a \text{ if $b$}$$c$ $$ A = 0 $$",
    r"\InputIfFileExists{part}{}{} \InputIfFileExists{absent}{}{}",
    r"\def\stem{pa} \input{\stem rt}",
    r'\input{"part"}',
    r"\subfileinclude{part}",
    r"\import*{./}{part}",
    r"\subinputfrom{}{part}",
    r"\includestandalone[mode=tex]{part}",
    r"\newcommand{\chap}[1]{\subfile{#1}} \chap{part}",
    r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} A = 0 \end{eq}",
    r"\NewDocumentEnvironment{eq}{}{\[}{\]} \begin{eq} A = 0 \end{eq}",
    r"\NewEnviron{eq}{\begin{align}\BODY\end{align}} \begin{eq} A = 0 \end{eq}",
    r"\newenvironment{eq}{\[}{\]} \def\law#1{\begin{eq}#1\end{eq}} \law{A = 0}",
    r"\let\be\equation \let\ee\endequation \be A = 0 \ee",
    r"\makeatletter \def\be{\[} \def\ee{\]} \be A = 0 \ee",
    r"\begin {equation} A = 0 \end {equation}",
    r"\section{On $A$}\begin{theorem}[50\%] \[ A = 0 \] \end{theorem}",
]
READ_IN_MARKDOWN = [
    "Use the <pre-print> version.\n\n$$ A = 0 $$\n\n<pre>x</pre>",
    "A <code> tag.\n\n$$ A = 0 $$\n\n<code>x</code>",
    "```{grid-item-card} x\n$$ A = 0 $$\n```",
    "`````{tab-set}\n````{tab-item} x\n```{math}\nA = 0\n```\n````\n`````",
    "```{theorem, name='x'}\n$$ A = 0 $$\n```",
    "::: {.callout-note}\n$$ A = 0 $$\n:::",
    "- a `stray\n- $$ A = 0 $$\n- another`",
    "# A `stray\n$$ A = 0 $$ `",
    "It costs $5:$$ A = 0 $$",
    "It costs $5\n\\[ A = 0 \\]\nor 6$.",
    "- ```\n  code\n\n$$ A = 0 $$",
    "> ```\n> code\n\n$$ A = 0 $$",
    '=== "Tab"\n    ```sh\n    a\n\n    b\n    ```\n\n    $$ A = 0 $$',
    "Term\n: Meaning.\n\n    $$ A = 0 $$",
    "<details>\n<summary>Why</summary>\n$$ A = 0 $$\n</details>",
    "$$\nA\n=\n0\n$$",
    "Thus $$\nA\n\n    = 0\n$$",
    "| a |\n| - |\n| $$ A = 0 $$ |",
    "> " * 30 + "$$ A = 0 $$",
    '<script type="math/tex; mode=display">A = 0</script>',
    "```{include} part.md\n```",
    ":::{include} part.md\n:::",
    "{{< include part.md >}}",
    "```{r, child='part.md'}\n```",
    "\\input{part}",
]
COUNTED = [
    ("a.tex", r"\iffalse \ifodd1 \fi \[ A = 0 \]", r"inside `\iffalse`"),
    ("a.tex", "\\endinput\n\\[ A = 0 \\]", r"after `\endinput`"),
    ("a.tex", r"\end{document} $$ A = 0 $$", r"after `\end{document}`"),
    ("a.tex", r"\begin{comment} \begin{align} A = 0 \end{align}", "inside the environment `comment`"),
    ("a.tex", r"\begin{eqs} A = 0 \end{eqs}", "the environment `eqs` is not read"),
    ("a.tex", r"\begin{numcases}{A =} 0 & always \end{numcases}", "the environment `numcases` is not read"),
    ("a.tex", r"\beq A = 0 \eeq", r"`\beq` is not defined"),
    ("a.tex", r"\textbf{n = 3} \tikzset{x=1cm} \eq{A = 0}", r"`\eq` is not defined"),
    ("a.tex", r"\begin{center} $\displaystyle A = 0$ \end{center}", "written as an inline formula"),
    ("a.tex", "% symcheck: skip\n\\[ A = 0 \\]", "marked `skip`"),
    ("a.md", "Text.\n\n    $$ A = 0 $$", "inside code"),
    ("a.md", "```python\nnever closed\n\n$$ A = 0 $$", "inside code"),
    ("a.md", "``Quoted''\n$$ A = 0 $$\n``again''", "inside code"),
    ("a.md", "```{eval-rst}\n.. math:: A = 0\n```", "inside code"),
    ("a.md", "<!-- open\n\n$$ A = 0 $$\n\n<!-- other -->", "inside an HTML comment"),
    ("a.md", r"\begin{array}{l} A = 0 \end{array}", "the environment `array` is not read"),
    ("a.md", r"$\begin{aligned} A &= 0 \end{aligned}$", "written as an inline formula"),
]


def reasons(reading):
    return [display.reason for display in reading.source.unchecked]


@pytest.mark.parametrize("text", READ_IN_TEX)
def test_read_in_tex(read_file, text):
    reading = read_file(TEX + text, "a.tex", **PARTS)
    assert (reading.lines, reasons(reading)) == (["A = 0"], [])


@pytest.mark.parametrize("text", READ_IN_MARKDOWN)
def test_read_in_markdown(read_file, text):
    reading = read_file(MD + text, "a.md", **PARTS)
    assert (reading.lines, reasons(reading)) == (["A = 0"], [])


@pytest.mark.parametrize(("name", "text", "reason"), COUNTED)
def test_counted(read_file, name, text, reason):
    reading = read_file((TEX if name == "a.tex" else MD) + text, name)
    assert (reading.lines, reasons(reading)) == ([], [reason])


def test_counted_above_the_first_comment_and_in_other_cells(read_file):
    cells = [("markdown", "$$ A = 0 $$\n" + MD), ("code", "%%latex\n$$ A = 0 $$"), ("code", "!echo $$ $$")]
    text = json.dumps({"cells": [{"cell_type": kind, "source": source} for kind, source in cells]})
    assert reasons(read_file(text, "a.ipynb")) == [
        "no `symcheck:` comment stands above",
        "in a cell that is not Markdown",
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.tex", "\\input{typo}\n" + TEX, "cannot find the file `typo`"),
        ("a.md", "{{< include typo.md >}}\n" + MD, "cannot find the file `typo.md`"),
        ("a.tex", TEX + r"\NewDocumentCommand\eq{s m}{\[#2\]} \eq{A = 0}", "beyond this reader"),
        ("a.tex", TEX + "% symcheck: assume\n\\begin{eqs} A = 1 \\end{eqs} \\[ A = 0 \\]", "no display follows"),
        ("a.md", MD + "$$ A $$ (eq:one)", "not an equation"),
        ("a.md", MD + "It costs $$ a lot.\n\n$$ A = 0 $$\n\nIt costs $$ a lot.", "not closed"),
    ],
)
def test_errors(read_file, name, text, message):
    assert message in read_file(text, name).errors[0].message


def test_a_row_that_starts_with_a_greater_than_sign_is_no_quote(read_file):
    text = MD + "$$\ntr(A)\n> 0\n$$\n$$\ntr(A)\n> 1\n$$\n\n> $$\n> tr(A)\n> > 2\n> $$"
    assert read_file(text, "a.md").lines == ["tr(A) > 0", "tr(A) > 1", "tr(A) > 2"]


TEX_SCRAPS = r"$ $x$ \( \) { } \iffalse \fi \else \ifx \endinput \verb| | \begin{comment} \end{comment} \url{ \section"
MD_SCRAPS = r"$ $x$ $5 \( \) ` `` ``` ~~~ ```{note} <pre> </pre> <!-- --> > - # === ::: \newcommand \begin{x} \end{x}"


@settings(derandomize=True, max_examples=300, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data(), is_tex=st.booleans(), display=st.sampled_from(["$$ A = 0 $$", r"\[ A = 0 \]"]))
def test_whatever_stands_around_a_display_it_is_accounted_for(read_file, data, is_tex, display):
    scraps = (TEX_SCRAPS if is_tex else MD_SCRAPS).split() + ["word", "\n", "\n\n", "\n    "]
    around = st.lists(st.sampled_from(scraps), max_size=6).map(" ".join)
    text = f"{TEX if is_tex else MD}{data.draw(around)}\n{display}\n{data.draw(around)}"
    reading = read_file(text, "a.tex" if is_tex else "a.md")
    assert reading.lines or reasons(reading)
