"""symcheck check"""

import os
from pathlib import Path
from typing import Any

import click

from symcheck.cli import claim_options
from symcheck.report.console import echo, harmless


@click.command("check", epilog=claim_options.EXIT_CODES)
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), metavar="PATH...")
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, path_type=Path),
    metavar="FILE.html",
    help="Also write a page that shows each formula with its verdict.",
)
@click.option("--all", "everywhere", is_flag=True, help="In a folder with annotated files, referee the others too.")
@claim_options.style
@claim_options.timeout(5)
@claim_options.quiet
@claim_options.no_repairs
@claim_options.trace
@claim_options.certificates
@claim_options.force
@claim_options.allow
def command(
    paths: tuple[Path, ...], allow: tuple[Path, ...], output: Path | None, everywhere: bool, **options: Any
) -> None:
    """Find the slips in documents, and prove or refute claims.

    A PATH is a document (.tex, .md, .rst, .ipynb), a .claims file, or a folder of these. A document needs no
    declarations; if it has some in `symcheck:` comments, each of its displays is a claim.
    """
    from symcheck.checking.pool import warm_up

    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the referee's matrices are tiny
    if any(path.suffix == ".claims" for path in paths):  # a page is refereed without workers
        warm_up()
    from symcheck.checking.paths import read_with_pages
    from symcheck.projects import Project

    sources = read_with_pages(paths, allow, everywhere)
    for source in sources:
        if not source.sections and not source.is_page:
            echo(harmless(f"note: {source.file} has displays but is not checked"), err=True)
    save_page = None
    if output:
        from symcheck.report.verdicts.page_html import page_writer

        save_page = page_writer(output, sources, Project(paths, allow), options["force"])
    claim_options.check_and_report(sources, save_page=save_page, project=Project(paths, allow), **options)
