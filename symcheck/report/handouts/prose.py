"""Running text: the author's notes and reasons, and declarations put into words."""

import re
from collections.abc import Collection, Iterable, Sequence

from symcheck.report.document import Formula, Span, Spans, Styled
from symcheck.report.notation.formulas import PROPERTY_WORDS, space_latex, to_latex
from symcheck.report.notation.names import name_latex
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer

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


def _subject(symbol: Symbol) -> str:
    if not (symbol.is_family and symbol.bounds):
        return name_latex(symbol.name)
    return r", \dots, ".join(to_latex(Term("member", integer(end), data=symbol)) for end in symbol.bounds)


def subjects(symbols: Sequence[Symbol]) -> Spans:
    return joined(((Formula(_subject(symbol)),) for symbol in symbols), last=" and ")


def kind(symbols: Sequence[Symbol]) -> Spans:
    """What symbols of one type are: "a unit vector in R^p"."""
    like = symbols[0]
    plural = len(symbols) > 1 or like.is_family
    words = [PROPERTY_WORDS.get(word, word) if word not in ("unit", "projection") else word for word in like.properties]
    words += {"random": ["random"], "iid": ["independent, identically distributed random"]}.get(like.kind, [])
    tail: Spans = ()
    if like.is_integer:
        words = ["integer"] if like.bounds else ["positive", "integer"]
        tail = (" from 1 to ", Formula(to_latex(integer(like.bounds[1])))) if like.bounds else ()
    elif like.shape == SCALAR:
        words.append("variable" if like.is_random else "number" if words else "real number")
    elif like.shape[1] is ONE:
        words.append("vector")
        tail = (" in ", Formula(space_latex(like.shape)))
    else:
        words = [word for word in words if word != "orthonormal"] + ["matrix"]
        tail = (" in ", Formula(space_latex(like.shape)))
        if "orthonormal" in like.properties:
            tail += (" with orthonormal columns",)
    noun = " ".join(words)
    if plural:
        return (noun.removesuffix("x") + "ces" if noun.endswith("matrix") else noun + "s", *tail)
    return (("an " if noun[0] in "aeio" else "a ") + noun, *tail)
