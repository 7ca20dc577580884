"""Collecting the tokens of one display."""

import re

from symcheck import limits
from symcheck.documents.macros import DEFINERS, Macros
from symcheck.documents.parts import Display, Inline
from symcheck.documents.stream import Locate, Stream
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import DISPLAYS
from symcheck.documents.walks import Walk

DEFINER = re.compile("|".join(re.escape(name) for name in sorted(DEFINERS)))
_NAME = re.compile(r"\s*\{(\w+)")
_LONGEST_PLAIN = 5000
_INTERRUPTION = re.compile(rf"[%$]|\\\Z|(?<!\\)\\\[|\\begin\s*\{{(?:{'|'.join(sorted(DISPLAYS))})\b")


def collect_display(walk: Walk, stream: Stream, opening: Token, closing: str, environment: str = "") -> Display | None:
    """Up to `closing`, which is empty if that is the end of the stream. None if it held only definitions of macros."""
    tokens = _with_name(opening, environment) if environment else []
    if end := _plain_end(walk, stream, closing):
        stop = end if environment else end - len("$$" if closing == "$" else closing)
        later, stream.offset = Stream(stream.text, stream.locate, stream.offset, stop), end
        return Display(walk.file, opening, lambda: tokens + later.rest(), walk.macros.snapshot())
    edges = 2 * len(tokens)
    try:
        _collect(tokens, opening, closing, stream, walk.macros)
    except _Unclosed:
        return unclosed(walk, opening)
    except Fault as fault:
        stream.pending.clear()
        return Display(walk.file, opening, tokens.copy, walk.macros.snapshot(), fault)
    return Display(walk.file, opening, tokens.copy, walk.macros.snapshot()) if len(tokens) != edges else None


def _plain_end(walk: Walk, stream: Stream, closing: str) -> int | None:
    """The offset after the closing, if nothing before it can define a macro, hold a comment or end the display."""
    sought, start = "$$" if closing == "$" else closing, stream.offset
    end = stream.text.find(sought, start, min(start + _LONGEST_PLAIN, stream.end)) if closing else stream.end
    if stream.pending or stream.at_is_letter or not start < end <= start + _LONGEST_PLAIN:
        return None
    text = stream.text[start:end]
    is_plain = text.strip() and not _INTERRUPTION.search(text) and not walk.macros.may_hold_structure(text)
    return end + len(sought) if is_plain else None


def emit_display(walk: Walk, content: str, start: int, locate: Locate, at: Token, label: str = "") -> None:
    """A display whose end the markup around it has told. `start` is the offset of its content."""
    walk.macros.expanded = 0
    stream = Stream(content, lambda offset: locate(start + offset))
    if display := collect_display(walk, stream, at, ""):
        if label and display.tokens:
            display.tokens[:0] = _with_name(at.respelt("command", "\\label"), label)
        walk.emit(display)


def emit_inline(walk: Walk, content: str, start: int, locate: Locate, at: Token) -> None:
    """Likewise. MathJax lets an inline formula define macros for the whole page."""
    inline = Inline(walk.file, at, content, lambda offset: locate(start + offset), walk.macros.snapshot())
    if DEFINER.search(content):
        collect_display(walk, Stream(content, inline.locate), at, "")
    else:
        walk.emit(inline)


def unclosed(walk: Walk, opening: Token) -> Display:
    return Display(walk.file, opening, list, walk.macros.snapshot(), Fault("this display is not closed", opening))


def takes_second_dollar(stream: Stream) -> bool:
    return bool(stream.pending or stream.text.startswith("$", stream.offset)) and stream.accept("$")


class _Unclosed(Exception):
    pass


def _collect(tokens: list[Token], opening: Token, closing: str, stream: Stream, macros: Macros) -> None:
    while (token := stream.take()).kind != "end":
        text = token.text
        if len(tokens) > limits.FORMULA_TOKENS:
            raise Fault(f"this display passes the limit of {limits.FORMULA_TOKENS:,} tokens", opening)
        if text == closing and (text != "$" or takes_second_dollar(stream)):
            return
        if token.kind == "char":
            tokens.append(token)
        elif text in DEFINERS:
            macros.define(token, stream)
        elif text == "\\[" or (text == "\\begin" and closing not in ("", "$") and _is_display_ahead(stream)):
            stream.push([token])
            raise _Unclosed
        elif text == "\\end" and stream.peek().text == "{":
            name = stream.word(token)
            call = token.respelt("command", f"\\end{{{name}}}")
            if call.text == closing or not macros.expand_structure(call, stream):
                tokens += _with_name(token, name)
            if call.text == closing:
                return
        elif not macros.expand_structure(token, stream):
            tokens.append(token)
    if closing:
        raise _Unclosed


def _with_name(edge: Token, name: str) -> list[Token]:
    return [edge, *(Token("char", letter, edge.line, edge.column, False) for letter in f"{{{name}}}")]


def _is_display_ahead(stream: Stream) -> bool:
    name = _NAME.match(stream.text, stream.offset)
    return not stream.pending and name is not None and name[1] in DISPLAYS
