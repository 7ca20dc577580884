"""A spreadsheet's cells as lines of text with tabs."""

import re
import zipfile
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from symcheck.errors import InputError
from symcheck.plurals import listed
from symcheck.tables import cells
from symcheck.tables.options import Options, quoted

FIRST_BYTES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_BYTES = 200_000_000
_MOST_EMPTY_CELLS = 1_000_000  # beyond 20 for each filled one
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*(?<!/)>(?!</)')


def read_sheet(path: Path, options: Options, name: str) -> tuple[bytes, str, list[str]]:
    """The sheet asked for, or the first with a table; its decimal mark; and notes for the report."""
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
                _refuse_stray_cells(path, candidate, name)
                values = book.get_sheet_by_name(candidate, load_merged_cells=False).to_python(skip_empty_area=False)
                numbers = sum(cells.is_number(str(value)) for row in values[:200] for value in row[:600] if value != "")
                if numbers > most:
                    title, grid, most = candidate, values, numbers
                if numbers >= 6:  # a sheet of notes may hold a year or a version number
                    break
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise InputError(f"cannot read the workbook: {error}", name) from None
    typed = (value for row in grid[:1000] for value in row if value and isinstance(value, str))
    mark = options.decimal or cells.decimal_mark(typed) or "."
    lines = ("" if row.count("") == len(row) else "\t".join([_text(value, mark) for value in row]) for row in grid)
    note = f"This is the sheet {quoted(title)}{options.advice(sheet='chooses another')}."
    return "\n".join(lines).encode(), mark, [note] if len(titles) > 1 and options.sheet is None else []


def _text(value: object, mark: str) -> str:
    if isinstance(value, float):  # the shortest decimal for this float is what was typed
        return repr(value).removesuffix(".0").replace(".", mark)
    text = " ".join(str(value).split())
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def _refuse_stray_cells(path: Path, title: str, name: str) -> None:
    """calamine makes room for the whole rectangle around an xlsx sheet's cells, which one far cell makes gigabytes."""
    filled, last_row, last_column = 0, (0, b""), (0, b"", b"")
    try:
        with zipfile.ZipFile(path) as archive:
            sheet = next(e for e in ElementTree.XML(archive.read("xl/workbook.xml")).iter() if e.get("name") == title)
            links = ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
            target = next(link.attrib["Target"] for link in links if link.get("Id") in sheet.attrib.values())
            with archive.open(str(PurePosixPath("/xl", target))[1:]) as xml:
                while chunk := xml.read(1 << 22):
                    if found := _FILLED_CELL.findall(chunk):
                        filled, last_row = filled + len(found), (int(found[-1][1]), found[-1][0])
                        last_column = max(last_column, *((len(c), c, r) for c, r in dict(found).items()))
    except (KeyError, StopIteration, zipfile.BadZipFile):
        return  # another kind of workbook
    width = sum(26**k * (letter - ord("@")) for k, letter in enumerate(reversed(last_column[1])))
    if last_row[0] * width > _MOST_EMPTY_CELLS + 20 * filled:
        far = last_row[1] + b"%d" % last_row[0] if last_row[0] > filled else last_column[1] + last_column[2]
        cause = f"the sheet {quoted(title)} has only {filled:,} cells, and one at {far.decode()}, far from the others"
        raise InputError(f"{cause}; delete it", name)
