"""Optima of a rational function of one scalar, under constraints that compare such functions.

Between the roots of the constraints and of the derivative, feasibility does not change and the function is strictly
monotone. So an optimum that is attained is attained at one of those roots.
"""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

from flint import fmpq, fmpq_poly

from symcheck.evaluate.limits import Unsure, check_size
from symcheck.evaluate.matrices import scalar
from symcheck.evaluate.polynomials import Formulas, Terms, degree
from symcheck.evaluate.reals import ZERO, Number, enclosure, real_roots
from symcheck.evaluate.scalars import estimate, integer_power, largest, unknown
from symcheck.terms.shapes import ORDERS
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

_COMPARISONS = ("eq", "ne", *ORDERS)
_RATIONAL = ("var", "def", "add", "sub", "neg", "mul", "div", "pow", "and", "or", *_COMPARISONS)
_SIGN_PROPERTIES = {"positive", "nonnegative", "nonzero"}
_MAX_DEGREE = 24


def landmarks(scope: Scope, term: Term) -> list[Number]:
    """Those roots. Raises `Unsure` if the optimum is of another kind, or its objective is constant."""
    symbol = term.bound[0]
    parts = [part for arg in term.args for part in arg.walk() if symbol in part.free]
    if len(term.bound) > 1 or symbol.is_integer or not set(symbol.properties) <= _SIGN_PROPERTIES:
        raise Unsure("it is not over one scalar")
    for part in parts:
        is_scalar = part.is_statement or scope.extent(part.shape) == (1, 1)
        if part.op not in _RATIONAL or not is_scalar or (part.op == "pow" and part.args[1].size is None):
            raise Unsure("it is not a rational function")
    x = unknown()
    inner = scope.with_values({symbol: [scalar(x)]})
    formulas = [inner.number(term.args[0]), x]
    formulas += [inner.number(part.args[0] - part.args[1]) for part in parts if part.op in _COMPARISONS]
    quotients = filter(None, map(Formulas(formulas, [x]).quotient, formulas))
    polynomials = [_univariate(terms) for quotient in quotients for terms in quotient]
    if len(polynomials) < 2 * len(formulas):
        raise Unsure("it is not a rational function")
    top, bottom, *rest = polynomials
    if (slope := top.derivative() * bottom - top * bottom.derivative()).is_zero():
        raise Unsure("the objective is constant")
    return [root for p in (slope, bottom, *rest) if p.degree() > 0 for root in dict.fromkeys(real_roots(p))]


def peak(terms: Terms) -> tuple[Number, list[Number]] | None:
    """The largest value of a polynomial that is not constant, and its stationary points. None if it has no bound."""
    polynomial = _univariate(terms)
    if polynomial.degree() % 2 or polynomial.leading_coefficient() > 0:
        return None
    roots = list(dict.fromkeys(real_roots(polynomial.derivative())))
    values: list[Number] = [sum((factor * integer_power(x, k) for (k,), factor in terms.items()), ZERO) for x in roots]
    return largest(values), roots


def _univariate(terms: Terms) -> fmpq_poly:
    check_size(degree(terms), _MAX_DEGREE)
    if any(type(factor) is not fmpq for factor in terms.values()):
        raise Unsure("a coefficient is irrational")
    return fmpq_poly([terms.get((k,), ZERO) for k in range(degree(terms) + 1)])


def between(roots: list[Number]) -> list[Number]:
    """Proposals: a short rational in each gap between the roots, and one beyond each end."""
    marks = [root if type(root) is fmpq else enclosure(root).mid().fmpq() for root in sorted(roots, key=estimate)]
    found = []
    for low, high in pairwise([marks[0] - 2, *marks, marks[-1] + 2] if marks else []):
        roundings = (fmpq(((low + high) / 2 * 10**digits).round(), 10**digits) for digits in range(40))
        found += [next((x for x in roundings if low < x < high), low)]
    return found
