"""The kinds of solver: what each returns, and the errors of an answer, as LAPACK's tests measure them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from symcheck.solvers.scaling import Array, normalised, one_norm

Shapes = list[tuple[int, ...]]


@dataclass(frozen=True)
class Reference:
    """A problem and its certified answer, divided by 2**exponent so that measuring cannot overflow."""

    matrix: Array  # the input; for PCA, its covariance
    values: Array  # descending
    exponent: int
    norm: float  # what errors are relative to
    value_scales: Array | None  # what each value's own error is relative to, where that is asked and can be had

    def scaled(self, values: Array) -> Array:
        return np.asarray(np.ldexp(values, -self.exponent))


@dataclass(frozen=True)
class Kind:
    outputs: tuple[str, ...]
    symmetric: bool
    shapes: Callable[[int, int], list[Shapes]]  # the forms that an answer may have, the usual one first
    errors: Callable[[Reference, Sequence[Array]], dict[str, float]]
    values_at: int = 0  # which output holds the values


def _value_errors(reference: Reference, values: Array, descending: bool = False) -> dict[str, float]:
    distances = np.abs(np.sort(values)[::-1] - reference.values)
    disorder = [(run - np.minimum.accumulate(run)).max() for run in (values, values[::-1])]
    errors = {
        "values": distances.max() / reference.norm,
        "order": (disorder[0] if descending else min(disorder)) / reference.norm,
    }
    if reference.value_scales is not None:
        errors["relative"] = (distances / reference.value_scales).max()
    return errors


def _residual(reference: Reference, values: Array, vectors: Array) -> float:
    return one_norm(reference.matrix @ vectors - vectors * values) / reference.norm


def _orthogonality(vectors: Array) -> float:
    return one_norm(np.eye(vectors.shape[1]) - vectors.T @ vectors)


def _eigvalsh(reference: Reference, answer: Sequence[Array]) -> dict[str, float]:
    return _value_errors(reference, reference.scaled(answer[0]))


def _eigh(reference: Reference, answer: Sequence[Array], descending: bool = False) -> dict[str, float]:
    values, vectors = reference.scaled(answer[0]), answer[1]
    return _value_errors(reference, values, descending) | {
        "residual": _residual(reference, values, vectors),
        "orthogonality": _orthogonality(vectors),
    }


def _pca(reference: Reference, answer: Sequence[Array]) -> dict[str, float]:
    return _eigh(reference, (answer[0], answer[1].T), descending=True)


def _dominant(reference: Reference, answer: Sequence[Array]) -> dict[str, float]:
    value, vector = reference.scaled(answer[0]), answer[1]
    magnitudes = np.abs(reference.values)
    # Any eigenvalue will do, at the cost of its shortfall from the largest magnitude: so ±λ may tie.
    distance = np.maximum(np.abs(reference.values - value), magnitudes.max() - magnitudes).min()
    direction = normalised(vector)[:, None]
    length = np.linalg.norm(direction)
    return {
        "values": distance / reference.norm,
        "residual": _residual(reference, value, direction / length) if length else 1.0,
        "length": abs(1 - vector @ vector),
    }


def _svd(reference: Reference, answer: Sequence[Array]) -> dict[str, float]:
    left, values, right = answer[0], reference.scaled(answer[1]), answer[2]
    product = (left[:, : len(values)] * values) @ right[: len(values)]
    return _value_errors(reference, values) | {
        "residual": one_norm(reference.matrix - product) / reference.norm,
        "orthogonality": max(_orthogonality(left), _orthogonality(right.T)),
    }


def _svd_shapes(m: int, n: int) -> list[Shapes]:
    k = min(m, n)
    return [[(m, k), (k,), (k, n)], [(m, m), (k,), (n, n)]]


KINDS = {
    "eigh": Kind(("w", "V"), True, lambda m, n: [[(n,), (n, n)]], _eigh),
    "eigvalsh": Kind(("w",), True, lambda m, n: [[(n,)]], _eigvalsh),
    "dominant": Kind(("value", "v"), True, lambda m, n: [[(), (n,)]], _dominant),
    "svd": Kind(("U", "s", "Vt"), False, _svd_shapes, _svd, values_at=1),
    "pca": Kind(("variances", "components"), False, lambda m, n: [[(min(m, n),), (min(m, n), n)]], _pca),
}
