"""What linear facts about dimensions and indices imply, by Fourier-Motzkin elimination."""

from collections.abc import Iterable
from math import gcd

from symcheck.terms.symbols import Size, Symbol
from symcheck.work import meter

Row = dict[tuple[Symbol, ...], int]  # a linear form that is at least zero; the key () holds its constant


def is_dummy(symbol: Symbol) -> bool:
    """The normal form's own summation indices, which are known to lie within their bounds."""
    return symbol.name.startswith("#")


class Integers:
    def __init__(self, nonnegative: Iterable[Size], nonzero: Iterable[Size]) -> None:
        self._facts = list(nonnegative)
        self._nonzero = {side for size in nonzero for side in (size, -size)}
        self._answers: dict[Size, bool] = {}

    def nonnegative(self, size: Size) -> bool:
        """True only if `size >= 0` follows."""
        if size.constant is not None:
            return size.constant >= 0
        if size not in self._answers:
            self._answers[size] = self.contradict([-size - 1]) or (
                size + 1 in self._nonzero and self.contradict([-size - 2])
            )
        return self._answers[size]

    def nonzero(self, size: Size) -> bool:
        return size in self._nonzero or self.nonnegative(size - 1) or self.nonnegative(-size - 1)

    def contradict(self, extra: list[Size]) -> bool:
        """True only if the facts exclude that all of `extra` are nonnegative."""
        seen = {symbol for size in extra for symbol in size.symbols}
        sizes, rest = list(extra), list(self._facts)
        for symbol in sorted(seen.union(*(symbol.needs for symbol in seen))):
            if is_dummy(symbol) and symbol.bounds:
                rest += [Size.of(symbol) - symbol.bounds[0], symbol.bounds[1] - Size.of(symbol)]
        while near := [size for size in rest if not size.symbols or not size.symbols.isdisjoint(seen)]:
            rest = [size for size in rest if size not in near]
            seen.update(*(size.symbols for size in near))
            sizes += near
        rows = [dict(size.parts) for size in sizes]
        for product in sorted({product for row in rows for product in row if len(product) > 1}):
            if all(_infeasible([*rows, {(symbol,): -1}]) for symbol in product):  # each factor is at least 1
                rows += [{product: 1, (symbol,): -1} for symbol in product]
        return _infeasible(rows)


def _infeasible(rows: list[Row]) -> bool:
    while len(rows) < 500:
        meter.spent += 5 * len(rows)
        if any(row.keys() == {()} and row[()] < 0 for row in rows):
            return True
        unknowns = sorted({product for row in rows for product in row if product})
        if not unknowns:
            break
        x = min(unknowns, key=lambda x: sum(r.get(x, 0) > 0 for r in rows) * sum(r.get(x, 0) < 0 for r in rows))
        lower, upper = [row for row in rows if row.get(x, 0) > 0], [row for row in rows if row.get(x, 0) < 0]
        rows = [row for row in rows if x not in row] + [_eliminate(x, a, b) for a in lower for b in upper]
    return False


def _eliminate(x: tuple[Symbol, ...], a: Row, b: Row) -> Row:
    row = {key: value for key in a | b if (value := a.get(key, 0) * -b[x] + b.get(key, 0) * a[x])}
    divisor = gcd(*(value for key, value in row.items() if key)) or 1
    return {key: value // divisor for key, value in row.items()}  # the constant may round down: all are integers
