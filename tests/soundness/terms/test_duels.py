"""The prover against the evaluator. `python -m tests.soundness.terms 100000` is the long run."""

from pathlib import Path

import pytest

from symcheck.elaboration.statements import read_claims
from symcheck.kernel.certificates import Certificate
from symcheck.terms.claims import Claim
from symcheck.terms.records import OPERATORS
from symcheck.terms.shapes import CONDITIONALS, LAWS
from tests.soundness.terms import duels
from tests.soundness.terms.random_claims import random_claim


def test_nothing_is_both_proved_and_refuted():
    outcomes, faults = duels.duels(range(60), effort=1, seconds=0.05)
    assert not faults, "\n\n".join(faults)
    assert outcomes[duels.PROVED] >= 10
    assert outcomes[duels.REFUTED] >= 10


def test_a_prover_that_proves_everything_is_caught(monkeypatch):
    monkeypatch.setattr(duels, "find_proof", lambda *_: object.__new__(Certificate))
    monkeypatch.setattr(duels, "check_certificate", lambda *_: None)
    outcomes, _ = duels.duels(range(20), effort=1, seconds=0.1)
    assert outcomes["proved, but refuted"] >= 3


def test_the_claims_use_the_whole_language():
    used = frozenset().union(*(random_claim(seed).statement.ops for seed in range(3000)))
    in_proofs_and_reports = {"every", "surely", "attained", "finite", "interchangeable", "partial", "smooth"}
    in_the_fuzzer_of_laws = {*LAWS, *CONDITIONALS, "apply", "jacobian", "hessian", "normal_pdf"}
    assert set(OPERATORS) - used <= {"approx", "data", "def", *in_proofs_and_reports, *in_the_fuzzer_of_laws}


def test_a_claim_is_reported_as_text_that_reads_back():
    drafts = [random_claim(seed) for seed in range(100)]
    items = [read_claims(draft.text(), "random.claims", Path()).sections[-1].items[-1] for draft in drafts]
    assert sum(isinstance(item, Claim) for item in items) >= 90


@pytest.mark.parametrize("seed", [73277, 74668], ids=["a variable of negative size", "a denominator that vanishes"])
def test_an_optimum_over_nothing_is_no_fault(seed):
    assert duels.duels([seed], 1, 0.05)[1] == []
