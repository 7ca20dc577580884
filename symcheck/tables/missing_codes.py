"""Numbers such as -999 that stand for a missing value: at one end of their column, and cut off from the rest."""

import re

import numpy as np

from symcheck.errors import InputError
from symcheck.numeric.limbs import Floats
from symcheck.numeric.row_store import RowStore
from symcheck.tables import cells
from symcheck.tables.digits import Indices
from symcheck.tables.layout import Layout


class Extremes:
    """In two rows, each column's smallest number negated and its largest; and the first lines that hold them."""

    def __init__(self, width: int) -> None:
        self.ends, self.lines = np.full((2, width), -np.inf), np.zeros((2, width), np.intp)

    def add(self, floats: Floats, lines: Indices) -> None:
        for side, (sign, ends) in enumerate([(-1, -floats.min(axis=0)), (1, floats.max(axis=0))]):
            beyond = ends - 1e-12 * np.abs(ends) > self.ends[side]
            self.ends[side, beyond] = ends[beyond]
            self.lines[side, beyond] = lines[(sign * floats[:, beyond]).argmax(axis=0)]

    def refuse_codes(self, store: RowStore, layout: Layout) -> None:
        for sign, ends, lines in zip((-1, 1), self.ends, self.lines, strict=True):
            texts = [f"{sign * end:.12g}" for end in ends.tolist()]
            nines = np.array([t.count("9") if re.fullmatch(r"-?(9+(\.9+)?|999+\.\d+)", t) else 0 for t in texts])
            values, kept = np.array(texts, float), [0, *map(cells.value, layout.options.keep)]
            places = np.flatnonzero(((nines > 0) | (values % 1 == 0)) & ~np.isin(values, kept))
            for k in _coded(store, places, sign, values[places], nines[places]) if len(places) else ():
                code = texts[k]
                cause = f"holds {code}, far from its other numbers, which looks like a code for a missing value"
                advice = layout.options.advice(missing=f"{code} drops its rows", keep=f"{code} takes it as data")
                raise InputError(f"{layout.column(layout.chosen[k])} {cause}{advice}", layout.file, int(lines[k]))


def _coded(store: RowStore, places: Indices, sign: int, values: Floats, nines: Floats) -> Indices:
    """The columns among `places` whose value at one end is a code: at the low end, if `sign` is -1.

    The more nines a number has, the less else it takes: a gap, repeats, or being the only one below zero.
    """
    ends, sizes, repeats = sign * values, np.abs(values), np.zeros(len(places))
    nearest, farthest = np.full(len(places), -np.inf), np.full(len(places), np.inf)
    for columns in (sign * block[:, places] for block in store.floats()):
        repeats += (columns > ends - 1e-11 * sizes).sum(axis=0)
        rest = columns < ends - np.where(nines, 0.03, 1e-11) * sizes  # 998 and 997 are codes beside 999
        nearest = np.maximum(nearest, np.where(rest, columns, -np.inf).max(axis=0))
        farthest = np.minimum(farthest, columns.min(axis=0))
    gap, span = ends - nearest, nearest - farthest  # to the column's other numbers, and across those
    repeated, many_rows = repeats > 1, store.count > 8
    varied = np.count_nonzero(np.diff(np.sort(next(store.floats())[:, places], axis=0), axis=0), axis=0) >= 8
    apart = (span > 0) & (gap > np.where(repeated, 1, 3) * span)
    # In a wide table of counts many columns end in an outlier, and some of those are 99.
    _, kinds, counts = np.unique(values[apart], return_inverse=True, return_counts=True)
    apart[apart] = 10 * counts[kinds] >= len(kinds)
    negative = (sign < 0) & (values < 0) & (span >= 0)
    only_negative = negative & (nearest <= 0)
    coded = (nines > 2) & (apart | only_negative | (negative & repeated))
    coded |= (nines == 2) & (apart | only_negative) & (repeated | many_rows)
    coded |= apart & ((repeated & varied & (gap > 20 * span)) | (only_negative & many_rows & (gap > 100 * span)))
    coded |= only_negative & repeated & many_rows & (gap > 1) & (varied | (nines > 0))
    return places[np.flatnonzero(coded)]
