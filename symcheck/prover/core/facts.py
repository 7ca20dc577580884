"""Statements with the steps that would prove them, and their assembly into a certificate."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, final

from symcheck.kernel.certificates import Certificate, Step
from symcheck.kernel.definitions import meaning
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

Reason = tuple[str, "list[Fact]", Any]


@final
class Fact:
    """`reason` gives the rule, the premises and the rule's data. It is called only if the final proof needs it."""

    __slots__ = ("statement", "reason", "tactic")

    def __init__(self, statement: Term, reason: Callable[[], Reason]) -> None:
        self.statement, self.reason = statement, reason
        self.tactic = ""  # that made it; a fact on the way to another has none of its own


def by(rule: str, statement: Term, *premises: Fact, data: Any = None) -> Fact:
    return Fact(statement, lambda: (rule, list(premises), data))


def assumed(statement: Term) -> Fact:
    return by("assume", statement)


def logic(statement: Term, *premises: Fact) -> Fact:
    if len(premises) == 1 and premises[0].statement is statement:
        return premises[0]
    return by("logic", statement, *premises)


def unfolded(fact: Fact) -> Fact:
    return logic(meaning(fact.statement) or fact.statement, fact)


def discharged(assumption: Term, fact: Fact) -> Fact:
    return by("discharge", Term("implies", assumption, fact.statement), fact)


def generalised(symbols: tuple[Symbol, ...], fact: Fact) -> Fact:
    return by("generalise", Term("every", fact.statement, data=symbols), fact)


def certificate(root: Fact) -> Certificate:
    steps: dict[Step, int] = {}
    tactics: dict[Step, str] = {}
    places: dict[Fact, int] = {}
    cited: dict[str, Certificate] = {}
    reasons: dict[Fact, Reason] = {}
    stack = [(root, root.tactic)]
    while stack:
        fact, tactic = stack[-1]
        if fact not in reasons:
            reasons[fact] = fact.reason()
        rule, premises, data = reasons[fact]
        if waiting := [premise for premise in premises if premise not in places]:
            stack += [(premise, premise.tactic or tactic) for premise in reversed(waiting)]
            continue
        stack.pop()
        if rule == "lemma":
            cited[data[0]] = data[1]
            data = data[0]
        step = Step(rule, fact.statement, tuple(places[premise] for premise in premises), data)
        places[fact] = steps.setdefault(step, len(steps))
        tactics.setdefault(step, tactic)
    count = places[root] + 1
    return Certificate(tuple(steps)[:count], cited, tuple(tactics.values())[:count])


def distinct(facts: Iterable[Fact]) -> list[Fact]:
    return list({fact.statement: fact for fact in facts}.values())


def surely(fact: Fact) -> Fact:
    return by("generalise", Term("surely", fact.statement), fact)
