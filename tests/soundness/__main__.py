"""Hold symcheck's verdicts on COUNT random statements against a naive interpreter, and print the faults."""

import sys
from collections import Counter, defaultdict

import click

from tests.soundness.campaign import examine
from tests.soundness.generator import batches
from tests.soundness.shrinking import shrunk
from tests.soundness.trees import to_text


@click.command(help=__doc__)
@click.argument("count", type=int)
@click.argument("seed", default=0)
@click.option("--timeout", default=0.2, help="The seconds that symcheck has for each step.")
@click.option("--examples", default=3, help="How many faults of each kind to print, the shortest first.")
@click.option("--shrink/--no-shrink", default=True, help="Make the printed examples smaller.")
def main(count, seed, timeout, examples, shrink):
    total, by_kind = Counter(), defaultdict(list)
    for sections in batches(count, seed):
        counts, faults = examine(sections, timeout)
        total += counts
        for fault in faults:
            by_kind[fault.kind].append(fault)
        print(f"{total['statements']} statements, {sum(map(len, by_kind.values()))} faults", file=sys.stderr)
    for faults in by_kind.values():
        for fault in sorted(faults, key=lambda fault: len(to_text(fault.section)))[:examples]:
            print(shrunk(fault, timeout) if shrink else fault, end="\n\n", flush=True)
    total.update({f"FAULT: {kind}": len(faults) for kind, faults in by_kind.items()})
    for label, number in sorted(total.items()):
        print(f"{number:7} {label}")
    sys.exit(1 if by_kind else 0)


if __name__ == "__main__":
    main()
