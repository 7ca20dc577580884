"""symcheck check"""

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
@claim_options.style
@claim_options.timeout(5)
@claim_options.quiet
@claim_options.no_repairs
@claim_options.trace
@claim_options.certificates
@claim_options.force
@claim_options.allow
def command(paths: tuple[Path, ...], allow: tuple[Path, ...], output: Path | None, **options: Any) -> None:
    """Prove or refute the claims in files and folders.

    A PATH is a .claims file, a document (.tex, .md, .rst, .ipynb) with `symcheck:` comments, or a folder of these.
    """
    from symcheck.checking.pool import warm_up

    warm_up()
    from symcheck.checking.paths import read_paths
    from symcheck.projects import Project

    sources = read_paths(paths, allow)
    for source in sources:
        if not source.sections:
            echo(harmless(f"note: {source.file} has displays but is not checked"), err=True)
    save_page = None
    if output:
        from symcheck.report.page_html import page_writer

        save_page = page_writer(output, sources, Project(paths, allow), options["force"])
    claim_options.check_and_report(sources, save_page=save_page, **options)
