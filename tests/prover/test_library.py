"""The stored proofs are those of the lemmas as they stand. `python -m symcheck.prover.library` renews them."""

import pytest

from symcheck.elaboration.sources import read_source
from symcheck.kernel.axioms import axioms
from symcheck.prover.library.__main__ import generated
from symcheck.prover.library.loading import FOLDER, PROOFS, library
from symcheck.refuter.instances import trials
from symcheck.terms.claims import Claim, Unreadable

THEORIES = sorted(FOLDER.glob("*.claims"))


def lemmas(path):
    items = [item for section in read_source(path).sections for item in section.items]
    assert not [item for item in items if isinstance(item, Unreadable)]
    return [item for item in items if isinstance(item, Claim)]


def test_no_generated_file_is_stale_in_any_clause():
    """The kernel checks each stored proof on the way, and the patterns and efforts are written anew."""
    faults = []
    files = dict(generated([], faults))
    assert faults == []
    assert sorted(files) == sorted(PROOFS.iterdir())
    assert [path.name for path, text in files.items() if path.read_text(encoding="ascii") != text] == []


@pytest.mark.parametrize("path", THEORIES, ids=lambda path: path.stem)
def test_the_evaluator_finds_no_lemma_false(path):
    triggered = [claim for claim in lemmas(path) if claim.triggers]
    assert [c.name for c in triggered for link in c.links if False in trials(c, link.statement, 2, seconds=0.2)] == []


def test_the_stored_axioms_are_the_kernels():
    entries = [entry for entries in library().by_name.values() for entry in entries]
    stored = {(title, e.lemma.general.statement) for e in entries if isinstance(title := library().source(e.name), str)}
    assert stored == {(title, statement) for title, statements in axioms().items() for statement in statements}
