r"""From TeX's tokens to the grammar's: the formula as it prints, less its typography.

Braces that print nothing vanish. Those that remain hold a script, or an argument of `\frac`, `\sqrt` or `\note`, which
is what stands over a relation or in a tag. Inside a matrix or `cases`, the separators become `\cell` and `\row`.
Only what `commands` lists as layout is dropped; any other command becomes an `unknown` token.
"""

from __future__ import annotations

import re

from symcheck.documents.stream import spelt
from symcheck.documents.tokens import Fault, Token
from symcheck.documents.vocabulary import LAYOUTS
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.annotations import accented, marked, prose, stacked, tag, text_of
from symcheck.syntax.latex.cleaner import Cleaner, Rule, one_over_another
from symcheck.syntax.latex.sequences import braced, holds, sign

_SIDED = {("|", "l"): "<|", ("|", "r"): "|>", ("||", "l"): "<||", ("||", "r"): "||>"}
_SIDED |= {("<", "l"): "\\langle", (">", "r"): "\\rangle"}
_LENGTH = r"[-+]?([\d.]*(pt|em|ex|mm|cm|in|mu|px)|[\d.]*\\[a-z]+)"
_KERN = rf"{_LENGTH}((plus|minus)({_LENGTH}|[\d.]+fil+))*"
_POINTS = {"pt": 1, "em": 10, "ex": 4.3, "mm": 2.85, "cm": 28.5, "in": 72}
_LOOK_ALIKES = dict.fromkeys(("\\bullet", "•"), ("\\cdot", "bullet")) | dict.fromkeys(("\\equiv", "≡"), ("=", "equiv"))


def word(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """A Greek letter, or an operator such as `\\det`."""
    font = "upright" if token.text not in words.LETTERS else font if font in (*words.ALPHABETS, "bold") else "greek"
    return [Token("name", words.LETTERS.get(token.text, token.text[1:]), token.line, token.column, token.spaced, font)]


def braces(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    if cleaner.stream.peek().text == "," and cleaner.skip(",}", 2):
        return [token.respelt("digit", ",")]
    if (inner := cleaner.sequence(font, ["}"], token)) or cleaner.stream.peek().text != "^":
        return inner
    first, *rest = cleaner.script(cleaner.stream.take(), font) or [token]
    return [first._replace(font="detached"), *rest]  # `{}^t` may belong to what follows it


def in_font(cleaner: Cleaner, token: Token, outer: str) -> list[Token]:
    cleaner.stream.accept("*")
    font = words.FONTS[token.text]
    if token.text == "\\textbf":  # `\textbf{x}` is a letter, but `\textbf{Step one}` is text
        cleaner.again(token, raw := cleaner.stream.argument(token))
        if re.search("[a-z]{3}", re.sub(r"\\[a-zA-Z]+", "", spelt(raw))):
            return text_of(cleaner, token, outer)
    is_kept = outer in words.ALPHABETS or (outer == "bold" and font not in words.ALPHABETS)
    inner = cleaner.argument(token, outer if is_kept and token.text != "\\operatorname" else font)
    if token.text == "\\mathbf":  # it leaves Greek letters as they are
        return [part._replace(font="greek") if "\\" + part.text in words.LETTERS else part for part in inner]
    if font == "under" and len(inner) > 1 and inner[1].text not in ("_", "^"):  # a part is underlined, not a name
        inner = [part._replace(font=outer) if part.font == font else part for part in inner]
        return [token.respelt("mark", "("), *inner, token.respelt("mark", ")")]
    return inner


def fraction(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    top, bottom, cleaner.gap = cleaner.argument(token), cleaner.argument(token), 0
    return one_over_another(token, top, bottom)


def root(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    degree = cleaner.sequence("", ["]"], cleaner.stream.take()) if cleaner.stream.peek().text == "[" else []
    return [sign(token, token.text), *braced(token, degree), *braced(token, cleaner.argument(token))]


def layout(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    text = token.text
    if text in words.KERNS or text in words.OVERLAYS:
        cleaner.skip(_KERN if text in words.KERNS else r"<[\d+.,-]+>")
    elif text in ("\\hspace", "\\phantom", "\\hphantom"):
        cleaner.stream.accept("*")
        length = re.match(rf"(\d*\.?\d+)\s*({'|'.join(_POINTS)})", cleaner.stream.word(token))
        points = float(length[1]) * _POINTS[length[2]] if length else 0
        cleaner.widen_gap(3 if points >= 8 else 2 if points >= 3 else 1)
    elif text == "\\label":
        cleaner.labels.append(token.respelt("name", cleaner.stream.word(token)))
    for _ in range(words.LAYOUT.get(text, 0)):
        cleaner.stream.option()
        cleaner.stream.argument(token)
    return []


def new_row(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    cleaner.stream.accept("*")
    if cleaner.stream.peek().text == "[" and not cleaner.stream.peek().spaced:
        cleaner.skip(rf"\[{_LENGTH}\]")
    return [sign(token, token.text)]


def derivative(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """The physics package's `\\pdv{f}{x}`, and `\\pdv{x}` as an operator."""
    cleaner.stream.accept("*")
    if cleaner.stream.peek().text == "[":
        raise Fault("write a higher derivative as one derivative of another", token)
    d = sign(token, "\\partial") if token.text == "\\pdv" else token.respelt("name", "d")._replace(font="upright")
    top, bottom = list[Token](), cleaner.argument(token)
    if cleaner.stream.peek().text == "{":
        top, bottom = bottom, cleaner.argument(token)
    return [sign(token, "\\frac"), *braced(token, [d, *top]), *braced(token, [d, *bottom])]


def quantity(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    is_braced = cleaner.stream.peek().text == "{"
    return [sign(token, "("), *cleaner.argument(token, font), sign(token, ")")] if is_braced else []


def negated(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    if token.text == "\\nexists" or cleaner.stream.accept("\\exists"):
        return [sign(token, "not"), sign(token, "\\exists")]
    opposite = words.NEGATED.get(words.SIGNS.get(after := cleaner.stream.peek().text, after))
    return [sign(cleaner.stream.take(), opposite) if opposite else token.respelt("unknown", token.text)]


def look_alike(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    """A sign that as a rule means what another does. Its font tells it apart."""
    text, look = _LOOK_ALIKES[token.text]
    return [sign(token, text)._replace(font=look)]


def slides(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    raise Fault("this display differs from slide to slide", token, "write `symcheck: skip` before it")


def delimiter(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    inner = cleaner.argument(token)
    if len(inner) != 1 or inner[0].kind == "unknown":
        return inner
    text = inner[0].text
    return [] if text == "." else [sign(inner[0], _SIDED.get((text, words.SIZES[token.text]), text))]


def environment(cleaner: Cleaner, token: Token, font: str) -> list[Token]:
    name = cleaner.stream.word(token).removesuffix("*")
    if (macro := cleaner.macros.get(call := token.respelt("command", f"\\begin{{{name}}}"))) is not None:
        cleaner.macros.expand(call, macro, cleaner.stream)
        return []
    if name not in LAYOUTS and name not in words.MATRICES and name not in ("array", "cases", "dcases"):
        raise Fault(f"cannot read the environment `{name}`", token, "write `symcheck: skip` before the display")
    if (option := cleaner.stream.option()) and not re.fullmatch(r"[tbclr]|(box|left) ?=.*", spelt(option)):
        cleaner.stream.push([token.respelt("char", "["), *option, token.respelt("char", "]")])
    if name in words.WITH_ARGUMENT:
        cleaner.stream.argument(token)
    inner = cleaner.sequence("", ["\\end"], token)
    while macro := cleaner.macros.get(call := token.respelt("command", f"\\end{{{cleaner.stream.word(token)}}}")):
        cleaner.macros.expand(call, macro, cleaner.stream)
        inner += cleaner.sequence("", ["\\end"], token)
    cleaner.gap = 0
    if name == "subarray":
        return _renamed(inner, {"\\\\": ","})
    if "multline" in name:
        return [part for part in inner if part.text != "\\\\"]
    if name in ("array", "matrix") and cleaner.skip(r"\\right\.", 2):  # it has a brace on its left only
        name = "cases"
    if name in LAYOUTS or (name == "array" and holds(inner, words.RELATIONS)):
        return _renamed(inner, {"&": "&&"}) if "array" in name else inner
    cells = _renamed(inner, {"&": "\\cell", "\\\\": "\\row"})
    table = [sign(token, "\\begin")._replace(font="cases" if "cases" in name else ""), *cells, sign(token, "\\end")]
    bars = {"v": "|", "V": "||"}.get(name[0])
    return [sign(token, "<" + bars), *table, sign(token, bars + ">")] if bars else table


def _renamed(tokens: list[Token], signs: dict[str, str]) -> list[Token]:
    return [sign(token, signs[token.text]) if token.text in signs else token for token in tokens]


RULES: dict[str, Rule] = {
    command: rule
    for rule, commands in {
        word: (*words.LETTERS, *words.OPERATOR_NAMES),
        braces: ("{",),
        Cleaner.script: ("^", "_", "\\_"),
        in_font: words.FONTS,
        fraction: words.FRACTIONS,
        root: ("\\sqrt",),
        layout: (
            *words.LAYOUT,
            *words.KERNS,
            *words.OVERLAYS,
            "\\hspace",
            "\\phantom",
            "\\hphantom",
            "\\label",
        ),
        new_row: ("\\\\",),
        prose: ("\\intertext", "\\shortintertext", "\\footnote", "\\marginpar"),
        stacked: ("\\overset", "\\stackrel", "\\underset", "\\xlongequal"),
        tag: ("\\tag", "\\eqno", "\\leqno", *words.REFERENCES),
        derivative: ("\\dv", "\\pdv"),
        quantity: ("\\qty",),
        negated: ("\\not", "\\nexists"),
        look_alike: _LOOK_ALIKES,
        slides: ("\\only", "\\alt"),
        delimiter: words.SIZES,
        accented: words.ACCENTS,
        marked: words.MARKERS,
        text_of: words.TEXT,
        environment: ("\\begin",),
    }.items()
    for command in commands
}
