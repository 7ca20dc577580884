"""A step with shapes, with the facts that bear on it, and with a point at which those hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, takewhile

from symcheck.checking.results import Grounds, LinkResult
from symcheck.referee.context import Context, Fact, is_atom, topics
from symcheck.referee.deciding import domain, proof
from symcheck.referee.expressions import Unsupported, is_too_long
from symcheck.referee.fitting import Fitter, Reading
from symcheck.referee.forms import Form, forms
from symcheck.referee.reducing import inner_equations
from symcheck.referee.samples import Sample, sample
from symcheck.referee.shaping import Misfit
from symcheck.referee.steps import Step
from symcheck.referee.unknowns import BY_ROWS, PLAIN, Variant
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, conjunction
from symcheck.terms.text import to_text, type_text
from symcheck.work import is_used_up

_USUAL_SIZES = ("n", "N", "m", "M", "p", "d", "D", "k", "K", "T")
_SIZES_TRIED = 4
_INLINE_FACTS = 4


@dataclass(frozen=True)
class Trial:
    form: Form
    reading: Reading
    goal: Term
    point: Sample
    sources: dict[Term, str]  # where each fact comes from
    distant: frozenset[Term] = frozenset()  # facts on which no finding may rest
    rows: frozenset[Term] = frozenset()  # those that come from the rows just above
    alone: Trial | None = None  # the same step with no facts, which may have narrowed its shapes or values

    def needed(self, statement: Term) -> list[Term]:
        """The facts that a statement rests on, if it holds at the point."""
        alone = sample(statement, ()) if self.point.facts else self.point
        return [] if alone and alone.holds(statement) else self.point.needed(statement)[::-1]

    def proved(self, statement: Term, seconds: float) -> LinkResult | None:
        core = [statement, *takewhile(self.point.holds, inner_equations(statement))][-1]
        needed = self.needed(core)
        result = proof(core, tuple(needed), seconds, is_quick=True)
        if not result:
            needed = [*domain([core, *needed]), *needed]
            result = proof(core, tuple(needed), seconds)
        if not result:
            return None
        notes = () if core is statement else (f"the sides differ only in this: {to_text(core)}",)
        return self.reported(result._replace(link=result.link._replace(statement=statement), notes=notes), needed)

    def reported(self, result: LinkResult, needed: Sequence[Term]) -> LinkResult:
        """With all that the verdict rests on."""
        unknowns = self.reading.shaper.unknowns
        names = [
            (unknowns.symbol(unknown), unknown.guess.origin)
            for unknown in self.reading.own
            if not unknown.whole and unknown.text not in unknowns.dimensions
        ]
        grounds = Grounds(
            assumptions=tuple(needed),
            sources=tuple(self.sources.get(term, "under a root or logarithm") for term in needed),
            rewritten_by=tuple(dict.fromkeys(fact.place for fact in self.form.used if not fact.remark)),
            names=tuple((symbol.name + "_i" * symbol.is_family, type_text(symbol), origin) for symbol, origin in names),
        )
        notes = dict.fromkeys([*result.notes, self.form.note, *(fact.remark for fact in self.form.used)])
        return result._replace(grounds=grounds, notes=tuple(filter(None, notes)))


@dataclass
class Outcome:
    """Of trying each form and reading of a step in floating point."""

    holding: Trial | None
    failed: list[Trial]
    obstacle: str = ""  # what stood in the way of the last form that was not tried
    is_complete: bool = True  # no form was tried in only some of its readings


class Trials:
    def __init__(self, fitter: Fitter, context: Context) -> None:
        self.fitter, self.context = fitter, context

    def outcome(self, step: Step) -> Outcome:
        failed: list[Trial] = []
        obstacle = "nothing on the page gives a formula to compare it with"
        is_complete = True
        for form in forms(step, self.context):
            try:
                tried = []
                for trial in self._trials(step, form):
                    if trial and trial.point.holds(trial.goal):
                        return Outcome(trial, failed)
                    tried.append(trial)
                if not form.is_remote:
                    failed += filter(None, tried)
                    is_complete &= all(tried) or not any(tried)
                obstacle = "no instance was found in which it has a value"
            except (Unsupported, ShapeError) as error:
                obstacle = str(error) or obstacle
            except Misfit:
                obstacle = "its shapes are not clear"
        return Outcome(None, failed, obstacle, is_complete)

    def _trials(self, step: Step, form: Form) -> Iterator[Trial | None]:
        formula, goals = step.chain.formula, form.goals
        if is_used_up() or is_too_long(*(side for goal in goals for side in goal.sides)):
            raise Unsupported("it takes too much work")
        theirs = {key: guess for fact in form.used for key, guess in fact.choices.items()}
        fit = self.fitter.fit(goals, formula, theirs | dict(step.choices))
        if not fit.is_found:
            raise Unsupported("its shapes are not clear")
        build = partial(self.fitter.build, goals, formula, fit.choices, fixed=form.fixed)
        alone = build()
        if (bare := _without_facts(form, alone)) and bare.point.holds(bare.goal):
            yield bare
        by_rows = _without_facts(form, build(variant=BY_ROWS)) if alone.shaper.unknowns.has_slices else None
        if by_rows and by_rows.point.holds(by_rows.goal):
            yield by_rows
        facts = self.context.relevant(goals, formula, form.premises or ([step.row] if step.row else []))
        if form.premises:
            facts = [fact for fact in facts if fact is not step.row]
        if form.translated:
            facts = [replace(fact, relation=said) for fact in facts if (said := form.translated(fact.relation))]
        own = frozenset[str]().union(*(topics(side) for each in goals for side in each.sides))
        if step.offer in ("", "aside") and own.difference(*(topic for fact in facts for topic in fact.topics)):
            facts = []  # it brings in a new name, so they cannot settle it
        typed = [(fact.relation, fact.choices) for fact in facts[: _INLINE_FACTS if formula.is_inline else None]]
        plain = build(typed) if typed else alone
        for variant in _variants(plain):
            reading = plain if variant == PLAIN else build(typed, variant)
            terms = {term: fact for fact, term in zip(facts, reading.facts, strict=False) if term}
            trial = self._trial(step, form, reading, terms)
            yield replace(trial, alone=bare) if trial and typed and variant == PLAIN else trial

    def _trial(self, step: Step, form: Form, reading: Reading, facts: dict[Term, Fact]) -> Trial | None:
        formula, goal, stated = step.chain.formula, conjunction(reading.goals), self._stated(reading, step)
        sources = {term: fact.remark or f"line {fact.place.line}" for term, fact in facts.items()} | stated
        cited = self.context.cited(formula)
        distant = [term for term, fact in facts.items() if not fact.may_testify(formula) and fact not in cited]
        rows = [term for term, fact in facts.items() if step.row and fact.formula is step.row.formula]
        symmetric = [term for term in stated if _property(term) == "symmetric"]
        nearby = [term for term in facts if term not in distant]
        defining = [term for term, fact in facts.items() if is_atom(fact.relation.left)]
        fewer = [nearby, [*rows, *defining], list(facts)[:4], defining[:3], list(facts)[:1], []]
        choices = [(*symmetric, *facts, *stated), *((*symmetric, *each) for each in fewer)]
        for chosen in dict.fromkeys(tuple(dict.fromkeys(each)) for each in choices):
            if point := sample(goal, chosen):
                return Trial(form, reading, goal, point, sources, frozenset(distant), frozenset(rows))
        return None

    def _stated(self, reading: Reading, step: Step) -> dict[Term, str]:
        stated, unknowns = {}, reading.shaper.unknowns
        for unknown in unknowns.known.values():
            for word, statement in self.fitter.guesses.properties(unknown.atom, step.chain.formula).items():
                if term := unknowns.with_property(unknown, word):
                    stated[term] = f"said in line {statement.place.line}"
        return stated


def _without_facts(form: Form, reading: Reading) -> Trial | None:
    goal = conjunction(reading.goals)
    return Trial(form, reading, goal, point, {}) if (point := sample(goal, ())) else None


def _variants(plain: Reading) -> Iterator[Variant]:
    """A size that the page does not state may well be the `n` of the same formula."""
    yield PLAIN
    unknowns = plain.shaper.unknowns
    if unknowns.has_slices:
        yield BY_ROWS
    goal = conjunction(plain.goals)
    numbers = [symbol.name for symbol in sorted(goal.free) if symbol.shape == SCALAR and not symbol.is_family]
    sizes = [
        text for text in numbers if text in unknowns.dimensions or text in _USUAL_SIZES and text not in unknowns.spare
    ]
    counted = [part.args[-1].free for part in goal.walk() if part.op in ("ones", "identity", "sum", "prod")]
    counted += [part.args[0].shape[0].symbols for part in goal.walk() if part.op in ("det", "tr")]
    unstated = sorted({symbol.name for symbols in counted for symbol in symbols} & unknowns.spare)
    yield from islice((Variant(spare=spare, size=text) for text in sizes for spare in unstated), _SIZES_TRIED)


def _property(term: Term) -> str:
    return _property(term.args[0]) if term.op == "forall" else term.property_name
