"""From TeX's tokens to the grammar's: the formula as it prints, less its typography.

Braces that print nothing vanish. Those that remain hold a script, or an argument of `\\frac` or `\\sqrt`. Inside a
matrix or `cases`, between `\\begin` and `\\end`, the separators become `\\cell` and `\\row`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence

from symcheck import limits
from symcheck.documents.macros import Macros, supply_hint
from symcheck.documents.stream import Stream, spelt
from symcheck.reading.latex import vocabulary as words
from symcheck.reading.tokens import Fault, Token, plain_name

_WORD_FONTS = ("upright", "italic")
_SIDED = {("|", "l"): "<|", ("|", "r"): "|>", ("||", "l"): "<||", ("||", "r"): "||>"}
_SIDED |= {("<", "l"): "\\langle", (">", "r"): "\\rangle"}
_REFERENCES = ("\\eqref", "\\ref", "\\cref", "\\Cref", "\\autoref", "\\cite")
_LENGTH = r"[-+]?([\d.]*(pt|em|ex|mm|cm|in|mu|px)|[\d.]*\\[a-z]+)"
_ROW_GAP = re.compile(rf"\[{_LENGTH}\]")
_KERN = re.compile(rf"{_LENGTH}((plus|minus)({_LENGTH}|[\d.]+fil+))*")
_OVERLAY = re.compile(r"<[\d+.,-]+>")


def sign(at: Token, text: str) -> Token:
    return Token("sign", text, at.line, at.column, at.spaced)


def braced(at: Token, tokens: Sequence[Token]) -> list[Token]:
    return [sign(at, "{"), *tokens, sign(at, "}")]


class Cleaner:
    """Serves one display."""

    def __init__(self, tokens: Sequence[Token], end: Token, macros: Macros) -> None:
        self.stream, self.macros = Stream.of(tokens, end), macros
        self.labels: list[Token] = []
        self.gap = self.depth = 0

    def all(self) -> list[Token]:
        return self.sequence("", ("",))

    def next(self) -> Token:
        """The next token that is no macro."""
        while macro := self.macros.get(token := self.stream.take()):
            self.macros.expand(token, macro, self.stream)
        return token

    def sequence(self, font: str, closing: Sequence[str], opened: Token | None = None) -> list[Token]:
        tokens: list[Token] = []
        over: tuple[Token, list[Token]] | None = None
        while (token := self.next()).text not in closing:
            if token.kind == "end":
                raise Fault(f"`{(opened or token).text}` is not closed", opened or token)
            if token.text in words.FONT_SWITCHES:
                font = words.FONT_SWITCHES[token.text]
            elif token.text == "\\over":
                over, tokens = (token, tokens), []
            else:
                tokens += self.item(token, font)
        return [sign(over[0], "\\frac"), *braced(over[0], over[1]), *braced(token, tokens)] if over else tokens

    def argument(self, of: Token, font: str) -> list[Token]:
        macro = self.macros.get(token := self.stream.peek())
        if macro and not (macro.parameters or macro.sized or spelt(macro.body or ()) in words.FONTS):
            self.stream.push([token.respelt("char", "{"), self.stream.take(), token.respelt("char", "}")])
        if (token := self.next()).kind == "end" or token.text in ("}", "&", "^", "_"):
            raise Fault(f"`{of.text}` lacks an argument", of)
        if token.kind == "char" and token.text.isalpha():
            return self.letter(token, font, alone=True)
        return self.item(token, font)

    def item(self, token: Token, font: str) -> list[Token]:
        """A token with its arguments."""
        if (text := token.text) in words.GAPS:
            self.gap = max(self.gap, words.GAPS[text])
            return []
        if self.depth > limits.DEPTH:
            raise Fault(f"this passes the limit of {limits.DEPTH} braces inside each other", token)
        gap, self.gap, self.depth = self.gap, 0, self.depth + 1
        tokens = self.character(token, font) if token.kind == "char" else self.command(token, font)
        self.depth -= 1
        if not tokens:
            self.gap = max(gap, self.gap)
        elif gap or token.spaced:
            tokens[0] = tokens[0]._replace(spaced=True, gap=max(gap, tokens[0].gap))
        return tokens

    def character(self, token: Token, font: str) -> list[Token]:
        text = token.text
        if text == "{":
            if self.stream.peek().text == ",":
                comma = self.stream.take()
                if self.stream.accept("}"):
                    return [comma.respelt("digit", ",")]
                self.stream.push([comma])
            return self.sequence(font, ["}"], token)
        if text in "^_":
            return self.script(token, font)
        if text == "}":
            raise Fault("this `}` closes nothing", token)
        if text in "0123456789.":
            return [Token("digit", text, token.line, token.column, token.spaced, font)]
        if text in words.SIGNS or text in words.IGNORED or text == "$":
            return [sign(token, words.SIGNS[text])] if text in words.SIGNS else []
        if text == "&":
            entity = [self.stream.take() for _ in range(4)]
            match = re.match(r"(amp|lt|gt);", "".join(part.text for part in entity))
            self.stream.push([part for part in entity[match.end() if match else 0 :] if part.kind != "end"])
            return [sign(token, {"lt": "<", "gt": ">"}.get(match[1], "&") if match else "&")]
        if not text.isascii() and (kind := unicodedata.decomposition(text)[:5]) in ("<supe", "<sub>"):
            return self.small_characters(token, kind)
        return self.letter(token, font) if text.isalpha() else [sign(token, text)]

    def small_characters(self, token: Token, kind: str) -> list[Token]:
        """A script typed as `²` or `₁`."""
        run = [token]
        while unicodedata.decomposition(self.stream.peek().text[:1] or " ").startswith(kind):
            run.append(self.stream.take())
        usual = [part.respelt("char", unicodedata.normalize("NFKC", part.text)[0]) for part in run]
        self.stream.push([token.respelt("char", "{"), *usual, token.respelt("char", "}")])
        return self.script(token.respelt("char", "_" if kind == "<sub>" else "^"), "")

    def letter(self, token: Token, font: str, alone: bool = False) -> list[Token]:
        text = token.text
        while not alone and not (after := self.stream.peek()).spaced and after.kind != "end":
            in_word = font in _WORD_FONTS and after.text.isascii() and after.text.isalpha()
            in_name = font == "italic" and (after.text.isdigit() or after.text == "\\_")
            if not (in_word or in_name or unicodedata.combining(after.text[0])):
                break
            text += self.stream.take().text[-1]
        if not text.isascii():
            font = "blackboard" if "DOUBLE-STRUCK" in unicodedata.name(text[0], "") else font
            text = plain_name(text)
        return [Token("name", text, token.line, token.column, token.spaced, font)]

    def script(self, token: Token, font: str) -> list[Token]:
        inner, self.gap = self.argument(token, "" if font == "bold" else font), 0
        primes = next((count for count, part in enumerate(inner) if part.text != "'"), len(inner))
        if token.text == "_":
            primes = 0
        return inner[:primes] + ([sign(token, token.text), *braced(token, inner[primes:])] if inner[primes:] else [])

    def command(self, token: Token, font: str) -> list[Token]:
        text = token.text
        if text in words.OPERATOR_NAMES or text in words.LETTERS:
            name, font = words.LETTERS.get(text, text[1:]), "upright" if text in words.OPERATOR_NAMES else "greek"
            return [Token("name", name, token.line, token.column, token.spaced, font)]
        if text in words.SIGNS:
            return [sign(token, words.SIGNS[text])]
        if text in words.FONTS:
            self.stream.accept("*")
            kept = font == "bold" and words.FONTS[text] != "blackboard" and text != "\\operatorname"
            return self.argument(token, font if kept else words.FONTS[text]) if text != "\\textbf" else self.bold(token)
        if text in words.FRACTIONS:
            top, bottom = braced(token, self.argument(token, "")), braced(token, self.argument(token, ""))
            self.gap = 0
            return [sign(token, "\\frac"), *top, *bottom]
        if text in words.SIZES:
            return self.delimiter(token, words.SIZES[text])
        if text in words.ACCENTS:
            return self.accented(token, font)
        if text in words.TEXT:
            return self.text(token)
        if text in words.MARKERS:
            return self.marked(token, font)
        if text in words.PASSED_OVER:
            for _ in range(words.PASSED_OVER[text]):
                self.stream.option()
                self.stream.argument(token)
            return []
        return [] if text in words.IGNORED else self.rarer_command(token, font)

    def rarer_command(self, token: Token, font: str) -> list[Token]:
        text, stream = token.text, self.stream
        if text == "\\\\":
            stream.accept("*")
            if not stream.peek().spaced:
                self.skip(_ROW_GAP)
            return [sign(token, text)]
        if text == "\\begin":
            return self.environment(token)
        if text == "\\sqrt":
            degree = self.sequence("", ["]"], stream.take()) if stream.peek().text == "[" else []
            return [sign(token, text), *braced(token, degree), *braced(token, self.argument(token, ""))]
        if text == "\\underset":
            below, above = self.argument(token, ""), self.argument(token, font)
            if re.search(r"(max|min|mi[sz]e|sup|inf|\\sum|\\prod)$", "".join(part.text for part in above)):
                return [*above, sign(token, "_"), *braced(token, below)]
            return above
        if text == "\\not" and stream.accept("="):
            return [sign(token, "!=")]
        if text == "\\_":
            return self.script(token.respelt("char", "_"), font)
        if text in ("\\hspace", "\\phantom", "\\hphantom"):
            stream.accept("*")
            length = stream.word(token)
            wide = re.match(r"\.?0*[1-9][\d.]*\s*(em|cm|in)|0?\.[3-9]\d*\s*(cm|in)|[1-9]\d+(\.\d*)?\s*(pt|mm)", length)
            self.gap = 3 if wide else 1
            return []
        if text in words.KERNS:
            self.skip(_KERN)
            return []
        if text in words.OVERLAYS:
            self.skip(_OVERLAY)
            return []
        if text in ("\\only", "\\alt"):
            raise Fault("this display differs from slide to slide", token, "write `symcheck: skip` before it")
        if text in ("\\eqno", "\\leqno"):  # the rest of the display is its number
            while stream.peek().kind != "end":
                stream.take()
            return []
        if text in ("\\dv", "\\pdv"):
            return self.derivative(token)
        if text == "\\qty":
            is_braced = stream.peek().text == "{"
            return [sign(token, "("), *self.argument(token, font), sign(token, ")")] if is_braced else []
        if text == "\\label":
            self.labels.append(token.respelt("name", stream.word(token)))
            return []
        if text in ("\\tag", "\\intertext", "\\shortintertext", *_REFERENCES):
            starred, remark = stream.accept("*"), stream.word(token)
            if "intertext" in text:
                return [sign(token, "\\\\")]
            is_number = text == "\\tag" and not starred and " " not in remark
            return [] if is_number else [token.respelt("reason" if text == "\\tag" else "prose", _readable(remark))]
        if text in words.BEYOND:
            return [sign(token, text)]
        return [token.respelt("unknown", text)]

    def skip(self, pattern: re.Pattern[str]) -> None:
        """Pass over the next few tokens, if they spell a match."""
        ahead = [part for part in (self.stream.take() for _ in range(32)) if part.kind != "end"]
        fits = (
            count for count in range(len(ahead), 0, -1) if pattern.fullmatch("".join(t.text for t in ahead[:count]))
        )
        self.stream.push(ahead[next(fits, 0) :])

    def derivative(self, token: Token) -> list[Token]:
        """The physics package's `\\pdv{f}{x}`, and `\\pdv{x}` as an operator."""
        self.stream.accept("*")
        if self.stream.peek().text == "[":
            raise Fault("write a higher derivative as one derivative of another", token)
        d = sign(token, "\\partial") if token.text == "\\pdv" else token.respelt("name", "d")._replace(font="upright")
        top, bottom = list[Token](), self.argument(token, "")
        if self.stream.peek().text == "{":
            top, bottom = bottom, self.argument(token, "")
        return [sign(token, "\\frac"), *braced(token, [d, *top]), *braced(token, [d, *bottom])]

    def delimiter(self, token: Token, side: str) -> list[Token]:
        inner = self.argument(token, "")
        if len(inner) != 1 or inner[0].text == ".":
            return inner if len(inner) != 1 else []
        return [sign(inner[0], _SIDED.get((inner[0].text, side), inner[0].text))]

    def accented(self, token: Token, font: str) -> list[Token]:
        name, *scripts = self.argument(token, font) or [token]
        if name.kind != "name" or (scripts and scripts[0].text not in ("_", "'") and name.font not in _WORD_FONTS):
            if name.kind != "name" or any(part.kind != "name" for part in scripts):
                raise Fault(f"`{token.text}` can stand only over a name", token)
            name, scripts = name.respelt("name", "".join(part.text for part in (name, *scripts))), []
        return [
            Token("name", name.text + words.ACCENTS[token.text], token.line, token.column, True, "accent"),
            *scripts,
        ]

    def marked(self, token: Token, font: str) -> list[Token]:
        self.stream.option()
        inner = self.argument(token, font)
        while "brac" in token.text and self.stream.peek().text in ("_", "^"):
            self.stream.take()
            while (first := self.stream.argument(token)) and len(first) == 1 and first[0].text in _TAKE_ARGUMENT:
                continue
        self.gap = 1
        return [token.respelt("mark", "("), *inner, token.respelt("mark", ")")]

    def bold(self, token: Token) -> list[Token]:
        """`\\textbf{x}` is a letter, but `\\textbf{Step one}` is text."""
        raw = self.stream.argument(token)
        self.stream.push([token.respelt("char", "{"), *raw, token.respelt("char", "}")])
        return (
            self.text(token)
            if re.search("[a-z]{3}", re.sub(r"\\[a-zA-Z]+", "", spelt(raw)))
            else self.argument(token, "bold")
        )

    def text(self, token: Token) -> list[Token]:
        """A word becomes a name in the font "text", and anything longer becomes prose."""
        raw = self.stream.argument(token)
        tokens: list[Token] = []
        outer, self.stream = self.stream, Stream.of(raw, token)
        run: list[Token] = []
        while True:
            part = self.next()
            if part.kind == "end" or part.text in ("$", "\\(", "\\ensuremath"):
                if text := _readable(spelt(run)):
                    tokens += _text_tokens(Token("prose", text, run[0].line, run[0].column, True, "text"))
                if part.kind == "end":
                    break
                is_call = part.text == "\\ensuremath"
                run, tokens = (
                    [],
                    tokens + (self.argument(part, "") if is_call else self.sequence("", ("$", "\\)"), part)),
                )
            elif part.text not in words.IGNORED:
                run.append(part)
        self.stream = outer
        return tokens

    def environment(self, token: Token) -> list[Token]:
        name = self.stream.word(token).removesuffix("*")
        if (macro := self.macros.get(call := token.respelt("command", f"\\begin{{{name}}}"))) is not None:
            self.macros.expand(call, macro, self.stream)
            return []
        if name not in words.LAYOUTS | words.MATRICES | {"array", "cases", "dcases"}:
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
            return [sign(part, ",") if part.text == "\\\\" else part for part in inner]
        if "multline" in name:
            return [part for part in inner if part.text != "\\\\"]
        if name in words.LAYOUTS or (name == "array" and _holds_relation(inner)):
            return [sign(part, "&&") if part.text == "&" and "array" in name else part for part in inner]
        cells = [
            sign(part, {"&": "\\cell", "\\\\": "\\row"}[part.text]) if part.text in ("&", "\\\\") else part
            for part in inner
        ]
        table = [sign(token, "\\begin")._replace(font="cases" if "cases" in name else ""), *cells, sign(token, "\\end")]
        bars = {"v": "|", "V": "||"}.get(name[0])
        return [sign(token, "<" + bars), *table, sign(token, bars + ">")] if bars else table


_TAKE_ARGUMENT = words.TEXT | words.FONTS.keys() | {"\\mathclap", "\\substack"}


def _holds_relation(tokens: Sequence[Token]) -> bool:
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0 and token.text in words.RELATIONS:
            return True
    return False


def _readable(text: str) -> str:
    """Text without its commands."""
    text = re.sub(r"\\([%&_#${}])|\\(?:text)?color\s*\{[^}]*\}|\\[a-zA-Z]+|\\.|[{}~$]", lambda m: m[1] or " ", text)
    return " ".join(text.split())


def _text_tokens(prose: Token) -> list[Token]:
    text = prose.text
    if text in (",", ".", ";", "=", "+", "-", "(", ")"):
        return [sign(prose, text)]
    if re.fullmatch(r"[0-9.]+", text):
        return [prose.respelt("digit", digit)._replace(spaced=False) for digit in text]
    if match := re.fullmatch(r"(\w+) ?([(\[])", text):
        return [prose.respelt("name", match[1]), sign(prose, match[2])]
    return [prose.respelt("name", plain_name(text)) if re.fullmatch(r"[^\W\d]\w*", text) else prose]


def refuse_unknown(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.kind == "unknown":
            raise Fault(f"the command `{token.text}` is not defined", token, supply_hint(token.text))
        if token.kind == "sign" and token.text in words.BEYOND:
            raise Fault(f"a formula with `{token.text}` cannot be checked", token, "write `symcheck: skip` before it")
