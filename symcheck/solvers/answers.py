"""Reading whatever a solver returns as arrays of the right shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from symcheck.solvers.kinds.base import Answer, Kind
from symcheck.solvers.measures import Unreadable
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import PASS_RATIO


@np.errstate(all="ignore")  # the solver may have made NumPy raise
def arrays_of(result: Any, kind: Kind) -> list[Array]:
    """Copies of the result's parts, in double precision."""
    parts = _parts(result, kind)
    if not isinstance(parts, Sequence) or isinstance(parts, str) or len(parts) != len(kind.outputs):
        found = f"{len(parts)} results" if isinstance(parts, tuple) else f"one {type(parts).__name__}"
        raise Unreadable(f"returned {found}, not ({', '.join(kind.outputs)})")
    return [_array(part, place, kind) for place, part in enumerate(parts)]


def reading_of(result: Any, kind: Kind, problem: Problem) -> str:
    """Python that does for the result `{}` what `arrays_of` and `shaped` do, where it is not plain arrays."""
    form, names = kind.shapes(*problem.shape, -1)[0], _attributes(result, kind)
    access = [f"r.{name}" for name in names] or (["r"] if len(form) == 1 else [f"r[{k}]" for k in range(len(form))])
    arrays = []
    for place, (text, part, shape) in enumerate(zip(access, _parts(result, kind), form, strict=True)):
        is_array = (type(part) is np.ndarray or isinstance(part, float)) and np.ndim(part) == len(shape)
        if is_array and (kind.is_complex(place) or np.isrealobj(part)):
            arrays.append(text)
        else:
            arrays.append(f"np.array({text}, complex){'' if kind.is_complex(place) else '.real'}.reshape({shape})")
    return "{}" if arrays == access and not names else f"(lambda r: ({', '.join(arrays)}))({{}})"


def _parts(result: Any, kind: Kind) -> Any:
    if names := _attributes(result, kind):
        return tuple(getattr(result, name) for name in names)
    return (result,) if len(kind.outputs) == 1 else result


def _attributes(result: Any, kind: Kind) -> tuple[str, ...]:
    """Where a fitted estimator, or a result of symcheck's own solvers, keeps the answer."""
    for names in [("explained_variance_", "components_"), ("values", "vectors")]:
        if all(hasattr(result, name) for name in names):
            return names[: len(kind.outputs)]
    return ()


def _array(part: Any, place: int, kind: Kind) -> Array:
    name = kind.outputs[place]
    try:
        array = np.array(part.tolist() if hasattr(part, "tolist") and not hasattr(part, "shape") else part)
        if part is None or array.dtype.kind in "SU":
            raise TypeError(f"it is {type(part).__name__}")
        numbers = array.astype(complex)
    except Exception as error:  # foreign arrays refuse in their own ways
        raise Unreadable(f"{name} is not an array of numbers: {error}") from None
    if kind.is_complex(place):
        return numbers
    if np.abs(numbers.imag).max(initial=0) > PASS_RATIO * kind.options.ulp * np.abs(numbers).max(initial=0):
        raise Unreadable(f"{name} is complex")
    return np.array(numbers.real)


def shaped(arrays: Answer, kind: Kind, problem: Problem) -> list[Array]:
    """The arrays in the kind's shapes. Axes of length one may come or go: a list of values may be a column.

    A truncated solver may stop at the rank, so its answer has the shapes for the values that it gives.
    """
    count = min(arrays[kind.values_at].size, problem.k) if problem.k else problem.count
    forms = kind.shapes(*problem.shape, count)
    for form in forms:
        if all(_long_axes(array.shape) == _long_axes(wanted) for array, wanted in zip(arrays, form, strict=True)):
            return [array.reshape(wanted) for array, wanted in zip(arrays, form, strict=True)]
    raise Unreadable(
        "; ".join(
            f"{name} has shape {array.shape}, not {wanted}"
            for name, array, wanted in zip(kind.outputs, arrays, forms[0], strict=True)
            if _long_axes(array.shape) != _long_axes(wanted)
        )
    )


def _long_axes(shape: tuple[int, ...]) -> list[int]:
    return [0] if 0 in shape else [length for length in shape if length != 1]
