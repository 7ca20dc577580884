"""The search for kinds of values with which formulas fit: the fewest and weakest guesses are overturned."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from symcheck.referee.expressions import ATOMS, Expr, Unsupported, atoms, letters, walk
from symcheck.referee.guesses import CORRECTED, DEFAULT, FIRM, LEARNT, USED, Guess, Guesses, stem
from symcheck.referee.page import Formula
from symcheck.referee.relations import Relation
from symcheck.referee.shaping import Misfit, Shaper
from symcheck.referee.unknowns import PLAIN, Unknown, Variant
from symcheck.terms.shapes import ShapeError
from symcheck.terms.term import Term

_TRIES = 60
_ODD_KIND = 1.5  # two small letters that are vectors are likelier than one that is a matrix
_KINDS = ("scalar", "vector", "matrix", "row")
_FIXED = {
    "identity": Guess("matrix", USED, "the identity"),
    "ones": Guess("vector", USED, "a vector of ones"),
}
Choices = Mapping[str, Guess]


@dataclass
class Fit:
    choices: Choices  # the guess for each name, or what took its place
    misfit: Misfit | None = None  # what went wrong with the first guesses
    is_found: bool = True
    is_exhausted: bool = False  # no choices fit that leave the firm guesses standing


class Fitter:
    def __init__(self, guesses: Guesses) -> None:
        self.guesses = guesses

    def _chooser(self, choices: dict[str, Guess], formula: Formula) -> Callable[[Expr], Guess]:
        def choose(atom: Expr) -> Guess:
            if (key := self.guesses.key(atom)) not in choices:
                choices[key] = _FIXED.get(atom.op) or self.guesses.guess(atom, formula)
            return choices[key]

        return choose

    def fit(self, relations: Sequence[Relation], formula: Formula, start: Choices, limit: int = CORRECTED) -> Fit:
        """Only guesses that weigh less than `limit` may be overturned. It may raise `Unsupported`."""
        guessed, order = dict(start), count()
        queue: list[tuple[float, int, float, dict[str, Guess]]] = [(0, next(order), 0, {})]
        seen: set[frozenset[tuple[str, str]]] = set()
        first: Misfit | None = None
        is_clear = True
        for _ in range(8 * _TRIES if limit == FIRM else _TRIES):
            if not queue:
                break
            *_, cost, changes = heapq.heappop(queue)
            choices = guessed | changes
            shaper = Shaper(self._chooser(choices, formula), self.guesses.notation.indices)
            try:
                for relation in relations:
                    shaper.relation(relation)
                return Fit(choices, first)
            except Unsupported:
                if not changes:
                    raise
                is_clear = False
            except Misfit as misfit:
                first, guessed = first or misfit, choices | guessed
                for key, guess, price in self._alternatives(misfit, guessed, limit):
                    changed = changes | {key: guess}
                    state = frozenset((name, each.kind) for name, each in changed.items())
                    if key not in changes and state not in seen:
                        seen.add(state)
                        heapq.heappush(queue, (cost + price - misfit.progress / 4, next(order), cost + price, changed))
        return Fit(guessed, first, is_found=False, is_exhausted=is_clear and not queue)

    def attempt(self, relations: Sequence[Relation], formula: Formula, limit: int = CORRECTED) -> Fit | None:
        """A fit from the first guesses, or None if the formulas have no reading."""
        try:
            return self.fit(relations, formula, {}, limit)
        except Unsupported:
            return None

    def _alternatives(self, misfit: Misfit, guessed: Choices, limit: int) -> Iterator[tuple[str, Guess, float]]:
        for part in dict.fromkeys(inner for whole in misfit.parts for inner in _choosable(whole)):
            key = self.guesses.key(part)
            if (guess := guessed.get(key)) is None or guess.weight >= limit:
                continue
            is_capital = part.op == "name" and stem(part.text)[:1].isupper()
            for kind in _KINDS:
                is_usual = kind == "scalar" or kind == ("matrix" if is_capital else "vector") or part.op != "name"
                oddness = -1 if kind == guess.kind else 3 if kind == "row" else 0 if is_usual else _ODD_KIND
                if kind != guess.kind or guess.sizes:
                    weight = LEARNT if guess.weight > DEFAULT or kind != "scalar" else DEFAULT
                    yield key, Guess(kind, weight, "so that the shapes fit"), guess.weight + oddness

    def build(
        self,
        goals: Sequence[Relation],
        formula: Formula,
        choices: Choices,
        facts: Sequence[tuple[Relation, Choices]] = (),
        variant: Variant = PLAIN,
        fixed: frozenset[str] = frozenset(),
    ) -> Reading:
        """The goals as terms, with each fact that fits beside them."""
        chosen = dict(choices)
        shaper = Shaper(self._chooser(chosen, formula), self.guesses.notation.indices, variant)
        builders = [shaper.relation(goal) for goal in goals]
        own = list(shaper.unknowns.known.values())
        for position, (fact, theirs) in enumerate(facts):
            chosen |= {key: guess for key, guess in theirs.items() if key not in chosen}
            try:
                builders.append(shaper.relation(fact))
            except (Misfit, Unsupported):
                others = [*facts[:position], *facts[position + 1 :]]
                reading = self.build(goals, formula, choices, others, variant, fixed)
                reading.facts.insert(position, None)
                return reading
        self._mark_random(shaper, [fact for fact, _ in facts], formula, fixed)
        shaper.unknowns.settle()
        terms = [build() for build in builders[: len(goals)]]
        return Reading(terms, [_built(build) for build in builders[len(goals) :]], shaper, own)

    def _mark_random(self, shaper: Shaper, facts: Sequence[Relation], formula: Formula, fixed: frozenset[str]) -> None:
        """What the page says is random, what is made of that, and what else an expectation could be over."""
        if not shaper.averaged:
            return
        known = list(shaper.unknowns.known.values())
        names = [part for unknown in known for part in walk(unknown.atom) if part.op == "name"]
        random = {part.text for part in names if self.guesses.is_random(part, formula)} - fixed
        for fact in [*reversed(facts), *facts]:
            if fact.left.op == "name" and fact.left.text not in fixed and _varies(fact.right, random):
                random.add(fact.left.text)
        for unknown in known:
            is_hidden = unknown.atom.op != "name" and unknown not in shaper.outside
            unknown.is_random = is_hidden or not random.isdisjoint(letters(unknown.atom))
        for members in shaper.averaged:
            if not any(unknown.is_random for unknown in members):
                for unknown in [each for each in members if each not in shaper.outside] or members:
                    unknown.is_random = (
                        unknown.text not in shaper.unknowns.dimensions and unknown.atom.text not in fixed
                    )


@dataclass
class Reading:
    goals: list[Term]
    facts: list[Term | None]
    shaper: Shaper
    own: list[Unknown]  # those of the goals


def _built(build: Callable[[], Term]) -> Term | None:
    try:
        return build()
    except ShapeError:
        return None


def _varies(expr: Expr, random: set[str]) -> bool:
    if expr.op in ATOMS:
        return expr.op == "name" and expr.text in random
    return not (expr.op == "apply" and expr.text in ("E", "Var", "Cov")) and any(_varies(a, random) for a in expr.args)


def _choosable(expr: Expr) -> list[Expr]:
    return [*atoms(expr), *(part for part in walk(expr) if part.op in ("identity", "ones", "derivative"))]
