"""A token with its place, and a fault at one."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from symcheck.errors import InputError


class Token(NamedTuple):
    kind: str  # "name", "number", "string", "sign" or "end"; LaTeX adds a few
    text: str
    line: int
    column: int
    spaced: bool = True  # a space stands before it
    font: str = ""
    gap: int = 0  # the space that LaTeX prints before it: 1 is thin, 2 is wide, 3 is a quad or more

    def respelt(self, kind: str, text: str) -> "Token":
        return token_of((kind, text) + self[2:])


# From all seven fields. Where every character makes a token, this takes half the time of `Token(...)`.
token_of: Callable[[tuple[object, ...]], Token] = partial(tuple.__new__, Token)


class Fault(InputError):
    """What makes one statement unreadable."""

    def __init__(self, message: str, at: Token, hint: str = "") -> None:
        super().__init__(message, None, at.line, at.column)
        self.at, self.hint = at, hint
