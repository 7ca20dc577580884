"""The properties that a declaration or an `is` can name, and the relations that are equations."""

import operator
from collections.abc import Callable, Collection
from itertools import combinations

from symcheck.evaluate.matrices import Matrix, column, determinant, identity, is_definite, is_zero, rank, scalar
from symcheck.evaluate.reals import ZERO
from symcheck.evaluate.scalars import sign
from symcheck.terms.shapes import SYMMETRIC_PROPERTIES

Residual = Callable[[Matrix], Matrix]
PATTERNS: dict[str, Callable[[int, int], bool]] = {  # where an entry may be nonzero
    "upper triangular": operator.le,
    "lower triangular": operator.ge,
    "diagonal": operator.eq,
    "rectangular diagonal": operator.eq,
}


def _asymmetry(a: Matrix) -> Matrix:
    return a - a.T


def _from_orthonormal(a: Matrix) -> Matrix:
    return a.T @ a - identity(a.columns)


def _from_idempotent(a: Matrix) -> Matrix:
    return a @ a - a


def _outside(name: str) -> Residual:
    return lambda a: Matrix.build(a.rows, a.columns, lambda i, j: ZERO if PATTERNS[name](i, j) else a[i, j])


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
    **{name: (_outside(name),) for name in PATTERNS},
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


def mirror_of(properties: Collection[str]) -> int:
    """The factor by which a type repeats an entry across the diagonal; zero if it does not."""
    return -1 if "skew" in properties else 0 if SYMMETRIC_PROPERTIES.isdisjoint(properties) else 1


def is_free(i: int, j: int, properties: Collection[str]) -> bool:
    """Whether a type lets this entry be nonzero."""
    return all(allows(i, j) for name, allows in PATTERNS.items() if name in properties)


def free_places(rows: int, columns: int, properties: Collection[str]) -> list[tuple[int, int]]:
    """The entries that settle a value of the type."""
    is_own = {0: lambda i, j: True, 1: operator.le, -1: operator.lt}[mirror_of(properties)]
    return [(i, j) for i in range(rows) for j in range(columns) if is_own(i, j) and is_free(i, j, properties)]
