"""Whether a first row of numbers names the columns, as wavelengths, years and questions' numbers do."""

from collections.abc import Callable
from itertools import pairwise
from math import isclose

from symcheck.tables.cells import Notation, Row, decimal_mark, is_number, likeness, most

DOUBTFUL, HEADER = 2, 3  # weights at which the reading stops to ask, and at which the row is the header


def header_signs(row: Row, below: list[Row], numeric: list[int], label_columns: list[int]) -> int:
    """The weight of the signs that set the row apart. One alone also fits a control sample or the largest country."""
    read = Notation(decimal_mark(other.cell(j) for other in (row, *below) for j in numeric) or ".").read
    names = {j: name for j in numeric if (name := read(row.cell(j)))}
    grid = [[number for j in names if (number := read(other.cell(j)))] for other in below]
    if not names or not (grid := [numbers for numbers in grid if len(numbers) == len(names)]):
        return 0
    if most([unit and all(numbers[k][1] != unit for numbers in grid) for k, (_, unit) in enumerate(names.values())]):
        return HEADER  # 100m and 400m, above plain numbers
    first, *data = ([float(number) for number, _ in numbers] for numbers in (names.values(), *grid))
    count, whole = len(first), not any("." in number for number, _ in names.values())
    is_sorted, counting = count > 2 and _is_monotone(first), first in ([*range(count)], [*range(1, count + 1)])
    if len(set(first)) < max(count, 2) or not (whole or is_sorted):
        return 0

    def sets_apart(test: Callable[[list[float]], bool]) -> bool:
        return test(first) and 4 * sum(map(test, data)) <= len(data) + 2

    by_order = 1 if sets_apart(lambda numbers: (counting and numbers == first) or _has_even_steps(numbers)) else 0
    by_order += (1 if count < 8 else 2) if count >= 5 and sets_apart(_is_monotone) else 0
    by_order += 2 if whole and sets_apart(lambda numbers: all(1800 <= year <= 2100 for year in numbers)) else 0

    kind = likeness(row, below, label_columns) if is_number(row.cell(numeric[0])) else "odd"
    by_label = {"odd": 2, "new": 1 if counting else 0, "familiar": -2 if label_columns else 0}[kind]

    only_it_is_whole = whole and all("." in number for numbers in grid for number, _ in numbers)
    weight = by_label + by_order + _signs_of_size(first, data, only_it_is_whole)
    return weight if by_order or is_sorted or (by_label > 0 and weight > HEADER) else min(weight, 1)


def _signs_of_size(first: list[float], data: list[list[float]], only_it_is_whole: bool) -> int:
    """The weight of the row's numbers lying far from their columns, or being rounder than those."""
    count, columns = len(first), list(zip(first, zip(*data, strict=True), strict=True))
    by_pandas = count > 2 and first == [*range(count)]
    far = [max(min(column) - x, x - max(column)) > 2 * (max(column) - min(column)) for x, column in columns]
    rounder = [not x % 1 and 10 * sum(not y % 1 for y in column) <= len(column) for x, column in columns]
    weight = 2 if most(far) and len(data) >= 4 else 1 if any(far) else 0
    if only_it_is_whole and (by_pandas or len(data) >= 8):
        weight += 2 if count > 2 else 1
    elif len(data) >= 4 or first == [0, 1]:
        weight += 1 if most(rounder) or (by_pandas and any(x not in column for x, column in columns)) else 0
    return weight


def _is_monotone(numbers: list[float]) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _has_even_steps(numbers: list[float]) -> bool:
    steps = [b - a for a, b in pairwise(numbers)]
    return len(steps) > 1 and all(step and isclose(step, steps[0]) for step in steps)
