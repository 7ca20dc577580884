"""A display as phrases: its equations and conditions, with rows joined where they go on, and the remarks on them."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symcheck import limits
from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.cleaner import Cleaner
from symcheck.syntax.latex.cleaning import RULES
from symcheck.syntax.latex.formulas import parse_formula
from symcheck.syntax.latex.joining import joined
from symcheck.syntax.latex.sequences import BREAKS, JOINING, group_end, holds, outer, sign
from symcheck.syntax.parser import CONNECTIVES
from symcheck.syntax.tree import Node, leaf
from symcheck.syntax.words import LATEX_FUNCTIONS

_WORDS = (*words.QUALIFIERS, "\\st", "\\then")
_LINKING = words.RELATIONS | set(CONNECTIVES)
_WAITING = JOINING | LATEX_FUNCTIONS.keys() | {"\\sum", "\\prod", "\\nabla", "...", "not"}
_DIVIDING = frozenset(("&", "&&", ",", ";", ".", ":", "\\note", *_WORDS))
_PARTING = _LINKING | (_DIVIDING - {"&"}) | {"\\\\"}
_ITEM_MARK = re.compile(r"\(?([\d.]+[a-z]?|[a-z]|[ivx]+)\)|\d+\.")
REMARKS = ("reason", "description", "proviso", "remark", "words", "aside", "label")


class Phrase(NamedTuple):
    r"""Whether a formula is a claim or a condition is left to the scope, unless `joint` tells.

    `joint` is what divides it from the phrase before: `row`, `,`, `;`, `quad`, `&`, `&&`, `beside` (in the column of
    remarks), one of `QUALIFIERS`, `\st` or `\then`. Or it is one of `REMARKS`: words that give a `reason`, are a
    `description` of a value, sound like a `proviso`, are a `remark` of no known kind, or are `words` that cannot be
    read; or an `aside`, which is a formula in brackets, in a tag or over a relation; or a `label`, which
    is what a brace says of the part that it spans.
    """

    joint: str
    tree: Node
    row: int
    beside: tuple[Token, ...] = ()  # the relations that a condition or a remark stands beside
    opens_row: bool = False  # no part of an equation stands before it in its row


class Display(NamedTuple):
    phrases: list[Phrase]
    labels: list[Token]


def parse_latex(text: str) -> Node:
    """One formula, with no macros but the customary ones."""
    return parse_formula(joined(Cleaner(Stream(text, locator(text)).rest(), Macros(), RULES).sequence()))


def parse_display(tokens: Sequence[Token], macros: Macros) -> Display:
    r"""TeX's tokens, as a walk through a document finds them.

    >>> from symcheck.syntax.tree import outline
    >>> text = r"\det A_i &= 1 \\ &= x' && \text{if } c > 0"
    >>> for phrase in parse_display(Stream(text, locator(text)).rest(), Macros()).phrases:
    ...     print(phrase.joint, outline(phrase.tree))
    row chain<run<det A script<_ i>> = 1 = run<x '>>
    \if chain<c > 0>
    """
    cleaner, layout = Cleaner(tokens, macros, RULES), _Layout()
    cleaned, start = joined(cleaner.sequence()), 0
    if len(cleaned) > limits.DISPLAY_PARTS:
        parts = sum(token.text in _PARTING or token.gap > 2 or token.kind == "prose" for _, token in outer(cleaned))
        if parts + len(cleaner.marks) > limits.DISPLAY_PARTS:
            limit = f"{limits.DISPLAY_PARTS:,} rows, relations, commas and labels in one display"
            raise Fault(f"this passes the limit of {limit}", tokens[0])
    for end in [position for position, token in enumerate(cleaned) if token.text == "\\\\"] + [len(cleaned)]:
        layout.add_row(cleaned[start:end])
        start = end + 1
    provisos = [Phrase("proviso", leaf(token), layout.row) for token in cleaner.provisos]
    labels = cleaner.marks + (cleaner.struck if len(cleaner.struck) == 1 else [])  # several cancel each other
    marks = [piece for tokens in labels for piece in _label(joined(tokens), layout.row)]
    return Display([piece.phrase() for piece in layout.done + marks] + provisos, cleaner.labels)


@dataclass(eq=False)
class _Piece:
    tokens: list[Token]
    joint: str
    tabs: int = 0  # how many `&` stand before it in its row
    indented: bool = False
    row: int = 0
    beside: tuple[Token, ...] = ()
    opens_row: bool = False

    def starts(self, signs: Collection[str]) -> bool:
        return self.tokens[0].text in signs

    @property
    def is_whole(self) -> bool:
        return holds(self.tokens, words.RELATIONS)

    def phrase(self) -> Phrase:
        is_prose = self.joint in REMARKS and self.joint not in ("aside", "label")
        tree = leaf(self.tokens[0].respelt("prose", _text(self.tokens))) if is_prose else parse_formula(self.tokens)
        return Phrase(self.joint, tree, self.row, self.beside, self.opens_row)


class _Layout:
    def __init__(self) -> None:
        self.done: list[_Piece] = []
        self.columns: dict[int, _Piece] = {}  # the latest equation in each
        self.equation: _Piece | None = None  # the latest of all
        self.constraint: _Piece | None = None  # the latest of that equation
        self.beside: tuple[Token, ...] = ()  # its latest relations
        self.row = 0

    def add_row(self, row: list[Token]) -> None:
        self.row += 1
        pieces, notes = _pieces(_without_item_mark(row))
        pieces, remarks = _without_remark(pieces, is_first=not self.done)
        word, opens_row = "", True  # the word that governs the piece
        for piece in _glued(pieces):
            if piece.joint in _WORDS or not (word == "\\st" or (piece.joint == "," and not opens_row)):
                word = "\\st" if word == "\\st" and piece.joint in words.QUALIFIERS else piece.joint
            piece.opens_row = opens_row
            if word == "\\st" and not piece.starts(_LINKING):
                piece.joint, self.constraint = word, piece
                self.add(piece)
            elif word in words.QUALIFIERS or (not opens_row and piece.joint != "&&" and _is_bound(piece)):
                self.add(piece)
            else:
                self.add_statement(piece)
                opens_row = False
        for piece in remarks + notes:
            self.add(piece)

    def add(self, piece: _Piece) -> None:
        piece.row, piece.beside = self.row, piece.beside or self.beside
        self.done.append(piece)

    def add_statement(self, piece: _Piece) -> None:
        last = (self.columns.get(piece.tabs // 2) if piece.joint in ("row", "&&") else None) or self.equation
        tokens = piece.tokens
        if last and _continues(last, piece):
            if self.constraint and not piece.starts(_LINKING):
                self.constraint.tokens += tokens
                return
            if piece.starts(words.ARROWS) and piece.joint == "row":
                tokens[0] = tokens[0]._replace(font="row")
            end = last.tokens[-1]
            if end.text in words.RELATIONS:  # the step is where its right side is
                end = last.tokens[-1] = end._replace(line=tokens[0].line, column=tokens[0].column)
            last.tokens += tokens[1:] if end.text == tokens[0].text and end.text in JOINING else tokens
            tokens = [end, *tokens]
        elif self.constraint and piece.joint == "row" and piece.indented:
            piece.joint, self.constraint = "\\st", piece
            self.add(piece)
            return
        elif piece.joint == "&&" and piece.tabs % 2:
            piece.joint = "aside" if holds(tokens, ("is",)) else "beside"
            self.add(piece)
            return
        else:
            piece.tokens = tokens[1:] if piece.starts((*words.ARROWS, "and")) and tokens[1:] else tokens
            self.add(piece)
            self.columns[piece.tabs // 2], self.equation, self.constraint = piece, piece, None
        relations = [token for _, token in outer(tokens) if token.text in words.RELATIONS]
        relations = relations or [token for token in tokens if token.text in words.RELATIONS][-1:]
        self.beside = tuple(relations) or self.beside


def _without_item_mark(row: list[Token]) -> list[Token]:
    """A row may open with a number of its own, as `(2) \\quad` or `b) \\;`."""
    for count, token in enumerate(row[:7]):
        if count and token.gap > 1:
            mark = "".join(each.text for each in row[:count])
            is_apart = token.gap > 2 or not mark.startswith("(")
            return row[count:] if is_apart and _ITEM_MARK.fullmatch(mark) and token.text not in JOINING else row
    return row


def _pieces(row: list[Token]) -> tuple[list[_Piece], list[_Piece]]:
    """The row, cut wherever something may end; and its tags and the notes over its relations."""
    pieces: list[_Piece] = []
    notes: list[_Piece] = []
    joint, tabs, indented = "row", 0, False
    if not [token for token in row if token.text in _DIVIDING or token.gap > 1 or token.kind == "prose"]:
        return [_Piece(row, joint)] if row else [], []
    starts = [position for position, _ in outer(row)]
    spans = zip(starts, [*starts[1:], len(row)], strict=False)
    for start, end in spans:
        token = row[start]
        if token.kind != "sign" or token.text not in _DIVIDING:
            is_apart = token.gap > 1 and token.text == "(" and holds(row[start + 1 : end - 1], words.RELATIONS)
            if (token.gap > 2 or is_apart) and joint in ("", ","):
                joint = ";" if joint else "quad"
            if joint or token.kind == "prose":
                pieces.append(_Piece([], joint or "quad", tabs, indented))
            pieces[-1].tokens += row[start:end]
            joint = ""
        elif token.text == "\\note":
            inner = row[slice(*next(spans))][1:-1]
            for note in _bracketed(inner, is_loose=token.font == "tag", in_place_of_reason=True):
                note.beside = () if token.font == "tag" else (row[start - 1],)
                notes.append(note)
        elif token.text in ("&", "&&"):
            tabs += 1 if token.text == "&" else 0
            indented |= joint == "row"
            if joint in ("", "quad", "&"):
                joint = "&&" if token.text == "&" and tabs % 2 == 0 else "&"
        elif token.text in _WORDS or joint not in (*_WORDS, "row"):
            joint = token.text if token.text not in ".:" else ";"
    if joint in (*words.QUALIFIERS, "\\st"):
        notes.append(_Piece([row[-1].respelt("prose", joint[1:])], "words"))
    return pieces, notes


def _without_remark(pieces: list[_Piece], is_first: bool) -> tuple[list[_Piece], list[_Piece]]:
    """Words beside a step run to the end of the row, with any formula in them."""
    remarks = []
    if pieces and pieces[0].tokens[0].kind == "prose" and pieces[0].tokens[0].text.endswith(":"):  # a heading
        heading = pieces[0].tokens.pop(0)
        remarks = [_Piece([heading], kind)] if (kind := _kind_of_words([heading], True)) != "reason" else []
        pieces = [piece for piece in pieces if piece.tokens]
    start = next((count for count, piece in enumerate(pieces) if piece.tokens[0].kind == "prose"), None)
    if start is not None and (start or not is_first) and pieces[start].joint not in _WORDS:
        piece, rest = pieces[start], [token for piece in pieces[start:] for token in piece.tokens]
        in_column = piece.joint == "&&" or (not start and piece.indented)
        text, kind = rest[0].text.lower(), _kind_of_words(rest, in_column or piece.joint == "&")
        is_marked = bool(words.REASON.match(text)) or text.startswith(("(", "["))
        if all(token.kind == "prose" for token in rest):
            is_remark = in_column or not words.CHANGE.match(text)
        else:  # a formula after unknown words may be a claim of its own
            is_remark = (is_marked or in_column) if start else (is_marked and in_column)
        if is_remark or start:
            return pieces[:start], [*remarks, _Piece(rest, kind if is_remark else "words")]
    if len(pieces) > 1 and _is_aside(pieces[-1], pieces[-2]):
        return pieces[:-1], remarks + _bracketed(pieces[-1].tokens[1:-1], True, pieces[-1].joint in ("&", "&&"))
    return pieces, remarks


def _bracketed(tokens: list[Token], is_loose: bool, in_place_of_reason: bool) -> list[_Piece]:
    """What stands in brackets beside a step, in its tag or, if not `is_loose`, over its relation."""
    if tokens and tokens[0].text == "(" and group_end(tokens, 0) == len(tokens):
        tokens, is_loose = tokens[1:-1], True
    if len(tokens) > 1 and tokens[0].text in words.QUALIFIERS:
        return [_Piece(tokens[1:], tokens[0].text)]
    are_words = [token.kind == "prose" or (token.font == "text" and len(token.text) > 1) for token in tokens]
    if holds(tokens, words.RELATIONS) and not are_words[0]:
        return [_Piece(tokens, "aside")]
    if any(are_words):
        return [_Piece(tokens, _kind_of_words(tokens, in_place_of_reason))]
    is_label = is_loose or _text(tokens) in ("", "def", "?", "*", "Delta", "\\triangle") or tokens[0].kind == "number"
    return [] if is_label else [_Piece(tokens, "proviso")]  # such as the `d` of an equality in distribution


def _label(tokens: list[Token], row: int) -> list[_Piece]:
    """Unless it is only a caption."""
    if any(token.kind == "prose" or (token.font == "text" and len(token.text) > 1) for token in tokens):
        kind = _kind_of_words(tokens, in_place_of_reason=True)
    else:
        kind = "label" if holds(tokens, words.RELATIONS) and not holds(tokens, BREAKS) else "reason"
    return [] if kind == "reason" else [_Piece(tokens, kind, row=row)]


def _kind_of_words(tokens: list[Token], in_place_of_reason: bool = False) -> str:
    """Words are a reason if they sound like one, or if they stand where reasons do and sound like nothing else."""
    text = _text(tokens).lower()
    if words.REASON.match(text):
        return "reason"
    if words.FURTHER_CLAIM.search(text):
        return "words"
    if words.CONDITION.match(text) or any(sign in text for sign in "=<>"):
        return "proviso"
    if words.DESCRIPTION.search(text):
        return "description"
    return "reason" if in_place_of_reason or words.METHOD.search(text) else "remark"


def _text(tokens: Sequence[Token]) -> str:
    printed = [token for token in tokens if token.text not in ("{", "}")]
    spelt = (
        f" {t.text} " if t.kind == "prose" or t.font == "text" else f" {t.text}" if t.spaced else t.text
        for t in printed
    )
    text = " ".join("".join(spelt).split())
    text = text.replace("^\\top", "'").replace("<|", "|").replace("|>", "|").strip()
    return text[1:-1].strip() if text.startswith("(") and text.endswith(")") and text.count("(") == 1 else text


def _is_aside(piece: _Piece, before: _Piece) -> bool:
    """Whether this is a remark in brackets, set apart from the formula."""
    tokens, inner = piece.tokens, piece.tokens[1:-1]
    if before.tokens[-1].text in JOINING or piece.joint in _WORDS or not inner:
        return False
    if not piece.starts(("(", "[")) or group_end(tokens, 0) < len(tokens):
        return False
    is_number = len(inner) == 1 and inner[0].kind != "name"
    has_words = any(token.kind == "prose" or token.font == "text" for _, token in outer(inner))
    return is_number or has_words or holds(inner, (*words.RELATIONS, *words.QUALIFIERS))


def _is_bound(piece: _Piece) -> bool:
    """Whether this is a range or a bound such as `x > 0`, which no later row goes on with."""
    is_simple = piece.starts(words.INDEX_LETTERS) or "number" in (piece.tokens[0].kind, piece.tokens[-1].kind)
    is_compared = is_simple and len(piece.tokens) < 8 and holds(piece.tokens, ("!=", *words.ORDERS))
    return not piece.starts(_LINKING) and (is_compared or holds(piece.tokens, ("..", ".,", "in")))


def _continues(last: _Piece, piece: _Piece) -> bool:
    """Whether a piece, as a rule the first of its row, goes on with an equation."""
    if last.tokens[-1].text in JOINING or piece.starts(_LINKING):
        return True
    if piece.joint != "row":
        return False
    if piece.starts(words.INFIX - {"-", "+-"} if piece.is_whole else words.INFIX):
        return True
    if not piece.indented or (piece.is_whole and not piece.starts(("-",))):
        return False
    if not piece.tokens[0].gap and last.is_whole:
        message = "this row has two readings: the rest of the row above, and something new"
        raise Fault(message, piece.tokens[0], "indent it with `\\quad` if it goes on; else align it on its relation")
    return True


def _glued(pieces: list[_Piece]) -> list[_Piece]:
    """Join what only spacing or alignment has divided, and then lists such as `x, y > 0`."""
    if len(pieces) < 2:
        return pieces
    formulas, done = pieces[:1], list[_Piece]()
    for piece, following in zip(pieces[1:], [*pieces[2:], None], strict=False):
        if piece.joint not in (",", ";", *_WORDS) and _is_same_formula(formulas[-1], piece, following):
            formulas[-1].tokens += piece.tokens
        else:
            formulas.append(piece)
    for piece, following in zip(formulas, [*formulas[1:], None], strict=False):
        if done and piece.joint in (",", ";") and _is_listed(done[-1], piece, following, is_leading=len(done) == 1):
            done[-1].tokens += [sign(piece.tokens[0], piece.joint), *piece.tokens]
        else:
            done.append(piece)
    return done


def _is_listed(before: _Piece, piece: _Piece, following: _Piece | None, is_leading: bool) -> bool:
    texts = [token.text for token in piece.tokens[:2]]
    if not holds(before.tokens, _LINKING):  # `\forall i, a_i = 0` is no list, but `\forall i, j = 1, 2` is
        is_comparison = texts[-1] in words.RELATIONS and piece.joint == ","
        return not (is_leading and before.joint in _WORDS) or not piece.is_whole or is_comparison
    if not holds(piece.tokens, _LINKING):
        return not (following and following.joint == ",") or "..." in texts or holds(before.tokens, ("\\perp",))
    opens_with_bound = len(before.tokens) == 3 and before.tokens[0].kind == "number" and piece.joint == ","
    return opens_with_bound and texts[-1] in words.ORDERS and texts[-1][0] == before.tokens[1].text[0]


def _is_same_formula(before: _Piece, piece: _Piece, following: _Piece | None) -> bool:
    first = piece.tokens[0]
    is_left_side = following is not None and following.starts(words.RELATIONS) and following.joint != ","
    is_whole = is_left_side or piece.is_whole
    texts = [token.text for _, token in outer(before.tokens)]
    while texts[-2:-1] in (["_"], ["^"]):
        del texts[-2:]
    if not before.is_whole or texts[-1] in _WAITING:
        return before.joint not in words.QUALIFIERS or not is_whole or piece.starts(JOINING) or texts[-1] in JOINING
    if first.text == "-" and is_whole and piece.joint == "quad":
        message = "this has two readings: the rest of the equation before, and a new one"
        raise Fault(message, first, "put a comma between equations")
    if piece.starts(JOINING):
        return not (piece.joint == "&&" and is_whole and (first.text == "-" or before.indented))
    if not is_whole and piece.joint != "&" and first.kind != "prose":
        message = "what is set apart here has two readings: a factor, and a remark; put a remark in `\\text{...}`"
        piece.tokens = [first.respelt("unreadable", message)]
    return not is_whole
