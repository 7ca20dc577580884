"""SymPy's triangular matrices, unknown functions and random variables read as the claim language's."""

import pytest
from sympy import Derivative, Eq, Function, Ge, MatrixSymbol, Min, Product, Q, Sum, Symbol, sign, stats, symbols
from sympy.stats.rv import RandomSymbol

from symcheck.elaboration.sympy_claims import read_sympy
from symcheck.terms.claims import Claim
from symcheck.terms.counts import counted
from symcheck.terms.text import declaration_text, to_text

m, n, k = symbols("m n k", integer=True, positive=True)
a, s = Symbol("a"), Symbol("s", positive=True)
A, X = MatrixSymbol("A", n, n), MatrixSymbol("X", m, n)
f, g = Function("f"), Function("g", positive=True)
y, q, z = stats.Normal("y", a, s), stats.ChiSquared("q", k), RandomSymbol("z")


def lines(statement, *assumptions):
    (item,) = read_sympy(statement, assumptions, "claim")[0].sections[0].items
    if not isinstance(item, Claim):
        return item.message
    lets = [declaration_text([symbol]) for symbol in item.symbols if not symbol.is_integer]
    given = [to_text(each) for each in item.assumptions if not counted(each)]
    return "; ".join([*lets, *given, to_text(item.statement)])


@pytest.mark.parametrize(
    ("parts", "reading"),
    [
        (
            (Q.triangular(A * A), Q.lower_triangular(A)),
            "A : lower triangular matrix n x n; A^2 is upper triangular or A^2 is lower triangular",
        ),
        ((Q.singular(X.T * X), Q.fullrank(X), Q.diagonal(X)), "X : full rank diagonal matrix m x n; X' X is singular"),
        ((Ge(A.T * A, A, evaluate=False),), "A : matrix n x n; A' A - A is psd"),
        ((Eq(Product(A, (k, 1, m)), A**m, evaluate=False),), "A : matrix n x n; prod(A for k in 1..m) = A^m"),
        ((Eq(Sum(sign(a), (k, 1, Min(m, n))), a),), "a : scalar; sum(sign(a) for k in 1..min(m, n)) = a"),
        (
            (Eq(Derivative(f(a), a), g(a, a)),),
            "a : scalar; f : function(scalar) -> scalar; g : function(scalar, scalar) -> positive scalar; "
            "diff(f(a), a) = g(a, a)",
        ),
        (
            (Eq(stats.Covariance(y, z), stats.Expectation(q)),),
            "a : scalar; s : positive scalar; y : random scalar; z : random scalar; q : random scalar; s > 0; "
            "y ~ N(a, s^2); q ~ chi2(k); independent(y, q); Cov(y, z) = E(q)",
        ),
        ((Eq(stats.Expectation(y, y > 0), a),), "a condition is a random variable, not an event"),
        ((Eq(f(a), f(a, a)),), "f takes a scalar, but is given a scalar, a scalar"),
        ((Function("h", integer=True)(a) > 0,), "h(a) must range over the real numbers, with at most a sign"),
        (
            (Eq(stats.Expectation(stats.Uniform("u", 0, 1)), a),),
            "of SymPy's laws, only Normal and ChiSquared of a scalar can be checked, not that of u",
        ),
    ],
)
def test_reading(parts, reading):
    assert lines(*parts) == reading


def test_a_derivative_at_a_point_is_not_that_of_the_composite():
    assert "(diff(f(_xi_1), _xi_1) at _xi_1 = a^2)" in lines(Eq(Derivative(f(a**2), a), f(a**2).diff(a)))
