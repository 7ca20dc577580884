"""A proof's sentences, chains and cases as the blocks of a document."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from symcheck.explain.proofs import Case, Chain, Cite, Proof, Text, Words
from symcheck.report.document import Block, Display, Paragraph, Span, Spans, Styled
from symcheck.report.handouts.displays import statement_rows, stopped
from symcheck.report.handouts.prose import flowed, in_words
from symcheck.report.notation.formulas import Printer
from symcheck.terms.term import Term

HEAD = Styled("Proof.", "emphasis")
Labels = Callable[[Cite], str]  # gives "Lemma A.2", or nothing if the document does not state it


def proof_blocks(printer: Printer, proof: Proof, labels: Labels) -> list[Block]:
    is_headed = isinstance(proof[0], Case) and str(proof[0].heading[0]).startswith("Proof")
    printer.is_read_back = False
    blocks = list(_Proof(printer, labels).blocks(proof, [] if is_headed else [HEAD]))
    printer.is_read_back = True
    return ended(blocks)


def ended(blocks: Sequence[Block]) -> list[Block]:
    """With the sign that ends a proof."""
    *before, last = blocks
    assert isinstance(last, Paragraph | Display)
    return [*before, replace(last, ends_proof=True)]


class _Proof:
    def __init__(self, printer: Printer, labels: Labels) -> None:
        self.printer, self.labels = printer, labels

    def blocks(self, proof: Proof, line: list[Span]) -> Iterator[Block]:
        """`line` is the start of the first paragraph."""
        for position, part in enumerate(proof):
            match part:
                case Text(words=words):
                    line += [*([" "] if line else []), *self.spans(words, opens_sentence=True)]
                case Chain(steps=steps):
                    is_closed = bool(line) and isinstance(line[-1], str) and line[-1].endswith(".")
                    yield from flowed((*line, " We have" if position == 0 or is_closed else ""))
                    chain = Term("and", *(step.statement for step in steps))
                    reasons = [self.spans(step.reason) for step in steps]
                    yield Display(stopped(statement_rows(self.printer, chain, reasons)))
                    line = []
                case Case(heading=heading, parts=parts):
                    if position:
                        yield from flowed(tuple(line))
                    spans = self.spans(heading, opens_sentence=True)
                    styled: list[Span] = [Styled(span, "emphasis") if isinstance(span, str) else span for span in spans]
                    yield from self.blocks(parts, [*line, " ", *styled] if line and not position else styled)
                    line = []
        yield from flowed(tuple(line))

    def spans(self, words: Words, opens_sentence: bool = False) -> Spans:
        spans: list[Span] = []
        for word in words:
            if isinstance(word, Cite):
                label = self.labels(word).replace(" ", "\N{NO-BREAK SPACE}")
                name = f"{word.title} ({label})" if word.title and label else word.title or label or word.name
                spans.append(name[0].upper() + name[1:] if opens_sentence else name)
            else:
                spans += in_words(self.printer, word) if isinstance(word, Term) else [word]
            opens_sentence = isinstance(word, str) and word.endswith(". ")
        return tuple(span for span in spans if span)
