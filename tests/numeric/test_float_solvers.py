import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck import InputError, NotConverged, certified_eigh, jacobi, power


def assert_pairs(matrix, result, true_values, tolerance=2e-14):
    norm = np.abs(true_values).max() or 1.0
    values, vectors = result.values / norm, result.vectors
    assert result.converged
    assert np.abs(matrix / norm @ vectors - vectors * values).max() <= tolerance
    assert np.abs(vectors.T @ vectors - np.eye(len(values))).max() <= tolerance
    return values, true_values / norm


def assert_both_solve(matrix):
    before, true_values = matrix.copy(), certified_eigh(matrix, 20, relative=False).float_values
    with np.errstate(all="raise"):
        by_jacobi, by_power = jacobi(matrix), power(matrix, len(matrix))
    values, expected = assert_pairs(matrix, by_jacobi, true_values)
    assert values == pytest.approx(expected, abs=2e-14)
    values, expected = assert_pairs(matrix, by_power, true_values)
    assert np.sort(values)[::-1] == pytest.approx(expected, abs=2e-14)
    assert (np.diff(np.abs(values)) <= 0).all()
    assert (matrix == before).all()


def test_hard_matrices(hard_matrix):
    assert_both_solve(hard_matrix)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 16), st.integers(0, 999), st.integers(-290, 290), st.sampled_from([0, 1e-15, 1e-13, 1e-8, 1]))
def test_small_integers_and_noise_at_any_scale(order, seed, exponent, noise):
    random = np.random.default_rng(seed)
    sparse = random.integers(-1, 2, (order, order)) * (random.random((order, order)) < random.random() ** 2)
    square = sparse + noise * random.standard_normal((order, order)) + seed % 3 * np.eye(order)
    assert_both_solve((square + square.T) * 10.0**exponent)


@pytest.mark.parametrize("columns", [2, 3, 10, 50])
def test_random_covariances(columns):
    for seed in range(3):
        matrix = np.cov(np.random.default_rng(seed).standard_normal((200, columns)), rowvar=False)
        true_values = certified_eigh(matrix, 20).float_values
        close = {"abs": 1e-13 * true_values[0], "rel": 0}
        assert jacobi(matrix).values == pytest.approx(true_values, **close)
        assert power(matrix, min(3, columns)).values == pytest.approx(true_values[:3], **close)


@pytest.mark.parametrize("gap", 10.0 ** -np.arange(2, 16))
@pytest.mark.parametrize("sign", [1, -1])
def test_the_power_method_at_any_gap(with_spectrum, gap, sign):
    matrix = with_spectrum(np.array([1, *[sign * (1 - gap)] * 49]))
    assert abs(power(matrix).values[0]) == pytest.approx(1, abs=3e-14, rel=0)


@pytest.mark.parametrize(("order", "spread"), [(3, 150), (8, 150), (13, 60), (40, 20)])
def test_jacobi_keeps_13_digits_of_every_graded_eigenvalue(with_spectrum, order, spread):
    grades = np.random.default_rng(order).permutation(np.logspace(spread, -spread, order))
    matrix = with_spectrum(np.linspace(1, 10, order)) * np.outer(grades, grades)
    assert jacobi(matrix).values == pytest.approx(certified_eigh(matrix, 17).float_values, rel=1e-13, abs=0)


def test_jacobi_finishes_on_a_large_graded_indefinite_matrix():
    random = np.random.default_rng(0)
    square, grades = random.standard_normal((65, 65)), random.permutation(np.logspace(30, -30, 65))
    matrix = (square + square.T) * np.outer(grades, grades)
    assert_pairs(matrix, jacobi(matrix, max_sweeps=25), np.linalg.eigvalsh(matrix))


def test_subnormal_entries():
    matrix = np.array([[2, 1], [1, 2]]) * 5e-324
    assert jacobi(matrix).values.tolist() == power(matrix, 2).values.tolist() == [1.5e-323, 5e-324]


@pytest.mark.parametrize("ratio", [0.5, -0.8, 0.999])
def test_the_history_shows_the_textbook_rate(with_spectrum, ratio):
    (steps,) = power(with_spectrum(np.array([1, ratio, 0.1]))).history
    first, *_, last = [step for step in steps if 1e-13 < step.residual < 1e-5]
    assert np.log(last.residual / first.residual) / (last.exponent - first.exponent) == pytest.approx(
        np.log(abs(ratio)), rel=0.02
    )


def test_jacobi_converges_quadratically(with_spectrum):
    result = jacobi(with_spectrum(np.arange(8.0)))
    assert len(result.history) == result.iterations + 1
    assert all(
        after < before**1.5
        for before, after in zip(result.history, result.history[1:], strict=False)
        if 1e-9 < before < 1e-2
    )
    assert result.history[-1] < 1e-15


@pytest.mark.parametrize(("solver", "limit"), [(jacobi, {"max_sweeps": 1}), (power, {"max_iterations": 3})])
def test_stopping_short_is_never_silent(with_spectrum, solver, limit):
    matrix = with_spectrum(np.arange(8.0))
    with pytest.raises(np.linalg.LinAlgError, match="did not converge") as caught:
        solver(matrix, **limit)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, NotConverged) and not error.partial.converged
    partial = solver(matrix, **limit, strict=False)
    assert not partial.converged and (partial.values == error.partial.values).all()


@pytest.mark.parametrize("solver", [jacobi, power])
def test_input(solver):
    assert solver([["2", 0.1 + 0.2], [0.3, 2]]).values[0] == pytest.approx(2.3)
    for matrix, message in [
        ([[1, 2], [3, 4]], "not symmetric"),
        ([[1, 2]], "square"),
        ([[np.nan]], "not finite"),
        ([], "empty"),
        ([["1e400"]], "too large"),
        (np.full((2, 2), 1e308), "too large"),
    ]:
        with pytest.raises(InputError, match=message):
            solver(matrix)


@pytest.mark.parametrize("k", [0, 3, 1.5])
def test_a_bad_count_of_pairs(k):
    with pytest.raises(InputError, match="k must be a whole number from 1 to 2"):
        power(np.eye(2), k)
