"""Certified eigenvalues, the exact covariance and Jacobi, each from a NumPy array, beside its peers."""

import math
from collections.abc import Iterator
from functools import partial

import flint
import mpmath
import numpy as np
from scipy.linalg.lapack import dgejsv

from benchmarks.timing import Row, best_time
from symcheck import certified_eigh, exact_covariance, jacobi, power


def random_square(order, is_complex=False):
    real, imaginary = np.random.default_rng(order).standard_normal((2, order, order))
    return real + 1j * imaginary if is_complex else real


def random_symmetric(order, is_complex=False):
    square = random_square(order, is_complex)
    return square + square.conj().T


def with_spectrum(values, is_complex=False):
    basis = np.linalg.qr(random_square(len(values), is_complex))[0]
    matrix = (basis * values) @ basis.conj().T
    return (matrix + matrix.conj().T) / 2


def arb_eig(matrix, digits, metric=None):
    with flint.ctx.workdps(digits):
        balls = flint.acb_mat(matrix.tolist())
        return (balls if metric is None else flint.acb_mat(metric.tolist()).solve(balls)).eig(right=True)


def mpmath_eigsy(matrix, digits):
    with mpmath.workdps(digits):
        return mpmath.eigsy(mpmath.matrix(matrix.tolist()))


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


def certified_rows() -> Iterator[Row]:
    hundred = random_symmetric(100)
    for kind, matrix, digits, target in [
        ("random", random_symmetric(10), 100, "1 x"),
        ("random", random_symmetric(30), 100, "8 x"),
        ("random", hundred, 100, "100 x"),
        ("random", random_symmetric(300), 50, "100 x"),
        ("clustered", with_spectrum(1 + np.arange(100) // 10 + 1e-13 * np.arange(100)), 100, "8 x"),
        ("condition 1e12", with_spectrum(np.logspace(0, -12, 100)), 100, "8 x"),
    ]:
        work = f"certified_eigh, {kind}, n = {len(matrix)}, {digits} digits"
        seconds, peer = best_time(partial(certified_eigh, matrix, digits)), best_time(partial(arb_eig, matrix, digits))
        yield Row(work, seconds, "acb_mat.eig", peer, target)
        if matrix is hundred:
            yield Row(work, seconds, "mpmath.eigsy", best_time(partial(mpmath_eigsy, matrix, digits)), "600 x")
            converted = best_time(lambda: certified_eigh(hundred, 100).vectors)
            yield Row("the same, with the vectors as an mpmath.matrix", converted, "acb_mat.eig", peer)
    yield Row("certified_eigh, random, n = 1000, 50 digits", best_time(partial(certified_eigh, random_symmetric(1000))))


def complex_and_pair_rows() -> Iterator[Row]:
    for is_complex, decades in [(True, None), (False, 2), (False, 12), (True, 2), (True, 12)]:
        matrix, kind = random_symmetric(100, is_complex), "complex" if is_complex else "real"
        metric = None if decades is None else with_spectrum(np.logspace(0, -decades, 100), is_complex)
        pair = "" if decades is None else f" pair, B of condition 1e{decades}"
        seconds, peer = (best_time(partial(solve, matrix, 100, metric)) for solve in (certified_eigh, arb_eig))
        yield Row(f"certified_eigh, {kind}{pair}, n = 100, 100 digits", seconds, "acb_mat.eig", peer, "20 x")


def measure() -> Iterator[Row]:
    yield from certified_rows()
    yield from complex_and_pair_rows()
    covariance = exact_covariance(np.random.default_rng(0).standard_normal((1000, 500)))
    yield Row(
        "certified_eigh, exact covariance, n = 500, 20 digits", best_time(partial(certified_eigh, covariance, 20))
    )
    for rows, target in [(100_000, ""), (1_000_000, "0.2 x")]:
        table = np.random.default_rng(0).standard_normal((rows, 20))
        seconds, peer = best_time(partial(exact_covariance, table)), best_time(partial(np.cov, table, rowvar=False))
        yield Row(f"exact_covariance, {rows:,} x 20 floats", seconds, "np.cov (rounded)", peer, target)
    for order, target in [(20, ""), (200, "15 x")]:
        matrix = np.cov(np.random.default_rng(0).standard_normal((order, 2 * order)))
        work, seconds = f"jacobi, positive definite, n = {order}", best_time(partial(jacobi, matrix))
        yield Row(work, seconds, "NumPy, rotation by rotation", best_time(partial(jacobi_by_rotation, matrix)), target)
        yield Row(work, seconds, "LAPACK's dgejsv", best_time(partial(dgejsv, matrix)))
        seconds, peer = best_time(partial(power, matrix, 3)), best_time(partial(np.linalg.eigh, matrix))
        yield Row(f"power, three pairs, n = {order}", seconds, "np.linalg.eigh", peer)
