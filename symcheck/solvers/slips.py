"""Common mistakes, recognised from one wrong answer."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from symcheck.solvers.scaling import Array, normalised

IsRight = Callable[[Sequence[Array]], bool]


def slips_of(kind: str, matrix: Array, answer: Sequence[Array], is_right: IsRight) -> tuple[str, ...]:
    found = [slip for slip, mended in _repairs(kind, len(matrix), answer) if is_right(mended)]
    return (*found, *_symptoms(kind, matrix, answer))


def _repairs(kind: str, rows: int, answer: Sequence[Array]) -> Iterator[tuple[str, Sequence[Array]]]:
    """Each mistake, with the answer as it would be without it."""
    yield "the results are returned in reverse order", answer[::-1]
    if kind == "svd":
        left, values, right = answer
        yield "V is returned, not its transpose", (left, values, right.T)
        yield "U is transposed", (left.T, values, right)
        yield "U and V are exchanged", (right.T, values, left.T)
        yield "the singular values are squared", (left, np.sqrt(values), right)
        yield "the values are in the opposite order to the vectors", (left, np.flip(values), right)
        return
    values, *rest = answer
    yield "the eigenvalue has the wrong sign", (-values, *rest)
    if kind not in ("eigh", "pca") or rest[0].ndim != 2:
        return
    vectors, axis = rest[0], int(kind == "pca")
    yield ("vectors are in rows", "components are in columns")[axis], (values, vectors.T)
    yield "the values are in the opposite order to the vectors", (np.flip(values), vectors)
    yield "the vectors are not of unit length", (values, vectors / np.linalg.norm(vectors, axis=axis, keepdims=True))
    if kind == "pca":
        yield "the components are in ascending order", (np.flip(values), vectors[::-1])
        yield "the divisor is n, not n - 1 (state ddof 0 if that is meant)", (values * rows / (rows - 1), vectors)
        yield "the divisor is n - 1, not n", (values * (rows - 1) / rows, vectors)
        yield "the sums of squares are not divided by n - 1", (values / (rows - 1), vectors)
        yield "standard deviations are returned, not variances", (values**2, vectors)
        yield "singular values are returned, not variances", (values**2 / (rows - 1), vectors)


def _symptoms(kind: str, matrix: Array, answer: Sequence[Array]) -> Iterator[str]:
    numbers = np.concatenate([normalised(part).ravel() for part in answer if part.size] or [np.zeros(1)])
    if matrix.dtype == float and (numbers.astype(np.float32) == numbers).all() and (numbers * 2**16 % 1).any():
        yield "every number returned fits in single precision (state float32 if that is meant)"
    if kind == "pca" and _agree(answer[0].sum(), np.sum(matrix.astype(float) ** 2) / (len(matrix) - 1)):
        yield "the data are not centred"
    if kind == "dominant":
        values = np.linalg.eigvalsh(matrix)
        if values[-1] < -values[0] and _agree(answer[0].sum(), values[-1]):
            yield "it is the largest eigenvalue, not the one of largest magnitude"


def _agree(first: float, second: float) -> bool:
    return bool(abs(first - second) < 1e-6 * abs(second))
