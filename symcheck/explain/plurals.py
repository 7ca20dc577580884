"""Facts of one kind in a row are said at once: "`A` and `B` are idempotent"."""

from collections.abc import Iterator
from dataclasses import replace

from symcheck.explain.proofs import Case, Chain, Cite, Proof, Step, Text, Words
from symcheck.explain.wording import ADJECTIVES, listed
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term

_PLURALS = {
    **ADJECTIVES,
    "projection": "projections",
    "unit": "unit vectors",
    **{name: name for name in ("symmetric", "idempotent", "invertible", "orthogonal", "diagonal", "positive")},
}


def with_plurals(proof: Proof) -> Proof:
    return tuple(map(_part, proof))


def _part(part: Text | Chain | Case) -> Text | Chain | Case:
    if isinstance(part, Chain):
        return Chain(tuple(Step(step.statement, tuple(_grouped(step.reason))) for step in part.steps))
    return replace(part, parts=with_plurals(part.parts)) if isinstance(part, Case) else Text((*_grouped(part.words),))


def _kind(span: str | Term | Cite) -> str | None:
    """The property that the span says of one thing, or of each of several."""
    facts = list(conjuncts(span)) if isinstance(span, Term) and span.is_statement else []
    kinds = {fact.property_name if fact.op == "is" else "" for fact in facts}
    return _PLURALS.get(kinds.pop()) if len(kinds) == 1 else None


def _grouped(spans: Words) -> Iterator[str | Term | Cite]:
    """A run counts only if it closes with "and": after a bare comma, the next fact may be a conclusion."""
    start = 0
    while start < len(spans):
        kind, end, at = _kind(spans[start]), start, start
        while kind and at + 2 < len(spans) and spans[at + 1] in (", ", " and ") and _kind(spans[at + 2]) == kind:
            at += 2
            if spans[at - 1] == " and ":
                end = at
                break
        facts = [fact for span in spans[start : end + 1] if kind and isinstance(span, Term) for fact in conjuncts(span)]
        yield from (*listed([fact.args[0] for fact in facts]), f" are {kind}") if facts[1:] else (spans[start],)
        start = end + 1
