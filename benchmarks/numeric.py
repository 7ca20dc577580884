"""Certified eigenvalues, the exact covariance and Jacobi, each from a NumPy array, beside its peers."""

import math
from collections.abc import Iterator
from functools import partial

import flint
import numpy as np

from benchmarks.timing import Row, best_time, best_times
from symcheck import certified_eigh, exact_covariance, jacobi


def random_square(order, is_complex=False):
    real, imaginary = np.random.default_rng(order).standard_normal((2, order, order))
    return real + 1j * imaginary if is_complex else real


def random_symmetric(order, is_complex=False):
    square = random_square(order, is_complex)
    return square + square.conj().T


def with_spectrum(values):
    basis = np.linalg.qr(random_square(len(values)))[0]
    matrix = (basis * values) @ basis.T
    return (matrix + matrix.T) / 2


def arb_eig(matrix, digits, metric=None):
    with flint.ctx.workdps(digits):
        balls = flint.acb_mat(matrix.tolist())
        return (balls if metric is None else flint.acb_mat(metric.tolist()).solve(balls)).eig(right=True)


def jacobi_by_rotation(matrix):
    """The textbook's cyclic Jacobi method, with a NumPy call for each row and column that a rotation changes."""
    matrix, vectors, rotated = matrix.copy(), np.eye(len(matrix)), True
    while rotated:
        rotated = False
        for p in range(len(matrix)):
            for q in range(p + 1, len(matrix)):
                if abs(matrix[p, q]) <= 2.0**-52 * math.sqrt(matrix[p, p] * matrix[q, q]):
                    continue
                cotangent = (matrix[q, q] - matrix[p, p]) / (2 * matrix[p, q])
                tangent = math.copysign(1, cotangent) / (abs(cotangent) + math.hypot(cotangent, 1))
                cosine = 1 / math.hypot(tangent, 1)
                sine = tangent * cosine
                for rows in (matrix, matrix.T, vectors):
                    rows[p], rows[q] = cosine * rows[p] - sine * rows[q], sine * rows[p] + cosine * rows[q]
                matrix[p, q] = matrix[q, p] = 0
                rotated = True
    return matrix.diagonal(), vectors.T


def measure() -> Iterator[Row]:
    hundred = random_symmetric(100)
    for kind, matrix, metric, target in [
        ("real", random_symmetric(10), None, "1 x"),
        ("real", hundred, None, "100 x"),
        ("real, clustered", with_spectrum(1 + np.arange(100) // 10 + 1e-13 * np.arange(100)), None, "8 x"),
        ("complex Hermitian", random_symmetric(100, is_complex=True), None, "20 x"),
        ("real pair, B of condition 1e12", hundred, with_spectrum(np.logspace(0, -12, 100)), "20 x"),
    ]:
        seconds, peer = (best_time(partial(solve, matrix, 100, metric)) for solve in (certified_eigh, arb_eig))
        yield Row(f"`certified_eigh`, 100 digits, n = {len(matrix)}, {kind}", seconds, "`acb_mat.eig`", peer, target)
    yield Row("`certified_eigh`, 50 digits, n = 1000, real", best_time(partial(certified_eigh, random_symmetric(1000))))
    table = np.random.default_rng(0).standard_normal((1_000_000, 20))
    seconds, peer = best_times(partial(exact_covariance, table), partial(np.cov, table, rowvar=False))
    yield Row("`exact_covariance`, 1,000,000 x 20 floats", seconds, "`np.cov`", peer, "0.2 x")
    matrix = np.cov(np.random.default_rng(0).standard_normal((200, 400)))
    seconds, peer = (best_time(partial(solve, matrix)) for solve in (jacobi, jacobi_by_rotation))
    yield Row("`jacobi`, positive definite, n = 200", seconds, "NumPy, rotation by rotation", peer, "15 x")
