"""The cases of one run."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.gallery.families import Draw, Family
from symcheck.solvers.gallery.user_files import user_problems
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.kinds.base import Kind
from symcheck.solvers.options import Options, matches
from symcheck.solvers.problems import Case, Layout, Problem
from symcheck.solvers.recipes import random_recipe

# These are also handed over in each of the other layouts.
LAID_OUT = {
    *("definite-n2", "definite-n7", "definite-n33", "general-n3", "general-n33"),
    *("random-3x2", "random-4x4", "random-4x6", "random-65x40"),
}
# Each case's order, its entry that is not finite, and that entry's row and column.
NOT_FINITE = {
    "nan-n2": (2, np.nan, 1, 0),
    "infinite-n2": (2, np.inf, 1, 1),
    "nan-n4": (4, np.nan, 3, 1),
    "infinite-n4": (4, np.inf, 0, 0),
}
HANGS_LAPACK = "infinite-n4"  # its SVD, from order 3, where the first column holds an infinity


def cases_for(options: Options) -> list[Case]:
    """Smallest first, so that the time a case may take can be told from those before it."""
    kind = kind_of(options)
    own = [
        Case(name + suffix, replace(problem, k=k))
        for name, problem in user_problems(kind)
        for suffix, k in _cuts(name, min(problem.shape), (1, 2, 3, 6), options)
    ]
    for name, count in Counter(case.name for case in own).items():
        if count > 1:
            raise InputError(f"two files would both be the case {name}; rename one")
    makers = dict(_gallery(kind))
    for pattern in (*options.only, *options.accept):
        if not any(matches(name, [pattern]) for name in (*(case.name for case in own), *makers)):
            raise InputError(f"no case is named {pattern!r}")
    only = options.only or ["*"]
    most = options.max_size or np.inf  # a large matrix is not made only to be left out
    gallery = (make() for name, (size, make) in makers.items() if size <= most and matches(name, only))
    # A user's matrix outside the domain stays, to be reported as not run.
    cases = [case for case in own if matches(case.name, only)] + [case for case in gallery if kind.admits(case.problem)]
    if not any(kind.admits(case.problem) for case in cases):
        raise InputError("no case lies in the domain that was stated")
    return sorted(cases, key=lambda case: (case.problem.is_sparse, case.problem.size))


def _gallery(kind: Kind) -> Iterator[tuple[str, tuple[int, Callable[[], Case]]]]:
    """Each case's name, with its longer side and a function that makes it."""
    options, random = kind.options, np.random.RandomState()

    @cache
    def problem(name: str, build: Callable[[Any, Draw], Problem], size: Any) -> Problem:
        return build(size, Draw(name, options.seed, options.dtype, random)).cast(options.dtype)

    def case(name: str, made: Callable[[], Problem], family: Family, k: int | None, layout: Layout) -> Case:
        return Case(name, replace(made(), k=k), layout, family.optional, starts=family.starts)

    for family in kind.families():
        for size in family.sizes:
            shape = (size, size) if isinstance(size, int) else size
            stem = f"{family.name}-n{size}" if isinstance(size, int) else f"{family.name}-{size[0]}x{size[1]}"
            made = partial(problem, stem, partial(Family.problem, family), size)
            for suffix, k in _cuts(stem, min(shape), family.cuts, options):
                for layout in Layout if stem in LAID_OUT and options.input == "dense" else [Layout.PLAIN]:
                    name = stem + suffix + ("" if layout is Layout.PLAIN else f"-{layout}")
                    yield name, (max(shape), partial(case, name, made, family, k, layout))
    for name, (order, *_) in NOT_FINITE.items():
        yield name, (order, partial(_not_finite, name, kind))


def _cuts(name: str, most: int, wanted: Sequence[int], options: Options) -> list[tuple[str, int | None]]:
    """The values of k for a matrix, each with its part of the case's name. Unless some are wanted, the name picks."""
    if not options.truncated:
        return [("", None)]
    if options.k:
        return [(f"-k{options.k}", options.k)]
    if not wanted:
        others = [1, 1, 2, 2, most // 2, most - 1, most]
        wanted = [min(3, most - 1), others[zlib.crc32(name.encode()) % len(others)]]
    return [(f"-k{k}", k) for k in sorted({min(max(k, 1), most) for k in wanted})]


def _not_finite(name: str, kind: Kind) -> Case:
    order, value, row, column = NOT_FINITE[name]
    problem = random_recipe((order, order), kind.symmetric, kind.options)
    matrix = np.round(problem.A, 1)
    matrix[row, column] = value
    if kind.symmetric:
        matrix[column, row] = value
    return Case(name, replace(problem, A=matrix, source=""), hangs_lapack=name == HANGS_LAPACK)
