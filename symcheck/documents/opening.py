"""The way into this package: a file of any kind, as its parts."""

from collections.abc import Callable
from pathlib import Path

from symcheck import limits
from symcheck.documents.books import take_book_macros
from symcheck.documents.parts import Part
from symcheck.documents.rst_files import walk_rst
from symcheck.documents.sites import take_site_settings
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tex_files import walk_tex
from symcheck.documents.walks import Walk
from symcheck.files import read_text


def comment_form(path: Path) -> str:
    """How a symcheck comment is written in this file, with `{}` for its text."""
    return {".tex": "% symcheck: {}", ".rst": ".. symcheck: {}"}.get(path.suffix.lower(), "<!-- symcheck: {} -->")


def walk_document(path: Path, emit: Callable[[Part], None]) -> None:
    """Calls `emit` with each part of the document and of the files that it includes. A list's `append` will do."""
    walk, suffix = Walk(path, emit), path.suffix.lower()
    text = read_text(path, limits.NOTEBOOK_BYTES if suffix == ".ipynb" else limits.FILE_BYTES)
    if suffix == ".tex":
        walk.size = len(text)
        take_book_macros(walk, text)
        walk_tex(walk, Stream(text, locator(text)))
        return
    take_site_settings(walk)
    if suffix == ".rst":
        walk_rst(walk, text, locator(text))
        return
    # The others need not wait for markdown-it-py to load.
    from symcheck.documents.markdown_files import walk_markdown
    from symcheck.documents.notebooks import notebook_cells

    cells = notebook_cells(text, str(path)) if suffix == ".ipynb" else [("markdown", text, locator(text))]
    for kind, cell, locate in cells:
        if kind == "markdown":
            walk_markdown(walk, cell, locate)
        else:
            walk.pass_over(cell, 0, len(cell), locate, "in a cell that is not Markdown")
