"""Bound variables keep their meaning in definitions and in types."""

from pathlib import Path

import pytest

from symcheck.reading.claim_files import read_claims
from symcheck.terms.claims import Claim, Unreadable

DEFINITIONS = "let y, t, s : scalar\nlet g(t) = diff(t y, t)\nlet h(t, s) = diff(t s, t)\n"


@pytest.mark.parametrize(
    ("call", "read_as"),
    [("g(y)", Unreadable), ("h(y, y)", Unreadable), ("h(t, t)", Unreadable), ("g(s)", Claim), ("h(s, y)", Claim)],
)
def test_a_derivative_by_a_parameter_takes_in_no_other_variable(call, read_as):
    source = read_claims(f"{DEFINITIONS}claim {call} = y\n", "a.claims", Path())
    assert isinstance(source.sections[-1].items[-1], read_as)


@pytest.mark.parametrize("optimum", ["max(j over i, j)", "max(max(j over j) over i)"])
def test_the_type_of_an_optimums_variable_cannot_vary(optimum):
    source = read_claims(f"let i : index n\nlet j : index i\nclaim {optimum} = n\n", "a.claims", Path())
    assert "depends on `i`" in source.sections[-1].items[-1].message
