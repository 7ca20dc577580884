"""A document as text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise

import click

from symcheck.report.console import harmless
from symcheck.report.document import Block, Display, Document, Formula, Heading, Paragraph, Spans, Statement, Table

_GLUE = "\ue000"  # a space inside a formula, where no line may end


def as_text(document: Document, width: int = 100, fragment: bool = False) -> str:
    """The headings are bold; `click.echo` and `click.unstyle` take that off where it is not wanted."""
    title = [] if fragment else [click.style(document.title, bold=True)]
    return "\n".join([*title, *_lines(document.body(fragment), width)]).lstrip("\n")


def _lines(blocks: Sequence[Block], width: int) -> Iterator[str]:
    wrapper = textwrap.TextWrapper(
        width, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False, break_long_words=False
    )
    for before, block in pairwise([None, *blocks]):
        if isinstance(block, Heading):
            yield from ("", click.style(harmless(block.text), bold=True))
        elif {Table, Statement} & {type(before), type(block)} and not isinstance(before, Heading):
            yield ""
        if isinstance(block, Table):
            yield from table_lines(block)
        elif isinstance(block, Paragraph):
            text = _words(block.spans, _GLUE) + (f"{_GLUE}∎" if block.ends_proof else "")
            yield from (line.replace(_GLUE, " ") for line in wrapper.wrap(text))
        elif isinstance(block, Display):
            yield from _display_lines(block, width)
        elif isinstance(block, Statement):
            yield from _lines(block.blocks, width)


def _words(spans: Spans, space: str = " ") -> str:
    parts = (
        _formula(span.latex).replace(" ", space) if isinstance(span, Formula) else getattr(span, "text", span)
        for span in spans
    )
    return harmless("".join(map(str, parts)))


def _formula(latex: str) -> str:
    from symcheck.report.writers.unicode import to_unicode  # a PCA report has no formulas

    return to_unicode(latex)


def _display_lines(display: Display, width: int) -> Iterator[str]:
    """The reasons stand in a column, or under the rows that reach into it."""
    from rich.cells import cell_len

    rows = [(_formula(row.left), _formula(row.right), _words(row.reason)) for row in display.rows]
    if len(rows) > 1 and cell_len(rows[0][0]) > width // 5:
        rows[:1] = [("", rows[0][0], ""), ("", *rows[0][1:])]
    indent = max(cell_len(left) for left, _, _ in rows)
    lines = [harmless(f"    {' ' * (indent - cell_len(left))}{left} {right}") for left, right, _ in rows]
    reasons = [reason for _, _, reason in rows]
    room = max(width - max(map(cell_len, reasons)), width // 2)
    column = max((cell_len(line) + 3 for line in lines if cell_len(line) + 3 <= room), default=indent + 10)
    for count, (line, reason) in enumerate(zip(lines, reasons, strict=True), 1):
        if reason:
            gap = column - cell_len(line)
            line += (" " * gap if gap >= 3 else "\n" + " " * column) + click.style(reason, dim=True)
        yield line + (" ∎" if display.ends_proof and count == len(lines) else "")


def table_lines(table: Table) -> list[str]:
    """Never wrapped or cut to the terminal's width: a number with digits missing would be a wrong one."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(table.head, *table.rows, strict=True)]

    def line(row: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        rest = (gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True))
        return "  " + "  ".join([row[0] + gaps[0], *rest]).rstrip()

    return [line(table.head), line(["-" * width for width in widths]), *map(line, table.rows)]
