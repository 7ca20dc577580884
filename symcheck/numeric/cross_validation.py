"""Our solvers, NumPy's and mpmath's, each measured against the certified eigenpairs of one exact matrix."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flint
import numpy as np
from mpmath.libmp import to_fixed

from symcheck.numeric.enclosures import CertifiedEigh
from symcheck.numeric.iteration import Eigenpairs
from symcheck.numeric.jacobi_method import jacobi
from symcheck.numeric.power_method import PowerStep, power
from symcheck.numeric.precise import own_context, public

MPMATH_DIGITS = 50
MPMATH_UP_TO = 50  # the order; it takes seconds there, and grows with the cube
POWER_PAIRS = 5
REFERENCE_DIGITS = MPMATH_DIGITS + 5
_FLOAT_DIGITS = 17
_BITS, _BITS_FOR_FLOATS = 256, 110


@dataclass(frozen=True)
class PairCheck:
    value: Any  # an mpf
    digits: float | None  # correct significant digits; None where the true value is zero
    error: float  # over the largest eigenvalue, as is the residual |A v - value v|
    residual: float
    angle: float  # in radians, to the true vector or to the eigenspace of a repeated value
    iterations: int | None


@dataclass(frozen=True)
class SolverCheck:
    name: str
    pairs: tuple[PairCheck, ...]
    converged: bool = True
    iterations: int | None = None


@dataclass(frozen=True)
class CrossValidation:
    solvers: tuple[SolverCheck, ...]
    skipped: dict[str, str]  # solver: why
    power_steps: tuple[PowerStep, ...]  # towards the first pair
    power_rate: float  # what theory gives for one step: the next smaller eigenvalue over the largest
    jacobi_history: tuple[float, ...]


def cross_validate(matrix: Any, reference: CertifiedEigh) -> CrossValidation:
    """`matrix` is a positive semidefinite `flint.fmpq_mat`, and `reference` has `REFERENCE_DIGITS` at least."""
    order, judge = matrix.nrows(), _Judge(matrix, reference)
    floats = np.reshape([p / q for p, q in judge.ratios], (order, order))
    powered: Eigenpairs[tuple[PowerStep, ...]] = power(floats, min(order, POWER_PAIRS), strict=False)
    rotated = jacobi(floats, strict=False)
    values, vectors = np.linalg.eigh(floats)
    steps = [len(history) - 1 for history in powered.history]
    solvers = [
        SolverCheck("power", judge(powered.values, powered.vectors, steps), powered.converged, powered.iterations),
        SolverCheck("jacobi", judge(rotated.values, rotated.vectors), rotated.converged, rotated.iterations),
        SolverCheck("numpy.linalg.eigh", judge(values[::-1], vectors[:, ::-1])),
    ]
    skipped = {}
    if order <= MPMATH_UP_TO:
        peer = own_context(_BITS)
        peer.dps = MPMATH_DIGITS
        entries = np.reshape([peer.fdiv(p, q) for p, q in judge.ratios], (order, order))
        values, vectors = peer.eigsy(peer.matrix(entries.tolist()))
        pairs = judge(list(values)[::-1], np.array(vectors.tolist(), object)[:, ::-1], most=MPMATH_DIGITS)
        solvers.append(SolverCheck("mpmath.eigsy", pairs))
    else:
        skipped["mpmath.eigsy"] = f"it is too slow beyond order {MPMATH_UP_TO}"
    following = reference.clusters[0].indices.stop
    rate = float(judge.truths[following] / judge.largest) if following < order else 0.0
    return CrossValidation(tuple(solvers), skipped, powered.history[0], rate, rotated.history)


class _Judge:
    """Measures the matrix scaled by a power of two, so that floats hold it at any size.

    Its matrices are integers, in units of 2^-bits: flint's balls would take their precision from a global setting.
    """

    def __init__(self, matrix: Any, reference: CertifiedEigh) -> None:
        self.context, order = own_context(_BITS), matrix.nrows()
        self.bits = _BITS if order <= MPMATH_UP_TO else _BITS_FOR_FLOATS
        self.truths = [self.context.mpf(value) for value in reference.values]
        self.largest = self.truths[0] or self.context.one
        self.exponent = int(self.context.frexp(self.largest)[1])
        up, down = max(-self.exponent, 0), max(self.exponent, 0)
        self.ratios = [(int(entry.p) << up, int(entry.q) << down) for entry in matrix.entries()]
        self.matrix = flint.fmpz_mat(order, order, [(p << self.bits) // q for p, q in self.ratios])
        self.basis = self._fixed_matrix(reference.vectors.tolist()).transpose()
        group = np.repeat(np.arange(len(reference.clusters)), [len(c.indices) for c in reference.clusters])
        self.together = group[:, None] == group

    def __call__(
        self, values: Any, vectors: Any, steps: Sequence[int] = (), most: int = _FLOAT_DIGITS
    ) -> tuple[PairCheck, ...]:
        count, columns, context = len(values), self._fixed_matrix(vectors.tolist()), self.context
        diagonal = flint.fmpz_mat(count, count)
        for k, value in enumerate(values):
            diagonal[k, k] = self._fixed(value)
        residuals = np.linalg.norm(self._floats(self.matrix * columns - columns * diagonal), axis=0)
        cosines, together = self._floats(self.basis * columns), self.together[:, :count]
        angles = np.arctan2(np.linalg.norm(cosines * ~together, axis=0), np.linalg.norm(cosines * together, axis=0))
        norm = float(context.ldexp(self.largest, -self.exponent))
        pairs = []
        for k, truth in enumerate(self.truths[:count]):
            value = context.ldexp(values[k], self.exponent)
            miss = abs(value - truth)
            digits = -math.log10(min(max(float(miss / truth), 10.0**-most), 1)) + 0.0 if truth else None
            error, residual = float(miss / self.largest), float(residuals[k]) / norm
            iterations = steps[k] if steps else None
            pairs.append(PairCheck(public(value), digits, error, residual, float(angles[k]), iterations))
        return tuple(pairs)

    def _fixed(self, number: Any) -> int:
        return int(math.ldexp(number, self.bits) if isinstance(number, float) else to_fixed(number._mpf_, self.bits))

    def _fixed_matrix(self, rows: list[list[Any]]) -> Any:
        return flint.fmpz_mat([list(map(self._fixed, row)) for row in rows])

    def _floats(self, product: Any) -> Any:
        """The product of two such matrices."""
        floats = np.array([float(int(entry)) for entry in product.entries()]).reshape(product.nrows(), product.ncols())
        return floats * 2.0 ** (-2 * self.bits)
