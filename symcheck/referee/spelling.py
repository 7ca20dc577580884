"""A finding's repair in the page's own LaTeX, and its hint."""

import re
from contextlib import suppress

from symcheck.checking.results import Grounds, LinkResult
from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream, locator, spelt
from symcheck.documents.tokens import Fault, Token
from symcheck.referee.corrections import comment_for, is_readable
from symcheck.referee.notation import DEVIATIONS
from symcheck.referee.page import Formula
from symcheck.syntax.latex.layout import parse_display
from symcheck.syntax.tree import tokens_of

_LETTER = r"(?:\\[a-zA-Z]+|[a-zA-Z])"
_NAME = re.compile(
    rf"(?=(\\[a-zA-Z]+ ?(?:\{{ ?(?:\\[a-zA-Z]+ ?\{{{_LETTER}\}}|{_LETTER}) ?\}}| {_LETTER})|\\[a-zA-Z]+))"
)
_TRANSPOSE = re.compile(r"\^ ?(?:\{?\\(?:top|intercal|math(?:rm|sf) ?\{?T\}?|T\b)\}?|\{T\}|T)")


def hint(file: str, names: tuple[tuple[str, str, str], ...]) -> str:
    dismissal = f"`{comment_for(file, 'ignore')}` before the formula dismisses this"
    readings = (f"read {name} : {kind}" for name, kind, _ in names if re.fullmatch(r"\w+", name))
    example = next(filter(is_readable, readings), "")
    return f"{dismissal}; a comment such as `{comment_for(file, example)}` corrects a name" if example else dismissal


def explained(result: LinkResult, formula: Formula, macros: Macros) -> LinkResult:
    grounds = result.grounds or Grounds()
    return result._replace(
        grounds=grounds._replace(hint=hint(formula.part.file, grounds.names), spellings=_spellings(formula, macros)),
    )


def _spellings(formula: Formula, macros: Macros) -> tuple[tuple[str, str], ...]:
    """How the formula writes each name, macros and fonts included, and under `'` how it writes a transpose."""
    source, found = spelt(formula.part.tokens), dict[str, str]()
    for text in dict.fromkeys(_NAME.findall(source)):
        with suppress(Fault):
            phrases = parse_display(Stream(text, locator(text)).rest(), macros.snapshot()).phrases
            tokens = [token for phrase in phrases for token in tokens_of(phrase.tree)]
            if len(tokens) == 1 and tokens[0].kind == "name" and not _only_precedes(text, tokens[0]):
                found.setdefault(tokens[0].text, text)
    found |= {f"{text}2": f"{{{found[text]}^2}}" for text in DEVIATIONS if text in found}
    if (mark := _TRANSPOSE.search(source)) and mark[0].count("{") == mark[0].count("}"):
        found["'"] = mark[0]
    return tuple(found.items())


def _only_precedes(text: str, name: Token) -> bool:
    """Whether the first command does nothing to the letter after it, as an arrow or a space does not."""
    *commands, last = re.findall(_LETTER, text)
    return bool(commands) and name.font in ("", "greek") and name.text == last.removeprefix("\\")
