"""Where a table starts: what is title, what is header and what is data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, pairwise
from typing import NamedTuple

from symcheck.errors import InputError
from symcheck.reading.tables import cells
from symcheck.reading.tables.options import Options, quoted

_RULE = re.compile(r"\s*(:-+:?|-+:|-{3,}|={3,}|```\w*)?\s*")


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, j: int) -> str:
        return self.cells[j].strip() if j < len(self.cells) else ""

    @property
    def is_blank(self) -> bool:
        return not "".join(self.cells).strip()

    @property
    def is_comment(self) -> bool:
        """Rows such as "#1 seed,3,4" and "#N/A,#N/A" are data."""
        first = self.cell(0)
        marked = first.startswith(("#", "```")) and not (cells.is_missing(first) and first.strip("#"))
        return marked and not any(map(cells.is_number, self.cells[1:]))


@dataclass
class Header:
    labels: list[str]  # one for each column; all empty if the table has no header
    first_line: int  # of the data
    notes: list[str] = field(default_factory=list)


def find_header(sample: Sequence[Row], options: Options, file: str, separator: str | None) -> Header:
    line_word = "line" if separator else "row"
    rows = [row for row in sample if not row.is_blank and not row.is_comment]
    numbered = [row for row in rows[:200] if any(map(cells.is_number, row.cells))]
    if not numbered:
        cause = "it is empty" if not rows else "it has a header and no rows" if len(rows) == 1 else ""
        cause = cause or f"its first {line_word}s are all text, such as {quoted(' '.join(rows[1].cells))}"
        raise InputError(f"the table holds no numbers: {cause}", file)
    body = [row for row in rows[:200] if row.line >= numbered[0].line]
    width = Counter(len(row.cells) for row in reversed(numbered)).most_common(1)[0][0]
    numeric = [j for j in range(width) if cells.holds_numbers(row.cell(j) for row in body)]
    numeric = numeric or [j for j in range(width) if any(cells.is_number(row.cell(j)) for row in body)]
    used = [j for j in range(width) if 2 * sum(bool(row.cell(j)) for row in body) >= len(body) or j in numeric]
    finder = _Finder(rows, numeric, used, width)

    if options.header_line is None:
        header = finder.header(sample)
    else:
        header = next((row for row in sample if row.line == options.header_line and not row.is_blank), None)
        if options.header_line and not header:
            raise InputError(f"there is no header on this {line_word}", file, options.header_line)
    advice = options.advice(header_line=f"says on which {line_word} the header is (0 for none)")
    if not header:
        data = list(dropwhile(finder.is_title, rows))
        if options.header_line is None and (doubt := finder.doubt(data)):
            raise InputError(doubt + advice, file, data[0].line)
        note = f"There is no header: {line_word} {data[0].line} is the first row of data."
        return Header([""] * width, data[0].line, [note])

    below = [row for row in rows if row.line > header.line]
    notes = [f"The header is on {line_word} {header.line}."] if rows[0].line < header.line else []
    while below and all(map(_RULE.fullmatch, below[0].cells)):
        below.pop(0)
    if below and finder.is_units(below[0]):
        notes.append(f"{line_word.capitalize()} {below.pop(0).line} holds units.")
    if not below:
        raise InputError("the table has a header and no rows", file, header.line)
    labels = _uncommented(header).cells
    one_short = len(labels) == width - 1 and any(row.cell(width - 1) for row in below)
    if one_short and _are_row_names([row.cell(0) for row in below], separator):
        labels = ["", *labels]  # as R's write.table leaves it
    elif any(row.cell(j) for row in below[:1] for j in range(len(labels), width)):
        cause = f"the header has {len(labels)} cells but the rows have {width}"
        raise InputError(
            f"{cause}; is the separator also used inside cells, as a decimal comma?{advice}", file, header.line
        )
    return Header([label.strip() for label in labels] + [""] * (width - len(labels)), below[0].line, notes)


def _uncommented(row: Row) -> Row:
    """NumPy's savetxt writes the header as a comment."""
    first = row.cell(0)
    return Row(row.line, [first[1:], *row.cells[1:]]) if first.startswith("#") and first != "#" else row


def _are_row_names(column: list[str], separator: str | None) -> bool:
    if all(map(str.isdecimal, column)):  # before a comma, they could also be what a decimal comma cuts off
        counting = column == [str(k) for k in range(1, len(column) + 1)]
        return counting or (separator != "," and len(set(column)) == len(column))
    return len(set(column)) == len(column) and not cells.holds_numbers(column)


@dataclass
class _Finder:
    """Tells kinds of row apart, knowing from the table's body which columns are used and which hold numbers."""

    rows: list[Row]
    numeric: list[int]
    used: list[int]
    width: int

    def numbers(self, row: Row) -> int:
        return sum(cells.is_number(row.cell(j)) for j in self.numeric)

    def filled(self, row: Row) -> int:
        return sum(bool(row.cell(j)) for j in self.used)

    def is_labels(self, row: Row) -> bool:
        if 2 <= len(row.cells) < self.width and all(map(cells.is_word, row.cells)):
            return True
        words = sum(cells.is_word(row.cell(j)) for j in self.numeric)
        covers = 2 * self.filled(row) > len(self.used) or all(row.cell(j) for j in self.used[1:])
        return words > self.numbers(row) and covers and not all(map(_RULE.fullmatch, row.cells))

    def is_title(self, row: Row) -> bool:
        lone = self.filled(row) <= 1 < len(self.used) and not any(map(cells.is_number, row.cells))
        return lone and cells.is_word(row.cell(self.used[0]) or row.cell(0))

    def is_units(self, row: Row) -> bool:
        filled = [row.cell(j) for j in self.numeric if row.cell(j)]
        labels = [cell for cell in row.cells if cell.strip()]
        return any(map(cells.is_word, filled)) and all(map(cells.is_unit_label, labels)) and not self.numbers(row)

    def header(self, sample: Sequence[Row]) -> Row | None:
        most = max(map(self.numbers, self.rows[:200]))
        start = next(k for k, row in enumerate(self.rows) if self.numbers(row) == most)
        best: Row | None = None
        blank_lines = [row.line for row in sample if row.is_blank]
        for row in self.rows[:start]:
            if self.is_labels(row) and not (best and self.is_units(row)):
                if not best or self.outranks(row, best, any(best.line < line < row.line for line in blank_lines)):
                    best = row
            elif best and 2 * self.numbers(row) > len(self.numeric):
                break
        first = self.rows[start]
        if not best and start and self.is_numbered_header(self.rows[start - 1], self.rows[start:200]):
            return self.rows[start - 1]
        if not best and self.is_numbered_header(first, self.rows[start + 1 : 200]):
            return first
        if not best and start and len(self.rows[start - 1].cells) == 1 == self.width - 1:
            named = [row.cell(0) for row in self.rows[start:]]
            best = self.rows[start - 1] if _are_row_names(named, None) and not named[0].isdecimal() else None
        comments = [row for row in sample if row.line < first.line and row.is_comment]
        if not best and comments and len(comments[-1].cells) == self.width and self.is_labels(comments[-1]):
            return comments[-1]
        return best

    def outranks(self, row: Row, above: Row, parted: bool) -> bool:
        """Whether `above` was only a title. If not, `row` is taken for data, and its words are reported as faults."""
        if self.filled(row) != self.filled(above):
            return self.filled(row) > self.filled(above)
        names = {row.cell(j) for j in self.numeric if cells.is_word(row.cell(j))}
        wordier = len(" ".join(above.cells).split()) > len(" ".join(row.cells).split())
        return parted or (wordier and len(names) == len(self.numeric) > 1)

    def is_numbered_header(self, row: Row, below: list[Row]) -> bool:
        """Columns named 0, 1, 2 (by pandas), by years or by wavelengths."""
        named = [j for j in self.numeric if j != self.used[0] or cells.is_number(row.cell(j))]
        if len(named) < 2 or not below or not all(row.cell(j).isdecimal() and len(row.cell(j)) < 9 for j in named):
            return False
        labels = [int(row.cell(j)) for j in named]
        if labels[0] in (0, 1) and labels == list(range(labels[0], labels[0] + len(labels))):
            if not row.cell(self.used[0]):
                return _are_row_names([other.cell(self.used[0]) for other in below], None)
            return len(labels) > 2 and (labels[0] == 0 or len(below) >= 8) and self.all_fractional(below, named)
        steps = {b - a for a, b in pairwise(labels)}
        years = min(labels) >= 1800 and max(labels) <= 2100 and len(set(labels)) == len(labels)
        if not years and not (len(labels) >= 5 and len(steps) == 1 and min(steps) > 0 and labels[0] >= 100):
            return False
        values = [cells.POINT.read(other.cell(named[0])) for other in below]
        near = sum(abs(float(value[0]) / labels[0] - 1) < 0.1 for value in values if value)
        return 2 * near < len(below)

    def all_fractional(self, rows: list[Row], columns: list[int]) -> bool:
        return all(set(row.cell(j)) & set(".,") for row in rows for j in columns)

    def doubt(self, data: list[Row]) -> str:
        """Why the first row cannot safely be taken for data, if it cannot."""
        first = data[0]
        if (
            [first.cell(j) for j in self.used] == ["0", "1"]
            and data[1:]
            and self.all_fractional(data[1:200], self.used)
        ):
            return "0 and 1 could be the columns' names or a row of data"
        return ""
