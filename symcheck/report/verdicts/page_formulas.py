"""An author's formula as rows of LaTeX that the converter to MathML knows: no macros, labels or page layout."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream
from symcheck.documents.tokens import Token
from symcheck.documents.vocabulary import LAYOUTS
from symcheck.syntax.latex.commands import REFERENCES, TEXT

# Each with the number of arguments that go with it.
_DROPPED = dict.fromkeys(("\\nonumber", "\\notag", "\\ensuremath", "\\xspace", "\\relax", "\\qedhere"), 0)
_DROPPED |= dict.fromkeys(("\\protect", "\\allowbreak", "\\nolimits", "\\lefteqn", "\\mathclap", "\\displaybreak"), 0)
_DROPPED |= dict.fromkeys(
    ("\\limits", "\\mathop", "\\displaystyle", "\\textstyle", "\\boldmath", "\\nobreak", "\\hfill"), 0
)
_DROPPED |= dict.fromkeys(("\\label", "\\index", "\\vspace", "\\color", "\\textcolor", "\\href", "\\hspace"), 1)
_RENAMED = {"\\bm": "\\boldsymbol", "\\pmb": "\\boldsymbol", "\\mathds": "\\mathbb", "\\mathbbm": "\\mathbb"}
_RENAMED |= {"\\coloneqq": ":=", "\\arg": "\\operatorname{arg}"}
_TAKE_COLUMNS = ("array", "alignat", "alignedat", "xalignat", "IEEEeqnarray", "empheq")


class SourceRow(NamedTuple):
    at: Token
    left: str  # up to the first `&`
    right: str


def source_rows(tokens: Sequence[Token], macros: Macros) -> list[SourceRow]:
    """Raises `Fault` where a macro cannot be expanded."""
    rows: list[list[Token]] = [[]]
    for token in _printed(Stream.of(tokens, tokens[-1]), macros.snapshot()) if tokens else ():
        if token.kind == "row":
            rows.append([])
        else:
            rows[-1].append(token)
    return [_row(row) for row in rows if row]


def _printed(stream: Stream, macros: Macros) -> Iterator[Token]:
    """The separators of the display's own rows and cells get the kinds "row" and "cell"."""
    depth, is_first = 0, True
    are_layouts: list[bool] = []  # the environments that are open
    while (token := stream.take()).kind != "end":
        text = token.text
        if macro := macros.get(token):
            macros.expand(token, macro, stream)
        elif text in _DROPPED:
            for _ in range(_DROPPED[text]):
                stream.accept("*")
                stream.option()
                stream.argument(token)
        elif text in ("\\begin", "\\end"):
            name = stream.word(token).removesuffix("*")
            if text == "\\begin":
                are_layouts.append(not depth and (name in LAYOUTS or (name == "array" and is_first)))
            is_layout = bool(are_layouts) and (are_layouts[-1] if text == "\\begin" else are_layouts.pop())
            if not is_layout:
                depth, is_first = depth + (1 if text == "\\begin" else -1), False
                yield token.respelt("char", f"{text}{{{'matrix' if name in LAYOUTS else name}}}")
            if text == "\\begin" and name in _TAKE_COLUMNS and (is_layout or name in LAYOUTS):
                stream.option()
                stream.argument(token)
        elif text == "\\\\":
            if stream.peek().text == "[" and not stream.peek().spaced:
                stream.option()
            yield token.respelt("char" if depth else "row", text)
        elif text in REFERENCES or text in TEXT or text in ("\\tag", "\\intertext"):
            stream.accept("*")
            stream.push(_text(token, stream.argument(token)))
        else:
            depth += 1 if text in ("{", "\\left") else -1 if text in ("}", "\\right") else 0
            is_first = False
            yield token.respelt("cell" if text == "&" and not depth else token.kind, _RENAMED.get(text, text))


def _text(command: Token, tokens: list[Token]) -> list[Token]:
    """Its words, set upright, and between them the formulas that it holds."""
    is_aside = command.text in REFERENCES or command.text == "\\tag"
    pieces: list[Token] = []
    in_formula, words = False, " (" if is_aside else ""
    for token in [*tokens, command.respelt("char", ")" if is_aside else ""), command.respelt("char", "$")]:
        if token.text in ("$", "\\(", "\\)"):
            if words and not in_formula:
                words += " " if " " in words else ""  # the tokens do not tell of a last space
                pieces.append(command.respelt("char", f"\\text{{{words}}}"))
            in_formula, words = not in_formula, ""
        elif in_formula:
            pieces.append(token)
        else:
            words += " " if token.spaced and (words or pieces) and token.text else ""
            words += "" if token.kind == "command" or token.text in ("{", "}") else token.text
    opening = [command.respelt("char", "{")]
    if any(token.text == "\\boldmath" for token in tokens):
        opening.insert(0, command.respelt("command", "\\boldsymbol"))
    return [*opening, *pieces, command.respelt("char", "}")]


def _row(tokens: list[Token]) -> SourceRow:
    first = next((index for index, token in enumerate(tokens) if token.kind == "cell"), 0)
    return SourceRow(tokens[0], _latex(tokens[:first]), _latex(tokens[first:]))


def _latex(tokens: list[Token]) -> str:
    words: list[str] = []
    for token in tokens:
        would_merge = words and token.text[:1].isalpha() and re.fullmatch(r"\s?\\[a-zA-Z]+", words[-1])
        if token.kind != "cell":
            words.append(f" {token.text}" if token.spaced or would_merge else token.text)
        elif words:
            words.append("\\;")
    return "".join(words).strip()
