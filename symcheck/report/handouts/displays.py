"""Statements as the rows of a display."""

from collections.abc import Sequence
from dataclasses import replace

from symcheck.report.document import Row, Spans
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.pieces import AND
from symcheck.report.notation.statements import ORDER_SIGNS, RELATIONS, continues, sides
from symcheck.terms.term import Term


def statement_rows(printer: Printer, statement: Term, reasons: Sequence[Spans] = ()) -> list[Row]:
    """A row for each part of an `and`. They line up at their relations, unless one has none and there is no chain."""
    parts = statement.args if statement.op == "and" and statement.args else (statement,)
    chained = [False, *map(_goes_on, parts, parts[1:])]
    at_signs = any(chained) or (len(parts) == 1 and parts[0].op in RELATIONS)
    rows: list[Row] = []
    for position, part in enumerate(parts):
        if chained[position] and part.op == "is":
            row = Row("", ORDER_SIGNS[part.property_name])
        elif part.op in RELATIONS and at_signs:
            left, right = sides(printer, part)
            start = r"\text{and } " if position else ""
            row = Row("" if chained[position] else start + left.text, f"{RELATIONS[part.op]} {right.text}")
        else:
            piece = printer.piece(part)
            is_loose = piece.level < AND and part.op != "independent"
            text = f"({piece.text})" if len(parts) > 1 and is_loose else piece.text
            row = Row(r"\text{and}\quad" if position else "", text)
        rows.append(replace(row, reason=reasons[position]) if len(reasons) == len(parts) else row)
    return rows


def _goes_on(previous: Term, part: Term) -> bool:
    if previous.op == "eq" and part.op == "is" and part.property_name in ORDER_SIGNS:
        return previous.args[1] is part.args[0]
    return continues(previous, part)


def stopped(rows: Sequence[Row], separator: str = "") -> tuple[Row, ...]:
    """With a full stop at the end, and `separator` before each row that has a left side."""
    marks = [separator if row.left else "" for row in rows[1:]]
    return tuple(replace(row, right=row.right + mark) for row, mark in zip(rows, [*marks, "."], strict=True))
