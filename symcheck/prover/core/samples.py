"""Instances of the hypotheses. A subgoal that is false on one of them is not worth trying to prove."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from random import Random
from typing import TYPE_CHECKING

from flint import fmpq

from symcheck.evaluate.limits import BRISK, NoValue, work_limit
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import truth
from symcheck.kernel.conditions import stands_alone
from symcheck.prover.core.tactic import tactic
from symcheck.refuter.streams import InstanceStream, whole_question
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import LAWS
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.prover.core.context import Context

MOST_SAMPLES = 8
MOST_DRAWS = 24
LARGEST_SIZE = 4
MOST_ENTRIES = 400  # of a matrix of fixed size
PATIENCE = 0.006  # seconds for one statement on one sample


def first_samples(claim: Claim, link: Term) -> list[Scope]:
    assumptions = list(claim.assumptions)
    while link.op == "implies" and stands_alone(link.args[0]):
        assumptions.append(link.args[0])
        link = link.args[1]
    stream, found = InstanceStream(whole_question(claim._replace(assumptions=tuple(assumptions)), link, points=0)), []
    with work_limit(math.inf, BRISK):
        for draw in islice(stream.varied(wishful=False), MOST_DRAWS):
            small = draw and all(value <= LARGEST_SIZE for value in draw.instance.integers.values())
            if draw and small and (trial := stream.question.trial(draw.instance, hasty=True)) and not trial.misuses:
                found.append(trial.scope)
            if len(found) == MOST_SAMPLES - 2:
                break
        for scope in found[:1]:  # many a likely step fails only where something is zero
            instance = scope.run.instance
            for symbol, values in list(instance.values.items())[:MOST_SAMPLES]:
                zeros = [Matrix(a.rows, a.columns, [fmpq(0)] * len(a.entries)) for a in values]
                trial = stream.question.trial(replace(instance, values={**instance.values, symbol: zeros}), hasty=True)
                found += [trial.scope] if trial and not trial.misuses else []
    return found


def _truth(scope: Scope, statement: Term, hasty: bool) -> bool | None:
    if _unknowns(scope, statement):
        return None
    with work_limit(PATIENCE, BRISK), suppress(NoValue):
        misuses = len(scope.run.misuses)
        found = truth(scope, statement, hasty)
        return found if len(scope.run.misuses) == misuses else None
    return None


def _unknowns(scope: Scope, statement: Term) -> list[Symbol]:
    return sorted(symbol for symbol in statement.free if symbol not in scope.integers and symbol not in scope.values)


@lru_cache(maxsize=4096)
def _is_testable(statement: Term) -> bool:
    if any((term.shape[0].constant or 0) * (term.shape[1].constant or 0) > MOST_ENTRIES for term in statement.walk()):
        return False
    beyond = ("max", "min", "argmax", "argmin", "every", "partial", "smooth", *LAWS)
    return not statement.is_random and statement.ops.isdisjoint(beyond)


@tactic("sample instances")
def refute(ctx: Context, statement: Term) -> bool:
    """Drop a subgoal that is false on a sample, which costs far less than failing to prove it."""
    samples = ctx.samples
    return _is_testable(statement) and any(_truth(scope, statement, hasty=True) is False for scope in samples)


def samples_refute(claim: Claim, link: Term) -> bool:
    return _is_testable(link) and any(_truth(scope, link, hasty=True) is False for scope in first_samples(claim, link))


def _extended(scope: Scope, new: list[Symbol], random: Random) -> Iterator[Scope]:
    if not new:
        yield scope
        return
    symbol = new[0]
    if symbol.is_integer:
        scopes = [scope.with_integer(symbol, value) for value in range(LARGEST_SIZE + 1)]
    else:  # the variable of an optimum: the declared one of that name meets its constraints
        twins = [value for old, value in scope.values.items() if (old.name, old.shape) == (symbol.name, symbol.shape)]
        rows, columns = scope.extent(symbol.shape)
        drawn = Matrix(rows, columns, [fmpq(random.randint(-3, 3)) for _ in range(rows * columns)])
        scopes = [scope.with_values({symbol: value}) for value in [*twins[:1], [drawn]]]
    for inner in scopes:
        yield from _extended(inner, new[1:], random)


def narrowed(samples: list[Scope], assumptions: list[Term]) -> list[Scope]:
    """The samples that meet more assumptions, with values for the symbols that these bring in."""
    statement, random, found = Term("and", *assumptions), Random(0), []
    for scope in samples if _is_testable(statement) else ():
        new = sorted(_unknowns(scope, statement), key=lambda symbol: len(symbol.needs))
        if len(new) <= 2 and not any(symbol.is_family or symbol.is_random for symbol in new):
            with suppress(NoValue):
                found += [inner for inner in _extended(scope, new, random) if _truth(inner, statement, hasty=False)]
    return found if len(found) <= MOST_SAMPLES else random.sample(found, MOST_SAMPLES)
