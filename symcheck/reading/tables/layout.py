"""A table's columns and notation, settled from its first rows and then held against every row."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import reduce

from symcheck.errors import InputError
from symcheck.reading.tables import cells, totals
from symcheck.reading.tables.header import Row, find_header
from symcheck.reading.tables.options import Options, Reading, bad_cell, distinct_names, listed, quoted

SAMPLE_ROWS = 1000
_LABEL_NAME = re.compile(r"(^|[ _.])(id|date|index|timestamp|zip)$", re.I)
_ROW_NAMES = ("", "Unnamed: 0", "rownames", "row.names")


class Layout:
    def __init__(self, sample: Sequence[Row], options: Options, file: str, separator: str | None) -> None:
        """`separator` is None for a workbook."""
        self.options, self.file = options, file
        self.line_word = "line" if separator else "row"
        header = find_header(sample, options, file, separator)
        self.first_line, self.width = header.first_line, len(header.labels)
        self.names = distinct_names(header.labels)
        body = [row for row in sample if row.line >= self.first_line and not row.is_blank and not row.is_comment]
        body = body[: _footer_start(body, sample)]
        columns = [[row.cell(j) for row in body] for j in range(self.width)]
        self.chosen, left_out = options.choose(self.names, _unfit(header.labels, columns), file)
        # Columns that show next to nothing so far may turn out to hold numbers.
        self.watched = [j for j, why in left_out.items() if why != "row names" and len(set(columns[j]) - {""}) <= 1]
        self.reading = Reading(
            [self.names[j] for j in self.chosen],
            {self.names[j]: why for j, why in left_out.items() if why},
            header.notes,
        )
        self.notation = self._notation(body, separator)
        self.units = [self._unit(columns[j][:200]) for j in self.chosen]
        self._refuse_inner_totals(body)
        self._note_oddities(columns)

    def _notation(self, body: list[Row], separator: str | None) -> cells.Notation:
        if self.options.decimal:
            return cells.Notation(self.options.decimal)
        votes, doubtful = cells.votes_on_mark(row.cell(j) for row in body for j in self.chosen)
        if votes:
            return cells.Notation(votes.most_common(1)[0][0])
        usual = "," if separator == ";" else "."
        for place, cell in doubtful:
            if usual not in cell:
                point, comma = (notation.read(cell) or ("",) for notation in (cells.POINT, cells.COMMA))
                cause = f"{quoted(cell)} could be {point[0]} or {comma[0]}, and no other cell shows the decimal mark"
                advice = self.options.advice(decimal="says if it is '.' or ','") or "; save it without thousands marks"
                raise InputError(cause + advice, self.file, body[place // len(self.chosen)].line)
        return cells.Notation(usual, grouped=False)

    def _unit(self, column: list[str]) -> str:
        units = Counter(number[1] for cell in column if (number := self.notation.read(cell)))
        return units.most_common(1)[0][0] if units else ""

    def _note_oddities(self, columns: list[list[str]]) -> None:
        notes = self.reading.notes
        if self.notation == cells.COMMA:
            notes.append("Numbers have decimal commas.")
        if units := [
            f"{quoted(self.names[j])} in {quoted(u)}" for j, u in zip(self.chosen, self.units, strict=True) if u
        ]:
            notes.append(f"Units are taken off the numbers: {listed(units)}.")
        for j in self.chosen if not self.options.columns else ():
            counting = any(all(cell == str(k) for k, cell in enumerate(columns[j], start)) for start in (0, 1))
            if (counting and len(columns[j]) >= 10) or _LABEL_NAME.search(self.names[j]):
                advice = self.options.advice(exclude="leaves it out")
                notes.append(f"Column {quoted(self.names[j])} is used, though it may only label the rows{advice}.")

    def numbers(self, row: Row) -> list[str] | None:
        """The row's numbers as Python would write them; None if it is no row of data, or is dropped."""
        if row.line < self.first_line or row.is_blank or row.is_comment:
            return None
        if len(row.cells) > self.width and "".join(row.cells[self.width :]).strip():
            cause = f"this row has {len(row.cells)} cells, but the table has {self.width} columns"
            raise InputError(cause, self.file, row.line)
        for j in self.watched:
            if cells.is_number(row.cell(j)):
                cause = f"column {quoted(self.names[j])} has no numbers in its first rows, but here it holds"
                advice = self.options.advice(columns="can include it", exclude="leaves it out")
                raise InputError(f"{cause} {quoted(row.cell(j))}{advice}", self.file, row.line)
        numbers = []
        for j, unit in zip(self.chosen, self.units, strict=True):
            number = self.notation.read(row.cell(j))
            if not number or number[1] != unit:
                if not self.options.drop_missing:
                    cause = self._fault(j, row.cell(j), unit)
                    if row.line == self.first_line and cells.is_word(row.cell(j)):
                        cause += self.options.advice(header_line=f"{row.line} makes this the header")
                    raise InputError(cause, self.file, row.line)
                self.reading.dropped += 1
                return None
            if not cells.in_range(number[0]):
                limits = f"{cells.MAX_DIGITS} digits, and sizes from 1e{cells.MIN_EXPONENT} to 1e{cells.MAX_EXPONENT}"
                cause = (
                    f"column {quoted(self.names[j])} holds {quoted(row.cell(j))}, which is past the limits: {limits}"
                )
                raise InputError(cause, self.file, row.line)
            numbers.append(number[0])
        return numbers

    def _fault(self, j: int, cell: str, unit: str) -> str:
        if not cell:
            cause = "has an empty cell" + ", or an error value" * (self.line_word == "row")
        elif self.notation.read(cell):
            cause = f"holds {quoted(cell)}, but its other cells " + (
                f"are in {quoted(unit)}" if unit else "have no unit"
            )
        elif cells.is_number(cell):
            cause = f"holds {quoted(cell)}, but the decimal mark is taken to be {self.notation.mark!r}"
            cause += self.options.advice(decimal="sets it")
        else:
            cause = f"holds {quoted(cell)}, which is not a {'' if cells.is_word(cell) else 'finite '}number"
        return bad_cell(self.names[j], cause, self.options)

    def without_footer(self, rows: list[Row]) -> tuple[list[Row], list[Row]]:
        """The table's last rows without the remarks below them: those that are data, and those labelled as totals."""
        filled = [row for row in rows if not row.is_blank and not row.is_comment and row.line >= self.first_line]
        end = _footer_start(filled, rows)
        if end < len(filled):
            self.reading.notes.append(f"The text from {self.line_word} {filled[end].line} on is no part of the table.")
        start = end
        while start > 0 and totals.is_labelled_summary(filled[start - 1]):
            start -= 1
        return filled[:start], filled[start:end]

    def before_totals(self, rows: list[Row], sums: Sequence[float], count: int) -> list[Row]:
        """Those of the closing rows that are data, given the sums of the `count` rows above them."""
        for k, row in enumerate(rows):
            if totals.is_labelled_total(row) and totals.sums_up(self._leniently(row), sums, count + k):
                self.reading.notes.append(f"The totals from {self.line_word} {row.line} on are left out.")
                return rows[:k]
            sums = totals.added(sums, self._leniently(row))
        return rows

    def _refuse_inner_totals(self, body: list[Row]) -> None:
        """A total of the rows above or below it, anywhere but at the end, would pass for an observation."""
        labelled = [k for k, row in enumerate(body) if totals.is_labelled_total(row)]
        for before, k, after in zip([-1, *labelled], labelled, [*labelled[1:], len(body)], strict=False):
            if all(map(totals.is_labelled_summary, body[k:])):
                return
            for run in (body[before + 1 : k], body[k + 1 : after]):
                sums = reduce(totals.added, map(self._leniently, run), [0.0] * len(self.chosen))
                if totals.sums_up(self._leniently(body[k]), sums, len(run)):
                    raise InputError(
                        "this row is a total of other rows, not an observation; delete it", self.file, body[k].line
                    )

    def _leniently(self, row: Row) -> totals.Numbers:
        return [number[0] if (number := self.notation.read(row.cell(j))) else None for j in self.chosen]


def _footer_start(filled: list[Row], rows: Sequence[Row]) -> int:
    """Where, among the filled rows, the closing remarks start: lone cells of text below a blank line."""
    start = len(filled)
    for k in range(len(filled) - 1, 0, -1):
        texts = [cell for cell in filled[k].cells if cell.strip()]
        if len(texts) > 1 or not cells.is_word(texts[0]):
            break
        if any(row.is_blank and filled[k - 1].line < row.line < filled[k].line for row in rows[-100:]):
            start = k
    return start


def _unfit(labels: list[str], columns: list[list[str]]) -> dict[int, str]:
    """Why each column that holds no measurements is left out; no reason where there is nothing to speak of."""
    unfit = {}
    first = next((j for j, column in enumerate(columns) if any(column)), 0)
    for j, column in enumerate(columns):
        if not any(column):
            unfit[j] = "empty" if labels[j] else ""
        elif j == first and labels[j] in _ROW_NAMES and any(labels[j + 1 :]):
            unfit[j] = "row names"
        elif not (cells.holds_numbers(column[:100]) or cells.holds_numbers(column)):
            unfit[j] = "no values" if all(map(cells.is_missing, column)) else "text"
    return unfit
