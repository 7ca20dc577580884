import math
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial

import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.errors import InputError
from symcheck.numeric import cross_validation
from symcheck.numeric.ellipsoids import normal_radius_squared
from symcheck.numeric.principal_components import random_table


@cache
def galton(name="galton"):
    return symcheck.pca(name, ddof=0)


def floats(numbers):
    return [float(number) for number in numbers]


def test_galton():
    result = galton()
    assert result.rows == 898
    assert mpmath.nstr(result.eigenvalues[0], 40) == "5.831213156219894258206979023447545974032"
    assert floats(result.centroid) == pytest.approx([69.222007, 69.233715], abs=1e-6)
    plane = result.plane
    assert floats([plane.slope, plane.intercept, plane.axis_ratio]) == pytest.approx(
        [1.05168, -3.56571, 0.416698], abs=1e-6
    )
    assert result.ellipsoids.looks_normal is False
    assert floats(galton("galton-children").eigenvalues) == pytest.approx([13.272153, 2.851417], abs=1e-6)
    assert floats(galton("galton-nkids").plane.quadratic) == pytest.approx([0.5126, -0.591, 0.417], abs=5e-4)


def test_every_solver_has_14_digits_on_galton():
    digits = {solver.name: min(pair.digits for pair in solver.pairs) for solver in galton().validation.solvers}
    assert digits.keys() == {"power", "jacobi", "numpy.linalg.eigh", "mpmath.eigsy"}
    assert min(digits.values()) >= 14
    assert digits["mpmath.eigsy"] >= 48


@pytest.mark.parametrize("columns", [2, 3, 7, 20, 50])
def test_solvers_agree_on_random_data(columns, monkeypatch):
    monkeypatch.setattr(cross_validation, "MPMATH_UP_TO", 20)
    validation = symcheck.pca(random_table(200, columns, seed=columns)).validation
    assert bool(validation.skipped) == (columns > 20)
    for solver in validation.solvers:
        assert solver.converged
        assert max(max(pair.error, pair.residual) for pair in solver.pairs) < 1e-13


def test_a_faulty_solver_shows(monkeypatch):
    def faulty(matrix, eigh=cross_validation.jacobi, **options):
        result = eigh(matrix, **options)
        result.values[0] *= 1 + 1e-6
        result.vectors[...] = result.vectors @ [[math.cos(0.01), math.sin(0.01)], [-math.sin(0.01), math.cos(0.01)]]
        return result

    monkeypatch.setattr(cross_validation, "jacobi", faulty)
    monkeypatch.setattr(cross_validation, "power", partial(cross_validation.power, max_iterations=2))
    result = symcheck.pca("galton")
    pair = result.validation.solvers[1].pairs[0]
    assert (pair.digits, pair.angle, pair.residual) == pytest.approx((6, 0.01, 0.00826), rel=1e-3)
    assert "power method DID NOT CONVERGE" in repr(result)


@pytest.mark.parametrize("correlation", [False, True])
def test_against_numpy(correlation):
    X = random_table(400, 5, seed=1) + 7
    result = symcheck.pca(X, correlation=correlation)
    matrix = np.corrcoef(X.T) if correlation else np.cov(X.T)
    values = np.linalg.eigvalsh(matrix)[::-1]
    assert floats(result.eigenvalues) == pytest.approx(values, rel=1e-12)
    assert result.loadings @ result.loadings.T == pytest.approx(matrix, abs=1e-12)
    assert result.kaiser == (values > values.mean()).sum()
    Z = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if correlation else 1)
    W = result.components[:, :2]
    assert float(result.errors[2]) == pytest.approx(((Z - Z @ W @ W.T) ** 2).sum() / 399)
    squares = np.einsum("ij,ij->i", Z @ np.linalg.inv(matrix), Z)
    for shell in result.ellipsoids.shells:
        assert shell.inside == (squares < scipy.stats.chi2(5).ppf(shell.normal_share)).sum()
    assert result.ellipsoids.looks_normal


def test_correlations_are_enclosed():
    result = symcheck.pca([[1, 2], [2, 1], [4, 7]], correlation=True, digits=80)
    with mpmath.workdps(300):
        r = 78 / mpmath.sqrt(42 * 186)
        for value, radius, truth in zip(result.eigenvalues, result.radii, [1 + r, 1 - r], strict=True):
            assert abs(value - truth) <= radius <= truth * mpmath.mpf(10) ** -80


def test_quantiles():
    for dimensions in (1, 2, 7, 500):
        assert normal_radius_squared(0.99, dimensions) == pytest.approx(
            scipy.stats.chi2(dimensions).ppf(0.99), rel=1e-12
        )


def test_the_elbow_comes_after_the_large_eigenvalues():
    spreads = np.diag([10, 9, 8, 1.2, 1.1, 1, 0.9])
    result = symcheck.pca(np.vstack([spreads, -spreads]))
    assert (result.elbow, result.kaiser) == (3, 3)


def test_ties_and_degenerate_tables():
    square = [[1, 0], [-1, 0], [0, 1], [0, -1]]
    for correlation in (False, True):
        result = symcheck.pca(square, correlation=correlation)
        assert (result.plane.line, result.kaiser, result.repeated) == ("any", 0, (range(2),))
    upright = symcheck.pca([[3, 1], [3, 2], [3, 6]])
    assert (upright.plane.line, upright.plane.quadratic, upright.eigenvalues) == ("vertical", None, (7, 0))
    assert symcheck.pca([[1, 2]], ddof=0).eigenvalues == (0, 0)
    wide = symcheck.pca(random_table(3, 6, seed=0), correlation=True)
    assert wide.eigenvalues[2:] == wide.radii[2:] == (0,) * 4
    assert symcheck.pca(1e9 + np.arange(10.0)).covariance == ((Fraction(55, 6),),)


@pytest.mark.parametrize("scales", [(1e300, 1e300, 1e300), (1e-300, 1e-300, 1e-300), (1e100, 1, 1e-100)])
def test_counts_do_not_depend_on_units(scales):
    X = random_table(300, 3, seed=2)
    assert symcheck.pca(X * scales).ellipsoids == symcheck.pca(X).ellipsoids


def test_frames_and_lists_are_read_exactly():
    big = 2**60
    frame = pd.DataFrame(
        {
            "name": ["a", "b", "c"],
            "count": [big, big + 1, big + 5],
            "x": [0.5, 0.25, 2.25],
            "price": [Decimal("0.1"), "0.2", Fraction(3, 10)],
            "when": pd.date_range("2024", periods=3),
            "kind": pd.Categorical([1, 2, 1]),
        }
    )
    result = symcheck.pca(frame)
    assert result.columns == ("count", "x", "price")
    assert result.centroid == (big + 2, 1, Fraction(1, 5))
    assert symcheck.pca(frame, columns=[2, "count"]).columns == ("x", "count")
    assert symcheck.pca([[big + 1, 0.5], [big + 3, 1]]).centroid == (big + 2, 0.75)
    gappy = pd.DataFrame({"a": pd.array([big + 1, None, big + 3], "Int64"), "b": [1, 2, 4]})
    assert symcheck.pca(gappy, drop_missing=True).centroid == (big + 2, 2.5)


@pytest.mark.parametrize(
    ("table", "options", "words"),
    [
        ([[1, 2]], {}, "only one row"),
        ([], {}, "empty"),
        ([[1, 2], [3]], {}, "not all of one length"),
        (np.zeros((2, 2, 2)), {}, "shape"),
        (np.array([[1, 2], [3, np.nan], [5, 1]]), {}, r"'column 2' holds 'nan' in row 2 \(index 1\).*drop_missing="),
        (np.ma.masked_equal([[1, 2], [3, 9], [5, 1]], 9), {}, "row 2"),
        (np.array([[1j, 2], [3, 4]]), {}, "not a finite number"),
        ({"a": [1, "oops", 3]}, {}, "'a' holds 'oops'"),
        ({"a": [1, 1], "b": [1, 2]}, {"correlation": True}, "constant.*'a'"),
        (np.zeros((501, 501)), {}, "more than 500 rows"),
        (np.zeros((2, 50_001)), {}, "limit of 50,000"),
        ([[1], [2]], {"ddof": 2}, "ddof"),
    ],
)
def test_clear_refusals(table, options, words):
    with pytest.raises(InputError, match=words):
        symcheck.pca(table, **options)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(1, 4).flatmap(lambda p: st.lists(st.tuples(*[st.integers(-2, 2)] * p), min_size=2, max_size=6)))
def test_small_tables(rows):
    result = symcheck.pca(rows)
    assert sum(value > 0 for value in result.eigenvalues) == np.linalg.matrix_rank(np.subtract(rows, rows[0]))
    assert float(result.errors[0]) == pytest.approx(np.var(rows, axis=0, ddof=1).sum())
    assert result.to_json() and repr(result)
