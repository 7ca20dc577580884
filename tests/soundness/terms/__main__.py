"""Hold the prover against the evaluator on many random claims: `python -m tests.soundness.terms 100000`."""

import sys
from collections import Counter
from contextlib import closing

import click

from symcheck.workers import JobLost, map_jobs
from tests.soundness.terms.duels import duels

BATCH = 100
BATCHES_A_POOL = 60  # New workers start with empty caches, which keeps memory flat.


def _results(jobs, seconds, processes):
    for start in range(0, len(jobs), BATCHES_A_POOL):
        share = jobs[start : start + BATCHES_A_POOL]
        with closing(map_jobs(duels, share, seconds, processes=processes)) as results:
            for index, result in results:
                yield ({}, [f"# {share[index][0]}: {result!r}"]) if isinstance(result, JobLost) else result


@click.command(help=__doc__)
@click.argument("count", type=int)
@click.option("--first", default=0, help="The first seed.")
@click.option("--effort", default=1, help="Of the prover, from 1 to 4.")
@click.option("--seconds", default=0.04, help="For the prover, on each claim.")
@click.option("--processes", type=int, help="All cores by default.")
def main(count, first, effort, seconds, processes):
    end = first + count
    jobs = [(range(start, min(start + BATCH, end)), effort, seconds) for start in range(first, end, BATCH)]
    total, failed = Counter(), False
    for outcomes, faults in _results(jobs, BATCH * (seconds + 1), processes):
        total.update(outcomes)
        failed |= bool(faults)
        for fault in faults:
            print(fault, end="\n\n", flush=True)
        print(f"\r{total.total()} of {count}", end="", file=sys.stderr, flush=True)
    print(f"\n{total.total()} claims: " + ", ".join(f"{number} {outcome}" for outcome, number in total.most_common()))
    sys.exit(failed)


if __name__ == "__main__":
    main()
