"""A document as LaTeX: whole, or as a fragment that leaves nothing defined behind it."""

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
    Spans,
    Statement,
    Styled,
    Table,
)
from symcheck.report.writers.line_breaking import fitted, reason_column
from symcheck.report.writers.tex_text import DEFINITIONS, character_definitions, escape, escape_for_host

_PREAMBLE = r"""\documentclass[11pt,a4paper,fleqn]{article}
\usepackage{amsmath,amssymb,graphicx,color}
\usepackage[hmargin=23mm,vmargin=26mm]{geometry}
\setlength{\mathindent}{1.2em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt plus 1pt}
\raggedbottom
\makeatletter
\renewcommand*{\l@section}{\@dottedtocline{1}{0em}{2.6em}}
\makeatother
"""
_FRAGMENT = r"""% Needs \usepackage{amsmath,amssymb}; color gives colours, and graphicx the figures.
\begingroup
\providecommand{\color}[2][]{}
\providecommand{\colorbox}[3][]{\hbox to\linewidth{\fbox{#3}\hss}}
\providecommand{\includegraphics}[2][]{[load graphicx to see this figure]}
"""
_LAYOUT = r"""\emergencystretch=3em \jot=5pt
\clubpenalty=5000 \widowpenalty=5000 \postdisplaypenalty=10000
\setcounter{MaxMatrixCols}{100}
\def\symcheckreason#1#2{\parbox[t]{#1}{\raggedright\small\leavevmode\color[gray]{.3}#2\strut}}
\def\symchecktight{\abovedisplayskip=7pt plus2pt \belowdisplayskip=6pt plus2pt }
\def\symchecksmall#1{\nopagebreak{\noindent\footnotesize\rightskip=0pt plus4em\color[gray]{.3}#1\par}\smallskip}
\def\symcheckqed{\unskip\nobreak\hfill\hbox{\quad$\square$}}
\def\symcheckbox#1{\par\penalty-50\addvspace{9pt}\def\symcheckshade{#1}\setbox0=\vbox\bgroup\advance\hsize-16pt
  \linewidth=\hsize \parindent=0pt \parshape=0 \symchecktight\belowdisplayskip=0pt }
\def\endsymcheckbox{\par\egroup\fboxsep=8pt \noindent\edef\next{\noexpand\colorbox[rgb]{\symcheckshade}}%
  \next{\box0}\par\nobreak\vskip2pt}
\symchecktight
"""
# Numbered apart, so that its own length cannot move the pages that it lists.
_CONTENTS = r"""\pagenumbering{roman}
{\parskip=2pt \tableofcontents}
\clearpage\pagenumbering{arabic}
"""
_SHADES = {"proved": ".93,.955,.985", "refuted": ".99,.93,.92", "undecided": "1,.97,.87", "error": ".93,.93,.93"}
_COMMANDS = {"emphasis": "textit", "strong": "textbf", "code": "texttt"}
_PAGE, _FRAGMENT_PAGE = 40.0, 32.0  # ems; the second suits the article class as it comes
_ROWS_ON_ONE_PAGE = 7  # a longer display may be split between pages, and so gets no box


def as_tex(document: Document, figures: Mapping[Figure, str], fragment: bool = False) -> str:
    """`figures` has the file name of each figure."""
    writer = _Writer(figures, fragment)
    lines: list[str] = []
    for before, block in zip((None, *document.blocks), document.blocks, strict=False):
        if isinstance(before, Display) and isinstance(block, Paragraph) and not block.small:
            lines.append(r"\par\allowbreak")  # only the small print must stay with its display
        lines += writer.lines(block)
    body = "\n".join(lines)
    if fragment:
        return f"{_FRAGMENT}{_LAYOUT}{DEFINITIONS}{character_definitions(body)}{body}\n\\par\\endgroup\n"
    front = (
        f"\\begin{{center}}\n{{\\LARGE\\bfseries {escape(document.title)}\\par}}\n\\end{{center}}\n"
        f"\\begin{{quote}}\\small {escape(document.summary)}\\end{{quote}}\n"
    ) + (_CONTENTS if document.contents else "")
    definitions = DEFINITIONS + character_definitions(front + body)
    return f"{_PREAMBLE}{definitions}\\begin{{document}}\n{_LAYOUT}{front}{body}\n\\end{{document}}\n"


def _spans(spans: Spans) -> str:
    def one(span: str | Formula | Styled) -> str:
        if isinstance(span, Styled):
            return f"\\{_COMMANDS[span.style]}{{{escape(span.text)}}}"
        return f"${span.latex}$" if isinstance(span, Formula) else escape(span)

    return "".join(map(one, spans))


class _Writer:
    def __init__(self, figures: Mapping[Figure, str], fragment: bool) -> None:
        self.figures, self.fragment, self.page = figures, fragment, _FRAGMENT_PAGE if fragment else _PAGE

    def lines(self, block: Block, margin: float = 0.0) -> Iterator[str]:
        match block:
            case Heading(text=text):
                short = f"[{escape_for_host(text)}]" if self.fragment and not text.isascii() else ""
                yield f"\n\\section{short}{{{escape(text)}}}"
            case Paragraph(spans=spans, small=True, ends_proof=ends_proof):
                yield f"\n\\symchecksmall{{{_spans(spans)}" + (r"\symcheckqed}" if ends_proof else "}")
            case Paragraph(spans=spans):
                yield "\n" + _spans(spans)
            case Directive(text=text):
                yield f"% symcheck: {text}"
            case Display():
                yield from self.display(block, self.page - margin)
            case Statement():
                yield from self.statement(block)
            case Table():
                yield from self.table(block)
            case Figure(caption=caption):
                yield "\n\\begin{center}\\begin{minipage}{\\linewidth}\\centering"
                yield f"\\includegraphics[width=.68\\linewidth]{{{self.figures[block]}}}\\par"
                yield f"{{\\small {escape(caption)}\\par}}\\end{{minipage}}\\end{{center}}"

    def statement(self, statement: Statement) -> Iterator[str]:
        lines = [line for block in statement.blocks for line in self.lines(block, margin=1.5)]
        title = f" ({escape(statement.title)})" if statement.title else ""
        head = f"\\noindent\\textbf{{{statement.label}}}{title}\\textbf{{.}}"
        if any("allowdisplaybreaks" in line for line in lines):
            yield from ("\n\\medskip" + head, *lines)
        else:
            yield f"\n\\begin{{symcheckbox}}{{{_SHADES[statement.verdict]}}}"
            yield from (head, *lines, r"\end{symcheckbox}")

    def display(self, display: Display, page: float) -> Iterator[str]:
        rows = fitted(display.rows, page)
        column, is_long = reason_column(rows, page), len(rows) > _ROWS_ON_ONE_PAGE
        if is_long:
            yield r"\begingroup\allowdisplaybreaks"
        yield from (f"% symcheck: {directive}" for directive in display.directives)
        yield r"\begin{align*}"
        for count, row in enumerate(rows, 1):
            tag = f" \\tag*{{\\symcheckreason{{{column:.1f}em}}{{{_spans(row.reason)}}}}}" if row.reason else ""
            yield f"  {row.left} &{row.right}{tag}" + (r" \\" if count < len(rows) else "")
        yield r"\end{align*}\endgroup" if is_long else r"\end{align*}"

    def table(self, table: Table) -> Iterator[str]:
        def line(cells: list[str]) -> str:
            return " & ".join(map(escape, cells)) + r" \\"

        yield "\n\\begin{center}\\begin{minipage}{\\linewidth}\\centering\\small\\renewcommand{\\arraystretch}{1.2}"
        yield f"{escape(table.caption)}\\par\\medskip"
        yield f"\\begin{{tabular}}{{l{'r' * (len(table.head) - 1)}}}\\hline"
        yield from (line(table.head) + r" \hline", *map(line, table.rows))
        yield r"\hline\end{tabular}\end{minipage}\end{center}"
