"""Referees pages that have no declarations, and prints their findings, their counts and the processor time.

python benchmarks/pages.py PAGE...
"""

import statistics
import sys
import time
from collections import Counter

import symcheck


def main(pages: list[str]) -> None:
    total: Counter[str] = Counter()
    seconds = []
    for page in pages:
        start = time.process_time()
        result = symcheck.check(page, cache=False)
        seconds.append(time.process_time() - start)
        counts = Counter(verdict for claim in result for verdict in claim.steps)
        total.update(counts)
        findings = [claim.line for claim in result if claim.verdict in ("refuted", "error")]
        print(f"{page}: {dict(counts)}, {seconds[-1]:.1f} s, findings in lines {findings}")
    print(f"{len(pages)} pages: {dict(total)}; median {statistics.median(seconds):.1f} s, most {max(seconds):.1f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
