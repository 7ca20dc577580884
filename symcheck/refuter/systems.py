"""Instances that sampling would miss: at the smallest sizes, all the conditions are solved together, as one system."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symcheck.evaluate.closed import assignments
from symcheck.evaluate.deciding.quantifiers import search
from symcheck.evaluate.limits import BRISK, NoValue, work_limit
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.refuter.problems import Problem
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term

_MOST_SIZES, _MOST_INDICES = 12, 8


def solved(problem: Problem, goal: Term, seconds: float) -> Instance | None:
    """A proposal that meets the assumptions and the goal."""
    reals = tuple(symbol for symbol in problem.symbols if not symbol.is_integer)
    if not reals or any(symbol.is_random or symbol.is_family or symbol.is_function for symbol in reals):
        return None
    existence = Term("some", Term("and", *problem.assumptions, goal), data=reals)
    with work_limit(seconds, BRISK), suppress(NoValue):
        for integers in _smallest_integers(problem):
            with suppress(NoValue):
                if point := search(Scope.on(Instance(integers)), existence).point:
                    return Instance(integers, {symbol: [x] for symbol, x in zip(reals, point, strict=True)})
    return None


def _smallest_integers(problem: Problem) -> Iterator[dict[Symbol, int]]:
    indices = [symbol for symbol in problem.symbols if symbol.is_integer and symbol.bounds]
    for sizes in islice(problem.smallest_sizes(), _MOST_SIZES):
        yield from islice(assignments(indices, dict(sizes)), _MOST_INDICES)
