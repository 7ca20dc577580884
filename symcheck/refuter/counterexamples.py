"""Refuting: the search proposes instances, and the evaluator alone says whether one is a counterexample."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice

from symcheck.evaluate.closed import is_finite, survey
from symcheck.evaluate.limits import BRISK, NoValue, work_limit
from symcheck.evaluate.printed import ROUNDED, TRUNCATED
from symcheck.evaluate.scopes import Instance, Scope
from symcheck.evaluate.trials import Trial
from symcheck.refuter import describing
from symcheck.refuter.climbing import climb, margin
from symcheck.refuter.decisions import decisions
from symcheck.refuter.examples import Counterexample, Empty, Example, Misuse, Settled
from symcheck.refuter.norms import by_norms
from symcheck.refuter.problems import Draw
from symcheck.refuter.shrinking import shrunk
from symcheck.refuter.streams import InstanceStream, whole_question
from symcheck.refuter.systems import solved
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import OPTIMA, SYMMETRIC_PROPERTIES
from symcheck.terms.term import Term
from symcheck.work import seconds_left

_DRAWS = {1: 12, 2: 240}
_BATCH = 60  # draws between two climbs
_CLIMB = 80
_MISUSE_DRAWS = 22
_FINISHING_SECONDS = 0.5  # for shrinking a counterexample, and again for describing it
_ENSURING = {"symmetric": SYMMETRIC_PROPERTIES, "psd": frozenset(("psd", "pd")), "pd": frozenset(("pd",))}
_MATCHES = {
    frozenset({ROUNDED}): "the printed digits are the true value rounded",
    frozenset({TRUNCATED}): "the printed digits are the true value truncated, not rounded",
    frozenset({ROUNDED, TRUNCATED}): "some printed entries are the true value rounded, and some truncated",
}


def find_counterexample(
    claim: Claim, statement: Term, seconds: float, effort: int | None = None, optima: Mapping[Term, Term] | None = None
) -> Counterexample | Misuse | None:
    """An effort of 1 or 2 tries a fixed number of instances; None goes on until the work is used up.

    `optima` holds the values that have been proved, in this scope, for `max` and `min` terms.

    >>> from symcheck.elaboration.statements import read_claims
    >>> claim = read_claims("let A, B : matrix n x n\\nclaim A B = B A").sections[0].items[-1]
    >>> find_counterexample(claim, claim.statement, 5).lines()[0]
    'n = 2...'
    """
    if effort != 1 and (
        by_norm := by_norms(claim, statement, partial(find_counterexample, seconds=seconds / 2, effort=1))
    ):
        return by_norm
    stream = InstanceStream(whole_question(claim, statement, optima), patience=12 if effort == 1 else 100)
    with work_limit(seconds, BRISK if effort else 10 * BRISK):
        found = next(_failures(stream, _trials(stream, effort)), None)
    return found and _presented(stream, *found)


def settle(claim: Claim, statement: Term, seconds: float) -> Settled | Counterexample | Misuse | Empty | None:
    """Decide a link that has no variables but indices of fixed range."""
    if not is_finite(statement):
        return None
    stream = InstanceStream(whole_question(claim, statement))
    with work_limit(seconds):
        try:
            found = survey(claim, statement, stream.whole.proposer)
        except (NoValue, RecursionError):
            return None
        if found.failure is None:
            if not found.cases:
                return Empty(found.excuse or "an index has no value")
            notes = (_MATCHES[frozenset(found.matches)],) if found.matches else ()
            decided = decisions(Scope.on(found.last, None, stream.whole.proposer), statement)
            return Settled(found.cases, (*notes, *Example((), remarks=tuple(decided)).notes))
        failure = None
        if set(stream.problem.symbols) <= set(found.failure.integers):
            turns = {space: turn for space, turn in found.failure.turns.items() if turn.is_rational}
            trial = stream.question.trial(Instance(found.failure.integers, turns=turns))
            failure = next(_failures(stream, iter([trial] if trial else [])), None)
        failure = failure or next(_failures(stream, _trials(stream, 2)), None)
    return failure and _presented(stream, *failure)


def _is_failure(trial: Trial) -> bool:
    return trial.holds is False or bool(trial.misuses)


def _trials(stream: InstanceStream, effort: int | None) -> Iterator[Trial]:
    problem = stream.problem
    closest: list[tuple[float, Draw]] = []
    limit = _DRAWS[min(effort, 2)] if effort else None
    if limit and not problem.ops.isdisjoint(OPTIMA):  # each takes many times as long
        limit = limit * 2 // 5
    if not problem.symbols:  # only the choice of eigenvectors can vary
        limit = min(limit or _DRAWS[2], _DRAWS[2]) if any("vec" in op for op in problem.ops) else 1
    solution = None if effort else solved(problem, Term("not", problem.statement), seconds_left() / 3)
    if solution and (trial := stream.question.trial(solution)):
        yield trial
    for position, draw in enumerate(islice(stream.varied(), limit), 1):
        # Now and then, take the time to tell sides apart that agree to hundreds of digits.
        if draw and (trial := stream.question.trial(draw.instance, hasty=bool(effort or position % 50 != 1))):
            yield trial
            if effort != 1 and (found := margin(trial, problem.statement)) < math.inf:
                closest.append((found, draw))
        if position % _BATCH == 0 and closest:
            closest.sort(key=lambda pair: pair[0])
            found, start = closest[(position // _BATCH) ** 2 * 7 % len(closest) * (position // _BATCH % 2)]
            closest.clear()
            yield from climb(stream, start, found, _CLIMB if effort else 3 * _CLIMB)


def _failures(stream: InstanceStream, trials: Iterator[Trial]) -> Iterator[tuple[Instance, Trial]]:
    """Each as it was drawn, and as a trial of the whole claim."""
    for trial in trials:
        if _is_failure(trial):
            instance = trial.scope.run.instance
            if (whole := stream.completed(instance, hasty=False)) and _is_failure(whole):
                yield instance, whole


def _may_misuse(stream: InstanceStream) -> bool:
    def is_safe(a: Term, wanted: str) -> bool:
        declared = stream.problem.properties.get(a.symbol, ()) if a.op == "var" else ()
        return not a.free or not _ENSURING[wanted].isdisjoint(declared)

    owed = (fact for part in stream.problem.parts for fact in part.operator.owes(part) if fact.op == "is")
    return not all(is_safe(fact.args[0], fact.property_name) for fact in owed)


def _presented(stream: InstanceStream, instance: Instance, whole: Trial) -> Counterexample | Misuse:
    with work_limit(_FINISHING_SECONDS, BRISK), suppress(NoValue):
        # A claim without meaning is an error, even where it is also false.
        if not whole.misuses and _may_misuse(stream):
            tried = (
                stream.question.trial(draw.instance, hasty=True)
                for draw in islice(stream.varied(), _MISUSE_DRAWS)
                if draw
            )
            instance, whole = next(_failures(stream, (t for t in tried if t and t.misuses)), (instance, whole))
        misused = bool(whole.misuses)

        def is_alike(trial: Trial) -> bool:
            return bool(trial.misuses) if misused else trial.holds is False

        instance = shrunk(stream, instance, is_alike)
    with work_limit(_FINISHING_SECONDS):
        if (smaller := stream.completed(instance)) and _is_failure(smaller):
            whole = smaller
        if whole.misuses:
            return describing.misuse(whole, stream.problem.symbols)
        return describing.counterexample(stream.whole, whole, stream.problem.symbols)
