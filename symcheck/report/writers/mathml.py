"""LaTeX as MathML. The converter does the work; what is here sets its brackets and spaces as TeX would."""

import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from html import unescape
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_REWRITES = (
    (r"\\operatorname\*\{arg\\,(m..)\}", r"\\operatorname{arg\1}\\limits"),
    (r"(\\(?:sum|prod|max|min))_", r"\1\\limits_"),
    (r"\\begin\{bmatrix\}", r"{\g<0>"),
    (r"\\end\{bmatrix\}", r"\g<0>}"),
    (r"\\!|\\big[lr]", ""),  # browsers pad a stretched bracket, which is too much for so small a change
    (r"\\((?:arc)?(?:sin|cos|tan)|exp|log)\b", r"\\operatorname{\1}"),
)
_UNCONVERTED = {r"\lVert": "‖", r"\rVert": "‖", r"\lvert": "|", r"\rvert": "|", r"\langle": "⟨", r"\rangle": "⟩"}
_UNCONVERTED |= {r"\textasciicircum ": "^", r"\textasciitilde ": "~", "argmax": "arg max", "argmin": "arg min"}
_UNCONVERTED |= {f"\\{sign}": sign for sign in "_%&#${}"}
_LEFT_OVER = re.compile("|".join(map(re.escape, _UNCONVERTED)))
_CLOSING = tuple(")]}|‖⟩")
_BRACKETS = (*"([{⟨", *_CLOSING)
# An author's `\href`, `\style` or `\includegraphics` would give others, which run code or reach the network.
_ATTRIBUTES = re.compile(
    r"math(variant|size)|m(in|ax)size|[lr]space|width|height|depth|stretchy|fence|form|largeop|movablelimits|notation"
    r"|accent(under)?|displaystyle|scriptlevel|linethickness|column(align|lines|spacing)|rowspacing"
)
# Browsers know no font but the normal one, so letters are replaced by Unicode's.
_ALPHABETS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "double-struck": "DOUBLE-STRUCK", "script": "SCRIPT"}


class Unconvertible(Exception):
    pass


@lru_cache(4096)
def to_mathml(latex: str) -> str:
    for pattern, replacement in _REWRITES:
        latex = re.sub(pattern, replacement, latex)
    try:
        root = convert_to_element(latex)
    except Exception as error:  # its errors have no common class, and some are Python's own
        raise Unconvertible(latex) from error
    root.attrib.clear()
    _mend(root, in_script=False)
    # The converter's own serialiser would let text through as markup.
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _mend(parent: Element, in_script: bool) -> None:
    round_table = any(node.tag == "mtable" for node in parent)
    before = None
    for position, node in enumerate(parent):
        node.attrib = {name: value for name, value in node.items() if _ATTRIBUTES.fullmatch(name)}
        text = node.text = _LEFT_OVER.sub(lambda found: _UNCONVERTED[found[0]], unescape(node.text or ""))
        if text in ("⟺", "⟹", ":", ";"):
            node.tag = "mo"
        elif text == "~" and node.tag != "mtext":  # as the converter gives `\sim`
            node.tag, node.text = "mo", "∼"
        elif alphabet := _ALPHABETS.get(node.get("mathvariant", "")):
            node.text = "".join(_in_alphabet(letter, alphabet) for letter in text)
        elif node.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
            node.set("mathvariant", "normal")
        if node.tag == "mo":
            if text in _BRACKETS and not round_table:
                node.attrib.setdefault("stretchy", "false")
            after_factor = before is not None and (before.tag != "mo" or before.text in _CLOSING)
            is_sign = text == "−" and before is not None and not after_factor
            if in_script or is_sign or text in (*_BRACKETS, ".", "/") or text[:1].isalpha():
                node.set("lspace", "0.17em" if after_factor and text[:1].isalpha() else "0")
                node.set("rspace", "0.17em" if parent.tag == "munder" else "0")
        _mend(node, in_script or (position > 0 and parent.tag.startswith(("msub", "msup", "munder"))))
        if node.get("minsize"):  # Chromium stretches a bracket with an exponent only if it is not alone in the base
            node.set("symmetric", "true")
            parent[position] = Element("mrow")
            parent[position].extend([node, Element("mi")])
        before = node


def _in_alphabet(letter: str, alphabet: str) -> str:
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for spelling in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}", f"MATHEMATICAL BOLD {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(spelling)
    return letter
