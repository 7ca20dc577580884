"""Families of matrices, and the seeded randomness that they are built from."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from symcheck.solvers.scaling import Array

Shape = tuple[int, int]


class Draw:
    """One case's random numbers.

    They come from NumPy's frozen `RandomState` stream, keyed by the case's name, and no BLAS product touches them. So
    neither a new case, nor a new NumPy, nor another BLAS changes the matrices that a baseline was recorded on.
    """

    def __init__(self, name: str, seed: int, dtype: str, random: np.random.RandomState) -> None:
        self._key: list[int] | None = [seed, zlib.crc32(name.encode())]
        self._random = random
        limits = np.finfo(dtype)
        self.ulp, self.tiny, self.huge = float(limits.eps), float(limits.tiny), float(limits.max)

    @property
    def random(self) -> np.random.RandomState:
        if self._key:
            self._random.seed(self._key)
            self._key = None
        return self._random

    def normal(self, *shape: int) -> Array:
        return self.random.standard_normal(shape)

    def uniform(self, *shape: int) -> Array:
        return self.random.uniform(-1, 1, shape)

    def integers(self, *shape: int) -> Array:
        return self.random.randint(-4, 5, shape).astype(float)

    def signs(self, n: int) -> Array:
        return np.where(self.uniform(n) < 0, -1.0, 1.0)

    def symmetric(self, n: int) -> Array:
        return mirrored(self.uniform(n, n))

    def definite(self, n: int) -> Array:
        return self.with_eigenvalues(np.linspace(2, 0.5, n))

    def with_eigenvalues(self, values: Any) -> Array:
        return mirrored(self.similar(np.diag(np.asarray(values, float))))

    def similar(self, matrix: Array) -> Array:
        for vector in self._mirrors(len(matrix)):
            matrix = reflected(reflected(matrix, vector).T, vector)
        return matrix

    def with_singular_values(self, shape: Shape, values: Any) -> Array:
        matrix = np.zeros(shape)
        np.fill_diagonal(matrix, values)
        return self.rotated(self.rotated(matrix).T).T

    def rotated(self, matrix: Array) -> Array:
        for vector in self._mirrors(len(matrix)):
            matrix = reflected(matrix, vector)
        return matrix

    def _mirrors(self, n: int) -> Array:
        return self.normal(min(n, 16), n)


class Family(NamedTuple):
    """`build(size, draw)` makes the case `name-SIZE`; a size is an order n or a shape."""

    name: str
    sizes: Sequence[Any]
    build: Callable[[Any, Draw], Any]
    optional: bool = False


def enlarged(families: Sequence[Family], names: Sequence[str], sizes: Sequence[Any]) -> list[Family]:
    """The named families at other sizes, where a solver may take another path; a slow solver is spared them."""
    builders = {family.name: family.build for family in families}
    return [Family(name, sizes, builders[name], optional=True) for name in names]


def reflected(matrix: Array, vector: Array) -> Array:
    column = vector[:, None]
    return np.asarray(matrix - column * (column * matrix).sum(axis=0) * (2 / (vector * vector).sum()))


def mirrored(matrix: Array) -> Array:
    return np.asarray(np.tril(matrix) + np.tril(matrix, -1).T)


def tridiagonal(diagonal: Any, beside: Any) -> Array:
    return mirrored(np.diag(np.asarray(diagonal, float)) + np.diag(beside * np.ones(len(diagonal) - 1), -1))


def geometric(n: int, last: float) -> Array:
    return np.array([last ** (i / max(n - 1, 1)) for i in range(n)])


def scaled(family: Family, exponents: Sequence[int]) -> list[Family]:
    """The family times each power of ten."""

    def times(factor: float) -> Callable[[Any, Draw], Any]:
        return lambda size, draw: np.asarray(family.build(size, draw)) * factor

    return [Family(f"{family.name}-times-1e{k}", family.sizes, times(float(f"1e{k}"))) for k in exponents]


def scale_exponents(dtype: str) -> list[int]:
    """From mild scales to those whose squares, and then whose small parts, leave the range of the floats."""
    sizes = [4, 8, 12, 16, 20, 25, 40, 80, 150, 170, 250, 300] if dtype == "float64" else [2, 4, 8, 12, 17, 24, 30]
    return [sign * k for k in sizes for sign in (-1, 1)]
