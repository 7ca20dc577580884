import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.checking.edits import edits
from symcheck.checking.outlines import is_trivial
from symcheck.checking.results import Repair
from symcheck.elaboration.statements import read_statement
from symcheck.report.verdicts.terminal import repair_text
from symcheck.terms.text import to_text

LETS = ["A, B : matrix n x n", "S : pd matrix n x n", "x, y : vector n", "c : scalar", "X : matrix n x p"]
HEAD = "".join(f"let {declaration}\n" for declaration in LETS)


def read(statement):
    return read_statement(statement, LETS).sections[0].items[-1].statement


@pytest.mark.parametrize(
    ("false", "mended"),
    [
        ("(A B)' = A' B'", "(A B)' = B' A'"),
        ("(x - y)' (x - y) = x' x + 2 x' y + y' y", "(x - y)' (x - y) = x' x - 2 x' y + y' y"),
        ("grad(tr(A^2), A) = 2 A", "grad(tr(A^2), A) = 2 A'"),
        ("grad(x' S x, x) = S x", "grad(x' S x, x) = 2 S x"),
        ("grad(x' A x, x) = 2 A x", "assume A is symmetric"),
        ("x' S x <= eigval(S, 1)", "assume x is unit"),
        ("cov(X) = (n - 1) / n * cov(X, ddof=0)", "cov(X) = n / (n - 1) * cov(X, ddof=0)"),
        ("tr(I(n) - ones(n) ones(n)' / n) = n", "tr(I(n) - ones(n) ones(n)' / n) = n - 1"),
        ("det(S) = sum(eigval(S, k) for k in 1..n)", "det(S) = prod(eigval(S, k) for k in 1..n)"),
        ("y in argmax(norm(x - y)^2 over x)", "y in argmin(norm(x - y)^2 over x)"),
        ("(S u = w for w : vector n) for some u : vector n", "(S u = w for some u : vector n) for w : vector n"),
        ("norm(A) <= norm(A, 2)", "norm(A) >= norm(A, 2)"),
        (
            "tr(A B) = sum(sum(A[i, j] B[i, j] for j in 1..n) for i in 1..n)",
            "tr(A B) = sum(sum(A[i, j] B[j, i] for j in 1..n) for i in 1..n)",
        ),
        ("tr(kron(A, I(p))) = n tr(A)", "tr(kron(A, I(p))) = p tr(A)"),
        ("norm(x + y)^2 = x' x + y' y", "norm(x + y)^2 = x' x + y' y + 2 (x' y)"),
        (
            "inv(S) = sum(eigval(S, k) eigvec(S, k) eigvec(S, k)' for k in 1..n)",
            "inv(S) = sum(eigvec(S, k) eigvec(S, k)' / eigval(S, k) for k in 1..n)",
        ),
        ("sqrt(2) ~= 1.424", "sqrt(2) ~= 1.414"),
        ("cov([1; 2; 3]) ~= 0.667", "cov([1; 2; 3], ddof=0) ~= 0.667"),
        ("2 + 2 = 5", "2 + 2 = 4"),
    ],
)
def test_a_slip_is_mended(check, false, mended):
    (link,) = check(HEAD + f"claim c: {false}", seconds=20, repairs=True)["c"].links
    wanted = f"assume {to_text(read(mended[7:]))}" if mended.startswith("assume") else to_text(read(mended))
    assert {mended, wanted} & set(map(repair_text, link.repairs))


@pytest.mark.parametrize("false", ["A B = B A", "A = A'", "A is symmetric", "c >= 0", "x = y", "A + B = A - B"])
def test_no_repair_is_trivial(check, false):
    for repair in check(HEAD + f"claim c: {false}", repairs=True)["c"].links[0].repairs:
        assert len(set(repair.statement.args)) == len(repair.statement.args)
        assert repair.assumption is not read(false)


@pytest.mark.parametrize("false", ["A is invertible", "norm(x - y) <= 1", "(A + B)^-1 = A^-1 + B^-1"])
def test_a_repair_does_not_dodge_the_fault(check, false):
    assert check(HEAD + f"claim c: {false}", repairs=True)["c"].links[0].repairs == ()


@pytest.mark.parametrize("false", ["S^2 - A' A is psd", "x' x - y' y >= 0", "x' y >= 0", "A is pd", "A is psd"])
def test_no_repair_holds_by_its_form_alone(check, false):
    assert check(HEAD + f"claim c: {false}", repairs=True)["c"].links[0].repairs == ()


def test_a_missing_covariance_is_called_one(check):
    (link,) = check("let u, v : random scalar\nclaim c: Var(u - v) = Var(u) + Var(v)", repairs=True)["c"].links
    assert list(map(repair_text, link.repairs)) == [
        "Var(u - v) = Var(u) + Var(v) - 2 Cov(u, v)",
        "assume Cov(u, v) = 0",
    ]


def test_a_name_that_the_statement_does_not_use_may_have_been_meant(check):
    text = HEAD + "let Z = X - ones(n) mean(X)'\nclaim c: cov(X) = X' X / (n - 1)"
    assert repair_text(check(text, repairs=True)["c"].links[0].repairs[0]) == "cov(X) = Z' Z / (n - 1)"


@pytest.mark.parametrize(
    ("statement", "assumption"),
    [
        ("A + B = B + A", None),
        ("c (A B) = A (B c)", None),
        ("S' = S", None),
        ("A - A = 0", None),
        ("(A - A) B = B (A - A)", None),
        ("(A + B)^1 = A^1 + B^1", None),
        ("y in argmin(norm(y) over x)", None),
        ("A - B is psd implies A^1 - B is psd", None),
        ("A B = B A", "B A = A B"),
        ("A' = A", "A is symmetric"),
        ("0 <= c", "c is nonnegative"),
    ],
)
def test_what_counts_as_trivial(statement, assumption):
    assert is_trivial(Repair("", read(statement), assumption and read(assumption)))
    assert not is_trivial(Repair("", read("(A B)' = B' A'"), assumption and read(assumption)))


MATRICES = st.recursive(
    st.sampled_from(["A", "B", "S", "x y'", "X X' / p", "sum(x[i] A for i in 1..n)"]),
    lambda inner: st.builds(
        str.format, st.sampled_from(["({})'", "({}) ({})", "{} - {}", "inv({})", "2 ({})", "tr({}) A"]), inner, inner
    ),
    max_leaves=3,
)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(MATRICES, MATRICES)
def test_edits_are_statements_in_the_same_symbols(left, right):
    claim = read_statement(f"{left} = {right}", LETS).sections[0].items[-1]
    surprises, guesses = zip(*edits(claim.statement, claim), strict=True)
    assert list(surprises) == sorted(surprises)
    for guess in guesses:
        assert guess.statement.is_statement
        assert not re.search(r"\^1\b|(?<![-+] )\b1 [*(A-Za-z]|[*/] 1\b", to_text(guess.statement))
