"""From checked sources to a document. How a claim is set depends on its verdict alone, never on what was expected."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from symcheck.checking.results import Result, Verdict
from symcheck.plurals import counted
from symcheck.report.document import Block, Directive, Display, Document, Heading, Paragraph, Row, Span
from symcheck.report.handouts.prose import joined, kind, prose, subjects
from symcheck.report.handouts.theorems import Theorems, statement_rows, stopped
from symcheck.report.notation.formulas import Printer
from symcheck.tables.galton import COLUMNS
from symcheck.terms.claims import Assumption, Claim, Declaration, Definition, Item, Note, Section, Source, Unreadable
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, conjunction
from symcheck.terms.text import declaration_text

Exhibit = Callable[[Definition, Section], Sequence[Block]]  # the table and figure, if any, for a definition
_WITH_TERM = (Definition, Assumption, Claim)
_UNPROVED: dict[Verdict, str] = {"refuted": "shown to be false", "undecided": "undecided", "error": "without meaning"}


def compose(
    sources: Sequence[Source],
    results: Sequence[Result],
    explanations: Mapping[int, Result],
    title: str,
    folder: Path,
    exhibit: Exhibit,
) -> Document:
    """`results` are in the order of the sources, and `explanations` are by position among them.

    `folder` is where the document will stand.
    """
    outcomes = ((result, explanations.get(position)) for position, result in enumerate(results))
    composer = _Composer(outcomes, exhibit)
    for position, source in enumerate(sources):
        if position > 0:
            composer.blocks.append(Directive("restart"))
        composer.blocks += _data_folder(source, folder)
        composer.source(source, headed=len(sources) > 1)
    return Document(title, _summary(results), tuple(composer.blocks))


def _summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    proved = counts["proved"]
    others = [f"{counts[verdict]} {word}" for verdict, word in _UNPROVED.items() if counts[verdict]]
    rest = f" The rest are marked: {', '.join(others)}." if others else ""
    return (
        f"The formulas below were typeset from the terms that symcheck checked. It proved "
        f"{counted(proved, 'claim')}, in every step and for every dimension named.{rest} "
        "The words around the formulas are commentary, which is not checked."
    )


def _data_folder(source: Source, folder: Path) -> list[Directive]:
    items = (item for section in source.sections for item in section.items)
    terms = (i.term if isinstance(i, Definition) else i.statement for i in items if isinstance(i, _WITH_TERM))
    if all(node.table.words[0] in COLUMNS for term in terms for node in term.walk() if node.op == "data"):
        return []
    start = Path(source.file).resolve().parent
    same_drive = start.anchor == folder.resolve().anchor
    path = Path(os.path.relpath(start, folder.resolve())) if same_drive else start
    return [Directive(f'folder "{" ".join(path.as_posix().splitlines())}"')]


def _names(items: Sequence[Item]) -> set[str]:
    names = set()
    for item in items:
        if isinstance(item, Declaration | Claim):
            names |= {symbol.name for declared in item.symbols for symbol in (declared, *declared.needs)}
        if isinstance(item, Claim | Definition):
            term = item.statement if isinstance(item, Claim) else item.term
            names |= {node.name for node in term.walk() if node.op in ("var", "def")}
    return names


class _Composer:
    def __init__(self, outcomes: Iterator[tuple[Result, Result | None]], exhibit: Exhibit) -> None:
        self.outcomes, self.exhibit = outcomes, exhibit
        self.blocks: list[Block] = []
        self.sections = self.claims = 0
        self.names: set[str] = set()
        self.declared: list[Symbol] = []

    @property
    def printer(self) -> Printer:
        return Printer(self.names, self.declared)

    def source(self, source: Source, headed: bool) -> None:
        shared: tuple[set[str], list[Symbol]] = set(), []
        for section in source.sections:
            self.names, self.declared = shared[0] | _names(section.items), list(shared[1])
            if not section.name:
                shared = self.names, self.declared
            if section.name or (headed and any(isinstance(item, Claim | Unreadable) for item in section.items)):
                self.sections, self.claims = self.sections + 1, 0
                name = (section.name or Path(source.file).stem).replace("_", " ")
                self.blocks.append(Heading(self.sections, section.title or name[:1].upper() + name[1:]))
            if section.name:
                self.blocks.append(Directive(f"section {section.name}"))
            for _, items in groupby(section.items, type):
                self.add(list(items), section)

    def add(self, items: Sequence[Item], section: Section) -> None:
        """Items of one kind, in a row."""
        if declarations := [item for item in items if isinstance(item, Declaration)]:
            self.declare(declarations)
        elif definitions := [item for item in items if isinstance(item, Definition)]:
            self.define(definitions)
            self.blocks += [block for item in definitions for block in self.exhibit(item, section)]
        elif assumptions := [item.statement for item in items if isinstance(item, Assumption)]:
            self.assume(assumptions)
        for item in items:
            if isinstance(item, Note):
                self.blocks.append(Paragraph(prose(item.text, self.names)))
            elif isinstance(item, Claim | Unreadable):
                self.claims += 1
                number = f"{self.sections}.{self.claims}" if self.sections else str(self.claims)
                self.blocks += Theorems(self.printer).blocks(number, *next(self.outcomes))

    def say(self, *spans: Span) -> None:
        """Go on with the last paragraph of running text, if there is one."""
        position = len(self.blocks) - 1
        while position >= 0 and isinstance(self.blocks[position], Directive):
            position -= 1
        last = self.blocks[position] if position >= 0 else None
        if isinstance(last, Paragraph) and not last.small:
            self.blocks[position] = Paragraph((*last.spans, " ", *spans))
        else:
            self.blocks.append(Paragraph(spans))

    def declare(self, declarations: Sequence[Declaration]) -> None:
        self.declared += [symbol for item in declarations for symbol in item.symbols]
        clauses = [
            (*subjects(item.symbols), " " if position else " be ", *kind(item.symbols))
            for position, item in enumerate(declarations)
        ]
        self.say("Let ", *joined(clauses, last=", and "), ".")
        self.blocks += [Directive(f"let {declaration_text(item.symbols)}") for item in declarations]

    def define(self, definitions: Sequence[Definition]) -> None:
        self.say("Define")
        printer, rows = self.printer, []
        for item in definitions:
            right = f"= {printer.text(item.term.args[0])}"
            if item.bounds:
                right += " " + printer.range(printer.text(item.term.args[1]), *item.bounds)
            rows.append(Row(printer.text(item.term), right))
        self.blocks.append(Display(stopped(rows, ","), ("define",)))

    def assume(self, statements: Sequence[Term]) -> None:
        self.say("Assume that")
        whole = conjunction(part for given in statements for part in (given.args if given.op == "and" else [given]))
        self.blocks.append(Display(stopped(statement_rows(self.printer, whole)), ("assume",)))
