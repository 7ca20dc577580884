"""Exact bounds for optima over one matrix that rest on singular values: Mirsky's, and the duality of two norms."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from symcheck.evaluate import matrices
from symcheck.evaluate.limits import NoValue, Unsure, check_size
from symcheck.evaluate.matrices import Matrix, dot, filled, is_zero
from symcheck.evaluate.quadratics import Point, leading, rank_limit
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import quotient, root_of_nonnegative, sign, unknown
from symcheck.evaluate.spectra import Spectrum
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term, number, var

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

Ceiling = tuple[Number, list[Point]]
_MAX_ENTRIES = 36
_NORMS: dict[str, Callable[[list[Number]], Number]] = {  # from the singular values
    "norm": matrices.length,
    "norm2": lambda values: values[0] if values else ZERO,
    "nuclear": lambda values: sum(values, ZERO),
}


def ceiling(scope: Scope, term: Term, direction: int) -> Ceiling | None:
    """As `quadratics.ceiling`, from one of the constraints. None if the optimum is of another kind."""
    for constraint in conjuncts(Term("and", *term.args[1:])) if len(term.bound) == 1 else ():
        with suppress(NoValue):
            if direction < 0 and (limit := rank_limit(scope, constraint, term)):
                return _nearest_of_low_rank(scope, term, *limit)
            if constraint.op in ("le", "lt", "eq") and constraint.args[0].op in ("norm2", "nuclear"):
                return _over_ball(scope, term, direction, *constraint.args)
    return None


def _at_zero_and_anywhere(scope: Scope, term: Term) -> tuple[Scope, Scope]:
    (symbol,) = term.bound
    rows, columns = scope.extent(symbol.shape)
    if symbol.is_integer:
        raise Unsure("it is over an index")
    check_size(rows * columns, _MAX_ENTRIES)
    values = filled(rows, columns), Matrix.build(rows, columns, lambda _i, _j: unknown())
    origin, anywhere = (scope.with_values({symbol: [x]}) for x in values)
    return origin, anywhere


def _singular_values(a: Matrix) -> list[Number]:
    return list(map(root_of_nonnegative, Spectrum(a.T @ a).values[: a.rows]))


def _truncated(a: Matrix, rank: int) -> Matrix:
    frame = leading(a.T @ a, min(rank, a.columns))[1]
    return a @ frame @ frame.T


def _nearest_of_low_rank(scope: Scope, term: Term, low: Term, rank: int) -> Ceiling:
    """The objective is a norm, or its square, of a constant matrix plus or minus the one of low rank."""
    objective, is_squared = term.args[0], False
    while objective.op == "def" or (objective.op == "pow" and objective.args[1] is number(2) and not is_squared):
        objective, is_squared = objective.args[0], is_squared or objective.op == "pow"
    if objective.op in _NORMS and objective.args[0].shape == low.shape:
        origin, anywhere = _at_zero_and_anywhere(scope, term)
        for target in (low + objective.args[0], low - objective.args[0]):
            with suppress(Unsure):
                if is_zero(anywhere.value(target) - (constant := origin.value(target))):
                    distance = _NORMS[objective.op](_singular_values(constant)[rank:])
                    step = _truncated(constant, rank) - origin.value(low)
                    return -distance * (distance if is_squared else ONE), [(step,), (step * -1,)]
    raise Unsure("it is no distance from the matrices of low rank")


def _over_ball(scope: Scope, term: Term, direction: int, norm: Term, radius: Term) -> Ceiling:
    """The objective is `c + tr(G' B)`. The spectral and the nuclear norm are each other's duals."""
    variable, objective = var(term.bound[0]), term.args[0]
    if norm.args[0] is not variable or variable.symbol in radius.free or sign(size := scope.number(radius)) < 0:
        raise Unsure("it is no ball")
    origin, anywhere = _at_zero_and_anywhere(scope, term)
    constant, slope = origin.number(objective), origin.value(Term("grad", objective, variable))
    if sign(anywhere.number(objective) - constant - dot(slope.entries, anywhere.value(variable).entries)):
        raise Unsure("the objective is not linear")
    values = _singular_values(slope := slope * direction)
    if norm.op == "norm2":
        most, best = sum(values, ZERO), slope @ matrices.pseudo_inverse(Spectrum(slope.T @ slope).root())
    else:
        most = _NORMS["norm2"](values)
        best = _truncated(slope, 1) * quotient(ONE, most)
    return constant * direction + size * most, [(best * size,)]
