"""Claims' results as annotations for GitHub Actions: one for each step that is not as expected."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from symcheck.checking.results import Result
from symcheck.projects import work_tree
from symcheck.report.verdicts.terminal import clock_warning, details, link_details, summary, verdict_words
from symcheck.report.verdicts.unchecked import unchecked_groups
from symcheck.terms.claims import Place, Unchecked

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(results: Sequence[Result], unchecked: Sequence[Unchecked] = ()) -> str:
    lines = [line for result in results if not result.as_expected for line in _annotations(result)]
    notices = [_command("notice", place, "not checked", line) for place, line in unchecked_groups(unchecked)]
    return "\n".join([*clock_warning(results), *lines, *notices, summary(results)])


def _annotations(result: Result) -> Iterator[str]:
    name = result.item.name
    if not result.is_refereed and (len(result.links) < 2 or result.verdict == "proved"):
        yield _annotation(result.place, verdict_words(result), name, details(result))
        return
    for count, link in enumerate(result.links, 1):
        if link.verdict not in ("proved", "given", "unchecked", result.expected):
            yield _annotation(link.link.place, link.verdict, f"{name}, step {count}", link_details(link))


def _annotation(place: Place, verdict: str, name: str, lines: Iterable[str]) -> str:
    title = f"{verdict}: {name}"
    return _command("warning" if verdict == "undecided" else "error", place, title, "\n".join([title, *lines]))


def _command(level: str, place: Place, title: str, message: str) -> str:
    properties = {"file": _in_workspace(place.file), "line": place.line, "col": place.column, "title": title}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"


def _in_workspace(file: str) -> str:
    """GitHub finds a file only by its plain path from the top of the repository."""
    if not os.path.exists(file):  # such as <claim>
        return file
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or work_tree(Path()) or Path())
    path = Path(file).resolve()
    return (path.relative_to(workspace) if path.is_relative_to(workspace) else path).as_posix()
