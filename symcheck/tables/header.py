"""Where a table starts: what is title, what is header and what is data."""

import re
from itertools import dropwhile, islice
from statistics import mode

from symcheck.errors import InputError
from symcheck.tables import cells
from symcheck.tables.cells import Row
from symcheck.tables.numbered_header import DOUBTFUL, HEADER, header_signs
from symcheck.tables.options import Options

_SETTING = re.compile(r"\s*[^\W\d][\w.-]*(\s*=|:\s)")
_MOST_COLUMNS = 60  # of numbers, that are looked at


class Head:
    """Tells the first rows apart, knowing from those below which columns are used and which hold numbers."""

    def __init__(self, sample: list[Row], rows: list[Row], file: str) -> None:
        """`rows` are those of the `sample` that are neither blank nor comments."""
        self.sample, self.rows, self.file = sample, rows, file
        if not (numbered := [row for row in rows[:200] if row.has_number]):
            cause = "it is empty" if not rows else "it has a header and no rows" if len(rows) == 1 else "it is all text"
            raise InputError(f"the table holds no numbers: {cause}", file)
        self.body = body = [row for row in rows[:200] if row.line >= numbered[0].line]
        self.width = mode(len(row.cells) for row in reversed(numbered))
        numeric = (j for j in range(self.width) if cells.holds_numbers(row.cell(j) for row in body))
        some = (j for j in range(self.width) if any(cells.is_number(row.cell(j)) for row in body))
        self.numeric = list(islice(numeric, _MOST_COLUMNS)) or list(some)
        if len(self.numeric) == 1 and cells.most([_SETTING.match(" ".join(row.cells)) for row in rows]):
            raise InputError("this is no table: its lines look like settings", file)
        places = range(self.numeric[-1] + 1 if len(self.numeric) == _MOST_COLUMNS else self.width)
        self.used = [j for j in places if j in self.numeric or cells.most([row.cell(j) for row in body])]

    def settle(self, options: Options, separator: str) -> tuple[list[str], int, list[str]]:
        """A label for each column, empty if there is no header; the first line of data; and notes for the report."""
        given = options.header_line
        header = self.guess() if given is None else next((row for row in self.sample if row.line == given), None)
        if given and (not header or header.is_blank):
            raise InputError("there is no header on this line", self.file, given)
        notes = [f"The header is on line {header.line}."] if header and self.rows[0].line < header.line else []
        below = [row for row in self.rows if not header or row.line > header.line]
        below = list(dropwhile(_is_rule if header else self.is_title, below))
        if header and below and (self.is_units(below[0]) or self.is_second_header(below[0])):
            notes.append(f"Line {below.pop(0).line} holds units, or more of the header.")
        if not below:
            raise InputError("the table has a header and no rows", self.file, header.line if header else None)
        first, advice = below[0], options.advice(header_line="says on which line the header is (0 for none)")
        if given is None and options.caller != "matrix" and self.signs(first) >= (HEADER + 2 if header else DOUBTFUL):
            cause = "these numbers could be the columns' names or a row of data"
            raise InputError(cause + advice, self.file, first.line)
        if not header:
            return [""] * self.width, first.line, [f"There is no header: line {first.line} is the first row of data."]
        labels = (header if header in self.rows else self.uncommented(header)).cells
        one_short = len(labels) == self.width - 1 and any(row.cell(self.width - 1) for row in below)
        if one_short and _are_row_names([row.cell(0) for row in below], separator):
            labels = ["", *labels]  # as R's write.table leaves it
        elif any(first.cell(j) for j in range(len(labels), self.width)):
            cause = f"the header has {len(labels)} cells but the rows have {self.width}; is the separator also used"
            raise InputError(f"{cause} inside cells, as a decimal comma?{advice}", self.file, header.line)
        last = max(row.line for row in (header, *self.rows) if row.line < first.line)
        start = next(row.line for row in self.sample if row.line > last)  # so that comments from here on are named
        return [label.strip() for label in labels] + [""] * (self.width - len(labels)), start, notes

    def guess(self) -> Row | None:
        """The best row of labels above the numbers; else numbers that name columns; else a comment that does."""
        start, best = self.rows.index(max(self.body, key=self.count_numbers)), None
        for row in self.rows[:start]:
            if self.is_labels(row) and not (best and self.is_units(row)):
                best = row if not best or self.outranks(row, best) else best
            elif best and 2 * self.count_numbers(row) > len(self.numeric):
                break
        near = self.rows[max(start - 1, 0) : start + 1]
        if not best or len(best.cells) < self.width - 1:
            best = next((row for row in near if self.spans_table(row) and self.signs(row) >= HEADER), best)
        if not best and len(near[0].cells) == 1 == self.width - 1 and 0 not in self.numeric:
            return near[0] if _are_row_names([row.cell(0) for row in self.rows[start:]], "") else None
        comments = [row for row in self.sample if row.line < near[-1].line and not (row.is_blank or row in self.rows)]
        if not best and comments and len((last := self.uncommented(comments[-1])).cells) == self.width:
            return comments[-1] if self.is_labels(last) or self.signs(last) >= HEADER else None
        return best

    def outranks(self, row: Row, above: Row) -> bool:
        """Whether `above` was only a title. If not, `row` is taken for data, and its words are reported as faults."""
        if self.count_filled(row) != self.count_filled(above):
            return self.count_filled(row) > self.count_filled(above)
        parted = any(other.is_blank and above.line < other.line < row.line for other in self.sample)
        names = {row.cell(j) for j in self.numeric if cells.is_word(row.cell(j))}
        wordier = len(" ".join(above.cells).split()) > len(" ".join(row.cells).split())
        return parted or (wordier and len(names) == len(self.numeric) > 1)

    def count_numbers(self, row: Row) -> int:
        return sum(cells.is_number(row.cell(j)) for j in self.numeric)

    def count_filled(self, row: Row) -> int:
        return sum(bool(row.cell(j)) for j in self.used)

    def spans_table(self, row: Row) -> bool:
        return 2 * self.count_filled(row) > len(self.used) or all(row.cell(j) for j in self.used[1:])

    def is_labels(self, row: Row) -> bool:
        short = 2 <= len(row.cells) < self.width and all(map(cells.is_word, row.cells))
        words = sum(cells.is_word(row.cell(j)) for j in self.numeric)
        return short or (words > self.count_numbers(row) and self.spans_table(row) and not _is_rule(row))

    def is_title(self, row: Row) -> bool:
        lone = self.count_filled(row) <= 1 < len(self.used) and not row.has_number
        return lone and cells.is_word(row.cell(self.used[0]) or row.cell(0))

    def is_units(self, row: Row) -> bool:
        units = all(cells.UNIT_LABEL.fullmatch(cell.strip()) for cell in row.cells if cell.strip())
        return units and any(cells.is_word(row.cell(j)) for j in self.numeric) and not self.count_numbers(row)

    def is_second_header(self, row: Row) -> bool:
        """Words above all the columns of numbers, and no label beside them."""
        return len(self.numeric) > 1 and all(cells.is_word(row.cell(j)) == (j in self.numeric) for j in self.used)

    def uncommented(self, row: Row) -> Row:
        """NumPy's savetxt writes the header as a comment; but "#" alone may also name a column."""
        first = row.cell(0).lstrip("#/ ").strip('"')
        spare = not first and len(row.cells) > self.width
        return Row(row.line, row.cells[1:] if spare else [first or row.cell(0), *row.cells[1:]])

    def signs(self, row: Row) -> int:
        below = [other for other in self.body[:100] if other.line > row.line]
        return header_signs(row, below, self.numeric, [j for j in self.used if j not in self.numeric])


def _is_rule(row: Row) -> bool:
    return all(re.fullmatch(r"\s*(:?-+:?|={3,})?\s*", cell) for cell in row.cells)


def _are_row_names(column: list[str], separator: str) -> bool:
    if all(map(str.isdecimal, column)):  # before a comma, they could also be what a decimal comma cuts off
        counting = column == [str(k) for k in range(1, len(column) + 1)]
        return counting or (separator != "," and len(set(column)) == len(column))
    return len(set(column)) == len(column) and not cells.holds_numbers(column)
