"""Hold symcheck's verdicts on COUNT random statements against a naive interpreter, and print the faults."""

import sys
from collections import Counter

import click

from tests.soundness.campaign import examine
from tests.soundness.generator import batches
from tests.soundness.shrinking import shrunk


@click.command(help=__doc__)
@click.argument("count", type=int)
@click.argument("seed", default=0)
@click.option("--timeout", default=0.04, help="The seconds of work that symcheck has for each step.")
@click.option("--examples", default=3, help="How many faults of each kind to print.")
@click.option("--shrink/--no-shrink", default=True, help="Make the printed examples smaller.")
def main(count, seed, timeout, examples, shrink):
    total, kinds = Counter(), Counter()
    for sections in batches(count, seed):
        counts, faults = examine(sections, timeout)
        total += counts
        for fault in sorted(faults, key=lambda fault: len(str(fault))):
            kinds[fault.kind] += 1
            if kinds[fault.kind] <= examples:
                print(shrunk(fault, timeout) if shrink else fault, end="\n\n", flush=True)
        print(f"{kinds.total()} faults so far in {dict(total)}", file=sys.stderr)
    for label, number in sorted(total.items()):
        print(f"{number:7} {label}")
    for kind, number in kinds.most_common():
        print(f"{number:7} faults: {kind}")
    sys.exit(1 if kinds else 0)


if __name__ == "__main__":
    main()
