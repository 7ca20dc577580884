"""Independence, conditioning and laws; unknown functions, and the derivatives of vectors."""

from functools import reduce

from symcheck.terms.functions import function
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import (
    NOTHING,
    applied,
    column,
    differentiable,
    need,
    same,
    scalar,
    then,
    value,
    whole,
)
from symcheck.terms.symbols import SCALAR, Shape, Symbol
from symcheck.terms.term import Term, integer, number, zeros


def _normal(x: Term, mean: Term, variance: Term) -> Shape:
    fits = value(variance) == (column(x), column(x))
    return then(NOTHING, same(x, mean), need(fits, "the variance does not fit the vector"))


def _plain_normal(x: Term, mean: Term, variance: Term) -> Shape:
    need(not mean.is_random and not variance.is_random, "a law's mean and variance are constants; write `x | y ~`")
    return _normal(x, mean, variance)


def _density(x: Term, mean: Term, variance: Term) -> Term:
    two, distance = number(2), (x - mean).T * Term("inv", variance) * (x - mean)
    volume = integer(x.shape[0]) * Term("log", two * Term("pi")) + Term("log", Term("det", variance))
    return Term("exp", -(volume + distance) / two)


def pair(x: Term, y: Term) -> Term:
    """One matrix that holds both, whatever their shapes."""
    right, below = (Term("zeros", integer(a.shape[0]), integer(b.shape[1])) for a, b in ((x, y), (y, x)))
    return Term("block", x, right, below, y, data=(2, 2))


def is_function_of(x: Term, y: Term) -> Term:
    return Term("surely", Term("eq", Term("E_given", x, y), x))


def is_normal(x: Term) -> Term:
    """Of a column, whatever its mean and variance. This statement is basic."""
    return Term("normal", x, Term("E", x), Term("Var", x))


def _mutual(statement: Term) -> Term | None:
    first, *others = statement.args
    if len(others) == 1:
        return None
    return Term("and", Term("independent", first, reduce(pair, others)), Term("independent", *others))


def _normal_law(statement: Term) -> Term | None:
    x, mean, variance = statement.args
    if statement is is_normal(x):
        return None
    return Term("and", is_normal(x), Term("eq", Term("E", x), mean), Term("eq", Term("Var", x), variance))


def _conditional_law(statement: Term) -> Term | None:
    """Where the variance is constant, what is left of x after its mean does not depend on y."""
    x, mean, variance, y = statement.args
    if not variance.is_random:
        rest = x - mean
        law = Term("normal", rest, zeros(x.shape), variance)
        return Term("and", is_function_of(mean, y), law, Term("independent", rest, y))
    moments = Term("E_given", x, y), Term("Var_given", x, y)
    if moments == (mean, variance):
        return None
    equal = (Term("surely", Term("eq", *sides)) for sides in zip(moments, (mean, variance), strict=True))
    return Term("and", Term("normal_given", x, *moments, y), *equal)


def _conditional_variance(term: Term) -> Term:
    x, y = term.args
    mean = Term("E_given", x, y)
    return Term("E_given", x * x.T, y) - mean * mean.T


def _partial(call: Term, *indices: Term, data: tuple[int, ...]) -> Shape:
    need(call.op == "apply" and set(data) <= set(range(len(call.args))), "the function has no such argument")
    need(data and len(indices) == 2 + 2 * len(data), "each entry takes two indices")
    return then(SCALAR, *map(whole, indices))


register(
    Operator("independent", lambda x, y, *more: then(NOTHING, *map(value, (x, y, *more))), definition=_mutual),
    Operator("normal", _plain_normal, definition=_normal_law),  # `x ~ N(mean, variance)`
    Operator(  # `x | y ~ N(mean, variance)`
        "normal_given",
        lambda x, mean, variance, y: then(_normal(x, mean, variance), value(y)),
        definition=_conditional_law,
    ),
    Operator("chi2", lambda q, degrees: then(NOTHING, scalar(q), whole(degrees))),  # `q ~ chi2(degrees)`
    Operator("E_given", lambda x, y: then(value(x), value(y))),  # `E(x | y)`
    Operator("Var_given", lambda x, y: then((column(x), column(x)), value(y)), definition=_conditional_variance),
)

register(
    function(
        "normal_pdf",
        lambda x, mean, variance: then(SCALAR, _normal(x, mean, variance)),
        _density,
        lambda x, mean, variance: [Term("is", variance, data="pd")],
    ),
    Operator("apply", applied, payload=Symbol),  # `f(x, t)`, of an unknown function
    function("jacobian", lambda f, x: then((column(f), column(x)), differentiable(x)), linear="first"),
    function("hessian", lambda f, x: then((column(x), column(x)), differentiable(x), scalar(f)), linear="first"),
)

# These occur only in proofs. A `partial` holds a call, the row and column of an entry of its value, and those of each
# entry that it is differentiated by; the payload says in which argument these lie. `smooth` holds any call.
register(
    Operator("partial", _partial, payload=tuple),
    Operator("smooth", lambda call: then(NOTHING, need(call.op == "apply", "a function is needed here"))),
)
