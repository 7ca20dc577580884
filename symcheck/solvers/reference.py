"""Certified answers."""

import math

import numpy as np

from symcheck.numeric.certified import certified_eigh, certified_svdvals
from symcheck.numeric.moments import exact_covariance
from symcheck.solvers.kinds import Reference
from symcheck.solvers.options import Options
from symcheck.solvers.scaling import Array, exponent_of, normalised, one_norm, scaled_condition

DIGITS = 18
# Past this scaled condition, the entries no longer settle the small values well enough to ask for them.
MAX_SCALED_CONDITION = 1e6


def reference_for(given: Array, options: Options) -> Reference:
    matrix, exponent, allowance = normalised(given), exponent_of(given), 0.0
    if options.kind == "pca":
        # Centring by a rounded mean costs (n ulp |mean|)^2, and errors are counted in units of n ulp.
        allowance = len(matrix) * options.ulp * float(np.sum(matrix.mean(axis=0) ** 2))
        covariance = exact_covariance(matrix, ddof=options.ddof)
        values = _eigenvalues(covariance, options)[: min(matrix.shape)]
        matrix, exponent = np.array(covariance.tolist(), dtype=float), 2 * exponent
    elif options.kind == "svd":
        values = certified_svdvals(matrix, DIGITS, relative=options.relative).float_values
    else:
        values = _eigenvalues(matrix, options)
    # Below the least normal float, no answer can keep its digits.
    allowance += float(np.ldexp(float(np.finfo(options.dtype).tiny), min(-exponent, 2000))) + np.finfo(float).tiny
    condition = _condition(matrix, options) if options.relative else math.inf
    scales = condition * (np.abs(values) + allowance) if condition < MAX_SCALED_CONDITION else None
    return Reference(matrix, values, exponent, one_norm(matrix) + allowance, scales)


def _eigenvalues(matrix: object, options: Options) -> Array:
    return certified_eigh(matrix, DIGITS, relative=options.relative).float_values


def _condition(matrix: Array, options: Options) -> float:
    if options.kind != "svd":
        return scaled_condition(matrix)
    tall = matrix if len(matrix) >= matrix.shape[1] else matrix.T
    return math.sqrt(scaled_condition(tall.T @ tall))
