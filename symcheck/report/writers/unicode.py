"""The LaTeX that symcheck writes, as one line of Unicode: `(XᵀX)⁻¹Xᵀy`, `‖x‖²`, `λ₁(S)`."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from latex2mathml.symbols_parser import convert_symbol

_TOKEN = re.compile(r"\\text\{(?:\\.|[^{}])*\}|\\(?:begin|end)\{\w+\}|\\operatorname\*?|\\[A-Za-z]+|\\.|\S")
_SIGNS = {r"\top": "T", r"\lVert": "‖", r"\rVert": "‖", r"\lvert": "|", r"\rvert": "|", r"\dots": "…", r"\cdot": "·"}
_SIGNS |= {r"\quad": "  ", r"\qquad": "    ", r"\,": " ", r"\;": " ", ",": ", ", ";": "; ", r"\mid": "|", "-": "−"}
_SIGNS |= {r"\sim": "∼", r"\perp": "⊥"}
_SILENT = re.compile(r"\\(!|left|right|[Bb]igg?[lr]|operatorname\*?|math(it|rm))")
_APART = re.compile(r"\\(operatorname\*?|mathit|frac|sum|prod|max|min|det|dim|exp|log|(arc)?(sin|cos|tan))")
_INFIXES = {*"=<>+−×≤≥≠≈∈⊆∼⟹⟺⊗⊙∩±⪰≽≻→", r"\mid"}
_ACCENTS = {r"\bar": "\u0304", r"\hat": "\u0302", r"\tilde": "\u0303"}
_FONTS = {r"\mathbb": {"R": "ℝ"}, r"\mathbf": {"1": "𝟏"}, r"\mathcal": {}}
_RAISED = dict(zip("0123456789+−()×dijkmnprtT⊥", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ˣᵈⁱʲᵏᵐⁿᵖʳᵗᵀᗮ", strict=True))
_LOWERED = dict(zip("0123456789+−=()aehijklmnprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₚᵣₛₜᵤᵥₓ", strict=True))
_ONE_FACTOR = re.compile(r"(\d[\d.]*|∂|∂?\w[\u0300-\u036f]?|[^\W\d]\w+\([^()]*\)|‖[^‖]*‖|\([^()]*\))[₀-ₜᵢⱼ²³⁰-⁹ᵀ]*")


def to_unicode(latex: str) -> str:
    """
    >>> to_unicode(r"\\frac{1}{n} \\lVert X^{\\top} \\bar{x} \\rVert^{2} \\le \\lambda_{1}(S)")
    '1/n ‖Xᵀx̄‖² ≤ λ₁(S)'
    >>> to_unicode(r"\\lvert a \\rvert - \\lvert -b \\rvert")
    '|a| − |−b|'
    """
    return unicodedata.normalize("NFC", _group(iter(_TOKEN.findall(latex))).strip())


def _group(tokens: Iterator[str], is_script: bool = False) -> str:
    """Up to the end of the group. Factors touch, unless one is a word, a fraction or a big operator."""
    text, after_operand, wants_gap = "", False, False
    for token in tokens:
        if token == "}":
            break
        part = _part(token, tokens)
        is_apart = bool(_APART.fullmatch(token))
        is_infix = (part in _INFIXES or token in _INFIXES) and (after_operand or part not in "+−±")
        if token in ("^", "_"):
            wants_gap = wants_gap or part[0] in "^_"
        elif is_script:
            part = part.strip() if token in (",", r"\,") else part
        elif is_infix:
            part, wants_gap = f" {part} ", False
        elif part:
            has_gap = (is_apart and after_operand) or (wants_gap and (part[0].isalnum() or part[0] == "‖"))
            part, wants_gap = " " + part if has_gap else part, is_apart or token == r"\sqrt"
        text += part.lstrip() if text.endswith(" ") and part.strip() else part
        if part.strip():
            is_opening = part.strip() in ("(", "[", "{", ",", ";", "‖", "|", "−") and not token.startswith(r"\r")
            after_operand = not is_infix and not is_opening
    return text.rstrip()


def _argument(tokens: Iterator[str], is_script: bool = False) -> str:
    return _group(tokens, is_script) if (first := next(tokens)) == "{" else _part(first, tokens)


def _part(token: str, tokens: Iterator[str]) -> str:
    if token in ("^", "_"):
        script, small = _argument(tokens, is_script=True), _RAISED if token == "^" else _LOWERED
        with suppress(KeyError):
            return "".join(small[character] for character in script)
        return token + (script if len(script) == 1 else f"({script})")
    if token == "{":
        return _group(tokens)
    if token == r"\frac":
        return f"{_bracketed(_argument(tokens))}/{_bracketed(_argument(tokens))}"
    if token == r"\sqrt":
        return "√" + _bracketed(_argument(tokens))
    if token in _ACCENTS:
        return _argument(tokens) + _ACCENTS[token]
    if token in _FONTS:
        return _FONTS[token].get(letter := _argument(tokens), letter)
    if token.startswith((r"\operatorname", r"\mathit", r"\mathrm")):
        return _argument(tokens)
    if token.startswith(r"\text{"):
        return token[6:-1].replace("\\", "")
    if token.startswith((r"\begin", r"\end")) or token in ("&", r"\\"):
        return {"&": ", ", r"\\": "; "}.get(token, "[" if token.startswith(r"\begin") else "]")
    if token in _SIGNS or _SILENT.fullmatch(token):
        return _SIGNS.get(token, "")
    code = convert_symbol(token) if token[1:].isalpha() else None
    return chr(int(code, 16)) if code else token.removeprefix("\\")


def _bracketed(text: str) -> str:
    return text if _ONE_FACTOR.fullmatch(text) else f"({text})"
