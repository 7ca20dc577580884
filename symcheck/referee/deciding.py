"""The proofs and counterexamples behind the referee's verdicts. They come from the same attempts as any claim's."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from symcheck.checking import attempts
from symcheck.checking.attempts import Setting
from symcheck.checking.results import LinkResult
from symcheck.referee.reducing import unfolded
from symcheck.terms.claims import Claim, Link, Place
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, var

_NOWHERE = Place("", 0)
# Shares of the time limit. Nearly every step that can be proved at all takes far less.
_QUICK, _THOROUGH, _INSTANCE = 0.02, 0.04, 0.03


def claim_of(statement: Term, assumptions: Sequence[Term], place: Place = _NOWHERE) -> Claim:
    free = statement.free.union(*(assumption.free for assumption in assumptions))
    symbols = tuple(sorted(free, key=lambda symbol: (len(symbol.needs), symbol)))
    return Claim(f"line {place.line}", statement, (Link(statement, place),), symbols, tuple(assumptions), place)


@lru_cache(maxsize=256)
def proof(statement: Term, assumptions: tuple[Term, ...], seconds: float) -> LinkResult | None:
    claim = claim_of(*unfolded(statement, assumptions))
    known = attempts.begin(LinkResult(claim.links[0], "undecided"), Setting(claim, _QUICK * seconds))
    for share, effort in ((_QUICK, 1), (_THOROUGH, None)):
        if known.verdict == "undecided" and not known.certificate and not known.settled:
            known = attempts.prove(known, Setting(claim, share * seconds, effort))
    if known.verdict == "undecided" and (known.certificate or known.settled):
        known = attempts.exemplify(known, Setting(claim, _INSTANCE * seconds))
    return known if known.verdict == "proved" else None


def refutation(statement: Term, assumptions: Sequence[Term], seconds: float) -> LinkResult | None:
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
    numbers = {symbol for part in under for symbol in _factors(part)}
    return [Term("is", var(symbol), data="positive") for symbol in sorted(numbers)]


def _factors(term: Term) -> list[Symbol]:
    if term.op == "var":
        return [term.symbol] if term.shape == SCALAR and not term.symbol.is_integer else []
    inner = term.args[:1] if term.op in ("pow", "det") else term.args if term.op in ("mul", "div") else ()
    return [symbol for part in inner for symbol in _factors(part)]
