"""From a solver's answer to a verdict on it."""

import math
from collections.abc import Sequence

import numpy as np

from symcheck.solvers.answers import Unreadable, shaped
from symcheck.solvers.kinds import KINDS, Reference
from symcheck.solvers.options import Options
from symcheck.solvers.reference import reference_for
from symcheck.solvers.scaling import Array
from symcheck.solvers.slips import slips_of
from symcheck.solvers.trials import FAIL_RATIO, PASS_RATIO, Case, Fault, Trial

# Single precision at n = 100 would otherwise excuse an error of a tenth of the norm.
MAX_ROUNDING_UNIT = 5e-6
# Errors that overflow are cut to this, since JSON has no infinity.
MAX_ERROR = 1e99


def unit_of(case: Case, options: Options) -> float:
    """The relative error that counts as a ratio of 1. A tolerance bounds a 2-norm, and the measures are 1-norms."""
    rounding = min(case.size * options.ulp, MAX_ROUNDING_UNIT)
    return max(rounding, options.tolerance * math.sqrt(case.size) / PASS_RATIO)


@np.errstate(all="ignore")
def judge(case: Case, answer: Sequence[Array], options: Options) -> Trial:
    reference, unit = reference_for(case.matrix, options), unit_of(case, options)

    def measured(arrays: Sequence[Array]) -> dict[str, float]:
        errors = KINDS[options.kind].errors(reference, shaped(arrays, options.kind, case.matrix.shape))
        if options.any_order:
            errors.pop("order", None)
        finite = {name: float(error) if error < MAX_ERROR else MAX_ERROR for name, error in errors.items()}
        # An eigenvector of any length is still an eigenvector, so its length can earn no more than a warning.
        return {
            name: min(error / unit, FAIL_RATIO) if name == "length" else error / unit for name, error in finite.items()
        }

    def is_right(arrays: Sequence[Array]) -> bool:
        try:
            return max(measured(arrays).values()) <= FAIL_RATIO
        except Unreadable:
            return False

    for name, array in zip(KINDS[options.kind].outputs, answer, strict=True):
        if not np.isfinite(array).all():
            return Trial(case, "fail", Fault.NOT_FINITE, f"{name} holds {'NaN' if np.isnan(array).any() else 'inf'}")
    try:
        ratios = measured(answer)
    except Unreadable as error:
        return Trial(case, "fail", Fault.SHAPE, str(error), slips=slips_of(options.kind, case.matrix, answer, is_right))
    ratio = max(ratios.values())
    if ratio <= PASS_RATIO:
        return Trial(case, "pass", ratios=ratios)
    detail = ", ".join(f"{name} ratio {ratio:.3g}" for name, ratio in ratios.items() if ratio > PASS_RATIO)
    if ratios["values"] > PASS_RATIO:
        detail += _worst_value(answer[KINDS[options.kind].values_at].ravel(), reference)
    elif ratios.get("orthogonality", 0) > PASS_RATIO:
        detail += f"; the vectors are {ratios['orthogonality'] * unit:.2g} from orthonormal"
    elif ratios.get("length", 0) > PASS_RATIO:
        detail += "; the vector is not of unit length"
    if ratio <= FAIL_RATIO:
        return Trial(case, "warn", Fault.INACCURATE, detail, ratios)
    return Trial(case, "fail", Fault.WRONG, detail, ratios, slips_of(options.kind, case.matrix, answer, is_right))


def _worst_value(values: Array, reference: Reference) -> str:
    exact = np.ldexp(reference.values, reference.exponent)
    if len(values) < len(exact):  # only the dominant one was asked for
        exact = exact[[np.abs(exact).argmax()]]
    values = np.sort(values)[::-1]
    worst = np.abs(values - exact).argmax()
    return f"; it gave {values[worst]:.15g} for {exact[worst]:.15g}"


@np.errstate(all="ignore")
def may_give_up(case: Case, options: Options) -> bool:
    """Whether "did not converge" is a fair reply: from an iterative solver, where the values sought are close."""
    if options.kind != "dominant" and not options.tolerance:
        return False
    reference = reference_for(case.matrix, options)
    magnitudes = np.sort(np.abs(reference.values))[::-1][: 2 if options.kind == "dominant" else None]
    return bool((4 * magnitudes[1:] >= magnitudes[:-1]).any())
