"""The exact sign of a `Real`, from its normal form in the tower of its generators.

Each generator is scaled to satisfy a monic polynomial with integer coefficients in the earlier ones. A number is then
a quotient of polynomials reduced by those relations. If the numerator reduces to zero, so does the number. If not, and
all its generators are algebraic, it is an algebraic integer of degree at most D whose conjugates are at most M in size;
the norm of such a number is an integer, so it is either zero or at least M^(1 - D).
"""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, TypeAlias

from flint import arb, ctx, fmpq, fmpz_mpoly_ctx

from symcheck.evaluate.limits import Unsure, algebra, check_size, spend
from symcheck.evaluate.reals import ARITHMETIC, Number, Real, ancestry, ball_sign, enclosure

Polynomial: TypeAlias = Any
Quotient: TypeAlias = tuple[Polynomial, Polynomial]
MAX_GENERATORS = 200
MAX_TERMS = 5000
MAX_PRECISION = 1 << 18
_NODE_WORK = 100
_UNBOUNDED_PRECISION = 1 << 12  # where no bound tells when to stop


class Generator(NamedTuple):
    """The variable number `slot` stands for `scale` times `node`."""

    slot: int
    node: Real
    scale: Polynomial
    relation: Polynomial | None
    degree: int
    bits: float  # of the size of its conjugates


class Tower:
    """It holds the `numbers` at once, and each of the `later` ones when its sign is asked for."""

    def __init__(self, numbers: Sequence[Number], later: Sequence[Number] = ()) -> None:
        nodes = ancestry([*numbers, *later], lambda _: False)
        self._slots = sum(node.op not in ARITHMETIC for node in nodes)
        check_size(self._slots, MAX_GENERATORS)
        self.ring = fmpz_mpoly_ctx.get(("g", self._slots + 1), "lex")
        self.generators: list[Generator] = []
        self._one = self.ring.constant(1)
        self._forms: dict[Real, Quotient] = {}
        self._twins: dict[Hashable, Quotient] = {}
        self._unsplit: dict[Hashable, tuple[list[Polynomial], Polynomial]] = {}
        self._take(ancestry(numbers, lambda _: False) if later else nodes)

    def _take(self, nodes: Sequence[Real]) -> None:
        self._allowance = algebra.get()
        for node in nodes:
            self._spend(_NODE_WORK)
            self._forms[node] = self._normal_form(node, [self.form(arg) for arg in node.args])

    def form(self, number: Number) -> Quotient:
        if type(number) is Real:
            return self._forms[number]
        rational = fmpq(number)
        return self.ring.constant(rational.p), self.ring.constant(rational.q)

    def sign(self, number: Number) -> int:
        if nodes := ancestry([number], self._forms.__contains__):
            self._take(nodes)
        top, bottom = self.form(number)
        if top.is_zero():
            return 0
        involved = self.involved(top)
        algebraic = all(generator.relation is not None for generator in involved)
        gap = math.ceil(self._bits(top)) * (math.prod(g.degree for g in involved) - 1) + 1 if algebraic else 0
        precision = 256
        while precision <= (MAX_PRECISION if algebraic else _UNBOUNDED_PRECISION):
            self._spend(len(top) * (precision // 64) ** 2 // 4)
            with ctx.workprec(precision):
                balls = self.balls()
                ball = _evaluated(top, balls)
                if sign := ball_sign(ball) * ball_sign(_evaluated(bottom, balls)):
                    return sign
                if algebraic and abs(ball) < arb(2) ** -gap:
                    return 0
            precision *= 4
        raise Unsure("two numbers are too close to tell apart")

    def _spend(self, work: int) -> None:
        """Before each step, since FLINT cannot be interrupted."""
        self._allowance -= work
        if self._allowance < 0:
            raise Unsure("the exact comparison is too much work")
        spend(10 + work // 400)

    def _normal_form(self, node: Real, args: list[Quotient]) -> Quotient:
        if node.op == "reciprocal":
            return args[0][::-1]
        if node.op in ARITHMETIC:
            (a, b), (c, d) = args
            if node.op == "mul" or len(b) + len(d) > 2:
                self._spend((len(a) + len(b)) * (len(c) + len(d)) * _words(a, b) * _words(c, d))
            else:
                self._spend(len(a) + len(c))
            if node.op == "mul":
                top, bottom = self._product(a, c), self._product(b, d)
            elif b == d:
                top, bottom = a + c, b
            else:
                top, bottom = self._product(a, d) + self._product(c, b), self._product(b, d)
            if bottom.is_one():
                return top, bottom
            if len(bottom) > 1:
                self._spend(len(top) * len(bottom) * (_words(top, bottom) + len(self.generators)) ** 2)
            common = top.gcd(bottom)
            return (top, bottom) if common.is_one() else (top / common, bottom / common)
        arguments = tuple((str(top), str(bottom)) for top, bottom in args)
        key = (node.op, node.data, arguments)
        if key not in self._twins:
            self._twins[key] = self._adjoin(node, args, arguments)
        return self._twins[key]

    def _adjoin(self, node: Real, args: list[Quotient], arguments: Hashable) -> Quotient:
        slot = self._slots - len(self.generators)  # later generators lead in the lexicographic order
        variable = self.ring.gen(slot)
        if node.op == "radical":
            assert isinstance(node.data, int)
            top, scale = args[0]
            self._spend(len(top) * len(scale) ** min(node.data - 1, 8))
            lower = [self._reduced(-top * scale ** (node.data - 1))] + [0 * top] * (node.data - 1)
        elif node.op == "root":
            lower, scale = self._unsplit.get(arguments) or self._integral(args)
            # The next root of this polynomial satisfies its quotient by this root's factor.
            quotient = [self._one]
            for coefficient in reversed(lower[1:]):
                quotient.append(coefficient + variable * quotient[-1])
            self._unsplit[arguments] = quotient[:0:-1], scale
        else:
            self.generators.append(Generator(slot, node, self._one, None, 0, math.inf))
            return variable, self._one
        degree = len(lower)
        relation = sum((coefficient * variable**power for power, coefficient in enumerate(lower)), variable**degree)
        # Fujiwara's bound on the roots.
        bits = 1 + max(self._bits(coefficient) / (degree - power) for power, coefficient in enumerate(lower))
        self.generators.append(Generator(slot, node, scale, relation, degree, bits))
        return self._reduced(variable), scale

    def _integral(self, coefficients: list[Quotient]) -> tuple[list[Polynomial], Polynomial]:
        """The monic polynomial without denominators whose roots are `scale` times as large, and that scale."""
        scale = self._one
        for _, bottom in coefficients:
            scale *= bottom / scale.gcd(bottom)
        degree = len(coefficients)
        self._spend((len(scale) * _words(scale)) ** min(degree, 3) * max(len(top) for top, _ in coefficients))
        lower = [top * (scale / bottom) * scale ** (degree - 1 - k) for k, (top, bottom) in enumerate(coefficients)]
        return list(map(self._reduced, lower)), self._reduced(scale)

    def _product(self, a: Polynomial, b: Polynomial) -> Polynomial:
        """Of reduced polynomials, and reduced itself."""
        return a * b if a.is_constant() or b.is_constant() else self._reduced(a * b)

    def _reduced(self, polynomial: Polynomial) -> Polynomial:
        degrees = polynomial.degrees()
        for generator in reversed(self.generators):
            if generator.relation is not None and generator.degree <= degrees[generator.slot]:
                self._spend(len(polynomial) * len(generator.relation) * _words(polynomial) * _words(generator.relation))
                polynomial %= generator.relation
                check_size(len(polynomial), MAX_TERMS)
                degrees = polynomial.degrees()
        return polynomial

    def _bits(self, polynomial: Polynomial) -> float:
        """An upper bound on the logarithm of every conjugate's size, and never negative."""
        sizes = [
            factor.bit_length() + sum(int(powers[g.slot]) * g.bits for g in self.generators if powers[g.slot])
            for powers, factor in polynomial.terms()
        ]
        return float(max(sizes, default=0) + len(sizes).bit_length() + 1)

    def involved(self, polynomial: Polynomial) -> list[Generator]:
        involved, degrees = [], [polynomial.degrees()]
        for generator in reversed(self.generators):
            if any(found[generator.slot] > 0 for found in degrees):
                involved.append(generator)
                if generator.relation is not None:
                    degrees.append(generator.relation.degrees())
        return involved

    def balls(self) -> dict[int, arb]:
        balls: dict[int, arb] = {}
        for generator in self.generators:
            balls[generator.slot] = _evaluated(generator.scale, balls) * enclosure(generator.node)
        return balls


def _words(a: Polynomial, b: Polynomial | None = None) -> int:
    bits = a.leading_coefficient().bit_length()
    return 1 + int(bits if b is None else max(bits, b.leading_coefficient().bit_length())) // 64


def _evaluated(polynomial: Polynomial, balls: dict[int, arb]) -> arb:
    total = arb(0)
    for powers, factor in polynomial.terms():
        spend()
        total += math.prod((balls[slot] ** power for slot, power in enumerate(powers) if power), start=arb(factor))
    return total
