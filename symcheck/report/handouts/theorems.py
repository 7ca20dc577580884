"""One claim and its result, as a theorem with its proof, a false claim with its counterexample, or an open one.

Exactly one display of each claim is left for `symcheck check` to read back; the others are marked `skip`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from symcheck.checking.results import LinkResult, Result
from symcheck.report.document import Block, Display, Formula, Paragraph, Row, Span, Spans, Statement, Styled
from symcheck.report.handouts.prose import joined, kind, message, prose, sentence, subjects
from symcheck.report.notation.formulas import AND, RELATIONS, Printer, continues
from symcheck.terms.claims import Citation, Claim, Unreadable
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.term import Term, number
from symcheck.terms.text import to_text

_LABELS = {"refuted": "False claim", "undecided": "Unproved claim", "error": "Faulty claim"}
_MARKS = {"refuted": "false", "undecided": "not proved", "error": "has no meaning"}
_AND = r"\text{and }"
_DEFINITION = "definition of "
_DIRECTIONS = ({"eq"}, {"eq", "le"}, {"eq", "ge"}, {"eq", "le", "lt"}, {"eq", "ge", "gt"})


def statement_rows(printer: Printer, statement: Term, reasons: Sequence[Spans] = ()) -> list[Row]:
    """A row for each part of an `and`. Rows line up at their relations if there is a chain among them."""
    parts = statement.args if statement.op == "and" and statement.args else (statement,)
    chained = [False, *map(continues, parts, parts[1:])]
    at_signs = all(part.op in RELATIONS for part in parts) and (any(chained) or len(parts) == 1)
    rows: list[Row] = []
    for position, part in enumerate(parts):
        start = _AND if position > 0 and not chained[position] else ""
        if part.op in RELATIONS and (at_signs or chained[position]):
            left, right = (printer.side(side).text for side in part.args)
            row = Row("" if chained[position] else f"{start} {left}".strip(), f"{RELATIONS[part.op]} {right}")
        else:
            piece = printer.piece(part)
            row = Row(start, f"({piece.text})" if len(parts) > 1 and piece.level < AND else piece.text)
        rows.append(replace(row, reason=reasons[position]) if len(reasons) == len(parts) else row)
    return rows


def stopped(rows: Sequence[Row], separator: str = "") -> tuple[Row, ...]:
    """With a full stop at the end, and `separator` before each row that has a left side."""
    relations = tuple(RELATIONS.values())
    marks = [separator if row.left or not row.right.startswith(relations) else "" for row in rows[1:]]
    return tuple(replace(row, right=row.right + mark) for row, mark in zip(rows, [*marks, "."], strict=True))


def conclusion(statement: Term) -> Term | None:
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


def _statements(result: Result) -> list[Term]:
    return [link.link.statement for link in result.links]


def _is_telling(side: Any) -> bool:
    return side.name.op not in ("num", "zeros", "identity") and side.name is not side.value


def _is_positive_integer(term: Term) -> bool:
    return (
        term.symbol.kind == "dimension"
        if term.op == "var"
        else term.op == "num" and bool(term.size and term.size.constant)
    )


def _goes_without_saying(condition: Term, claim: Claim) -> bool:
    """Whether a side condition is an assumption, or plain from the declarations of the integers."""
    if condition.op == "ne" and condition.args[1] is number(0):
        nodes = condition.args[0].walk()
        if all(node.op in ("add", "mul", "pow") or _is_positive_integer(node) for node in nodes):
            return True
    if condition.op == "le" and (index := condition.args[0]).op == "var" and index.symbol.kind == "index":
        return index.symbol.range[1] is condition.args[1].size or condition in claim.assumptions
    return condition in claim.assumptions


def _distinct(groups: Iterable[Iterable[Any]]) -> list[Any]:
    return list(dict.fromkeys(member for group in groups for member in group))


class Theorems:
    def __init__(self, printer: Printer) -> None:
        self.printer = printer

    def blocks(self, numeral: str, result: Result, explanation: Result | None) -> Iterator[Block]:
        """`explanation` is a proved chain of steps, for a claim that came with none."""
        claim = result.item
        if isinstance(claim, Unreadable):
            placeholder = Display((Row("", r"\text{(could not be read)}"),), _directives(claim))
            yield Statement(f"{_LABELS['error']} {numeral}", "", "error", (placeholder,))
            faults = (f"line {claim.place.line}: {claim.message}", claim.hint)
            yield Paragraph(joined((message(fault) for fault in faults if fault), " "))
        elif result.verdict == "proved":
            yield from self.theorem(numeral, claim, result, explanation)
        else:
            label = f"{_LABELS[result.verdict]} {numeral}"
            marks = [self.mark(link) for link in result.links] if len(result.links) > 1 else []
            yield Statement(label, claim.title, result.verdict, (self.display(claim, marks),))
            for step, link in enumerate(result.links, 1):
                if link.verdict != "proved":
                    yield from self.objection(link, step if len(result.links) > 1 else 0)
            if (small := self.small_print(claim, result.links)).spans:
                yield small

    def mark(self, link: LinkResult) -> Spans:
        return self.reason(link) if link.verdict == "proved" else (Styled(_MARKS[link.verdict], "strong"),)

    def reason(self, link: LinkResult) -> Spans:
        cited = ", ".join(citation.name.replace("_", " ") for citation in link.link.citations)
        return prose(link.link.reason or (f"by {cited}" if cited else ""), self.printer.names)

    def display(self, claim: Claim, reasons: Sequence[Spans]) -> Display:
        """The one that is read back."""
        return Display(stopped(statement_rows(self.printer, claim.statement, reasons)), _directives(claim))

    def theorem(self, numeral: str, claim: Claim, result: Result, explanation: Result | None) -> Iterator[Block]:
        settled = all(link.certificate is None for link in result.links)
        label = f"{'Result' if settled else 'Theorem' if claim.title else 'Proposition'} {numeral}"
        links, steps = result.links, explanation.links if explanation else ()
        if explanation and _statements(explanation) == _statements(result):  # it adds reasons, but no steps
            result, explanation = explanation, None
        reasons = [self.reason(link) for link in result.links]
        ends = conclusion(claim.statement) if not explanation and (any(reasons) or len(reasons) > 2) else None
        head = Styled("Proof.", "emphasis")
        if ends:
            stated = Display(stopped(statement_rows(self.printer, ends)))
            yield Statement(label, claim.title, "proved", (stated,))
            yield Paragraph((head,))
            yield self.display(claim, reasons)
        else:
            # A reason at the very end is for the whole.
            in_parts = (any(reasons[:-1]) and not explanation) or (
                settled and len({link.notes for link in result.links}) > 1
            )
            marks = [(f"({part})",) for part in range(1, len(reasons) + 1) if in_parts]
            yield Statement(label, claim.title, "proved", (self.display(claim, marks),))
            if explanation:
                yield from self.chains(head, explanation.links, _statements(result))
            else:
                yield Paragraph((head, " ", *self.argument(reasons, result.links, settled)))
        yield replace(self.small_print(claim, links, steps), ends_proof=True)

    def chains(self, head: Span, links: Sequence[LinkResult], claimed: Sequence[Term]) -> Iterator[Block]:
        """A display for each run of steps that continue one another."""
        steps = [link.link.statement for link in links]
        starts = [at for at, step in enumerate(steps) if not (at and continues(steps[at - 1], step))]
        for start, end in pairwise([*starts, len(steps)]):
            yield Paragraph(
                ("Hence" if end == len(steps) and [steps[start]] == claimed else "Next,",) if start else (head,)
            )
            chain = Term("and", *steps[start:end])
            yield Display(stopped(statement_rows(self.printer, chain, list(map(self.reason, links[start:end])))))

    def argument(self, reasons: Sequence[Spans], links: Sequence[LinkResult], settled: bool) -> Spans:
        """A proof in words."""
        if any(reasons[:-1]):
            numbered = ((f"({step}) ", *sentence(reason)) for step, reason in enumerate(reasons, 1) if reason)
            return joined(numbered, " ")
        if reasons[-1]:
            return sentence(reasons[-1])
        if not settled:
            return ("By a certificate that the kernel checked.",)
        remarks: list[Spans] = [("By exact or interval arithmetic.",)]
        for note in _distinct(link.notes for link in links):
            parts = [f"({part})" for part, link in enumerate(links, 1) if note in link.notes]
            remarks.append(sentence((note if len(parts) == len(links) else f"in {', '.join(parts)}, {note}",)))
        return joined(remarks, " ")

    def objection(self, link: LinkResult, step: int) -> Iterator[Block]:
        """Why the link is not proved. `step` is 0 if it is the whole claim."""
        example = link.counterexample
        if link.verdict == "undecided":
            left = (" It remains to show that ", *self.formulas(link.goals, " and "), ".") if link.goals else ()
            head = Styled(f"No proof of step {step}." if step else "No proof.", "emphasis")
            yield Paragraph((head, " ", *message(link.message), *left))
            return
        noun = "Counterexample" if link.verdict == "refuted" else "Objection"
        head = Styled(f"{noun} to step {step}." if step else f"{noun}.", "emphasis")
        opening: Spans = (head, " ", *message(link.message)) if link.message else (head,)
        given = (*example.values, *example.choices) if example else ()
        sides = [side for side in example.sides if _is_telling(side) and side not in given] if example else []
        if given:
            yield Paragraph((*opening, " Take"))
            yield Display(stopped([Row("", r",\quad ".join(" ".join(self.equated(value)) for value in given))]))
        elif not sides:
            yield Paragraph(opening)
        if sides:
            yield Paragraph(("Then",) if given else (*opening, " In fact"))
            yield Display(stopped([Row(*self.equated(value)) for value in sides], ","))
        remarks = [message(note) for note in _distinct([example.notes if example else (), link.notes])]
        if remarks:
            yield Paragraph(joined(remarks, " "))
        for repair in link.repairs[:1]:
            change = ("assume that ", *self.formulas([repair.assumption])) if repair.assumption else (repair.change,)
            yield Paragraph((Styled("Repair", "emphasis"), " (", *change, "). This is proved:"))
            yield Display(stopped(statement_rows(self.printer, repair.statement)))

    def equated(self, value: Any) -> tuple[str, str]:
        sign = RELATIONS["eq" if value.exact else "approx"]
        return self.printer.text(value.name), f"{sign} {self.printer.text(value.value)}"

    def formulas(self, terms: Iterable[Term], last: str = "") -> Spans:
        return joined(((Formula(self.printer.text(term)),) for term in terms), "; ", last)

    def small_print(self, claim: Claim, links: Sequence[LinkResult], steps: Sequence[LinkResult] = ()) -> Paragraph:
        used = claim.statement.free.union(*(assumption.free for assumption in claim.assumptions))
        ranged = {symbol.name for node in claim.statement.walk() if node.op in OPTIMA for symbol in node.bound}
        special = [s for s in claim.symbols if s.properties and (s in used or s.name in ranged)]
        hypotheses = [(*subjects([s]), " are " if s.is_family else " is ", *kind([s])) for s in special]
        hypotheses += [self.formulas([assumption]) for assumption in claim.assumptions]
        own = _distinct(link.conditions for link in links)
        every = _distinct(link.conditions for link in (*links, *steps))
        conditions = [condition for condition in every if not _goes_without_saying(condition, claim)]
        used_axioms = _distinct(link.axioms for link in (*links, *steps))
        axioms = sorted(name for name in used_axioms if not name.startswith(_DEFINITION))
        parts: dict[str, Sequence[Span]] = {
            "Hypotheses": joined(hypotheses, "; "),
            "Side conditions": self.formulas(condition for condition in conditions if condition in own),
            "Only the steps shown need": self.formulas(condition for condition in conditions if condition not in own),
            "Axioms": [", ".join(axioms) or "none"] if all(link.verdict == "proved" for link in links) else [],
        }
        sentences = ((f"{name}: ", *spans, ".") for name, spans in parts.items() if spans)
        return Paragraph(joined(sentences, " "), small=True)
