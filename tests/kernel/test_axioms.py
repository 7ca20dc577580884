"""The axioms are few, documented, and true under the evaluator, which shares no code with the kernel."""

from pathlib import Path

import pytest

from symcheck.kernel.axioms import FILES, axiom_claims, axioms
from symcheck.refuter.instances import trials

LINKS = [
    pytest.param(claim, link.statement, id=f"{claim.name}-{i}")
    for _, claim in axiom_claims()
    for i, link in enumerate(claim.links)
]


@pytest.mark.parametrize(("claim", "statement"), LINKS)
def test_an_axiom_holds_on_varied_instances(claim, statement):
    count = 8 if any(symbol.is_random for symbol in claim.symbols) else 40  # each has many outcomes
    results = list(trials(claim, statement, count, seconds=60))
    assert False not in results
    assert len(results) >= count / 4


def test_every_axiom_in_the_file_is_read():
    lines = [line for path in FILES for line in path.read_text(encoding="utf-8").splitlines()]
    assert sum(line.startswith("claim") for line in lines) == len(axiom_claims())


def test_there_are_at_most_thirty_and_the_docs_list_them():
    page = (Path(__file__).parents[2] / "docs" / "trusted.md").read_text(encoding="utf-8")
    rows = page.partition("## Axioms")[2].partition("\n## ")[0].splitlines()
    assert [row.split("|")[1].strip() for row in rows if row.startswith("|")][2:] == list(axioms())
    assert len(axioms()) <= 30
