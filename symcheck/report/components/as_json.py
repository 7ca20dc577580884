"""A PCA report as JSON. Numbers that need more digits or range than a float has are decimal strings."""

import json
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from symcheck.numeric.ellipsoids import Plane
from symcheck.numeric.precise import as_fraction
from symcheck.numeric.principal_components import PrincipalComponents
from symcheck.report.components.sections import decimal
from symcheck.tables.options import Reading

_DIGITS = 20
_MOST_ENTRIES = 250_000  # of the components, which is all of them unless the table is wide


def as_json(result: PrincipalComponents, reading: Reading) -> str:
    """A wide table's long lists take a line each, which is quicker to write and to scroll past."""
    members = _members(result, reading)
    if not result.is_wide:
        return json.dumps(members, indent=1)
    return "{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in members.items()) + "\n}"


def _members(result: PrincipalComponents, reading: Reading) -> dict[str, Any]:
    # The radius covers the rounding to a decimal string, both the value's and its own.
    rounding, pairs = Fraction(5, 10**result.digits), zip(result.eigenvalues, result.radii, strict=True)
    radii = [Fraction(11, 10) * (as_fraction(radius) + rounding * as_fraction(value)) for value, radius in pairs]
    listed = _MOST_ENTRIES // len(result.columns)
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
        "variances": [decimal(variance, _DIGITS) for variance in result.variances],
        "matrix": [[decimal(entry, _DIGITS) for entry in row] for row in result.matrix] or None,
        "eigenvalues": [decimal(value, result.digits) for value in result.eigenvalues],
        "radii": [decimal(radius, 2) for radius in radii],
        "explained": result.explained.tolist(),
        "components": result.components.T[:listed].tolist(),
        "loadings": result.loadings.T[:listed].tolist(),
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
