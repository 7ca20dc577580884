"""Bound variables keep their meaning in definitions and in types."""

from pathlib import Path

import pytest

from symcheck.elaboration.statements import read_claims
from symcheck.terms.text import to_text

DEFINITIONS = "let y, t, s : scalar\nlet g(t) = diff(t y, t)\nlet h(t, s) = diff(t s, t)\n"


@pytest.mark.parametrize(
    ("call", "body"),
    [
        ("g(y)", "(diff(t y, t) at t = y)"),
        ("g(2)", "(diff(t y, t) at t = 2)"),
        ("h(y, y)", "(diff(y s, y) at s = y)"),
        ("h(t, t)", "(diff(t s, t) at s = t)"),
        ("g(s)", "diff(s y, s)"),
        ("h(s, y)", "diff(s y, s)"),
    ],
)
def test_a_derivative_by_a_parameter_takes_in_no_other_variable(call, body):
    claim = read_claims(f"{DEFINITIONS}claim {call} = y\n", "a.claims", Path()).sections[-1].items[-1]
    assert to_text(claim.statement.args[0].args[0]) == body


@pytest.mark.parametrize("optimum", ["max(j over i, j)", "max(max(j over j) over i)"])
def test_the_type_of_an_optimums_variable_cannot_vary(optimum):
    source = read_claims(f"let i : index n\nlet j : index i\nclaim {optimum} = n\n", "a.claims", Path())
    assert "depends on `i`" in source.sections[-1].items[-1].message
