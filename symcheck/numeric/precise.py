"""mpmath's numbers without its global precision, which belongs to the caller and is shared between threads."""

import math
from fractions import Fraction
from typing import Any

import mpmath


def own_context(bits: int) -> Any:
    context = mpmath.MPContext()
    context.prec = bits
    return context


def public(number: Any) -> Any:
    """A number of an own context as the `mpmath.mpf` of exactly that value."""
    return mpmath.mp.make_mpf(number._mpf_)


def as_fraction(number: Any) -> Fraction:
    """The exact value of an `mpf`."""
    return Fraction(*map(int, mpmath.libmp.to_rational(number._mpf_)))


def float_root(square: Fraction) -> float:
    """The square itself may be beyond the range of floats."""
    p, q = square.as_integer_ratio()
    half = (p.bit_length() - q.bit_length()) // 2
    return math.ldexp(math.sqrt(p / (q << 2 * half) if half > 0 else (p << -2 * half) / q), half)
