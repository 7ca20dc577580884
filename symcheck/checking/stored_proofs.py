"""Checking with the help of saved certificates: the kernel checks those that fit, and the rest is searched for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from symcheck.checking.agreement import agreed, readings
from symcheck.checking.attempts import Setting, replay
from symcheck.checking.certificate_files import Proof, load_certificates
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.runner import Checker
from symcheck.errors import InputError
from symcheck.terms.claims import Claim, Link, Source


def check_with_stored(sources: Sequence[Source], path: Path, seconds: float) -> tuple[list[Result], int]:
    """The results, without repairs, and how many came from the file. It must be our own, as it gets no time limit."""
    checker = Checker(sources, seconds)
    stored: dict[object, Proof] = {}
    with suppress(InputError):
        for claim, proofs in load_certificates(path):
            if any(certificate for certificate, _ in proofs):
                stored |= {_key(claim, link): proof for link, proof in zip(claim.links, proofs, strict=True)}
    results = {}
    for at, item in enumerate(checker.items):
        if all(_key(*reading) in stored for reading in readings(item)):
            steps = (
                replay(LinkResult(link, "undecided"), Setting(claim, seconds), *stored[_key(claim, link)])
                for claim, link in readings(item)
            )
            if (result := Result(item, tuple(agreed(steps)))).verdict == "proved":
                results[at] = result
    replayed = len(results)
    rest = [at for at in range(len(checker.items)) if at not in results]
    results.update(zip(rest, checker.check(rest, repairs=False), strict=True))
    return [results[at] for at in sorted(results)], replayed


def _key(claim: Claim, link: Link) -> object:
    return claim.symbols, claim.assumptions, claim.statement, link.statement
