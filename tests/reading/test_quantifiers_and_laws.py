"""Quantifiers, subspaces, counts and laws in plain text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.elaboration.statements import read_claims
from symcheck.terms.claims import Claim
from symcheck.terms.counts import counted, is_count
from symcheck.terms.text import declaration_text, to_text

LETS = """let A : matrix m x n
let B : matrix n x n
let S : symmetric matrix n x n
let u, v : vector n
let V, W : subspace n
let t : scalar
let x, y : random vector n
let f : function(vector n, scalar) -> scalar
"""


def last(text):
    return read_claims(LETS + text).sections[-1].items[-1]


@pytest.mark.parametrize(
    ("written", "reading"),
    [
        ("B z = w for some z : vector n for w : vector n", "B z = w for some z : vector n"),
        ("B z = w for w : vector n for some z : vector n", "(B z = w for w : vector n) for some z : vector n"),
        ("B[i, j] = 0 for i in 1..n for j in 1..i", "(B[i, j] = 0 for j in 1..i) for i in 1..n"),
        ("B[i, j] = 0 for some j in 1..i for i : index n", "(B[i, j] = 0 for some j in 1..i) for i in 1..n"),
        ("z' w = 0 for z : vector n for w in V where z != w", "w in V and z != w implies z' w = 0"),
        ("B z = 0 for some z : vector n where z != 0", "z != 0 and B z = 0 for some z : vector n"),
        ("B^k = 0 for k : dimension", "B^k = 0"),
        ("0 <= S < t I", "S is psd and t I(n) - S is pd"),
        ("A is diagonal and t is not an eigenvalue of B", "A is diagonal and not t is eigenvalue of B"),
        ("0 in V subset V + B W", "zeros(n, 1) in V and V subset V + range(B proj(W))"),
        ("u not in null(0)", "not u in null(zeros(1, n))"),
        ("eigvecs(S, I) = eigvecs(S, n)", "eigvecs(S, I(n)) = eigvecs(S, n)"),
        ("max(u) >= min(u[i] for i in 1..n)", None),
        ("max(u[i] for i in 1..n where i != 1) = t", "max(u[i] over i in 1..n where i != 1) = t"),
        ("prod(t for i in 1..n where i > 1) = 1", "prod(indicator(i > 1) t + indicator(not i > 1) for i in 1..n) = 1"),
        ("sum(t for k in 1..min(i, n)) > 0 for i in 1..m", "sum(indicator(k <= n) t for k in 1..i) > 0 for i in 1..m"),
        (
            "t > k for i in 1..n for k in rank(i B) + 1..n",
            "(k >= rank(i B) + 1 implies t > k for k in 1..n) for i in 1..n",
        ),
        ("(t > k for k in 1..rank(Z)) for Z : matrix m x n", "t > k for k in 1..rank(Z)"),
        ("dim(perp(0) + V) = n", "dim(perp(zeros(n, n)) + V) = n"),
        ("singvals(A') = singvals(A) and singvals([B; B]) = u", None),
        ("f(0, 0) = normal_pdf(u, 0, I)", "f(zeros(n, 1), 0) = normal_pdf(u, zeros(n, 1), I(n))"),
        ("x | y, x' x ~ N(0, I)", "x | [y; x' x] ~ N(0, I(n))"),
        ("x' x ~ chi2(n - rank(A))", None),
        ("Cov(x, x | y) = Var(x | y)", "E((x - E(x | y)) (x - E(x | y))' | y) = Var(x | y)"),
    ],
)
def test_reading(written, reading):
    assert to_text(last("claim " + written).statement) == (reading or written)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("claim B[i, j] = 0 for some i in 1..n for some j in 1..i", "`i` is used in a range further out"),
        ("claim B^k = 0 for some k : dimension", "cannot choose a dimension"),
        ("claim (B^k = 0 for k : dimension) implies B = 0", "only the last `for` of a claim"),
        ("claim sum(c_i for i in 1..n) = 0 for some c_i : scalar for i in 1..n", "cannot be a family"),
        ("claim u = 0 for i in 1..n and z in V", "expected `..`"),
        ("claim V = B", "a subspace is needed"),
        ("claim tr(V) = 1", "a subspace cannot stand here"),
        ("claim S >= t", "the shapes differ"),
        ("claim E(x | y = 0) = 0", "a condition with `|` cannot stand here"),
        ("claim independent(x, y | x)", "can have a condition"),
        ("claim x ~ N(0, 1)", "the variance of a vector is a matrix"),
        ("claim I(rank(Z)) = 0 for some Z : matrix n x n", "where `Z` varies"),
        ("let P = leftvecs(B, rank(B))\nclaim max(tr(P' P) over B) = n", "where `B` varies"),
        ("claim diff(tr(I(rank(t B))), t) = 0", "where `t` varies"),
        ("let z ~ N(0, I)", "nothing here tells the size of I"),
        ("let z_i ~ N(i, 1) iid for i in 1..n", "have one law"),
    ],
)
def test_misuse(written, message):
    assert message in last(written).message


def test_a_claim_assumes_only_the_counts_that_it_uses():
    claim = last("claim I(rank(inv(B))) = 0\nlet r = rank(A)\nlet Q : matrix m x r\nclaim Q = Q")
    assert [counted(each)[0].name for each in claim.assumptions] == ["rank(A)"]
    assert [symbol.name for symbol in claim.symbols[-2:]] == ["rank(A)", "Q"]


def test_counts_of_two_matrices_with_one_name_differ():
    claim = last("let P = I(rank(A))\nlet A : matrix m x n\nclaim tr(P) = tr(I(rank(A)))")
    assert len({symbol for symbol in claim.statement.free if is_count(symbol)}) == len(claim.assumptions) == 2


def test_an_assumed_order_of_the_sides_names_the_number_of_singular_values():
    claim = last("assume m >= n\nclaim singvals(A) = u")
    assert not any(map(is_count, claim.symbols))


def test_a_typed_variable_reaches_inside_definitions():
    claim = last("let w = B u\nclaim w = v for some u : unit vector n")
    assert "u" not in {symbol.name for symbol in claim.statement.free}


def test_a_law_declares_and_assumes():
    claim = last("let N : dimension\nlet z_i ~ N(0, I(N)) iid for i in 1..m\nclaim z_1 = 0")
    assert declaration_text(claim.symbols[-1:]) == "z_i : iid random vector N for i in 1..m"
    assert [to_text(each) for each in claim.assumptions] == ["z_i ~ N(0, I(N)) for i in 1..m"]


def test_a_family_can_be_declared_again_after_a_fault():
    claim = last("let z_i ~ N(0, s) for i in 1..m\nlet z_i : scalar for i in 1..m\nclaim z_i = 0 for i in 1..m")
    assert to_text(claim.statement) == "z_i = 0 for i in 1..m"


def test_a_users_own_names_hide_the_new_ones():
    claim = last("let sign, some, subset, inf : scalar\nlet range(a) = 2 a\nclaim sign (t) = range(t) some subset inf")
    assert claim.statement.ops.isdisjoint(("sign", "range", "subset"))


def _forms(*forms):
    return lambda *parts: st.builds(str.format, st.sampled_from(forms), *parts)


SPACES = st.recursive(
    st.sampled_from(["V", "W", "null(A)", "range(B)", "span(u, v)"]),
    lambda inner: _forms("perp({})", "{} + {}", "intersect({}, {})", "range(B proj({}))")(inner, inner),
    max_leaves=4,
)
SCALARS = st.sampled_from(["t", 'norm(A, "nuc")', "norm(u, inf)", "eigval(S, B, 1)", "f(u, t)", "sum(singvals(A))"])
SCALARS |= _forms("dim({})", "max(u[k] for k in 1..dim({}))", "tr(Var(proj({}) x | y))")(SPACES)
STATEMENTS = st.recursive(
    _forms("{} subset {}", "u in {}", "{} = {}")(SPACES, SPACES)
    | _forms("{} <= {}", "{} is eigenvalue of B", "({}) x | y ~ N(0, ({}) S)", "independent(x, {})")(SCALARS, SCALARS),
    lambda inner: _forms(
        *("({}) implies ({})", "not ({})", "({}) for some t : positive scalar", "({}) for some i in 1..rank(A)"),
        "(({}) for t : scalar and D : diagonal matrix m x n) or ({})",
    )(inner, inner),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(STATEMENTS)
def test_printing_and_reading_again_changes_nothing(text):
    claim = last("claim " + text)
    assert isinstance(claim, Claim), claim
    again = last("claim " + (printed := to_text(claim.statement)))
    assert (to_text(again.statement), again.statement.ops) == (printed, claim.statement.ops)
