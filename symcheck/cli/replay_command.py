"""symcheck replay"""

import sys
from pathlib import Path

import click

from symcheck.cli import claim_options


@click.command("replay", epilog="Exits with 0 only if every proof is accepted.")
@click.argument("file", type=click.Path(readable=False, path_type=Path))
@claim_options.style
@claim_options.timeout(60)
@claim_options.quiet
def command(file: Path, style: str, timeout: float, quiet: bool) -> None:
    """Check saved proofs again, with no search.

    FILE comes from `symcheck check --certificates FILE`, and holds the statements too.
    """
    from symcheck.checking.replaying import replay_file
    from symcheck.checking.results import exit_code
    from symcheck.report.progress import progress_bar

    with progress_bar("replaying") as progress:
        results = replay_file(file, timeout, progress)
    claim_options.report(results, style, quiet)
    sys.exit(exit_code(results))
