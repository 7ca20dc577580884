"""The stored library. Each lemma is one line: its key, how it is triggered, its statement, and its proof."""

import json
from functools import cache, partial
from pathlib import Path
from typing import Any

from symcheck.kernel.certificates import Certificate
from symcheck.kernel.storage import decode, encode
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.lemmas import Entry, Lemma, Library

FOLDER = Path(__file__).parent
PROOFS = FOLDER / "proofs"


def line_of(lemma: Lemma, source: str | Certificate) -> str:
    """`source` is the title of an axiom, or a proof."""
    entry = Entry.of(lemma)
    fields = [
        [entry.name, entry.heads, entry.effort, entry.backward, entry.order],
        encode([lemma.general.statement, lemma.triggers]),
        source if isinstance(source, str) else [encode(source.steps), list(source.cited)],
    ]
    return "\t".join(json.dumps(field, separators=(",", ":")) for field in fields)


class Shelf(Library):
    def __init__(self) -> None:
        super().__init__()
        self._stored: dict[str, str] = {}
        self._sources: dict[str, str | Certificate] = {}

    def add_line(self, line: str) -> None:
        summary, statement, proof = line.split("\t")
        name, heads, effort, backward, order = json.loads(summary)
        self._stored[name] = proof
        self.add(Entry(name, heads, effort, backward, order, partial(self._lemma, name, statement, effort, backward)))

    def _lemma(self, name: str, stored: str, effort: int, backward: bool) -> Lemma:
        def reason() -> tuple[str, list[Fact], Any]:
            source = self.source(name)
            return ("axiom", [], source) if isinstance(source, str) else ("lemma", [], (name, source))

        statement, triggers = decode(json.loads(stored))
        return Lemma(name, Fact(statement, reason), triggers, effort, backward)

    def source(self, name: str) -> str | Certificate:
        if name not in self._sources:
            self._sources[name] = self.read(self._stored[name])
        return self._sources[name]

    def read(self, proof: str) -> str | Certificate:
        stored = json.loads(proof)
        if isinstance(stored, str):
            return stored
        cited = {name: found for name in stored[1] if isinstance(found := self.source(name), Certificate)}
        return Certificate(tuple(decode(stored[0])), cited)


@cache
def library() -> Shelf:
    shelf = Shelf()
    for path in sorted(PROOFS.glob("*.tsv")):
        for line in path.read_text(encoding="ascii").splitlines():
            shelf.add_line(line)
    return shelf
