"""Reading a file of claims, of whichever kind its suffix says."""

from pathlib import Path

from symcheck import limits
from symcheck.elaboration.statements import read_claims
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import Project, admit, consulted_files
from symcheck.terms.claims import Source

DOCUMENT_SUFFIXES = (".tex", ".md", ".markdown", ".qmd", ".rmd", ".rst", ".ipynb")
SUFFIXES = (".claims", *DOCUMENT_SUFFIXES)


def read_source(path: Path, project: Project | None = None) -> Source:
    """Faults inside the file become `Unreadable` items. A file that cannot be read at all raises `InputError`."""
    with (project or Project([path])).reading() as named:
        source = _read(admit(path.parent, path.name))
        return source._replace(inputs=tuple(dict.fromkeys(named)), consulted=consulted_files())


def _read(path: Path) -> Source:
    if path.suffix.lower() == ".claims":
        return read_claims(read_text(path, limits.FILE_BYTES), str(path), path.parent)
    if path.suffix.lower() in DOCUMENT_SUFFIXES:
        from symcheck.elaboration.documents import read_document

        return read_document(path)
    raise InputError(f"cannot tell what kind of file this is; the suffixes are {', '.join(SUFFIXES)}", str(path))
