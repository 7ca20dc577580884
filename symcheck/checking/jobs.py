"""What runs inside a worker. It keeps the lemmas that it has checked, so that each is sent once."""

import os
import sys
from importlib import import_module
from typing import Any, cast

from symcheck.checking import attempts
from symcheck.checking.packing import packed
from symcheck.checking.plan import Attempt, Stage, is_open, runaway_seconds
from symcheck.checking.results import Effort, LinkResult
from symcheck.kernel.certificates import Theorem, check_certificate
from symcheck.prover.core.tactic import Ledger
from symcheck.prover.library.loading import library
from symcheck.terms.claims import Claim, Link
from symcheck.terms.term import Term
from symcheck.work import UNITS_PER_SECOND, meter
from symcheck.workers import watchdog

MEMORY_BYTES = 2 << 30

_lemmas: dict[int, tuple[Claim, Link, Theorem]] = {}


def prepare() -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # the buffers of many threads would use up the limit
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > MEMORY_BYTES:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, hard))


def forget() -> None:
    _lemmas.clear()


def learn(number: int, claim: Claim, link: Link, certificate: Any) -> None:
    _lemmas[number] = claim, link, check_certificate(claim, link.statement, certificate)


def attempt(
    stage: Stage,
    claim: Claim,
    known: LinkResult,
    seconds: float,
    lemmas: dict[str, list[int]],
    definitions: tuple[Term, ...],
) -> dict[str, Any]:
    """The fields of the link's result that these attempts change."""
    theorems = {name: [_lemmas[number][2] for number in numbers] for name, numbers in lemmas.items()}
    earlier = (_lemmas[number] for numbers in lemmas.values() for number in numbers)
    optima = _optima([proved.statement for lemma, proved, _ in earlier if _has_hypotheses_of(claim, lemma)])
    before = known
    for planned in stage:
        if planned.wanted(known):
            share = planned.share * seconds
            setting = attempts.Setting(claim, share, planned.effort, theorems, optima, Ledger(), definitions)
            known = _attempted(planned, known, setting)
    if known.certificate and not before.certificate:
        shelved = library().sources if known.certificate.cited else {}
        known = known._replace(certificate=packed(known.certificate, shelved))
    return {field: value for field, value in known._asdict().items() if value is not getattr(before, field)}


def _attempted(planned: Attempt, known: LinkResult, setting: attempts.Setting) -> LinkResult:
    module = import_module("symcheck.checking.repairs") if planned.name == "repair" else attempts
    start, stops, ledger = meter.spent, meter.clock_stops, setting.ledger
    with watchdog(runaway_seconds(setting.seconds)):
        known = cast(LinkResult, getattr(module, planned.name)(known, setting))
    tallies = ledger.tallies() if ledger and ledger.tries else ()
    effort = Effort(planned.doing, (meter.spent - start) / UNITS_PER_SECOND, tallies)
    if is_open(known) and planned.name == "refute":
        known = known._replace(tried=tuple(dict.fromkeys((*known.tried, "counterexamples, small and degenerate"))))
    return known._replace(trace=(*known.trace, effort), stopped=known.stopped or meter.clock_stops > stops)


def _has_hypotheses_of(claim: Claim, lemma: Claim) -> bool:
    """A name that is declared anew takes with it what its declaration said, such as that a size is large enough."""
    return set(lemma.symbols) <= set(claim.symbols) and set(lemma.assumptions) <= set(claim.assumptions)


def _optima(proved: list[Term]) -> dict[Term, Term]:
    values = {}
    for statement in proved:
        for optimum, value in (statement.args, statement.args[::-1]) if statement.op == "eq" else ():
            if optimum.meant.op in ("max", "min") and value.ops.isdisjoint(("max", "min")):
                values[optimum.meant] = value
    return values
