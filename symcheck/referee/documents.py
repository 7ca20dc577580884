"""The way into this package: sources of claims are checked, and pages are refereed."""

from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path

from symcheck.checking import runner
from symcheck.checking.cache import remembered
from symcheck.checking.results import Result
from symcheck.checking.runner import Progress
from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Display, Inline, Part, Problem, Unread
from symcheck.projects import Project
from symcheck.referee.corrections import BadCorrection
from symcheck.terms.claims import Place, Source, Unchecked


def check_all(
    sources: Sequence[Source], project: Project | None, seconds: float, repairs: bool, progress: Progress | None = None
) -> tuple[list[Result], list[Source]]:
    """The results, and the sources with what was left unread in each page."""
    results = runner.check_sources([source for source in sources if not source.is_page], seconds, repairs, progress)
    pages = {source.file: _parts(Path(source.file), project) for source in sources if source.is_page}
    total, done = sum(isinstance(part, Display | Inline) for parts in pages.values() for part in parts), 0

    def advance() -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, total)

    for parts in pages.values():
        beside = {"parts": parts, "advance": advance}
        results += remembered(_refereed, list(map(_as_data, parts)), seconds, repairs, beside=beside)
    return results, [replace(s, unchecked=_unread(pages[s.file])) if s.is_page else s for s in sources]


def _as_data(part: Part) -> object:
    """All that it says, for the cache. Its functions cannot be pickled, and only serve to make its tokens."""
    values = [value for field in fields(part) if not callable(value := getattr(part, field.name))]
    return type(part), values, part.tokens if isinstance(part, Display | Inline) else None


def _refereed(
    key: object, seconds: float, repairs: bool, parts: Sequence[Part], advance: Callable[[], None]
) -> list[Result]:
    from symcheck.referee.refereeing import Referee  # it loads NumPy and the prover

    try:
        return Referee(parts, seconds, repairs).results(advance)
    except BadCorrection as error:
        return [Result(error.item)]


def _parts(path: Path, project: Project | None) -> list[Part]:
    parts: list[Part] = []
    with (project or Project([path])).reading():
        walk_document(path, parts.append)
    return parts


def _unread(parts: Sequence[Part]) -> tuple[Unchecked, ...]:
    reasons: list[tuple[Part, str]] = [(part, part.reason) for part in parts if isinstance(part, Unread)]
    reasons += [(part, part.fault.message) for part in parts if isinstance(part, Problem)]
    return tuple(Unchecked(Place(part.file, part.at.line, part.at.column), reason) for part, reason in reasons)
