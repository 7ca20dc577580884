"""Sentences of real arithmetic. Their numbers are formulas in the unknowns of `scalars.unknown`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from symcheck.evaluate.reals import Number, Real
from symcheck.evaluate.scalars import is_formula, sign
from symcheck.evaluate.truths import SIGNS


@dataclass(frozen=True, eq=False)
class Sign:
    """The number's sign is one of these. It says nothing where the number divides by zero."""

    number: Number
    allowed: frozenset[int]


@dataclass(frozen=True, eq=False)
class Joined:
    needs_all: bool  # or else one
    parts: Sequence[Sentence]


@dataclass(frozen=True, eq=False)
class Exists:
    unknowns: Sequence[Real]
    body: Sentence
    is_denied: bool = False


Sentence: TypeAlias = bool | Sign | Joined | Exists


def compared(number: Number, relation: str) -> Sentence:
    """With zero."""
    return Sign(number, frozenset(SIGNS[relation])) if is_formula(number) else sign(number) in SIGNS[relation]


def vanishing(numbers: Iterable[Number]) -> Sentence:
    return all_of(compared(x, "eq") for x in numbers)


def all_of(parts: Iterable[Sentence]) -> Sentence:
    return _joined(True, parts)


def any_of(parts: Iterable[Sentence]) -> Sentence:
    return _joined(False, parts)


def _joined(needs_all: bool, parts: Iterable[Sentence]) -> Sentence:
    kept = dict.fromkeys(piece for part in parts for piece in pieces(part, needs_all) if piece is not needs_all)
    if (not needs_all) in kept:
        return not needs_all
    return Joined(needs_all, list(kept)) if len(kept) > 1 else next(iter(kept), needs_all)


def pieces(sentence: Sentence, needs_all: bool = True) -> Collection[Sentence]:
    return sentence.parts if isinstance(sentence, Joined) and sentence.needs_all == needs_all else [sentence]


def denial(sentence: Sentence) -> Sentence:
    match sentence:
        case Sign(number, allowed):
            return Sign(number, frozenset((-1, 0, 1)) - allowed)
        case Joined(needs_all, parts):
            return Joined(not needs_all, list(map(denial, parts)))
        case Exists(unknowns, body, is_denied):
            return Exists(unknowns, body, not is_denied)
    return not sentence


def walk(sentence: Sentence) -> Iterator[Sentence]:
    """Each part once."""
    seen, waiting = set(), [sentence]
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen.add(part)
            yield part
            waiting += part.parts if isinstance(part, Joined) else [part.body] if isinstance(part, Exists) else []
