"""symcheck prove"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from symcheck.cli import claim_options
from symcheck.report.console import echo

if TYPE_CHECKING:
    from symcheck.checking.results import Result
    from symcheck.explain.proofs import Detail


@click.command("prove", epilog=claim_options.EXIT_CODES, context_settings={"ignore_unknown_options": True})
@click.argument("statement")
@click.option("--let", "lets", multiple=True, metavar="DECLARATION", help='Such as "A, B : matrix n x n". Repeatable.')
@click.option("--assume", "assumptions", multiple=True, metavar="STATEMENT", help="A hypothesis. Repeatable.")
@click.option("--steps", is_flag=True, help="Also show the proof, step by step.")
@claim_options.detail
@claim_options.known
@claim_options.style
@claim_options.timeout(5)
@claim_options.no_repairs
@claim_options.trace
@claim_options.certificates
@claim_options.force
@claim_options.allow
def command(
    statement: str,
    lets: tuple[str, ...],
    assumptions: tuple[str, ...],
    steps: bool,
    detail: "Detail | None",
    known: tuple[str, ...],
    allow: tuple[Path, ...],
    **options: Any,
) -> None:
    """Prove or refute one statement, for every dimension.

    \b
    Example:
      symcheck prove "tr(A B) = tr(B A)" --let "A, B : matrix n x n"
    """
    steps = steps or bool(detail or known)
    if steps and options["style"] != "text":
        raise click.UsageError("steps are shown only with --format text; `symcheck derive` writes other formats")
    from symcheck.checking.paths import read_strings

    source, texts = read_strings(statement, lets, assumptions, allow)

    def show_steps(results: Sequence["Result"]) -> None:
        from symcheck.api.derivations import explained

        if all(result.verdict == "proved" for result in results):
            derivation = explained([source], results, "", options["timeout"], detail or "normal", known)
            echo("\n" + derivation.to_text(shutil.get_terminal_size((100, 24)).columns))

    claim_options.check_and_report([source], texts=texts, then=show_steps if steps else None, **options)
