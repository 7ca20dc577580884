"""Principal component analysis of exact rows, with certified eigenvalues."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate
from typing import Any

import flint
import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.block_sums import BlockSums
from symcheck.numeric.certified import certified_eigh
from symcheck.numeric.cross_validation import REFERENCE_DIGITS, CrossValidation, cross_validate
from symcheck.numeric.ellipsoids import Ellipsoids, Plane, count_inside, plane
from symcheck.numeric.enclosures import CertifiedEigh, leading_signs
from symcheck.numeric.limbs import Floats
from symcheck.numeric.precise import as_fraction, float_root, own_context, public
from symcheck.numeric.row_store import RowStore
from symcheck.numeric.wide import WideRows
from symcheck.plurals import listed

MAX_DIGITS = 1000
MAX_RANDOM_CELLS = 50_000_000
PLOTTED_ROWS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class PrincipalComponents:
    """Components are in columns, in descending order of their eigenvalues. Precise numbers are `mpmath.mpf`.

    A wide table has no matrices here, as many eigenvalues as rows, and components only for those above zero.
    """

    rows: int
    columns: tuple[str, ...]
    ddof: int  # the divisor is rows - ddof
    correlation: bool  # whether the correlation matrix was analysed, and not the covariance
    digits: int
    centroid: tuple[Fraction, ...]
    variances: tuple[Fraction, ...]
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

    @property
    def is_wide(self) -> bool:
        return not self.matrix


def check_settings(ddof: int, digits: int) -> None:
    if ddof not in (0, 1):
        raise InputError(f"ddof must be 0 (divisor n) or 1 (divisor n - 1), not {ddof!r}")
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, not {digits!r}")


def analyse(
    sums: BlockSums | WideRows, store: RowStore, columns: list[str], ddof: int, correlation: bool, digits: int
) -> PrincipalComponents:
    """Floats may overflow on the way, so the caller turns NumPy's warnings off."""
    width, working = len(columns), max(digits + 5, REFERENCE_DIGITS)
    # For correlations the columns are scaled by factors that are each within 2^-bits of the true ones. That keeps the
    # rank and, by Ostrowski's theorem, moves each eigenvalue by less than 2^(2 - bits) of itself.
    bits = 4 * working + 40
    context = own_context(bits)
    if isinstance(sums, WideRows):
        centroid, variances, matrix = sums.moments(ddof, bits if correlation else None)
        covariance = flint.fmpq_mat(0, 0)
    else:
        moments = sums.moments()
        matrix = covariance = moments.covariance(ddof)
        centroid = list(map(_fraction, moments.mean().entries()))
        variances = [_fraction(covariance[j, j]) for j in range(width)]
    if correlation:
        _refuse_constant_columns(columns, variances)
        matrix = matrix if isinstance(sums, WideRows) else _correlations(covariance, bits)
    reference = certified_eigh(matrix, working, max_rank=min(store.count - 1, width))
    values = [context.mpf(value) for value in reference.values]
    slack = context.ldexp(1, 3 - bits) if correlation else context.zero
    radii = [slack * (value + radius) + radius for value, radius in zip(values, reference.radii, strict=True)]
    errors = list(accumulate(reversed(values), initial=context.zero))[::-1]
    trace = sum((matrix[k, k] for k in range(len(values))), flint.fmpq(0))
    average = context.one if correlation else context.fdiv(int(trace.p), int(trace.q) * width)
    above_average = average * (1 + context.ldexp(1, 8 - bits))
    roots, spread = np.array([float_root(as_fraction(v)) for v in values]), np.array(list(map(float_root, variances)))
    factors = 1 / spread if correlation else np.ones(width)
    entries: list[list[Any]] = []
    if isinstance(sums, WideRows):
        ranked = [value for value in values if value]
        vectors, points = _wide_axes(sums, reference, ranked, factors, roots * math.sqrt(store.count - ddof))
        roots, ellipsoids = roots[: len(ranked)], Ellipsoids(0, (), None)
    else:
        ranked, vectors, centre = values, reference.float_vectors, np.array(centroid, float)
        entries = [[context.fdiv(int(entry.p), int(entry.q)) for entry in row] for row in matrix.tolist()]
        whitening = np.where(spread[:, None] > 0, vectors * factors[:, None], 0) / roots
        ellipsoids = count_inside(store.floats(), store.count, centre, spread, whitening)
        points = _some_rows(store)
        if correlation or width > 2:
            points = (points - centre) * factors
        points = points @ vectors[:, :2] if width > 2 else points
    origin = [context.zero if correlation else context.fdiv(*mean.as_integer_ratio()) for mean in centroid[:2]]
    return PrincipalComponents(
        rows=store.count,
        columns=tuple(columns),
        ddof=ddof,
        correlation=correlation,
        digits=digits,
        centroid=tuple(centroid),
        variances=tuple(variances),
        covariance=tuple(tuple(map(_fraction, row)) for row in covariance.tolist()),
        matrix=tuple(tuple(map(public, row)) for row in entries),
        eigenvalues=reference.values,
        radii=tuple(map(public, radii)),
        repeated=tuple(run for run, _ in reference.clusters if len(run) > 1 and run.start < len(ranked)),
        explained=np.array([float(value / (errors[0] or 1)) for value in values]),
        components=vectors,
        loadings=vectors * roots + 0.0,
        errors=tuple(map(public, errors)),
        kaiser=sum(value - 2 * radius > above_average for value, radius in zip(values, radii, strict=True)),
        elbow=_before_elbow(ranked),
        plane=plane(context, origin, entries, values, len(reference.clusters) == 1) if width == 2 else None,
        ellipsoids=ellipsoids,
        validation=cross_validate(matrix, reference),
        points=points,
    )


def _wide_axes(
    rows: WideRows, reference: CertifiedEigh, values: list[Any], factors: Floats, singular_values: Floats
) -> tuple[Floats, Floats]:
    """The components, and the rows' first two scores, from the eigenvectors of the Gram matrix."""
    components = rows.components(reference.vectors, values, factors)
    signs, scores = leading_signs(components), reference.float_vectors * singular_values
    scores[:, : len(values)] *= signs
    return components * signs + 0.0, scores[:, :2]


def _refuse_constant_columns(columns: list[str], variances: list[Fraction]) -> None:
    if constant := [repr(name) for name, variance in zip(columns, variances, strict=True) if not variance]:
        raise InputError(f"a constant column has no correlation with the others; leave out {listed(constant, 40)}")


def _correlations(covariance: Any, bits: int) -> Any:
    scales = [_inverse_root(covariance[j, j], bits) for j in range(covariance.nrows())]
    rows = zip(scales, covariance.tolist(), strict=True)
    return flint.fmpq_mat([[a * x * b for x, b in zip(row, scales, strict=True)] for a, row in rows])


def random_table(rows: int, columns: int, seed: int) -> Floats:
    """Normal rows whose axes are random and whose variances fall away, as a scree does."""
    if rows * columns > MAX_RANDOM_CELLS:
        raise InputError(f"a random table has at most {MAX_RANDOM_CELLS:,} numbers, not {rows:,} x {columns:,}")
    random = np.random.default_rng(seed)
    axes = np.linalg.qr(random.standard_normal((columns, columns)))[0]
    spreads = 0.5 + 4 * 0.6 ** np.arange(columns)
    table: Floats = np.round(random.standard_normal((rows, columns)) * spreads @ axes, 6)  # hides BLAS's last bits
    return table


def _before_elbow(values: list[Any]) -> int | None:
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
