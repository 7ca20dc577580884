"""A v = λ B v, with A Hermitian and B positive definite."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from symcheck.numeric.certified import certified_eigh
from symcheck.solvers.gallery import pencils
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.kinds.base import DIGITS, Answer, Traits
from symcheck.solvers.kinds.symmetric import Eigh
from symcheck.solvers.measures import Error, Reference, adjoint_text, widened
from symcheck.solvers.problems import Problem, Regime
from symcheck.solvers.scaling import Array, adjoint, exponent_of, normalised, one_norm, scaled_condition, shifted

# Factoring B costs LAPACK a relative error of up to about n ulp times B's condition. So many times that is excused.
LOSS = 4


@dataclass(frozen=True, kw_only=True)
class Pencil(Reference):
    metric: Array  # B, divided by 4**vector_exponent
    vector_exponent: int
    loss: float  # the relative error that B's condition accounts for


class Generalised(Eigh):
    """The bounds are those of the LAPACK Users' Guide, section 4.10.1."""

    refused = ("ddof", "relative", "approximate")

    @property
    def title(self) -> str:
        return "a generalised problem"

    def families(self) -> list[Family]:
        return pencils.families(super().families(), self.options.is_double)

    def objection(self, problem: Problem) -> str:
        assert problem.B is not None
        if problem.B.shape != problem.shape:
            return f"A has shape {problem.shape}, and B has shape {problem.B.shape}"
        if objection := super().objection(problem):
            return objection
        is_definite = scaled_condition(problem.B) * self.options.ulp < 0.1 or problem.regime is Regime.NOT_FINITE
        return "" if is_definite else f"B is not positive definite in {self.options.dtype}"

    def reference(self, problem: Problem) -> Reference:
        half = exponent_of(problem.B) // 2
        matrix, metric = normalised(problem.A), shifted(problem.B, -2 * half)
        exponent = exponent_of(problem.A) - 2 * half
        values = certified_eigh(matrix, DIGITS, B=metric, relative=False).float_values
        inverse_norm = _inverse_norm(metric)
        loss = LOSS * problem.size * self.options.ulp * max(np.linalg.norm(metric, 2) * inverse_norm - 1, 0)
        norm = one_norm(matrix) * inverse_norm + self.floor(exponent)
        unit, excused = self.unit(problem), loss * np.abs(values)
        return Pencil(matrix, values, exponent, norm, unit, excused, metric=metric, vector_exponent=half, loss=loss)

    def vector_errors(self, reference: Reference, problem: Problem, values: Array, vectors: Array) -> dict[str, Error]:
        assert isinstance(reference, Pencil)
        A, B, V = reference.matrix, reference.metric, shifted(vectors, reference.vector_exponent)
        unit, loss = widened(reference.unit, reference.loss), reference.loss
        norms = one_norm(A) + np.abs(values) * one_norm(B) + self.floor(reference.exponent)
        backward = np.abs(A @ V - B @ V * values).sum(axis=0) / np.abs(V).sum(axis=0) / norms
        residual = (
            "norms = np.linalg.norm(A, 1) + abs(w) * np.linalg.norm(B, 1) + 1e-307\n"
            "(np.linalg.norm(A @ V - B @ V * w, 1, axis=0) / np.linalg.norm(V, 1, axis=0) / norms).max()"
        )
        distance = one_norm(adjoint(V) @ B @ V - np.eye(len(values)))
        orthogonality = f"np.linalg.norm({adjoint_text('V', V)} @ B @ V - np.eye(len(w)), 1)"
        words = f"the vectors are {distance:.2g} from orthonormal in B's inner product"
        return {
            "residual": Error(backward.max(initial=0), unit, residual, excused=loss),
            "orthogonality": Error(distance, unit, orthogonality, excused=loss, words=words),
        }

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        yield from super().repairs(problem, answer)
        if len(answer) > 1 and answer[1].ndim == 2 and len(answer[1]) == problem.size:
            values, vectors = answer
            lengths = np.sqrt(np.abs((vectors.conj() * (problem.B @ vectors)).sum(axis=0)))
            yield "the vectors are not scaled so that V' B V = I", (values, vectors / lengths)
            yield "the vectors are those of the reduced problem", (values, adjoint(_whitening(problem.B)) @ vectors)

    def spectrum(self, problem: Problem) -> Array:
        whitening = _whitening(normalised(problem.B))
        values = np.linalg.eigvalsh(whitening @ normalised(problem.A) @ adjoint(whitening))
        return np.asarray(shifted(values, exponent_of(problem.A) - exponent_of(problem.B)))

    def traits(self, problem: Problem) -> Traits:
        metric = normalised(problem.B)
        return super().traits(problem) | {
            "when B is not diagonal": bool(np.tril(metric, -1).any()),
            "when the condition number of B is over {}": math.log10(np.linalg.norm(metric, 2) * _inverse_norm(metric)),
        }

    def recipes(self, problem: Problem) -> Iterator[Problem]:
        return iter(())


def _whitening(metric: Array | None) -> Array:
    assert metric is not None
    return np.asarray(np.linalg.inv(np.linalg.cholesky(shifted(metric, 0))))


def _inverse_norm(metric: Array) -> float:
    """By way of Cholesky's factor, which keeps the smallest eigenvalue of a graded matrix."""
    return float(np.linalg.norm(_whitening(metric), 2) ** 2)
