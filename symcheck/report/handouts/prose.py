"""Running text: the author's notes and reasons, statements inside sentences, and formulas too wide to stay there."""

import re
from collections.abc import Collection, Iterable, Iterator

from symcheck.report.document import Block, Display, Formula, Paragraph, Row, Span, Spans, Styled
from symcheck.report.notation.formulas import Printer
from symcheck.report.notation.names import name_latex
from symcheck.report.writers.line_breaking import width
from symcheck.terms.term import Term

_WIDEST_INLINE, _WIDEST_PAIR = 19.0, 34.0  # ems
_LATEX = re.compile(r"(?:\\quad )?\\text\{([^{}\\]*)\}|\\[A-Za-z]+|\\.|.")
_PART = re.compile(
    r"\^(-?[0-9]+|[A-Za-z])|\[([A-Za-z0-9]+(?:, ?[A-Za-z0-9]+)?)\]|([^\W\d]\w*)|(\d+(?:\.\d+)?|[<>!]=|.)"
)
_SIGNS = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "'": r"^{\top}", "*": r"\cdot"} | {s: s for s in "+-=<>()/, "}
_FUNCTIONS = ("tr", "det", "rank", "diag", "Var", "Cov")


def prose(text: str, names: Collection[str]) -> Spans:
    """Text as typed, but for short formulas in backticks, in declared names, which are set as mathematics."""
    spans: list[Span] = []
    for position, part in enumerate(re.split(r"(`[^`]+`)", " ".join(text.split()))):
        formula = _inline(part[1:-1], names) if position % 2 else None
        spans.append(Formula(formula) if formula else part)
    return tuple(span for span in spans if span)


def _inline(text: str, names: Collection[str]) -> str | None:
    parts: list[str] = []
    for exponent, index, word, sign in _PART.findall(text):
        if exponent or index:
            latex = f"^{{{exponent}}}" if exponent else f"_{{{index}}}"
        elif word in names or word.partition("_")[0] in names or word == "I":
            latex = name_latex(word)
        elif word in _FUNCTIONS:
            latex = rf"\operatorname{{{word}}}"
        elif sign in _SIGNS or (sign.isascii() and sign[:1].isdigit()):
            latex = _SIGNS.get(sign, sign) + (" " if len(sign) == 2 or sign == "*" else "")
        else:
            return None
        if latex[0] in "^_":
            if not parts or parts[-1] == " ":
                return None
            base = parts.pop()
            latex = (f"({base})" if f"{latex[0]}{{" in base else base) + latex
        parts.append(f"{latex} " if latex[0] == "\\" and latex[-1].isalpha() else latex)
    return "".join(parts).strip()


def message(text: str) -> Spans:
    """One of symcheck's own, as a sentence. What it has in backticks is code."""
    parts = enumerate(" ".join(text.split()).split("`"))
    return sentence(tuple(Styled(part, "code") if position % 2 else part for position, part in parts))


def joined(parts: Iterable[Spans], separator: str = ", ", last: str = "") -> Spans:
    listed = list(parts)
    spans: list[Span] = []
    for position, part in enumerate(listed):
        if position > 0:
            spans.append(last if last and position == len(listed) - 1 else separator)
        spans += part
    return tuple(spans)


def sentence(spans: Spans) -> Spans:
    """With a capital and a full stop."""
    first, *rest = spans
    stop = () if isinstance(spans[-1], str) and spans[-1].endswith((".", "!", "?", "。")) else (".",)
    is_word = isinstance(first, str) and re.match(r"[a-z]{2,}( |$)|a [a-z]{2}", first)
    return (first[0].upper() + first[1:] if isinstance(first, str) and is_word else first, *rest, *stop)


def filled(template: str, **parts: Span | Spans) -> Spans:
    """The template with each `{name}` replaced."""
    spans: list[Span] = []
    for position, piece in enumerate(re.split(r"\{(\w+)\}", template)):
        part = parts[piece] if position % 2 else piece
        spans += part if isinstance(part, tuple) else [part]
    return tuple(span for span in spans if span)


def in_words(printer: Printer, term: Term) -> Spans:
    """An expression or a statement inside a sentence. Its words are text, so that a line may end among them."""
    if term.op in ("implies", "iff") and all(part.op not in ("implies", "iff") for part in term.args):
        left, right = (in_words(printer, part) for part in term.args)
        return (*right, " whenever ", *left) if term.op == "implies" else (*left, " if and only if ", *right)
    return words_apart(printer.text(term))


def words_apart(latex: str) -> Spans:
    spans, start, depth = list[Span](), 0, 0
    for found in _LATEX.finditer(latex):
        if found[0] in ("{", r"\left", r"\begin"):
            depth += 1
        elif found[0] in ("}", r"\right", r"\end"):
            depth -= 1
        elif found[1] is not None and not depth:
            before = latex[start : found.start()].strip()
            spans += (
                [Formula(before), " " + found[1].lstrip()] if before else [(" " if spans else "") + found[1].lstrip()]
            )
            start = found.end()
    rest = latex[start:].strip()
    return (*spans, Formula(rest)) if rest else tuple(spans)


def fits_inline(latex: str) -> bool:
    return width(latex) <= _WIDEST_INLINE and r"\\" not in latex


def _is_pair(first: Formula, second: Formula) -> bool:
    return not fits_inline(second.latex) and width(first.latex) + width(second.latex) <= _WIDEST_PAIR


def flowed(spans: Spans) -> Iterator[Block]:
    """A paragraph, in which a formula that is wide or holds a matrix is displayed, with the stop that follows it."""
    line: list[Span] = []
    waiting = list(reversed(spans))
    while waiting:
        span = waiting.pop()
        if not isinstance(span, Formula) or fits_inline(span.latex):
            line += [span] if span else []
            continue
        if (
            waiting[1:]
            and waiting[-1] == " and "
            and isinstance(other := waiting[-2], Formula)
            and _is_pair(span, other)
        ):
            waiting[-2:] = [Formula(rf"{span.latex} \quad \text{{and}} \quad {other.latex}")]
            continue
        after = waiting.pop() if waiting and isinstance(waiting[-1], str) else ""
        assert isinstance(after, str)
        stop = after[0] if after.startswith((".", ",", ";")) else ""
        waiting.append(after.removeprefix(stop).lstrip())
        yield from [Paragraph(tuple(line))] if line else []
        yield Display((Row("", span.latex + stop),))
        line = []
    yield from [Paragraph(tuple(line))] if line else []
