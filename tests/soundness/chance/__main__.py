"""Hold the prover against the evaluator on claims about chance: `python -m tests.soundness.chance 10000`."""

import sys
from collections import Counter

import click

from tests.soundness.chance.random_claims import random_claim
from tests.soundness.terms.duels import duels


@click.command(help=__doc__)
@click.argument("count", type=int)
@click.option("--first", default=0, help="The first seed.")
@click.option("--effort", default=2, help="Of the prover, from 1 to 4.")
@click.option("--seconds", default=0.1, help="For the prover, on each claim.")
def main(count, first, effort, seconds):
    total, failed = Counter(), False
    for seed in range(first, first + count):
        outcomes, faults = duels([seed], effort, seconds, random_claim)
        total.update(outcomes)
        for fault in faults:
            failed = True
            print(fault, end="\n\n", flush=True)
    print(f"{total.total()} claims: " + ", ".join(f"{number} {outcome}" for outcome, number in total.most_common()))
    sys.exit(failed)


if __name__ == "__main__":
    main()
