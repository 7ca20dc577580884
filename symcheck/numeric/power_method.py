"""The power method, with deflation for further pairs and repeated squaring where the gap is narrow."""

import math
from typing import Any, NamedTuple

import numpy as np

from symcheck.numeric.enclosures import leading_signs
from symcheck.numeric.exact_input import require_count
from symcheck.numeric.iteration import (
    EPSILON,
    Eigenpairs,
    NotConverged,
    rescaled,
    scaled_symmetric,
    unscaled,
)
from symcheck.numeric.limbs import Floats

_PLAIN_STEPS = 100
# Not a small seed: a test matrix drawn from the same one could have the start as an eigenvector.
_SEED = 0x9E3779B97F4A7C15


class PowerStep(NamedTuple):
    """The iterate `A ** exponent @ start`: its Rayleigh quotient, and its residual over the length of its image."""

    exponent: int
    value: float
    residual: float


@np.errstate(all="ignore")
def power(A: Any, k: int = 1, *, max_iterations: int = 300, strict: bool = True) -> Eigenpairs[tuple[PowerStep, ...]]:
    """The `k` eigenvalues of largest magnitude of a symmetric matrix, in that order, with their vectors.

    `history` holds the steps of each pair, and `max_iterations` limits them. If a pair does not converge,
    `NotConverged` is raised, or with `strict=False` the result has `converged` false.
    """
    matrix, exponent = scaled_symmetric(A, 0)
    require_count("k", k, 1, len(matrix))
    require_count("max_iterations", max_iterations, 0)
    tolerance = 4 * EPSILON * math.sqrt(len(matrix))
    random = np.random.default_rng(_SEED)
    mirrors: list[Floats] = []
    vectors = np.zeros((len(matrix), k))
    values, history, converged = np.zeros(k), [], True
    for index in range(k):
        matrix, shift = rescaled(matrix)
        exponent += shift
        vector, steps, found = _dominant(matrix, random.standard_normal(len(matrix)), tolerance, max_iterations)
        converged = converged and found
        estimates = unscaled(np.array([step.value for step in steps]), exponent).tolist()
        history.append(tuple(step._replace(value=value) for step, value in zip(steps, estimates, strict=True)))
        values[index], vectors[index:, index] = estimates[-1], vector
        if index < k - 1:
            mirrors.append(_mirror(vector))
            matrix = _deflated(matrix, mirrors[-1])
    for index, mirror in reversed(list(enumerate(mirrors))):
        later = vectors[index:, index + 1 :]
        later -= np.outer(2 * mirror, mirror @ later)

    order = np.argsort(-np.abs(values), kind="stable")
    vectors = (vectors * leading_signs(vectors))[:, order]
    iterations = sum(len(steps) - 1 for steps in history)
    result = Eigenpairs(values[order], vectors, tuple(history[index] for index in order), iterations, converged)
    if strict and not converged:
        raise NotConverged(f"the power method did not converge in {max_iterations} iterations", result)
    return result


def _dominant(matrix: Floats, vector: Floats, tolerance: float, limit: int) -> tuple[Floats, list[PowerStep], bool]:
    steps: list[PowerStep] = []
    operator, stride, exponent, squaring = matrix, 1, 0, False
    iterate = vector = vector / _length(vector)
    while True:
        image = matrix @ vector
        value, length = float(vector @ image) / float(vector @ vector), _length(image)
        steps.append(PowerStep(exponent, value, _length(image - value * vector) / length if length else 0.0))
        settled = steps[-1].residual <= tolerance
        found = settled and _dominates(value, matrix, tolerance)
        if found or len(steps) > limit:
            return vector, steps, found
        squaring = squaring or settled or len(steps) > _PLAIN_STEPS
        if not squaring:
            iterate = vector = image / length
        else:
            while 2 * stride <= exponent:
                operator, stride = rescaled(operator @ operator)[0], 2 * stride
            iterate = operator @ iterate
            iterate /= _length(iterate)
            vector = _one_sign(matrix, iterate)
        exponent += stride


def _one_sign(matrix: Floats, vector: Floats) -> Floats:
    """Even powers cannot tell +λ from -λ. One step with the matrix shifted by λ removes the lesser of the two."""
    image = matrix @ vector
    shifted = image + math.copysign(_length(image), vector @ image) * vector
    return shifted / _length(shifted)


def _dominates(value: float, matrix: Floats, tolerance: float) -> bool:
    """Whether no eigenvalue is larger in magnitude, which a small residual alone does not show."""
    if not matrix.any():
        return True
    bound = np.eye(len(matrix)) * abs(value) * (1 + 4 * tolerance)
    try:
        np.linalg.cholesky(np.stack([bound - matrix, bound + matrix]))
    except np.linalg.LinAlgError:
        return False
    return True


def _mirror(vector: Floats) -> Floats:
    """The unit normal of the reflection that takes the vector to the first axis."""
    normal = vector.copy()
    normal[0] += math.copysign(1, vector[0])
    return normal / _length(normal)


def _deflated(matrix: Floats, mirror: Floats) -> Floats:
    """The matrix on the complement of the vector found, so that later vectors are orthogonal to it by construction."""
    image = matrix @ mirror
    update = np.outer(2 * mirror, image - (mirror @ image) * mirror)
    smaller: Floats = (matrix - (update + update.T))[1:, 1:]
    return smaller


def _length(vector: Floats) -> float:
    return math.sqrt(vector @ vector)
