import os
import sys
from pathlib import Path

import pytest

from symcheck.checking import jobs, pool
from symcheck.checking.runner import Checker, check_sources
from symcheck.elaboration.statements import read_claims
from symcheck.errors import InputError
from symcheck.prover.search import Stuck, find_proof
from symcheck.refuter.counterexamples import find_counterexample
from symcheck.work import UNITS_PER_SECOND, meter
from symcheck.workers import Worker

TEXT = """let A, B : matrix n x n
claim before: tr(A B) = tr(B A)
claim victim: (A B)' = B' A'
claim after: A B = B A
"""
FAULTY_PROVER = """
import os
from symcheck.checking import attempts, jobs

def prepare():
    jobs.prepare()
    jobs.runaway_seconds = lambda work: 4 * work + 0.5
    real = attempts.find_proof

    def find_proof(claim, link, lemmas, *rest):
        if claim.name == "victim":
            {fault}
        return real(claim, link, lemmas, *rest)

    attempts.find_proof = find_proof
"""


@pytest.fixture(autouse=True)
def two_workers(monkeypatch):
    monkeypatch.setenv("PYTHON_CPU_COUNT", "2")


@pytest.fixture
def faulty(tmp_path, monkeypatch):
    """Gives the runner workers of its own, whose prover does something else on the claim called `victim`."""

    def install(fault):
        (tmp_path / "faulty_prover.py").write_text(FAULTY_PROVER.format(fault=fault))
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, "faulty_prover", raising=False)
        monkeypatch.setattr(pool, "prepare", __import__("faulty_prover").prepare)
        monkeypatch.setitem(pool._idle, os.getpid(), [])

    yield install
    pool._dismiss()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os._exit(9)", "cut short"),
        pytest.param(
            f"bytearray({2 * jobs.MEMORY_BYTES})",
            "ran out of memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a worker's memory"),
        ),
    ],
)
def test_a_runaway_claim_costs_only_its_own_verdict(faulty, check, fault, cause):
    faulty(fault)
    results = check(TEXT, seconds=0.2)
    assert [result.verdict for result in results.values()] == ["proved", "undecided", "refuted"]
    assert cause in results["victim"].links[0].message


def test_the_first_line_says_that_the_clock_stopped_a_search(faulty, cli):
    faulty("while rest[1] is None: pass\n            return attempts.Stuck((), ())")
    Path("a.claims").write_text(TEXT)
    report = cli("check", "a.claims", "--timeout", "0.2").stdout
    assert report.startswith("note: the clock stopped the search for 1 undecided step")
    assert "ran out of time" in report and report.endswith("1 proved, 1 undecided, 1 refuted\n")


def test_an_internal_error_is_always_shown(faulty, check):
    faulty("1 / 0")
    with pytest.warns(RuntimeWarning, match="internal error in the search for a proof"):
        results = check(TEXT, seconds=1.0)
    assert [result.verdict for result in results.values()] == ["proved", "undecided", "refuted"]
    with pytest.raises(RuntimeWarning):  # as in every other test
        check(TEXT, seconds=1.0)


def test_a_search_does_the_same_work_whatever_came_before():
    text = "let A, B : pd matrix n x n\nclaim det(A + B)^(1 / n) >= det(A)^(1 / n) + det(B)^(1 / n)"
    claim = read_claims(text).sections[0].items[-1]
    spent = []
    for _ in range(2):
        before = meter.spent
        assert isinstance(find_proof(claim, claim.links[0], {}, 0.2), Stuck)
        assert find_counterexample(claim, claim.statement, 0.1) is None
        spent.append(meter.spent - before)
    assert spent[0] == spent[1] > 0.25 * UNITS_PER_SECOND


@pytest.mark.filterwarnings("ignore:internal error")
def test_lemmas_come_from_earlier_proved_claims_of_the_scope(faulty, check):
    faulty("raise RuntimeError(sorted(name for name, theorems in lemmas.items() if theorems))")
    text = """let A, B : matrix n x n
claim shared: tr(A) = tr(A')
section one
claim elsewhere: tr(A B) = tr(B A)
section two
claim earlier: (A + B)' = A' + B'
claim false: A B = B A
claim victim: (A B)' = B' A'
claim later: A'' = A
"""
    assert "['earlier', 'shared']" in check(text, seconds=0.5)["victim"].links[0].message


def test_a_lemma_that_is_proved_late_is_still_used(faulty, check):
    faulty("if rest[1] == 1 or (link.reason and not lemmas): return attempts.Stuck((), ())")
    text = "let A : matrix n x n\nclaim victim: tr(A)\n = tr(A')\n = tr(A'') because \"needs the first\""
    assert check(text)["victim"].verdict == "proved"


def test_an_interrupt_kills_the_workers(monkeypatch):
    closed = []
    monkeypatch.setattr(Worker, "close", lambda self, close=Worker.close: closed.append(close(self)))

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        check_sources([read_claims(TEXT)], progress=interrupt)
    assert len(closed) == 2


def test_progress_reaches_the_total():
    seen = []
    check_sources([read_claims(TEXT)], repairs=False, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen) and seen[-1] == (3, 3)


def test_one_claim_can_be_checked_alone():
    checker = Checker([read_claims(TEXT)])
    assert [result.verdict for result in checker.check([2])] == ["refuted"]
    assert [task.known.seconds > 0 for task in checker._tasks] == [False, False, True]
    assert [result.verdict for result in checker.check([0, 1, 2])] == ["proved", "proved", "refuted"]


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_the_time_limit_must_be_a_positive_number(seconds):
    with pytest.raises(InputError, match="time limit"):
        check_sources([], seconds)
