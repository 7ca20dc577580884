"""Signs and the scalar functions, on rationals, `Real`s and the dual numbers that carry derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce, wraps

from flint import arb, ctx, fmpq, fmpq_poly, fmpz_poly

from symcheck.evaluate.limits import MAX_BITS, PRECISION, Unsure, check_size, require
from symcheck.evaluate.reals import (
    ARITHMETIC,
    ONE,
    ZERO,
    Arithmetic,
    Number,
    Real,
    ancestry,
    ball_sign,
    enclosure,
    irreducible_roots,
    opaque,
    radical,
)
from symcheck.evaluate.towers import Tower

_SMALL = 64  # Multiples, parts and roots up to this are worked out algebraically.
Function = Callable[[Number], Number]


class Dual(Arithmetic):
    """`value + slope * e`, where `e` squares to zero. Inner derivatives have higher levels, and stand outermost."""

    __slots__ = ("level", "value", "slope")

    def __init__(self, level: int, value: Number, slope: Number) -> None:
        self.level, self.value, self.slope = level, value, slope

    def __add__(self, other: Number) -> Number:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.value + other, self.slope)
        if other.level > self.level:
            return other + self
        return Dual(self.level, self.value + other.value, self.slope + other.slope)

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Dual or other.level < self.level:
            return Dual(self.level, self.value * other, self.slope * other)
        if other.level > self.level:
            return other * self
        return Dual(self.level, self.value * other.value, self.slope * other.value + self.value * other.slope)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return Dual(self.level, -self.value, -self.slope)

    def __rtruediv__(self, other: Number) -> Number:
        inverse = ONE / self.value
        return Dual(self.level, inverse, -self.slope * inverse * inverse) * other


def primal(x: Number) -> Number:
    while type(x) is Dual:
        x = x.value
    return x


def estimate(x: Number) -> float:
    """For guesses only."""
    return float(enclosure(primal(x)).mid())


def evident_sign(x: Number) -> int:
    """The sign if enclosures show it, and else zero."""
    if type(x) is fmpq:
        return 0 if not x else 1 if x.p > 0 else -1
    x = primal(x)
    if not (found := ball_sign(enclosure(x))) and type(x) is Real:
        with ctx.workprec(4 * PRECISION):
            return ball_sign(enclosure(x))
    return found


def sign(x: Number) -> int:
    """The exact sign. Under a derivative it is also the sign nearby, so that no kink goes unnoticed."""
    if (found := evident_sign(x)) or type(x) is fmpq:
        return found
    if type(x) is Dual:
        if found := sign(primal(x)):
            return found
        raise Unsure("the derivative may not exist here")
    return _sign_in(Tower([x]), x)


def close_signs(numbers: Sequence[Number]) -> Iterator[int]:
    """Of numbers that enclosures cannot tell from zero. They share a tower, as they are mostly made of the same."""
    try:
        tower = Tower([], later=numbers)
    except Unsure:  # together they have too many generators
        return map(sign, numbers)
    return (_sign_in(tower, x) if type(x) is Real else sign(x) for x in numbers)


def _sign_in(tower: Tower, x: Real) -> int:
    try:
        return tower.sign(x)
    except Unsure:
        if _is_zero_by_inverse(x):
            return 0
        raise


def _is_zero_by_inverse(x: Real) -> bool:
    """A small sum of angles is zero if its sine is, and a sum of logarithms if its exponential is one."""
    if not abs(x.ball) < 1:
        return False
    kinds = {atom.op for atom in _linear_form(x) if atom}
    if not kinds & {"log", "atan", "acos"}:
        return False
    image = exp(x) - 1 if "log" in kinds else sin(x)
    return Tower([image]).sign(image) == 0


def rationalised(x: Number) -> Number:
    """The same number, as a rational if it is a simple one."""
    if type(x) is Real and x.ball.rad() < 1e-25 and abs(x.ball) < 1e30:
        middle = x.ball.mid().fmpq() if not x.ball.contains(0) else ZERO
        check = Fraction(int(middle.p), int(middle.q)).limit_denominator(10**10)
        guess = fmpq(check.numerator, check.denominator)
        with suppress(Unsure):
            if x.ball.overlaps(arb(guess)) and sign(x - guess) == 0:
                return guess
    return x


def height(x: Number) -> int:
    """The bits that the number takes, or that its magnitude would."""
    if type(x) is Dual:
        return max(height(x.value), height(x.slope))
    if type(x) is fmpq:
        return int(x.height_bits())
    return abs(int(x.ball.abs_upper().man_exp()[1])) if x.ball.is_finite() else 0


def unknown() -> Real:
    """Any real number. What is made from it is a formula, which speaks only of the points where it is defined."""
    return opaque(arb.nan, "unknown")


def is_formula(x: Number) -> bool:
    return type(x) is Real and x.ball.is_nan() and any(node.op == "unknown" for node in ancestry([x], lambda _: False))


def quotient(top: Number, bottom: Number, reason: str = "a divisor is zero") -> Number:
    require(is_formula(bottom) or sign(bottom), reason)
    return top / bottom


def largest(numbers: Iterable[Number]) -> Number:
    return reduce(lambda a, b: a if sign(a - b) > 0 else b, numbers)


def absolute(x: Number) -> Number:
    return radical(x * x) if is_formula(x) else x * sign(x)


def _chain_rule(derivative: Function) -> Callable[[Function], Function]:
    def extend(function: Function) -> Function:
        @wraps(function)
        def extended(x: Number) -> Number:
            if type(x) is Dual:
                return Dual(x.level, extended(x.value), x.slope * derivative(x.value))
            return function(x)

        return extended

    return extend


def _smooth_root(x: Number) -> Number:
    if not sign(x):
        raise Unsure("the derivative may not exist here")
    return root_of_nonnegative(x)


@_chain_rule(lambda x: ONE / (2 * _smooth_root(x)))
def root_of_nonnegative(x: Number) -> Number:
    return radical(x)


def sqrt(x: Number) -> Number:
    found = is_formula(x) or sign(x)
    require(found >= 0, "the argument of sqrt is negative")
    return root_of_nonnegative(x) if found else ZERO


def integer_power(x: Number, exponent: int) -> Number:
    if exponent < 0:
        return integer_power(quotient(ONE, x), -exponent)
    if type(x) is fmpq:
        if x.height_bits() <= 1:
            return x ** min(exponent, 2 + exponent % 2)
        check_size(height(x) * exponent, MAX_BITS)
        return x**exponent
    check_size(max(height(x), 1) * exponent, MAX_BITS)
    if exponent < 2:
        return x if exponent else ONE
    if type(x) is Real and x.op == "radical" and x.data == exponent:
        return x.args[0]
    half = integer_power(x, exponent // 2)
    return half * half * (x if exponent % 2 else ONE)


def real_power(x: Number, exponent: Number) -> Number:
    found = sign(x)
    require(found > 0 or (found == 0 and sign(exponent) > 0), "the base of a real power is not positive")
    return exp(exponent * log(x)) if found else ZERO


def pi() -> Real:
    return Real("pi", (), arb.pi)


def _linear_form(x: Number) -> dict[Real | None, fmpq]:
    """The number as a rational combination of other `Real`s and of one, whose key is None."""
    if type(x) is not Real:
        return {None: x}

    def is_atom(node: Real) -> bool:
        return node.op not in ARITHMETIC[:2] or (node.op == "mul" and type(node.args[1]) is Real)

    weights: dict[Real | None, fmpq] = {x: ONE}
    for node in reversed(ancestry([x], is_atom)):
        weight, (first, second) = weights.pop(node), node.args
        parts = [(first, second)] if node.op == "mul" else [(first, 1), (second, 1)]
        for part, factor in parts:
            key, factor = (part, factor) if type(part) is Real else (None, part)
            weights[key] = weights.get(key, ZERO) + weight * factor
    return {atom: weight for atom, weight in weights.items() if weight}


@_chain_rule(lambda x: exp(x))
def exp(x: Number) -> Number:
    check_size(abs(estimate(x)), MAX_BITS)
    result = ONE
    for atom, weight in _linear_form(x).items():
        if atom and atom.op == "log" and weight.q <= _SMALL:
            base = atom.args[0]
        elif abs(weight.p) <= _SMALL and weight.q <= _SMALL:
            base = Real("exp", (atom or ONE,), arb.exp)
        else:
            base, weight = Real("exp", ((atom or ONE) * weight,), arb.exp), ONE
        result *= integer_power(base if weight.q == 1 else radical(base, int(weight.q)), int(weight.p))
    return result


@_chain_rule(lambda x: ONE / x)
def log(x: Number) -> Number:
    require(sign(x) > 0, "the argument of log is not positive")
    return ZERO if type(x) is fmpq and x == 1 else Real("log", (x,), arb.log)


@_chain_rule(lambda x: ONE / (1 + x * x))
def atan(x: Number) -> Number:
    return Real("atan", (x,), arb.atan) if x else ZERO


@_chain_rule(lambda x: -ONE / _smooth_root(1 - x * x))
def acos(x: Number) -> Number:
    inside = sign(1 - x * x)
    require(inside >= 0, "the argument of acos is not between -1 and 1")
    return Real("acos", (x,), arb.acos) if inside else ZERO if sign(x) > 0 else pi()


@_chain_rule(lambda x: -sin(x))
def cos(x: Number) -> Number:
    return _circle(x)[0]


@_chain_rule(lambda x: cos(x))
def sin(x: Number) -> Number:
    return _circle(x)[1]


def tan(x: Number) -> Number:
    return quotient(sin(x), cos(x))


def _circle(angle: Number) -> tuple[Number, Number]:
    """The cosine and the sine, algebraic wherever the addition formulas make them so."""
    cosine, sine = ONE, ZERO
    for atom, weight in _linear_form(angle).items():
        if atom and atom.op == "pi" and weight.q <= _SMALL:
            (c, s), times = (_cosine_of_turn(weight / 2), _cosine_of_turn(weight / 2 - fmpq(1, 4))), 1
        elif abs(weight.p) <= _SMALL and weight.q in (1, 2, 4):
            (c, s), times = _circle_of_part(atom or ONE, int(weight.q)), int(weight.p)
        else:
            (c, s), times = _circle_of_part((atom or ONE) * abs(weight), 1), sign(weight)
        s = s if times > 0 else -s
        for _ in range(abs(times)):
            cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    return cosine, sine


def _circle_of_part(angle: Number, parts: int) -> tuple[Number, Number]:
    if parts > 1:
        cosine, _ = _circle_of_part(angle, parts // 2)
        signs = [ball_sign(ball) for ball in (enclosure(angle) / parts).sin_cos()]
        if all(signs):
            return radical((1 + cosine) / 2) * signs[1], radical((1 - cosine) / 2) * signs[0]
        angle = angle / parts
    elif type(angle) is Real and angle.op == "atan":
        cosine = ONE / radical(1 + angle.args[0] * angle.args[0])
        return cosine, cosine * angle.args[0]
    elif type(angle) is Real and angle.op == "acos":
        return angle.args[0], radical(1 - angle.args[0] * angle.args[0])
    cosine = Real("cos", (angle,), arb.cos)
    return cosine, Real("radical", (1 - cosine * cosine, angle), lambda _, ball: ball.sin(), 2)


def _cosine_of_turn(turns: fmpq) -> Number:
    """The conjugates of 2 cos(2 pi k / n) are the same for each k prime to n, and fall as k goes from 0 to n / 2."""
    n = int(turns.q)
    k = min(int(turns.p) % n, -int(turns.p) % n)
    rank = sum(math.gcd(smaller, n) == 1 for smaller in range(k))
    return irreducible_roots(fmpq_poly(fmpz_poly.cos_minpoly(n)))[rank] / 2
