"""From a solver's answer to a verdict on it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from operator import attrgetter

import numpy as np

from symcheck.solvers.answers import arrays_of, shaped
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.kinds.base import Answer, Kind
from symcheck.solvers.measures import Error, Reference, ShortAtTie, Unreadable
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Case, Problem
from symcheck.solvers.scaling import normalised
from symcheck.solvers.trials import FAIL_RATIO, MISSED, PASS_RATIO, SHORT_LIKE_LAPACK, Fault, Trial

# The same matrix comes again with each k and each start.
_latest: list[tuple[object, Problem, Reference]] = []


def reference_for(problem: Problem, kind: Kind) -> Reference:
    whole = replace(problem, k=None)
    settings = attrgetter("kind", "generalised", "dtype", "tolerance", "relative", "ddof")(kind.options)
    for known_settings, known, reference in _latest:
        if known_settings == settings and known.is_same(whole):
            return reference
    reference = kind.reference(whole)
    _latest[:] = [(settings, whole, reference)]
    return reference


@np.errstate(all="ignore")
def judge(case: Case, answer: Answer, options: Options) -> Trial:
    kind, problem = kind_of(options), case.problem
    for name, array in zip(kind.outputs, answer, strict=True):
        if not np.isfinite(array).all():
            detail = f"{name} holds {'NaN' if np.isnan(array).any() else 'inf'}"
            return Trial(case, "fail", Fault.NOT_FINITE, detail, check=f"assert np.isfinite({name}).all()")
    reference = reference_for(problem, kind)
    try:
        errors = kind.errors(reference, problem, shaped(answer, kind, problem))
    except ShortAtTie as error:
        return Trial(case, "fail", Fault.SHAPE, str(error), slips=(SHORT_LIKE_LAPACK,))
    except Unreadable as error:
        return Trial(case, "fail", Fault.SHAPE, str(error), slips=tuple(_slips(kind, reference, problem, answer)))
    ratios = {name: error.ratio for name, error in errors.items()}
    if max(ratios.values()) <= PASS_RATIO:
        return Trial(case, "pass", ratios=ratios)
    detail = ", ".join(f"{name} ratio {ratio:.3g}" for name, ratio in ratios.items() if ratio > PASS_RATIO)
    if words := [error.words for error in errors.values() if error.words and error.ratio > PASS_RATIO]:
        detail += f"; {words[0]}"
    if not (failed := _failed(errors)):
        return Trial(case, "warn", Fault.INACCURATE, detail, ratios)
    slips = tuple(_slips(kind, reference, problem, answer))
    if options.truncated and failed == ["values"] and "residual" in errors:
        slips += (MISSED,)
    clearest = "values" if "values" in failed else max(failed, key=ratios.__getitem__)
    return Trial(case, "fail", Fault.WRONG, detail, ratios, slips, errors[clearest].assertion)


def _failed(errors: dict[str, Error]) -> list[str]:
    return [name for name, error in errors.items() if error.ratio > FAIL_RATIO]


def _slips(kind: Kind, reference: Reference, problem: Problem, answer: Answer) -> Iterator[str]:
    """Common mistakes, recognised from one wrong answer."""
    for slip, mended in kind.repairs(problem, answer):
        with suppress(Unreadable):
            arrays = shaped(arrays_of(mended if len(mended) > 1 else mended[0], kind), kind, problem)
            is_finite = all(np.isfinite(array).all() for array in arrays)
            if is_finite and not _failed(kind.errors(reference, problem, arrays)):
                yield slip
    numbers = np.concatenate([normalised(part).real.ravel() for part in answer if part.size] or [np.zeros(1)])
    if kind.options.is_double and (numbers.astype(np.float32) == numbers).all() and (numbers * 2**16 % 1).any():
        single = "complex64" if kind.options.is_complex else "float32"
        yield f"every number returned fits in single precision (state {single} if that is meant)"
    usual = kind.shapes(*problem.shape, problem.count)[0][kind.values_at]
    if "truncated" not in kind.refused and not problem.k and answer[kind.values_at].size < np.prod(usual):
        yield "only some of the values are returned (state truncated if that is meant)"
    yield from kind.symptoms(problem, answer)


@np.errstate(all="ignore")
def may_give_up(problem: Problem, options: Options) -> bool:
    """Whether "did not converge" is a fair reply: from an iterative solver, where the values sought are close."""
    kind = kind_of(options)
    return (kind.iterates or options.tolerance > 0) and kind.has_close_values(reference_for(problem, kind))
