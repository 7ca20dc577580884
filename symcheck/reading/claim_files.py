"""`.claims` files, and single statements as the command line gives them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from symcheck.reading.statements import Statements
from symcheck.reading.tokens import Token, tokenize
from symcheck.terms.claims import Source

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


def read_claims(text: str, file: str = "<text>", folder: Path = Path()) -> Source:
    """`folder` is where the paths in `data(...)` start."""
    statements = Statements(file, folder)
    for tokens in split_statements(text.replace("\r\n", "\n")):
        statements.read(tokens)
    return statements.source()


def read_statement(
    statement: str, lets: Sequence[str] = (), assumptions: Sequence[str] = (), folder: Path = Path()
) -> Source:
    """One claim with its hypotheses. Each string counts as a file: `<let 1>`, `<assume 1>`, `<claim>`."""
    statements = Statements("<claim>", folder)
    for keyword, texts in (("let", lets), ("assume", assumptions), ("claim", [statement])):
        for count, text in enumerate(texts, 1):
            statements.file = "<claim>" if keyword == "claim" else f"<{keyword} {count}>"
            tokens = tokenize(text)
            has_keyword = tokens[0].text in (keyword, "refute" if keyword == "claim" else keyword) and tokens[1].spaced
            statements.read(tokens if has_keyword else [Token("name", keyword, 1, 1), *tokens])
    return statements.source()
