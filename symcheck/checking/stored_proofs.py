"""Checking with the help of saved certificates: the kernel checks those that fit, and the rest is searched for."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from symcheck.checking.attempts import Setting, replay
from symcheck.checking.certificate_files import Proof, load_certificates
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.runner import Checker
from symcheck.errors import InputError
from symcheck.terms.claims import Claim, Source


def check_with_stored(sources: Sequence[Source], path: Path, seconds: float) -> tuple[list[Result], int]:
    """The results, without repairs, and how many came from the file. It must be our own, as it gets no time limit."""
    checker = Checker(sources, seconds)
    stored = {}
    with suppress(InputError):
        stored = {_key(claim): proofs for claim, proofs in load_certificates(path) if any(p[0] for p in proofs)}
    fitting = {at: item for at, item in enumerate(checker.items) if isinstance(item, Claim) and _key(item) in stored}
    results = {at: _replayed(claim, stored[_key(claim)], seconds) for at, claim in fitting.items()}
    results = {at: result for at, result in results.items() if result.verdict == "proved"}
    replayed = len(results)
    rest = [at for at in range(len(checker.items)) if at not in results]
    results.update(zip(rest, checker.check(rest, repairs=False), strict=True))
    return [results[at] for at in sorted(results)], replayed


def _key(claim: Claim) -> object:
    return claim.symbols, claim.assumptions, claim.statement


def _replayed(claim: Claim, proofs: Sequence[Proof], seconds: float) -> Result:
    pairs = zip(claim.links, proofs, strict=True)
    setting = Setting(claim, seconds)
    return Result(claim, tuple(replay(LinkResult(link, "undecided"), setting, *proof) for link, proof in pairs))
