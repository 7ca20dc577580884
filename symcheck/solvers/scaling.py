"""Float helpers that hold at any scale."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def exponent_of(matrix: Array) -> int:
    return math.frexp(float(np.abs(matrix).max()))[1]


def normalised(matrix: Array) -> Array:
    """The float64 multiple, by a power of two, whose largest entry is in [0.5, 1)."""
    return np.asarray(np.ldexp(matrix.astype(float), -exponent_of(matrix)))


def one_norm(matrix: Array) -> float:
    return float(np.abs(matrix).sum(axis=0).max())


def scaled_condition(symmetric: Array) -> float:
    """The condition number once the diagonal is scaled to ones; infinite unless the matrix is positive definite.

    It bounds how far rounding the entries moves each eigenvalue, relative to itself (Demmel and Veselić, 1992).
    """
    with np.errstate(all="ignore"):
        roots = np.sqrt(np.diag(symmetric).astype(float))
        scaled = symmetric / roots / roots[:, None]
    if not np.isfinite(scaled).all():
        return math.inf
    values = np.linalg.eigvalsh(scaled)
    return float(values[-1] / values[0]) if values[0] > 0 else math.inf
