"""What every kind of solver must say of itself, and what most of them share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.gallery.families import Family
from symcheck.solvers.measures import ASCENDING, DESCENDING, Error, Order, Reference, order_error, value_errors
from symcheck.solvers.options import Options
from symcheck.solvers.problems import Problem
from symcheck.solvers.scaling import Array, exponent_of, normalised, one_norm, shifted
from symcheck.solvers.trials import PASS_RATIO

DIGITS = 18  # of the certified values
# Single precision at n = 100 would otherwise excuse an error of a tenth of the norm.
MAX_ROUNDING_UNIT = 5e-6
# Past this scaled condition, the entries no longer settle the small values well enough to ask for them.
MAX_SCALED_CONDITION = 1e6

Answer = Sequence[Array]
Shapes = list[tuple[int, ...]]
# Yes-or-no traits by their wording, sizes by their name, and logarithms with a gap for their bound.
Traits = dict[str, float]


class Kind(ABC):
    outputs: tuple[str, ...]
    values_at = 0  # which output holds the values
    noun = "eigenvalue"
    square = symmetric = False
    has_complex_values = False
    iterates = False  # for one value: so it may take several starts, and may give up if the next is close
    refused: tuple[str, ...] = ()  # options that do not apply

    def __init__(self, options: Options) -> None:
        self.options = options
        for name in filter(options.states, self.refused):
            raise InputError(f"{name.replace('_', ' ')} does not apply to {self.title}")
        if options.approximate and options.which == "smallest":
            raise InputError("a best rank-k approximation keeps the largest values, not the smallest")

    @property
    def title(self) -> str:
        return f"the kind {self.options.kind}"

    @abstractmethod
    def families(self) -> list[Family]: ...

    @abstractmethod
    def shapes(self, rows: int, columns: int, count: int) -> list[Shapes]:
        """The forms that an answer with `count` values may have, the usual one first."""

    @abstractmethod
    def reference(self, problem: Problem) -> Reference:
        """It serves for every k."""

    @abstractmethod
    def errors(self, reference: Reference, problem: Problem, answer: Answer) -> dict[str, Error]: ...

    @abstractmethod
    def traits(self, problem: Problem) -> Traits:
        """What failing cases may have in common."""

    def repairs(self, problem: Problem, answer: Answer) -> Iterator[tuple[str, Answer]]:
        """Each common mistake, with the answer as it would be without it."""
        yield "the results are returned in reverse order", answer[::-1]

    def symptoms(self, problem: Problem, answer: Answer) -> Iterator[str]:
        """Common mistakes that show in a wrong answer, though they cannot be undone."""
        return iter(())

    def recipes(self, problem: Problem) -> Iterator[Problem]:
        """Problems like this large one that a line or two of Python can make."""
        return iter(())

    def objection(self, problem: Problem) -> str:
        """Why no solver of the kind could take the problem, if that is so."""
        rows, columns = problem.shape
        needs_square = self.square and rows != columns
        return f"{self.options.kind} needs a square matrix, and this is {rows} x {columns}" if needs_square else ""

    def admits(self, problem: Problem) -> bool:
        """Whether the problem lies in the solver's domain."""
        options, (rows, columns) = self.options, problem.shape
        return (
            options.min_size <= min(rows, columns)
            and (options.max_size is None or problem.size <= options.max_size)
            and (rows >= columns or not options.tall)
            and problem.count <= min(rows, columns) - options.spare
            and not any(scale < options.min_scale or scale > options.max_scale for scale in problem.scales)
            and not self.objection(problem)
        )

    def has_close_values(self, reference: Reference) -> bool:
        """Whether two of the values sought are within a factor of 4, so that an iteration may be slow."""
        magnitudes = np.sort(np.abs(reference.values))[::-1][: 2 if self.iterates else None]
        return bool((4 * magnitudes[1:] >= magnitudes[:-1]).any())

    def is_complex(self, place: int) -> bool:
        """Whether that output may be."""
        return self.has_complex_values or (self.options.is_complex and place != self.values_at)

    def unit(self, problem: Problem) -> float:
        """The relative error that counts as a ratio of 1. A tolerance bounds a 2-norm; the measures are 1-norms."""
        rounding = min(problem.size * self.options.ulp, MAX_ROUNDING_UNIT)
        return max(rounding, self.options.tolerance * math.sqrt(problem.size) / PASS_RATIO)

    def floor(self, exponent: int) -> float:
        """The least normal float, in units of 2**exponent. Below it no answer can keep its digits."""
        tiny = float(np.finfo(self.options.dtype).tiny)
        return float(np.ldexp(tiny, min(-exponent, 2000)) + np.finfo(float).tiny)

    def certified(
        self, problem: Problem, certify: Callable[..., Any], condition: Callable[[Array], float]
    ) -> Reference:
        """For a kind whose values are those of A itself."""
        matrix, exponent = normalised(problem.A), exponent_of(problem.A)
        if problem.spectrum is None:
            values = certify(matrix, DIGITS, relative=self.options.relative).float_values
        else:
            values = shifted(problem.spectrum, -exponent)
        return self.reference_of(problem, matrix, values, exponent, condition)

    def reference_of(
        self, problem: Problem, matrix: Any, values: Array, exponent: int, condition: Callable[[Array], float]
    ) -> Reference:
        """`condition` bounds how far rounding the matrix's entries moves a value, relative to itself."""
        floor, scales = self.floor(exponent), None
        if self.options.relative and not problem.is_sparse and (factor := condition(matrix)) < MAX_SCALED_CONDITION:
            scales = factor * (np.abs(values) + floor)
        return Reference(matrix, values, exponent, one_norm(matrix) + floor, self.unit(problem), value_scales=scales)

    @property
    def orders(self) -> list[Order]:
        return [DESCENDING, ASCENDING]

    def value_errors(self, reference: Reference, problem: Problem, values: Array) -> dict[str, Error]:
        """An approximate solver's values are judged with its vectors, by what they leave of the matrix."""
        name = self.outputs[self.values_at]
        errors: dict[str, Error] = {}
        if not self.options.approximate:
            errors |= value_errors(reference, values, name, problem.count, self.options.which)
        if not self.options.any_order:
            errors["order"] = order_error(reference, values, name, self.orders)
        return errors

    def spectral_traits(self, problem: Problem, values: Array) -> Traits:
        """`values` are sorted, with those that a truncated solver is asked for first."""
        largest = np.abs(values).max() or 1
        gaps = np.abs(np.diff(values)) / largest
        condition = float(-np.log10(max(np.abs(values).min() / largest, 1e-13)))
        traits: Traits = {
            f"when the smallest {self.noun} is zero, or nearly": condition >= 13,
            f"when {self.noun}s are repeated, or nearly": bool((gaps < 1e-12).any()),
            f"when {self.noun}s are close together": bool((gaps < 2e-3).any()),
            "when the condition number is over {}": condition,
        }
        if k := problem.k:
            traits |= {
                "k": k,
                "when k is less than the number of values": k < len(values),
                "when k is more than the rank": bool(k > (np.abs(values) > 1e-13 * largest).sum()),
                "when one of the k values is repeated, or nearly": bool((gaps[: k - 1] < 1e-9).any()),
                "when k cuts through a cluster": bool((gaps[k - 1 : k] < 2e-3).any()),
            }
        return traits


def shape_traits(problem: Problem) -> Traits:
    rows, columns = problem.shape
    return {
        "for wide matrices": rows < columns,
        "for tall matrices": rows > columns,
        "for square matrices": rows == columns,
        "for matrices that are not square": rows != columns,
        "with at least ten rows for each column": rows >= 10 * columns,
        "the number of rows": rows,
        "the number of columns": columns,
        "the shorter side": min(rows, columns),
        "the longer side": max(rows, columns),
    }


def square_traits(problem: Problem) -> Traits:
    n, diagonal = problem.size, problem.A.diagonal()
    return {
        "n": n,
        "when n is odd": n % 2 == 1,
        "when n is even": n % 2 == 0,
        "for diagonal matrices": bool((problem.A != 0).sum() == np.count_nonzero(diagonal)),
        "when an entry just below the diagonal is zero": not problem.A.diagonal(-1).all(),
        "when the diagonal holds a zero": not diagonal.all(),
        "when two diagonal entries are equal": len(set(diagonal)) < n,
    }


def agree(first: Any, second: Any) -> bool:
    return bool(np.abs(first - second).max() < 1e-6 * np.abs(second).max())
