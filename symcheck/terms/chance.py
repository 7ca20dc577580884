"""Independence, conditioning and laws; unknown functions, and the derivatives of vectors."""

from symcheck.terms.functions import function
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import NOTHING, applied, column, differentiable, need, same, scalar, then, value, whole
from symcheck.terms.symbols import SCALAR, Shape, Symbol
from symcheck.terms.term import Term, integer, number


def _normal(x: Term, mean: Term, variance: Term) -> Shape:
    fits = value(variance) == (column(x), column(x))
    return then(NOTHING, same(x, mean), need(fits, "the variance does not fit the vector"))


def _plain_normal(x: Term, mean: Term, variance: Term) -> Shape:
    need(not mean.is_random and not variance.is_random, "a law's mean and variance are constants; write `x | y ~`")
    return _normal(x, mean, variance)


def _density(x: Term, mean: Term, variance: Term) -> Term:
    two, distance = number(2), (x - mean).T * Term("inv", variance) * (x - mean)
    volume = Term("pow", two * Term("pi"), integer(x.shape[0])) * Term("det", variance)
    return Term("exp", -distance / two) / Term("sqrt", volume)


register(
    Operator("independent", lambda x, y, *more: then(NOTHING, *map(value, (x, y, *more)))),
    Operator("normal", _plain_normal),  # `x ~ N(mean, variance)`
    Operator(
        "normal_given", lambda x, mean, variance, y: then(_normal(x, mean, variance), value(y))
    ),  # `x | y ~ N(...)`
    Operator("chi2", lambda q, degrees: then(NOTHING, scalar(q), whole(degrees))),  # `q ~ chi2(degrees)`
    Operator("E_given", lambda x, y: then(value(x), value(y))),  # `E(x | y)`
    Operator("Var_given", lambda x, y: then((column(x), column(x)), value(y))),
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
