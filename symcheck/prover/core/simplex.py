"""Exact nonnegative solutions of small sparse linear systems, by the first phase of the simplex method."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from fractions import Fraction

from symcheck.kernel.polynomials import Number

Column = Mapping[Hashable, Number]


def _useful(columns: Sequence[Column], target: Column) -> list[int]:
    """Drop each column with an entry that neither the target nor another column can balance."""
    live = list(range(len(columns)))
    while True:
        signs = Counter((row, value > 0) for i in live for row, value in columns[i].items())
        signs.update((row, value < 0) for row, value in target.items())
        kept = [i for i in live if all(signs[row, value < 0] for row, value in columns[i].items())]
        if len(kept) == len(live):
            return live if all(signs[row, value > 0] for row, value in target.items()) else []
        live = kept


def solve(columns: Sequence[Column], target: Column, tick: Callable[[], None]) -> dict[int, Fraction] | None:
    """Weights >= 0 with which the columns add up to the target."""
    constant = -1
    rows: dict[Hashable, dict[int, Fraction]] = {row: {constant: Fraction(value)} for row, value in target.items()}
    for i in _useful(columns, target):
        for row, value in columns[i].items():
            rows.setdefault(row, {})[i] = Fraction(value)
    table = [{i: -x for i, x in row.items()} if row.get(constant, 0) < 0 else row for row in rows.values()]
    cost: dict[int, Fraction] = {}
    for line in table:
        _subtract(cost, line, Fraction(-1))
    basis = [len(columns) + i for i in range(len(table))]
    while cost.get(constant):
        tick()
        entering = min((i for i, x in cost.items() if i != constant and x > 0), default=None)  # Bland's rule
        if entering is None:
            return None
        ratios = (
            (line.get(constant, 0) / line[entering], basis[i], i)
            for i, line in enumerate(table)
            if line.get(entering, 0) > 0
        )
        leaving = min(ratios)[2]
        pivot = table[leaving] = {i: x / table[leaving][entering] for i, x in table[leaving].items()}
        for line in (*table, cost):
            if line is not pivot and entering in line:
                _subtract(line, pivot, line[entering])
        basis[leaving] = entering
    return {i: line[constant] for i, line in zip(basis, table, strict=True) if line.get(constant)}


def _subtract(line: dict[int, Fraction], other: dict[int, Fraction], factor: Fraction) -> None:
    for i, x in other.items():
        if left := line.get(i, 0) - factor * x:
            line[i] = left
        else:
            line.pop(i, None)
