"""symcheck check"""

from pathlib import Path
from typing import Any

import click

from symcheck.cli import claim_options
from symcheck.report.console import echo


@click.command("check", epilog=claim_options.EXIT_CODES)
@click.argument("paths", nargs=-1, required=True, type=click.Path(readable=False, path_type=Path), metavar="PATH...")
@claim_options.style
@claim_options.timeout(5)
@claim_options.quiet
@claim_options.repairs
@claim_options.certificates
def command(paths: tuple[Path, ...], **options: Any) -> None:
    """Prove or refute the claims in files and folders.

    A PATH is a .claims file, a document (.tex, .md, .ipynb) with `symcheck:` comments, or a folder of these.
    """
    from symcheck.checking.pool import warm_up

    warm_up()
    from symcheck.checking.paths import read_paths

    def passed_over(path: Path) -> None:
        echo(f"note: {path} has displays but is not checked, as it has no `symcheck:` comment", err=True)

    claim_options.check_and_report(read_paths(paths, passed_over), **options)
