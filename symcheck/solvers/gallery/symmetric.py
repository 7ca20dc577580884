"""Symmetric matrices."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from symcheck.solvers.gallery.families import (
    Builder,
    Draw,
    Family,
    constant,
    enlarged,
    geometric,
    mirrored,
    scale_exponents,
    scaled,
    similar,
    tridiagonal,
)
from symcheck.solvers.scaling import Array

# Most sizes up to 17, then both sides of the powers of two at which blocked and recursive code takes over.
EVERY_SIZE = [*range(1, 14), 15, 16, 17, 24, 26, 31, 32, 33, 40, 48, 51, 64, 65, 100, 101, 128, 129]
HARD_WHEN_LARGE = [
    "repeated", "singular", "plus-minus", "negative-dominant", "close-pair-1e-6", "cluster-1e-9",
    "lapack09-geometric", "reducible", "wilkinson", "nearly-tridiagonal-1e-8", "lapack14-random-huge",
    "lapack15-random-tiny", "lapack01-zero",
]  # fmt: skip


def families(is_double: bool) -> list[Family]:
    exponents = scale_exponents(is_double)
    usual = [
        Family("random", EVERY_SIZE, lambda n, draw: draw.symmetric(n)),
        Family("definite", [1, 2, 3, 4, 7, 16, 33, 65, 129], lambda n, draw: draw.definite(n)),
        *_lapack_types(),
        *CLASSICS,
        *(Family(name, sizes, from_spectrum(values)) for name, sizes, values in SPECTRA),
        *STRUCTURES,
        *_small_patterns(),
        *scaled(Family("random", [5], lambda n, draw: draw.symmetric(n)), exponents),
        *scaled(Family("definite", [2], lambda n, draw: draw.definite(n)), exponents),
        *scaled(Family("second-difference", [12], lambda n, _: second_difference(n)), exponents[2::4]),
        *scaled(Family("second-difference", [50], lambda n, _: second_difference(n)), exponents[10:12]),
        *scaled(Family("negative", [1], lambda n, _: [[-3.0]]), [0, *exponents[-2:]]),
        *scaled(Family("random", [33], lambda n, draw: draw.symmetric(n)), [*exponents[8:10], *exponents[-2:]]),
    ]
    large = enlarged(usual, HARD_WHEN_LARGE, [37, 130])
    return [*usual, *large, *enlarged(usual, ["random", "repeated"], [257]), *enlarged(usual, ["random"], [513])]


def _lapack_types() -> Iterator[Family]:
    """The 21 matrix types of LAPACK's test of its symmetric eigensolvers, dchkst, in its order."""

    def even(n: int, draw: Draw) -> Array:
        return np.linspace(1, draw.ulp, n)

    def graded(n: int, draw: Draw) -> Array:
        return geometric(n, draw.ulp)

    def clustered(n: int, draw: Draw) -> Array:
        return np.array([1] + [draw.ulp] * (n - 1))

    def diagonal(values: Builder) -> Builder:
        return lambda n, draw: np.diag(values(n, draw) * draw.signs(n))

    def rotated(values: Builder) -> Builder:
        return lambda n, draw: draw.with_eigenvalues(values(n, draw) * draw.signs(n))

    def extremes(name: str, build: Builder) -> list[tuple[str, Builder]]:
        return [
            (f"{name}-huge", lambda n, draw: build(n, draw) * math.sqrt(draw.huge)),
            (f"{name}-tiny", lambda n, draw: build(n, draw) * math.sqrt(draw.tiny)),
        ]

    def dominant_tridiagonal(n: int, draw: Draw) -> Array:
        values = graded(n, draw)
        return tridiagonal(values, 0.5 * draw.uniform(n - 1) * np.sqrt(values[1:] * values[:-1]))

    types = [
        ("zero", lambda n, _: np.zeros((n, n))),
        ("identity", lambda n, _: np.eye(n)),
        ("diagonal-even", diagonal(even)),
        ("diagonal-geometric", diagonal(graded)),
        ("diagonal-clustered", diagonal(clustered)),
        *extremes("diagonal", diagonal(graded)),
        ("even", rotated(even)),
        ("geometric", rotated(graded)),
        ("clustered", rotated(clustered)),
        *extremes("even", rotated(even)),
        ("random", lambda n, draw: draw.symmetric(n)),
        *extremes("random", lambda n, draw: draw.symmetric(n)),
        ("positive-even", from_spectrum(even)),
        ("positive-geometric", from_spectrum(graded)),
        ("positive-clustered", from_spectrum(clustered)),
        *extremes("positive", from_spectrum(even)),
        ("tridiagonal", dominant_tridiagonal),
    ]
    for number, (name, build) in enumerate(types, 1):
        yield Family(f"lapack{number:02}-{name}", [1] * (number < 3) + [2, 3, 5, 10, 20], build)


def from_spectrum(values: Builder) -> Builder:
    return lambda n, draw: draw.with_eigenvalues(values(n, draw))


def _entries(formula: Callable[[Array, Array, int], Any]) -> Builder:
    """The matrix with entries `formula(i, j, n)`, counting from 1."""

    def build(n: int, _: Draw) -> Any:
        rows, columns = np.indices((n, n)) + 1.0
        return formula(rows, columns, n)

    return build


hilbert = _entries(lambda i, j, n: 1 / (i + j - 1))


def second_difference(n: int) -> Array:
    return tridiagonal(np.full(n, 2), -1)


def wilkinson(n: int) -> Array:
    return tridiagonal(np.abs(np.arange(n) - (n - 1) / 2), 1)


def _glued_wilkinson(block: int, glue: float) -> Builder:
    return lambda n, _: tridiagonal(
        np.resize(np.diag(wilkinson(block)), n), np.where(np.arange(1, n) % block, 1.0, glue)
    )


def _hadamard(n: int) -> Array:
    return np.ones((1, 1)) if n == 1 else np.kron([[1, 1], [1, -1]], _hadamard(n // 2))


def laplacian(adjacency: Array) -> Array:
    return np.asarray(np.diag(adjacency.sum(axis=0)) - adjacency)


def cycle(n: int) -> Array:
    return np.asarray(np.roll(np.eye(n), 1, 0) + np.roll(np.eye(n), -1, 0))


def grid(n: int) -> Array:
    side = math.isqrt(n)
    return np.asarray(np.kron(second_difference(side), np.eye(side)) + np.kron(np.eye(side), second_difference(side)))


ROSSER = [
    [611, 196, -192, 407, -8, -52, -49, 29],
    [196, 899, 113, -192, -71, -43, -8, -44],
    [-192, 113, 899, 196, 61, 49, 8, 52],
    [407, -192, 196, 611, 8, 44, 59, -23],
    [-8, -71, 61, 8, 411, -599, 208, 208],
    [-52, -43, 49, 44, -599, 411, 208, 208],
    [-49, -8, 8, 59, 208, 208, 99, -911],
    [29, -44, 52, -23, 208, 208, -911, 99],
]

CLASSICS = [
    Family("wilkinson", [3, 7, 21, 41], lambda n, _: wilkinson(n)),
    Family("wilkinson-minus", [5, 21], lambda n, _: tridiagonal(np.arange(n) - (n - 1) / 2, 1)),
    Family("wilkinson-glued-1e-4", [42], _glued_wilkinson(21, 1e-4)),
    Family("wilkinson-glued-1e-8", [14, 35], _glued_wilkinson(7, 1e-8)),
    Family("wilkinson-glued-1e-14", [63], _glued_wilkinson(21, 1e-14)),
    Family("hilbert", [2, 4, 8, 13, 33], hilbert),
    Family("rosser", [8], lambda n, _: ROSSER),
    Family("hadamard", [4, 8, 16, 64], lambda n, _: _hadamard(n)),
    Family("pei", [2, 3, 4, 10, 33], lambda n, _: np.eye(n) + 1),
    Family("pei-nearly-singular", [5, 12], lambda n, _: np.eye(n) * 1e-6 + 1),
    Family("ones", [3, 4, 9, 33], lambda n, _: np.ones((n, n))),
    Family("second-difference", [2, 3, 4, 10, 50], lambda n, _: second_difference(n)),
    Family("second-difference-negated", [3, 10], lambda n, _: -second_difference(n)),
    Family("clement", [4, 9, 20], lambda n, _: tridiagonal(np.zeros(n), np.sqrt([k * (n - k) for k in range(1, n)]))),
    Family("lehmer", [3, 12], _entries(lambda i, j, n: np.minimum(i, j) / np.maximum(i, j))),
    Family("minij", [4, 25], _entries(lambda i, j, n: np.minimum(i, j))),
    Family("moler", [5, 16], _entries(lambda i, j, n: np.where(i == j, i, np.minimum(i, j) - 2))),
    Family("fiedler", [4, 15], _entries(lambda i, j, n: abs(i - j))),
    Family("kac-murdock-szego", [6, 30], _entries(lambda i, j, n: (-0.5) ** abs(i - j))),
    Family("ris", [6, 20], _entries(lambda i, j, n: 0.5 / (n - i - j + 1.5))),
    Family("pascal", [4, 12], lambda n, _: [[math.comb(i + j, i) for i in range(n)] for j in range(n)]),
    Family("exchange", [4, 5, 12], lambda n, _: np.eye(n)[::-1]),
    Family("path", [4, 7, 18], lambda n, _: tridiagonal(np.zeros(n), 1)),
    Family("cycle", [4, 5, 12], lambda n, _: cycle(n)),
    Family("cycle-laplacian", [3, 4, 9, 20], lambda n, _: laplacian(cycle(n))),
    Family("graph-laplacian", [6, 19], lambda n, draw: laplacian(1.0 * (draw.symmetric(n) > 0))),
    Family("grid-laplacian", [9, 36], lambda n, _: grid(n)),
]


def _close_pair(gap: float, sign: int) -> Builder:
    """The two eigenvalues of largest magnitude are 1 and ±(1 - gap), or their negatives."""
    return lambda n, draw: np.r_[1, sign * (1 - gap), draw.uniform(n - 2) / 2] * (1 if n % 2 else -1)


def _cluster(width: float) -> Builder:
    return lambda n, draw: np.r_[1 + width * np.arange(n - 1), 3]


SPECTRA: list[tuple[str, list[int], Builder]] = [
    ("repeated", [3, 4, 6, 12, 33, 65], lambda n, _: np.resize([1, 2], n)),
    ("repeated-largest", [3, 8], lambda n, draw: np.r_[2, 2, 1 + draw.uniform(n - 2) / 2]),
    ("repeated-negative", [4, 9], lambda n, _: np.resize([-3, -3, 1], n)),
    ("rounded-identity", [3, 10], lambda n, _: np.ones(n)),
    ("negative-definite", [2, 3, 9, 33], lambda n, _: -np.linspace(3, 1, n)),
    ("negative-dominant", [2, 3, 6, 17], lambda n, draw: np.r_[-3, 1 + draw.uniform(n - 1)]),
    ("plus-minus", [2, 3, 6, 20], lambda n, _: [(-1) ** k / (1 + k // 2) for k in range(n)]),
    ("rank-one", [2, 3, 10], lambda n, _: np.eye(n)[0]),
    ("singular", [3, 6, 14, 40], lambda n, draw: np.r_[np.zeros(n // 2), draw.normal(n - n // 2)]),
    ("semidefinite", [4, 11], lambda n, _: np.arange(n)),
    ("condition-1e6", [3, 8, 33], lambda n, _: geometric(n, 1e-6)),
    ("condition-1e12", [4, 13, 65], lambda n, _: geometric(n, 1e-12)),
    *((f"close-pair-1e-{k}", [3, 6], _close_pair(10.0**-k, 1)) for k in (1, 2, 4, 6, 8, 10, 12)),
    *((f"close-opposites-1e-{k}", [2, 5], _close_pair(10.0**-k, -1)) for k in (1, 3, 6, 8, 10)),
    *((f"cluster-1e-{k}", [4, 15], _cluster(10.0**-k)) for k in (3, 5, 7, 9, 11, 14)),
]


def _graded(n: int, draw: Draw, last: float) -> Array:
    grades = geometric(n, math.sqrt(max(last, draw.tiny**0.5)))
    return mirrored(draw.definite(n) * grades * grades[:, None])


def shuffled(matrix: Array, draw: Draw) -> Array:
    order = draw.random.permutation(len(matrix))
    return np.asarray(matrix[order][:, order])


def blocks(first: Array, second: Array) -> Array:
    corner = np.zeros((len(first), len(second)))
    return np.block([[first, corner], [corner.T, second]])


def _bipartite(n: int, draw: Draw) -> Array:
    return mirrored(np.kron([[0, 0], [1, 0]], draw.normal(n // 2, n // 2)))


def _arrowhead(n: int, draw: Draw) -> Array:
    matrix = np.diag(draw.normal(n))
    matrix[-1] = draw.normal(n)
    return mirrored(matrix)


def _nearly_diagonal(size: float) -> Builder:
    return lambda n, draw: np.diag(draw.random.permutation(n) + 1.0) + size * draw.symmetric(n)


def _nearly_tridiagonal(size: float) -> Builder:
    """A Householder vector of the wrong sign cancels here; the couplings take both signs."""
    return lambda n, draw: tridiagonal(4 + draw.uniform(n), np.resize([1, -1], n - 1)) + size * draw.symmetric(n)


def hidden_from(start: Callable[[int], Any]) -> Builder:
    """A matrix whose second eigenvector is `start(n)`, so that an iteration from there never leaves it."""

    def build(n: int, draw: Draw) -> Array:
        vector = np.asarray(start(n), float)
        vector[0] += math.sqrt((vector * vector).sum())
        inner = blocks(np.array([[2.0]]), draw.with_eigenvalues(np.r_[3, 1 + draw.uniform(n - 2) / 2]))
        return mirrored(similar(inner, vector[None]))

    return build


def _weak_link(n: int, draw: Draw) -> Array:
    """One coupling is so small that its square is zero."""
    return tridiagonal(np.arange(n) + 2, np.r_[draw.tiny**0.65, np.ones(n - 2)])


STRUCTURES = [
    Family("integer", [3, 4, 5, 6, 8], lambda n, draw: mirrored(draw.integers(n, n))),
    Family("positive-entries", [3, 14], lambda n, draw: draw.symmetric(n) + 1),
    Family("negative-entries", [3, 7], lambda n, draw: draw.symmetric(n) - 1),
    Family("zero-diagonal", [4, 11], lambda n, draw: draw.symmetric(n) * (1 - np.eye(n))),
    Family("unit-diagonal", [2, 3, 9], lambda n, draw: np.where(np.eye(n), 1, draw.symmetric(n) / n)),
    Family("sparse", [7, 22, 70], lambda n, draw: draw.symmetric(n) * (draw.symmetric(n) > 1 - 4 / n)),
    Family("banded", [6, 19], lambda n, draw: np.triu(np.tril(draw.symmetric(n), 2), -2)),
    Family("tridiagonal", [4, 27, 129], lambda n, draw: tridiagonal(draw.normal(n), draw.normal(n - 1))),
    Family("arrowhead", [4, 13], _arrowhead),
    Family("bipartite", [4, 10], _bipartite),
    Family("diagonal-unsorted", [3, 7], lambda n, _: np.diag(np.resize([2, 5, 1, 4], n))),
    Family("reducible", [3, 6, 18], lambda n, draw: blocks(draw.definite(n // 2), 3 * draw.definite(n - n // 2))),
    Family("reducible-shuffled", [4, 12], lambda n, draw: shuffled(np.kron(np.eye(2), draw.symmetric(n // 2)), draw)),
    Family("reducible-decoy", [5, 8], lambda n, _: blocks(np.array([[n - 2.0]]), np.ones((n - 1, n - 1)))),
    Family("zero-first-row", [3, 6], lambda n, draw: blocks(np.zeros((1, 1)), draw.symmetric(n - 1))),
    Family("zero-last-row", [3, 6], lambda n, draw: blocks(draw.symmetric(n - 1), np.zeros((1, 1)))),
    Family("weak-link", [2, 4], _weak_link),
    Family("shifted-1e4", [3, 8], lambda n, draw: 1e4 * np.eye(n) + draw.symmetric(n)),
    Family("shifted-1e6", [2, 3], lambda n, draw: 1e6 * np.eye(n) + draw.symmetric(n)),
    Family("shifted-1e8", [2, 8], lambda n, draw: 1e8 * np.eye(n) + draw.symmetric(n)),
    Family("graded-down", [2, 3, 10], lambda n, draw: _graded(n, draw, 1e-20)),
    Family("graded-up", [2, 3, 10, 33], lambda n, draw: _graded(n, draw, 1e-20)[::-1, ::-1]),
    Family("graded-shuffled", [4, 12], lambda n, draw: shuffled(_graded(n, draw, 1e-40), draw)),
    Family("hidden-from-ones", [3, 8], hidden_from(np.ones)),
    Family("hidden-from-ramp", [3, 8], hidden_from(lambda n: np.arange(n) + 1)),
    Family("hidden-from-alternating", [3, 8], hidden_from(lambda n: np.resize([1, -1], n))),
    *(Family(f"nearly-diagonal-1e-{k}", [2, 6], _nearly_diagonal(10.0**-k)) for k in (3, 5, 7, 9, 10, 11, 18)),
    *(Family(f"nearly-tridiagonal-1e-{k}", [4, 9], _nearly_tridiagonal(10.0**-k)) for k in (4, 6, 8, 10)),
]


def _small_patterns() -> Iterator[Family]:
    """Every 2 x 2, and every 3 x 3 with a zero diagonal, over 0 and ±1: exact ties and zeros in every position."""
    for entries in itertools.product((0, 1, -1), repeat=3):
        if any(entries):
            a, b, c = entries
            word = "".join("0pm"[entry] for entry in entries)
            yield constant(f"signs-{word}", [[a, b], [b, c]])
            yield constant(f"hollow-{word}", [[0, a, b], [a, 0, c], [b, c, 0]])
