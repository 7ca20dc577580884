"""The singular value decomposition."""

import math
from collections.abc import Iterator

import numpy as np

from symcheck.numeric.certified import certified_svdvals
from symcheck.solvers.gallery import complexes, rectangular, truncated
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.kinds.base import Answer, Kind, Shapes, Traits, shape_traits
from symcheck.solvers.measures import DESCENDING, Error, Order, Reference, low_rank_error, orthogonality_error
from symcheck.solvers.problems import Problem
from symcheck.solvers.recipes import spectral_recipes
from symcheck.solvers.scaling import Array, adjoint, one_norm, scaled_condition, shifted


class Svd(Kind):
    outputs = ("U", "s", "Vt")
    values_at = 1
    noun = "singular value"
    refused = ("ddof", "positive_definite", "generalised")

    def families(self) -> list[Family]:
        families = rectangular.svd_families(self.options.is_double)
        if self.options.truncated:
            families += truncated.svd_families(self.options)
        return complexes.general_families(families, similar=False) if self.options.is_complex else families

    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        thin: Shapes = [(rows, count), (count,), (count, columns)]
        return [thin] if self.options.truncated else [thin, [(rows, rows), (count,), (columns, columns)]]

    def reference(self, problem: Problem) -> Reference:
        return self.certified(problem, certified_svdvals, _column_condition)

    @property
    def orders(self) -> list[Order]:
        return [DESCENDING] if self.options.truncated and self.options.which != "smallest" else super().orders

    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]:
        U, s, Vt, A = answer[0], reference.scaled(answer[1]), answer[2], reference.matrix
        if tolerance := self.options.approximate:
            fit = {"approximation": low_rank_error(reference, (U, s, Vt), problem.count, tolerance, "U * s @ Vt")}
        elif self.options.truncated:
            right = reference.error(one_norm(A @ adjoint(Vt) - U * s), "np.linalg.norm(A @ Vt.conj().T - U * s, 1)")
            left = reference.error(one_norm(A.T @ U.conj() - Vt.T * s), "np.linalg.norm(A.T @ U.conj() - Vt.T * s, 1)")
            fit = {"residual": max(right, left, key=lambda error: error.ratio)}
        else:
            size = one_norm(A - U[:, : len(s)] * s @ Vt[: len(s)])
            fit = {"residual": reference.error(size, "np.linalg.norm(A - U[:, : len(s)] * s @ Vt[: len(s)], 1)")}
        bases = [orthogonality_error(reference, U, "U"), orthogonality_error(reference, Vt.T, "Vt.T")]
        worse = max(bases, key=lambda error: error.ratio)
        return self.value_errors(reference, problem, answer[1]) | fit | {"orthogonality": worse}

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        yield from super().repairs(problem, answer)
        left, values, right = answer
        yield "V is returned, not its transpose", (left, values, adjoint(right))
        yield "V is transposed, but not conjugated", (left, values, right.conj())
        yield "U is transposed", (left.T, values, right)
        yield "U and V are exchanged", (adjoint(right), values, adjoint(left))
        yield "the singular values are squared", (left, np.sqrt(values), right)
        yield "the values are in the opposite order to the vectors", (left, np.flip(values), right)
        if left.ndim == right.ndim == 2:
            ascending = "the values ascend (state any order if that is meant)"
            yield ascending, (left[:, ::-1], np.flip(values), right[::-1])

    def spectrum(self, problem: Problem) -> Array:
        return np.linalg.svdvals(shifted(problem.A, 0)) if problem.spectrum is None else problem.spectrum

    def traits(self, problem: Problem) -> Traits:
        values = self.spectrum(problem)
        ranked = values[::-1] if self.options.which == "smallest" else values
        return shape_traits(problem) | self.spectral_traits(problem, ranked)

    def recipes(self, problem: Problem) -> Iterator[Problem]:
        return spectral_recipes(self.spectrum(problem), problem.k)


def _column_condition(matrix: Array) -> float:
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    return math.sqrt(scaled_condition(adjoint(tall) @ tall))
