"""A display becomes claims, hypotheses or definitions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from symcheck.documents.macros import Macros
from symcheck.reading.grammar import Range
from symcheck.reading.latex.binding import Clauses
from symcheck.reading.latex.cleaning import Cleaner, braced, refuse_unknown, sign
from symcheck.reading.latex.formulas import Latex
from symcheck.reading.latex.joining import check_brackets, group_end, holds, joined, outer, split
from symcheck.reading.latex.layout import Equation, equations
from symcheck.reading.latex.naming import RAISED_SUFFIXES, script_name
from symcheck.reading.latex.operands import spelling, square_name
from symcheck.reading.latex.optima import OPTIMA
from symcheck.reading.latex.patterns import DOTS
from symcheck.reading.latex.vocabulary import CONNECTIVES, FUNCTION_NAMES, RELATIONS
from symcheck.reading.plain import Plain
from symcheck.reading.statements import Statements
from symcheck.reading.tokens import Fault, Misfit, Token
from symcheck.terms.claims import Claim, Declaration
from symcheck.terms.symbols import Size, Symbol
from symcheck.terms.term import Term, integer, var


@dataclass
class Role:
    """What the comments before a display say of it."""

    at: Token | None = None
    kind: str = "claim"  # or "refute", "skip", "assume", "define"
    name: str = ""
    citations: dict[int, Sequence[Token]] = field(default_factory=dict)  # for each step, the tokens after `by`


@dataclass
class Head:
    """The left side of a definition: a name, with a script or with parameters."""

    stem: str
    script: list[Token]
    parameters: list[str]
    squared: bool = False

    @property
    def name(self) -> str:
        return f"{self.stem}_{script_name(self.script)}" if self.script else self.stem


class DisplayReader:
    def __init__(self, statements: Statements, role: Role, opening: Token) -> None:
        self.statements, self.role, self.opening = statements, role, opening
        self.claims = 0

    def read(self, raw: Sequence[Token], macros: Macros) -> None:
        statements, kind = self.statements, self.role.kind
        found: list[Equation] = []
        with statements.guarded(self.role.name, self.opening, assumes=kind in ("assume", "define")):
            cleaner = Cleaner(raw, raw[-1], macros)
            found = equations(joined(cleaner.all()), statements.scope, kind in ("assume", "define"))
            if not found:
                raise Fault("this display holds no equation", self.opening, "write `symcheck: skip` before it")
        for equation in found:
            equation.qualifiers = self.without_definitions(equation.qualifiers)
            sides = split(equation.tokens, *RELATIONS)
            marks = [token.text for _, token in outer(equation.tokens) if token.text in RELATIONS]
            if kind == "define" or (kind == "claim" and marks[:1] == [":="] and self.is_new(sides[0])):
                self.define(equation)
            elif kind == "assume":
                with statements.guarded("", equation.tokens[0], assumes=True):
                    statements.assume(self.reader(equation), equation.tokens[0])
            else:
                labels = [label.text for label in cleaner.labels if label.line <= equation.tokens[-1].line + 1]
                del cleaner.labels[: len(labels)]
                self.claim(equation, self.role.name or "".join(labels[:1]))

    def reader(self, equation: Equation) -> Latex:
        tokens = _with_constraints(equation)
        if equation.qualifiers:
            tokens = [*tokens, sign(equation.qualifiers[0], "\\for"), *equation.qualifiers]
        refuse_unknown(tokens)
        check_brackets(tokens)
        tokens = [*tokens, tokens[-1].respelt("end", "")]
        reader = Latex(tokens, self.statements.scope)
        reader.assumed = self.role.kind == "assume"
        if re.search(r"(lambda|sigma)_\{[^{}]*\}(\^\{2\})?\(", spelling(tokens)):
            try:
                Latex(tokens, self.statements.scope).statement()
            except Fault as fault:
                reader.spectral = isinstance(fault, Misfit)
        return reader

    def claim(self, equation: Equation, name: str) -> None:
        """Each step that can be read is kept, whatever is wrong with the others."""
        statements, at = self.statements, equation.tokens[0]
        self.claims += 1
        name = f"{name} ({self.claims})" if self.role.name and self.claims > 1 else name
        if not holds(equation.tokens, RELATIONS | CONNECTIVES) and equation.tokens[0].text not in ("(", "not"):
            with statements.guarded(name, at):
                self.reader(equation)
                raise Fault("this is an expression, not an equation", at, "write `symcheck: skip` before the display")
            return
        steps, count = _steps(equation.tokens), len(statements.items)
        with statements.guarded(name, at):
            try:
                self.add_claim(equation, name)
            except Fault as fault:
                if (
                    fault.hint
                    and (fault.line, fault.column) == (at.line, at.column)
                    and self.could_define(equation.tokens)
                ):
                    fault.hint = f"if this display defines it, write `symcheck: define` before it; else {fault.hint}"
                raise
        if len(steps) < 2 or isinstance(statements.items[-1], Claim) or statements.scope.lost_line:
            return
        whole, readable = statements.items.pop(), list[Token]()
        for step in steps:
            with statements.guarded(name, step[0]):
                reader = self.reader(replace(equation, tokens=step))
                statement = reader.checked_statement()
                reader.expect_end()
                reader.builder.finish(statement, step[0])
                readable += [sign(step[0], "and"), *step]
        faults = {(item.place, getattr(item, "message", "")): item for item in statements.items[count:]}
        if faults and count < len(statements.items) and whole.place == statements.items[count].place:
            faults[next(iter(faults))] = whole  # the same fault, with a hint that has seen the whole display
        statements.items[count:] = faults.values() or [whole]
        if readable and faults:
            with statements.guarded(name, at):
                self.add_claim(replace(equation, tokens=readable[1:]), name)

    def add_claim(self, equation: Equation, name: str) -> None:
        statements = self.statements
        statements.claim(self.reader(equation), equation.tokens[0], name, refuted=self.role.kind == "refute")
        claim = statements.items.pop()
        assert isinstance(claim, Claim)
        reasons = {statements.place(token): reason for token, reason in equation.reasons}
        links = [replace(link, reason=reasons.get(link.place, "")) for link in claim.links]
        for step, tokens in self.role.citations.items():
            if step <= len(links):
                reader = Plain(tokens, statements.scope)
                for symbol in (
                    s for term in links[step - 1].statement.walk() if term.op == "forall" for s in term.data
                ):
                    reader.local[symbol.name] = var(symbol)
                citations = [
                    replace(
                        cited, arguments=tuple((n, reader.builder.finish(v, tokens[0])) for n, v in cited.arguments)
                    )
                    for cited in reader.separated(reader.citation)
                ]
                reader.expect_end()
                links[step - 1] = replace(links[step - 1], citations=tuple(citations))
        statements.items.append(replace(claim, links=tuple(links)))

    def could_define(self, tokens: list[Token]) -> bool:
        left, *rest = split(tokens, "=")
        return bool(rest) and self.is_new(left) and all(token.text != left[0].text for token in rest[0])

    def is_new(self, side: list[Token]) -> bool:
        head, names = _head(side), self.statements.scope.names
        if head is None or head.name in names or (head.script and names.keys() & {head.stem, head.stem + "_"}):
            return False
        is_product = len(head.stem) > 1 and all(letter in names for letter in head.stem) and len(side) > 1
        return (
            not is_product
            and head.stem not in FUNCTION_NAMES
            and head.stem != "I"
            and not (head.script and head.parameters)
        )

    def without_definitions(self, qualifiers: list[Token]) -> list[Token]:
        """In `..., where S = X^T X`, a new name is defined before the rest is read."""
        kept: list[Token] = []
        for part in filter(None, split(qualifiers, ",", "and")):
            sides = split(part, "=", ":=")
            is_range = len(sides[0]) == 1 and sides[0][0].text in "ijklmnt" and len(sides[-1]) < 4
            if len(sides) == 2 and self.is_new(sides[0]) and not is_range and not holds(sides[1], ("...",)):
                self.define(Equation(part))
            else:
                kept += [sign(part[0], ","), *part]
        return kept

    def define(self, equation: Equation) -> None:
        """The first link of a chain is the definition, and the others are claims."""
        statements, at, tokens = self.statements, equation.tokens[0], equation.tokens
        cuts = [position for position, token in outer(tokens) if token.text in RELATIONS]
        sides = split(tokens, *RELATIONS)
        if len(cuts) == 1 and (tokens[cuts[0]].text == "=:" or (_head(sides[0]) is None and self.is_new(sides[1]))):
            sides.reverse()
        head = _head(sides[0])
        names = [head.name, head.stem + "_"][: 1 + bool(head.script)] if head else [at.text]
        with statements.guarded("", at, names):
            if head is None or not cuts or tokens[cuts[0]].text not in ("=", ":=", "=:", "\\doteq", "in"):
                raise Fault(
                    "a definition has a name, `=` and a formula", at, "for a hypothesis, write `symcheck: assume`"
                )
            body = sides[1]
            if tokens[cuts[-1]].text == "in" and len(cuts) > 1:
                body = body + tokens[cuts[-1] :]
                tokens, cuts = tokens[: cuts[-1]], cuts[:-1]
            self.add_definition(
                head, Equation(body or [tokens[cuts[0]]], [], equation.constraints), equation.qualifiers, at
            )
            if len(cuts) > 1:
                indices = [
                    token for token in head.script if token.kind == "name" and token.text not in statements.scope.names
                ]
                is_family = bool(indices) and head.stem + "_" in statements.scope.names
                qualifiers = equation.qualifiers or ([sign(at, ","), *indices] if is_family else [])
                self.claim(replace(equation, tokens=tokens[cuts[0] + 1 :], qualifiers=qualifiers), self.role.name)

    def add_definition(self, head: Head, body: Equation, qualifiers: list[Token], at: Token) -> None:
        statements, reader = self.statements, self.reader(body)
        if head.parameters:
            if qualifiers:
                raise Fault("a function is defined for all its arguments, without a condition", qualifiers[0])
            statements.define_function(head.name, head.parameters, reader, at)
            return
        clauses = reader.clauses(qualifiers)
        if clauses.conditions or clauses.variables:
            raise Fault("a definition cannot have a condition", qualifiers[0], "put it in a `symcheck: assume` line")
        letters = [token for token in head.script if token.text != ","]
        mentioned = {token.text for token in body.tokens}
        for letter in letters:
            if letter.text in mentioned and letter.kind == "name" and not reader.is_declared(letter.text):
                clauses.indices.append(reader.index(letter))
        value = reader.expression()
        if reader.sees("in"):
            reader.is_in_space(value)
        reader.expect_end()
        if value.op in ("argmax", "argmin") and len(value.data) == 1 and not head.squared:
            self.declare_optimal(head.name, reader.builder.finish(value, at), reader, at)
            return
        ranges = _ranges_of(reader, letters, clauses, value)
        if len(ranges) == 2:
            value = reader.build(at, "sqrt", value) if head.squared else value
            value, ranges, head = _from_entries(reader, value, ranges, at), [], Head(head.stem, [], [])
        name = head.stem if ranges else head.name
        value, family = reader.builder.finish(value, at), ranges[0] if ranges else None
        if head.squared:
            square = statements.define(square_name(name), value, reader, family, at)
            value = reader.build(at, "sqrt", square)
        statements.define(name, value, reader, family, at)

    def declare_optimal(self, name: str, best: Term, reader: Latex, at: Token) -> None:
        """`w = argmax ...` names some point of the set."""
        statements, like = self.statements, best.data[0]
        symbol = statements.scope.declare(Symbol(name, like.shape, like.kind, like.properties, like.bounds))
        statements.items.append(Declaration((symbol,), statements.place(at)))
        statements.add_assumption(Term("in", best, var(symbol)), reader, at)


def _ranges_of(reader: Latex, letters: list[Token], clauses: Clauses, value: Term) -> list[Range]:
    """The ranges of the indices in a definition's subscript. There are none if that is just part of the name."""
    bound = {each.variable.name: each for each in reader.ranges(clauses.indices, value)}
    ranges = []
    for letter in letters:
        declared = reader.scope.names.get(letter.text)
        if letter.text in bound:
            ranges.append(bound.pop(letter.text))
        elif (
            isinstance(declared, Term)
            and declared.op == "var"
            and declared.data.kind == "index"
            and declared.data in value.free
        ):
            ranges.append(Range(declared.data, *map(integer, declared.data.bounds)))
    if any(each.variable in value.free for each in bound.values()) or len(ranges) > 2:
        raise Fault("the indices of a definition must be the one or two in its subscript", clauses.indices[0].at)
    if len(ranges) < len(letters) and any(each.variable.kind == "integer" for each in ranges):
        raise Fault("the subscript of a family must be its index alone", letters[0])
    return ranges if len(ranges) == len(letters) else []


def _from_entries(reader: Latex, entry: Term, ranges: list[Range], at: Token) -> Term:
    """The matrix that `s_{jk} = entry` defines."""
    units, bound = [], []
    for variable, first, last in ranges:
        index = reader.bind(variable.name) if variable.kind == "index" else variable
        entry = reader.substituted(entry, {variable: var(index)}, at)
        if first.size is not Size.of(1):
            raise Fault("the rows and columns of a matrix count from 1", at)
        units.append(reader.build(at, "part", reader.build(at, "identity", last), DOTS, var(index)))
        bound.append(Range(index, first, last))
    reader.build(at, "abs", entry)
    return reader.over_ranges("sum", entry * units[0] * units[1].T, bound, None, at)


def _head(tokens: list[Token]) -> Head | None:
    count = next((count for count, token in enumerate(tokens) if token.kind not in ("name", "number")), len(tokens))
    if (
        not count
        or tokens[0].kind != "name"
        or tokens[0].text.startswith("\\")
        or any(t.spaced for t in tokens[1:count])
    ):
        return None
    head, rest = Head(spelling(tokens[:count]), [], []), tokens[count:]
    while rest:
        end = group_end(rest, rest[0].text in ("_", "^"))
        mark, inner, rest = rest[0].text, rest[1 + (rest[0].text != "(") : end - 1], rest[end:]
        if mark == "'":
            head.stem += mark
        elif mark == "^" and spelling(inner) in RAISED_SUFFIXES:
            head.stem += RAISED_SUFFIXES[spelling(inner)]
        elif mark == "^" and spelling(inner) == "2" and not rest:
            head.squared = True
        elif mark == "^" and len(inner) == 1 and inner[0].font in ("text", "upright") and len(inner[0].text) > 1:
            head.stem += "_" + inner[0].text
        elif (mark == "_" or (mark == "^" and spelling(inner[:1]) == "(")) and script_name(inner) and not head.script:
            head.script = inner if mark == "_" else inner[1:-1]
        elif (
            mark == "("
            and not rest
            and all(len(part) == 1 and part[0].kind == "name" for part in split(inner, ",", ";"))
        ):
            head.parameters = [token.text for token in inner[::2]]
        else:
            return None
    return head


def _steps(tokens: list[Token]) -> list[list[Token]]:
    """The links of a plain chain."""
    cuts = [position for position, token in outer(tokens) if token.text in RELATIONS]
    if holds(tokens, CONNECTIVES | {"not", "is"}):
        return []
    return [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts[1:], len(tokens)], strict=False)]


def _with_constraints(equation: Equation) -> list[Token]:
    """What follows "subject to" goes under the optimum."""
    tokens, constraints = equation.tokens, equation.constraints
    if not constraints:
        return tokens
    places = [
        position for position, token in enumerate(tokens) if token.text in OPTIMA and tokens[position - 1].text != "{"
    ]
    if len(places) != 1:
        raise Fault(
            '"subject to" needs exactly one optimum before it', constraints[0], "write the constraints under each"
        )
    start = places[0] + 1
    end = group_end(tokens, start + 1) if spelling(tokens[start : start + 1]) == "_" else start
    below = [*tokens[start:end][2:-1], *constraints]
    return [*tokens[:start], sign(constraints[0], "_"), *braced(constraints[0], below), *tokens[end:]]
