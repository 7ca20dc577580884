"""Claims' results as a compiler would report them: the place, the verdict, and then the grounds."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import click

from symcheck import limits
from symcheck.checking.results import FINDINGS, VERDICTS, Grounds, LinkResult, Repair, Result, Verdict
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.plurals import counted
from symcheck.report.console import echo, harmless
from symcheck.report.verdicts.corrections import correction
from symcheck.report.verdicts.unchecked import unchecked_lines
from symcheck.terms.claims import Place, Unchecked, Unreadable
from symcheck.terms.table_rows import table_notes
from symcheck.terms.text import to_text

_COLOURS = {"proved": "green", "undecided": "yellow", "refuted": "red", "error": "magenta"}
_EXCERPT = 100  # characters of a source line
_GOALS, _GOAL_LENGTH = 4, 400


class Quoter:
    """Finds source lines. `texts` holds the inputs that are not files."""

    def __init__(self, texts: Mapping[str, str] | None = None) -> None:
        self._lines = {name: text.split("\n") for name, text in (texts or {}).items()}

    def excerpt(self, place: Place) -> list[str]:
        if place.file not in self._lines:
            path = Path(place.file)
            try:
                self._lines[place.file] = read_text(path, limits.FILE_BYTES).split("\n") if os.path.isfile(path) else []
            except InputError:
                self._lines[place.file] = []
        line = "".join(self._lines[place.file][place.line - 1 : place.line]).removeprefix("\ufeff")
        if not line.strip():
            return []
        start = max(0, min(place.column - 1 - _EXCERPT // 2, len(line) - _EXCERPT))
        before, after = "..." if start else "", "..." if len(line) > start + _EXCERPT else ""
        shown = before + line[start : start + _EXCERPT] + after
        gap = place.column - 1 - start + len(before)
        return [f"{place.line:>4} | {shown}", f"{'':>{max(4, len(str(place.line)))}} | {' ' * gap}^"]


def print_report(
    results: Sequence[Result],
    texts: Mapping[str, str] | None = None,
    quiet: bool = False,
    unchecked: Sequence[Unchecked] = (),
) -> None:
    """`quiet` leaves out the results that are as expected."""
    echo("\n\n".join([*clock_warning(results), *entries(results, Quoter(texts), quiet), closing(results, unchecked)]))


def entries(results: Sequence[Result], quoter: Quoter, quiet: bool = False) -> Iterator[str]:
    """Of a refereed page, only the findings."""
    for result in results:
        if result.is_refereed:
            yield from (_finding(link, quoter) for link in result.links if link.verdict in FINDINGS)
        elif not (quiet and result.as_expected):
            yield entry(result, quoter)


def _finding(link: LinkResult, quoter: Quoter) -> str:
    place, word = link.link.place, click.style(link.verdict, fg=_COLOURS[link.verdict], bold=True)
    lines = ("  " + harmless(line) for line in (*quoter.excerpt(place), *link_details(link)))
    return "\n".join([f"{click.style(harmless(_at(place)), bold=True)}: {word}", *lines])


def clock_warning(results: Sequence[Result]) -> list[str]:
    """A report's first line, where its verdicts may depend on the machine."""
    if not (count := sum(link.stopped for result in results for link in result.links)):
        return []
    steps = counted(count, "undecided step")
    return [f"note: the clock stopped the search for {steps}; a faster machine or a longer --timeout may decide more"]


def closing(results: Sequence[Result], unchecked: Sequence[Unchecked]) -> str:
    return "\n".join([*unchecked_lines(unchecked), summary(results)])


def summary(results: Sequence[Result]) -> str:
    """A line for the claims, and one for the steps of refereed pages."""
    claims = [result for result in results if not result.is_refereed]
    steps = Counter(link.verdict for result in results if result.is_refereed for link in result.links)
    count = sum(steps[verdict] for verdict in FINDINGS)
    findings = counted(count, "finding") if count else "no findings"
    pages = f"{findings}; steps: {steps['proved']} proved, {steps['given']} given, {steps['unchecked']} unchecked"
    return "\n".join([*([_claims_summary(claims)] if claims else []), *([pages] if steps or not claims else [])])


def _claims_summary(results: Sequence[Result]) -> str:
    counts = Counter(result.verdict for result in results)
    expected = sum(result.verdict == "refuted" and result.as_expected for result in results)
    words = {verdict: f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]}
    if expected:
        words["refuted"] += " as expected" if expected == counts["refuted"] else f" ({expected} as expected)"
    if counts["error"] > 1:
        words["error"] += "s"
    return f"{counted(len(results), 'claim')}: {', '.join(words.values())}"


def entry(result: Result, quoter: Quoter | None = None) -> str:
    """With colours, which `click.echo` and `click.unstyle` take off where they are not wanted."""
    colour = "green" if result.as_expected else "red" if result.verdict == "proved" else _COLOURS[result.verdict]
    word = click.style(verdict_words(result), fg=colour, bold=True)
    head = f"{click.style(harmless(_at(result.place)), bold=True)}: {word}"
    if not re.fullmatch(r"line \d+", result.item.name):
        head += f": {harmless(result.item.name)}"
    return "\n".join([head, *("  " + harmless(line) for line in details(result, quoter))])


def verdict_words(result: Result) -> str:
    if result.expected == "refuted" and result.verdict in ("proved", "refuted"):
        return "refuted as expected" if result.as_expected else "proved, but expected to be refuted"
    return result.verdict


def details(result: Result, quoter: Quoter | None = None) -> Iterator[str]:
    item = result.item
    if isinstance(item, Unreadable):
        yield from item.message.split("\n")
        yield from quoter.excerpt(item.place) if quoter and item.quotable else ()
        yield from f"hint: {item.hint}".split("\n") if item.hint else ()
    elif len(result.links) == 1:
        yield from link_details(result.links[0])
    else:
        for count, link in enumerate(result.links, 1):
            yield step_words(count, link.verdict) + (f" at {_at(link.link.place)}" if link.verdict != "proved" else "")
            yield from ("  " + line for line in link_details(link))


def step_words(count: int, verdict: Verdict) -> str:
    return f"step {count}: {verdict}"


def link_details(link: LinkResult) -> Iterator[str]:
    if link.is_read:
        yield f"read as: {to_text(link.link.statement)}"
    if link.message:
        yield link.message
    yield from _inferred(link.grounds or Grounds())
    if link.conditions:
        yield f"side conditions: {'; '.join(map(to_text, link.conditions))}"
    if link.verdict == "proved" and link.certificate is None:
        yield "settled by exact or interval arithmetic"
    elif link.verdict == "proved":
        yield f"axioms: {', '.join(link.axioms) or 'none'}"
        if link.lemmas:
            yield f"lemmas: {', '.join(link.lemmas)}"
    if link.counterexample and (lines := link.counterexample.lines()):
        yield "counterexample:" if link.verdict == "refuted" else "for example:"
        yield from ("  " + row for line in lines for row in line.split("\n"))
    if link.tried:
        yield f"tried: {'; '.join(link.tried)}"
    for goal in map(to_text, link.goals[:_GOALS]):
        yield f"left to prove: {goal[:_GOAL_LENGTH]}{' ...' if len(goal) > _GOAL_LENGTH else ''}"
    yield from (f"note: {note}" for note in (*link.notes, *table_notes(link.link.statement)))
    yield from (f"repair, proved ({repair.change}): {repair_text(repair)}" for repair in link.repairs)
    if corrected := correction(link):
        yield f"in LaTeX: {corrected}"
    if link.grounds and link.grounds.hint:
        yield f"hint: {link.grounds.hint}"


def _inferred(grounds: Grounds) -> Iterator[str]:
    yield from (f"  {name} : {kind} ({origin})" for name, kind, origin in grounds.names)
    yield from (f"using the formula in line {place.line}" for place in grounds.rewritten_by)
    for assumption, source in zip(grounds.assumptions, grounds.sources, strict=True):
        yield f"given that {to_text(assumption)} ({source})"


def repair_text(repair: Repair) -> str:
    return f"assume {to_text(repair.assumption)}" if repair.assumption else to_text(repair.statement)


def _at(place: Place) -> str:
    return f"{place.file}:{place.line}:{place.column}"
