"""Sizes that are solved by unification, as generally as the formulas allow."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from symcheck.referee.expressions import Expr, Unsupported, is_plain_name
from symcheck.terms.symbols import ONE, ZERO, Size, Symbol

_SPARE_NAMES = "nmpqrsdabcuvw"


@lru_cache(maxsize=1024)
def dimension(text: str) -> Symbol:
    return Symbol(text, kind="dimension")


@lru_cache(maxsize=1024)
def index_symbol(text: str) -> Symbol:
    return Symbol(text, kind="integer")


def size_of(expr: Expr, indices: Mapping[str, object]) -> Size:
    """Each name in it is one of the indices, or else a dimension."""
    if is_plain_name(expr):
        return Size.of(index_symbol(expr.text) if expr.text in indices else dimension(expr.text))
    if expr.op == "name":  # a labelled size, such as `n_1`
        labels = [arg.text for arg in expr.args if arg.op in ("name", "number") and arg.text not in indices]
        if len(labels) == len(expr.args):
            return Size.of(dimension(f"{expr.text}_{''.join(labels)}"))
    if expr.op == "number" and expr.text.isdigit() and len(expr.text) < 4:
        return Size.of(int(expr.text))
    if expr.op not in ("add", "mul", "neg"):
        raise Unsupported("a size or an index is not a whole number")
    total, *others = (size_of(arg, indices) for arg in expr.args)
    for size in others:
        total = total + size if expr.op == "add" else total * size
    return -total if expr.op == "neg" else total


class Unifier:
    """An open size may become any other, but 1 only if it is `loose`: a vector is never a scalar in disguise."""

    def __init__(self) -> None:
        self.solved: dict[Symbol, Size] = {}
        self._open: dict[Symbol, bool] = {}  # with whether it is loose

    def fresh(self, loose: bool = False) -> Size:
        symbol = dimension(f"?{len(self._open)}")
        self._open[symbol] = loose
        return Size.of(symbol)

    def resolved(self, size: Size) -> Size:
        while not size.symbols.isdisjoint(self.solved):
            size = size.replace(self.solved)
        return size

    def unify(self, a: Size, b: Size) -> bool:
        a, b = self.resolved(a), self.resolved(b)
        if (difference := a - b) is ZERO:
            return True
        for symbol in sorted(difference.symbols & self._open.keys(), key=lambda each: (not self._open[each], each)):
            for value in (Size.of(symbol) - difference, Size.of(symbol) + difference):
                is_positive = all(factor > 0 for product, factor in value.parts if product or not value.symbols)
                is_allowed = value is not ZERO and (value is not ONE or self._open[symbol])
                if symbol not in value.symbols and is_positive and is_allowed:
                    self.solved[symbol] = value
                    return True
        return self._unify_parts(a, b)

    def _unify_parts(self, a: Size, b: Size) -> bool:
        """Two partitions into blocks are taken to conform."""
        if len(a.parts) != len(b.parts) or len(a.parts) < 2 or (a - b).symbols.isdisjoint(self._open):
            return False
        first, second = (sorted((Size([part]) for part in size.parts), key=_age) for size in (a, b))
        return all(self.unify(x, y) for x, y in zip(first, second, strict=True))

    def close(self, taken: set[str], renamed: Mapping[str, str]) -> set[str]:
        """Give each size that is still open a name that the page does not use, and return these."""
        spare = (f"{letter}{count or ''}" for count in range(len(self._open) + 9) for letter in _SPARE_NAMES)
        made_up = set()
        for symbol, is_loose in self._open.items():
            if symbol not in self.solved and is_loose:
                self.solved[symbol] = ONE
            elif symbol not in self.solved:
                made_up.add(text := next(each for each in spare if each not in taken))
                self.solved[symbol] = Size.of(dimension(renamed.get(text, text)))
        return made_up


def _age(size: Size) -> tuple[int, str]:
    return len(str(size)), str(size)
