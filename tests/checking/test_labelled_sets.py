"""The model-labelled claims and documents. Work is counted, so the verdicts do not depend on the machine."""

import os
import re
import zlib
from collections import Counter
from pathlib import Path

import pytest

from symcheck.checking import plan
from symcheck.checking.paths import read_paths
from symcheck.checking.results import VERDICTS
from symcheck.checking.runner import check_sources
from symcheck.terms.claims import Claim

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests" / "data"
SETS = sorted([*DATA.glob("claims/*.claims"), *ROOT.glob("benchmarks/sets/*.claims")])
UNDECIDED = {tuple(line.split()) for line in (DATA / "undecided.txt").read_text().splitlines()[1:]}


def only(source, wanted):
    def kept(section):
        return tuple(item for item in section.items if not isinstance(item, Claim) or wanted(item))

    return source._replace(sections=tuple(section._replace(items=kept(section)) for section in source.sections))


def is_due(path, claim):
    """Proofs are slow to find, so of the true claims in benchmarks/sets a fixed quarter is tried, or all if asked."""
    if claim.expected == "refuted" or path.is_relative_to(DATA) or os.environ.get("SYMCHECK_ALL_CLAIMS"):
        return True
    return zlib.crc32(claim.name.encode()) % 4 == 0


@pytest.mark.parametrize("path", SETS, ids=lambda path: path.stem)
def test_each_claim_keeps_its_verdict(path, monkeypatch):
    source = only(*read_paths([path]), lambda claim: is_due(path, claim))

    def lost(expected):
        wanted = only(source, lambda claim: claim.expected == expected and (path.stem, claim.name) not in UNDECIDED)
        results = check_sources([wanted], repairs=False)
        return {result.item.name: result.verdict for result in results if not result.as_expected}

    rest = check_sources([only(source, lambda claim: (path.stem, claim.name) in UNDECIDED)], 0.2, repairs=False)
    assert [result.item.name for result in rest if result.verdict != "undecided"] == []
    assert lost("refuted") == {}
    # To save time, the true claims meet no search for a counterexample: the fuzzers hold the two against each other.
    # Nor do they meet the quick search for a proof, with which the long one begins, or get remarks.
    stages = (tuple(one for one in stage if one.name != "refute" and one.effort is None) for stage in plan.STAGES)
    monkeypatch.setattr(plan, "STAGES", tuple(filter(None, stages)))
    monkeypatch.setattr(plan, "REMARK", plan.REPAIR)
    assert lost("proved") == {}


def test_no_verdict_on_the_soundness_set_is_wrong():
    """A statement with two readings, or about nothing, is an error."""
    results = check_sources(read_paths([DATA / "soundness.claims"]), seconds=1, repairs=False)
    assert Counter(result.verdict for result in results if not result.as_expected) == {"error": 17, "undecided": 1}


@pytest.mark.parametrize("path", sorted(DATA.glob("documents/*")), ids=lambda path: path.name)
def test_each_display_gets_its_verdict(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    expected = {number: found[1] for number, line in lines if (found := re.search(r"expect: (\w+)", line))}
    verdicts = {number: [] for number in expected}
    for result in check_sources(read_paths([path]), repairs=False):
        verdicts[max(number for number in expected if number <= result.place.line)].append(result.verdict)
    assert {number: max(found, key=VERDICTS.index) for number, found in verdicts.items()} == expected
