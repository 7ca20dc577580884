"""A table's columns and notation, settled from its first rows and then held against every row."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import zip_longest

import numpy as np

from symcheck.errors import InputError
from symcheck.plurals import listed
from symcheck.tables import cells
from symcheck.tables.cells import Row
from symcheck.tables.header import Head
from symcheck.tables.options import Options, distinct_names, quoted

MOST_SUMMARIES = 20
_ROW_NAMES = ("", "Unnamed: 0", "rownames", "row.names")  # as R and pandas head them


class Layout:
    def __init__(self, sample: list[Row], options: Options, file: str, separator: str) -> None:
        self.options, self.file, self.comment = options, file, _comment_mark(sample)
        rows = list(filter(self.is_filled, sample))
        labels, self.first_line, notes = Head(sample, rows, file).settle(options, separator)
        self.names, self.width = distinct_names(labels), len(labels)
        # Words with a few numbers among them may be settings or keys, of which an error must quote nothing.
        least_share = 0.8 if separator == " " or self.width == 1 else 0.6
        self.is_credible = sum(row.has_number for row in rows[:200]) >= max(least_share * (len(rows[:200]) - 1), 2)
        self.body = [row for row in rows[: remarks_start(rows, sample)] if row.line >= self.first_line]
        columns = [cut[1:] for cut in zip_longest(labels, *(r.cells[: self.width] for r in self.body), fillvalue="")]
        irregular = {j for j, column in enumerate(columns) if not cells.are_plain(column)}
        unfit = {j: why for j in irregular if (why := _unfit(labels[j], columns[j])) is not None}
        self.excluded = options.find(options.exclude, self.names, file, self.is_credible)
        reasons = dict(sorted((unfit | self._row_names(labels, unfit, notes)).items()))
        self.label_columns = [j for j, why in reasons.items() if why not in ("", "empty", "no values")]
        self.starts_with_number = 0 not in unfit
        self.chosen, self.reading = options.choose(self.names, reasons, file, self.is_credible)
        # Columns that show next to nothing so far may turn out to hold numbers.
        self.watched = [j for j in unfit if not (options.columns or j in self.excluded or len({*columns[j], ""}) > 2)]
        self.notation, self.codes = self._notation(separator), list(map(cells.value, options.missing))
        self.units = [self.notation.usual_unit(columns[j][:200]) if j in irregular else "" for j in self.chosen]
        self.reading.notes += [*notes, "Numbers have decimal commas."] if self.notation == cells.COMMA else notes
        if units := [f"{quoted(n)} in {quoted(u)}" for n, u in zip(self.reading.columns, self.units, strict=True) if u]:
            self.reading.notes.append(f"Units are taken off the numbers: {listed(units)}.")
        # A dozen columns are enough to tell a summary by.
        self.compared_places = list(range(0, len(self.chosen), len(self.chosen) // 12 + 1))
        self.dropped_numbers: list[list[float]] = []  # in the compared places; a total counts them too

    def is_filled(self, row: Row) -> bool:
        return not row.is_blank and not self.comment.match(row.cell(0))

    def likeness(self, row: Row, others: list[Row]) -> str:
        among_numbers = self.starts_with_number and not cells.is_number(row.cell(0))
        return "odd" if among_numbers else cells.likeness(row, others, self.label_columns)

    def column(self, j: int) -> str:
        return f"column {quoted(self.names[j]) if self.is_credible else j + 1}"

    def _shown(self, cell: str) -> str:
        return quoted(cell) if self.is_credible or cells.is_missing(cell) else "text (not quoted: this may be no table)"

    def _row_names(self, labels: list[str], unfit: dict[int, str], notes: list[str]) -> dict[int, str]:
        """Leading columns that name or count the rows. Beside just one other column, a counter is the x of a line."""
        found: dict[int, str] = {}
        for j in (j for j in range(self.width) if unfit.get(j) not in ("", "empty")):
            if self.names[j] in self.options.keep or self.options.columns or j in self.excluded:
                break
            leading = all(k in found for k in range(j) if unfit.get(k) not in ("", "empty"))
            if leading and not found and labels[j] in _ROW_NAMES and any(labels[j + 1 :]):
                found[j] = "row names"
            if j in found or j in unfit:
                continue
            rows = [row for row in self.body if row.cell(j).isdecimal() and len(row.cell(j)) < 19]
            steps = np.diff([int(row.cell(j)) for row in rows])
            rising = steps[np.minimum.accumulate(steps) > 0]  # labelled summaries may follow
            fewest = max(5, len(self.body) - MOST_SUMMARIES, 0 if "text" in unfit.values() else len(steps))
            if len(rising) < fewest or self.options.caller == "matrix":
                break
            if not leading or np.mean(rising == 1) < 0.75 or self.width - len(unfit | found) < 3:
                notes.append(f"The analysis uses {self.column(j)}, though it may only label the rows.")
                break
            others = [[cells.value(row.cell(k)) for row in rows[: len(rising)]] for k in range(j + 1, j + 5)]
            if (np.abs(np.corrcoef(rising.cumsum(), others)[0, 1:]) > 0.95).any():
                advice = self.options.advice(exclude="leaves it out", keep="takes it as data")
                cause = "counts the rows, yet another column follows it closely: it could be a label or a measurement"
                raise InputError(f"{self.column(j)} {cause}{advice}", self.file, rows[0].line)
            found[j] = "counts the rows"
        return found

    def _notation(self, separator: str) -> cells.Notation:
        if mark := self.options.decimal or cells.decimal_mark(row.cell(j) for row in self.body for j in self.chosen):
            return cells.Notation(mark)
        usual, other = ",." if separator == ";" else ".,"
        for row, cell in ((row, row.cell(j)) for row in self.body if other in "".join(row.cells) for j in self.chosen):
            if other in cell and (point := cells.POINT.read(cell)) and (comma := cells.COMMA.read(cell)):
                both = f"{quoted(cell)} could be {point[0]} or {comma[0]}" if self.is_credible else "a cell is unclear"
                advice = self.options.advice(decimal="says if it is '.' or ','")
                raise InputError(f"{both}, and no other cell shows the decimal mark{advice}", self.file, row.line)
        return cells.Notation(usual, grouped=False)

    def compared(self, row: Row) -> list[list[float]]:
        """A few of the row's numbers, and half a unit of the last place of each; NaN where there is none."""
        read = [self.notation.read(row.cell(self.chosen[place])) for place in self.compared_places]
        texts = [n[0] if n and cells.in_range(n[0]) and float(n[0]) not in self.codes else "" for n in read]
        halves = [10.0 ** int(Decimal(text).as_tuple().exponent) / 2 if text else np.nan for text in texts]
        return [[float(text or np.nan) for text in texts], halves]

    def numbers(self, row: Row) -> list[str] | None:
        """A filled row's numbers as Python would write them; None if it is dropped."""
        if "".join(row.cells[self.width :]).strip():
            cause = f"this row has {len(row.cells)} cells, but the table has {self.width} columns"
            raise InputError(cause, self.file, row.line)
        for j in (j for j in self.watched if cells.is_number(row.cell(j))):
            cause = f"{self.column(j)} has no numbers in its first rows, but here it holds {self._shown(row.cell(j))}"
            advice = self.options.advice(columns="can include it", exclude="leaves it out")
            raise InputError(cause + advice, self.file, row.line)
        numbers = []
        for j, unit in zip(self.chosen, self.units, strict=True):
            number = self.notation.read(row.cell(j))
            unread = not number or number[1] != unit
            coded = float(number[0]) in self.codes if number and self.codes else row.cell(j) in self.options.missing
            if coded or (unread and self.options.drop_missing):
                self.reading.dropped += 1
                self.dropped_numbers.append(self.compared(row)[0])
                return None
            if not number or unread or not cells.in_range(number[0]):
                raise InputError(f"{self.column(j)} {self._fault(row, j, unit)}", self.file, row.line)
            numbers.append(number[0])
        return numbers

    def _fault(self, row: Row, j: int, unit: str) -> str:
        cell, advice = row.cell(j), self.options.advice_on_gaps
        number, holds = self.notation.read(cell), f"holds {self._shown(cell)}"
        if number and number[1] == unit:
            return f"{holds}, which is past the limits: {cells.LIMITS}"
        if number:
            return f"{holds}, but its other cells {f'are in {self._shown(unit)}' if unit else 'have no unit'}{advice}"
        if cells.is_number(cell):
            advice = self.options.advice(decimal="sets it") + advice
            return f"{holds}, but the decimal mark is taken to be {self.notation.mark!r}{advice}"
        if not cells.is_word(cell):
            return f"{holds}, which is not a finite number{advice}" if cell else f"has an empty cell{advice}"
        heading = self.options.advice(header_line=f"{row.line} makes this the header")
        return f"{holds}, which is not a number{advice}{heading if row.line == self.first_line else ''}"


def _comment_mark(sample: list[Row]) -> re.Pattern[str]:
    """What a comment starts with. "#N/A" is a cell, as is "#1 seed" among labels, and "#ff0000" among many like it."""
    labels = [row.cell(0) for row in sample[-50:] if row.has_number]
    ranks = "" if cells.most([cells.is_number(label) for label in labels]) else r"|[0-9]+( +[^\W\d].*)?$"
    tagged = cells.most([re.match(r"#[^\s#]", label) and cells.is_word(label[1:]) for label in labels])
    return re.compile("```|//|" + ("# " if tagged else f"#(?![A-Z/0]+[!?]$|N/A${ranks})"))


def remarks_start(filled: list[Row], rows: list[Row]) -> int:
    """Where, among the filled rows, the closing remarks start: rows of words alone, below a blank line."""
    start, blank_lines = len(filled), [row.line for row in rows if row.is_blank]
    for k in range(len(filled) - 1, 0, -1):
        if not all(cells.is_word(cell) for cell in filled[k].cells if cell.strip()):
            break
        start = k if any(filled[k - 1].line < line < filled[k].line for line in blank_lines[-100:]) else start
    return start


def _unfit(label: str, column: Sequence[str]) -> str | None:
    """Why a column is left out, if it holds no numbers; no reason where there is nothing to speak of."""
    if not any(map(str.strip, column)):
        return "empty" if label else ""
    if cells.holds_numbers(column[:100]) or cells.holds_numbers(column):
        return None
    return "no values" if all(map(cells.is_missing, column)) else "text"
