"""What a statement means: binding, guards, definedness and constraints, as docs/language.md gives them."""

import re
from pathlib import Path

import pytest

from symcheck.checking.runner import check_sources
from symcheck.elaboration.statements import read_claims
from symcheck.report.verdicts.terminal import details

DATA = Path(__file__).parents[1] / "data"
LINES = (DATA / "meaning.claims").read_text(encoding="utf-8").splitlines()
CLAIMS = {number: line for number, line in enumerate(LINES, 1) if line.startswith(("claim", "refute"))}


@pytest.fixture(scope="module")
def results():
    found = check_sources([read_claims("\n".join(LINES))], seconds=1.5, repairs=False)
    return {result.item.place.line: result for result in found}


@pytest.mark.parametrize("line", CLAIMS, ids=CLAIMS.values())
def test_rule(results, line):
    kind, words = re.match(r"(?:# (error|note|condition): (.*))?", LINES[line - 2]).groups("")
    report = "\n".join(details(results[line]))
    assert results[line].verdict == ("error" if kind == "error" else results[line].expected), report
    assert words in report


def test_a_guard_does_not_hide_that_a_size_is_kept_small(check):
    text = "let v : vector n\nlet j : index n\nclaim c: 0 sum(v[i] for i in k + 1..3) = 0 for k in 1..n where k != j"
    assert check(text, seconds=1)["c"].verdict != "proved"
