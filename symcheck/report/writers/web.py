"""A document as one HTML page that needs no network and no script. Formulas are MathML."""

from html import escape

from symcheck.report.document import (
    Block,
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
from symcheck.report.writers.html_parts import figure_html, table_html, whole_page
from symcheck.report.writers.line_breaking import fitted, reason_widths
from symcheck.report.writers.mathml import to_mathml

_PAGE = 41.0
_TAGS = {"emphasis": "em", "strong": "strong", "code": "code"}
_STYLE = """
.symcheck { font: 18px/1.5 "Latin Modern Roman", Cambria, Georgia, serif; color: #16191d; background: #fff;
  max-width: 44em; margin: 0 auto; padding: 2em 1em 4em; overflow-wrap: break-word; }
.symcheck math { font-family: "Latin Modern Math", "Cambria Math", "STIX Two Math", math; }
.symcheck h1 { font-size: 1.8em; line-height: 1.2; text-align: center; }
.symcheck h2 { font-size: 1.3em; line-height: 1.25; margin: 2em 0 .6em; }
.symcheck h2 span { margin-right: .9em; }
.symcheck p { margin: .6em 0; }
.symcheck a { color: #1d4f8c; text-decoration: none; }
.symcheck nav ul { list-style: none; }
.symcheck .summary { font-size: .92em; margin: 1.5em 2em; }
.symcheck .small { font-size: .88em; color: #4c535c; }
.symcheck .qed::after { content: "\\25A1"; float: right; margin-left: 1em; }
.symcheck .display .qed { margin-left: auto; }
.symcheck .statement { background: #edf4fb; padding: .5em .8em; margin: 1em 0 .6em; break-inside: avoid; }
.symcheck .statement > p { margin: 0; }
.symcheck .refuted { background: #fcedeb; }
.symcheck .undecided { background: #fff7de; }
.symcheck .error { background: #ededed; }
.symcheck .display { display: grid; grid-template-columns: auto 1fr; align-items: baseline; row-gap: .4em;
  margin: .2em 0; padding: .35em 0 .35em 1.2em; overflow: auto hidden; }
.symcheck .display > :nth-child(odd) { text-align: right; }
.symcheck .display > :nth-child(even) { display: flex; flex-wrap: wrap; align-items: baseline; column-gap: 1.2em; }
.symcheck .display > * > math { math-style: normal; flex: none; }
.symcheck .reason { margin-left: auto; font-size: .88em; line-height: 1.25; color: #4c535c; }
.symcheck table { border-collapse: collapse; margin: 1.2em auto; font-size: .9em; border-block: 1.5px solid; }
.symcheck th { font-weight: normal; border-bottom: 1px solid; }
.symcheck th, .symcheck td { padding: .15em .7em; text-align: right; }
.symcheck tr > :first-child { text-align: left; }
.symcheck caption { padding-bottom: .5em; }
.symcheck figure { margin: 1.5em 0; text-align: center; font-size: .9em; }
.symcheck img { width: 36em; max-width: 100%; }
"""


def as_html(document: Document, fragment: bool = False) -> str:
    blocks = "\n".join(filter(None, map(_block, document.body(fragment))))
    if fragment:
        return f'<style>{_STYLE}</style>\n<div class="symcheck">\n{blocks}\n</div>\n'
    links = "".join(
        f'<li><a href="#section-{h.number}">{h.number}. {escape(h.text)}</a></li>' for h in document.contents
    )
    contents = f"<nav><h2>Contents</h2><ul>{links}</ul></nav>\n" if links else ""
    return html_page(document.title, document.abstract, contents + blocks)


def html_page(title: str, summary: str, body: str, style: str = "") -> str:
    """The title and the summary are text, and the body is HTML."""
    top = f'<h1>{escape(title)}</h1>\n<p class="summary">{escape(summary)}</p>'
    return whole_page(title, f'<main class="symcheck">\n{top}\n{body}\n</main>', f"<style>{_STYLE}{style}</style>\n")


def _span(span: Span) -> str:
    if isinstance(span, Styled):
        return f"<{_TAGS[span.style]}>{escape(span.text)}</{_TAGS[span.style]}>"
    return to_mathml(in_text_style(span.latex)) if isinstance(span, Formula) else escape(span)


def _spans(spans: Spans) -> str:
    return "".join(map(_span, spans))


def _display(display: Display) -> str:
    rows, cells = fitted(display.rows, _PAGE), []
    for count, (row, room) in enumerate(zip(rows, reason_widths(rows, _PAGE), strict=True), 1):
        end = " qed" if display.ends_proof and count == len(rows) else ""
        remark = f'<span class="reason{end}" style="flex-basis: {room / 0.88:.1f}em">{_spans(row.reason)}</span>'
        right = to_mathml("{}" + row.right) + (remark if row.reason or end else "")
        cells.append(f"<div>{row.left and to_mathml(row.left)}</div><div>{right}</div>\n")
    return f'<div class="display">{"".join(cells)}</div>'


def _block(block: Block) -> str:
    match block:
        case Heading(number=number, text=text):
            return f'<h2 id="section-{number}"><span>{number}</span> {escape(text)}</h2>'
        case Paragraph(spans=spans, small=small, ends_proof=ends_proof):
            style = ' class="small"' if small else ' class="qed"' if ends_proof else ""
            return f"<p{style}>{_spans(spans)}</p>"
        case Display():
            return _display(block)
        case Statement(verdict=verdict, blocks=blocks):
            return f'<div class="statement {verdict}">{"".join(map(_block, blocks))}</div>'
        case Table():
            return table_html(block)
        case Figure():
            return figure_html(block)
    return ""
