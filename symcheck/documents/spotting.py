"""Telling formulas from other text by their looks, where the markup leaves it open."""

import re
from collections.abc import Iterator

from symcheck.documents.vocabulary import DISPLAYS

RELATION = re.compile(r"[=<>≤≥≠≈]|\\(?:[lgn]e(?:q|\b|(?=\d))|approx|sim|propto|succ|prec|equiv|perp)")
_LONGEST = 2000  # characters of a formula that are looked at
_OPENING = re.compile(
    rf"\\begin\s*\{{(?:{'|'.join(sorted(DISPLAYS))})\*?\}}|\.\. math::|(?:```|:::)[ ]*\{{?math\b"
    rf"|\$\$(?P<dollars>(?:[^$]|\$(?!\$)){{1,{_LONGEST}}}+)\$\$|\\\[(?P<brackets>(?:[^\\]|\\[^][]){{1,{_LONGEST}}}+)\\\]"
)
_IN_INLINE = re.compile(r"\\\[|\\begin(?=\s*\{(\w+))|\\(?s:.)|\n[ \t>]*\n|[{}$]")
_COMMAND = re.compile(r"\\(?:text\w*|mbox|label|tag|operatorname|math\w+|begin|end)\s*\{[^{}]*\}|\\[a-zA-Z]+|%.*")
_OPTIONS = re.compile(r"\[[^][]*=[^][]*\]")
_WORD = re.compile(r"[^\W\d_][a-z]{3}")


def displays_in(text: str, start: int, end: int) -> Iterator[int]:
    """Where displays seem to start. Shell scripts and regular expressions have `$$` and `\\[` too."""
    while match := _OPENING.search(text, start, end):
        content = match["dollars"] or match["brackets"]
        if content and not RELATION.search(content):
            start = match.start() + 2  # its second `$$` may open a real one
        else:
            yield match.start()
            start = match.end()


def closing_sign(text: str, start: int, end: int, closing: str) -> int | None:
    """Where the inline formula ends that `\\(` or the like opens; None if a display comes first."""
    found = text.find(closing, start, min(end, start + _LONGEST))
    return None if found < 0 or _OPENING.search(text, start, found) or "$$" in text[start:found] else found


def is_bare_formula(text: str) -> bool:
    """Whether this holds a relation, and neither words nor the marks that set formulas off from words."""
    text = _OPTIONS.sub("", text)
    if "$" in text or "\\(" in text or _OPENING.search(text) or not re.search(r"=|\\[lg]eq?\b", text):
        return False
    return not _WORD.search(_COMMAND.sub(" ", text))


def closing_dollar(text: str, start: int, end: int) -> int | None:
    """Where the inline formula ends whose content begins at `start`; None if its dollar is a stray one.

    A stray dollar, as in a price or a shell variable, must not take the first half of a display's `$$` for its partner.
    """
    depth, end = 0, min(end, start + _LONGEST)
    for match in _IN_INLINE.finditer(text, start, end):
        sign = match[0]
        if sign == "\\[" or match[1] in DISPLAYS or sign.startswith("\n") or (sign == "}" and not depth):
            break
        if sign in ("{", "}"):
            depth += 1 if sign == "{" else -1
        elif sign == "$" and not depth:
            rest = text[match.start() : end].partition("\n\n")[0]
            pairs_up = (rest.count("$") - rest.count("\\$")) % 2 == 1  # as in $a$$b$
            if rest.startswith("$$") and (text[match.start() - 1].isspace() or not pairs_up):
                break
            return match.start()
    return None
