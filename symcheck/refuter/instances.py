"""Witnesses: a claim about nothing is never proved, so each proof needs an instance that meets all the conditions."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, takewhile
from typing import Any

from symcheck.evaluate.limits import BRISK, THOROUGH, NoValue, work_limit
from symcheck.evaluate.optima import score
from symcheck.evaluate.outsized import can_be_met
from symcheck.evaluate.scalars import evident_sign
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.evaluate.trials import Question, Trial
from symcheck.kernel.conditions import side_conditions
from symcheck.refuter import describing, norms
from symcheck.refuter.examples import Example, Misuse
from symcheck.refuter.points import RandomPoints
from symcheck.refuter.problems import MAX_DRAWN, Problem
from symcheck.refuter.storing import restored
from symcheck.refuter.streams import InstanceStream, ascending, sizes_of, whole_question
from symcheck.refuter.systems import solved
from symcheck.terms.claims import Claim
from symcheck.terms.logic import TRUE
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term
from symcheck.work import is_used_up, seconds_left

_BRISK_DRAWS = 60
_SIZE_DRAWS, _SMALL_SIZES, _DRAWS_PER_SIZE = 120, 30, 5
_OUTSIZED = 400  # entries of a symbol that is not written out, in a claim that has values too large to draw
_INVERTING = frozenset(("inv", "pow", "part", "eigval", "eigvec", "eigvecs", "singval"))


def find_witness(
    claim: Claim, statement: Term, seconds: float, also: Collection[Symbol] = ()
) -> Example | Misuse | None:
    """`also` are symbols to choose together with those of the statement."""
    if by_norm := norms.by_norms(claim, statement, partial(find_witness, seconds=seconds / 4, also=also)):
        return by_norm
    stream = InstanceStream(whole_question(claim, statement, points=2), also=also)
    with work_limit(seconds):
        if _has_outsized_instance(stream.whole):
            return Example((), remarks=(("each large matrix is zero, or has ones down its diagonal",),))
        # A brisk evaluation does not ask Z3 whether a point is best.
        at_first = 10 * BRISK if any("in" in assumption.ops for assumption in claim.assumptions) else BRISK
        for position, instance in enumerate(_proposals(stream.problem)):
            with work_limit(seconds, at_first if position < _BRISK_DRAWS and stream.problem.symbols else THOROUGH):
                found = instance and stream.question.trial(instance, hasty=True) and stream.completed(instance)
            if found:
                return (describing.misuse if found.misuses else describing.example)(found, stream.problem.symbols)
            if not stream.problem.symbols and position > _BRISK_DRAWS:
                break
    return None


def _proposals(problem: Problem) -> Iterator[Instance | None]:
    """Drawing nearly always finds a witness at once. If it does not, the conditions are solved as a system."""
    draws, halfway = ascending(problem), seconds_left() / 2
    yield from (draw.instance if draw else None for draw in takewhile(lambda _: seconds_left() > halfway, draws))
    yield solved(problem, TRUE, halfway / 2)
    yield from (draw.instance if draw else None for draw in draws)


def find_variation(claim: Claim, optimum: Term, seconds: float) -> Example | None:
    """An instance in which the objective has two values on the feasible set."""
    stream = InstanceStream(whole_question(claim, TRUE), also=optimum.free)
    with work_limit(seconds, BRISK):
        for draw in filter(None, stream.varied(wishful=False)):
            with suppress(NoValue):
                scope = stream.question.evaluate(Scope.on(draw.instance, None, RandomPoints(2))).scope
                scores = (score(scope, optimum, point) for point in RandomPoints(4)(scope, optimum, None))
                values = [value for value in scores if value is not None]
                if any(evident_sign(value - values[0]) for value in values[1:]):
                    return Example(())
    return None


def _has_outsized_instance(whole: Question) -> bool:
    """Only the conditions are evaluated, so the link itself may be of any size."""
    least = Scope.on(Instance(defaultdict(lambda: 1)))

    def entries(symbol: Symbol) -> int:
        members = symbol.bounds[1] - symbol.bounds[0] + 1 if symbol.bounds and symbol.is_family else 1
        return least.size(symbol.shape[0] * symbol.shape[1] * members)

    if all(entries(symbol) <= _OUTSIZED for symbol in whole.symbols):
        return False
    parts = list(Term("and", whole.statement, *whole.assumptions).walk())
    if max([*map(entries, whole.symbols), *(least.size(part.shape[0] * part.shape[1]) for part in parts)]) <= MAX_DRAWN:
        return False
    optima = [part for part in parts if part.op in OPTIMA]  # each needs a feasible point
    symbols = list(dict.fromkeys([*whole.symbols, *(symbol for optimum in optima for symbol in optimum.bound)]))
    given = [*whole.assumptions, *(constraint for optimum in optima for constraint in optimum.args[1:])]
    terms = (*given, whole.statement, *(optimum.args[0] for optimum in optima))
    facts = dict.fromkeys([*(fact for term in terms for fact in side_conditions(term)), *given])
    if not all(term.free <= set(symbols) for term in (*facts, *optima)):
        return False
    large = [symbol for symbol in symbols if entries(symbol) > _OUTSIZED]
    small = Problem(
        tuple(symbol for symbol in symbols if symbol not in large),
        tuple(fact for fact in facts if fact.free.isdisjoint(large)),
        TRUE,
    )
    question = Question(small.symbols, small.assumptions, TRUE)
    trials = (question.trial(draw.instance) for draw in islice(ascending(small), _BRISK_DRAWS) if draw)
    rest = [fact for fact in facts if fact not in small.assumptions]
    return any(can_be_met(trial.scope, large, rest) and not trial.misuses for trial in trials if trial)


def truth_on(claim: Claim, statement: Term, stored: Any, seconds: float = 5) -> Trial | None:
    """The trial of `Example.stored`, or None unless that certainly meets all the conditions."""
    if isinstance(stored, dict) and stored.get(norms.KEY):
        claim, statement = norms.with_norms(claim, statement)
    question = whole_question(claim, statement)
    with work_limit(seconds):
        instance = restored(stored, question.symbols)
        return None if instance is None else question.trial(instance)


def check_witness(claim: Claim, statement: Term, stored: Any) -> bool:
    trial = truth_on(claim, statement, stored)
    return trial is not None and not trial.misuses and trial.holds is not False


def trials(claim: Claim, statement: Term, count: int, seconds: float = 10) -> Iterator[bool | None]:
    """The link's truth on up to `count` varied instances that meet its conditions. A misuse counts as False."""
    stream = InstanceStream(whole_question(claim, statement))
    with work_limit(seconds, BRISK):
        tried = (
            stream.question.trial(draw.instance, hasty=True) for draw in islice(stream.varied(), 10 * count) if draw
        )
        found = [False if trial.misuses else trial.holds for trial in islice(filter(None, tried), count)]
    return iter(found)


def equal_dimensions(claim: Claim, statement: Term, seconds: float) -> list[tuple[Symbol, Symbol]]:
    """Pairs of dimensions that were equal in every instance found, at two sizes or more. It is evidence, not proof."""
    stream = InstanceStream(whole_question(claim, statement, points=2))
    problem = stream.problem
    pairs = list(combinations(problem.dimensions, 2))
    if not pairs or not (problem.assumptions or problem.ops & _INVERTING or any(s.properties for s in problem.symbols)):
        return []
    seen: set[tuple[int, ...]] = set()
    with work_limit(seconds, BRISK):
        for draw in filter(None, islice(stream.varied(wishful=False), _SIZE_DRAWS)):
            sizes = sizes_of(problem, draw.instance)
            equal = [(a, b) for a, b in pairs if sizes[a] == sizes[b]]
            if (equal != pairs or len(seen) < 2) and stream.question.trial(draw.instance, hasty=True):
                seen.add(tuple(sizes.values()))
                if not (pairs := equal):
                    return []
        # Random sizes seldom leave room for unequal ones, as in k + r <= n.
        for small in islice(problem.smallest_sizes(), _SMALL_SIZES):
            equal = [(a, b) for a, b in pairs if small[a] == small[b]]
            draws = stream.simple(small, _DRAWS_PER_SIZE) if equal != pairs else ()
            if any(stream.question.trial(draw.instance, hasty=True) for draw in draws):
                pairs = equal
        return pairs if len(seen) > 1 and not is_used_up() else []
