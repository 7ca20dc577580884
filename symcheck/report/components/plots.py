"""The figures of a PCA report. Each function gives None where the data leave nothing to draw."""

import io
import math
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.ticker import MaxNLocator, MultipleLocator, PercentFormatter

from symcheck.numeric.ellipsoids import normal_radius_squared
from symcheck.numeric.limbs import Floats
from symcheck.numeric.precise import as_fraction, float_root
from symcheck.numeric.principal_components import PrincipalComponents
from symcheck.report import document
from symcheck.report.components.sections import line_equation

_BLUE, _RED, _GREY = "#2563a8", "#c2410c", "#566273"
_FLOOR = 1e-18
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # columns' names are text
    "text.usetex": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.hashsalt": "symcheck",
    "svg.fonttype": "none",  # the browser has fonts for every script
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
}
_DRAWING = threading.RLock()


@contextmanager
def _own_style() -> Iterator[None]:
    """matplotlib reads its style only from global settings, so threads take turns to set and restore those."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def _captioned(figure: Figure, caption: str) -> document.Figure:
    @cache
    def saved(format: str) -> bytes:
        """The figure as "svg", "pdf" or "png", the same bytes at every run."""
        file = io.BytesIO()
        undated: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format, {})
        with _own_style():
            figure.savefig(file, format=format, dpi=160, metadata=undated)
        return file.getvalue()

    return document.Figure(saved, caption)


@dataclass(frozen=True)
class _Cloud:
    """The plotted points with their centre, principal axes and spreads along those, in units that suit a plot."""

    points: Floats
    labels: list[str]
    centre: Floats
    directions: Floats
    spreads: Floats

    @property
    def deviations(self) -> Floats:
        deviations: Floats = np.hypot.reduce(self.directions * self.spreads, axis=1, initial=0)
        return deviations


def _cloud(result: PrincipalComponents) -> _Cloud | None:
    width = len(result.columns)
    spreads = np.array([float_root(as_fraction(value)) for value in result.eigenvalues[:2]])
    centre = np.zeros(len(spreads)) if result.correlation or width > 2 else np.array(result.centroid, float)
    if not (np.isfinite(result.points).all() and spreads[0] > max(1e-13 * np.abs(centre).max(), 1e-305)):
        return None
    labels = [f"{name[:50]}, standard score" if result.correlation else name[:50] for name in result.columns]
    if width > 2:
        labels = [f"PC{k + 1} ({result.explained[k]:.1%})" for k in range(2)]
    exponent = round(math.log10(spreads[0]))
    unit = 10.0**exponent if abs(exponent) > 30 else 1.0
    labels = [label if unit == 1 else f"{label} / 1e{exponent}" for label in labels]
    directions = np.eye(2) if width > 2 else result.components
    return _Cloud(result.points / unit, labels, centre / unit, directions, spreads / unit)


@_own_style()
def scatter(result: PrincipalComponents, radii_squared: Sequence[float] = ()) -> document.Figure | None:
    """The points with Pearson's line and ellipses: by default those that hold 50, 90 and 99% of a normal law."""
    cloud = _cloud(result)
    if not cloud or len(cloud.labels) < 2:
        return None
    figure = Figure((7, 5.8), layout="constrained")
    axes = figure.subplots()
    count = len(cloud.points)
    size, opacity = (22, 0.7) if count < 200 else (11, 0.4) if count <= 5000 else (5, 0.25)
    axes.scatter(
        cloud.points[:, 0], cloud.points[:, 1], s=size, c=_BLUE, alpha=opacity, linewidths=0, rasterized=count > 1500
    )
    angle = math.degrees(math.atan2(cloud.directions[1, 0], cloud.directions[0, 0]))
    squares = radii_squared or [normal_radius_squared(share, 2) for share in (0.5, 0.9, 0.99)]
    for square, dashes in zip(squares if cloud.spreads[1] else (), ["-", "--", ":", "-."] * len(squares), strict=False):
        major, minor = 2 * math.sqrt(square) * cloud.spreads
        label = f"d² = {square:.3f} ({1 - math.exp(-square / 2):.0%} of a normal law)"
        centre = (cloud.centre[0], cloud.centre[1])
        axes.add_patch(Ellipse(centre, major, minor, angle=angle, fill=False, ec="#1c2530", ls=dashes, label=label))
    if result.plane and result.plane.line != "any":
        along = (cloud.points - cloud.centre) @ cloud.directions[:, 0]
        ends = cloud.centre + np.outer([1.05 * along.min(), 1.05 * along.max()], cloud.directions[:, 0])
        axes.plot(*ends.T, color=_RED, label=f"Pearson's line, {line_equation(result.plane)}")
    axes.plot(*cloud.centre, "+", color="#1c2530", markersize=11, markeredgewidth=1.6)
    true_angles = cloud.deviations.min() > cloud.deviations.max() / 8
    if true_angles:
        axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel=cloud.labels[0], ylabel=cloud.labels[1])
    if axes.get_legend_handles_labels()[0]:
        figure.legend(loc="outside upper center", ncols=2)
    which = "The points" if count == result.rows else f"A random {count:,} of the points"
    where = "with Pearson's line and the ellipses" if result.plane else "on the first two components, with the ellipses"
    return _captioned(
        figure, f"{which}, {where} of equal Mahalanobis distance d." + ("" if true_angles else " The scales differ.")
    )


def smoothed(values: Floats, joint: bool = False) -> tuple[Floats, Floats]:
    """A grid, and a Gaussian kernel about each value on it.

    The width is Scott's for a joint density, and else a little less than Silverman's, which merges peaks.
    """
    lower, upper = np.percentile(values, [25, 75])
    spread = min(values.std(), (upper - lower) / 1.34 or math.inf)
    bandwidth = spread * len(values) ** (-1 / 6) if joint else 0.8 * spread * len(values) ** -0.2
    grid = np.linspace(values.min() - 3 * bandwidth, values.max() + 3 * bandwidth, 160)
    bandwidth = max(bandwidth, grid[1] - grid[0])
    return grid, np.exp(-(((grid[:, None] - values) / bandwidth) ** 2) / 2) / (bandwidth * math.sqrt(2 * math.pi))


@_own_style()
def density(result: PrincipalComponents) -> document.Figure | None:
    cloud = _cloud(result)
    if not cloud or result.rows < 10:
        return None
    varying = [j for j, column in enumerate(cloud.points.T) if column.std() > 1e-12 * np.abs(cloud.points).max()]
    kernels = {j: smoothed(cloud.points[:, j]) for j in varying if cloud.deviations[j]}
    if not kernels:
        return None
    figure = Figure((9, 4.2) if len(kernels) == 2 else (6, 3), layout="constrained")
    panels = figure.subplot_mosaic("J0;J1" if len(kernels) == 2 else str(*kernels), gridspec_kw={"wspace": 0.06})
    for j, (grid, kernel) in kernels.items():
        axes, deviation = panels[str(j)], cloud.deviations[j]
        axes.fill_between(grid, kernel.mean(axis=1), color=_BLUE, alpha=0.2, linewidth=0)
        axes.plot(grid, kernel.mean(axis=1), color=_BLUE, label="sample")
        normal = np.exp(-(((grid - cloud.centre[j]) / deviation) ** 2) / 2) / (deviation * math.sqrt(2 * math.pi))
        axes.plot(grid, normal, "--", color=_RED, label="normal law")
        axes.set(xlabel=cloud.labels[j], ylabel="density", ylim=(0, None))
    panels[str(min(kernels))].legend(loc="upper right")
    if len(kernels) == 2:
        (xs, across), (ys, up) = (smoothed(column, joint=True) for column in cloud.points.T)
        joint = up @ across.T
        panels["J"].contourf(xs, ys, joint / joint.max(), np.linspace(0.04, 1, 17), cmap="Blues")
        panels["J"].set(xlabel=cloud.labels[0], ylabel=cloud.labels[1])
    return _captioned(
        figure, "The sample's density (Gaussian kernels), beside the normal law with its mean and variance."
    )


@_own_style()
def scree(result: PrincipalComponents) -> document.Figure | None:
    width = len(result.columns)
    if width < 2 or not result.errors[0]:
        return None
    figure = Figure((7, 3.3), layout="constrained")
    axes = figure.subplots()
    count = len(result.eigenvalues)
    ranks, size = np.arange(1, count + 1), 5 if count <= 50 else 2
    axes.plot(ranks, result.explained, "o-", color=_BLUE, markersize=size, label="eigenvalue's share", clip_on=False)
    axes.axhline(1 / width, color=_GREY, linestyle="--", linewidth=1, label="Kaiser's threshold")
    if result.elbow:
        elbow = (result.elbow + 1, result.explained[result.elbow])
        axes.plot(*elbow, "o", color=_RED, fillstyle="none", markersize=13, label="Cattell's elbow", clip_on=False)
    axes.set(xlabel="component", ylabel="explained variance", ylim=(0, None), xlim=(0.5, count + 0.5))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if result.explained[0] > 0.1 else 1))
    axes.legend(loc="upper right")
    return _captioned(figure, "The scree: each component's share of the total variance.")


@_own_style()
def convergence(result: PrincipalComponents) -> document.Figure | None:
    validation = result.validation
    if len(validation.power_steps) < 2:
        return None
    figure = Figure((9, 3.6), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    powers = np.array([float(step.exponent) for step in validation.power_steps])
    residuals = np.array([step.residual for step in validation.power_steps])
    left.plot(powers, _logarithm(residuals), "o", color=_BLUE, markersize=4, label="measured")
    if rate := validation.power_rate:
        # Theory gives the slope only, so the line is laid through the last step that rounding has not reached.
        anchor = max(np.flatnonzero(residuals > 1e-12), default=0)
        line = _logarithm(residuals)[anchor] + (powers[[0, -1]] - powers[anchor]) * math.log10(rate)
        left.plot(powers[[0, -1]], line, color=_RED, linewidth=1.2, label=f"theory: × λ₂/λ₁ = {rate:.4g} a step")
    left.set(
        title="Power method, first pair", xlabel="power of the matrix", ylabel="log₁₀ of the residual", ylim=(-18.6, 1)
    )
    history = np.array(validation.jacobi_history)
    sweeps = np.arange(len(history))
    right.plot(sweeps, _logarithm(history), "o-", color=_BLUE, markersize=5, label="measured")
    if len(result.eigenvalues) > 2:
        right.plot(
            sweeps[1:],
            _logarithm(history[:-1] ** 2),
            "x--",
            color=_RED,
            linewidth=1.2,
            label="theory: the last one squared",
        )
    else:
        right.plot([1], _logarithm(np.zeros(1)), "x", color=_RED, markersize=10, label="theory: one rotation is exact")
    right.set(title="Jacobi method", xlabel="sweep", ylabel="log₁₀ of the off-diagonal share")
    for axes in (left, right):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.yaxis.set_major_locator(MultipleLocator(4))
        axes.legend(loc="lower left")
    return _captioned(
        figure,
        f"The power method converges linearly, Jacobi's in the end quadratically. The floor is at {_FLOOR:g}.",
    )


def _logarithm(values: Floats) -> Floats:
    logarithms: Floats = np.log10(np.maximum(values, _FLOOR))
    return logarithms


FIGURES: dict[str, Callable[[PrincipalComponents], document.Figure | None]] = {
    "scatter": scatter,
    "density": density,
    "scree": scree,
    "convergence": convergence,
}
