"""The search on its own, with no refuter in front of it."""

import os
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.elaboration.sources import read_source
from symcheck.elaboration.statements import read_claims
from symcheck.errors import InputError
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.prover.core.simplex import solve
from symcheck.prover.core.tactic import PURPOSES, Ledger
from symcheck.prover.search import Stuck, find_contradiction, find_proof
from symcheck.terms.claims import Claim
from symcheck.terms.text import to_text
from symcheck.work import UNITS_PER_SECOND, meter

DATA = Path(__file__).parents[1] / "data"


def claims_of(source):
    return [item for section in source.sections for item in section.items if isinstance(item, Claim)]


def last_claim(text):
    return claims_of(read_claims(text.replace(" | ", "\n"), "a.claims", Path()))[-1]


def attempt(text, effort=None):
    claim = last_claim(text)
    return claim, find_proof(claim, claim.links[-1], {}, 60, effort)


@pytest.mark.parametrize(
    "text",
    [
        "let P, Q, R : matrix d x d | claim (P Q R P)^-1 P Q = P^-1 R^-1",
        "let M : matrix r x s | claim pinv(M' M) M' = pinv(M)",
        "let M, N : matrix r x s | let l : index s | assume s <= r"
        " | claim min(norm(M - N) over N where rank(N) <= l) = sqrt(sum(singval(M, j)^2 for j in l + 1..s))",
        "let M : matrix d x d | assume rank(M) + rank(I - M) = d | claim M M = M",
        "let G, H : psd matrix d x d | claim range(H) subset range(H + G)",
        "let G : psd matrix r x r | let H : psd matrix s x s | claim eigval(kron(G, H), 1) = eigval(H, 1) eigval(G, 1)",
        "let y : nonzero vector d | claim sqrtm(y y') = y y' / norm(y)",
        "let y : random vector r | let z : random vector s | let m : vector r + s | let G : pd matrix r x r"
        " | let K : matrix r x s | let H : pd matrix s x s | assume [y; z] ~ N(m, [G, K; K', H]) | claim Cov(y, z) = K",
        "let G : pd matrix d x d | let y : vector d | claim det(G + y y') = det(G) (1 + y' G^-1 y)",
        "let M : matrix r x s | let N : matrix s x t | claim rank(M N) + s >= rank(M) + rank(N)",
        "let M : idempotent matrix d x d | let e : index N | claim M^(e + 1) = M",
        "let M : matrix d x d | let y : vector d | claim grad(log(det(M + y y')), M) = (M' + y y')^-1",
        "let y, z : vector d | claim diag(y) z = hadamard(z, y)",
        "let y_i : iid random vector d for i in 1..m | claim Var(sum(y_i for i in 1..m)) = m Var(y_1)",
        "let G, H : symmetric matrix d x d | let l : index d | claim eigval(G + H, l) <= eigval(G, l) + eigval(H, 1)",
        "let G : symmetric matrix d x d | let U : orthonormal matrix d x r"
        " | claim min(tr(U' G U) over U) = sum(eigval(G, l) for l in d - r + 1..d)",
        "let a, c, t : scalar | let b : nonzero scalar"
        " | claim min((a t^2 - 2 b t + c) / (1 + t^2) over t) = eigval([a, b; b, c], 2)",
        "let y, z : vector d | claim abs(norm(y) - norm(z)) <= norm(y - z)",
        "let y, z : positive scalar | claim sqrt(y z) <= (y + z) / 2",
        "let D : diagonal pd matrix d x d | claim log(det(D)) = sum(log(D[j, j]) for j in 1..d)",
        "let A : symmetric matrix r x r | let B : matrix r x s | let D : symmetric matrix s x s"
        " | assume [A, B; B', D] is pd | claim D - B' A^-1 B is pd",
        "let W : matrix d x q | let s : positive scalar | claim det(W W' + s^2 I) = s^(2 (d - q)) det(W' W + s^2 I)",
        "let S : symmetric matrix d x d | let W : matrix d x q | assume W' W = I"
        " | claim tr(W' S W) <= sum(eigval(S, j) for j in 1..q)",
        "let S : symmetric matrix d x d | assume eigval(S, 1) > eigval(S, 2) | claim eigvec(2 S, 1) = +-eigvec(S, 1)",
        "let S : symmetric matrix d x d | let C : matrix d x q | let y : unit vector d"
        " | claim max(y' S y over y where C' y = 0) >= eigval(S, q + 1)",
        "let P : idempotent matrix d x d | let y : nonzero vector d | let t : scalar"
        " | assume P y = t y | claim t = 0 or t = 1",
        "let a, b : random scalar | claim sqrt(Var(a + b)) <= sqrt(Var(a)) + sqrt(Var(b))",
        "let M : matrix r x s | claim M' M = 0 iff M = 0",
    ],
)
def test_a_claim_of_each_theory_is_proved(text):
    claim, found = attempt(text)
    assert isinstance(found, Certificate), found
    assert check_certificate(claim, claim.links[-1].statement, found).claim is claim


@pytest.mark.parametrize("path", sorted(DATA.glob("claims/*.claims")), ids=lambda path: path.stem)
def test_no_false_claim_gets_a_certificate(path):
    false = [claim for claim in claims_of(read_source(path)) if claim.expected == "refuted"]
    found = {claim.name: [find_proof(claim, link, {}, 0.05, most_effort=1) for link in claim.links] for claim in false}
    assert [name for name, links in found.items() if all(isinstance(one, Certificate) for one in links)] == []


def test_a_cited_lemma_does_what_a_quick_search_cannot():
    claim = "let G : psd matrix d x d | let y : vector d | claim y' G y <= tr(G) y' y"
    assert isinstance(attempt(claim, effort=1)[1], Stuck)
    hinted = f"{claim} by rayleigh_top(S = G), eigenvalue_below_trace(S = G, i = 1)"
    assert isinstance(attempt(hinted, effort=1)[1], Certificate)


def test_an_unknown_lemma_is_an_error():
    with pytest.raises(InputError, match="no proved claim or lemma named magic"):
        attempt("let a : scalar | claim a = a by magic")


def test_what_is_left_to_prove_is_reduced():
    _, found = attempt("let v : unit vector d | let M : matrix d x d | claim v' v M = M'", effort=1)
    assert [sorted(to_text(goal).split(" = ")) for goal in found.goals] == [["M", "M'"]]


@pytest.mark.parametrize(("bound", "contradictory"), [("0", True), ("2", False)])
def test_contradictory_assumptions(bound, contradictory):
    claim = last_claim(f"let v : unit vector d | assume v' v < {bound} | claim v = v")
    assert find_contradiction(claim, 60) is contradictory


def test_the_certificate_does_not_depend_on_the_hash_seed():
    script = (
        "from tests.prover.test_proving import attempt; from symcheck.kernel.storage import encode;"
        'print(encode([attempt("let S : pd matrix p x p | let v : unit vector p'
        " | claim max(v' S v over v) = eigval(S, 1)\")[1]]))"
    )
    runs = [
        subprocess.run(
            [sys.executable, "-c", script],
            env=os.environ | {"PYTHONHASHSEED": seed},
            capture_output=True,
            check=True,
            cwd=DATA.parents[1],
        )
        for seed in "12"
    ]
    assert runs[0].stdout == runs[1].stdout


COLUMNS = st.lists(
    st.dictionaries(st.integers(0, 4), st.integers(-3, 3).filter(bool), min_size=1), min_size=1, max_size=8
)


def combined(columns, weights):
    total = {row: sum(weight * columns[i].get(row, 0) for i, weight in weights.items()) for row in range(5)}
    return {row: value for row, value in total.items() if value}


@settings(derandomize=True, deadline=None)
@given(COLUMNS, st.lists(st.integers(0, 4), min_size=8, max_size=8))
def test_the_simplex_finds_weights_wherever_there_are_some(columns, weights):
    target = combined(columns, {i: Fraction(weights[i], 3) for i in range(len(columns))})
    found = solve(columns, target, lambda: None)
    assert min(found.values(), default=0) >= 0
    assert combined(columns, found) == target


@settings(derandomize=True, deadline=None)
@given(COLUMNS)
def test_the_simplex_finds_none_where_a_plane_separates(columns):
    upward = [column for column in columns if sum(column.values()) >= 0]
    assert solve(upward, {0: 1, 1: -2}, lambda: None) is None


def test_each_tactic_says_what_it_tries():
    assert len(PURPOSES) > 30
    assert [name for name, purpose in PURPOSES.items() if len(purpose) < 30 or not purpose.endswith(".")] == []


def test_each_step_of_a_proof_names_its_tactic():
    claim = last_claim("let a, b : scalar | claim a^2 + 2 a b + 3 b^2 + 2 b + 1 >= 0")
    ledger, before = Ledger(), meter.spent
    found = find_proof(claim, claim.links[0], {}, 5, ledger=ledger)
    assert len(found.tactics) == len(found.steps) and set(found.tactics) <= set(PURPOSES)
    assert "completing the square" in found.tactics
    assert sum(tally.seconds for tally in ledger.tallies()) == pytest.approx((meter.spent - before) / UNITS_PER_SECOND)
