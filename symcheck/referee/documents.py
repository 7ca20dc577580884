"""The way into this package: sources of claims are checked, and pages are refereed."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import fields
from pathlib import Path

from symcheck.checking import runner
from symcheck.checking.cache import active, caching, recalled, remembered
from symcheck.checking.results import Result
from symcheck.checking.runner import Progress
from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Display, Inline, Part, Problem, Unread
from symcheck.projects import Project
from symcheck.referee.corrections import BadCorrection
from symcheck.terms.claims import Place, Source, Unchecked
from symcheck.workers import core_count, map_jobs

_WORTH_WORKERS = 300  # formulas, besides those of the longest page


def check_all(
    sources: Sequence[Source], project: Project | None, seconds: float, repairs: bool, progress: Progress | None = None
) -> tuple[list[Result], list[Source]]:
    """The results, and the sources with what was left unread in each page."""
    results = runner.check_sources([source for source in sources if not source.is_page], seconds, repairs, progress)
    pages = {source.file: _parts(Path(source.file), project) for source in sources if source.is_page}
    sizes = {file: sum(isinstance(part, Display | Inline) for part in parts) for file, parts in pages.items()}
    total, done = sum(sizes.values()), 0

    def advance(count: int = 1) -> None:
        nonlocal done
        done += count
        if progress:
            progress(done, total)

    found = {file: recalled(_refereed, *_key(parts, seconds, repairs)) for file, parts in pages.items()}
    waiting = sorted((file for file in pages if found[file] is None), key=lambda file: -sizes[file])
    advance(total - sum(sizes[file] for file in waiting))
    if core_count() > 1 and sum(sizes[file] for file in waiting[1:]) > _WORTH_WORKERS:
        jobs = [(Path(file), project, seconds, repairs, active.get() is not None) for file in waiting]
        with closing(map_jobs(_in_a_worker, jobs)) as outcomes:
            for position, outcome in outcomes:
                if isinstance(outcome, list):
                    found[waiting[position]] = outcome
                    advance(sizes[waiting[position]])
    for file, parts in pages.items():
        results += _of_page(parts, seconds, repairs, advance) if (known := found[file]) is None else known
    return results, [s._replace(unchecked=_unread(pages[s.file])) if s.is_page else s for s in sources]


def _key(parts: Sequence[Part], seconds: float, repairs: bool) -> tuple[object, float, bool]:
    return list(map(_as_data, parts)), seconds, repairs


def _of_page(parts: Sequence[Part], seconds: float, repairs: bool, advance: Callable[[], None]) -> list[Result]:
    return remembered(_refereed, *_key(parts, seconds, repairs), beside={"parts": parts, "advance": advance})


def _in_a_worker(
    path: Path, project: Project | None, seconds: float, repairs: bool, cache: bool
) -> list[Result] | None:
    """None after an internal error, which the parent is to meet again and report."""
    with caching(cache), warnings.catch_warnings(action="error", category=RuntimeWarning), suppress(RuntimeWarning):
        return _of_page(_parts(path, project), seconds, repairs, lambda: None)
    return None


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
