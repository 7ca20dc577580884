"""`symcheck demo`."""

import os
import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from symcheck.cli import claim_options
from symcheck.errors import InputError
from symcheck.plurals import counted
from symcheck.report.console import echo

if TYPE_CHECKING:
    from symcheck.api.derivations import Derivations


@click.command("demo", short_help="Prove the PCA theorems, test the solvers, write the derivations.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    default="symcheck-demo",
    show_default=True,
    metavar="DIR",
    help="The folder for the documents.",
)
@claim_options.force
def command(output: Path, force: bool) -> None:
    """Prove the theorems behind PCA for every dimension, cross-validate the eigensolvers, and write the derivations."""
    start = time.perf_counter()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are busy with proofs
    from symcheck.api import demonstration
    from symcheck.api.derivations import sources_for
    from symcheck.checking.results import exit_code

    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder: {error.strerror}", str(output)) from None
    folder = demonstration.shipped_derivations()
    suffixes = [".tex", ".html", ".pdf"] if shutil.which("pdflatex") else [".tex", ".html"]
    files = [output / f"derivations{suffix}" for suffix in suffixes]
    sources = sources_for([folder], files, force=force)
    with demonstration.second_proofs(folder / "second_proofs") as outcome:
        _heading("1. The theorems, for every dimension")
        derivations, replayed = demonstration.proved(sources, folder)
        _show_theorems(derivations)
        _say(f"The kernel checked saved certificates for {replayed} of these {len(derivations.results)} claims.")
        _say(f"To find the proofs anew: symcheck check {shlex.quote(click.format_filename(folder))}")
        _heading("2. The eigensolvers, against certified eigenvalues")
        solvers_agree = _show_solvers()
        _heading("3. The derivations")
        _write(derivations, files, force)
        _heading("4. The headline theorems again, in plain SymPy")
        second = outcome()
    _say(f"{_mark(not second.fault, 'proved')}  {second.fault or f'{second.held} identities in 2 and 3 dimensions'}")
    code = exit_code(derivations.results) or int(bool(second.fault) or not solvers_agree)
    _heading(f"{'Something failed; see above' if code else 'All is well'} ({time.perf_counter() - start:.1f} s).")
    sys.exit(code)


def _say(text: str, indent: str = "  ") -> None:
    echo(indent + text)


def _heading(text: str) -> None:
    _say(click.style(text, bold=True), indent="" if text.startswith("1") else "\n")


def _mark(good: bool, word: str) -> str:
    return click.style(word if good else "FAILED", fg="green" if good else "red")


def _show_theorems(derivations: "Derivations") -> None:
    from symcheck.report.verdicts.terminal import print_report

    results = {id(result.item): result for result in derivations.results}
    for section in (section for source in derivations.sources for section in source.sections):
        own = [results[id(item)] for item in section.items if id(item) in results]
        steps = sum(len(result.links) for result in own if result.verdict == "proved")
        slips = sum(result.verdict == "refuted" for result in own)
        counts = counted(steps, "step") + (f", {counted(slips, 'slip')} refuted" if slips else "")
        _say(f"{_mark(all(result.as_expected for result in own), 'proved')}  {section.title} ({counts})")
    if surprises := [result for result in derivations.results if not result.as_expected]:
        print_report(surprises)


def _show_solvers() -> bool:
    from symcheck.api.demonstration import cross_validations
    from symcheck.report.components.sections import decimal, validation_table
    from symcheck.report.writers.plain import table_lines

    validations = cross_validations()
    for name, (report, agrees) in validations.items():
        values = ", ".join(map(decimal, report.eigenvalues[:2]))
        _say(f"{_mark(agrees, 'agreed')}  {name}, {report.rows} x {len(report.columns)}: leading eigenvalues {values}")
        for line in table_lines(validation_table(report.validation, most_pairs=2 if len(report.columns) == 2 else 1)):
            _say(line, indent=" " * 8)
    return all(agrees for _, agrees in validations.values())


def _write(derivations: "Derivations", files: list[Path], force: bool) -> None:
    for file in files:
        try:
            derivations.save(file, force=force)
        except InputError as error:
            if file.suffix != ".pdf":
                raise
            _say(f"no PDF: {error}")  # the user's TeX is no part of what is demonstrated
        else:
            _say(f"{_mark(True, 'wrote ')}  {click.format_filename(file)}")
    if files[-1].suffix != ".pdf":
        _say("With pdflatex on the PATH, there would be a PDF too.")
