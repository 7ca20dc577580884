"""What a reader makes of a file: sections of declarations, prose and claims, each with its place."""

from typing import Literal, NamedTuple

from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, conjunction


class Place(NamedTuple):
    file: str
    line: int
    column: int = 1


class Citation(NamedTuple):
    """A hint for the search: `by rayleigh(S = A + B)`, `by induction(k)`. An argument's name may be None."""

    name: str
    arguments: tuple[tuple[str | None, Term], ...] = ()


class Link(NamedTuple):
    """One link of a chain or one side of an `and`: what gets a verdict and side conditions of its own."""

    statement: Term
    place: Place
    reason: str = ""
    citations: tuple[Citation, ...] = ()
    rivals: tuple[Term, ...] = ()  # its other readings. It has a verdict only if they all have the same one
    advice: str = ""  # how to write it with one reading
    proviso: str = ""  # unread words that may restrict it, so that a proof stands but a counterexample does not


class Claim(NamedTuple):
    name: str
    statement: Term
    links: tuple[Link, ...]
    symbols: tuple[Symbol, ...]  # all that is declared so far, each after the symbols that it needs
    assumptions: tuple[Term, ...]
    place: Place
    expected: Literal["proved", "refuted"] = "proved"
    title: str = ""
    triggers: tuple[tuple[Term, ...], ...] = ()  # `when PATTERN, PATTERN`: where the search tries it as a lemma
    constraining: tuple[Term, ...] = ()  # the assumptions that became constraints of its optima, though unwritten there


class Unreadable(NamedTuple):
    """A statement that has no meaning. It gets the verdict `error`."""

    name: str
    message: str
    place: Place
    hint: str = ""
    quotable: bool = True  # whether a report may show the line at its place


class Declaration(NamedTuple):
    symbols: tuple[Symbol, ...]
    place: Place


class Definition(NamedTuple):
    term: Term  # a "def" node whose arguments are the parameters
    place: Place
    bounds: tuple[Term, Term] | None = None  # of a family


class Assumption(NamedTuple):
    statement: Term
    place: Place


class Note(NamedTuple):
    """Prose for the derivation."""

    text: str
    place: Place


Item = Claim | Unreadable | Declaration | Definition | Assumption | Note


class Section(NamedTuple):
    name: str  # empty for what stands before the first `section`
    title: str
    items: tuple[Item, ...]


class Unchecked(NamedTuple):
    """A display that gave no item."""

    place: Place
    reason: str


class Source(NamedTuple):
    file: str
    sections: tuple[Section, ...]
    inputs: tuple[str, ...] = ()  # the file itself, and all that it names: included files, macro files and tables
    unchecked: tuple[Unchecked, ...] = ()
    is_page: bool = False  # a document that declares nothing
    consulted: tuple[str, ...] = ()  # those inputs that are no part of it, such as its book's main file


def links(statement: Term) -> list[Term]:
    """The parts of a statement that each have side conditions of their own."""
    if statement.op == "and":
        return [link for part in statement.args for link in links(part)]
    if statement.op == "implies":
        return [Term("implies", statement.args[0], link) for link in links(statement.args[1])]
    if statement.op in ("forall", "each"):
        return [statement.with_args((link, *statement.args[1:])) for link in links(statement.args[0])]
    return [statement]


def guard_of(term: Term, place: int) -> Term | None:
    """What holds wherever the argument at this place counts. Elsewhere it need not be defined."""
    before = term.args[:place]
    if before and term.op in ("implies", "and"):
        return conjunction(before)
    if before and term.op == "or":
        return conjunction(Term("not", part) for part in before)
    if before and term.op == "mul" and before[0].op == "indicator":  # as in `sum(... where ...)`
        return before[0].args[0]
    return None
