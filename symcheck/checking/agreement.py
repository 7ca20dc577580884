"""A link with several readings is checked in each, and has a verdict only if they agree."""

from collections.abc import Iterable, Iterator

from symcheck.checking.results import LinkResult
from symcheck.terms.claims import Claim, Link, Unreadable
from symcheck.terms.term import Term
from symcheck.terms.text import to_text


def readings(item: Claim | Unreadable) -> Iterator[tuple[Claim, Link]]:
    """Each link, and then each of its rivals as a claim of its own."""
    if isinstance(item, Claim):
        for link in item.links:
            yield item, link
            for statement in link.rivals:
                rival = Link(statement, link.place, link.reason, link.citations)
                yield alone(item, rival), rival


def alone(claim: Claim, link: Link) -> Claim:
    return claim._replace(statement=link.statement, links=(link,))


def agreed(results: Iterable[LinkResult]) -> Iterator[LinkResult]:
    """One result for each link, from those of its `readings`."""
    remaining = iter(results)
    for first in remaining:
        yield _combined(first, [next(remaining) for _ in first.link.rivals])


def _combined(first: LinkResult, rivals: list[LinkResult]) -> LinkResult:
    link, seconds = first.link, first.seconds + sum(rival.seconds for rival in rivals)
    if first.verdict == "proved":  # a reading that only adds a premise then follows, even where that is idle
        rivals = [rival for rival in rivals if not _adds_premise(rival.link.statement, link.statement)]
    if other := next((rival for rival in rivals if rival.verdict != first.verdict), None):
        message = f"this has two readings: {_outcome(first)}, but {_outcome(other)}"
        return LinkResult(link, "error", message, notes=(link.advice,), seconds=seconds)
    if link.proviso and first.verdict == "refuted":
        message = f'this has two readings: it is refuted as it stands, but "{link.proviso[:60]}" may be a condition'
        advice = "write a condition as a formula after `\\text{if }`, and a reason after `\\text{since }`"
        return LinkResult(link, "error", message, notes=(advice,), seconds=seconds)
    notes = (f"the verdict is the same if it is read as {to_text(rival.link.statement)}" for rival in rivals)
    return first._replace(notes=(*first.notes, *notes), seconds=seconds, rivals=tuple(rivals)) if rivals else first


def _adds_premise(rival: Term, statement: Term) -> bool:
    return rival.op == "implies" and rival.args[1] is statement


def _outcome(result: LinkResult) -> str:
    return f"`{to_text(result.link.statement)}` is {'an error' if result.verdict == 'error' else result.verdict}"
