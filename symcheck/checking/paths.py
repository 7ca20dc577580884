"""From the files, folders and strings that a user gives to sources."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from symcheck import limits
from symcheck.elaboration.sources import SUFFIXES, read_source
from symcheck.elaboration.statements import read_statement
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import Project
from symcheck.terms.claims import Claim, Item, Place, Section, Source, Unchecked, Unreadable

_FOREIGN_FOLDERS = ("node_modules", "site-packages", "__pycache__")
_Pages = Literal["nowhere", "alone", "everywhere"]  # where documents that declare nothing are refereed
PathLike = str | os.PathLike[str]
Paths = PathLike | Iterable[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def read_paths(paths: Sequence[Path], allowed: Iterable[Path] = (), ignored: Container[str] = ()) -> list[Source]:
    """A file that cannot be read, or a path that holds no claim, gives a source with one `Unreadable`.

    In a folder, a document is not read alone if another includes it. One with displays and no symcheck comment gives
    a source with no sections. `ignored` holds the real paths of files to leave out of folders.
    """
    return _read(paths, allowed, ignored, "nowhere")


def read_with_pages(paths: Sequence[Path], allowed: Iterable[Path] = (), everywhere: bool = False) -> list[Source]:
    """As `read_paths`, but a document that declares nothing is kept for the referee, as a page with no sections.

    In a folder that holds claims or annotated documents it is only counted, unless pages are wanted `everywhere`.
    """
    return _read(paths, allowed, (), "everywhere" if everywhere else "alone")


def _read(paths: Sequence[Path], allowed: Iterable[Path], ignored: Container[str], pages: _Pages) -> list[Source]:
    project = Project(paths, allowed)
    sources: dict[str, Source] = {}
    for path in paths:
        if os.path.isdir(path):
            found = _read_folder(path, project, ignored, pages)
        else:
            found = [_as_page(read_file(path, project), is_refereed=pages != "nowhere")]
        has_claims = any(isinstance(item, Claim | Unreadable) for source in found for item in _items(source))
        if not has_claims and not any(source.is_page for source in found):
            hint = f"claims stand in {', '.join(SUFFIXES)} files" if os.path.isdir(path) else ""
            refusal = _refusal(path, InputError("there is no claim here to check"), hint)
            found = [refusal._replace(inputs=inputs_of(found), unchecked=unchecked_in(found))]
        for source in found:
            file = os.path.realpath(source.file)
            if file not in sources or not (sources[file].sections or sources[file].is_page):
                sources[file] = source
    return list(sources.values())


def _as_page(source: Source, is_refereed: bool) -> Source:
    return (
        source._replace(sections=(), unchecked=()) if source.is_page and is_refereed else source._replace(is_page=False)
    )


def read_file(path: Path, project: Project) -> Source:
    try:
        return read_source(path, project)
    except InputError as error:
        return _refusal(path, error if os.path.exists(path) else InputError("there is no such file or folder"))


def read_strings(
    statement: str, lets: Sequence[str], assumptions: Sequence[str], allowed: Iterable[Path] = ()
) -> tuple[Source, dict[str, str]]:
    """One claim with its hypotheses, and the text of each of the files that its places name."""
    texts = {f"<let {count}>": text for count, text in enumerate(lets, 1)}
    texts |= {f"<assume {count}>": text for count, text in enumerate(assumptions, 1)}
    with Project([Path()], allowed).reading() as named:
        source = read_statement(statement, lets, assumptions)
    return source._replace(inputs=tuple(named)), texts | {"<claim>": statement}


def inputs_of(sources: Iterable[Source]) -> tuple[str, ...]:
    return tuple(file for source in sources for file in source.inputs)


def unchecked_in(sources: Iterable[Source]) -> tuple[Unchecked, ...]:
    """A file that several documents include counts once."""
    return tuple(dict.fromkeys(display for source in sources for display in source.unchecked))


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
    return any(isinstance(item, Unreadable) and item.name == "declarations" for item in _items(source))


def _items(source: Source) -> list[Item]:
    return [item for section in source.sections for item in section.items]


def _read_folder(folder: Path, project: Project, ignored: Container[str], pages: _Pages) -> list[Source]:
    """To read a chapter alone is to read its book's preamble again, so that is done only if the book is not checked."""
    from symcheck.documents.books import is_main_file

    faults: list[OSError] = []
    files = {file: path for path in _files(folder, faults.append) if (file := os.path.realpath(path)) not in ignored}
    books = {
        file: read_file(path, project) for file, path in files.items() if project.holds(path) and is_main_file(path)
    }
    chapters = {part for book in books.values() for part in _included(book)}
    sources = books | {file: read_file(files[file], project) for file in files.keys() - books.keys() - chapters}
    covered = {part for included in _wanted(sources, pages).values() for part in included}
    sources |= {file: read_file(files[file], project) for file in files.keys() - sources.keys() - covered}
    sources = {file: sources[file] for file in files if file in sources}
    wanted = _wanted(sources, pages)
    # Files that include each other are all kept, and the reader refuses them.
    parts = {part for file, included in wanted.items() for part in included if file not in wanted.get(part, ())}
    found = [
        _as_page(source, _lacks_declarations(source)) if file in wanted else source._replace(sections=(), is_page=False)
        for file, source in sources.items()
        if file not in parts and (file in wanted or source.unchecked)
    ]
    return found + [_refusal(Path(f.filename), InputError(f"cannot read the folder: {f.strerror}")) for f in faults]


def _wanted(sources: dict[str, Source], pages: _Pages) -> dict[str, set[str]]:
    """The files of a folder that are to be checked or refereed, each with those that it includes."""
    wanted = {file: _included(source) for file, source in sources.items() if asks_to_be_checked(source)}
    if pages == "everywhere" or (pages == "alone" and not wanted):
        # One that is no page by now could not be read at all, which must be said.
        others = (file for file, source in sources.items() if _lacks_declarations(source) or not source.is_page)
        wanted |= {file: _included(sources[file]) for file in others}
    return wanted


def _included(source: Source) -> set[str]:
    return set(map(os.path.realpath, set(source.inputs) - set(source.consulted))) - {os.path.realpath(source.file)}


def _files(folder: Path, on_fault: Callable[[OSError], None]) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder, onerror=on_fault):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _FOREIGN_FOLDERS)
        paths = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and not _is_pipe(path))


def _is_pipe(path: Path) -> bool:
    return os.path.exists(path) and path.is_fifo()


def _refusal(path: Path, error: InputError, hint: str = "") -> Source:
    """A file that is refused as a whole may be anybody's, so none of it is quoted."""
    place = Place(error.file or str(path), error.line or 1, error.column or 1)
    item = Unreadable(path.name or str(path), error.message, place, hint, quotable=error.line is not None)
    return Source(str(path), (Section("", "", (item,)),), (str(path),))
