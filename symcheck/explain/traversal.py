"""Going through all the terms and words of a written proof."""

from collections.abc import Callable, Iterator

from symcheck.explain.proofs import Case, Chain, Cite, Proof, Step, Text, Words
from symcheck.terms.term import Term

Change = Callable[[Term], Term]


def mapped(proof: Proof, change: Change, recite: Callable[[Cite], str | Cite] = lambda cite: cite) -> Proof:
    def said(spans: Words) -> Words:
        return tuple(change(x) if isinstance(x, Term) else recite(x) if isinstance(x, Cite) else x for x in spans)

    def part(one: Text | Chain | Case) -> Text | Chain | Case:
        if isinstance(one, Chain):
            return Chain(tuple(Step(change(step.statement), said(step.reason)) for step in one.steps))
        return Text(said(one.words)) if isinstance(one, Text) else Case(said(one.heading), tuple(map(part, one.parts)))

    return tuple(map(part, proof))


def spans_of(proof: Proof) -> Iterator[str | Term | Cite]:
    """All that is printed, in order."""
    for part in proof:
        if isinstance(part, Chain):
            for at, step in enumerate(part.steps):
                yield from (step.statement.args[-1] if at else step.statement, *step.reason)
        else:
            yield from part.words if isinstance(part, Text) else (*part.heading, *spans_of(part.parts))


def terms_of(proof: Proof) -> list[Term]:
    return [span for span in spans_of(proof) if isinstance(span, Term)]
