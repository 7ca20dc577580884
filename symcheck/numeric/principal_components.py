"""Principal component analysis of exact rows, with certified eigenvalues."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import flint
import mpmath
import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.certified import certified_eigh
from symcheck.numeric.cross_validation import REFERENCE_DIGITS, CrossValidation, cross_validate
from symcheck.numeric.ellipsoids import Ellipsoids, Plane, count_inside, plane
from symcheck.numeric.row_blocks import Floats
from symcheck.numeric.row_store import RowStore

MAX_DIGITS = 1000
MAX_RANDOM_CELLS = 50_000_000
PLOTTED_ROWS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents:
    """Components are in columns, in descending order of their eigenvalues. Precise numbers are `mpmath.mpf`."""

    rows: int
    columns: tuple[str, ...]
    ddof: int  # the divisor is rows - ddof
    correlation: bool  # whether the correlation matrix was analysed, and not the covariance
    digits: int
    centroid: tuple[Fraction, ...]
    covariance: tuple[tuple[Fraction, ...], ...]
    matrix: tuple[tuple[Any, ...], ...]  # the one analysed
    eigenvalues: tuple[Any, ...]
    radii: tuple[Any, ...]  # proved bounds on their errors
    repeated: tuple[range, ...]  # runs of equal eigenvalues, whose components are any basis of one space
    explained: Floats  # each component's share of the total variance
    components: Floats
    loadings: Floats  # the components times the roots of their eigenvalues
    errors: tuple[Any, ...]  # errors[k]: the sum of squared distances to the best rank-k fit, over the divisor
    kaiser: int
    elbow: int | None
    plane: Plane | None
    ellipsoids: Ellipsoids
    validation: CrossValidation
    points: Floats  # up to PLOTTED_ROWS rows: as analysed, for one or two columns; else their first two scores


def check_settings(ddof: int, digits: int) -> None:
    if ddof not in (0, 1):
        raise InputError(f"ddof must be 0 (divisor n) or 1 (divisor n - 1), not {ddof!r}")
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")


def analyse(store: RowStore, columns: list[str], ddof: int, correlation: bool, digits: int) -> PrincipalComponents:
    moments, width = store.moments(), len(columns)
    mean, covariance = moments.mean().entries(), moments.covariance(ddof)
    variances = [covariance[j, j] for j in range(width)]
    if correlation and not all(variances):
        constant = ", ".join(repr(name) for name, variance in zip(columns, variances, strict=True) if not variance)
        raise InputError(f"a constant column has no correlation with the others; leave out {constant}")
    working = max(digits + 5, REFERENCE_DIGITS)
    bits = 4 * working + 40
    with mpmath.workprec(bits):
        # Scaling by factors that are each within 2^-bits of the true ones keeps the rank and, by Ostrowski's theorem,
        # moves each eigenvalue by less than 2^(2 - bits) of itself.
        scales = [_inverse_root(variance, bits) if correlation else flint.fmpq(1) for variance in variances]
        matrix = covariance
        if correlation:
            rows = zip(scales, covariance.tolist(), strict=True)
            matrix = flint.fmpq_mat([[a * x * b for x, b in zip(row, scales, strict=True)] for a, row in rows])
        reference = certified_eigh(matrix, working, max_rank=min(store.count - 1, width))
        values, vectors = reference.values, reference.float_vectors
        slack = mpmath.ldexp(1, 3 - bits) if correlation else 0
        radii = tuple(radius + slack * (value + radius) for value, radius in zip(values, reference.radii, strict=True))
        entries = [list(map(_mpf, row)) for row in matrix.tolist()]
        errors = tuple(accumulate(reversed(values), initial=mpmath.mpf(0)))[::-1]
        average = 1 if correlation else _mpf(sum(variances)) / width
        roots = np.array([float(mpmath.sqrt(value)) for value in values])
        centre, spread = _floats(mean), np.array([float(mpmath.sqrt(_mpf(variance))) for variance in variances])
        with np.errstate(all="ignore"):
            factors = 1 / spread if correlation else np.ones(width)
            whitening = np.where(spread[:, None] > 0, vectors * factors[:, None], 0) / roots
            points = _some_rows(store)
            if correlation or width > 2:
                points = (points - centre) * factors
            points = points @ vectors[:, :2] if width > 2 else points
        tied = len(reference.clusters) == 1
        origin = [mpmath.mpf(0) if correlation else _mpf(entry) for entry in mean]
        return PrincipalComponents(
            rows=store.count,
            columns=tuple(columns),
            ddof=ddof,
            correlation=correlation,
            digits=digits,
            centroid=tuple(map(_fraction, mean)),
            covariance=tuple(tuple(map(_fraction, row)) for row in covariance.tolist()),
            matrix=tuple(map(tuple, entries)),
            eigenvalues=values,
            radii=radii,
            repeated=tuple(cluster.indices for cluster in reference.clusters if len(cluster.indices) > 1),
            explained=np.array([float(value / (errors[0] or 1)) for value in values]),
            components=vectors,
            loadings=vectors * roots + 0.0,
            errors=errors,
            kaiser=sum(
                value - 2 * radius > average * (1 + mpmath.ldexp(1, 8 - bits))
                for value, radius in zip(values, radii, strict=True)
            ),
            elbow=_before_elbow(values),
            plane=plane(origin, entries, values, tied) if width == 2 else None,
            ellipsoids=count_inside(store.floats(), store.count, centre, spread, whitening),
            validation=cross_validate(matrix, reference),
            points=points,
        )


def random_table(rows: int, columns: int, seed: int) -> Floats:
    """Normal rows whose axes are random and whose variances fall away, as a scree does."""
    if rows * columns > MAX_RANDOM_CELLS:
        raise InputError(f"a random table has at most {MAX_RANDOM_CELLS:,} numbers, not {rows:,} x {columns:,}")
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.standard_normal((columns, columns)))[0]
    spreads = 0.5 + 4 * 0.6 ** np.arange(columns)
    table: Floats = np.round(random.standard_normal((rows, columns)) * spreads @ axes, 6)  # hides BLAS's last bits
    return table


def _before_elbow(values: tuple[Any, ...]) -> int | None:
    """Cattell's rule: the elbow is the eigenvalue that lies farthest below the chord from the first to the last."""
    if len(values) < 3:
        return None
    step = (values[0] - values[-1]) / (len(values) - 1)
    drops = [float((values[0] - k * step - value) / (values[0] or 1)) for k, value in enumerate(values)]
    return drops.index(max(drops)) if max(drops) > 1e-40 else None


def _some_rows(store: RowStore) -> Floats:
    if store.count <= PLOTTED_ROWS:
        return np.concatenate(list(store.floats()))
    places = np.sort(np.random.default_rng(0).choice(store.count, PLOTTED_ROWS, replace=False))
    taken, start = [], 0
    for block in store.floats():
        first, last = places.searchsorted([start, start + len(block)])
        taken.append(block[places[first:last] - start])
        start += len(block)
    return np.concatenate(taken)


def _inverse_root(square: Any, bits: int) -> Any:
    """A rational within 2^-bits, relatively, of 1 / sqrt(square)."""
    numerator, denominator = int(square.p), int(square.q)
    shift = bits + 2 + max(numerator.bit_length() - denominator.bit_length(), 0)
    return flint.fmpq(math.isqrt((denominator << 2 * shift) // numerator), 1 << shift)


def _fraction(number: Any) -> Fraction:
    return Fraction(int(number.p), int(number.q))


def _mpf(number: Any) -> Any:
    return mpmath.mpf(int(number.p)) / int(number.q)


def _floats(numbers: list[Any]) -> Floats:
    return np.array([int(number.p) / int(number.q) for number in numbers])
