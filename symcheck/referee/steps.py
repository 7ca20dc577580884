"""One relation of a page, as it is put to the judge."""

from dataclasses import dataclass
from typing import Literal

from symcheck.referee.context import Fact
from symcheck.referee.expressions import Expr
from symcheck.referee.fitting import Choices
from symcheck.referee.page import Chain
from symcheck.referee.relations import Relation

# How the page offers a step as following, if it does: as a later link of a chain, a second formula for a name that
# is argued for or merely written down ("echo"), a row under a row, or an equation between two expressions.
# An "aside" is a long equation that the page may as well impose.
Offer = Literal["link", "restatement", "echo", "row", "identity", "aside", ""]


@dataclass(frozen=True)
class Step:
    relation: Relation
    chain: Chain
    choices: Choices
    offer: Offer
    row: Fact | None = None  # the row before it
    others: tuple[Relation, ...] = ()  # its less likely readings
    later: tuple[Expr, ...] = ()  # the sides that the chain goes on to equate with it
    ahead: frozenset[str] = frozenset()  # the letters of the next side or row
    strays: frozenset[str] = frozenset()  # its letters that occur nowhere else
    is_doubtful: bool = False
