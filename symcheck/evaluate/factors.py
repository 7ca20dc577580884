"""The operators that rest on a factorisation: eigenvalues, singular values, their vectors, and roots of matrices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from symcheck.evaluate import matrices
from symcheck.evaluate.limits import OUT_OF_RANGE, Unsure, require
from symcheck.evaluate.matrices import Matrix, column, scalar
from symcheck.evaluate.reals import ZERO, Number
from symcheck.evaluate.scalars import Dual, rationalised, sign
from symcheck.terms.shapes import VECTORS
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope


def _vanishes(x: Number) -> bool:
    if type(x) is not Dual:
        return not sign(x)
    if _vanishes(x.value) and _vanishes(x.slope):
        return True
    raise Unsure("the matrix is not symmetric nearby")


def _symmetric(scope: Scope, argument: Term) -> Matrix:
    """After a misuse, evaluation goes on with a stand-in, to see whether the side conditions rule the instance out."""
    a = scope.value(argument)
    if all(_vanishes(a[i, j] - a[j, i]) for i in range(a.rows) for j in range(i)):
        return a
    scope.run.misuses.append((argument, "symmetric"))
    return (a + a.T).times(fmpq(1, 2))


def _definite(scope: Scope, argument: Term) -> Matrix:
    a = _symmetric(scope, argument)
    if matrices.is_definite(a, strictly=True):
        return a
    scope.run.misuses.append((argument, "pd"))
    return matrices.identity(a.rows)


def _position(scope: Scope, index: Term, count: int) -> int:
    require(1 <= scope.integer(index) <= count, OUT_OF_RANGE)
    return scope.integer(index) - 1


def eigval(scope: Scope, term: Term) -> Matrix:
    k = _position(scope, term.args[1], scope.size(term.args[0].shape[0]))
    return scalar(eigvals(scope, term).entries[k])


def eigvals(scope: Scope, term: Term) -> Matrix:
    return column(scope.run.bases.spectrum(_symmetric(scope, term.args[0])).values)


def singval(scope: Scope, term: Term) -> Matrix:
    a = scope.value(term.args[0])
    return scalar(scope.run.bases.singular_value(a, _position(scope, term.args[1], min(a.rows, a.columns))))


def _singular_values(scope: Scope, a: Matrix) -> list[Number]:
    return [scope.run.bases.singular_value(a, k) for k in range(min(a.rows, a.columns))]


def singvals(scope: Scope, term: Term) -> Matrix:
    values, count = _singular_values(scope, scope.value(term.args[0])), scope.integer(term.args[1])
    require(0 <= count <= len(values), OUT_OF_RANGE)
    return column(values[:count])


def spectral_norm(scope: Scope, term: Term) -> Matrix:
    a = scope.value(term.args[0])
    return scalar(matrices.length(a.entries) if min(a.rows, a.columns) < 2 else scope.run.bases.singular_value(a, 0))


def nuclear_norm(scope: Scope, term: Term) -> Matrix:
    return scalar(sum(_singular_values(scope, scope.value(term.args[0])), ZERO))


def condition_number(scope: Scope, term: Term) -> Matrix:
    a = scope.value(term.args[0])
    require(a.rows and sign(matrices.determinant(a)), "the matrix in cond is singular")
    values = _singular_values(scope, a)
    return scalar(values[0] / values[-1])


def vectors(scope: Scope, term: Term) -> Matrix:
    kind, argument = VECTORS[term.op], term.args[0]
    return _chosen(scope, term, _symmetric(scope, argument) if kind == "eig" else scope.value(argument), kind)


def _chosen(scope: Scope, term: Term, a: Matrix, kind: str) -> Matrix:
    rows, count = scope.extent(term.shape)
    require(0 <= count <= rows or not term.op.endswith("s"), OUT_OF_RANGE)
    places = range(count) if term.op.endswith("s") else [_position(scope, term.args[-1], min(a.rows, a.columns))]
    columns = []
    for k in places:
        vector, space = scope.run.bases.vector(a, kind, k)
        scope.chosen.setdefault((space, k), term)
        columns.append((vector * -1 if (space, k) in scope.flips else vector).entries)
    return Matrix.of_columns(rows, columns)


def pair_eigval(scope: Scope, term: Term) -> Matrix:
    a, b = _symmetric(scope, term.args[0]), _definite(scope, term.args[1])
    k, whitener = _position(scope, term.args[2], a.rows), matrices.inverse(matrices.cholesky(b))
    return scalar(scope.run.bases.spectrum(whitener @ a @ whitener.T).values[k])


def pair_vectors(scope: Scope, term: Term) -> Matrix:
    """With the symmetric root, so that `eigvec(A, B, k)` and the vector of the whitened matrix are one choice."""
    a, b = _symmetric(scope, term.args[0]), _definite(scope, term.args[1])
    whitener = scope.run.bases.spectrum(matrices.inverse(b)).root()
    whitened = whitener @ a @ whitener
    return whitener @ _chosen(scope, term, whitened.like(map(rationalised, whitened.entries)), "eig")


def sqrtm(scope: Scope, term: Term) -> Matrix:
    spectrum = scope.run.bases.spectrum(_symmetric(scope, term.args[0]))
    if spectrum.values and sign(spectrum.values[-1]) < 0:
        scope.run.misuses.append((term.args[0], "psd"))
    return spectrum.root()


def chol(scope: Scope, term: Term) -> Matrix:
    return matrices.cholesky(_definite(scope, term.args[0]))
