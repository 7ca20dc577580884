"""From checked sources to a document. How a claim is set depends on its verdict alone, never on what was expected."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

from symcheck.checking.results import Result, Verdict
from symcheck.explain.proofs import Cite, Handout, Lemma
from symcheck.plurals import counted
from symcheck.report.document import Block, Directive, Display, Document, Heading, Paragraph, Row, Spans
from symcheck.report.handouts.declaring import declared
from symcheck.report.handouts.displays import stopped
from symcheck.report.handouts.glossary import Glossary, described
from symcheck.report.handouts.hypotheses import defined, equated, key_of, sentences, supposing
from symcheck.report.handouts.prose import flowed, joined, prose
from symcheck.report.handouts.theorems import Theorems, kind_of
from symcheck.report.notation.formulas import Printer, names_in
from symcheck.report.notation.letters import Letters
from symcheck.tables.galton import COLUMNS
from symcheck.terms import counts
from symcheck.terms.claims import Assumption, Claim, Declaration, Definition, Item, Note, Section, Source, Unreadable
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term
from symcheck.terms.text import declaration_text, to_text

Exhibit = Callable[[Definition, Section], Sequence[Block]]  # the table and figure, if any, for a definition
_UNPROVED: dict[Verdict, str] = {"refuted": "shown to be false", "undecided": "undecided", "error": "without meaning"}


def compose(
    sources: Sequence[Source], results: Sequence[Result], handout: Handout, title: str, folder: Path, exhibit: Exhibit
) -> Document:
    """`results` are in the order of the sources, and `folder` is where the document will stand."""
    composer = _Composer(results, handout, exhibit)
    for position, source in enumerate(sources):
        if position > 0:
            composer.blocks.append(Directive("restart"))
        composer.blocks += _data_folder(source, folder)
        composer.source(source, headed=len(sources) > 1)
    composer.appendix()
    return Document(title, _summary(results), tuple(composer.blocks), _axioms(results, handout))


def _summary(results: Sequence[Result]) -> str:
    verdicts = Counter(result.verdict for result in results)
    others = [f"{verdicts[verdict]} {word}" for verdict, word in _UNPROVED.items() if verdicts[verdict]]
    rest = f" The rest are marked: {', '.join(others)}." if others else ""
    return (
        f"The formulas below were typeset from the terms that symcheck checked. It proved "
        f"{counted(verdicts['proved'], 'claim')}, in every step and for every dimension named.{rest} "
        "The words around the formulas are commentary, which is not checked."
    )


def _axioms(results: Sequence[Result], handout: Handout) -> str:
    """A written proof may rest on other axioms than the certificate does."""
    links = (link for result in results if result.verdict == "proved" for link in result.links)
    used = {name for link in links for name in link.axioms}
    used |= {name for name, lemma in handout.lemmas.items() if lemma.status == "axiom"}
    names = sorted(name for name in used if not name.startswith("definition of "))
    return f"Axioms, beside the definitions and the laws of algebra: {'; '.join(names)}." if names else ""


def _terms(items: Iterable[Item]) -> Iterator[Term]:
    for item in items:
        if isinstance(item, Definition | Assumption | Claim):
            yield item.term if isinstance(item, Definition) else item.statement


def _data_folder(source: Source, folder: Path) -> list[Directive]:
    terms = (term for section in source.sections for term in _terms(section.items))
    if all(node.table.words[0] in COLUMNS for term in terms for node in term.walk() if node.op == "data"):
        return []
    start = Path(source.file).resolve().parent
    same_drive = start.anchor == folder.resolve().anchor
    path = Path(os.path.relpath(start, folder.resolve())) if same_drive else start
    return [Directive(f'folder "{path.as_posix()}"')]


def _comment(item: Declaration | Definition | Assumption) -> Directive:
    if isinstance(item, Declaration):
        return Directive(f"let {declaration_text(item.symbols)}")
    if isinstance(item, Assumption):
        return Directive(f"assume {to_text(item.statement)}")
    family = f" for {to_text(item.term.args[1])} in {'..'.join(map(to_text, item.bounds))}" if item.bounds else ""
    return Directive(f"let {to_text(Term('eq', item.term, item.term.args[0]))}{family}")


class _Scope:
    """What a section, and what stands before the first one, have introduced."""

    def __init__(self, items: Sequence[Item], outer: "_Scope | None" = None) -> None:
        declarations = (item for item in items if isinstance(item, Declaration | Claim))
        symbols = (symbol for item in declarations for each in item.symbols for symbol in (each, *each.needs))
        self.names: set[str] = {symbol.name for symbol in symbols}.union(*map(names_in, _terms(items)))
        self.names |= outer.names if outer else set()
        self.declared: list[Symbol] = list(outer.declared) if outer else []
        self.assumptions: list[Term] = list(outer.assumptions) if outer else []
        self.definitions: dict[str, Definition] = dict(outer.definitions) if outer else {}
        self.told: set[Symbol | Definition] = set(outer.told) if outer else set()
        self.labels: dict[str, str] = dict(outer.labels) if outer else {}  # of the claims, by name
        self.letters = Letters(self.names)

    def add(self, item: Item) -> None:
        if isinstance(item, Declaration):
            self.declared += item.symbols
        elif isinstance(item, Assumption):
            self.assumptions.append(item.statement)
        elif isinstance(item, Definition):
            self.definitions.pop(key_of(item.term), None)
            self.definitions[key_of(item.term)] = item

    def printer(self, claim: Item | None = None) -> Printer:
        if isinstance(claim, Claim):
            return Printer(self.names, (*self.declared, *claim.symbols), claim.assumptions, self.letters)
        return Printer(self.names, self.declared, self.assumptions, self.letters)


class _Composer:
    def __init__(self, results: Sequence[Result], handout: Handout, exhibit: Exhibit) -> None:
        self.results, self.handout, self.exhibit = iter(enumerate(results)), handout, exhibit
        self.blocks: list[Block] = []
        self.sections = self.claims = 0
        self.scope, self.glossary = _Scope(()), Glossary()
        self.lemma_labels = {
            name: f"{'Lemma' if lemma.status == 'proved' else 'Fact'} A.{count}"
            for count, (name, lemma) in enumerate(handout.lemmas.items(), 1)
        }

    def label(self, cite: Cite) -> str:
        return (self.scope.labels if cite.is_earlier_claim else self.lemma_labels).get(cite.name, "")

    def source(self, source: Source, headed: bool) -> None:
        shared = None
        for count, section in enumerate(source.sections):
            self.scope = _Scope(section.items, shared if section.name else None)
            if not section.name:
                shared = self.scope
                self.blocks += [Directive("restart")] if count else []
            if section.name or (headed and any(isinstance(item, Claim | Unreadable) for item in section.items)):
                self.sections, self.claims = self.sections + 1, 0
                name = (section.name or Path(source.file).stem).replace("_", " ")
                self.blocks.append(Heading(self.sections, section.title or name[:1].upper() + name[1:]))
            if section.name:
                self.blocks.append(Directive(f"section {section.name}"))
            self.section(section)

    def section(self, section: Section) -> None:
        """Each theorem states what it needs. But prose speaks of names, so where there is some, they come first."""
        has_prose = any(isinstance(item, Note) for item in section.items)
        for is_claim, group in groupby(section.items, lambda item: isinstance(item, Claim | Unreadable)):
            items = list(group)
            if is_claim:
                for _ in items:
                    self.claim(*next(self.results))
                continue
            spoken = [at for at, item in enumerate(items, 1) if _is_running_text(item, has_prose)]
            last = max(spoken, default=0)
            for _, alike in groupby(items[:last], type):
                self.tell(list(alike), section)
            self.introduce(items[last:])

    def introduce(self, items: Sequence[Item]) -> None:
        for item in items:
            if isinstance(item, Declaration | Definition | Assumption):
                self.scope.add(item)
                self.blocks.append(_comment(item))

    def claim(self, position: int, result: Result) -> None:
        self.claims += 1
        label = f"{kind_of(result)} {f'{self.sections}.' if self.sections else ''}{self.claims}"
        scope = self.scope
        printer = scope.printer(result.item)
        if isinstance(result.item, Claim):
            self.declare_own(printer, result.item)
        theorems = Theorems(printer, self.label, scope.definitions, scope.told)
        self.stated(theorems, theorems.claim(label, result, self.handout.proofs.get(position, ())))
        scope.labels[result.item.name] = label

    def declare_own(self, printer: Printer, claim: Claim) -> None:
        """The variables of its outermost `for`. They stay declared when it is read back, so they must hide nothing."""
        for symbol in claim.symbols:
            if symbol.kind != "dimension" and not counts.is_count(symbol) and symbol not in self.scope.declared:
                if symbol.name in {*self.scope.definitions, *(other.name for other in self.scope.declared)}:
                    printer.rename(symbol)
                name = printer.renamed.get(symbol, symbol.name)
                self.scope.names.add(name)
                like = Symbol(name, symbol.shape, symbol.kind, symbol.properties, symbol.bounds)
                self.introduce([Declaration((like,), claim.place)])

    def stated(self, theorems: Theorems, blocks: Iterable[Block], is_read: bool = True) -> None:
        """A statement, what its notation means if that is new, and its proof."""
        statement, *rest = blocks
        comments, self.scope.letters.directives = self.scope.letters.directives, []
        self.blocks += map(Directive, comments if is_read else ())
        self.blocks += [statement, *self.notation(theorems.printer), *rest]

    def notation(self, printer: Printer) -> list[Block]:
        return [Paragraph(news, small=True)] if (news := self.glossary.news(printer)) else []

    def tell(self, items: Sequence[Item], section: Section) -> None:
        """Items of one kind, in a row, as running text."""
        self.introduce(items)
        printer = self.scope.printer()
        if symbols := [symbol for item in items if isinstance(item, Declaration) for symbol in item.symbols]:
            self.say(declared(printer, symbols))
            self.scope.told.update(symbols, *(symbol.needs for symbol in symbols))
        self.say(supposing(printer, [item.statement for item in items if isinstance(item, Assumption)]))
        self.blocks += [Paragraph(prose(item.text, self.scope.names)) for item in items if isinstance(item, Note)]
        definitions = [item for item in items if isinstance(item, Definition)]
        for is_in_words, run in groupby(definitions, lambda item: bool(described(printer, item))):
            self.define(printer, list(run), is_in_words)
        self.blocks += self.notation(printer)
        self.blocks += [block for item in definitions for block in self.exhibit(item, section)]

    def define(self, printer: Printer, definitions: Sequence[Definition], is_in_words: bool) -> None:
        self.scope.told.update(definitions)
        if is_in_words:
            self.say(defined(printer, definitions))
        else:
            self.go_on(("Define",))
            self.blocks.append(Display(stopped([Row(*equated(printer, item)) for item in definitions], ",")))

    def say(self, clauses: Sequence[Spans]) -> None:
        if clauses:
            self.go_on(joined(sentences(clauses), " "))

    def go_on(self, spans: Spans) -> None:
        """With the last paragraph of running text, if there is one."""
        position = len(self.blocks) - 1
        while position >= 0 and isinstance(self.blocks[position], Directive):
            position -= 1
        last = self.blocks[position] if position >= 0 else None
        if isinstance(last, Paragraph) and not last.small and not last.ends_proof:
            self.blocks[position : position + 1] = flowed((*last.spans, " ", *spans))
        else:
            self.blocks += flowed(spans)

    def appendix(self) -> None:
        lemmas = self.handout.lemmas
        if not lemmas:
            return
        self.blocks.append(Heading("A", "Results used in the proofs"))
        if any(lemma.status != "proved" for lemma in lemmas.values()):
            self.blocks.append(Paragraph(("A result that is headed “Fact” is taken as known.",)))
        for name, lemma in lemmas.items():
            self.scope = _scope_of(lemma)
            theorems = Theorems(self.scope.printer(lemma.claim), self.label, self.scope.definitions)
            self.stated(theorems, theorems.lemma(self.lemma_labels[name], lemma), is_read=False)


def _is_running_text(item: Item, has_prose: bool) -> bool:
    return isinstance(item, Note) or (isinstance(item, Definition) and (has_prose or item.term.args[0].op == "data"))


def _scope_of(lemma: Lemma) -> _Scope:
    scope = _Scope([lemma.claim])
    for item in context_of(lemma.claim):
        scope.add(item)
    return scope


def context_of(claim: Claim) -> list[Item]:
    """The declarations, definitions and assumptions that a claim rests on, for where it stands alone."""
    terms = (*claim.assumptions, claim.statement)
    uses = (part for term in terms for part in term.walk() if part.op == "def")
    named = {key_of(part): part for part in uses if all(argument.op == "var" for argument in part.args[1:])}
    return [
        *(Declaration((x,), claim.place) for x in claim.symbols if x.kind != "dimension" and not counts.is_count(x)),
        *(Definition(part, claim.place) for part in sorted(named.values(), key=lambda part: part.depth)),
        *(Assumption(statement, claim.place) for statement in claim.assumptions if not counts.counted(statement)),
    ]
