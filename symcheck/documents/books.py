"""A chapter of a LaTeX book takes its macros from the book's main file."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from symcheck import limits
from symcheck.documents.macros import DEFINERS
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tex_files import walk_tex
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import HEADINGS, IMPORTS, INPUTS
from symcheck.documents.walks import Walk, mark
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import admit, consulting, folders_above

_ROOT = re.compile(r"^[ \t]*%+[ \t]*![ \t]*TEX[ \t]+root[ \t]*=(.+)", re.IGNORECASE | re.MULTILINE)
_CLASS = re.compile(r"\\document(?:class|style)\s*(?:\[([^][]*)\])?\s*\{([^{}]*)\}|\\begin\{document\}")
_INCLUSION = re.compile(r"(\\[a-zA-Z]+)\*?\s*(?:\{([^{}]*)\}(?:\s*\{([^{}]*)\})?|(?<=\\input )([^\s{}\\]+))")
_COMMENT = re.compile(r"(?<!\\)%.*")
_COMMAND = re.compile(r"\\[a-zA-Z]+")


class _Outline(NamedTuple):
    is_main: bool = False
    root: str = ""  # the main file, if this one names it
    includes: tuple[str, ...] = ()
    only_defines: bool = False  # it has definitions, and no heading


def take_book_macros(walk: Walk, text: str) -> None:
    """Gives the walk of a chapter the macros that hold where its book includes it. Nothing of the book is checked."""
    chapter, outline = walk.open_files[0], _outline(text)
    if outline.is_main:
        return
    with consulting():
        try:
            route = _named_route(chapter, outline.root)
        except InputError as error:
            walk.problem(Fault(f"the book's macros are not known: {error.message}", mark(locator(""), 0)))
            route = []
        if route := route or _found_route(chapter):
            book = _BookWalk(route, chapter)
            with suppress(_Reached, InputError):
                main = read_text(route[0], limits.FILE_BYTES)
                walk_tex(book, Stream(main, locator(main)))
            book.macros.groups.clear()
            walk.macros, walk.home = book.macros, book.home


def is_main_file(file: Path) -> bool:
    return file.suffix.lower() == ".tex" and _outline_of(file).is_main


class _Reached(Exception):
    """The book has come to the chapter."""


class _BookWalk(Walk):
    """Passes over the other chapters, so that the time for one does not grow with the book."""

    def __init__(self, route: list[Path], chapter: Path) -> None:
        super().__init__(route[0], lambda part: None)
        self.route, self.chapter = route, chapter

    @contextmanager
    def inside(self, path: Path, at: Token) -> Iterator[str]:
        if path.samefile(self.chapter):
            raise _Reached
        if self.in_body and not (any(map(path.samefile, self.route)) or _outline_of(path).only_defines):
            yield ""
        else:
            with super().inside(path, at) as text:
                yield text


def _named_route(chapter: Path, root: str) -> list[Path]:
    """A book need not include a chapter that names it, as when that is a draft."""
    if not root:
        return []
    main = _tex_file(chapter.parent, root)
    if main is None:
        raise InputError(f"cannot find the file `{root}`")
    if not _outline_of(main).is_main:  # the chapter names itself, or the part that it belongs to
        return []
    return _route(main, chapter) or [main]


def _found_route(chapter: Path) -> list[Path]:
    """From the nearest main file that includes the chapter."""
    for folder in folders_above(chapter):
        for file in sorted(folder.glob("*.tex")):
            with suppress(InputError):
                if _outline_of(admit(folder, file.name)).is_main and (route := _route(file, chapter)):
                    return route
    return []


def _route(main: Path, chapter: Path) -> list[Path]:
    """The files that lead from the main one to the chapter, each including the next. Empty if none do."""
    routes, seen = [[main]], {os.path.realpath(main)}
    for route in routes:  # which grow on the way
        for name in _outline_of(route[-1]).includes:
            with suppress(InputError):
                file = _tex_file(main.parent, name) or _tex_file(route[-1].parent, name)
                if file and file.samefile(chapter):
                    return route
                if file and (real := os.path.realpath(file)) not in seen and len(seen) < limits.INCLUDED_FILES:
                    seen.add(real)
                    routes.append([*route, file])
    return []


def _tex_file(folder: Path, name: str) -> Path | None:
    files = (admit(folder, spelling) for spelling in (name.removesuffix(".tex") + ".tex", name))
    return next(filter(os.path.isfile, files), None)


def _outline_of(file: Path) -> _Outline:
    if not os.path.isfile(file):
        return _Outline()
    status = file.stat()
    return _stored_outline(os.path.realpath(file), status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=10 * limits.INCLUDED_FILES)
def _stored_outline(file: str, *version: int) -> _Outline:
    """Each chapter of a folder asks for the same files."""
    try:
        return _outline(read_text(Path(file), limits.FILE_BYTES))
    except InputError:
        return _Outline()


def _outline(text: str) -> _Outline:
    root = named[1] if (named := _ROOT.search(text)) else ""
    text = _COMMENT.sub("", text)
    opening = _CLASS.search(text)
    if opening and opening[2] == "subfiles":
        root, opening = opening[1] or root, None
    includes = tuple(
        (f"{first or '.'}/{second}" if command in IMPORTS else first or bare).strip().replace('"', "")
        for command, first, second, bare in _INCLUSION.findall(text)
        if command in INPUTS
    )
    commands = set(_COMMAND.findall(text))
    only_defines = not commands.isdisjoint(DEFINERS) and commands.isdisjoint(HEADINGS)
    return _Outline(opening is not None, root.strip(' \t"'), includes, only_defines)
