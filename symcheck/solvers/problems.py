"""What a solver is asked."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np

from symcheck.solvers.scaling import Array, is_sparse, largest_of

STARTS = 5


class Regime(StrEnum):
    """Failures are reported apart for each of these, in this order."""

    ORDINARY = "ordinary"
    EXTREME = "extreme"  # the largest entry is below the precision's ulp, or above its inverse
    NOT_FINITE = "not-finite"


@dataclass(frozen=True, eq=False)
class Problem:
    A: Any  # an array or, if it is large, a SciPy sparse array
    B: Array | None = None  # of a generalised problem
    k: int | None = None  # of a truncated problem
    spectrum: Array | None = None  # all the values, descending, where they are known by construction
    source: str = ""  # Python that sets the matrices, where that is shorter than their entries

    @property
    def matrices(self) -> dict[str, Any]:
        return {"A": self.A} if self.B is None else {"A": self.A, "B": self.B}

    @property
    def shape(self) -> tuple[int, int]:
        return self.A.shape[0], self.A.shape[1]

    @property
    def size(self) -> int:
        return max(self.shape)

    @property
    def entries(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def count(self) -> int:
        """How many values are asked for."""
        return self.k or min(self.shape)

    @property
    def is_sparse(self) -> bool:
        return is_sparse(self.A)

    @cached_property
    def scales(self) -> list[float]:
        """The largest entry of each matrix that is not zero."""
        return [scale for scale in map(largest_of, self.matrices.values()) if scale]

    @property
    def regime(self) -> Regime:
        if not np.isfinite(self.scales).all():
            return Regime.NOT_FINITE
        ulp = float(np.finfo(self.A.dtype).eps)
        return Regime.ORDINARY if all(ulp <= scale <= 1 / ulp for scale in self.scales) else Regime.EXTREME

    def mapped(self, change: Callable[[Any], Any]) -> "Problem":
        """With the same change to each matrix, which must keep the spectrum if that is known."""
        return replace(self, **{name: change(matrix) for name, matrix in self.matrices.items()})

    def cast(self, dtype: str) -> "Problem":
        with np.errstate(over="ignore"):
            return self.mapped(lambda M: M.astype(dtype) if is_sparse(M) else np.array(M, dtype, order="C"))

    def is_same(self, other: "Problem") -> bool:
        pairs = zip(self.matrices.values(), other.matrices.values(), strict=True)
        return self.k == other.k and all(are_equal(first, second) for first, second in pairs)


def are_equal(first: Any, second: Any) -> bool:
    if is_sparse(first) and is_sparse(second):
        return first.shape == second.shape and not (first != second).nnz
    return bool(np.array_equal(first, second, equal_nan=True))


class Layout(StrEnum):
    """How an array is handed over."""

    PLAIN = "plain"
    FORTRAN = "fortran"
    STRIDED = "strided"
    REUSED = "reused"  # between two other calls, in an array that the first of them has seen


@dataclass(frozen=True, eq=False)
class Case:
    name: str
    problem: Problem
    layout: Layout = Layout.PLAIN
    optional: bool = False  # left out for a solver that would be slow on it, or runs out of memory
    hangs_lapack: bool = False  # so that a hang on it is only a warning
    starts: int = STARTS  # for a randomised solver
    seed: int = 0  # of the first start
