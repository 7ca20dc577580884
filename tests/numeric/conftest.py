import numpy as np
import pytest

ORDER = 14  # Past the size at which Jacobi goes one-sided.


def _with_spectrum(values):
    basis = np.linalg.qr(np.random.default_rng(1).standard_normal((len(values), len(values))))[0]
    matrix = (basis * values) @ basis.T
    return matrix / 2 + matrix.T / 2


def _hard_matrices():
    random, index = np.random.default_rng(2), np.arange(ORDER)
    square = random.standard_normal((ORDER, ORDER))
    indefinite, definite = square + square.T, _with_spectrum(1 + index / 4)
    factor = random.integers(-3, 4, (ORDER, 5))
    path = np.eye(21, k=1) + np.eye(21, k=-1)
    grades = random.permutation(np.logspace(30, -30, ORDER))
    return {
        "one-by-one": np.array([[-0.1]]),
        "zero": np.zeros((3, 3)),
        "identity": np.eye(4),
        "exchange": np.array([[0.0, 1.0], [1.0, 0.0]]),
        "random": indefinite,
        "definite": definite,
        "odd-definite": definite[1:, 1:],
        "negative-definite": -definite,
        "huge": indefinite * 1e300,
        "tiny": indefinite * 1e-300,
        "ones": np.ones((ORDER, ORDER)),
        "low-rank": (factor @ factor.T).astype(float),
        "repeated": np.kron(np.eye(2), indefinite[:7, :7]),
        "nearly-repeated": _with_spectrum(1.0 + index // 4),
        "clustered": _with_spectrum(1 + 1e-14 * index),
        "plus-minus": _with_spectrum((-1.0) ** index),
        "nearly-plus-minus": _with_spectrum(np.array([1, -1 - 1e-12, 0.5, 0.1])),
        "condition-1e12": _with_spectrum(np.logspace(0, -12, ORDER)),
        "hilbert": 1 / (index[:, None] + index + 1),
        "path": path,
        "wilkinson": path + np.diag(np.abs(np.arange(21) - 10)),
        "graded": definite * np.outer(grades, grades),
        "graded-indefinite": indefinite * np.outer(grades, grades),
        "nearly-diagonal": np.eye(ORDER) + 1e-100 * indefinite,
    }


HARD = _hard_matrices()


@pytest.fixture(params=HARD)
def hard_matrix(request):
    return HARD[request.param].copy()


@pytest.fixture
def with_spectrum():
    return _with_spectrum
