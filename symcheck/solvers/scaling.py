"""Float helpers that hold at any scale, for real and complex matrices, dense or sparse."""

import importlib
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcheck.errors import InputError

Array = NDArray[Any]


def scipy_module(name: str) -> Any:
    try:
        return importlib.import_module(f"scipy.{name}")
    except ImportError:
        raise InputError("sparse matrices and Matrix Market files need SciPy, which is not installed") from None


def is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocsr")


def largest_of(matrix: Any) -> float:
    return float(abs(matrix).max())


def exponent_of(matrix: Any) -> int:
    return math.frexp(largest_of(matrix))[1]


def shifted(matrix: Any, exponent: int) -> Any:
    """The matrix times 2**exponent, in double precision."""
    result: Any = (matrix if is_sparse(matrix) else np.asarray(matrix)).astype(np.result_type(matrix.dtype, float))
    entries = result.data if is_sparse(result) else result
    for part in [entries.real, entries.imag] if np.iscomplexobj(entries) else [entries]:
        np.ldexp(part, exponent, out=part)
    return result


def normalised(matrix: Any) -> Any:
    """The multiple, by a power of two, whose largest entry is in [0.5, 1)."""
    return shifted(matrix, -exponent_of(matrix))


def adjoint(matrix: Any) -> Any:
    return matrix.conj().T


def one_norm(matrix: Any) -> float:
    return float(abs(matrix).sum(axis=0).max(initial=0))


def scaled_condition(symmetric: Array) -> float:
    """The condition number once the diagonal is scaled to ones; infinite unless the matrix is positive definite.

    It bounds how far rounding the entries moves each eigenvalue, relative to itself (Demmel and Veselić, 1992).
    """
    with np.errstate(all="ignore"):
        roots = np.sqrt(np.diag(symmetric).real.astype(float))
        scaled = symmetric / roots / roots[:, None]
    if not np.isfinite(scaled).all():
        return math.inf
    values = np.linalg.eigvalsh(scaled)
    return float(values[-1] / values[0]) if values[0] > 0 else math.inf
