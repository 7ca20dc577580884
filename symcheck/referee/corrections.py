"""The two comments that correct the referee. A page that has no other `symcheck:` comment is still refereed."""

import re
from pathlib import Path
from typing import NamedTuple

from symcheck.documents.opening import comment_form
from symcheck.documents.parts import Comment
from symcheck.terms.claims import Place, Unreadable

PROPERTIES = ("symmetric", "diagonal", "orthonormal", "unit", "random")
_SYNONYMS = {"orthogonal": "orthonormal", "pd": "symmetric", "psd": "symmetric"}
_SIZE = r"[^\W_]+(?:\s*[-+]\s*[^\W_]+)*"
_READING = re.compile(
    rf"\s*read\s+(?P<names>[^:]+?)\s*:\s*(?P<properties>(?:(?:{'|'.join([*PROPERTIES, *_SYNONYMS])})\s+)*)"
    rf"(?:(?P<scalar>scalar)|(?P<vector>vector|row)(?:\s+(?P<length>{_SIZE}))?"
    rf"|matrix(?:\s+(?P<rows>{_SIZE})\s+x\s+(?P<columns>{_SIZE}))?)\s*"
)


class Correction(NamedTuple):
    names: list[str]
    kind: str
    sizes: list[str]
    properties: list[str]


class BadCorrection(Exception):
    """The page is then not refereed, since its findings might be those that the comment was to mend."""

    def __init__(self, item: Unreadable) -> None:
        self.item = item


def dismisses(comment: Comment) -> bool:
    return comment.text.split()[:1] == ["ignore"]


def is_readable(text: str) -> bool:
    return _READING.fullmatch(text) is not None


def correction_in(comment: Comment) -> Correction:
    if not (match := _READING.fullmatch(comment.text)):
        hint = "write it as `read A, B : symmetric matrix n x n`, `read x_i : vector p` or `read c : scalar`"
        place = Place(comment.file, comment.at.line, comment.at.column)
        raise BadCorrection(Unreadable(f"line {place.line}", "cannot read this correction", place, hint))
    return Correction(
        [name.strip() for name in match["names"].split(",")],
        match["scalar"] or match["vector"] or "matrix",
        [size for size in match.group("length", "rows", "columns") if size],
        [_SYNONYMS.get(word, word) for word in match["properties"].split()],
    )


def comment_for(file: str, text: str) -> str:
    """As the author would type it in this file."""
    return comment_form(Path(file)).format(text)
