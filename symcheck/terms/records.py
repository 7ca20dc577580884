"""All that is known of one operator. The records are in `operators` and `functions`."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from symcheck.terms.symbols import Shape

if TYPE_CHECKING:
    from symcheck.terms.term import Term


class Operator(NamedTuple):
    """`shape` takes the arguments, and `data` if there is a payload. The last three take the whole term.

    The kernel trusts those three. The evaluator uses none of them, so that it can catch a mistake in them.
    """

    name: str
    shape: Callable[..., Shape]
    payload: type = type(None)
    spellings: tuple[str, ...] = ()  # by which users call it as a function, in plain text and in LaTeX
    latex_spellings: tuple[str, ...] = ()  # further ones
    latex: str = ""  # LaTeX's own command for it
    # Linear in all its arguments together, as `+` is; in each, as a product is; or in the first, as `A[i, j]` is.
    linear: Literal["jointly", "each", "first"] | None = None
    is_polynomial: bool = False  # in the entries of its arguments, though not linear
    is_symmetric: bool = False  # its two arguments may change places
    is_folded: bool = False  # the normal form keeps it whole, and a proof opens it by the rule "definition"
    definition: Callable[[Term], Term | None] = lambda term: None  # its value in more basic operators
    domain: Callable[[Term], list[Term]] = lambda term: []  # where it is defined, given that its arguments are
    owes: Callable[[Term], list[Term]] = lambda term: []  # what a proof must show of its arguments, and may not assume


OPERATORS: dict[str, Operator] = {}


def register(*records: Operator) -> None:
    OPERATORS.update((record.name, record) for record in records)
