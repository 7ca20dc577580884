"""Numbers that depend on independent standard normal variables, and their exact moments.

The variables are numbered from zero. `~k` is an independent copy of variable `k`.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import prod

from flint import arb, fmpq

from symcheck.evaluate.limits import MAX_BITS, Unsure, check_size, spend
from symcheck.evaluate.matrices import (
    Matrix,
    cholesky,
    column,
    determinant,
    dot,
    identity,
    inverse,
    is_definite,
    is_zero,
    rank,
    trace,
)
from symcheck.evaluate.reals import ONE, ZERO, Arithmetic, Number, opaque
from symcheck.evaluate.scalars import Dual, evident_sign, exp, height, sign, sqrt

Monomial = tuple[int, ...]  # its variables in ascending order, each as often as its power
LinearForm = dict[int, Number]  # the coefficient of each variable
_MAX_PRODUCTS = 40_000
_MAX_DEGREE = 32


class Noisy(Arithmetic):
    """A number that varies with the normal variables. Under a derivative it stands inside the `Dual`."""

    __slots__ = ()

    def __add__(self, other: Number) -> Number:
        return NotImplemented if type(other) is Dual else _sum(self, other)

    def __mul__(self, other: Number) -> Number:
        return NotImplemented if type(other) is Dual else _product(self, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Number:
        return self * -ONE


class Polynomial(Noisy):
    """An irrational coefficient may be zero."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, Number]) -> None:
        self.terms = terms

    def __repr__(self) -> str:
        return repr(self.terms)


@dataclass(frozen=True, eq=False)
class Hidden(Noisy):
    """Some function of the `sources` that is almost surely defined, such as `abs(z)`."""

    sources: tuple[Polynomial, ...]
    has_moments: bool = True
    is_positive: bool = False  # almost surely, if this is True
    mean: Number = None  # if it is known
    exponential: tuple[Number, Number] | None = None  # the polynomials `p` and `q`, if it is `p exp(q)`


def normal(variable: int) -> Polynomial:
    return Polynomial({(variable,): ONE})


def polynomial(terms: Mapping[Monomial, Number]) -> Number:
    terms = {monomial: factor for monomial, factor in terms.items() if factor}
    return Polynomial(terms) if any(terms) else terms.get((), ZERO)


def terms_of(x: Number) -> Mapping[Monomial, Number]:
    if type(x) in (Hidden, Dual):
        raise Unsure("it is no polynomial in the normal variables")
    return x.terms if type(x) is Polynomial else {(): x}


def is_noisy(x: Number) -> bool:
    return is_noisy(x.value) or is_noisy(x.slope) if type(x) is Dual else isinstance(x, Noisy)


def has_noise(*matrices: Matrix) -> bool:
    return any(is_noisy(x) for a in matrices for x in a.entries if type(x) is not fmpq)


def degree(x: Number) -> int:
    return max(map(len, terms_of(x)))


def hidden(
    arguments: Iterable[Number], has_moments: bool = True, is_positive: bool = False, mean: Number = None
) -> Hidden:
    """A function of the arguments. With `has_moments` it has all its moments if they do."""
    sources: list[Polynomial] = []
    for x in arguments:
        if type(x) is Dual:
            raise Unsure("the derivative may not exist here")
        sources += x.sources if type(x) is Hidden else [x] if type(x) is Polynomial else []
        has_moments &= type(x) is not Hidden or x.has_moments
    return Hidden(tuple(dict.fromkeys(sources)), has_moments, is_positive, mean)


def is_concave(x: Number) -> bool:
    """Whether it is a concave polynomial of degree two or less. Then its exponential has all its moments."""
    if type(x) is not Polynomial or degree(x) > 2:
        return False
    _, form = as_quadratic(x)
    return is_definite(form.part(range(1, form.rows), range(1, form.rows)) * -1, strictly=False)


def exponential(factor: Number, exponent: Number) -> Number:
    """`factor exp(exponent)`, for a polynomial factor and a concave exponent.

    With the square completed, the exponential times the standard density is a multiple of another normal density.
    """
    (_, *variables), form = as_quadratic(exponent)
    rest = range(1, form.rows)
    variance, slope = inverse(identity(len(rest)) - form.part(rest, rest) * 2), form.part(rest, [0]) * 2
    centre = variance @ slope
    multiple = exp(form[0, 0] + dot(slope.entries, centre.entries) / 2) * sqrt(determinant(variance))
    tilted = factor
    if is_noisy(factor):
        moved = centre + cholesky(variance) @ column(variables)
        places = dict(zip(variables_of([exponent]), moved.entries, strict=True))
        tilted = substituted(factor, lambda k: places.get(k, normal(k)))
    found = hidden([factor, exponent], is_positive=_is_plainly_positive(factor), mean=multiple * mean(tilted))
    return replace(found, exponential=(factor, exponent))


def _is_plainly_positive(x: Number) -> bool:
    return x.is_positive if type(x) is Hidden else not is_noisy(x) and evident_sign(ONE * x) > 0


def _known_mean(x: Number) -> Number:
    """None if it is not known."""
    return x.mean if type(x) is Hidden else mean(x)


def _sum(x: Number, y: Number) -> Number:
    if not y:
        return x
    if Hidden in (type(x), type(y)):
        a, b = _known_mean(x), _known_mean(y)
        return hidden((x, y), mean=None if a is None or b is None else a + b)
    terms = dict(x.terms)
    spend(2 + len(terms) // 8 + len(terms_of(y)))
    for monomial, factor in terms_of(y).items():
        terms[monomial] = terms.get(monomial, ZERO) + factor
    return polynomial(terms)


def _product(x: Number, y: Number) -> Number:
    if not y:
        return ZERO
    if Hidden in (type(x), type(y)):
        return _hidden_product(x, y)
    others, terms = terms_of(y), defaultdict[Monomial, Number](lambda: ZERO)
    check_size(len(x.terms) * len(others), _MAX_PRODUCTS)
    check_size(degree(x) + degree(y), _MAX_DEGREE)
    spend(3 + 2 * len(x.terms) * len(others))
    for left, a in x.terms.items():
        for right, b in others.items():
            terms[tuple(sorted(left + right))] += a * b
    check_size(height(next(iter(terms.values()))), MAX_BITS)
    return polynomial(terms)


def _hidden_product(x: Number, y: Number) -> Number:
    left, right = (part.exponential if type(part) is Hidden else (part, ZERO) for part in (x, y))
    if left and right:
        return exponential(left[0] * right[0], left[1] + right[1])
    a, b = _known_mean(x), _known_mean(y)
    factorises = a is not None and b is not None and are_orthogonal(directions(x), directions(y))
    is_positive = _is_plainly_positive(x) and _is_plainly_positive(y)
    return hidden((x, y), is_positive=is_positive, mean=a * b if factorises else None)


@lru_cache(maxsize=4096)
def _moment(monomial: Monomial) -> int:
    """That of `z^k` is `1 * 3 * ... * (k - 1)` for an even `k`, and zero for an odd one."""
    return prod(0 if power % 2 else prod(range(1, power, 2)) for power in Counter(monomial).values())


def mean(x: Number) -> Number:
    if type(x) is Dual:
        if Hidden in (type(x.value), type(x.slope)):
            raise Unsure("the derivative may not pass under the expectation")
        return Dual(x.level, mean(x.value), mean(x.slope))
    if type(x) is Hidden:
        if x.mean is None and not x.has_moments:
            raise Unsure("the expectation may not exist")
        return opaque(lambda: arb(0, arb.pos_inf())) if x.mean is None else x.mean
    if type(x) is not Polynomial:
        return x
    spend(len(x.terms))
    return sum((factor * _moment(monomial) for monomial, factor in x.terms.items()), ZERO)


def mean_over_copies(x: Number) -> Number:
    """What is left is a polynomial in the variables themselves."""
    if type(x) is Dual:
        return Dual(x.level, mean_over_copies(x.value), mean_over_copies(x.slope))
    terms = defaultdict[Monomial, Number](lambda: ZERO)
    for monomial, factor in terms_of(x).items():
        copies = tuple(k for k in monomial if k < 0)
        terms[monomial[len(copies) :]] += factor * _moment(copies)
    return polynomial(terms)


def substituted(x: Number, value: Callable[[int], Number]) -> Number:
    if type(x) is Dual:
        return Dual(x.level, substituted(x.value, value), substituted(x.slope, value))
    return sum((prod(map(value, monomial), start=factor) for monomial, factor in terms_of(x).items()), ZERO)


def variables_of(numbers: Iterable[Number]) -> list[int]:
    return sorted({k for x in numbers for monomial in terms_of(x) for k in monomial})


def vanishes(numbers: Iterable[Number]) -> bool:
    """Identically. If a polynomial does not, it is almost surely not zero."""
    return is_zero(column([factor for x in numbers for factor in terms_of(x).values()]))


def as_quadratic(x: Number) -> tuple[list[Number], Matrix]:
    """A vector `v` of one and the variables, and the symmetric `A` for which the number is `v' A v`."""
    if degree(x) > 2:
        raise Unsure("it is no quadratic")
    places = [(), *((k,) for k in variables_of([x]))]

    def entry(i: int, j: int) -> Number:
        return terms_of(x).get(tuple(sorted(places[i] + places[j])), ZERO) / (1 if i == j else 2)

    return [polynomial({place: ONE}) for place in places], Matrix.build(len(places), len(places), entry)


def as_chi_squared(x: Number) -> tuple[Number, int] | None:
    """The positive `c` and the rank of the projector `P`, if the number is `c z' P z`."""
    if type(x) is not Polynomial or degree(x) != 2:
        return None
    _, form = as_quadratic(x)
    if sign(total := trace(form)) <= 0:
        return None
    scale = trace(square := form @ form) / total
    return (scale, rank(form)) if is_zero(column([*form.row(0), *(square - form * scale).entries])) else None


def is_never_negative(x: Number) -> bool:
    """Almost surely, if this is True."""
    if type(x) is Hidden:
        return x.is_positive
    return degree(x) <= 2 and is_definite(as_quadratic(x)[1], strictly=False)


def is_positive(x: Number) -> bool:
    """Almost surely, if this is True."""
    return is_never_negative(x) and (type(x) is Hidden or not vanishes([x]))


def directions(x: Number) -> list[LinearForm]:
    """The number is a function of these linear forms in the variables: their span holds its gradient everywhere."""
    if type(x) is Hidden:
        return [form for source in x.sources for form in directions(source)]
    forms = defaultdict[Monomial, LinearForm](dict)
    for monomial, factor in terms_of(x).items():
        for k, power in Counter(monomial).items():
            place = monomial.index(k)
            forms[monomial[:place] + monomial[place + 1 :]][k] = factor * power
    return list(forms.values())


def are_orthogonal(left: Sequence[LinearForm], right: Sequence[LinearForm]) -> bool:
    """If so, each function of the first forms is independent of each function of the others."""
    spend(2 * len(left) * len(right))
    return is_zero(column([sum((a[k] * b[k] for k in a if k in b), ZERO) for a in left for b in right]))
