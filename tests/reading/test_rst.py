"""reStructuredText, as Sphinx reads it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Display, Heading, Inline, Problem, Unread
from symcheck.documents.stream import spelt


def parts_of(folder, text, *kinds):
    (folder / "a.rst").write_text(text)
    walk_document(folder / "a.rst", (parts := []).append)
    return [part for part in parts if isinstance(part, kinds)]


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        (".. math:: a = b", ["a = b"]),
        (".. math:: a\n   = b\n\nText", ["a = b"]),
        (".. math::\n   :label: one\n\n   a = b\n\n   c = d\n", [r"\label{one} a = b \\ c = d"]),
        (".. math::\n\n   a &= b \\\\\n\n   &= c\n", [r"a &= b \\ &= c"]),
        (".. math::\n\n\ta = b\n.. math:: c = d", ["a = b", "c = d"]),
        ("- An item\n\n  .. math::\n\n     a = b\n\n  goes on.", ["a = b"]),
        ("1. .. math:: a = b\n\n   Text", ["a = b"]),
        (".. proof:theorem:: On :math:`A`\n   :label: t\n\n   .. math:: a = b", ["A", "a = b"]),
        ("See :math:`a +\nb`, `c`:math:, ``:math:`no` ``, `no` and :ref:`no`.", ["a + b", "c"]),
        (".. default-role:: math\n\n`a`, `no <link>`_ and :func:`no`", ["a"]),
        (".. [1] Since :math:`a`.", ["a"]),
        ("..\n\n   .. math:: a = b", ["a = b"]),
    ],
)
def test_formulas(tmp_path, text, formulas):
    assert [spelt(part.tokens) for part in parts_of(tmp_path, text, Display, Inline, Unread)] == formulas


@pytest.mark.parametrize("opening", ["Write::\n", ".. code-block:: rst\n", ".. an old draft", "..", "- Write::\n"])
def test_literal_blocks_and_comments_are_counted_and_left_out(tmp_path, opening):
    text = f"{opening}\n    .. math:: a = b\n\n    .. symcheck: skip\n\n.. math:: c = d"
    assert [type(part) for part in parts_of(tmp_path, text, Display, Unread)] == [Unread, Display]


def test_headings_rank_by_first_use(tmp_path):
    text = "===\nTop\n===\n\nOne\n===\n\nSub\n---\n\n-----\n\nTwo\n===\n"
    found = [(part.level, part.title) for part in parts_of(tmp_path, text, Heading)]
    assert found == [(1, "Top"), (2, "One"), (3, "Sub"), (2, "Two")]


def test_includes(tmp_path):
    (tmp_path / "b.txt").write_text(".. math:: a\n\n.. from\n\n.. math:: b\n\n.. until\n\n.. math:: c\n")
    options = ("", ":start-after: from\n   :end-before: until", ":start-line: 8", ":literal:")
    text = "".join(f".. include:: b.txt\n   {option}\n\n" for option in options)
    assert [part.at.line for part in parts_of(tmp_path, text, Display)] == [1, 5, 9, 5, 9]
    text = ".. include:: <isonum.txt>\n.. include:: gone.rst\n.. include:: a.rst\n.. include:: ../out.rst"
    assert [part.at.line for part in parts_of(tmp_path, text, Problem)] == [2, 3, 4]


def test_an_annotated_page(tmp_path):
    (tmp_path / "a.rst").write_text(
        ".. symcheck: let A : matrix n x n\n   let B : matrix n x n\n\n"
        ".. math::\n   :label: turn\n\n   (AB)^T = B^T A^T\n\n   AB = BA\n"
    )
    first, second = symcheck.check(tmp_path).claims
    assert (first.name, first.verdict, second.line, second.verdict) == ("turn", "proved", 9, "refuted")


PIECES = ["..", " ", "   ", "\t", "\n", "\n\n", "::", ":math:", "`", "===", "- ", ".. note::", ".. math::", ":a: ", "x"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=20))
def test_nothing_before_a_display_hides_it(tmp_path_factory, pieces):
    text = "".join(pieces) + "\n\n.. math:: u = v\n"
    last = parts_of(tmp_path_factory.getbasetemp(), text, Display)[-1]
    assert spelt(last.tokens) == "u = v" and last.tokens[0][2:4] == (text.count("\n"), 11)
