"""Takes every link through the plan, in workers on all cores, with the earlier proved links as lemmas."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass, replace
from queue import LifoQueue
from typing import Any

from symcheck.checking import plan
from symcheck.checking.agreement import agreed, readings
from symcheck.checking.plan import Attempt, Stage
from symcheck.checking.pool import Hand, borrowed
from symcheck.checking.results import INTERNAL_ERROR, LinkResult, Result, report_internal_error
from symcheck.errors import InputError
from symcheck.terms.claims import Claim, Source, Unreadable
from symcheck.workers import JobCrash, JobTimeout, core_count

DEFAULT_SECONDS = 5.0
NEAREST_LEMMAS = 60  # so that time stays linear in a long section; a citation reaches further back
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
    stage: int = 0  # how many stages it has been through
    running: Future[None] | None = None
    since: float = math.inf  # when its long search for a proof began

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
        for source in sources:
            self._add(source)

    def _add(self, source: Source) -> None:
        shared: dict[str, list[_Task]] = {}
        last_shared = None
        for section in source.sections:
            if not section.name:
                shared, last_shared = {}, None
            named, last = {} if section.name else shared, last_shared
            for item in section.items:
                if not isinstance(item, Claim | Unreadable):
                    continue
                self.items.append(item)
                self._tasks_of.append(own := [])
                for claim, link in readings(item):
                    names = [cited.name for cited in link.citations if cited.name in named or cited.name in shared]
                    cited = {name: named.get(name) or shared.get(name, []) for name in names}
                    rank = last.rank + 1 if last else 0
                    last = _Task(len(self._tasks), claim, LinkResult(link, "undecided"), last, cited, rank)
                    self._tasks.append(last)
                    own.append(last)
                named[item.name] = own
            if not section.name:
                last_shared = last

    def check(self, positions: Sequence[int], repairs: bool = True, progress: Progress | None = None) -> list[Result]:
        wanted = [task for position in positions for task in self._tasks_of[position]]
        afterwards = (plan.REMARK, plan.REPAIR) if repairs else (plan.REMARK,)
        pending = set(wanted)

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
        if not tasks:
            return
        hands: LifoQueue[Hand] = LifoQueue()

        def work(task: _Task) -> None:
            hand = hands.get()
            try:
                for attempt in stage:
                    if attempt.wanted(task.known):
                        self._attempt(hand, task, attempt)
                task.stage += 1
            finally:
                hands.put(hand)

        count = min(core_count(), len(tasks))
        threads = ThreadPoolExecutor(count)
        try:
            with borrowed(count) as team:
                for hand in reversed(team):
                    hands.put(hand)
                started = {}
                for task in sorted(tasks, key=lambda task: task.rank):
                    task.running = threads.submit(work, task)
                    started[task.running] = task
                for future in as_completed(started):
                    future.result()
                    done(started[future])
        finally:
            threads.shutdown(cancel_futures=True)

    def _attempt(self, hand: Hand, task: _Task, attempt: Attempt) -> None:
        """A proof may start before the earlier links are decided. It counts only if they then give no more lemmas."""
        if not (attempt.name == "prove" and attempt.uses_lemmas):
            task.known = self._run(hand, task, attempt, _lemmas(task, attempt))
            return
        for earlier in task.earlier():
            if earlier.running:
                patience = min(earlier.since, time.monotonic()) + _PATIENCE * self._seconds - time.monotonic()
                wait([earlier.running], max(patience, 0))
        task.since, lemmas = time.monotonic(), _lemmas(task, attempt)
        found = self._run(hand, task, attempt, lemmas)
        wait([earlier.running for earlier in task.earlier() if earlier.running])
        task.known = found if (more := _lemmas(task, attempt)) == lemmas else self._run(hand, task, attempt, more)

    def _run(self, hand: Hand, task: _Task, attempt: Attempt, lemmas: dict[str, list[int]]) -> LinkResult:
        known, seconds = task.known, attempt.share * self._seconds
        start, changes = None, {}
        try:
            self._brief(hand, lemmas)
            fields = {name: value for name, value in vars(known).items() if name not in ("link", "trace")}
            start = time.perf_counter()
            job = (attempt, task.number, fields, seconds, lemmas)
            changes = hand.run("attempt", *job, seconds=plan.wall_seconds(seconds))
            changes["trace"] = (*known.trace, *changes["trace"])
        except Exception as error:
            changes = _mishap(known, attempt, error)
        if str(changes.get("message")).startswith(INTERNAL_ERROR):
            report_internal_error(changes["message"], task.known.link.place)
        elapsed = time.perf_counter() - start if start else 0.0
        known = replace(known, **changes, seconds=known.seconds + elapsed)
        if plan.is_open(known) and attempt.name == "refute":
            known = replace(known, tried=tuple(dict.fromkeys((*known.tried, "counterexamples, small and degenerate"))))
        return known

    def _brief(self, hand: Hand, lemmas: dict[str, list[int]]) -> None:
        if hand.loaded is not self._token:
            hand.run("load", [(task.claim, task.known.link) for task in self._tasks])
            hand.loaded, hand.learnt = self._token, set()
        for number in sorted({number for numbers in lemmas.values() for number in numbers} - hand.learnt):
            hand.run("learn", number, self._tasks[number].known.certificate, seconds=plan.wall_seconds(self._seconds))
            hand.learnt.add(number)


def _with_earlier(tasks: list[_Task]) -> list[_Task]:
    found = dict.fromkeys(tasks)
    for task in tasks:
        step = task.previous
        while step and step not in found:
            found[step], step = None, step.previous
    return list(found)


def _lemmas(task: _Task, attempt: Attempt) -> dict[str, list[int]]:
    """The numbers of the proved links by claim. A cited claim is there even if it gives none."""
    lemmas: dict[str, list[int]] = {name: [] for name in task.cited}
    for earlier in sorted(set(task.earlier()), key=lambda task: task.number) if attempt.uses_lemmas else ():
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
        return replace(known, stopped=False)
    lack = f"no instance was found in which {known.idle}" if known.idle else ""
    if known.certificate is not None or known.settled:
        message = f"it follows from the conditions, but {lack or 'no instance could be confirmed'}: "
        message += "they may contradict each other, or the values may be too large to compute"
        return replace(known, message=message, certificate=None, axioms=(), lemmas=(), tried=())
    notes = () if known.witness else (lack or "no instance was found that meets all the conditions",)
    message = known.message or "neither a proof nor a counterexample was found"
    return replace(known, message=message, notes=(*known.notes, *notes))
