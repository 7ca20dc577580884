"""`[A, C; C', B] is psd` can seldom be met by changing one name, so its names are cut from one such matrix."""

from collections.abc import Iterable
from itertools import islice

from symcheck.evaluate.scopes import Scope
from symcheck.refuter.sampler import Sampler, has_all
from symcheck.refuter.solving import Values
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term


def fill_blocks(scope: Scope, values: Values, goals: Iterable[Term], sampler: Sampler) -> None:
    for goal in dict.fromkeys(part for each in goals for part in conjuncts(each) if part.op == "is"):
        whole = goal.args[0].meant
        if whole.op != "block" or goal.property_name not in ("psd", "pd") or whole.is_random:
            continue
        if sampler.chance(0.3) or not (a := sampler.matrix(*scope.extent(whole.shape), [goal.property_name])):
            continue
        cells, top = iter(whole.args), 0
        for length in whole.row_lengths:
            left = rows = 0
            for cell in islice(cells, length):
                rows, columns = scope.extent(cell.shape)
                part = a.part(range(top, top + rows), range(left, left + columns))
                if cell.op == "var" and cell.symbol in values and has_all(part, cell.symbol.properties):
                    values[cell.symbol] = [part]
                left += columns
            top += rows
