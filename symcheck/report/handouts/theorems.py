"""One claim and its result, as a theorem with its proof, a false claim with its counterexample, or an open one.

Exactly one display of each claim is left for `symcheck check` to read back; the others are marked `skip`.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from symcheck.checking.results import LinkResult, Result, Verdict
from symcheck.explain.proofs import Lemma, Proof
from symcheck.kernel.conditions import asserted_conditions
from symcheck.report.document import Block, Display, Paragraph, Row, Spans, Statement, Styled
from symcheck.report.handouts.conditions import needed
from symcheck.report.handouts.displays import statement_rows, stopped
from symcheck.report.handouts.hypotheses import opening
from symcheck.report.handouts.objections import objection
from symcheck.report.handouts.proofs import HEAD, Labels, ended, proof_blocks
from symcheck.report.handouts.prose import flowed, joined, message, prose, sentence
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.statements import continues
from symcheck.terms.claims import Citation, Claim, Definition, Unreadable
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

_LABELS = {"refuted": "False claim", "undecided": "Unproved claim", "error": "Faulty claim"}
_MARKS = {"refuted": "false", "undecided": "not proved", "error": "has no meaning"}
_DIRECTIONS = ({"eq"}, {"eq", "le"}, {"eq", "ge"}, {"eq", "le", "lt"}, {"eq", "ge", "gt"})


def kind_of(result: Result) -> str:
    """The word before its number."""
    if result.verdict != "proved" or isinstance(result.item, Unreadable):
        return _LABELS[result.verdict]
    return "Result" if _is_settled(result) else "Theorem" if result.item.title else "Proposition"


def _is_settled(result: Result) -> bool:
    return all(link.certificate is None for link in result.links)


def _conclusion(statement: Term) -> Term | None:
    """What a chain of several links says of its two ends, if its relations all point one way."""
    steps = statement.args
    if statement.op != "and" or len(steps) < 2 or not all(map(continues, steps, steps[1:])):
        return None
    signs = {step.op for step in steps}
    if not any(signs <= direction for direction in _DIRECTIONS):
        return None
    sign = next(sign for sign in ("lt", "gt", "le", "ge", "eq") if sign in signs)
    return Term(sign, steps[0].args[0], steps[-1].args[1])


def _cited(citation: Citation) -> str:
    arguments = ", ".join(
        f"{name} = {to_text(value)}" if name else to_text(value) for name, value in citation.arguments
    )
    return f"{citation.name}({arguments})" if arguments else citation.name


def _directives(item: Claim | Unreadable) -> tuple[str, ...]:
    word = "refute" if isinstance(item, Claim) and item.expected == "refuted" else "claim"
    named = all(character.isalnum() or character in "_-." for character in item.name)
    links = item.links if isinstance(item, Claim) else ()
    hints = (
        f"step {n} by {', '.join(map(_cited, link.citations))}" for n, link in enumerate(links, 1) if link.citations
    )
    return (f"next {word} {item.name}" if named else f"next {word}", *hints)


def _boxed(label: str, title: str, verdict: Verdict, lead: Spans, display: Display) -> Statement:
    head: Spans = (Styled(label, "strong"), f" ({title}).") if title else (Styled(f"{label}.", "strong"),)
    return Statement(verdict, (*flowed((*head, " ", *lead) if lead else head), display))


@dataclass(frozen=True)
class Theorems:
    """`definitions` are those in scope, and `told` is what the running text has introduced."""

    printer: Printer
    labels: Labels
    definitions: Mapping[str, Definition]
    told: Collection[Symbol | Definition] = ()

    def claim(self, label: str, result: Result, proof: Proof) -> Iterator[Block]:
        """The statement, and then the rest. `proof` is for a claim that came with no steps."""
        claim = result.item
        if isinstance(claim, Unreadable):
            placeholder = Display((Row("", r"\text{(could not be read)}"),), _directives(claim))
            yield _boxed(label, "", "error", (), placeholder)
            faults = (f"line {claim.place.line}: {claim.message}", claim.hint)
            yield Paragraph(joined((message(fault) for fault in faults if fault), " "))
            return
        conditions = list(dict.fromkeys(condition for link in result.links for condition in link.conditions))
        conditions = conditions if result.verdict == "error" else needed(claim, conditions)
        lead = self.opening(claim, conditions)
        if result.verdict == "proved":
            stated, argument = self.theorem(claim, result, proof)
            yield _boxed(label, claim.title, "proved", lead, stated)
            yield from argument
            return
        is_chain = len(result.links) > 1
        marks = [self.mark(link) for link in result.links] if is_chain else []
        yield _boxed(label, claim.title, result.verdict, lead, self.display(claim, marks))
        for step, link in enumerate(result.links, 1):
            if link.verdict != "proved":
                yield from objection(self.printer, link, step if is_chain else 0)

    def lemma(self, label: str, lemma: Lemma) -> Iterator[Block]:
        claim, title = lemma.claim, lemma.title.removeprefix("the ")
        parts = (*claim.assumptions, claim.statement)
        conditions = needed(claim, (fact for part in parts for fact in asserted_conditions(part)))
        if claim.statement.op == "implies":  # as it is not read back, it can be worded more freely
            premise, conclusion = claim.statement.args
            conditions = [
                fact.args[1] if fact.op == "implies" and fact.args[0] is premise else fact for fact in conditions
            ]
            claim = claim._replace(statement=conclusion, assumptions=(*claim.assumptions, premise))
        stated = Display(stopped(statement_rows(self.printer, claim.statement)))
        yield _boxed(label, title[:1].upper() + title[1:], "proved", self.opening(claim, conditions), stated)
        yield from proof_blocks(self.printer, lemma.proof, self.labels) if lemma.proof else ()

    def opening(self, claim: Claim, conditions: Sequence[Term]) -> Spans:
        self.printer.indices = [symbol for symbol in claim.statement.free if symbol.kind == "index"]
        return opening(self.printer, claim, conditions, self.definitions, self.told)

    def theorem(self, claim: Claim, result: Result, proof: Proof) -> tuple[Display, list[Block]]:
        if proof:
            return self.display(claim, ()), proof_blocks(self.printer, proof, self.labels)
        reasons = [self.reason(link) for link in result.links]
        if (any(reasons) or len(reasons) > 2) and (ends := _conclusion(claim.statement)):
            stated = Display(stopped(statement_rows(self.printer, ends)))
            return stated, ended([Paragraph((HEAD, " We have")), self.display(claim, reasons)])
        # A reason at the very end is for the whole.
        in_parts = any(reasons[:-1]) or (_is_settled(result) and len({link.notes for link in result.links}) > 1)
        marks = [(f"({part})",) for part in range(1, len(reasons) + 1) if in_parts]
        return self.display(claim, marks), ended([Paragraph((HEAD, " ", *_argument(reasons, result)))])

    def mark(self, link: LinkResult) -> Spans:
        return self.reason(link) if link.verdict == "proved" else (Styled(_MARKS[link.verdict], "strong"),)

    def reason(self, link: LinkResult) -> Spans:
        cited = ", ".join(citation.name.replace("_", " ") for citation in link.link.citations)
        return prose(link.link.reason or (f"by {cited}" if cited else ""), self.printer.names)

    def display(self, claim: Claim, reasons: Sequence[Spans]) -> Display:
        """The one that is read back."""
        return Display(stopped(statement_rows(self.printer, claim.statement, reasons)), _directives(claim))


def _argument(reasons: Sequence[Spans], result: Result) -> Spans:
    """A proof in words."""
    if any(reasons[:-1]):
        return joined(((f"({step}) ", *sentence(reason)) for step, reason in enumerate(reasons, 1) if reason), " ")
    if reasons[-1]:
        return sentence(reasons[-1])
    if not _is_settled(result):
        return ("By a certificate that the kernel checked.",)
    remarks: list[Spans] = [("By direct calculation, in exact or interval arithmetic.",)]
    for note in dict.fromkeys(note for link in result.links for note in link.notes):
        parts = [f"({part})" for part, link in enumerate(result.links, 1) if note in link.notes]
        remarks.append(sentence((note if len(parts) == len(result.links) else f"in {', '.join(parts)}, {note}",)))
    return joined(remarks, " ")
