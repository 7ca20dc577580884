"""A document as LaTeX: whole, or as a fragment that leaves nothing defined behind it."""

from collections.abc import Iterator, Mapping, Sequence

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
from symcheck.report.notation.pieces import in_text_style
from symcheck.report.writers.line_breaking import fitted, reason_widths
from symcheck.report.writers.tex_text import DEFINITIONS, character_definitions, escape, escape_for_host

_PREAMBLE = r"""\documentclass[11pt,a4paper,fleqn]{article}
\usepackage{amsmath,amssymb,graphicx,color}
\usepackage[hmargin=23mm,vmargin=26mm]{geometry}
\setlength{\mathindent}{1.2em}
\setlength{\parindent}{0pt}
\setlength{\parskip}{5pt plus 1pt}
\makeatletter
\def\@textbottom{\vskip0pt plus90pt}
\renewcommand*{\l@section}{\@dottedtocline{1}{0em}{2.6em}}
\makeatother
"""
_FRAGMENT = r"""% Needs \usepackage{amsmath,amssymb}; color gives colours, and graphicx the figures.
\begingroup
\providecommand{\color}[2][]{}
\providecommand{\colorbox}[3][]{\hbox to\linewidth{\fbox{#3}\hss}}
\providecommand{\includegraphics}[2][]{[load graphicx to see this figure]}
"""
_LAYOUT = r"""\emergencystretch=8em \jot=5pt
\clubpenalty=10000 \csname @clubpenalty\endcsname=10000 \widowpenalty=10000 \displaywidowpenalty=10000
\postdisplaypenalty=10000 \binoppenalty=10000
\setcounter{MaxMatrixCols}{100}
\def\symcheckreason#1#2{\parbox[t]{#1}{\raggedright\small\leavevmode\color[gray]{.3}#2\strut}}
\def\symchecktight{\abovedisplayskip=7pt plus2pt \belowdisplayskip=6pt plus2pt }
\def\symchecksmall#1{\nopagebreak{\noindent\small\rightskip=0pt plus4em\color[gray]{.3}#1\par}\nopagebreak}
\def\symcheckqed{\unskip\nobreak\hskip0pt plus1filll\hbox{\normalsize\color[gray]{0}\quad$\square$}}
\def\symcheckbox#1{\par\addpenalty0\addvspace{9pt}\def\symcheckshade{#1}\setbox0=\vbox\bgroup\advance\hsize-16pt
  \linewidth=\hsize \parindent=0pt \parskip=0pt \parshape=0 \symchecktight}
\def\endsymcheckbox{\par\vskip-6pt\egroup\fboxsep=8pt \noindent
  \edef\next{\noexpand\colorbox[rgb]{\symcheckshade}}\next{\box0}\par\nobreak\vskip2pt}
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
_ROWS_IN_A_BOX = 7  # a longer statement may be split between pages, and so gets no box


def as_tex(document: Document, figures: Mapping[Figure, str], fragment: bool = False) -> str:
    """`figures` has the file name of each figure."""
    body = "\n".join(_Writer(figures, fragment).all_lines(document.body(fragment)))
    if fragment:
        return f"{_FRAGMENT}{_LAYOUT}{DEFINITIONS}{character_definitions(body)}{body}\n\\par\\endgroup\n"
    front = (
        f"\\begin{{center}}\n{{\\LARGE\\bfseries {escape(document.title)}\\par}}\n\\end{{center}}\n"
        f"\\begin{{quote}}\\small {escape(document.abstract)}\\end{{quote}}\n"
    ) + (_CONTENTS if document.contents else "")
    definitions = DEFINITIONS + character_definitions(front + body)
    return f"{_PREAMBLE}{definitions}\\begin{{document}}\n{_LAYOUT}{front}{body}\n\\end{{document}}\n"


def _spans(spans: Spans) -> str:
    def one(span: str | Formula | Styled) -> str:
        if isinstance(span, Styled):
            return f"\\{_COMMANDS[span.style]}{{{escape(span.text)}}}"
        return f"${in_text_style(span.latex)}$" if isinstance(span, Formula) else escape(span)

    return "".join(map(one, spans))


class _Writer:
    def __init__(self, figures: Mapping[Figure, str], fragment: bool) -> None:
        self.figures, self.fragment, self.page = figures, fragment, _FRAGMENT_PAGE if fragment else _PAGE

    def all_lines(self, blocks: Sequence[Block], margin: float = 0.0) -> Iterator[str]:
        for before, block in zip((None, *blocks), blocks, strict=False):
            if isinstance(before, Display) and isinstance(block, Paragraph) and not block.small:
                yield r"\par\allowbreak"  # only the small print must stay with its display
            yield from self.lines(block, margin)

    def lines(self, block: Block, margin: float) -> Iterator[str]:
        match block:
            case Heading(number=str(letter), text=text):
                yield f"\n\\section*{{Appendix {letter}\\quad {escape(text)}}}"
                yield from (
                    [] if self.fragment else [rf"\addcontentsline{{toc}}{{section}}{{\numberline{{{letter}}}{text}}}"]
                )
            case Heading(text=text):
                short = f"[{escape_for_host(text)}]" if self.fragment and not text.isascii() else ""
                yield f"\n\\section{short}{{{escape(text)}}}"
            case Paragraph(spans=spans, small=True):
                yield f"\n\\symchecksmall{{{_spans(spans)}}}"
            case Paragraph(spans=spans, ends_proof=ends_proof):
                yield "\n" + _spans(spans) + (r"\symcheckqed\par\smallskip" if ends_proof else "")
            case Directive():
                yield f"% symcheck: {block.line}"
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
        lines = list(self.all_lines(statement.blocks, margin=1.5))
        if any("allowdisplaybreaks" in line for line in lines):
            yield from ("\n\\medskip", *lines)
        else:
            yield from (f"\n\\begin{{symcheckbox}}{{{_SHADES[statement.verdict]}}}", *lines, r"\end{symcheckbox}")

    def display(self, display: Display, page: float) -> Iterator[str]:
        rows = fitted(display.rows, page)
        widths, is_long = reason_widths(rows, page), len(rows) > (_ROWS_IN_A_BOX if page < self.page else 3)
        has_reasons = any(row.reason for row in rows)
        if is_long:
            yield r"\begingroup\allowdisplaybreaks[3]"
        yield from (f"% symcheck: {directive}" for directive in display.directives)
        yield r"\begin{align*}"
        for count, row in enumerate(rows, 1):
            end = r"\symcheckqed" if display.ends_proof and count == len(rows) else ""
            remark = (
                f"\\symcheckreason{{{widths[count - 1]:.1f}em}}{{{_spans(row.reason)}{end}}}" if row.reason else end
            )
            tag = f" \\tag*{{{remark}}}" if remark else ""
            # No row stands alone on a page, and none leaves the one that it continues.
            is_tied = is_long and (count in (1, len(rows) - 1) or (has_reasons and not row.reason))
            yield f"  {row.left} &{row.right}{tag}" + ("" if count == len(rows) else r" \\*" if is_tied else r" \\")
        yield r"\end{align*}\endgroup" if is_long else r"\end{align*}"

    def table(self, table: Table) -> Iterator[str]:
        def line(cells: list[str]) -> str:
            return " & ".join(map(escape, cells)) + r" \\"

        yield "\n\\begin{center}\\begin{minipage}{\\linewidth}\\centering\\small\\renewcommand{\\arraystretch}{1.2}"
        yield f"{escape(table.caption)}\\par\\medskip"
        yield f"\\begin{{tabular}}{{l{'r' * (len(table.head) - 1)}}}\\hline"
        yield from (line(table.head) + r" \hline", *map(line, table.rows))
        yield r"\hline\end{tabular}\end{minipage}\end{center}"
