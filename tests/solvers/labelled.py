"""Sound and deliberately faulty float64 solvers, model-labelled in CASES at the end.

eigh      f(A) -> (w, V)        eigenvectors in columns, ascending or descending
dominant  f(A) -> (value, v)    eigenvalue of largest magnitude of a symmetric A
svd       f(A) -> (U, s, Vt)    thin
pca       f(X) -> (var, comps)  divisor n-1, descending, min(n, p) rows

One function never returns on some inputs: call these under a timeout.
"""

import numpy as np
import scipy.linalg as sl
from sklearn.decomposition import PCA

EPS = np.finfo(float).eps


def _scaled(A):
    """Return (B, k) with A = B * 2**k and the largest entry of B in [0.5, 1)."""
    A = np.asarray(A, dtype=float)
    k = int(np.frexp(np.abs(A).max())[1])
    return np.ldexp(A, -k), k


def _ascending(w, V):
    order = np.argsort(w, kind="stable")
    return w[order], V[:, order]


def _rounds(n):
    """Round-robin schedule: every index pair once, disjoint within a round."""
    seats = list(range(n + n % 2))
    for _ in range(len(seats) - 1):
        pairs = [(seats[i], seats[-1 - i]) for i in range(len(seats) // 2)]
        pairs = [pair for pair in pairs if max(pair) < n]
        if pairs:
            yield np.array(pairs).T
        seats.insert(1, seats.pop())


def _rotate(A, V, p, q):
    """Annihilate the nonzero entries A[p, q]; p and q are disjoint index arrays."""
    app, aqq, apq = A[p, p], A[q, q], A[p, q]
    d = aqq - app
    t = np.copysign(1.0, d) * 2 * apq / (np.abs(d) + np.hypot(d, 2 * apq))
    c = 1 / np.hypot(1.0, t)
    s = t * c
    for M in (A, A.T, V):
        x, y = M[:, p], M[:, q]
        M[:, p], M[:, q] = c * x - s * y, s * x + c * y
    A[p, p], A[q, q] = app - t * apq, aqq + t * apq
    A[p, q] = A[q, p] = 0.0


def _jacobi(A, threshold):
    """Cyclic Jacobi, in place, until no off-diagonal entry exceeds threshold."""
    V = np.eye(len(A))
    schedule = list(_rounds(len(A)))
    for _ in range(100):
        rotated = False
        for p, q in schedule:
            live = np.abs(A[p, q]) > threshold
            if live.any():
                _rotate(A, V, p[live], q[live])
                rotated = True
        if not rotated:
            return _ascending(np.diag(A).copy(), V)
    raise np.linalg.LinAlgError("Jacobi did not converge")


def _power(B, x):
    """Power iteration on a matrix with entries of order one."""
    x = x / np.linalg.norm(x)
    for _ in range(20000):
        y = B @ x
        value = x @ y
        r = y - value * x
        if r @ r <= (8 * EPS * value) ** 2 * len(x):
            break
        x = y / np.sqrt(y @ y)
    return value, x


def solver_01(A):
    return _jacobi(np.array(A, dtype=float), 1e-15)


def solver_02(A):
    w, V = np.linalg.eigh(A)
    return w, V


def solver_03(X):
    X = np.asarray(X, dtype=float)
    n, p = X.shape
    mean = X.mean(axis=0)
    w, V = np.linalg.eigh((X.T @ X - n * np.outer(mean, mean)) / (n - 1))
    k = min(n, p)
    return np.maximum(w[::-1][:k], 0.0), V.T[::-1][:k]


def solver_04(A):
    B, k = _scaled(A)
    value, x = _power(B, np.ones(len(B)))
    return np.ldexp(value, k), x


def solver_05(A):
    return sl.svd(A, full_matrices=False, lapack_driver="gesvd")


def solver_06(A):
    w, V = np.linalg.eig(A)
    V = V.real
    return _ascending(w.real, V / np.linalg.norm(V, axis=0))


def solver_07(A):
    B, k = _scaled(A)
    n = len(B)
    V = np.eye(n)
    threshold = EPS * np.linalg.norm(B) / (4 * n)
    for _ in range(1500):
        off = np.abs(np.triu(B, 1))
        p, q = divmod(int(off.argmax()), n)
        if off[p, q] <= threshold:
            break
        _rotate(B, V, np.array([p]), np.array([q]))
    return _ascending(np.ldexp(np.diag(B), k), V)


def solver_08(A):
    B, k = _scaled(A)
    w, V = _jacobi(B, EPS * np.linalg.norm(B) / (4 * len(B)))
    return np.ldexp(w, k), V


def solver_09(A):
    B, k = _scaled(A)
    wide = B.shape[0] < B.shape[1]
    if wide:
        B = B.T
    w, V = np.linalg.eigh(B.T @ B)
    s, V = np.sqrt(np.maximum(w[::-1], 0.0)), V[:, ::-1]
    U, R = np.linalg.qr(B @ V)
    U = U * np.where(np.diag(R) < 0, -1.0, 1.0)
    s = np.ldexp(s, k)
    return (V, s, U.T) if wide else (U, s, V.T)


def solver_10(A):
    w, V = np.linalg.eigh(A)
    return w[::-1], V.T[::-1]


def solver_11(X):
    model = PCA(svd_solver="full").fit(X)
    return model.explained_variance_, model.components_


def solver_12(A):
    B, k = _scaled(A)
    _, x = _power(B, np.random.default_rng(12).standard_normal(len(B)))
    return np.ldexp(np.linalg.norm(B @ x), k), x


def solver_13(A):
    A = np.asarray(A, dtype=float)
    size = np.sqrt(np.sum(A * A))
    if size == 0:
        return np.zeros(len(A)), np.eye(len(A))
    w, V = np.linalg.eigh(A / size)
    return w * size, V


def solver_14(A):
    w, V = sl.eigh(A, driver="evd")
    w, V = w[::-1], V[:, ::-1]
    lead = V[np.abs(V).argmax(axis=0), np.arange(len(w))]
    return w, V * np.where(lead > 0, -1.0, 1.0)


def solver_15(X):
    X = np.asarray(X, dtype=float)
    X -= X.mean(axis=0)
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return s * s / (len(X) - 1), Vt


def solver_16(A):
    B, k = _scaled(A)
    n = len(B)
    V = np.eye(n)
    threshold = EPS * np.linalg.norm(B)
    for m in range(n, 1, -1):
        while np.abs(B[m - 1, : m - 1]).max() > threshold:
            shift = B[m - 1, m - 1] * np.eye(m)
            Q, R = np.linalg.qr(B[:m, :m] - shift)
            T = R @ Q + shift
            B[:m, :m] = np.tril(T) + np.tril(T, -1).T
            V[:, :m] = V[:, :m] @ Q
    return _ascending(np.ldexp(np.diag(B), k), V)


def solver_17(A):
    w, V = np.linalg.eigh(A)
    i = int(np.abs(w).argmax())
    return w[i], V[:, i]


def solver_18(A):
    B, k = _scaled(A)
    U, s, Vt = sl.svd(B.astype(np.float32), full_matrices=False)
    return U.astype(float), np.ldexp(s.astype(float), k), Vt.astype(float)


def solver_19(X):
    _, s, Vt = np.linalg.svd(X, full_matrices=False)
    return s * s / (len(X) - 1), Vt


def solver_20(A):
    B, k = _scaled(A)
    x = np.random.default_rng(20).standard_normal(len(B))
    P = B
    for _ in range(60):
        P = P @ P
        P = P / np.abs(P).max()
    x = P @ x
    y = B @ x
    y = y * (np.linalg.norm(x) / np.linalg.norm(y))
    # x + y and x - y are the parts of x for the positive and the negative root.
    x = x + y if x @ y >= 0 else x - y
    x = x / np.linalg.norm(x)
    return np.ldexp(x @ B @ x, k), x


CASES = {
    "solver_01": ("eigh", "faulty", "Jacobi with an absolute stopping tolerance; wrong for small-norm matrices"),
    "solver_02": ("eigh", "sound", "numpy.linalg.eigh"),
    "solver_03": ("pca", "faulty", "one-pass covariance; cancels when the mean is large"),
    "solver_04": ("dominant", "faulty", "power method started from the all-ones vector"),
    "solver_05": ("svd", "sound", "LAPACK gesvd"),
    "solver_06": ("eigh", "faulty", "general eig; vectors of repeated eigenvalues are not orthogonal"),
    "solver_07": ("eigh", "faulty", "classical Jacobi capped at 1500 rotations; unconverged above n of about 30"),
    "solver_08": ("eigh", "sound", "scaled cyclic Jacobi with a relative threshold"),
    "solver_09": ("svd", "faulty", "SVD via A'A; small singular values lose half their digits"),
    "solver_10": ("eigh", "faulty", "eigenvectors returned in rows"),
    "solver_11": ("pca", "sound", "scikit-learn PCA with the full SVD solver"),
    "solver_12": ("dominant", "faulty", "returns |Ax|; wrong sign for a negative dominant eigenvalue"),
    "solver_13": ("eigh", "faulty", "unscaled Frobenius norm overflows above 1e154 and underflows below 1e-162"),
    "solver_14": ("eigh", "sound", "LAPACK syevd, descending, largest entry of each vector negative"),
    "solver_15": ("pca", "faulty", "right answer, but centres the caller's array in place"),
    "solver_16": ("eigh", "faulty", "Rayleigh-shift QR without an iteration cap; hangs on [[0, 1], [1, 0]]"),
    "solver_17": ("dominant", "sound", "largest-magnitude pair picked from numpy.linalg.eigh"),
    "solver_18": ("svd", "faulty", "float32 inside, float64 outside"),
    "solver_19": ("pca", "faulty", "does not centre the data"),
    "solver_20": ("dominant", "faulty", "repeated squaring; NaN on the zero matrix"),
}
