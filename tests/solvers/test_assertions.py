import numpy as np
import pytest
from hypothesis import given, settings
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
