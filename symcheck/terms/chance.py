"""Independence, conditioning and laws."""

from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import NOTHING, column, need, same, scalar, then, value, whole
from symcheck.terms.symbols import Shape
from symcheck.terms.term import Term


def _normal(x: Term, mean: Term, variance: Term) -> Shape:
    fits = value(variance) == (column(x), column(x))
    return then(NOTHING, same(x, mean), need(fits, "the variance does not fit the vector"))


register(
    Operator("independent", lambda x, y, *more: then(NOTHING, *map(value, (x, y, *more)))),
    Operator("normal", _normal),  # `x ~ N(mean, variance)`
    Operator(
        "normal_given", lambda x, mean, variance, y: then(_normal(x, mean, variance), value(y))
    ),  # `x | y ~ N(...)`
    Operator("chi2", lambda q, degrees: then(NOTHING, scalar(q), whole(degrees))),  # `q ~ chi2(degrees)`
    Operator("E_given", lambda x, y: then(value(x), value(y))),  # `E(x | y)`
    Operator("Var_given", lambda x, y: then((column(x), column(x)), value(y))),
)
