"""`symcheck pca`."""

import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from symcheck.files import Output
from symcheck.report.console import echo

_RANDOM_ROWS, _RANDOM_COLUMNS = 500, 5


@click.command("pca", short_help="Analyse a table, with certified eigenvalues.")
@click.argument("table")
@click.option("--correlation", is_flag=True, help="Analyse the correlation matrix, not the covariance.")
@click.option("--ddof", type=click.IntRange(0, 1), default=1, show_default=True, help="The divisor is n - DDOF.")
@click.option(
    "--columns", multiple=True, metavar="A,B", help="Columns to use, by name or number; for random, how many."
)
@click.option("--exclude", multiple=True, metavar="A,B", help="Columns to leave out.")
@click.option("--drop-missing", is_flag=True, help="Drop rows with a missing or unreadable number.")
@click.option("--missing", multiple=True, metavar="CODE", help="Drop rows that hold this number, such as -999.")
@click.option(
    "--keep", multiple=True, metavar="NAME|CODE", help="Take as data a column or a number that looks like none."
)
@click.option("--digits", type=int, default=50, show_default=True, help="Significant digits to certify.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="What to print.")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Also write a report: .html, .json or .txt.")
@click.option("--force", is_flag=True, help="Replace a file that symcheck did not write, or that was edited.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark, where the file leaves it open.")
@click.option("--header-line", type=click.IntRange(0), metavar="N", help="The header's line; 0 if there is none.")
@click.option("--footer", type=click.IntRange(0), metavar="N", help="How many closing rows are no data.")
@click.option("--sheet", metavar="NAME", help="The workbook's sheet.  [default: the first with a table]")
@click.option("--encoding", metavar="NAME", help="The text's encoding, where the guess is wrong.")
@click.option("--rows", type=click.IntRange(1), metavar="N", help=f"For random.  [default: {_RANDOM_ROWS}]")
@click.option("--seed", type=click.IntRange(0), metavar="N", help="For random.  [default: 0]")
def command(
    table: str,
    correlation: bool,
    ddof: int,
    digits: int,
    form: str,
    output: Path | None,
    force: bool,
    rows: int | None,
    seed: int | None,
    **reading: Any,
) -> None:
    """Principal component analysis of TABLE, and four eigensolvers held against its certified eigenvalues.

    TABLE is a CSV, TSV, xlsx or npy file with one observation in each row, or one of galton, galton-children,
    galton-nkids and random.
    """
    # The reader has threads of its own, which BLAS's would only get in the way of.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from symcheck.api.analysis import report_on, report_suffix
    from symcheck.report.progress import progress_bar
    from symcheck.tables.options import Options

    if output:
        report_suffix(output)
        Output(output, [table], force).check()
    source: Any = table
    if table == "random":
        source = _random_table(rows or _RANDOM_ROWS, reading.pop("columns"), seed or 0)
    elif rows is not None or seed is not None:
        raise click.UsageError("--rows and --seed are for `symcheck pca random`")
    with progress_bar("rows") as progress:
        report = report_on(source, Options(**reading), ddof, correlation, digits, progress)
    if table == "random":
        report = replace(report, name=f"random normal data (seed {seed or 0})")
    if output:
        report.save(output, force=force)
    text = report.to_json() if form == "json" else report.styled(min(shutil.get_terminal_size((120, 0)).columns, 120))
    echo(text)
    if output:
        echo(f"Wrote {click.format_filename(output)}", err=True)


def _random_table(rows: int, columns: tuple[str, ...], seed: int) -> Any:
    from symcheck.numeric.principal_components import random_table
    from symcheck.numeric.row_blocks import WIDE_FROM

    width = ",".join(columns) or str(_RANDOM_COLUMNS)
    if width not in map(str, range(1, WIDE_FROM)):
        raise click.UsageError(f"for random data, --columns is a number from 1 to {WIDE_FROM - 1}")
    return random_table(rows, int(width), seed)
