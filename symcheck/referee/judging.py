"""The verdict on one step: it is proved from the context, or shown to be a slip, or neither.

Most steps that fail on their formulas alone are right, by something that the page says in words. So a counterexample
is not enough for a finding. There must also be evidence of a slip: a small edit that makes the step true, a chain that
holds without this side, a sum over the wrong variable, or numbers that leave nothing to assume.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from symcheck.checking.results import LinkResult, Repair
from symcheck.referee.context import Fact, is_atom, topics
from symcheck.referee.deciding import proof, refutation
from symcheck.referee.excuses import is_innocent, may_testify, with_ordinary_hypotheses
from symcheck.referee.expressions import Expr, atoms, is_zero, walk
from symcheck.referee.guesses import FIRM, LEARNT
from symcheck.referee.mending import Mender
from symcheck.referee.reducing import defined_name
from symcheck.referee.relations import Relation
from symcheck.referee.respelling import idle_sum, respellings, transposals
from symcheck.referee.samples import holds_elsewhere
from symcheck.referee.shaping import misfit_text
from symcheck.referee.steps import Step
from symcheck.referee.trials import Trial, Trials
from symcheck.terms.claims import Link
from symcheck.terms.shapes import ORDERS
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

_REPAIRS_TRIED, _RESPELLINGS_TRIED, _TRANSPOSALS_TRIED = 2, 6, 24
_INNER_MISFITS = ("the factors of a product", "the terms of a sum")  # a whole side may be a row for a column
_REVERSED = {"lt": "ge", "le": "ge", "gt": "le", "ge": "le"}
_UNSUPPORTED = "it does not follow from the formulas above alone"


class Judge:
    def __init__(self, trials: Trials, seconds: float, repairs: bool) -> None:
        self.trials, self.seconds, self.repairs = trials, seconds, repairs

    def decide(self, step: Step) -> LinkResult | str:
        """The result, or else why there is none."""
        outcome = self.trials.outcome(step)
        is_accusable = step.offer and not step.is_doubtful
        if is_accusable and (misfit := self._lacking_transpose(step, FIRM if outcome.holding else LEARNT)):
            return misfit
        if trial := outcome.holding:
            if trial.goal.op in ORDERS and not holds_elsewhere(trial.goal, trial.point.facts):
                return _UNSUPPORTED
            return trial.proved(trial.goal, self.seconds) or "no proof was found, and no counterexample"
        reason = _UNSUPPORTED if outcome.failed else outcome.obstacle
        if not is_accusable:
            return reason
        suspects = []
        for trial in outcome.failed if outcome.is_complete else ():
            if isinstance(suspect := with_ordinary_hypotheses(step, trial, self.trials.fitter.guesses), str):
                return f"it may hold if {suspect}, which the page does not say"
            if may_testify(step, suspect):
                suspects.append(suspect)
        return next(filter(None, self._findings(step, suspects)), reason) if suspects else reason

    def _findings(self, step: Step, suspects: Sequence[Trial]) -> Iterator[LinkResult | None]:
        """What each kind of evidence gives. Those that come with the best repairs are first."""
        first = suspects[0]
        if first.goal.op in ORDERS:
            yield self._reversed(first)
            return
        facts = self.trials.context.relevant([step.relation], step.chain.formula, [step.row] if step.row else [])
        for change, relation in islice(respellings(step, facts), 0 if step.offer == "aside" else _RESPELLINGS_TRIED):
            if meant := self._holding(step, relation):
                yield self._instead(first, change, meant)
        alone = [trial.alone for trial in suspects if trial.alone and may_testify(step, trial.alone)]
        yield from (self._mended(step, trial) for trial in [*suspects, *alone])
        if step.offer == "aside":
            return
        for shortcut in self._shortcuts(step, first, facts):
            yield self._instead(first, "the chain holds without this side", shortcut)
        if step.offer != "echo" and (note := idle_sum(step.relation)):
            yield self._refuted(replace(first, form=first.form._replace(note=note)), first.point.facts)
        if step.offer == "link" and not first.goal.free:
            yield self._refuted(first, ())

    def _holding(self, step: Step, relation: Relation) -> Trial | None:
        """A reading in which another relation holds in the step's place."""
        nearby = Trials(self.trials.fitter, self.trials.context.testifying(step.chain.formula))
        row = step.row if step.row and step.row.may_testify(step.chain.formula) else None
        trial = nearby.outcome(replace(step, relation=relation, row=row, others=())).holding
        return trial if trial and may_testify(step, trial) else None

    def _shortcuts(self, step: Step, failed: Trial, facts: Sequence[Fact]) -> Iterator[Trial]:
        """From the left side to a later one, by definitions alone: the chain may be deriving any other fact."""
        left, sign, right = step.relation
        named = (atom for fact in facts for side in fact.relation.sides for atom in atoms(side) if atom.op == "name")
        known = topics(left).union(*map(topics, named), *(fact.topics[0] for fact in facts))
        names = _names_in(failed.goal, *failed.point.facts)
        sources = {failed.sources[fact] for fact in failed.point.facts}
        for side in step.later:
            is_closed = topics(right) <= known | topics(side) and not is_atom(left) and not is_atom(side)
            is_closed &= _sets_in(right) <= _sets_in(left) | _sets_in(side)
            meant = self._holding(step, Relation(left, sign, side)) if is_closed or sign == "\\sim" else None
            if not meant or meant.point.holds(meant.goal, sign=-1):  # two things that are 0 have nothing in common
                continue
            if meant.reading.shaper.unknowns.variant != failed.reading.shaper.unknowns.variant:
                continue
            needed = meant.needed(meant.goal)
            if _names_in(failed.goal) - _names_in(meant.goal, *needed) - set(map(defined_name, failed.point.facts)):
                continue  # the side may be there to bring in this name
            defined = {meant.sources[fact]: defined_name(fact) for fact in needed}
            if all(name and (source in sources or name not in names) for source, name in defined.items()):
                yield meant

    def _mended(self, step: Step, trial: Trial) -> LinkResult | None:
        for repair in islice(Mender(step, trial).repairs(), _REPAIRS_TRIED):
            if is_innocent(repair, step, trial):
                return None
            needed = trial.needed(repair.statement)
            if any(map(is_zero, step.relation.sides)) and needed and trial.rows.isdisjoint(needed):
                continue  # many things are 0 by one fact or another
            if trial.distant.isdisjoint(needed) and self._is_confirmed(trial, repair, needed):
                return self._refuted(trial, needed, (repair, trial))
        return None

    def _instead(self, trial: Trial, change: str, meant: Trial) -> LinkResult | None:
        needed = meant.needed(meant.goal)
        if not self._is_confirmed(meant, Repair(change, meant.goal), needed):
            return None
        sources = {meant.sources.get(term) for term in needed}
        facts = [term for term in trial.point.facts if trial.sources[term] in sources]
        return self._refuted(trial, facts, (Repair(change, meant.goal), meant))

    def _is_confirmed(self, trial: Trial, repair: Repair, facts: Sequence[Term]) -> bool:
        """Two samples may give an absolute value the same sign, and many a factor would fit them by chance."""
        statement = repair.statement
        is_telling = "abs" not in statement.ops and not (repair.change == "add a factor" and facts)
        return (is_telling and holds_elsewhere(statement, facts)) or bool(trial.proved(statement, self.seconds))

    def _reversed(self, trial: Trial) -> LinkResult | None:
        """Some edit makes nearly any inequality true, so only a proof of the opposite relation counts."""
        for change, op in (("it is an equation", "eq"), ("reverse the inequality", _REVERSED[trial.goal.op])):
            statement = Term(op, *trial.goal.args)
            if not trial.point.holds(statement):
                continue
            needed = trial.needed(statement) if op == "eq" else []
            is_likely = trial.distant.isdisjoint(needed) and holds_elsewhere(statement, needed)
            if is_likely and proof(statement, tuple(needed), self.seconds):
                return self._refuted(trial, needed, (Repair(change, statement), trial))
        return None

    def _refuted(
        self, trial: Trial, facts: Sequence[Term], mended: tuple[Repair, Trial] | None = None
    ) -> LinkResult | None:
        """It takes an exact counterexample. An edit is called a repair only if it is proved, in its own reading."""
        if not (result := refutation(trial.goal, facts, self.seconds)):
            return None
        if mended and self.repairs:
            repair, meant = mended
            if meant.proved(repair.statement, self.seconds):
                result = result._replace(repairs=(repair,))
            else:
                note = f"no proof was found, but this holds on samples ({repair.change}): {to_text(repair.statement)}"
                result = result._replace(notes=(*result.notes, note))
        return trial.reported(result, facts)

    def _lacking_transpose(self, step: Step, limit: int) -> LinkResult | None:
        """It does not fit the guesses that weigh `limit` or more; with one transpose it does, and is then proved."""
        fitter, formula = self.trials.fitter, step.chain.formula
        first = fitter.attempt([step.relation], formula, limit) if step.relation.sign == "=" else None
        if not first or first.is_found or not first.misfit or first.misfit.what not in _INNER_MISFITS:
            return None
        factors = [part for whole in first.misfit.parts for part in walk(whole) if part.op not in ("number", "cdot")]
        for relation in islice(transposals(step.relation, factors), _TRANSPOSALS_TRIED):
            fit = fitter.attempt([relation], formula, limit)
            meant = self._holding(replace(step, choices=fit.choices), relation) if fit and fit.is_found else None
            if meant and (proved := meant.proved(meant.goal, self.seconds)):
                note = f"with one transpose more or less it fits, and is proved: {to_text(meant.goal)}"
                unread = Link(Term("and"), formula.place())
                return LinkResult(unread, "error", misfit_text(first.misfit), notes=(note,), grounds=proved.grounds)
        return None


def _names_in(*terms: Term) -> set[str]:
    return {symbol.name for term in terms for symbol in term.free if not symbol.is_integer}


def _sets_in(side: Expr) -> set[str]:
    """Those that its sums and integrals run over."""
    return {part.text for part in walk(side) if part.op == "over"}
