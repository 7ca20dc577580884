"""What runs inside a worker. It holds the claims, so that each is sent once, and its own checked lemmas."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from symcheck.checking import attempts
from symcheck.checking.plan import Attempt, runaway_seconds
from symcheck.checking.results import Effort, LinkResult
from symcheck.kernel.certificates import Theorem, check_certificate
from symcheck.prover.core.tactic import Ledger
from symcheck.terms.claims import Claim, Link
from symcheck.terms.term import Term
from symcheck.work import UNITS_PER_SECOND, meter
from symcheck.workers import watchdog

MEMORY_BYTES = 2 << 30

_links: list[tuple[Claim, Link]] = []
_theorems: dict[int, Theorem] = {}


def prepare() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the buffers of many threads would use up the limit
    gc.set_threshold(100_000, 20, 20)  # the search makes many small objects that live on in its caches
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, hard))


def load(links: Sequence[tuple[Claim, Link]]) -> None:
    _links[:] = links
    _theorems.clear()


def learn(number: int, certificate: Any) -> None:
    claim, link = _links[number]
    _theorems[number] = check_certificate(claim, link.statement, certificate)


def attempt(
    planned: Attempt, number: int, known: dict[str, Any], seconds: float, lemmas: dict[str, list[int]]
) -> dict[str, Any]:
    """The fields of the link's result that the attempt changes. Its trace is that of this attempt alone."""
    claim, link = _links[number]
    theorems = {lemma: [_theorems[each] for each in numbers] for lemma, numbers in lemmas.items()}
    earlier = (_links[each] for numbers in lemmas.values() for each in numbers)
    optima = _optima([proved.statement for lemma, proved in earlier if _has_hypotheses_of(claim, lemma)])
    module = import_module("symcheck.checking.repairs") if planned.name == "repair" else attempts
    before, ledger, start = LinkResult(link, **known), Ledger(), meter.spent
    with watchdog(runaway_seconds(seconds)):
        setting = attempts.Setting(claim, seconds, planned.effort, theorems, optima, ledger)
        after = getattr(module, planned.name)(before, setting)
    effort = Effort(planned.doing, (meter.spent - start) / UNITS_PER_SECOND, ledger.tallies() if ledger.tries else ())
    changes = {field: value for field, value in vars(after).items() if value is not getattr(before, field)}
    return changes | {"trace": (effort,)}


def _has_hypotheses_of(claim: Claim, lemma: Claim) -> bool:
    """A name that is declared anew takes with it what its declaration said, such as that a size is large enough."""
    return set(lemma.symbols) <= set(claim.symbols) and set(lemma.assumptions) <= set(claim.assumptions)


def _optima(proved: list[Term]) -> dict[Term, Term]:
    values = {}
    for statement in proved:
        for optimum, value in (statement.args, statement.args[::-1]) if statement.op == "eq" else ():
            while optimum.op == "def":
                optimum = optimum.args[0]
            if optimum.op in ("max", "min") and value.ops.isdisjoint(("max", "min")):
                values[optimum] = value
    return values
