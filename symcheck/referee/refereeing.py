"""Goes through a page in the order of reading, and gives each relation its role and its verdict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from symcheck.checking.outlines import outline
from symcheck.checking.results import Grounds, LinkResult, Result, Verdict
from symcheck.documents.parts import Part
from symcheck.referee.context import Context, Fact, is_atom, topics
from symcheck.referee.deciding import claim_of
from symcheck.referee.expressions import Unsupported, is_plain_name, is_zero, letters, walk
from symcheck.referee.fitting import Choices, Fit, Fitter
from symcheck.referee.guarding import guarded
from symcheck.referee.guesses import Guesses, stem
from symcheck.referee.judging import Judge, Step
from symcheck.referee.misfits import equations, shape_finding
from symcheck.referee.page import DEFINING, Chain, Formula, Page
from symcheck.referee.shaping import RELATIONS, Relation, is_transparent
from symcheck.referee.spelling import explained
from symcheck.terms.claims import Link, Place
from symcheck.terms.term import Term

_UNREAD = Term("and")  # stands for a step that has no reading
_CHECKED = (*RELATIONS, "\\sim")
_COUNTED = (*_CHECKED, *DEFINING, "!=", "~=", "\\propto")
_LONGEST = 1500  # operations and names in one chain


class Referee:
    def __init__(self, parts: Sequence[Part], seconds: float, repairs: bool) -> None:
        self.page = Page(parts)
        self.fitter, self.context = Fitter(Guesses(self.page)), Context()
        self.judge = Judge(self.fitter, self.context, seconds, repairs)
        self.row: Fact | None = None  # the latest equation
        self.chains = [chain for formula in self.page.formulas for chain in formula.chains]
        self.mentions = Counter(
            letter for chain in self.chains for letter in frozenset[str]().union(*map(letters, chain.sides))
        )

    def results(self, advance: Callable[[], None]) -> list[Result]:
        """One for each formula that has a relation. `advance` is called after each formula."""
        for chain in self.chains:
            with guarded(chain.formula.place()):
                self._learn(chain)
        self.fitter.guesses.forget_defaults()
        steps: dict[Formula, list[LinkResult]] = {formula: [] for formula in self.page.formulas}
        for chain in self._in_order(advance):
            with guarded(chain.formula.place()):
                steps[chain.formula] += self._steps(chain)
        for formula in steps:
            if formula.fault and not formula.is_inline:
                steps[formula].append(_without_verdict(formula.place(), "unchecked", formula.fault))
        return [_result(formula, found) for formula, found in steps.items() if found]

    def _in_order(self, advance: Callable[[], None]) -> Iterator[Chain]:
        """What a theorem asserts waits for the end of its proof, which must not rest on it."""
        waiting: list[Chain] = []
        formulas = self.page.formulas
        for formula, following in zip(formulas, [*formulas[1:], None], strict=False):
            for chain in formula.chains:
                if formula.zone == "theorem" and chain.role != "imposed" and chain.signs and not formula.is_inline:
                    waiting.append(chain)
                else:
                    yield chain
            if not following or (following.zone != formula.zone and following.zone != "proof"):
                yield from waiting
                waiting = []
            advance()

    def _fit(self, chain: Chain) -> Fit | None:
        if sum(1 for side in chain.sides for _ in walk(side)) > _LONGEST:
            return None
        try:
            return self.fitter.fit(equations(chain), chain.formula, {})
        except Unsupported:
            return None

    def _learn(self, chain: Chain) -> None:
        """A name that stands alone says nothing of its kind."""
        if (chain.signs or chain.sides[0].op != "name") and (fit := self._fit(chain)) and fit.is_found:
            self.fitter.guesses.learn(chain, {key: guess.kind for key, guess in fit.choices.items()})

    def _steps(self, chain: Chain) -> Iterator[LinkResult]:
        formula, fit = chain.formula, self._fit(chain)
        choices = fit.choices if fit and fit.is_found else {}
        finding = shape_finding(chain, self.fitter) if fit and fit.misfit and not formula.is_dismissed else None
        if finding and not chain.signs:
            yield finding[1]
        row, head, slip = self.row, chain.sides[0], len(chain.signs)
        for position, token in enumerate(chain.signs):
            left, right, place = chain.sides[position], chain.sides[position + 1], formula.place(token)
            relation = Relation(left, "=" if token.text in DEFINING else token.text, right)
            if left.op == "call" and right.op == "call" and position and chain.signs[position - 1].text == "\\sim":
                relation = Relation(left, "\\sim", right)
            if finding and finding[0] == position:
                yield finding[1]
            elif token.text in _COUNTED and not _is_trifle(relation, formula):
                result = self._step(relation, position, chain, choices, row, place)
                if result.verdict == "refuted" and position == slip + 1:
                    result = _without_verdict(place, "unchecked", "it starts from the slip in the step before")
                yield result
                if result.verdict == "refuted":
                    slip = position
                    self.context.forget(head)
                elif result.verdict != "proved" and _may_be_assumed(relation, chain) and not finding:
                    self._remember(relation, chain, place, choices, replaces=token.text in DEFINING)
        signs = {"=" if token.text in DEFINING else token.text for token in chain.signs}
        if signs in ({"="}, {"\\sim"}, {"=", "\\sim"}) and not finding:
            whole = Relation(head, max(signs), chain.sides[-1])
            if _may_be_assumed(whole, chain) and not _is_trifle(whole, formula):
                self._remember(whole, chain, formula.place(chain.signs[-1]), choices, replaces=False)

    def _remember(self, relation: Relation, chain: Chain, place: Place, choices: Choices, replaces: bool) -> None:
        left, sign, right = relation
        if sign == "=" and right.op == "name" and not is_atom(left) and right.text not in letters(left):
            relation = Relation(right, sign, left)
        fact = Fact(relation, chain.formula, place, choices)
        self.context.add(fact, replaces or (chain.role == "imposed" and relation.left.op in ("name", "call")))
        if sign == "=" and not chain.formula.is_inline:
            self.row = fact

    def _step(
        self, relation: Relation, position: int, chain: Chain, choices: Choices, row: Fact | None, place: Place
    ) -> LinkResult:
        formula, sign = chain.formula, chain.signs[position].text
        if sign in DEFINING:
            return _without_verdict(place, "given", "a definition")
        if sign not in _CHECKED or sum(1 for side in relation.sides for _ in walk(side)) > _LONGEST:
            return _without_verdict(place, "unchecked", "only equations, inequalities and chains of laws are checked")
        own = topics(relation.left) | topics(relation.right)
        is_related = row and (row.relation.left.op == "derivative" or not own.isdisjoint(row.topics[0] | row.topics[1]))
        if position or chain.role == "imposed" or not is_related:
            row = None
        offer = self._offer(relation, position, chain, row)
        strays = set() if offer == "identity" else self._strays(relation, chain)
        step = Step(relation, chain, choices, row, "" if formula.is_dismissed else offer, strays)
        found = self.judge.decide(step)
        if isinstance(found, LinkResult) and not (chain.role == "imposed" and not position and _is_repeated(found)):
            found = replace(found, link=replace(found.link, place=place))
            return explained(found, formula) if found.verdict == "refuted" else found
        is_new = is_atom(relation.left) and offer != "restatement"
        if position == 0 and (chain.role == "imposed" or is_new or (offer in ("", "identity") and chain.role != "row")):
            return _without_verdict(place, "given", "a definition, a hypothesis or a quoted result")
        return _without_verdict(place, "unchecked", str(found))

    def _strays(self, relation: Relation, chain: Chain) -> set[str]:
        """The letters that occur nowhere else on the page, unless the step may be what introduces them."""
        if any(side.op == "name" for side in relation.sides):
            return set()
        counts = Counter(letter for side in chain.sides for letter in letters(side))
        return {
            letter for letter, count in counts.items() if count == self.mentions[letter] == 1 and stem(letter) == letter
        }

    def _offer(self, relation: Relation, position: int, chain: Chain, row: Fact | None) -> str:
        """How the page offers the relation as following from what stands before it."""
        left, sign, right = relation
        formula = chain.formula
        if position:
            is_imposed = is_zero(right) or right.op == "number" or right.op == "identity"
            return "" if is_imposed and letters(left) else "link"
        if left.op == "derivative" and is_transparent(left) and letters(right) and not is_atom(right):
            return "restatement"
        if chain.role == "imposed" or formula.is_inline:
            return ""
        earlier = self.context.latest(left, sign, formula) if is_atom(left) or sign == "\\sim" else None
        if left.op == "derivative":
            return "" if is_zero(right) else "restatement"
        if earlier:
            is_argued = formula.zone in ("theorem", "proof") and earlier.formula.zone == "proof"
            return "restatement" if earlier.formula is not formula and (is_argued or chain.role == "follows") else ""
        if row and chain.role in ("row", "follows") and row.formula.section == formula.section:
            return "row"
        return "identity" if not is_atom(left) and not is_atom(right) and letters(left) and letters(right) else ""


def _is_repeated(result: LinkResult) -> bool:
    """A hypothesis that is stated again is still a hypothesis."""
    assumptions = result.grounds.assumptions if result.grounds else ()
    return result.verdict == "proved" and outline(result.link.statement) in map(outline, assumptions)


def _is_trifle(relation: Relation, formula: Formula) -> bool:
    """Such as `i = 1` or `n > 0` in a sentence."""
    left, _, right = relation
    is_index = is_plain_name(left) and left.text in ("i", "j", "k", "l") and not is_atom(right)
    return formula.is_inline and (is_index or relation.sign not in ("=", "\\sim"))


def _may_be_assumed(relation: Relation, chain: Chain) -> bool:
    """Not `a_ij = 0`, which the page means for some indices only."""
    left, sign, right = relation
    indices = (letters(left) | letters(right)) & set("ijkl")
    is_partial = len(indices) > 1 and not (letters(left) and letters(right))
    return sign in ("=", "\\sim") and not chain.is_conditional and not is_partial and left != right


def _without_verdict(place: Place, verdict: Verdict, reason: str) -> LinkResult:
    return LinkResult(Link(_UNREAD, place), verdict, reason, grounds=Grounds())


def _result(formula: Formula, steps: list[LinkResult]) -> Result:
    claim = claim_of(Term("and", *(step.link.statement for step in steps if step.is_read)), (), formula.place())
    name = formula.labels[0] if formula.labels else claim.name
    return Result(replace(claim, name=name, links=tuple(step.link for step in steps)), tuple(steps))
