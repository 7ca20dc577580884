"""Eigenvalues of any square matrix. They may be too sensitive to compare with, so answers are judged backwards."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from symcheck.solvers.gallery import complexes, nonsymmetric
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.kinds.base import Answer, Kind, Shapes, Traits, square_traits
from symcheck.solvers.kinds.symmetric import residual_error, vector_repairs
from symcheck.solvers.measures import Error, Reference
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, adjoint, exponent_of, normalised, one_norm

POWERS = (1, 2, 3, 4)
BALANCING_SWEEPS = 12


@dataclass(frozen=True, kw_only=True)
class Traces(Reference):
    """Its `values` are the traces of the matrix's first powers, which are the sums of the eigenvalues' powers."""

    condition: float  # the sum of the eigenvalues' condition numbers


class Eig(Kind):
    outputs = ("w", "V")
    square = has_complex_values = True
    refused = ("ddof", "positive_definite", "generalised", "truncated", "relative")

    def families(self) -> list[Family]:
        families = nonsymmetric.families(self.options.is_double)
        return complexes.general_families(families, similar=True) if self.options.is_complex else families

    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        return [[(count,), (rows, count)]]

    def reference(self, problem: Problem) -> Reference:
        matrix, exponent = normalised(problem.A), exponent_of(problem.A)
        norm, ulp = one_norm(matrix) + self.floor(exponent), self.options.ulp
        traces = np.array([np.trace(np.linalg.matrix_power(matrix, power)) for power in POWERS])
        # A solver that balances, as LAPACK's does, is stable for the balanced matrix; scaling back magnifies its error.
        excused = norm * min(problem.size * ulp * (_imbalance(matrix) - 1), math.sqrt(ulp))
        return Traces(matrix, traces, exponent, norm, self.unit(problem), excused, condition=_condition(matrix))

    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]:
        assert isinstance(reference, Traces)
        values, vectors = reference.scaled(answer[0]), answer[1]
        length = float(np.abs(np.linalg.norm(vectors, axis=0) - 1).max())
        lengths = "np.abs(np.linalg.norm(V, axis=0) - 1).max()"
        errors = {
            "residual": residual_error(reference, values, vectors, "np.linalg.norm(A @ V - V * w, 1)"),
            "length": Error(length, reference.unit, lengths, words="the vectors are not of unit length"),
            "traces": max((_trace_error(reference, values, power) for power in POWERS), key=lambda error: error.ratio),
        }
        if not (problem.A - np.diag(np.diag(problem.A))).any():
            # Elsewhere rounding may make a repeated value defective, and then even LAPACK's vectors are parallel.
            size, words = 1 / max(np.linalg.svdvals(vectors)[-1], 1e-300), "the vectors are linearly dependent"
            unit = self.options.ulp**-0.25
            errors["independence"] = Error(size, unit, "1 / (np.linalg.svdvals(V)[-1] + 1e-300)", words=words)
        return errors

    def has_close_values(self, reference: Reference) -> bool:
        return super().has_close_values(replace(reference, values=np.linalg.eigvals(reference.matrix)))

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        yield from super().repairs(problem, answer)
        if answer[1].ndim == 2:
            yield from vector_repairs(answer[0], answer[1])

    def traits(self, problem: Problem) -> Traits:
        matrix = normalised(problem.A)
        values, condition = np.linalg.eigvals(matrix), _condition(matrix)
        gaps = np.abs(values - values[:, None]) + np.eye(len(values))
        return square_traits(problem) | {
            "when the matrix is not symmetric": not np.array_equal(matrix, adjoint(matrix)),
            "when the matrix is not normal": not np.allclose(matrix @ adjoint(matrix), adjoint(matrix) @ matrix, 0),
            "when an eigenvalue is not real": bool(np.abs(values.imag).max() > 1e-13),
            "when eigenvalues are repeated, or nearly": bool(gaps.min() < 1e-7),
            "when the matrix is defective, or nearly": condition > 1e6,
            "when the matrix is singular, or nearly": bool(np.linalg.svdvals(matrix)[-1] < 1e-13),
            "when balancing rescales the matrix": _imbalance(matrix) > 1.2,
        }


def _trace_error(reference: Traces, values: Array, power: int) -> Error:
    """Residuals show that each pair is true, and this that none is given twice in the place of another."""
    size = abs((values**power).sum() - reference.values[power - 1])
    unit = power * reference.unit * reference.condition * max(reference.norm, 1) ** power
    scale = f"2.0**{reference.exponent}"  # keeps the powers in range
    formula = f"abs(np.sum((w / {scale}) ** {power}) - np.trace(np.linalg.matrix_power(A / {scale}, {power})))"
    return Error(size, unit, formula, words="the values are not the whole spectrum")


def _condition(matrix: Array) -> float:
    """The sum of the eigenvalues' condition numbers; vast if the matrix is defective."""
    _, sizes, directions = np.linalg.svd(np.linalg.eig(matrix)[1])
    return float(np.linalg.norm(directions.T / np.maximum(sizes, 1e-16), axis=1).sum())


def _imbalance(matrix: Array) -> float:
    """The condition of a diagonal scaling that evens out each row against its column (Osborne, 1960)."""
    sizes, scales = np.abs(matrix), np.ones(len(matrix))
    for _ in range(BALANCING_SWEEPS):
        rows, columns = sizes @ scales / scales, (1 / scales) @ sizes * scales
        is_linked = (rows > 1e-100) & (columns > 1e-100)
        scales *= np.divide(rows, columns, out=np.ones(len(rows)), where=is_linked) ** 0.25
    return float(scales.max() / scales.min())
