from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

import flint
import mpmath
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck import InputError, certified_eigh, certified_svdvals, exact_covariance

thorough = settings(derandomize=True, deadline=None, max_examples=60)


def to_mpmath(matrix):
    rows = [[Fraction(entry) for entry in row] for row in np.asarray(matrix, object).tolist()]
    return mpmath.matrix([[mpmath.mpf(entry.numerator) / entry.denominator for entry in row] for row in rows])


def assert_enclosed(result, true_values, digits, relative):
    """Call at a precision far past the radii; the true values are good to nearly all of that."""
    norm = max(map(abs, true_values))
    noise = norm * mpmath.eps * 10**6
    for true, value, radius in zip(true_values, result.values, result.radii, strict=True):
        assert abs(true - value) <= radius + noise
        assert radius <= (abs(value) if relative else norm) * mpmath.mpf(10) ** -digits


@lru_cache(maxsize=1)
def reference(rows, working):
    with mpmath.workdps(working):
        return mpmath.eigsy(mpmath.matrix(list(map(list, rows))))


def assert_certified(matrix, digits, relative=True, working=260):
    result = certified_eigh(matrix, digits, relative=relative)
    with mpmath.workdps(working):
        exact, order, tolerance = to_mpmath(matrix), len(matrix), mpmath.mpf(10) ** -digits
        values, vectors = reference(tuple(map(tuple, exact.tolist())), working)
        assert_enclosed(result, list(values)[::-1], digits, relative)
        assert mpmath.norm(result.vectors.T * result.vectors - mpmath.eye(order), mpmath.inf) <= tolerance
        overlap = vectors.T * result.vectors
        assert [index for cluster in result.clusters for index in cluster.indices] == list(range(order))
        for indices, angle in result.clusters:
            leaks = [overlap[order - 1 - i, j] for i in range(order) for j in indices if i not in indices]
            assert max(map(abs, leaks), default=0) <= angle + mpmath.sqrt(mpmath.eps)
            assert angle <= tolerance or not relative
    return result


def test_hard_matrices_against_mpmath(hard_matrix):
    for relative in (True, False):
        assert_certified(hard_matrix, 30, relative)


@st.composite
def symmetric_matrices(draw):
    order = draw(st.integers(1, 5))
    entry = draw(
        st.sampled_from(
            [
                st.integers(-1, 1),
                st.fractions(-9, 9, max_denominator=10**20),
                st.floats(-1e20, 1e20).filter(lambda x: x == 0 or abs(x) > 1e-20),
                st.builds(
                    lambda a, b, e: a + Fraction(b, 10**e), st.integers(0, 1), st.integers(-1, 1), st.integers(0, 40)
                ),
            ]
        )
    )
    lower = [[draw(entry) for _ in range(row + 1)] for row in range(order)]
    return [[lower[max(i, j)][min(i, j)] for j in range(order)] for i in range(order)]


@thorough
@given(symmetric_matrices(), st.integers(1, 70), st.booleans())
def test_any_matrix_against_mpmath(matrix, digits, relative):
    assert_certified(matrix, digits, relative, working=600)


@thorough
@given(symmetric_matrices(), st.integers(1, 5), st.integers(1, 50), st.booleans(), st.booleans())
def test_singular_values_against_mpmath(matrix, rows, digits, relative, transposed):
    matrix = np.array(matrix, object)[:rows]
    result = certified_svdvals(matrix.T if transposed else matrix, digits, relative=relative)
    with mpmath.workdps(600):
        assert_enclosed(result, list(mpmath.svd_r(to_mpmath(matrix).T, compute_uv=False)), digits, relative)


def test_singular_values_of_a_long_matrix():
    result = certified_svdvals(np.tile([[3.0, 6.0], [4.0, 8.0]], (10_000, 1)))
    with mpmath.workdps(80):
        assert_enclosed(result, [500 * mpmath.sqrt(5), 0], 50, relative=True)


@pytest.mark.parametrize("order", [30, 70])
def test_larger_matrices_against_a_formula(order):
    result = certified_eigh(2 * np.eye(order) - np.eye(order, k=1) - np.eye(order, k=-1), 100)
    with mpmath.workdps(140):
        values = [2 + 2 * mpmath.cospi(mpmath.mpf(k) / (order + 1)) for k in range(1, order + 1)]
        assert_enclosed(result, values, 100, relative=True)
        first = [abs(mpmath.sinpi(mpmath.mpf(k) / (order + 1))) for k in range(1, order + 1)]
        assert mpmath.norm(mpmath.matrix(first) / mpmath.norm(first) - result.vectors[:, order - 1]) < 1e-100


def test_the_whole_range_of_floats_in_one_matrix():
    result = assert_certified([[1e300, 1e-3, 0], [1e-3, 2e-300, 5e-324], [0, 5e-324, -1.0]], 20, working=700)
    assert result.float_values == pytest.approx([1e300, 2e-300 - 1e-306, -1], rel=1e-15, abs=0)


def test_a_thousand_digits():
    assert_certified([[1, 2, 3], [2, 5, 7], [3, 7, -11]], 1000, working=1100)


def test_ratios_with_no_short_common_denominator():
    assert_certified([[Fraction(1, 10**30 + i * j + i + j) for j in range(5)] for i in range(5)], 30, working=400)


def test_exact_zeros_are_told_from_tiny_values():
    singular = certified_eigh([["0.1", "0.2", 0], ["0.2", "0.4", 0], [0, 0, "-1e-200"]])
    assert (singular.values[1], singular.radii[1]) == (0, 0)
    assert singular.float_values.tolist() == [0.5, 0, -1e-200]
    assert certified_eigh([[1, 1], [1, 1 + Fraction(2, 10**90)]]).float_values.tolist() == [2, 1e-90]


def test_a_determinant_that_the_modular_rank_misses():
    prime = 2**31 - 1
    assert certified_eigh([[10**200, 0], [0, prime]], 30).values[1] == prime


def test_a_known_rank_bound():
    covariance = exact_covariance(np.random.default_rng(0).standard_normal((4, 7)))
    for bound in (3, 5, 99):
        assert certified_eigh(covariance, max_rank=bound).values == certified_eigh(covariance).values
    assert certified_eigh(covariance).values[3:] == (0,) * 4
    with pytest.raises(InputError, match="the rank is 3 at least"):
        certified_eigh(covariance, max_rank=2)


def test_clusters_are_what_the_digits_cannot_part():
    matrix = [[1, "1e-30", 0], ["1e-30", 1, 0], [0, 0, 5]]
    assert [list(cluster.indices) for cluster in certified_eigh(matrix, 20).clusters] == [[0], [1, 2]]
    assert [list(cluster.indices) for cluster in certified_eigh(matrix, 40).clusters] == [[0], [1], [2]]


def test_views_agree_and_global_settings_neither_matter_nor_change():
    with mpmath.workdps(5), np.errstate(all="raise"):
        precision = flint.ctx.prec
        result = certified_eigh([[1.0, 1.0], [1.0, 0.0]], 60)
        values, vectors, balls = result.values, result.vectors, result.balls
        assert (mpmath.mp.dps, flint.ctx.prec) == (5, precision)
    with mpmath.workdps(80), flint.ctx.workdps(80):
        assert abs(values[0] - mpmath.phi) <= result.radii[0]
        assert abs(vectors[0, 0] / vectors[1, 0] - mpmath.phi) < 1e-59
        assert balls[0].contains((1 + flint.arb(5).sqrt()) / 2) and balls[0].rad() < 1e-60
    assert result.float_values.tolist() == [float(value) for value in values]
    assert result.float_vectors == pytest.approx(np.array(vectors.tolist(), float), rel=1e-15)


def test_the_result_prints_its_values():
    assert repr(certified_eigh([[2, 1], [1, 2]])) == "CertifiedEigh([3.0, 1.0], digits=50)"


QUARTERS = [[0.5, 0.25], [0.25, 0.5]]


@pytest.mark.parametrize(
    "matrix",
    [
        *(np.array(QUARTERS, kind) for kind in (np.float16, np.float32, np.longdouble, complex, str, object)),
        *(make(QUARTERS) for make in (sympy.Matrix, mpmath.matrix, flint.arb_mat, flint.acb_mat, pd.DataFrame)),
        scipy.sparse.csr_array(QUARTERS),
        sympy.Matrix([[2, 1], [1, 2]]) / 4,
        flint.fmpq_mat([[2, 1], [1, 2]]) / 4,
        [[Fraction(1, 2), Decimal("0.25")], [" 1/4", "5e-1"]],
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_every_kind_of_input(matrix):
    assert certified_eigh(matrix).values == (0.75, 0.25)


@pytest.mark.parametrize(
    "matrix",
    [
        np.array([[2**60 + 1, 0], [0, 1]]),
        [[2**60 + 1, 0.0], [0.0, 1.0]],
        flint.fmpz_mat([[2**60 + 1, 0], [0, 1]]),
        pd.DataFrame({"a": [2**60 + 1, 0], "b": [0.0, 1.0]}),
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_long_integers_never_pass_through_a_float(matrix):
    assert certified_eigh(matrix).values == (2**60 + 1, 1)


def test_a_decimal_string_is_not_the_nearest_float():
    with mpmath.workdps(80):
        assert abs(certified_eigh([["0.1"]]).values[0] - mpmath.mpf(1) / 10) < 1e-51
        assert certified_eigh([[0.1]]).values[0] == 0.1


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([], "empty"),
        (np.zeros((0, 0)), "empty"),
        ([1, 2], "rows and columns"),
        (None, "rows and columns"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2, 3], [4, 5, 6]], "square, but it is 2 x 3"),
        ([[1, 2], [3, 4]], r"not symmetric: entry \[0, 1\] is 2 and entry \[1, 0\] is 3"),
        (np.array([[1, 0.3], [0.1 + 0.2, 1]]), "not symmetric"),
        (np.array([[1, np.nan], [np.nan, 1]]), r"entry \[0, 1\] is nan, which is not finite"),
        ([[1, 0], [0, "inf"]], r"entry \[1, 1\] .* not finite"),
        ([[mpmath.inf]], "not finite"),
        ([["1,5"]], "not a number"),
        ([["1/0"]], "not a number"),
        ([[1j]], "not real"),
        ([[sympy.sqrt(2)]], "not an integer, a fraction"),
        ([[sympy.pi]], "not an integer, a fraction"),
        ([[mpmath.pi]], "not an integer, a fraction"),
        (flint.arb_mat([[1]]) / 3, "interval"),
        (np.ma.masked_equal([[1.0]], 1), "masked"),
        ([["1e999999999"]], "exponent beyond the limit"),
        ([[mpmath.mpf("1e-999999999")]], "exponent beyond the limit"),
        (np.broadcast_to(1.0, (3000, 3000)), "beyond the limit"),
    ],
)
def test_bad_input_is_named(matrix, message):
    with pytest.raises(InputError, match=message):
        certified_eigh(matrix)


@pytest.mark.parametrize("digits", [0, -1, 2.5, "50", 10**6])
def test_bad_digits(digits):
    with pytest.raises(InputError, match="digits must be a whole number from 1 to 10,000"):
        certified_svdvals([[1]], digits)


@pytest.mark.parametrize("denominator", [1, 3, 7, 10])
def test_rounding_keeps_repeated_values_in_order(denominator):
    for seed in range(12):
        normal = np.random.default_rng(seed).integers(1, 9, 4).astype(object)
        mirror = np.eye(4, dtype=object) - np.outer(normal, normal) * Fraction(2, normal @ normal)
        matrix = mirror @ np.kron([[1, 1], [1, -1]], np.eye(2, dtype=object)) @ mirror / denominator
        for result in certified_eigh(matrix @ matrix), certified_eigh(matrix), certified_svdvals(matrix):
            assert list(result.values) == sorted(result.values, reverse=True)
