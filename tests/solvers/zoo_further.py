"""Model-labelled solvers of the truncated, generalised, complex and non-symmetric kinds."""

import numpy as np
import scipy.linalg as sl

SOUND, FAULTY = {}, {}
ONLY = {}  # the cases to try, for a solver that is wrong only on large ones


def sound(words):
    return lambda solver: SOUND.setdefault(solver.__name__, (words, solver))[1]


def faulty(words, only=()):
    def register(solver):
        FAULTY[solver.__name__], ONLY[solver.__name__] = (words, solver), only
        return solver

    return register


def top(A, k):
    w, V = np.linalg.eigh(A)
    return w[::-1][:k], V[:, ::-1][:, :k]


def triplets(A, k):
    U, s, Vt = np.linalg.svd(A, full_matrices=False)
    return U[:, :k], s[:k], Vt[:k]


def whitened(A, W):
    w, Y = np.linalg.eigh(W.T @ A @ W)
    return w, W @ Y


def by_schur(A, guard):
    """Back substitution, with gaps between values raised to the guard."""
    scale = np.abs(A).max() or 1
    T, Z = sl.schur(A / scale, output="complex")
    Y = np.eye(len(T), dtype=complex)
    for i in range(len(T) - 2, -1, -1):
        gaps = np.diag(T)[i + 1 :] - T[i, i]
        Y[i, i + 1 :] = T[i, i + 1 :] @ Y[i + 1 :, i + 1 :] / np.where(np.abs(gaps) < guard, guard, gaps)
        Y /= np.maximum(np.abs(Y).max(axis=0), 1)
    return np.diag(T) * scale, Z @ Y / np.linalg.norm(Y, axis=0)


@sound("eigh --truncated")
def lapacks_subset(A, k):
    return sl.eigh(A, subset_by_index=[len(A) - k, len(A) - 1])


@sound("svd --truncated")
def stops_at_the_rank(A, k):
    U, s, Vt = triplets(A, k)
    kept = s > max(A.shape) * 2e-16 * s[0]
    return U[:, kept], s[kept], Vt[kept]


@sound("pca --truncated")
def welford(X, k):
    mean, scatter = 0, 0
    for count, row in enumerate(X, 1):
        step = row - mean
        mean = mean + step / count
        scatter = scatter + np.outer(step, row - mean)
    w, V = top((scatter + scatter.T) / 2 / (len(X) - 1), k)
    return w, V.T


@sound("eigh --generalised")
def whitens_by_eigenvectors(A, B):
    d, Q = np.linalg.eigh(B)
    return whitened(A, Q / np.sqrt(d))


@sound("svd --dtype complex128")
def complex_svd(A):
    return np.linalg.svd(A)


@sound("eig")
def balancing_eig(A):
    return np.linalg.eig(A)


@sound("eig")
def schur_vectors(A):
    return by_schur(A, 1e-16)


@faulty("eigh --truncated")
def keeps_ties(A, k):
    w, V = top(A, len(A))
    return w[w >= w[k - 1]], V[:, w >= w[k - 1]]


@faulty("eigh --truncated")
def stops_at_the_first_negative_value(A, k):
    w, V = top(A, k)
    return w[w > 0], V[:, w > 0]


@faulty("svd --truncated")
def ascending_triplets(A, k):
    U, s, Vt = triplets(A, k)
    return U[:, ::-1], s[::-1], Vt[::-1]


@faulty("svd --truncated")
def absolute_rank(A, k):
    U, s, Vt = triplets(A, k)
    return U[:, s > 1e-12], s[s > 1e-12], Vt[s > 1e-12]


@faulty("svd --truncated", only="large-separated-130x520-*")
def sketches_wide_matrices(A, k):
    if A.shape[1] <= max(500, len(A)):
        return triplets(A, k)
    Q = np.linalg.qr(A @ np.random.default_rng(0).standard_normal((A.shape[1], k + 10)))[0]
    U, s, Vt = triplets(Q.T @ A, k)
    return Q @ U, s, Vt


@faulty("pca --truncated", only="long-*")
def samples_long_tables(X, k):
    w, V = top(np.atleast_2d(np.cov(X[:: 1 + len(X) // 200_000].T)), k)
    return w, V.T


@faulty("eigh --generalised")
def unit_length_not_b_length(A, B):
    w, V = sl.eigh(A, B)
    return w, V / np.linalg.norm(V, axis=0)


@faulty("eigh --generalised")
def pseudo_inverse_root(A, B):
    d, Q = np.linalg.eigh(B)
    return whitened(A, Q * np.where(d > 1e-12 * d[-1], d**-0.5, 0))


@faulty("eigh --generalised")
def overwrites_b(A, B):
    answer = sl.eigh(A, B)
    B *= 2
    return answer


_memory = {}


@faulty("eigh --generalised", only="definite-n2-*")
def caches_the_factor(A, B):
    if _memory.get("B") is not B:
        _memory.update(B=B, W=np.linalg.inv(np.linalg.cholesky(B)).T)
    return whitened(A, _memory["W"])


@faulty("eigh --generalised", only="metric-1e8-diagonal-*")
def singular_by_determinant(A, B):
    if np.linalg.det(B / np.abs(B).max()) == 0:
        raise np.linalg.LinAlgError("B is singular")
    return sl.eigh(A, B)


@faulty("eigh --dtype complex128")
def conjugated(A):
    return np.linalg.eigh(A.T)


@faulty("eigh --dtype complex128")
def every_other_of_the_real_embedding(A):
    w, Z = np.linalg.eigh(np.block([[A.real, -A.imag], [A.imag, A.real]]))
    return w[::2], (Z[: len(A)] + 1j * Z[len(A) :])[:, ::2]


@faulty("svd --dtype complex128")
def transposes_without_conjugating(A):
    U, s, Vt = np.linalg.svd(A.conj().T)
    return Vt.T, s, U.T


@faulty("eig")
def coarse_guard(A):
    return by_schur(A, 1e-8)


@faulty("eig")
def upper_half_twice(A):
    w, V = np.linalg.eig(A)
    return np.where(w.imag < 0, w.conj(), w), np.where(w.imag < 0, V.conj(), V)


@faulty("eig")
def one_null_vector_for_each_value(A):
    w = np.linalg.eigvals(A)
    return w, np.column_stack([np.linalg.svd(A - value * np.eye(len(A)))[2][-1].conj() for value in w])


@faulty("eig")
def largest_entry_is_one(A):
    w, V = np.linalg.eig(A)
    return w, V / np.abs(V).max(axis=0)


@faulty("eig", only="nearly-identity-*")
def schur_vectors_if_nearly_normal(A):
    if np.abs(A @ A.T - A.T @ A).max() > 1e-14:
        return np.linalg.eig(A)
    T, Z = sl.schur(A, output="complex")
    return np.diag(T), Z


@faulty("eigh --truncated", only="negative-bulk-*")
def shifts_by_the_largest_entry(A, k):
    U = triplets(A + 4 * np.abs(A).max() * np.eye(len(A)), k)[0]
    w, Y = top(U.T @ A @ U, k)
    return w, U @ Y


@faulty("pca --truncated", only="indicator-*")
def leaves_sparse_tables_uncentred(X, k):
    _, s, Vt = triplets(X if (X == 0).mean() > 0.8 else X - X.mean(axis=0), k)
    return s**2 / (len(X) - 1), Vt
