"""The proofs and counterexamples behind the referee's verdicts. They come from the same attempts as any claim's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symcheck.checking import attempts
from symcheck.checking.attempts import Setting
from symcheck.checking.cache import remembered
from symcheck.checking.results import LinkResult
from symcheck.referee.reducing import unfolded
from symcheck.terms.claims import Claim, Link, Place
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number
from symcheck.work import repeated, seconds_left

_NOWHERE = Place("", 0)
# Shares of the time limit. Nearly every step that can be proved at all takes far less.
_QUICK, _THOROUGH, _INSTANCE = 0.02, 0.04, 0.03


def claim_of(statement: Term, assumptions: Sequence[Term], place: Place = _NOWHERE) -> Claim:
    free = statement.free.union(*(assumption.free for assumption in assumptions))
    symbols = tuple(sorted(free, key=lambda symbol: (len(symbol.needs), symbol)))
    return Claim(f"line {place.line}", statement, (Link(statement, place),), symbols, tuple(assumptions), place)


def proof(statement: Term, assumptions: tuple[Term, ...], seconds: float, is_quick: bool = False) -> LinkResult | None:
    question = statement, assumptions, seconds, is_quick
    room = min(seconds_left(), (_QUICK + _THOROUGH + _INSTANCE) * seconds)
    return repeated((question, room), partial(remembered, _proof, *question))


def refutation(statement: Term, assumptions: Sequence[Term], seconds: float) -> LinkResult | None:
    return remembered(_refutation, statement, tuple(assumptions), seconds)


def _proof(statement: Term, assumptions: tuple[Term, ...], seconds: float, is_quick: bool) -> LinkResult | None:
    claim = claim_of(*unfolded(statement, assumptions))
    known = attempts.begin(LinkResult(claim.links[0], "undecided"), Setting(claim, _QUICK * seconds))
    if known.verdict == "undecided" and not known.settled:
        setting = Setting(claim, _QUICK * seconds, 1) if is_quick else Setting(claim, _THOROUGH * seconds)
        known = attempts.prove(known, setting)
    if known.verdict == "undecided" and (known.certificate or known.settled):
        known = attempts.exemplify(known, Setting(claim, _INSTANCE * seconds))
    return known if known.verdict == "proved" else None


def _refutation(statement: Term, assumptions: Sequence[Term], seconds: float) -> LinkResult | None:
    claim = claim_of(statement, assumptions)
    setting = Setting(claim, 2 * _THOROUGH * seconds)
    known = attempts.begin(LinkResult(claim.links[0], "undecided"), setting)
    if known.verdict == "undecided" and not known.settled:
        known = attempts.refute(known, replace(setting, effort=2))
    return known if known.verdict == "refuted" else None


def domain(terms: Sequence[Term]) -> list[Term]:
    """What a page takes for granted when it splits a root or a logarithm: the numbers under it are positive."""
    parts = [part for term in terms for part in term.walk()]
    under = [p.args[0] for p in parts if p.op in ("log", "sqrt") or (p.op == "pow" and p.args[1].size is None)]
    factors = dict.fromkeys(factor for part in under for factor in _factors(part))
    return [Term("gt", factor, number(0)) for factor in factors if all(s.kind != "integer" for s in factor.free)]


def _factors(term: Term) -> list[Term]:
    if term.op == "var":
        return [term] if term.shape == SCALAR and not term.symbol.is_integer else []
    inner = term.args[:1] if term.op in ("pow", "det", "sqrt") else term.args if term.op in ("mul", "div") else ()
    own = [term] if term.op == "det" and term.args[0].op == "var" else []
    return own + [factor for part in inner for factor in _factors(part)]
