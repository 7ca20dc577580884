"""`symcheck.derive`: claims checked, then typeset."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click

from symcheck.api.exhibits import exhibit, is_exhibited
from symcheck.checking.explanations import handout_for
from symcheck.checking.paths import PathLike, Paths, as_paths, inputs_of, read_paths, unchecked_in
from symcheck.checking.results import Result
from symcheck.checking.runner import DEFAULT_SECONDS, check_sources
from symcheck.errors import InputError
from symcheck.explain.proofs import DETAILS, Detail, Handout
from symcheck.files import Output, is_sealed
from symcheck.report.document import Document
from symcheck.report.handouts.composing import compose
from symcheck.report.writers.markdown import as_markdown
from symcheck.report.writers.pdf import as_pdf, find_pdflatex
from symcheck.report.writers.tex import as_tex
from symcheck.terms.claims import Source, Unchecked

SUFFIXES = (".tex", ".pdf", ".html", ".md")


@dataclass(frozen=True, repr=False)
class Derivations:
    """Checked claims, ready to be written in any format."""

    sources: Sequence[Source]
    results: Sequence[Result]
    handout: Handout
    title: str

    @property
    def unchecked(self) -> tuple[Unchecked, ...]:
        return unchecked_in(self.sources)

    def save(self, path: PathLike, fragment: bool = False, *, force: bool = False) -> list[Path]:
        """Write the document, and for .tex and .md its figures beside it. Returns the files written."""
        path = Path(path)
        check_output(path, fragment, self.sources, force)
        suffix, document = path.suffix.lower(), self._document(path.parent)
        if suffix == ".html":
            files: dict[Path, str | bytes] = {path: self.to_html(fragment)}
        else:
            names = {figure: _figure_name(path, count) for count, figure in enumerate(document.figures, 1)}
            images = {name: figure.saved(name.rpartition(".")[2]) for figure, name in names.items()}
            text = (as_markdown if suffix == ".md" else as_tex)(document, names, fragment)
            if suffix == ".pdf":
                files = {path: as_pdf(text, images)}
            else:
                files = {**{path.with_name(name): image for name, image in images.items()}, path: text}
        for file, content in files.items():
            Output(file, inputs_of(self.sources), force).write(content)
        return list(files)

    def to_html(self, fragment: bool = False) -> str:
        from symcheck.report.writers.web import as_html

        return as_html(self._document(Path()), fragment)

    def to_text(self, width: int = 100) -> str:
        """For a terminal, with the formulas in Unicode."""
        from symcheck.report.writers.plain import as_text

        return click.unstyle(as_text(self._document(Path()), width, fragment=True))

    def _repr_html_(self) -> str:
        return self.to_html(fragment=True)

    def __repr__(self) -> str:
        proved = sum(result.verdict == "proved" for result in self.results)
        return f"<{self.title}: {proved} of {len(self.results)} claims proved>"

    def _document(self, folder: Path) -> Document:
        sources = [source for source in self.sources if source.sections]
        return compose(sources, self.results, self.handout, self.title, folder, partial(exhibit, inputs_of(sources)))


def derive(
    paths: Paths,
    output: PathLike | None = None,
    *,
    title: str | None = None,
    fragment: bool = False,
    timeout: float = DEFAULT_SECONDS,
    force: bool = False,
    allow: Paths = (),
    detail: Detail = "normal",
    known: str | Collection[str] = (),
) -> Derivations:
    """Check the claims in these files and folders, and write them to `output`: .tex, .pdf, .html or .md.

    `detail` is "brief", "normal" or "full". `known` names the lemmas that the reader knows, which need no proof.
    """
    named = as_paths(paths)
    sources = sources_for(named, [Path(output)] if output else [], fragment, force, as_paths(allow))
    derivations = explained(
        sources, check_sources(sources, timeout), title or default_title(named), timeout, detail, known
    )
    if output:
        derivations.save(output, fragment, force=force)
    return derivations


def sources_for(
    paths: Sequence[Path],
    outputs: Sequence[Path],
    fragment: bool = False,
    force: bool = False,
    allowed: Iterable[Path] = (),
) -> list[Source]:
    """Refuses at once whatever would fail only after the checking."""
    for path in paths:
        if not os.path.exists(path):
            raise InputError("there is no such file or folder", str(path))
    # An earlier run may have left its output in a folder that is read now.
    unnamed = set(map(os.path.realpath, outputs)) - set(map(os.path.realpath, paths))
    sources = read_paths(paths, allowed, ignored={file for file in unnamed if is_sealed(Path(file))})
    for output in outputs:
        check_output(output, fragment, sources, force)
    return sources


def explained(
    sources: Sequence[Source],
    results: Sequence[Result],
    title: str,
    timeout: float = DEFAULT_SECONDS,
    detail: Detail = "normal",
    known: str | Collection[str] = (),
) -> Derivations:
    """With a proof for a reader of each proved claim that came with none."""
    if detail not in DETAILS:
        raise InputError(f"the detail is one of {', '.join(DETAILS)}, not {detail!r}")
    handout = handout_for(results, timeout, detail, [known] if isinstance(known, str) else known)
    title = title.encode(errors="surrogateescape").decode(errors="replace")  # as an ASCII locale leaves it undecoded
    return Derivations(sources, results, handout, title)


def default_title(paths: Sequence[Path]) -> str:
    name = re.sub(r"^\d+[-_ ]", "", paths[0].resolve().stem).replace("_", " ") if len(paths) == 1 else ""
    return name[:1].upper() + name[1:] or "Derivations"


def check_output(path: Path, fragment: bool, sources: Sequence[Source], force: bool) -> None:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError("a document's name must end in .tex, .pdf, .html or .md", str(path))
    items = (item for source in sources for section in source.sections for item in section.items)
    figures = len([item for item in items if is_exhibited(item)]) if suffix in (".tex", ".md") else 0
    for file in (path, *(path.with_name(_figure_name(path, count + 1)) for count in range(figures))):
        Output(file, inputs_of(sources), force).check()
    if suffix == ".pdf":
        if fragment:
            raise InputError("a PDF cannot be a fragment; write a .tex file", str(path))
        find_pdflatex()


def _figure_name(document: Path, number: int) -> str:
    """LaTeX and Markdown both stumble over spaces and signs in a file's name."""
    stem = re.sub(r"[^A-Za-z0-9-]", "-", document.stem)
    return f"{stem}-figure-{number}.{'svg' if document.suffix.lower() == '.md' else 'pdf'}"
