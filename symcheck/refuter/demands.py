"""Sorts the statements that an instance should meet into what they ask of its random variables."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from symcheck.evaluate.limits import require
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import surely
from symcheck.refuter.goals import Bindings, with_bindings
from symcheck.refuter.sampler import Sampler
from symcheck.terms.shapes import QUANTIFIERS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number, substitute, var, zeros


class Fact(NamedTuple):
    """A term, with values for the variables that are bound round it."""

    term: Term
    bindings: Bindings = {}

    def inside(self, scope: Scope) -> Scope:
        return with_bindings(scope, self.bindings)

    @property
    def parts(self) -> list[Fact]:
        return [Fact(arg, self.bindings) for arg in self.term.args]

    @property
    def written(self) -> Term:
        return substitute(self.term, {symbol: number(k) for symbol, k in self.bindings.items() if isinstance(k, int)})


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
    def __init__(self, constants: Scope, goals: Iterable[Term], sampler: Sampler) -> None:
        self.independent: list[Fact] = []
        self.chi_squared: list[Fact] = []
        self.vanishing: list[Fact] = []
        self._demands: dict[tuple[Term, Term | None], Demand] = {}
        self._covariances: dict[tuple[Term, Term], tuple[Fact, bool]] = {}
        for goal in goals:
            for fact in _facts(constants, Fact(goal), sampler):
                self._sort(fact)
        self.conditional = [(demand, demand.given) for demand in self._demands.values() if demand.given]
        subjects = {s for demand, _ in self.conditional for s in demand.subject.term.free if s.is_random}
        self.conditional.sort(key=lambda pair: not subjects.isdisjoint(pair[1].term.free))
        plain = [
            demand for demand in self._demands.values() if not demand.given and demand.subject.term.shape[1] is ONE
        ]
        self.plain = [demand for demand in plain if demand.is_normal]
        if sampler.chance(0.75):  # else their moments are left to luck and to the solver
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
            mean, variance = (None if _rests_on(value, parts[0], *parts[3:]) else value for value in parts[1:3])
            demand.mean, demand.variance, demand.is_normal = mean or demand.mean, variance or demand.variance, True
        elif op in ("independent", "chi2"):
            (self.independent if op == "independent" else self.chi_squared).append(fact)
        elif op == "eq" and not (self._sort_moment(*parts) or self._sort_moment(*parts[::-1])) and fact.term.is_random:
            self.vanishing.append(Fact(parts[0].term - parts[1].term, fact.bindings))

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
                self._covariances[second, first] = Fact(value.term.T, value.bindings), op == "Corr"
        elif not _rests_on(value, *parts):
            demand = self._demand(*parts)
            if op.startswith("E"):
                demand.mean = demand.mean or value
            else:
                demand.variance = demand.variance or value
        elif op == "E_given":  # as in `E(x | y) = E(x)`
            demand = self._demand(*parts)
            demand.mean = demand.mean or Fact(zeros(value.term.shape), value.bindings)
        return True


def _rests_on(value: Fact, subject: Fact, given: Fact | None = None) -> bool:
    """Whether the value of a moment may not be known before the subject is built."""
    unknown = subject.term.free - given.term.free if given else value.term.free
    return any(symbol.is_random for symbol in value.term.free & unknown)


def _facts(constants: Scope, fact: Fact, sampler: Sampler) -> Iterator[Fact]:
    """The plain statements about chance that the fact holds, or some that would make it true."""
    term, scope, inner = fact.term, fact.inside(constants), list[Fact]()
    if not has_chance(term):
        return
    if term.op in ("and", "surely"):
        inner = fact.parts
    elif term.op in ("forall", "forsome"):
        index = term.bound[0]
        inner = [Fact(term.args[0], {**fact.bindings, index: each.integers[index]}) for each in scope.each(term)]
        inner = inner if term.op == "forall" else sampler.random.sample(inner, min(1, len(inner)))
    elif term.op in QUANTIFIERS:
        point = {x: a for x in term.bound if (a := sampler.matrix(*scope.extent(x.shape), x.properties))}
        require(len(point) == len(term.bound), "no value has the properties")
        inner = [Fact(_behind_forms(term) or term.args[0], {**fact.bindings, **point})]
    elif term.op == "implies":
        inner = fact.parts[1:] if has_chance(term.args[0]) or surely(scope, term.args[0]) else []
    else:
        yield fact
    for each in inner:
        yield from _facts(constants, each, sampler)


def _behind_forms(term: Term) -> Term | None:
    """The law of `x`, if the term says that `a' x` is normal for every vector `a`."""
    law, a = term.args[0], var(term.bound[0])
    if term.op != "each" or law.op != "normal" or law.args[0].shape != SCALAR or a.shape[1] is not ONE:
        return None
    form, mean, variance = law.args
    x = Term("grad", form, a)
    if has_chance(mean) or has_chance(variance):
        return Term("normal", x, Term("E", x), Term("Var", x))
    return Term("normal", x, Term("grad", mean, a), Term("hessian", variance, a) / number(2))
