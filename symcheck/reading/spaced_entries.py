"""`[a b; c d]` is a column of two products in the claim language, and a square in MATLAB."""

from collections.abc import Sequence

from symcheck.reading.tokens import Token


def with_commas(tokens: Sequence[Token]) -> tuple[Token, list[Token]] | None:
    """The first bracket whose spaces could part entries, and the tokens with commas in all such places."""
    openings = [place for place in range(len(tokens)) if _opens_matrix(tokens, place)]
    gaps = {opening: found for opening in openings if (found := _gaps(tokens, opening))}
    if not gaps:
        return None
    places = {place for found in gaps.values() for place in found}
    parted: list[Token] = []
    for place, token in enumerate(tokens):
        parted += [token.respelt("sign", ","), token] if place in places else [token]
    return tokens[min(gaps)], parted


def _ends_operand(token: Token) -> bool:
    return token.kind in ("name", "number") or (token.kind == "sign" and token.text in (")", "]", "'"))


def _opens_matrix(tokens: Sequence[Token], place: int) -> bool:
    token = tokens[place]
    return token.text == "[" and token.kind == "sign" and (token.spaced or not _ends_operand(tokens[place - 1]))


def _gaps(tokens: Sequence[Token], opening: int) -> list[int]:
    """Where the entries would start, if the bracket has no comma and its rows would be equally long."""
    rows: list[list[int]] = [[]]
    depth = 0
    for place in range(opening + 1, len(tokens) - 1):
        token, sign = tokens[place], tokens[place].text if tokens[place].kind == "sign" else ""
        if depth == 0 and sign == ",":
            break
        if depth == 0 and sign == "]":
            return [gap for row in rows for gap in row] if len(set(map(len, rows))) == 1 else []
        if depth == 0 and sign == ";":
            rows.append([])
        starts_operand = sign in ("", "(", "[") or (sign == "-" and not tokens[place + 1].spaced)
        if depth == 0 and token.spaced and starts_operand and _ends_operand(tokens[place - 1]):
            rows[-1].append(place)
        depth += {"(": 1, "[": 1, ")": -1, "]": -1}.get(sign, 0)
    return []
