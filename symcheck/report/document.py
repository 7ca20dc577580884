"""Derivations or a PCA report, before they have a format. Writers must escape every `str` in a span: it is text."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:  # a PCA report should not load the checker
    from symcheck.checking.results import Verdict


@dataclass(frozen=True)
class Formula:
    latex: str


@dataclass(frozen=True)
class Styled:
    text: str
    style: Literal["emphasis", "strong", "code"]


Span = str | Formula | Styled
Spans = tuple[Span, ...]


@dataclass(frozen=True)
class Heading:
    number: int | str  # a letter, for an appendix
    text: str


@dataclass(frozen=True)
class Paragraph:
    spans: Spans
    small: bool = False
    ends_proof: bool = False

    @property
    def words(self) -> str:
        """The text, without formulas or styled spans."""
        return "".join(span for span in self.spans if isinstance(span, str))


@dataclass(frozen=True)
class Directive:
    """A `symcheck:` comment, by which the document can be checked again."""

    text: str

    @property
    def line(self) -> str:
        """A comment must not end before its text does."""
        return " ".join(self.text.splitlines())


@dataclass(frozen=True)
class Row:
    """A line of a display, in LaTeX. Rows line up where `right` begins."""

    left: str
    right: str
    reason: Spans = ()


@dataclass(frozen=True)
class Display:
    rows: tuple[Row, ...]
    directives: tuple[str, ...] = ("skip",)
    ends_proof: bool = False


@dataclass(frozen=True)
class Statement:
    """A theorem, or a claim that is not one. Its first paragraph says which."""

    verdict: Verdict
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Table:
    """The first column names the rows; the others hold numbers."""

    head: list[str]
    rows: list[list[str]]
    caption: str = ""


@dataclass(frozen=True)
class Figure:
    saved: Callable[[str], bytes]  # takes "pdf" or "svg"
    caption: str


Block = Heading | Paragraph | Directive | Display | Statement | Table | Figure


@dataclass(frozen=True)
class Document:
    title: str
    summary: str
    blocks: tuple[Block, ...]
    footnote: str = ""  # it ends the summary; a fragment, which has none, ends with it

    @property
    def abstract(self) -> str:
        return f"{self.summary} {self.footnote}".strip()

    def body(self, fragment: bool) -> tuple[Block, ...]:
        return (*self.blocks, Paragraph((self.footnote,), small=True)) if fragment and self.footnote else self.blocks

    @property
    def contents(self) -> list[Heading]:
        """The headings, if there are enough to want a table of contents."""
        headings = [block for block in self.blocks if isinstance(block, Heading)]
        return headings if len([each for each in headings if isinstance(each.number, int)]) >= 8 else []

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]
