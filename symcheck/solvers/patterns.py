"""What the failing cases have in common, and the passing ones mostly lack."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from symcheck.solvers.kinds import KINDS
from symcheck.solvers.scaling import Array, normalised
from symcheck.solvers.trials import Case, Layout


def patterns_of(failing: Sequence[Case], passing: Sequence[Case], kind: str) -> list[str]:
    """Up to two conditions. Every failing case meets each of them."""
    if len(passing) < 20 or len(failing) < 2:
        return []
    traits = [_traits(case, kind) for case in (*failing, *passing)]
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
        elif name == "scale":
            yield from _scale_conditions(column, seen)
        elif name.startswith("when"):
            if seen.min() >= 1:
                yield name.format(f"1e{math.floor(seen.min())}"), column >= math.floor(seen.min())
        elif seen.min() == seen.max():
            yield f"when {name} = {seen[0]}", column == seen[0]
        else:
            yield f"when {name} > {seen.min() - 1}", column >= seen.min()
            yield f"when {name} < {seen.max() + 1}", column <= seen.max()


def _scale_conditions(logs: Array, seen: Array) -> Iterator[tuple[str, Array]]:
    if not (np.abs(seen) > 2).all():
        return
    small, large = seen[seen < 0], seen[seen > 0]
    below = math.floor(small.max()) + 1 if small.size else -math.inf
    above = math.ceil(large.min()) - 1 if large.size else math.inf
    sides = [f"below 1e{below}"] * bool(small.size) + [f"above 1e{above}"] * bool(large.size)
    yield f"when the largest entry is {' or '.join(sides)}", (logs < below) | (logs > above)


@np.errstate(all="ignore")
def _traits(case: Case, kind: str) -> dict[str, float]:
    """Yes-or-no traits by their wording, sizes by their name, and logarithms with a gap for their bound."""
    matrix, (rows, columns) = normalised(case.matrix), case.matrix.shape
    traits = {
        "for the zero matrix": not matrix.any(),
        "for arrays in Fortran order": case.layout is Layout.FORTRAN,
        "for arrays that are not in C order": case.layout in (Layout.FORTRAN, Layout.STRIDED),
        "between other calls: the solver keeps state, or shares its results": case.layout is Layout.REUSED,
        "scale": math.log10(float(np.abs(case.matrix).max()) or math.ulp(0)),
    }
    if KINDS[kind].symmetric:
        values = np.linalg.eigvalsh(matrix)
        return traits | _symmetric_traits(matrix, values) | _spectral_traits(values, "eigenvalue")
    traits |= {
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
    if kind == "svd":
        return traits | _spectral_traits(np.linalg.svdvals(matrix), "singular value")
    centred = matrix - matrix.mean(axis=0)
    offset = np.abs(matrix).max() / np.abs(centred).max()
    traits |= {
        "when a column is constant": bool((matrix == matrix[0]).all(axis=0).any()),
        "when the mean is over {} times the spread": float(np.log10(np.clip(np.nan_to_num(offset), 1, 1e16))),
    }
    return traits | _spectral_traits(np.linalg.svdvals(centred), "variance")


def _symmetric_traits(matrix: Array, values: Array) -> dict[str, float]:
    noise = 1e-13 * np.abs(values).max()
    return {
        "n": len(matrix),
        "when n is odd": len(matrix) % 2 == 1,
        "when n is even": len(matrix) % 2 == 0,
        "for diagonal matrices": not np.tril(matrix, -1).any(),
        "when an entry just below the diagonal is zero": not np.diag(matrix, -1).all(),
        "when the diagonal holds a zero": not np.diag(matrix).all(),
        "when two diagonal entries are equal": len(set(np.diag(matrix))) < len(matrix),
        "when an eigenvalue is negative": bool(values[0] < -noise),
        "when the matrix is not positive definite": bool(values[0] <= noise),
        "when the dominant eigenvalue is negative": bool(values[0] + values[-1] < noise),
        "when the extreme eigenvalues are opposite, or nearly": bool(abs(values[0] + values[-1]) < 2e-3 * values[-1]),
    }


def _spectral_traits(values: Array, noun: str) -> dict[str, float]:
    magnitudes = np.abs(values) / (np.abs(values).max() or 1)
    gap = np.diff(np.sort(values)).min(initial=math.inf) / (np.abs(values).max() or 1)
    condition = float(-np.log10(max(magnitudes.min(), 1e-13)))
    return {
        f"when the smallest {noun} is zero, or nearly": condition >= 13,
        f"when {noun}s are repeated, or nearly": bool(gap < 1e-12),
        f"when {noun}s are close together": bool(gap < 2e-3),
        "when the condition number is over {}": condition,
    }
