"""The walk over TeX's tokens that `cleaning` has its rules for."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable, Mapping, Sequence

from symcheck import limits
from symcheck.documents.macros import Macros
from symcheck.documents.stream import Stream, spelt
from symcheck.documents.tokens import Fault, Token, token_of
from symcheck.syntax.latex import commands as words
from symcheck.syntax.latex.sequences import braced, sign
from symcheck.syntax.plain_tokens import plain_name

_LETTERS = frozenset(string.ascii_letters)  # most tokens are these, so they take a short cut
_KINDS = dict.fromkeys(string.digits, "digit") | dict.fromkeys("=+-(),", "sign")  # and so do these
_WORD_FONTS = ("upright", "italic")
Rule = Callable[["Cleaner", Token, str], list[Token]]  # takes a command and the font round it


class Cleaner:
    """Serves one display."""

    def __init__(self, tokens: Sequence[Token], macros: Macros, rules: Mapping[str, Rule]) -> None:
        self.stream, self.macros, self.rules = Stream.of(tokens, tokens[-1]), macros, rules
        self.labels: list[Token] = []
        self.provisos: list[Token] = []
        self.marks: list[list[Token]] = []  # what the label of a brace says, with the part that it says it of
        self.struck: list[list[Token]] = []  # likewise, that a part which is struck out is 0
        self.gap = self.depth = 0

    def next(self) -> Token:
        """The next token that is no macro."""
        pending = self.stream.pending
        while True:
            token = pending.pop() if pending else self.stream.take()
            if token.kind != "command" or not (macro := self.macros.get(token)):
                return token
            self.macros.expand(token, macro, self.stream)

    def again(self, at: Token, tokens: Sequence[Token]) -> None:
        """Put tokens back as one argument."""
        self.stream.push([at.respelt("char", "{"), *tokens, at.respelt("char", "}")])

    def sequence(self, font: str = "", closing: Sequence[str] = ("",), opened: Token | None = None) -> list[Token]:
        tokens: list[Token] = []
        over: tuple[Token, list[Token]] | None = None
        pending = self.stream.pending
        while (token := pending.pop() if pending and pending[-1].kind == "char" else self.next()).text not in closing:
            _, text, line, column, spaced, _, _ = token
            is_letter = text in _LETTERS and font not in _WORD_FONTS and pending and pending[-1].text.isascii()
            if is_letter and not self.gap:
                tokens.append(token_of(("name", text, line, column, spaced, font, 0)))
            elif text in _KINDS and not self.gap:
                kind = _KINDS[text]
                tokens.append(token_of((kind, text, line, column, spaced, font if kind == "digit" else "", 0)))
            elif token.kind == "end":
                raise Fault(f"`{(opened or token).text}` is not closed", opened or token)
            elif text in words.FONT_SWITCHES:
                font = words.FONT_SWITCHES[text]
            elif text in ("\\over", "\\choose"):
                over, tokens = (token, tokens), []
            else:
                tokens += self.item(token, font)
        return one_over_another(*over, tokens) if over else tokens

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
            self.widen_gap(words.GAPS[text])
            return []
        if self.depth > limits.DEPTH:
            raise Fault(f"this passes the limit of {limits.DEPTH} braces inside each other", token)
        gap, self.gap, self.depth = self.gap, 0, self.depth + 1
        if rule := self.rules.get(text):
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

    def widen_gap(self, width: int) -> None:
        """Two wide spaces part formulas as a quad does."""
        self.gap = 3 if self.gap == width == 2 else max(self.gap, width)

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

    def script(self, token: Token, font: str) -> list[Token]:
        mark = token.text[-1]
        inner, self.gap = self.argument(token, font if font in _WORD_FONTS else ""), 0
        primes = 0
        while mark == "^" and primes < len(inner) and inner[primes].text == "'":
            primes += 1
        return inner[:primes] + ([sign(token, mark), *braced(token, inner[primes:])] if inner[primes:] else [])

    def skip(self, pattern: str, most: int = 32) -> str:
        """Pass over the next few tokens if they spell a match, and return that."""
        ahead = [part for part in (self.stream.take() for _ in range(most)) if part.kind != "end"]
        spellings = ("".join(part.text for part in ahead[:count]) for count in range(len(ahead), -1, -1))
        rest, match = next(
            (rest, text) for rest, text in enumerate(spellings) if not text or re.fullmatch(pattern, text)
        )
        self.stream.push(ahead[len(ahead) - rest :])
        return match


def one_over_another(at: Token, top: list[Token], bottom: list[Token]) -> list[Token]:
    if at.text.endswith(("binom", "choose")):
        return [sign(at, "\\binom"), *braced(at, [*top, sign(at, ","), *bottom], "()")]
    return [sign(at, "\\frac"), *braced(at, top), *braced(at, bottom)]
