"""Sums and products of terms, put together and taken apart as they are written. Nothing is expanded or simplified."""

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

from symcheck.terms.symbols import SCALAR, Shape
from symcheck.terms.term import Term, number, zeros


def added(parts: Sequence[Term], shape: Shape) -> Term:
    """Long sums are grouped in halves, to stay shallow."""
    if len(parts) > 16:
        return added(parts[: len(parts) // 2], shape) + added(parts[len(parts) // 2 :], shape)
    return reduce(lambda a, b: a - b.args[0] if b.op == "neg" else a + b, parts) if parts else zeros(shape)


def multiplied(factors: Sequence[Term]) -> Term:
    return reduce(Term.__mul__, factors) if factors else number(1)


def unless_one(coefficient: int | Fraction) -> list[Term]:
    """The factors that write a coefficient: none for 1."""
    return [] if coefficient == 1 else [number(coefficient)]


def factors_of(term: Term) -> list[Term]:
    """In order, however the product is bracketed.

    >>> from symcheck.terms.text import to_text
    >>> [to_text(factor) for factor in factors_of(number(2) * (number(3) * (number(4) + number(5))))]
    ['2', '3', '4 + 5']
    """
    return [factor for arg in term.args for factor in factors_of(arg)] if term.op == "mul" else [term]


def negated(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else -term


def flipped(term: Term) -> Term:
    """The transpose, with no idle mark on a scalar and no double one."""
    if term.op == "transpose":
        return term.args[0]
    return term if term.shape == SCALAR else term.T


def vanishes(term: Term) -> Term:
    return Term("eq", term, zeros(term.shape))
