"""Real numbers that remember how they were made, so that they can be enclosed ever more tightly and compared exactly.

A number is a rational (`fmpq`) or a `Real`. Sums, products and reciprocals aside, each `Real` is a *generator*:

- "radical": its `data`-th power is its first argument;
- "root": the root number `data`, from the largest, of the monic polynomial whose other coefficients are its arguments;
- any other name: a function of `data` and its arguments, of which no algebraic relation is known.

Generators with equal names, data and arguments are equal.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from itertools import count
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_poly

from symcheck.evaluate.limits import PRECISION, spend
from symcheck.work import meter

Number: TypeAlias = Any  # fmpq, Real or, under a derivative, Dual
ZERO, ONE = fmpq(0), fmpq(1)
ARITHMETIC = ("add", "mul", "reciprocal")
_serials = count()


class Arithmetic:
    """The operators that follow from a subclass's sum, product and reciprocal."""

    __slots__ = ()

    def __neg__(self: Number) -> Number:
        return self * -1

    def __sub__(self: Number, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __truediv__(self: Number, other: Number) -> Number:
        return self * (ONE / other)


class Real(Arithmetic):
    """`enclose` maps balls round the arguments to a ball round this number, at the working precision."""

    __slots__ = ("op", "args", "enclose", "data", "ball", "precision")

    def __init__(self, op: str, args: tuple[Number, ...], enclose: Callable[..., arb], data: Hashable = None) -> None:
        self.op, self.args, self.enclose, self.data = op, args, enclose, data
        self.ball: arb = enclose(*[arg.ball if type(arg) is Real else arb(arg) for arg in args])
        self.precision = 0
        meter.spent += 4

    def __add__(self, other: Number) -> Number:
        if not isinstance(other, (Real, fmpq, int)):
            return NotImplemented
        return Real("add", (self, other), operator.add) if other else self

    def __mul__(self, other: Number) -> Number:
        if not isinstance(other, (Real, fmpq, int)):
            return NotImplemented
        if not other:
            return ZERO
        return self if type(other) is not Real and other == 1 else Real("mul", (self, other), operator.mul)

    __radd__, __rmul__ = __add__, __mul__

    def __sub__(self, other: Number) -> Number:
        return ZERO if other is self else self + -other

    def __rtruediv__(self, other: Number) -> Number:
        """The caller has shown that this number is not zero."""
        return Real("reciprocal", (self,), _reciprocal) * other

    def __repr__(self) -> str:
        return str(self.ball)


def _reciprocal(ball: arb) -> arb:
    return 1 / ball


def ancestry(numbers: Iterable[Number], known: Callable[[Real], bool]) -> list[Real]:
    """The `Real`s that these are made of, each after its arguments, short of the `known` ones."""
    order: list[Real] = []
    seen: set[Real] = set()
    stack = [(number, False) for number in numbers]
    while stack:
        node, finished = stack.pop()
        if finished:
            order.append(node)
        elif type(node) is Real and node not in seen and not known(node):
            seen.add(node)
            stack.append((node, True))
            stack.extend((arg, False) for arg in node.args)
    return order


def enclosure(number: Number) -> arb:
    """A ball round the number, computed at the working precision or above."""
    if type(number) is not Real:
        return arb(number)
    precision = ctx.prec
    if precision > max(PRECISION, number.precision):
        for node in ancestry([number], lambda node: node.precision >= precision):
            spend(2 + precision // 256)
            node.ball = node.enclose(*[arg.ball if type(arg) is Real else arb(arg) for arg in node.args])
            node.precision = precision
    return number.ball


def ball_sign(ball: arb) -> int:
    """Zero means that the ball does not tell."""
    return 1 if ball > 0 else -1 if ball < 0 else 0


def radical(number: Number, degree: int = 2) -> Number:
    """The nonnegative root of a number that the caller has shown to be nonnegative."""
    if type(number) is fmpq:
        root = fmpq(number.p.root(degree), number.q.root(degree))
        if root**degree == number:
            return root

    def enclose(ball: arb) -> arb:
        if not ball.is_finite():
            return arb.nan()
        if ball > 0:
            return ball.root(degree)
        return arb(0).union(ball.upper().root(degree)) if ball.upper() > 0 else arb(0)

    return Real("radical", (number,), enclose, degree)


def opaque(enclose: Callable[[], arb], name: str = "opaque") -> Real:
    """A number of which only enclosures are known. With a wide one, it stands for every number in there at once."""
    return Real(name, (), enclose, next(_serials))


def any_rotation() -> tuple[Real, Real]:
    """The cosine and the sine of every angle at once."""
    cosine = opaque(lambda: arb(0, 1))
    return cosine, Real("radical", (1 - cosine * cosine, cosine), lambda *_: arb(0, 1), 2)


def real_roots(polynomial: fmpq_poly) -> list[Number]:
    """The real roots of a rational polynomial, in no order, each as often as it occurs and then as one object."""
    return [root for factor, times in polynomial.factor()[1] for root in irreducible_roots(factor) * times]


def irreducible_roots(polynomial: fmpq_poly) -> list[Number]:
    """The real ones, from the largest."""
    *lower, _ = (polynomial / polynomial.leading_coefficient()).coeffs()
    if len(lower) == 1:
        return [-lower[0]]
    if len(lower) == 2:
        middle = -lower[1] / 2
        return quadratic_roots(middle, middle * middle - lower[0]) if middle * middle > lower[0] else []

    @lru_cache(maxsize=1)
    def balls(_precision: int) -> list[arb]:
        return _root_balls(polynomial)

    def root(rank: int) -> Real:
        return Real("root", tuple(lower), lambda *_: balls(ctx.prec)[rank], rank)

    return [root(rank) for rank in range(len(balls(ctx.prec)))]


def quadratic_roots(middle: Number, squared_offset: Number) -> list[Number]:
    offset = radical(squared_offset)
    return [middle + offset, middle - offset]


def _root_balls(polynomial: fmpq_poly) -> list[arb]:
    """Arb isolates the distinct roots, and gives the real ones an imaginary part of exactly zero."""
    balls = [root.real for root, times in polynomial.complex_roots() if root.imag.is_zero() for _ in range(times)]
    return sorted(balls, key=lambda ball: ball.mid(), reverse=True)
