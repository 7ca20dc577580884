r"""From TeX's tokens to the grammar's: the formula as it prints, less its typography.

Braces that print nothing vanish. Those that remain hold a script, or an argument of `\frac`, `\sqrt` or `\note`, which
is what stands over a relation or in a tag. Inside a matrix or `cases`, the separators become `\cell` and `\row`.
Only what `commands` lists as layout is dropped; any other command becomes an `unknown` token.
"""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable, Sequence

from symcheck import limits
from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream, spelt
from symcheck.documents.tokens import Fault, Token, token_of
from symcheck.documents.vocabulary import LAYOUTS
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.sequences import braced, holds, sign
from symcheck.syntax.plain_tokens import plain_name

_LETTERS = frozenset(string.ascii_letters)  # most tokens are these, so they take a short cut
_WORD_FONTS = ("upright", "italic")
_SIDED = {("|", "l"): "<|", ("|", "r"): "|>", ("||", "l"): "<||", ("||", "r"): "||>"}
_SIDED |= {("<", "l"): "\\langle", (">", "r"): "\\rangle"}
_LENGTH = r"[-+]?([\d.]*(pt|em|ex|mm|cm|in|mu|px)|[\d.]*\\[a-z]+)"
_KERN = rf"{_LENGTH}((plus|minus)({_LENGTH}|[\d.]+fil+))*"
_WIDE = r"\.?0*[1-9][\d.]*\s*(em|cm|in)|0?\.[3-9]\d*\s*(cm|in)|[1-9]\d+(\.\d*)?\s*(pt|mm)"
_STACKED = {"⊙": "ring", "\\sim": "tilde", "-": "bar", "and": "hat", "\\cdot": "dot", ".": "dot", "\\to": ""}
_TAKE_ARGUMENT = words.TEXT | words.FONTS.keys() | {"\\mathclap", "\\substack"}


class Cleaner:
    """Serves one display."""

    def __init__(self, tokens: Sequence[Token], macros: Macros) -> None:
        self.stream, self.macros = Stream.of(tokens, tokens[-1]), macros
        self.labels: list[Token] = []
        self.provisos: list[Token] = []
        self.gap = self.depth = 0

    def next(self) -> Token:
        """The next token that is no macro."""
        while (token := self.stream.take()).kind == "command" and (macro := self.macros.get(token)):
            self.macros.expand(token, macro, self.stream)
        return token

    def again(self, at: Token, tokens: Sequence[Token]) -> None:
        """Put tokens back as one argument."""
        self.stream.push([at.respelt("char", "{"), *tokens, at.respelt("char", "}")])

    def sequence(self, font: str = "", closing: Sequence[str] = ("",), opened: Token | None = None) -> list[Token]:
        tokens: list[Token] = []
        over: tuple[Token, list[Token]] | None = None
        while (token := self.next()).text not in closing:
            if (
                token.text in _LETTERS
                and not self.gap
                and font not in _WORD_FONTS
                and self.stream.peek().text.isascii()
            ):
                tokens.append(token_of(("name", token.text, token.line, token.column, token.spaced, font, 0)))
            elif token.kind == "end":
                raise Fault(f"`{(opened or token).text}` is not closed", opened or token)
            elif token.text in words.FONT_SWITCHES:
                font = words.FONT_SWITCHES[token.text]
            elif token.text in ("\\over", "\\choose"):
                over, tokens = (token, tokens), []
            else:
                tokens += self.item(token, font)
        return _one_over_another(*over, tokens) if over else tokens

    def argument(self, of: Token, font: str = "") -> list[Token]:
        macro = self.macros.get(token) if (token := self.stream.peek()).kind == "command" else None
        if macro and not (macro.parameters or macro.sized or spelt(macro.body or ()) in words.FONTS):
            self.again(token, [self.stream.take()])
        if (token := self.next()).kind == "end" or token.text in ("}", "&", "^", "_"):
            self.stream.push([token] if token.kind != "end" else [])
            return [of.respelt("unreadable", f"`{of.text}` lacks an argument")]
        return self.letter(token, font, alone=True) if token.text.isalpha() else self.item(token, font)

    def item(self, token: Token, font: str) -> list[Token]:
        """A token with its arguments."""
        if (text := token.text) in words.GAPS:
            self.gap = max(self.gap, words.GAPS[text])
            return []
        if self.depth > limits.DEPTH:
            raise Fault(f"this passes the limit of {limits.DEPTH} braces inside each other", token)
        gap, self.gap, self.depth = self.gap, 0, self.depth + 1
        if rule := _RULES.get(text):
            tokens = rule(self, token, font)
        elif text in words.SIGNS:
            tokens = [sign(token, words.SIGNS[text])]
        else:
            tokens = self.character(token, font) if token.kind == "char" else [token.respelt("unknown", text)]
        self.depth -= 1
        if not tokens:
            self.gap = max(gap, self.gap)
        elif gap or (token.spaced and not tokens[0].spaced):
            tokens[0] = token_of((*tokens[0][:4], True, tokens[0].font, max(gap, tokens[0].gap)))
        return tokens

    def character(self, token: Token, font: str) -> list[Token]:
        text = token.text
        if text in "0123456789.":
            return [token_of(("digit", text, token.line, token.column, token.spaced, font, 0))]
        if text == "}":
            raise Fault("this `}` closes nothing", token)
        if text == "&":  # in Markdown it may open an HTML entity
            return [sign(token, {"lt;": "<", "gt;": ">"}.get(self.skip("(amp|lt|gt);", 4), "&"))]
        if not text.isascii() and (kind := unicodedata.decomposition(text)[:5]) in ("<supe", "<sub>"):
            run = [token]
            while unicodedata.decomposition(self.stream.peek().text[:1] or " ").startswith(kind):
                run.append(self.stream.take())
            self.again(token, [part.respelt("char", unicodedata.normalize("NFKC", part.text)[0]) for part in run])
            return self.script(token.respelt("char", "_" if kind == "<sub>" else "^"), "")
        return self.letter(token, font) if text.isalpha() else [sign(token, text)]

    def letter(self, token: Token, font: str, alone: bool = False) -> list[Token]:
        text = token.text
        while not alone and not (after := self.stream.peek()).spaced and after.kind != "end":
            in_word = font in _WORD_FONTS and after.text.isascii() and after.text.isalpha()
            in_name = font == "italic" and (after.text.isdigit() or after.text == "\\_")
            if not (in_word or in_name or unicodedata.combining(after.text[0])):
                break
            text += self.stream.take().text[-1]
        if not text.isascii():
            font = "bb" if "DOUBLE-STRUCK" in unicodedata.name(text[0], "") else font
            text = plain_name(text)
        return [Token("name", text, token.line, token.column, token.spaced, font)]

    def word(self, token: Token, font: str) -> list[Token]:
        """A Greek letter, or an operator such as `\\det`."""
        font = "upright" if token.text not in words.LETTERS else font if font in (*words.ALPHABETS, "bold") else "greek"
        return [
            Token("name", words.LETTERS.get(token.text, token.text[1:]), token.line, token.column, token.spaced, font)
        ]

    def braces(self, token: Token, font: str) -> list[Token]:
        if self.stream.peek().text == "," and self.skip(",}", 2):
            return [token.respelt("digit", ",")]
        if (inner := self.sequence(font, ["}"], token)) or self.stream.peek().text != "^":
            return inner
        first, *rest = self.script(self.stream.take(), font) or [token]
        return [first._replace(font="detached"), *rest]  # `{}^t` may belong to what follows it

    def script(self, token: Token, font: str) -> list[Token]:
        mark = token.text[-1]
        inner, self.gap = self.argument(token, font if font in _WORD_FONTS else ""), 0
        primes = 0
        while mark == "^" and primes < len(inner) and inner[primes].text == "'":
            primes += 1
        return inner[:primes] + ([sign(token, mark), *braced(token, inner[primes:])] if inner[primes:] else [])

    def font(self, token: Token, outer: str) -> list[Token]:
        self.stream.accept("*")
        font = words.FONTS[token.text]
        if token.text == "\\textbf":  # `\textbf{x}` is a letter, but `\textbf{Step one}` is text
            self.again(token, raw := self.stream.argument(token))
            if re.search("[a-z]{3}", re.sub(r"\\[a-zA-Z]+", "", spelt(raw))):
                return self.text(token, outer)
        is_kept = outer in words.ALPHABETS or (outer == "bold" and font not in words.ALPHABETS)
        inner = self.argument(token, outer if is_kept and token.text != "\\operatorname" else font)
        if token.text == "\\mathbf":  # it leaves Greek letters as they are
            return [part._replace(font="greek") if "\\" + part.text in words.LETTERS else part for part in inner]
        if font == "under" and len(inner) > 1 and inner[1].text not in ("_", "^"):  # a part is underlined, not a name
            inner = [part._replace(font=outer) if part.font == font else part for part in inner]
            return [token.respelt("mark", "("), *inner, token.respelt("mark", ")")]
        return inner

    def fraction(self, token: Token, font: str) -> list[Token]:
        top, bottom, self.gap = self.argument(token), self.argument(token), 0
        return _one_over_another(token, top, bottom)

    def root(self, token: Token, font: str) -> list[Token]:
        degree = self.sequence("", ["]"], self.stream.take()) if self.stream.peek().text == "[" else []
        return [sign(token, token.text), *braced(token, degree), *braced(token, self.argument(token))]

    def layout(self, token: Token, font: str) -> list[Token]:
        text = token.text
        if text in words.KERNS or text in words.OVERLAYS:
            self.skip(_KERN if text in words.KERNS else r"<[\d+.,-]+>")
        elif text in ("\\hspace", "\\phantom", "\\hphantom"):
            self.stream.accept("*")
            self.gap = 3 if re.match(_WIDE, self.stream.word(token)) else 1
        elif text == "\\label":
            self.labels.append(token.respelt("name", self.stream.word(token)))
        for _ in range(words.LAYOUT.get(text, 0)):
            self.stream.option()
            self.stream.argument(token)
        return []

    def new_row(self, token: Token, font: str) -> list[Token]:
        self.stream.accept("*")
        if self.stream.peek().text == "[" and not self.stream.peek().spaced:
            self.skip(rf"\[{_LENGTH}\]")
        return [sign(token, token.text)]

    def prose(self, token: Token, font: str) -> list[Token]:
        """A footnote, or text between the rows. It is not read, but it may hold a condition."""
        if re.search(
            r"\b(for|if|when|assum\w+|suppose|provided)\b.*\$", text := self.stream.word(token), re.IGNORECASE
        ):
            self.provisos.append(token.respelt("prose", _readable(text)))
        return [sign(token, "\\\\")] if "intertext" in token.text else []

    def skip(self, pattern: str, most: int = 32) -> str:
        """Pass over the next few tokens if they spell a match, and return that."""
        ahead = [part for part in (self.stream.take() for _ in range(most)) if part.kind != "end"]
        spellings = ("".join(part.text for part in ahead[:count]) for count in range(len(ahead), -1, -1))
        rest, match = next(
            (rest, text) for rest, text in enumerate(spellings) if not text or re.fullmatch(pattern, text)
        )
        self.stream.push(ahead[len(ahead) - rest :])
        return match

    def stacked(self, token: Token, font: str) -> list[Token]:
        """What stands over or under something is a script, a note on a relation, or an accent."""
        small = self.argument(token)
        base = [sign(token, "=")] if token.text == "\\xlongequal" else self.argument(token, font)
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
        if all(
            part.font == "text" or part.kind == "prose" or part.text in ("\\uparrow", "\\downarrow") for part in small
        ):
            return base
        return [token.respelt("unreadable", f"cannot tell what this `{token.text}` means")]

    def tag(self, token: Token, font: str) -> list[Token]:
        is_starred = self.stream.accept("*")
        if token.text.endswith("eqno"):  # the rest of the display is its number
            self.again(token, self.stream.rest())
        raw = self.stream.argument(token)
        text = _readable(spelt(raw))
        if token.text in words.REFERENCES:
            return [token.respelt("prose", text if text[:1].isalnum() else f"({text})")]
        if not is_starred and re.fullmatch(r"[^ =<>]*", text) and not words.DESCRIPTION.search(text):
            return []
        if "$" in spelt(raw) and (words.CONDITION.match(text.lower()) or raw[0].text == raw[-1].text == "$"):
            self.again(token, raw)
            return [sign(token, "\\note")._replace(font="tag"), *braced(token, self.text(token, font))]
        return [sign(token, "\\note")._replace(font="tag"), *braced(token, [token.respelt("prose", text)])]

    def derivative(self, token: Token, font: str) -> list[Token]:
        """The physics package's `\\pdv{f}{x}`, and `\\pdv{x}` as an operator."""
        self.stream.accept("*")
        if self.stream.peek().text == "[":
            raise Fault("write a higher derivative as one derivative of another", token)
        d = sign(token, "\\partial") if token.text == "\\pdv" else token.respelt("name", "d")._replace(font="upright")
        top, bottom = list[Token](), self.argument(token)
        if self.stream.peek().text == "{":
            top, bottom = bottom, self.argument(token)
        return [sign(token, "\\frac"), *braced(token, [d, *top]), *braced(token, [d, *bottom])]

    def quantity(self, token: Token, font: str) -> list[Token]:
        is_braced = self.stream.peek().text == "{"
        return [sign(token, "("), *self.argument(token, font), sign(token, ")")] if is_braced else []

    def negated(self, token: Token, font: str) -> list[Token]:
        if token.text == "\\nexists" or self.stream.accept("\\exists"):
            return [sign(token, "not"), sign(token, "\\exists")]
        opposite = {"=": "!=", "\\in": "not in"}.get(self.stream.peek().text)
        return [sign(self.stream.take(), opposite) if opposite else token.respelt("unknown", token.text)]

    def slides(self, token: Token, font: str) -> list[Token]:
        raise Fault("this display differs from slide to slide", token, "write `symcheck: skip` before it")

    def delimiter(self, token: Token, font: str) -> list[Token]:
        inner = self.argument(token)
        if len(inner) != 1 or inner[0].kind == "unknown":
            return inner
        text = inner[0].text
        return [] if text == "." else [sign(inner[0], _SIDED.get((text, words.SIZES[token.text]), text))]

    def accented(self, token: Token, font: str) -> list[Token]:
        return _with_accent(token, self.argument(token, font), words.ACCENTS[token.text])

    def marked(self, token: Token, font: str) -> list[Token]:
        self.stream.option()
        inner = self.argument(token, font)
        while "brac" in token.text and self.stream.peek().text in ("_", "^"):  # a brace's label is a remark
            self.stream.take()
            while len(label := self.stream.argument(token)) == 1 and label[0].text in _TAKE_ARGUMENT:
                continue
            if re.match(r"[^=<>]*\w[^=<>]*(=\s*\d|[<>]|\\(le|ge|ne)q?\b)", spelt(label)):  # but it may be a condition
                self.provisos.append(token.respelt("prose", spelt(label)))
        self.gap = 1
        return [token.respelt("mark", "("), *inner, token.respelt("mark", ")")]

    def text(self, token: Token, font: str) -> list[Token]:
        """A word becomes a name in the font "text", and anything longer becomes prose."""
        raw = self.stream.argument(token)
        outer, self.stream = self.stream, Stream.of(raw, token)
        tokens, run = list[Token](), list[Token]()
        while (part := self.next()).kind != "end":
            if part.text in ("$", "\\(", "\\ensuremath"):
                formula = self.argument(part) if "ensure" in part.text else self.sequence("", ("$", "\\)"), part)
                tokens, run = tokens + _text_tokens(run) + formula, []
            elif words.LAYOUT.get(part.text) != 0:
                run.append(part)
        self.stream = outer
        return tokens + _text_tokens(run)

    def environment(self, token: Token, font: str) -> list[Token]:
        name = self.stream.word(token).removesuffix("*")
        if (macro := self.macros.get(call := token.respelt("command", f"\\begin{{{name}}}"))) is not None:
            self.macros.expand(call, macro, self.stream)
            return []
        if name not in LAYOUTS and name not in words.MATRICES and name not in ("array", "cases", "dcases"):
            raise Fault(f"cannot read the environment `{name}`", token, "write `symcheck: skip` before the display")
        if (option := self.stream.option()) and not re.fullmatch(r"[tbclr]|(box|left) ?=.*", spelt(option)):
            self.stream.push([token.respelt("char", "["), *option, token.respelt("char", "]")])
        if name in words.WITH_ARGUMENT:
            self.stream.argument(token)
        inner = self.sequence("", ["\\end"], token)
        while macro := self.macros.get(call := token.respelt("command", f"\\end{{{self.stream.word(token)}}}")):
            self.macros.expand(call, macro, self.stream)
            inner += self.sequence("", ["\\end"], token)
        self.gap = 0
        if name == "subarray":
            return _renamed(inner, {"\\\\": ","})
        if "multline" in name:
            return [part for part in inner if part.text != "\\\\"]
        if name in LAYOUTS or (name == "array" and holds(inner, words.RELATIONS)):
            return _renamed(inner, {"&": "&&"}) if "array" in name else inner
        cells = _renamed(inner, {"&": "\\cell", "\\\\": "\\row"})
        table = [sign(token, "\\begin")._replace(font="cases" if "cases" in name else ""), *cells, sign(token, "\\end")]
        bars = {"v": "|", "V": "||"}.get(name[0])
        return [sign(token, "<" + bars), *table, sign(token, bars + ">")] if bars else table


_RULES: dict[str, Callable[[Cleaner, Token, str], list[Token]]] = {
    command: rule
    for rule, commands in {
        Cleaner.word: (*words.LETTERS, *words.OPERATOR_NAMES),
        Cleaner.braces: ("{",),
        Cleaner.script: ("^", "_", "\\_"),
        Cleaner.font: words.FONTS,
        Cleaner.fraction: words.FRACTIONS,
        Cleaner.root: ("\\sqrt",),
        Cleaner.layout: (
            *words.LAYOUT,
            *words.KERNS,
            *words.OVERLAYS,
            "\\hspace",
            "\\phantom",
            "\\hphantom",
            "\\label",
        ),
        Cleaner.new_row: ("\\\\",),
        Cleaner.prose: ("\\intertext", "\\shortintertext", "\\footnote", "\\marginpar"),
        Cleaner.stacked: ("\\overset", "\\stackrel", "\\underset", "\\xlongequal"),
        Cleaner.tag: ("\\tag", "\\eqno", "\\leqno", *words.REFERENCES),
        Cleaner.derivative: ("\\dv", "\\pdv"),
        Cleaner.quantity: ("\\qty",),
        Cleaner.negated: ("\\not", "\\nexists"),
        Cleaner.slides: ("\\only", "\\alt"),
        Cleaner.delimiter: words.SIZES,
        Cleaner.accented: words.ACCENTS,
        Cleaner.marked: words.MARKERS,
        Cleaner.text: words.TEXT,
        Cleaner.environment: ("\\begin",),
    }.items()
    for command in commands
}


def _one_over_another(at: Token, top: list[Token], bottom: list[Token]) -> list[Token]:
    if at.text.endswith(("binom", "choose")):
        return [sign(at, "\\binom"), *braced(at, [*top, sign(at, ","), *bottom], "()")]
    return [sign(at, "\\frac"), *braced(at, top), *braced(at, bottom)]


def _renamed(tokens: list[Token], signs: dict[str, str]) -> list[Token]:
    return [sign(token, signs[token.text]) if token.text in signs else token for token in tokens]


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
