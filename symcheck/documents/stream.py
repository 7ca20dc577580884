"""TeX's own tokens: commands and single characters, cut from the text as they are asked for."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import takewhile

from symcheck.documents.tokens import Fault, Token, token_of

Locate = Callable[[int], tuple[int, int]]
_TOKEN = re.compile(r"(\s*)(?:(%.*)|(\\(?:[a-zA-Z]+|(?s:.)))|(\S))?")
_TOKEN_WITH_AT = re.compile(_TOKEN.pattern.replace("a-z", "@a-z"))
_WORD = re.compile(r"(\s*)(\\(?:[a-zA-Z]+|.)|\S)")
_UNUSUAL = re.compile(r"%|\\(?:[^\S ]|\Z)")


def locator(text: str) -> Locate:
    """The line and column of each offset."""
    starts = [0, *(match.end() for match in re.finditer("\n", text))]

    def locate(offset: int) -> tuple[int, int]:
        line = bisect_right(starts, offset)
        return line, offset - starts[line - 1] + 1

    return locate


class Stream:
    """Kinds are "command", "char" and "end". Comments are put aside in `comments`."""

    def __init__(self, text: str, locate: Locate, start: int = 0, end: int | None = None) -> None:
        self.text, self.locate, self.offset, self.end = text, locate, start, len(text) if end is None else end
        self.pending: list[Token] = []  # a stack of tokens that come before the rest of the text
        self.comments: list[Token] = []
        self.at_is_letter = False

    @staticmethod
    def of(tokens: Sequence[Token], end: Token) -> Stream:
        stream = Stream("", lambda _: (end.line, end.column))
        stream.push(tokens)
        return stream

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending += reversed(tokens)

    def take(self) -> Token:
        if self.pending:
            return self.pending.pop()
        pattern, spaced = _TOKEN_WITH_AT if self.at_is_letter else _TOKEN, False
        while match := pattern.match(self.text, self.offset, self.end):
            space, comment, command, character = match.groups()
            self.offset, spaced = match.end(), spaced or space != ""
            if character:
                line, column = self.locate(self.offset - 1)
                return token_of(("char", character, line, column, spaced, "", 0))
            if command:
                word = "\\ " if command[1:].isspace() else command
                return token_of(("command", word, *self.locate(match.end(1)), spaced, "", 0))
            if comment:
                self.comments.append(Token("comment", comment, *self.locate(match.end(1))))
            else:
                break
        return Token("end", "", *self.locate(self.end))

    def rest(self) -> list[Token]:
        """Most formulas are one line with no comment. Those are cut in one go."""
        text, tokens = self.text[self.offset : self.end].rstrip(), []
        start = self.offset + len(text) - len(text.lstrip())
        (line, first), (last_line, last) = self.locate(start), self.locate(self.offset + len(text))
        is_straight = line == last_line and last - first == self.offset + len(text) - start
        if not self.pending and not self.at_is_letter and is_straight and not _UNUSUAL.search(text):
            column = first - (start - self.offset)
            for space, word in _WORD.findall(text):
                column += len(space)
                tokens.append(token_of(("command" if word[1:] else "char", word, line, column, space != "", "", 0)))
                column += len(word)
            self.offset = self.end
            return tokens
        return list(takewhile(lambda token: token.kind != "end", iter(self.take, None)))

    def peek(self) -> Token:
        if self.pending:
            return self.pending[-1]
        token = self.take()
        if token.kind != "end":
            self.pending.append(token)
        return token

    def accept(self, text: str) -> bool:
        return self.peek().text == text and bool(self.take())

    def until(self, closing: Sequence[str], opened: Token) -> list[Token]:
        """The tokens before the given ones, which do not count inside braces."""
        tokens: list[Token] = []
        depth = 0
        while (token := self.take()).kind != "end":
            tokens.append(token)
            if depth == 0 and token.text == closing[-1] and [t.text for t in tokens[-len(closing) :]] == list(closing):
                return tokens[: -len(closing)]
            depth += (token.text == "{") - (token.text == "}")
        raise Fault(f"`{opened.text}` lacks its `{''.join(closing)}`", opened)

    def argument(self, of: Token) -> list[Token]:
        token = self.take()
        if token.kind == "end" or token.text == "}":
            raise Fault(f"`{of.text}` lacks an argument", of)
        return self.until("}", token) if token.text == "{" else [token]

    def option(self) -> list[Token] | None:
        return self.until("]", self.take()) if self.peek().text == "[" else None

    def word(self, of: Token) -> str:
        """An argument that is a name, such as that of an environment or a file."""
        return spelt(self.argument(of))


def spelt(tokens: Sequence[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()
