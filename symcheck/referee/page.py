"""A document as chains of relations, with what the prose around them says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from symcheck.documents.parts import Comment, Display, Environment, Heading, Inline, Part, Prose
from symcheck.documents.tokens import Fault, Token
from symcheck.referee.corrections import dismisses
from symcheck.referee.cues import SENTENCE_END, Cues, plain
from symcheck.referee.expressions import ATOMS, Expr, has_constant, letters, walk
from symcheck.referee.guarding import guarded
from symcheck.referee.macros import Undefined
from symcheck.referee.notation import Notation
from symcheck.referee.opaque import NOTHING
from symcheck.referee.patterns import DOTS
from symcheck.referee.reading import Reader
from symcheck.referee.statements import Statement, statements_in
from symcheck.syntax.latex.commands import QUALIFIERS
from symcheck.syntax.latex.layout import REMARKS, Phrase, parse_display
from symcheck.syntax.tree import Node, lone, tokens_of
from symcheck.terms.claims import Place

DEFINING = (":=", "=:", "\\doteq")
_THEOREMS = re.compile(r"(prf:)?(theorem|thm|lemma|lem|prop|proposition|corollary|cor|satz|teorema)\*?$")
_OPENING = re.compile(r"(?:^|\n)\W{0,6}([^\n:.：]{2,24})[:.：]")
_REFERENCE = re.compile(r"\\(?:eq|c|auto)?ref\{([^{}]+)\}|(?:\{eq\}|:eq(?:ref)?:)`([^`]+)`")
_VAGUE = ("unknown", "unpaired", "unreadable", "prose")  # such tokens may change how the rest is read
_DENIAL = 60  # characters from a formula, within which a "not" may be about it
_LONG_CHAIN = 3  # steps
_KINDS_OF_CHOICE, _READINGS = 4, 5  # that are tried for a side, and for a step
_SENTENCE = 300  # characters of prose that may bear on a formula


@dataclass(eq=False)
class Formula:
    """A display or an inline formula."""

    part: Display | Inline
    number: int
    section: int
    before: str  # the sentence up to it, in lower case, with `$` for each inline formula
    sentence: int
    zone: str  # "theorem", "proof" or nothing
    theorem: int  # how many have begun so far
    after: str = ""
    phrases: Sequence[Phrase] = ()
    labels: Sequence[str] = ()
    cited: list[str] = field(default_factory=list)
    fault: str = ""
    is_dismissed: bool = False
    is_concluding: bool = False  # its sentence starts with a word such as "then"
    chains: list[Chain] = field(default_factory=list)

    @property
    def is_inline(self) -> bool:
        return isinstance(self.part, Inline)

    @cached_property
    def has_transposes(self) -> bool:
        return any(part.op == "transpose" for chain in self.chains for side in chain.sides for part in walk(side))

    def place(self, at: Token | None = None) -> Place:
        at = at or self.part.at
        return Place(self.part.file, at.line, at.column)


@dataclass(eq=False)
class Chain:
    """Sides with relations between them. An expression that stands alone is a chain with one side."""

    formula: Formula
    sides: list[Expr]
    rivals: list[dict[str, Expr]]  # for each side, its less likely readings by their kind, as `a/bc` has one
    signs: list[Token]
    role: str  # of its first relation: "imposed", "follows", "row" (under another row) or nothing
    doubts: set[int]  # the steps that no counterexample tells against: their reading is a guess, or they have a proviso
    is_conditional: bool  # it holds only where a condition does, so no other step may rest on it

    def other_readings(self, position: int) -> list[tuple[Expr, Expr]]:
        """The sides of a step, with each kind of choice made the other way: on both of them, and then on one."""
        following = min(position + 1, len(self.signs))
        left, right, lefts, rights = (
            self.sides[position],
            self.sides[following],
            self.rivals[position],
            self.rivals[following],
        )
        pairs = [(lefts.get(kind, left), rights.get(kind, right)) for kind in sorted({*lefts, *rights})]
        pairs += [*((each, right) for each in lefts.values()), *((left, each) for each in rights.values())]
        return list(dict.fromkeys(pairs))[:_READINGS]


class _Side(NamedTuple):
    expr: Expr
    rivals: dict[str, Expr]
    is_doubtful: bool


class Page:
    def __init__(self, parts: Sequence[Part]) -> None:
        self.cues = Cues(" ".join(part.text for part in parts if isinstance(part, Prose)))
        self.undefined = Undefined(part for part in parts if isinstance(part, Display | Inline))
        self.formulas: list[Formula] = []
        self.comments: list[tuple[Comment, int]] = []  # each with the number of the next formula
        self._section, self._sentence, self._zone, self._before = 0, 0, "", ""
        self._cited: list[str] = []
        self._dismissing, self._theorems = False, 0
        self._last_side: _Side | None = None  # of the latest display
        for part in parts:
            self._take(part)
        trees = (phrase.tree for formula in self.formulas for phrase in formula.phrases)
        self.notation = Notation(trees)
        for formula in self.formulas:
            with guarded(formula.place()):
                formula.chains = list(self._chains(formula))
        self.statements: list[Statement] = list(statements_in(self.formulas, self.comments, self.notation, self.cues))

    def _take(self, part: Part) -> None:
        match part:
            case Heading():
                self._section, self._sentence, self._before, self._zone = self._section + 1, self._sentence + 1, "", ""
                self._enter(plain(part.title))
            case Environment() if _THEOREMS.match(part.name.lower()) or part.name.lower().endswith("proof"):
                self._zone = "" if not part.begins else "proof" if "proof" in part.name.lower() else "theorem"
                self._theorems += 1 if part.begins and self._zone == "theorem" else 0
            case Prose():
                self._read_prose(part.text)
            case Comment():
                self._dismissing |= dismisses(part)
                self.comments.append((part, len(self.formulas)))
            case Display() | Inline():
                self._add(part)

    def _enter(self, title: str) -> None:
        first = " ".join(title.split()[:2])
        self._zone = next((zone for zone in ("proof", "theorem") if self.cues.has(zone, first)), self._zone)
        self._theorems += 1 if self.cues.has("theorem", first) else 0

    def _read_prose(self, prose: str) -> None:
        text = plain(prose)
        for opening in _OPENING.finditer(text):
            self._enter(opening[1])
        sentences = SENTENCE_END.split(text.rstrip(" \n.:"))
        for formula in reversed(self.formulas[-8:]):
            if formula.sentence == self._sentence:
                formula.after = (formula.after + sentences[0])[:_SENTENCE]
        if len(sentences) > 1:
            self._sentence, self._before = self._sentence + 1, ""
        self._before = (self._before + sentences[-1])[-_SENTENCE:]
        self._cited += [match[1] or match[2] for match in _REFERENCE.finditer(prose)]
        if text.rstrip().endswith("."):
            self._sentence += 1

    def _add(self, part: Display | Inline) -> None:
        formula = Formula(
            part, len(self.formulas), self._section, self._before, self._sentence, self._zone, self._theorems
        )
        try:
            if isinstance(part, Display) and part.fault:
                raise part.fault
            if tokens := part.tokens:
                parsed = parse_display(tokens, self.undefined.beside(part.macros))
                formula.phrases, formula.labels = parsed.phrases, [label.text for label in parsed.labels]
        except Fault as fault:
            formula.fault = fault.message
        for earlier in self.formulas[-8:]:
            if earlier.sentence == self._sentence:
                earlier.after += "$"
        reasons = [phrase.tree.at.text for phrase in formula.phrases if phrase.joint == "reason"]
        formula.cited, formula.is_dismissed = [*reasons, *self._cited[-4:]], self._dismissing
        formula.is_concluding = self.cues.has("follows", " ".join(self._before.split()[:1]))
        self.formulas.append(formula)
        self._before += "$"
        if isinstance(part, Display):
            self._before, self._cited, self._dismissing = "", [], False

    def _role(self, before: str) -> str:
        """The cue that stands last before a formula decides."""
        before = self.cues.without("neutral", before)
        ends = {cue: [match.end() for match in self.cues.find(cue, before)] for cue in ("imposes", "follows")}
        imposes, follows = (max(found, default=0) for found in ends.values())
        return "imposed" if imposes > follows else "follows" if follows else ""

    def _chains(self, formula: Formula) -> Iterator[Chain]:
        remarks = [phrase for phrase in formula.phrases if phrase.joint in ("proviso", "aside", "words")]
        has_conditions = any(map(_is_condition, formula.phrases))
        is_conditional = has_conditions or any(phrase.joint == "words" for phrase in remarks)
        role, row = self._role(formula.before), None
        for phrase in formula.phrases:
            if phrase.joint in REMARKS or _is_range(phrase.tree):
                continue
            for node, after_arrow, is_branch in _statements(phrase.tree):
                sides, signs = self._sides(node, formula)
                exprs = [side.expr for side in sides]
                if signs and not formula.is_inline:
                    self._last_side = sides[-1]
                own = "imposed" if phrase.joint in (*QUALIFIERS, "\\st") else role
                is_listed = role == "imposed" and formula.zone == "theorem" and exprs[0].op == "name"
                if after_arrow or phrase.joint == "\\then" or (phrase.joint == "row" and row and not is_listed):
                    own = "row"
                is_denied = self._is_denied(formula, len(signs))
                doubts = {
                    position
                    for position in range(max(len(signs), 1))
                    if has_conditions
                    or is_denied
                    or is_branch
                    or any(side.is_doubtful for side in sides[position : position + 2])
                    or any(_stands_beside(remark, signs[max(position - 1, 0) : position + 1]) for remark in remarks)
                }
                is_limited = is_branch or phrase.joint == "\\if" or (is_conditional and phrase.joint != "\\where")
                is_limited |= any(map(_is_rough, exprs)) or (is_denied and exprs[0].op not in ATOMS)
                yield Chain(formula, exprs, [side.rivals for side in sides], signs, own, doubts, is_limited)
            row = phrase.row

    def _is_denied(self, formula: Formula, steps: int) -> bool:
        """Whether it may be quoted as a mistake, or hold only roughly. A mere "not" is seldom about a long chain."""
        near = f"{formula.before[-_DENIAL:]} {formula.after[:_DENIAL]}"
        return self.cues.has("hedges", near) or (steps < _LONG_CHAIN and self.cues.has("denies", near))

    def _side(self, node: Node) -> _Side:
        reader = Reader(self.notation)
        expr, kinds = reader.read(node), list(dict.fromkeys(reader.choices))
        rivals = {kind: Reader(self.notation, [kind]).read(node) for kind in kinds[:_KINDS_OF_CHOICE]}
        rivals["all"] = Reader(self.notation, kinds).read(node) if kinds[1:] else next(iter(rivals.values()), expr)
        is_new_name = not self.notation.primes_are_names and _is_primed_name(expr)
        is_doubtful = reader.is_doubtful or _is_vague(node) or _is_rough(expr) or is_new_name
        is_doubtful |= bool(lone(node, "group")) and {"i", "j"} <= letters(expr)  # the matrix of these entries
        is_doubtful |= not self.undefined.vague.isdisjoint(token.text for token in tokens_of(node))
        return _Side(expr, {kind: rival for kind, rival in rivals.items() if rival != expr}, is_doubtful)

    def _sides(self, node: Node, formula: Formula) -> tuple[list[_Side], list[Token]]:
        """A display that starts with a relation goes on from the one before, and `a = ... = b` says that `a = b`.

        Some repeat the sign when they break a line.
        """
        if node.kind != "chain":
            return [self._side(node)], []
        sides, signs = [self._side(side) for side in node.parts], list(node.signs[1:])
        if sides[0].expr == NOTHING and self._last_side and not formula.is_inline:
            sides[0] = self._last_side
        for position in reversed(range(1, len(sides) - 1)):
            if sides[position].expr in (DOTS, NOTHING) and signs[position - 1].text == signs[position].text:
                del sides[position], signs[position - 1]
        if sides[-1].expr == NOTHING and signs[1:]:
            del sides[-1], signs[-1]
        return sides, signs


def _stands_beside(remark: Phrase, signs: Sequence[Token]) -> bool:
    """Some put a reason beside the row that it leads to, and some beside the row that it starts from."""
    places = {(token.line, token.column) for token in remark.beside}
    return not places or not signs or any((sign.line, sign.column) in places for sign in signs)


def _is_primed_name(side: Expr) -> bool:
    """Alone on one side, `P'` may be a new name rather than a transpose."""
    return side.op == "transpose" and side.args[0].op == "name"


def _is_vague(node: Node) -> bool:
    """A subscript that is not understood is only a label."""
    if node.kind == "script" and node.at.text == "_":
        return False
    return any(token.kind in _VAGUE for token in node.signs) or any(map(_is_vague, node.parts))


def _is_rough(side: Expr) -> bool:
    """Whether it holds something that stands for another value each time it is written."""
    calls = (part.args[0].text for part in walk(side) if part.op == "call")
    return side in (NOTHING, DOTS) or has_constant(side) or any(head in ("O", "o", "calO", "Theta") for head in calls)


def _statements(node: Node, after_arrow: bool = False, is_branch: bool = False) -> Iterator[tuple[Node, bool, bool]]:
    """The chains of a phrase: each with whether an arrow leads to it, and whether it is one of several cases."""
    if node.kind in ("implies", "iff", "and", "or", "not") or (node.kind == "list" and _holds_chain(node)):
        for position, part in enumerate(node.parts):
            follows = after_arrow or (position > 0 and node.kind in ("implies", "iff"))
            yield from _statements(part, follows, is_branch or node.kind in ("or", "not"))
    elif node.kind != "empty":
        yield node, after_arrow, is_branch


def _holds_chain(node: Node) -> bool:
    return any(part.kind in ("chain", "implies", "iff", "and") for part in node.parts)


def _is_range(node: Node) -> bool:
    return (
        node.kind == "chain"
        and any(part.kind == "span" for part in node.parts)
        or (node.kind == "list" and _is_range(node.parts[-1]))
    )


def _is_condition(phrase: Phrase) -> bool:
    """Whether it limits the indices or the cases that the formula speaks of."""
    tokens = list(tokens_of(phrase.tree))
    is_short = len(tokens) == 3 and tokens[0].kind == tokens[2].kind == "name" and tokens[0].text in "ijkl"
    return phrase.joint == "\\if" or (phrase.joint != "row" and is_short and tokens[1].text != "in")
