"""Principal component analysis of a table with one observation in each row."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.certified import certified_eigh
from symcheck.numeric.moments import exact_covariance
from symcheck.solvers.gallery import rectangular, truncated
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.kinds.base import DIGITS, Answer, Kind, Shapes, Traits, agree, shape_traits
from symcheck.solvers.kinds.symmetric import residual_error
from symcheck.solvers.measures import DESCENDING, Error, Order, Reference, approximation_error, orthogonality_error
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, exponent_of, normalised, one_norm, scaled_condition, scipy_module, shifted

MAX_COLUMNS = 1_000


class Pca(Kind):
    outputs = ("variances", "components")
    noun = "variance"
    refused = ("positive_definite", "generalised", "which")

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        if options.is_complex:
            raise InputError("pca takes real data; test a complex solver as the kind svd")

    def families(self) -> list[Family]:
        families = rectangular.pca_families(self.options.is_double)
        return families + truncated.pca_families(self.options) if self.options.truncated else families

    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        return [[(count,), (count, columns)]]

    def objection(self, problem: Problem) -> str:
        if problem.spectrum is None and problem.shape[1] > MAX_COLUMNS:
            return f"the limit for pca is {MAX_COLUMNS:,} columns"
        return "a variance needs two rows at least" if problem.shape[0] < 2 else ""

    def reference(self, problem: Problem) -> Reference:
        data, exponent = normalised(problem.A), 2 * exponent_of(problem.A)
        divisor = problem.shape[0] - self.options.ddof
        if problem.spectrum is not None:
            values = shifted(problem.spectrum, -exponent)
            return Reference(_covariance(data, divisor), values, exponent, 2 * values[0], self.unit(problem))
        exact = exact_covariance(data, ddof=self.options.ddof)
        values = certified_eigh(exact, DIGITS, relative=self.options.relative).float_values[: min(problem.shape)]
        reference = self.reference_of(problem, np.array(exact.tolist(), float), values, exponent, scaled_condition)
        return replace(reference, excused=self._effect_of_rounding(data, divisor))

    def _effect_of_rounding(self, data: Array, divisor: int) -> float:
        """How far the covariance moves when each entry moves by half an ulp, and when the mean is rounded."""
        rows, ulp, mean = len(data), self.options.ulp, data.mean(axis=0)
        deviations = np.abs(data - mean)
        first_order = ulp / 2 * np.abs(data).T @ deviations / divisor
        # The roundings in a column's sum mostly cancel, unless its entries are so alike that all go one way.
        is_constant = deviations.max(axis=0) <= rows * ulp * np.abs(mean) / 4
        drift = ulp * np.abs(mean) * np.where(is_constant, rows / 4 + 1, np.sqrt(rows) / 2)
        return one_norm(first_order + first_order.T + np.outer(drift, drift))

    @property
    def orders(self) -> list[Order]:
        return [DESCENDING]

    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]:
        variances, vectors = reference.scaled(answer[0]), answer[1].T
        dense = "A.toarray()" if problem.is_sparse else "A"
        covariance = f"C = np.atleast_2d(np.cov({dense}.T, ddof={self.options.ddof}))\n"
        if self.options.approximate:
            fit = {"approximation": self._approximation(reference, problem.count, variances, vectors, covariance)}
        else:
            formula = covariance + "np.linalg.norm(C @ components.T - components.T * variances, 1)"
            fit = {"residual": residual_error(reference, variances, vectors, formula)}
        orthogonality = orthogonality_error(reference, vectors, "components.T")
        return self.value_errors(reference, problem, answer[0]) | fit | {"orthogonality": orthogonality}

    def _approximation(self, reference: Reference, count: int, variances: Array, vectors: Array, setup: str) -> Error:
        """The squared error of rebuilding the centred data from its scores, scaled to have these variances."""
        kept = np.abs((vectors * (reference.matrix @ vectors)).sum(axis=0))
        size = reference.values.sum() - 2 * np.sqrt(kept * np.abs(variances)).sum() + np.abs(variances).sum()
        formula = (
            f"{setup}kept = abs(np.diag(components @ C @ components.T))\n"
            "np.trace(C) - 2 * np.sqrt(kept) @ np.sqrt(abs(variances)) + abs(variances).sum()"
        )
        best, tolerance = reference.values[count:].sum(), (1 + self.options.approximate) ** 2 - 1
        error = approximation_error(reference, size, best, tolerance, formula)
        return replace(error, words=error.words.replace("rank-k", "squared rank-k"))

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        yield from super().repairs(problem, answer)
        (values, vectors), rows = answer, problem.shape[0]
        if vectors.ndim != 2:
            return
        yield "components are in columns", (values, vectors.T)
        yield "the values are in the opposite order to the vectors", (np.flip(values), vectors)
        yield "the vectors are not of unit length", (values, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
        yield "the components are in ascending order", (np.flip(values), vectors[::-1])
        yield "the divisor is n, not n - 1 (state ddof 0 if that is meant)", (values * rows / (rows - 1), vectors)
        yield "the divisor is n - 1, not n", (values * (rows - 1) / rows, vectors)
        yield "the sums of squares are not divided by n - 1", (values / (rows - 1), vectors)
        yield "standard deviations are returned, not variances", (values**2, vectors)
        yield "singular values are returned, not variances", (values**2 / (rows - 1), vectors)

    def symptoms(self, problem: Problem, answer: Answer) -> Iterator[str]:
        if problem.spectrum is None and answer[0].size:
            largest = np.linalg.norm(problem.A.astype(float), 2) ** 2 / (problem.shape[0] - 1)
            centred = np.linalg.norm(problem.A - problem.A.mean(axis=0), 2) ** 2 / (problem.shape[0] - 1)
            if agree(answer[0].max(), largest) and not agree(largest, centred):
                yield "the data are not centred"

    def traits(self, problem: Problem) -> Traits:
        values, offset, has_constant = problem.spectrum, 1.0, False
        if values is None:
            data = normalised(problem.A)
            centred = data - data.mean(axis=0)
            values, offset = np.linalg.svdvals(centred), np.abs(data).max() / np.abs(centred).max()
            has_constant = bool((data == data[0]).all(axis=0).any())
        own: Traits = {
            "when a column is constant": has_constant,
            "when the mean is over {} times the spread": float(np.log10(np.clip(np.nan_to_num(offset), 1, 1e16))),
        }
        return shape_traits(problem) | own | self.spectral_traits(problem, values)


def _covariance(data: Any, divisor: int) -> Any:
    """In floats, for a large table with a small mean. That of a sparse table is an operator."""
    mean = data.mean(axis=0)[None]
    if isinstance(data, np.ndarray):
        return (data - mean).T @ (data - mean) / divisor
    operator = scipy_module("sparse.linalg").aslinearoperator
    centred = operator(data) - operator(np.ones((data.shape[0], 1))) @ operator(mean)
    return centred.T @ centred * (1 / divisor)
