"""Stored proofs, checked again in workers, since a file from elsewhere may hold a step that never ends."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

from symcheck.checking.attempts import Setting, replay
from symcheck.checking.certificate_files import Proof, load_certificates
from symcheck.checking.jobs import prepare
from symcheck.checking.plan import wall_seconds
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.runner import Progress
from symcheck.terms.claims import Claim, Link
from symcheck.terms.text import declaration_text, to_text
from symcheck.workers import JobLost, map_jobs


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
                answer = LinkResult(jobs[number][1], "undecided", f"not checked: {answer}")
            done[number] = answer
            if progress:
                progress(len(done), len(jobs))
    in_order = (done[number] for number in range(len(jobs)))
    return [Result(claim, tuple(next(in_order) for _ in claim.links)) for claim, _ in stored]


def _replayed(claim: Claim, link: Link, proof: Proof, seconds: float) -> LinkResult:
    try:
        known = replay(LinkResult(link, "undecided"), Setting(claim, seconds), *proof)
    except Exception as error:
        return LinkResult(link, "error", f"rejected: the stored proof is damaged ({error!r})")
    given = _given(claim)
    message = "it could not be confirmed" if known.verdict == "undecided" else known.message
    return replace(known, message=message, notes=(*known.notes, *[given] * bool(given)))


def _given(claim: Claim) -> str:
    """No source stands beside the report, so it says what the claim takes for granted, and what its names mean."""
    terms = (*claim.assumptions, claim.statement)
    defined = dict.fromkeys(part for term in terms for part in term.walk() if part.op == "def")
    return "; ".join(
        [f"let {declaration_text([symbol])}" for symbol in claim.symbols]
        + [f"let {to_text(part)} = {to_text(part.args[0])}" for part in reversed(defined)]
        + [f"assume {to_text(assumption)}" for assumption in claim.assumptions]
    )
