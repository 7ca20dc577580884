"""A display becomes claims, hypotheses or definitions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from symcheck.documents.macros import Macros
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.definitions import Head, define_head, head_of, is_new
from symcheck.elaboration.equations import Equation, equations
from symcheck.elaboration.faults import FreeIndex, Undeclared
from symcheck.elaboration.logic import citations
from symcheck.elaboration.reader import Reader, unreadable
from symcheck.elaboration.readings import RULES, elaborate
from symcheck.elaboration.remarks import note_witnesses, possible_witnesses, take_note, weighed
from symcheck.elaboration.statements import Statements, finished
from symcheck.syntax.latex.commands import INDEX_LETTERS
from symcheck.syntax.latex.layout import Phrase, parse_display
from symcheck.syntax.plain import PlainParser
from symcheck.syntax.tree import Node, items, leaf, links_of_chain, named_in, names_in, spelling, stretch, tokens_of
from symcheck.terms.claims import Claim, Link
from symcheck.terms.term import var

_EXPRESSIONS = ("run", "sum", "signed")
_ARROWS = (
    "\\to",
    "\\gets",
    "\\mapsto",
    "\\impliedby",
    "\\supset",
)  # between two equations, they say that neither is claimed


@dataclass
class Role:
    """What the comments before a display say of it."""

    at: Token | None = None
    kind: str = "claim"  # or "refute", "skip", "assume", "define"
    name: str = ""
    citations: dict[int, Sequence[Token]] = field(default_factory=dict)  # for each step, the tokens after `by`
    previous: Equation | None = None  # that of the display before, if no comment stands between


class DisplayReader:
    def __init__(self, statements: Statements, role: Role, opening: Token) -> None:
        self.statements, self.scope, self.role, self.opening = statements, statements.scope, role, opening
        self.claims = 0

    def read(self, tokens: Sequence[Token], macros: Macros) -> Equation | None:
        """Returns the last equation, with which the next display may go on."""
        kind, found = self.role.kind, list[Equation]()
        is_given = kind in ("assume", "define")
        with self.statements.guarded(self.role.name, self.opening, assumes=is_given):
            phrases, labels = parse_display(tokens, macros)
            if not (found := equations(phrases, self.scope, is_given)):
                raise Fault("this display holds no equation", self.opening, "write `symcheck: skip` before it")
        start = len(self.statements.items)
        for equation in found:
            self.go_on(equation)
            conditions = (part for phrase in equation.conditions for part in _conjuncts(phrase))
            equation.conditions = [phrase for phrase in conditions if not self.is_defined_in_place(phrase.tree)]
            equation.remarks = [weighed(phrase, equation.tree, self.scope, kind) for phrase in equation.remarks]
            tree = equation.tree
            is_marked = kind == "claim" and tree.kind == "chain" and tree.signs[1].text == ":="
            if kind == "define" or (is_marked and is_new(self.scope, tree.parts[0])):
                self.define(equation)
            elif kind == "assume":
                self.assume(equation)
            else:
                last_line = max(token.line for token in tokens_of(tree)) if labels else 0
                own = [label.text for label in labels if label.line <= last_line + 1]
                del labels[: len(own)]
                self.claim(equation, self.role.name or "".join(own[:1]))
        note_witnesses(self.statements.items[start:], self.scope)
        return found[-1] if found else None

    def go_on(self, equation: Equation) -> None:
        """A display that opens with a relation goes on from the last side of the one before."""
        tree, previous = equation.tree, self.role.previous
        if not previous or tree.kind != "chain" or tree.parts[0].kind != "empty":
            return
        if previous.tree.kind in _EXPRESSIONS:  # then it was no error that it is no equation
            place = self.statements.place(previous.tree.at)
            self.statements.items[-1:] = [item for item in self.statements.items[-1:] if item.place != place]
        if previous.tree.kind in (*_EXPRESSIONS, "chain"):
            side = previous.tree.parts[-1] if previous.relations else previous.tree
            equation.tree = tree._replace(parts=(side, *tree.parts[1:]))
            equation.conditions = equation.conditions or previous.conditions
        self.role.previous = None

    def is_defined_in_place(self, tree: Node) -> bool:
        """In `..., where S = X^T X`, a new name is defined before the rest is read."""
        if tree.kind != "chain" or len(tree.parts) != 2 or tree.signs[1].text not in ("=", ":="):
            return False
        is_index = spelling(tree.parts[0]) in list("ijklmnt") and len(list(tokens_of(tree.parts[1]))) < 4
        if is_index or tree.parts[1].kind == "span" or not is_new(self.scope, tree.parts[0]):
            return False
        self.define(Equation(tree))
        return True

    def assume(self, equation: Equation) -> None:
        """What a hypothesis says of declared variables after "where" or in brackets is assumed too."""

        def is_fact(phrase: Phrase) -> bool:
            names = [token.text for token in names_in(phrase.tree)]
            is_ranged = any(name in INDEX_LETTERS and name not in self.scope.names for name in names)
            return not is_ranged and any(symbol and not symbol.is_integer for symbol in map(self.scope.variable, names))

        facts, word = [phrase for phrase in equation.remarks if phrase.joint == "aside"], ""
        for phrase in equation.conditions:
            word = phrase.joint if phrase.joint.startswith("\\") else word
            facts += [phrase] if word == "\\where" and is_fact(phrase) else []
        with self.statements.guarded("", equation.tree.at, assumes=True):
            take_note(equation, self.scope)
            main = replace(equation, conditions=[each for each in equation.conditions if each not in facts], remarks=[])
            for part in (main, *(Equation(fact.tree) for fact in facts)):
                self.statements.assume(partial(part.read, tree=part.tree, is_claim=False), part.tree.at, part.tree.at)

    def claim(self, equation: Equation, name: str) -> None:
        tree = equation.tree
        self.claims += 1
        name = f"{name} ({self.claims})" if self.role.name and self.claims > 1 else name
        is_claimed = all(sign.text not in _ARROWS for sign in equation.relations[:-1])
        links = tree.parts if tree.kind == "and" else links_of_chain(tree) if is_claimed else ()
        if any(link.kind in _EXPRESSIONS and link.at.text != "(" for link in links):  # `a \wedge b` may be a minimum
            links = ()
        equation.remarks += possible_witnesses(equation, self.scope)
        self.statements.add_claim(partial(self.claimed, equation, name=name), tree, lambda: links, name, tree.at)

    def claimed(self, equation: Equation, tree: Node, name: str) -> Claim:
        at = equation.tree.at
        if tree.kind in _EXPRESSIONS and at.text != "(":
            if stray := [item for item in items(tree) if item.kind in ("unreadable", "unpaired", "prose")]:
                raise unreadable(stray[0])
            raise Fault("this is an expression, not an equation", at, "write `symcheck: skip` before the display")
        try:
            claim = self.statements.claim(partial(equation.read, tree=tree), at, at, name, self.role.kind == "refute")
        except FreeIndex as fault:
            if not _is_meant_for_all(fault.at.text, equation):
                raise
            index = Phrase(";", Node("run", fault.at, (leaf(fault.at),)), 0)
            return self.claimed(replace(equation, conditions=[*equation.conditions, index]), tree, name)
        except Undeclared as fault:
            left, *rest = tree.parts if equation.relations and tree.signs[1].text == "=" else [tree]
            if fault.at == at and rest and is_new(self.scope, left) and at.text not in spelling(rest[0]):
                fault.hint = f"if this display defines it, write `symcheck: define` before it; else {fault.hint}"
            raise
        if not equation.conditions and any(sign.text == "!=" for sign in equation.relations):
            claim = claim._replace(links=tuple(map(_in_general, claim.links)))
        if not equation.remarks and not self.role.citations:
            return claim
        links = (self.remarked(link, step, equation) for step, link in enumerate(claim.links, 1))
        return claim._replace(links=tuple(links))

    def remarked(self, link: Link, step: int, equation: Equation) -> Link:
        def is_among(relations: Sequence[Token]) -> bool:
            return link.place in map(self.statements.place, relations)

        for phrase in equation.remarks:
            reach = phrase.beside if phrase.joint in ("description", "remark") else equation.reach(phrase)
            text = phrase.tree.at.text if phrase.joint != "aside" else ""
            bears_on_link = is_among(reach) or not equation.relations or not phrase.beside
            if bears_on_link and phrase.joint not in ("reason", "aside"):
                link = link._replace(proviso=text)
            if is_among(phrase.beside[-1:]):
                link = link._replace(reason=link.reason or text)
        if tokens := self.role.citations.get(step):
            parser, reader = PlainParser(tokens, self.scope.names), Reader(self.scope, RULES, {})
            bound = (symbol for term in link.statement.walk() if term.op == "forall" for symbol in term.bound)
            reader.local = {symbol.name: var(symbol) for symbol in bound}
            cited = citations(reader, parser.whole(lambda: parser.listed(parser.citation)))
            link = link._replace(citations=finished(reader, cited, tokens[0]))
        return link

    def define(self, equation: Equation) -> None:
        """The first link of a chain is the definition, and the others are claims."""
        tree, signs = equation.tree, [sign.text for sign in equation.relations]
        sides = list(tree.parts) if signs else [tree]
        if signs == ["=:"] or (len(signs) == 1 and not head_of(self.scope, sides[0]) and is_new(self.scope, sides[1])):
            sides.reverse()
        head = head_of(self.scope, sides[0])
        with self.statements.guarded("", tree.at, head.names if head else [tree.at.text]):
            if not head or not signs or signs[0] not in ("=", ":=", "=:", "\\doteq", "in"):
                hint = "for a hypothesis, write `symcheck: assume`"
                raise Fault("a definition has a name, `=` and a formula", tree.at, hint)
            take_note(equation, self.scope)
            has_space = len(signs) > 1 and signs[-1] == "in"
            conditions = equation.conditions + [phrase for phrase in equation.remarks if phrase.joint == "aside"]
            spaces = [phrase for phrase in conditions if _is_space(phrase.tree)]
            body = Equation(sides[1], [each for each in conditions if each not in spaces], equation.constraints)
            space, place = sides[-1] if has_space else None, self.statements.place(tree.at)
            self.statements.items += define_head(self.scope, head, body, space, tree.at, place)
            for phrase in spaces:
                if spelling(phrase.tree.parts[0]) not in head.parameters and not head.script:
                    elaborate(phrase.tree, self.scope)
            if len(signs) > (2 if has_space else 1):
                rest = replace(equation, tree=stretch(tree, 1, -1 if has_space else None))
                rest.conditions = body.conditions or self.indices_of(head)
                self.claim(rest, self.role.name)

    def indices_of(self, head: Head) -> list[Phrase]:
        letters = names_in(head.script) if head.script and head.stem + "_" in self.scope.names else []
        return [
            Phrase(";", Node("run", each, (leaf(each),)), 0) for each in letters if each.text not in self.scope.names
        ]


def _in_general(link: Link) -> Link:
    """`AB \\ne BA` is as a rule a warning that the two need not be equal."""
    is_warning = link.statement.op == "ne" and link.statement.args[0].free == link.statement.args[1].free
    has_variables = any(not symbol.is_integer for symbol in link.statement.free)
    return link._replace(proviso="in general") if is_warning and has_variables else link


def _is_meant_for_all(index: str, equation: Equation) -> bool:
    """An index that no range binds. Unless some side has it just once, it may be summed over without a sign."""
    is_stated = any(index in named_in(phrase.tree) for phrase in equation.conditions)
    counts = [[token.text for token in names_in(side)].count(index) for side in equation.tree.parts]
    is_summed = re.search(rf"\\(sum|prod)_(\w,)*{index}", spelling(equation.tree))
    return bool(equation.relations) and 1 in counts and not is_stated and not is_summed


def _conjuncts(phrase: Phrase) -> list[Phrase]:
    """`a and b` as two phrases, if there may be a definition among them."""
    if phrase.joint != "\\where" or phrase.tree.kind != "and":
        return [phrase]
    return [phrase._replace(tree=part) for part in phrase.tree.parts]


def _is_space(tree: Node) -> bool:
    return tree.kind == "chain" and tree.signs[1].text == "in" and tree.parts[1].at.text == "R"
