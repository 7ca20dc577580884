"""A definition that holds a derivative keeps its meaning wherever it is called."""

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
