"""The operators and relations on random values that hold normal variables. "For every outcome" is "almost surely"."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from typing import TYPE_CHECKING

from flint import arb, fmpq

from symcheck.evaluate import calculus, matrices, scalars
from symcheck.evaluate.chance import noise
from symcheck.evaluate.chance.noise import Hidden, Polynomial, has_noise, hidden
from symcheck.evaluate.limits import Unsure, check_size
from symcheck.evaluate.matrices import Matrix, dot, scalar
from symcheck.evaluate.reals import ONE, ZERO, Number, Real
from symcheck.evaluate.truths import SIGNS, Truth
from symcheck.terms.numbers import is_whole
from symcheck.terms.shapes import BINDERS, CONDITIONALS, DERIVATIVES, VECTORS
from symcheck.terms.term import Term, zeros

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

# Their ordinary rules only add, multiply and rearrange.
_POLYNOMIAL = frozenset(
    ("var", "member", "def", "apply", "block", "part", "diag", "add", "sub", "neg", "mul", "transpose", "tr", "det")
    + ("adj", "dot", "kron", "vec", "hadamard", "sum", "entry_sum", "mean", "cov", *DERIVATIVES, *CONDITIONALS)
)
# These are defined everywhere, and grow no faster than a polynomial.
_TAME = ("sin", "cos", "atan", "sign", "rank", "nuclear")
_LENGTHS = ("abs", "norm", "norm1", "norm_inf", "norm2")
_FACTORS = ("pinv", "singval", "singvals", "eigval", "eigvals", *VECTORS)
_MAX_POWER = 16


def value(scope: Scope, term: Term) -> Matrix | None:
    """Of a random term. None if the ordinary rule gives it."""
    if term.op in _POLYNOMIAL:
        return None
    if term.op in ("prod", "ordered_product"):
        factors = (inner.value(term.args[0]) for inner in scope.each(term))
        return reduce(operator.matmul, factors, matrices.identity(scope.size(term.shape[0])))
    if term.op == "count":
        return scalar(sum((_indicator(inner, term.args[0]) for inner in scope.each(term)), ZERO))
    if term.op == "indicator":
        return scalar(_indicator(scope, term.args[0]))
    if term.op in BINDERS:
        raise Unsure("a variable is bound round a normal one")
    if term.op == "log" and (density := term.args[0].meant).op == "normal_pdf" and not density.args[2].is_random:
        exponent, volume = calculus.density_parts(scope, density)
        return scalar(exponent - scalars.log(volume))
    arguments = [scope.value(arg) for arg in term.args if arg.is_random]
    if not has_noise(*arguments) or (term.op == "div" and not term.args[1].is_random):
        return None
    entries = [x for a in arguments for x in a.entries]
    if term.op in _TAME:
        return scalar(hidden(x for arg in term.args for x in scope.value(arg).entries))
    if term.op == "norm" and len(entries) > 1 and all(map(_law, entries)):
        return scalar(_real_power(dot(entries, entries), fmpq(1, 2)))
    if term.op in _LENGTHS:
        return scalar(_length(entries))
    if term.op in _FACTORS:
        return _factor(scope, term)
    if term.op not in _RULES:
        raise Unsure(f"{term.op} is not worked out for normal variables")
    return _RULES[term.op](scope, term)


def _is_nonzero(entries: list[Number]) -> bool:
    """Almost surely, if this is True."""
    return any(x.is_positive if type(x) is Hidden else not noise.vanishes([x]) for x in entries)


def _need(condition: bool) -> None:
    if not condition:
        raise Unsure("a side condition may fail for some values of a normal variable")


def _law(x: Number) -> tuple[Number, Number] | None:
    """The mean and the standard deviation, if the number is normal and not constant."""
    if type(x) is not Polynomial or noise.degree(x) > 1 or not _is_nonzero([x - noise.mean(x)]):
        return None
    return noise.mean(x), matrices.length([factor for monomial, factor in x.terms.items() if monomial])


def _chance_below(x: Number) -> Number:
    """For a standard normal variable."""
    return (1 + Real("erf", (x / scalars.sqrt(fmpq(2)),), arb.erf)) / 2 if scalars.sign(x) else fmpq(1, 2)


def _gamma(x: fmpq) -> Number:
    check_size(x, 10 * _MAX_POWER)
    if x > 1:
        return (x - 1) * _gamma(x - 1)
    return ONE if x == 1 else scalars.sqrt(scalars.pi()) if 2 * x == 1 else Real("gamma", (x,), arb.gamma)


def _mean_power(x: Number, exponent: fmpq) -> Number:
    """Of a multiple of a chi-squared variable. None for any other, or if it is infinite."""
    if not (found := noise.as_chi_squared(x)) or (half := fmpq(found[1], 2)) + exponent <= 0:
        return None
    return scalars.real_power(2 * found[0], exponent) * _gamma(half + exponent) / _gamma(half)


def _real_power(x: Number, exponent: fmpq) -> Number:
    _need(noise.is_positive(x))
    return hidden([x], has_moments=exponent >= 0, is_positive=True, mean=_mean_power(x, exponent))


def _length(entries: list[Number]) -> Number:
    mean = None
    if len(entries) == 1 and (law := _law(entries[0])):
        ratio = law[0] / law[1]
        density = scalars.exp(-ratio * ratio / 2) / scalars.sqrt(2 * scalars.pi())
        mean = law[0] * (2 * _chance_below(ratio) - 1) + 2 * law[1] * density
    return hidden(entries, is_positive=_is_nonzero(entries), mean=mean)


def _indicator(scope: Scope, statement: Term) -> Number:
    if (found := scope.truth(statement)) is not None:
        return ONE if found else ZERO
    _need(statement.op in SIGNS or statement.op in ("and", "or", "not"))
    if statement.op not in SIGNS:
        return hidden(_indicator(scope, part) for part in statement.args)
    gaps = (scope.value(statement.args[0]) - scope.value(statement.args[1])).entries
    if statement.op in ("eq", "ne"):
        return hidden(gaps)
    return hidden(gaps, mean=_chance_of_positive(gaps[0] if 1 in SIGNS[statement.op] else -gaps[0]))


def _chance_of_positive(x: Number) -> Number:
    """Where it is normal, or a constant and a multiple of a chi-squared variable. Else None."""
    if law := _law(x):
        return _chance_below(law[0] / law[1])
    constant = noise.terms_of(x).get((), ZERO) if type(x) is Polynomial else ZERO
    for way in (1, -1):
        if (found := noise.as_chi_squared((x - constant) * way)) and scalars.sign(limit := -constant * way) > 0:
            half, reach = fmpq(found[1], 2), limit / (2 * found[0])
            below = Real("gamma_share", (reach, half), lambda x, s: x.gamma_lower(s, regularized=1))
            return below if way < 0 else 1 - below
    return None


def _factor(scope: Scope, term: Term) -> Matrix:
    """Apart from symmetry, their side conditions speak only of sizes."""
    a = scope.value(term.args[0])
    _need(not term.op.startswith("eig") or noise.vanishes((a - a.T).entries))
    shape = scope.value(term.with_args((zeros(term.args[0].shape), *term.args[1:])))
    return shape.like(hidden(a.entries, has_moments=term.op != "pinv") for _ in shape.entries)


def _reciprocal(x: Number) -> Number:
    _need(_is_nonzero([x]))
    return _real_power(x, -ONE) if noise.is_positive(x) else hidden([x], has_moments=False)


def _inverse(a: Matrix) -> Matrix:
    coefficients, adjugate = matrices.characteristic(a)
    return adjugate.times(_reciprocal(coefficients[0] * (-1) ** a.rows))


def _power(scope: Scope, term: Term) -> Matrix:
    base, exponent, inner = scope.value(term.args[0]), scope.number(term.args[1]), term.args[0].meant
    _need(type(exponent) is fmpq)
    if not is_whole(term.args[1]) or exponent.q != 1:
        return scalar(_real_power(base.scalar, exponent))
    check_size(abs(count := int(exponent)), _MAX_POWER)
    if count % 2 == 0 and inner.op in ("norm", "abs", "sqrt"):
        entries = scope.value(inner.args[0]).entries
        base, count = scalar(entries[0] if inner.op == "sqrt" else dot(entries, entries)), count // 2
    if count < 0 and len(base.entries) == 1 and noise.is_positive(base.scalar):
        return scalar(_real_power(base.scalar, fmpq(count)))
    factor = _inverse(base) if count < 0 else base
    return reduce(operator.matmul, [factor] * abs(count), matrices.identity(base.rows))


def _exponential(x: Number) -> Number:
    return noise.exponential(ONE, x) if noise.is_concave(x) else hidden([x], has_moments=False, is_positive=True)


def _extreme(scope: Scope, term: Term) -> Matrix:
    a, b = map(scope.number, term.args)
    return scalar((a + b + _length([a - b]) * (1 if term.op == "larger" else -1)) / 2)


def _logarithm(scope: Scope, term: Term) -> Matrix:
    _need(noise.is_positive(x := scope.number(term.args[0])))
    return scalar(hidden([x], has_moments=False))


def _density(scope: Scope, term: Term) -> Matrix:
    _need(not term.args[2].is_random)
    exponent, volume = calculus.density_parts(scope, term)
    if noise.is_concave(exponent):
        return scalar(noise.exponential(ONE / volume, exponent))
    return scalar(hidden([exponent], is_positive=True))


_RULES: dict[str, Callable[[Scope, Term], Matrix]] = {
    "div": lambda scope, term: scope.value(term.args[0]) * _reciprocal(scope.number(term.args[1])),
    "inv": lambda scope, term: _inverse(scope.value(term.args[0])),
    "entry_product": lambda scope, term: scalar(reduce(operator.mul, scope.value(term.args[0]).entries)),
    "pow": _power,
    **dict.fromkeys(("larger", "smaller"), _extreme),
    "sqrt": lambda scope, term: scalar(_real_power(scope.number(term.args[0]), fmpq(1, 2))),
    "exp": lambda scope, term: scalar(_exponential(scope.number(term.args[0]))),
    "log": _logarithm,
    "normal_pdf": _density,
}


def is_varying(scope: Scope, statement: Term) -> bool:
    """Whether a random statement with no connective at its top is one for `truth` here."""
    if statement.op in BINDERS or statement.op in ("in", "same_set", "attained"):
        raise Unsure("a variable is bound round a normal one")
    return has_noise(*map(scope.value, statement.args))


def truth(scope: Scope, statement: Term) -> Truth:
    """None also if it holds for some values of the variables and fails for others."""
    if statement.op not in SIGNS:
        return None
    left, right = map(scope.value, statement.args)
    with suppress(Unsure):
        if statement.op in ("eq", "ne"):
            return noise.vanishes((left - right).entries) == (statement.op == "eq")
        for sign, gap in ((1, left - right), (-1, right - left)):
            if noise.is_never_negative(gap.scalar):
                return (sign if _is_nonzero(gap.entries) else 0) in SIGNS[statement.op]
    return None
