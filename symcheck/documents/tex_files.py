"""Walking through LaTeX for its symcheck comments, displays, macros and included files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from symcheck import limits
from symcheck.documents.macros import DEFINERS, Macros
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import DISPLAYS
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import admit

_PROSE = re.compile(r"[^\\%${}]*")
_COMMENT = re.compile(r"%+\s*symcheck\s*:", re.IGNORECASE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_CONDITIONAL = re.compile(r"\\\\|\\%|%.*|\\(if(?!f\b|thenelse)[a-z@]*|else|fi)(?![a-zA-Z])")
_VERBATIM = frozenset(("verbatim", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "alltt"))
_INPUTS = {"\\input": ".tex", "\\include": ".tex", "\\subfile": ".tex", "\\import": ".tex", "\\subimport": ".tex"}
_PACKAGES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}
# Outside formulas, only macros that lead to one of these are expanded.
_MARKS = (
    *("\\[", "\\]", "$$", "\\input ", "\\include ", "\\newcommand ", "\\def \\csname "),
    *(f"\\{edge} {{{name}" for edge in ("begin", "end") for name in DISPLAYS),
)


class Listener(Protocol):
    def enter(self, file: str) -> str: ...
    def comment(self, text: str, line: int, column: int) -> None: ...
    def display(self, opening: Token, tokens: Sequence[Token], fault: Fault | None = None) -> None: ...
    def fault(self, fault: Fault, always: bool = False) -> None: ...


class TexWalker:
    def __init__(self, listener: Listener, macros: Macros, main: Path) -> None:
        self.listener, self.macros, self.folder = listener, macros, main.parent
        self.open_files: list[Path] = []
        self.packages: set[Path] = set()
        self.bytes_read = self.files_read = 0
        self.in_body = self.in_preamble = False

    def walk_file(self, path: Path, text: str, supplied: bool = False) -> None:
        self.open_files.append(path.resolve())
        self.bytes_read, self.files_read = self.bytes_read + len(text), self.files_read + 1
        outer, stream = self.listener.enter(str(path)), Stream(text, locator(text))
        stream.at_is_letter = path.suffix in _PACKAGES.values()
        self.walk(stream, supplied)
        self.listener.enter(outer)
        self.open_files.pop()

    def walk(self, stream: Stream, supplied: bool = False) -> None:
        """`supplied` says that the text comes from a symcheck comment."""
        inline_until = -1
        while True:
            if not stream.pending and (prose := _PROSE.match(stream.text, stream.offset, stream.end)):
                stream.offset, self.macros.expanded = prose.end(), 0
            token = stream.take()
            self.pass_comments(stream)
            if token.kind == "end":
                return
            try:
                if token.text != "$":
                    self.step(token, stream, supplied)
                elif stream.offset <= inline_until:
                    inline_until = -1
                elif _takes_second_dollar(stream):
                    self.display(token, "$", stream)
                else:
                    end = _PARAGRAPH_END.search(stream.text, stream.offset, stream.offset + 2000)
                    inline_until = end.start() if end else stream.offset + 2000
            except Fault as fault:
                stream.pending.clear()
                self.listener.fault(fault, always=token.text in _INPUTS)
            except InputError as error:
                self.listener.fault(Fault(error.message, token), always=True)

    def pass_comments(self, stream: Stream) -> None:
        comments, stream.comments = stream.comments, []
        for comment in comments:
            if match := _COMMENT.match(comment.text):
                self.listener.comment(comment.text[match.end() :], comment.line, comment.column + match.end())

    def step(self, token: Token, stream: Stream, supplied: bool) -> None:
        text = token.text
        if text in ("{", "\\begingroup") and self.in_body:
            self.macros.groups.append({})
        elif text in ("}", "\\endgroup"):
            self.macros.close_group()
        elif text in DEFINERS:
            self.macros.define(token, stream, supplied)
        elif text == "\\[":
            self.display(token, "\\]", stream)
        elif text in ("\\begin", "\\end") and stream.peek().text == "{":
            self.environment(token, stream.word(token), stream)
        elif text in _INPUTS or text in _PACKAGES:
            self.include(token, stream, supplied)
        elif text in ("\\makeatletter", "\\makeatother"):
            stream.at_is_letter = text == "\\makeatletter"
        elif text in ("\\verb", "\\lstinline", "\\url", "\\href", "\\iffalse", "\\endinput") and not stream.pending:
            _pass_unread(text, stream)
        elif (macro := self.macros.get(token)) and not stream.at_is_letter and self.macros.reaches(token, _MARKS):
            self.macros.expand(token, macro, stream)

    def environment(self, token: Token, name: str, stream: Stream) -> None:
        call, begins = token.respelt("command", f"{token.text}{{{name}}}"), token.text == "\\begin"
        if name == "document":
            self.in_body, self.in_preamble = True, False
            stream.offset = stream.offset if begins else stream.end
        elif begins and name.removesuffix("*") in DISPLAYS:
            self.display(token, f"\\end{{{name}}}", stream, _with_name(token, name))
        elif begins and name.removesuffix("*") in _VERBATIM and not stream.pending:
            end = stream.text.find(f"\\end{{{name}}}", stream.offset)
            stream.offset = stream.end if end < 0 else end + 1
        elif (macro := self.macros.get(call)) and self.macros.reaches(call, _MARKS):
            self.macros.expand(call, macro, stream)
        elif begins:
            self.macros.groups.append({})
        else:
            self.macros.close_group()

    def display(self, opening: Token, closing: str, stream: Stream, start: Sequence[Token] = ()) -> None:
        """Collect a display up to `closing`, which is empty if that is the end of the stream."""
        tokens, fault = list(start), None
        try:
            self.collect(tokens, opening, closing, stream)
        except Fault as error:
            fault = error
            stream.pending.clear()
        self.pass_comments(stream)
        self.listener.display(opening, tokens if len(tokens) != 2 * len(start) else [], fault)

    def collect(self, tokens: list[Token], opening: Token, closing: str, stream: Stream) -> None:
        while (token := stream.take()).kind != "end":
            text = token.text
            if len(tokens) > limits.FORMULA_TOKENS:
                raise Fault(f"this display passes the limit of {limits.FORMULA_TOKENS:,} tokens", opening)
            if text == closing and (text != "$" or _takes_second_dollar(stream)):
                return
            if text in DEFINERS:
                self.macros.define(token, stream)
            elif text == "\\[" or (text == "\\begin" and closing and _is_display_ahead(stream) and closing != "$"):
                stream.push([token])
                self.pass_comments(stream)
                self.listener.display(opening, tokens, Fault("this display is not closed", opening))
                tokens.clear()
                return
            elif text == "\\end" and stream.peek().text == "{":
                name = stream.word(token)
                call = token.respelt("command", f"\\end{{{name}}}")
                if (macro := self.macros.get(call)) and self.macros.reaches(call, _MARKS):
                    self.macros.expand(call, macro, stream)
                    continue
                tokens += _with_name(token, name)
                if call.text == closing:
                    return
            elif (macro := self.macros.get(token)) and self.macros.reaches(token, _MARKS):
                self.macros.expand(token, macro, stream)
            else:
                tokens.append(token)
        if closing:
            raise Fault("this display is not closed", opening)

    def include(self, token: Token, stream: Stream, supplied: bool) -> None:
        if token.text in _PACKAGES:
            self.in_preamble |= token.text == "\\documentclass" and not self.in_body
            stream.option()
            for name in stream.word(token).split(","):
                path = self.find(name.strip() + _PACKAGES[token.text])
                if path and path.resolve() not in self.packages:
                    self.packages.add(path.resolve())
                    self.read(path, token, supplied)
            return
        if not stream.pending and (bare := re.compile(r"[ \t]+([^\s{}\\%]+)").match(stream.text, stream.offset)):
            name, stream.offset = bare[1], bare.end()
        else:
            name = (stream.word(token) + "/" if "import" in token.text else "") + stream.word(token)
        if path := self.find(name + ".tex") or self.find(name):
            self.read(path, token, supplied)
        elif not self.in_preamble:  # there it is as a rule one of TeX's own files
            self.listener.fault(Fault(f"cannot find the file `{name}`, so what it holds was not checked", token))

    def find(self, name: str) -> Path | None:
        for folder in (self.folder, *(path.parent for path in self.open_files[-1:])):
            if os.path.isfile(path := admit(folder, name)):
                return path
        return None

    def read(self, path: Path, at: Token, supplied: bool) -> None:
        if path.resolve() in self.open_files:
            raise Fault(f"`{path.name}` includes itself, directly or through other files", at)
        if self.files_read >= limits.INCLUDED_FILES or len(self.open_files) >= limits.NESTING:
            limit = f"{limits.INCLUDED_FILES:,} included files, or of {limits.NESTING} inside each other"
            raise Fault(f"this passes the limit of {limit}", at)
        try:
            text = read_text(path, limits.FILE_BYTES)
        except InputError as error:
            raise Fault(str(error), at) from None
        if self.bytes_read + len(text) > limits.FILE_BYTES:
            raise Fault(f"with `{path.name}` the document passes the limit of {limits.FILE_BYTES:,} bytes", at)
        self.walk_file(path, text, supplied)


def _with_name(edge: Token, name: str) -> list[Token]:
    return [edge, *(Token("char", letter, edge.line, edge.column, False) for letter in f"{{{name}}}")]


def _takes_second_dollar(stream: Stream) -> bool:
    if stream.pending or stream.text.startswith("$", stream.offset):
        return stream.accept("$")
    return False


def _is_display_ahead(stream: Stream) -> bool:
    name = re.compile(r"\s*\{(\w+)").match(stream.text, stream.offset)
    return not stream.pending and name is not None and name[1] in DISPLAYS


def _pass_unread(command: str, stream: Stream) -> None:
    """Pass over text that TeX does not read as commands."""
    text = stream.text
    if command == "\\endinput":
        stream.offset = stream.end
    elif command == "\\iffalse":
        depth = 1
        for match in _CONDITIONAL.finditer(text, stream.offset):
            word = match[1] or ""
            depth += word.startswith("if") - (word == "fi" or (word == "else" and depth == 1))
            if depth == 0:
                stream.offset = match.end()
                return
        stream.offset = stream.end
    elif verbatim := re.compile(r"\{[^}\n]{0,2000}\}|\*?(\S).{0,2000}?\1").match(text, stream.offset):
        stream.offset = verbatim.end()
