"""Quantifiers, subspaces, norms and pairs: counterexamples, witnesses, and the translation that Z3 is given."""

import json
from pathlib import Path
from random import Random

import pytest
from flint import fmpq

from symcheck.checking.meaning.occasions import occasions
from symcheck.elaboration.sources import read_source
from symcheck.evaluate.deciding.procedure import Script
from symcheck.evaluate.deciding.translation import has_deciding_point
from symcheck.evaluate.limits import Undefined, work_limit
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.refuter.counterexamples import find_counterexample, settle
from symcheck.refuter.examples import Counterexample, Example, Misuse, Settled
from symcheck.refuter.instances import check_witness, find_witness
from symcheck.terms.claims import Claim

SOURCE = read_source(Path(__file__).parents[1] / "data" / "forms.claims")
CLAIMS = [item for section in SOURCE.sections for item in section.items if isinstance(item, Claim)]


def labelled(expected):
    return pytest.mark.parametrize("claim", [c for c in CLAIMS if c.expected == expected], ids=lambda claim: claim.name)


@labelled("refuted")
def test_false_claims_are_refuted(claim):
    found = find_counterexample(claim, claim.statement, 1, 2) or find_counterexample(claim, claim.statement, 3)
    assert isinstance(found, Counterexample)


@labelled("proved")
def test_true_claims_have_a_witness_that_can_be_stored(claim):
    witness = find_witness(claim, claim.statement, 1)
    assert type(witness) is Example
    assert check_witness(claim, claim.statement, json.loads(json.dumps(witness.stored)))


@pytest.mark.parametrize(
    "text",
    [
        "let a : scalar | t^3 + t = 7 a + 1 for some t : scalar",
        "let a : positive scalar | exp(t) = a for some t : scalar",
        "let A : matrix n x n | inv(A) x = ones(n) for some x : vector n",
        "let A : matrix n x n | x != 0 and inv(A) x != 0 for some x : vector n",
        "let a : scalar | (x / x = 1 for x : scalar) or a > a",
        "let a : scalar | (sqrt(x - a) >= 0 for x : scalar) or a > a",
        "let a : scalar | min((a - 3) s t^2 over t : scalar) = 0 for some s : scalar",
        "let S : symmetric matrix n x n | eigval(X, 1) = eigval(S, 1) for some X : matrix n x n",
        "let S : symmetric matrix n x n | S v = eigval(S, 1) v for some v : unit vector n",
        "let v : vector n | x = v[2..n] for some x : vector n - 1",
        "let u : vector n | sum(x[i] / x[i] for i in 1..n where x[i] != 0) = 0 for some x : vector n",
        "let A : matrix n x n | not (t is eigenvalue of A for t : scalar)",
    ],
)
def test_true_claims_are_not_refuted(read, text):
    claim = read(text)
    assert find_counterexample(claim, claim.statement, 0.15, 1) is None


@pytest.mark.parametrize(
    "text",
    [
        "let A : matrix n x n | t = eigval(A, 1) for some t : scalar",
        "let a : scalar | (eigval(X, 1) >= eigval(X, 2) for X : matrix 2 x 2) or a > a",
        "let S : symmetric matrix n x n | chol(S) chol(S)' = S",
        "let A, B : symmetric matrix n x n | eigval(A, B, 1) >= eigval(A, B, n)",
    ],
)
def test_a_misuse_is_no_counterexample(read, text):
    claim = read(text)
    assert isinstance(find_counterexample(claim, claim.statement, 5, 1), Misuse)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("x^2 = 2 for some x : scalar", Settled),
        ("x^2 = 1 - sqrt(2) for some x : scalar", Counterexample),
        ("x^2 = sqrt(2) - 1 for some x : scalar", Settled),
        ("x^2 < pi - 3.1416 for some x : scalar", Counterexample),
        ("Q [3; 4] = [5; 0] and det(Q) = -1 for some Q : orthogonal matrix 2 x 2", Settled),
        ("(t is eigenvalue of T iff t = 0 for t : scalar) and norm(T, 2) = 5 for some T : matrix 2 x 2", Settled),
        ("min(norm([3, 0; 0, -2] - B, 2) over B : matrix 2 x 2 where rank(B) <= 1) = 2", Settled),
        ("min(norm(F)^2 over F : matrix 2 x 2 where [3, 0; 0, -2] + F is singular) = 3", Counterexample),
        ("max(tr([3, 0; 0, -2] B) over B : matrix 2 x 2 where norm(B, 2) <= 2) = 10", Settled),
        ('min(1 + tr([3, 0; 0, -2] B) over B : matrix 2 x 2 where norm(B, "nuc") <= 2) = -5', Settled),
        ("max(tr([3, 1; 1, 3] proj(V)) over V : subspace 2 where dim(V) = 1) = 4", Settled),
        ("not (x y = 1 for some y : scalar for x : scalar)", Settled),
        ("eigvec([2, 0; 0, 1], [4, 0; 0, 1], 2) ~= [-0.50; 0.00]", Settled),
        ("eigvec([2, 0; 0, 1], [4, 0; 0, 1], 2) = [0.5; 0]", Counterexample),
    ],
)
def test_closed_claims(read, text, kind):
    claim = read(text)
    assert isinstance(settle(claim, claim.statement, 5), kind)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("let a : scalar | t^2 = a for some t : scalar", "holds for no t, by Z3's decision procedure"),
        ("let a : scalar | t [1; 1] = [a; 1] for some t : scalar", "holds for no t, by exact linear algebra"),
        ("let a : scalar | (a t = 0 for t : scalar) implies a = 1", "holds for all t, by exact algebra"),
        ("let a : scalar | not (t^2 = a for some t : scalar)", "at t = 0, t^2 = a holds"),
    ],
)
def test_a_counterexample_says_what_was_decided(read, text, note):
    claim = read(text)
    assert note in find_counterexample(claim, claim.statement, 5, 1).notes[-1]


@pytest.mark.parametrize(
    "text",
    [
        "let a : scalar | (sqrt(-1 - x^2) = a for x : scalar) or a > a",
        "let a : scalar | not (Q = 2 Q for some Q : orthonormal matrix 1 x 2)",
        "let v : vector n | not (v[i] = 0 for some i in 1..n where i > n)",
        "let v : vector n | prod(v[i] for i in 1..n where i > n) = 1",
    ],
)
def test_a_binder_over_nothing_is_idle(read, text):
    claim = read(text)
    *_, inside = (each for each in occasions(claim, claim.statement) if each.kind in ("range", "guard"))
    assert find_witness(inside.within(claim), claim.statement, 0.05, inside.reach.symbols) is None


VALUES = [
    *("abs(X[1, 2]) / X[2, 1]", "sign(tr(X)) + sqrt(X[1, 1])", "inv(X)[1, 2]", "(X^-2)[2, 1]", "pinv(X)[1, 2]"),
    *("norm(X)", "norm(X, 1)", "norm(X, inf)", "norm(X, 2)", 'norm(X, "nuc")', "cond(X)", "singvals(X)[2]"),
    *("rank(X)", "dim(null(X))", "proj(range(X))[1, 2]", "dim(intersect(range(X[1, 1]), null(X[2, 2])))"),
    *("eigval(X + X', 2)", "sqrtm(X' X)[1, 2]", "chol(X' X + I)[2, 1]", "grad(det(X), X)[1, 2]"),
    *("max(X[1, 1], X[2, 2]) - min(X[i, 2] for i in 1..2)", "prod(abs(X[i, i]) X' for i in 1..2)[1, 2]"),
    *("count(X[i, 1] > 0 or 1 / X[i, 2] > 0 for i in 1..2)", "sum(abs(X[i, 1]) for i in 1..2 where X[i, 2] < 1)"),
]
STATEMENTS = [
    *(f"{text} {relation}" for text in VALUES for relation in ("= 0", ">= 1")),
    *(f"X is {name}" for name in ("psd", "pd", "singular", "full rank", "upper triangular", "orthogonal", "nonzero")),
    *("X[1, 1] is eigenvalue of X", "X[:, 1] is eigenvector of X", "X[:, 1] in null(X)", "range(X) subset null(X)"),
    *("X[1, 1] != 0 and 1 / X[1, 1] > 0", "(X[1, 1] > 0 implies sqrt(X[2, 2]) > 0) iff X[1, 2] = +-1"),
    *(
        "(1 / X[i, i] > 0 for some i in 1..2)",
        "(1 / X[i, i] > 0 for i in 1..2)",
        "(X[1, 1] / t = 1 for some t : scalar)",
    ),
    *("not (t^2 >= X[1, 2] t for t : scalar)", "X[1, 1] in argmin(abs(t - X[2, 2]) over t : scalar where t >= 0)"),
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_translation_has_a_solution_just_where_the_evaluator_says(read, statement):
    random, direct = Random(statement), read(f"let X : matrix 2 x 2 | {statement}")
    for _ in range(4):
        entries = random.choices((-1, 0, 0, 1, 1, 2), k=4)
        instance = Instance({}, {direct.symbols[0]: [Matrix(2, 2, list(map(fmpq, entries)))]})
        with work_limit(5):
            try:
                truth = Scope.on(instance).truth(direct.statement)
            except Undefined:
                truth = "undefined"
            assert truth is not None
            for wanted, body in ((True, statement), (False, f"not ({statement})")):
                text = "X = [{}, {}; {}, {}] and ({}) for some X : matrix 2 x 2".format(*entries, body)
                solution = Script(has_deciding_point(Scope.on(Instance({})), read(text).statement)).solution()
                assert (solution is not None) == (truth is wanted), text
