"""The rules for what is written on a formula: text, tags, accents, and the labels of braces and relations."""

from __future__ import annotations

import re

from symcheck.documents.stream import Stream, spelt
from symcheck.documents.tokens import Token
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.cleaner import Cleaner
from symcheck.syntax.latex.sequences import braced, holds, sign
from symcheck.syntax.plain_tokens import plain_name

_STACKED = {"⊙": "ring", "\\sim": "tilde", "-": "bar", "and": "hat", "\\cdot": "dot", ".": "dot", "\\to": ""}


def prose(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """A footnote, or text between the rows. It is not read, but it may hold a condition."""
    if re.search(r"\b(for|if|when|assum\w+|suppose|provided)\b.*\$", text := cleaner.stream.word(token), re.IGNORECASE):
        cleaner.provisos.append(token.respelt("prose", _readable(text)))
    return [sign(token, "\\\\")] if "intertext" in token.text else []


def stacked(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """What stands over or under something is a script, a note on a relation, or an accent."""
    small = cleaner.argument(token)
    base = [sign(token, "=")] if token.text == "\\xlongequal" else cleaner.argument(token, font)
    is_below, spelling = token.text == "\\underset", "".join(part.text for part in base)
    if re.search(r"(max|min|mi[sz]e|sup|inf|\\sum|\\prod)$", spelling):
        return [*base, sign(token, "_" if is_below else "^"), *braced(token, small)]
    if any(part.text == "×" for part in small) and not holds(base, ("+", "-")):  # a reminder of the shape
        whole = [sign(token, "("), *base, sign(token, ")")] if base[1:] else base
        return [*whole, sign(token, "_"), *braced(token, small[1:-1] if small[0].text == "(" else small)]
    if holds(base, (*words.RELATIONS, *words.ARROWS)):
        return [*base, sign(token, "\\note"), *braced(token, small)]
    if len(small) == 1 and small[0].text in _STACKED and not is_below:
        return _with_accent(token, base, _STACKED[small[0].text])
    if all(part.font == "text" or part.kind == "prose" or part.text in ("\\uparrow", "\\downarrow") for part in small):
        return base
    return [token.respelt("unreadable", f"cannot tell what this `{token.text}` means")]


def tag(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    is_starred = cleaner.stream.accept("*")
    if token.text.endswith("eqno"):  # the rest of the display is its number
        cleaner.again(token, cleaner.stream.rest())
    raw = cleaner.stream.argument(token)
    text = _readable(spelt(raw))
    if token.text in words.REFERENCES:
        return [token.respelt("prose", text if text[:1].isalnum() else f"({text})")]
    if not is_starred and re.fullmatch(r"[^ =<>]*", text) and not words.DESCRIPTION.search(text):
        return []
    if "$" in spelt(raw) and (words.CONDITION.match(text.lower()) or raw[0].text == raw[-1].text == "$"):
        cleaner.again(token, raw)
        return [sign(token, "\\note")._replace(font="tag"), *braced(token, text_of(cleaner, token, font))]
    return [sign(token, "\\note")._replace(font="tag"), *braced(token, [token.respelt("prose", text)])]


def accented(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    return _with_accent(token, cleaner.argument(token, font), words.ACCENTS[token.text])


def marked(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    cleaner.stream.option()
    labels = [cleaner.argument(token)] if token.text == "\\cancelto" else []
    inner = cleaner.argument(token, font)
    while "brac" in token.text and cleaner.stream.peek().text in ("_", "^"):
        labels.append(cleaner.argument(cleaner.stream.take()))
    if token.text.endswith("cancel") and holds(inner, words.RELATIONS):
        return [token.respelt("unreadable", "this statement is struck out")]
    if token.text.endswith("cancel") and inner:
        cleaner.struck.append(_said_of(inner, [token.respelt("digit", "0")]))
    cleaner.marks += [_said_of(inner, label) for label in labels if label and inner]
    cleaner.gap = 1
    return [token.respelt("mark", "("), *inner, token.respelt("mark", ")")]


def _said_of(part: list[Token], label: list[Token]) -> list[Token]:
    """A label is words, a statement, the rest of one such as `= 0`, or the value of the part."""
    at, whole = label[0], braced(part[0], part, "()")
    if at.text in words.RELATIONS:
        return whole + label
    is_words = any(each.kind == "prose" or (each.font == "text" and len(each.text) > 1) for each in label)
    is_caption = at.text == "(" or holds(label, ("×", *words.RELATIONS))
    return label if is_words or is_caption else [*whole, sign(at, "="), *label]


def text_of(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """A word becomes a name in the font "text", and anything longer becomes prose."""
    raw = cleaner.stream.argument(token)
    outer, cleaner.stream = cleaner.stream, Stream.of(raw, token)
    tokens, run = list[Token](), list[Token]()
    while (part := cleaner.next()).kind != "end":
        if part.text in ("$", "\\(", "\\ensuremath"):
            formula = cleaner.argument(part) if "ensure" in part.text else cleaner.sequence("", ("$", "\\)"), part)
            tokens, run = tokens + _text_tokens(run) + formula, []
        elif words.LAYOUT.get(part.text) != 0:
            run.append(part)
    cleaner.stream = outer
    return tokens + _text_tokens(run)


def _with_accent(at: Token, inner: list[Token], accent: str) -> list[Token]:
    name, *rest = inner or [at]
    if all(part.kind == "name" for part in inner):
        name, rest = name.respelt(name.kind, "".join(part.text for part in inner)), []
    if name.kind != "name" or (rest and rest[0].text not in ("_", "'")) or holds(rest, ("^", *words.INFIX)):
        return [at.respelt("unreadable", f"`{at.text}` can stand only over a name")]
    font = name.font if name.font in words.ALPHABETS else "accent"
    return [Token("name", name.text + accent, at.line, at.column, True, font), *rest]


def _readable(text: str) -> str:
    """Text without its commands."""
    text = re.sub(r"\\([%&_#${}])|\\(?:text)?color\s*\{[^}]*\}|\\[a-zA-Z]+|\\.|[{}~$]", lambda m: m[1] or " ", text)
    return " ".join(text.split())


def _text_tokens(run: list[Token]) -> list[Token]:
    if not (text := _readable(spelt(run))):
        return []
    prose = Token("prose", text, run[0].line, run[0].column, True, "text", 2 if run[0].spaced else 0)
    if text in (",", ".", ";", "=", "+", "-", "(", ")"):
        return [sign(prose, text)]
    if re.fullmatch(r"[0-9.]+", text):
        return [Token("digit", digit, prose.line, prose.column, False) for digit in text]
    if not re.search(r"[^\W_]", text):
        return [prose.respelt("unreadable", f"cannot read the text `{text}`")]
    if text.endswith(")") and "(" not in text:  # it was opened before a formula, as in `($S$ is symmetric)`
        return [prose.respelt("prose", text[:-1]), sign(run[-1], ")")]
    if match := re.fullmatch(r"(\w+) ?([(\[])", text):
        return [prose.respelt("name", match[1]), sign(prose, match[2])]
    return [prose.respelt("name", plain_name(text)) if re.fullmatch(r"[^\W\d]\w*", text) else prose]
