"""`symcheck solver`."""

import sys
from pathlib import Path
from typing import Any

import click

from symcheck.errors import InputError
from symcheck.report.console import echo

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(short_help="Test an eigensolver, SVD or PCA routine on a gallery of hard matrices.")
@click.argument("target", required=False)
@click.option("--command", "program", metavar="COMMAND", help="A solver in any language, in place of TARGET.")
@click.option("--kind", required=True, type=click.Choice(["eigh", "eigvalsh", "dominant", "svd", "pca", "eig"]))
@click.option("--arg", "arguments", multiple=True, metavar="NAME=VALUE", help="A keyword for the solver.")
@click.option("--dtype", type=click.Choice(["float64", "float32", "complex128", "complex64"]), help="Of the input.")
@click.option("--generalised", is_flag=True, help="The solver is f(A, B), with B positive definite.")
@click.option("--truncated", is_flag=True, help="The solver is f(A, k), and gives k values.")
@click.option("--which", type=click.Choice(["largest", "smallest", "magnitude"]), help="Which k (default: largest).")
@click.option("--k", type=int, metavar="K", help="Only this k, not several.")
@click.option("--spare", type=int, metavar="N", help="k is at most the shorter side less N.")
@click.option("--input", type=click.Choice(["dense", "sparse", "operator"]), help="How a truncated solver takes A.")
@click.option("--approximate", type=float, metavar="T", help="The rank-k error may be 1 + T times the best.")
@click.option("--starts", type=int, metavar="N", help="Calls on each case (default: 5 if truncated and randomised).")
@click.option("--tolerance", default=0.0, help="An iterative solver's tolerance, relative to the matrix's norm.")
@click.option("--relative", is_flag=True, help="Small values must be accurate relative to themselves.")
@click.option("--any-order", is_flag=True, help="The values need not be sorted.")
@click.option("--ddof", type=click.IntRange(0, 1), default=1, help="For pca, the divisor is n - DDOF (default 1).")
@click.option("--positive-definite", is_flag=True, help="Only positive definite matrices.")
@click.option("--tall", is_flag=True, help="Only matrices with as many rows as columns, or more.")
@click.option("--min-size", default=1, metavar="N", help="Only matrices with at least N rows and columns.")
@click.option("--max-size", type=int, metavar="N", help="Only matrices with at most N rows and columns.")
@click.option("--min-scale", type=float, metavar="X", help="Only matrices whose largest entry is 0, or X or more.")
@click.option("--max-scale", type=float, metavar="X", help="Only matrices whose largest entry is X or less.")
@click.option("--matrix", "matrices", multiple=True, metavar="PATH", help="Add your own matrix, or a folder of them.")
@click.option("--only", multiple=True, metavar="CASE", help="Run only this case; * stands for anything.")
@click.option("--accept", multiple=True, metavar="CASE", help="A known failure; * stands for anything.")
@click.option("--baseline", type=FILE, help="Compare each case's accuracy with this file.")
@click.option("--update-baseline", is_flag=True, help="Record the baseline, or record over it.")
@click.option("--reproducer", type=FILE, help="Write a script that shows the first failure to this file.")
@click.option("--force", is_flag=True, help="Replace a file that symcheck did not write, or that was edited.")
@click.option("--seed", default=0, help="Another draw of the random matrices.")
@click.option("--timeout", type=float, metavar="S", help="Seconds for a call (default 10; more for a slow solver).")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Worker processes (default: one a core).")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text")
def command(
    target: str | None,
    program: str | None,
    arguments: tuple[str, ...],
    baseline: Path | None,
    update_baseline: bool,
    reproducer: Path | None,
    force: bool,
    jobs: int | None,
    form: str,
    **stated: Any,
) -> None:
    """Test the solver TARGET, which is FILE.py:NAME or module:NAME, against certified answers.

    \b
    eigh      f(A) -> (w, V)        eigenvectors in columns; ascending or descending
    eigvalsh  f(A) -> w
    dominant  f(A) -> (value, v)    the eigenvalue of largest magnitude
    svd       f(A) -> (U, s, Vt)
    pca       f(X) -> (variances, components), or an estimator in scikit-learn's style
    eig       f(A) -> (w, V)        any square A; any order; unit columns

    Exits 1 if the verdict is fail, 2 on bad input, else 0.
    """
    import json

    from symcheck.files import Output
    from symcheck.report.progress import progress_bar
    from symcheck.report.solvers.as_json import run_json
    from symcheck.report.solvers.text import run_text, script_of
    from symcheck.solvers.baselines import baseline_file
    from symcheck.solvers.conventions import options_for
    from symcheck.solvers.runs import inputs_of, run_gallery
    from symcheck.solvers.targets import Command, target_of

    if (target is None) == (program is None):
        raise InputError("name one solver: FILE.py:NAME, module:NAME, or a program with --command")
    solver = target_of(target if program is None else Command(program))
    pairs = [tuple(text.split(",")) for text in stated["matrices"] if stated["generalised"]]
    stated = {name: value for name, value in stated.items() if value is not None and value is not False}
    stated |= {"arguments": dict(map(_keyword, arguments)), "matrices": pairs or stated["matrices"]}
    options = options_for(target, **stated)
    output = Output(reproducer, [*inputs_of(solver, options), baseline or ""], force) if reproducer else None
    if output:
        output.check()
    with progress_bar("cases") as progress:
        run = run_gallery(solver, options, baseline_file(baseline, update_baseline, force), jobs, progress)
    echo(json.dumps(run_json(run), indent=1) if form == "json" else run_text(run))
    if output and (scripts := [text for found in run.findings if (text := script_of(found, run.subject))]):
        output.write(scripts[0])
    sys.exit(1 if run.verdict == "fail" else 0)


def _keyword(text: str) -> tuple[str, Any]:
    """`k=1` is a number and `which=LM` a string."""
    import ast

    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise InputError(f"--arg takes NAME=VALUE, not {text!r}")
    try:
        return name, ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, value
