"""Pieces of LaTeX that know how tightly they hold together, and how tall they are.

Brackets have fixed sizes wherever they hold no matrix, so that a line may be broken inside them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

# From loosest to tightest.
FOR, IFF, IMPLIES, OR, AND, NOT, RELATION, SUM, TENSOR, PRODUCT, RAISED, LOWERED, ATOM = range(13)
# The height sizes the brackets round a piece.
FLAT, BRACKETED, FRACTION, OPERATOR, MATRIX = range(5)
_SIZES = (("", ""), (r"\bigl", r"\bigr"), (r"\Bigl", r"\Bigr"), (r"\biggl", r"\biggr"), (r"\left", r"\right"))


class Piece(NamedTuple):
    text: str
    level: int = ATOM
    height: int = FLAT
    open: str = ""  # the operator at its end that would swallow a further factor


def fence(inner: Piece, left: str = "(", right: str = ")", head: str = "") -> Piece:
    before, after = _SIZES[inner.height]
    gap = " " if left[-1].isalpha() else ""
    head += r"\!" if head and inner.height == MATRIX else ""
    return Piece(f"{head}{before}{left}{gap}{inner.text}{gap}{after}{right}", ATOM, max(inner.height, BRACKETED))


def join(separator: str, pieces: Iterable[Piece], level: int = SUM) -> Piece:
    parts = list(pieces)
    text = separator.join(part.text for part in parts)
    return Piece(text, level, max(part.height for part in parts), parts[-1].open)


def at_least(level: int, piece: Piece, closed: bool = False) -> Piece:
    return fence(piece) if piece.level < level or (closed and piece.open) else piece


def lowered(base: Piece, script: str) -> Piece:
    small = re.sub(r"\\[Bb]igg?[lr]\b", "", script)  # these would keep their size in a subscript
    return Piece(f"{base.text}_{{{small}}}", LOWERED, base.height)


def times(left: Piece, right: Piece) -> Piece:
    numeric = right.text[0] in "0123456789." or (left.text[-1].isdigit() and right.text.startswith(r"\frac"))
    if numeric:
        return join(r" \cdot ", (left, right), PRODUCT)
    wordy = right.text.startswith((r"\mathit", r"\mathrm")) or re.search(
        r"\\mathit\{[^{}]*\}$|\\mathrm\{d\}.$", left.text
    )
    has_bars = left.text.endswith("Vert") and right.text.startswith(r"\lVert")
    return join(r" \, " if wordy or has_bars else " ", (left, right), PRODUCT)


def prefixed(head: str, body: Piece, height: int, op: str) -> Piece:
    """A big operator before its operand."""
    operand = at_least(PRODUCT, body)
    # TeX leaves no room between an operator and an opening bracket or bar.
    gap = r" \, " if re.match(r"(\\[Bb]igg?l)?(\(|\\l[Vv]ert)", operand.text) else " "
    return Piece(head + gap + operand.text, PRODUCT, max(height, operand.height), op)


def in_text_style(latex: str) -> str:
    """Sums and fractions are small inside a sentence or a fraction, and so are the brackets round them."""
    return re.sub(r"\\(?:Big|bigg)([lr])\b", r"\\big\1", latex)
