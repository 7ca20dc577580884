"""What the certified references return. Numbers become mpmath or flint objects only when asked for."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import product, repeat
from typing import Any, NamedTuple

import flint
import numpy as np

from symcheck.numeric.basis import Basis, first_largest
from symcheck.numeric.certificate import Enclosure
from symcheck.numeric.limbs import BITS, NOTHING, Floats, Numbers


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

    basis: Basis
    angle_exponents: tuple[tuple[range, int], ...]

    @cached_property
    def vectors(self) -> Any:
        """An `mpmath.matrix`, at full precision."""
        import mpmath

        order = len(self.enclosures)
        parts = [_raw_mpfs(part.integers(), repeat(BITS * part.place)) for part in self.basis.columns.parts()]
        places = product(range(order), repeat=2)
        matrix = mpmath.matrix(order, order)
        # Assigning the entries one by one would take longer than certifying them. Its one dict holds all but zeros.
        (entries,) = (attribute for attribute in vars(matrix).values() if isinstance(attribute, dict))
        if len(parts) == 1:
            make = mpmath.mp.make_mpf
            entries.update({place: make(raw) for place, raw in zip(places, parts[0], strict=True) if raw[1]})
        else:
            make, pairs = mpmath.mp.make_mpc, zip(places, *parts, strict=True)
            entries.update({place: make((real, imag)) for place, real, imag in pairs if real[1] or imag[1]})
        return matrix

    @cached_property
    def float_vectors(self) -> Numbers:
        return self.basis.floats()

    @cached_property
    def clusters(self) -> tuple[Cluster, ...]:
        angles = _mpfs([(0, 0) if angle == NOTHING else (1, angle) for _, angle in self.angle_exponents])
        return tuple(Cluster(indices, angle) for (indices, _), angle in zip(self.angle_exponents, angles, strict=True))


def leading_signs(vectors: Floats) -> Floats:
    """The sign of each column's largest entry."""
    first = first_largest(np.abs(vectors.T))
    return np.where(vectors[first, np.arange(len(first))] < 0, -1.0, 1.0)


def _mpfs(numbers: list[tuple[int, int]]) -> tuple[Any, ...]:
    """Mantissas and exponents as `mpf`, without the rounding that its constructor applies."""
    import mpmath

    return tuple(map(mpmath.mp.make_mpf, _raw_mpfs(*zip(*numbers, strict=True))))


def _raw_mpfs(mantissas: Iterable[int], exponents: Iterable[int]) -> list[tuple[int, int, int, int]]:
    """mpmath's own form: the sign, the odd mantissa, the exponent, and the mantissa's length."""
    from mpmath.libmp import MPZ, fzero

    raw = []
    for mantissa, exponent in zip(mantissas, exponents, strict=False):
        odd = abs(mantissa)
        if not odd:
            raw.append(fzero)
            continue
        if not odd & 1:
            zeros = (odd ^ (odd - 1)).bit_length() - 1
            odd, exponent = odd >> zeros, exponent + zeros
        raw.append((1 if mantissa < 0 else 0, MPZ(odd), exponent, odd.bit_length()))
    return raw


def _nearest_float(mantissa: int, exponent: int) -> float:
    try:
        return float(mantissa << exponent) if exponent >= 0 else mantissa / (1 << -exponent)
    except OverflowError:
        return math.inf if mantissa > 0 else -math.inf
