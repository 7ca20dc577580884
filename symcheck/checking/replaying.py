"""Stored proofs, checked again in workers, since a file from elsewhere may hold a step that never ends."""

from contextlib import closing
from pathlib import Path

from symcheck.checking.attempts import Setting, replay
from symcheck.checking.certificate_files import Proof, load_certificates
from symcheck.checking.meaning.expectations import may_lack_a_mean
from symcheck.checking.plan import runaway_seconds, wall_seconds
from symcheck.checking.pool import prepare
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.runner import Progress
from symcheck.checking.stored_statements import Shown
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.prover.search import find_proof
from symcheck.terms.claims import Claim, Link
from symcheck.workers import JobLost, map_jobs, watchdog

_MOMENTS = "moments of a normal law"  # the title of the axiom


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
    return claim._replace(statement=Shown(claim).term(claim.statement))


def _replayed(claim: Claim, link: Link, proof: Proof, seconds: float) -> LinkResult:
    try:
        with watchdog(runaway_seconds(seconds / 4)):
            known = replay(LinkResult(link, "undecided"), Setting(claim, seconds), *proof)
        if known.certificate and _MOMENTS in known.axioms and _may_diverge(known.certificate):
            with watchdog(runaway_seconds(seconds)):
                known = _found_again(known, claim, seconds)
    except Exception as error:
        known = LinkResult(link, "error", f"rejected: the stored proof is damaged ({error!r})")
    shown = Shown(claim)
    return known._replace(
        link=link._replace(statement=shown.term(link.statement)),
        message=known.message or ("it could not be confirmed" if known.verdict == "undecided" else ""),
        conditions=tuple(map(shown.term, known.conditions)),
        notes=tuple(filter(None, (*known.notes, shown.given()))),
    )


def _may_diverge(certificate: Certificate) -> bool:
    """The kernel takes every mean to exist. For `exp(x^2)` and a normal x, Stein's identity then proves anything."""
    own = any(may_lack_a_mean(step.conclusion) for step in certificate.steps)
    return own or any(map(_may_diverge, certificate.cited.values()))


def _found_again(known: LinkResult, claim: Claim, seconds: float) -> LinkResult:
    """Our own search averages only what the claim does."""
    found = find_proof(claim, known.link._replace(citations=()), {}, seconds)
    if isinstance(found, Certificate) and check_certificate(claim, known.link.statement, found):
        return known
    reason = "rejected: the stored proof averages a value that may have no mean, and no other proof was found"
    return LinkResult(known.link, "error", reason)
