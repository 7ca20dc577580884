"""What a page has said so far, and which of it bears on a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from symcheck.referee.expressions import (
    ATOMS,
    MOMENTS,
    Expr,
    atoms,
    is_plain_name,
    is_too_long,
    letters,
    make,
    name,
    number,
    rewritten,
    spelt,
    substituted,
    walk,
)
from symcheck.referee.fitting import Choices
from symcheck.referee.laws import density, is_normal
from symcheck.referee.page import Formula
from symcheck.referee.relations import Relation, is_transparent
from symcheck.terms.claims import Place

_REMEMBERED = 80  # facts, besides those that a step cites, so that time grows in step with a book's length
_RELEVANT, _DEFINITIONS = 9, 5
_ROUNDS = 3
_SITUATION = 3  # formulas for which an inline `x = 0` holds
# The letter of the argument tells which function these are: `p(x)` says nothing of `p(y)`.
_PROBABILITIES = ("p", "P", "q", "Pr", "bbP", "pi", "h", "H", "I", "E", "Var", "Cov", "var")


@dataclass(frozen=True, eq=False)
class Fact:
    relation: Relation
    formula: Formula
    place: Place
    choices: Choices
    remark: str = ""  # where it comes from, if the page does not print it
    is_unsafe: bool = False  # it has a slip or two readings. The page is followed, but no finding may rest on this

    def may_testify(self, formula: Formula) -> bool:
        """What another section says may no longer hold."""
        return self.formula.section == formula.section and not self.is_unsafe

    @cached_property
    def topics(self) -> tuple[frozenset[str], frozenset[str]]:
        return topics(self.relation.left), topics(self.relation.right)


def is_atom(expr: Expr) -> bool:
    return expr.op in ATOMS or (expr.op == "derivative" and not is_transparent(expr))


@lru_cache(maxsize=8192)
def topics(expr: Expr) -> frozenset[str]:
    """Its names and unknowns. A vector, its entries and the matrix of the same letter are one topic."""
    if expr.op == "name":
        is_indexed = any(letters(arg) & set("ijkl") for arg in expr.args)
        return frozenset([(expr.text if is_indexed else spelt(expr)).lower()])
    if is_atom(expr):
        return frozenset([spelt(substituted(expr, {name(letter): name("i") for letter in "jkl"}))])
    if expr.op == "derivative":
        return topics(expr.args[0])
    hidden = [part for part in walk(expr) if part.op == "derivative" and is_atom(part)]
    return frozenset[str]().union(*map(topics, (*atoms(expr), *hidden)))


@lru_cache(maxsize=8192)
def has_moments(expr: Expr) -> bool:
    return any(part.op == "apply" and part.text in MOMENTS for part in walk(expr))


class Context:
    def __init__(self) -> None:
        self._facts: list[Fact] = []  # the newest stands last
        self._labelled: dict[str, list[Fact]] = {}

    def add(self, fact: Fact, replaces: bool = False) -> None:
        """A new formula for a name in the same names takes the place of the old one, which it might contradict."""
        left, sign, right = fact.relation
        if is_too_long(left, right):
            return
        self._facts = [
            old
            for old in self._facts[-_REMEMBERED:]
            if old.relation[:2] != (left, sign) or not (replaces or old.topics[1] == fact.topics[1])
        ]
        self._facts.append(fact)
        for label in fact.formula.labels:
            self._labelled.setdefault(label, []).append(fact)
        if sign == "\\sim" and is_normal(right) and right.text == ",":
            for moment, value in zip(("E", "Var"), right.args[1:], strict=True):
                self.add(replace(fact, relation=Relation(make("apply", left, text=moment), "=", value)), replaces=True)

    def testifying(self, formula: Formula) -> Context:
        nearby = Context()
        nearby._facts = [fact for fact in self._facts if fact.may_testify(formula)]
        nearby._labelled = self._labelled
        return nearby

    def forget(self, head: Expr) -> None:
        self._facts = [fact for fact in self._facts if fact.relation.left != head]

    def cited(self, formula: Formula) -> list[Fact]:
        return [fact for label in formula.cited for fact in reversed(self._labelled.get(label, ()))]

    def _current(self, formula: Formula) -> list[Fact]:
        """The nearest first."""
        return [fact for fact in dict.fromkeys([*self.cited(formula), *reversed(self._facts)]) if _lasts(fact, formula)]

    def latest(self, head: Expr, sign: str, formula: Formula, besides: Fact | None = None) -> Fact | None:
        """The last formula for a name, or for a function with these arguments put in."""
        for fact in self._current(formula):
            if besides and fact.relation == besides.relation:
                continue
            if fact.relation.sign == sign and (found := fact if fact.relation.left == head else _instance(fact, head)):
                return found
        return None

    def derivatives_beside(self, row: Fact) -> list[Fact]:
        """The row and the other derivatives in its display; or, if it only sets one to zero, that one's formula."""
        derivatives = [fact for fact in (row, *reversed(self._facts)) if fact.relation.left.op == "derivative"]
        worked = [fact for fact in dict.fromkeys(derivatives) if letters(fact.relation.right)]
        if row in worked:
            return [fact for fact in worked if fact.formula is row.formula]
        variable = row.relation.left.args[1]
        return [fact for fact in worked if fact.relation.left.args[1] == variable and fact.may_testify(row.formula)][:1]

    def laws_in(self, expr: Expr, formula: Formula, besides: Fact | None = None) -> list[Fact]:
        """The latest law of each name in it, be it that of a column of names."""
        found: dict[Expr, Fact] = {}
        for fact in self._current(formula):
            variable, sign, _ = fact.relation
            names = variable.args if variable.op == "block" else [variable]
            if (
                sign == "\\sim"
                and fact is not besides
                and any(part in names and part not in found for part in atoms(expr))
            ):
                found |= dict.fromkeys(names, fact)
        return list(dict.fromkeys(found.values()))

    def _defining(self, call: Expr, sign: str, formula: Formula, besides: Fact | None = None) -> Fact | None:
        """The page's own formula for a function comes before the usual one."""
        if (own := self.latest(call, sign, formula, besides)) or call.op != "call":
            return own
        if not (usual := density(call, of_vectors=formula.has_transposes)):
            return None
        return Fact(Relation(call, "=", usual), formula, formula.place(), {}, f"the usual density of {spelt(call)}")

    def written_out(self, expr: Expr, formula: Formula, used: list[Fact], signs: Sequence[str]) -> Expr:
        """With each function that has a formula replaced by that."""
        for _ in range(_ROUNDS):
            calls = [atom for atom in atoms(expr) if atom.op == "call"]
            found = [
                next(filter(None, (self._defining(call, sign, formula) for sign in signs)), None) for call in calls
            ]
            expr = substituted(expr, {fact.relation.left: fact.relation.right for fact in found if fact})
            used += filter(None, found)
            if is_too_long(expr):
                break
        return expr

    def relevant(self, goals: Sequence[Relation], formula: Formula, rows: Sequence[Fact]) -> list[Fact]:
        """The rows before, and then the facts that speak of the goals' names, of the names in those, and so on."""
        sides = [side for goal in goals for side in goal.sides]
        cited = self.cited(formula)
        wants_moments = any(map(has_moments, sides))
        current = [fact for fact in self._current(formula) if fact.relation.sign == "="]
        current = [fact for fact in current if wants_moments or not has_moments(fact.relation.left)]
        current = [
            fact for fact in current if fact.formula.section == formula.section or _travels(fact) or fact in cited
        ]
        row = next(iter(rows), None)
        chosen = list(dict.fromkeys([*rows, *_definitions(sides, current)]))
        for _ in range(_ROUNDS):
            count = len(chosen)
            sides += [side for fact in chosen for side in fact.relation.sides]
            known = frozenset[str]().union(*map(topics, sides))
            calls = {atom: None for side in sides for atom in atoms(side) if atom.op == "call"}
            calls |= {side: None for side in sides if side.op == "derivative"}
            instances = [self._defining(call, "=", formula, besides=row) for call in calls]
            for fact in [*instances, *_means(sides, formula), *(fact for fact in current if _bears_on(fact, known))]:
                is_new = fact and all(fact.relation != other.relation for other in chosen)
                is_defined = (
                    fact
                    and fact.remark
                    and any(other.relation.left == fact.relation.left for other in [*chosen, *current])
                )
                if fact and is_new and not is_defined and len(chosen) < _RELEVANT:
                    chosen.append(fact)
            if len(chosen) in (count, _RELEVANT):
                break
        return chosen

    def _formula_for(self, atom: Expr, variable: Expr, formula: Formula) -> Fact | None:
        """In a derivative, `f` stands for `f(x, y)` too."""
        for fact in self._current(formula) if is_plain_name(atom) else ():
            head, sign, value = fact.relation
            if head == atom:
                break
            if head.op == "call" and head.args[0] == atom and sign == "=" and variable in head.args:
                return (
                    replace(fact, relation=Relation(atom, "=", value)) if all(map(is_plain_name, head.args)) else None
                )
        return self.latest(atom, "=", formula)

    def expanded(self, expr: Expr, formula: Formula, used: list[Fact], wholly: bool) -> Expr:
        """With the definitions written out in each derivative. Unless `wholly`, names in a formula are held fixed."""
        cells = [cell for part in walk(expr) if part.op == "block" for cell in part.args]  # of a Jacobian

        def derivative(part: Expr) -> Expr | None:
            if part.op != "derivative":
                return None
            body, variable, facts = rewritten(part.args[0], derivative), part.args[1], list[Fact]()
            if body.op == "call" and variable not in walk(body):  # as in `dL(bhat)/db`
                variable = next(
                    (arg for arg in body.args[1:] if arg == variable._replace(text=f"{variable.text}hat")), variable
                )
            for _ in range(_ROUNDS):
                hidden = [atom for atom in atoms(body) if atom.op != "name" or wholly or atom == body]
                found = [self._formula_for(atom, variable, formula) for atom in hidden if atom != variable]
                new = [fact for fact in found if fact and variable.text in letters(fact.relation.right)]
                body = substituted(body, {fact.relation.left: fact.relation.right for fact in new})
                facts += new
                if is_too_long(body):
                    return part
            if part in cells and not facts and (fixed := self.latest(body, "=", formula)):
                used.append(fixed)
                return number(0)
            if not is_transparent(written := make("derivative", body, variable)):
                return part
            used.extend(facts)
            return written

        return rewritten(expr, derivative)


def _lasts(fact: Fact, formula: Formula) -> bool:
    left, _, right = fact.relation
    is_case = left.op == "name" and fact.formula.is_inline and not letters(right)
    return not is_case or formula.number - fact.formula.number <= _SITUATION


def _travels(fact: Fact) -> bool:
    """Into another section. A definition or a property may, but a row of a derivation holds only there."""
    left, _, right = fact.relation
    return is_atom(left) or has_moments(left) or left.op == "derivative" or not letters(right) or len(walk(left)) < 6


def _definitions(sides: Sequence[Expr], facts: Sequence[Fact]) -> list[Fact]:
    """The latest formula for each name in the sides, and for each name in those."""
    latest = {fact.topics[0]: fact for fact in reversed(facts) if fact.relation.left.op == "name"}
    found: list[Fact] = []
    pending = list(sides)
    for side in pending:
        for atom in atoms(side):
            fact = latest.get(topics(atom))
            if fact and fact not in found and fact.relation.left.text == atom.text and len(found) < _DEFINITIONS:
                found.append(fact)
                pending.append(fact.relation.right)
    return found


def _bears_on(fact: Fact, known: frozenset[str]) -> bool:
    left, right = fact.topics
    if left and left <= known:
        return True
    return bool(right) and right <= known and (not is_atom(fact.relation.left) or len(right) > 1 and bool(left & known))


def _instance(fact: Fact, wanted: Expr) -> Fact | None:
    """A formula for a function, or for its derivative, with other arguments put in."""
    (head, sign, body), call = fact.relation, wanted
    if head.op == call.op == "derivative" and head.args[1] == call.args[1]:
        head, call = head.args[0], call.args[0]
    if call.op != "call" or (head.op, head.text, head.args[:1]) != (call.op, call.text, call.args[:1]):
        return None
    if head.args[0].text in _PROBABILITIES or len(set(head.args)) != len(call.args):
        return None
    values = {old: new for old, new in zip(head.args, call.args, strict=True) if old != new}
    if not all(old.op == "name" and old in walk(body) and letters(old).isdisjoint("ijkl") for old in values):
        return None
    # A parameter must not hide in what is not understood, or in its own entries.
    hidden = {letter for part in walk(body) if part.op in ("opaque", "over", "derivative") for letter in letters(part)}
    hidden |= {part.text for part in walk(body) if part.op == "name" and part.args and name(part.text) in values}
    if any(old.text in hidden for old in values):
        return None
    return replace(fact, relation=Relation(wanted, sign, substituted(body, values)))


def _means(sides: Sequence[Expr], formula: Formula) -> Iterator[Fact]:
    """By custom, a bar stands for the mean of the family that has the same letter."""
    parts = [part for side in sides for part in walk(side)]
    for mean in dict.fromkeys(part for part in parts if part.op == "name" and part.text.endswith("bar")):
        for total in (part for part in parts if part.op == "sum" and part.args[1:] and part.args[1].text == "1"):
            member = Expr("name", mean.text.removesuffix("bar"), (name(total.text),))
            if member in atoms(total.args[0]) and mean.args in ((), total.args[2:]):
                value = make("div", total.with_args([member, *total.args[1:]]), total.args[2])
                yield Fact(Relation(mean, "=", value), formula, formula.place(), {}, "a bar is taken for the mean")
                break
