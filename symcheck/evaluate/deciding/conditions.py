"""The properties of a matrix of formulas, as sentences."""

from collections.abc import Callable, Collection, Iterator
from itertools import combinations, islice

from symcheck.evaluate.deciding.sentences import Sentence, all_of, any_of, compared, vanishing
from symcheck.evaluate.limits import check_size
from symcheck.evaluate.matrices import Matrix, determinant
from symcheck.evaluate.properties import EQUATIONS, free_places, mirror_of
from symcheck.evaluate.reals import ZERO, Number

_MOST_SIDE = 4  # of a matrix whose minors are listed


def filled_from(numbers: Iterator[Number], properties: Collection[str], rows: int, columns: int) -> Matrix:
    """A value with the zeros and the symmetry of the type. The other entries are the numbers."""
    if rows == columns == 2 and ("orthogonal" in properties or "orthonormal" in properties):
        cosine, sine, side = islice(numbers, 3)  # Z3 is many times faster with this form, which each of them has
        return Matrix(2, 2, [cosine, -sine * side, sine, cosine * side])
    entries, mirror = [ZERO] * (rows * columns), mirror_of(properties)
    for i, j in free_places(rows, columns, properties):
        entries[i * columns + j] = next(numbers)
        if mirror:
            entries[j * columns + i] = entries[i * columns + j] * mirror
    return Matrix(rows, columns, entries)


def _subsets(count: int, size: int) -> Iterator[tuple[int, ...]]:
    check_size(count, _MOST_SIDE if 1 < size < count else count)
    return combinations(range(count), size)


def has_rank(a: Matrix, least: int) -> Sentence:
    minors = (a.part(rows, columns) for rows in _subsets(a.rows, least) for columns in _subsets(a.columns, least))
    return any_of(compared(determinant(minor), "ne") for minor in minors)


def _principal_minors(a: Matrix, relation: str, leading: bool) -> Sentence:
    subsets = (rows for size in range(1, a.rows + 1) for rows in islice(_subsets(a.rows, size), 1 if leading else None))
    return all_of(compared(determinant(a.part(rows, rows)), relation) for rows in subsets)


_INEQUALITIES: dict[str, Callable[[Matrix], Sentence]] = {
    "positive": lambda a: compared(a.scalar, "gt"),
    "nonnegative": lambda a: compared(a.scalar, "ge"),
    "nonzero": lambda a: has_rank(a, 1),
    "psd": lambda a: _principal_minors(a, "ge", leading=False),
    "pd": lambda a: _principal_minors(a, "gt", leading=True),
    "full rank": lambda a: has_rank(a, min(a.rows, a.columns)),
    **dict.fromkeys(("invertible", "full column rank"), lambda a: has_rank(a, a.columns)),
    "full row rank": lambda a: has_rank(a, a.rows),
}


def having(a: Matrix, name: str) -> Sentence:
    equations = vanishing(x for residual in EQUATIONS.get(name, ()) for x in residual(a).entries)
    return all_of((equations, _INEQUALITIES[name](a))) if name in _INEQUALITIES else equations
