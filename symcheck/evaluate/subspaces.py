"""Subspaces, each held as its orthogonal projector."""

from symcheck.evaluate.matrices import Matrix, assembled, echelon, identity, inverse, null_space


def _onto(basis: Matrix) -> Matrix:
    return basis @ inverse(basis.T @ basis) @ basis.T


def column_space(*parts: Matrix) -> Matrix:
    a = assembled(parts, [len(parts)])
    return _onto(a.part(range(a.rows), echelon(a)[1]))


def kernel(a: Matrix) -> Matrix:
    return _onto(Matrix.of_columns(a.columns, null_space(a)))


def complement(space: Matrix) -> Matrix:
    return identity(space.rows) - space


def intersection(first: Matrix, second: Matrix) -> Matrix:
    return kernel(assembled((complement(first), complement(second)), [1, 1]))
