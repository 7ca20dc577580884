"""Scalars: integers and fractions, floats where a value is irrational, and Taylor series for calculus."""

import math
from fractions import Fraction
from itertools import count

MARGIN = 1e-6  # Floats closer than this are not compared.
LARGEST_FLOAT = 1e6  # Past this, rounding errors could reach the margin.


class Unknown(Exception):
    """The interpreter cannot be sure."""


class Undefined(Exception):
    """The instance breaks a side condition."""


class Step(int):
    """The variable of a series. `turns` collects the series in it whose sign was asked for."""

    serials = count()

    def __new__(cls):
        step = super().__new__(cls, next(cls.serials))
        step.turns = []
        return step

    def series(self):
        return Series({(self,): 1}, math.inf)


class Series:
    """A polynomial in steps, as {sorted steps: coefficient}, that is right up to the degree `order`."""

    def __init__(self, terms, order):
        self.terms, self.order = terms, order

    def __add__(self, other):
        terms = dict(self.terms)
        for steps, coefficient in terms_of(other).items():
            terms[steps] = terms.get(steps, 0) + coefficient
        return _series(terms, min(self.order, _order(other)))

    def __mul__(self, other):
        terms = {}
        for left, first in self.terms.items():
            for right, second in terms_of(other).items():
                steps = tuple(sorted(left + right))
                terms[steps] = terms.get(steps, 0) + first * second
        return _series(terms, min(self.order, _order(other)))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other


def _series(terms, order):
    if order < 0 or len(terms) > 200:
        raise Unknown
    terms = {steps: c for steps, c in terms.items() if len(steps) <= order and (c or isinstance(c, float))}
    return terms.get((), 0) if order == math.inf and not any(terms) else Series(terms, order)


def _order(value):
    return value.order if isinstance(value, Series) else math.inf


def terms_of(value):
    return value.terms if isinstance(value, Series) else {(): value}


def centre(value):
    """The value where all steps are zero."""
    return terms_of(value).get((), 0)


def slope(value, step):
    """The derivative in the step, where that is zero."""
    if any(centre(turn) == 0 for turn in step.turns):
        raise Unknown  # perhaps a kink
    linear = {steps: c for steps, c in terms_of(value).items() if steps.count(step) == 1}
    return _series({tuple(s for s in steps if s != step): c for steps, c in linear.items()}, _order(value) - 1)


def quadratic(value, steps):
    """The constant, the gradient and half the Hessian of what must be an exact quadratic in these steps alone."""
    terms = terms_of(value)
    if _order(value) < math.inf or any(
        len(key) > 2 or not set(key) <= set(steps) or isinstance(c, float) for key, c in terms.items()
    ):
        raise Unknown
    half = [[divide(terms.get(tuple(sorted((s, t))), 0), 1 if s == t else 2) for t in steps] for s in steps]
    return centre(value), [terms.get((step,), 0) for step in steps], half


def sign(value):
    if isinstance(value, Series):
        for step in {step for steps in value.terms for step in steps}:
            step.turns.append(value)
        value = centre(value)
    if isinstance(value, float) and not MARGIN < abs(value) < LARGEST_FLOAT:
        raise Unknown
    return 1 if value > 0 else -1 if value < 0 else 0


def _smooth(argument, value, first, second):
    """A function of a series, from its value and two derivatives at the centre."""
    offset = argument - centre(argument)
    return Series({(): value}, 2) + offset * first + offset * offset * divide(second, 2)


def divide(top, bottom):
    if sign(bottom) == 0:
        raise Undefined
    if isinstance(bottom, Series):
        inverse = divide(1, centre(bottom))
        return top * _smooth(bottom, inverse, -(inverse**2), 2 * inverse**3)
    return top * (1 / bottom if isinstance(bottom, float) else Fraction(1, bottom))


def sqrt(value):
    if sign(value) < 0:
        raise Undefined
    if isinstance(value, Series):
        if (root := sqrt(centre(value))) == 0:
            raise Unknown
        return _smooth(value, root, divide(1, 2 * root), divide(-1, 4 * root**3))
    exact = Fraction(value)
    root = Fraction(math.isqrt(exact.numerator), math.isqrt(exact.denominator))
    return root if root * root == value and not isinstance(value, float) else math.sqrt(value)


def exp(value):
    if isinstance(value, Series):
        return _smooth(value, *[exp(centre(value))] * 3)
    if abs(value) > math.log(LARGEST_FLOAT):
        raise Unknown
    return 1 if value == 0 and not isinstance(value, float) else math.exp(value)


def log(value):
    if sign(value) <= 0:
        raise Undefined
    if isinstance(value, Series):
        inverse = divide(1, centre(value))
        return _smooth(value, log(centre(value)), inverse, -(inverse**2))
    return 0 if value == 1 and not isinstance(value, float) else math.log(value)


def whole(value):
    """As an index, a size or an exponent."""
    if not isinstance(value, int | Fraction) or value.denominator != 1 or abs(value) > 100:
        raise Unknown
    return int(value)


def real_power(base, exponent):
    if sign(base) > 0:
        return sqrt(base) if exponent == Fraction(1, 2) else exp(exponent * log(base))
    if not isinstance(exponent, Fraction) or exponent.denominator == 1 or isinstance(base, Series):
        raise Unknown  # a real exponent that happens to be whole has two readings
    if sign(base) < 0 or exponent < 0:
        raise Undefined
    return 0


def is_printed_as(value, digits):
    """Whether the digits, with their sign, are the value rounded, or truncated to two significant digits or more."""
    unit = Fraction(1, 10 ** len(digits.partition(".")[2]))
    excess = (value - Fraction(digits)) * (-1 if digits.startswith("-") else 1)
    may_truncate = len(digits.replace(".", "").lstrip("-0")) >= 2
    if may_truncate and sign(excess + unit / 4) > 0 and sign(excess - unit) < 0:
        return True
    if (beyond := sign(abs(excess) - unit / 2)) == 0:
        raise Unknown  # a tie is rounded either way
    return beyond < 0
