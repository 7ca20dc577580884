"""symcheck check"""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symcheck.cli import claim_options
from symcheck.report.console import echo, harmless

if TYPE_CHECKING:
    from symcheck.terms.claims import Source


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
@click.option("--watch", is_flag=True, help="Check again whenever a file is saved, until Ctrl-C.")
@click.option("--no-cache", is_flag=True, help="Neither use nor keep the results of searches.")
@claim_options.style
@claim_options.timeout(5)
@claim_options.quiet
@claim_options.no_repairs
@claim_options.trace
@claim_options.certificates
@claim_options.force
@claim_options.allow
def command(paths: tuple[Path, ...], allow: tuple[Path, ...], everywhere: bool, watch: bool, **options: Any) -> None:
    """Find the slips in documents, and prove or refute claims.

    A PATH is a document (.tex, .md, .rst, .ipynb), a .claims file, or a folder of these. A document needs no
    declarations; if it has some in `symcheck:` comments, each of its displays is a claim.
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the referee's matrices are tiny
    from symcheck.checking.paths import read_with_pages

    read = partial(read_with_pages, paths, allow, everywhere)
    if watch:
        from symcheck.cli.watching import keep_checking

        keep_checking(paths, read, partial(_check, paths=paths, allow=allow, **options))
    _check(read(), paths, allow, **options)


def _check(
    sources: Sequence[Source],
    paths: Sequence[Path],
    allow: Sequence[Path],
    output: Path | None,
    no_cache: bool,
    **options: Any,
) -> None:
    from symcheck.checking.cache import caching
    from symcheck.projects import Project

    for source in sources:
        if not source.sections and not source.is_page:
            echo(harmless(f"note: {source.file} has displays but is not checked"), err=True)
    save_page, project = None, Project(paths, allow)
    if output:
        from symcheck.report.verdicts.page_html import page_writer

        save_page = page_writer(output, sources, project, options["force"])
    with caching(not no_cache):
        claim_options.check_and_report(sources, save_page=save_page, project=project, **options)
