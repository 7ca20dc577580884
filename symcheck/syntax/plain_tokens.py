"""How plain text is cut into tokens."""

import re
import unicodedata

from symcheck.documents.tokens import Token, token_of

GREEK = dict(
    zip(
        "αβγδεϵζηθϑικλμµνξπρϱσςτυφϕχψωΓΔ∆ΘΛΞΠΣΥΦΨΩ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon epsilon zeta eta theta theta iota kappa lambda mu mu nu xi pi rho rho "
            "sigma sigma tau upsilon phi phi chi psi omega Gamma Delta Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi "
            "Omega",
        ),
        strict=True,
    )
)
SIGNS = {
    **dict.fromkeys("−–—‐‑﹣－", "-"),
    **dict.fromkeys("′’‘´ʹʼ`", "'"),
    **dict.fromkeys("·⋅∗∙•", "*"),
    **dict.fromkeys(("≤", "⩽", "≦", "=<"), "<="),
    **dict.fromkeys(("≥", "⩾", "≧"), ">="),
    **dict.fromkeys(("≠", "<>"), "!="),
    **dict.fromkeys(("±", "+/-"), "+-"),
    "≈": "~=",
    "∼": "~",
    "∣": "|",
    "→": "->",
    "==": "=",
    "**": "^",
    "÷": "/",
    "⁄": "/",
    "…": "...",
    "＝": "=",
    "（": "(",
    "）": ")",
    "：": ":",
}
WORDS = {"∈": "in", "⇒": "implies", "⟹": "implies", "=>": "implies", "⇔": "iff", "⟺": "iff", "<=>": "iff"}
WORDS |= {"∧": "and", "∨": "or", "¬": "not", "√": "sqrt", "⊆": "subset", "∞": "inf"}
_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ⊤ⁿᵏ", "₀₁₂₃₄₅₆₇₈₉ᵢⱼₖₗₘₙₚ"
_ACCENTS = {"\u0304": "bar", "\u0305": "bar", "\u0302": "hat", "\u0303": "tilde"}
_TOKEN = re.compile(
    rf"""(?P<space>(?:[\s\u200b-\u200d\u2060\ufeff]|\#.*)+)
    |(?P<raised>[{_RAISED}]+)
    |(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)
    |(?P<name>(?:[^\W\d_{_RAISED}ʹʼ]|∆)(?:[^\W{_RAISED}ʹʼ]|[\u0300-\u036f])*)
    |(?P<string>"(?:\\"(?=[^"\n]*")|[^"])*"|[“„][^“”]*[”“])
    |(?P<sign><=>|->|\+/-|\.\.\.?|[<>!~=:]=|=[<>]|<>|\+-|\*\*|.)""",
    re.VERBOSE,
)


def plain_name(text: str) -> str:
    """The name that `λ₁` or `x̄` stands for: `lambda_1`, `xbar`."""
    text = unicodedata.normalize("NFKD", re.sub(f"(?<![_{_LOWERED}])(?=[{_LOWERED}])", "_", text))
    return unicodedata.normalize("NFC", "".join(GREEK.get(letter) or _ACCENTS.get(letter, letter) for letter in text))


def _lowered(raised: str) -> str:
    """Raised letters on the line: `⁻¹ᵀ` is `^-1^T`, and `ⁿ⁺¹` is `^(n+1)`."""
    text = unicodedata.normalize("NFKC", raised).replace("⊤", "T").replace("−", "-")
    exponents = filter(None, re.split(r"(-?T)", text))
    return "".join(f"^{each}" if re.fullmatch(r"\+|-?(\d+|[a-zT])", each) else f"^({each})" for each in exponents)


def tokenize(text: str, line: int = 1, column: int = 1) -> list[Token]:
    """The tokens of plain text that starts at the given place, and an `end` token after them."""
    tokens: list[Token] = []
    origin, spaced, after = -column, True, (line, column)
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup or "", match[0]
        if word == " ":
            spaced = True
            continue
        token = token_of((kind, word, line, match.start() - origin, spaced, "", 0))
        if kind == "string":
            tokens.append(token.respelt(kind, re.sub(r"[ \t]*\n\s*", " ", word[1:-1]).replace('\\"', '"')))
        elif kind == "raised":
            tokens += [token.respelt(part.kind, part.text) for part in tokenize(_lowered(word))[:-1]]
        elif word in WORDS:
            tokens.append(token.respelt("name", WORDS[word]))
        elif kind == "sign":
            tokens.append(token.respelt(kind, SIGNS[word]) if word in SIGNS else token)
        elif kind != "space":
            tokens.append(token if word.isascii() else token.respelt(kind, plain_name(word).replace("−", "-")))
        if "\n" in word:
            line, origin = line + word.count("\n"), match.start() + word.rindex("\n")
        if not (spaced := kind == "space"):
            after = line, match.end() - origin
    return [*tokens, Token("end", "", *after)]


def depth_change(token: Token) -> int:
    return {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}.get(token.text, 0) if token.kind == "sign" else 0


def ends_operand(token: Token) -> bool:
    return token.kind in ("name", "number") or (token.kind == "sign" and token.text in (")", "]", "'"))
