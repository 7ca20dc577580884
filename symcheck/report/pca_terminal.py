"""A PCA report's sections as text for a terminal."""

import textwrap

import click

from symcheck.report.pca_sections import Grid, Room, Section

ROOM = Room(rows=30, columns=5, digits=20)


def as_text(title: str, sections: list[Section], width: int = 100) -> str:
    """The headings are bold; `click.echo` and `click.unstyle` take that off where it is not wanted."""
    lines = [click.style(title, bold=True)]
    for section in sections:
        lines += ["", click.style(section.title, bold=True)]
        for before, part in zip([None, *section.parts], section.parts, strict=False):
            if before is not None and Grid in (type(before), type(part)):
                lines.append("")
            if isinstance(part, Grid):
                lines += grid_lines(part)
            else:
                lines += textwrap.wrap(part, width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    return "\n".join(lines)


def grid_lines(grid: Grid) -> list[str]:
    """Never wrapped or cut to the terminal's width: a number with digits missing would be a wrong one."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(grid.head, *grid.rows, strict=True)]

    def line(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        return "  " + "  ".join([row[0] + gaps[0], *rest]).rstrip()

    return [line(grid.head), line(["-" * width for width in widths]), *map(line, grid.rows)]
