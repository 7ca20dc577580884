"""What the floating-point solvers share: their input, their result and the way they fail."""

import math
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.exact_input import asymmetry_error, read_floats, require_square
from symcheck.numeric.limbs import Floats

EPSILON = float(np.finfo(np.float64).eps)

Entry = TypeVar("Entry")


@dataclass(frozen=True, eq=False)
class Eigenpairs(Generic[Entry]):
    """Eigenvalues, their unit vectors in columns, and how the solver got there."""

    values: Floats
    vectors: Floats
    history: tuple[Entry, ...]
    iterations: int
    converged: bool


class NotConverged(np.linalg.LinAlgError):
    """A solver stopped short of its accuracy. `partial` is the result as far as it got."""

    def __init__(self, message: str, partial: Eigenpairs[Any]) -> None:
        super().__init__(message, partial)
        self.partial = partial

    def __str__(self) -> str:
        return str(self.args[0])


def scaled_symmetric(matrix: Any, top: int) -> tuple[Floats, int]:
    """`B` and `e` such that the matrix is `B * 2 ** e` and the largest entry of `B` is just under `2 ** top`.

    An asymmetry as small as rounding leaves, as in `Q @ D @ Q.T`, is averaged away.
    """
    array = read_floats(matrix)
    require_square(array.shape)
    scaled, exponent = rescaled(array, top)
    asymmetry = np.abs(scaled - scaled.T)
    if asymmetry.max() > 16 * len(array) * EPSILON * 2.0**top:
        row, column = np.unravel_index(asymmetry.argmax(), array.shape)
        raise asymmetry_error(array, int(row), int(column))
    return (scaled + scaled.T) / 2, exponent


def rescaled(array: Floats, top: int = 0) -> tuple[Floats, int]:
    exponent = math.frexp(np.abs(array).max())[1] - top
    return np.ldexp(array, -exponent), exponent


def unscaled(values: Floats, exponent: int) -> Floats:
    values = np.ldexp(values, exponent)
    if not np.isfinite(values).all():
        raise InputError("an eigenvalue is too large for a float; certified_eigh has no such limit")
    return values
