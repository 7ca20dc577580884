"""A proof as a reader gets it: paragraphs, chains with reasons and cases; and the lemmas that it cites.

A name that a proof brings in is a "def" term, and prints as that name. The sentence "Put r = ..." holds the
equation between that term and its body.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from symcheck.terms.claims import Claim
from symcheck.terms.term import Term

Detail = Literal["brief", "normal", "full"]
DETAILS: tuple[Detail, ...] = get_args(Detail)


@dataclass(frozen=True)
class Cite:
    """A noun phrase that names a lemma of `Handout.lemmas`, or else an earlier claim of the same section."""

    name: str
    title: str  # as it stands inside a sentence: "the spectral theorem". Empty if it has only a number.
    is_earlier_claim: bool = False


Words = tuple[str | Term | Cite, ...]  # the strings hold all the spaces and stops


@dataclass(frozen=True)
class Text:
    """Whole sentences, or one that runs on into the next chain. Texts that follow each other are one paragraph."""

    words: Words


@dataclass(frozen=True)
class Step:
    statement: Term
    reason: Words = ()  # in lower case, with no stop


@dataclass(frozen=True)
class Chain:
    """A display, which ends a sentence. A step's left side is the right side of the step before, if there is one."""

    steps: tuple[Step, ...]


@dataclass(frozen=True)
class Case:
    """A case, a direction of an `iff` or a half of an induction. It starts a paragraph, as does what follows it."""

    heading: Words  # with its stop
    parts: Proof


Proof = tuple[Text | Chain | Case, ...]


@dataclass(frozen=True)
class Lemma:
    claim: Claim  # with only the symbols and assumptions that it needs
    title: str  # as it stands inside a sentence; may be empty
    status: Literal["proved", "axiom", "known"]
    proof: Proof = ()  # of a proved one, unless the detail is brief


@dataclass(frozen=True)
class Handout:
    proofs: Mapping[int, Proof] = field(default_factory=dict)  # by the position of the result
    lemmas: Mapping[str, Lemma] = field(default_factory=dict)  # all that is cited, each after those that it cites
