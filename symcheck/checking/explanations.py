"""Proofs for a reader, of the proved claims that came with no steps. They are written in worker processes."""

from collections.abc import Collection, Sequence
from contextlib import closing

from symcheck.checking.plan import wall_seconds
from symcheck.checking.results import INTERNAL_ERROR, Result, report_internal_error
from symcheck.explain.proofs import Detail, Handout, Lemma, Proof
from symcheck.terms.claims import Claim
from symcheck.work import allowance
from symcheck.workers import JobLost, core_count, map_jobs

_SECONDS_PER_CLAIM = 10  # of counted work
_CLAIMS_PER_WORKER = 20  # fewer do not repay the start of a process


def handout_for(
    results: Sequence[Result],
    seconds: float,
    detail: Detail = "normal",
    known: Collection[str] = (),
) -> Handout:
    """`known` names the lemmas that are to be stated but not proved."""
    from symcheck.explain.writing import known_lemmas

    taken_as_known = known_lemmas(known) if known else set()
    bare = [position for position, result in enumerate(results) if _is_bare(result)]
    jobs = [(results[position], detail, taken_as_known) for position in bare]
    processes = min(core_count(), 1 + len(bare) // _CLAIMS_PER_WORKER)
    written: dict[int, tuple[Proof, dict[str, Lemma]]] = {}
    with closing(map_jobs(_written, jobs, wall_seconds(seconds), processes=processes)) as found:
        for index, outcome in found:
            if isinstance(outcome, str):
                report_internal_error(outcome, results[bare[index]].item.place)
            elif not isinstance(outcome, JobLost) and outcome[0]:
                written[bare[index]] = outcome
    lemmas = {name: lemma for position in sorted(written) for name, lemma in written[position][1].items()}
    return Handout({position: written[position][0] for position in sorted(written)}, lemmas)


def _is_bare(result: Result) -> bool:
    """The notes of a settled claim say how it was read, and a worked proof would leave them out."""
    can_be_worked = any(link.certificate or link.link.statement.op == "some" for link in result.links) or not any(
        link.notes for link in result.links
    )
    return result.verdict == "proved" and can_be_worked and not any(link.link.reason for link in result.links)


def _written(result: Result, detail: Detail, known: set[str]) -> tuple[Proof, dict[str, Lemma]] | str:
    """A string tells of an internal error, which must not cost the user the document."""
    from symcheck.explain.writing import cited_lemmas, explain

    assert isinstance(result.item, Claim)
    try:
        with allowance(_SECONDS_PER_CLAIM):
            proof = explain(result.item, [(link.link.statement, link.certificate) for link in result.links], detail)
        return proof, cited_lemmas([proof], detail, known)
    except Exception as error:
        return f"{INTERNAL_ERROR} in the search for steps: {error!r}"
