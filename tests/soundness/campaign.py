"""Checks sections, and variants of them, and collects the faults."""

import traceback
from collections import Counter
from random import Random
from typing import NamedTuple

from tests.soundness import product
from tests.soundness.judging import judge
from tests.soundness.naive.scopes import claims_of
from tests.soundness.relations import RELATIONS, breach
from tests.soundness.trees import Node, to_text

SHARES = {"written out": 0.25, "renamed": 0.06, "moved": 0.02, "negated": 0.08}  # of the sections where each applies


class Fault(NamedTuple):
    kind: str
    detail: str
    section: Node
    relation: str = ""

    def __str__(self):
        return "\n".join(f"# {line}" for line in (self.kind, *self.detail.splitlines())) + "\n" + to_text(self.section)


def _verdicts(results):
    return [result["verdict"] for result in results]


def examine(sections, timeout, shares=SHARES):
    """The counts of what happened, and the faults."""
    counts, faults, variants = Counter(), [], []
    for section, results in zip(sections, product.check(sections, timeout), strict=True):
        for claim, result in zip(claims_of(section), results, strict=True):
            try:
                is_judged, kind, detail = judge(claim, result)
            except Exception:  # which must not end a long run
                is_judged, kind, detail = False, "the interpreter failed", traceback.format_exc(limit=-2)
            counts.update(["statements", result["verdict"]])
            if is_judged:
                counts[f"{result['verdict']} and judged"] += 1
            if kind:
                faults.append(Fault(kind, detail, section))
        random, verdicts = Random(to_text(section)), _verdicts(results)
        for relation, share in shares.items():
            is_wanted = random.random() < share and (relation != "negated" or verdicts[-1] == "proved")
            if is_wanted and (variant := RELATIONS[relation](section)):
                variants.append((variant, relation, section, verdicts))
    variants.reverse()
    again = product.check([variant for variant, *_ in variants], timeout)
    for (variant, relation, section, before), after in zip(variants, map(_verdicts, again), strict=True):
        counts[f"sections {relation}"] += 1
        if kind := breach(relation, before, after):
            faults.append(Fault(kind, to_text(variant.args[-1]), section, relation))
        elif relation != "negated" and before != after:
            counts[f"sections {relation}, to or from undecided"] += 1
    return counts, faults
