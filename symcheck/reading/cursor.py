"""Stepping through tokens."""

from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from symcheck.reading.tokens import Fault, Token

T = TypeVar("T")
OPENING = {"(": ")", "[": "]", "{": "}", "\\{": "\\}", "<|": "|>", "<||": "||>", "\\langle": "\\rangle"}
OPENING |= {"\\begin": "\\end"}
CLOSING = frozenset(OPENING.values())
_DEPTH_CHANGES = dict.fromkeys(OPENING, 1) | dict.fromkeys(CLOSING, -1)


def depth_change(token: Token) -> int:
    return _DEPTH_CHANGES.get(token.text, 0) if token.kind == "sign" else 0


def shown(token: Token) -> str:
    return {"end": "the end", "string": "text in quotes"}.get(token.kind) or f"`{token.text[:40]}`"


class Cursor:
    """The unread tokens are a stack, so that a rule can put some back or take a later clause out first."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.stack = list(reversed(tokens))

    @property
    def next(self) -> Token:
        return self.stack[-1]

    def peek(self, distance: int) -> Token:
        return self.stack[max(len(self.stack) - 1 - distance, 0)]

    def take(self) -> Token:
        return self.stack.pop() if len(self.stack) > 1 else self.stack[0]

    def put_back(self, *tokens: Token) -> None:
        self.stack += reversed(tokens)

    def sees(self, *texts: str) -> bool:
        token = self.stack[-1]
        return token.text in texts and token.kind != "string"

    def accept(self, *texts: str) -> Token | None:
        return self.take() if self.sees(*texts) else None

    def unexpected(self, wanted: str = "", hint: str = "") -> Fault:
        found = shown(self.next)
        return Fault(
            f"expected {wanted}, but found {found}" if wanted else f"{found} cannot stand here", self.next, hint
        )

    def expect(self, text: str) -> Token:
        if not self.sees(text):
            raise self.unexpected(f"`{text}`")
        return self.take()

    def expect_kind(self, kind: str, wanted: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected(wanted)
        return self.take()

    def expect_end(self) -> None:
        if self.next.kind != "end":
            raise self.unexpected()

    def separated(self, read: Callable[[], T], separator: str = ",") -> list[T]:
        items = [read()]
        while self.accept(separator):
            items.append(read())
        return items

    def find(self, texts: Collection[str], stops: Collection[str] = ()) -> int | None:
        """How far ahead one of `texts` stands, within the present brackets and outside inner ones."""
        depth = 0
        for distance, token in enumerate(reversed(self.stack)):
            if depth == 0 and token.kind != "string" and (token.text in texts or token.text in stops):
                return distance if token.text in texts else None
            if (depth := depth + depth_change(token)) < 0:
                break
        return None

    def ahead(self, stops: Collection[str]) -> list[Token]:
        """The unread tokens before one of `stops`, or else before the end of the present brackets."""
        distance = self.find({*stops, *CLOSING, ""})
        return self.stack[: -1 - (distance or 0) : -1]

    def cut(self, count: int) -> list[Token]:
        """Take so many tokens, unread."""
        start = max(len(self.stack) - count, 1)
        tokens = self.stack[: start - 1 : -1]
        del self.stack[start:]
        return tokens

    def within(self, tokens: Sequence[Token], read: Callable[[], T]) -> T:
        """Read these tokens, all of them, by the given rule."""
        rest, self.stack = self.stack, [self.next.respelt("end", ""), *reversed(tokens)]
        try:
            result = read()
            self.expect_end()
        finally:
            self.stack = rest
        return result
