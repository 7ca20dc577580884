"""Reading whatever a solver returns as arrays of the right shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symcheck.solvers.kinds import KINDS
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import PASS_RATIO


class Unreadable(Exception):
    """The result is not what the kind returns."""


@np.errstate(all="ignore")  # the solver may have made NumPy raise
def arrays_of(result: Any, kind: str, ulp: float) -> list[Array]:
    """Float64 copies of the result's parts."""
    outputs = KINDS[kind].outputs
    if names := _attributes(result, kind):
        result = tuple(getattr(result, name) for name in names)
    elif len(outputs) == 1:
        result = (result,)
    if not isinstance(result, Sequence) or isinstance(result, str) or len(result) != len(outputs):
        found = f"{len(result)} results" if isinstance(result, tuple) else f"one {type(result).__name__}"
        raise Unreadable(f"returned {found}, not ({', '.join(outputs)})")
    return [_real_array(part, name, ulp) for part, name in zip(result, outputs, strict=True)]


def reading_of(result: Any, kind: str, shape: tuple[int, ...]) -> str:
    """Python that does for the result `{}` what `arrays_of` and `shaped` do, where it is not plain arrays."""
    form, names = KINDS[kind].shapes(*shape)[0], _attributes(result, kind)
    parts = [getattr(result, name) for name in names] or ([result] if len(form) == 1 else result)
    is_plain = [
        (type(part) is np.ndarray or isinstance(part, float)) and np.ndim(part) == len(wanted) and np.isrealobj(part)
        for part, wanted in zip(parts, form, strict=True)
    ]
    if all(is_plain) and not names:
        return "{}"
    access = [f"r.{name}" for name in names] or (["r"] if len(form) == 1 else [f"r[{k}]" for k in range(len(form))])
    arrays = [
        text if plain else f"np.array({text}, complex).real.reshape({wanted})"
        for text, plain, wanted in zip(access, is_plain, form, strict=True)
    ]
    return f"(lambda r: ({', '.join(arrays)}))({{}})"


def _attributes(result: Any, kind: str) -> tuple[str, ...]:
    """Where a fitted estimator, or a result of symcheck's own solvers, keeps the answer."""
    for names in [("explained_variance_", "components_"), ("values", "vectors")]:
        if all(hasattr(result, name) for name in names):
            return names[: len(KINDS[kind].outputs)]
    return ()


def _real_array(part: Any, name: str, ulp: float) -> Array:
    try:
        array = np.array(part.tolist() if hasattr(part, "tolist") and not hasattr(part, "shape") else part)
        if part is None or array.dtype.kind in "SU":
            raise TypeError(f"it is {type(part).__name__}")
        numbers = array.astype(complex)
    except Exception as error:  # foreign arrays refuse in their own ways
        raise Unreadable(f"{name} is not an array of numbers: {error}") from None
    if np.abs(numbers.imag).max(initial=0) > PASS_RATIO * ulp * np.abs(numbers).max(initial=0):
        raise Unreadable(f"{name} is complex")
    return np.array(numbers.real)


def shaped(arrays: Sequence[Array], kind: str, shape: tuple[int, ...]) -> list[Array]:
    """The arrays in the kind's shapes. Axes of length one may come or go: a list of values may be a column."""
    forms = KINDS[kind].shapes(*shape)
    for form in forms:
        if all(_long_axes(array.shape) == _long_axes(wanted) for array, wanted in zip(arrays, form, strict=True)):
            return [array.reshape(wanted) for array, wanted in zip(arrays, form, strict=True)]
    raise Unreadable(
        "; ".join(
            f"{name} has shape {array.shape}, not {wanted}"
            for name, array, wanted in zip(KINDS[kind].outputs, arrays, forms[0], strict=True)
            if _long_axes(array.shape) != _long_axes(wanted)
        )
    )


def _long_axes(shape: tuple[int, ...]) -> list[int]:
    return [length for length in shape if length != 1]
