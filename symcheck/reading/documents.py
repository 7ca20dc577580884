"""A document's comments and displays, in their order, become a source."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symcheck import limits
from symcheck.documents.macros import Macros
from symcheck.documents.markdown_files import notebook_cells, walk_markdown
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tex_files import TexWalker
from symcheck.files import read_text
from symcheck.reading.latex.displays import DisplayReader, Role
from symcheck.reading.statements import Statements
from symcheck.reading.tokens import Fault, Token, tokenize
from symcheck.terms.claims import Place, Source, Unchecked

_NORMS = {"frobenius": "F", "spectral": "2"}


def read_document(path: Path) -> Source:
    document, suffix = Document(path), path.suffix.lower()
    text = read_text(path, limits.NOTEBOOK_BYTES if suffix == ".ipynb" else limits.FILE_BYTES)
    if suffix == ".tex":
        document.walker.walk_file(path, text)
    else:
        for cell, locate in notebook_cells(text, str(path)) if suffix == ".ipynb" else [(text, locator(text))]:
            walk_markdown(cell, locate, document.walker)
    return document.source("% symcheck: {}" if suffix == ".tex" else "<!-- symcheck: {} -->")


class Document:
    """Listens to a walk through the text."""

    def __init__(self, path: Path) -> None:
        self.statements = Statements(str(path), path.parent)
        self.macros = Macros()
        self.walker = TexWalker(self, self.macros, path)
        self.role = Role()
        self.begun = False
        self.unchecked: list[tuple[str, Token]] = []  # the displays before the first comment

    def source(self, comment: str) -> Source:
        self.drop_role()
        if not self.begun and self.unchecked:
            (self.statements.file, at), count = self.unchecked[0], len(self.unchecked)
            message = f"nothing was checked: this file has {count} display{'s' * (count > 1)}, but no declarations"
            hint = f"to begin, write `{comment.format('let A : matrix n x n')}`; each display after it is then a claim"
            self.statements.refuse("declarations", Fault(message, at, hint))
        reason = "no `symcheck:` comment stands above"
        unchecked = (Unchecked(Place(file, at.line, at.column), reason) for file, at in self.unchecked)
        return replace(self.statements.source(), unchecked=tuple(unchecked))

    def enter(self, file: str) -> str:
        """Later places are in this file. Returns the one that they were in."""
        earlier, self.statements.file = self.statements.file, file
        return earlier

    def fault(self, fault: Fault, always: bool = False) -> None:
        if self.begun or always:
            self.statements.refuse(f"line {fault.at.line}", fault)

    def display(self, opening: Token, tokens: Sequence[Token], fault: Fault | None = None) -> None:
        if not tokens and not fault:  # it held only definitions of macros
            return
        role, self.role = self.role, Role()
        if not self.begun:
            self.unchecked.append((self.statements.file, opening))
        elif fault:
            with self.statements.guarded(role.name, opening, assumes=role.kind in ("assume", "define")):
                raise fault
        elif role.kind != "skip":
            DisplayReader(self.statements, role, opening).read(tokens, self.macros)

    def comment(self, text: str, line: int, column: int) -> None:
        """What follows `symcheck:`."""
        self.begun = True
        if text.lstrip().startswith("\\"):
            self.walker.walk(Stream(text, lambda offset: (line, column + offset)), supplied=True)
            return
        tokens = tokenize(text, line, column)
        at, words = tokens[0], text.lower().strip(" .\t").split()
        if at.text.lower() == "skip" or words in (["assume"], ["define"]):
            self.drop_role()
            self.role = Role(at, at.text.lower())
        elif match := re.fullmatch(r"\s*next\s+(claim|refute)\b(.*)", text):
            self.drop_role()
            self.role = Role(at, match[1], match[2].strip())
        elif re.match(r"\s*step\s+[1-9][0-9]{0,5}\s+by\b", text):
            self.role.citations[int(tokens[1].text)] = tokens[3:]
        elif words == ["restart"]:
            self.statements.restart(self.walker.folder)
        elif at.text == "folder" and len(tokens) == 3 and tokens[1].kind == "string":
            self.statements.scope.folder = self.statements.shared_scope.folder = self.walker.folder / tokens[1].text
        elif len(words) == 2 and words[0] == "norm" and words[1] in _NORMS:
            self.statements.scope.matrix_norm = _NORMS[words[1]]
        else:
            self.statements.read([at.respelt("name", "let"), *tokens[1:]] if at.text == "define" else tokens)

    def drop_role(self) -> None:
        if at := self.role.at:
            with self.statements.guarded("", at, assumes=self.role.kind == "assume"):
                raise Fault(f"no display follows this `{at.text}`", at)
        self.role = Role()
