"""symcheck prove"""

from pathlib import Path
from typing import Any

import click

from symcheck.cli import claim_options


@click.command("prove", epilog=claim_options.EXIT_CODES, context_settings={"ignore_unknown_options": True})
@click.argument("statement")
@click.option("--let", "lets", multiple=True, metavar="DECLARATION", help='Such as "A, B : matrix n x n". Repeatable.')
@click.option("--assume", "assumptions", multiple=True, metavar="STATEMENT", help="A hypothesis. Repeatable.")
@claim_options.style
@claim_options.timeout(5)
@claim_options.no_repairs
@claim_options.trace
@claim_options.certificates
@claim_options.force
@claim_options.allow
def command(
    statement: str, lets: tuple[str, ...], assumptions: tuple[str, ...], allow: tuple[Path, ...], **options: Any
) -> None:
    """Prove or refute one statement, for every dimension.

    \b
    Example:
      symcheck prove "tr(A B) = tr(B A)" --let "A, B : matrix n x n"
    """
    from symcheck.checking.pool import warm_up

    warm_up()
    from symcheck.checking.paths import read_strings

    source, texts = read_strings(statement, lets, assumptions, allow)
    claim_options.check_and_report([source], texts=texts, **options)
