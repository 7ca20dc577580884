from pathlib import Path

import pytest

from symcheck.elaboration.statements import read_claims
from symcheck.terms.claims import Claim


@pytest.fixture(scope="session")
def read():
    """The last claim of a text in which `|` parts the lines. A bare last statement is the claim."""

    def claim_of(text):
        *before, last = (line.strip() for line in text.split("|"))
        found = read_claims("\n".join([*before, f"claim {last}"]), "test.claims", Path()).sections[-1].items
        assert not [item for item in found if hasattr(item, "message")]
        assert isinstance(found[-1], Claim)
        return found[-1]

    return claim_of
