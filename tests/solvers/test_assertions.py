import numpy as np
import pytest
import scipy.linalg
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

import symcheck

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
matrices = arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2, max_side=5), elements=st.integers(-3, 3))


@quick
@given(matrices, st.integers(-290, 290), st.booleans())
def test_any_sign_order_and_scale_pass_and_a_small_error_does_not(B, power, reverse):
    A = (B @ B.T - 4 * np.eye(len(B)) + 1e-3) * 10.0**power
    w, V = np.linalg.eigh(A)
    w, V = (w[::-1], -V[:, ::-1]) if reverse else (w, V)
    symcheck.assert_eigh(A, w, V)
    symcheck.assert_eigvalsh(A, w)
    k = np.abs(w).argmax()
    symcheck.assert_dominant(A, w[k], V[:, k])
    with pytest.raises(AssertionError, match="values ratio"):
        symcheck.assert_eigvalsh(A, w * (1 + 1e-9))
    with pytest.raises(AssertionError, match="orthogonality ratio"):
        symcheck.assert_eigh(A, w, V * (1 + 1e-9))


@quick
@given(matrices, st.booleans(), st.sampled_from([0, 1e3, 1e9]))
def test_svd_and_pca(X, full, offset):
    symcheck.assert_svd(X, *np.linalg.svd(X, full_matrices=full))
    _, s, Vt = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    symcheck.assert_pca(X + offset, s**2 / (len(X) - 1), Vt)
    with pytest.raises(AssertionError):
        symcheck.assert_pca(X + offset, s**2 / (len(X) - 1) + 1e-3, Vt)


@quick
@given(matrices, st.integers(1, 5), st.integers(-100, 100))
def test_any_k_of_a_pair_pass_and_the_next_value_in_their_place_does_not(M, k, power):
    A, B = (M @ M.T - 4 * np.eye(len(M))) * 10.0**power, np.eye(len(M)) + 1j * (np.tri(len(M)) - np.tri(len(M)).T) / 5
    w, V = scipy.linalg.eigh(A, B)
    k = min(k, len(w) - 1)
    symcheck.assert_eigh(A, w, V, B=B)
    symcheck.assert_eigh(A, w[-k:], V[:, -k:], B=B, k=k)
    symcheck.assert_eigh(A, w[:k], V[:, :k], B=B, truncated=True, which="smallest")
    if np.ptp(w[-k - 1 :]) > 1e-6 * np.abs(w).max():
        with pytest.raises(AssertionError, match="is missing"):
            symcheck.assert_eigh(A, w[-k - 1 : -1], V[:, -k - 1 : -1], B=B, k=k)


@quick
@given(arrays(float, (4, 4), elements=st.integers(-2, 2)), st.integers(-290, 290))
def test_any_square_matrix_is_judged_by_its_backward_error(M, power):
    w, V = np.linalg.eig(M)
    symcheck.assert_eig(M * 10.0**power, w[::-1] * 10.0**power, 1j * V[:, ::-1])
    with pytest.raises(AssertionError, match="residual"):
        symcheck.assert_eig(M * 10.0**power, (w + 1e-4) * 10.0**power, V)


@pytest.mark.parametrize("offset", [1e7, 1e12])
def test_pca_is_allowed_what_rounding_the_input_does_and_no_more(offset):
    random = np.random.default_rng(0)
    X = random.standard_normal((200, 3)) + offset
    variances, vectors = np.linalg.eigh(np.cov((X - offset + np.spacing(X) * random.uniform(-0.5, 0.5, X.shape)).T))
    symcheck.assert_pca(X, variances[::-1], vectors.T[::-1])
    with pytest.raises(AssertionError):
        symcheck.assert_pca(X, variances[::-1] + 50 * np.spacing(offset), vectors.T[::-1])


@settings(quick, max_examples=60)
@given(
    st.sampled_from(["eigh", "eigvalsh", "dominant", "svd", "pca", "eig"]),
    st.sampled_from([{}, {"k": 1}, {"k": 2, "approximate": 0.1}, {"k": 2, "which": "magnitude"}, {"B": np.eye(2)}]),
    st.sampled_from([np.array([[2.0, 1], [1, -2]]), np.array([[0, 1j], [-1j, 0]]), np.zeros((2, 2)), np.ones((1, 1))]),
    st.data(),
)
def test_no_answer_however_odd_breaks_the_judge(kind, stated, A, data):
    shapes = st.sampled_from([(), (0,), (1,), (2,), (3,), (2, 0), (2, 1), (1, 2), (2, 2), (2, 2, 2)])
    parts = arrays(complex, shapes, elements=st.sampled_from([0, 1, -1, 1j, 1e308]))
    answer = [data.draw(parts) for _ in range({"svd": 3, "eigvalsh": 1}.get(kind, 2))]
    assume(A.any() or all(part.size for part in answer))  # no values at all are right for the zero matrix
    with pytest.raises((AssertionError, symcheck.InputError)):
        getattr(symcheck, f"assert_{kind}")(A, *(part * 0.37 + 0.1 * (part == 0) for part in answer), **stated)


def test_any_basis_of_a_repeated_eigenvalue_and_either_root_of_a_tie():
    symcheck.assert_eigh(np.eye(2), [1, 1], [[0.6, -0.8], [0.8, 0.6]])
    symcheck.assert_dominant(np.diag([2, -2]), 2, [1, 0])
    symcheck.assert_dominant(np.diag([2, -2]), -2, [0, 1])


def test_single_precision_is_told_from_the_input():
    A = np.float32([[2, 1], [1, 3]])
    symcheck.assert_eigh(A, *np.linalg.eigh(A))
    with pytest.raises(AssertionError, match="single precision"):
        symcheck.assert_eigh(A.astype(float), *np.linalg.eigh(A))


@pytest.mark.parametrize(
    "value, vector, cause",
    [
        (2, [0, 0], "residual"),
        (1, [0, 1], "it gave 1 for 2"),
        (np.nan, [1, 0], "NaN"),
        (2 + 1j, [1, 0], "complex"),
        ("2", [1, 0], "not an array of numbers"),
        (None, [1, 0], "not an array of numbers"),
        (2, [1, 0, 0], r"shape \(3,\), not \(2,\)"),
        ([], [], "shape"),
    ],
)
def test_a_bad_answer_is_described(value, vector, cause):
    with pytest.raises(AssertionError, match=cause):
        symcheck.assert_dominant(np.diag([2, 1]), value, vector)


def test_a_solver_that_needs_k_is_told_to_say_so():
    with pytest.raises(symcheck.InputError, match="--truncated"):
        symcheck.check_solver(lambda A, k: np.linalg.eigh(A), "eigh", max_size=1)
