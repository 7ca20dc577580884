"""Looking at a list of cleaned tokens by its brackets."""

from collections.abc import Collection, Iterator, Sequence

from symcheck.documents.tokens import Token, token_of
from symcheck.syntax.latex import commands as words
from symcheck.syntax.parser import CONNECTIVES

BREAKS = ("&", "&&", "\\\\")
JOINING = words.RELATIONS | words.INFIX | set(CONNECTIVES)
DEPTH_CHANGES = dict.fromkeys(words.CLOSING, 1) | dict.fromkeys(words.CLOSING.values(), -1)


def sign(at: Token, text: str) -> Token:
    return token_of(("sign", text, at.line, at.column, at.spaced, "", 0))


def depth_change(token: Token) -> int:
    return DEPTH_CHANGES.get(token.text, 0) if token.kind == "sign" else 0


def ends_operand(token: Token) -> bool:
    return token.kind in ("name", "number") or depth_change(token) < 0 or token.text in ("'", "\\top")


def group_end(tokens: Sequence[Token], start: int) -> int:
    """The position after the bracket that closes the one at `start`, or after the token if it opens none."""
    depth = 0
    for position in range(start, len(tokens)):
        if (depth := depth + depth_change(tokens[position])) <= 0:
            return position + 1
    return len(tokens)


def outer(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens outside all brackets, and the opening ones, with their positions."""
    depth = 0
    for position, token in enumerate(tokens):
        if not depth:
            yield position, token
        if token.text in DEPTH_CHANGES and token.kind == "sign":
            depth = max(depth + DEPTH_CHANGES[token.text], 0)


def holds(tokens: Sequence[Token], signs: Collection[str]) -> bool:
    return any(token.text in signs for _, token in outer(tokens))


def braced(at: Token, tokens: Sequence[Token], brackets: str = "{}") -> list[Token]:
    return [sign(at, brackets[0]), *tokens, sign(at, brackets[1])]
