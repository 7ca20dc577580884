"""From the files, folders and strings that a user gives to sources."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from symcheck import limits
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.reading.claim_files import read_statement
from symcheck.reading.sources import SUFFIXES, read_source
from symcheck.terms.claims import Claim, Place, Section, Source, Unreadable

_FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__")


def read_paths(paths: Iterable[Path], passed_over: Callable[[Path], None] = lambda path: None) -> list[Source]:
    """A file that cannot be read, or a path that holds no claim, gives a source with one `Unreadable`.

    In a folder, a document counts if it has a symcheck comment, and is not read alone if another includes it.
    """
    sources: dict[str, Source] = {}
    for path in paths:
        found = _read_folder(path, passed_over) if os.path.isdir(path) else [read_file(path)]
        items = (item for source in found for section in source.sections for item in section.items)
        if not any(isinstance(item, Claim | Unreadable) for item in items):
            hint = f"claims stand in {', '.join(SUFFIXES)} files" if os.path.isdir(path) else ""
            found = [_refusal(path, InputError("there is no claim here to check"), hint)]
        for source in found:
            sources.setdefault(os.path.realpath(source.file), source)
    return list(sources.values())


def read_file(path: Path) -> Source:
    try:
        return read_source(path)
    except InputError as error:
        return _refusal(path, error if os.path.exists(path) else InputError("there is no such file or folder"))


def read_strings(statement: str, lets: Sequence[str], assumptions: Sequence[str]) -> tuple[Source, dict[str, str]]:
    """One claim with its hypotheses, and the text of each of the files that its places name."""
    texts = {f"<let {count}>": text for count, text in enumerate(lets, 1)}
    texts |= {f"<assume {count}>": text for count, text in enumerate(assumptions, 1)}
    return read_statement(statement, lets, assumptions), texts | {"<claim>": statement}


def is_meant_for_checking(path: Path) -> bool:
    if path.suffix.lower() not in SUFFIXES:
        return False
    try:
        return path.suffix.lower() == ".claims" or "symcheck:" in read_text(path, limits.NOTEBOOK_BYTES)
    except InputError:
        return True  # so that the fault is reported


def _read_folder(folder: Path, passed_over: Callable[[Path], None]) -> list[Source]:
    sources, others = [], []
    for path in _files(folder):
        if is_meant_for_checking(path):
            sources.append(read_file(path))
        elif path.suffix.lower() in SUFFIXES:
            others.append(path)
    includes = {source.file: _included(source) for source in sources}
    included = set().union(*includes.values())
    for path in others:
        if os.path.realpath(path) not in included:
            passed_over(path)
    # Files that include each other are all kept, and the reader refuses them.
    return [source for source in sources if os.path.realpath(source.file) not in included or includes[source.file]]


def _included(source: Source) -> set[str]:
    files = {item.place.file for section in source.sections for item in section.items} - {source.file}
    return set(map(os.path.realpath, files))


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _FOREIGN_FOLDERS)
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def _refusal(path: Path, error: InputError, hint: str = "") -> Source:
    place = Place(error.file or str(path), error.line or 1, error.column or 1)
    return Source(str(path), (Section("", "", (Unreadable(path.name or str(path), error.message, place, hint),)),))
