"""Time every feature beside its peer: `python -m benchmarks [AREA...]` prints the tables of docs/benchmarks.md."""

import compileall
import os
from importlib import import_module

import click

import symcheck
from benchmarks import timing

TITLES = {
    "claims": "Checking claims",
    "writing": "Checking again",
    "reading": "Reading",
    "derivations": "Derivations",
    "numeric": "Eigenvalues and covariances",
    "tables": "Tables",
    "solvers": "Testing solvers",
}


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


@click.command(help=__doc__)
@click.argument("areas", nargs=-1, type=click.Choice(TITLES))
@click.option("--processor-time", is_flag=True, help="For a busy machine: add up the time of all processes.")
def main(areas: tuple[str, ...], processor_time: bool) -> None:
    os.environ.update(SYMCHECK_NO_CACHE="1", OPENBLAS_NUM_THREADS="1")
    compileall.compile_dir(symcheck.__path__[0], quiet=1)  # as pip does when it installs
    if processor_time:
        timing.clock = timing.processor_time
    for area in areas or TITLES:
        print(f"\n### {TITLES[area]} (`{area}`)\n")
        print("| work | symcheck | peer | peer's time | speed-up | target |\n" + "| --- " * 6 + "|")
        for row in import_module(f"benchmarks.{area}").measure():
            peer = (
                [shown(row.peer_seconds), f"{row.peer_seconds / row.seconds:.3g} x"] if row.peer_seconds else ["", ""]
            )
            print("| " + " | ".join([row.work, shown(row.seconds), row.peer, *peer, row.target]) + " |", flush=True)


main()
