"""Proofs saved with their statements, and checked again with no search.

A statement is stored once, as the term that its proof is checked against. A second copy in words could be altered to
mislead, and comparing it with the term would tie old files to one release's way of printing.
"""

import hashlib
import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

from symcheck.checking.agreement import alone
from symcheck.checking.packing import Packed
from symcheck.checking.results import LinkResult, Result
from symcheck.checking.stored_statements import check_readable
from symcheck.errors import InputError
from symcheck.files import Output, read_text
from symcheck.kernel.certificates import Certificate
from symcheck.kernel.proofs import Rejected
from symcheck.kernel.storage import KINDS, decode, encode
from symcheck.terms.claims import Claim, Link, Place, links
from symcheck.terms.table_rows import Rows

FORMAT, VERSION = "symcheck certificates", 1
FILE_BYTES = 500_000_000
KINDS[Rows] = KINDS[tuple]  # a table is stored as the plain tuple that it equals
KINDS[Packed] = KINDS[Certificate]

Proof = tuple[Any, Any]  # a link's certificate and stored witness; both are None if arithmetic settles it


def destination(path: Path, inputs: Collection[str], force: bool) -> Output:
    return Output(path, inputs, force, _is_unedited)


def _is_unedited(path: Path) -> bool:
    try:
        stored = json.loads(path.read_bytes())
        return bool(stored["format"] == FORMAT and stored["sha256"] == digest(stored["claims"], stored["proofs"]))
    except (ValueError, TypeError, LookupError, RecursionError):
        return False


def save_certificates(results: Sequence[Result], output: Output) -> int:
    """Saves the claims that are proved in every link, and counts them. Each other reading is saved as a claim too."""
    proved = [result for result in results if result.verdict == "proved"]
    claims, values = [], []
    for claim, steps in (reading for result in proved for reading in _readings(result)):
        witnesses = [step.witness.stored if step.witness else None for step in steps]
        claims.append({"name": claim.name, **claim.place._asdict(), "witnesses": witnesses})
        values.append((claim.symbols, claim.assumptions, claim.statement, tuple(step.certificate for step in steps)))
    proofs = encode(values)
    head = json.dumps({"format": FORMAT, "version": VERSION, "sha256": digest(claims, proofs)})[:-1]
    rows = ",\n".join(map(json.dumps, claims))
    output.write(f'{head},\n"claims": [\n{rows}\n],\n"proofs": {json.dumps(proofs, separators=(",", ":"))}}}\n')
    return len(proved)


def _readings(result: Result) -> Iterator[tuple[Claim, Sequence[LinkResult]]]:
    claim = result.item
    assert isinstance(claim, Claim)
    yield claim, result.links
    for rival in (rival for step in result.links for rival in step.rivals):
        yield alone(claim, rival.link)._replace(name=f"{claim.name}, in another reading"), [rival]


def digest(claims: Any, proofs: Any) -> str:
    """This only shows damage. Anyone can compute it, so no verdict rests on it."""
    return hashlib.sha256(json.dumps([claims, proofs], sort_keys=True).encode()).hexdigest()


def load_certificates(path: Path) -> list[tuple[Claim, list[Proof]]]:
    """Each claim with a proof for each link. Nothing is checked yet but that the file agrees with itself."""
    try:
        stored = json.loads(read_text(path, FILE_BYTES))
    except InputError:
        raise
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise InputError(
            "this is not a whole file of certificates, as `symcheck check --certificates` writes", str(path)
        )
    if stored.get("version") != VERSION:
        raise InputError(
            f"this release reads certificates of version {VERSION}, not {stored.get('version')!r}", str(path)
        )
    try:
        if stored["sha256"] != digest(stored["claims"], stored["proofs"]):
            raise Rejected("it was changed after it was written")
        found = [_claim(*pair) for pair in zip(stored["claims"], decode(stored["proofs"]), strict=True)]
    except Rejected as rejection:
        raise InputError(f"the file is rejected: {rejection}", str(path)) from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise InputError("the file is rejected: it is damaged", str(path)) from None
    if not found:
        raise InputError("the file holds no proof", str(path))
    return found


def _claim(entry: dict[str, Any], value: tuple[Any, ...]) -> tuple[Claim, list[Proof]]:
    symbols, assumptions, statement, certificates = value
    place = Place(str(entry["file"]), int(entry["line"]), int(entry["column"]))
    parts = tuple(Link(link, place) for link in links(statement))
    claim = Claim(str(entry["name"]), statement, parts, symbols, assumptions, place)
    check_readable(claim)
    proofs = zip(certificates, entry["witnesses"], parts, strict=True)
    return claim, [(certificate, witness) for certificate, witness, _ in proofs]
