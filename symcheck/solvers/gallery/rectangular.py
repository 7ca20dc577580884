"""General matrices for the SVD, and data for PCA with one observation in each row."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from symcheck.solvers.gallery.families import Builder, Draw, Family, Shape, enlarged, geometric, scale_exponents, scaled
from symcheck.solvers.gallery.symmetric import CLASSICS
from symcheck.solvers.scaling import Array

SMALL_SHAPES = [(rows, columns) for rows in range(1, 7) for columns in range(1, 7)]
LARGE_SHAPES = [(17, 16), (32, 32), (33, 33), (20, 34), (65, 40), (65, 65), (33, 65), (129, 129), (9, 129), (257, 5)]
# Square, tall, wide, and tall enough for the libraries that switch method at ten rows a column.
USUAL = [(2, 2), (5, 3), (3, 5), (8, 8), (45, 4), (7, 18)]
PAIR = [(6, 3), (3, 4)]
HARD_WHEN_LARGE = ["condition-1e9", "rank-half", "repeated", "zero-column", "graded-columns"]


def svd_families(is_double: bool) -> list[Family]:
    exponents = scale_exponents(is_double)
    square = [(n, n) for n in (2, 3, 8, 20)]
    usual = [
        Family("random", [*SMALL_SHAPES, *LARGE_SHAPES, (1, 40), (40, 1)], _random),
        *EITHER,
        *CLASSICS,
        Family("kahan", [(5, 5), (20, 20), (50, 50)], _kahan),
        Family("lauchli", [(3, 2), (11, 10)], _lauchli),
        Family("jordan", square, lambda shape, _: np.eye(shape[0], k=1)),
        Family("bidiagonal", square, lambda shape, draw: np.triu(np.tril(draw.normal(*shape), 1))),
        Family("bidiagonal-ones", square, lambda shape, _: np.eye(*shape) + np.eye(shape[0], k=1)),
        Family("triangular", square, lambda shape, draw: np.tril(draw.normal(*shape))),
        Family("skew", square, _skew),
        Family("cyclic-shift", square, lambda shape, _: np.roll(np.eye(*shape), 1, 0)),
        Family("negative-identity", [(1, 1), *USUAL], lambda shape, _: -np.eye(*shape)),
        *scaled(Family("random", PAIR, _random), exponents),
        *scaled(Family("random", [(1, 1), (34, 33)], _random), exponents[-2:]),
        *_closed_form_families(exponents),
    ]
    large = enlarged(usual, HARD_WHEN_LARGE, [(66, 66), (130, 130), (320, 3), (3, 320), (34, 70)])
    return [*usual, *large, *enlarged(usual, ["random", "condition-1e9"], [(300, 257), (1025, 8)])]


def _closed_form_families(exponents: list[int]) -> list[Family]:
    """Graphics and mechanics have formulas of their own for 2 x 2 and 3 x 3, and these are their special cases."""
    both = [(2, 2), (3, 3)]
    identity = Family("identity", both, lambda shape, _: np.eye(*shape))
    diagonals = {"rising": [1, 2, 3], "signed": [1, -3, 2], "singular": [0, 2, 1], "tied": [2, -2, 1]}
    return [
        *(family._replace(sizes=[(3, 3)]) for family in EITHER if family.sizes in (USUAL, PAIR)),
        *(family._replace(sizes=[(2, 2)]) for family in EITHER if family.sizes == PAIR),
        *(Family(f"diagonal-{name}", both, _diagonal(values)) for name, values in diagonals.items()),
        Family("reflection", both, lambda shape, _: np.eye(*shape)[::-1]),
        Family("negative-identity", [(3, 3)], lambda shape, _: -np.eye(*shape)),
        *(Family(f"condition-1e{k}", [(3, 3)], _condition(10.0**k)) for k in (3, 6, 9, 12)),
        Family("repeated", [(3, 3)], _spectrum(lambda _: [2, 2, 1])),
        Family("repeated-smallest", [(3, 3)], _spectrum(lambda _: [2, 1, 1])),
        Family("rank-two", [(3, 3)], _spectrum(lambda _: [2, 1, 0])),
        *scaled(identity, [*exponents[2:4], *exponents[-2:]]),
        *scaled(Family("random", both, _random), exponents),
    ]


def pca_families(is_double: bool) -> list[Family]:
    from symcheck.tables import read_exact

    def table(name: str) -> Builder:
        return lambda shape, _: np.array(read_exact(name, Path()).rows, float)

    # Variances are squares, and must themselves be floats.
    largest, offsets = (140, (2, 4, 6, 9, 12)) if is_double else (15, (1, 2, 3, 4))
    exponents = [k for k in scale_exponents(is_double) if abs(k) < largest] + [-largest, largest]
    many_rows = [(100, 10), (513, 7), (1025, 2), (1025, 3)]
    usual = [
        Family("random", [*SMALL_SHAPES, *LARGE_SHAPES, (30, 1), *many_rows], _random),
        *EITHER,
        *(Family(name, [(898, 2)], table(name)) for name in ("galton", "galton-children")),
        Family("centred", USUAL, lambda shape, draw: _centred(draw.normal(*shape))),
        Family("correlated", USUAL, lambda shape, draw: draw.normal(shape[0], 1) + 0.1 * draw.normal(*shape)),
        Family("drifting", [(40, 3), (300, 4), (1030, 2)], lambda shape, draw: _ramp(shape) + draw.normal(*shape)),
        Family("outlier", USUAL, lambda shape, draw: _with_row(draw.normal(*shape), -1, 1e6)),
        Family("binary", USUAL, lambda shape, draw: draw.normal(*shape) > 0),
        Family("constant", [(2, 1), *USUAL], lambda shape, _: np.full(shape, 0.1)),
        Family("constant-column", USUAL, lambda shape, draw: _with_row(draw.normal(*shape).T, 0, 7.3).T),
        Family("equal-variances", [(4, 2), (6, 3), (50, 5)], _star),
        *(Family(f"offset-1e{k}", [*USUAL, (200, 3)], _offset(10.0**k)) for k in offsets),
        *(Family(f"offset-1e{k}-ramp", [(10, 1), (30, 2)], _offset_ramp(10.0**k)) for k in offsets),
        Family("offset-column", USUAL, lambda shape, draw: draw.normal(*shape) + _with_column(shape, draw.ulp**-0.5)),
        Family("offset-slight", PAIR, lambda shape, draw: _centred(draw.normal(*shape)) + 1e-4),
        *scaled(Family("random", [*PAIR, (40, 2)], _random), exponents),
    ]
    hard = [*HARD_WHEN_LARGE, "constant-column", f"offset-1e{offsets[3]}"]
    large = enlarged(usual, hard, [(140, 66), (34, 70), (3, 110), (1100, 4)])
    large += enlarged(usual, ["random", hard[-1]], [(600, 60), (5001, 2)])
    return [*usual, *large, Family("long", [(200_003, 3)], _long, optional=True, cuts=[2])]


def _random(shape: Shape, draw: Draw) -> Array:
    return draw.normal(*shape)


def _centred(data: Array) -> Array:
    return np.asarray(data - data.mean(axis=0))


def _ramp(shape: Shape) -> Array:
    return np.arange(shape[0])[:, None] * np.arange(1.0, shape[1] + 1)


def _long(shape: Shape, draw: Draw) -> Array:
    """Its rows drift, and the last is an outlier, so that no sample of them and no mean of blocks will do."""
    return _with_row(draw.normal(*shape) + _ramp(shape) / shape[0] + 10, -1, 100)


def _diagonal(values: list[int]) -> Builder:
    return lambda shape, _: np.diag(values[: shape[0]])


def _offset(mean: float) -> Builder:
    return lambda shape, draw: draw.normal(*shape) + mean * draw.signs(shape[1])


def _offset_ramp(mean: float) -> Builder:
    return lambda shape, _: _ramp(shape) + mean


def _with_row(matrix: Array, index: int, row: Any) -> Array:
    matrix[index] = row
    return matrix


def _with_column(shape: Shape, value: float) -> Array:
    return _with_row(np.zeros(shape).T, -1, value).T


def _star(shape: Shape, _: Draw) -> Array:
    return np.resize(np.r_[np.eye(shape[1]), -np.eye(shape[1])], shape)


def _kahan(shape: Shape, _: Draw) -> Array:
    rows = np.array([[math.sin(1.2) ** i] for i in range(shape[0])])
    return np.asarray(rows * (np.eye(*shape) - math.cos(1.2) * np.triu(np.ones(shape), 1)))


def _lauchli(shape: Shape, draw: Draw) -> Array:
    return _with_row(np.eye(*shape, -1) * math.sqrt(draw.ulp) / 2, 0, 1)


def _skew(shape: Shape, draw: Draw) -> Array:
    matrix = draw.normal(*shape)
    return matrix - matrix.T


def _spectrum(values: Callable[[int], Any]) -> Builder:
    return lambda shape, draw: draw.with_singular_values(shape, values(min(shape)))


def _condition(number: float) -> Builder:
    return _spectrum(lambda k: geometric(k, 1 / number))


def _cluster(width: float) -> Builder:
    return _spectrum(lambda k: 1 + width * np.arange(k))


def _nearly_diagonal(size: float) -> Builder:
    return lambda shape, draw: np.eye(*shape) * draw.normal(shape[1]) + size * draw.normal(*shape)


def _graded_columns(shape: Shape, draw: Draw) -> Array:
    return np.asarray(draw.normal(*shape) * draw.random.permutation(geometric(shape[1], draw.ulp)))


def _repeated_row(shape: Shape, draw: Draw) -> Array:
    matrix = draw.normal(*shape)
    return _with_row(matrix, -1, matrix[0])


def _transposed(build: Builder) -> Builder:
    return lambda shape, draw: build((shape[1], shape[0]), draw).T


EITHER = [
    Family("zero", [(1, 1), (2, 1), *USUAL], lambda shape, _: np.zeros(shape)),
    Family("identity", USUAL, lambda shape, _: np.eye(*shape)),
    Family("ones", USUAL, lambda shape, _: np.ones(shape)),
    Family("integer", USUAL, lambda shape, draw: draw.integers(*shape)),
    Family("negative-entries", USUAL, lambda shape, draw: draw.uniform(*shape) - 1),
    Family("sparse", USUAL, lambda shape, draw: draw.normal(*shape) * (draw.uniform(*shape) > 0.4)),
    Family("indicator", [(60, 12), (24, 40)], lambda shape, draw: draw.uniform(*shape) > 0.9),
    Family("diagonal", USUAL, _nearly_diagonal(0)),
    Family("rank-one", USUAL, lambda shape, draw: draw.normal(shape[0], 1) * draw.normal(shape[1])),
    Family("rank-half", [*USUAL, (40, 33)], _spectrum(lambda k: np.maximum(np.linspace(1, -1, k), 0))),
    Family("orthonormal", USUAL, _cluster(0)),
    Family("repeated", [*USUAL, (35, 33)], _spectrum(lambda k: np.resize([2, 2, 1], k))),
    Family("zero-row", USUAL, lambda shape, draw: _with_row(draw.normal(*shape), 0, 0)),
    Family("zero-column", USUAL, lambda shape, draw: _with_row(draw.normal(*shape).T, 0, 0).T),
    Family("repeated-row", USUAL, _repeated_row),
    Family("repeated-column", USUAL, _transposed(_repeated_row)),
    Family("graded-columns", USUAL, _graded_columns),
    Family("graded-rows", USUAL, _transposed(_graded_columns)),
    Family("vandermonde", [(4, 4), (12, 6), (30, 12)], lambda shape, _: np.vander(geometric(shape[0], 0.1), shape[1])),
    *(Family(f"condition-1e{k}", [*USUAL, (70, 34)], _condition(10.0**k)) for k in (3, 6, 9, 12, 16)),
    *(Family(f"cluster-1e-{k}", PAIR, _cluster(10.0**-k)) for k in (3, 6, 9, 12)),
    *(Family(f"nearly-diagonal-1e-{k}", PAIR, _nearly_diagonal(10.0**-k)) for k in (4, 6, 8, 10)),
]
