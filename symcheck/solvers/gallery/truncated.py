"""Spectra that are hard to cut at place k, in matrices too large to be solved whole by accident."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symcheck.solvers.gallery import symmetric
from symcheck.solvers.gallery.families import Builder, Draw, Family, Shape, geometric
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, adjoint, scipy_module

Spectrum = Callable[[int], Array]  # of any length: positive, descending, with its hard part first

SPARSE_ORDERS = [400, 2_000, 10_000]


def _headed(head: list[float], tail: float = 0.5) -> Spectrum:
    """These values, and then the rest evenly from `tail` to a tenth of it."""
    return lambda n: np.r_[head, np.linspace(tail, tail / 10, n - len(head))]


# The name, the orders, the values of k, and the spectrum.
SPECTRA: list[tuple[str, list[int], list[int], Spectrum]] = [
    ("steps", [12, 40, 120], [1, 2, 3, 4, 5, 6], _headed([3, 3, 3, 2, 2])),
    ("second-repeated", [8, 30, 70], [2, 3, 4], _headed([3, 2, 2], 1.9)),
    ("many-copies", [50], [2, 17, 18, 19], _headed([1] * 18, 0.9)),
    *((f"crowded-1e-{k}", [30], [1, 2, 3, 4], _headed([2, 1 + 2 / 10**k, 1 + 1 / 10**k, 1])) for k in (3, 6, 9, 12)),
    *((f"wide-cluster-1e-{k}", [60], [1, 5], _headed(list(1 - np.arange(30) / 10**k))) for k in (4, 8)),
    ("even", [25, 60, 150], [1, 2, 10, 24], lambda n: np.linspace(1, 1 / n, n)),
    ("flat", [45, 110], [1, 3], lambda n: np.linspace(1.01, 1, n)),
    ("harmonic", [40, 100], [1, 5, 33, 70], lambda n: 1 / np.arange(1, n + 1)),
    *((f"decay-1e-{k}", [24, 64], [2, 6, 12, 22], lambda n, k=k: geometric(n, 10.0**-k)) for k in (3, 8, 15)),
    *((f"cliff-1e-{k}", [40], [2, 3, 5], _headed([1, 2 / 10**k, 1 / 10**k], 0.1 / 10**k)) for k in (2, 4, 7, 10)),
    ("rank-three", [9, 40, 90], [2, 3, 4, 8], _headed([3, 2, 1], 0)),
    ("rank-twenty", [50], [3, 20, 21], _headed(list(np.linspace(2, 1, 20)), 0)),
]
# Their spectra are known by construction, which spares certifying them.
LARGE: list[tuple[str, list[int], Spectrum]] = [
    ("steps", [3, 4], _headed([3, 3, 3, 2, 2])),
    ("separated", [1, 6], _headed([8, 7, 6, 5, 4, 3], 2)),
    ("crowded", [3], _headed([2, 1 + 2e-9, 1 + 1e-9, 1], 0.9)),
]
# Its values crowd at the end as a Laplacian's do, so a Krylov method needs nearly n steps.
SLOW: tuple[str, list[int], Spectrum] = ("slow", [2], lambda n: 1.1 + np.cos(np.linspace(0, np.pi, n)))


def symmetric_families(options: Options) -> list[Family]:
    def values(spectrum: Spectrum, n: int) -> Array:
        return _turned(spectrum(n), options)

    def rotated(spectrum: Spectrum) -> Builder:
        return lambda n, draw: draw.with_eigenvalues(values(spectrum, n))

    def diagonal(spectrum: Spectrum) -> Builder:
        return lambda n, draw: np.diag(draw.random.permutation(values(spectrum, n)))

    def large(spectrum: Spectrum) -> Builder:
        def build(n: int, draw: Draw) -> Problem:
            known = np.sort(values(spectrum, n))[::-1]
            if options.input == "dense":
                return Problem(draw.with_eigenvalues(known), spectrum=known)
            basis = _sparse_rotation(n, draw)
            matrix = basis * known @ basis.T
            return Problem(((matrix + matrix.T) / 2).tocsr(), spectrum=known)

        return build

    families = [
        *(Family(name, sizes, rotated(spectrum), cuts=cuts) for name, sizes, cuts, spectrum in SPECTRA),
        *(
            Family(f"{name}-diagonal", sizes[-1:], diagonal(spectrum), cuts=cuts)
            for name, sizes, cuts, spectrum in SPECTRA
        ),
        *_signed_families(-1 if options.which == "smallest" else 1),
        # Only rounding shows a Krylov method the second copy of a value, so it misses one from a few starts in many.
        Family("grid", [25, 36, 49, 100], lambda n, _: symmetric.grid(n), cuts=[3, 6], starts=30),
        Family("ring", [30, 64], lambda n, _: symmetric.laplacian(symmetric.cycle(n)), cuts=[2, 3], starts=30),
        Family("negative-bulk", [12, 60], lambda n, draw: draw.symmetric(n) / 10 - 1, cuts=[1, 3]),
        Family("twins", [24, 60], lambda n, draw: np.kron(np.eye(2), draw.definite(n // 2)), cuts=[1, 2, 4]),
        Family("hidden-from-ones", [40], symmetric.hidden_from(np.ones), cuts=[1, 2]),
        Family("hidden-from-ramp", [40], symmetric.hidden_from(lambda n: np.arange(n) + 1), cuts=[1, 2]),
        *_large_families(options, large, lambda n: [n]),
    ]
    if options.input != "dense":
        families.append(Family("sparse-grid", [400, 2_500, 10_000], _sparse_grid, optional=True, cuts=[3]))
    return families


def _signed_families(sign: int) -> list[Family]:
    """The values that are asked for are not those of largest magnitude, or tie with their opposites."""
    spectra: dict[str, Builder] = {
        "outweighed": lambda n, _: sign * np.r_[3, 2, 1, np.linspace(-4, -9, n - 3)],
        "all-negative": lambda n, _: sign * -np.arange(1.0, n + 1),
        "zero-at-the-end": lambda n, _: sign * -np.r_[0, 0, np.arange(1.0, n - 1)],
        "opposites": lambda n, _: sign * np.r_[3, -3, 2, -2, np.linspace(-1, 1, n - 4)],
        "alternating": lambda n, _: sign * np.resize([1, -1], n) * geometric(n, 0.01),
    }
    return [Family(name, [8, 45], symmetric.from_spectrum(build), cuts=[1, 2, 3, 4]) for name, build in spectra.items()]


def svd_families(options: Options) -> list[Family]:
    def dense(spectrum: Spectrum) -> Builder:
        return lambda shape, draw: draw.with_singular_values(shape, _turned(spectrum(min(shape)), options))

    def large(spectrum: Spectrum) -> Builder:
        def build(shape: Shape, draw: Draw) -> Problem:
            known = np.sort(_turned(spectrum(min(shape)), options))[::-1]
            return Problem(_with_singular_values(shape, known, draw, options), spectrum=known)

        return build

    def shapes(sizes: list[int]) -> list[Shape]:
        return [(n, n + 9) if place % 2 else (n + 9, n) for place, n in enumerate([*sizes, sizes[0]])]

    return [
        *(Family(name, shapes(sizes), dense(spectrum), cuts=cuts) for name, sizes, cuts, spectrum in SPECTRA),
        *_large_families(options, large, lambda n: [(n, n // 2), (n // 4, n)]),
    ]


def pca_families(options: Options) -> list[Family]:
    def table(spectrum: Spectrum, is_large: bool) -> Builder:
        def build(shape: Shape, draw: Draw) -> Problem:
            """Each row comes with its opposite, so the mean is the offset and the variances are known."""
            half, variances = (shape[0] // 2, shape[1]), np.zeros(min(shape))
            variances[: min(half)] = spectrum(min(half))
            roots = np.sqrt(variances[: min(half)] * (shape[0] - options.ddof) / 2)
            offset = np.r_[draw.uniform(3), np.zeros(shape[1] - 3)]
            if is_large and options.input != "dense":
                sparse, rows = scipy_module("sparse"), _with_singular_values(half, roots, draw, options)
                offsets = sparse.kron(np.ones((shape[0], 1)), offset[None], "csr")
                return Problem(sparse.csr_array(sparse.vstack([rows, -rows]) + offsets), spectrum=variances)
            rows = draw.with_singular_values(half, roots)
            return Problem(draw.random.permutation(np.r_[rows, -rows]) + offset, spectrum=variances)

        return build

    def shapes(sizes: list[int]) -> list[Shape]:
        return [*((2 * n + 10, n) for n in sizes), (2 * sizes[0], 3 * sizes[0])]

    return [
        *(Family(name, shapes(sizes), table(spectrum, False), cuts=cuts) for name, sizes, cuts, spectrum in SPECTRA),
        *_large_families(options, lambda spectrum: table(spectrum, True), lambda n: [(n, n // 4), (n // 2, n)]),
        Family("late-direction", [(60, 3), (300, 4), (3000, 5)], _late_direction, cuts=[1, 2]),
    ]


def _large_families(
    options: Options, build: Callable[[Spectrum], Builder], sizes_at: Callable[[int], Any]
) -> list[Family]:
    """Libraries change method past 500 rows. A sparse solver is tried on far more."""
    if options.input == "dense":
        spectra = [*LARGE, SLOW]
        return [Family(f"large-{name}", sizes_at(520), build(spectrum), True, cuts) for name, cuts, spectrum in spectra]
    sizes = [size for n in SPARSE_ORDERS for size in sizes_at(n)]
    return [Family(f"sparse-{name}", sizes, build(spectrum), True, cuts) for name, cuts, spectrum in LARGE]


def _turned(values: Array, options: Options) -> Array:
    """With the hard part at the end that the solver is asked for."""
    return np.asarray(1.1 * values[0] - values) if options.which == "smallest" else values


def _with_singular_values(shape: Shape, values: Array, draw: Draw, options: Options) -> Any:
    if options.input == "dense":
        return draw.with_singular_values(shape, values)
    middle = scipy_module("sparse").diags_array(values, shape=shape)
    return (_sparse_rotation(shape[0], draw) @ middle @ adjoint(_sparse_rotation(shape[1], draw))).tocsr()


def _sparse_rotation(n: int, draw: Draw) -> Any:
    """An orthogonal matrix of even order with four entries a row: two rounds of plane rotations of random pairs."""
    sparse = scipy_module("sparse")
    turns = sparse.csr_array(sparse.kron(sparse.eye_array(n // 2), [[0.6, -0.8], [0.8, 0.6]]))
    return turns[draw.random.permutation(n)] @ turns[draw.random.permutation(n)]


def _sparse_grid(n: int, _: Draw) -> Problem:
    sparse, side = scipy_module("sparse"), round(n**0.5)
    line, values = sparse.csr_array(symmetric.second_difference(side)), np.arange(1, side + 1) * np.pi / (side + 1)
    spectrum = np.add.outer(*[2 - 2 * np.cos(values)] * 2)
    return Problem(sparse.csr_array(sparse.kronsum(line, line)), spectrum=np.sort(spectrum, axis=None)[::-1])


def _late_direction(shape: Shape, draw: Draw) -> Array:
    """The first rows vary most along one axis, and the table as a whole along another."""
    is_early = np.arange(shape[0])[:, None] < shape[0] // 5
    return np.asarray(
        draw.normal(*shape) * np.where(is_early, np.r_[0.1, np.full(shape[1] - 1, 1.5)], np.eye(shape[1])[0] + 0.05)
    )
