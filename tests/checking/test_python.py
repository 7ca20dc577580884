import runpy
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Eq, Identity, MatrixSymbol, Q, Sum, Trace

import symcheck

n, i, j, a = sympy.symbols("n i j a")
k = sympy.Symbol("k", integer=True)
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
x = MatrixSymbol("x", n, 1)


def test_strings():
    result = symcheck.prove("A B = B A", let="A, B : matrix n x n", repairs=False)
    found = result.counterexample
    assert not result and result.verdict == "refuted" and found["n"] == 2
    assert found["A"] * found["B"] != found["B"] * found["A"]
    assert symcheck.prove("A B = B A", let=["A, B : matrix n x n"], assume="B = A^2")


def test_only_a_proof_is_true():
    results = [
        symcheck.prove(text, let="a : scalar", timeout=0.5)
        for text in ("exp(a) >= 1 + a + a^2 / 2 + a^3 / 6", "a = b", "a a = a^2")
    ]
    assert [(result.verdict, bool(result)) for result in results] == [
        ("undecided", False),
        ("error", False),
        ("proved", True),
    ]


def test_a_faulty_declaration_is_the_result():
    result = symcheck.prove("1 = 1", let="A : matrx n x n")
    assert (result.verdict, result.file) == ("error", "<let 1>")


def test_text_is_never_run(tmp_path):
    code = f"__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()"
    assert {symcheck.prove(code).verdict, symcheck.prove([code, A]).verdict} == {"error"}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("statement", "assume", "verdict"),
    [
        (Eq(Trace(A * B), Trace(B * A), evaluate=False), (), "proved"),
        (Q.symmetric(A * B), Q.symmetric(A) & Q.symmetric(B), "refuted"),
        (Q.symmetric(A * B), [Q.symmetric(A), Q.symmetric(B), Eq(A * B, B * A)], "proved"),
        (Eq(sympy.Determinant(A), 1), Q.orthogonal(A), "refuted"),
        (Eq(A.T * A, Identity(n)), Q.orthogonal(A), "proved"),
        (Trace(x.T * A * x) >= 0, Q.positive_definite(A), "proved"),
        (Eq(Sum(A[i, i], (i, 0, n - 1)), Trace(A)), (), "proved"),
        (Eq(Sum(A[i, i], (i, 1, n - 1)), Trace(A)), (), "refuted"),
        (Eq(A[i, j], A[j, i]), Q.symmetric(A), "proved"),
        (Eq(sympy.Derivative(Trace(A * B), A), B.T, evaluate=False), (), "proved"),
        (Eq(sympy.sqrt(a**2), a), (), "refuted"),
        (Eq(sympy.sqrt(a**2), a), a > 0, "proved"),
        (k >= 0, (), "refuted"),
        (k**2 < 9, (), "refuted"),
        (Eq(10 * (a + 0.1), 10 * a + 1, evaluate=False), (), "proved"),
        (A * B == B * A, (), "error"),
        (Eq(A, A), (), "error"),
        (A * B, (), "error"),
        (Eq(a, sympy.I), (), "error"),
        (sympy.Symbol("e", even=True) > 0, (), "error"),
        (Eq(A, B), Q.unit_triangular(A), "error"),
        (Eq(x, 2 * x), Q.symmetric(x), "error"),
    ],
    ids=str,
)
def test_sympy_relations(statement, assume, verdict):
    assert symcheck.prove(statement, assume, repairs=False).verdict == verdict


def test_an_enclosing_assumption_counts():
    with sympy.assuming(Q.symmetric(A)):
        assert symcheck.prove(Eq(A, A.T))


def test_a_counterexample_is_in_sympy_s_terms():
    found = symcheck.prove(Eq(A[i, j], A[j, i]), repairs=False).counterexample
    assert found[A] is found["A"] and found[A][found[i], found[j]] != found[A][found[j], found[i]]


MATRICES = st.recursive(
    st.sampled_from([A, B, x * x.T]),
    lambda inner: st.one_of(
        st.builds(lambda left, right: left * right, inner, inner),
        st.builds(lambda left, right: left - right / 2, inner, inner),
        st.builds(lambda matrix: -a * matrix.T, inner),
    ),
    max_leaves=4,
)


@settings(derandomize=True, max_examples=20, deadline=None)
@given(MATRICES)
def test_an_expression_equals_sympy_s_expansion_of_it(matrix):
    assert symcheck.prove([matrix, matrix.expand()])
    assert symcheck.prove([matrix + Identity(n), matrix.expand()], repairs=False).verdict == "refuted"


def test_a_chain():
    result = symcheck.prove([Trace(x * x.T), (x.T * x, "cyclic"), (">=", 0, "a square"), (">", 0)], repairs=False)
    assert result.steps == ["proved", "proved", "refuted"]


def test_the_shipped_chain(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.argv", ["sympy_chain.py", str(tmp_path / "chain.tex")])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_path(str(Path(__file__).parents[2] / "derivations" / "sympy_chain.py"), run_name="__main__")
    assert "step 3: proved" in capsys.readouterr().out and "cyclic" in (tmp_path / "chain.tex").read_text()


def test_a_file_and_its_display(tmp_path):
    (tmp_path / "a.claims").write_text("let A : matrix n x n\nlet M = A'\nclaim a: M' = A\nrefute b: M = A\n")
    results = symcheck.check(tmp_path / "a.claims", repairs=False)
    assert results and [bool(result) for result in results] == [True, False]
    assert results["a"].latex == r"M^{\top} = A" and "proved" in results["a"]._repr_latex_()
    assert "<math" in results["b"]._repr_html_() and "<math" in results._repr_html_()
    assert not symcheck.check(tmp_path / "missing.claims")
