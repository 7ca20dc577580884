"""Square matrices that need not be symmetric, normal, or even diagonalisable."""

import itertools
import math

import numpy as np

from symcheck.solvers.gallery.families import (
    Builder,
    Draw,
    Family,
    constant,
    enlarged,
    geometric,
    scale_exponents,
    scaled,
)
from symcheck.solvers.gallery.symmetric import CLASSICS, EVERY_SIZE, SPECTRA, blocks, from_spectrum, shuffled
from symcheck.solvers.scaling import Array

FEW = [2, 3, 4, 7, 16]


def families(is_double: bool) -> list[Family]:
    exponents = scale_exponents(is_double)
    spreads = (1, 2, 4, 6) if is_double else (1, 2)
    usual = [
        Family("general", EVERY_SIZE, _random),
        *CLASSICS,
        *(Family(name, sizes[:2], from_spectrum(values)) for name, sizes, values in SPECTRA),
        *STRUCTURES,
        *(Family(f"{family.name}-rotated", [2, 3, 4, 8], _rotated(family.build)) for family in DEFECTIVE),
        *DEFECTIVE,
        *(Family(f"unbalanced-1e{k}", [2, 3, 8], _unbalanced(10.0**k)) for k in spreads),
        *(Family(f"graded-rows-1e{k}", [3, 8], _graded(10.0**-k, (-1, 1))) for k in spreads),
        *(Family(f"graded-columns-1e{k}", [3, 8], _graded(10.0**-k, (1, -1))) for k in spreads),
        *(family for k in (3, 6, 8, 9, 10, 12) for family in _nearly(k)),
        *(
            constant("signs-" + "".join("0pm"[entry] for entry in entries), np.reshape(entries, (2, 2)))
            for entries in itertools.product((0, 1, -1), repeat=4)
        ),
        *scaled(Family("general", [2, 5], _random), exponents),
        *scaled(Family("spirals", [2], _spirals), exponents),
        *scaled(Family("general", [1, 33], _random), exponents[-2:]),
    ]
    large = enlarged(usual, ["cyclic-shift", "grcar", "orthogonal", "stochastic", "repeated-spirals", "hidden"], [80])
    return [*usual, *large, *enlarged(usual, ["general"], [257])]


def _random(n: int, draw: Draw) -> Array:
    return draw.normal(n, n)


def _rotated(build: Builder) -> Builder:
    return lambda n, draw: draw.similar(np.asarray(build(n, draw), float))


def _unbalanced(spread: float) -> Builder:
    return lambda n, draw: draw.normal(n, n) * geometric(n, spread) / geometric(n, spread)[:, None]


def _graded(least: float, shape: tuple[int, int]) -> Builder:
    return lambda n, draw: draw.normal(n, n) * geometric(n, least).reshape(shape)


def _turns(centres: Array, speeds: Array) -> Array:
    """Blocks of order 2, with the eigenvalues centre ± i speed."""
    return np.asarray(np.kron(np.diag(centres), np.eye(2)) + np.kron(np.diag(speeds), [[0, -1], [1, 0]]))


def _spirals(n: int, draw: Draw) -> Array:
    return _turns(draw.normal(n // 2), draw.normal(n // 2))


def _companion(coefficients: Array) -> Array:
    return np.asarray(np.r_[-coefficients[None], np.eye(len(coefficients) - 1, len(coefficients))])


def _frank(n: int, _: Draw) -> Array:
    return np.asarray(np.triu(n - np.indices((n, n)).max(axis=0), -1))


def _stochastic(n: int, draw: Draw) -> Array:
    weights = draw.uniform(n, n) + 1
    return np.asarray(weights / weights.sum(axis=1)[:, None])


def _toeplitz(bands: dict[int, float]) -> Builder:
    return lambda n, _: sum(value * np.eye(n, k=offset) for offset, value in bands.items())


def _coupled_swaps(coupling: float) -> Builder:
    """The shifts of the QR algorithm barely move these."""
    return lambda n, _: [[0, 1, 0, 0], [1, 0, coupling, 0], [0, -coupling, 0, 1], [0, 0, 1, 0]]


def _block_triangular(n: int, draw: Draw) -> Array:
    matrix = draw.normal(n, n)
    matrix[n // 2 :, : n // 2] = 0
    return matrix


def _nearly(digits: int) -> list[Family]:
    """Each is so far from a special case that a solver may take a short cut for."""
    size = 10.0**-digits
    builders: dict[str, Builder] = {
        "symmetric": lambda n, draw: draw.symmetric(n) + size * draw.normal(n, n),
        "identity": lambda n, draw: np.eye(n) + size * draw.normal(n, n),
        "triangular": lambda n, draw: np.triu(draw.normal(n, n)) + size * draw.normal(n, n),
        "hessenberg": lambda n, draw: np.triu(draw.normal(n, n), -1) + size * draw.normal(n, n),
        "real-values": _rotated(lambda n, draw: _turns(1 + np.arange(n // 2), np.full(n // 2, size))),
        "defective": lambda n, draw: np.eye(n) + np.eye(n, k=1) + size * draw.normal(n, n),
        "repeated": lambda n, draw: np.diag(1 + size * np.arange(n)) + np.triu(draw.normal(n, n), 1),
    }
    return [Family(f"nearly-{name}-1e-{digits}", [2, 4], build) for name, build in builders.items()]


DEFECTIVE = [
    Family("jordan", [2, 3, 4, 8, 16, 40], _toeplitz({0: 2, 1: 1})),
    Family("jordan-lower", [2, 3, 8], _toeplitz({0: -1, -1: 1})),
    Family("nilpotent", [2, 3, 4, 8, 16], _toeplitz({1: 1})),
    Family("jordan-pairs", [4, 9], lambda n, _: np.eye(n) + np.diag((np.arange(n - 1) + 1) % 2, 1)),
    Family("jordan-and-simple", [3, 6], lambda n, _: blocks(np.eye(n - 1) + np.eye(n - 1, k=1), np.array([[3.0]]))),
    Family("unit-triangular", [3, 8], lambda n, draw: np.eye(n) + np.triu(draw.integers(n, n), 1)),
]

STRUCTURES = [
    Family("zero", [1, *FEW], lambda n, _: np.zeros((n, n))),
    Family("identity", [1, *FEW], lambda n, _: np.eye(n)),
    Family("diagonal", FEW, lambda n, draw: np.diag(draw.normal(n))),
    Family("diagonal-repeated", [3, 4, 9], lambda n, _: np.diag(np.resize([2, -1], n))),
    Family("integer", [3, 4, 5, 6, 8], lambda n, draw: draw.integers(n, n)),
    Family("sparse", [4, 7, 22], lambda n, draw: draw.normal(n, n) * (draw.uniform(n, n) > 1 - 5 / n)),
    Family("upper-triangular", FEW, lambda n, draw: np.triu(draw.normal(n, n))),
    Family("lower-triangular", FEW, lambda n, draw: np.tril(draw.normal(n, n))),
    Family("hidden", FEW, lambda n, draw: shuffled(np.triu(draw.normal(n, n)), draw)),
    Family("block-triangular", [3, 6, 12], _block_triangular),
    Family("hessenberg", [3, 7, 16], lambda n, draw: np.triu(draw.normal(n, n), -1)),
    Family("zero-diagonal", [3, 4, 9], lambda n, draw: draw.normal(n, n) * (1 - np.eye(n))),
    Family("outer-product", FEW, lambda n, draw: draw.normal(n, 1) * draw.normal(n)),
    Family("skew", FEW, lambda n, draw: (matrix := draw.normal(n, n)) - matrix.T),
    Family("orthogonal", FEW, lambda n, draw: draw.rotated(np.eye(n))),
    Family("stochastic", FEW, _stochastic),
    Family("cyclic-shift", [3, 4, 5, 6, 8, 17], lambda n, _: np.roll(np.eye(n), 1, 0)),
    Family("cyclic-shift-back", [3, 4, 7], lambda n, _: np.roll(np.eye(n), -1, 0)),
    Family("permutation", [5, 9], lambda n, draw: draw.random.permutation(np.eye(n))),
    Family("spirals", [2, 4, 10], _spirals),
    Family("spirals-rotated", [4, 10], _rotated(_spirals)),
    Family("repeated-spirals", [4, 8], _rotated(lambda n, _: _turns(np.ones(n // 2), np.full(n // 2, 2)))),
    Family("defective-spirals", [4, 6], lambda n, _: _turns(np.ones(n // 2), np.ones(n // 2)) + np.eye(n, k=2)),
    Family("companion", [3, 6, 12], lambda n, draw: _companion(draw.normal(n))),
    Family("companion-wilkinson", [3, 6], lambda n, _: _companion(np.poly(np.arange(1, n + 1))[1:])),
    Family("companion-multiple", [3, 5], lambda n, _: _companion(np.array([math.comb(n, i + 1) for i in range(n)]))),
    Family("frank", [4, 8, 12, 20], _frank),
    Family("grcar", [5, 12, 32], _toeplitz({-1: -1, 0: 1, 1: 1, 2: 1, 3: 1})),
    Family("convection", [4, 12, 40], _toeplitz({-1: -1.8, 0: 2, 1: -0.2})),
    Family("kac", [4, 9, 20], lambda n, _: np.diag(np.arange(1, n), 1) + np.diag(np.arange(n - 1, 0, -1), -1)),
    Family("shifted-1e6", [2, 3, 8], lambda n, draw: 1e6 * np.eye(n) + draw.normal(n, n)),
    *(Family(f"coupled-swaps-1e-{k}", [4], _coupled_swaps(10.0**-k)) for k in (2, 5)),
]
