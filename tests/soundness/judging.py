"""Holds the product's result for one claim against the naive interpreter."""

from contextlib import suppress
from random import Random
from typing import NamedTuple

from tests.soundness.demands import demanded_error, has_plain_conditions, omits_finiteness
from tests.soundness.naive import instances
from tests.soundness.naive.instances import FALSE, TRUE, UNDEFINED, UNKNOWN, Reading
from tests.soundness.naive.interpreter import CHANCES, OUTCOME
from tests.soundness.naive.matrices import Meaningless
from tests.soundness.naive.scalars import Unknown
from tests.soundness.naive.scopes import conjuncts

DRAWS = 30  # in search of a counterexample to what is proved
PATIENCE = 1500  # draws before it is believed that no instance of some kind exists
LARGE = 5  # The grammar has no constant that could bound a size at this or above.


class Judgement(NamedTuple):
    is_judged: bool  # False if the interpreter does not know
    fault: str = ""
    detail: str = ""


def judge(claim, result):
    """`result` is a claim of the product's JSON report."""
    for step in (result, *result.get("steps", ())):
        if "internal error" in step["message"]:
            return Judgement(True, "internal error", step["message"])
    verdict = result["verdict"]
    if claim is None or verdict not in ("proved", "refuted"):
        return Judgement(False)
    trial = _Trial(claim)
    try:
        if cause := demanded_error(claim):
            raise Meaningless(cause)
        judgement = trial.of_proof(result) if verdict == "proved" else trial.of_counterexample(result)
        if not judgement.fault and (lack := trial.lack(verdict)):
            return Judgement(True, f"{verdict}, but {lack}")
    except Meaningless as cause:
        return Judgement(True, f"{verdict}, but {cause}")
    return judgement


class _Trial:
    def __init__(self, claim):
        self.claim, self.random = claim, Random(0)
        self.assumptions = [Reading(claim, assumption) for assumption in claim.assumptions]
        whole = Reading(claim, claim.statement)
        self.links = [Reading(claim, link) for link in conjuncts(claim.statement)]
        # A printed eigenvector has one sign throughout.
        self.links = [whole] if whole.is_printed and len(whole.signs) > 1 else self.links
        self.dimensions = [symbol for symbol, kind in claim.declared.items() if kind.label == "dimension"]
        self.is_sure = True
        self.reached, self.busy, self.busy_if_defined = set(), set(), set()
        self.sizes, self.sizes_if_defined = set(), set()

    def try_one(self, is_wide):
        """An instance that meets the assumptions, and the truth of each link there."""
        at = instances.draw(self.claim, self.random, is_wide)
        if at is None:
            return None, []
        for assumption in self.assumptions:
            if (truth := assumption.truth(at)) != TRUE:
                self.is_sure &= truth != UNKNOWN
                return None, []
        busy = set()
        truths = [link.truth(at, self.reached, busy) for link in self.links]
        size = at[self.dimensions[0]] if len(self.dimensions) == 1 else 0
        self.is_sure &= UNKNOWN not in truths
        self.busy |= busy
        self.sizes.add(size)
        if UNDEFINED not in truths:
            self.busy_if_defined |= busy
            self.sizes_if_defined.add(size)
        return at, truths

    def of_proof(self, result):
        is_judged = False
        for _ in range(DRAWS if self.claim.declared else 1):
            at, truths = self.try_one(is_wide=False)
            if FALSE in truths:
                return Judgement(True, "proved, but false", _shown(at))
            is_judged |= TRUE in truths
        if omits_finiteness(self.claim, result["conditions"]):
            return Judgement(True, "proved, but the conditions do not say that an expectation is finite")
        return Judgement(is_judged)

    def of_counterexample(self, result):
        steps, judgements = result["steps"], []
        for position, step in enumerate(steps):
            if step["verdict"] == "refuted" and step["counterexample"]:
                links = [self.links[position]] if len(steps) == len(self.links) else self.links
                with suppress(Unknown):
                    judgements.append(self.of_instance(instances.reported(self.claim, step["counterexample"]), links))
        return max(judgements, default=Judgement(False))

    def of_instance(self, at, links):
        assumed = {assumption.truth(at) for assumption in self.assumptions}
        truths = {link.truth(at) for link in links}
        if assumed & {FALSE, UNDEFINED} or truths == {UNDEFINED} or not instances.has_declared_types(self.claim, at):
            return Judgement(True, "refuted, but outside the conditions", _shown(at))
        if truths <= {TRUE, UNDEFINED}:
            return Judgement(True, "refuted, but true there", _shown(at))
        return Judgement(FALSE in truths)

    def lack(self, verdict):
        """What the claim lacks to be about something. Sampling can tell only where the conditions are plain."""
        if not has_plain_conditions(self.claim):
            return None
        for draws in range(PATIENCE if self.claim.declared else 1):
            has_seen_enough = draws > DRAWS or not 0 < max(self.sizes, default=0) < LARGE
            if not self.is_sure or (has_seen_enough and not self.missing(verdict)):
                return None
            self.try_one(is_wide=True)
        return self.missing(verdict) if self.is_sure else None

    def missing(self, verdict):
        if not self.sizes_if_defined:
            return "no instance meets the conditions"
        if self.busy - self.busy_if_defined:
            return "the side conditions leave a range or premise idle"
        if verdict == "proved" and self.reached - self.busy:
            return "a range or premise is idle"
        if max(self.sizes_if_defined) < LARGE <= max(self.sizes):
            return "the side conditions bound a size"
        return None


def _shown(at):
    shown = {symbol: value for symbol, value in at.items() if symbol not in (CHANCES, OUTCOME)}
    return " ".join(", ".join(f"{symbol} = {value}" for symbol, value in shown.items()).split())
