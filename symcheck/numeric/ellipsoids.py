"""The shape of the cloud of points: Pearson's line, the ellipse, and how many points lie inside it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from symcheck.numeric.iteration import EPSILON
from symcheck.numeric.limbs import Floats
from symcheck.numeric.precise import public

NORMAL_SHARES = (0.25, 0.5, 0.75, 0.9, 0.95, 0.99)
_BLUR = 1e-4  # the most, in standard deviations, that rounding may move a point along an axis that is counted


@dataclass(frozen=True)
class Plane:
    """Two columns x and y, in mpmath's numbers."""

    centre: tuple[Any, Any]
    line: str  # "sloped" (y = slope x + intercept), "vertical", or "any": every line through the centre fits as well
    slope: Any | None
    intercept: Any | None
    quadratic: tuple[Any, ...] | None  # a, b, c of a dx^2 + b dx dy + c dy^2; None if the points lie on a line
    axis_ratio: Any | None  # minor over major


def plane(context: Any, centre: list[Any], matrix: list[list[Any]], values: list[Any], tied: bool) -> Plane:
    """The numbers are those of the mpmath `context`."""
    (xx, xy), (_, yy) = matrix
    line = "any" if tied else "vertical" if not xy and yy > xx else "sloped"
    slope = intercept = None
    if line == "sloped":  # of the two forms, the one that does not cancel
        slope = xy / (values[0] - yy) if xx >= yy else (values[0] - xx) / xy
        intercept = centre[1] - slope * centre[0]
        if abs(intercept) < abs(centre[1]) * context.mpf(10) ** -50:  # nothing but the eigenvalue's radius is left
            intercept = context.mpf(0)
        slope, intercept = public(slope), public(intercept)
    determinant = values[0] * values[1]
    quadratic = tuple(public(term / determinant) for term in (yy, -2 * xy, xx)) if determinant else None
    ratio = public(context.sqrt(values[1] / values[0])) if values[0] else None
    return Plane((public(centre[0]), public(centre[1])), line, slope, intercept, quadratic, ratio)


@dataclass(frozen=True)
class Shell:
    """The points whose squared Mahalanobis distance from the centroid is below `radius_squared`."""

    normal_share: float
    radius_squared: float
    inside: int
    borderline: int  # points so near the boundary that rounding may have put them on the wrong side


@dataclass(frozen=True)
class Ellipsoids:
    dimensions: int  # the components counted in: those whose spread stands clear of the rounding of floats
    shells: tuple[Shell, ...]
    looks_normal: bool | None  # None where there are too few rows to tell


def normal_radius_squared(share: float, dimensions: int) -> float:
    """The quantile of the chi-squared law."""
    low, high = 0.0, 4.0 * dimensions + 100
    while (middle := (low + high) / 2) not in (low, high):
        low, high = (middle, high) if _gamma_share(dimensions / 2, middle / 2) < share else (low, middle)
    return high


def _gamma_share(a: float, x: float) -> float:
    """The regularised lower incomplete gamma function, by its series of positive terms (DLMF 8.7.1)."""
    terms = np.cumprod(x / (a + np.arange(1, 2 * x + 60)))
    return math.exp(a * math.log(x) - x - math.lgamma(a + 1)) * (1 + float(terms.sum()))


def count_inside(blocks: Iterable[Floats], count: int, mean: Floats, spread: Floats, whitening: Floats) -> Ellipsoids:
    """`(x - mean) @ whitening` has the identity as its covariance; `spread` holds the columns' standard deviations."""
    reach = 16 * EPSILON * np.abs(mean) + (16 + len(mean)) * EPSILON * math.sqrt(count) * spread + 1e-322
    blur = (reach * (spread > 0)) @ np.abs(whitening)
    clear = blur < _BLUR
    dimensions, margin = int(clear.sum()), float(np.linalg.norm(blur[clear]))
    if not dimensions:
        return Ellipsoids(0, (), None)
    squares = np.array([normal_radius_squared(share, dimensions) for share in NORMAL_SHARES])
    edges = np.sqrt(squares)[:, None] + [-margin, 0, margin]
    below, axes = np.zeros(edges.shape, np.int64), np.ascontiguousarray(whitening[:, clear])
    for block in blocks:
        scores = (block - mean) @ axes
        below += np.sort(np.sqrt(np.einsum("ij,ij->i", scores, scores))).searchsorted(edges)
    shells = tuple(
        Shell(share, square, inside, most - least)
        for share, square, (least, inside, most) in zip(NORMAL_SHARES, squares.tolist(), below.tolist(), strict=True)
    )
    # With fewer rows, distances from an estimated centre and covariance are far from the chi-squared law.
    telling = count >= 20 + 5 * dimensions**2
    return Ellipsoids(dimensions, shells, all(_within_chance(shell, count) for shell in shells) if telling else None)


def _within_chance(shell: Shell, count: int) -> bool:
    expected = count * shell.normal_share
    return abs(shell.inside - expected) <= 3 * math.sqrt(expected * (1 - shell.normal_share)) + 1 + shell.borderline
