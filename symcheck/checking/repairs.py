"""For a refuted link, the nearest statements that can be proved."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from symcheck.checking import attempts, slips
from symcheck.checking.attempts import Setting
from symcheck.checking.results import LinkResult, Repair
from symcheck.terms.claims import Claim, Link, links
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number

_NUMERAL = frozenset(("num", "neg", "block"))


def repair(known: LinkResult, setting: Setting) -> LinkResult:
    """Adds at most one edited statement and one missing hypothesis; for wrong figures, the digits and the divisor."""
    statement, end = known.link.statement, time.monotonic() + setting.seconds
    if statement.op == "approx" or (statement.op == "eq" and not statement.free and statement.args[1].ops <= _NUMERAL):
        divisors = (Repair("the other divisor gives these figures", other) for other in slips.other_divisors(statement))
        kinds = [_right_figures(known), divisors]
    else:
        assumed = (Repair("add a hypothesis", statement, extra) for extra in slips.hypotheses(statement))
        kinds = [(Repair(*edit) for edit in slips.edits(statement)), assumed]
    found = []
    for share, guesses in zip((0.65, 1), kinds, strict=True):
        deadline = time.monotonic() + share * (end - time.monotonic())
        found.append(
            _first_proved(_worth_trying(guesses, statement, setting.claim), known.link, setting.claim, deadline)
        )
    _outline.cache_clear()
    return replace(known, repairs=tuple(filter(None, found)))


def _right_figures(known: LinkResult) -> Iterator[Repair]:
    statement, example = known.link.statement, known.counterexample
    if example.digits:
        yield Repair("the right digits", statement.with_args((statement.args[0], example.digits)))
    elif statement.op == "eq" and example.sides and example.sides[0].name is statement.args[0]:
        side = example.sides[0]
        yield Repair("the right value", Term("eq" if side.exact else "approx", side.name, side.value))


def _first_proved(guesses: Iterator[Repair], link: Link, claim: Claim, deadline: float) -> Repair | None:
    """Guesses meet the same attempts as claims do. Those that are left get the rest of the time, in turn."""

    def left() -> float:
        return deadline - time.monotonic()

    likely = []
    for guess in guesses:
        if left() <= 0:
            break
        changed = replace(link, statement=guess.statement, citations=())
        extra = links(guess.assumption) if guess.assumption else []
        new = replace(claim, statement=guess.statement, links=(changed,), assumptions=(*claim.assumptions, *extra))
        known = LinkResult(changed, "undecided")
        for attempt in (attempts.calculate, attempts.refute, attempts.exemplify, attempts.prove):
            known = attempt(known, Setting(new, min(left(), 0.1) if guess.statement.free else left(), effort=1))
            if known.verdict != "undecided" or (attempt is attempts.exemplify and not known.witness):
                break
        else:
            likely.append((guess, new, known))
        if known.verdict == "proved":
            return guess
    for guess, new, known in likely:
        for attempt, effort in ((attempts.refute, 2), (attempts.prove, None)):
            if known.verdict == "undecided" and left() > 0:
                known = attempt(known, Setting(new, left() * 0.6, effort))
        if known.verdict == "proved":
            return guess
    return None


def _worth_trying(guesses: Iterator[Repair], statement: Term, claim: Claim) -> Iterator[Repair]:
    """Leaves out repeats, and what would be true for a trivial reason."""
    given = {_outline(link) for assumption in claim.assumptions for link in links(assumption)}
    seen: set[object] = {(_outline(statement), None)}
    for guess in guesses:
        outline, extra = _outline(guess.statement), guess.assumption and _outline(guess.assumption)
        if (outline, extra) not in seen and not is_trivial(guess) and outline not in given and extra not in given:
            seen.add((outline, extra))
            yield guess


def is_trivial(guess: Repair) -> bool:
    """Both sides are the same, or the added hypothesis only restates the claim."""
    core = guess.statement
    while core.op in ("forall", "implies"):
        core = core.args[core.op == "implies"]
    if len(core.args) == 2 and not _difference(*core.args):
        return True
    return guess.assumption is not None and _outline(core) in map(_outline, links(guess.assumption))


def _difference(left: Term, right: Term) -> frozenset[tuple[object, int]]:
    return _sum([(left, 1), (right, -1)])


def _sum(parts: list[tuple[Term, int]]) -> frozenset[tuple[object, int]]:
    counts: dict[object, int] = {}
    while parts:
        term, sign = parts.pop()
        if term.op in ("add", "sub"):
            parts += [(term.args[0], sign), (term.args[1], sign if term.op == "add" else -sign)]
        elif term.op in ("neg", "def"):
            parts.append((term.args[0], -sign if term.op == "neg" else sign))
        elif term.op != "zeros" and term is not number(0):
            counts[_outline(term)] = counts.get(_outline(term), 0) + sign
    return frozenset(item for item in counts.items() if item[1])


@cache
def _outline(term: Term) -> object:
    """Equal for terms that differ only in brackets, the order of sums and scalars, names and idle transposes."""
    op, args = term.op, term.args
    if op == "def":
        return _outline(args[0])
    if op in ("add", "sub", "neg"):
        return _sum([(term, 1)])
    if op == "mul":
        parts = [part for part in slips.factors(term) if part is not number(1)] or [number(1)]
        scalars = sorted(hash(_outline(part)) for part in parts if part.shape == SCALAR)
        word = [_outline(part) for part in parts if part.shape != SCALAR]
        return _outline(parts[0]) if len(parts) == 1 else (op, tuple(scalars), tuple(word))
    if op == "transpose":
        inner = args[0]
        if inner.op == "transpose":
            return _outline(inner.args[0])
        if inner.shape == SCALAR or (inner.op == "var" and not _SYMMETRIC.isdisjoint(inner.data.properties)):
            return _outline(inner)
    if op == "pow" and args[1] in (number(1), number(-1)):
        return _outline(args[0]) if args[1] is number(1) else ("inv", None, _outline(args[0]))
    if op == "is" and term.data == "symmetric":
        return _outline(Term("eq", args[0], args[0].T))
    if op == "is" and term.data in ("nonnegative", "positive"):
        return _outline(Term("ge" if term.data == "nonnegative" else "gt", args[0], number(0)))
    if op == "eq":
        return op, frozenset((_difference(*args), _difference(*args[::-1])))
    if op in ("le", "lt", "ge", "gt"):
        return op[1], _difference(*(args if op[0] == "g" else args[::-1]))
    return term if not args else (op, term.data, *map(_outline, args))


_SYMMETRIC = frozenset(("symmetric", "diagonal", "psd", "pd", "projection"))
