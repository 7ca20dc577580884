"""Why a claim is not proved: its counterexample and repair, or what was left to show."""

from collections.abc import Iterator
from dataclasses import replace

from symcheck.checking.results import LinkResult
from symcheck.refuter.examples import Example, Remark, Value
from symcheck.report.document import Block, Display, Formula, Paragraph, Row, Span, Spans, Styled
from symcheck.report.handouts.displays import statement_rows, stopped
from symcheck.report.handouts.prose import flowed, in_words, joined, message, sentence
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.statements import RELATIONS
from symcheck.terms.term import Term
from symcheck.terms.text import cells_of


def objection(printer: Printer, link: LinkResult, step: int) -> Iterator[Block]:
    """`step` is 0 if the link is the whole claim."""
    if link.verdict == "undecided":
        goals = joined((in_words(printer, goal) for goal in link.goals), "; ", " and ")
        head = Styled(f"No proof of step {step}." if step else "No proof.", "emphasis")
        yield from flowed(
            (head, " ", *message(link.message), *((" It remains to show that ", *goals, ".") if goals else ()))
        )
        return
    noun = "Counterexample" if link.verdict == "refuted" else "Objection"
    head = Styled(f"{noun} to step {step}." if step else f"{noun}.", "emphasis")
    example = link.counterexample or Example(())
    yield from _instance(printer, example, (head, " ", *message(link.message)) if link.message else (head,))
    remarks = [sentence(_remark(printer, remark)) for remark in example.remarks]
    yield from flowed(joined([*remarks, *map(message, link.notes)], " "))
    for repair in link.repairs[:1]:
        change = ("suppose that ", *in_words(printer, repair.assumption)) if repair.assumption else (repair.change,)
        yield Paragraph((Styled("Repair", "emphasis"), " (", *change, "). This is proved:"))
        yield Display(stopped(statement_rows(printer, repair.statement)))


def _remark(printer: Printer, remark: Remark) -> Spans:
    """Terms with only an equals sign between them are one formula."""
    spans: list[Span] = []
    for part in remark:
        if isinstance(part, str):
            spans.append(part)
        elif spans[-1:] == [" = "] and isinstance(name := spans[-2], Formula):
            spans[-2:] = [Formula(f"{name.latex} = {printer.text(part)}")]
        else:
            spans += in_words(printer, part)
    return tuple(spans)


def _instance(printer: Printer, example: Example, opening: Spans) -> Iterator[Block]:
    given = (*example.values, *example.choices)
    sides = [side for side in example.sides if _is_telling(side) and side not in given]
    if given:
        count, chances = len(example.chances), joined((in_words(printer, x) for x in example.chances), last=" and ")
        outcomes = Formula(", ".join(rf"\omega_{{{number}}}" for number in range(1, count + 1)))
        start = (
            (" Let the outcomes ", outcomes, " have probabilities ", *chances, ", and take") if count else (" Take",)
        )
        yield Paragraph((*opening, *start))
        equations = (equation for value in given for equation in _by_outcome(printer, value, count))
        yield Display(stopped([Row("", r",\quad ".join(equations))]))
    elif not sides:
        yield Paragraph(opening)
    if sides:
        yield Paragraph(("Then",) if given else (*opening, " In fact"))
        yield Display(stopped([Row(*_equated(printer, value)) for value in sides], ","))


def _by_outcome(printer: Printer, value: Value, count: int) -> Iterator[str]:
    """A random variable's value has those at the outcomes side by side."""
    if count < 2 or not value.name.is_random or value.value.op != "block":
        yield " ".join(_equated(printer, value))
        return
    rows = [[cell for cell, _ in row] for row in cells_of(value.value)]
    columns = len(rows[0]) // count
    for outcome in range(count):
        cells = [cell for row in rows for cell in row[outcome * columns : (outcome + 1) * columns]]
        part = Term("block", *cells, data=(columns,) * len(rows)) if cells[1:] else cells[0]
        name, right = _equated(printer, replace(value, value=part))
        yield rf"{name}(\omega_{{{outcome + 1}}}) {right}"


def _is_telling(side: Value) -> bool:
    return side.name.op not in ("num", "zeros", "identity") and side.name is not side.value


def _equated(printer: Printer, value: Value) -> tuple[str, str]:
    return printer.text(value.name), f"{RELATIONS['eq' if value.exact else 'approx']} {printer.text(value.value)}"
