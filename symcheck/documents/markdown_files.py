"""Walking through Markdown, and notebooks' Markdown cells, for symcheck comments and displays."""

from __future__ import annotations

import json
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from symcheck.documents.macros import DEFINERS
from symcheck.documents.stream import Locate, Stream, locator
from symcheck.documents.tex_files import TexWalker
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import LAYOUTS
from symcheck.errors import InputError

_DEFINER = "|".join(re.escape(name) for name in sorted(DEFINERS))
_LANDMARK = re.compile(
    rf"""^[ \t>]*(?:[-*+][ ]|\d+\.[ ])?(?P<fence>```+|~~~+|:::+(?=[ ]*\{{math\}}))[ ]*(?P<info>[^`\n]*)$
    |(?<=\n\n)(?P<indented>[ ]{{4}}|\t)
    |(?P<comment><!--)
    |(?P<code>`+)
    |<(?P<tag>pre|code|script|style)\b
    |(?P<dollars>\$\$)
    |(?P<inline>\$(?=\S)(?:[^$\n]|\n(?!\s*\n)){{1,2000}}?(?<=[^\s\\])\$(?!\d))
    |(?P<bracket>\\\\?\[)
    |\\begin\{{(?P<environment>(?:{"|".join(sorted(LAYOUTS - {"subequations"}))})\*?)\}}
    |(?P<definer>{_DEFINER})(?![a-zA-Z])
    |\\[\\$`]""",
    re.VERBOSE | re.MULTILINE,
)
# MyST directives whose content is Markdown, not code.
_CONTAINER = re.compile(
    r"\{(admonition|attention|caution|danger|hint|important|note|seealso|tip|warning|dropdown|margin|sidebar|card"
    r"|tab-\w+|exercise|solution|prf:\w+|proof|theorem|toggle|div|=latex|=tex)\}"
)
_INDENTS_TEXT = re.compile(r"[ \t]*([-*+:][ \t]|\d+[.)][ \t]|!!!|\?\?\?|===|<(?!!--)|\[\^)|[ \t]")
_PREFIX = re.compile(r"\s*symcheck\s*:", re.IGNORECASE)
_RELATION = re.compile(r"[=<>≤≥≠≈]|\\(le|ge|ne|approx|succ|prec|equiv)")


def walk_markdown(text: str, locate: Locate, walker: TexWalker) -> None:
    _Walk(text, locate, walker).run()


class _Walk:
    def __init__(self, text: str, locate: Locate, walker: TexWalker) -> None:
        self.text, self.locate, self.walker = text, locate, walker
        self.sought: dict[str, re.Match[str] | None] = {}
        self.containers: list[str] = []

    def run(self) -> None:
        offset = 0
        while match := _LANDMARK.search(self.text, offset):
            offset = max(self.after(match), match.end())

    def seek(self, pattern: str, start: int) -> re.Match[str] | None:
        """Offsets only grow, so the last answer often stands, and no stretch of text is searched twice."""
        if pattern not in self.sought or ((known := self.sought[pattern]) and known.start() < start):
            self.sought[pattern] = re.compile(pattern, re.MULTILINE).search(self.text, start)
        return self.sought[pattern]

    def after(self, match: re.Match[str]) -> int:
        """Deal with what starts here, and return where it ends."""
        text, start = self.text, match.end()
        if match["fence"]:
            return self.fence(match)
        if match["indented"]:
            above = text[max(match.start() - 5000, 0) : match.start()].rstrip().rpartition("\n")[2]
            is_code = above.strip() and not _INDENTS_TEXT.match(above) and not above.startswith("<!--")
            end = (
                self.seek(r"\n(?![ ]{4}|\t|[ ]*\n)|\Z", start)
                if is_code and "symcheck:" not in text[start : start + 30]
                else None
            )
            return end.start() if end else start
        if match["comment"]:
            return self.comment(match)
        if match["code"]:
            end = self.seek(rf"(?<!`){match['code']}(?!`)|\n[ \t]*\n|\Z", start)
            return end.end() if end and end[0].startswith("`") else start
        if match["tag"]:
            return end.end() if (end := self.seek(f"</{match['tag']}>", start)) else start
        if match["inline"] or match["definer"]:
            return self.definitions(match)
        if match["environment"]:
            return self.display(match, match.start(), re.escape(f"\\end{{{match['environment']}}}"))
        if match["dollars"] or match["bracket"]:
            return self.display(match, start, r"\$\$" if match["dollars"] else re.escape(match[0][:-1] + "]"))
        return start

    def fence(self, match: re.Match[str]) -> int:
        fence, info = match["fence"], match["info"].strip()
        if self.containers and not info and fence.startswith(self.containers[-1]):
            self.containers.pop()
            return match.end()
        if _CONTAINER.match(info):
            self.containers.append(fence)
            return match.end()
        end = self.seek(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$", match.end())
        if re.match(r"\{?math\b(?!\w)", info):
            start = match.end() - len(info.partition("}")[2])
            options = re.compile(r"\s*(?:---\n(?s:.*?)\n---\n|(?::[\w-]+:.*\n\s*)*)").match(self.text, start)
            stop = end.start() if end else len(self.text)
            self.formula(match.start("fence"), min(options.end() if options else start, stop), stop)
        return end.end() if end else len(self.text)

    def comment(self, match: re.Match[str]) -> int:
        start = match.end()
        end = self.seek(r"-?-->", start)
        if _PREFIX.match(self.text, start):
            if end is None or "<!--" in self.text[start : end.start()]:
                self.walker.listener.fault(
                    Fault("this comment lacks its `-->`", self.token(match.start())), always=True
                )
                end = self.seek("$", start)
            for line in re.compile(".+").finditer(self.text, start, end.start() if end else start):
                offset = (
                    prefix.end() if (prefix := _PREFIX.match(self.text, line.start(), line.end())) else line.start()
                )
                self.walker.listener.comment(self.text[offset : line.end()], *self.locate(offset))
        return end.end() if end else start

    def definitions(self, match: re.Match[str]) -> int:
        """Macros may be defined in an inline formula, or bare as for Pandoc."""
        if match["inline"]:
            if re.search(_DEFINER, match[0]):
                self.walker.walk(Stream(self.text, self.locate, match.start() + 1, match.end() - 1))
            return match.end()
        stream = Stream(self.text, self.locate, match.start(), min(match.start() + 5000, len(self.text)))
        try:
            self.walker.macros.define(stream.take(), stream)
        except Fault:
            return match.end()
        return stream.offset - sum(len(token.text) for token in stream.pending)

    def token(self, offset: int) -> Token:
        return Token("sign", "$$", *self.locate(offset))

    def display(self, match: re.Match[str], start: int, closing: str) -> int:
        text = self.text
        end = self.seek(rf"{closing}|^[ \t>]*(?P<stop><!--\s*symcheck|```)", start)
        before = text[max(match.start() - 80, 0) : match.start()].rpartition("\n")[2]
        is_in_prose = bool(before.strip(" \t>*-+0123456789.")) and not before.rstrip().endswith("-->")
        if end is None or end["stop"]:
            if match["dollars"] or match["environment"] or not is_in_prose:
                at = self.token(match.start())
                self.walker.listener.display(at, [], Fault("this display is not closed", at))
            return match.end()
        content = text[start : end.start()]
        is_in_prose |= bool(re.match(r"[ \t]*[\w(,:]", text[end.end() : end.end() + 20]))
        is_link = bool(match["bracket"]) and not re.search(r"[\\=^<>\n]", content)
        if not is_link and (not is_in_prose or _RELATION.search(content) or re.search(_DEFINER, content)):
            self.formula(match.start(), start, end.end() if match["environment"] else end.start())
        return end.end()

    def formula(self, opening: int, start: int, end: int) -> None:
        content = self.text[start:end]
        if self.text[max(opening - 80, 0) : opening].rpartition("\n")[2].lstrip().startswith(">"):
            content = re.sub(r"(?m)(?<=\n)(?:[ \t]*>)+", lambda quote: " " * len(quote[0]), content)
        content = re.sub(r"<!--.*?-->|\(\\#eq:[\w-]+\)", lambda note: " " * len(note[0]), content)
        self.walker.macros.expanded = 0
        self.walker.display(self.token(opening), "", Stream(content, lambda offset: self.locate(start + offset)))


class _Placed(str):
    """A JSON string that knows where in the file it starts."""

    offset: int


def notebook_cells(text: str, file: str) -> Iterator[tuple[str, Locate]]:
    """Each Markdown cell, with the places of its characters in the notebook's file."""

    def placed(source: str, offset: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(source, offset, strict)  # type: ignore[attr-defined]
        string = _Placed(value)
        string.offset = offset
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = placed
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        cells = decoder.decode(text)["cells"]
        sources = [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
        sources = [[source] if isinstance(source, str) else list(source) for source in sources]
        texts = ["".join(strings) for strings in sources]
    except json.JSONDecodeError as error:
        raise InputError(f"this is not a notebook: {error.msg}", file, error.lineno, error.colno) from None
    except (KeyError, TypeError, ValueError, RecursionError):
        raise InputError("this is not a Jupyter notebook of format 4", file) from None
    in_file = locator(text)
    for cell, strings in zip(texts, sources, strict=True):
        yield cell, _cell_locator(strings, text, in_file)


def _cell_locator(strings: list[_Placed], text: str, in_file: Locate) -> Locate:
    """The characters of a cell lie in its strings, where some are written as escapes."""
    starts, offsets, count = [0], [strings[0].offset if strings else 0], 0
    for string in strings:
        starts.append(count)
        offsets.append(string.offset)
        for escape in re.compile(r'\\u[dD][89abAB]..\\u....|\\u....|\\.|"').finditer(text, string.offset):
            if escape[0] == '"':
                break
            starts.append(starts[-1] + escape.start() - offsets[-1] + 1)
            offsets.append(escape.end())
        count += len(string)

    def locate(offset: int) -> tuple[int, int]:
        run = bisect_right(starts, offset) - 1
        return in_file(offsets[run] + offset - starts[run])

    return locate
