"""Our solvers, NumPy's and mpmath's, each measured against the certified eigenpairs of one exact matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import flint
import mpmath
import numpy as np

from symcheck.numeric.enclosures import CertifiedEigh
from symcheck.numeric.iteration import Eigenpairs
from symcheck.numeric.jacobi_method import jacobi
from symcheck.numeric.power_method import PowerStep, power

MPMATH_DIGITS = 50
MPMATH_UP_TO = 50  # columns; it takes seconds there, and grows with their cube
POWER_PAIRS = 5
REFERENCE_DIGITS = MPMATH_DIGITS + 5
_FLOAT_DIGITS = 17
_BITS = 256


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
    order = matrix.nrows()
    with flint.ctx.workprec(_BITS), mpmath.workprec(_BITS):
        judge = _Judge(matrix, reference)
        floats = _floats(judge.matrix)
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
            with mpmath.workdps(MPMATH_DIGITS):
                values, vectors = mpmath.eigsy(mpmath.matrix([list(map(_mpf, row)) for row in judge.matrix.tolist()]))
            pairs = judge(list(values)[::-1], np.array(vectors.tolist(), object)[:, ::-1], most=MPMATH_DIGITS)
            solvers.append(SolverCheck("mpmath.eigsy", pairs))
        else:
            skipped["mpmath.eigsy"] = f"it is too slow beyond {MPMATH_UP_TO} columns"
        following = reference.clusters[0].indices.stop
        rate = float(reference.values[following] / reference.values[0]) if following < order else 0.0
    return CrossValidation(tuple(solvers), skipped, powered.history[0], rate, rotated.history)


class _Judge:
    """Measures in high precision, on the matrix scaled by a power of two so that floats hold it at any size."""

    def __init__(self, matrix: Any, reference: CertifiedEigh) -> None:
        self.largest = reference.values[0] or mpmath.mpf(1)
        self.exponent = int(mpmath.frexp(self.largest)[1])
        self.matrix = flint.arb_mat(matrix) * flint.arb((1, -self.exponent))
        self.truths = reference.values
        self.basis = _arb_matrix(reference.vectors.tolist()).transpose()
        group = np.repeat(np.arange(len(reference.clusters)), [len(c.indices) for c in reference.clusters])
        self.together = group[:, None] == group

    def __call__(
        self, values: Any, vectors: Any, steps: Sequence[int] = (), most: int = _FLOAT_DIGITS
    ) -> tuple[PairCheck, ...]:
        count, columns = len(values), _arb_matrix(vectors.tolist())
        diagonal = flint.arb_mat(count, count)
        for k, value in enumerate(values):
            diagonal[k, k] = _arb(value)
        residuals = np.linalg.norm(_floats(self.matrix * columns - columns * diagonal), axis=0)
        cosines, together = _floats(self.basis * columns), self.together[:, :count]
        angles = np.arctan2(np.linalg.norm(cosines * ~together, axis=0), np.linalg.norm(cosines * together, axis=0))
        norm = float(mpmath.ldexp(self.largest, -self.exponent))
        pairs = []
        for k, truth in enumerate(self.truths[:count]):
            value = mpmath.ldexp(values[k], self.exponent)
            miss = abs(value - truth)
            digits = min(max(float(-mpmath.log10(miss / abs(truth))), 0.0), most) if truth else None
            error, residual = float(miss / self.largest), float(residuals[k]) / norm
            pairs.append(PairCheck(value, digits, error, residual, float(angles[k]), steps[k] if steps else None))
        return tuple(pairs)


def _arb(number: Any) -> Any:
    if isinstance(number, float):
        return flint.arb(float(number))
    sign, mantissa, exponent, _ = number._mpf_
    return flint.arb((-int(mantissa) if sign else int(mantissa), int(exponent)))


def _arb_matrix(rows: list[list[Any]]) -> Any:
    return flint.arb_mat([list(map(_arb, row)) for row in rows])


def _mpf(ball: Any) -> Any:
    return mpmath.mpf(tuple(map(int, ball.mid().man_exp())))


def _floats(matrix: Any) -> Any:
    return np.array(list(map(float, matrix.entries()))).reshape(matrix.nrows(), matrix.ncols())
