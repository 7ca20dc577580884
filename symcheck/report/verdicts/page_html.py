"""The checked files as one HTML page: the findings, and then each file's text with its formulas marked by verdict."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from pathlib import Path

from symcheck.checking.paths import inputs_of, unchecked_in
from symcheck.checking.results import FINDINGS, Result
from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Comment, Display, Environment, Heading, Inline, Part, Prose
from symcheck.documents.stream import spelt
from symcheck.documents.tokens import Fault, Token
from symcheck.errors import InputError
from symcheck.files import Output
from symcheck.projects import Project, admit
from symcheck.report.notation.formulas import to_latex
from symcheck.report.verdicts.page_formulas import source_rows
from symcheck.report.verdicts.terminal import clock_warning, closing, details, link_details
from symcheck.report.writers.mathml import Unconvertible, to_mathml
from symcheck.report.writers.web import html_page
from symcheck.terms.claims import Place, Source, Unreadable
from symcheck.terms.term import Term

_WORST_FIRST = ("refuted", "error", "undecided", "proved", "given", "unchecked")
_STYLE = """
.symcheck { max-width: 52em; }
.symcheck .summary { white-space: pre-line; text-align: center; }
.symcheck h3 { font-size: 1.1em; margin: 1.4em 0 .4em; }
.symcheck pre, .symcheck code { font: .75rem/1.4 ui-monospace, monospace; white-space: pre-wrap; }
.symcheck pre { margin: .3em 0 .6em; }
.symcheck .marked { border-left: 4px solid var(--ink, #ccc); padding: .1em .6em; margin: .6em 0; }
.symcheck span.marked { display: inline-block; margin: 0; border-left: 0;
  border-bottom: 2px solid var(--ink); padding: 0 .1em; }
.symcheck .proved { --ink: #1a6b35; background: #eef8f0; }
.symcheck .refuted, .symcheck .error { --ink: #b3261e; background: #fcedeb; }
.symcheck .undecided { --ink: #7d5c00; }
.symcheck .given { --ink: #1d4f8c; background: #f3f7fc; }
.symcheck .unchecked { --ink: #69707a; }
.symcheck .verdicts { margin-left: auto; }
.symcheck .verdict { font: bold .7rem system-ui, sans-serif; color: var(--ink); background: none; }
.symcheck summary, .symcheck .place { font: .75rem/1.8 system-ui, sans-serif; color: #4c535c; }
.symcheck summary { cursor: pointer; }
.symcheck :target { outline: 2px solid var(--ink); }
"""
# What prose holds besides words, in LaTeX and in the other formats.
_TEX_MARKUP = re.compile(
    r"\[[htbpH!]*\]|"
    r"\\(?:label|index|includegraphics|[hv]space)\b[^{}]{0,80}\{[^{}]*\}|\\[a-zA-Z]+\*?|\\\\|[{}]"
)
_OTHER_MARKUP = re.compile(
    r"\A---\n\w+:(?s:.*?)\n---$|^[ \t]*(?:#+ |>|:::.*|:[\w-]+:\s.*)|\*\*|</?\w[^<>]*>"
    r"|\[(?=[^][]*\]\()|\]\([^()\s]*\)|\\(?:eq)?ref(?=\{)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class _Step:
    number: int
    place: Place
    verdict: str
    grounds: Sequence[str]
    is_finding: bool = False
    statement: Term | None = None


def page_writer(
    path: Path, sources: Sequence[Source], project: Project, force: bool
) -> Callable[[Sequence[Result]], None]:
    """Refuses a path at once, so that no work is done in vain."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError("this report is a web page, so its name must end in .html", str(path))
    output = Output(path, inputs_of(sources), force)
    output.check()
    return lambda results: output.write(page_html(results, sources, project))


def page_html(results: Sequence[Result], sources: Sequence[Source], project: Project) -> str:
    steps = list(_steps(results))
    page = _Page(steps)
    for source in sources:
        if source.sections or source.is_page:
            page.add_file(source.file, _parts(Path(source.file), project))
    page.add_unplaced(list(page.waiting))
    findings = [page.finding(step) for step in steps if step.is_finding]
    title = Path(sources[0].file).name if len(sources) == 1 else f"{len(sources)} files"
    summary = "\n".join([*clock_warning(results), closing(results, unchecked_in(sources))])
    body = ["<h2>Findings</h2>", *(findings or ["<p>There are none.</p>"]), *page.blocks]
    return html_page(f"symcheck: {title}", summary, "\n".join(body), _STYLE)


def _steps(results: Sequence[Result]) -> Iterator[_Step]:
    number = 0
    for result in results:
        if isinstance(result.item, Unreadable):
            number += 1
            yield _Step(number, result.place, result.verdict, list(details(result)), is_finding=True)
        for link in result.links:
            number += 1
            grounds = list(link_details(link))
            is_finding = link.verdict in FINDINGS and not result.as_expected
            if result.expected == "refuted":
                grounds.append("the claim is expected to be refuted")
                is_finding |= result.verdict == "proved"
            statement = link.link.statement if link.is_read else None
            yield _Step(number, link.link.place, link.verdict, grounds, is_finding, statement)


def _parts(path: Path, project: Project) -> list[Part]:
    """A file that cannot be read has none, and its result says why."""
    parts: list[Part] = []
    if path.suffix.lower() != ".claims":
        with suppress(InputError), project.reading():
            walk_document(admit(path.parent, path.name), parts.append)
    return parts


class _Page:
    def __init__(self, steps: Sequence[_Step]) -> None:
        self.waiting: defaultdict[str, list[_Step]] = defaultdict(list)  # by file, those that are not shown yet
        for step in steps:
            self.waiting[step.place.file].append(step)
        self.blocks: list[str] = []
        self.words: list[str] = []  # of the paragraph that is open
        self.inline_steps: list[_Step] = []  # likewise
        self.formulas: dict[int, str] = {}  # the formula that each step stands in

    def add_file(self, file: str, parts: Sequence[Part]) -> None:
        self.blocks.append(f"<h2>{escape(Path(file).name)}</h2>")
        steps, is_title = self.take_steps(parts), False
        for number, part in enumerate(parts):
            is_title = isinstance(part, Heading) or (is_title and part.at.line == parts[number - 1].at.line)
            if isinstance(part, Prose):
                self.add_prose(part)
            elif isinstance(part, Inline):
                if steps[number] or not is_title:  # a title has its formulas already
                    self.add_inline(part, steps[number])
            else:
                self.end_paragraph()
                self.add_block(part, steps[number])
        self.end_paragraph()
        self.add_unplaced([file])

    def take_steps(self, parts: Sequence[Part]) -> defaultdict[int, list[_Step]]:
        """By the number of the part that they stand in."""
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for number, part in enumerate(parts):
            if isinstance(part, Display | Inline):
                holders[part.file].append(number)
        taken: defaultdict[int, list[_Step]] = defaultdict(list)
        for file, numbers in holders.items():
            numbers.sort(key=lambda number: _position(parts[number].at))
            for step in self.waiting.pop(file, ()):
                count = bisect_right(numbers, _position(step.place), key=lambda number: _position(parts[number].at))
                if count and step.place.line <= _last_line(parts[numbers[count - 1]]):
                    taken[numbers[count - 1]].append(step)
                else:
                    self.waiting[file].append(step)
        return taken

    def add_prose(self, prose: Prose) -> None:
        first, *others = re.split(r"\n\s*\n", _words(prose.text, prose.file))
        self.words.append(escape(first))
        for text in others:
            self.end_paragraph()
            self.words.append(escape(text))

    def add_inline(self, inline: Inline, steps: list[_Step]) -> None:
        try:
            latex = " ".join(f"{row.left} {row.right}" for row in source_rows(inline.tokens, inline.macros))
            formula = to_mathml(latex) if latex else ""
        except (Fault, Unconvertible):
            formula = f"<code>{escape(inline.text)}</code>"
        self.formulas |= {step.number: f"<p>{formula}</p>" for step in steps}
        self.inline_steps += steps
        self.words.append(f'<span class="marked {_worst(steps)}">{formula}</span>' if steps else formula)

    def end_paragraph(self) -> None:
        if text := "".join(self.words).strip():
            self.blocks.append(f"<p>{text}</p>{_grounds(self.inline_steps)}")
        self.words, self.inline_steps = [], []

    def add_block(self, part: Part, steps: list[_Step]) -> None:
        match part:
            case Heading():
                self.blocks.append(f"<h3>{escape(_words(part.title, part.file))}</h3>")
            case Environment(begins=True) if re.search("theorem|lemma|prop|corollary|definition|proof", part.name):
                self.words.append(f"<strong>{escape(part.name.rpartition(':')[2].capitalize())}.</strong> ")
            case Comment():
                self.blocks.append(f"<pre>symcheck: {escape(part.text.strip())}</pre>")
            case Display():
                self.add_marked(_display(part, steps), steps)

    def add_marked(self, formula: str, steps: Sequence[_Step]) -> None:
        self.formulas |= {step.number: formula for step in steps}
        self.blocks.append(f'<div class="marked {_worst(steps)}">{formula}{_grounds(steps)}</div>')

    def add_unplaced(self, files: Iterable[str]) -> None:
        """Steps that stand in no formula of a document, as those of a claim file, are shown as they were read."""
        for file in files:
            for step in self.waiting.pop(file, ()):
                row = _row("", to_latex(step.statement), [step]) if step.statement else ""
                self.add_marked(row and f'<div class="display">{row}</div>', [step])

    def finding(self, step: _Step) -> str:
        place = f"{escape(step.place.file)}:{step.place.line}:{step.place.column}"
        head = f'<div class="place"><a href="#step-{step.number}">{place}</a> {_verdict(step)}</div>'
        return f'<div class="marked {step.verdict}">{head}{self.formulas[step.number]}{_lines(step)}</div>'


def _position(place: Place | Token) -> tuple[int, int]:
    return place.line, place.column


def _last_line(part: Part) -> int:
    tokens = part.tokens if isinstance(part, Display | Inline) else []
    return tokens[-1].line if tokens else part.at.line


def _words(text: str, file: str) -> str:
    if file.lower().endswith(".tex"):
        return _TEX_MARKUP.sub("", text).replace("~", " ")
    return _OTHER_MARKUP.sub("", text)


def _display(display: Display, steps: Sequence[_Step]) -> str:
    try:
        rows = source_rows(display.tokens, display.macros)
    except Fault:
        return f"<pre>{escape(spelt(display.tokens))}</pre>"
    own: defaultdict[int, list[_Step]] = defaultdict(list)
    for step in steps:
        own[max(bisect_right(rows, _position(step.place), key=lambda row: _position(row.at)) - 1, 0)].append(step)
    cells = "".join(_row(row.left, row.right, own[number]) for number, row in enumerate(rows))
    return f'<div class="display">{cells}</div>'


def _row(left: str, right: str, steps: Sequence[_Step]) -> str:
    """What cannot be typeset is shown as it was written."""
    try:
        left, right = left and to_mathml(left), to_mathml("{}" + right)
    except Unconvertible:
        left, right = f"<code>{escape(left)}</code>", f"<code>{escape(right)}</code>"
    return f'<div>{left}</div><div>{right}<span class="verdicts">{" ".join(map(_verdict, steps))}</span></div>\n'


def _worst(steps: Sequence[_Step]) -> str:
    return min((step.verdict for step in steps), key=_WORST_FIRST.index, default="")


def _verdict(step: _Step) -> str:
    return f'<span class="verdict {step.verdict}">{step.verdict}</span>'


def _lines(step: _Step) -> str:
    return "<pre>" + escape("\n".join(step.grounds)) + "</pre>"


def _grounds(steps: Sequence[_Step]) -> str:
    if not steps:
        return ""
    entries = "".join(
        f'<div class="place" id="step-{step.number}">line {step.place.line} {_verdict(step)}</div>{_lines(step)}'
        for step in steps
    )
    opening = "<details open>" if any(step.is_finding for step in steps) else "<details>"
    return f"{opening}<summary>Line {steps[0].place.line}: what this rests on</summary>{entries}</details>"
