"""Documents as prose, headings and formulas, in the order of reading."""

from itertools import takewhile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Comment, Display, Environment, Heading, Inline, Prose
from symcheck.documents.stream import Stream, locator, spelt

TEX = r"""\documentclass{article}\title{Not prose}\begin{document}
\section{Ranks}
\begin{theorem}
Let $A$ be % not this
\emph{square} and \(x \ne 0\).
% symcheck: skip
\[ A x = 0 \]
\end{theorem}
"""
MARKDOWN = r"""<!-- not this -->
## Ranks
```{theorem}
Let $A$ be
\emph{square} and \(x \ne 0\).
<!-- symcheck: skip -->
$$ A x = 0 $$
```
"""


def parts_of(path, text):
    path.write_text(text)
    walk_document(path, (parts := []).append)
    return parts


def words(part):
    match part:
        case Prose() | Comment():
            return " ".join(part.text.split())
        case Inline() | Display():
            return spelt(part.tokens)
        case Heading():
            return part.level, part.title
        case Environment():
            return part.name, part.begins


@pytest.mark.parametrize(("name", "text"), [("a.tex", TEX), ("a.md", MARKDOWN)])
def test_both_languages_give_the_same_parts(tmp_path, name, text):
    parts = parts_of(tmp_path / name, text)
    assert [(type(part), words(part)) for part in parts] == [
        (Heading, (2, "Ranks")),
        (Environment, ("theorem", True)),
        (Prose, "Let"),
        (Inline, "A"),
        (Prose, r"be \emph{square} and"),
        (Inline, r"x \ne 0"),
        (Prose, "."),
        (Comment, "skip"),
        (Display, "A x = 0"),
        (Environment, ("theorem", False)),
    ]
    formulas = [part.tokens[0] for part in parts if isinstance(part, Inline | Display)]
    assert [(token.line, token.column) for token in formulas] == [(4, 6), (5, 21), (7, 4)]


def test_a_formula_keeps_the_macros_of_its_place(tmp_path):
    formulas = parts_of(tmp_path / "a.tex", r"\def\M{A} $\M$ \def\M{B} \[ \M \] \def\M{C}")
    assert [spelt(formula.macros.get(formula.tokens[0]).body) for formula in formulas] == ["A", "B"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("$$\na = b\n$$ (eq:one)\n", "eq:one"),
        ("$$ a = b $$ {#eq-one}\n", "eq-one"),
        ("$$ a = b (\\#eq:one) $$\n", "eq:one"),
        ("```{math}\n:label: one\n\na = b\n```\n", "one"),
    ],
)
def test_markdown_labels_are_given_as_in_latex(tmp_path, text, label):
    (display,) = (part for part in parts_of(tmp_path / "a.md", text) if isinstance(part, Display))
    assert words(display).replace(" ", "") == rf"\label{{{label}}}a=b"


def test_a_definition_is_read_after_many_unclosed_ones(tmp_path):
    parts = parts_of(tmp_path / "a.md", "\\def\\a{" * 100 + "\n\n\\def\\b{c}\n\n$$ a = b $$\n")
    assert list(parts[-1].macros.known) == ["\\b"]


def test_an_inline_matrix_may_stand_on_lines_of_its_own(tmp_path):
    parts = parts_of(tmp_path / "a.md", "Take\n$\n v = \\begin{array}{c} 1 \\end{array}\n$\nand $w$.\n")
    assert [type(part) for part in parts] == [Prose, Inline, Prose, Inline, Prose]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.text(" \t\n\\a1{%é", max_size=12))
def test_tokens_are_the_same_cut_at_once_or_one_by_one(text):
    one_by_one = takewhile(lambda token: token.kind != "end", iter(Stream(text, locator(text)).take, None))
    assert Stream(text, locator(text)).rest() == list(one_by_one)
