"""A certificate proves its own claim, survives storage, and is rejected once it has been tampered with."""

import json
from contextlib import suppress
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.kernel.certificates import Certificate, Step, Theorem, check_certificate, verify
from symcheck.kernel.proofs import Rejected
from symcheck.kernel.storage import decode, encode
from symcheck.prover.search import find_proof
from symcheck.terms.logic import FALSE
from symcheck.terms.term import Term, number
from tests.kernel.phrases import claim
from tests.kernel.random_terms import random_term

COMMUTING = "let A, B : symmetric matrix n x n | assume A B = B A | claim A B is symmetric"
PROVABLE = [
    COMMUTING,
    "let a, b : scalar | claim 2 a b <= a^2 + b^2",
    "let a : nonzero scalar | let b : scalar | assume a b = a | claim b = 1",
    "let x : vector n | claim sum(x[i]^2 for i in 1..n) >= 0",
    "let t : scalar | claim 1 in argmin((t - 1)^2 over t)",
]


@cache
def proof(text):
    found = find_proof(claim(text), claim(text).links[0], {}, 30)
    assert isinstance(found, Certificate)
    return found


def accepts(text, certificate):
    try:
        return isinstance(check_certificate(claim(text), claim(text).statement, certificate), Theorem)
    except Rejected:
        return False


def altered(certificate, place, **changes):
    steps = list(certificate.steps)
    steps[place] = steps[place]._replace(**changes)
    return replace(certificate, steps=tuple(steps))


def stored(values):
    return json.loads(json.dumps(encode(values)))


@pytest.mark.parametrize("text", PROVABLE)
def test_a_certificate_proves_only_its_own_claim(text):
    (restored,) = decode(stored([proof(text)]))
    assert restored.steps == proof(text).steps
    assert [other for other in PROVABLE if accepts(other, restored)] == [text]


@pytest.mark.parametrize("text", PROVABLE)
def test_a_changed_step_is_rejected(text):
    good = proof(text)
    for place, step in enumerate(good.steps):
        if step.rule != "assume":  # an assumption that is not needed may be anything that is discharged
            assert not accepts(text, altered(good, place, conclusion=Term("not", step.conclusion)))
            assert not accepts(text, altered(good, place, conclusion=FALSE))
        if step.premises:
            assert not accepts(text, altered(good, place, premises=(place,) * len(step.premises)))
        if step.premises and step.rule != "logic":
            assert not accepts(text, altered(good, place, premises=()))
        if step.data:
            assert not accepts(text, altered(good, place, data=None))
        if step.rule == "algebra":
            entrywise, contexts, rest = step.data
            doubled = tuple(number(2) * part for part in contexts), number(2) * rest
            assert not accepts(text, altered(good, place, data=(entrywise, *doubled)))
    assert not accepts(text, replace(good, steps=()))


@pytest.mark.parametrize(
    "weaker",
    [
        COMMUTING.replace("assume A B = B A |", ""),
        COMMUTING.replace("A B = B A", "A B = -B A"),
        COMMUTING.replace("symmetric matrix", "matrix"),
        COMMUTING.replace("is symmetric", "is psd"),
    ],
)
def test_a_proof_needs_its_hypotheses(weaker):
    assert not accepts(weaker, proof(COMMUTING))


def test_a_claim_cannot_be_assumed():
    assert not accepts(COMMUTING, Certificate((Step("assume", claim(COMMUTING).statement),)))


def test_a_lemma_is_checked_on_use():
    lemma = proof(COMMUTING)
    shown = verify(lemma)
    steps = (
        Step("lemma", shown.statement, (), "commuting"),
        *(Step("assume", fact) for fact in shown.hypotheses),
        Step("logic", shown.conclusion, tuple(range(len(shown.hypotheses) + 1))),
    )
    assert accepts(COMMUTING, Certificate(steps, {"commuting": lemma}))
    assert not accepts(COMMUTING, Certificate(steps, {"another": lemma}))
    assert not accepts(COMMUTING, Certificate(steps, {"commuting": proof(PROVABLE[1])}))
    assert not accepts(COMMUTING, Certificate(steps, {"commuting": altered(lemma, -1, rule="logic", premises=())}))
    circular = Certificate(steps, cited := {})
    cited["commuting"] = circular
    assert not accepts(COMMUTING, circular)


def test_only_the_kernel_makes_theorems():
    with pytest.raises(Rejected):
        Theorem(claim(COMMUTING), FALSE, proof(COMMUTING), object())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0))
def test_terms_survive_storage(seed):
    term = random_term(seed)
    assert decode(stored([term, (term, tuple(sorted(term.free)))])) == [term, (term, tuple(sorted(term.free)))]


ODD = st.sampled_from([None, True, -1, 10**6, 0.5, float("inf"), "", "#", "integer", "assume", "or", {}, [], ["t"]])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.integers(0), st.integers(0), ODD | st.integers(0, 60))
def test_damage_gives_neither_a_crash_nor_a_proof_of_something_false(row, cell, odd):
    damaged = stored([proof(COMMUTING)])
    table = damaged["table"]
    entry = table[row % len(table)]
    target, place = (entry, cell) if isinstance(entry, list) else (table, row)
    target[place % len(target)] = odd
    with suppress(Rejected):
        (restored,) = decode(damaged)
        if isinstance(restored, Certificate):
            assert not accepts(COMMUTING.replace("assume A B = B A |", ""), restored)


@pytest.mark.parametrize(
    "damaged",
    [
        None,
        {},
        {"table": [["t", 0]], "roots": [0]},
        {"table": [1, 0, ["f", 0, 1]], "roots": [2]},
        {"table": [], "roots": [0]},
    ]
    + [{"table": [float("inf"), ["f", 0]], "roots": [1]}],
)
def test_what_cannot_be_decoded_is_rejected(damaged):
    with pytest.raises(Rejected):
        decode(damaged)
