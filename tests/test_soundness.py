"""Verdicts against a naive interpreter. `python -m tests.soundness 50000` is the long run."""

import re
from pathlib import Path

import pytest

from tests.soundness.campaign import examine
from tests.soundness.generator import batches
from tests.soundness.judging import judge
from tests.soundness.naive.scopes import claims_of
from tests.soundness.parsing import parse_section
from tests.soundness.relations import breach, renamed, written_out
from tests.soundness.trees import to_text

# Wrong verdicts of 0.1.0, as the fuzzer shrank them: the section, the counterexample if it was refuted, and the fault.
FOUND = {
    "an idle premise": ("let a : scalar | claim a < 0 implies sqrt(a) >= 0", None, "idle"),
    "a bounded size": (
        "let b : scalar | let v : vector n"
        " | claim sum(b v[i] for i in k + 1..3) = b sum(v[i] for i in k + 1..3) for k in 1..n",
        None,
        "bound a size",
    ),
    "a trimmed range": ("let v : vector n | claim 0 = v[0] for i in 2..n", None, "idle"),
    "a guard": ("let a : scalar | let t : scalar | claim a <= 0 or min(t over t) = 0", {"a": "0"}, "true there"),
    "capture by diff": ("let t : scalar | let f(c) = diff(c, t) | claim f(t) = t", {"t": "0"}, "true there"),
    "capture by E": ("let z : random scalar | let f(c) = E(z - c) | claim f(z) < 2", None, "false"),
    "a type in place": (
        "let t : scalar | let f = abs(t) | claim min(f + 2 over t : scalar) = 2",
        {"t": "1"},
        "true there",
    ),
    "a lemma's hypothesis": (
        "let t : scalar | let x_i : scalar for i in 3..n | claim max(n - 2 - abs(t) over t) = abs(n - 2)"
        " | let x_i : scalar for i in 1..n | claim max(n - 2 - abs(t) over t) <= n - 2",
        {"n": "1"},
        "true there",
    ),
    "a value as a constraint": (
        "let t : scalar | let a : scalar | let f(c) = c^2 | assume t in argmax(0 - f(t - a) over t)"
        " | claim t in argmin(0 - f(t - a) over t)",
        None,
        "false",
    ),
    "a tied derivative": (
        "let s : scalar | let t : scalar | assume s = t | let f = s | claim diff(f, t) = 1",
        {"s": "0", "t": "0"},
        "only tied",
    ),
    "an integer exponent": ("let v : vector n | let i : index n | claim v[i]^(1^2) >= 0", None, "false"),
    "a truncated number": ("claim 1 - 7 / 1000 ~= 0", None, "false"),
    "two signs": (
        "claim eigvec([7, -2; -2, 7], 1)[1] ~= -0.7 and eigvec([7, -2; -2, 7], 1)[2] ~= -0.70",
        None,
        "false",
    ),
    "nothing random": ("let y : scalar | claim E(y) = y", None, "nothing is random"),
    "an infinite mean": ("let z : random scalar | claim Var(exp(z)) = E(exp(z)^2) - E(exp(z))^2", None, "finite"),
    "a size made up": ("let B : matrix n x n | claim rank([B, 0; 0, 0]) != 0", {"n": "1", "B": "0"}, "settles a size"),
}


def section(text):
    return parse_section(text.replace(" | ", "\n"))


def judged(text, values=None):
    """As if the last claim were proved, or refuted at these values."""
    counterexample = {"values": values, "exact": True, "choices": {}, "notes": []}
    step = {"verdict": "refuted" if values else "proved", "message": "", "counterexample": counterexample}
    return judge(claims_of(section(text))[-1], step | {"conditions": [], "steps": [step]})


def test_random_claims_and_past_faults_get_no_wrong_verdict():
    (sections,) = batches(150, seed=0)
    counts, faults = examine([*sections, *(section(text) for text, _, _ in FOUND.values())], timeout=0.04)
    assert not faults, "\n\n".join(map(str, faults))
    assert counts["proved and judged"] >= 25
    assert counts["refuted and judged"] >= 25


@pytest.mark.parametrize(("text", "values", "fault"), FOUND.values(), ids=FOUND)
def test_a_wrong_verdict_is_caught(text, values, fault):
    assert fault in judged(text, values).fault


def test_a_counterexample_must_meet_the_conditions():
    text = "let a : positive scalar | assume a != 2 | claim 1 / (a - 3) = 7"
    assert judged(text, {"a": "1"}) == (True, "", "")
    for outside in ("-1", "2", "3"):
        assert "outside the conditions" in judged(text, {"a": outside}).fault


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("diff(diff(1 / t, t), t)", "2 / t^3"),
        ("grad(det(A), A)[1, 1]", "det(A) inv(A)[1, 1]"),
        ("min(abs(t - a) + t^2 over t where t >= abs(a) + 1)", "abs(a) + 1 - a + (abs(a) + 1)^2"),
        ("min(u' u over u where ones(n)' u = 1)", "1 / n"),
        ("max(u' u over u : unit vector n)", "1"),
        ("sum(i for i in 1..n where i != 1)", "n (n + 1) / 2 - 1"),
        ("Var(a z + 1)", "a^2 (E(z^2) - E(z)^2)"),
        ("tr([A, 0; 0, a] + I)", "tr(A) + a + n + 1"),
    ],
)
def test_the_interpreter_tells_true_from_false(left, right):
    lets = "let a : scalar | let t : scalar | let u : vector n | let A : matrix n x n | let z : random scalar"
    assert judged(f"{lets} | claim {left} = {right}") == (True, "", "")
    assert judged(f"{lets} | claim {left} = {right} + 1").fault == "proved, but false"


def test_rounding_errors_refute_nothing():
    assert judged("claim (exp(2)^9)^2 = exp(2)^18") == (False, "", "")


def test_the_text_says_what_the_interpreter_is_given():
    (sections,) = batches(500, seed=1)
    for tree in sections:
        assert parse_section(to_text(tree)) == tree


def test_variants_capture_nothing():
    original = section("let f(k) = sum(k i for i in 1..n) | claim f(i) > 0 for i in 1..n")
    assert to_text(written_out(original).args[-1]) == "claim sum(op oo for oo in 1..n) > 0 for op in 1..n"
    assert to_text(renamed(original).args[0]) == "let f(op) = sum(op oo for oo in 1..n)"
    assert written_out(section("let f(c) = diff(c t, t) | claim f(t) = t")) is None


def test_only_a_change_between_decided_verdicts_is_a_breach():
    assert breach("renamed", ["proved"], ["error"])
    assert breach("negated", ["proved"], ["proved"])
    assert not breach("renamed", ["proved"], ["undecided"])


def test_the_fuzzer_imports_nothing_of_the_product():
    folder = Path(__file__).with_name("soundness")
    for file in [*folder.glob("*.py"), *folder.glob("naive/*.py")]:
        assert not re.search(r"(from|import) symcheck", file.read_text()), file
