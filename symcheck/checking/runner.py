"""Takes every link through the plan, in workers on all cores, with the earlier proved links as lemmas."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from threading import Event
from typing import Any

from symcheck.checking import cache, plan
from symcheck.checking.agreement import agreed, readings
from symcheck.checking.plan import Attempt, Stage
from symcheck.checking.pool import Hand, hands_for
from symcheck.checking.results import INTERNAL_ERROR, LinkResult, Result, report_internal_error
from symcheck.errors import InputError
from symcheck.terms.claims import Claim, Definition, Place, Source, Unreadable
from symcheck.terms.term import Term
from symcheck.workers import JobCrash, JobTimeout, share_out

DEFAULT_SECONDS = 5.0
NEAREST_LEMMAS = 60  # so that time stays linear in a long section; a citation reaches further back
_NEAREST_DEFINITIONS = 12  # that a repair may put for a name
_NOWHERE = Place("", 0)
_PATIENCE = 0.15  # of the time limit: after that, a proof starts without waiting for an earlier link

Progress = Callable[[int, int], None]  # told how many links are finished, of how many


@dataclass(eq=False)
class _Task:
    number: int
    claim: Claim
    known: LinkResult
    previous: _Task | None  # in its scope
    cited: dict[str, list[_Task]]
    rank: int  # how many links of its scope come before it
    definitions: tuple[Term, ...]
    stage: int = 0  # how many stages it has been through
    history: bytes = b""  # for the cache: a key of all that `known` has come from
    since: float = math.inf  # when its long search for a proof began
    idle: Event = field(default_factory=Event)  # it is in no stage that is under way

    def __post_init__(self) -> None:
        self.idle.set()

    def earlier(self) -> Iterator[_Task]:
        task = self.previous
        while task and self.rank - task.rank <= NEAREST_LEMMAS:
            yield task
            task = task.previous
        for tasks in self.cited.values():
            yield from tasks


def check_sources(
    sources: Iterable[Source], seconds: float = DEFAULT_SECONDS, repairs: bool = True, progress: Progress | None = None
) -> list[Result]:
    """A result for each claim and each unreadable statement, in order. `seconds` is the limit for each link.

    >>> from symcheck.elaboration.statements import read_claims
    >>> source = read_claims("let x : scalar\\nclaim x^2 >= 0\\nclaim x^2 >= x")
    >>> [result.verdict for result in check_sources([source], repairs=False)]
    ['proved', 'refuted']
    """
    checker = Checker(sources, seconds)
    return checker.check(range(len(checker.items)), repairs, progress)


class Checker:
    """Checks any of the `items`, with as much of their scope as that takes, and searches for nothing twice."""

    def __init__(self, sources: Iterable[Source], seconds: float = DEFAULT_SECONDS) -> None:
        if not 0 < seconds < math.inf:
            raise InputError("the time limit must be a positive number of seconds")
        self.items: list[Claim | Unreadable] = []
        self._seconds = seconds
        self._tasks: list[_Task] = []
        self._tasks_of: list[list[_Task]] = []
        self._token = object()
        self._cache: cache.Cache | None = None
        for source in sources:
            self._add(source)

    def _add(self, source: Source) -> None:
        shared: dict[str, list[_Task]] = {}
        last_shared = None
        shared_definitions: tuple[Term, ...] = ()
        for section in source.sections:
            if not section.name:
                shared, last_shared, shared_definitions = {}, None, ()
            named, last, definitions = {} if section.name else shared, last_shared, shared_definitions
            for item in section.items:
                if isinstance(item, Definition) and item.term.label.style == "name":
                    others = [term for term in definitions if term.name != item.term.name]
                    definitions = (*others, item.term)[-_NEAREST_DEFINITIONS:]
                if not isinstance(item, Claim | Unreadable):
                    continue
                self.items.append(item)
                self._tasks_of.append(own := [])
                for claim, link in readings(item):
                    names = [cited.name for cited in link.citations if cited.name in named or cited.name in shared]
                    cited = {name: named.get(name) or shared.get(name, []) for name in names}
                    rank = last.rank + 1 if last else 0
                    last = _Task(len(self._tasks), claim, LinkResult(link, "undecided"), last, cited, rank, definitions)
                    self._tasks.append(last)
                    own.append(last)
                named[item.name] = own
            if not section.name:
                last_shared, shared_definitions = last, definitions

    def check(self, positions: Sequence[int], repairs: bool = True, progress: Progress | None = None) -> list[Result]:
        wanted = [task for position in positions for task in self._tasks_of[position]]
        afterwards = (plan.REMARK, plan.REPAIR) if repairs else (plan.REMARK,)
        pending, self._cache = set(wanted), cache.active.get()

        def note(task: _Task) -> None:
            searching = plan.is_open(task.known) and task.stage < len(plan.STAGES)
            if not searching and not any(attempt.wanted(task.known) for attempt in afterwards):
                pending.discard(task)
            if progress:
                progress(len(wanted) - len(pending), len(wanted))

        def finish(task: _Task) -> None:
            pending.discard(task)
            note(task)

        self._advance(wanted, plan.STAGES[:1], note)
        self._advance(_with_earlier([task for task in wanted if plan.is_open(task.known)]), plan.STAGES, note)
        self._sweep([task for task in wanted if task in pending], afterwards, finish)
        finals = {at: [_final(task.known) for task in self._tasks_of[at]] for at in positions}
        return [Result(self.items[at], tuple(agreed(finals[at]))) for at in positions]

    def _advance(self, tasks: list[_Task], stages: Sequence[Stage], done: Callable[[_Task], None]) -> None:
        for number, stage in enumerate(stages):
            self._sweep([task for task in tasks if task.stage == number and plan.is_open(task.known)], stage, done)

    def _sweep(self, tasks: list[_Task], stage: Stage, done: Callable[[_Task], None]) -> None:
        """Links start in the order of their scopes, so one that waits for earlier links waits only for running ones."""

        def work(hand: Hand, task: _Task) -> None:
            try:
                if any(attempt.wanted(task.known) for attempt in stage):
                    known, task.history = self._through(hand, task, stage)
                    task.known = known  # last, since a later link takes it as a lemma as soon as it is proved
                task.stage += 1
            finally:
                task.idle.set()

        tasks = sorted(tasks, key=lambda task: task.rank)
        for task in tasks:
            task.idle.clear()
        try:
            with closing(share_out(work, tasks, hands_for(len(tasks)))) as ended:
                for position, _ in ended:
                    done(tasks[position])
        finally:
            for task in tasks:
                task.idle.set()

    def _through(self, hand: Hand, task: _Task, stage: Stage) -> tuple[LinkResult, bytes]:
        """A proof may start before the earlier links are decided. It counts only if they then give no more lemmas."""
        if not any(attempt.uses_lemmas and attempt.name == "prove" for attempt in stage):
            return self._run(hand, task, stage, _lemmas(task, stage))
        running = [earlier for earlier in task.earlier() if not earlier.idle.is_set()]
        for earlier in running:
            earlier.idle.wait(min(earlier.since - time.monotonic(), 0) + _PATIENCE * self._seconds)
        task.since, lemmas = time.monotonic(), _lemmas(task, stage)
        found = self._run(hand, task, stage, lemmas)
        for earlier in running:
            earlier.idle.wait()
        return found if (more := _lemmas(task, stage)) == lemmas else self._run(hand, task, stage, more)

    def _run(self, hand: Hand, task: _Task, stage: Stage, lemmas: dict[str, list[int]]) -> tuple[LinkResult, bytes]:
        """What is known after the stage, and its history. That of a mishap is like no other, so it is never found."""
        key = (self._cache and self._key(task, stage, lemmas)) or os.urandom(20)
        if self._cache and (changes := self._cache.get(key)) is not None:
            return task.known._replace(**changes), key
        try:
            changes, elapsed = self._job(hand, task, task.known, stage, lemmas)
        except Exception as error:
            return self._one_by_one(hand, task, stage, lemmas, error), os.urandom(20)
        if changes.get("stopped") or task.known.stopped:
            key = os.urandom(20)
        elif self._cache and not _is_internal_error(changes):
            self._cache.put(key, changes)
        return _changed(task.known, changes, elapsed), key

    def _one_by_one(
        self, hand: Hand, task: _Task, stage: Stage, lemmas: dict[str, list[int]], error: Exception
    ) -> LinkResult:
        """One of the attempts met this error, and the others must still be made."""
        known = task.known
        if len(stage) == 1:
            return _changed(known, _mishap(known, stage[0], error))
        for attempt in stage:
            try:
                if attempt.wanted(known):
                    known = _changed(known, *self._job(hand, task, known, (attempt,), lemmas))
            except Exception as again:
                known = _changed(known, _mishap(known, attempt, again))
        return known

    def _job(
        self, hand: Hand, task: _Task, known: LinkResult, stage: Stage, lemmas: dict[str, list[int]]
    ) -> tuple[dict[str, Any], float]:
        """The fields that change, and the time that it took."""
        if hand.serving is not self._token:
            hand.run("forget")
            hand.serving, hand.learnt = self._token, set()
        for number in sorted({number for numbers in lemmas.values() for number in numbers} - hand.learnt):
            lemma = self._tasks[number]
            proof = lemma.claim, lemma.known.link, lemma.known.certificate
            hand.run("learn", number, *proof, seconds=plan.wall_seconds(self._seconds))
            hand.learnt.add(number)
        limit, start = sum(plan.wall_seconds(attempt.share * self._seconds) for attempt in stage), time.perf_counter()
        changes = hand.run(
            "attempt", stage, task.claim, known, self._seconds, lemmas, _definitions(task, stage), seconds=limit
        )
        return changes, time.perf_counter() - start

    def _key(self, task: _Task, stage: Stage, lemmas: dict[str, list[int]]) -> bytes | None:
        """All that the job is given, but for names and places that only the report shows."""
        start: object = task.history
        if not start:
            links = tuple(link._replace(place=_NOWHERE) for link in (task.known.link, *task.claim.links))
            start = task.claim._replace(name="", title="", place=_NOWHERE, links=links)
        proofs = [(name, [self._tasks[number].history for number in numbers]) for name, numbers in lemmas.items()]
        return cache.key_of(start, stage, self._seconds, proofs, _definitions(task, stage))


def _definitions(task: _Task, stage: Stage) -> tuple[Term, ...]:
    return task.definitions if plan.REPAIR in stage and plan.REPAIR.wanted(task.known) else ()


def _is_internal_error(changes: dict[str, Any]) -> bool:
    return str(changes.get("message")).startswith(INTERNAL_ERROR)


def _changed(known: LinkResult, changes: dict[str, Any], elapsed: float = 0.0) -> LinkResult:
    if _is_internal_error(changes):
        report_internal_error(changes["message"], known.link.place)
    return known._replace(**changes, seconds=known.seconds + elapsed)


def _with_earlier(tasks: list[_Task]) -> list[_Task]:
    found = dict.fromkeys(tasks)
    for task in tasks:
        step = task.previous
        while step and step not in found:
            found[step], step = None, step.previous
    return list(found)


def _lemmas(task: _Task, stage: Stage) -> dict[str, list[int]]:
    """The numbers of the proved links by claim. A cited claim is there even if it gives none."""
    lemmas: dict[str, list[int]] = {name: [] for name in task.cited}
    uses_lemmas = any(attempt.uses_lemmas for attempt in stage)
    for earlier in sorted(set(task.earlier()), key=lambda task: task.number) if uses_lemmas else ():
        known = earlier.known
        if known.verdict == "proved" and known.certificate is not None:
            lemmas.setdefault(earlier.claim.name, []).append(earlier.number)
    return lemmas


def _mishap(known: LinkResult, attempt: Attempt, error: Exception) -> dict[str, Any]:
    """The fields of the result that change."""
    if isinstance(error, JobTimeout):
        message = f"{attempt.doing} ran out of time"
    elif isinstance(error, MemoryError | RecursionError):
        message = f"{attempt.doing} ran out of memory"
    elif isinstance(error, JobCrash):
        message = f"{attempt.doing} was cut short, perhaps for lack of memory: {error}"
    else:
        return {"message": f"{INTERNAL_ERROR} in {attempt.doing}: {error!r}"}
    if not plan.is_open(known):
        return {"notes": (*known.notes, message)}
    return {"message": message, "stopped": known.stopped or isinstance(error, JobTimeout)}


def _final(known: LinkResult) -> LinkResult:
    if not plan.is_open(known):
        return known._replace(stopped=False)
    lack = f"no instance was found in which {known.idle}" if known.idle else ""
    if known.certificate is not None or known.settled:
        message = f"it follows from the conditions, but {lack or 'no instance could be confirmed'}: "
        message += "they may contradict each other, or the values may be too large to compute"
        return known._replace(message=message, certificate=None, axioms=(), lemmas=(), tried=())
    notes = () if known.witness else (lack or "no instance was found that meets all the conditions",)
    message = known.message or "neither a proof nor a counterexample was found"
    return known._replace(message=message, notes=(*known.notes, *notes))
