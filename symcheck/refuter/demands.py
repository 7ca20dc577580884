"""Sorts the statements that an instance should meet into what they ask of its random variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import surely
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, number, substitute, zeros


class Fact(NamedTuple):
    """A term, with values for the indices of the ranges round it."""

    term: Term
    indices: tuple[tuple[Symbol, int], ...] = ()

    def inside(self, scope: Scope) -> Scope:
        for symbol, value in self.indices:
            scope = scope.with_integer(symbol, value)
        return scope

    @property
    def parts(self) -> list[Fact]:
        return [Fact(arg, self.indices) for arg in self.term.args]

    @property
    def written(self) -> Term:
        return substitute(self.term, {symbol: number(value) for symbol, value in self.indices})


@dataclass
class Demand:
    """What is asked of one random term, perhaps given another."""

    subject: Fact
    given: Fact | None
    mean: Fact | None = None
    variance: Fact | None = None
    is_normal: bool = False


def has_chance(term: Term) -> bool:
    return any(symbol.is_random for symbol in term.free)


def definite_variances(goals: Iterable[Term]) -> list[Term]:
    """What the normal laws among them ask of the constants."""
    variances = (goal.args[2] for goal in goals if goal.op in ("normal", "normal_given"))
    return [Term("is", variance, data="psd") for variance in variances if not has_chance(variance)]


class Demands:
    def __init__(self, constants: Scope, goals: Iterable[Term]) -> None:
        self.independent: list[Fact] = []
        self.chi_squared: list[Fact] = []
        self.vanishing: list[Fact] = []
        self._demands: dict[tuple[Term, Term | None], Demand] = {}
        self._covariances: dict[tuple[Term, Term], tuple[Fact, bool]] = {}
        for goal in goals:
            for fact in _facts(constants, Fact(goal)):
                self._sort(fact)
        self.conditional = [(demand, demand.given) for demand in self._demands.values() if demand.given]
        subjects = {s for demand, _ in self.conditional for s in demand.subject.term.free if s.is_random}
        self.conditional.sort(key=lambda pair: not subjects.isdisjoint(pair[1].term.free))
        plain = [
            demand for demand in self._demands.values() if not demand.given and demand.subject.term.shape[1] is ONE
        ]
        self.plain = [demand for demand in plain if demand.is_normal]
        self.plain += [each for each in plain if not each.is_normal and subjects.isdisjoint(each.subject.term.free)]

    def covariance(self, first: Demand, second: Demand) -> tuple[Fact, bool] | None:
        """Its value, and whether that is a correlation."""
        return self._covariances.get((first.subject.written, second.subject.written))

    def _demand(self, subject: Fact, given: Fact | None = None) -> Demand:
        return self._demands.setdefault((subject.written, given and given.written), Demand(subject, given))

    def _sort(self, fact: Fact) -> None:
        op, parts = fact.term.op, fact.parts
        if op in ("normal", "normal_given"):
            demand = self._demand(parts[0], *parts[3:])
            demand.mean, demand.variance, demand.is_normal = parts[1], parts[2], True
        elif op in ("independent", "chi2"):
            (self.independent if op == "independent" else self.chi_squared).append(fact)
        elif op == "eq" and not (self._sort_moment(*parts) or self._sort_moment(*parts[::-1])) and fact.term.is_random:
            self.vanishing.append(Fact(parts[0].term - parts[1].term, fact.indices))

    def _sort_moment(self, moment: Fact, value: Fact) -> bool:
        op, parts = moment.term.op, moment.parts
        if op not in ("E", "Var", "Cov", "Corr", "E_given", "Var_given"):
            return False
        if op in ("Cov", "Corr"):
            if not has_chance(value.term):
                first, second = (part.written for part in parts)
                if first is second:
                    self._demand(parts[0]).variance = value
                self._covariances[first, second] = value, op == "Corr"
                self._covariances[second, first] = Fact(value.term.T, value.indices), op == "Corr"
        elif parts[1:] or not has_chance(value.term):
            demand = self._demand(*parts)
            is_known = not any(
                symbol.is_random for symbol in value.term.free & parts[0].term.free - parts[-1].term.free
            )
            if op.startswith("E"):
                demand.mean = demand.mean or (value if is_known else Fact(zeros(value.term.shape), value.indices))
            elif is_known:
                demand.variance = demand.variance or value
        return True


def _facts(constants: Scope, fact: Fact) -> Iterator[Fact]:
    """The plain statements about chance that the fact holds."""
    term = fact.term
    if not has_chance(term):
        return
    if term.op in ("and", "surely"):
        for part in fact.parts:
            yield from _facts(constants, part)
    elif term.op == "forall":
        index = term.bound[0]
        for inner in fact.inside(constants).each(term):
            yield from _facts(constants, Fact(term.args[0], (*fact.indices, (index, inner.integers[index]))))
    elif term.op == "implies":
        if has_chance(term.args[0]) or surely(fact.inside(constants), term.args[0]):
            yield from _facts(constants, fact.parts[1])
    else:
        yield fact
