"""Rows that sum up other rows. Their numbers tell, in any language; and "Total" may be a firm, and "Max" a person.

A row's odds of being a summary are its prior odds, which an odd label raises, times how much likelier its numbers are
for a summary than for one more observation. So 3 and 3 below small integers say little, and 4.58 says much.
"""

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.limbs import Floats
from symcheck.numeric.row_store import RowStore
from symcheck.tables.cells import Row
from symcheck.tables.layout import MOST_SUMMARIES, Layout

_SURE = 5  # odds; from 1 up to these the reading stops, and the user decides
# For each statistic, in the order of `_column_fits`: the prior odds that a closing row holds it, and the share of
# that row's cells that must then agree with it. A row of totals may hold means or ratios too.
_STATISTICS = {
    "total": (0.2, 0.5),
    "mean": (0.003, 0.5),
    "median": (0.003, 0.9),
    "deviation": (0.003, 0.9),
    **dict.fromkeys(("least", "most", "lower quartile", "upper quartile"), (0.0002, 0.9)),
    **dict.fromkeys(("deviation by n", "variance", "variance by n", "standard error", "count"), (0.0002, 0.9)),
}
_PRIORS, _LEAST_AGREEING = np.array(list(_STATISTICS.values())).T
_IS_TOTAL = np.array([name == "total" for name in _STATISTICS])
_LABEL_FACTOR = {"familiar": 0.005 * _IS_TOTAL, "new": 1, "odd": 200}  # a row like the rest is at most a total
_PRIOR_BELOW_A_SUMMARY = {"familiar": 0.001, "new": 0.03, "odd": 0.2}


def footer_start(layout: Layout, tail: list[Row], store: RowStore, largest: Floats) -> int:
    """Where the summaries start among the last rows. The rows before those are in `store`, of sizes up to `largest`."""
    known = [row for row in layout.body[:60] if row.line < tail[0].line]
    width = max(500_000 // (store.count + 1), 2)  # a long table is compared in fewer columns
    numbers, places = np.array(list(map(layout.compared, tail)))[..., :width], layout.compared_places[:width]
    # A label is familiar from the rows below it too, unless they are as near as "Q3" is to "Q1".
    starts = [k for k, row in enumerate(tail) if layout.likeness(row, known + tail[:k] + tail[k + 3 :]) != "familiar"]
    starts += [len(tail) - 1] if (np.abs(numbers[-1, 0]) > 1.5 * largest[places]).any() else []
    starts = [k for k in starts if store.count + k > 1 and k >= len(tail) - MOST_SUMMARIES]
    stored = (
        np.sort(np.vstack([store.columns(places), *(r[:width] for r in layout.dropped_numbers)]).T)
        if starts
        else numbers
    )
    best, start, is_clear = 1.0, len(tail), True
    for k in starts:
        above = np.hstack([stored, numbers[:k, 0].T])
        sizes = np.fmax.reduce(np.abs([largest[places].clip(0), *numbers[:k, 0]]))
        fits, labels = _fits(above, numbers[k:]), [layout.likeness(row, known + tail[:k]) for row in tail[k:]]
        odds, explained = _footer_odds(fits, labels, numbers[k, 0], sizes)
        if odds > best:
            best, start, is_clear = odds, k, explained and odds > _SURE
        elif start == len(tail) and labels[0] == "odd" and _is_outsized(numbers[k, 0], above, sizes):
            start, is_clear = k, False
    end = tail[start].line if is_clear and tail[start:] else np.inf
    _refuse_inner_totals(layout, [row for row in layout.body if row.line < end])
    if not is_clear:
        advice = layout.options.advice(footer=f"says how many closing rows are no data ({len(tail) - start}, or 0)")
        cause = "this row could be a summary of the rows above it, such as their total, or an observation"
        raise InputError(cause + advice, layout.file, tail[start].line)
    return start


def _footer_odds(fits: Floats, labels: list[str], first_row: Floats, sizes: Floats) -> tuple[float, bool]:
    """The odds that all these closing rows are summaries, and whether each of them shows a sign of being one."""
    odds, explained = max(_odds(fits[0], first_row, sizes, labels[0]), 1e-4), labels[0] != "familiar"
    for i, label in enumerate(labels):
        odds *= _PRIOR_BELOW_A_SUMMARY[label] * max(*fits[i], 0.1) if i else 1
        explained &= label == "odd" or fits[i].max() > 1
        if (statistic := fits[i].argmax()) > 1:  # only totals and means are ever written twice
            fits[i + 1 :, statistic] = 0
    return odds, explained


def _refuse_inner_totals(layout: Layout, rows: list[Row]) -> None:
    """Wherever there are subtotals, one of them adds up all the rows above it, or stands first."""
    if not layout.label_columns or len(rows) < 3:
        return
    numbers = np.array(list(map(layout.compared, rows)))
    values, halves, sums = numbers[:, 0], numbers[:, 1], np.nancumsum(numbers[:, 0], axis=0)
    # Whether each row is the sum of those above it, and whether the first is the sum of those down to each.
    closing = np.isclose(values, sums - values, 1e-9, halves).mean(axis=1) >= 0.5
    opening = np.isclose(values[0], sums - values[0], 1e-9, halves[0]).all(axis=1)
    runs = [(k, values[:k]) for k in range(2, len(rows) - 1) if closing[k]]
    runs += [(0, values[1 : k + 1]) for k in range(2 if len(sums[0]) > 1 else len(rows) - 1, len(rows)) if opening[k]]
    for k, run in runs[:20]:
        label = "odd" if layout.likeness(rows[k], rows[:k] + rows[k + 1 :]) == "odd" else "new"
        sizes = np.fmax.reduce(np.abs(np.delete(values, k, 0)))
        if _odds(_fits(run.T, numbers[k : k + 1])[0] * _IS_TOTAL, values[k], sizes, label) > _SURE:
            advice = layout.options.advice(footer="0 keeps every row")
            raise InputError(f"this row is a total of other rows; delete it{advice}", layout.file, rows[k].line)


def _is_outsized(values: Floats, columns: Floats, sizes: Floats) -> bool:
    """As the total is of a longer table that this one was cut from."""
    return bool((np.abs(values) > np.maximum(2 * sizes, np.abs(np.nansum(columns, axis=1)) / 2)).all())


def _odds(fits: Floats, values: Floats, sizes: Floats, label: str) -> float:
    """That one row is a summary, of the statistic that suits it best."""
    is_largest = (np.abs(values) > sizes * (1 + 1e-9)).any()  # as nearly every true total is
    priors = np.minimum(_PRIORS, 1 if is_largest else _PRIORS[1]) * _LABEL_FACTOR[label]
    return float((np.minimum(priors, 0.5) * fits).max())


def _fits(columns: Floats, numbers: Floats) -> Floats:
    """For each row and statistic, how much likelier its numbers are if they are that than if they are observed."""
    ratios = np.array([_column_fits(column, *numbers[:, :, j].T[..., None]) for j, column in enumerate(columns)])
    enough = (ratios > 0).sum(axis=0) >= _LEAST_AGREEING * np.maximum((ratios >= 0).sum(axis=0), 1)
    return np.where(enough, np.nanprod(np.where(ratios == 0, 0.1, ratios), axis=0).clip(max=1e14), 0)


def _column_fits(column: Floats, values: Floats, halves: Floats) -> Floats:
    """0 where a value is not that statistic, and NaN where there is no value."""
    ordered = np.sort(column[~np.isnan(column)], kind="stable")
    if (n := len(ordered)) < 2:
        return np.full((len(values), len(_PRIORS)), np.nan)
    ranks, mean, deviation = np.arange(n, dtype=float), ordered.mean(), ordered.std(ddof=1)
    least, lower, median, upper, most = np.interp(np.linspace(0, n - 1, 5), ranks, ordered)
    by_n = deviation * np.sqrt(1 - 1 / n)
    rarer = [least, most, lower, upper, by_n, deviation**2, by_n**2, deviation / np.sqrt(n), n]
    statistics, spread = np.array([n * mean, mean, median, deviation, *rarer]), 2.5 * deviation + 2 * halves
    tolerances = halves + 1e-9 * np.abs(statistics)
    tolerances[:, 0] += 2e-3 * abs(n * mean)  # it may have been added up before its terms were rounded
    crowding = (np.interp(values + halves, ordered, ranks) - np.interp(values - halves, ordered, ranks)) / n
    reach = np.maximum(np.abs(values - mean), spread)  # observations thin out with the square of it
    chance = np.clip(np.fmax(2 * tolerances / reach * spread / reach, crowding), 1e-12, 1)
    # Nobody rounds a statistic as coarsely as the column's whole spread, as a mean of 0 or 1 would be.
    agree = np.abs(values - statistics) <= np.minimum(tolerances, spread / 10 + tolerances - halves)
    return np.where(np.isnan(values), np.nan, np.where(agree, 0.9 / chance, 0))
