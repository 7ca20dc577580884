"""What each operator of the language means, with its side conditions. A new function gets its value here."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import lru_cache, partial, reduce
from typing import TYPE_CHECKING

from flint import fmpq

from symcheck.evaluate import calculus, factors, matrices, optima, scalars, subspaces
from symcheck.evaluate.chance import moments
from symcheck.evaluate.limits import MAX_BITS, OUT_OF_RANGE, Unsure, check_size, require
from symcheck.evaluate.matrices import Matrix, column, diagonal_matrix, dot, filled, scalar
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import Dual, quotient, sign
from symcheck.terms.numbers import is_whole
from symcheck.terms.shapes import CONDITIONALS, VECTORS, selection
from symcheck.terms.symbols import ONE as UNIT_SIZE
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term
from symcheck.work import meter, uncounted

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

Rule = Callable[["Scope", Term], Matrix]


def _of_matrices(function: Callable[..., Matrix]) -> Rule:
    return lambda scope, term: function(*map(scope.value, term.args))


def _to_scalar(function: Callable[..., Number]) -> Rule:
    return lambda scope, term: scalar(function(*map(scope.value, term.args)))


def _of_scalars(function: Callable[..., Number]) -> Rule:
    return lambda scope, term: scalar(function(*map(scope.number, term.args)))


@lru_cache(maxsize=1024)
def literal(digits: str) -> fmpq:
    check_size(len(digits), 4000)
    return fmpq(*Fraction(digits).as_integer_ratio())


@lru_cache(maxsize=4)
@uncounted()
def _table(term: Term) -> Matrix:
    rows = term.table.rows
    return Matrix(len(rows), len(rows[0]), [fmpq(x.numerator, x.denominator) for row in rows for x in row])


def _product(scope: Scope, term: Term) -> Matrix:
    left, right = term.args
    if left.op == "indicator" and not scope.number(left):  # a term that `where` leaves out need not be defined
        return filled(*scope.extent(term.shape))
    a, b = scope.value(left), scope.value(right)
    return b * a.scalar if left.shape == SCALAR else a * b.scalar if right.shape == SCALAR else a @ b


def _power(scope: Scope, term: Term) -> Matrix:
    base, exponent = term.args
    if base.shape != SCALAR:
        return matrices.power(scope.value(base), scope.integer(exponent))
    value = scope.number(exponent)
    if not (is_whole(exponent) and type(value) is fmpq and value.q == 1):
        return scalar(scalars.real_power(scope.number(base), value))
    count = int(value)
    if base.op == "norm" and count > 0 and count % 2 == 0:  # smooth, even where the norm is not
        entries = scope.value(base.args[0]).entries
        return scalar(scalars.integer_power(dot(entries, entries), count // 2))
    return scalar(scalars.integer_power(scope.number(base), count))


def _part(scope: Scope, term: Term) -> Matrix:
    whole, chosen = scope.value(term.args[0]), []
    for bounds, size in zip(_selection(term), (whole.rows, whole.columns), strict=True):
        first, count = scope.extent(bounds)
        require(first >= 1 and count >= 0 and first + count - 1 <= size, OUT_OF_RANGE)
        chosen.append(range(first - 1, first - 1 + count))
    return whole.part(*chosen)


_selection = lru_cache(maxsize=1024)(lambda term: selection(*term.args))


def _diag(scope: Scope, term: Term) -> Matrix:
    a = scope.value(term.args[0])
    return diagonal_matrix(a.entries) if UNIT_SIZE in term.args[0].shape else column(a.diagonal())


def _extreme(direction: int, *numbers: Number) -> Number:
    require(numbers, "there is nothing to take the largest or smallest of")
    return reduce(lambda a, b: (a + b + scalars.absolute(a - b) * direction) / 2, numbers)


def _extreme_of_range(direction: int) -> Rule:
    return lambda scope, term: scalar(_extreme(direction, *(inner.number(term.args[0]) for inner in scope.each(term))))


def _largest_column_sum(a: Matrix) -> Number:
    require(a.entries, "a norm is taken of a matrix with no entries")
    return _extreme(1, *(sum(map(scalars.absolute, a.column(j)), ZERO) for j in range(a.columns)))


def _sum(scope: Scope, term: Term) -> Matrix:
    return sum((inner.value(term.args[0]) for inner in scope.each(term)), filled(*scope.extent(term.shape)))


def _multiplied(numbers: Iterable[Number]) -> Number:
    total = ONE
    for x in numbers:
        total *= x
        check_size(bits := scalars.height(total), MAX_BITS)
        meter.spent += bits // 256
    return total


def _ordered_product(scope: Scope, term: Term) -> Matrix:
    total = matrices.identity(scope.size(term.shape[0]))
    for inner in scope.each(term):
        total @= inner.value(term.args[0])
        check_size(total.height, MAX_BITS)
    return total


def _indicator(scope: Scope, statement: Term) -> Number:
    if (found := scope.truth(statement)) is None:
        raise Unsure("a statement that is counted is too close to call")
    return ONE if found else ZERO


def _derivative(scope: Scope, term: Term) -> Matrix:
    """One pass for each entry of the variable, with that entry a dual number."""
    function, variable = term.args
    point, place, level = scope.value(variable), scope.place(variable), scope.level + 1
    slopes = []
    for k, x in enumerate(point.entries):
        members = list(scope.values[variable.symbol])
        members[place] = point.like([*point.entries[:k], Dual(level, x, ONE), *point.entries[k + 1 :]])
        found = scope.with_values({variable.symbol: members}, level).value(function)
        slopes += [y.slope if type(y) is Dual and y.level == level else ZERO for y in found.entries]
    if not point.entries:
        scope.value(function)  # for its side conditions
    return Matrix(*scope.extent(term.shape), slopes)


def _defined(scope: Scope, term: Term) -> Matrix:
    """An argument must have a value, even one that the definition does not use."""
    body, *_ = map(scope.value, term.args)
    return body


def _held(scope: Scope, term: Term) -> Matrix:
    body, value = term.args
    return scope.with_values({term.bound[0]: [scope.value(value)]}).value(body)


def _mean(a: Matrix) -> Matrix:
    return column([sum(a.column(j), ZERO) for j in range(a.columns)]).times(quotient(ONE, fmpq(a.rows)))


def _scatter(a: Matrix) -> Matrix:
    mean = _mean(a)
    return a.T @ a - mean @ mean.T * a.rows


def _sample_covariance(scope: Scope, term: Term) -> Matrix:
    a = scope.value(term.args[0])
    ddof = scope.integer(term.args[1]) if len(term.args) > 1 else 1
    return _scatter(a).times(quotient(ONE, fmpq(a.rows - ddof), "the divisor of cov is zero"))


def _sample_correlation(a: Matrix) -> Matrix:
    scatter = _scatter(a)
    scales = [quotient(ONE, scalars.sqrt(x), "a column in corr is constant") for x in scatter.diagonal()]
    return Matrix.build(a.columns, a.columns, lambda i, j: ONE if i == j else scatter[i, j] * scales[i] * scales[j])


RULES: dict[str, Rule] = {
    "num": lambda _, term: scalar(literal(term.digits)),
    **dict.fromkeys(("var", "member"), lambda scope, term: scope.lookup(term)),
    "def": _defined,
    "at": _held,
    "data": lambda _, term: _table(term),
    "pi": _of_scalars(scalars.pi),
    "identity": lambda scope, term: matrices.identity(scope.integer(term.args[0])),
    "zeros": lambda scope, term: filled(*scope.extent(term.shape)),
    "ones": lambda scope, term: filled(*scope.extent(term.shape), ONE),
    "block": lambda scope, term: matrices.assembled(map(scope.value, term.args), term.row_lengths),
    "part": _part,
    "diag": _diag,
    "add": _of_matrices(operator.add),
    "sub": _of_matrices(operator.sub),
    "neg": _of_matrices(lambda a: a * -1),
    "mul": _product,
    "div": _of_matrices(lambda a, b: a * quotient(ONE, b.scalar)),
    "pow": _power,
    "transpose": _of_matrices(lambda a: a.T),
    "tr": _to_scalar(matrices.trace),
    "det": _to_scalar(matrices.determinant),
    "inv": _of_matrices(matrices.inverse),
    "adj": _of_matrices(lambda a: matrices.characteristic(a)[1]),
    "pinv": _of_matrices(matrices.pseudo_inverse),
    **dict.fromkeys(("rank", "dim"), _to_scalar(lambda a: fmpq(matrices.rank(a)))),
    "dot": _to_scalar(lambda a, b: dot(a.entries, b.entries)),
    "norm": _to_scalar(lambda a: matrices.length(a.entries)),
    "norm1": _to_scalar(_largest_column_sum),
    "norm_inf": _to_scalar(lambda a: _largest_column_sum(a.T)),
    "norm2": factors.spectral_norm,
    "nuclear": factors.nuclear_norm,
    "cond": factors.condition_number,
    "kron": _of_matrices(matrices.kron),
    "vec": _of_matrices(lambda a: column(a.T.entries)),
    "hadamard": _of_matrices(lambda a, b: a.like(map(operator.mul, a.entries, b.entries))),
    "abs": _of_scalars(scalars.absolute),
    "sqrt": _of_scalars(scalars.sqrt),
    "exp": _of_scalars(scalars.exp),
    "log": _of_scalars(scalars.log),
    "sin": _of_scalars(scalars.sin),
    "cos": _of_scalars(scalars.cos),
    "tan": _of_scalars(scalars.tan),
    "acos": _of_scalars(scalars.acos),
    "atan": _of_scalars(scalars.atan),
    "sign": _of_scalars(lambda x: ONE * sign(x)),
    "larger": _of_scalars(partial(_extreme, 1)),
    "smaller": _of_scalars(partial(_extreme, -1)),
    "largest": _to_scalar(lambda v: _extreme(1, *v.entries)),
    "max_of": _extreme_of_range(1),
    "min_of": _extreme_of_range(-1),
    "eigval": factors.eigval,
    "eigvals": factors.eigvals,
    "singval": factors.singval,
    "singvals": factors.singvals,
    **dict.fromkeys(VECTORS, factors.vectors),
    "pair_eigval": factors.pair_eigval,
    **dict.fromkeys(("pair_eigvec", "pair_eigvecs"), factors.pair_vectors),
    "sqrtm": factors.sqrtm,
    "chol": factors.chol,
    **dict.fromkeys(("range", "spanned", "subspace_sum"), _of_matrices(subspaces.column_space)),
    "null": _of_matrices(subspaces.kernel),
    "perp": _of_matrices(subspaces.complement),
    "intersect": _of_matrices(subspaces.intersection),
    "proj": _of_matrices(lambda space: space),
    "sum": _sum,
    "prod": lambda scope, term: scalar(_multiplied(inner.number(term.args[0]) for inner in scope.each(term))),
    "ordered_product": _ordered_product,
    "entry_sum": _to_scalar(lambda v: sum(v.entries, ZERO)),
    "entry_product": _to_scalar(lambda v: _multiplied(v.entries)),
    "count": lambda scope, term: scalar(sum((_indicator(inner, term.args[0]) for inner in scope.each(term)), ZERO)),
    "indicator": lambda scope, term: scalar(_indicator(scope, term.args[0])),
    **dict.fromkeys(("grad", "diff"), _derivative),
    **dict.fromkeys(("max", "min"), optima.exact_value),
    "jacobian": calculus.jacobian,
    "hessian": calculus.hessian,
    "apply": calculus.applied,
    "normal_pdf": calculus.density,
    "E": moments.expectation,
    **dict.fromkeys(("Var", "Cov"), lambda scope, term: moments.covariance(scope, term.args[0], term.args[-1])),
    "Corr": moments.correlation,
    **dict.fromkeys(CONDITIONALS, moments.conditional),
    "mean": _of_matrices(_mean),
    "cov": _sample_covariance,
    "corr": _of_matrices(_sample_correlation),
}
