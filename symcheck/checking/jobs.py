"""What runs inside a worker. It holds the claims, so that each is sent once, and its own checked lemmas."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from symcheck.checking import attempts
from symcheck.checking.plan import runaway_seconds
from symcheck.checking.results import LinkResult
from symcheck.kernel.certificates import Theorem, check_certificate
from symcheck.terms.claims import Claim, Link
from symcheck.terms.term import Term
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
    name: str, number: int, known: dict[str, Any], seconds: float, effort: int | None, lemmas: dict[str, list[int]]
) -> dict[str, Any]:
    """The fields of the link's result that the attempt changes."""
    claim, link = _links[number]
    theorems = {lemma: [_theorems[each] for each in numbers] for lemma, numbers in lemmas.items()}
    earlier = (_links[each] for numbers in lemmas.values() for each in numbers)
    optima = _optima([proved.statement for lemma, proved in earlier if _has_hypotheses_of(claim, lemma)])
    before = LinkResult(link, **known)
    function = getattr(import_module("symcheck.checking.repairs") if name == "repair" else attempts, name)
    with watchdog(runaway_seconds(seconds)):
        after = function(before, attempts.Setting(claim, seconds, effort, theorems, optima))
    return {field: value for field, value in vars(after).items() if value is not getattr(before, field)}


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
