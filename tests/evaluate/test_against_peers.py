"""The evaluator's values against SymPy's and mpmath's, on random input."""

import mpmath
import pytest
import sympy
from flint import arb, ctx, fmpq
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symcheck.evaluate import matrices, scalars
from symcheck.evaluate.limits import Undefined, work_limit
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.reals import enclosure, radical
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.evaluate.spectra import Spectrum

quick = settings(derandomize=True, deadline=None, max_examples=25, database=None)
small = st.integers(-3, 3)


def tables(rows, columns):
    return st.lists(st.lists(small, min_size=columns, max_size=columns), min_size=rows, max_size=rows)


squares = st.integers(1, 4).flatmap(lambda n: tables(n, n))
rectangles = st.tuples(st.integers(1, 4), st.integers(1, 4)).flatmap(lambda shape: tables(*shape))


def exact(rows):
    return Matrix(len(rows), len(rows[0]), [fmpq(x) for row in rows for x in row])


def disguised(rows):
    """The same matrix, with entries that do not look rational."""
    return exact(rows) * (radical(fmpq(2)) * radical(fmpq(8)) / 4)


def close(ours, theirs):
    with ctx.workprec(200), mpmath.workdps(60):
        return abs(enclosure(ours) - arb(mpmath.nstr(mpmath.mpf(theirs), 50))) < 1e-35


def same(ours, theirs):
    return (ours.rows, ours.columns) == theirs.shape and all(map(close, ours.entries, theirs.evalf(60)))


def value(claim, **tables):
    """Of the claim's left side."""
    values = {s: [exact(tables[s.name])] for s in claim.symbols if not s.is_integer}
    integers = {}
    for symbol, (a,) in values.items():
        integers |= {d: n for size, n in zip(symbol.shape, (a.rows, a.columns), strict=True) for d in size.symbols}
    with work_limit(30):
        return Scope.on(Instance(integers, values)).value(claim.statement.args[0])


@pytest.mark.parametrize("make", [exact, disguised])
@quick
@given(rectangles)
def test_rank_and_pseudo_inverse(make, rows):
    assert matrices.rank(make(rows)) == sympy.Matrix(rows).rank()
    assert same(matrices.pseudo_inverse(make(rows)), sympy.Matrix(rows).pinv())


@pytest.mark.parametrize("make", [exact, disguised])
@quick
@given(squares)
def test_determinant_adjugate_and_inverse(make, rows):
    ours, theirs = make(rows), sympy.Matrix(rows)
    assert close(matrices.determinant(ours), int(theirs.det()))
    assert same(matrices.characteristic(ours)[1], theirs.adjugate() if len(rows) > 1 else sympy.eye(1))
    if theirs.det():
        assert same(matrices.inverse(ours), theirs.inv())
    else:
        with pytest.raises(Undefined):
            matrices.inverse(ours)


@pytest.mark.parametrize("root", [0, 2])
@quick
@given(squares)
def test_eigenvalues_vectors_and_definiteness(root, rows):
    upper, size = exact(rows), len(rows)
    ours = upper + upper.T + matrices.diagonal_matrix([radical(fmpq(root)) * k for k in range(size)])
    with mpmath.workdps(60):
        theirs = mpmath.matrix(rows) + mpmath.matrix(rows).T + mpmath.diag([mpmath.sqrt(root) * k for k in range(size)])
        values = sorted(mpmath.eigsy(theirs, eigvals_only=True), reverse=True)
    spectrum = Spectrum(ours)
    assert all(map(close, spectrum.values, values))
    assert matrices.is_definite(ours, strictly=False) == (values[-1] > -1e-40)
    assert matrices.is_definite(ours, strictly=True) == (values[-1] > 1e-40)
    basis = spectrum.basis(spectrum.space(0))
    assert basis.columns == sum(abs(x - values[0]) < 1e-40 for x in values)
    residuals = (ours @ basis - basis * spectrum.values[0], basis.T @ basis - matrices.identity(basis.columns))
    assert all(close(x, 0) for residual in residuals for x in residual.entries)


@quick
@given(rectangles)
def test_singular_vectors_are_chosen_together(read, rows):
    m, n = len(rows), len(rows[0])
    found = value(read("let A : matrix m x n | leftvecs(A)' A rightvecs(A) = 0"), A=rows)
    with mpmath.workdps(60):
        values = mpmath.svd_r(mpmath.matrix(rows), compute_uv=False)
    assert all(close(found[i, j], values[i] if i == j else 0) for i in range(m) for j in range(n))


@pytest.mark.parametrize("name", ["sqrt", "exp", "log", "sin", "cos", "tan", "acos", "atan"])
@quick
@given(st.fractions(-3, 3, max_denominator=8), st.fractions(-2, 2, max_denominator=12), small)
def test_scalar_functions(name, rational, turns, slope):
    with mpmath.workdps(60):
        point = sum(mpmath.mpf(x.numerator) / x.denominator * y for x, y in ((rational, 1), (turns, mpmath.pi)))
        theirs = getattr(mpmath, name)(point + mpmath.atan(slope) / 2)
    assume(abs(theirs) < 1e6)
    x = (
        fmpq(*rational.as_integer_ratio())
        + scalars.pi() * fmpq(*turns.as_integer_ratio())
        + scalars.atan(fmpq(slope)) / 2
    )
    if isinstance(theirs, mpmath.mpc):
        with pytest.raises(Undefined):
            getattr(scalars, name)(x)
    else:
        assert close(getattr(scalars, name)(x), theirs)


@quick
@given(st.integers(1, 30), st.integers(1, 30), st.integers(-1, 1), st.sampled_from([5, 60, 400]))
def test_signs_of_nested_roots_are_exact(a, b, offset, digits):
    a, b = fmpq(a), fmpq(b)
    nested = radical(a + b + 2 * radical(a * b) + fmpq(offset, 10**digits))
    assert scalars.sign(nested - radical(a) - radical(b)) == offset


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("det(X) tr(X^3)", lambda X: X.det() * (X**3).trace()),
        ("log(det(I + X' X))", lambda X: sympy.log((sympy.eye(2) + X.T * X).det())),
        (
            "tr(inv(I + X X')) / sqrt(1 + norm(X)^2)",
            lambda X: (sympy.eye(2) + X * X.T).inv().trace() / sympy.sqrt(1 + (X.T * X).trace()),
        ),
        ("atan(X[1, 2]) exp(sin(X[2, 1]))", lambda X: sympy.atan(X[0, 1]) * sympy.exp(sympy.sin(X[1, 0]))),
        ("grad(det(X)^2, X)[1, 2]", lambda X: (X.det() ** 2).diff(X[0, 1])),
    ],
)
def test_gradients(read, text, function):
    X = sympy.Matrix(2, 2, sympy.symbols("a b c d"))
    gradient, claim = X.applyfunc(function(X).diff), read(f"let X : matrix 2 x 2 | grad({text}, X) = 0")

    @settings(quick, max_examples=8)
    @given(tables(2, 2))
    def agrees(rows):
        assert same(value(claim, X=rows), gradient.subs(dict(zip(X, sum(rows, []), strict=True))))

    agrees()


def test_second_derivative_of_an_eigenvalue(read):
    found = value(read("let t : scalar | diff(diff(eigval([2, t, 1; t, 0, t^2; 1, t^2, -1], 2), t), t) = 0"), t=[[1]])
    with mpmath.workdps(60):
        theirs = mpmath.diff(
            lambda t: mpmath.eigsy(mpmath.matrix([[2, t, 1], [t, 0, t**2], [1, t**2, -1]]))[0][1], 1, 2
        )
    assert close(found.scalar, theirs)


@quick
@given(tables(4, 2))
def test_sample_moments(read, rows):
    X = sympy.Matrix(rows)
    centred = X - sympy.ones(4, 4) * X / 4
    covariance = centred.T * centred / 3
    assert same(value(read("let X : matrix n x p | cov(X) = 0"), X=rows), covariance)
    assume(covariance[0, 0] * covariance[1, 1])
    scale = sympy.diag(*(1 / sympy.sqrt(covariance[k, k]) for k in range(2)))
    assert same(value(read("let X : matrix n x p | corr(X) = 0"), X=rows), scale * covariance * scale)


@pytest.mark.parametrize(("order", "function"), [(12, ""), (30, ""), (10, "corr")])
def test_larger_matrices(read, order, function):
    rows = [[(3 * i * j + i**3 + j**3) % 23 + 9 * (i == j) for j in range(order)] for i in range(order)]
    matrix = f"let A : matrix n x n | let S = {function}(A)"
    with mpmath.workdps(60):
        theirs = mpmath.matrix(rows)
        if function:
            centred = theirs - mpmath.ones(order) * theirs / order
            centred *= mpmath.diag([1 / mpmath.norm(centred[:, k]) for k in range(order)])
            theirs = centred.T * centred
        values, vectors = mpmath.eigsy(theirs)
        square = vectors[0, order - 1] ** 2
    assert close(value(read(f"{matrix} | eigval(S, 1) = 0"), A=rows).scalar, values[order - 1])
    assert close(value(read(f"{matrix} | eigvec(S, 1)[1]^2 = 0"), A=rows).scalar, square)
