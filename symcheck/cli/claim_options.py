"""What the commands that check claims share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from symcheck.plurals import counted
from symcheck.report.console import echo

if TYPE_CHECKING:
    from symcheck.checking.results import Result
    from symcheck.files import Output
    from symcheck.projects import Project
    from symcheck.terms.claims import Source, Unchecked

EXIT_CODES = (
    "Exits with 2 on any error, else 1 if a verdict is the opposite of the expected, else 3 if any is undecided."
)

style = click.option(
    "--format", "style", type=click.Choice(["text", "json", "github"]), default="text", help="The form of the report."
)
quiet = click.option("-q", "--quiet", is_flag=True, help="Leave out the results that are as expected.")
no_repairs = click.option("--no-repairs", is_flag=True, help="Do not try to mend false claims.")
trace = click.option("--trace", is_flag=True, help="Show, on standard error, what was tried and where the work went.")
force = click.option("--force", is_flag=True, help="Replace a file that symcheck did not write, or that was edited.")
allow = click.option(
    "--allow",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="A file or folder outside the project that may be read. Repeatable.",
)
detail = click.option(
    "--detail",
    type=click.Choice(["brief", "normal", "full"]),
    help="How much each proof spells out; normal by default. With brief, lemmas are stated but not proved.",
)
known = click.option("--known", multiple=True, metavar="NAME", help="A lemma that needs no proof. Repeatable.")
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
        help=f"The search for each claim or step of a chain, in seconds of counted work; {default:g} by default.",
    )


def check_and_report(
    sources: Sequence[Source],
    style: str,
    timeout: float,
    no_repairs: bool,
    certificates: Path | None,
    force: bool,
    trace: bool,
    quiet: bool = False,
    texts: Mapping[str, str] | None = None,
    save_page: Callable[[Sequence[Result]], None] | None = None,
    project: Project | None = None,
    then: Callable[[Sequence[Result]], None] | None = None,
) -> NoReturn:
    from symcheck.checking.paths import inputs_of, unchecked_in
    from symcheck.checking.results import exit_code
    from symcheck.referee.documents import check_all
    from symcheck.report.progress import progress_bar

    import_module("symcheck.report.verdicts.terminal")  # now, while the worker is still starting
    if certificates:
        from symcheck.checking.certificate_files import destination

        output = destination(certificates, inputs_of(sources), force)
        output.check()
    with progress_bar() as progress:
        results, sources = check_all(sources, project, timeout, not no_repairs, progress)
    if trace:
        from symcheck.report.verdicts.trace import trace_text

        echo(trace_text(results) + "\n", err=True)
    try:
        if certificates:
            echo(_save_proofs([result for result in results if not result.is_refereed], output), err=True)
        if save_page:
            save_page(results)
    finally:
        report(results, style, quiet, texts, unchecked_in(sources))
    if then:
        then(results)
    sys.exit(exit_code(results))


def _save_proofs(results: Sequence[Result], output: Output) -> str:
    """A mistyped path or a slip in one declaration must not cost the proofs of an earlier run."""
    from symcheck.checking.certificate_files import save_certificates

    verdicts = {result.verdict for result in results}
    if "proved" not in verdicts:
        return f"nothing was proved, so {output.path} is not written"
    if "error" in verdicts and not output.force and output.path.is_file() and output.path.stat().st_size:
        return f"there were errors, so {output.path} keeps its earlier proofs; --force replaces them"
    count = save_certificates(results, output)
    return f"saved the proofs of {counted(count, 'claim')} in {output.path}"


def report(
    results: Sequence[Result],
    style: str,
    quiet: bool,
    texts: Mapping[str, str] | None = None,
    unchecked: Sequence[Unchecked] = (),
) -> None:
    from symcheck.report.verdicts.as_json import as_json
    from symcheck.report.verdicts.github import as_annotations
    from symcheck.report.verdicts.terminal import print_report

    if style == "text":
        print_report(results, texts, quiet, unchecked)
    else:
        echo((as_json if style == "json" else as_annotations)(results, unchecked))
