"""Markdown's blocks, as markdown-it-py finds them, with the containers of MyST, Quarto and MkDocs opened."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from symcheck import limits
from symcheck.documents.vocabulary import CODE_DIRECTIVES

_DIRECTIVE = re.compile(r"\{\s*([^\s,}]+)")
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=\w+:)(?s:.*?)\n(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_INDENTED = re.compile(r"[ ]{4}|[ ]*\t")
# What is indented under these is their content: admonitions, tabs, definitions, footnotes and HTML.
_INDENTS_TEXT = re.compile(r"^[ \t]*(:|!!!|\?\?\?|=== |<|\[\^)", re.MULTILINE)
_DISPLAY = re.compile(r"\$\$|\\\[|\\begin\{")


class Block(NamedTuple):
    kind: Literal["text", "heading", "code", "math", "include", "begin", "end"]
    first: int  # lines, counted from 0; a fence's own are among them
    end: int
    words: str = ""  # a heading's title, or a directive's name; for "include", the fence's first line
    level: int = 0  # of a heading


@cache
def _parser() -> MarkdownIt:
    """Dialects differ on what indentation means, so that is judged below."""
    return MarkdownIt("commonmark").disable(["code", "reference", "inline", "text_join"])


def blocks(text: str) -> Iterator[Block]:
    """Every line lies in one of them."""
    done = front[0].count("\n") + 1 if (front := _FRONT_MATTER.match(text)) else 0
    lines = text.replace("\r", " ").split("\n")
    yield Block("text", 0, done)
    for block in _leaves("\n".join(lines[done:]) + "\n", done, 0):
        if block.first > done:
            yield Block("text", done, block.first)
        yield block
        done = block.end
    yield Block("text", done, len(lines))


def _leaves(text: str, top: int, depth: int) -> Iterator[Block]:
    lines, tokens = text.split("\n"), _parser().parse(text)
    indents_code = False
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        if not token.map or token.type not in ("paragraph_open", "heading_open", "html_block", "fence"):
            continue
        first, end = token.map
        own = "\n".join(lines[first:end])
        if not _INDENTED.match(own) or token.level:
            indents_code = not token.level and (token.type == "fence" or not _INDENTS_TEXT.search(own))
        elif token.type == "html_block" and "symcheck:" in own:
            indents_code = False
        elif indents_code and all(map(_INDENTED.match, lines[first:end])):
            yield Block("code", top + first, top + end)
            continue
        if token.type == "fence":
            yield from _fenced(token, top + first, top + end, depth)
        elif token.type == "heading_open" and following and not _is_formula(token, following.content):
            yield Block("heading", top + first, top + end, following.content, int(token.tag[1]))
        else:
            yield Block("text", top + first, top + end)


def _is_formula(heading: Token, title: str) -> bool:
    """A row of a display may be a lone `=` or `-`, which would underline a heading."""
    return not heading.markup.startswith("#") and _DISPLAY.search(title) is not None


def _fenced(fence: Token, first: int, end: int, depth: int) -> Iterator[Block]:
    info = fence.info.strip()
    name = directive[1] if (directive := _DIRECTIVE.match(info)) else ""
    if re.match(r"\{?\.?(math|katex)(?![\w-])", info):
        yield Block("math", first, end)
    elif name == "include" or (name and re.search(r"\bchild\s*=", info)):
        yield Block("include", first, end, info)
    elif not name or CODE_DIRECTIVES.match(name) or depth >= limits.NESTING:
        yield Block("code", first, end)
    else:
        yield Block("begin", first, first + 1, name)
        yield from _leaves(fence.content, first + 1, depth + 1)
        yield Block("end", first + 1 + fence.content.count("\n"), end, name)
