"""A document as Markdown, with formulas between dollar signs."""

import re
from collections.abc import Iterator, Mapping

from symcheck.report.document import (
    Block,
    Directive,
    Display,
    Document,
    Figure,
    Formula,
    Heading,
    Paragraph,
    Span,
    Spans,
    Statement,
    Styled,
    Table,
)
from symcheck.report.notation.pieces import in_text_style
from symcheck.report.writers.line_breaking import fitted, text_width, width

_PAGE = 46.0
# Entities where a backslash would not do: renderers take `\[` for a formula.
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "&#92;", "[": "&#91;", "]": "&#93;"}
_ESCAPES |= {sign: f"\\{sign}" for sign in "`*_#|~$"}
_HARMLESS = re.compile(r"(?:[^\W_]|[ ,.;:'()=+/–-])*")  # inside \text, where renderers disagree on escapes


def as_markdown(document: Document, figures: Mapping[Figure, str], fragment: bool = False) -> str:
    """`figures` has the file name of each figure."""
    front = [] if fragment else [f"# {_escape(document.title)}", _escape(document.abstract)]
    return "\n\n".join(front + [part for block in document.body(fragment) for part in _parts(block, figures)]) + "\n"


def _escape(text: str) -> str:
    return "".join(_ESCAPES.get(character, character) for character in text)


def _span(span: Span) -> str:
    if isinstance(span, Styled):
        if span.style == "code":
            return f"`{span.text}`" if re.fullmatch(r"[\w .-]+", span.text) else _escape(span.text)
        mark = "**" if span.style == "strong" else "*"
        return re.sub(r"\S(.*\S)?", lambda words: mark + words[0] + mark, _escape(span.text))
    return f"${in_text_style(span.latex)}$" if isinstance(span, Formula) else _escape(span)


def _spans(spans: Spans) -> str:
    """A paragraph must not start like a list or a rule."""
    return re.sub(r"^(\d*)(?=(?<=\d)[.)] |^[-+=])", r"\1\\", "".join(map(_span, spans)))


def _comment(directive: str) -> str:
    return f"<!-- symcheck: {directive.replace('-->', '-- >')} -->"


def _parts(block: Block, figures: Mapping[Figure, str]) -> Iterator[str]:
    match block:
        case Heading(number=number, text=text):
            yield f"## {number}. {_escape(text)}"
        case Paragraph(spans=spans, small=small, ends_proof=ends_proof):
            yield (f"<sub>{_spans(spans)}</sub>" if small else _spans(spans)) + (" ∎" if ends_proof else "")
        case Directive():
            yield _comment(block.line)
        case Display():
            yield from _display(block)
        case Statement(blocks=blocks):
            yield from (part for inner in blocks for part in _parts(inner, figures))
        case Table(head=head, rows=rows, caption=caption):
            rule = [":--", *["--:"] * (len(head) - 1)]
            yield _escape(caption)
            yield "\n".join(f"| {' | '.join(map(_escape, row))} |" for row in (head, rule, *rows))
        case Figure(caption=caption):
            yield f"![Figure]({figures[block]})\n\n{_escape(caption)}"


def _display(display: Display) -> Iterator[str]:
    """Reasons stand beside their steps if all are short and plain. Otherwise their numbers do, and a list follows."""
    rows = fitted(display.rows, _PAGE)
    reasons = [row.reason for row in rows if row.reason]
    room = 1.25 * _PAGE - max(width(row.left) for row in rows) - max(width(row.right) for row in rows)
    texts = (span.text if isinstance(span, Styled) else span for reason in reasons for span in reason)
    beside = all(text_width(reason) < room for reason in reasons) and all(
        isinstance(text, Formula) or _HARMLESS.fullmatch(text) for text in texts
    )
    numbers = iter(range(1, len(reasons) + 1))
    lines = []
    for row in rows:
        remark = f" && \\text{{{_in_text(row.reason) if beside else f'({next(numbers)})'}}}" if row.reason else ""
        lines.append(f"{row.left} &{row.right}{remark}".strip())
    yield "\n".join(map(_comment, display.directives))
    yield "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$"
    if not beside:
        yield "\n".join(f"{number}. {_spans(reason)}" for number, reason in enumerate(reasons, 1))
    if display.ends_proof:
        yield "∎"


def _in_text(spans: Spans) -> str:
    return "".join(
        f"${span.latex}$" if isinstance(span, Formula) else span.text if isinstance(span, Styled) else span
        for span in spans
    )
