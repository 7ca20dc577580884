"""What the macros that a page uses and does not define may mean, as when its preamble is out of reach."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress

from symcheck.documents.macros import Macros
from symcheck.documents.parts import Display, Inline
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tokens import Fault, Token
from symcheck.syntax.latex.cleaning import RULES
from symcheck.syntax.latex.commands import FONT_SWITCHES, GAPS, SIGNS, VARIANTS
from symcheck.syntax.plain_tokens import GREEK

_KNOWN = {*RULES, *SIGNS, *GAPS, *FONT_SWITCHES, "\\over", "\\choose", "\\end"}
_LETTER = f"([A-Za-z]|{'|'.join([*GREEK.values(), *VARIANTS])})"
_TRANSPOSES = "t|tp|tran|trans|transp|trp|Tran|Trans|tt"
# For the name of a macro, what it stands for. `@` is the letter in the name, and `#1` its argument.
_PLAIN = {
    "half": r"\frac{1}{2}",
    "given|cond": "|",
    "defeq|eqdef|defn": ":=",
    "eye|Id": "I",
    "b?f?[oO]nes?|vone": r"\mathbf{1}",
    "b?f?[zZ]eros?|vzero": r"\mathbf{0}",
    "RR|[rR]eals?": r"\mathbb{R}",
    "EE|Ex|[eE]xpect": r"\mathbb{E}",
    "PP|[pP]rob": r"\mathbb{P}",
    "var|V|VV": r"\mathrm{Var}",
    "cov": r"\mathrm{Cov}",
    "eps": r"\epsilon",
    "inv": "^{-1}",
    _TRANSPOSES: r"^\top",
    "(?:mc|cal|c)([A-Z])": r"\mathcal{@}",
    "bb([A-Z])": r"\mathbb{@}",
    f"(?:b|bf|bm|bs|v|vec|m|mb|mat|bold){_LETTER}": r"\boldsymbol{@}",
    f"{_LETTER}(?:v|vec|mat|bf)": r"\boldsymbol{@}",
    f"(?:b|bf|v){_LETTER}hat": r"\hat{\boldsymbol{@}}",
    f"{_LETTER}hat": r"\hat{@}",
    f"{_LETTER}bar": r"\bar{@}",
    "([A-Za-z])": r"\boldsymbol{@}",
}
_WITH_ARGUMENT = {
    "mb|mbf|bs|bv|vb|vect|vv|mat|matr|mtx|bsym|B|v|m": r"\boldsymbol{#1}",
    "mc": r"\mathcal{#1}",
    "Norm|norme": r"\|#1\|",
    "inv": "{#1}^{-1}",
    _TRANSPOSES: r"{#1}^\top",
    "wh": r"\hat{#1}",
    "wt": r"\tilde{#1}",
    "ol": r"\bar{#1}",
}


class Undefined:
    """A macro whose name tells nothing is a name of its own, but may be an operator, so it is `vague`."""

    def __init__(self, parts: Iterable[Display | Inline]) -> None:
        places: dict[str, Counter[str]] = defaultdict(Counter)
        for part in parts:
            tokens: list[Token] = []
            with suppress(Fault):
                tokens = part.tokens
            texts = ["", "", *(token.text for token in tokens), ""]
            for at, token in enumerate(tokens, 2):
                if token.kind == "command" and not part.macros.get(token):
                    is_raised = texts[at - 1] == "^" or texts[at - 2 : at] == ["^", "{"]
                    places[token.text]["raised" if is_raised else "braced" if texts[at + 1] == "{" else "plain"] += 1
        self.meanings: dict[str, str] = {}
        self.vague: set[str] = set()
        for command, counts in sorted(places.items(), key=lambda item: -item[1].total()):
            if command[1:].isalpha() and command not in _KNOWN:
                self._guess(command, counts)
        self._macros = Macros()
        for command, meaning in self.meanings.items():
            text = rf"\def{command}{'#1' * ('#1' in meaning)}{{{meaning}}}"
            stream = Stream(text, locator(text))
            self._macros.define(stream.take(), stream)

    def _guess(self, command: str, counts: Counter[str]) -> None:
        word, is_braced = command[1:], 4 * counts["braced"] > counts.total()
        meaning = _looked_up(word, _WITH_ARGUMENT if is_braced else _PLAIN)
        if counts["raised"] == counts.total() and re.fullmatch(_TRANSPOSES, word):
            meaning = r"\top"
        elif word == "t" or ("boldsymbol" in meaning and not is_braced and meaning in self.meanings.values()):
            meaning = ""  # two macros for one letter are two names
        if not meaning and not counts["braced"] and not counts["raised"] and len(word) > 1:
            meaning = rf"\mathit{{{word}}}"
            self.vague.add(word)
        if meaning:
            self.meanings[command] = meaning

    def beside(self, macros: Macros) -> Macros:
        """The page's macros, and these."""
        joined = macros.snapshot()
        joined.fallbacks = self._macros.known | joined.fallbacks if self.meanings else joined.fallbacks
        return joined

    def notes(self, part: Display | Inline) -> tuple[str, ...]:
        if not self.meanings:
            return ()
        used = dict.fromkeys(token.text for token in part.tokens if token.text in self.meanings)
        guesses = ", ".join(f"`{command}` as `{self.meanings[command]}`" for command in used)
        return (f"macros that the page does not define are read thus: {guesses}",) if used else ()


def _looked_up(word: str, table: dict[str, str]) -> str:
    for pattern, meaning in table.items():
        if match := re.fullmatch(pattern, word):
            letter = match[1] if match.groups() else ""
            return meaning.replace("@", f"\\{letter}" if letter[1:] else letter)
    return ""
