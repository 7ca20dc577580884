"""Unknown functions, the derivatives of vectors, and the normal density."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations_with_replacement, count, islice
from math import prod
from typing import TYPE_CHECKING

from symcheck.evaluate import matrices, scalars
from symcheck.evaluate.chance.noise import has_noise
from symcheck.evaluate.limits import Unsure, require
from symcheck.evaluate.matrices import Matrix, filled, scalar
from symcheck.evaluate.properties import has_property
from symcheck.evaluate.reals import ONE, Number
from symcheck.terms.shapes import FRAMES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, number

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

_LINEAR = ("symmetric", "skew", "diagonal", "rectangular diagonal", "upper triangular", "lower triangular")
REGULAR = FRAMES | {"nonzero", "invertible", "full rank", "full column rank"}
_GROWING = {"psd": "psd", "pd": "psd", "nonnegative": "nonnegative", "positive": "nonnegative"}


def monomials(variables: int) -> Iterator[tuple[int, ...]]:
    """By degree. An unknown function is a polynomial in its arguments' entries, with a matrix for each of the first.

    >>> from itertools import islice
    >>> list(islice(monomials(2), 7))
    [(), (0,), (1,), (0, 0), (0, 1), (1, 1), (0, 0, 0)]
    """
    for degree in count() if variables else [0]:
        yield from combinations_with_replacement(range(variables), degree)


def inputs(scope: Scope, function: Symbol) -> int:
    """How many entries its arguments have."""
    return sum(scope.size(rows * columns) for rows, columns in function.takes)


def is_square(monomial: tuple[int, ...]) -> bool:
    return monomial[::2] == monomial[1::2]


def is_normalised(function: Symbol) -> bool:
    """No polynomial but a constant has orthonormal columns, so these are made orthonormal by Gram and Schmidt."""
    return bool(FRAMES & set(function.properties)) and set(function.properties) <= REGULAR


def kept_by(name: str, monomial: tuple[int, ...]) -> str | None:
    """A property of a later coefficient under which the values keep the first one's. None if there is none."""
    return name if name in _LINEAR else _GROWING.get(name) if is_square(monomial) else None


def always_has(scope: Scope, function: Symbol, name: str) -> bool:
    """True only if all the function's values have the property."""
    first, *later = scope.values[function]
    pairs = list(zip(islice(monomials(inputs(scope, function)), 1, None), later, strict=False))
    if not has_property(first, name):
        return False
    if name in REGULAR and (name not in FRAMES or is_normalised(function)) and has_property(first, "full column rank"):
        # Then `v' first' value v` is positive for each `v` but zero.
        shares = [(monomial, first.T @ a + a.T @ first) for monomial, a in pairs]
        return all(has_property(a, "psd") if is_square(monomial) else matrices.is_zero(a) for monomial, a in shares)
    return all(
        has_property(a, wanted) if (wanted := kept_by(name, monomial)) else matrices.is_zero(a) for monomial, a in pairs
    )


def applied(scope: Scope, term: Term) -> Matrix:
    entries = [x for arg in term.args for x in scope.value(arg).entries]
    pairs = zip(monomials(len(entries)), scope.values[term.symbol], strict=False)
    parts = (a * prod((entries[k] for k in monomial), start=ONE) for monomial, a in pairs if any(a.entries))
    total = sum(parts, filled(*scope.extent(term.shape)))
    if not is_normalised(term.symbol):
        return total
    if has_noise(total):
        raise Unsure("it is no polynomial in the normal variables")
    return Matrix.of_columns(total.rows, matrices.orthonormalised(map(total.column, range(total.columns))))


def jacobian(scope: Scope, term: Term) -> Matrix:
    function, variable = term.args
    entries = (Term("part", function, number(i + 1)) for i in range(scope.value(function).rows))
    rows = [scope.value(Term("grad", entry, variable)).entries for entry in entries]
    return Matrix.of_columns(scope.value(variable).rows, rows).T


def hessian(scope: Scope, term: Term) -> Matrix:
    return scope.value(Term("jacobian", Term("grad", *term.args), term.args[1]))


def density_parts(scope: Scope, term: Term) -> tuple[Number, Number]:
    """The exponent, and the divisor."""
    x, mean, variance = map(scope.value, term.args)
    at_point = variance.like(map(scalars.primal, variance.entries))
    require(has_property(at_point, "pd"), "the variance of a density is not positive definite")
    distance = ((x - mean).T @ matrices.inverse(variance) @ (x - mean)).scalar
    volume = scalars.integer_power(2 * scalars.pi(), x.rows) * matrices.determinant(variance)
    return -distance / 2, scalars.sqrt(volume)


def density(scope: Scope, term: Term) -> Matrix:
    exponent, volume = density_parts(scope, term)
    return scalar(scalars.exp(exponent) / volume)
