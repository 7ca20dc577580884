"""The greatest value of an objective: over an index, piece by piece over a scalar, and of a quadratic over vectors."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

from tests.soundness.naive import matrices
from tests.soundness.naive.scalars import Step, Undefined, Unknown, divide, quadratic, sign, sqrt


class Unattained(Exception):
    """There are feasible points, but no best one."""


def greatest_of(height, points):
    """`height` gives None where a point is not feasible."""
    heights = [found for point in points if (found := height(point)) is not None]
    if not heights:
        raise Undefined
    best = heights[0]
    for other in heights[1:]:
        best = other if sign(other - best) > 0 else best
    return best


def _coefficients(value, step):
    constant, (linear,), ((square,),) = quadratic(value, [step])
    return constant, linear, square


def _roots(value, step):
    c, b, a = _coefficients(value, step)
    if a == 0:
        return [divide(-c, b)]
    if b * b < 4 * a * c:
        return []
    if isinstance(root := sqrt(b * b - 4 * a * c), float):
        raise Unknown
    return [divide(-b + side * root, 2 * a) for side in (1, -1)]


def _pieces(height):
    """The points where a sign that matters turns, and between them (start, probe, end, the quadratic at the probe)."""
    cuts = set()
    while True:
        pieces, known = [], sorted(cuts)
        for start, end in pairwise([None, *known, None]):
            ends = [point for point in (start, end) if point is not None]
            probe = Fraction(sum(ends), 2) if len(ends) != 1 else start + 1 if end is None else end - 1
            step = Step()
            value = height(probe + step.series())
            cuts.update(probe + root for turn in step.turns for root in _roots(turn, step))
            pieces.append((start, probe, end, value, step))
        if len(cuts) == len(known):
            return known, [(*place, _coefficients(value, step)) for *place, value, step in pieces if value is not None]


def greatest_on_line(height):
    candidates, pieces = _pieces(height)
    limits = []
    for start, probe, end, (c, b, a) in pieces:
        candidates += [probe, probe - divide(b, 2 * a)] if a else [probe]
        for point, direction in ((start, -1), (end, 1)):
            if point is not None:
                limits.append(c + b * (point - probe) + a * (point - probe) ** 2)
            elif (a or b * direction) > 0:
                raise Unattained
    best = greatest_of(height, candidates)
    if any(sign(limit - best) > 0 for limit in limits):
        raise Unattained
    return best


def _column(entries):
    return np.array(list(entries), dtype=object).reshape(-1, 1)


def _expanded(function, origin, basis):
    """The function of `origin + basis h`, and the steps h, along which no sign may matter."""
    steps = [Step() for _ in range(basis.shape[1])]
    value = function(origin + basis.dot(_column(step.series() for step in steps)))
    if any(step.turns for step in steps):
        raise Unknown
    return value, steps


def greatest_in_space(objective, equations, size, is_unit):
    """Both take a column of this size. `equations` gives the list of what must be zero."""
    origin, basis = _column([0] * size), matrices.identity(size)
    residuals, steps = _expanded(equations, origin, basis)
    if residuals:
        constants, gradients, curvatures = zip(*(quadratic(residual, steps) for residual in residuals), strict=True)
        if is_unit or np.any(curvatures):
            raise Unknown
        origin, basis = matrices.solve(np.array(gradients, dtype=object), -_column(constants))
    constant, gradient, curvature = quadratic(*_expanded(objective, origin, basis))
    if not gradient:
        return constant
    gradient, curvature = _column(gradient), np.array(curvature, dtype=object)
    if is_unit and not curvature.any():
        return constant + sqrt(matrices.squared_norm(gradient))
    top = matrices.spectrum(curvature)[0][0]
    if is_unit:
        if gradient.any():
            raise Unknown
        return constant + top
    if sign(top) > 0:
        raise Unattained
    try:
        best, _ = matrices.solve(-2 * curvature, gradient)
    except Undefined:
        raise Unattained from None
    return constant + divide((gradient * best).sum(), 2)
