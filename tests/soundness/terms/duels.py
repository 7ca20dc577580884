"""Holds the prover against the evaluator on one random claim. Each works without knowing what the other found."""

import traceback
from collections import Counter

from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.prover.search import find_proof
from symcheck.refuter.counterexamples import find_counterexample
from symcheck.refuter.examples import Counterexample
from symcheck.refuter.instances import trials
from tests.soundness.terms.random_claims import random_claim

PROVED, REFUTED, OPEN = "proved", "refuted", "undecided"
UNTRIED, MEANINGLESS = "proved with no instance found", "shown to have no meaning"
TRIALS, SEARCH_SECONDS = 33, 0.2


def duel(seed, effort, seconds, drafted=random_claim):
    """The outcome, and the fault if there is one."""
    draft = drafted(seed)
    claim = draft.claim()
    proof = find_proof(claim, claim.links[0], {}, seconds, effort)
    if proved := isinstance(proof, Certificate):
        check_certificate(claim, claim.statement, proof)
        if not (results := list(trials(claim, claim.statement, TRIALS, SEARCH_SECONDS))):
            return UNTRIED, None
        # The trials leave out the symbols that do not bear on the link, so only the search has the last word.
        found = find_counterexample(claim, claim.statement, 5, 2) if False in results else None
    else:
        found = find_counterexample(claim, claim.statement, SEARCH_SECONDS, 1)
    if found is None:
        return PROVED if proved else OPEN, None
    if proved or (draft.is_true and isinstance(found, Counterexample)):
        fault = "proved, but refuted" if proved else "true by construction, but refuted"
        return fault, "\n".join([f"# seed {seed}: {fault}", draft.text(), *(f"# {line}" for line in found.lines())])
    return REFUTED if isinstance(found, Counterexample) else MEANINGLESS, None


def duels(seeds, effort, seconds, drafted=random_claim):
    """How often each outcome came, and the faults."""
    outcomes, faults = Counter(), []
    for seed in seeds:
        try:
            outcome, fault = duel(seed, effort, seconds, drafted)
        except Exception as error:
            error.add_note(f"# seed {seed}\n{drafted(seed).text()}")
            outcome, fault = "crashed", "".join(traceback.format_exception(error, limit=-6))
        outcomes[outcome] += 1
        faults += [fault] if fault else []
    return outcomes, faults
