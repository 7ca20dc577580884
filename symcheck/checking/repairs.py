"""For a refuted link, the nearest statements that can be proved."""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Literal

from symcheck.checking import attempts
from symcheck.checking.agreement import alone
from symcheck.checking.attempts import Setting
from symcheck.checking.edits import RENAME, THROUGHOUT, edits, other_divisors
from symcheck.checking.omissions import hypotheses
from symcheck.checking.outlines import cancelling, conclusion, is_trivial, outline, signed_terms
from symcheck.checking.results import LinkResult, Repair, Verdict
from symcheck.checking.slips import transposed, variables
from symcheck.evaluate.limits import BRISK, NoValue, Undefined, work_limit
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import link_truth
from symcheck.refuter.counterexamples import find_counterexample
from symcheck.refuter.examples import Counterexample
from symcheck.refuter.instances import trials
from symcheck.refuter.storing import restored
from symcheck.refuter.streams import InstanceStream, whole_question
from symcheck.terms.arithmetic import factors_of
from symcheck.terms.claims import Claim, links
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number
from symcheck.work import allowance, is_used_up, meter, seconds_left

_NUMERAL = frozenset(("num", "neg", "block"))
_SIZES = ("rank", "abs", "sqrt", "sqrtm", "exp", "norm", "norm2", "norm1", "norm_inf", "nuclear", "singval")
_DRAWS = 6
_GUESS_UNITS = 100
_GLANCE = 0.03  # of the work, for a first look at one guess
_MOST_OTHER_NAMES = 8
# In points of surprise: how much less likely a second edit may be, and one that stands in for an unproved edit.
_AS_LIKELY, _NEXT_BEST = 0.5, 2.5
_COMMON = 2  # a slip that is half as likely as this gets half the work for its proof


def repair(known: LinkResult, setting: Setting) -> LinkResult:
    """Adds the likeliest edits and a missing hypothesis; for wrong figures, the right digits and the other divisor."""
    statement, mender = known.link.statement, _Mender(known, setting)
    with allowance(setting.seconds):
        if _is_about_figures(statement):
            divisors = (Repair("the other divisor gives these figures", other) for other in other_divisors(statement))
            found = [*mender.first_proved(_right_figures(known)), *mender.first_proved(divisors)]
        else:
            with allowance(0.8 * setting.seconds):
                found = mender.likeliest_edits()
            with allowance((0.1 if found else 0.3) * setting.seconds):
                found += mender.first_proved(mender.sufficient_hypotheses(only_mild=bool(found)))
    return known._replace(repairs=tuple(found))


def _is_about_figures(statement: Term) -> bool:
    return statement.op == "approx" or (
        statement.op == "eq" and not statement.free and statement.args[1].ops <= _NUMERAL
    )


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
        self.statement = known.link.statement
        self.other_names = _other_names(self.statement, setting)
        whole = whole_question(self.claim, self.statement, points=2)
        self.stream = InstanceStream(whole, also={symbol for name in self.other_names for symbol in name.free})
        self._given = {outline(link) for assumption in self.claim.assumptions for link in links(assumption)}
        self._seen: set[object] = {(outline(self.statement), None)}

    def likeliest_edits(self) -> list[Repair]:
        found: list[Repair] = []
        most_surprise = float("inf")
        for surprise, guess in edits(self.statement, self.claim, self.other_names):
            if surprise > most_surprise or len(found) == 2 or is_used_up():
                break
            if found and not _is_alternative(guess, found[0]):
                continue
            if self._is_worth_trying(guess) and self._mends(guess):
                share = 0.1 if found else 0.6 / 2 ** max(surprise - _COMMON, 0)
                verdict = self._verdict(guess, max(share * seconds_left(), self.glance))
                if verdict == "proved":
                    found.append(guess)
                    most_surprise = min(most_surprise, surprise + _AS_LIKELY)
                elif verdict == "undecided":
                    most_surprise = min(most_surprise, surprise + _NEXT_BEST)
        return found

    def sufficient_hypotheses(self, only_mild: bool) -> Iterator[Repair]:
        """Not one that makes the sides of an inequality equal."""
        stream = InstanceStream(whole_question(self.claim, self.statement))
        for extra in hypotheses(Term("and", self.statement, *stream.question.assumptions), only_mild):
            guess = Repair("add a hypothesis", self.statement, extra)
            if is_used_up():
                return
            if self._is_worth_trying(guess) and self._survives_trials(guess, self.statement):
                core, around = conclusion(self.statement)
                if core.op not in ORDERS or not self._survives_trials(guess, around(Term("eq", *core.args)), 8):
                    yield guess

    def _survives_trials(self, guess: Repair, statement: Term, count: int = 3) -> bool:
        found = list(trials(self._mended(guess), statement, count, self.glance))
        return bool(found) and False not in found

    def first_proved(self, guesses: Iterable[Repair]) -> list[Repair]:
        proved = (guess for guess in guesses if self._verdict(guess, 0.6 * seconds_left()) == "proved")
        return list(islice(proved, 1))

    def _is_worth_trying(self, guess: Repair) -> bool:
        meter.spent += _GUESS_UNITS
        key = outline(guess.statement), guess.assumption and outline(guess.assumption)
        is_new = key not in self._seen and self._given.isdisjoint(key)
        self._seen.add(key)
        return is_new and not is_trivial(guess)

    def _verdict(self, guess: Repair, seconds: float) -> Verdict:
        """By the same attempts as a claim: short ones first, as a search for a proof is dear when there is none."""
        claim = self._mended(guess)
        known = attempts.begin(LinkResult(claim.links[0], "undecided"), Setting(claim, seconds))
        for effort, refuting, proving in ((1, self.glance, self.glance), (2, 2 * self.glance, seconds)):
            if known.verdict == "undecided" and not known.settled and not known.certificate:
                if find_counterexample(claim, guess.statement, refuting, effort):
                    return "refuted"
                known = attempts.prove(known, Setting(claim, proving))
        if known.certificate or known.settled:
            known = attempts.exemplify(known, Setting(claim, 3 * self.glance))
        return known.verdict

    def _mended(self, guess: Repair) -> Claim:
        claim = alone(self.claim, self.known.link._replace(statement=guess.statement, citations=()))
        return claim._replace(assumptions=(*claim.assumptions, *(links(guess.assumption) if guess.assumption else ())))

    def _mends(self, guess: Repair) -> bool:
        """It fails on no sample, and is defined on one where the link fails: it does not just dodge the bad cases."""
        before, after = self.statement, guess.statement
        if not after.free <= set(self.stream.question.symbols) or ("at" in after.ops) != ("at" in before.ops):
            return False
        is_renamed = guess.change.startswith(RENAME) and after.op == "eq" and after.args[0] is before.args[0]
        if not is_renamed and any(not symbol.is_integer for symbol in before.free - after.free):
            return False
        truths = self._truths(after)
        failing = [truth for truth, (_, failed) in zip(truths, self._samples, strict=False) if failed]
        if False in truths or (failing and set(failing) == {"undefined"}):
            return False
        return cancelling(after) <= cancelling(before) and not self._is_obvious(after)

    def _is_obvious(self, statement: Term) -> bool:
        """An inequality whose sides are always equal, or in which each term has the right sign by itself."""
        core, around = conclusion(statement)
        if core.op == "or":
            return any(self._is_obvious(around(side)) for side in core.args)
        if core.op in ORDERS:
            if self._holds_always(around(Term("eq", *core.args))):
                return True
            larger, smaller = core.args if core.op in ("gt", "ge") else core.args[::-1]
            terms = signed_terms(larger - smaller)
        else:
            terms = signed_terms(core.args[0]) if core.op == "is" and core.property_name in ("psd", "pd") else []
        parts = [term if sign > 0 else -term for term, sign in terms]
        if len(parts) == 1 and parts[0].op == "div":
            parts = list(parts[0].args)
        if len(parts) == 1:
            return _is_never_negative(parts[0]) and parts[0] not in self.statement.walk()
        signs = [Term("ge", x, number(0)) if x.shape == SCALAR else Term("is", x, data="psd") for x in parts]
        return bool(signs) and all(self._holds_always(around(sign)) for sign in signs)

    def _holds_always(self, statement: Term) -> bool:
        with work_limit(self.glance, BRISK):
            return False not in self._truths(statement) and not is_used_up()

    def _truths(self, statement: Term) -> list[bool | None | Literal["undefined"]]:
        """On the samples, up to the first that is False. Their scopes remember the parts that an edit leaves alone."""
        found: list[bool | None | Literal["undefined"]] = []
        samples = self._samples  # drawn on an allowance of their own
        with work_limit(self.glance, BRISK):
            for scope, _ in samples:
                faults = scope.run.faults
                try:
                    found.append(link_truth(scope, statement, hasty=True))
                except (NoValue, RecursionError) as error:
                    found.append("undefined" if isinstance(error, Undefined) else None)
                if scope.run.faults != faults:
                    scope.retract(faults)
                    found[-1] = False
                if found[-1] is False:
                    break
        return found

    @cached_property
    def _samples(self) -> list[tuple[Scope, bool]]:
        """Instances of the link, each with whether the link fails on it. Those tell the most, so they come first."""
        example, question = self.known.counterexample, self.stream.question
        with work_limit(3 * self.glance, BRISK):
            stored = restored(example and example.stored, self.stream.whole.symbols)
            drawn = [draw.instance for draw in islice(self.stream.varied(), _DRAWS) if draw]
            tried = [trial for instance in drawn if (trial := question.trial(instance, hasty=True))]
        samples = [(trial.scope, trial.holds is False) for trial in tried]
        samples += [(Scope.on(stored, None, question.proposer), True)] if stored else []
        return sorted(samples, key=lambda sample: not sample[1])


def _is_never_negative(term: Term) -> bool:
    """By its form: a size, a square, or a matrix times its transpose."""
    if term.op == "mul" and term.args[0] is term.args[1]:
        return True
    if term.op == "mul" and len(factors_of(term)) % 2 == 0:
        return term.shape != SCALAR and outline(term) == outline(transposed(term))
    return term.op in _SIZES or (term.op == "pow" and term.args[1] is number(2))


def _other_names(statement: Term, setting: Setting) -> list[Term]:
    """The latest names in scope that the statement does not use, but that fit in the place of one that it does."""
    parts, claim = set(statement.walk()), setting.claim
    shapes = {part.shape for part in parts if part.op in ("var", "def", "member")}
    declared = variables(claim.symbols)
    defined = [name for name in setting.definitions if name.free <= set(claim.symbols)]
    fitting = [name for name in (*declared, *defined) if name.shape in shapes and name not in parts]
    return fitting[::-1][:_MOST_OTHER_NAMES]


def _is_alternative(second: Repair, first: Repair) -> bool:
    """Another bound, or an equation about something else. Other second edits mostly say the same again."""
    core, earlier = conclusion(second.statement)[0], conclusion(first.statement)[0]
    is_new_equation = core.op == "eq" and set(core.args).isdisjoint(earlier.args)
    return (is_new_equation or core.op in ORDERS) and not second.change.endswith(THROUGHOUT)
