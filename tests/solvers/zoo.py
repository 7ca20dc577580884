"""Model-labelled sound and faulty solvers, each registered with its kind."""

import ctypes
import math
import os
import sys
import time
import warnings
from fractions import Fraction

import numpy as np

EPS = np.finfo(float).eps
SOUND, FAULTY = {}, {}


def sound(kind):
    return lambda solver: SOUND.setdefault(solver.__name__, (kind, solver))[1]


def faulty(kind):
    return lambda solver: FAULTY.setdefault(solver.__name__, (kind, solver))[1]


def scaled(A):
    exponent = math.frexp(np.abs(A).max())[1]
    return np.ldexp(A, -exponent), exponent


def ascending(w, V):
    order = np.argsort(w)
    return w[order], V[:, order]


def householder(A, stable_sign=True, negligible=0.0):
    T, Q = A.copy(), np.eye(len(A))
    for k in range(len(A) - 2):
        v = T[k + 1 :, k].copy()
        if np.linalg.norm(v[1:]) <= negligible:
            continue
        v[0] += math.copysign(np.linalg.norm(v), v[0] if stable_sign else -1)
        v /= np.linalg.norm(v)
        for M in (T, T.T, Q):
            M[:, k + 1 :] -= 2 * np.outer(M[:, k + 1 :] @ v, v)
    return np.triu(np.tril(T, 1), -1), Q


def by_tridiagonal(A, **choices):
    B, exponent = scaled(A)
    T, Q = householder(B, **choices)
    w, V = np.linalg.eigh(T)
    return np.ldexp(w, exponent), Q @ V


def centred(X):
    return X - X.mean(axis=0)


def pca_of(Y):
    _, s, Vt = np.linalg.svd(Y, full_matrices=False)
    return s**2 / (len(Y) - 1), Vt


def leading(C, k):
    w, V = np.linalg.eigh(C)
    return w[::-1][:k], V.T[::-1][:k]


def power(A, start, squarings=57):
    """Squaring (A + shift)^2 for either sign of the shift, so that only the start can be at fault."""
    B, exponent = scaled(A)
    found = []
    for sign in (1, -1):
        P = sign * B + (np.abs(B).sum(axis=0).max() or 1) * 2 * np.eye(len(B))
        for _ in range(squarings):
            P = P @ P
            P /= np.abs(P).max()
        x = P @ start(P)
        x /= np.linalg.norm(x)
        found.append((np.ldexp(x @ B @ x, exponent), x))
    return max(found, key=lambda pair: abs(pair[0]))


@sound("eigh")
def tridiagonalising(A):
    return by_tridiagonal(A)


@sound("eigh")
def chatty_lists(A):
    print("{ solving")
    os.write(2, b"\xff noise\n")
    w, V = np.linalg.eigh(A)
    return [w[::-1].tolist(), (-V[:, ::-1]).tolist()]


@sound("eigh")
def complex_column(A):
    w, V = np.linalg.eigh(A)
    return w.astype(complex)[:, None], np.asmatrix(V)


@sound("eigh")
def shifted_svd(A):
    B, exponent = scaled(A)
    shift = np.abs(B).sum(axis=0).max()
    U, s, _ = np.linalg.svd(B + 2 * shift * np.eye(len(B)))
    return np.ldexp(s - 2 * shift, exponent), U


@sound("eigvalsh")
def fractions(A):
    return [Fraction(value) for value in np.linalg.eigvalsh(A)]


@sound("dominant")
def squaring(A):
    return power(A, lambda P: np.eye(len(P))[np.diag(P).argmax()])


@sound("dominant")
def negative_root_as_arrays(A):
    w, V = np.linalg.eigh(A)
    k = 0 if -w[0] >= w[-1] else -1
    return w[[k]], V[:, [k]]


@sound("dominant")
def largest_entry_one(A):
    value, v = negative_root_as_arrays(A)
    return value, v / np.abs(v).max()


@sound("dominant")
def honest_power(A):
    B, exponent = scaled(A)
    x = np.random.default_rng(0).standard_normal(len(B))
    for _ in range(60):
        x /= np.linalg.norm(x)
        y = B @ x
        if np.linalg.norm(y - (x @ y) * x) <= 8 * len(B) * EPS * abs(x @ y):
            return np.ldexp(x @ y, exponent), x
        x = y
    raise RuntimeError("no convergence in 60 steps")


@sound("svd")
def ascending_after_qr(A):
    Q, R = np.linalg.qr(A)
    U, s, Vt = np.linalg.svd(R, full_matrices=False)
    return -(Q @ U)[:, ::-1], s[::-1], -Vt[::-1]


@sound("pca")
def two_pass_covariance(X):
    return leading(np.atleast_2d(np.cov(X.T)), min(X.shape))


@sound("pca")
class Estimator:
    def __init__(self, centre=True):
        self.centre = centre

    def fit(self, X):
        self.explained_variance_, self.components_ = pca_of(centred(X) if self.centre else X)


@faulty("eigh")
def householder_sign(A):
    return by_tridiagonal(A, stable_sign=False)


@faulty("eigh")
def householder_skips_small_columns(A):
    return by_tridiagonal(A, negligible=1e-9)


@faulty("eigh")
def unsorted(A):
    w, V = np.linalg.eigh(A)
    order = np.argsort(np.abs(w))
    return w[order], V[:, order]


@faulty("eigh")
def values_reversed_alone(A):
    w, V = np.linalg.eigh(A)
    return w[::-1], V


@faulty("eigh")
def in_rows(A):
    w, V = np.linalg.eigh(A)
    return w, V.T


@faulty("eigh")
def unnormalised(A):
    w, V = np.linalg.eigh(A)
    return w, V / np.abs(V).max(axis=0)


@faulty("eigh")
def sign_of_first_entry(A):
    w, V = np.linalg.eigh(A)
    return w, V * np.sign(V[0])


@faulty("eigh")
def by_svd_with_signs(A):
    U, s, Vt = np.linalg.svd(A)
    return ascending(s * np.where((U * Vt.T).sum(axis=0) < 0, -1, 1), U)


@faulty("eigh")
def merges_close_values(A):
    w, V = np.linalg.eigh(A)
    for k in range(1, len(w)):
        if w[k] - w[k - 1] < 1e-10 * np.abs(w).max():
            w[k] = w[k - 1]
    return w, V


@faulty("eigh")
def chops_small_values(A):
    w, V = np.linalg.eigh(A)
    return np.where(np.abs(w) < 1e-10 * np.abs(w).max(), 0, w), V


@faulty("eigh")
def chops_small_vector_entries(A):
    w, V = np.linalg.eigh(A)
    return w, np.where(np.abs(V) < 1e-10, 0, V)


@faulty("eigh")
def nearly_diagonal_shortcut(A):
    if np.abs(np.tril(A, -1)).max() < 1e-10 * np.abs(A).max():
        return ascending(np.diag(A), np.eye(len(A)))
    return np.linalg.eigh(A)


@faulty("eigh")
def absolute_floor(A):
    return np.linalg.eigh(np.where(np.abs(A) < 1e-200, 0, A))


@faulty("eigh")
def single_above_32(A):
    w, V = np.linalg.eigh(A)
    return w, V.astype(np.float32) if len(A) > 32 else V


@faulty("eigh")
def last_block_above_128(A):
    w, V = np.linalg.eigh(A)
    V[:, 128:] *= 1 + 1e-7
    return w, V


@faulty("eigh")
def large_clusters_lose_orthogonality(A):
    w, V = np.linalg.eigh(A)
    if len(A) > 100 and (close := np.flatnonzero(np.diff(w) < 1e-12 * np.abs(w).max())).size:
        V[:, close[0]] = (V[:, close[0]] + V[:, close[0] + 1]) / math.sqrt(2)
    return w, V


@faulty("eigh")
def only_fourteen(A):
    w, V = np.linalg.eigh(A)
    return w + (len(A) == 14), V


@faulty("eigh")
def closed_form_2x2(A):
    if len(A) != 2:
        return np.linalg.eigh(A)
    B, exponent = scaled(A)
    mean, determinant = np.trace(B) / 2, B[0, 0] * B[1, 1] - B[0, 1] ** 2
    root = math.sqrt(max(mean**2 - determinant, 0))
    return np.ldexp([mean - root, mean + root], exponent), np.linalg.eigh(A)[1]


@faulty("eigh")
def overwrites_fortran_arrays(A):
    w, V = np.linalg.eigh(A)
    if not A.flags.c_contiguous and A.flags.f_contiguous:
        A[:] = V
    return w, V


@faulty("eigh")
def ignores_strides(A):
    rows = np.lib.stride_tricks.as_strided(A, strides=(len(A) * 8, 8))
    return np.linalg.eigh(rows)


_memory = {}


@faulty("eigh")
def caches_by_identity(A):
    if _memory.get("array") is not A:
        _memory.update(array=A, answer=np.linalg.eigh(A))
    return _memory["answer"]


@faulty("eigvalsh")
def shares_its_buffer(A):
    buffer = _memory.setdefault(("buffer", len(A)), np.empty(len(A)))
    buffer[:] = np.linalg.eigvalsh(A)
    return buffer


@faulty("eigvalsh")
def drops_repeats(A):
    return np.unique(np.linalg.eigvalsh(A))


@faulty("eigvalsh")
def absolute_values(A):
    return np.linalg.svdvals(A)


@faulty("eigvalsh")
def gives_up_when_large(A):
    if len(A) > 20:
        raise np.linalg.LinAlgError("Eigenvalues did not converge")
    return np.linalg.eigvalsh(A)


@faulty("dominant")
def largest_not_dominant(A):
    w, V = np.linalg.eigh(A)
    return w[-1], V[:, -1]


@faulty("dominant")
def loose_tie(A):
    w, V = np.linalg.eigh(A)
    k = 0 if -w[0] > w[-1] * (1 + 1e-8) else -1
    return w[k], V[:, k]


@faulty("dominant")
def starts_from_ones(A):
    return power(A, lambda P: np.ones(len(P)))


@faulty("dominant")
def starts_from_largest_column(A):
    return power(A, lambda P: np.eye(len(P))[np.abs(A).max(axis=0).argmax()])


@faulty("dominant")
def too_few_steps(A):
    return power(A, lambda P: np.eye(len(P))[np.diag(P).argmax()], squarings=31)


@faulty("dominant")
def always_gives_up(A):
    warnings.warn("maximum number of iterations reached", stacklevel=1)
    return 1.0, np.ones(len(A))


@faulty("svd")
def returns_v(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return U, s, Vt.T


@faulty("svd")
def left_by_division(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    big = s > 1e-10 * s[0]
    U[:, big] = A @ Vt[big].T / s[big]
    return U, s, Vt


@faulty("svd")
def null_vectors_are_zero(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return U * (s > 0), s, Vt


@faulty("svd")
def gram_when_very_tall(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    if len(A) >= 20 * A.shape[1]:
        B, exponent = scaled(A)
        s = np.ldexp(np.sqrt(np.abs(np.linalg.eigvalsh(B.T @ B)[::-1])), exponent)
    return U, s, Vt


@faulty("svd")
def gram_when_very_wide(A):
    U, s, Vt = gram_when_very_tall(A.T)
    return Vt.T, s, U.T


@faulty("svd")
def flips_one_side_when_wide(A):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return (np.where(U[0] < 0, -U, U) if len(A) < A.shape[1] else U), s, Vt


@faulty("pca")
def divisor_n(X):
    variances, components = pca_of(centred(X))
    return variances * (len(X) - 1) / len(X), components


@faulty("pca")
def smallest_first(X):
    variances, components = pca_of(centred(X))
    return variances[::-1], components[::-1]


@faulty("pca")
def one_pass_when_tall(X):
    if len(X) < 100 * X.shape[1]:
        return pca_of(centred(X))
    return leading((X.T @ X - len(X) * np.outer(X.mean(axis=0), X.mean(axis=0))) / (len(X) - 1), X.shape[1])


@faulty("pca")
def single_precision_mean(X):
    B, exponent = scaled(X)
    return pca_of(X - np.ldexp(B.mean(axis=0).astype(np.float32).astype(float), exponent))


@faulty("pca")
def centres_each_batch(X):
    return pca_of(np.vstack([centred(X[start : start + 4096]) for start in range(0, len(X), 4096)]))


@faulty("pca")
def drops_constant_columns(X):
    return pca_of(centred(X[:, np.ptp(X, axis=0) > 0] if np.ptp(X, axis=0).any() else X))


@faulty("pca")
def ridge(X):
    return leading(np.atleast_2d(np.cov(X.T)) + 1e-30 * np.eye(X.shape[1]), min(X.shape))


@faulty("pca")
def gram_when_wide(X):
    if len(X) >= X.shape[1]:
        return pca_of(centred(X))
    variances, scores = leading(centred(X) @ centred(X).T / (len(X) - 1), len(X))
    components = scores @ centred(X)
    return variances, components / np.maximum(np.linalg.norm(components, axis=1, keepdims=True), 1e-300)


@faulty("pca")
def centres_in_place(X):
    X -= X.mean(axis=0)
    return pca_of(X)


# These end or stall their process, so only a worker may call them.


def spins(A):
    while len(A) == 3:
        pass
    return np.linalg.eigh(A)


def sleeps(A):
    time.sleep(600 * (len(A) == 3))
    return np.linalg.eigh(A)


def segfaults(A):
    return ctypes.string_at(0) if len(A) == 3 else np.linalg.eigh(A)


def exits(A):
    return os._exit(0) if len(A) == 3 else np.linalg.eigh(A)


def quits(A):
    return sys.exit("\x1b[2Jno") if len(A) == 3 else np.linalg.eigh(A)


def compiles(A):
    time.sleep(_memory.pop("compiling", 0))
    return np.linalg.eigh(A)


_memory["compiling"] = 1


def tires(A):
    _memory["calls"] = _memory.get("calls", 0) + 1
    w, V = np.linalg.eigh(A)
    return w + (_memory["calls"] > 5), V
