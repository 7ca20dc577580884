"""Sums and matrices that are written with dots."""

from collections.abc import Sequence

from symcheck.referee.expressions import Expr, is_zero, make, name, number, substituted, walk

DOTS = Expr("opaque", "...")
_SPARE_INDICES = ("i", "j", "k", "l", "r", "s")
_WRITTEN = 5  # terms of a pattern, on one side of its dots


def ranged(op: str, parts: Sequence[Expr], avoid: str = "") -> Expr | None:
    """`a_1, a_2, ..., a_n` as a range. Every part must fit the pattern that the first and the last give."""
    pattern = _pattern(op, parts, avoid)
    if not pattern or not pattern.args[1:]:
        return pattern if len(set(parts)) == 2 else None
    body, first, last = pattern.args
    gap = parts.index(DOTS)
    places = [number(int(first.text) + step) for step in range(gap)]
    places += [make("add", last, number(-step)) for step in range(len(parts) - gap - 2, 0, -1)]
    expected = [substituted(body, {name(pattern.text): place}) for place in places]
    return pattern if expected == [*parts[:gap], *parts[gap + 1 : -1]] else None


def summed(terms: Sequence[Expr]) -> Expr | None:
    """The terms before and after the pattern stay as they are, and so does one that breaks it."""
    written = [int(term.text) for term in terms if term.op == "number" and term.text.isdigit()]
    if DOTS not in terms or (len(written) == len(terms) - 1 and written != sorted(written)):  # these are data
        return None
    gap = terms.index(DOTS)
    for start in range(max(gap - _WRITTEN, 0), gap):
        for end in range(min(len(terms), gap + _WRITTEN), gap + 1, -1):
            if pattern := ranged("sum", terms[start:end]):
                return make("add", *terms[:start], pattern, *terms[end:])
    pattern = _pattern("sum", terms, "")
    if not pattern or not pattern.args[1:] or terms[-2] != DOTS or pattern.args[0] == name(pattern.text):
        return None
    body, first, last = pattern.args
    return make("add", *terms[:gap], pattern.with_args([body, number(int(first.text) + gap), last]))


def _pattern(op: str, parts: Sequence[Expr], avoid: str) -> Expr | None:
    """What the first and the last part suggest. If they are the same, their number is not known."""
    if parts.count(DOTS) != 1 or DOTS in (parts[0], parts[-1]):
        return None
    taken = {avoid, *(inner.text for part in parts for inner in walk(part))}
    index = next((letter for letter in _SPARE_INDICES if letter not in taken), None)
    ends: set[tuple[Expr, Expr]] = set()
    body = index and _general(parts[0], parts[-1], name(index), ends)
    if not index or not body or len(ends) > 1 or not all(first.text.isdigit() for first, _ in ends):
        return None
    return make(op, body, *next(iter(ends), ()), text=index)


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
    rows = [
        [DOTS] if {cell for cell in row if not is_zero(cell)} == {DOTS} and len(rows[0]) == 1 else row for row in rows
    ]
    if len(rows) == 1:
        return ranged("row", rows[0])
    if all(len(row) == 1 for row in rows):
        return ranged("column", [row[0] for row in rows])
    if diagonal := _diagonal(rows):
        return make("apply", diagonal, text="diag")
    lines = [DOTS if row[0] == DOTS else _line(row) for row in rows]
    return ranged("column", [line for line in lines if line], avoid="j") if all(lines) else None


def _line(cells: Sequence[Expr]) -> Expr | None:
    if DOTS not in cells:
        return make("block", *cells, text=str(len(cells)))
    return ranged("row", cells, avoid="i")


def _diagonal(rows: Sequence[Sequence[Expr]]) -> Expr | None:
    others = [cell for at, row in enumerate(rows) for column, cell in enumerate(row) if column != at]
    if any(len(row) > len(rows) or len(row) <= at for at, row in enumerate(rows)):
        return None
    if not all(is_zero(cell) or cell == DOTS for cell in others):
        return None
    return ranged("column", [row[at] for at, row in enumerate(rows)])
