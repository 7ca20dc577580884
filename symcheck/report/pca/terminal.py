"""A PCA report as text for a terminal."""

import textwrap
from itertools import pairwise

import click

from symcheck.report.document import Document, Heading, Paragraph, Table
from symcheck.report.pca.sections import Room

ROOM = Room(rows=30, columns=5, digits=20)


def as_text(document: Document, width: int = 100) -> str:
    """The headings are bold; `click.echo` and `click.unstyle` take that off where it is not wanted."""
    lines = [click.style(document.title, bold=True)]
    wrapper = textwrap.TextWrapper(width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    for before, block in pairwise([None, *document.blocks]):
        if isinstance(block, Heading):
            lines += ["", click.style(block.text, bold=True)]
        elif Table in (type(before), type(block)) and not isinstance(before, Heading):
            lines.append("")
        if isinstance(block, Table):
            lines += table_lines(block)
        elif isinstance(block, Paragraph):
            lines += wrapper.wrap(block.words)
    return "\n".join(lines)


def table_lines(table: Table) -> list[str]:
    """Never wrapped or cut to the terminal's width: a number with digits missing would be a wrong one."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(table.head, *table.rows, strict=True)]

    def line(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        return "  " + "  ".join([row[0] + gaps[0], *rest]).rstrip()

    return [line(table.head), line(["-" * width for width in widths]), *map(line, table.rows)]
