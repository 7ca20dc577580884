"""Exact upper bounds for quadratic objectives, their quotients and their roots, on subspaces and ellipsoids.

Constraints of other kinds are left out, which can only raise a bound. The points that come with it are mere proposals.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from symcheck.evaluate import lines, matrices
from symcheck.evaluate.limits import Undefined, Unsure, check_size, require
from symcheck.evaluate.matrices import Matrix, column, dot, filled, identity, is_definite, is_zero, kron
from symcheck.evaluate.polynomials import Formulas, Terms, bordered, degree, remainder
from symcheck.evaluate.properties import EQUATIONS, RELATIONS
from symcheck.evaluate.reals import ARITHMETIC, ONE, ZERO, Number, Real, ancestry
from symcheck.evaluate.scalars import is_formula, quotient, rationalised, sign, sqrt, unknown
from symcheck.evaluate.spectra import Spectrum
from symcheck.terms.term import Term, var

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

Point = tuple[Matrix, ...]
Bound = tuple[Number, list[Matrix]]
_MAX_UNKNOWNS = 36
_EVERYWHERE_DEFINED = frozenset(
    ("var", "def", "add", "sub", "neg", "mul", "transpose", "tr", "dot", "norm", "abs", "sum", "block", "Var", "E")
)


class Unbounded(Unsure):
    """The objective certainly has no upper bound on the feasible set."""


class Quadratic(NamedTuple):
    """y' A y + 2 b' y + c."""

    A: Matrix
    b: Matrix
    c: Number

    @staticmethod
    def of(whole: Matrix) -> Quadratic:
        inner = range(whole.rows - 1)
        return Quadratic(whole.part(inner, inner), whole.part(inner, [len(inner)]), whole.entries[-1])


def ceiling(scope: Scope, term: Term, direction: int) -> tuple[Number, list[Point]]:
    """A bound on `direction` times the objective, and points that may attain it."""
    if any(symbol.is_integer for symbol in term.bound):
        raise Unsure("an index among real variables")
    shapes = [scope.extent(symbol.shape) for symbol in term.bound]
    require(min(map(min, shapes)) >= 0, "a size is negative")
    check_size(count := sum(rows * columns for rows, columns in shapes), _MAX_UNKNOWNS)

    def point(z: Matrix) -> Point:
        entries = iter(z.entries)
        return tuple(Matrix(rows, columns, list(islice(entries, rows * columns))) for rows, columns in shapes)

    def problem(z: Matrix) -> tuple[Scope, list[Number], list[Number]]:
        inner = scope.with_values({symbol: [x] for symbol, x in zip(term.bound, point(z), strict=True)})
        equations = [
            entry
            for symbol, x in zip(term.bound, point(z), strict=True)
            for name in symbol.properties
            for residual in EQUATIONS.get(name, ())
            for entry in residual(x).entries
        ]
        equations += [x for constraint in term.args[1:] for x in _residuals(inner, constraint, {"eq": 1})]
        limits = [x for constraint in term.args[1:] for x in _residuals(inner, constraint, {"le": 1, "ge": -1})]
        return inner, equations, limits

    unknowns = [unknown() for _ in range(count)]
    inner, equations, limits = problem(column(list(unknowns)))
    offset, basis = _subspace(_numerators(equations, unknowns), count)
    if basis.columns < count:
        unknowns = unknowns[: basis.columns]
        inner, equations, limits = problem(offset + basis @ column(list(unknowns)))
    objective = inner.number(term.args[0])
    relations = _numerators(equations, unknowns)
    count, (rows, columns) = len(unknowns), shapes[0]
    is_matrix = len(shapes) == 1 and count == rows * columns and columns > 1

    def of_quotient(top: Matrix, bottom: Matrix) -> Bound:
        if ellipsoid := _ellipsoid(relations, count, either_sign=True):
            return _on_ellipsoid(top, bottom, ellipsoid)
        return _of_quotient(top, bottom)

    def of_quadratic(whole: Matrix) -> Bound:
        one, quadratic = bordered({(0,) * count: ONE}, count), Quadratic.of(whole)
        if is_matrix and {"orthonormal", "orthogonal"} & set(term.bound[0].properties):
            return _over_frames(quadratic, rows, columns)
        if is_matrix and (most := _most_rank(scope, term)) < min(rows, columns):
            return _of_low_rank(quadratic, rows, columns, most)
        if ellipsoid := _ellipsoid(relations, count, either_sign=True):
            return _on_ellipsoid(whole, one, ellipsoid)
        if ellipsoid := _ellipsoid(_balls(limits, unknowns), count, either_sign=False):
            with suppress(Unsure):  # on the surface, or at the centre
                best, points = _on_ellipsoid(whole, one, ellipsoid)
                return best if sign(best - quadratic.c) > 0 else quadratic.c, [*points, filled(count, 1)]
        return _unconstrained(quadratic)

    def of_terms(found: tuple[Terms, Terms], factor: int) -> Bound:
        if count == 1 and not relations and degree(found[0]) > 2 and not degree(found[1]):
            if peak := lines.peak({powers: x * factor / found[1][0,] for powers, x in found[0].items()}):
                return peak[0], [column([x]) for x in peak[1]]
            raise Unbounded("the objective has no bound")
        top, bottom = (bordered(remainder(terms, relations), count) for terms in found)
        require(any(bottom.entries), "the objective is defined nowhere")
        if degree(found[1]):
            return of_quotient(top * factor, bottom)
        return of_quadratic(top * (ONE * factor / bottom.entries[-1]))

    try:
        bound, points = _of_formula(objective, direction, unknowns, of_terms)
    except Unbounded:
        if _is_unconstrained(term):
            raise
        raise Unsure("no bound is known") from None
    return bound, [point(offset + basis @ y) for y in points]


def _residuals(scope: Scope, constraint: Term, signs: dict[str, int]) -> Iterator[Number]:
    if constraint.op == "and":
        for part in constraint.args:
            yield from _residuals(scope, part, signs)
    elif constraint.op == "forall":
        for inner in scope.each(constraint):
            yield from _residuals(inner, constraint.args[0], signs)
    elif constraint.op in signs:
        with suppress(Unsure, Undefined):
            left, right = map(scope.value, constraint.args)
            is_root = len(left.entries) == 1 and is_formula(left.scalar) and left.scalar.op == "radical"
            if is_root and _is_nonnegative(left.scalar) and _is_nonnegative(right.scalar):  # such as norm(x) = 1
                left, right = left @ left, right @ right
            yield from ((left - right) * signs[constraint.op]).entries
    elif constraint.op in RELATIONS and "eq" in signs:
        with suppress(Unsure, Undefined):
            yield from RELATIONS[constraint.op](*map(scope.value, constraint.args)).entries
    elif constraint.op == "is" and "eq" in signs:
        with suppress(Unsure, Undefined):
            for residual in EQUATIONS.get(constraint.property_name, ()):
                yield from residual(scope.value(constraint.args[0])).entries


def _is_unconstrained(term: Term) -> bool:
    def is_total(part: Term) -> bool:
        if part.free.isdisjoint(term.bound) or part.op in _EVERYWHERE_DEFINED:
            return True
        if part.op == "pow":
            return part.args[1].op == "num" and part.args[1].size is not None
        return part.op in ("div", "part") and all(arg.free.isdisjoint(term.bound) for arg in part.args[1:])

    free = all(set(symbol.properties) <= {"nonzero", "symmetric"} for symbol in term.bound)
    return free and len(term.args) == 1 and all(map(is_total, term.args[0].walk()))


def _is_nonnegative(x: Number) -> bool:
    if not is_formula(x):
        return sign(x) >= 0
    parts = ancestry([x], lambda node: node.op not in ARITHMETIC or not node.ball.is_nan())
    leaves = [arg for node in parts for arg in node.args if arg not in parts] if parts else [x]
    return all(leaf.op == "radical" and len(leaf.args) == 1 if is_formula(leaf) else sign(leaf) >= 0 for leaf in leaves)


def _numerators(equations: list[Number], unknowns: Sequence[Real]) -> list[Terms]:
    formulas = Formulas(equations, unknowns)
    return [found[0] for found in map(formulas.quotient, equations) if found and found[0]]


def _balls(limits: list[Number], unknowns: Sequence[Real]) -> list[Terms]:
    """Polynomials that are at most zero on the feasible set."""
    formulas = Formulas(limits, unknowns)
    return [
        {powers: factor / sum(found[1].values()) for powers, factor in found[0].items()}
        for found in map(formulas.quotient, limits)
        if found and degree(found[1]) == 0
    ]


def _subspace(equations: list[Terms], count: int) -> tuple[Matrix, Matrix]:
    """The solutions of the linear equations, as an offset plus the columns' combinations."""
    linear = [Quadratic.of(bordered(terms, count)) for terms in equations if degree(terms) < 2]
    system = Matrix(len(linear), count + 1, [x for _, b, c in linear for x in [*(b * 2).entries, c]])
    slopes = system.part(range(len(linear)), range(count))
    offset = matrices.pseudo_inverse(slopes) @ system.part(range(len(linear)), [count]) * -1
    require(is_zero(system @ column([*offset.entries, ONE])), "no point is feasible")
    basis = Matrix.of_columns(count, matrices.null_space(slopes))
    return offset, basis if linear else identity(count)


def rank_limit(scope: Scope, constraint: Term, optimum: Term) -> tuple[Term, int] | None:
    """A matrix, and a number that the constraint does not let its rank pass."""
    if constraint.op == "is" and constraint.property_name == "singular":
        return constraint.args[0], scope.size(constraint.args[0].shape[0]) - 1
    if constraint.op not in ("le", "lt", "eq") or constraint.args[0].op != "rank":
        return None
    rank, limit = constraint.args
    if limit.size is None or not limit.free.isdisjoint(optimum.bound):
        return None
    return rank.args[0], max(0, scope.integer(limit) - (1 if constraint.op == "lt" else 0))


def _most_rank(scope: Scope, optimum: Term) -> int:
    """That the constraints allow the optimum's variable."""
    variable = var(optimum.bound[0])
    limits = filter(None, (rank_limit(scope, constraint, optimum) for constraint in optimum.args[1:]))
    return min((most for matrix, most in limits if matrix is variable), default=scope.size(variable.shape[0]))


def _of_formula(
    f: Number, direction: int, unknowns: list[Real], bound: Callable[[tuple[Terms, Terms], int], Bound]
) -> Bound:
    """Of a quotient of polynomials, or of the root of one."""
    square = f * f
    formulas = Formulas([f, square], unknowns)
    if found := formulas.quotient(f):
        return bound(found, direction)
    if not (found := formulas.quotient(square)):
        raise Unsure("it is not quadratic")
    if direction < 0 and _is_nonnegative(f):
        best, points = bound(found, -1)
        return -sqrt(-best) if sign(best) < 0 else ZERO, points
    try:
        best, points = bound(found, 1)
    except Unbounded:
        if _is_nonnegative(f):
            raise
        raise Unsure("no bound is known") from None
    return sqrt(best) if sign(best) > 0 else ZERO, points


def _ellipsoid(constraints: list[Terms], count: int, either_sign: bool) -> Matrix | None:
    """A positive definite Q with y' Q y = 1 (or at most 1), from the sum of the constraints that bound y."""
    total = filled(count + 1, count + 1)
    for terms in constraints:
        if degree(terms) == 2:
            for factor in (1, -1) if either_sign else (1,):
                A, b, _ = Quadratic.of(whole := bordered(terms, count) * factor)
                if is_zero(b) and is_definite(A, strictly=False):
                    total += whole
    A, _, c = Quadratic.of(total)
    return A * (-ONE / c) if count and sign(c) < 0 and is_definite(A, strictly=True) else None


def _on_ellipsoid(top: Matrix, bottom: Matrix, Q: Matrix) -> Bound:
    (A, b, c), (B, e, d) = Quadratic.of(top), Quadratic.of(bottom)
    if is_zero(b) and is_zero(e):
        best, y = _largest_ratio(A + Q * c, B + Q * d)
    elif is_zero(A) and is_zero(B) and is_zero(e):
        y = matrices.inverse(Q) @ b * quotient(ONE, d)
        best = c / d + 2 * sqrt(dot(y.entries, b.entries) / d)
    else:
        raise Unsure("the objective is neither even nor linear")
    y *= ONE / sqrt((y.T @ Q @ y).scalar)
    return best, [y, y * -1]


def _largest_ratio(A: Matrix, B: Matrix) -> tuple[Number, Matrix]:
    """Of y' A y to y' B y, and where it is taken."""
    if not B.rows:
        raise Unsure("there is no point")
    if sign(B[0, 0]) < 0:
        A, B = A * -1, B * -1
    T = Matrix.of_columns(B.rows, matrices.orthonormalised(map(identity(B.rows).row, range(B.rows)), B))
    whitened = T.T @ A @ T
    spectrum = Spectrum(whitened.like(map(rationalised, whitened.entries)))
    best = spectrum.values[0]
    return best, column(matrices.null_space(A - B * best, B.rows - len(spectrum.space(0)))[0])


def _of_quotient(top: Matrix, bottom: Matrix) -> Bound:
    count = top.rows - 1
    if is_zero(column(top.row(count) + bottom.row(count))):
        best, y = _largest_ratio(Quadratic.of(top).A, Quadratic.of(bottom).A)
        return best, [y, y * -1]
    best, y = _largest_ratio(top, bottom)
    *entries, last = y.entries
    return best, [column(entries) * (ONE / last)] if sign(last) else []


def _unconstrained(quadratic: Quadratic) -> Bound:
    A, b, c = quadratic
    y = matrices.pseudo_inverse(A) @ b * -1
    if not is_definite(A * -1, strictly=False) or not is_zero(A @ y + b):
        raise Unbounded("the objective has no bound")
    return c + dot(b.entries, y.entries), [y]


def leading(S: Matrix, count: int) -> tuple[Number, Matrix]:
    """The sum of the largest eigenvalues, and their vectors."""
    spectrum = Spectrum(S)
    frame = [spectrum.basis(space := spectrum.space(k)).column(k - space.start) for k in range(count)]
    return sum(spectrum.values[:count], ZERO), Matrix.of_columns(S.rows, frame)


def _over_frames(quadratic: Quadratic, rows: int, columns: int) -> Bound:
    """Ky Fan's bound on tr(W' S W) + c, and von Neumann's on tr(B' W) + c, for W with orthonormal columns."""
    require(columns <= rows, "no point is feasible")
    (A, b, c), firsts = quadratic, range(0, rows * columns, columns)
    S = A.part(firsts, firsts)
    if not is_zero(A - kron(S, identity(columns))):
        raise Unsure("it is not the trace of a quadratic form")
    if is_zero(b):
        total, frame = leading(S, columns)
        return c + total, [column(frame.entries)]
    if rows > columns and not is_zero(S - identity(rows) * S[0, 0]):
        raise Unsure("it is neither even nor linear")
    B = Matrix(rows, columns, (b * 2).entries)
    root = Spectrum(B.T @ B).root()
    constant = c + (matrices.trace(S) if rows == columns else S[0, 0] * columns)
    return constant + matrices.trace(root), [column((B @ matrices.pseudo_inverse(root)).entries)]


def _of_low_rank(quadratic: Quadratic, rows: int, columns: int, rank: int) -> Bound:
    """Eckart and Young's bound on a constant less a multiple of the squared distance from some X."""
    A, b, c = quadratic
    weight = -A[0, 0]
    if sign(weight) <= 0 or not is_zero(A + identity(A.rows) * weight):
        return _unconstrained(quadratic)
    X = Matrix(rows, columns, b.entries) * (ONE / weight)
    total, frame = leading(X.T @ X, rank)
    return c + weight * total, [column((X @ frame @ frame.T).entries)]
