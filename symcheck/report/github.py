"""Claims' results as annotations for GitHub Actions: one for each step that is not as expected."""

from collections.abc import Iterable, Iterator, Sequence

from symcheck.checking.results import Result
from symcheck.report.terminal import details, link_details, summary, verdict_words
from symcheck.terms.claims import Place

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def as_annotations(results: Sequence[Result]) -> str:
    lines = [line for result in results if not result.as_expected for line in _annotations(result)]
    return "\n".join([*lines, summary(results)])


def _annotations(result: Result) -> Iterator[str]:
    name = result.item.name
    if len(result.links) < 2 or result.verdict == "proved":
        yield _annotation(result.place, verdict_words(result), name, details(result))
        return
    for count, link in enumerate(result.links, 1):
        if link.verdict not in ("proved", result.expected):
            yield _annotation(link.link.place, link.verdict, f"{name}, step {count}", link_details(link))


def _annotation(place: Place, verdict: str, name: str, lines: Iterable[str]) -> str:
    properties = {"file": place.file, "line": place.line, "col": place.column, "title": f"{verdict}: {name}"}
    listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    message = "\n".join([f"{verdict}: {name}", *lines]).translate(_IN_MESSAGE)
    return f"::{'warning' if verdict == 'undecided' else 'error'} {listed}::{message}"
