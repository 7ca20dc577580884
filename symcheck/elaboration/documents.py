"""A document's comments and displays, in their order, become a source."""

from __future__ import annotations

import re
from pathlib import Path

from symcheck.documents.opening import comment_form, walk_document
from symcheck.documents.parts import Comment, Display, Inline, Part, Problem, Unread
from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.displays import DisplayReader, Role
from symcheck.elaboration.statements import Statements
from symcheck.plurals import counted
from symcheck.syntax.plain_tokens import tokenize
from symcheck.syntax.words import PLAIN_FUNCTIONS
from symcheck.terms.claims import Source, Unchecked

_LIKE_A_DISPLAY = re.compile(r"\A\s*\\displaystyle\b.*=|\\begin\{(aligned|split|gathered)", re.DOTALL)
_NORMS = {"frobenius": "F", "spectral": "2"}


def read_document(path: Path) -> Source:
    document = Document(path)
    walk_document(path, document.take)
    return document.source(comment_form(path))


class Document:
    def __init__(self, path: Path) -> None:
        self.folder = path.parent
        self.statements = Statements(str(path), self.folder)
        self.role = Role()
        self.begun = False
        self.early: list[Part] = []  # the displays before the first comment
        self.unchecked: list[Unchecked] = []

    def source(self, comment: str) -> Source:
        self.drop_role()
        if not self.begun and self.early:
            self.statements.file = self.early[0].file
            message = f"nothing was checked: this file has {counted(len(self.early), 'display')}, but no declarations"
            hint = f"to begin, write `{comment.format('let A : matrix n x n')}`; each display after it is then a claim"
            self.statements.refuse("declarations", Fault(message, self.early[0].at, hint))
        return self.statements.source()._replace(unchecked=tuple(self.unchecked), is_page=not self.begun)

    def take(self, part: Part) -> None:
        self.statements.file = part.file
        match part:
            case Comment() if part.is_correction and not self.begun:
                pass
            case Comment():
                self.comment(part.text, part.at.line, part.at.column)
            case Display():
                self.display(part)
            case Unread():
                self.unread(part)
            case Inline() if _LIKE_A_DISPLAY.search(part.text):
                self.leave(part.at, "written as an inline formula")
            case Problem() if self.begun or part.loses_text:
                self.statements.refuse(f"line {part.at.line}", part.fault)

    def leave(self, at: Token, reason: str) -> None:
        self.unchecked.append(Unchecked(self.statements.place(at), reason))

    def display(self, display: Display) -> None:
        role, self.role = self.role, Role()
        if not self.begun:
            self.early.append(display)
            self.leave(display.at, "no `symcheck:` comment stands above")
        elif display.fault:
            with self.statements.guarded(role.name, display.at, assumes=role.kind in ("assume", "define")):
                raise display.fault
        elif role.kind == "skip":
            self.leave(display.at, "marked `skip`")
        else:
            self.role.previous = DisplayReader(self.statements, role, display.at).read(display.tokens, display.macros)

    def unread(self, display: Unread) -> None:
        """A comment that was meant for this display must not turn the next one into a hypothesis, or skip it."""
        self.leave(display.at, display.reason)
        if display.typeset and self.role.kind == "skip":
            self.role = Role()
        elif display.typeset:
            self.drop_role()

    def comment(self, text: str, line: int, column: int) -> None:
        """What follows `symcheck:`."""
        self.begun, self.role.previous = True, None
        if text.lstrip().startswith("\\"):  # macros, which the walk has taken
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
            self.statements.restart(self.folder)
        elif at.text == "folder" and len(tokens) == 3 and tokens[1].kind == "string":
            self.statements.scope.folder = self.statements.shared_scope.folder = self.folder / tokens[1].text
        elif len(tokens) == 5 and (at.text, tokens[2].text) == ("write", "as"):
            self.write_as(tokens[1], tokens[3].text)
        elif len(words) == 2 and words[0] == "norm" and words[1] in _NORMS:
            self.statements.scope.matrix_norm = _NORMS[words[1]]
        else:
            self.statements.read([at.respelt("name", "let"), *tokens[1:]] if at.text == "define" else tokens)

    def write_as(self, function: Token, letter: str) -> None:
        scope = self.statements.scope
        with self.statements.guarded("", function):
            if function.text not in PLAIN_FUNCTIONS:
                raise Fault(f"there is no function `{function.text}`", function)
            name = PLAIN_FUNCTIONS[function.text]
            kin = [other for other in scope.letters.get(letter, ()) if other.rstrip("s") == name.rstrip("s")]
            scope.letters = {**scope.letters, letter: (*kin, name)}

    def drop_role(self) -> None:
        if at := self.role.at:
            with self.statements.guarded("", at, assumes=self.role.kind == "assume"):
                raise Fault(f"no display follows this `{at.text}`", at)
        self.role = Role()
