"""What the failing cases have in common, and the passing ones mostly lack."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from symcheck.solvers.kinds.base import Kind, Traits
from symcheck.solvers.problems import Case, Layout
from symcheck.solvers.scaling import Array, largest_of


def patterns_of(failing: Sequence[Traits], passing: Sequence[Traits]) -> list[str]:
    """Up to two conditions. Every failing case meets each of them."""
    if len(passing) < 20:
        return []
    traits = [*failing, *passing]
    table = {name: np.array([row[name] for row in traits]) for name in traits[0]}
    conditions = dict(_conditions(table, len(failing)))
    found: list[str] = []
    suspects = np.ones(len(traits), bool)
    while conditions and len(found) < 2:
        text = min(conditions, key=lambda text: (conditions[text] & suspects).sum())
        left = conditions.pop(text) & suspects
        clears_many = left.sum() - len(failing) < 0.5 * (suspects.sum() - len(failing))
        # Among so many conditions, some fit a few failures by chance.
        is_chance = (left.sum() / suspects.sum()) ** len(failing) > 1e-3 and left.sum() > 5 * len(failing)
        if not clears_many or is_chance:
            break
        found.append(f"only {text}")
        suspects = left
    return found


def _conditions(table: dict[str, Array], failures: int) -> Iterator[tuple[str, Array]]:
    """Each condition that all of the first `failures` cases meet, with which cases meet it."""
    for name, column in table.items():
        seen = column[:failures]
        if column.dtype == bool:
            if seen.all():
                yield name, column
        elif name.startswith("the largest entry"):
            yield from _scale_conditions(name, column, seen)
        elif name.startswith("when"):
            if seen.min() >= 1:
                yield name.format(f"1e{math.floor(seen.min())}"), column >= math.floor(seen.min())
        elif seen.min() == seen.max():
            yield f"when {name} = {seen[0]}", column == seen[0]
        else:
            yield f"when {name} > {seen.min() - 1}", column >= seen.min()
            yield f"when {name} < {seen.max() + 1}", column <= seen.max()


def _scale_conditions(name: str, logs: Array, seen: Array) -> Iterator[tuple[str, Array]]:
    if not (np.abs(seen) > 2).all():
        return
    small, large = seen[seen < 0], seen[seen > 0]
    below = math.floor(small.max()) + 1 if small.size else -math.inf
    above = math.ceil(large.min()) - 1 if large.size else math.inf
    sides = [side for side, bound in [(f"below 1e{below}", below), (f"above 1e{above}", above)] if math.isfinite(bound)]
    yield f"when {name} is {' or '.join(sides)}", (logs < below) | (logs > above)


@np.errstate(all="ignore")
def traits_of(case: Case, kind: Kind) -> Traits:
    matrices = case.problem.matrices
    traits: Traits = {
        "for the zero matrix": not largest_of(case.problem.A),
        "for arrays in Fortran order": case.layout is Layout.FORTRAN,
        "for arrays that are not in C order": case.layout in (Layout.FORTRAN, Layout.STRIDED),
        "between other calls: the solver keeps state, or shares its results": case.layout is Layout.REUSED,
        "when an entry is not real": any(largest_of(matrix.imag) for matrix in matrices.values()),
    }
    for name, matrix in matrices.items():
        entry = f"the largest entry of {name}" if len(matrices) > 1 else "the largest entry"
        traits[entry] = math.log10(largest_of(matrix) or math.ulp(0))
    return traits | kind.traits(case.problem)
