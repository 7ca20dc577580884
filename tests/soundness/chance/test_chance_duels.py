"""The prover against the evaluator. `python -m tests.soundness.chance 10000` is the long run."""

from symcheck.evaluate.chance import laws
from tests.soundness.chance.random_claims import random_claim
from tests.soundness.terms import duels


def test_no_theorem_is_refuted_and_nothing_refuted_is_proved():
    outcomes, faults = duels.duels(range(10), 1, 0.02, random_claim)
    assert not faults, "\n\n".join(faults)
    assert outcomes[duels.REFUTED] >= 2


def test_an_evaluator_that_takes_all_for_independent_is_caught(monkeypatch):
    monkeypatch.setitem(laws._CONFIRMATIONS, "independent", lambda *_: True)
    drafts = ((seed, random_claim(seed)) for seed in range(400))
    seeds = [seed for seed, draft in drafts if draft.is_true and "implies E(" in draft.lines[-1]]
    assert any(duels.duel(seed, 1, 0.01, random_claim)[1] for seed in seeds)
