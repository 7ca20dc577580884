import json
from itertools import product
from math import prod
from pathlib import Path
from random import Random

import pytest
import sympy
from flint import fmpq

from symcheck.checking.meaning.expectations import provisos
from symcheck.elaboration.statements import read_claims
from symcheck.evaluate.chance import noise
from symcheck.evaluate.limits import work_limit
from symcheck.evaluate.matrices import scalar
from symcheck.evaluate.scopes import Instance
from symcheck.refuter.counterexamples import find_counterexample
from symcheck.refuter.instances import check_witness, find_witness, truth_on
from symcheck.refuter.streams import whole_question


def claim_of(text):
    """Lines are parted by `;;`, and the last is the claim."""
    *before, last = (line.strip() for line in text.split(";;"))
    lines = [line if line.startswith("assume") else f"let {line}" for line in before]
    return read_claims("\n".join([*lines, f"claim {last}"]), "test.claims", Path()).sections[-1].items[-1]


def refuted(text):
    claim = claim_of(text)
    found = find_counterexample(claim, claim.statement, 20, 2)
    assert truth_on(claim, claim.statement, json.loads(json.dumps(found.stored))).holds is False
    return found


Z, W = noise.normal(0), noise.normal(1)
STANDARD = "x ~ N(0, 1) ;; y ~ N(0, 1)"


def truth(statement, *atoms):
    """Each atom gives `x` and `y` a value, and they are equally likely."""
    claim = claim_of(f"x, y : random scalar ;; {statement}")
    values = {symbol: [scalar(atom[k] * fmpq(1)) for atom in atoms] for k, symbol in enumerate(claim.symbols)}
    instance = Instance({}, values, [fmpq(1, len(atoms))] * len(atoms), has_normals=True)
    with work_limit(5):
        trial = whole_question(claim, claim.statement).trial(instance)
    return trial.holds if trial else "no value"


def test_moments_agree_with_a_quadrature_that_is_exact_to_degree_seven():
    rule = {
        0: fmpq(7, 18),
        **{x: w for k, w in ((1, fmpq(1, 4)), (2, fmpq(1, 20)), (3, fmpq(1, 180))) for x in (k, -k)},
    }
    random = Random(0)
    for _ in range(20):
        forms = [[fmpq(random.randint(-3, 3)) for _ in range(3)] for _ in range(random.randint(1, 7))]
        points = product(rule, repeat=2)
        wanted = sum(rule[z] * rule[w] * prod(a + b * z + c * w for a, b, c in forms) for z, w in points)
        assert noise.mean(prod(a + b * Z + c * W for a, b, c in forms)) == wanted


@pytest.mark.parametrize(
    ("statement", "atoms", "wanted"),
    [
        ("y ~ N(0, 1)", [(Z, Z), (Z, -Z)], True),
        ("x + y ~ N(0, 2)", [(Z, Z), (Z, -Z)], False),
        ("x ~ N(0, 1)", [(1, 0), (-1, 0)], False),
        ("x ~ N(3, 0)", [(3, Z)], True),
        ("x ~ N(0, -1)", [(Z, Z)], False),
        ("independent(x, y)", [(Z, Z), (Z, -Z)], False),
        ("independent(x + y, (x - y)^2)", [(Z, W)], True),
        ("independent(abs(x), exp(y))", [(Z, W)], True),
        ("independent(x^2 + y^2, x / y)", [(Z, W)], None),  # true, but not by its form
        ("independent(x, y)", [(1, Z), (-1, -Z)], None),  # likewise
        ("x^2 + y^2 ~ chi2(2)", [(Z, W), (W, -Z)], True),
        ("x^2 + y^2 ~ chi2(2)", [(Z, Z)], False),
        ("x ~ chi2(0)", [(0, Z)], True),
        ("y | x ~ N(x, 1)", [(Z, Z + W)], True),
        ("x | y ~ N(y / 2, 1 / 2)", [(Z, Z + W)], True),
        ("y | x ~ N(0, x^2)", [(Z, Z * W)], True),
        ("y | x ~ N(0, x^2)", [(Z, Z), (Z, -Z)], False),
        ("E(y | x) = 0 and Var(y | x) = x^2", [(Z, Z), (Z, -Z)], True),
        ("E(y | x) = y", [(Z, 1), (0, 2)], True),  # a point and a line have no overlap
        ("E(y | x) = 3 / 2", [(Z, 1), (2 * Z, 2)], None),  # this needs densities
        ("E(x | x^2) = 0", [(Z, Z)], None),
        ("x != 0 and x^2 + x y + y^2 > 0", [(Z, W)], True),
        ("x > 0 or x < 0", [(Z, W)], None),
        ("x > -100", [(Z, W)], False),
        ("log(x) < x", [(Z, W)], "no value"),
        ("E(1 / x) = 1", [(Z, W)], "no value"),
        ("E(exp(x^2)) < 0", [(Z, W)], "no value"),
        ("E(abs(x)) ~= 0.79788 and Var(exp(x)) = exp(2) - exp(1)", [(Z, W)], True),
        ("E(max(x, y)) ~= 0.564190 and E(min(x, y + 1)) ~= -0.199641", [(Z, W)], True),
        ("E(exp(-x^2 - y^2)) = 1 / 3 and E(x^2 exp(2 x)) = 5 exp(2)", [(Z, W)], True),
        ("E(x y exp(x - (x + y)^2)) ~= -0.386352", [(Z, W)], True),
        ("E(normal_pdf(x, 1, 2)) ~= 0.194970", [(Z, W)], True),
        ("E(abs(x) abs(y)) = 2 / pi", [(Z, W)], True),
        ("E(abs(x) abs(y)) = 2 / pi", [(Z, Z + W)], None),
        ("E(exp(x y)) > 0", [(Z, W)], "no value"),
        ("E(sqrt(x^2 + y^2)) ~= 1.25331", [(Z, W)], True),
        ("E(indicator(x^2 + y^2 <= 5.991)) ~= 0.9500", [(Z, W)], True),
        ("E(1 / (x^2 + y^2)) > 0", [(Z, W)], "no value"),
        ("eigval([x, y; y, x], 3) > 0", [(Z, W)], "no value"),
        ("independent(x - b y, y) for some b : scalar", [(3 * Z + W, 7 * Z)], True),
        ("x = b for some b : scalar", [(1, 0), (2, 0)], "no value"),
        ("E(indicator(x <= 1.96)) ~= 0.975", [(Z, W)], True),
    ],
)
def test_a_statement_is_decided_exactly_or_not_at_all(statement, atoms, wanted):
    assert truth(statement, *atoms) == wanted


@pytest.mark.parametrize(
    "text",
    [
        "S : pd matrix p x p ;; A, B : symmetric matrix p x p ;; x ~ N(0, S) ;; independent(x' A x, B x)",
        "a, b : random scalar ;; assume a ~ chi2(2) and b ~ chi2(1) ;; a + b ~ chi2(3)",
        "x, y : random vector p ;; P, Q : pd matrix p x p ;; C : matrix p x p ;;"
        " assume [x; y] ~ N(0, [P, C; C', Q]) ;; E(x | y) = C' inv(Q) y",
        "u ~ N(0, 1) ;; x, y : random scalar ;; assume x | u ~ N(u, 1) and y | u ~ N(u, 1) ;; Cov(x, y) = 1",
        "x ~ N(0, 1) ;; y : random scalar ;; assume y | x ~ N(0, 1 + x^2) ;; independent(x, y)",
        "x, e : random scalar ;; assume E(e | x) = 0 and Var(e | x) = 1 ;; independent(x, e)",
        "x, y, w : random scalar ;; assume independent(x, y) and independent(x, w) ;; independent(x, y + w)",
        "x_i ~ N(0, 1) iid for i in 1..n + 1 ;; sum((x_i - x_1)^2 for i in 1..n + 1) / 2 ~ chi2(n)",
        "x : random vector p ;; assume x[i] ~ N(0, 1) for i in 1..p ;; x ~ N(0, Var(x))",
        "m : scalar ;; x ~ N(m, 2) ;; Var(grad(log(normal_pdf(x, m, 2)), m)) = 2",
        "r : function(vector n) -> vector m ;; x : vector n ;;"
        " hessian(norm(r(x))^2 / 2, x) = jacobian(r(x), x)' jacobian(r(x), x)",
        "F : function(scalar) -> pd matrix n x n ;; t : scalar ;; diff(F(t)^2, t) = 2 F(t) diff(F(t), t)",
        "Q : function(scalar) -> orthogonal matrix n x n ;; t : scalar ;; Q(t)' diff(Q(t), t) is symmetric",
        f"{STANDARD} ;; [x; y] ~ N(m, S) for some m : vector 2 and S : psd matrix 2 x 2",
        "S : psd matrix p x p ;; x ~ N(0, S) ;; A x ~ N(0, I(p)) for some A : matrix p x p",
        "x : random vector p ;; S : pd matrix p x p ;; assume a' x ~ N(0, a' S a) for a : vector p ;; Var(x) = inv(S)",
        "x, y : random scalar ;; E(y | x) = a + b x for some a : scalar and b : scalar",
        "x_i : random scalar for i in 1..3 ;; assume x_1 ~ N(0, 1) ;;"
        " assume x_(i + 1) | x_i ~ N(x_i, 1) for i in 1..2 ;; Var(x_3) = 2",
        "f : function(vector n) -> scalar ;; u : vector n ;; assume f(x) > 0 for x : nonzero vector n ;;"
        " assume f(t x) = abs(t) f(x) for t : scalar and x : vector n ;; f(-u) = -f(u)",
    ],
)
def test_a_slip_is_refuted_and_its_instance_replays(text):
    assert all(value.to_sympy() is not None for value in refuted(text).values)


def test_normal_variables_and_moments_are_described():
    assert refuted(f"{STANDARD} ;; assume Cov(x, y) = 0 ;; independent(x, y)").lines() == [
        "x = [z, z]",
        "y = [z, -z]",
        "E(x^2 y^2) = 3",
        "E(x^2) E(y^2) = 1",
        "random variables show their outcomes side by side, with probabilities 1/2, 1/2",
        "z is standard normal, whatever the outcome",
        "independence needs E(x^2 y^2) = E(x^2) E(y^2)",
    ]


def test_a_function_is_shown_as_its_formula():
    values = refuted("f : function(scalar) -> scalar ;; x : random scalar ;; E(f(x)) = f(E(x))").values
    assert values[0].to_sympy() == sympy.Symbol("t") ** 2


def test_random_names_that_do_not_bear_on_the_claim_are_left_out():
    found = refuted("w ~ N(0, I(p)) ;; x, y : random scalar ;; Var(x + y) = Var(x) + Var(y)")
    assert [value.name.name for value in found.values] == ["x", "y"]


def test_a_subspace_is_shown_as_a_span():
    assert str(refuted("V : subspace 2 ;; proj(V) is diagonal").values[0]).startswith("V = span([")


def test_a_correlation_stays_below_one_unless_the_claim_holds_there():
    assert abs(refuted("r : scalar ;; det([1, r; r, 1]) = 1 - r").values[0].to_sympy()) < 1
    assert abs(refuted("r : scalar ;; [1, r; r, 1] is psd").values[0].to_sympy()) > 1


@pytest.mark.parametrize(
    "hypotheses",
    [
        "S : pd matrix p x p ;; x_i ~ N(0, S) iid for i in 1..n + 3",
        "P, Q : pd matrix 2 x 2 ;; C : nonzero matrix 2 x 2 ;; x, y : random vector 2 ;;"
        " assume [x; y] ~ N(0, [P, C; C', Q])",
        "z, x : random vector 2 ;; assume E(z) = 0 and Var(z) = I and E(x | z) = 3 z and Var(x | z) = 2 I",
        f"{STANDARD} ;; assume Corr(x, y) = 0.3",
        "q : random scalar ;; n : dimension ;; assume q ~ chi2(n - 3)",
        "X : random matrix 3 x 2 ;; assume vec(X) ~ N(0, I(6))",
        "x, y : random scalar ;; assume x ~ N(1, 2) and y - 2 x ~ N(0, 3) and independent(x, y - 2 x)",
        "e_i ~ N(0, 1) iid for i in 1..3 ;; y_i : random scalar for i in 1..3 ;; assume y_i = i + e_i for i in 1..3",
    ],
)
def test_assumed_laws_get_a_witness(hypotheses):
    claim = claim_of(f"{hypotheses} ;; 0 = 0")
    assert check_witness(claim, claim.statement, find_witness(claim, claim.statement, 5).stored)


@pytest.mark.parametrize(
    "hypotheses",
    ["x ~ N(0, 1) ;; assume independent(x, 2 x)", "x ~ N(0, 1) ;; assume x >= 0", "x ~ N(0, 1) ;; assume x ~ chi2(1)"],
)
def test_laws_that_nothing_has_get_none(hypotheses):
    claim = claim_of(f"{hypotheses} ;; x = x")
    assert find_witness(claim, claim.statement, 0.1) is None


@pytest.mark.parametrize(
    ("statement", "count"),
    [("E(1 / x | y) = 0", 1), ("E(x^2 | exp(y)) >= 0", 0), ("Var(E(x | y)) >= 0", 0), ("E(f(x)) = 0", 1)],
)
def test_only_what_is_no_polynomial_moment_is_taken_to_be_finite(statement, count):
    claim = claim_of(f"x, y : random scalar ;; f : function(scalar) -> scalar ;; {statement}")
    assert len(provisos(claim.statement)) == count


def test_a_stored_member_cannot_take_the_normal_variables_of_another():
    claim = claim_of("x_i ~ N(0, 1) iid for i in 1..2 ;; x_1 = x_1")
    stored = find_witness(claim, claim.statement, 5).stored
    assert stored["values"]["x"] == [[1, 1, [["1", 0]]]]
    assert not check_witness(claim, claim.statement, {**stored, "values": {"x": [[1, 1, [["1", 1000]]]]}})
