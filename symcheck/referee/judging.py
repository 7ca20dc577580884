"""The verdict on one step: it is proved from the context, or shown to be a slip, or neither."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from symcheck.checking.outlines import is_trivial, outline
from symcheck.checking.results import Grounds, LinkResult, Repair
from symcheck.referee.context import Context, Fact, is_atom, topics
from symcheck.referee.deciding import domain, proof, refutation
from symcheck.referee.expressions import Expr, Unsupported, substituted, walk
from symcheck.referee.fitting import Choices, Fitter, Reading
from symcheck.referee.mending import edits
from symcheck.referee.page import Chain
from symcheck.referee.reducing import inner_equations
from symcheck.referee.samples import Sample, sample
from symcheck.referee.shaping import Misfit, Relation
from symcheck.referee.sizes import index_symbol
from symcheck.referee.unknowns import PLAIN, Unknown, Variant
from symcheck.terms.claims import links
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, conjunction, integer, var
from symcheck.terms.text import to_text, type_text
from symcheck.work import meter

_EDITING_UNITS, _EDIT_UNITS = 500_000, 300  # of work: for all the edits of a step, and for making one
_REPAIRS_TRIED = 2
_INLINE_FACTS = 4
_FEWER_FACTS = (4, 1)  # the nearest ones, where no point is found at which all hold


@dataclass
class Step:
    relation: Relation
    chain: Chain
    choices: Choices
    row: Fact | None  # the row before it
    offer: str  # how the page offers it as following: as a "link", a "restatement", a "row", an "identity", or not
    strays: set[str]


@dataclass
class Trial:
    """One reading of a step, with the facts that bear on it and a point at which they hold."""

    reading: Reading
    goal: Term
    sources: dict[Term, str]  # where each fact comes from
    point: Sample
    used: list[Fact]  # to rewrite the step
    distant: set[Term] = field(default_factory=set)  # facts from other sections, which may no longer hold


class Judge:
    def __init__(self, fitter: Fitter, context: Context, seconds: float, repairs: bool) -> None:
        self.fitter, self.context, self.seconds, self.repairs = fitter, context, seconds, repairs

    def decide(self, step: Step) -> LinkResult | str:
        """The result, or else why there is none."""
        failed: list[Trial] = []
        reason = "a law is compared only with an earlier one for the same variable"
        for goals, used in self._forms(step):
            try:
                for trial in self._trials(step, goals, used):
                    if trial.point.holds(trial.goal):
                        return self._proved(trial, trial.goal) or "no proof was found, and no counterexample"
                    failed.append(trial)
                reason = "no instance was found in which it has a value"
            except (Unsupported, ShapeError) as error:
                reason = str(error) or reason
            except Misfit:
                reason = "its shapes are not clear"
        if not failed:
            return reason
        if step.offer and not step.chain.is_doubtful:
            if unstated := next(filter(None, map(self._unstated, failed)), None):
                return f"it may hold if {unstated}, which the page does not say"
            for trial in (trial for trial in failed if not trial.reading.shaper.unknowns.variant.common_size):
                if result := self._refuted(step, trial):
                    return result
        return "it does not follow from the formulas above alone"

    def _forms(self, step: Step) -> Iterator[tuple[list[Relation], list[Fact]]]:
        """Ways to put the step, each of which implies it, with the facts that went into them."""
        (left, sign, right), formula = step.relation, step.chain.formula
        if sign != "\\sim":
            yield [step.relation], []
        if sign not in ("=", "\\sim"):
            return
        seen = {(left, right)}
        for wholly in (False, True) if sign == "=" else ():
            used: list[Fact] = []
            a, b = (self.context.expanded(side, formula, used, wholly) for side in (left, right))
            if (a, b) not in seen:
                seen.add((a, b))
                yield [Relation(a, "=", b)], used
        earlier = self.context.latest(left, sign, formula) if is_atom(left) or sign == "\\sim" else None
        if goals := _congruent(left, right):
            yield goals, []
        elif earlier and sign == "\\sim" and earlier.relation.right == right:
            yield [Relation(arg, "=", arg) for arg in right.args[1:]], [earlier]
        elif earlier and (goals := _congruent(earlier.relation.right, right)):
            yield goals, [earlier]

    def _trials(self, step: Step, goals: list[Relation], used: list[Fact]) -> Iterator[Trial]:
        formula = step.chain.formula
        fit = self.fitter.fit(goals, formula, step.choices)
        if not fit.is_found:
            raise Unsupported("its shapes are not clear")
        alone = self.fitter.build(goals, formula, fit.choices)
        goal = conjunction(alone.goals)
        if (point := sample(goal, ())) and point.holds(goal):
            yield Trial(alone, goal, {}, point, used)
        facts = self.context.relevant(goals, formula, step.row)
        own = frozenset[str]().union(*(topics(side) for each in goals for side in each.sides))
        if not step.offer and own.difference(*(topic for fact in facts for topic in fact.topics)):
            facts = []  # it brings in a new name, so they cannot settle it
        typed = [(fact.relation, fact.choices) for fact in facts[: _INLINE_FACTS if formula.is_inline else None]]
        plain = self.fitter.build(goals, formula, fit.choices, typed)
        for variant in _variants(plain):
            reading = plain if variant == PLAIN else self.fitter.build(goals, formula, fit.choices, typed, variant)
            terms = {term: fact for fact, term in zip(facts, reading.facts, strict=False) if term}
            if trial := self._trial(step, reading, terms, used):
                yield trial

    def _trial(self, step: Step, reading: Reading, facts: dict[Term, Fact], used: list[Fact]) -> Trial | None:
        formula, goal, stated = step.chain.formula, conjunction(reading.goals), self._stated(reading, step)
        sources = {term: fact.remark or f"line {fact.place.line}" for term, fact in facts.items()} | stated
        cited = self.context.cited(formula)
        distant = {
            term for term, fact in facts.items() if fact.formula.section != formula.section and fact not in cited
        }
        symmetric = [term for term in stated if _property(term) == "symmetric"]
        choices = [(*symmetric, *facts, *stated), *((*symmetric, *list(facts)[:count]) for count in _FEWER_FACTS)]
        for chosen in dict.fromkeys(tuple(dict.fromkeys(each)) for each in choices):
            if point := sample(goal, chosen):
                return Trial(reading, goal, sources, point, used, distant)
        return None

    def _stated(self, reading: Reading, step: Step) -> dict[Term, str]:
        stated = {}
        for unknown in reading.shaper.unknowns.known.values():
            for word, statement in self.fitter.guesses.properties(unknown.atom, step.chain.formula).items():
                if term := _with_property(reading, unknown, word):
                    stated[term] = f"said in line {statement.place.line}"
        return stated

    def _unstated(self, trial: Trial) -> str:
        """An ordinary hypothesis under which the step holds. A page may state it in words that are not understood."""
        for word in ("symmetric", "diagonal"):
            unknowns = trial.reading.shaper.unknowns.known.values()
            extra = [term for unknown in unknowns if (term := _with_property(trial.reading, unknown, word))]
            extra = [term for term in extra if term not in trial.point.facts]
            point = sample(trial.goal, [*trial.point.facts, *extra]) if extra else None
            if extra and not point and word == "symmetric":
                return "its matrices are symmetric"  # it could not be ruled out
            if point and point.holds(trial.goal) and (word == "symmetric" or self._is_named_diagonal(trial)):
                return " and ".join(to_text(term) for term in point.needed(trial.goal) if term in extra) or word
        return ""

    def _is_named_diagonal(self, trial: Trial) -> bool:
        return any(unknown.atom.text in ("D", "Lambda", "Sigma", "S", "W") for unknown in trial.reading.own)

    def _proved(self, trial: Trial, statement: Term) -> LinkResult | None:
        core = [statement, *takewhile(trial.point.holds, inner_equations(statement))][-1]
        alone = sample(core, ()) if trial.point.facts else trial.point
        needed = [] if alone and alone.holds(core) else trial.point.needed(core)[::-1]
        result = proof(core, tuple(needed), self.seconds)
        if not result and (positive := domain([core, *needed])):
            needed = [*positive, *needed]
            result = proof(core, tuple(needed), self.seconds)
        if not result:
            return None
        notes = () if core is statement else (f"the sides differ only in this: {to_text(core)}",)
        link = replace(result.link, statement=statement)
        return replace(result, link=link, notes=notes, grounds=self._grounds(trial, needed))

    def _grounds(self, trial: Trial, needed: Sequence[Term]) -> Grounds:
        unknowns = trial.reading.shaper.unknowns
        names = [
            (unknowns.symbol(unknown), unknown.guess.origin)
            for unknown in trial.reading.own
            if not unknown.whole and unknown.text not in unknowns.dimensions
        ]
        return Grounds(
            assumptions=tuple(needed),
            sources=tuple(trial.sources.get(term, "under a root or logarithm") for term in needed),
            rewritten_by=tuple(dict.fromkeys(fact.place for fact in trial.used)),
            names=tuple((symbol.name + "_i" * symbol.is_family, type_text(symbol), origin) for symbol, origin in names),
        )

    def _refuted(self, step: Step, trial: Trial) -> LinkResult | None:
        """It takes an edit that makes the step true, with a proof of that, and an exact counterexample."""
        goal, tried = trial.goal, 0
        is_rounded = any(part.op == "num" and not part.digits.isdigit() for part in goal.walk())
        is_distant = any(fact.formula.section != step.chain.formula.section for fact in trial.used)
        if is_rounded or is_distant:
            return None
        said = {outline(link) for fact in trial.point.facts for link in links(fact)}
        limit = meter.spent + _EDITING_UNITS
        for change, edited in edits(goal, step.strays):
            meter.spent += _EDIT_UNITS
            if meter.spent > limit or tried == _REPAIRS_TRIED:
                break
            if not trial.point.holds(edited):
                continue
            repair = Repair(change, edited)
            is_copy = any(map(is_trivial, (Repair(change, link) for link in links(edited)))) or outline(edited) in said
            if is_copy and step.offer in ("row", "identity"):  # two equations that merely look alike
                return None
            if _cancelling(edited, trial.point) > _cancelling(goal, trial.point):  # the page may know that both are 0
                return None
            tried += 1
            mended = self._proved(trial, edited)
            if mended and mended.grounds and trial.distant.isdisjoint(mended.grounds.assumptions):
                result = refutation(goal, mended.grounds.assumptions, self.seconds)
                return result and replace(result, grounds=mended.grounds, repairs=(repair,) if self.repairs else ())
        return None


def _cancelling(statement: Term, point: Sample) -> int:
    """How many pairs of terms in its sums cancel each other."""
    ranges = [part for part in statement.walk() if part.op in ("forall", "sum")]
    count = 0
    for total in (part for part in statement.walk() if part.op in ("add", "sub")):
        *others, last = _signed_terms(total)
        for other in others:
            pair = Term("eq", other, -last)
            for binder in (binder for binder in reversed(ranges) if binder.bound[0] in pair.free):
                pair = Term("forall", pair, *binder.args[1:], data=binder.bound)
            count += 1 if point.holds(pair) else 0
    return count


def _signed_terms(term: Term) -> list[Term]:
    if term.op not in ("add", "sub"):
        return [term]
    return [*_signed_terms(term.args[0]), term.args[1] if term.op == "add" else -term.args[1]]


def _variants(plain: Reading) -> Iterator[Variant]:
    """A size that the page does not state may well be the `n` of the same formula."""
    yield PLAIN
    unknowns = plain.shaper.unknowns
    if unknowns.has_slices:
        yield Variant(by_rows=True)
    free = sorted(conjunction(plain.goals).free)
    unstated = [symbol for symbol in free if symbol.kind == "dimension" and symbol.name not in unknowns.dimensions]
    is_oblong = any(ONE not in symbol.shape and symbol.shape[0] is not symbol.shape[1] for symbol in free)
    if len(unstated) == 1 and not is_oblong:
        numbers = [symbol.name for symbol in free if symbol.shape == SCALAR and not symbol.is_family]
        sizes = [text for text in numbers if text in unknowns.dimensions or text in ("n", "N", "m", "p", "d")]
        yield from (Variant(common_size=text) for text in sizes[:2])


def _property(term: Term) -> str:
    return _property(term.args[0]) if term.op == "forall" else term.property_name


def _with_property(reading: Reading, unknown: Unknown, word: str) -> Term | None:
    """The statement that an unknown has a property, if its shape allows that."""
    unknowns = reading.shaper.unknowns
    rows, columns = shape = unknowns.shape(unknown.shape)
    fits = {"symmetric": rows is columns, "diagonal": rows is columns, "orthonormal": ONE not in shape}
    if shape == SCALAR or unknown.lengths[1:] or not fits.get(word, word == "unit" and columns is ONE):
        return None
    index = index_symbol("i")
    statement = Term("is", unknowns.term(unknown, [var(index)] if unknown.lengths else []), data=word)
    if not unknown.lengths:
        return statement
    return Term(
        "forall", statement, integer(unknown.first), integer(unknowns.sizes.resolved(unknown.lengths[0])), data=(index,)
    )


def _congruent(left: Expr, right: Expr) -> list[Relation]:
    """Where one unknown function or integral takes other arguments on the right, these must be equal."""
    firsts, seconds = (_wrappers(side, other) for side, other in ((left, right), (right, left)))
    goals: list[Relation] = []
    for first in firsts:
        second = next((each for each in seconds if _head(each) == _head(first)), None)
        if second:
            seconds.remove(second)
            right = substituted(right, {second: first})
            for a, b in zip(first.args, second.args, strict=True):
                goals += [] if a == b else _congruent(a, b) or [Relation(a, "=", b)]
    return goals + [Relation(left, "=", right)] if goals and left != right else goals


def _wrappers(side: Expr, other: Expr) -> list[Expr]:
    """The outermost unknown functions and integrals that the other side lacks. None stands in a derivative."""
    if side.op in ("call", "over"):
        return [] if side in walk(other) else [side]
    inner = () if side.op in ("derivative", "name", "opaque") else side.args
    return list(dict.fromkeys(found for arg in inner for found in _wrappers(arg, other)))


def _head(wrapper: Expr) -> object:
    return wrapper.op, wrapper.text, len(wrapper.args), wrapper.args[1:] if wrapper.op == "over" else wrapper.args[0]
