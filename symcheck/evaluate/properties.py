"""The properties that a declaration or an `is` can name."""

from collections.abc import Callable

from symcheck.evaluate.matrices import Matrix, determinant, diagonal_matrix, identity, is_definite, is_zero
from symcheck.evaluate.scalars import sign

Residual = Callable[[Matrix], Matrix]


def _asymmetry(a: Matrix) -> Matrix:
    return a - a.T


def _from_orthonormal(a: Matrix) -> Matrix:
    return a.T @ a - identity(a.columns)


def _from_idempotent(a: Matrix) -> Matrix:
    return a @ a - a


# What must be zero,
EQUATIONS: dict[str, tuple[Residual, ...]] = {
    **dict.fromkeys(("symmetric", "psd", "pd"), (_asymmetry,)),
    **dict.fromkeys(("unit", "orthonormal", "orthogonal"), (_from_orthonormal,)),
    "skew": (lambda a: a + a.T,),
    "diagonal": (lambda a: a - diagonal_matrix(a.diagonal()),),
    "idempotent": (_from_idempotent,),
    "projection": (_asymmetry, _from_idempotent),
}
# and what must hold besides.
INEQUALITIES: dict[str, Callable[[Matrix], bool]] = {
    "positive": lambda a: sign(a.scalar) > 0,
    "nonnegative": lambda a: sign(a.scalar) >= 0,
    "nonzero": lambda a: not is_zero(a),
    "invertible": lambda a: sign(determinant(a)) != 0,
    "psd": lambda a: is_definite(a, strictly=False),
    "pd": lambda a: is_definite(a, strictly=True),
}


def has_property(a: Matrix, name: str) -> bool:
    if not all(is_zero(residual(a)) for residual in EQUATIONS.get(name, ())):
        return False
    return name not in INEQUALITIES or INEQUALITIES[name](a)
