"""Shrinking a failure.

Simpler means, in this order: plainly laid out, fewer rows and columns, a smaller k, a scale nearer 1, fewer digits,
more zeros.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np

from symcheck.solvers.kinds.base import Kind
from symcheck.solvers.problems import Case, Layout, Problem, Regime
from symcheck.solvers.recipes import is_brief, random_recipe
from symcheck.solvers.scaling import Array, largest_of, shifted
from symcheck.solvers.trials import Fault, Trial

SHRINK_SECONDS = 4.0

Starts = Callable[[Case], Iterable[Trial]]  # tries a case from as many starts as the failure needs


def shrunk(trial: Trial, starts: Starts, kind: Kind) -> Trial:
    return _Shrinker(trial, starts, kind).run()


class _Shrinker:
    def __init__(self, trial: Trial, starts: Starts, kind: Kind) -> None:
        self.best, self._starts, self._kind = trial, starts, kind
        # A failure that has shrunk to the very threshold might not show on another machine.
        self._least_ratio = min(trial.ratio / 2, 1e6) if trial.fault is Fault.WRONG else 0.0
        self._deadline = time.perf_counter() + SHRINK_SECONDS

    @property
    def problem(self) -> Problem:
        return self.best.case.problem

    def run(self) -> Trial:
        if self.best.case.layout is not Layout.PLAIN:
            self._keeps_failing(replace(self.best.case, layout=Layout.PLAIN))
        self._repeat(self._with_smaller_k)
        if self.problem.is_sparse:
            return self.best
        if not is_brief(self.problem):
            self._shrink_random_problem()
        if not is_brief(self.problem) and not self.problem.source:
            any(map(self._try, self._kind.recipes(self.problem)))
        if is_brief(self.problem) or not self.problem.source:
            self._repeat(self._smaller, self._with_smaller_k)
        if is_brief(self.problem):
            for name in self.problem.matrices:
                self._shrink_scale(name)
                any(self._try(self._with(name, matrix)) for matrix in _plainer(self.problem.matrices[name]))
            self._repeat(self._smaller, self._with_smaller_k, self._sparser)
        return self.best

    def _repeat(self, *steps: Callable[[], Iterator[Problem]]) -> None:
        while any(any(map(self._try, step())) for step in steps):
            pass

    def _with(self, name: str, matrix: Array) -> Problem:
        matrices = self.problem.matrices | {name: matrix}
        return Problem(matrices["A"], matrices.get("B"), self.problem.k)

    def _shrink_scale(self, name: str) -> None:
        """Divide by the power of ten that brings the entries nearest to 1, found by bisection."""
        original = shifted(self.problem.matrices[name], 0)
        power = math.floor(math.log10(largest_of(original) or 1))
        if 0 < power < 16 and np.abs(original).min() > 0.99 * largest_of(original) and np.ptp(np.abs(original)):
            return  # an offset reads best in whole numbers
        failing, passing, trying = 0, power, power
        while trying != failing:
            fails = self._try(self._with(name, original / float(f"1e{trying}")))
            failing, passing = (trying, passing) if fails else (failing, trying)
            trying = failing + int((passing - failing) / 2)

    def _shrink_random_problem(self) -> None:
        """A large matrix is better made by a line of code. If one fails too, bisect on its size."""
        recipe = partial(random_recipe, symmetric=self._kind.symmetric, options=self._kind.options, model=self.problem)
        if not self._try(recipe(self.problem.shape)):
            return
        for axes in self._axes:
            passing = 0
            while self.problem.shape[axes[0]] - passing > 1:
                middle = (passing + self.problem.shape[axes[0]]) // 2
                rows, columns = (middle if axis in axes else n for axis, n in enumerate(self.problem.shape))
                if not self._try(recipe((rows, columns))):
                    passing = middle

    @property
    def _axes(self) -> list[tuple[int, ...]]:
        """The groups of axes that shrink together."""
        return [(0, 1)] if self._kind.square else [(0,), (1,)]

    def _try(self, problem: Problem) -> bool:
        if time.perf_counter() > self._deadline:
            return False
        k = problem.k and max(min(problem.k, min(problem.shape) - self._kind.options.spare), 1)
        problem = replace(problem, k=k).cast(self._kind.options.dtype)
        return (
            # An overflow, or the zero matrix, would be another fault with the same symptom.
            problem.regime in (Regime.ORDINARY, self.problem.regime)
            and len(problem.scales) == len(self.problem.scales)
            and self._kind.options.k in (None, k)
            and not problem.is_same(self.problem)
            and self._kind.admits(problem)
            and self._keeps_failing(replace(self.best.case, problem=problem))
        )

    def _keeps_failing(self, case: Case) -> bool:
        for trial in self._starts(case):
            if self.best.is_shown_by(trial) and trial.ratio >= self._least_ratio:
                self.best = trial
                return True
        return False

    def _with_smaller_k(self) -> Iterator[Problem]:
        if k := self.problem.k:
            yield from (replace(self.problem, k=less) for less in sorted({1, 2, k // 2, k - 1}) if 0 < less < k)

    def _smaller(self) -> Iterator[Problem]:
        """Without a run of rows or columns, the longest runs first."""
        whole = replace(self.problem, spectrum=None, source="")
        for axes in self._axes:
            length = whole.shape[axes[0]]
            for run in (length >> k for k in range(1, length.bit_length())):
                for start in range(length - run, -1, -run)[:16]:
                    kept = np.r_[:start, start + run : length]
                    places = [kept if axis in axes else np.arange(n) for axis, n in enumerate(whole.shape)]
                    yield whole.mapped(itemgetter(np.ix_(*places)))

    def _sparser(self) -> Iterator[Problem]:
        for name, original in self.problem.matrices.items():
            for row, column in np.argwhere(np.tril(original) if self._kind.symmetric else original):
                matrix = original.copy()
                matrix[row, column] = 0
                if self._kind.symmetric:
                    matrix[column, row] = 0
                yield self._with(name, matrix)


def _plainer(matrix: Array) -> Iterator[Array]:
    """The identity, the signs, whole numbers, the entries' ranks, and then more and more digits."""
    yield np.eye(*matrix.shape)
    yield _by_parts(np.sign, matrix)
    yield np.round(matrix) + 0.0
    ranks = np.unique(np.abs(np.r_[0, matrix.ravel()]), return_inverse=True)[1][1:]
    yield _by_parts(np.sign, matrix) * ranks.reshape(matrix.shape)
    for digits in (1, 2, 3, 4, 6, 8, 10, 12, 14):
        rounded = _by_parts(np.vectorize(lambda entry, digits=digits: float(f"{entry:.{digits}g}")), matrix)
        if np.array_equal(rounded, matrix):
            return
        yield rounded


def _by_parts(change: Callable[[Array], Array], matrix: Array) -> Array:
    return np.asarray(change(matrix.real) + 1j * change(matrix.imag)) if np.iscomplexobj(matrix) else change(matrix)
