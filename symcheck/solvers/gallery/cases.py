"""The cases of one run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from symcheck.errors import InputError
from symcheck.solvers.gallery import rectangular, symmetric
from symcheck.solvers.gallery.families import Draw
from symcheck.solvers.gallery.user_files import user_cases
from symcheck.solvers.options import Options, matches
from symcheck.solvers.trials import Case, Layout

# These are also handed over in each of the other layouts.
LAID_OUT = {"definite-n2", "definite-n7", "definite-n33", "random-3x2", "random-4x4", "random-4x6", "random-65x40"}


def cases_for(options: Options) -> list[Case]:
    """Smallest first, so that the time a case may take can be told from those before it."""
    own = list(user_cases(options))
    for name, count in Counter(case.name for case in own).items():
        if count > 1:
            raise InputError(f"two files would both be the case {name}; rename one")
    gallery = list(_gallery(options))
    for pattern in (*options.only, *options.accept):
        if not any(matches(case.name, [pattern]) for case in (*own, *gallery)):
            raise InputError(f"no case is named {pattern!r}")
    # A user's matrix outside the domain stays, to be reported as not run.
    cases = [*own, *(case for case in gallery if options.admits(case.matrix))]
    chosen = [case for case in cases if not options.only or matches(case.name, options.only)]
    if not any(options.admits(case.matrix) for case in chosen):
        raise InputError("no case lies in the domain that was stated")
    return sorted(chosen, key=lambda case: case.size)


def _gallery(options: Options) -> Iterator[Case]:
    families = {"svd": rectangular.svd_families, "pca": rectangular.pca_families}.get(options.kind, symmetric.families)
    random = np.random.RandomState()
    for family in families(options.dtype):
        for size in family.sizes:
            name = f"{family.name}-n{size}" if isinstance(size, int) else f"{family.name}-{size[0]}x{size[1]}"
            draw = Draw(name, options.seed, options.dtype, random)
            matrix = np.array(family.build(size, draw), dtype=float).astype(options.dtype, order="C")
            case = Case(name, matrix, optional=family.optional)
            yield case
            if name in LAID_OUT:
                for layout in (Layout.FORTRAN, Layout.STRIDED, Layout.REUSED):
                    yield replace(case, name=f"{name}-{layout}", layout=layout)
