"""What the user states about a solver."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.kinds import KINDS
from symcheck.solvers.scaling import Array, scaled_condition


@dataclass(frozen=True)
class Options:
    """The keywords of `check_solver` and `solver_tests`; docs/solvers.md describes each."""

    kind: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    dtype: Any = "float64"
    tolerance: float = 0.0
    relative: bool = False
    any_order: bool = False
    ddof: int = 1
    positive_definite: bool = False
    tall: bool = False
    min_size: int = 1
    max_size: int | None = None
    matrices: Sequence[Any] = ()
    only: Sequence[str] = ()
    accept: Sequence[str] = ()
    seed: int = 0
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(f"unknown kind {self.kind!r}; the kinds are {', '.join(KINDS)}")
        if self.dtype not in ("float64", "float32", float, np.float64, np.float32):
            raise InputError(f"dtype must be float64 or float32, not {self.dtype!r}")
        object.__setattr__(self, "dtype", np.dtype(self.dtype).name)
        for name in ("matrices", "only", "accept"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | os.PathLike) else tuple(given))
        symmetric = KINDS[self.kind].symmetric
        for holds, complaint in [
            (0 <= self.tolerance <= 1e-2, "the tolerance must be between 0 and 0.01"),
            (self.timeout is None or 0 < self.timeout < math.inf, "the timeout must be a positive number of seconds"),
            (self.ddof in (0, 1), "ddof must be 0 or 1"),
            (self.ddof == 1 or self.kind == "pca", "ddof applies to the kind pca only"),
            (symmetric or not self.positive_definite, f"positive definite does not apply to the kind {self.kind}"),
            (0 <= self.seed < 2**32, "the seed must be between 0 and 4,294,967,295"),
        ]:
            if not holds:
                raise InputError(complaint)

    @property
    def ulp(self) -> float:
        return float(np.finfo(self.dtype).eps)

    def admits(self, matrix: Array) -> bool:
        """Whether the matrix lies in the solver's domain."""
        rows, columns = matrix.shape
        return (
            self.min_size <= min(rows, columns)
            and (self.max_size is None or max(rows, columns) <= self.max_size)
            and (rows >= columns or not self.tall)
            and (rows > 1 or self.kind != "pca")
            and (not self.positive_definite or scaled_condition(matrix) * 10 * rows * self.ulp < 1)
        )


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
