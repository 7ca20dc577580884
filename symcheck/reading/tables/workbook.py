"""A spreadsheet's cells as text."""

from pathlib import Path

from symcheck.errors import InputError
from symcheck.reading.tables import cells
from symcheck.reading.tables.header import Row
from symcheck.reading.tables.options import Options, listed, quoted

MAX_BYTES = 200_000_000


def read_sheet(path: Path, options: Options, name: str) -> tuple[list[Row], str, list[str]]:
    """The rows of the sheet asked for, or of the first with a table; their decimal mark; and notes for the report."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"the workbook is larger than the limit of {MAX_BYTES:,} bytes; save the table as CSV", name)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            titles = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            if options.sheet is not None and options.sheet not in book.sheet_names:
                known = listed([quoted(title) for title in book.sheet_names])
                raise InputError(f"there is no sheet {quoted(options.sheet)}; the sheets are {known}", name)
            title, grid, most = "", [], -1
            for candidate in titles if options.sheet is None else [options.sheet]:
                values = book.get_sheet_by_name(candidate, load_merged_cells=False).to_python(skip_empty_area=False)
                numbers = sum(cells.is_number(str(value)) for row in values[:200] for value in row if value != "")
                if numbers > most:
                    title, grid, most = candidate, values, numbers
                if numbers >= 6:  # a sheet of notes may hold a year or a version number
                    break
    except CalamineError as error:
        raise InputError(f"cannot read the workbook: {error}", name) from None
    typed = (value for row in grid[:1000] for value in row if isinstance(value, str))
    votes, _ = cells.votes_on_mark(typed)
    mark = options.decimal or ("," if votes[","] > votes["."] else ".")
    rows = [Row(number, [_text(value, mark) for value in row]) for number, row in enumerate(grid, 1)]
    several = len(titles) > 1 and options.sheet is None
    return rows, mark, [f"This is the sheet {quoted(title)}{options.advice(sheet='chooses another')}."] * several


def _text(value: object, mark: str) -> str:
    if not isinstance(value, float):
        return str(value)
    return repr(value).removesuffix(".0").replace(".", mark)  # the shortest decimal for this float is what was typed
