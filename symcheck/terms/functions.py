"""The functions that users call by name. One that is defined by others needs a record and an evaluator's line."""

from collections.abc import Callable
from typing import Any

from symcheck.terms import shapes
from symcheck.terms.entries import by_entries, diagonal, invertible, new_index, ordered, total, unit
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import column, same, scalar, square, then, to_scalar, value, whole
from symcheck.terms.symbols import ONE, SCALAR, Shape
from symcheck.terms.term import Term, integer, number, var


def function(
    name: str,
    shape: Callable[..., Shape],
    means: Callable[..., Term] | None = None,
    needs: Callable[..., list[Term]] | None = None,
    also: str = "",
    in_latex: str = "",
    **rest: Any,
) -> Operator:
    """`means` and `needs` take the arguments, and give the definition and the side conditions.

    >>> function("sinh", lambda a: scalar(a), lambda a: (Term("exp", a) - Term("exp", -a)) / number(2)).spellings
    ('sinh',)
    """
    if means:
        rest["definition"] = lambda term: means(*term.args)
    if needs:
        rest["domain"] = lambda term: needs(*term.args)
    return Operator(name, shape, spellings=(name, *also.split()), latex_spellings=tuple(in_latex.split()), **rest)


def _one_scalar(a: Term) -> Shape:
    return scalar(a)


def _at_least(low: int, a: Term) -> Term:
    return Term("ge", a, number(low))


def _positive(a: Term) -> Term:
    return Term("gt", a, number(0))


def _entrywise_product(a: Term, b: Term) -> Term:
    return by_entries(a.shape, lambda i, j: Term("part", a, i, j) * Term("part", b, i, j), a, b)


def _diag_shape(a: Term) -> Shape:
    """A column or a row becomes a matrix, and a square matrix gives its diagonal."""
    return (a.shape[0] * a.shape[1],) * 2 if ONE in value(a) else (square(a)[0], ONE)


def _diag(a: Term) -> Term:
    rows, columns = a.shape
    if ONE in a.shape:
        return diagonal(rows * columns, lambda j: Term("part", a, j), a)
    return total(rows, lambda j: Term("part", a, j, j) * unit(rows, j), a)


def _is_symmetric(term: Term) -> list[Term]:
    return [Term("is", term.args[0], data="symmetric")]


def _eigenvalues(a: Term) -> Term:
    return total(a.shape[0], lambda j: Term("eigval", a, j) * unit(a.shape[0], j), a)


def in_spectrum(a: Term, k: Term) -> list[Term]:
    return ordered(1, k.size or ONE, a.shape[0]) + ordered(k.size or ONE, a.shape[1])


def _vectors(name: str, matrix: Callable[[Term], Shape], side: int, **rest: Any) -> list[Operator]:
    """`name(A, k)` is one column of `names(A)`, which is square; `names(A, k)` has its first k."""

    def first(term: Term) -> Term | None:
        a, *count = term.args
        return Term("part", Term(term.op, a), Term("all"), Term("span", number(1), *count)) if count else None

    return [
        function(
            name,
            lambda a, k: then((matrix(a)[side], ONE), whole(k)),
            lambda a, k: Term("part", Term(name + "s", a), Term("all"), k),
            in_spectrum,
            **rest,
        ),
        function(
            name + "s",
            lambda a, k=None: (matrix(a)[side], matrix(a)[side] if k is None else whole(k)),
            needs=lambda a, k=None: ordered(0, k.size, a.shape[side]) if k else [],
            definition=first,
            **rest,
        ),
    ]


def _covariance(x: Term, y: Term | None = None) -> Term:
    y = y or x
    return Term("E", (x - Term("E", x)) * (y - Term("E", y)).T)


def _correlation(a: Term, b: Term) -> Term:
    return Term("Cov", a, b) / (Term("sqrt", Term("Var", a)) * Term("sqrt", Term("Var", b)))


def _rows(a: Term) -> Term:
    return integer(a.shape[0])


def _sample_covariance(a: Term, ddof: Term | None = None) -> Term:
    centred = a - Term("ones", _rows(a)) * Term("mean", a).T
    return centred.T * centred / (_rows(a) - (ddof or number(1)))


def _sample_correlation(a: Term) -> Term:
    spread = Term("cov", a)
    scale = diagonal(a.shape[1], lambda j: Term("pinv", Term("sqrt", Term("part", spread, j, j))), a)
    return scale * spread * scale


def _columns_vary(a: Term) -> list[Term]:
    j = new_index(a, name="j")
    varies = _positive(Term("part", Term("cov", a), var(j), var(j)))
    return [_at_least(2, _rows(a)), Term("forall", varies, number(1), integer(a.shape[1]), data=(j,))]


register(
    function("sqrt", _one_scalar, lambda a: Term("sqrtm", a), lambda a: [_at_least(0, a)]),
    function("abs", _one_scalar, lambda a: Term("norm", a)),
    function("exp", _one_scalar, latex=r"\exp"),
    function("log", _one_scalar, needs=lambda a: [_positive(a)], also="ln", latex=r"\log"),
    function("sin", _one_scalar, latex=r"\sin"),
    function("cos", _one_scalar, latex=r"\cos"),
    function(
        "tan",
        _one_scalar,
        lambda a: Term("sin", a) / Term("cos", a),
        lambda a: [invertible(Term("cos", a))],
        latex=r"\tan",
    ),
    function(
        "acos",
        _one_scalar,
        needs=lambda a: [Term("le", number(-1), a), Term("le", a, number(1))],
        also="arccos",
        latex=r"\arccos",
    ),
    function("atan", _one_scalar, also="arctan", latex=r"\arctan"),
)

register(
    function("tr", lambda a: then(SCALAR, square(a)), also="Tr trace", in_latex="Trace Sp Spur", linear="jointly"),
    function("det", lambda a: then(SCALAR, square(a)), in_latex="Det", latex=r"\det", is_polynomial=True),
    function("inv", square, lambda a: Term("pinv", a), lambda a: [invertible(a)]),
    function("pinv", lambda a: value(a)[::-1]),
    function("sqrtm", square, owes=lambda term: [Term("is", term.args[0], data="psd")]),
    function("adj", square, is_polynomial=True),  # the adjugate
    function("rank", to_scalar, in_latex="rk Rank rg Rang"),
    function("norm", to_scalar),
    function(
        "dot", lambda a, b: then(SCALAR, column(a), same(a, b)), lambda a, b: a.T * b, linear="each", is_symmetric=True
    ),
    function("kron", lambda a, b: (value(a)[0] * value(b)[0], a.shape[1] * b.shape[1]), linear="each"),
    function("vec", lambda a: (value(a)[0] * a.shape[1], ONE), in_latex="Vec", linear="jointly"),
    function("hadamard", same, _entrywise_product, linear="each", is_symmetric=True),
    function("diag", _diag_shape, _diag, in_latex="Diag", linear="jointly"),
    function("grad", lambda f, x: then(shapes.differentiable(x), scalar(f)), linear="first"),
    function("diff", lambda f, t: then(value(f), shapes.differentiable(t), scalar(t)), linear="first"),
)

register(
    function("eigval", lambda a, k: then(SCALAR, square(a), whole(k)), needs=in_spectrum, owes=_is_symmetric),
    function("eigvals", lambda a: (square(a)[0], ONE), _eigenvalues, owes=_is_symmetric),
    function(
        "singval",
        lambda a, k: then(SCALAR, value(a), whole(k)),
        lambda a, k: Term("sqrt", Term("eigval", a.T * a, k)),
        in_spectrum,
    ),
    *_vectors("eigvec", square, 0, owes=_is_symmetric),
    *_vectors("leftvec", value, 0),
    *_vectors("rightvec", value, 1),
)

register(
    function("E", value, linear="jointly"),
    function("Var", lambda x: (column(x), column(x)), _covariance, in_latex="var VAR", is_polynomial=True),
    function("Cov", lambda x, y: (column(x), column(y)), _covariance, in_latex="COV", linear="each"),
    function(
        "Corr",
        lambda a, b: scalar(a, b),
        _correlation,
        lambda a, b: [_positive(Term("Var", a)), _positive(Term("Var", b))],
        in_latex="cor Cor",
        is_symmetric=True,
    ),
    function(
        "mean",
        lambda a: (value(a)[1], ONE),
        lambda a: a.T * Term("ones", _rows(a)) / _rows(a),
        lambda a: ordered(1, a.shape[0]),
        linear="jointly",
    ),
    function(
        "cov",
        lambda a, ddof=None: then((value(a)[1], a.shape[1]), ddof and whole(ddof)),
        _sample_covariance,
        lambda a, ddof=None: [Term("ne", _rows(a), ddof) if ddof else _at_least(2, _rows(a))],
        is_polynomial=True,
    ),
    function("corr", lambda a: (value(a)[1], a.shape[1]), _sample_correlation, _columns_vary),
)
