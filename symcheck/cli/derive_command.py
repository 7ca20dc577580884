"""`symcheck derive`."""

import sys
import textwrap
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

from symcheck.cli import claim_options
from symcheck.report.console import echo

if TYPE_CHECKING:
    from symcheck.explain.proofs import Detail


@click.command("derive", short_help="Check claims, and typeset them with their proofs.")
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path), metavar="PATH...")
@click.option(
    "-o",
    "--output",
    "outputs",
    required=True,
    multiple=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="The document: .tex, .pdf, .html or .md. Repeat it for several formats.",
)
@click.option("--title", help="The document's title.  [default: from the file's name]")
@click.option("--fragment", is_flag=True, help="Leave out the preamble and title, for \\input into your own document.")
@click.option("--timeout", type=float, default=5.0, show_default=True, metavar="S", help="Seconds for each step.")
@claim_options.detail
@claim_options.known
@claim_options.force
@claim_options.allow
def command(
    paths: tuple[Path, ...],
    outputs: tuple[Path, ...],
    title: str | None,
    fragment: bool,
    timeout: float,
    detail: "Detail | None",
    known: tuple[str, ...],
    force: bool,
    allow: tuple[Path, ...],
) -> None:
    """Check the claims in files and folders, and write them as theorems with step-by-step proofs.

    A claim that is not proved is marked as false or unproved. The exit code is that of `symcheck check`.
    """
    from symcheck.api.derivations import default_title, explained, sources_for
    from symcheck.checking.results import VERDICTS, exit_code
    from symcheck.checking.runner import check_sources
    from symcheck.report.progress import progress_bar
    from symcheck.report.verdicts.terminal import print_report
    from symcheck.report.verdicts.unchecked import unchecked_lines

    sources = sources_for(paths, outputs, fragment, force, allow)
    with progress_bar() as progress:
        results, title = check_sources(sources, timeout, progress=progress), title or default_title(paths)
        derivations = explained(sources, results, title, timeout, detail or "normal", known)
    if surprises := [result for result in derivations.results if not result.as_expected]:
        print_report(surprises)
    with warnings.catch_warnings(record=True) as caught:
        written = [file for output in outputs for file in derivations.save(output, fragment, force=force)]
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        echo(f"warning: {message}", err=True)
    for line in unchecked_lines(derivations.unchecked):
        echo(line)
    lemmas = enumerate(derivations.handout.lemmas.items(), 1)
    if proved := ", ".join(f"{name} (A.{count})" for count, (name, lemma) in lemmas if lemma.proof):
        echo(textwrap.fill(f"The appendix proves {proved}. With --known NAME it only states one.", 100))
    counts = Counter(result.verdict for result in derivations.results)
    summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])
    echo(f"Wrote {', '.join(map(click.format_filename, dict.fromkeys(written)))} ({summary}).")
    sys.exit(exit_code(derivations.results))
