"""The properties that a declaration or an `is` can name, and the relations that are equations."""

import operator
from collections.abc import Callable
from itertools import combinations

from symcheck.evaluate.matrices import Matrix, column, determinant, identity, is_definite, is_zero, rank, scalar
from symcheck.evaluate.reals import ZERO
from symcheck.evaluate.scalars import sign

Residual = Callable[[Matrix], Matrix]


def _asymmetry(a: Matrix) -> Matrix:
    return a - a.T


def _from_orthonormal(a: Matrix) -> Matrix:
    return a.T @ a - identity(a.columns)


def _from_idempotent(a: Matrix) -> Matrix:
    return a @ a - a


def _entries(where: Callable[[int, int], bool]) -> Residual:
    return lambda a: Matrix.build(a.rows, a.columns, lambda i, j: a[i, j] if where(i, j) else ZERO)


def _turning(v: Matrix, a: Matrix) -> Matrix:
    """Zero if `A v` and `v` are dependent."""
    pairs = combinations(zip(v.entries, (a @ v).entries, strict=True), 2)
    return column([x * image_of_y - y * image_of_x for (x, image_of_x), (y, image_of_y) in pairs])


# What must be zero for a relation to hold. An eigenvector must also be nonzero.
RELATIONS: dict[str, Callable[[Matrix, Matrix], Matrix]] = {
    "eq": operator.sub,
    **dict.fromkeys(("inside", "subset"), lambda part, space: space @ part - part),
    "eigenvalue_of": lambda t, a: scalar(determinant(a - identity(a.rows) * t.scalar)),
    "eigenvector_of": _turning,
}
# What must be zero for a property,
EQUATIONS: dict[str, tuple[Residual, ...]] = {
    **dict.fromkeys(("symmetric", "psd", "pd"), (_asymmetry,)),
    **dict.fromkeys(("unit", "orthonormal", "orthogonal"), (_from_orthonormal,)),
    "skew": (lambda a: a + a.T,),
    **dict.fromkeys(("diagonal", "rectangular diagonal"), (_entries(operator.ne),)),
    "upper triangular": (_entries(operator.gt),),
    "lower triangular": (_entries(operator.lt),),
    "idempotent": (_from_idempotent,),
    **dict.fromkeys(("projection", "subspace"), (_asymmetry, _from_idempotent)),
    "singular": (lambda a: scalar(determinant(a)),),
}
# and what must hold besides.
INEQUALITIES: dict[str, Callable[[Matrix], bool]] = {
    "positive": lambda a: sign(a.scalar) > 0,
    "nonnegative": lambda a: sign(a.scalar) >= 0,
    "nonzero": lambda a: not is_zero(a),
    "invertible": lambda a: sign(determinant(a)) != 0,
    "psd": lambda a: is_definite(a, strictly=False),
    "pd": lambda a: is_definite(a, strictly=True),
    "full rank": lambda a: rank(a) == min(a.rows, a.columns),
    "full column rank": lambda a: rank(a) == a.columns,
    "full row rank": lambda a: rank(a) == a.rows,
}


def has_property(a: Matrix, name: str) -> bool:
    if not all(is_zero(residual(a)) for residual in EQUATIONS.get(name, ())):
        return False
    return name not in INEQUALITIES or INEQUALITIES[name](a)
