"""Bring the stored proofs up to date with the `.claims` files beside this one. A proof that still checks is kept."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path

from symcheck.elaboration.sources import read_source
from symcheck.errors import InputError
from symcheck.files import write_atomically
from symcheck.kernel.axioms import axiom_claims, axiom_statement
from symcheck.kernel.certificates import Certificate, check_certificate, verify
from symcheck.kernel.conditions import prepared
from symcheck.kernel.proofs import Rejected
from symcheck.prover.core.facts import assumed
from symcheck.prover.core.lemmas import Lemma, settings
from symcheck.prover.library.loading import FOLDER, HEADER, PROOFS, Shelf, line_of, stored_lines
from symcheck.prover.search import Stuck, search_proof
from symcheck.terms.claims import Claim, Link, Unreadable
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

SECONDS = 20


def _lemma(claim: Claim, number: int, statement: Term) -> Lemma:
    effort, backward = settings(claim.links[-1].citations)
    plain = Lemma(f"{claim.name}.{number}", assumed(statement))
    triggers = tuple(tuple(map(prepared, trigger)) for trigger in claim.triggers)
    if backward:
        triggers = tuple((plain.conclusion, *trigger) for trigger in triggers or ((),))
    return Lemma(plain.name, plain.general, triggers, effort, backward)


def _kept(shelf: Shelf, claim: Claim, link: Link, line: str | None) -> Certificate | None:
    try:
        stored = shelf.read(line.split("\t")[2]) if line else None
        return check_certificate(claim, link.statement, stored).certificate if isinstance(stored, Certificate) else None
    except (Rejected, KeyError):
        return None


def _theory(shelf: Shelf, path: Path, old: dict[str, str], faults: list[str]) -> Iterator[str]:
    for section in read_source(path).sections:
        earlier: dict[str, list[Lemma]] = {}
        for claim in section.items:
            if isinstance(claim, Unreadable):
                faults.append(f"{path.name}:{claim.place.line}: {claim.message}")
            if not isinstance(claim, Claim):
                continue
            if claim.name in shelf.by_name:
                faults.append(f"{path.name}:{claim.place.line}: the name {claim.name} is taken")
                continue
            for number, link in enumerate(claim.links, 1):
                start = time.process_time()
                found: Certificate | Stuck | None = _kept(shelf, claim, link, old.get(f"{claim.name}.{number}"))
                if found is None:
                    hinted = Link(link.statement, link.place, citations=link.citations or claim.links[-1].citations)
                    try:
                        found = search_proof(claim, hinted, earlier, shelf, SECONDS)
                    except InputError as error:
                        found = Stuck((), (error.message,))
                    if (seconds := time.process_time() - start) > 1:
                        print(f"{claim.name}.{number} took {seconds:.1f} s", flush=True)
                if isinstance(found, Stuck):
                    left = "; ".join([*map(to_text, found.goals), *found.tried[-1:]])
                    faults.append(f"{path.name}:{link.place.line}: {claim.name} is not proved: {left}")
                    continue
                line = line_of(_lemma(claim, number, verify(found).statement), found)
                shelf.add_line(line)
                earlier.setdefault(claim.name, []).append(shelf.by_name[claim.name][-1].lemma)
                yield line


def generated(only: list[str], faults: list[str]) -> Iterator[tuple[Path, str]]:
    """Each file of proofs as it should be. If `only` names theories, the others are taken as they are stored."""
    shelf = Shelf()
    lines = [
        line_of(_lemma(claim, number, axiom_statement(claim, link.statement)), title)
        for title, claim in axiom_claims()
        for number, link in enumerate(claim.links, 1)
    ]
    yield PROOFS / "00_axioms.tsv", HEADER + "".join(line + "\n" for line in lines)
    for line in lines:
        shelf.add_line(line)
    for path in sorted(FOLDER.glob("*.claims")):
        store = PROOFS / f"{path.stem}.tsv"
        lines = stored_lines(store) if store.exists() else []
        if only and not any(name in path.stem for name in only):
            for line in lines:
                shelf.add_line(line)
        else:
            old = {line.split('"')[1]: line for line in lines}
            yield store, HEADER + "".join(line + "\n" for line in _theory(shelf, path, old, faults))


if __name__ == "__main__":
    found_faults: list[str] = []
    for file, text in generated(sys.argv[1:], found_faults):
        write_atomically(file, text)
    sys.exit("\n".join(found_faults) or None)
