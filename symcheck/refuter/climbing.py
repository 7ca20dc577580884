"""For inequalities that fail rarely: change an instance's numbers, step by step, towards a smaller margin."""

import math
from collections.abc import Iterator
from random import Random

from flint import fmpq

from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.scalars import estimate
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import truth
from symcheck.evaluate.trials import Trial
from symcheck.evaluate.truths import SIGNS
from symcheck.refuter.problems import Draw
from symcheck.refuter.streams import InstanceStream, sizes_of
from symcheck.terms.shapes import ORDERS
from symcheck.terms.term import Term
from symcheck.work import is_used_up


def margin(trial: Trial, statement: Term) -> float:
    """How safely the statement holds, relative to its sides; infinite where that has no measure, or it is a tie."""
    try:
        found = min(_margin(scope, statement) for _, scope in trial.scope.outcomes(statement))
    except (NoValue, OverflowError):
        return math.inf
    return found if found > 1e-25 else math.inf


def _margin(scope: Scope, statement: Term) -> float:
    op, args = statement.op, statement.args
    if op == "forall":
        return min((_margin(inner, args[0]) for inner in scope.each(statement)), default=math.inf)
    if op == "implies":
        return _margin(scope, args[1]) if truth(scope, args[0]) else math.inf
    if op in ("and", "or"):
        return (min if op == "and" else max)((_margin(scope, part) for part in args), default=math.inf)
    if op in ORDERS:
        left, right = map(scope.number, args)
        gap = estimate(left - right) * (1 if 1 in SIGNS[op] else -1)
        if not left or not right:
            return gap / (_largest_summand(scope, args[0] if left else args[1]) or 1)
        return gap / (abs(estimate(left)) + abs(estimate(right)) or 1)
    if op == "is" and statement.property_name in ("psd", "pd", "positive", "nonnegative"):
        values = list(map(estimate, scope.run.bases.spectrum(scope.value(args[0])).values))
        return values[-1] / (values[0] if len(values) > 1 and values[0] else 1) if values else math.inf
    return math.inf


def _largest_summand(scope: Scope, term: Term) -> float:
    if term.op in ("add", "sub"):
        return max(abs(estimate(scope.number(arg))) + _largest_summand(scope, arg) for arg in term.args)
    return 0.0


def climb(stream: InstanceStream, draw: Draw, best: float, steps: int) -> Iterator[Trial]:
    random, sizes, reach = Random(draw.recipe.seed), sizes_of(stream.problem, draw.instance), 0.5
    for _ in range(steps):
        if not draw.numbers or is_used_up():
            return
        changes = list(draw.numbers)
        for position in random.sample(range(len(changes)), min(len(changes), random.choice((1, 1, 2, 3, 99)))):
            changes[position] = _nudged(changes[position], reach, random)
        other = stream.problem.draw(sizes, draw.recipe._replace(changes=tuple(changes)))
        if other and (trial := stream.question.trial(other.instance, hasty=True)):
            yield trial
            if (found := margin(trial, stream.problem.statement)) < best:
                draw, best, reach = other, found, min(2.0, reach * 1.6)
                continue
        reach = max(1e-4, reach * 0.92)


def _nudged(x: fmpq, reach: float, random: Random) -> fmpq:
    if random.random() < 0.15:
        return x * random.choice((0, -1, 2, 10, fmpq(1, 2), fmpq(1, 10)))
    step = reach * max(abs(estimate(x)), 0.1)
    grid = fmpq(10) ** (math.floor(math.log10(min(step, 1e30))) - 1)
    return ((x / grid).round() + round(random.gauss(0, min(step, 1e30)) / float(grid))) * grid
