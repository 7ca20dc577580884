"""The verdict on one step: it is proved from the context, or shown to be a slip, or neither.

Most steps that fail on their formulas alone are right, by something that the page says in words. So a counterexample
is not enough for a finding. There must also be evidence of a slip: a small edit that makes the step true, a chain that
holds without this side, or numbers that leave nothing to assume.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from symcheck.checking.outlines import is_trivial, outline
from symcheck.checking.results import LinkResult, Repair
from symcheck.referee.context import is_atom, topics
from symcheck.referee.deciding import proof, refutation
from symcheck.referee.expressions import walk
from symcheck.referee.guesses import stem
from symcheck.referee.mending import Mender, cancelling
from symcheck.referee.reducing import is_definition
from symcheck.referee.respelling import idle_sum, respellings, transposals
from symcheck.referee.samples import sample
from symcheck.referee.shaping import Relation, misfit_text
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial, Trials
from symcheck.terms.claims import Link, links
from symcheck.terms.shapes import DERIVATIVES, ORDERS
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

_REPAIRS_TRIED = 2
_RESPELLINGS_TRIED = 6
_USUALLY_DIAGONAL = {"D", "Lambda", "Sigma", "S", "W"}
_USUALLY_ORTHONORMAL = {"Q", "U", "V", "W", "P", "O"}
_INNER_MISFITS = ("the factors of a product", "the terms of a sum")  # a whole side may be a row for a column
_REVERSED = {"lt": "ge", "le": "ge", "gt": "le", "ge": "le"}
_UNSUPPORTED = "it does not follow from the formulas above alone"
_UNSTATED = "the page may say so in words"


class Judge:
    def __init__(self, trials: Trials, seconds: float, repairs: bool) -> None:
        self.trials, self.seconds, self.repairs = trials, seconds, repairs

    def decide(self, step: Step) -> LinkResult | str:
        """The result, or else why there is none."""
        outcome = self.trials.outcome(step)
        if trial := outcome.holding:
            if trial.goal.op in ORDERS and not _holds_elsewhere(trial.goal, list(trial.point.facts)):
                return _UNSUPPORTED
            return trial.proved(trial.goal, self.seconds) or "no proof was found, and no counterexample"
        if step.offer and not step.chain.is_doubtful and (misfit := self._lacking_transpose(step)):
            return misfit
        if not outcome.failed:
            return outcome.obstacle
        if step.offer and not step.chain.is_doubtful and outcome.is_complete:
            suspects = []
            for trial in outcome.failed:
                if isinstance(suspect := self._with_ordinary_hypotheses(step, trial), str):
                    return f"it may hold if {suspect}, which the page does not say"
                suspects += [suspect] if _may_testify(step, suspect) else []
            if suspects and (found := next(filter(None, self._findings(step, suspects)), None)):
                return found
        return _UNSUPPORTED

    def _lacking_transpose(self, step: Step) -> LinkResult | None:
        """A product does not fit the likeliest shapes; with one transpose it does, and the step is then proved."""
        fitter, formula = self.trials.fitter, step.chain.formula
        if step.relation.sign != "=" or not (first := fitter.first_fit(step.relation, formula)):
            return None
        if first.is_found or not first.misfit or first.misfit.what not in _INNER_MISFITS:
            return None
        factors = [part for whole in first.misfit.parts for part in walk(whole) if part.op not in ("number", "cdot")]
        for relation in islice(transposals(step.relation, factors), 4 * _RESPELLINGS_TRIED):
            fit = fitter.first_fit(relation, formula)
            meant = self._holding(replace(step, choices=fit.choices), relation) if fit and fit.is_found else None
            if meant and (proved := meant.proved(meant.goal, self.seconds)):
                note = f"with one transpose more or less it fits, and is proved: {to_text(meant.goal)}"
                unread = Link(Term("and"), formula.place())
                return LinkResult(unread, "error", misfit_text(first.misfit), notes=(note,), grounds=proved.grounds)
        return None

    def _with_ordinary_hypotheses(self, step: Step, trial: Trial) -> Trial | str:
        """The trial with its matrices symmetric where they may be, or else a hypothesis under which it holds."""
        unknowns, guesses = trial.reading.shaper.unknowns, self.trials.fitter.guesses
        known, suspect = list(unknowns.known.values()), trial
        plausible = [each for each in known if guesses.may_be_symmetric(each.atom, step.chain)]
        letters = {stem(each.atom.text) for each in trial.reading.own}
        marked = {symbol for part in trial.goal.walk() if part.op == "transpose" for symbol in part.args[0].free}
        transposed = [each for each in known if not each.whole and unknowns.symbol(each) in marked]
        candidates = {
            "symmetric": plausible,
            "diagonal": plausible if letters & _USUALLY_DIAGONAL else [],
            "orthonormal": [each for each in transposed if stem(each.atom.text) in _USUALLY_ORTHONORMAL],
        }
        for word, matrices in candidates.items():
            terms = (unknowns.with_property(unknown, word) for unknown in matrices)
            extra = [term for term in terms if term and term not in trial.point.facts]
            point = sample(trial.goal, [*trial.point.facts, *extra]) if extra else None
            if point and point.holds(trial.goal):
                return " and ".join(to_text(term) for term in point.needed(trial.goal) if term in extra) or word
            if extra and word == "symmetric" and not point:
                return "its matrices are symmetric"  # it could not be ruled out
            if point and word == "symmetric" and not trial.goal.ops.isdisjoint(DERIVATIVES):
                suspect = replace(trial, point=point, sources=trial.sources | dict.fromkeys(extra, _UNSTATED))
        return suspect

    def _findings(self, step: Step, suspects: list[Trial]) -> Iterator[LinkResult | None]:
        (left, sign, right), first = step.relation, suspects[0]
        facts = self.trials.context.relevant([step.relation], step.chain.formula, step.row)
        for change, relation in islice(respellings(step, facts), 0 if first.goal.op in ORDERS else _RESPELLINGS_TRIED):
            if meant := self._holding(step, relation):
                yield self._instead(first, change, meant)
        for trial in suspects:
            yield self._reversed(trial) if trial.goal.op in ORDERS else self._mended(step, trial)
        known = topics(left).union(*(topic for fact in facts for topic in fact.topics))
        for side in step.later if sign == "\\sim" or not is_atom(left) else ():
            is_closed = sign == "\\sim" or (
                topics(right) <= known | topics(side) and topics(side) and not is_atom(side)
            )
            meant = self._holding(step, Relation(left, sign, side)) if is_closed else None
            needed = meant.needed(meant.goal) if meant else []
            sources = {first.sources[fact] for fact in first.point.facts}
            is_zero = meant and meant.point.holds(meant.goal, sign=-1)
            if meant and not is_zero and all(is_definition(fact) and meant.sources[fact] in sources for fact in needed):
                yield self._instead(first, "the chain holds without this side", meant)
        if step.offer != "echo" and (note := idle_sum(step.relation)):
            yield self._refuted(replace(first, form=first.form._replace(note=note)), list(first.point.facts))
        if not first.goal.free and step.offer == "link":
            yield self._refuted(first, [])

    def _holding(self, step: Step, relation: Relation) -> Trial | None:
        nearby = Trials(self.trials.fitter, self.trials.context.testifying(step.chain.formula))
        trial = nearby.outcome(replace(step, relation=relation, other=None)).holding
        return trial if trial and _may_testify(step, trial) else None

    def _mended(self, step: Step, trial: Trial) -> LinkResult | None:
        said = {outline(link) for fact in trial.point.facts for link in links(fact)}
        for repair in islice(Mender(step, trial).repairs(), _REPAIRS_TRIED):
            edited = repair.statement
            is_idle = any(is_trivial(Repair("", link)) for link in links(edited))
            is_equation = step.offer in ("row", "identity")
            if (is_idle and step.offer != "link" and (is_equation or "name" in repair.change)) or (
                is_equation and outline(edited) in said
            ):
                return None  # two equations that merely look alike
            if cancelling(edited, trial.point) > cancelling(trial.goal, trial.point):  # both terms may be known as 0
                return None
            if _numbers(edited) & trial.reading.shaper.unknowns.spare:  # the page may know that size
                return None
            needed = trial.needed(edited)
            if trial.distant.isdisjoint(needed) and self._is_confirmed(trial, edited, needed):
                return self._refuted(trial, needed, repair, trial)
        return None

    def _instead(self, trial: Trial, change: str, meant: Trial) -> LinkResult | None:
        needed = meant.needed(meant.goal)
        if not self._is_confirmed(meant, meant.goal, needed):
            return None
        sources = {meant.sources.get(term) for term in needed}
        facts = [term for term in trial.point.facts if trial.sources[term] in sources]
        return self._refuted(trial, facts, Repair(change, meant.goal), meant)

    def _is_confirmed(self, trial: Trial, statement: Term, facts: list[Term]) -> bool:
        return _holds_elsewhere(statement, facts) or bool(trial.proved(statement, self.seconds))

    def _reversed(self, trial: Trial) -> LinkResult | None:
        """Some edit makes nearly any inequality true, so only a proof of the opposite relation counts."""
        for change, op in (("it is an equation", "eq"), ("reverse the inequality", _REVERSED[trial.goal.op])):
            statement = Term(op, *trial.goal.args)
            if not trial.point.holds(statement):
                continue
            needed = trial.needed(statement) if op == "eq" else []
            is_likely = trial.distant.isdisjoint(needed) and _holds_elsewhere(statement, needed)
            if is_likely and proof(statement, tuple(needed), self.seconds):
                return self._refuted(trial, needed, Repair(change, statement), trial)
        return None

    def _refuted(
        self, trial: Trial, facts: list[Term], repair: Repair | None = None, meant: Trial | None = None
    ) -> LinkResult | None:
        """It takes an exact counterexample. A repair is called one only if it is proved."""
        if not (result := refutation(trial.goal, facts, self.seconds)):
            return None
        if repair and meant and self.repairs:
            if meant.proved(repair.statement, self.seconds):
                result = replace(result, repairs=(repair,))
            else:
                note = f"no proof was found, but this holds on samples ({repair.change}): {to_text(repair.statement)}"
                result = replace(result, notes=(*result.notes, note))
        return trial.reported(result, facts)


def _may_testify(step: Step, trial: Trial) -> bool:
    """Not with rounded numbers or a doubtful slice, nor with formulas of another section."""
    is_rounded = any(part.op == "num" and not part.digits.isdigit() for part in trial.goal.walk())
    is_unclear = is_rounded or trial.reading.shaper.unknowns.has_loose_slices
    return not is_unclear and all(fact.may_testify(step.chain.formula) for fact in trial.form.used)


def _numbers(statement: Term) -> set[str]:
    """The sizes that it calculates with."""
    arithmetic = (part for part in statement.walk() if part.op in ("mul", "div", "pow", "eq"))
    return {symbol.name for part in arithmetic for arg in part.args if arg.size for symbol in arg.size.symbols}


def _holds_elsewhere(statement: Term, facts: list[Term]) -> bool:
    """At other sizes and values too, so it is no accident of one point."""
    point = sample(statement, facts, is_second=True)
    return bool(point and point.holds(statement))
