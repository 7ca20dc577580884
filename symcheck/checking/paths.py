"""From the files, folders and strings that a user gives to sources."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from symcheck import limits
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.reading.claim_files import read_statement
from symcheck.reading.sources import SUFFIXES, read_source
from symcheck.terms.claims import Claim, Item, Place, Section, Source, Unreadable

_FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__")


def read_paths(paths: Iterable[Path], passed_over: Callable[[Path], None] = lambda path: None) -> list[Source]:
    """A file that cannot be read, or a path that holds no claim, gives a source with one `Unreadable`.

    In a folder, a document counts if it has a symcheck comment, and is not read alone if another includes it.
    """
    sources: dict[str, Source] = {}
    for path in paths:
        found = _read_folder(path, passed_over) if os.path.isdir(path) else [read_file(path)]
        if not any(isinstance(item, Claim | Unreadable) for source in found for item in _items(source)):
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


def asks_to_be_checked(source: Source) -> bool:
    """Whether a file that nobody named is a file of claims, or a document that has symcheck comments."""
    path, items = Path(source.file), _items(source)
    if path.suffix.lower() == ".claims" or not all(isinstance(item, Unreadable) for item in items):
        return True
    try:
        return not _lacks_declarations(source) and "symcheck:" in read_text(path, limits.NOTEBOOK_BYTES)
    except InputError:
        return True  # so that the fault is reported


def _lacks_declarations(source: Source) -> bool:
    return [isinstance(item, Unreadable) and item.name for item in _items(source)] == ["declarations"]


def _items(source: Source) -> list[Item]:
    return [item for section in source.sections for item in section.items]


def _read_folder(folder: Path, passed_over: Callable[[Path], None]) -> list[Source]:
    sources = {os.path.realpath(path): read_file(path) for path in _files(folder) if path.suffix.lower() in SUFFIXES}
    wanted = {file: _included(source) for file, source in sources.items() if asks_to_be_checked(source)}
    # Files that include each other are all kept, and the reader refuses them.
    parts = {part for file, included in wanted.items() for part in included if file not in wanted.get(part, ())}
    for file, source in sources.items():
        if file not in parts and _lacks_declarations(source):
            passed_over(Path(source.file))
    return [sources[file] for file in wanted if file not in parts]


def _included(source: Source) -> set[str]:
    files = {item.place.file for item in _items(source)} - {source.file}
    return set(map(os.path.realpath, files))


def _files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _FOREIGN_FOLDERS)
        yield from (Path(parent, name) for name in sorted(files) if not name.startswith("."))


def _refusal(path: Path, error: InputError, hint: str = "") -> Source:
    place = Place(error.file or str(path), error.line or 1, error.column or 1)
    return Source(str(path), (Section("", "", (Unreadable(path.name or str(path), error.message, place, hint),)),))
