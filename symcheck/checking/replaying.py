"""Stored proofs, checked again in workers, since a file from elsewhere may hold a step that never ends."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from symcheck.checking.attempts import Setting, replay
from symcheck.checking.certificate_files import Proof, load_certificates
from symcheck.checking.plan import runaway_seconds, wall_seconds
from symcheck.checking.pool import prepare
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.runner import Progress
from symcheck.checking.stored_statements import Shown
from symcheck.terms.claims import Claim, Link
from symcheck.workers import JobLost, map_jobs, watchdog


def replay_file(path: Path, seconds: float, progress: Progress | None = None) -> list[Result]:
    stored = load_certificates(path)
    jobs = [
        (claim, link, proof, seconds)
        for claim, proofs in stored
        for link, proof in zip(claim.links, proofs, strict=True)
    ]
    done: dict[int, LinkResult] = {}
    with closing(map_jobs(_replayed, jobs, wall_seconds(seconds), prepare)) as answers:
        for number, answer in answers:
            if isinstance(answer, JobLost):
                answer = LinkResult(jobs[number][1], "undecided", f"not checked: {answer}", stopped=True)
            done[number] = answer
            if progress:
                progress(len(done), len(jobs))
    in_order = (done[number] for number in range(len(jobs)))
    return [Result(_as_shown(claim), tuple(next(in_order) for _ in claim.links)) for claim, _ in stored]


def _as_shown(claim: Claim) -> Claim:
    return replace(claim, statement=Shown(claim).term(claim.statement))


def _replayed(claim: Claim, link: Link, proof: Proof, seconds: float) -> LinkResult:
    try:
        with watchdog(runaway_seconds(seconds / 4)):
            known = replay(LinkResult(link, "undecided"), Setting(claim, seconds), *proof)
    except Exception as error:
        known = LinkResult(link, "error", f"rejected: the stored proof is damaged ({error!r})")
    shown = Shown(claim)
    return replace(
        known,
        link=replace(link, statement=shown.term(link.statement)),
        message=known.message or ("it could not be confirmed" if known.verdict == "undecided" else ""),
        conditions=tuple(map(shown.term, known.conditions)),
        notes=tuple(filter(None, (*known.notes, shown.given()))),
    )
