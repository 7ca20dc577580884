"""The certificate must hold for any candidate, however poor or dishonest."""

from dataclasses import replace
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.numeric.certificate import Candidate, Enclosure, Rounded
from symcheck.numeric.exact_matrix import ExactMatrix
from symcheck.numeric.limbs import BITS, NOTHING, Limbs
from symcheck.numeric.pencil import Pencil
from symcheck.numeric.starting import first_candidate


def candidate(matrix, rows, values, matrix_error=NOTHING):
    integers = [int(value * 2.0 ** (4 * BITS)) for value in values]
    vectors = rows if isinstance(rows, Limbs) else Limbs.from_floats(np.array(rows) * 1.0)
    return Candidate(Rounded(Limbs.from_floats(np.array(matrix) * 1.0), matrix_error), vectors, integers, -4)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(0, 999), st.integers(1, 5), st.integers(8, 40), st.integers(0, 40), st.integers(4, 40))
def test_bounds_hold_for_sloppy_candidates(seed, order, vector_bits, value_bits, matrix_bits):
    random = np.random.default_rng(seed)
    square = random.standard_normal((order, order))
    matrix = square + square.T
    values, columns = (part[..., ::-1] for part in np.linalg.eigh(matrix))
    rows = columns.T + random.uniform(-1, 1, matrix.shape) * 2.0**-vector_bits
    guessed = np.sort(values + random.uniform(-1, 1, order) * 2.0**-value_bits)[::-1]
    sloppy = candidate(matrix + 0.99 * 2.0**-matrix_bits, rows, guessed, -matrix_bits)
    assert sloppy.is_sound()
    for index in range(order):
        middle, radius, exponent = sloppy.enclosure(index, Fraction(1, 3), 50)
        assert abs(values[index] / 3 - middle * 2.0**exponent) <= radius * 2.0**exponent
        unit = rows[index] / np.linalg.norm(rows[index])
        sine = np.linalg.norm(np.delete(columns, index, axis=1).T @ unit)
        assert sine <= mpmath.ldexp(1, sloppy.angle(index, index + 1))


@settings(derandomize=True, deadline=None, max_examples=80)
@given(st.integers(0, 999), st.integers(1, 5), st.integers(0, 20), *[st.integers(0, 20)] * 4)
def test_bounds_hold_for_sloppy_candidates_of_complex_pairs(seed, order, condition, vector, value, in_a, in_b):
    random = np.random.default_rng(seed)
    square, noise = random.standard_normal((2, order, order)) + 1j * random.standard_normal((2, order, order))
    A, basis = square + square.conj().T, np.linalg.qr(square)[0]
    B = (basis * np.geomspace(1, 2.0**-condition, order)) @ basis.conj().T
    values, columns = (part[..., ::-1] for part in scipy.linalg.eigh(A, B))
    rows = columns.conj().T + noise * 2.0 ** (-10 - vector)
    guessed = np.sort(values + random.uniform(-1, 1, order) * 2.0**-value)[::-1]
    a_error, b_error = -10 - in_a, -condition - 18 - in_b
    sloppy = replace(
        candidate(A + 0.99 * 2.0**a_error, rows, guessed, a_error),
        metric=Rounded(Limbs.from_floats(B + 0.99 * 2.0**b_error), b_error),
    )
    assert sloppy.is_sound()
    for index in range(order):
        middle, radius, exponent = sloppy.enclosure(index, Fraction(7, 3), 50)
        assert abs(values[index] * 7 / 3 - middle * 2.0**exponent) <= radius * 2.0**exponent
        weights = rows[index] @ B @ columns
        sine = np.linalg.norm(np.delete(weights, index)) / np.linalg.norm(weights)
        assert sine <= mpmath.ldexp(1, sloppy.angle(index, index + 1))


def with_metric(matrix, metric, rows, values, metric_error=NOTHING):
    return replace(candidate(matrix, rows, values), metric=Rounded(Limbs.from_floats(np.array(metric)), metric_error))


def test_long_vectors_and_large_values_magnify_the_errors_of_a_pair():
    metric, rows = np.diag([2.0**-40, 1]), np.diag([2**20, 1])
    assert with_metric(np.eye(2), metric, rows, [2**40, 1]).error == NOTHING
    assert with_metric(np.eye(2), metric, rows, [2**40 + 1, 1]).error >= 0
    assert with_metric(np.eye(2), metric, rows, [2**40, 1], metric_error=-70).error >= 10


def test_a_metric_must_be_proved_positive_definite():
    assert with_metric(np.eye(2), np.eye(2), np.eye(2), [1, 1]).is_sound()
    assert not with_metric(np.eye(2), np.diag([1.0, -1]), np.eye(2), [1, -1]).is_sound()
    assert not with_metric(np.eye(2), np.diag([1.0, -1]), np.diag([1, 1j]), [1, -1]).is_sound()
    assert not with_metric(np.eye(2), np.eye(2), np.zeros((2, 2)), [1, 1]).is_sound()
    metric, rows = np.diag([2.0**-40, 1]), np.diag([2**20, 1])
    assert not with_metric(np.eye(2), metric, rows, [2**40, 1], metric_error=-39).is_sound()


@pytest.mark.parametrize(("coupling", "grade"), [(0, 1), (0, 1e6), (1 - 1e-9, 1), (1 - 1e-6, 1e-3)])
def test_the_stretch_bounds_the_root_of_the_condition(coupling, grade):
    B = np.array([[1, coupling * grade], [coupling * grade, grade**2]], float)
    pencil = Pencil.of(ExactMatrix.hermitian([np.diag([2.0, -1])]), ExactMatrix.hermitian([B]))
    found, _ = first_candidate(pencil, 60, relative=True)
    assert found.is_sound() and 4.0 ** pencil.stretch(found.reach) >= np.linalg.cond(B)


def test_an_error_in_the_matrix_counts_though_the_residual_is_zero():
    assert candidate(np.diag([2, 1]), np.eye(2), [2, 1]).error == NOTHING
    assert candidate(np.diag([2, 1]), np.eye(2), [2, 1], matrix_error=-30).error >= -29


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        ([[1, 0], [1, 0]], [2, 2]),
        ([[0, 0], [0, 0]], [7, 5]),
        ([[1e-30, 0], [0, 1e-30]], [7, 5]),
        ([[0, 1], [1, 0]], [1, 2]),
        (Limbs(np.eye(2)[None] * (1 + 2.0**-52), 0), [2, 1]),
        (Limbs(np.eye(2)[None] * 2.0**40, -2), [2, 1]),
        (Limbs(np.full((1, 2, 2), np.nan), 0), [2, 1]),
    ],
    ids=["one vector twice", "zero", "short", "ascending", "fractional limb", "oversized limb", "nan"],
)
def test_a_small_residual_is_not_enough(rows, values):
    assert not candidate(np.diag([2, 1]), rows, values).is_sound()


def test_every_value_that_may_be_zero_is_suspected():
    for small, suspects in [(1e-20, [1, 2]), (2.0**-30, [2])]:
        assert candidate(np.diag([1, small, 0]), np.eye(3), [1, small, 0], matrix_error=-50).suspects() == suspects


@settings(derandomize=True, deadline=None)
@given(st.integers(-1, 2**70), st.integers(1, 3), st.integers(-9, 9))
def test_the_root_encloses_the_roots_of_both_ends(middle, radius, exponent):
    root = Enclosure(middle, radius, exponent).square_root(40)
    with mpmath.workprec(400):
        for end in (max(middle - radius, 0), middle + radius):
            assert (
                abs(mpmath.ldexp(mpmath.sqrt(mpmath.ldexp(end, exponent)), -root.exponent) - root.middle) <= root.radius
            )
