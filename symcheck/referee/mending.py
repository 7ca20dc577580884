"""The edits that count as evidence of a slip: those that no unstated hypothesis is likely to account for."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from symcheck.checking.slips import SLIPS, Slip, once, rewritten
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number, var

# A term or a factor that should go is not among them, since the page may know that it is 0 or 1.
_TELLING = (
    "change a sign",
    "mend a constant",
    "transpose",
    "change the order of the factors",
    "move the transpose",
    "invert",
    "use the other divisor",
    "add a factor",
)


def _index(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("member", "part"):
        used = {arg for part in statement.walk() if part.op in ("member", "part", "sum") for arg in part.args[1:]}
        used |= {part.args[0] for part in statement.walk() if part.op == "member"}
        others = sorted((index for index in used if index.op == "var"), key=lambda index: index.symbol)
        for position in range(term.op == "part", len(term.args)):
            if term.args[position].size is not None:
                yield from (term.with_args((*term.args[:position], i, *term.args[position + 1 :])) for i in others)
    if term.op == "part" and len(term.args) == 3:
        yield term.with_args((term.args[0], term.args[2], term.args[1]))


def _range(term: Term, statement: Term) -> Iterator[Term]:
    """Off by one. Where a range ends at another name, the page may know that the further terms are 0."""
    if term.op in ("sum", "prod") and (first := term.args[1].size) and (last := term.args[2].size):
        for ends in ((first + 1, last), (first - 1, last), (first, last - 1), (first, last + 1)):
            yield term.with_args((term.args[0], *map(integer, ends)))


def _power(term: Term, statement: Term) -> Iterator[Term]:
    """Not of a matrix, which may be idempotent."""
    if term.shape == SCALAR:
        yield from SLIPS["mend a power or root"](term, statement)


def _doubled(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("log", "exp") and term.args[0].op == term.op:
        yield term.args[0]


def _operation(term: Term, statement: Term) -> Iterator[Term]:
    if term.op == "add" and term.shape == SCALAR:
        yield Term("pow", term, number(2))
        first, last = term.args
        yield first.with_args((first.args[0], first.args[1] * last)) if first.op in ("add", "sub") else first * last
    if term.op == "sub" and term.shape == SCALAR:
        yield Term("pow", term, number(2))
    if term.op == "exp":
        yield term.with_args([-term.args[0]])
    if term.op == "neg" and term.args[0].op == "exp":
        yield term.args[0].with_args([-term.args[0].args[0]])


def _small_factor(term: Term, statement: Term) -> Iterator[Term]:
    """Also deep inside a formula, and with a sign."""
    if term.op in ("add", "sub"):
        yield from (term.with_args((term.args[0], change)) for change in _rescaled(term.args[1]))
        yield from (term.with_args((change, term.args[1])) for change in _rescaled(term.args[0]))
    if term.op in ("exp", "neg") or term in statement.args:
        inner = term if term in statement.args else term.args[0]
        for change in (*_rescaled(inner), -(number(2) * inner), -(inner / number(2))):
            yield change if inner is term else term.with_args([change])


def _rescaled(term: Term) -> list[Term]:
    return [number(2) * term, term / number(2)]


def _renaming(strays: Collection[str]) -> Slip:
    def slip(term: Term, statement: Term) -> Iterator[Term]:
        if term.op in ("var", "member") and term.symbol.name in strays:
            names = (part for part in statement.walk() if part.op in ("var", "member") and part.shape == term.shape)
            yield from (part for part in names if part is not term)
            yield from (var(symbol) for symbol in sorted(statement.free) if symbol.kind == "dimension")

    return slip


def edits(statement: Term, strays: Collection[str]) -> Iterator[tuple[str, Term]]:
    """`strays` are the names that occur nowhere else on the page."""
    if statement.op in ("lt", "gt"):
        yield "it is an equation", Term("eq", *statement.args)
    slips = [(change, SLIPS[change]) for change in _TELLING]
    slips += [("mend the range", _range), ("mend a power or root", _power)]
    slips += [("mend an index", _index), ("apply the function once", _doubled), ("add a factor", _small_factor)]
    slips += [("mend an operation", _operation), ("mend a name", _renaming(strays))]
    for change, slip in slips:
        yield from ((change, edited) for edited in _edited(statement, slip) if edited.free <= statement.free)
    for term in statement.walk():
        for meant in _renaming(strays)(term, statement):
            with suppress(ShapeError):
                yield "mend a name throughout", rewritten(statement, {term: meant}.get)


def _edited(statement: Term, slip: Slip) -> Iterator[Term]:
    args = statement.args
    if statement.op in ORDERS:  # some edit makes nearly any inequality true
        return
    for position in range(1) if statement.op == "forall" else reversed(range(len(args))):
        is_compound = statement.op in ("forall", "and")
        for arg in _edited(args[position], slip) if is_compound else once(args[position], statement, slip):
            with suppress(ShapeError):
                yield statement.with_args((*args[:position], arg, *args[position + 1 :]))
