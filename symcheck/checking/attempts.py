"""The ways to decide one link. Every verdict but an unreadable statement's is given in this file.

An attempt takes what is known of a link and returns what is known afterwards.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from symcheck.checking.results import LinkResult
from symcheck.errors import InputError
from symcheck.kernel.certificates import Certificate, Theorem, check_certificate
from symcheck.kernel.conditions import side_conditions
from symcheck.kernel.proofs import Rejected
from symcheck.search.counterexamples import find_counterexample, settle
from symcheck.search.examples import Counterexample, Empty, Example, Misuse, Settled
from symcheck.search.instances import check_witness, equal_dimensions, find_witness
from symcheck.search.proving import Stuck, find_contradiction, find_proof
from symcheck.terms.claims import Claim
from symcheck.terms.term import Term


@dataclass(frozen=True)
class Setting:
    """What an attempt may use. An `effort` fixes the amount of work, so that it does not depend on the clock."""

    claim: Claim
    seconds: float
    effort: int | None = None
    lemmas: Mapping[str, list[Theorem]] = field(default_factory=dict)
    optima: Mapping[Term, Term] = field(default_factory=dict)  # the values that those lemmas give to optima


def begin(known: LinkResult, setting: Setting) -> LinkResult:
    return calculate(_with_conditions(known, setting.claim), setting)


def calculate(known: LinkResult, setting: Setting) -> LinkResult:
    """Settle a link that has no variables."""
    return _with_evidence(known, settle(setting.claim, known.link.statement, setting.seconds))


def refute(known: LinkResult, setting: Setting) -> LinkResult:
    """Every link meets this before the prover, so it is also the evaluator's cross-check of each proof."""
    found = find_counterexample(setting.claim, known.link.statement, setting.seconds, setting.effort, setting.optima)
    return _with_evidence(known, found)


def exemplify(known: LinkResult, setting: Setting) -> LinkResult:
    """Show that the link is about something."""
    found = find_witness(setting.claim, known.link.statement, setting.seconds)
    return _with_evidence(known, found) if isinstance(found, Misuse) else _concluded(replace(known, witness=found))


def contradict(known: LinkResult, setting: Setting) -> LinkResult:
    if not find_contradiction(setting.claim, setting.seconds):
        return known
    return replace(known, verdict="error", message="the declarations and assumptions contradict each other")


def prove(known: LinkResult, setting: Setting) -> LinkResult:
    try:
        found = find_proof(setting.claim, known.link, setting.lemmas, setting.seconds, setting.effort)
    except InputError as error:
        return replace(known, verdict="error", message=error.message)
    if isinstance(found, Stuck):
        return replace(known, goals=tuple(found.goals), tried=tuple(dict.fromkeys((*known.tried, *found.tried))))
    try:
        return _with_proof(known, setting.claim, found)
    except Rejected as rejection:
        return replace(known, message=f"internal error: the kernel rejected the proof that was found ({rejection})")


def replay(known: LinkResult, setting: Setting, certificate: Certificate | None, stored: Any) -> LinkResult:
    """Check a stored proof and witness."""
    if certificate is None:
        return begin(known, setting)
    if stored is None:  # an irrational instance is not stored, so it is sought again
        witness = exemplify(known, setting).witness
    elif check_witness(setting.claim, known.link.statement, stored):
        witness = Example((), stored=stored)
    else:
        return replace(known, verdict="error", message="rejected: the stored instance does not meet the conditions")
    try:
        return _with_proof(replace(_with_conditions(known, setting.claim), witness=witness), setting.claim, certificate)
    except Rejected as rejection:
        return replace(known, verdict="error", message=f"rejected: {rejection}")


def compare_dimensions(known: LinkResult, setting: Setting) -> LinkResult:
    pairs = equal_dimensions(setting.claim, known.link.statement, setting.seconds)
    notes = (f"the conditions seem to force {a.name} = {b.name}: no other instance was found" for a, b in pairs)
    return replace(known, notes=(*known.notes, *notes))


def _with_conditions(known: LinkResult, claim: Claim) -> LinkResult:
    parts = (*claim.assumptions, known.link.statement)
    return replace(known, conditions=tuple(dict.fromkeys(fact for part in parts for fact in side_conditions(part))))


def _with_proof(known: LinkResult, claim: Claim, certificate: Certificate) -> LinkResult:
    theorem = check_certificate(claim, known.link.statement, certificate)
    return _concluded(replace(known, certificate=certificate, axioms=theorem.axioms, lemmas=theorem.lemmas, goals=()))


def _concluded(known: LinkResult) -> LinkResult:
    if known.certificate is None or known.witness is None:
        return known
    return replace(known, verdict="proved", message="", tried=())


def _with_evidence(known: LinkResult, found: Any) -> LinkResult:
    if found is None:
        return known
    if known.certificate is not None:
        return replace(known, message="internal error: the kernel and the evaluator disagree", disputed=True)
    known = replace(known, message="", tried=(), goals=())
    match found:
        case Settled():
            return replace(known, verdict="proved", notes=found.notes)
        case Counterexample():
            return replace(known, verdict="refuted", counterexample=found)
        case Misuse():
            return replace(known, verdict="error", message=found.message, counterexample=found)
        case Empty():
            return replace(known, verdict="error", message=found.reason)
    raise TypeError(f"not evidence: {found!r}")
