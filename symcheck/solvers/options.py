"""What the user states about a solver."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any

import numpy as np

from symcheck.errors import InputError

DTYPES = ("float64", "float32", "complex128", "complex64")
CHOICES = {"which": ("largest", "smallest", "magnitude"), "input": ("dense", "sparse", "operator")}


@dataclass(frozen=True)
class Options:
    """The keywords of `check_solver` and `solver_tests`; docs/solvers.md describes each."""

    kind: str
    arguments: Mapping[str, Any] = field(default_factory=dict)
    dtype: Any = "float64"
    generalised: bool = False
    truncated: bool = False
    which: str = "largest"
    k: int | None = None
    spare: int = 0
    input: str = "dense"
    approximate: float = 0.0
    starts: int | None = None
    tolerance: float = 0.0
    relative: bool = False
    any_order: bool = False
    ddof: int = 1
    positive_definite: bool = False
    tall: bool = False
    min_size: int = 1
    max_size: int | None = None
    min_scale: float = 0.0
    max_scale: float = math.inf
    matrices: Sequence[Any] = ()
    only: Sequence[str] = ()
    accept: Sequence[str] = ()
    seed: int = 0
    timeout: float | None = None

    def __post_init__(self) -> None:
        if self.dtype not in (*DTYPES, float, complex, np.float64, np.float32, np.complex128, np.complex64):
            raise InputError(f"dtype must be one of {', '.join(DTYPES)}, not {self.dtype!r}")
        object.__setattr__(self, "dtype", np.dtype(self.dtype).name)
        for name in ("matrices", "only", "accept"):
            given = getattr(self, name)
            object.__setattr__(self, name, (given,) if isinstance(given, str | os.PathLike) else tuple(given))
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {', '.join(choices)}, not {getattr(self, name)!r}")
        for name in ("which", "k", "spare", "input", "approximate"):
            if self.states(name) and not self.truncated:
                raise InputError(f"{name} applies to a truncated solver only")
        for name, least in [("k", 1), ("starts", 1), ("spare", 0)]:
            if self.states(name) and not (isinstance(given := getattr(self, name), Integral) and int(given) >= least):
                raise InputError(f"{name} must be a whole number, {least} or more")
        for holds, complaint in [
            (0 <= self.tolerance <= 1e-2, "the tolerance must be between 0 and 0.01"),
            (0 <= self.approximate <= 10, "approximate must be between 0 and 10"),
            (self.timeout is None or 0 < self.timeout < math.inf, "the timeout must be a positive number of seconds"),
            (self.ddof in (0, 1), "ddof must be 0 or 1"),
            (0 <= self.min_scale <= self.max_scale, "the least scale must be between 0 and the greatest"),
            (0 <= self.seed < 2**32, "the seed must be between 0 and 4,294,967,295"),
        ]:
            if not holds:
                raise InputError(complaint)

    def states(self, name: str) -> bool:
        """Whether the option differs from its default."""
        return bool(getattr(self, name) != getattr(Options, name))

    @property
    def ulp(self) -> float:
        return float(np.finfo(self.dtype).eps)

    @property
    def is_complex(self) -> bool:
        return bool(self.dtype.startswith("complex"))

    @property
    def is_double(self) -> bool:
        return self.dtype in ("float64", "complex128")


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name == pattern or fnmatchcase(name, pattern) for pattern in patterns)
