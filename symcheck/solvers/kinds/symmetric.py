"""Eigenvalues of real symmetric and complex Hermitian matrices."""

from collections.abc import Iterator

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.certified import certified_eigh
from symcheck.solvers.gallery import complexes, symmetric, truncated
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.kinds.base import Answer, Kind, Shapes, Traits, agree, square_traits
from symcheck.solvers.measures import (
    GROWING,
    SHRINKING,
    Error,
    Order,
    Reference,
    low_rank_error,
    orthogonality_error,
    value_errors,
)
from symcheck.solvers.options import CHOICES, Options
from symcheck.solvers.problems import Problem
from symcheck.solvers.recipes import spectral_recipes
from symcheck.solvers.scaling import Array, adjoint, normalised, one_norm, scaled_condition, shifted
from symcheck.solvers.trials import FAIL_RATIO


class Eigh(Kind):
    """Also `eigvalsh`, which is the same without vectors."""

    outputs: tuple[str, ...] = ("w", "V")
    square = symmetric = True
    refused: tuple[str, ...] = ("ddof",)

    def __init__(self, options: Options) -> None:
        if options.kind == "eigvalsh":
            self.outputs, self.refused = ("w",), (*self.refused, "approximate")
        super().__init__(options)
        if options.approximate and options.which == "largest" and not options.positive_definite:
            raise InputError(
                "a best rank-k approximation keeps the values of largest magnitude; "
                "state which as magnitude, or that the solver needs a positive definite matrix"
            )

    def families(self) -> list[Family]:
        families = symmetric.families(self.options.is_double)
        if self.options.truncated:
            families += truncated.symmetric_families(self.options)
        return complexes.hermitian_families(families) if self.options.is_complex else families

    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        shapes: Shapes = [(count,), (rows, count)]
        return [shapes[: len(self.outputs)]]

    def admits(self, problem: Problem) -> bool:
        if not super().admits(problem):
            return False
        if not self.options.positive_definite:
            return True
        if problem.spectrum is not None:
            return bool(problem.spectrum[-1] > 10 * problem.size * self.options.ulp * problem.spectrum[0])
        return scaled_condition(problem.A) * 10 * problem.size * self.options.ulp < 1

    def reference(self, problem: Problem) -> Reference:
        return self.certified(problem, certified_eigh, scaled_condition)

    @property
    def orders(self) -> list[Order]:
        return [*super().orders, GROWING, SHRINKING] if self.options.which == "magnitude" else super().orders

    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]:
        errors = self.value_errors(reference, problem, answer[0])
        if len(answer) > 1:
            errors |= self.vector_errors(reference, problem, reference.scaled(answer[0]), answer[1])
        return errors

    def vector_errors(self, reference: Reference, problem: Problem, values: Array, vectors: Array) -> dict[str, Error]:
        if tolerance := self.options.approximate:
            factors = vectors, values, adjoint(vectors)
            fit = {"approximation": low_rank_error(reference, factors, problem.count, tolerance, "V * w @ V.conj().T")}
        else:
            fit = {"residual": residual_error(reference, values, vectors, "np.linalg.norm(A @ V - V * w, 1)")}
        return fit | {"orthogonality": orthogonality_error(reference, vectors, "V")}

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        yield from super().repairs(problem, answer)
        yield "the eigenvalue has the wrong sign", (-answer[0], *answer[1:])
        if len(answer) > 1 and answer[1].ndim == 2:
            yield from vector_repairs(answer[0], answer[1])

    def symptoms(self, problem: Problem, answer: Answer) -> Iterator[str]:
        if problem.k and answer[0].size == problem.k < problem.size:
            given = np.sort(answer[0].ravel())
            for which in CHOICES["which"]:
                others, asked = (np.sort(self.ranked(problem, end)[: problem.k]) for end in (which, self.options.which))
                if agree(given, others) and not agree(asked, others):
                    yield f"the values are those for which = {which} (state that if it is meant)"

    def spectrum(self, problem: Problem) -> Array:
        """In floats, which is enough to describe a case."""
        return np.linalg.eigvalsh(shifted(problem.A, 0)) if problem.spectrum is None else problem.spectrum

    def ranked(self, problem: Problem, which: str) -> Array:
        values = self.spectrum(problem)
        return values[np.argsort({"largest": -values, "smallest": values, "magnitude": -np.abs(values)}[which])]

    def traits(self, problem: Problem) -> Traits:
        values = self.ranked(problem, self.options.which)
        least, greatest, noise = values.min(), values.max(), 1e-13 * np.abs(values).max()
        signs: Traits = {
            "when an eigenvalue is negative": bool(least < -noise),
            "when the matrix is not positive definite": bool(least <= noise),
            "when the dominant eigenvalue is negative": bool(least + greatest < noise),
            "when the extreme eigenvalues are opposite, or nearly": bool(abs(least + greatest) < 2e-3 * greatest),
        }
        return square_traits(problem) | signs | self.spectral_traits(problem, values)

    def recipes(self, problem: Problem) -> Iterator[Problem]:
        return spectral_recipes(self.spectrum(problem), problem.k)


class Dominant(Eigh):
    outputs = ("value", "v")
    iterates = True
    refused = ("ddof", "truncated", "generalised")

    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        return [[(), (rows,)]]

    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]:
        value, vector = answer
        direction = normalised(vector)[:, None]
        formula = "np.linalg.norm((A @ v - value * v) / np.linalg.norm(v), 1)"
        # An eigenvector of any length is still an eigenvector, so its length can earn no more than a warning.
        length = min(abs(1 - np.vdot(vector, vector)) / reference.unit, FAIL_RATIO)
        return {
            "values": value_errors(reference, value, "value", 1, "magnitude")["values"],
            "residual": residual_error(
                reference, reference.scaled(value), direction / np.linalg.norm(direction), formula
            ),
            "length": Error(length, 1, "", words="the vector is not of unit length"),
        }

    def symptoms(self, problem: Problem, answer: Answer) -> Iterator[str]:
        values = self.spectrum(problem)
        if values.max() < -values.min() and agree(answer[0].sum(), values.max()):
            yield "it is the largest eigenvalue, not the one of largest magnitude"


def residual_error(reference: Reference, values: Array, vectors: Array, formula: str) -> Error:
    return reference.error(one_norm(reference.matrix @ vectors - vectors * values), formula)


def vector_repairs(values: Array, vectors: Array) -> Iterator[tuple[str, Answer]]:
    yield "vectors are in rows", (values, vectors.T)
    yield "the vectors are conjugated", (values, vectors.conj())
    yield "the values are in the opposite order to the vectors", (np.flip(values), vectors)
    yield "the vectors are not of unit length", (values, vectors / np.linalg.norm(vectors, axis=0))
