"""The stored proofs are those of the lemmas as they stand. `python -m symcheck.search.library` renews them."""

import pytest

from symcheck.kernel.axioms import axioms
from symcheck.kernel.certificates import check_certificate, verify
from symcheck.reading.sources import read_source
from symcheck.search.instances import trials
from symcheck.search.library.loading import FOLDER, library
from symcheck.terms.claims import Claim, Unreadable

THEORIES = sorted(FOLDER.glob("*.claims"))


def lemmas(path):
    items = [item for section in read_source(path).sections for item in section.items]
    assert not [item for item in items if isinstance(item, Unreadable)]
    return [item for item in items if isinstance(item, Claim)]


@pytest.mark.parametrize("path", THEORIES, ids=lambda path: path.stem)
def test_the_kernel_accepts_each_stored_proof(path):
    for claim in lemmas(path):
        for link, entry in zip(claim.links, library().by_name[claim.name], strict=True):
            theorem = check_certificate(claim, link.statement, library().source(entry.name))
            assert entry.lemma.general.statement is verify(theorem.certificate).statement


@pytest.mark.parametrize("path", THEORIES, ids=lambda path: path.stem)
def test_the_evaluator_finds_no_lemma_false(path):
    triggered = [claim for claim in lemmas(path) if claim.triggers]
    assert [c.name for c in triggered for link in c.links if False in trials(c, link.statement, 2, seconds=0.2)] == []


def test_the_stored_axioms_are_the_kernels():
    entries = [entry for entries in library().by_name.values() for entry in entries]
    stored = {(title, e.lemma.general.statement) for e in entries if isinstance(title := library().source(e.name), str)}
    assert stored == {(title, statement) for title, statements in axioms().items() for statement in statements}
