"""What `check`, `prove` and `replay` share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from symcheck.report.console import echo

if TYPE_CHECKING:
    from symcheck.checking.results import Result
    from symcheck.terms.claims import Source

EXIT_CODES = (
    "Exits with 2 on any error, else 1 if a verdict is the opposite of the expected, else 3 if any is undecided."
)

style = click.option(
    "--format", "style", type=click.Choice(["text", "json", "github"]), default="text", help="The form of the report."
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Leave out the results that are as expected.")
repairs = click.option(
    "--no-repairs", "repairs", flag_value=False, default=True, help="Do not try to mend false claims."
)
certificates = click.option(
    "--certificates",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Save the proofs, for `symcheck replay`.",
)


def timeout(default: float) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option(
        "--timeout",
        type=click.FloatRange(0, 86_400, min_open=True),
        default=default,
        metavar="SECONDS",
        help=f"The time for each claim, or for each step of a chain; {default:g} s by default.",
    )


def check_and_report(
    sources: Sequence[Source],
    style: str,
    timeout: float,
    repairs: bool,
    certificates: Path | None,
    quiet: bool = False,
    texts: Mapping[str, str] | None = None,
) -> NoReturn:
    from symcheck.checking.results import exit_code
    from symcheck.checking.runner import check_sources
    from symcheck.report.progress import progress_bar

    if certificates:
        from symcheck.checking.certificate_files import check_destination, save_certificates

        check_destination(certificates)
    with progress_bar() as progress:
        results = check_sources(sources, timeout, repairs, progress)
    try:
        if certificates:
            count = save_certificates(results, certificates)
            echo(f"saved the proofs of {count} claim{'s' * (count != 1)} in {certificates}", err=True)
    finally:
        report(results, style, quiet, texts)
    sys.exit(exit_code(results))


def report(results: Sequence[Result], style: str, quiet: bool, texts: Mapping[str, str] | None = None) -> None:
    from symcheck.report.claim_json import as_json
    from symcheck.report.github import as_annotations
    from symcheck.report.terminal import print_report

    if style == "text":
        print_report(results, texts, quiet)
    else:
        echo(as_json(results) if style == "json" else as_annotations(results))
