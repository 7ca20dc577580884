"""Telling apart the equations of a display, their conditions, and the remarks beside them."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from symcheck.reading.cursor import depth_change
from symcheck.reading.latex import vocabulary as words
from symcheck.reading.latex.cleaning import sign
from symcheck.reading.latex.joining import group_end, holds, outer, split
from symcheck.reading.scope import Scope
from symcheck.reading.tokens import Fault, Token, tokenize
from symcheck.terms.term import Term

_JOINING = words.RELATIONS | words.CONNECTIVES | words.INFIX
_WAITING = _JOINING | words.FUNCTION_NAMES.keys() | {"\\sum", "\\prod", "\\nabla", "...", "not"}
_BREAKS = ("&", "&&", "\\\\")
_ORDERS = ("!=", "<", "<=", ">", ">=")


@dataclass
class Equation:
    """One statement or chain."""

    tokens: list[Token]
    qualifiers: list[Token] = field(default_factory=list)  # ranges and conditions, with commas between
    constraints: list[Token] = field(default_factory=list)  # after "subject to"
    reasons: list[tuple[Token, str]] = field(default_factory=list)  # each with the relation that it follows


@dataclass
class _Piece:
    tokens: list[Token]
    after: str  # what divides it from the piece before: "," ";" "quad" "&" "&&", "\\for" "\\st" "\\then", or "row"
    tabs: int  # how many `&` stand before it in its row
    indented: bool = False

    @property
    def column(self) -> int:
        return self.tabs // 2


def equations(tokens: list[Token], scope: Scope, assumed: bool) -> list[Equation]:
    layout = _Layout(scope, assumed)
    for row in split(_unbroken(_without_lone_brace(list(_worded(tokens, scope)))), "\\\\"):
        layout.add_row(row)
    return layout.done


def _worded(tokens: list[Token], scope: Scope) -> Iterator[Token]:
    """Text becomes keywords, names or prose."""
    depth = 0
    for position, token in enumerate(tokens):
        in_script, depth = depth > 0, depth + (token.text == "{") - (token.text == "}")
        if token.font in ("greek", "accent") and token.text.startswith("var") and not _begins_a_name(token, scope):
            token = token.respelt("name", token.text[3:])
        is_text = token.kind == "prose" or (token.kind == "name" and token.font in ("text", "upright"))
        if not is_text or token.text in words.FUNCTION_NAMES or scope.names.keys() & {token.text, token.text + "_"}:
            yield token
            continue
        phrase = token.text.lower().strip(" ,.:;")
        if phrase in words.PHRASES:
            yield token.respelt("sign", words.PHRASES[phrase])
        elif match := re.fullmatch(
            r"is (not )?(?:an? )?([\w -]+?)(?: matrix| vector)?(?: (and|or|if|for all|for))?", phrase
        ):
            parts = tokenize(f"is {match[1] or ''}{match[2]}")[:-1]
            yield from (Token(part.kind, part.text, token.line, token.column, True, "keyword") for part in parts)
            yield from [sign(token, words.PHRASES[match[3]])] if match[3] else []
        elif token.kind == "name" and (in_script or token.font == "upright" or _is_operand(tokens, position)):
            yield token
        else:
            yield token.respelt("prose", token.text)


def _begins_a_name(token: Token, scope: Scope) -> bool:
    return any(name.startswith(token.text) for name in scope.names)


def _is_operand(tokens: list[Token], position: int) -> bool:
    """Whether a lone word of text is meant as a name, rather than as a remark."""
    word, preceding = tokens[position], tokens[position - 1].text if position else "&"
    following = tokens[position + 1].text if position + 1 < len(tokens) else ""
    if word.text.lower() in words.REASON_WORDS:
        return False
    is_attached = not word.gap and preceding not in (*_BREAKS, "(", "[")
    return is_attached or len(word.text) == 1 or preceding in _JOINING or following in _JOINING | {"(", "_", "^", "&"}


def _without_lone_brace(tokens: list[Token]) -> list[Token]:
    """A system of equations has a brace on one side, or stands in `cases`."""
    if tokens and tokens[0].font == "cases" and all(t.text in ".," for t in tokens[group_end(tokens, 0) :]):
        inner = tokens[1 : group_end(tokens, 0) - 1]
        top = {position for position, _ in outer(inner)}
        breaks = {"\\cell": "&&", "\\row": "\\\\"}
        return [sign(t, breaks[t.text]) if p in top and t.text in breaks else t for p, t in enumerate(inner)]
    balance = sum(map(depth_change, tokens))
    if balance == 1 and tokens[0].text == "\\{":
        return tokens[1:]
    return tokens[:-1] if balance == -1 and tokens[-1].text == "\\}" else tokens


def _unbroken(tokens: list[Token]) -> list[Token]:
    """Inside brackets, a new line or a tab stop means nothing."""
    done, opened = list[Token](), list[Token]()
    for token in tokens:
        if not (opened and token.text in _BREAKS):
            done.append(token)
        if (change := depth_change(token)) > 0:
            opened.append(token)
        elif change < 0:
            del opened[-1:]
    return tokens if opened else done


def _pieces(row: list[Token]) -> list[_Piece]:
    pieces, after, tabs, indented = [], "row", 0, False
    for position, token in outer(row):
        if token.text in ("&", "&&"):
            tabs += token.text == "&"
            indented |= after == "row"
            after = after if after not in ("", "quad", "&") else "&&" if token.text == "&" and tabs % 2 == 0 else "&"
        elif token.kind == "sign" and token.text in (",", ";", ".", ":", "\\for", "\\st", "\\then"):
            if token.text.startswith("\\") or not after.startswith(("\\", "row")):
                after = token.text if token.text not in ".:" else ";"
        else:
            if token.gap > 2 and not after:
                after = "quad"
            elif token.gap > 2 and after == ",":
                after = ";"
            if after or token.kind in ("prose", "reason"):
                pieces.append(_Piece([], after or "quad", tabs, indented))
            pieces[-1].tokens += row[position : group_end(row, position)]
            after = ""
    return pieces


class _Layout:
    def __init__(self, scope: Scope, assumed: bool) -> None:
        self.scope, self.assumed = scope, assumed
        self.done: list[Equation] = []
        self.columns: dict[int, Equation] = {}  # the latest equation in each
        self.leading: list[Token] = []  # qualifiers that come before their equation

    def add_row(self, row: list[Token]) -> None:
        pieces, remark = self.without_remark(_pieces(row))
        pieces = _glued(pieces)
        has_one_arrow = sum(holds(piece.tokens, words.ARROWS) for piece in pieces) == 1
        first, mode, is_opening = len(self.done), "", True
        for piece in pieces:
            if piece.after == "\\then" and mode == "\\for" and not is_opening:
                message = "this condition has two readings: of the equation before it, and of the one after it"
                raise Fault(message, piece.tokens[0], "put each equation on a row of its own")
            mode = self.mode_of(piece, mode)
            tokens = [sign(piece.tokens[0], ","), *piece.tokens]
            if mode == "\\st" and self.done:
                self.done[-1].constraints += tokens
            elif mode and (is_opening or not self.done):
                self.leading += tokens
            elif mode:
                self.qualify(tokens, first)
            elif has_one_arrow and self.done[first:] and piece.after in (",", ";") and not _starts(piece, words.ARROWS):
                self.done[-1].tokens += [sign(piece.tokens[0], "and"), *piece.tokens]
            else:
                self.add_statement(piece)
            is_opening &= bool(mode)
        if self.done and self.leading:  # nothing followed them in their row
            self.qualify(self.leading, first)
            self.leading = []
        if remark and self.done:
            tokens = self.done[-1].tokens
            relation = next((token for token in reversed(tokens) if token.text in words.RELATIONS), tokens[0])
            self.done[-1].reasons.append((relation, remark))

    def mode_of(self, piece: _Piece, mode: str) -> str:
        """Whether a piece is a qualifier, a constraint or (empty) a statement, given what the one before was."""
        if piece.after in ("\\for", "\\st"):
            return piece.after
        if mode == "\\st":
            return mode
        if piece.after != "\\then" and (self.done or mode) and self.qualifies(piece.tokens, bool(mode)):
            return "\\for"
        return mode if piece.after == "," and self.done and not self.leading else ""

    def without_remark(self, pieces: list[_Piece]) -> tuple[list[_Piece], str]:
        """Words beside a step are its reason, with any formula in them, to the end of the row."""
        tags = [piece.tokens.pop(0).text for piece in pieces if piece.tokens[0].kind == "reason"]
        if (
            pieces
            and pieces[0].tokens[:1]
            and pieces[0].tokens[0].kind == "prose"
            and pieces[0].tokens[0].text[-1:] == ":"
        ):
            del pieces[0].tokens[0]  # a heading
        pieces = [piece for piece in pieces if piece.tokens]
        start = next((count for count, piece in enumerate(pieces) if piece.tokens[0].kind == "prose"), None)
        if start is not None and (start or self.done):
            rest = [token for piece in pieces[start:] for token in piece.tokens]
            if _is_remark(rest, pieces[start], is_first=not start):
                return pieces[:start], _remark(rest)
        if len(pieces) > 1 and _is_aside(pieces[-1], pieces[-2]):
            inner = pieces[-1].tokens[1:-1]
            if inner[0].text == "\\for" or self.qualifies(inner, False):
                return [*pieces[:-1], _Piece(inner[inner[0].text == "\\for" :] or inner, "\\for", pieces[-1].tabs)], ""
            if inner[0].kind != "prose" or _is_remark(
                pieces[-1].tokens[1:], pieces[-1], is_first=False, bracketed=True
            ):
                return pieces[:-1], _remark(inner) if len(inner) > 1 or inner[0].kind == "prose" else ""
        return pieces, "".join(tags[:1])

    def qualifies(self, tokens: list[Token], continuing: bool) -> bool:
        """Whether this is a range such as `i = 1, ..., n`, or a condition such as `i != j` or `x != 0`."""
        meanings = [self.scope.names.get(token.text) for token in tokens if token.kind == "name"]
        texts = [token.text for token in tokens]
        if not holds(tokens, words.RELATIONS):
            return continuing
        if texts[0] in words.RELATIONS or not meanings:
            return False
        if "in" in texts:
            return continuing or (len(texts) > 1 and texts[1] in ("in", ",") and not {"argmax", "argmin"} & set(texts))
        simple = all(t.kind in ("name", "number") or t.text in (*_ORDERS, "=", "+", "-", ",", "...") for t in tokens)
        is_index = [m is None or (isinstance(m, Term) and m.op == "var" and m.data.is_integer) for m in meanings]
        if simple and all(is_index) and all(len(token.text) == 1 for token in tokens if token.kind == "name"):
            if "=" in texts:
                return continuing or "..." in texts or (texts[0] in "ijkl" and len(texts) > 1 and texts[1] in "=,")
            if self.assumed and None not in meanings and not continuing:
                if "!=" in texts and len(meanings) > 1:
                    raise Fault(
                        "this has two readings: a condition on all indices, and an assumption about the declared ones",
                        tokens[0],
                        "write `\\forall i, j` before it, or `\\text{ and }`",
                    )
                return False
            return True
        bare = isinstance(meanings[0], Term) and meanings[0].op == "var" and tokens[0].kind == "name"
        bound = len(texts) == 3 and texts[1] in _ORDERS and (tokens[2].kind == "number" or texts[2] == "\\zeros")
        follows_like = bool(self.done) and len(self.done[-1].tokens) == 3 and self.done[-1].tokens[2].kind == "number"
        return bare and bound and (continuing or not (self.assumed or follows_like))

    def qualify(self, tokens: list[Token], first: int) -> None:
        """A qualifier holds for the last equation, and for those before it in its row that have no other."""
        row = self.done[first:] or self.done[-1:]
        shared = row[-1].qualifiers
        for equation in row:
            if equation.qualifiers == shared:
                equation.qualifiers = [*shared, *tokens]

    def add_statement(self, piece: _Piece) -> None:
        tokens = piece.tokens
        last = self.columns.get(piece.column) if piece.after in ("row", "&&") else None
        last = last or (self.done[-1] if self.done else None)
        if last and _continues(last, piece):
            if last.constraints and not _starts(piece, words.RELATIONS | words.CONNECTIVES):
                last.constraints += tokens
            else:
                doubled = last.tokens[-1].text == tokens[0].text and tokens[0].text in _JOINING
                if last.tokens[-1].text in words.RELATIONS:  # the step is where its right side is
                    last.tokens[-1] = last.tokens[-1]._replace(line=tokens[0].line, column=tokens[0].column)
                last.tokens += tokens[doubled:]
            return
        if last and last.constraints and piece.after == "row" and piece.indented:
            last.constraints += [sign(tokens[0], ","), *tokens]
            return
        if piece.after == "&&" and piece.tabs % 2:
            message = "what stands beside this step has two readings: a reason, and a claim"
            raise Fault(message, tokens[0], "write `\\text{since }` before a reason, or a comma before a claim")
        if tokens := tokens[_starts(piece, (*words.ARROWS, "and")) :]:
            self.done.append(Equation(tokens, self.leading))
            self.columns[piece.column], self.leading = self.done[-1], []


def _starts(piece: _Piece, texts: Collection[str]) -> bool:
    return piece.tokens[0].text in texts


def _continues(last: Equation, piece: _Piece) -> bool:
    """Whether a piece, as a rule the first of its row, goes on with an equation."""
    if last.tokens[-1].text in _JOINING or _starts(piece, words.RELATIONS | words.CONNECTIVES):
        return True
    if piece.after != "row":
        return False
    is_whole = holds(piece.tokens, words.RELATIONS)
    if _starts(piece, words.INFIX - {"-", "+-"} if is_whole else words.INFIX):
        return True
    if not piece.indented or (is_whole and not _starts(piece, ("-",))):
        return False
    if not piece.tokens[0].gap and holds(last.tokens, words.RELATIONS):
        message = "this row has two readings: the rest of the row above, and something new"
        raise Fault(message, piece.tokens[0], "indent it with `\\quad` if it goes on; else align it on its relation")
    return True


def _glued(pieces: list[_Piece]) -> list[_Piece]:
    """Join what only spacing or alignment has divided, and lists such as `i, j = 1, 2, ..., n`."""
    done: list[_Piece] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if not done or piece.after.startswith("\\"):
            done.append(piece)
        elif piece.after in (",", ";") and _is_listed(done[-1].tokens, piece):
            done[-1].tokens += [sign(piece.tokens[0], ","), *piece.tokens]
        elif piece.after not in (",", ";") and _is_same_formula(done[-1], piece, following):
            done[-1].tokens += piece.tokens
        else:
            done.append(piece)
    return done


def _is_listed(left: list[Token], piece: _Piece) -> bool:
    first = piece.tokens[0]
    if "..." in (first.text, left[-1].text) or (len(piece.tokens) == 1 and first.kind == "number"):
        return True
    return first.text in (*words.INDEX_LETTERS, "m", "n") and len(left) < 6 and not holds(left, words.RELATIONS)


def _is_same_formula(before: _Piece, piece: _Piece, following: _Piece | None) -> bool:
    left, first = before.tokens, piece.tokens[0]
    is_left_side = following is not None and _starts(following, words.RELATIONS) and following.after != ","
    is_whole = is_left_side or holds(piece.tokens, words.RELATIONS)
    if not _is_finished(left):
        return before.after != "\\for" or not is_whole or _starts(piece, _JOINING) or left[-1].text in _JOINING
    if first.text == "-" and is_whole and piece.after == "quad":
        message = "this has two readings: the rest of the equation before, and a new one"
        raise Fault(message, first, "put a comma between equations")
    if _starts(piece, _JOINING):
        return not (piece.after == "&&" and is_whole and (first.text == "-" or before.indented))
    if not is_whole and piece.after != "&" and first.kind != "prose":
        message = "what is set apart here has two readings: a factor, and a remark"
        raise Fault(message, first, "close the gap, or put the remark in `\\text{...}`")
    return not is_whole


def _is_finished(tokens: list[Token]) -> bool:
    """Whether these make an equation, with no operator at the end that waits for more."""
    texts = [token.text for _, token in outer(tokens)]
    while texts[-2:-1] in (["_"], ["^"]):
        del texts[-2:]
    return holds(tokens, words.RELATIONS) and texts[-1] not in _WAITING


def _is_remark(rest: list[Token], piece: _Piece, is_first: bool, bracketed: bool = False) -> bool:
    """Whether the rest of a row, which starts with words, changes nothing in what the equation says."""
    text = rest[0].text.lower()
    word, in_column = re.sub(r"^\W+", "", text).partition(" ")[0], piece.after == "&&" or (is_first and piece.indented)
    has_formula = any(token.kind != "prose" for token in rest)
    if word in words.CONDITION_WORDS or "in general" in text:
        return in_column and not has_formula
    if is_first and has_formula and not (piece.indented and (word in words.REASON_WORDS or text.startswith("("))):
        return False
    return not has_formula or word in words.REASON_WORDS or in_column or bracketed or text.startswith(("(", "["))


def _is_aside(piece: _Piece, before: _Piece) -> bool:
    """Whether this is a remark in brackets, set apart from the formula."""
    tokens = piece.tokens
    if before.tokens[-1].text in _JOINING or piece.after.startswith("\\") or len(tokens) < 3:
        return False
    if tokens[0].text not in ("(", "[") or group_end(tokens, 0) < len(tokens):
        return False
    inner = tokens[1:-1]
    is_number = len(inner) == 1 and inner[0].kind != "name"
    return is_number or holds(inner, words.RELATIONS | {"\\for"}) or any(token.kind == "prose" for token in inner)


def _remark(tokens: Sequence[Token]) -> str:
    text = "".join(" " * (t.spaced or t.kind == "prose") + t.text for t in tokens if t.text not in ("{", "}"))
    text = text.replace("^\\top", "'").strip()
    return text[1:-1].strip() if text.startswith("(") and text.endswith(")") and text.count("(") == 1 else text
