"""Complex matrices: the real families with phases, and those that only complex arithmetic has.

A family that rotates its matrix needs no phases, since its `Draw` gives it a unitary rotation.
"""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from symcheck.solvers.gallery.families import Builder, Draw, Family, mirrored, scale_exponents, scaled
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array

MAX_ORDER = 260  # of a dense matrix; a complex one costs four times as much to certify


def hermitian_families(real: list[Family]) -> list[Family]:
    own = _own_families([2, 3, 4, 7, 33], lambda n, draw: mirrored(draw.complex_normal(n, n)))
    own.append(Family("pauli-y", [2], lambda n, _: [[0, -1j], [1j, 0]]))
    return [*_with_phases(real, similar=True), *own]


def general_families(real: list[Family], similar: bool) -> list[Family]:
    """`similar` keeps the eigenvalues; otherwise only the singular values stay."""
    shapes = [(1, 1), (2, 2), (3, 3), (7, 7), (33, 33), *([] if similar else [(5, 3), (3, 5), (45, 4), (4, 45)])]
    own = _own_families(shapes, lambda shape, draw: draw.complex_normal(*shape))
    own.append(Family("complex-symmetric", [2, 5], lambda n, draw: (M := draw.complex_normal(n, n)) + M.T))
    own.append(Family("isotropic", [2], lambda n, _: [[1, 1j], [1j, -1]]))  # its square is zero
    return [*_with_phases(real, similar), *own]


def _own_families(sizes: list[Any], random: Builder) -> list[Family]:
    def mixed(real: float, imaginary: float) -> Builder:
        return lambda size, draw: real * (M := random(size, draw)).real + 1j * imaginary * M.imag

    return [
        Family("complex", sizes, random),
        Family("real", sizes, mixed(1, 0)),
        Family("imaginary", sizes, mixed(0, 1)),
        *(Family(f"nearly-real-1e-{k}", sizes[1:4], mixed(1, 10.0**-k)) for k in (3, 6, 8, 9, 10)),
        Family("nearly-imaginary", sizes[1:4], mixed(1e-9, 1)),
        *scaled(Family("imaginary", sizes[1:2], mixed(0, 1)), scale_exponents(is_double=False)),
    ]


def _with_phases(families: list[Family], similar: bool) -> list[Family]:
    def fits(family: Family, size: Any) -> bool:
        return bool(np.min(size) <= MAX_ORDER or family.cuts)

    kept = [family._replace(sizes=[size for size in family.sizes if fits(family, size)]) for family in families]
    return [family.changed(partial(_phased, similar=similar)) for family in kept]


def _phased(problem: Problem, draw: Draw, similar: bool) -> Problem:
    """D A E', for diagonal unitary D and E. Half of them are quarter turns, which keep exact ties and zeros."""
    if np.iscomplexobj(problem.A):
        return problem
    is_exact = problem.is_sparse or draw.uniform(1)[0] < 0

    def phases(n: int) -> Array:
        turns = draw.complex_normal(n)
        return np.array([1, 1j, -1, -1j])[draw.random.randint(4, size=n)] if is_exact else turns / np.abs(turns)

    left = phases(problem.shape[0])
    right = left if similar else phases(problem.shape[1])
    if problem.is_sparse:
        return replace(problem, A=(problem.A * left[:, None] * right.conj()).tocsr())
    factors = np.outer(left, right.conj())
    if similar:
        np.fill_diagonal(factors, 1)
    return replace(problem, A=problem.A * (mirrored(factors) if similar else factors))
