"""What the walkers of LaTeX and Markdown share while they go through a document and the files that it includes."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from symcheck import limits
from symcheck.documents.macros import Macros
from symcheck.documents.parts import Part, Problem, Unread
from symcheck.documents.spotting import displays_in
from symcheck.documents.stream import Locate
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import INPUTS
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import admit, folders_above


class Walk:
    def __init__(self, main: Path, emit: Callable[[Part], None]) -> None:
        self.emit = emit
        self.macros = Macros()
        self.open_files = [main]
        self.file = str(main)
        self.home = main.parent  # the folder of the whole book or site
        self.default_role = ""  # what text between backquotes is, in reStructuredText
        self.packages: set[Path] = set()
        self.in_body = self.in_preamble = False
        self.size = self.files_read = 0

    def problem(self, fault: Fault, loses_text: bool = False) -> None:
        self.emit(Problem(self.file, fault.at, fault, loses_text))

    def pass_over(self, text: str, start: int, end: int, locate: Locate, where: str) -> None:
        """Text that is left out goes through here, so that no mistake about its extent can lose a display unseen."""
        for offset in displays_in(text, start, end):
            self.emit(Unread(self.file, mark(locate, offset), where))

    def find(self, names: list[str], at: Token, beside_first: bool = False) -> Path | None:
        """A file beside the main one, or beside the one that is being read.

        Notes often share a preamble that lies in a folder above them, from which TeX is run.
        """
        folders = dict.fromkeys((self.home, self.open_files[0].parent, self.open_files[-1].parent))
        if self.in_preamble and at.text in INPUTS:
            folders |= dict.fromkeys(folders_above(self.open_files[0]))
        refusals = []
        for name in names:
            for folder in reversed(folders) if beside_first else folders:
                try:
                    if os.path.isfile(path := admit(folder, name)):
                        return path
                except InputError as error:
                    refusals.append(Fault(error.message, at))
        if refusals:
            raise refusals[-1]
        return None

    @contextmanager
    def inside(self, path: Path, at: Token) -> Iterator[str]:
        """Gives the text of an included file. Parts are in that file until the block ends."""
        if any(map(path.samefile, self.open_files)):
            raise Fault(f"`{path.name}` includes itself, directly or through other files", at)
        if self.files_read >= limits.INCLUDED_FILES or len(self.open_files) >= limits.NESTING:
            limit = f"{limits.INCLUDED_FILES:,} included files, or of {limits.NESTING} inside each other"
            raise Fault(f"this passes the limit of {limit}", at)
        try:
            text = read_text(path, limits.FILE_BYTES)
        except InputError as error:
            raise Fault(str(error), at) from None
        if self.size + len(text) > limits.FILE_BYTES:
            raise Fault(f"with `{path.name}` the document passes the limit of {limits.FILE_BYTES:,} bytes", at)
        self.size, self.files_read = self.size + len(text), self.files_read + 1
        self.open_files.append(path)
        outer, self.file = self.file, str(path)
        try:
            yield text
        finally:
            self.open_files.pop()
            self.file = outer

    def include(self, name: str, at: Token, read: Callable[[str], None], beside_first: bool = True) -> None:
        """Gives `read` the text of an included page."""
        try:
            if not (path := self.find([name], at, beside_first)):
                raise missing_file(name, at)
            with self.inside(path, at) as text:
                read(text)
        except Fault as fault:
            self.problem(fault, loses_text=True)


def mark(locate: Locate, offset: int) -> Token:
    """A token that stands only for a place."""
    return Token("sign", "$$", *locate(offset))


def missing_file(name: str, at: Token) -> Fault:
    return Fault(f"cannot find the file `{name}`, so what it holds was not checked", at)
