"""Declared names in LaTeX, spelled so that the document reader finds the same names again."""

import re
import unicodedata

GREEK = frozenset(
    re.findall(
        r"\w+",
        "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
        "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    )
)
DIFFERENTIAL = r"\mathrm{d}"
_LABELLED = re.compile(r"(\D+?)([0-9]+|(?<=^[A-Z])[a-z]|[xyz]{2})")
_ACCENTED = re.compile(r"(.+)(bar|hat|tilde)")


def name_latex(name: str) -> str:
    """`xbar` is a barred x, `lambda_1` a Greek letter with a subscript, and `spread` one italic word."""
    stem, _, subscript = name.partition("_")
    if stem and subscript.isalnum() and _letter(stem):
        is_number = subscript.isascii() and subscript.isdigit()
        return f"{_letter(stem)}_{{{subscript if is_number else _word(subscript, 'mathrm')}}}"
    if name.endswith("star") and (letter := _letter(name.removesuffix("star"))):
        return f"{letter}^{{*}}"
    return _word(name, "mathit")


def split_label(name: str) -> tuple[str, str]:
    """A letter and the label that was typed after it, as in `S12`, `Sw` and `Sigmaxy`. The label may be empty."""
    found = _LABELLED.fullmatch(name)
    return (found[1], found[2]) if found and _letter(found[1]) and not _letter(name) else (name, "")


def _word(word: str, font: str) -> str:
    spelled = word.replace("_", r"\_")
    return _letter(word) or (rf"\{font}{{{spelled}}}" if word.isascii() else rf"\mathit{{\text{{{spelled}}}}}")


def _letter(word: str) -> str | None:
    if len(word) == 1 and word.isascii():
        return word
    if len(word) == 1 and (found := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(word, ""))):
        word = found[2].replace("LAMDA", "LAMBDA")
        word = word.lower() if found[1] == "SMALL" else word.title()
    if word in GREEK or word == "ell":
        return f"\\{word}"
    if (found := _ACCENTED.fullmatch(word)) and (letter := _letter(found[1])):
        return f"\\{found[2]}{{{letter}}}"
    return None
