"""Shrinking a failure.

Simpler means, in this order: plainly laid out, fewer rows and columns, a scale nearer 1, fewer digits, more zeros.
"""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from symcheck.solvers.kinds import KINDS
from symcheck.solvers.options import Options
from symcheck.solvers.recipes import MAX_LITERAL_ENTRIES, Recipe, random_recipe, spectral_recipes
from symcheck.solvers.scaling import Array
from symcheck.solvers.trials import Case, Fault, Layout, Trial

SHRINK_SECONDS = 4.0


def shrunk(trial: Trial, attempt: Callable[[Case], Trial], options: Options) -> Trial:
    return _Shrinker(trial, attempt, options).run()


class _Shrinker:
    def __init__(self, trial: Trial, attempt: Callable[[Case], Trial], options: Options) -> None:
        self.best, self._attempt, self._options = trial, attempt, options
        self._symmetric = KINDS[options.kind].symmetric
        # A failure that has shrunk to the very threshold might not show on another machine.
        self._least_ratio = min(trial.ratio / 2, 1e6) if trial.fault is Fault.WRONG else 0.0
        self._deadline = time.perf_counter() + SHRINK_SECONDS

    @property
    def matrix(self) -> Array:
        return self.best.case.matrix

    def run(self) -> Trial:
        if self.best.case.layout is not Layout.PLAIN:
            self._keeps_failing(replace(self.best.case, layout=Layout.PLAIN))
        if self.matrix.size > MAX_LITERAL_ENTRIES:
            self._shrink_by_recipe(random_recipe(self.matrix, self._options))
        if self.matrix.size > MAX_LITERAL_ENTRIES and self._symmetric and not self.best.case.source:
            any(self._try(*recipe) for recipe in spectral_recipes(self.matrix))
        if self.matrix.size <= MAX_LITERAL_ENTRIES or not self.best.case.source:
            self._shrink_entries()
        return self.best

    def _shrink_entries(self) -> None:
        while any(map(self._try, self._smaller())):
            pass
        if self.matrix.size <= MAX_LITERAL_ENTRIES:
            self._shrink_scale()
            any(map(self._try, self._rounded()))
            while any(map(self._try, self._smaller())) or any(map(self._try, self._sparser())):
                pass

    def _shrink_scale(self) -> None:
        """Divide by the power of ten that brings the entries nearest to 1, found by bisection."""
        original = self.matrix.astype(float)
        power = math.floor(math.log10(float(np.abs(original).max()) or 1))
        if self._options.kind == "pca" and 0 < power < 16:  # an offset reads best in whole numbers
            return
        failing, passing, trying = 0, power, power
        while trying != failing:
            failing, passing = (trying, passing) if self._try(original / float(f"1e{trying}")) else (failing, trying)
            trying = failing + int((passing - failing) / 2)

    def _shrink_by_recipe(self, recipe: Recipe) -> None:
        """A large matrix is better made by a line of code. If one fails too, bisect on its size."""
        if not self._try(*recipe(*self.matrix.shape)):
            return
        for axis in [0] if self._symmetric else [0, 1]:
            passing = 0
            while self.matrix.shape[axis] - passing > 1:
                middle = (passing + self.matrix.shape[axis]) // 2
                shape = [middle if self._symmetric or k == axis else n for k, n in enumerate(self.matrix.shape)]
                if not self._try(*recipe(*shape)):
                    passing = middle

    def _try(self, matrix: Array, source: str = "") -> bool:
        with np.errstate(over="ignore"):
            matrix = np.array(matrix, dtype=self._options.dtype, order="C")
        return (
            time.perf_counter() < self._deadline
            and bool(np.isfinite(matrix).all())
            and not np.array_equal(matrix, self.matrix)
            and self._options.admits(matrix)
            and self._keeps_failing(replace(self.best.case, matrix=matrix, source=source))
        )

    def _keeps_failing(self, case: Case) -> bool:
        trial = self._attempt(case)
        same = trial.status == "fail" and trial.fault is self.best.fault and trial.ratio >= self._least_ratio
        if same and trial.fault is Fault.EXCEPTION:
            same = trial.detail.partition(":")[0] == self.best.detail.partition(":")[0]
        if same and set(self.best.slips) <= set(trial.slips):
            self.best = trial
            return True
        return False

    def _smaller(self) -> Iterator[Array]:
        """Without a run of rows or columns, the longest runs first."""
        for axis in [0] if self._symmetric else [0, 1]:
            length = self.matrix.shape[axis]
            for run in (length >> k for k in range(1, length.bit_length())):
                for start in range(length - run, -1, -run)[:16]:
                    kept = np.r_[:start, start + run : length]
                    yield self.matrix[np.ix_(kept, kept)] if self._symmetric else self.matrix.take(kept, axis)

    def _rounded(self) -> Iterator[Array]:
        yield np.sign(self.matrix)
        yield np.round(self.matrix) + 0.0
        for digits in (1, 2, 3, 4, 6, 8, 10, 12, 14):
            rounded = np.array([[float(f"{entry:.{digits}g}") for entry in row] for row in self.matrix])
            if np.array_equal(rounded, self.matrix):
                return
            yield rounded

    def _sparser(self) -> Iterator[Array]:
        for row, column in np.argwhere(np.tril(self.matrix) if self._symmetric else self.matrix):
            matrix = self.matrix.copy()
            matrix[row, column] = 0
            if self._symmetric:
                matrix[column, row] = 0
            yield matrix
