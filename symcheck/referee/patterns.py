"""Sums and matrices that are written with dots."""

from collections.abc import Sequence

from symcheck.referee.expressions import Expr, letters, make, name, number, substituted

DOTS = Expr("opaque", "...")
_SPARE_INDICES = ("i", "j", "k", "l", "r", "s")


def ranged(op: str, parts: Sequence[Expr], avoid: str = "") -> Expr | None:
    """`a_1, a_2, ..., a_n` as a range. Every part must fit the pattern that the first and the last give."""
    if list(parts).count(DOTS) != 1 or DOTS in (parts[0], parts[-1]) or parts[-2] != DOTS:
        return None
    taken = frozenset(avoid).union(*map(letters, parts))
    index = next((letter for letter in _SPARE_INDICES if letter not in taken), None)
    ends: set[tuple[Expr, Expr]] = set()
    body = index and _general(parts[0], parts[-1], name(index), ends)
    if not index or not body or len(ends) != 1:
        return None
    first, last = ends.pop()
    if not first.text.isdigit() or letters(last) & {index}:
        return None
    written = [substituted(body, {name(index): number(int(first.text) + k)}) for k in range(len(parts) - 2)]
    return make(op, body, first, last, text=index) if written == list(parts[:-2]) else None


def _general(first: Expr, last: Expr, index: Expr, ends: set[tuple[Expr, Expr]]) -> Expr | None:
    if first == last:
        return first
    if first.op == "number":
        ends.add((first, last))
        return index
    if (first.op, first.text, len(first.args)) != (last.op, last.text, len(last.args)) or first.op == "opaque":
        return None
    args = [_general(a, b, index, ends) for a, b in zip(first.args, last.args, strict=True)]
    return first.with_args([arg for arg in args if arg]) if all(args) else None


def filled(rows: Sequence[Sequence[Expr]]) -> Expr | None:
    """A row, a column or a grid of cells, some of which are dots."""
    if len(rows) == 1:
        return ranged("row", rows[0])
    if all(len(row) == 1 for row in rows):
        return ranged("column", [row[0] for row in rows])
    lines = [DOTS if row[0] == DOTS else ranged("row", row, avoid="i") for row in rows]
    return ranged("column", [line for line in lines if line], avoid="j") if all(lines) else None
