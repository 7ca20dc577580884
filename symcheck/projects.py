"""Where the files that a document names may lie. Reports quote what is read, and so may end up in a public log."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from symcheck.errors import InputError


class Project:
    """The git work tree of each path given, or else its folder and the current one; and the paths allowed."""

    def __init__(self, given: Iterable[Path], allowed: Iterable[Path] = ()) -> None:
        self._allowed = {_real(path) for path in allowed}
        self._roots: set[Path] = set()
        for folder in {path if os.path.isdir(path) else path.parent for path in given}:
            tree = work_tree(folder)
            self._roots |= {tree} if tree else {_real(folder), _real(Path())}

    def holds(self, path: Path) -> bool:
        """Git's own folder is no part of a work tree, and in CI it holds a token."""
        real = _real(path)
        return any(map(real.is_relative_to, self._allowed)) or any(
            real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)
            for root in self._roots
        )

    @contextmanager
    def reading(self) -> Iterator[list[str]]:
        """In this block `admit` keeps to the project. Gives the list of the files that it was asked for."""
        reading = _Reading(self)
        mark = _reading.set(reading)
        try:
            yield reading.named
        finally:
            _reading.reset(mark)


@dataclass
class _Reading:
    project: Project
    named: list[str] = field(default_factory=list)
    consulted: list[str] = field(default_factory=list)


_reading: ContextVar[_Reading | None] = ContextVar("reading", default=None)


@contextmanager
def consulting() -> Iterator[None]:
    """The files named in this block are no part of the document, as a book's main file is none of a chapter."""
    reading = _reading.get()
    count = len(reading.named) if reading else 0
    yield
    if reading:
        reading.consulted += reading.named[count:]


def consulted_files() -> tuple[str, ...]:
    reading = _reading.get()
    return tuple(dict.fromkeys(reading.consulted)) if reading else ()


def folders_above(file: Path) -> Iterator[Path]:
    """Its own folder first, and on as far as the project goes."""
    project = _current(file.parent).project
    yield from takewhile(project.holds, Path(os.path.abspath(file)).parents)


def _current(folder: Path) -> _Reading:
    return _reading.get() or _Reading(Project([folder]))


def admit(folder: Path, name: str) -> Path:
    """The file that a document in `folder` names. Every such file must pass through here before it is opened."""
    if "\0" in name:
        raise InputError("a file's name cannot hold a null character")
    reading, path = _current(folder), folder / name
    reading.named.append(str(path))
    if not reading.project.holds(path):
        raise InputError(
            f"`{name}` leads outside the project, so it is not read; to allow it, give its folder to --allow "
            "(allow= in Python, --symcheck-allow in pytest)"
        )
    return path


def work_tree(folder: Path) -> Path | None:
    real = _real(folder)
    return next((parent for parent in (real, *real.parents) if os.path.exists(parent / ".git")), None)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # unlike `resolve`, it raises nothing at a loop of links
