"""A PCA report as JSON. Numbers that need more digits or range than a float has are decimal strings."""

from dataclasses import asdict
from typing import Any

import mpmath

from symcheck.numeric.ellipsoids import Plane
from symcheck.numeric.principal_components import PrincipalComponents
from symcheck.reading.tables.options import Reading
from symcheck.report.pca_sections import decimal

_DIGITS = 20


def as_json(result: PrincipalComponents, reading: Reading) -> dict[str, Any]:
    # The radius covers the rounding to a decimal string, both the value's and its own.
    rounding = 5 * mpmath.mpf(10) ** -result.digits
    radii = [1.1 * (radius + rounding * value) for value, radius in zip(result.eigenvalues, result.radii, strict=True)]
    return {
        "rows": result.rows,
        "columns": list(result.columns),
        "left_out": reading.left_out,
        "dropped_rows": reading.dropped,
        "notes": reading.notes,
        "analysed": "correlation" if result.correlation else "covariance",
        "ddof": result.ddof,
        "divisor": result.rows - result.ddof,
        "centroid": [decimal(mean, _DIGITS) for mean in result.centroid],
        "matrix": [[decimal(entry, _DIGITS) for entry in row] for row in result.matrix],
        "eigenvalues": [decimal(value, result.digits) for value in result.eigenvalues],
        "radii": [decimal(radius, 2) for radius in radii],
        "explained": result.explained.tolist(),
        "components": result.components.T.tolist(),
        "loadings": result.loadings.T.tolist(),
        "rank_errors": [decimal(error, _DIGITS) for error in result.errors],
        "kaiser": result.kaiser,
        "elbow": result.elbow,
        "plane": result.plane and _plane(result.plane),
        "ellipsoids": asdict(result.ellipsoids),
        "solvers": {
            solver.name: {
                "converged": solver.converged,
                "iterations": solver.iterations,
                "pairs": [
                    vars(pair) | {"value": decimal(pair.value, 50 if solver.name == "mpmath.eigsy" else 17)}
                    for pair in solver.pairs
                ],
            }
            for solver in result.validation.solvers
        },
        "solvers_skipped": result.validation.skipped,
    }


def _plane(plane: Plane) -> dict[str, Any]:
    numbers = {"slope": plane.slope, "intercept": plane.intercept, "axis_ratio": plane.axis_ratio}
    return {
        "line": plane.line,
        **{name: None if number is None else decimal(number, _DIGITS) for name, number in numbers.items()},
        "quadratic": plane.quadratic and [decimal(term, _DIGITS) for term in plane.quadratic],
    }
