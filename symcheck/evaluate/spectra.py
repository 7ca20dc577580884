"""Eigenvalues and eigenspaces of symmetric matrices, and the choice of bases in them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property, cmp_to_key, lru_cache
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat, fmpq_poly

from symcheck.evaluate.limits import PRECISION, Unsure, check_size, spend
from symcheck.evaluate.matrices import (
    Matrix,
    characteristic,
    column,
    diagonal_matrix,
    filled,
    identity,
    is_zero,
    length,
    null_space,
    orthonormalised,
)
from symcheck.evaluate.reals import ONE, ZERO, Number, Real, ball_sign, enclosure, opaque, quadratic_roots, real_roots
from symcheck.evaluate.scalars import Dual, primal, rationalised, root_of_nonnegative, sign, sqrt
from symcheck.terms.shapes import VECTORS

CHOSEN = frozenset((*VECTORS, "pair_eigvec", "pair_eigvecs"))  # operators whose values hold a free choice of basis
_EXACT_ORDER = 8  # Irrational matrices and vectors beyond this order are only enclosed.
_RATIONAL_ORDER = 24  # So are the eigenvalues of a rational matrix that has more distinct ones than this.
_MAX_CHARACTERISTIC_BITS = 1000
_MAX_ORDER = 400
_MAX_ENCLOSED_PRECISION = 1024


class Spectrum:
    """Of a matrix that the caller has shown to be symmetric."""

    def __init__(self, matrix: Matrix) -> None:
        check_size(matrix.rows, _MAX_ORDER)
        self.matrix = matrix
        self._bases: dict[int, Matrix] = {}

    @cached_property
    def values(self) -> list[Number]:
        """From the largest."""
        a = self.matrix
        if a.has_derivatives:
            return _differentiated(a)
        if not any(a[i, j] for i in range(a.rows) for j in range(i)):
            return _descending(a.diagonal())
        if a.is_rational and (a.rows <= _RATIONAL_ORDER or a.rows * a.height <= _MAX_CHARACTERISTIC_BITS):
            polynomial = a.flint().charpoly()
            if a.rows <= _RATIONAL_ORDER or all(
                p.degree() <= _RATIONAL_ORDER for p, _ in polynomial.factor_squarefree()[1]
            ):
                return _descending(real_roots(polynomial))
        if a.rows == 2:
            half = (a[0, 0] - a[1, 1]) / 2
            return quadratic_roots(a[0, 0] - half, rationalised(half * half + a[0, 1] * a[0, 1]))
        balls = _cached_by_precision(lambda: _enclosed_values(a))
        if a.rows > _EXACT_ORDER:
            return [ZERO if balls()[k].is_zero() else _entry_of(balls, k) for k in range(a.rows)]
        coefficients = list(map(rationalised, characteristic(a)[0]))
        if all(type(c) is fmpq for c in coefficients):
            return _descending(real_roots(fmpq_poly(coefficients)))
        return [Real("root", tuple(coefficients[:-1]), _entry_of(balls, k).enclose, k) for k in range(a.rows)]

    def space(self, k: int) -> range:
        """The places of the eigenvalues that equal the one at `k`."""
        first, last = k, k + 1
        while first > 0 and not _compare(self.values[first - 1], self.values[k]):
            first -= 1
        while last < len(self.values) and not _compare(self.values[last], self.values[k]):
            last += 1
        return range(first, last)

    def basis(self, space: range) -> Matrix:
        """One orthonormal basis of an eigenspace, in columns."""
        if space.start not in self._bases:
            order = self.matrix.rows
            shifted = self.matrix - diagonal_matrix([self.values[space.start]] * order)
            if order > _EXACT_ORDER and len(space) == 1 and not shifted.is_rational:
                vectors = [_enclosed_null_vector(shifted)]
            else:
                vectors = null_space(shifted, order - len(space))
            self._bases[space.start] = Matrix.of_columns(order, orthonormalised(vectors))
        return self._bases[space.start]

    def root(self) -> Matrix:
        """The psd square root of the matrix's absolute value, by Lagrange's interpolation."""
        order = self.matrix.rows
        distinct = [value for k, value in enumerate(self.values) if self.space(k).start == k]
        total = filled(order, order)
        for k, value in enumerate(distinct):
            part = identity(order) * sqrt(value * sign(value))
            for other in distinct[:k] + distinct[k + 1 :]:
                spend()
                part = part @ (self.matrix - diagonal_matrix([other] * order)) * (ONE / (value - other))
            total += part
        return total


def _compare(a: Number, b: Number) -> int:
    return 0 if a is b else sign(a - b)


def _descending(values: list[Number]) -> list[Number]:
    return sorted(values, key=cmp_to_key(_compare), reverse=True)


def _differentiated(a: Matrix) -> list[Number]:
    """Simple eigenvalues are smooth, and each of Newton's steps doubles the order of the derivatives that are right."""
    plain = Spectrum(a.like(map(primal, a.entries)))
    if any(len(plain.space(k)) > 1 for k in range(a.rows)):
        raise Unsure("a repeated eigenvalue may have no derivative")
    coefficients = characteristic(a)[0]
    values = plain.values
    for _ in range(max(x.level for x in a.entries if type(x) is Dual).bit_length()):
        stepped = []
        for value in values:
            height = slope = ZERO
            for coefficient in reversed(coefficients):
                height, slope = height * value + coefficient, slope * value + height
            stepped.append(value - height / slope)
        values = stepped
    return values


def _cached_by_precision(enclose: Callable[[], list[arb]]) -> Callable[[], list[arb]]:
    cached = lru_cache(maxsize=1)(lambda _precision: enclose())
    return lambda: cached(ctx.prec)


def _entry_of(balls: Callable[[], list[arb]], k: int) -> Real:
    return opaque(lambda *_: balls()[k])


def _enclosed_values(a: Matrix) -> list[arb]:
    """By Weyl's inequality, a symmetric matrix nearby has eigenvalues no further off than it is itself."""
    if a.is_rational:
        return _certified_values(a.flint(), find_zeros=ctx.prec <= PRECISION)
    order = a.rows
    balls = [enclosure(a[min(i, j), max(i, j)]) for i in range(order) for j in range(order)]
    largest = max(ball.abs_upper() for ball in balls)
    if not all(ball.is_finite() for ball in balls) or not arb(2) ** -4096 < largest < arb(2) ** 4096:
        return [arb.nan()] * order
    if order <= _EXACT_ORDER:
        balls = _nearly_diagonal(arb_mat(order, order, balls)).entries()
        nearby = [ball.mid() if k % (order + 1) == 0 else arb(0) for k, ball in enumerate(balls)]
        values = sorted(nearby[:: order + 1], reverse=True)
    else:
        unit = largest.fmpq() / 2**ctx.prec
        nearby = [(ball / unit).mid().floor().fmpq() * unit for ball in balls]
        values = _certified_values(fmpq_mat(order, order, nearby), find_zeros=False)
    error = arb(0, sum((abs(ball - x) for ball, x in zip(balls, nearby, strict=True)), arb(0)).upper())
    return [value + error for value in values]


def _nearly_diagonal(a: arb_mat) -> arb_mat:
    """Jacobi's rotations. Each angle is a guess, but the balls hold a matrix that is exactly similar."""
    order = a.nrows()
    for _ in range(ctx.prec.bit_length() + order):
        spend()
        planes = [(i, j) for i in range(order) for j in range(i) if not a[i, j].contains(0)]
        for i, j in planes:
            angle = arb.atan2(2 * a[i, j].mid(), (a[i, i] - a[j, j]).mid()).mid() / 2
            turn = arb.pi() / 2 * ball_sign(angle) if abs(angle) > 0.8 else 0
            angle = (angle - turn).mid()  # the inner one converges
            sine, cosine = angle.sin_cos()
            rotation = arb_mat(identity(order).flint())
            rotation[i, i], rotation[j, j], rotation[i, j], rotation[j, i] = cosine, cosine, -sine, sine
            a = rotation.transpose() * a * rotation
        if not planes:
            break
    return a


def _certified_values(a: fmpq_mat, find_zeros: bool) -> list[arb]:
    from symcheck.errors import InputError
    from symcheck.numeric.certified import certified_eigh

    check_size(ctx.prec, _MAX_ENCLOSED_PRECISION)
    try:
        return list(certified_eigh(a, digits=ctx.prec * 3 // 10, relative=find_zeros).balls)
    except InputError as error:
        raise Unsure(error.message) from None


def _enclosed_null_vector(shifted: Matrix) -> list[Number]:
    """Of a symmetric matrix whose null space is a line. It is unique once a nonzero entry is set to one."""
    order = shifted.rows

    def balls_of(part: Matrix) -> arb_mat:
        return arb_mat(part.rows, part.columns, list(map(enclosure, part.entries)))

    whole = balls_of(shifted)
    nudge = max(ball.abs_upper() for ball in whole.entries()) * arb(2) ** -100
    start = arb_mat(order, 1, [arb(k + 2).log() for k in range(order)])
    guess = (whole.mid() + balls_of(identity(order)) * nudge).solve(start, algorithm="approx").entries()
    fixed = max(range(order), key=lambda k: abs(guess[k]).mid())
    rest = [k for k in range(order) if k != fixed]
    balls = _cached_by_precision(
        lambda: balls_of(shifted.part(rest, rest)).solve(-balls_of(shifted.part(rest, [fixed])), nonstop=True).entries()
    )
    entries: list[Number] = [_entry_of(balls, k) for k in range(order - 1)]
    return [*entries[:fixed], ONE, *entries[fixed:]]


class Space(NamedTuple):
    """An eigenspace whose basis is a free choice. Matrices are numbered as evaluation first meets their values."""

    matrix: int
    kind: str  # "eig", or "right" and "left" of an SVD
    first: int
    size: int


class Bases:
    """The chosen eigenvectors and singular vectors. `turns` says how a choice differs from `Spectrum.basis`."""

    def __init__(self, turns: Mapping[Space, Matrix]) -> None:
        self._turns = turns
        self._met: list[Matrix] = []
        self._numbers: dict[Matrix, int] = {}
        self._spectra: dict[tuple[Matrix, str], Spectrum] = {}

    def spectrum(self, a: Matrix, kind: str = "eig") -> Spectrum:
        if (a, kind) not in self._spectra:
            self._spectra[a, kind] = Spectrum(a if kind == "eig" else a.T @ a if kind == "right" else a @ a.T)
        return self._spectra[a, kind]

    def singular_value(self, a: Matrix, k: int) -> Number:
        return root_of_nonnegative(self.spectrum(a, "right" if a.columns <= a.rows else "left").values[k])

    def vector(self, a: Matrix, kind: str, k: int) -> tuple[Matrix, Space]:
        """The vector at place `k`, and the space in which it was chosen."""
        if a.has_derivatives and kind == "eig":
            return self._smooth_vector(a, k)
        if a.has_derivatives:
            raise Unsure("singular vectors are not differentiated")
        number = self._number(a)
        a = self._met[number]
        if kind == "left" and k < a.columns and sign(stretch := self.singular_value(a, k)):
            right, space = self.vector(a, "right", k)
            return a @ right * (ONE / stretch), space
        spectrum = self.spectrum(a, kind)
        places = spectrum.space(k)
        space, basis = Space(number, kind, places.start, len(places)), spectrum.basis(places)
        if (turn := self._turns.get(space)) is None:
            return column(basis.column(k - space.first)), space
        if (turn.rows, turn.columns) != (space.size, space.size) or not is_zero(turn.T @ turn - identity(space.size)):
            raise Unsure("the choice of basis is not orthonormal")
        return basis @ column(turn.column(k - space.first)), space

    def _smooth_vector(self, a: Matrix, k: int) -> tuple[Matrix, Space]:
        """The vector that is chosen at the point, projected on the eigenspace nearby. All eigenvalues are simple."""
        values = self.spectrum(a).values
        vector, space = self.vector(a.like(map(primal, a.entries)), "eig", k)
        for other in values[:k] + values[k + 1 :]:
            vector = (a @ vector - vector * other) * (ONE / (values[k] - other))
        return vector * (ONE / length(vector.entries)), space

    def _number(self, a: Matrix) -> int:
        if a not in self._numbers:
            same = (n for n, b in enumerate(self._met) if (a.rows, a.columns) == (b.rows, b.columns) and is_zero(a - b))
            self._numbers[a] = next(same, len(self._met))
            if self._numbers[a] == len(self._met):
                self._met.append(a)
        return self._numbers[a]
