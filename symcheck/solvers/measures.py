"""The errors of an answer, as LAPACK's tests measure them, each with the Python that measures it again."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from symcheck.solvers.scaling import Array, adjoint, one_norm, shifted
from symcheck.solvers.trials import FAIL_RATIO, PASS_RATIO

# An error that is excused up to some size fails at this many times that size.
EXCUSED_FAILS_AT = 6
# Ratios that overflow are cut to this, since JSON has no infinity.
MAX_RATIO = 1e99

# Each order that values may come in: the array that it leaves unchanged, and the Python for that.
Order = tuple[Callable[[Array], Array], str]
ASCENDING: Order = np.sort, "np.sort({0})"
DESCENDING: Order = lambda values: np.sort(values)[::-1], "np.sort({0})[::-1]"
GROWING: Order = lambda values: np.array(sorted(values, key=abs)), "sorted({0}, key=abs)"
SHRINKING: Order = lambda values: np.array(sorted(values, key=abs, reverse=True)), "sorted({0}, key=abs, reverse=True)"


class Unreadable(Exception):
    """The result is not what the kind returns."""


class ShortAtTie(Unreadable):
    """Values are missing from an answer whose cut falls between two that are equal but for rounding."""


@dataclass(frozen=True)
class Error:
    size: float
    unit: float  # the size that counts as a ratio of 1
    formula: str  # Python whose last line gives the size, in the solver's own units
    exponent: int = 0  # those are 2**exponent times the units here
    excused: float = 0.0  # the part of the size that the problem itself accounts for
    words: str = ""

    @property
    def ratio(self) -> float:
        ratio = np.maximum(self.size - self.excused, 0) / self.unit
        return float(ratio) if ratio < MAX_RATIO else MAX_RATIO

    @property
    def assertion(self) -> str:
        *lines, last = self.formula.splitlines()
        limit = np.ldexp(self.excused + FAIL_RATIO * self.unit, self.exponent)
        return "\n".join([*lines, f"assert {last} <= {limit:.2e}"])


def widened(unit: Any, excused: Any) -> Any:
    """The unit for an error of which so much is excused."""
    return unit + (EXCUSED_FAILS_AT - 1) * excused / FAIL_RATIO


@dataclass(frozen=True)
class Reference:
    """A problem and its certified answer, divided by 2**exponent so that measuring cannot overflow."""

    matrix: Any  # the input; for PCA, its covariance
    values: Array  # descending
    exponent: int
    norm: float  # what errors are relative to
    unit: float  # the relative error that counts as a ratio of 1
    excused: Any = 0.0  # the error that the problem itself accounts for: one number, or one for each value
    value_scales: Array | None = None  # what each value's own error is relative to, where that is asked and can be had

    def scaled(self, values: Array) -> Array:
        return np.asarray(shifted(values, -self.exponent))

    def error(self, size: float, formula: str, words: str = "") -> Error:
        """An error that is relative to the matrix."""
        excused = float(np.max(self.excused))
        return Error(size, widened(self.unit * self.norm, excused), formula, self.exponent, excused, words)


def value_errors(reference: Reference, given: Array, name: str, count: int, which: str) -> dict[str, Error]:
    """How far the values are from the `count` that were asked for. Those that were left out count as zeros."""
    values = np.sort(np.r_[reference.scaled(given).ravel(), np.zeros(count - given.size)])[::-1]
    excused = np.broadcast_to(reference.excused, reference.values.shape)
    units = widened(reference.unit * reference.norm, excused)
    text = name if given.size == count else f"np.r_[{name}, np.zeros({count} - len({name}))]"

    def worst(values: Array, exact: Array, places: Array, text: str, units: Array = units) -> Error:
        distances = np.abs(values - exact[places])
        i = int(np.argmax((distances - excused[places]) / units[places]))
        gave, right = np.ldexp([values[i], exact[places[i]]], reference.exponent).tolist()
        value = f"np.sort({text})[{-1 - i}]" if given.ndim else text
        formula = f"abs({value} {'+' if right < 0 else '-'} {abs(right)!r})"
        words = f"it gave {gave:.15g} for {right:.15g}"
        return Error(distances[i], units[places[i]], formula, reference.exponent, excused[places[i]], words)

    magnitudes, limits = np.abs(reference.values), excused + FAIL_RATIO * units
    choices = [
        (worst(values, reference.values, places, text), places) for places in _choices(magnitudes, limits, count, which)
    ]
    error, wanted = min(choices, key=lambda choice: choice[0].ratio)
    if given.size < np.count_nonzero(magnitudes[wanted] > limits[wanted]):
        complaint = ShortAtTie if _is_rounded_tie(reference, wanted) else Unreadable
        raise complaint(f"{name} holds {given.size} of the {count} values, and the rest are not all zero")
    if len(choices) > 1:
        # Either root of a tie is right, so where the magnitudes are wrong as well it is they that are shown.
        by_size = wanted[np.argsort(-magnitudes[wanted])]
        unsigned = worst(np.sort(np.abs(values))[::-1], magnitudes, by_size, f"np.abs({text})")
        error = unsigned if unsigned.ratio > FAIL_RATIO else error
    if reference.value_scales is None:
        return {"values": error}
    own_units = widened(reference.unit * reference.value_scales, excused)
    return {"values": error, "relative": worst(values, reference.values, wanted, text, own_units)}


def _is_rounded_tie(reference: Reference, wanted: Array) -> bool:
    """The ties of a diagonal matrix are exact, so no method has an excuse there."""
    gaps = np.abs(np.delete(reference.values, wanted)[:, None] - reference.values[wanted])
    is_tie = gaps.min(initial=np.inf) <= reference.unit * reference.norm
    return bool(is_tie) and isinstance(reference.matrix, np.ndarray) and bool(np.tril(reference.matrix, -1).any())


def _choices(magnitudes: Array, limits: Array, count: int, which: str) -> Iterator[Array]:
    """The places of the values that were asked for. By magnitude, a tie of ±λ within the limits leaves a choice."""
    total = len(magnitudes)
    if which != "magnitude" or count == total:
        yield np.arange(total - count, total) if which == "smallest" else np.arange(count)
        return
    for from_top in range(count + 1):
        left_out = slice(from_top, total - count + from_top)
        places = np.delete(np.arange(total), left_out)
        if (magnitudes + limits)[places].min() >= magnitudes[left_out].max():
            yield places


def order_error(reference: Reference, given: Array, name: str, orders: Sequence[Order]) -> Error:
    values = reference.scaled(given)
    distances = [f"np.abs({name} - {text.format(name)}).max()" for _, text in orders]
    formula = f"min({', '.join(distances)})" if len(orders) > 1 else distances[0]
    size = min(np.abs(values - ordered(values)).max(initial=0) for ordered, _ in orders)
    return reference.error(size, formula, "the values are out of order")


def orthogonality_error(reference: Reference, vectors: Array, name: str) -> Error:
    size = one_norm(np.eye(vectors.shape[1]) - adjoint(vectors) @ vectors)
    formula = f"np.linalg.norm({adjoint_text(name, vectors)} @ {name} - np.eye({name}.shape[1]), 1)"
    return Error(size, reference.unit, formula, words=f"the vectors are {size:.2g} from orthonormal")


def adjoint_text(name: str, matrix: Any) -> str:
    return (f"{name}.conj().T" if np.iscomplexobj(matrix) else f"{name}.T").removesuffix(".T.T")


def approximation_error(reference: Reference, size: float, best: float, tolerance: float, formula: str) -> Error:
    """What an answer leaves of the matrix, beside what the best one leaves. The stated tolerance is a ratio of 60."""
    rounding, allowed = reference.error(0, ""), tolerance * best
    words = f"the rank-k error is {size / best:.4g} times the best" if best > rounding.unit else ""
    formula += f" - {float(np.ldexp(best, reference.exponent))!r}"
    if size - best <= allowed:
        return Error(size - best, rounding.unit + allowed / PASS_RATIO, formula, reference.exponent)
    return Error(size - best, rounding.unit, formula, reference.exponent, allowed + rounding.excused, words)


def low_rank_error(reference: Reference, factors: Sequence[Array], count: int, tolerance: float, text: str) -> Error:
    """In the Frobenius norm, for the product of `factors`, which the Python `text` forms."""
    left, values, right = factors
    squares = np.sort(reference.values**2)[::-1]
    if isinstance(reference.matrix, np.ndarray):
        size = np.linalg.norm(reference.matrix - left * values @ right)
    else:  # too large to subtract from, so the square is expanded
        overlap = np.vdot(left * values, reference.matrix @ adjoint(right)).real
        size = np.sqrt(max(squares.sum() - 2 * overlap + values @ values, 0))
    scale = f"2.0**{reference.exponent}"  # keeps the squares in range
    formula = f"np.linalg.norm((A - {text}) / {scale}) * {scale}"
    return approximation_error(reference, float(size), np.sqrt(squares[count:].sum()), tolerance, formula)
