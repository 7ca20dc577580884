"""Steps for proved claims that came with none. They are checked like any claim, and kept only if all are proved."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace

from symcheck.checking.plan import wall_seconds
from symcheck.checking.results import INTERNAL_ERROR, Result, report_internal_error
from symcheck.checking.runner import Progress, check_sources
from symcheck.explain.proofs import Chain, Detail, Handout, Step
from symcheck.terms.claims import Claim, Item, Link, Source
from symcheck.terms.term import Term
from symcheck.work import allowance
from symcheck.workers import JobLost, core_count, map_jobs

_SECONDS_PER_LINK = 10  # of counted work
_CLAIMS_PER_WORKER = 20  # fewer do not repay the start of a process


def handout_for(
    sources: Sequence[Source],
    results: Sequence[Result],
    seconds: float,
    detail: Detail = "normal",
    known: Collection[str] = (),
    progress: Progress | None = None,
) -> Handout:
    """A proof for each proved claim that came with no steps, and the lemmas that these cite."""
    proofs = {}
    for position, result in steps_for(sources, results, seconds, progress).items():
        chains: list[list[Step]] = []
        for link in result.links:
            step = Step(link.link.statement, (link.link.reason,))
            if not chains or chains[-1][-1].statement.args[-1:] != step.statement.args[:1]:
                chains.append([])
            chains[-1].append(step)
        proofs[position] = tuple(Chain(tuple(steps)) for steps in chains)
    return Handout(proofs)


def steps_for(
    sources: Sequence[Source], results: Sequence[Result], seconds: float, progress: Progress | None = None
) -> dict[int, Result]:
    """By position in `results`: a proved claim whose links are the steps, each with its reason."""
    bare = [position for position, result in enumerate(results) if _is_bare(result)]
    chains: dict[int, Claim] = {}
    processes = min(core_count(), 1 + len(bare) // _CLAIMS_PER_WORKER)
    with closing(
        map_jobs(_in_steps, [(results[at],) for at in bare], wall_seconds(seconds), processes=processes)
    ) as found:
        for index, chain in found:
            if isinstance(chain, str):
                report_internal_error(chain, results[bare[index]].item.place)
            elif chain and not isinstance(chain, JobLost):
                chains[bare[index]] = chain
    if not chains:
        return {}
    instead = {id(results[position].item): chain for position, chain in chains.items()}
    lemmas = {name for result in results for link in result.links for name in link.lemmas}
    needed = {id(result.item) for result in results if result.item.name in lemmas}

    def kept(items: Sequence[Item]) -> tuple[Item, ...]:
        pairs = ((instead.get(id(item)), item if id(item) in needed else None) for item in items)
        return tuple(claim for pair in pairs for claim in pair if claim)

    again = [replace(s, sections=tuple(replace(part, items=kept(part.items)) for part in s.sections)) for s in sources]
    checked = {id(result.item): result for result in check_sources(again, seconds, False, progress)}
    return {at: checked[id(chain)] for at, chain in chains.items() if checked[id(chain)].verdict == "proved"}


def _is_bare(result: Result) -> bool:
    has_certificate = any(link.certificate is not None for link in result.links)
    return result.verdict == "proved" and has_certificate and not any(link.link.reason for link in result.links)


def _in_steps(result: Result) -> Claim | str | None:
    """A string tells of an internal error, which must not cost the user the document."""
    from symcheck.explain.writing import explain

    claim = result.item
    assert isinstance(claim, Claim)
    steps: list[Link] = []
    for link in result.links:
        try:
            with allowance(_SECONDS_PER_LINK):
                found = explain(claim, link.link, link.certificate) if link.certificate else []
        except Exception as error:
            return f"{INTERNAL_ERROR} in the search for steps: {error!r}"
        steps += found or [link.link]
    if not any(step.reason for step in steps):
        return None
    statement = Term("and", *(step.statement for step in steps)) if steps[1:] else steps[0].statement
    return replace(claim, name=f"steps of {claim.name}", statement=statement, links=tuple(steps), expected="proved")
