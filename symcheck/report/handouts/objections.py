"""Why a claim is not proved: its counterexample and repair, or what was left to show."""

from collections.abc import Iterator

from symcheck.checking.results import LinkResult
from symcheck.refuter.examples import Example, Remark, Value
from symcheck.report.document import Block, Display, Formula, Paragraph, Span, Spans, Styled
from symcheck.report.handouts.displays import statement_rows, stopped
from symcheck.report.handouts.prose import fits_inline, flowed, in_words, joined, message, sentence
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.statements import RELATIONS
from symcheck.terms.term import Term
from symcheck.terms.text import cells_of


def objection(printer: Printer, link: LinkResult, step: int) -> Iterator[Block]:
    """`step` is 0 if the link is the whole claim."""
    if link.verdict == "undecided":
        goals = joined((in_words(printer, goal) for goal in link.goals if _is_readable(goal, link)), "; ", " and ")
        head = Styled(f"No proof of step {step}." if step else "No proof.", "emphasis")
        yield from flowed(
            (head, " ", *message(link.message), *((" It remains to show that ", *goals, ".") if goals else ()))
        )
        return
    noun = "Counterexample" if link.verdict == "refuted" else "Objection"
    head = Styled(f"{noun} to step {step}." if step else f"{noun}.", "emphasis")
    example = link.counterexample or Example(())
    yield from _instance(printer, example, (head, " ", *message(link.message)) if link.message else (head,))
    yield from flowed(joined(map(message, link.notes), " "))
    for repair in link.repairs[:1]:
        change = ("suppose that ", *in_words(printer, repair.assumption)) if repair.assumption else (repair.change,)
        yield Paragraph((Styled("Repair", "emphasis"), " (", *change, "). This is proved:"))
        yield Display(stopped(statement_rows(printer, repair.statement)))


def _is_readable(goal: Term, link: LinkResult) -> bool:
    """The prover's own form of a quantifier is not, and the claim itself is no news."""
    return "every" not in goal.ops and goal is not link.link.statement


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
    given, count = (*example.values, *example.choices), len(example.chances)
    spans = list(opening)
    if count:
        outcomes = Formula(", ".join(rf"\omega_{{{number}}}" for number in range(1, count + 1)))
        chances = joined((in_words(printer, chance) for chance in example.chances), last=" and ")
        spans += [" Let the outcomes ", outcomes, " have probabilities ", *chances, "."]
    if given:
        spans += [" Take ", *_listed([text for value in given for text in _by_outcome(printer, value, count)]), "."]
    if sides := [side for side in example.sides if _is_telling(side) and side not in given]:
        spans += [" Then " if given else " In fact ", *_listed([_equated(printer, side) for side in sides]), "."]
    spans += [span for remark in example.remarks for span in (" ", *sentence(_remark(printer, remark)))]
    return flowed(tuple(spans))


def _listed(equations: list[str]) -> Spans:
    """Side by side in one display, unless all can stand in the sentence."""
    if all(map(fits_inline, equations)):
        return joined(((Formula(equation),) for equation in equations), last=" and ")
    return (Formula(r",\quad ".join(equations)),)


def _by_outcome(printer: Printer, value: Value, count: int) -> Iterator[str]:
    """A random variable's value has those at the outcomes side by side."""
    if count < 2 or not value.name.is_random or value.value.op != "block":
        yield _equated(printer, value)
        return
    rows = [[cell for cell, _ in row] for row in cells_of(value.value)]
    columns = len(rows[0]) // count
    for outcome in range(count):
        cells = [cell for row in rows for cell in row[outcome * columns : (outcome + 1) * columns]]
        part = Term("block", *cells, data=(columns,) * len(rows)) if cells[1:] else cells[0]
        yield _equated(printer, value._replace(value=part), rf"(\omega_{{{outcome + 1}}})")


def _is_telling(side: Value) -> bool:
    return side.name.op not in ("num", "zeros", "identity") and side.name is not side.value


def _equated(printer: Printer, value: Value, at: str = "") -> str:
    return f"{printer.text(value.name)}{at} {RELATIONS['eq' if value.exact else 'approx']} {printer.text(value.value)}"
