"""Formulas in unknowns, written out as quotients of polynomials with exact real coefficients."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from math import prod

from flint import fmpq

from symcheck.evaluate.limits import Unsure, spend
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.reals import ONE, ZERO, Number, Real
from symcheck.evaluate.scalars import integer_power, is_formula, rationalised, sign
from symcheck.evaluate.towers import Polynomial, Tower

Terms = dict[tuple[int, ...], Number]  # the nonzero coefficients, by the exponents of the unknowns


class Formulas:
    def __init__(self, numbers: Sequence[Number], unknowns: Sequence[Real]) -> None:
        self._tower = Tower([*unknowns, *numbers])
        slots = {generator.node: generator.slot for generator in self._tower.generators}
        self._unknowns = [slots[unknown] for unknown in unknowns]
        self._constants: dict[int, Number] = {}
        for generator in self._tower.generators:
            if not is_formula(generator.node) and self._is_constant(generator.scale):
                scale = sum(self._expanded(generator.scale).values(), ZERO)
                self._constants[generator.slot] = scale * generator.node

    def quotient(self, number: Number) -> tuple[Terms, Terms] | None:
        """None if an unknown stands under a root or a function."""
        top, bottom = self._tower.form(number)
        if self._is_constant(top, self._unknowns) and self._is_constant(bottom, self._unknowns):
            return self._expanded(top), self._expanded(bottom)
        return None

    def _is_constant(self, polynomial: Polynomial, but: Sequence[int] = ()) -> bool:
        return all(
            slot in self._constants or slot in but for slot, power in enumerate(polynomial.degrees()) if power > 0
        )

    def _expanded(self, polynomial: Polynomial) -> Terms:
        terms: Terms = {}
        for powers, factor in polynomial.terms():
            key = tuple(int(powers[slot]) for slot in self._unknowns)
            parts = (integer_power(value, int(powers[slot])) for slot, value in self._constants.items() if powers[slot])
            terms[key] = terms.get(key, ZERO) + prod(parts, start=fmpq(factor))
        return {key: rationalised(value) for key, value in terms.items() if sign(value)}


def degree(terms: Terms) -> int:
    return max(map(sum, terms), default=0)


def remainder(terms: Terms, divisors: Sequence[Terms]) -> Terms:
    """A polynomial that is the same wherever the divisors vanish, and has a degree of two or less."""
    terms = dict(terms)
    leaders = [(max(divisor, key=_graded), divisor) for divisor in divisors if divisor]
    while degree(terms) > 2:
        spend()
        top = max(terms, key=_graded)
        lead, divisor = next((pair for pair in leaders if all(map(operator.le, pair[0], top))), ((), {}))
        if not divisor:
            raise Unsure("it is not quadratic")
        share = terms.pop(top) / divisor[lead]
        for powers, factor in divisor.items():
            if powers != lead:
                key = tuple(a + b - c for a, b, c in zip(powers, top, lead, strict=True))
                terms[key] = terms.get(key, ZERO) - share * factor
                if not sign(terms[key]):
                    del terms[key]
    return terms


def _graded(powers: tuple[int, ...]) -> tuple[int, tuple[int, ...]]:
    return sum(powers), powers


def bordered(terms: Terms, count: int) -> Matrix:
    """The symmetric M for which a quadratic in `count` unknowns y is [y; 1]' M [y; 1]."""
    entries = [ZERO] * (count + 1) ** 2
    for powers, factor in terms.items():
        i, j, *_ = [k for k, power in enumerate(powers) for _ in range(power)] + [count, count]
        entries[i * (count + 1) + j] = entries[j * (count + 1) + i] = factor * (ONE if i == j else fmpq(1, 2))
    return Matrix(count + 1, count + 1, entries)
