"""Large matrices that a line or two of Python can make. Each recipe gives the matrix and that Python."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from symcheck.solvers.kinds import KINDS
from symcheck.solvers.options import Options
from symcheck.solvers.scaling import Array

MAX_LITERAL_ENTRIES = 64

Recipe = Callable[..., tuple[Array, str]]


def random_recipe(model: Array, options: Options) -> Recipe:
    """Random matrices of any shape, at the model's scale if that is far from 1."""
    power = round(math.log10(float(np.abs(model).max()) or 1))
    scale = float(f"1e{power}") if abs(power) > 2 else 1.0

    def recipe(rows: int, columns: int) -> tuple[Array, str]:
        matrix = np.random.RandomState(0).randn(rows, columns)
        lines = [f"A = np.random.RandomState(0).randn({rows}, {columns})"]
        if options.positive_definite:
            matrix = matrix + matrix.T + 3 * rows * np.eye(rows)
            lines.append(f"A = A + A.T + {3 * rows} * np.eye({rows})")
        elif KINDS[options.kind].symmetric:
            matrix = matrix + matrix.T
            lines.append("A = A + A.T")
        return matrix * scale, "\n".join(lines + [f"A *= {scale!r}"] * (scale != 1))

    return recipe


def spectral_recipes(model: Array) -> Iterator[tuple[Array, str]]:
    """Symmetric matrices with the model's eigenvalues, to more and more digits."""
    n, values = len(model), np.linalg.eigvalsh(model)
    basis = np.linalg.qr(np.random.RandomState(0).randn(n, n))[0]
    for digits in (2, 8, 17):
        rounded = [float(f"{value:.{digits}g}") for value in values]
        matrix = basis * rounded @ basis.T
        lines = [f"Q = np.linalg.qr(np.random.RandomState(0).randn({n}, {n}))[0]", f"A = Q * {rounded} @ Q.T"]
        yield (matrix + matrix.T) / 2, "\n".join([*lines, "A = (A + A.T) / 2"])
