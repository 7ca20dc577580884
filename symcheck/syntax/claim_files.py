"""The statements of a `.claims` file, and the words around their formulas."""

import re
from collections.abc import Iterator, Sequence

from symcheck import limits
from symcheck.documents.tokens import Token
from symcheck.syntax.parser import unexpected
from symcheck.syntax.plain_tokens import depth_change, ends_operand, tokenize

_OPENS_STATEMENT = re.compile(r'(section|let|assume|claim|refute)\s+[^\s=+*/^<>]|note\s+["“]')
_CLOSED = re.compile(r'(?:[^"#]|"(?:\\"(?=[^"]*")|[^"])*+")*+(?:#.*)?')


def split_statements(text: str, line: int = 1, column: int = 1) -> Iterator[list[Token]]:
    """The tokens of each statement. An indented line continues the one above, unless it plainly opens a new one."""
    held: list[str] = []
    in_quotes = False
    for row in text.removeprefix("\ufeff").split("\n"):
        bare = row.lstrip()
        if bare[:1] not in ("", "#") and (bare == row or (not in_quotes and _OPENS_STATEMENT.match(bare))):
            yield tokenize("\n".join(held), line, column)
            line, column, held, in_quotes = line + len(held), 1 if held else column, [], False
        held.append(row)
        if '"' in row:
            in_quotes = not _CLOSED.fullmatch('"' * in_quotes + row)
    yield tokenize("\n".join(held), line, column)


def heading(tokens: Sequence[Token]) -> tuple[str, str, Sequence[Token]]:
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


def prose(tokens: Sequence[Token]) -> str:
    if tokens[0].kind != "string":
        raise unexpected(tokens[0], "text in quotes")
    if stray := [token for token in tokens[:-1] if token.kind != "string"]:
        raise unexpected(stray[0])
    return " ".join(token.text for token in tokens[:-1])


def names_declared(tokens: Sequence[Token]) -> list[str]:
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


def with_commas(tokens: Sequence[Token]) -> tuple[Token, list[Token]] | None:
    """The first bracket whose spaces could part entries, and the tokens with commas in all such places.

    `[a b; c d]` is a column of two products in the claim language, and a square in MATLAB.
    """
    openings = [place for place in range(len(tokens)) if tokens[place].text == "[" and _opens_matrix(tokens, place)]
    gaps = {opening: found for opening in openings if (found := _gaps(tokens, opening))}
    if not gaps:
        return None
    places = {place for found in gaps.values() for place in found}
    parted: list[Token] = []
    for place, token in enumerate(tokens):
        parted += [token.respelt("sign", ","), token] if place in places else [token]
    return tokens[min(gaps)], parted


def _opens_matrix(tokens: Sequence[Token], place: int) -> bool:
    token = tokens[place]
    return token.kind == "sign" and (token.spaced or not ends_operand(tokens[place - 1]))


def _gaps(tokens: Sequence[Token], opening: int) -> list[int]:
    """Where the entries would start, if the bracket has no comma and its rows would be equally long."""
    rows: list[list[int]] = [[]]
    depth = 0
    for place in range(opening + 1, len(tokens) - 1):
        token, sign = tokens[place], tokens[place].text if tokens[place].kind == "sign" else ""
        if (depth == 0 and sign == ",") or depth > limits.NESTING:
            break
        if depth == 0 and sign == "]":
            return [gap for row in rows for gap in row] if len(set(map(len, rows))) == 1 else []
        if depth == 0 and sign == ";":
            rows.append([])
        starts_operand = sign in ("", "(", "[") or (sign == "-" and not tokens[place + 1].spaced)
        if depth == 0 and token.spaced and starts_operand and ends_operand(tokens[place - 1]):
            rows[-1].append(place)
        depth += depth_change(token)
    return []
