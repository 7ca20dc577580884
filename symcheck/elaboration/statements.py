"""Statements, one after another, become the sections and items of a source."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.binders import with_free_variables
from symcheck.elaboration.counts import Counts
from symcheck.elaboration.declarations import let
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.reader import Reader, Step
from symcheck.elaboration.readings import Reading, only_reading, readings, two_readings
from symcheck.elaboration.scope import Broken, Scope
from symcheck.syntax.claim_files import heading, names_declared, prose, split_statements, with_commas
from symcheck.syntax.plain import PlainParser
from symcheck.syntax.plain_tokens import tokenize
from symcheck.syntax.tree import Node, joined, links_of_chain, split
from symcheck.terms.claims import (
    Assumption,
    Citation,
    Claim,
    Item,
    Link,
    Note,
    Place,
    Section,
    Source,
    Unreadable,
    links,
)
from symcheck.terms.term import Term

_KEYWORDS = ("section", "let", "assume", "claim", "refute", "note")


def read_claims(text: str, file: str = "<text>", folder: Path = Path()) -> Source:
    """`folder` is where the paths in `data(...)` start.

    >>> source = read_claims("let A : matrix m x n\\nclaim A A = 0")
    >>> source.sections[0].items[-1].message
    'cannot multiply m x n by m x n'
    """
    statements = Statements(file, folder)
    for tokens in split_statements(text.replace("\r\n", "\n")):
        statements.read(tokens)
    return statements.source()


def read_statement(
    statement: str, lets: Sequence[str] = (), assumptions: Sequence[str] = (), folder: Path = Path()
) -> Source:
    """One claim with its hypotheses. Each string counts as a file: `<let 1>`, `<assume 1>`, `<claim>`."""
    statements = Statements("<claim>", folder)
    for keyword, texts in (("let", lets), ("assume", assumptions), ("claim", [statement])):
        for count, text in enumerate(texts, 1):
            statements.file = "<claim>" if keyword == "claim" else f"<{keyword} {count}>"
            tokens = tokenize(text)
            has_keyword = tokens[0].text in (keyword, "refute" if keyword == "claim" else keyword) and tokens[1].spaced
            statements.read(tokens if has_keyword else [Token("name", keyword, 1, 1), *tokens])
    return statements.source()


class Statements:
    """Collects a source. A fault costs only its own statement, and those that depend on it."""

    def __init__(self, file: str, folder: Path) -> None:
        self.file = self.main_file = file
        self.sections: list[tuple[str, str, list[Item]]] = []
        self.restart(folder)

    def source(self) -> Source:
        sections = (Section(name, title, tuple(items)) for name, title, items in self.sections if name or items)
        return Source(self.main_file, tuple(sections))

    def restart(self, folder: Path) -> None:
        """Forget everything, as at the top of a new file."""
        self.scope = self.shared_scope = Scope(folder)
        self.items: list[Item] = []
        self.sections.append(("", "", self.items))

    def place(self, at: Token) -> Place:
        return Place(self.file, at.line, at.column)

    def refuse(self, name: str, fault: Fault) -> None:
        self.items.append(Unreadable(name, fault.message, self.place(fault.at), fault.hint))

    @contextmanager
    def guarded(self, name: str, at: Token, defines: Sequence[str] = (), assumes: bool = False) -> Iterator[None]:
        """Turn a fault into an item, and see that nothing is checked without what the statement would have said."""
        try:
            try:
                yield
            except RecursionError:
                raise Fault("this is nested too deeply", at) from None
        except Fault as fault:
            self.refuse(name or f"line {at.line}", fault)
            self.scope.names |= dict.fromkeys(defines, Broken(at.line))
            if assumes:
                self.scope.lost_line = self.scope.lost_line or at.line

    def read(self, tokens: Sequence[Token]) -> None:
        """One statement of the claim language."""
        at, rest = tokens[0], tokens[1:]
        word = at.text if at.kind == "name" else ""
        if word in ("claim", "refute"):
            name, title, rest = heading(rest)
            with self.guarded(name, at):
                self.read_claim(self.parser(tokens, rest), name, title, at)
        elif word == "assume":
            with self.guarded("", at, assumes=True):
                parser = self.parser(tokens, heading(rest)[2])
                tree = parser.whole(parser.ranged)
                self.assume(lambda reader: reader.term(tree), tree.at, at)
        elif word == "let":
            with self.guarded("", at, names_declared(rest)):
                self.items += let(self.scope, self.parser(tokens, rest).let(), at, self.place(at))
        elif word == "section":
            self.section(rest, at)
        elif word == "note":
            with self.guarded("", at):
                self.items.append(Note(prose(rest), self.place(at)))
        elif at.kind != "end":
            self.misspelt(tokens)

    def read_claim(self, parser: PlainParser, name: str, title: str, at: Token) -> None:
        whole = parser.claim()
        tree, *triggers = whole.parts if whole.kind == "when" else [whole]

        def read(part: Node) -> Claim:
            claim = self.claim(lambda reader: reader.term(part), part.at, at, name, at.text == "refute", triggers)
            return claim._replace(title=title, name=claim.name if part is tree else f"{claim.name}, the rest")

        def parts() -> list[Node]:
            return [] if at.text == "refute" or parser.has_stray_word(self.scope.names) else _links_of(tree)

        self.add_claim(read, tree, parts, name, at)

    def add_claim(
        self, read: Callable[[Node], Claim], tree: Node, parts: Callable[[], Sequence[Node]], name: str, at: Token
    ) -> None:
        """Each link that can be read is kept, whatever is wrong with the others."""
        start = len(self.items)
        with self.guarded(name, at):
            self.items.append(read(tree))
            return
        if len(links := parts()) < 2 or self.scope.lost_line:
            return
        whole, readable = self.items.pop(), []
        for link in links:
            with self.guarded(name, at):
                read(link)
                readable.append(link)
        faults = {item.place: item for item in self.items[start:]}
        self.items[start:] = {whole.place: whole, **faults}.values()
        if readable and faults:
            with self.guarded(name, at):
                self.items.append(read(joined("and", readable)))

    def parser(self, statement: Sequence[Token], formula: Sequence[Token]) -> PlainParser:
        """For the formula, unless the statement could also be read with its spaces as commas."""
        if found := with_commas(statement):
            trial = Statements(self.file, self.scope.folder)
            trial.scope = self.scope.copy()
            trial.read(found[1])
            if not any(isinstance(item, Unreadable) for item in trial.items):
                hint = "put `,` between entries, or `*` between factors"
                raise Fault("these spaces have two readings: they part entries, or they do not", found[0], hint)
        return PlainParser(formula, self.scope.names)

    def misspelt(self, tokens: Sequence[Token]) -> None:
        from difflib import get_close_matches

        at = tokens[0]
        meant = "".join(get_close_matches(at.text.lower()[:20], _KEYWORDS, 1))
        defines = names_declared(tokens[1:]) if meant == "let" else []
        harmless = meant in ("let", "claim", "refute", "note")
        with self.guarded("", at, defines, assumes=not harmless):
            hint = f"did you mean `{meant}`?" if meant else "to continue the line above, indent this one"
            raise Fault(f"a statement starts with {', '.join(_KEYWORDS[:-1])} or {_KEYWORDS[-1]}", at, hint)

    def section(self, tokens: Sequence[Token], at: Token) -> None:
        count = next(count for count, token in enumerate(tokens) if token.kind in ("string", "end"))
        name = "".join(" " + token.text if token.spaced else token.text for token in tokens[:count]).strip()
        self.scope, self.items, title = self.shared_scope.copy(), [], ""
        self.scope.counts = Counts(self.scope.counts.assumptions)
        with self.guarded("", at):
            if not name:
                raise Fault("a section needs a name", at, 'write `section NAME "Title"`')
            if any(token.kind == "sign" and token.text not in "-." for token in tokens[:count]):
                raise Fault("a section has a name, and then a title in quotes", at)
            title = prose(tokens[count:]) if tokens[count].kind == "string" else ""
        self.sections.append((name or f"line {at.line}", title, self.items))

    def assume(self, read: Callable[[Reader], Term], start: Token, at: Token) -> None:
        reading = only_reading(self.scope, lambda reader: _statement(read(reader), start), at)
        reading.keep()
        self.scope.assume(reading.term)
        self.items.append(Assumption(reading.term, self.place(at)))

    def claim(
        self,
        read: Callable[[Reader], Term],
        start: Token,
        at: Token,
        name: str,
        refuted: bool,
        triggers: Sequence[Node] = (),
    ) -> Claim:
        """Its links are those of the first reading, and each has what the other readings make of it as its rivals."""
        first, *others = readings(self.scope, lambda reader: with_free_variables(_statement(read(reader), start)), at)
        if self.scope.lost_line:
            raise Fault(f"this may depend on line {self.scope.lost_line}, which could not be read", at)
        found, reader = list(self.links(first, at)), first.reader
        for other in others:
            if len(rivals := links(other.term)) != len(found):
                raise two_readings(first, other)
            for place, (link, rival) in enumerate(zip(found, rivals, strict=True)):
                if rival not in (link.statement, *link.rivals):
                    advice = link.advice or first.parts_from(other).advice
                    found[place] = link._replace(rivals=(*link.rivals, rival), advice=advice)
        patterns = [[reader.term(pattern) for pattern in split(trigger, ",")] for trigger in triggers]
        constraining = (term for each in (first, *others) for term in each.reader.builder.constraining)
        symbols = self.scope.symbols_for(first.term.free.union(*(other.term.free for other in others)))
        counts = self.scope.counts.assumptions
        return Claim(
            name or f"line {at.line}",
            first.term,
            tuple(found),
            symbols,
            (*self.scope.assumptions, *(counts[symbol] for symbol in symbols if symbol in counts)),
            self.place(at),
            "refuted" if refuted else "proved",
            "",
            tuple(tuple(reader.builder.finish(pattern, at) for pattern in trigger) for trigger in patterns),
            tuple(dict.fromkeys((*self.scope.constraining, *constraining))),
        )

    def links(self, reading: Reading, at: Token) -> Iterator[Link]:
        written: dict[Term, list[Step]] = {}
        for step in reading.reader.steps:
            written.setdefault(reading.reader.builder.finish(step.statement, at), []).append(step)
        has_remarks = any(step.reason or step.citations for step in reading.reader.steps)
        for link in links(reading.term):
            core, own = link, written.get(link, [])
            while core.op in ("forall", "each", "implies"):
                core = core.args[1 if core.op == "implies" else 0]
                own = written.get(core, []) + own
            remarks = own + [step for part in core.walk() for step in written.get(part, ())] if has_remarks else []
            reason = next((step.reason for step in remarks if step.reason), "")
            cited = finished(reading.reader, [each for step in remarks for each in step.citations], at)
            is_sure = any(step.is_sure for step in written.get(link, ()))
            doubts = [] if is_sure else reading.reader.doubts
            proviso = doubts[0].words if doubts else self.scope.proviso_of(link)
            yield Link(link, self.place(own[0].at if own else at), reason, cited, proviso=proviso)


def finished(reader: Reader, citations: Sequence[Citation], at: Token) -> tuple[Citation, ...]:
    """With the sizes in their arguments settled."""
    arguments = ([(name, reader.builder.finish(value, at)) for name, value in cited.arguments] for cited in citations)
    return tuple(
        dict.fromkeys(Citation(cited.name, tuple(each)) for cited, each in zip(citations, arguments, strict=True))
    )


def _links_of(tree: Node) -> list[Node]:
    """The links of a claim in plain text, each with the ranges and the premise that govern it."""
    if tree.kind == "and":
        return [link for part in tree.parts for link in _links_of(part)]
    if tree.kind == "for" and tree.value == "forall":
        return [tree._replace(parts=(link, *tree.parts[1:])) for link in _links_of(tree.parts[0])]
    if tree.kind == "implies":
        return [tree._replace(parts=(tree.parts[0], link)) for link in _links_of(tree.parts[1])]
    return links_of_chain(tree) or [tree]


def _statement(term: Term, at: Token) -> Term:
    if not term.is_statement:
        raise Misfit("this is an expression, not a statement", at, "a statement has `=`, `<=`, `is` or the like")
    return term
