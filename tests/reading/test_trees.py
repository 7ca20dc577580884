"""A tree needs no declarations, and keeps every token."""

import doctest
import re
from importlib import import_module
from pathlib import Path

import pytest

from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream, locator
from symcheck.syntax.claim_files import heading, split_statements
from symcheck.syntax.latex.cleaner import Cleaner
from symcheck.syntax.latex.cleaning import RULES
from symcheck.syntax.latex.formulas import parse_formula
from symcheck.syntax.latex.joining import joined
from symcheck.syntax.latex.layout import parse_display
from symcheck.syntax.plain import PlainParser
from symcheck.syntax.tree import outline, tokens_of

HERE = Path(__file__).parent


def tex(text):
    return Stream(text, locator(text)).rest()


@pytest.mark.parametrize(
    "module", ["syntax.plain", "syntax.latex.layout", "elaboration.readings", "elaboration.statements"]
)
def test_the_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(import_module("symcheck." + module))
    assert attempted > failed == 0


def test_a_plain_tree_holds_its_tokens_in_order():
    count = 0
    for tokens in split_statements((HERE.parent / "data" / "claims" / "textbook.claims").read_text(encoding="utf-8")):
        if tokens[0].text in ("claim", "refute", "let"):
            rest = tokens[1:] if tokens[0].text == "let" else heading(tokens[1:])[2]
            tree = PlainParser(rest).let() if tokens[0].text == "let" else PlainParser(rest).claim()
            assert "".join(token.text for token in tokens_of(tree)) == "".join(token.text for token in rest)
            count += 1
    assert count > 300


def test_a_latex_tree_holds_all_its_tokens_but_the_braces_that_print_nothing():
    lines = (HERE / "formulas.txt").read_text(encoding="utf-8").splitlines()
    formulas = [re.split(" (?:==|!!|\\?\\?)> ", line)[0] for line in lines if "> " in line and line[0] != "#"]
    single = [formula for formula in formulas if not re.search(r"\\(begin|tag|overset)|'\s*=", formula)]
    assert len(single) > 200
    for formula in single:
        tokens = joined(Cleaner(tex(formula), Macros(), RULES).sequence())
        assert list(tokens_of(parse_formula(tokens))) == [token for token in tokens if token.text not in ("{", "}")]


@pytest.mark.parametrize(
    ("display", "phrases"),
    [
        (r"SSE = f(x)^2", ["row chain<run<S S E> = run<f group<( x )> script<^ 2>>>"]),
        (r"a = b, \quad i = 1, \dots, n", ["row chain<a = b>", "; chain<i = span<1 ., .. ., n>>"]),
        (r"a = \foo b = (c", [r"row chain<a = run<\foo b> = run<( c>>"]),
        (
            r"a &= b && \text{by (3)} \\ &= c \quad (a = 1)",
            ["row chain<a = b = c>", "reason by (3)", "aside chain<a = 1>"],
        ),
    ],
)
def test_a_display_is_parsed_without_declarations(display, phrases):
    found = parse_display(tex(display), Macros()).phrases
    assert [f"{phrase.joint} {outline(phrase.tree)}" for phrase in found] == phrases
