"""For a refuted link, the nearest statements that can be proved."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import islice

from symcheck.checking import attempts, slips
from symcheck.checking.attempts import Setting
from symcheck.checking.omissions import hypotheses
from symcheck.checking.outlines import is_trivial, outline
from symcheck.checking.results import LinkResult, Repair
from symcheck.evaluate.limits import BRISK, work_limit
from symcheck.evaluate.scopes import Instance
from symcheck.refuter.examples import Counterexample
from symcheck.refuter.instances import trials
from symcheck.refuter.storing import restored
from symcheck.refuter.streams import InstanceStream, whole_question
from symcheck.terms.claims import Claim, links
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import ORDERS
from symcheck.terms.term import Term
from symcheck.work import allowance, is_used_up, meter, seconds_left

_NUMERAL = frozenset(("num", "neg", "block"))
_DRAWS = 5
_GUESS_UNITS = 200
_GLANCE = 0.1  # of the work, for a first look at one guess


def repair(known: LinkResult, setting: Setting) -> LinkResult:
    """Adds at most one edited statement and one missing hypothesis; for wrong figures, the digits and the divisor."""
    with allowance(setting.seconds):
        return replace(known, repairs=tuple(filter(None, _repairs(known, setting))))


def _repairs(known: LinkResult, setting: Setting) -> list[Repair | None]:
    statement, mender = known.link.statement, _Mender(known, setting)
    if statement.op == "approx" or (statement.op == "eq" and not statement.free and statement.args[1].ops <= _NUMERAL):
        divisors = (Repair("the other divisor gives these figures", other) for other in slips.other_divisors(statement))
        found = [mender.first_proved(guesses, lambda guess: True, 1) for guesses in (_right_figures(known), divisors)]
    else:
        edited = (Repair(*edit) for edit in slips.edits(statement))
        whole = Term("and", statement, *mender.stream.question.assumptions)
        assumed = (Repair("add a hypothesis", statement, extra) for extra in hypotheses(whole))
        found = [mender.first_proved(edited, mender.mends, 0.65)]
        found.append(mender.first_proved(assumed, mender.suffices, 0.25 if found[0] else 1))
    return found


def _right_figures(known: LinkResult) -> Iterator[Repair]:
    statement, example = known.link.statement, known.counterexample
    assert isinstance(example, Counterexample)
    if example.digits:
        yield Repair("the right digits", statement.with_args((statement.args[0], example.digits)))
    elif statement.op == "eq" and example.sides and (side := example.sides[0]).name is statement.args[0]:
        yield Repair("the right value", Term("eq" if side.exact else "approx", side.name, _in_decimals(side.value)))


def _in_decimals(term: Term) -> Term:
    value = constant(term)
    if value is None or term.op not in ("div", "neg") or 10**12 % value.denominator or abs(value) > 10**12:
        return term
    digits = Term("num", data=f"{Decimal(abs(value.numerator)) / value.denominator:f}")
    return digits if value > 0 else -digits


class _Mender:
    def __init__(self, known: LinkResult, setting: Setting) -> None:
        self.known, self.claim, self.glance = known, setting.claim, _GLANCE * setting.seconds
        self.stream = InstanceStream(whole_question(self.claim, known.link.statement, points=2))

    def first_proved(self, guesses: Iterator[Repair], passes: Callable[[Repair], bool], share: float) -> Repair | None:
        """Few false guesses pass, so each one that does may take most of the work that is left."""
        with allowance(share * seconds_left()):
            for guess in self._worth_trying(guesses):
                if is_used_up():
                    break
                if passes(guess) and self._is_proved(guess, 0.6 * seconds_left()):
                    return guess
        return None

    def _is_proved(self, guess: Repair, seconds: float) -> bool:
        """By the same attempts as a claim."""
        claim = self._mended(guess)
        known = attempts.begin(LinkResult(claim.links[0], "undecided"), Setting(claim, seconds))
        if (
            known.verdict == "undecided"
            and not known.settled
            and False not in trials(claim, guess.statement, 15, self.glance)
        ):
            known = attempts.prove(known, Setting(claim, seconds))
        if known.certificate or known.settled:
            known = attempts.exemplify(known, Setting(claim, self.glance))
        return known.verdict == "proved"

    def _mended(self, guess: Repair) -> Claim:
        link = replace(self.known.link, statement=guess.statement, citations=())
        assumptions = (*self.claim.assumptions, *(links(guess.assumption) if guess.assumption else ()))
        return replace(self.claim, statement=guess.statement, links=(link,), assumptions=assumptions)

    def mends(self, guess: Repair) -> bool:
        """It fails on no sample, and is defined on one where the link fails: it does not just dodge the bad cases."""
        statement = guess.statement
        before, after = self.known.link.statement.free, statement.free
        if after - before or ("at" in statement.ops) != ("at" in self.known.link.statement.ops):
            return False
        if any(not symbol.is_integer for symbol in before - after):
            return False
        # An inequality whose sides are always equal is a copy of one side in disguise.
        return self._fits_samples(statement) and not (
            statement.op in ORDERS and self._fits_samples(Term("eq", *statement.args))
        )

    def _fits_samples(self, statement: Term) -> bool:
        question, helps = replace(self.stream.question, statement=statement), False
        with work_limit(self.glance, BRISK):
            for instance, failed in self.samples:
                if trial := question.trial(instance, hasty=True):
                    if trial.holds is False or trial.misuses:
                        return False
                    helps |= failed
        return helps or not any(failed for _, failed in self.samples)

    def suffices(self, guess: Repair) -> bool:
        found = list(trials(self._mended(guess), guess.statement, 3, self.glance))
        return bool(found) and False not in found

    @cached_property
    def samples(self) -> list[tuple[Instance, bool]]:
        """Instances of the link, each with whether the link fails on it."""
        with work_limit(2 * self.glance, BRISK):
            example = self.known.counterexample
            first = restored(example and example.stored, self.stream.whole.symbols)
            others = [draw.instance for draw in islice(self.stream.varied(), _DRAWS) if draw]
            tried = [(instance, self.stream.question.trial(instance, hasty=True)) for instance in others]
        drawn = [(instance, trial.holds is False) for instance, trial in tried if trial]
        return [(first, True), *drawn] if first else drawn

    def _worth_trying(self, guesses: Iterator[Repair]) -> Iterator[Repair]:
        given = {outline(link) for assumption in self.claim.assumptions for link in links(assumption)}
        seen: set[object] = {(outline(self.known.link.statement), None)}
        for guess in guesses:
            meter.spent += _GUESS_UNITS
            key = outline(guess.statement), guess.assumption and outline(guess.assumption)
            if key not in seen and given.isdisjoint(key) and not is_trivial(guess):
                seen.add(key)
                yield guess
