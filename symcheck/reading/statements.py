"""Statements, one after another, become the sections and items of a source."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, product
from pathlib import Path

from symcheck.reading.grammar import Grammar, Range, Step
from symcheck.reading.plain import Plain
from symcheck.reading.scope import Broken, Family, Function, Scope
from symcheck.reading.spaced_entries import with_commas
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.claims import (
    Assumption,
    Citation,
    Claim,
    Declaration,
    Definition,
    Item,
    Link,
    Note,
    Place,
    Section,
    Source,
    Unreadable,
    links,
)
from symcheck.terms.symbols import ONE, SCALAR, Shape, Symbol
from symcheck.terms.term import Label, Term, var

_KEYWORDS = ("section", "let", "assume", "claim", "refute", "note")
_GUESSES = 100  # at the shapes of a function's parameters


class Statements:
    """Collects a source. A fault costs only its own statement, and those that depend on it."""

    def __init__(self, file: str, folder: Path) -> None:
        self.file = self.main_file = file
        self.scope = self.shared_scope = Scope(folder)
        self.items: list[Item] = []
        self.sections = [("", "", self.items)]

    def source(self) -> Source:
        sections = (Section(name, title, tuple(items)) for name, title, items in self.sections if name or items)
        return Source(self.main_file, tuple(sections))

    def restart(self, folder: Path) -> None:
        """Forget everything, as at the top of a new file."""
        self.scope = self.shared_scope = Scope(folder)
        self.items = []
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
            name, title, rest = _heading(rest)
            with self.guarded(name, at):
                self.refuse_spaced_entries(tokens)
                self.claim(Plain(rest, self.scope), at, name, title, refuted=word == "refute")
        elif word == "assume":
            with self.guarded("", at, assumes=True):
                self.refuse_spaced_entries(tokens)
                self.assume(Plain(_heading(rest)[2], self.scope), at)
        elif word == "let":
            with self.guarded("", at, _names_declared(rest)):
                self.refuse_spaced_entries(tokens)
                self.let(Plain(rest, self.scope), at)
        elif word == "section":
            self.section(rest, at)
        elif word == "note":
            with self.guarded("", at):
                self.items.append(Note(_prose(Plain(rest, self.scope)), self.place(at)))
        elif at.kind != "end":
            self.misspelt(tokens)

    def refuse_spaced_entries(self, tokens: Sequence[Token]) -> None:
        if found := with_commas(tokens):
            trial = Statements(self.file, self.scope.folder)
            trial.scope = self.scope.copy()
            trial.read(found[1])
            if not any(isinstance(item, Unreadable) for item in trial.items):
                hint = "put `,` between entries, or `*` between factors"
                raise Fault("these spaces have two readings: they part entries, or they do not", found[0], hint)

    def misspelt(self, tokens: Sequence[Token]) -> None:
        from difflib import get_close_matches

        at = tokens[0]
        meant = "".join(get_close_matches(at.text.lower()[:20], _KEYWORDS, 1))
        defines = _names_declared(tokens[1:]) if meant == "let" else []
        harmless = meant in ("let", "claim", "refute", "note")
        with self.guarded("", at, defines, assumes=not harmless):
            hint = f"did you mean `{meant}`?" if meant else "to continue the line above, indent this one"
            raise Fault(f"a statement starts with {', '.join(_KEYWORDS[:-1])} or {_KEYWORDS[-1]}", at, hint)

    def section(self, tokens: Sequence[Token], at: Token) -> None:
        count = next(count for count, token in enumerate(tokens) if token.kind in ("string", "end"))
        name = "".join(" " * token.spaced + token.text for token in tokens[:count]).strip()
        self.scope, self.items, title = self.shared_scope.copy(), [], ""
        with self.guarded("", at):
            if not name:
                raise Fault("a section needs a name", at, 'write `section NAME "Title"`')
            if any(token.kind == "sign" and token.text not in "-." for token in tokens[:count]):
                raise Fault("a section has a name, and then a title in quotes", at)
            title = _prose(Plain(tokens[count:], self.scope)) if tokens[count].kind == "string" else ""
        self.sections.append((name or f"line {at.line}", title, self.items))

    def assume(self, reader: Grammar, at: Token) -> None:
        statement = reader.checked_statement()
        reader.expect_end()
        self.add_assumption(reader.builder.finish(statement, at), reader, at)

    def add_assumption(self, statement: Term, reader: Grammar, at: Token) -> None:
        self.scope.constraining += tuple(reader.builder.constraining)
        self.scope.assumptions += (statement,)
        self.scope.assumed_symbols |= statement.free
        self.items.append(Assumption(statement, self.place(at)))

    def claim(self, reader: Grammar, at: Token, name: str = "", title: str = "", refuted: bool = False) -> None:
        statement, triggers = reader.checked_statement(), []
        steps = list(reader.steps)
        while reader.accept("when"):
            triggers.append(reader.separated(reader.equivalence))
        reader.expect_end()
        if self.scope.lost_line:
            raise Fault(f"this may depend on line {self.scope.lost_line}, which could not be read", at)

        def finish(term: Term) -> Term:
            return reader.builder.finish(term, at)

        statement = finish(statement)
        self.items.append(
            Claim(
                name or f"line {at.line}",
                statement,
                tuple(self.links(statement, steps, finish, at)),
                self.scope.symbols_for(statement),
                self.scope.assumptions,
                self.place(at),
                "refuted" if refuted else "proved",
                title,
                tuple(tuple(map(finish, patterns)) for patterns in triggers),
                tuple(dict.fromkeys((*self.scope.constraining, *reader.builder.constraining))),
            )
        )

    def links(self, statement: Term, steps: list[Step], finish: Callable[[Term], Term], at: Token) -> Iterator[Link]:
        written: dict[Term, list[Step]] = {}
        for step in steps:
            written.setdefault(finish(step.statement), []).append(step)
        for link in links(statement):
            core, own = link, list(written.get(link, ()))
            while core.op in ("forall", "implies"):
                core = core.args[core.op == "implies"]
                own = written.get(core, []) + own
            inner = [step for part in core.walk() if part.is_statement for step in written.get(part, ())]
            remarks = list(dict.fromkeys(own + inner))
            citations = [
                Citation(cited.name, tuple((name, finish(value)) for name, value in cited.arguments))
                for step in remarks
                for cited in step.citations
            ]
            reason = next((step.reason for step in remarks if step.reason), "")
            yield Link(link, self.place(own[0].at if own else at), reason, tuple(dict.fromkeys(citations)))

    def let(self, reader: Plain, at: Token) -> None:
        names = reader.separated(reader.new_name)
        if len(names) == 1 and reader.sees("("):
            parameters = reader.bracketed("(", ")", lambda: reader.expect_kind("name", "the name of a parameter").text)
            if not reader.accept("=", ":="):
                raise reader.unexpected("`=`")
            self.define_function(names[0].text, parameters, reader, at)
            return
        if not (sign := reader.accept(":", "=", ":=")):
            raise reader.unexpected("`:` and a type, or `=` and a definition")
        family = None
        if (distance := reader.find(("for",))) is not None:
            where, (family, *more), condition = reader.ranges_ahead(distance)
            if more or condition:
                raise Fault("a family has one index and no condition", where, "use a matrix, or a function `f(i, j)`")
            for name in names:
                if not name.text.endswith(suffix := "_" + family.variable.name):
                    raise Fault(f"the name of a family ends in its index, as in `x{suffix}`", name)
        stems = [name.text.rpartition("_")[0] if family else name.text for name in names]
        if sign.text == ":":
            self.declare(stems, reader, family, at)
        elif len(names) > 1:
            raise Fault("a definition has one name", names[1])
        else:
            body = reader.expression()
            reader.expect_end()
            self.define(stems[0], reader.builder.finish(body, at), reader, family, at)

    def declare(self, names: list[str], reader: Plain, family: Range | None, at: Token) -> None:
        start, like = reader.next, reader.typed("")
        reader.expect_end()
        bounds = like.bounds
        if family:
            suffix = "_" + family.variable.name
            if like.is_integer or any(size is family.variable or size.name.endswith(suffix) for size in like.needs):
                raise Fault("the members of a family are scalars, or vectors or matrices of one size", start)
            bounds = family.first.size or ONE, family.last.size or ONE
        elif like.kind == "iid":
            raise Fault("only a family can be iid", start, "write `let x_i : iid random vector p for i in 1..n`")
        for name in names:
            if names.count(name) > 1 or (not family and any(size.name == name for size in like.needs)):
                raise Fault(f"`{name}` has two meanings in this declaration", at)
        symbols = [self.scope.declare(Symbol(name, like.shape, like.kind, like.properties, bounds)) for name in names]
        self.items.append(Declaration(tuple(symbols), self.place(at)))

    def define(self, name: str, body: Term, reader: Grammar, family: Range | None, at: Token) -> Term:
        self.scope.constraining += tuple(reader.builder.constraining)
        if family:
            term = reader.build(at, "def", body, var(family.variable), data=Label(name, "member"))
            guards_itself = (family.first.size, family.last.size) in self.scope.extents(body, family.variable)
            self.scope.give_meaning(name + "_", Family(body, family.variable, family[1:], guards_itself))
        else:
            self.scope.give_meaning(name, term := reader.build(at, "def", body, data=Label(name)))
        self.items.append(Definition(term, self.place(at), family and (family.first, family.last)))
        return term

    def define_function(self, name: str, parameters: list[str], reader: Grammar, at: Token) -> None:
        """The body is what `reader` has left. It is read once here, to find its faults and to show it."""
        if len(set(parameters)) < len(parameters):
            raise Fault("two parameters have one name", at)
        body = tuple(reversed(reader.stack))
        for shapes in islice(self.shape_guesses(parameters, body), _GUESSES):
            trial = type(reader)(body, self.scope)
            pairs = zip(parameters, shapes, strict=True)
            symbols = [trial.bind(word, Symbol(word, s or SCALAR, "real" if s else "integer")) for word, s in pairs]
            try:
                value = trial.expression()
                trial.expect_end()
                term = trial.build(at, "def", value, *map(var, symbols), data=Label(name, "call"))
                term = trial.builder.finish(term, at)
            except Misfit:
                continue
            self.items.append(Definition(term, self.place(at)))
            break
        self.scope.give_meaning(name, Function(tuple(parameters), body, type(reader), self.scope.copy()))

    def shape_guesses(self, parameters: list[str], body: Sequence[Token]) -> Iterator[tuple[Shape | None, ...]]:
        """Shapes for the parameters, the likeliest first. None is an integer."""
        terms = {token.text: term for token in body if isinstance(term := self.scope.names.get(token.text), Term)}
        sizes = [size for term in terms.values() for size in term.shape if size is not ONE]
        sizes += [size for symbol in self.scope.symbols[-3:] for size in symbol.shape if size is not ONE]
        columns = [(size, ONE) for size in sizes]
        shapes = [SCALAR, *columns, None, *(term.shape for term in terms.values()), *((s, s) for s in sizes)]
        choices = [
            list(dict.fromkeys([terms[word].shape, *shapes] if word in terms else shapes)) for word in parameters
        ]
        if not set(parameters) & set(terms) and any(token.text in ("'", "dot", "norm", "||") for token in body):
            yield from ((shape,) * len(parameters) for shape in dict.fromkeys(columns))
        yield from product(*choices)


def _heading(tokens: Sequence[Token]) -> tuple[str, str, Sequence[Token]]:
    """Split off `NAME "Title":`, either part of which may be missing."""
    name = title = ""
    for position, token in enumerate(tokens):
        if token.kind == "string" and not title:
            title = token.text
        elif token.text == ":":
            return name, title, tokens[position + 1 :]
        elif title or (name and token.spaced) or (token.kind in ("sign", "end") and token.text not in ("-", ".")):
            break
        else:
            name += token.text
    return "", "", tokens


def _prose(reader: Plain) -> str:
    parts = [reader.expect_kind("string", "text in quotes").text]
    while reader.next.kind == "string":
        parts.append(reader.take().text)
    reader.expect_end()
    return " ".join(parts)


def _names_declared(tokens: Sequence[Token]) -> list[str]:
    """The names that a `let` is about, however faulty the rest of it is."""
    names = []
    is_family = any(token.text == "for" for token in tokens)
    for token in tokens:
        if token.kind == "name":
            stem, mark, _ = token.text.rpartition("_")
            names += [token.text, stem + mark] if stem and is_family else [token.text]
        elif token.text == "'" and names:
            names[-1] += "'"
        elif token.text != ",":
            break
    return names
