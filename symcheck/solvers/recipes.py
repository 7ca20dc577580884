"""Problems that a line or two of Python can make. Each carries that Python as its source."""

import math
from collections.abc import Iterator

import numpy as np

from symcheck.solvers.options import Options
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, adjoint, largest_of

MAX_LITERAL_ENTRIES = 64


def is_brief(problem: Problem) -> bool:
    """Whether its entries make a short script: they are few, or all on the diagonal."""
    if problem.is_sparse or min(problem.shape) > MAX_LITERAL_ENTRIES:
        return False
    return problem.entries <= MAX_LITERAL_ENTRIES or all(map(is_diagonal, problem.matrices.values()))


def is_diagonal(matrix: Array) -> bool:
    return len(matrix) == matrix.shape[1] and np.array_equal(matrix, np.diag(np.diag(matrix)))


def random_recipe(shape: tuple[int, int], symmetric: bool, options: Options, model: Problem | None = None) -> Problem:
    """A harmless problem, with the model's k, and at its scale if that is far from 1."""
    rows, columns = shape
    matrix = np.random.RandomState(0).randn(rows, columns)
    lines = [f"A = np.random.RandomState(0).randn({rows}, {columns})"]
    if options.is_complex:
        matrix = matrix + 1j * np.random.RandomState(1).randn(rows, columns)
        lines.append(f"A = A + 1j * np.random.RandomState(1).randn({rows}, {columns})")
    if symmetric:
        matrix = matrix + adjoint(matrix)
        lines.append("A = A + A.conj().T" if options.is_complex else "A = A + A.T")
    if options.positive_definite:
        matrix = matrix + 4 * rows * np.eye(rows)
        lines.append(f"A += {4 * rows} * np.eye({rows})")
    if model and abs(power := round(math.log10(largest_of(model.A) or 1))) > 2:
        matrix = matrix * float(f"1e{power}")
        lines.append(f"A *= 1e{power}")
    metric = None
    if options.generalised:
        metric = np.eye(rows) + 0.5
        lines.append(f"B = np.eye({rows}) + 0.5")
    k = (model.k if model else options.k or 1) if options.truncated else None
    return Problem(matrix, metric, k, source="\n".join(lines)).cast(options.dtype)


def spectral_recipes(values: Array, k: int | None) -> Iterator[Problem]:
    """Symmetric matrices with these eigenvalues to more and more digits: diagonal ones, and then full ones."""
    n, values = len(values), np.where(np.abs(values) > 1e-14 * np.abs(values).max(), values, 0)
    roundings = [[float(f"{value:.{digits}g}") for value in values] for digits in (2, 8, 17)]
    for rounded in roundings:
        yield Problem(np.diag(rounded), k=k)
    basis = np.linalg.qr(np.random.RandomState(0).randn(n, n))[0]
    for rounded in roundings:
        matrix = basis * rounded @ basis.T
        lines = [f"Q = np.linalg.qr(np.random.RandomState(0).randn({n}, {n}))[0]", f"A = Q * {rounded} @ Q.T"]
        yield Problem((matrix + matrix.T) / 2, k=k, source="\n".join([*lines, "A = (A + A.T) / 2"]))
