"""The ways to decide one link. Every verdict but an unreadable statement's is given in this file.

An attempt takes what is known of a link and returns what is known afterwards.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from symcheck.checking.meaning.expectations import provisos
from symcheck.checking.meaning.faults import fault_of
from symcheck.checking.meaning.occasions import Occasion, occasions
from symcheck.checking.meaning.ties import held_fixed, tied_optima, two_readings, untied
from symcheck.checking.results import LinkResult
from symcheck.errors import InputError
from symcheck.kernel.certificates import Certificate, OtherStatement, Theorem, check_certificate
from symcheck.kernel.conditions import asserted_conditions
from symcheck.kernel.proofs import Rejected
from symcheck.prover.core.tactic import Ledger
from symcheck.prover.search import Stuck, find_contradiction, find_proof, find_proof_again
from symcheck.refuter.counterexamples import find_counterexample, settle
from symcheck.refuter.examples import Counterexample, Empty, Example, Misuse, Settled
from symcheck.refuter.instances import check_witness, equal_dimensions, find_variation, find_witness, trials
from symcheck.refuter.storing import restored
from symcheck.terms.claims import Claim, Link
from symcheck.terms.logic import TRUE
from symcheck.terms.numbers import is_whole
from symcheck.terms.term import Term

_SIDE_SECONDS = 0.5  # for a question on the side, such as whether the other reading is false
_GLANCE_SECONDS = 0.03
_LENIENT = ("growth", "side")  # kinds of occasion that are no fault merely for want of an instance
_REPLAY_SECONDS = 3.0  # for each search that a replay needs


@dataclass(frozen=True)
class Setting:
    """What an attempt may use. `seconds` are of counted work, and an `effort` makes for a short search."""

    claim: Claim
    seconds: float
    effort: int | None = None
    lemmas: Mapping[str, list[Theorem]] = field(default_factory=dict)
    optima: Mapping[Term, Term] = field(default_factory=dict)  # the values that those lemmas give to optima
    ledger: Ledger | None = None
    definitions: tuple[Term, ...] = ()  # the latest in scope, for a repair to use


def begin(known: LinkResult, setting: Setting) -> LinkResult:
    known = _understood(known, setting.claim)
    return known if known.verdict == "error" else calculate(known, setting)


def calculate(known: LinkResult, setting: Setting) -> LinkResult:
    """Settle a link that has no variables."""
    return _with_evidence(known, settle(setting.claim, known.link.statement, setting.seconds))


def refute(known: LinkResult, setting: Setting) -> LinkResult:
    """Every link meets this before the prover, so it is also the evaluator's cross-check of each proof."""
    claim, statement = setting.claim, known.link.statement
    found = find_counterexample(claim, statement, setting.seconds, setting.effort, setting.optima)
    tied = tied_optima(claim, statement) if isinstance(found, Counterexample) else []
    if tied and _may_hold_untied(claim, statement):
        return _error(known, two_readings(claim, tied[0]))
    if tied and (constant := _constant_optimum(claim, statement)):
        return _error(known, two_readings(claim, constant))
    if isinstance(found, Counterexample) and (idle := _never_defined(claim, statement)):
        return _error(known, _left_idle(idle))
    return _with_evidence(known, found)


def exemplify(known: LinkResult, setting: Setting) -> LinkResult:
    """Show that the link is about something. A witness that is known already stands for the first occasion."""
    claim, statement = setting.claim, known.link.statement
    witness, known = known.witness, known._replace(witness=None)
    is_defined = known.settled and not statement.free  # so it need not be worked out again
    for place, occasion in enumerate(occasions(claim, statement)):
        found = witness if place == 0 and witness else _instance(occasion, TRUE if is_defined else statement, setting)
        if isinstance(found, Misuse):
            return _with_evidence(known, found)
        if found is None and not _is_excused(occasion, statement, setting):
            return known._replace(idle=occasion)
        witness = witness or found
    return _concluded(known._replace(witness=witness, idle=None))


def contradict(known: LinkResult, setting: Setting) -> LinkResult:
    """Show why there is no witness."""
    claim, seconds = setting.claim, setting.seconds
    if find_contradiction(claim, seconds):
        return _error(known, "the declarations and assumptions contradict each other")
    if (idle := known.idle) is None:
        return known
    if idle.kind in ("range", "guard") and find_contradiction(idle.within(claim), seconds):
        return _error(known, f"this is about nothing: the hypotheses leave no instance in which {idle}")
    if (idle.conditions or idle.kind == "steps") and find_contradiction(idle.within(claim, defined=True), seconds):
        return _error(known, _left_idle(idle))
    return known


def doubt_ties(known: LinkResult, setting: Setting) -> LinkResult:
    """The objective of a tied optimum seems constant, and the link is not proved without the tie."""
    assert known.idle
    return _error(known, two_readings(setting.claim, known.idle.subject))


def prove(known: LinkResult, setting: Setting) -> LinkResult:
    try:
        found = find_proof(setting.claim, known.link, setting.lemmas, setting.seconds, setting.effort, setting.ledger)
    except InputError as error:
        return _error(known, error.message)
    if isinstance(found, Stuck):
        return known._replace(goals=tuple(found.goals), tried=tuple(dict.fromkeys((*known.tried, *found.tried))))
    try:
        return _with_proof(known, setting.claim, found)
    except Rejected as rejection:
        return known._replace(message=f"internal error: the kernel rejected the proof that was found ({rejection})")


def replay(known: LinkResult, setting: Setting, certificate: Certificate | None, stored: Any) -> LinkResult:
    """Check a stored proof and witness. Other instances, such as irrational ones, are sought again."""
    claim, statement = setting.claim, known.link.statement
    searching = replace(setting, seconds=min(setting.seconds, _REPLAY_SECONDS))
    known = begin(known, setting) if certificate is None else _understood(known, claim)
    if certificate is not None and known.verdict == "undecided":
        if stored is not None and restored(stored, claim.symbols) is None:
            return _error(known, "rejected: the stored instance is damaged")
        try:
            known = _with_proof(known, claim, certificate)
        except Rejected as rejection:
            return _decided_afresh(known, searching, certificate, rejection)
        if stored is not None and check_witness(claim, statement, stored):
            known = known._replace(witness=Example((), stored=stored))
    return _exemplified(known, searching)


def compare_dimensions(known: LinkResult, setting: Setting) -> LinkResult:
    pairs = equal_dimensions(setting.claim, known.link.statement, setting.seconds)
    notes = (f"the conditions seem to force {a.name} = {b.name}: no other instance was found" for a, b in pairs)
    return known._replace(notes=(*known.notes, *notes))


def _understood(known: LinkResult, claim: Claim) -> LinkResult:
    """With all that it takes for granted, or as an error."""
    statement = known.link.statement
    if fault := fault_of(claim, statement):
        return _error(known, fault)
    parts = (*claim.assumptions, statement)
    conditions = [fact for part in parts for fact in (*asserted_conditions(part), *provisos(part))]
    notes = tuple(dict.fromkeys(held_fixed(claim, statement)))
    return known._replace(conditions=tuple(dict.fromkeys(conditions)), notes=notes)


def _exemplified(known: LinkResult, setting: Setting) -> LinkResult:
    known = exemplify(known, setting) if known.verdict == "undecided" else known
    return contradict(known, setting) if known.verdict == "undecided" else known


def _decided_afresh(known: LinkResult, setting: Setting, certificate: Certificate, rejection: Rejected) -> LinkResult:
    """Release 0.1.0 let a proof assume more side conditions behind `or` and `and`, and for exponents such as `n^2`."""
    claim = setting.claim
    nodes = [node for term in (known.link.statement, *claim.assumptions) for node in term.walk()]
    has_guard = any(node.op in ("or", "and") for node in nodes)
    has_power = any(node.op == "pow" and node.args[1].size is None and is_whole(node.args[1]) for node in nodes)
    if not isinstance(rejection, OtherStatement) or not (has_guard or has_power):
        return _error(known, f"rejected: {rejection}")
    reason = "the stored proof takes more for granted than the statement's side conditions"
    if (known := refute(known, replace(setting, effort=2))).verdict != "undecided":
        return known._replace(message=f"rejected: {known.message or reason}")
    if isinstance(found := find_proof_again(claim, known.link, certificate, setting.seconds), Stuck):
        return _error(known, f"rejected: {reason}")
    known = known._replace(notes=(*known.notes, f"{reason}, so it was proved again"))
    return _exemplified(_with_proof(known, claim, found), setting)


def _instance(occasion: Occasion, statement: Term, setting: Setting) -> Example | None:
    claim, seconds = occasion.within(setting.claim), setting.seconds
    if occasion.kind in _LENIENT:  # it only spares the search for a contradiction
        claim, statement, seconds = occasion.within(setting.claim, defined=True), TRUE, _GLANCE_SECONDS
    if occasion.kind == "variation":
        return find_variation(claim, occasion.subject, seconds)
    also = frozenset(occasion.reach.symbols).union(*(guard.free for guard in occasion.reach.guards))
    return find_witness(claim, statement, seconds, also)


def _is_excused(occasion: Occasion, statement: Term, setting: Setting) -> bool:
    claim, seconds = setting.claim, setting.seconds
    if occasion.kind == "variation":
        return _is_proved(untied(claim, statement), 2 * seconds)
    if occasion.kind in _LENIENT and not _seems_excluded(occasion, claim):
        return True
    return occasion.kind in ("branch", *_LENIENT) and find_contradiction(occasion.within(claim), seconds)


def _seems_excluded(occasion: Occasion, claim: Claim) -> bool:
    """By its side conditions. Those on integers alone have so few cases that a search for one tells."""
    on_integers = tuple(fact for fact in occasion.conditions if all(symbol.is_integer for symbol in fact.free))
    if occasion.kind == "growth" and on_integers:
        plain = Setting(claim, _GLANCE_SECONDS)
        with_them, without = (_instance(occasion._replace(conditions=some), TRUE, plain) for some in (on_integers, ()))
        if without and not with_them:
            return True
    return find_contradiction(occasion.within(claim, defined=True), _SIDE_SECONDS)


def _never_defined(claim: Claim, statement: Term) -> Occasion | None:
    """A range or guard under which the statement has no meaning. A counterexample would only be one that avoids it."""
    for occasion in occasions(claim, statement):
        if occasion.kind in ("range", "guard") and occasion.conditions:
            defined = occasion.within(claim, defined=True)
            if not find_witness(defined, TRUE, _GLANCE_SECONDS) and find_contradiction(defined, _SIDE_SECONDS):
                return occasion
    return None


def _left_idle(idle: Occasion) -> str:
    cause = "keep a size below a constant" if idle.kind == "growth" else "contradict a hypothesis or each other"
    return f"the side conditions {cause}: they leave no instance in which {idle}"


def _may_hold_untied(claim: Claim, statement: Term) -> bool:
    """Not if it is false there too, or seems to have no meaning there."""
    other = untied(claim, statement)
    if find_counterexample(other, other.statement, _SIDE_SECONDS, effort=2):
        return False
    return bool(list(trials(other, other.statement, 1, _SIDE_SECONDS))) or _is_proved(other, _SIDE_SECONDS)


def _constant_optimum(claim: Claim, statement: Term) -> Term | None:
    """A tied one whose objective seems to have one value wherever the ties hold."""
    tied = (occasion for occasion in occasions(claim, statement) if occasion.kind == "variation")
    return next((each.subject for each in tied if not _instance(each, statement, Setting(claim, _SIDE_SECONDS))), None)


def _is_proved(claim: Claim, seconds: float) -> bool:
    found = find_proof(claim, Link(claim.statement, claim.place), {}, seconds)
    return isinstance(found, Certificate) and bool(check_certificate(claim, claim.statement, found))


def _error(known: LinkResult, message: str) -> LinkResult:
    return known._replace(verdict="error", message=message, certificate=None, tried=(), goals=())


def _with_proof(known: LinkResult, claim: Claim, certificate: Certificate) -> LinkResult:
    theorem = check_certificate(claim, known.link.statement, certificate)
    return _concluded(known._replace(certificate=certificate, axioms=theorem.axioms, lemmas=theorem.lemmas, goals=()))


def _concluded(known: LinkResult) -> LinkResult:
    if known.witness is None or not (known.certificate or known.settled):
        return known
    return known._replace(verdict="proved", message="", tried=())


def _with_evidence(known: LinkResult, found: Any) -> LinkResult:
    if found is None:
        return known
    if known.certificate is not None:
        return known._replace(message="internal error: the kernel and the evaluator disagree", disputed=True)
    known = known._replace(message="", tried=(), goals=())
    match found:
        case Settled():
            return _concluded(known._replace(settled=True, notes=(*known.notes, *found.notes)))
        case Counterexample():
            return known._replace(verdict="refuted", counterexample=found)
        case Misuse():
            return known._replace(verdict="error", message=found.message, counterexample=found)
        case Empty():
            return _error(known, f"this is about nothing: {found.reason}")
    raise TypeError(f"not evidence: {found!r}")
