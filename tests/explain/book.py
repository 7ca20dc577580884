"""The proofs of the steps of the written proofs. `python -m tests.explain.book` finds and stores any missing."""

import json
import sys
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from symcheck.explain.book.entries import written
from symcheck.explain.book.scripts import script_of
from symcheck.explain.setting import library_of
from symcheck.kernel.certificates import Certificate, check_certificate
from symcheck.kernel.conditions import goal, side_conditions
from symcheck.kernel.proofs import Rejected
from symcheck.kernel.storage import encode
from symcheck.prover.library.loading import library
from symcheck.prover.search import search_proof
from symcheck.terms.claims import Claim, Link
from symcheck.terms.logic import TRUE
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.term import Term, conjunction
from symcheck.terms.text import to_text

STORE = Path(__file__).with_name("book.tsv")
SECONDS = 1.0


class Task(NamedTuple):
    """To be proved from the facts before it, the lemmas that its line names, and what is elementary."""

    name: str
    claim: Claim
    link: Link
    facts: tuple
    barred: frozenset  # the library's forms of this lemma and of later ones

    @property
    def key(self):
        return f"{self.name} {sha256(repr((self.link.statement, self.claim.assumptions)).encode()).hexdigest()[:8]}"

    @property
    def library(self):
        named = frozenset(citation.name for citation in self.link.citations)
        return library_of(named, self.barred - named)

    def given(self, count):
        return self.claim._replace(assumptions=(*self.claim.assumptions, *self.facts[len(self.facts) - count :]))

    def search(self):
        counts = dict.fromkeys((min(3, len(self.facts)), 0, len(self.facts)))
        for effort, count in ((effort, count) for effort in (1, 3) for count in counts):
            found = search_proof(self.given(count), self.link, {}, self.library, SECONDS, effort)
            if isinstance(found, Certificate):
                return f"{count}\t{json.dumps([encode(found.steps), list(found.cited)], separators=(',', ':'))}"
        return None

    def is_proved_by(self, stored):
        with suppress(Rejected, KeyError):
            count, proof = stored.split("\t")
            theorem = check_certificate(self.given(int(count)), self.link.statement, library().read(proof))
            return self.library.by_name.keys() >= set(theorem.lemmas)
        return False


def tasks(entry):
    """Each formula is defined and true, the last of each case give the lemma, and no case is missing."""
    order = list(written().values())
    place = [other.name for other in order].index(entry.name)
    earlier = {source for other in order[:place] for source in other.sources}
    barred = frozenset(source for other in order[place:] for source in other.sources) - earlier
    assertions, cases, asked = script_of(entry).assertions, {(): []}, set()

    def task(claim, link, supposing):
        assumptions = (*claim.assumptions, *side_conditions(entry.claim.statement), *supposing)
        facts = cases.setdefault(supposing, list(cases[()]))
        claim = claim._replace(assumptions=assumptions)
        is_known = link.statement in (*facts, *goal(claim.symbols, assumptions, TRUE).hypotheses)
        if not is_known and (link.statement, supposing) not in asked:  # a side condition recurs
            asked.add((link.statement, supposing))
            yield Task(entry.name, claim, link, tuple(facts), barred)

    for claim, supposing in assertions:
        for link in claim.links:
            for wanted in (*side_conditions(link.statement), link.statement):
                yield from task(claim, Link(wanted, link.place, citations=claim.links[-1].citations), supposing)
            cases[supposing].append(link.statement)
    whole, splits = assertions[-1].claim, [supposing for supposing in cases if supposing]
    is_optimum = not entry.claim.statement.ops.isdisjoint(OPTIMA)
    for supposing in splits or [()]:
        for link in entry.claim.links:  # it may have to be proved again, as bound variables are renamed
            yield from task(
                whole, link._replace(citations=whole.links[-1].citations) if is_optimum else link, supposing
            )
    if splits:
        yield from task(whole, Link(Term("or", *map(conjunction, splits)), whole.place), ())


def stored():
    return dict(line.split("\t", 1) for line in STORE.read_text().splitlines())


if __name__ == "__main__":
    old, new = stored(), {}
    for task in (task for entry in written().values() for task in tasks(entry)):
        is_kept = task.key in old and task.is_proved_by(old[task.key])
        proof = old[task.key] if is_kept else task.search()
        if is_kept or (proof and task.is_proved_by(proof)):
            new[task.key] = proof
        else:
            print(f"{task.name}: not shown: {to_text(task.link.statement)}", file=sys.stderr)
    STORE.write_text("".join(f"{key}\t{proof}\n" for key, proof in new.items()))
