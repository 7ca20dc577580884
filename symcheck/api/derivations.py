"""`symcheck.derive`: claims checked, then typeset."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from symcheck.api.exhibits import exhibit
from symcheck.checking.explanations import steps_for
from symcheck.checking.paths import read_paths
from symcheck.checking.results import Result
from symcheck.checking.runner import DEFAULT_SECONDS, Progress, check_sources
from symcheck.errors import InputError
from symcheck.files import write_atomically
from symcheck.report.composing import compose
from symcheck.report.document import Document
from symcheck.report.markdown_writer import as_markdown
from symcheck.report.pdf_writer import as_pdf, find_pdflatex
from symcheck.report.tex_writer import as_tex
from symcheck.terms.claims import Source

SUFFIXES = (".tex", ".pdf", ".html", ".md")
PathLike = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Derivations:
    """Checked claims, ready to be written in any format."""

    sources: Sequence[Source]
    results: Sequence[Result]
    steps: dict[int, Result]
    title: str

    def save(self, path: PathLike, fragment: bool = False) -> list[Path]:
        """Write the document, and for .tex and .md its figures beside it. Returns the files written."""
        path = Path(path)
        suffix = check_output(path, fragment, self.sources)
        document = self._document(path.parent)
        if suffix == ".html":
            files: dict[Path, str | bytes] = {path: self.to_html(fragment)}
        else:
            # LaTeX and Markdown both stumble over spaces and signs in a file's name.
            stem, kind = re.sub(r"[^A-Za-z0-9-]", "-", path.stem), "svg" if suffix == ".md" else "pdf"
            names = {figure: f"{stem}-figure-{count}.{kind}" for count, figure in enumerate(document.figures, 1)}
            images = {name: figure.saved(kind) for figure, name in names.items()}
            text = (as_markdown if suffix == ".md" else as_tex)(document, names, fragment)
            if suffix == ".pdf":
                files = {path: as_pdf(text, images)}
            else:
                files = {**{path.with_name(name): image for name, image in images.items()}, path: text}
        for file, content in files.items():
            write_atomically(file, content)
        return list(files)

    def to_html(self, fragment: bool = False) -> str:
        from symcheck.report.html_writer import as_html

        return as_html(self._document(Path()), fragment)

    def _repr_html_(self) -> str:
        return self.to_html(fragment=True)

    def __repr__(self) -> str:
        proved = sum(result.verdict == "proved" for result in self.results)
        return f"<{self.title}: {proved} of {len(self.results)} claims proved>"

    def _document(self, folder: Path) -> Document:
        return compose(self.sources, self.results, self.steps, self.title, folder, exhibit)


def derive(
    paths: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    title: str | None = None,
    fragment: bool = False,
    timeout: float = DEFAULT_SECONDS,
) -> Derivations:
    """Check the claims in these files and folders, and write them to `output`: .tex, .pdf, .html or .md."""
    named = [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))
    sources = sources_for(named, [Path(output)] if output else [], fragment)
    derivations = checked(sources, title or default_title(named), timeout)
    if output:
        derivations.save(output, fragment)
    return derivations


def sources_for(paths: Sequence[Path], outputs: Sequence[Path], fragment: bool) -> list[Source]:
    """Refuses at once whatever would fail only after the checking."""
    for path in paths:
        if not os.path.exists(path):
            raise InputError("there is no such file or folder", str(path))
    # An earlier run may have left its output in a folder that is read now.
    left_over = {output.resolve() for output in outputs} - {path.resolve() for path in paths}
    sources = [s for s in read_paths(paths) if not (Path(s.file).resolve() in left_over and _is_derived(Path(s.file)))]
    for output in outputs:
        check_output(output, fragment, sources)
    return sources


def _is_derived(path: Path) -> bool:
    return b"symcheck: next " in path.read_bytes()


def checked(sources: Sequence[Source], title: str, timeout: float, progress: Progress | None = None) -> Derivations:
    results = check_sources(sources, timeout, progress=progress)
    title = title.encode(errors="surrogateescape").decode(errors="replace")  # as an ASCII locale leaves it undecoded
    return Derivations(sources, results, steps_for(sources, results, timeout, progress), title)


def default_title(paths: Sequence[Path]) -> str:
    name = re.sub(r"^\d+[-_ ]", "", paths[0].resolve().stem).replace("_", " ") if len(paths) == 1 else ""
    return name[:1].upper() + name[1:] or "Derivations"


def check_output(path: Path, fragment: bool, sources: Sequence[Source]) -> str:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError("a document's name must end in .tex, .pdf, .html or .md", str(path))
    if not os.path.isdir(path.parent):
        raise InputError("cannot write the file: there is no such folder", str(path))
    read = {item.place.file for source in sources for section in source.sections for item in section.items}
    if os.path.exists(path) and any(os.path.exists(file) and path.samefile(file) for file in read):
        raise InputError("the document would overwrite one of its sources", str(path))
    if suffix == ".pdf":
        if fragment:
            raise InputError("a PDF cannot be a fragment; write a .tex file", str(path))
        find_pdflatex()
    return suffix
