"""Families of matrices, and the seeded randomness that they are built from."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from symcheck.solvers.problems import STARTS, Problem
from symcheck.solvers.scaling import Array, adjoint

Shape = tuple[int, int]


class Draw:
    """One case's random numbers.

    They come from NumPy's frozen `RandomState` stream, keyed by the case's name, and no BLAS product touches them. So
    neither a new case, nor a new NumPy, nor another BLAS changes the matrices that a baseline was recorded on.
    """

    def __init__(self, name: str, seed: int, dtype: str, random: np.random.RandomState) -> None:
        self._key: list[int] | None = [seed, zlib.crc32(name.encode())]
        self._random, self._is_complex = random, dtype.startswith("complex")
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

    def complex_normal(self, *shape: int) -> Array:
        return np.asarray(self.normal(*shape) + 1j * self.normal(*shape))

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
        return similar(matrix, self.mirrors(len(matrix)))

    def with_singular_values(self, shape: Shape, values: Any) -> Array:
        matrix = np.zeros(shape)
        np.fill_diagonal(matrix, values)
        return self.rotated(self.rotated(matrix).T).T

    def rotated(self, matrix: Array) -> Array:
        for vector in self.mirrors(len(matrix)):
            matrix = reflected(matrix, vector)
        return matrix

    def mirrors(self, n: int) -> Array:
        """The reflections that make a random orthogonal matrix, or a unitary one for a complex solver."""
        return (self.complex_normal if self._is_complex else self.normal)(min(n, 16), n)


Builder = Callable[[Any, Draw], Any]  # takes an order n or a shape, and gives a matrix or a `Problem`


class Family(NamedTuple):
    """`build(size, draw)` makes the case `name-SIZE`."""

    name: str
    sizes: Sequence[Any]
    build: Builder
    optional: bool = False
    cuts: Sequence[int] = ()  # the values of k for a truncated solver, where they matter
    starts: int = STARTS

    def problem(self, size: Any, draw: Draw) -> Problem:
        built = self.build(size, draw)
        return built if isinstance(built, Problem) else Problem(np.asarray(built) * 1.0)

    def changed(self, change: Callable[[Problem, Draw], Problem]) -> "Family":
        return self._replace(build=lambda size, draw: change(self.problem(size, draw), draw))


def constant(name: str, rows: Any) -> Family:
    return Family(name, [len(rows)], lambda n, _: rows)


def enlarged(families: Sequence[Family], names: Sequence[str], sizes: Sequence[Any]) -> list[Family]:
    """The named families at other sizes, where a solver may take another path; a slow solver is spared them."""
    builders = {family.name: family.build for family in families}
    return [Family(name, sizes, builders[name], optional=True) for name in names]


def reflected(matrix: Array, vector: Array) -> Array:
    column, squared_length = vector[:, None], (vector.conj() * vector).real.sum()
    return np.asarray(matrix - column * (column.conj() * matrix).sum(axis=0) * (2 / squared_length))


def similar(matrix: Array, mirrors: Array) -> Array:
    """Q M Q' if there is an even number of mirrors, or if M is Hermitian; else Q M' Q'."""
    for vector in mirrors:
        matrix = reflected(adjoint(reflected(matrix, vector)), vector)
    return matrix


def mirrored(matrix: Array) -> Array:
    """The Hermitian matrix with this lower triangle."""
    below = np.tril(matrix, -1)
    return np.asarray(below + np.diag(np.diag(matrix).real) + adjoint(below))


def tridiagonal(diagonal: Any, beside: Any) -> Array:
    return mirrored(np.diag(np.asarray(diagonal, float)) + np.diag(beside * np.ones(len(diagonal) - 1), -1))


def geometric(n: int, last: float) -> Array:
    return np.array([last ** (i / max(n - 1, 1)) for i in range(n)])


def scaled(family: Family, exponents: Sequence[int]) -> list[Family]:
    """The family times each power of ten."""

    def times(factor: float) -> Builder:
        return lambda size, draw: family.problem(size, draw).A * factor

    return [Family(f"{family.name}-times-1e{k}", family.sizes, times(float(f"1e{k}"))) for k in exponents]


def scale_exponents(is_double: bool) -> list[int]:
    """From mild scales to those whose squares, and then whose small parts, leave the range of the floats."""
    sizes = [4, 8, 12, 16, 20, 25, 40, 80, 150, 170, 250, 300] if is_double else [2, 4, 8, 12, 17, 24, 30]
    return [sign * k for k in sizes for sign in (-1, 1)]
