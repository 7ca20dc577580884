"""Users' text in LaTeX: it comes out as typed, in any script, with no more than the base fonts of pdfLaTeX.

A character that Computer Modern lacks stays as it is in the source. The document defines it as a drawing, taken from a
font on this computer, and marks the drawing with its text so that the PDF can be searched and copied from.
"""

import re
import textwrap
import unicodedata
import warnings
from functools import cache
from typing import Any

DEFINITIONS = r"""\def\symcheckcharacter#1#2{%
  \expandafter\protected\expandafter\def\csname u8:\detokenize{#1}\endcsname{#2}}
\protected\def\symcheckphrase#1{\ifcsname u8:\detokenize{#1}\endcsname\csname u8:\detokenize{#1}\endcsname\else#1\fi}
\def\symcheckmarked#1#2{\leavevmode\ifdefined\pdfliteral\pdfliteral page{/Span<</ActualText<FEFF#1>>>BDC}#2%
  \pdfliteral page{EMC}\else#2\fi}
\def\symcheckdrawn#1#2#3{\leavevmode\hbox to#2em{\strut\ifdefined\pdfliteral
  \pdfliteral{q \csname f@size\endcsname\space0 0 \csname f@size\endcsname\space0 0 cm .001 0 0 .001 0 0 cm #3 f Q}%
  \symcheckmarked{#1}{\pdfliteral page{3 Tr}x\hss x\pdfliteral page{0 Tr}}\else\hss?\hss\fi}}
"""
_ESCAPES = {
    **{sign: f"\\{sign}" for sign in "%&#"},
    **{sign: rf"{{\upshape\ttfamily\char{ord(sign)}}}" for sign in '\\{}_^~<>|"$'},
    "`": r"{\upshape\ttfamily\char18}",
    **{sign: f"{{{sign}}}" for sign in "[]"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_NATIVE = "ßæÆœŒøØı¡¿–—‘’“”…\u00a0"
_BUNDLED_FONTS = ("STIXGeneral", "DejaVu Serif", "DejaVu Sans")  # matplotlib ships these
_WORDS_IN_PHRASE = 6


class MissingGlyphWarning(UserWarning):
    """No font on this computer has a character."""


def escape(text: str) -> str:
    text = "".join(c for c in unicodedata.normalize("NFC", text) if unicodedata.category(c) != "Cc" or c == "\n")
    if text.isascii():
        return _plain(text)
    shaped = re.escape("".join({c for c in text if _is_shaped(c)}))
    if not shaped:
        return _plain(text)
    word = rf"[^\W\d_]?[{shaped}]+"
    parts = re.split(rf"({word}(?: [{shaped}]+){{0,{_WORDS_IN_PHRASE - 1}}})", text)
    return "".join(rf"\symcheckphrase{{{part}}}" if n % 2 else _plain(part) for n, part in enumerate(parts))


def escape_for_host(text: str) -> str:
    """For another document's contents and running heads, where none of our definitions hold."""
    latex = _plain("".join(filter(str.isprintable, unicodedata.normalize("NFC", text))))
    return "".join(c if c.isascii() or c in _NATIVE else f"{{{_accented(c) or '?'}}}" for c in latex)


def _plain(text: str) -> str:
    return re.sub(r"(?<=-)(?=-)|(?<=')(?=')", "{}", "".join(_ESCAPES.get(c, c) for c in text))  # no ligatures


def _is_shaped(character: str) -> bool:
    """Whether its look or place depends on its neighbours, as in Arabic, Hebrew and the scripts of India."""
    return "\u0590" <= character <= "\u109f" or unicodedata.category(character).startswith("M")


def character_definitions(latex: str) -> str:
    """Definitions of all that is not ASCII in this LaTeX."""
    if latex.isascii():
        return ""
    phrase = re.compile(r"\\symcheckphrase\{([^{}]*)\}")
    shown = re.sub(r"(?m)^%.*", "", latex)
    units = {*phrase.findall(shown), *(c for c in phrase.sub("", shown) if not c.isascii() and c not in _NATIVE)}
    missing = sorted({c for unit in units if not _accented(unit) for c in unit if not _font_with(c)})
    if missing:
        codes = ", ".join(f"U+{ord(c):04X}" for c in missing[:8]) + (", ..." if len(missing) > 8 else "")
        advice = "install one that does, such as Noto, and derive again; until then LaTeX prints the code"
        warnings.warn(f"no font on this computer has {codes}: {advice}", MissingGlyphWarning, stacklevel=2)
    return "".join(f"\\symcheckcharacter{{{unit}}}{{{_definition(unit)}}}\n" for unit in sorted(units))


def _accented(unit: str) -> str | None:
    letter, *marks = list(unicodedata.normalize("NFD", unit))
    if unit in ("ł", "Ł"):
        return r"\l" if unit == "ł" else r"\L"
    if not (letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS):
        return None
    base = f"\\{letter}" if letter in "ij" else letter
    return f"\\{_ACCENTS[marks[0]]}{{{base}}}"


def _definition(unit: str) -> str:
    code = unit.encode("utf-16-be").hex()
    if accented := _accented(unit):
        return rf"\symcheckmarked{{{code}}}{{{accented}}}"
    if len(unit) == 1 and unicodedata.category(unit) in ("Zs", "Zl", "Zp", "Cf"):
        return "" if unicodedata.category(unit) == "Cf" else r"\ "
    fonts = [_font_with(character) for character in unit]
    if None in fonts:
        return "".join(rf"\symcheckmarked{{{c.encode('utf-16-be').hex()}}}{{[U+{ord(c):04X}]}}\hskip0pt " for c in unit)
    advance, outline = _outline(unit, max(filter(None, fonts), key=lambda font: sum(_has(font, c) for c in unit)))
    breakable = unicodedata.east_asian_width(unit[0]) in "WF" or len(unit) > 1
    return rf"\symcheckdrawn{{{code}}}{{{advance:.3f}}}{{{outline}}}" + (
        r"\hskip0pt plus.1em\relax" if breakable else ""
    )


def _has(font: str, character: str) -> bool:
    return ord(character) in _characters(font)


@cache
def _characters(font: str) -> frozenset[int]:
    from matplotlib.ft2font import FT2Font

    try:
        face = FT2Font(font)
    except (OSError, RuntimeError):
        return frozenset()
    return frozenset(face.get_charmap() if face.scalable and "Last Resort" not in face.family_name else ())


@cache
def _fonts() -> list[str]:
    from matplotlib import font_manager

    bundled = [str(font_manager.findfont(font_manager.FontProperties(family=[name]))) for name in _BUNDLED_FONTS]
    installed = sorted(font_manager.findSystemFonts())
    return bundled + sorted(installed, key=lambda file: bool(re.search("bold|italic|oblique|emoji", file, re.I)))


def _font_with(character: str) -> str | None:
    invisible = unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cf")
    return next((font for font in _fonts() if invisible or _has(font, character)), None)


def _outline(text: str, font: str) -> tuple[float, str]:
    """The width in ems, and a PDF path in thousandths of an em."""
    import numpy as np
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath, text_to_path

    face = FontProperties(fname=font, size=1000)
    advance = text_to_path.get_text_width_height_descent(text + "|", face, False)[0]
    advance -= text_to_path.get_text_width_height_descent("|", face, False)[0]
    words: list[str] = []
    here: Any = None
    for points, code in TextPath((0, 0), text, prop=face).iter_segments(simplify=False):
        if code == Path.CURVE3:  # PDF has only cubic curves
            points = np.r_[(here + 2 * points[:2]) / 3, (points[2:] + 2 * points[:2]) / 3, points[2:]]
        operator = {Path.MOVETO: "m", Path.LINETO: "l", Path.CLOSEPOLY: "h"}.get(code, "c")
        words += [f"{value:.0f}" for value in points if operator != "h"] + [operator]
        here = points[-2:]
    return advance / 1000, textwrap.fill(" ".join(words), 120, break_on_hyphens=False)
