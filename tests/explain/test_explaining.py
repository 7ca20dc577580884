"""The steps that a bare claim gets: what they say, and that the prover accepts each of them."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.elaboration.statements import read_claims
from symcheck.explain.chains import MOST_STEPS
from symcheck.explain.laws import multiply_out, transposes
from symcheck.explain.linearity import linearity
from symcheck.explain.products import bracketed, factorised, tidy, unbracketed
from symcheck.explain.setting import Line, Setting
from symcheck.explain.writing import explain
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.kernel.normal_form import NormalForm
from symcheck.prover.search import find_proof
from symcheck.report.handouts.prose import prose
from symcheck.terms.claims import Claim
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

DECLARED = """let A, B : matrix n x n
let S : symmetric matrix n x n
let X : matrix m x n
let x, y : vector n
let b : vector m
let v : unit vector n
let t : scalar
let r : random vector n
let z_i : vector n for i in 1..m
let mu = sum(z_i for i in 1..m) / m
let C = sum((z_i - mu) (z_i - mu)' for i in 1..m) / m
"""


def claims(text):
    sections = read_claims(DECLARED + text + "\n", "test.claims", Path()).sections
    return [item for section in sections for item in section.items if isinstance(item, Claim)]


def proved(claim, link, lemmas=None):
    certificate = find_proof(claim, link, lemmas or {}, 20, most_effort=1)
    assert isinstance(certificate, Certificate), to_text(link.statement)
    return check_certificate(claim, link.statement, certificate)


def steps(text):
    """Each is proved afresh, and the formulas in its reason can be typeset."""
    (claim,) = claims(text if "claim " in text else f"claim {text}")
    (link,) = claim.links
    found = explain(claim, link, proved(claim, link).certificate)
    names = {symbol.name for symbol in claim.symbols} | {"mu", "C", "M"}
    for step in found:
        proved(claim, step)
        assert step.reason and not any("`" in span for span in prose(step.reason, names) if isinstance(span, str))
    return [(to_text(step.statement), step.reason) for step in found]


def test_a_chain_keeps_the_authors_names_and_order():
    assert steps("tr(v v' A) = v' A v") == [("tr(v v' A) = v' A v", "the trace is cyclic")]
    assert [(text.split(" = ")[1], reason) for text, reason in steps("norm(A v)^2 + v' v = v' A' A v + 1")] == [
        ("norm(A v)^2 + 1", "since `v' v = 1`"),
        ("(A v)' A v + 1", "a squared length is an inner product"),
        ("v' A' A v + 1", "transpose of a product"),
    ]


def test_a_centred_observation_stays_in_one_piece():
    found = steps("sum((v' (z_i - mu))^2 for i in 1..m) / m = v' C v")
    assert [reason for _, reason in found] == [
        "a scalar equals its transpose",
        "linearity of the sum",
        "definition of `C`",
    ]
    assert not any("z_i z_i'" in text for text, _ in found)


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("norm(x - v v' x)^2 = x' x - (v' x)^2", ["inner product", "multiply out", "`v' v = 1`", "collect terms"]),
        ("Var(r) = E(r r') - E(r) E(r)'", ["definition of the variance", "multiply out", "linearity of expectation"]),
        ("Var(x' r + t) = x' Var(r) x", ["bilinear"]),
        ("sum(z_i - mu for i in 1..m) = 0", ["linearity of the sum", "definition of `mu`"]),
        ("grad(x' S x, x) = 2 S x", ["product rule", "`S` is symmetric", "collect terms"]),
        ("grad(log(det(A)), A) = inv(A)'", ["derivative of the determinant"]),
        ("diff((A + t B) (B + t A), t) = B (B + t A) + (A + t B) A", ["product rule"]),
        ("tr(B^-1 A B) = tr(A)", ["cyclic", r"B.* = I`"]),
        ("assume A B = B A\nclaim (A + B) (A - B) = A A - B B", ["multiply out", "`A B = B A`"]),
        ("eigvec(S, 1)' S eigvec(S, 1) = eigval(S, 1)", ["eigenvector equation"]),
        ("[t, 1; 0, t] * [t, 1; 0, t] = [t^2, 2 t; 0, t^2]", ["multiply the matrices"]),
    ],
)
def test_an_equation_gets_one_chain_with_a_lecturers_reasons(statement, words):
    found = steps(statement)
    sides = [text.split(" = ") for text, _ in found]
    assert 0 < len(found) <= MOST_STEPS and all(a[1] == b[0] for a, b in zip(sides, sides[1:], strict=False))
    assert re.search(".*".join(words), " | ".join(reason for _, reason in found))


@pytest.mark.parametrize(
    ("statement", "last"),
    [
        ("x' x + y' y >= 2 x' y", "nonnegative"),
        ("v' S v <= eigval(S, 1)", "Rayleigh"),
        ("norm(x + y) <= norm(x) + norm(y)", "triangle|square roots"),
        ("C is psd", "Gram matrices"),
        ("inv(I + A B) = I - A inv(I + B A) B", "multiply by the inverse"),
        ("inv(X' X) X' b in argmin(norm(b - X x)^2 over x)", "no other point"),
        ("max(v' S v over v) = eigval(S, 1)", "attained"),
        ("argmin(norm(X - X v v')^2 over v) = argmax(norm(X v)^2 over v)", "only the last term varies"),
        ("sum((z_i - x) (z_i - x)' for i in 1..m) = m C + m (mu - x) (mu - x)'", "the two sides agree"),
    ],
)
def test_other_arguments_end_in_their_conclusion(statement, last):
    assert re.search(last, steps(statement)[-1][1])


def test_least_squares_completes_the_square():
    found = steps("inv(X' X) X' b in argmin(norm(b - X x)^2 over x)")
    fitted = "X inv(X' X) X' b"
    assert found[-2][0] in (f"norm({fitted} - X x)^2 >= 0", f"norm(X x - {fitted})^2 >= 0")
    assert found[-2][1] == "a square is nonnegative"


def test_a_property_is_not_its_own_reason():
    assert "symmetric" not in str(steps("let M = A + A'\nclaim M is symmetric"))


def test_a_lemmas_own_names_stay_out():
    assert "lam" not in str(steps("eigval(S + t I, 1) = t + eigval(S, 1)"))


def test_nothing_is_said_where_there_is_nothing_to_say():
    assert steps("x + y = y + x") == []
    assert steps(" + ".join(["tr(A B)"] * 100) + " = 100 tr(B A)") == []


def test_an_earlier_claim_is_cited_by_name():
    first, second = claims("claim first: det(A B) = det(B A)\nclaim 2 det(A B) = det(A B) + det(B A) by first")
    lemmas = {"first": [proved(first, first.links[0])]}
    (link,) = second.links
    found = explain(second, link, proved(second, link, lemmas).certificate)
    assert any("first" in step.reason and step.citations[0].name == "first" for step in found)


def test_a_step_may_not_be_false_or_narrow_the_claim():
    claim, true, false, narrower = claims("claim A A = A^2\nclaim A I = A\nclaim A B = B A\nclaim A inv(B) B = A")
    setting = Setting(claim, claim.links[0], proved(claim, claim.links[0]).certificate)
    assert [setting.holds(Line(other.statement, ())) for other in (true, false, narrower)] == [True, False, False]


def _leaf(text):
    return claims(f"claim {text} = {text}")[0].statement.args[0]


def _combined(matrices):
    two = st.tuples(matrices, matrices)
    x, y, t = map(_leaf, ("x", "y", "t"))
    return st.one_of(
        *(two.map(lambda pair, op=op: Term(op, *pair)) for op in ("add", "sub", "mul")),
        matrices.map(lambda a: a.T),
        matrices.map(lambda a: -(t * a)),
        two.map(lambda pair: Term("tr", pair[0]) * pair[1]),
        two.map(lambda pair: (x.T * pair[0] * y) * pair[1]),
        matrices.map(lambda a: Term("E", a)),
    )


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.recursive(st.sampled_from([*map(_leaf, ("A", "B", "I(n)", "x y'", "r r'", "x r'"))]), _combined, max_leaves=6)
)
def test_moves_keep_the_value(term):
    nf = NormalForm(Term("and", *(Term("ge", _leaf(size), _leaf("1")) for size in "mn")))
    changed = [tidy(term), factorised(term), unbracketed(bracketed(term))]
    changed += [move(term, len) for move in (multiply_out, transposes, linearity)]
    assert all(nf(other) == nf(term) for other in changed)
