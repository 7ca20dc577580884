"""Norms, extremes and factors of matrices, and the eigenvalues of a pair."""

from collections.abc import Callable

from symcheck.terms import shapes
from symcheck.terms.entries import invertible, new_index, ordered, total, unit
from symcheck.terms.functions import function, in_spectrum
from symcheck.terms.records import Operator, register
from symcheck.terms.shapes import NOTHING, column, need, same, scalar, square, then, to_scalar, value, whole
from symcheck.terms.symbols import ONE, SCALAR, Shape, Size
from symcheck.terms.term import Term, integer, number, substitute, var


def _extreme(term: Term) -> Term | None:
    body, before = term.args[0], term.args[1] - number(1)
    if (size := (term.args[2] - before).size) is None:
        return None
    if term.op == "min_of":
        return -Term("max_of", -body, *term.args[1:], data=term.bound)
    return Term("largest", total(size, lambda j: substitute(body, {term.bound[0]: j + before}) * unit(size, j), term))


def _not_empty(term: Term) -> list[Term]:
    return ordered(whole(term.args[1]), whole(term.args[2]))


def _largest(size: Size, body: Callable[[Term], Term], near: Term) -> Term:
    if size is ONE:
        return body(number(1))
    index = new_index(near, name="j")
    return Term("max_of", body(var(index)), number(1), integer(size), data=(index,))


def _largest_column_sum(a: Term) -> Term:
    rows, columns = a.shape
    return _largest(columns, lambda j: total(rows, lambda i: Term("abs", Term("part", a, i, j)), a, j), a)


def _has_entries(norm: Term) -> list[Term]:
    return [fact for size in norm.args[0].shape for fact in ordered(1, size)]


def _length(a: Term) -> Size:
    need(ONE in value(a), f"a vector is needed here, but this is {shapes.describe(a.shape)}")
    return a.shape[0] * a.shape[1]


def _singular_values(term: Term) -> Term:
    a, count = term.args[0], term.shape[0]
    return total(count, lambda j: Term("singval", a, j) * unit(count, j), term)


def _on_arguments(of_arguments: Callable[..., Term]) -> Callable[[Term], Term]:
    return lambda term: of_arguments(*term.args)


register(
    # `max(EXPR for i in 1..n)` and `min(...)`
    *(
        Operator(name, shapes.ranged(scalar), payload=tuple, definition=_extreme, domain=_not_empty)
        for name in ("max_of", "min_of")
    ),
    function(  # of the entries of a column: the first eigenvalue of the matrix that has them on its diagonal
        "largest",
        lambda v: then(SCALAR, column(v)),
        lambda v: Term("eigval", Term("diag", v), number(1)),
        lambda v: ordered(1, v.shape[0]),
        is_folded=True,
    ),
    Operator(  # `sum(v)`
        "entry_sum",
        lambda v: then(SCALAR, _length(v)),
        linear="jointly",
        definition=_on_arguments(lambda v: total(_length(v), lambda i: Term("part", v, i), v)),
    ),
    Operator(  # `prod(v)`
        "entry_product",
        lambda v: then(SCALAR, _length(v)),
        is_polynomial=True,
        definition=_on_arguments(lambda v: Term("det", Term("diag", v))),
    ),
    # `norm(A, 1)` and `norm(A, inf)` are induced norms, and so the usual ones for a column.
    Operator("norm1", to_scalar, is_folded=True, definition=_on_arguments(_largest_column_sum), domain=_has_entries),
    Operator("norm_inf", to_scalar, definition=_on_arguments(lambda a: Term("norm1", a.T)), domain=_has_entries),
    Operator("nuclear", to_scalar, definition=_on_arguments(lambda a: Term("tr", Term("sqrtm", a.T * a)))),  # "nuc"
    function(
        "cond",
        lambda a: then(SCALAR, square(a)),
        lambda a: Term("norm2", a) * Term("norm2", Term("inv", a)),
        lambda a: [invertible(a), *ordered(1, a.shape[0])],
    ),
    function("sign", lambda a: scalar(a), lambda a: a * Term("pinv", Term("abs", a)), also="sgn"),
    function("chol", square, owes=lambda term: [Term("is", term.args[0], data="pd")]),
    Operator(  # `singvals(A)`. The reader adds the length of the shorter side.
        "singvals",
        lambda a, count: then((whole(count), ONE), value(a)),
        definition=_singular_values,
        domain=lambda term: [fact for side in term.args[0].shape for fact in ordered(0, term.shape[0], side)],
    ),
    # `t is eigenvalue of A` and `v is eigenvector of A`
    Operator("eigenvalue_of", lambda t, a: then(NOTHING, scalar(t), square(a))),
    Operator("eigenvector_of", lambda v, a: then(NOTHING, need(column(v) is square(a)[0], "the sizes differ"))),
)


def _whitener(b: Term) -> Term:
    return Term("inv", Term("sqrtm", b))


def _whitened(a: Term, b: Term) -> Term:
    return _whitener(b) * a * _whitener(b)


def _of_pair(name: str, shape: Callable[..., Shape], means: Callable[..., Term]) -> Operator:
    """`eigval(A, B, k)` and its like solve `A v = t B v`."""
    return Operator(
        name,
        shape,
        definition=_on_arguments(means),
        domain=lambda term: in_spectrum(term.args[0], term.args[2]) if term.args[2:] else [],
        owes=lambda term: [Term("is", term.args[0], data="symmetric"), Term("is", term.args[1], data="pd")],
    )


register(
    _of_pair(
        "pair_eigval",
        lambda a, b, k: then(SCALAR, square(a), same(a, b), whole(k)),
        lambda a, b, k: Term("eigval", _whitened(a, b), k),
    ),
    _of_pair(
        "pair_eigvec",
        lambda a, b, k: then((square(a)[0], ONE), same(a, b), whole(k)),
        lambda a, b, k: _whitener(b) * Term("eigvec", _whitened(a, b), k),
    ),
    _of_pair(
        "pair_eigvecs",
        lambda a, b: then(square(a), same(a, b)),
        lambda a, b: _whitener(b) * Term("eigvecs", _whitened(a, b)),
    ),
)
