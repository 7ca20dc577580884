"""The model-labelled claims and documents. A short time limit may leave some undecided, but none may be wrong."""

import re
from pathlib import Path

import pytest

from symcheck.checking.paths import read_paths
from symcheck.checking.results import VERDICTS
from symcheck.checking.runner import check_sources

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize("path", sorted(DATA.glob("claims/*.claims")), ids=lambda path: path.stem)
def test_no_claim_gets_a_wrong_verdict(path):
    results = check_sources(read_paths([path]), seconds=0.5, repairs=False)
    assert [result.item.name for result in results if result.verdict not in (result.expected, "undecided")] == []
    assert [link.message for result in results for link in result.links if "internal" in link.message] == []
    assert sum(result.as_expected for result in results) > len(results) / 2


@pytest.mark.parametrize("path", sorted(DATA.glob("documents/*")), ids=lambda path: path.name)
def test_each_display_gets_its_verdict(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    expected = {number: found[1] for number, line in lines if (found := re.search(r"expect: (\w+)", line))}
    verdicts = {number: [] for number in expected}
    for result in check_sources(read_paths([path]), repairs=False):
        verdicts[max(number for number in expected if number <= result.place.line)].append(result.verdict)
    assert {number: max(found, key=VERDICTS.index) for number, found in verdicts.items()} == expected
