"""What the certified references return. Numbers become mpmath or flint objects only when asked for."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import flint
import numpy as np

from symcheck.numeric.certificate import Enclosure
from symcheck.numeric.limbs import BITS, NOTHING, Floats, Limbs


class Cluster(NamedTuple):
    """Eigenvalues that agree to the digits asked for.

    `angle` bounds, in radians, the largest angle between the span of their vectors and the true eigenspace.
    """

    indices: range
    angle: Any


@dataclass(frozen=True, repr=False, eq=False)
class CertifiedValues:
    """Descending values, each with a proved radius: the true value is within `radii[i]` of `values[i]`."""

    enclosures: tuple[Enclosure, ...]
    digits: int

    @cached_property
    def values(self) -> tuple[Any, ...]:
        return _mpfs([(middle, exponent) for middle, _, exponent in self.enclosures])

    @cached_property
    def radii(self) -> tuple[Any, ...]:
        return _mpfs([(radius, exponent) for _, radius, exponent in self.enclosures])

    @cached_property
    def balls(self) -> tuple[Any, ...]:
        """The same enclosures as `flint.arb`."""
        return tuple(flint.arb((middle, exponent), (radius, exponent)) for middle, radius, exponent in self.enclosures)

    @cached_property
    def float_values(self) -> Floats:
        """The values rounded to float64; infinite where they are beyond its range."""
        return np.array([_nearest_float(middle, exponent) for middle, _, exponent in self.enclosures])

    def __repr__(self) -> str:
        import mpmath

        shown = [mpmath.nstr(value, min(self.digits, 20)) for value in self.values]
        listed = ", ".join(shown if len(shown) <= 6 else [*shown[:3], "...", *shown[-3:]])
        return f"{type(self).__name__}([{listed}], digits={self.digits})"


@dataclass(frozen=True, repr=False, eq=False)
class CertifiedEigh(CertifiedValues):
    """Certified eigenvalues with their orthonormal vectors, in columns. A vector's largest entry is positive."""

    basis: Limbs  # In rows.
    angle_exponents: tuple[tuple[range, int], ...]

    @cached_property
    def vectors(self) -> Any:
        """An `mpmath.matrix`, at full precision."""
        import mpmath

        order = len(self.enclosures)
        columns = Limbs(self.basis.planes * self._signs[:, None], self.basis.place).T
        entries = _mpfs([(integer, BITS * columns.place) for integer in columns.integers()])
        matrix = mpmath.matrix(order, order)
        for index, entry in enumerate(entries):
            matrix[divmod(index, order)] = entry
        return matrix

    @cached_property
    def float_vectors(self) -> Floats:
        columns: Floats = np.ldexp(*self.basis.floats()).T * self._signs + 0.0
        return columns

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        angles = _mpfs([(0, 0) if angle == NOTHING else (1, angle) for _, angle in self.angle_exponents])
        return tuple(Cluster(indices, angle) for (indices, _), angle in zip(self.angle_exponents, angles, strict=True))

    @cached_property
    def _signs(self) -> Floats:
        return leading_signs(self.basis.leading()[0].T)


def leading_signs(vectors: Floats) -> Floats:
    """The sign of each column's largest entry; of the first, where several are equal but for rounding."""
    sizes = np.abs(vectors)
    first = np.argmax(sizes >= sizes.max(axis=0) * (1 - 1e-9), axis=0)
    return np.where(vectors[first, np.arange(len(first))] < 0, -1.0, 1.0)


def _mpfs(numbers: list[tuple[int, int]]) -> tuple[Any, ...]:
    """Mantissas and exponents as `mpf`, without the rounding that its constructor applies."""
    import mpmath

    make, exact = mpmath.mp.make_mpf, mpmath.libmp.from_man_exp
    return tuple([make(exact(mantissa, exponent)) for mantissa, exponent in numbers])


def _nearest_float(mantissa: int, exponent: int) -> float:
    try:
        return float(mantissa << exponent) if exponent >= 0 else mantissa / (1 << -exponent)
    except OverflowError:
        return math.inf if mantissa > 0 else -math.inf
