"""What a document is made of. A walk gives these in the order of reading."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from symcheck.documents.macros import Macros
from symcheck.documents.stream import Locate, Stream
from symcheck.documents.tokens import Fault, Token


@dataclass(frozen=True)
class Part:
    file: str
    at: Token


@dataclass(frozen=True)
class Prose(Part):
    """The text between two other parts. It keeps markup such as `\\emph` and `\\eqref`, but no comments."""

    text: str


@dataclass(frozen=True)
class Heading(Part):
    """The formulas of its title follow it, as `Inline` parts."""

    level: int  # a smaller one stands higher
    title: str


@dataclass(frozen=True)
class Environment(Part):
    """One end of a LaTeX environment or a MyST directive that holds prose, such as a theorem or a proof."""

    name: str
    begins: bool


@dataclass(frozen=True)
class Comment(Part):
    text: str  # what follows `symcheck:`, which is also where `at` is

    @property
    def is_correction(self) -> bool:
        """Whether it is for the referee, and so leaves its page without declarations."""
        return self.text.split()[:1] in (["ignore"], ["read"])


@dataclass(frozen=True)
class Display(Part):
    cut: Callable[[], list[Token]]  # many displays are never read, so their tokens are made only when asked for
    macros: Macros  # as they are defined at this place
    fault: Fault | None = None  # such as a missing end

    @cached_property
    def tokens(self) -> list[Token]:
        """Only macros that open or close a display are expanded yet."""
        return self.cut()


@dataclass(frozen=True)
class Inline(Part):
    text: str
    locate: Locate
    macros: Macros

    @property
    def tokens(self) -> list[Token]:
        return Stream(self.text, self.locate).rest()


@dataclass(frozen=True)
class Unread(Part):
    """What looks like a display, in a place or a form that is not read."""

    reason: str
    typeset: bool = False  # whether the document's readers see it as a formula


@dataclass(frozen=True)
class Problem(Part):
    fault: Fault
    loses_text: bool  # a file or a comment went unread, and it may have held declarations
