"""What the prose beside a formula says. The words of each language stand in `words/`."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files

_LANGUAGES = ("en", "ru", "fr", "de", "es", "zh", "ja", "vi")
_UNSPACED = ("zh", "ja")
_MARKUP = re.compile(r"\]\([^()\s]*\)|\\(?:label|ref|eqref|cite)\{[^{}]*\}|\\[a-zA-Z]+|[\[\]*_{}~]")
SENTENCE_END = re.compile(r"[.!?](?:\s|$)|[。！？]|\n\s*\n")


def plain(prose: str) -> str:
    """Without markup, and in lower case."""
    return _MARKUP.sub(" ", unicodedata.normalize("NFC", prose)).lower()


@cache
def _words(language: str) -> dict[str, str]:
    """For each cue, a pattern. A star in a word stands for any ending."""
    table = tomllib.loads((files("symcheck.referee") / "words" / f"{language}.toml").read_text(encoding="utf-8"))
    patterns = {
        cue: "|".join(re.escape(word).replace(r"\*", r"\w*").replace(r"\ ", r"\s+") for word in listed.split(", "))
        for cue, listed in table.items()
    }
    return patterns if language in _UNSPACED else {cue: rf"\b(?:{text})\b" for cue, text in patterns.items()}


class Cues:
    """For the language whose common words the page uses most. In any other, no cue is found."""

    def __init__(self, prose: str) -> None:
        sample = plain(prose[:20_000])
        counts = {language: len(re.findall(_words(language)["common"], sample)) for language in _LANGUAGES}
        self._patterns = _words(max(counts, key=counts.__getitem__))

    def find(self, cue: str, text: str) -> list[re.Match[str]]:
        return list(re.finditer(self._patterns[cue], text))

    def without(self, cue: str, text: str) -> str:
        return re.sub(self._patterns[cue], " ", text)

    def has(self, cue: str, text: str) -> bool:
        return re.search(self._patterns[cue], text) is not None
