import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import mpmath
import pytest
import sympy

from symcheck.elaboration.sources import read_source
from symcheck.evaluate.operators import RULES
from symcheck.refuter.counterexamples import find_counterexample, settle
from symcheck.refuter.examples import Counterexample, Empty, Example, Misuse, Settled
from symcheck.refuter.instances import check_witness, equal_dimensions, find_witness, trials, truth_on
from symcheck.terms.claims import Claim
from symcheck.terms.records import OPERATORS
from symcheck.terms.shapes import STATEMENTS
from symcheck.terms.term import number

DATA = Path(__file__).parents[1] / "data"
HARD = [
    claim
    for section in read_source(DATA / "hypotheses.claims").sections
    for claim in section.items
    if isinstance(claim, Claim)
]


def labelled(expected):
    return pytest.mark.parametrize("claim", [c for c in HARD if c.expected == expected], ids=lambda claim: claim.name)


@pytest.fixture
def refute(read):
    def result(text, effort=2):
        claim = read(text)
        return find_counterexample(claim, claim.statement, 60, effort)

    return result


def test_every_operator_has_a_meaning():
    assert set(OPERATORS) - set(RULES) - STATEMENTS == {"argmax", "argmin", "span", "all", "partial"}


@labelled("refuted")
def test_false_claims_are_refuted(claim):
    found = find_counterexample(claim, claim.statement, 60)
    assert isinstance(found, Counterexample)
    assert pickle.loads(pickle.dumps(found)) == found


@labelled("proved")
def test_true_claims_have_a_witness_that_can_be_stored(claim):
    witness = find_witness(claim, claim.statement, 60)
    assert type(witness) is Example
    assert check_witness(claim, claim.statement, json.loads(json.dumps(witness.stored)))


@pytest.mark.parametrize(
    "text",
    [
        "let a : scalar | sqrt(a)^2 = a",
        "let a : scalar | diff(abs(a), a)^2 = 1",
        "let a : scalar | diff(sqrt(a^2) sqrt(a^2), a) = 2 a",
        "let x : vector 2 | norm(grad(sqrt(abs(x[1] x[2])), x)) > 0",
        "let a : scalar | diff(max(a, 0), a) = indicator(a > 0)",
        "let a : scalar | diff(pinv(a), a) a^2 = -1",
        "let S : symmetric matrix p x p | eigvec(S, 1) = eigvec(2 S - S, 1)",
        "let x_i : iid random scalar for i in 1..n | E(x_1 x_2) = E(x_1)^2",
        "let x : vector n | let t : scalar | min(norm(x - t ones(n))^2 over t) = n cov(x, ddof=0)",
        "let S : pd matrix 2 x 2 | let x : vector 2 | max(x' S x over x where norm(x) <= 1) = eigval(S, 1)",
        "let a, t : scalar | min(t^4 - 2 a^2 t^2 over t) = -a^4",
        "let a, t : scalar | max(a sin(t) over t) = abs(a)",
        "let W : orthonormal matrix p x k | k <= p",
        "let K : skew matrix 2 x 2 | rank(cos(1) I + K) = 2",
        "let A : matrix n x n | assume A is symmetric | eigval(A, 1) >= A[1, 1]",
        "let A : matrix n x n | A is symmetric and eigval(A, n) > 0 implies A is pd",
        "let A : matrix n x n | eigval(A, n) > 0 and A = A' implies tr(A) > 0",
        "let A : matrix n x n | eigval(A, n) > 0 implies (A = A' implies tr(A) > 0)",
        "let A : symmetric matrix n x n | A is psd and sqrtm(A) = I implies A = I",
        "let A_i : matrix 2 x 2 for i in 1..m | assume A_i = A_i' and eigval(A_i, 2) > 0 for i in 1..m | tr(A_1) > 0",
        "let a, t : scalar | a > 0 and min(a t^2 over t) = 0 implies a >= 0",
        "let t : scalar | let a : vector n | min(a[i] t^2 over t) + 0 sqrt(a[i]) = 0 for i in 1..n",
        "let s, t : scalar | max(min(s t^2 - s over t) + 0 sqrt(s) over s) = 0",
        "let x : random scalar | x >= 0 implies E(x) >= 0",
        "let x : random scalar | E(x^2) = 0 iff x = 0",
        "let x, y : random scalar | let a : scalar | y = a x implies Var(y) = a^2 Var(x)",
        "let x : random scalar | x > 0 or x <= 0",
        "let t : scalar | min(t^4 - t^2 over t where t >= 1) = 0",
    ],
)
def test_true_claims_are_not_refuted(refute, text):
    assert refute(text) is None


@pytest.mark.parametrize(
    "text",
    [
        "let x : random scalar | x >= 0 implies E(x) >= 1",
        "let x : random scalar | E(x) = 0 iff x = 0",
        "let x : random scalar | assume x = 0 or x = 1 | Var(x) = 0",
        "let A : matrix n x n | A = A' and eigval(A, 1) > 0 implies tr(A) > 0",
        "let v : vector p | let X : matrix n x p | argmax(norm(X v)^2 over v) = argmin(norm(X - X v v')^2 over v)",
    ],
)
def test_what_is_false_on_any_reading_is_refuted(refute, text):
    assert isinstance(refute(text), Counterexample)


def test_terms_that_are_left_out_need_not_be_defined(refute):
    assert refute("let x : vector n | sum(x[i] / x[i] for i in 1..n where x[i] != 0) = n")


def test_the_counterexample_is_small_and_has_both_sides(refute):
    found = refute("let A, B : matrix n x n | let unused : vector m | A B = B A")
    n, A, B = (value.to_sympy() for value in found.values)
    assert n == 2
    assert sum(map(abs, [*A, *B])) == 2
    assert [side.to_sympy() for side in found.sides] == [A * B, B * A]


def test_irrational_values_are_shown_exactly(refute):
    assert [value.to_sympy() ** 2 for value in refute("let a : scalar | a^2 != 2").values] == [2]
    (root,) = refute("let a : scalar | a^3 - a != 1").values
    assert not root.exact
    assert abs(root.to_sympy() - sympy.Float("1.324717957245")) < 1e-11


def test_close_sides_get_the_digits_that_tell_them_apart(refute):
    left, right = refute("exp(1) = exp(1 + 10^-30)").sides
    assert left.value is not right.value


def test_digits_that_are_shown_are_right(refute):
    with mpmath.workdps(5020):
        assert abs(refute("sin(10^5000) = 2").sides[0].to_sympy() - mpmath.sin(mpmath.mpf(10) ** 5000)) < 1e-11


def test_a_choice_of_eigenvectors_is_shown_only_if_it_matters(refute):
    assert refute("let S : symmetric matrix p x p | eigvec(S, 1)[1] >= 0").choices
    assert not refute("let S : symmetric matrix p x p | norm(eigvec(S, 1)) = 2").choices


@pytest.mark.parametrize(
    "text",
    [
        "let A : matrix n x n | eigval(A, 1) = 5",
        "let A, B : symmetric matrix n x n | eigval(A B, 1) = eigval(B A, 1)",
        "let S : symmetric matrix n x n | sqrtm(S)^2 = S",
        "let A : matrix n x n | assume eigval(A, 1) > 0 | tr(A) = tr(A')",
        "let A : matrix n x n | tr(A) > 0 and eigval(A, 1) > 0 implies tr(A) > 0",
    ],
)
def test_misuse_wins(refute, text):
    assert isinstance(refute(text, effort=1), Misuse)


def test_a_proved_optimum_may_name_other_symbols(read):
    claim = read("let t, y : scalar | max(sin(t) over t) >= 0")
    value = read("let t, y : scalar | 1 + y - y = 1").statement.args[0]
    assert find_counterexample(claim, claim.statement, 60, 1, {claim.statement.args[0]: value}) is None


def test_a_proved_optimum_is_used(read):
    claim = read("let t : scalar | max(sin(t) over t) = 2")
    assert find_counterexample(claim, claim.statement, 60, 1) is None
    assert find_counterexample(claim, claim.statement, 60, 1, {claim.statement.args[0]: number(1)})


@pytest.mark.parametrize(
    "text",
    [
        "let a : scalar | sqrt(-1 - a^2) = 0",
        "let K : skew matrix 3 x 3 | inv(K) K = I",
        "let W : orthonormal matrix 2 x 3 | let a : scalar | a = a",
        "let v : unit vector 1 | max(v over v where v = 0) = 0",
    ],
)
def test_a_claim_about_nothing_has_no_witness(read, text):
    claim = read(text)
    assert find_witness(claim, claim.statement, 0.1) is None


@pytest.mark.parametrize(
    "text",
    [
        "let X : matrix 784 x 784 | tr(X' X) = norm(X)^2",
        "let X : matrix 5000 x 784 | assume ones(5000)' X = 0 | cov(X) = X' X / 4999",
        "let X : matrix 5000 x 784 | let c : positive scalar | (X' X + c I)^-1 (X' X + c I) = I",
        "let W : matrix 784 x 50 | assume W' W = I | norm(W)^2 = 50",
        "let S : psd matrix 784 x 784 | let v : unit vector 784 | max(v' S v over v) = eigval(S, 1)",
        "let x_i : vector 784 for i in 1..60000 | sum(x_i' x_i for i in 1..60000) >= 0",
    ],
)
def test_large_fixed_sizes_have_a_witness(read, text):
    claim = read(text)
    assert type(find_witness(claim, claim.statement, 60)) is Example


@pytest.mark.parametrize(
    "text",
    [
        "let X : matrix 2000 x 784 | (X X')^-1 X X' = I",
        "let X : orthonormal matrix 784 x 2000 | X = X",
        "let X : matrix 2000 x 784 | X[2001, 1] = X[2001, 1]",
        "let X : matrix 2000 x 784 | assume X = 0 | assume X' X != 0 | X = X",
        "let X : matrix 2000 x 784 | let a : scalar | assume a^2 < 0 | X = X",
        "let K : skew invertible matrix 1001 x 1001 | K = K",
        "let W : orthonormal matrix 2000 x 784 | max(norm(W) over W where W = 0) = 1",
    ],
)
def test_large_claims_about_nothing_have_none(read, text):
    claim = read(text)
    assert find_witness(claim, claim.statement, 0.1) is None


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("sqrt(eigvec([2, 1; 1, 2], 2)[1]) ~= 0.84", Settled),
        ("sqrt(eigvec([2, 1; 1, 2], 2)[2]) ~= 0.84", Settled),
        ("sqrt(eigvec([2, 1; 1, 2], 2)[1]) ~= 0.85", Counterexample),
        ("sqrt(eigvec([2, 1; 1, 2], 2)[2]) ~= 0.85", Counterexample),
        ("sqrt(eigvec([2, 1; 1, 2], 2)[1] - 1) ~= 0.84", Empty),
        ("let t : scalar | min((t^2 - 1)^2 + t over t) ~= -1.056", Settled),
        ("let t : scalar | min((t^2 - 1)^2 + t over t) ~= 0.93", Counterexample),
        ("let t : scalar | min(t^2 over t where t > -eigval([1, 2; 0, 1], 1)) = 0", Misuse | None),
    ],
)
def test_free_signs_and_optima_in_closed_claims(read, text, kind):
    claim = read(text)
    assert isinstance(settle(claim, claim.statement, 60), kind)


def test_a_stored_witness_is_checked(read):
    claim = read("let v : unit vector 2 | v' v = 1")
    stored = {"integers": {}, "values": {"v": [[2, 1, "3/5", "4/5"]]}, "weights": ["1"], "turns": []}
    assert truth_on(claim, claim.statement, stored).holds
    for change in ({"values": {"v": [[2, 1, "1", "1"]]}}, {"values": {"v": [[1, 1, "1"]]}}, {"weights": ["2"]}):
        assert not check_witness(claim, claim.statement, stored | change)
    for garbage in (None, 3, [], {}, stored | {"numbers": [["log", "-1"]]}, stored | {"values": {"v": [["x"]]}}):
        assert not check_witness(claim, claim.statement, garbage)


def test_dimensions_that_are_forced_to_be_equal(read):
    forced = read("let A : matrix m x n | let B : matrix n x m | inv(A B) A = A inv(B A)")
    assert [(a.name, b.name) for a, b in equal_dimensions(forced, forced.statement, 60)] == [("m", "n")]
    free = read("let A : matrix m x n | inv(A' A) A' A = I")
    assert not equal_dimensions(free, free.statement, 60)
    cramped = read("let X : matrix n x k | let Z : matrix n x r | inv([X, Z]' [X, Z]) is symmetric")
    assert not equal_dimensions(cramped, cramped.statement, 60)


def test_trials(read):
    true, false = (read(f"let A, B : matrix n x n | {text}") for text in ("tr(A B) = tr(B A)", "A B = B A"))
    assert list(trials(true, true.statement, 20)) == [True] * 20
    assert set(trials(false, false.statement, 20)) == {True, False}


def test_results_do_not_depend_on_the_hash_seed():
    script = f"""
from pathlib import Path
from symcheck.elaboration.sources import read_source
from symcheck.refuter.counterexamples import find_counterexample
for section in read_source(Path({str(DATA / "claims" / "traps.claims")!r})).sections[:22]:
    for claim in section.items[-1:]:
        found = find_counterexample(claim, claim.statement, 60, 1)
        print(found and found.lines())
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(("factor", "is_false"), [("1", False), ("-1", True)])
def test_an_eigenvector_has_its_derivative(read, factor, is_false):
    claim = read(
        "let A, B : symmetric matrix n x n | let t : scalar | let M = A + t B"
        f" | diff(eigvec(M, 1), t) = {factor} pinv(eigval(M, 1) I - M) B eigvec(M, 1)"
    )
    found = list(trials(claim, claim.statement, 6, 0.5))
    assert len(found) > 2
    assert (False in found) == is_false
