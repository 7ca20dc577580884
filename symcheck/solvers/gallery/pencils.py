"""Pairs of a symmetric A and a positive definite B."""

import numpy as np

from symcheck.solvers.gallery.families import (
    Builder,
    Draw,
    Family,
    geometric,
    mirrored,
    scale_exponents,
    similar,
    tridiagonal,
)
from symcheck.solvers.gallery.symmetric import SPECTRA, hilbert, second_difference
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array

MAX_ORDER = 130


def families(symmetric: list[Family], is_double: bool) -> list[Family]:
    mild = [
        family._replace(sizes=[n for n in family.sizes if n <= MAX_ORDER]).changed(_with_mild_metric)
        for family in symmetric
    ]
    conditions = (2, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14) if is_double else (1, 2, 3, 4, 5)
    exponents = scale_exponents(is_double)[:-4]
    return [
        *mild,
        *(Family(f"congruent-{name}", sizes[:3], _congruent(values, 10)) for name, sizes, values in SPECTRA),
        *(family for k in conditions for family in _ill_conditioned(k, is_last=k >= conditions[-2])),
        *(Family(f"metric-times-1e{k}", [2, 5], _pair(_symmetric, _definite, 0, k)) for k in exponents),
        *(Family(f"both-times-1e{k}", [3], _pair(_symmetric, _definite, k, k)) for k in exponents),
        Family("finite-elements", [2, 3, 10, 50], _pair(lambda n, _: second_difference(n), _mass)),
        Family("proportional", [2, 3, 9], lambda n, draw: Problem(2 * (B := draw.definite(n)), B)),
        Family("hilbert-metric", [2, 4, 7] if is_double else [2, 4], _pair(_symmetric, hilbert)),
        Family("unit-diagonal-metric", [2, 3, 9], _pair(_symmetric, lambda n, _: (np.eye(n) + 1) / 2)),
        *(
            Family(f"nearly-{name}-metric-1e-{k}", [2, 6], _pair(_symmetric, _nearly(build, 10.0**-k)))
            for name, build in [("identity", _identity), ("diagonal", _diagonal(0.1))]
            for k in (3, 6, 8, 9, 10)
        ),
    ]


def _with_mild_metric(problem: Problem, draw: Draw) -> Problem:
    metrics: list[Builder] = [_identity, _diagonal(0.1), _mass, _definite, _definite]
    return Problem(problem.A, metrics[draw.random.randint(len(metrics))](problem.size, draw))


def _ill_conditioned(digits: int, is_last: bool) -> list[Family]:
    """The worst are kept small, since at order n rounding hides whether B is definite from 1 / (n ulp) on."""
    least, sizes = 10.0**-digits, [2, 3] if is_last else [2, 4, 12]
    builders = {
        "diagonal": _pair(_identity, _diagonal(least)),
        "rotated": _pair(_symmetric, lambda n, draw: draw.with_eigenvalues(geometric(n, least))),
        "graded": _pair(_definite, _graded(least)),
        "deficient": _pair(_definite, lambda n, draw: draw.with_eigenvalues(np.r_[np.ones(n - 1), least])),
        "congruent": _congruent(lambda n, _: np.arange(1, n + 1), 1 / least),
    }
    larger = {4: [40], 8: [100]}.get(digits, [])
    return [Family(f"metric-1e{digits}-{name}", sizes + larger, build) for name, build in builders.items()]


def _pair(first: Builder, second: Builder, first_power: int = 0, second_power: int = 0) -> Builder:
    return lambda n, draw: Problem(first(n, draw) * 10.0**first_power, second(n, draw) * 10.0**second_power)


def _congruent(values: Builder, condition: float) -> Builder:
    """G S G' and G G', where S has these eigenvalues, which are then the pair's."""

    def build(n: int, draw: Draw) -> Problem:
        roots = geometric(n, condition**-0.5)
        inner, mirrors = draw.with_eigenvalues(values(n, draw)) * roots * roots[:, None], draw.mirrors(n)
        return Problem(inner, np.diag(roots * roots)).mapped(lambda matrix: mirrored(similar(matrix, mirrors)))

    return build


def _symmetric(n: int, draw: Draw) -> Array:
    return draw.symmetric(n)


def _definite(n: int, draw: Draw) -> Array:
    return draw.definite(n)


def _identity(n: int, _: Draw) -> Array:
    return np.eye(n)


def _mass(n: int, _: Draw) -> Array:
    return tridiagonal(np.full(n, 4), 1) / 6


def _diagonal(least: float) -> Builder:
    return lambda n, draw: np.diag(draw.random.permutation(geometric(n, least)))


def _graded(least: float) -> Builder:
    return lambda n, draw: mirrored(draw.definite(n) * np.outer(*[geometric(n, least**0.5)] * 2))


def _nearly(build: Builder, size: float) -> Builder:
    return lambda n, draw: build(n, draw) + size * draw.symmetric(n)
