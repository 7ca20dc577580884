"""Edits of a term that need no knowledge of the page, and that no unstated hypothesis is likely to account for."""

from collections.abc import Iterator

from symcheck.checking.slips import SLIPS, Slip, is_square
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number, substitute, var


def _index(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("member", "part"):
        used = {arg for part in statement.walk() if part.op in ("member", "part", "sum") for arg in part.args[1:]}
        used |= {part.args[0] for part in statement.walk() if part.op == "member"}
        others = sorted((index for index in used if index.op == "var"), key=lambda index: index.symbol)
        for position in range(1 if term.op == "part" else 0, len(term.args)):
            if (index := term.args[position]).size is not None:
                near = [integer(index.size + step) for step in (1, -1)]
                yield from (
                    term.with_args((*term.args[:position], i, *term.args[position + 1 :])) for i in others + near
                )
    free = sorted(symbol for symbol in term.free if symbol.kind == "integer")
    if len(free) == 2:
        yield substitute(term, {free[0]: var(free[1]), free[1]: var(free[0])})


def _transpose(term: Term, statement: Term) -> Iterator[Term]:
    """Not of a square product, which the page may know to be symmetric."""
    if (
        not is_square(term)
        or term.op in ("var", "member")
        or term.args[0].op in ("var", "member")
        and not term.args[1:]
    ):
        yield from SLIPS["transpose"](term, statement)


def _inverse(term: Term, statement: Term) -> Iterator[Term]:
    if is_square(term) and term.op in ("mul", "add", "sub", "transpose", "var", "member"):
        yield Term("pow", term, number(-1))
        yield from [Term("pow", term.args[0], number(-1))] if term.op == "transpose" else []
    elif is_square(term) and term.op == "pow" and term.args[1] is number(-1):
        yield term.args[0]


def _inner_sign(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub"):
        yield Term("sub" if term.op == "add" else "add", *term.args)


def _range(term: Term, statement: Term) -> Iterator[Term]:
    """Off by one. Where a range ends at another name, the page may know that the further terms are 0."""
    if term.op in ("sum", "prod") and (first := term.args[1].size) and (last := term.args[2].size):
        for ends in ((first + 1, last), (first - 1, last), (first, last - 1), (first, last + 1)):
            yield term.with_args((term.args[0], *map(integer, ends)))


def _power(term: Term, statement: Term) -> Iterator[Term]:
    """Not of a matrix, which may be idempotent."""
    if term.shape == SCALAR:
        yield from SLIPS["mend a power or root"](term, statement)


def _square(term: Term, statement: Term) -> Iterator[Term]:
    if term.shape == SCALAR and term.op in ("add", "sub", "norm") and term not in statement.args:
        yield Term("pow", term, number(2))


def _operation(term: Term, statement: Term) -> Iterator[Term]:
    if term.op in ("add", "sub") and term.shape == SCALAR:
        yield Term("pow", term, number(2))
    if term.op == "add" and term.shape == SCALAR:
        first, last = term.args
        yield first.with_args((first.args[0], first.args[1] * last)) if first.op in ("add", "sub") else first * last
    if term.op in ("log", "exp"):
        yield term.args[0]
    if term.shape == SCALAR and term.size is None and term.op not in ("num", "add", "sub", "neg", "log", "exp"):
        yield from (Term("log", term), Term("exp", term))
    if term.op == "exp":
        yield term.with_args([-term.args[0]])
    if term.op == "neg" and term.args[0].op == "exp":
        yield term.args[0].with_args([-term.args[0].args[0]])


def _positions_of_terms(term: Term) -> range:
    return range(len(term.args) if term.op in ("add", "sub", "block", "exp") else 0)


def _small_factor(term: Term, statement: Term) -> Iterator[Term]:
    """Also deep inside a formula, and with a sign."""
    for position in _positions_of_terms(term):
        for meant in (number(2) * term.args[position], term.args[position] / number(2)):
            yield term.with_args((*term.args[:position], meant, *term.args[position + 1 :]))
    if term in statement.args:
        yield from (-(number(2) * term), -(term / number(2)))


def _as_in_claims(*changes: str) -> list[tuple[str, Slip]]:
    return [(change, SLIPS[change]) for change in changes]


OF_SIGNS = _as_in_claims("change a sign")
OF_INDICES: list[tuple[str, Slip]] = [("mend an index", _index)]
OF_LONG_FORMULAS: list[tuple[str, Slip]] = [
    ("transpose", _transpose),
    ("invert", _inverse),
    ("change a sign", _inner_sign),
    ("mend a power or root", _square),
]
# The likeliest first.
EDITS: list[tuple[str, Slip]] = [
    *_as_in_claims("change a sign", "mend a constant", "change the order of the factors"),
    ("transpose", _transpose),
    *_as_in_claims("move the transpose", "invert", "use the other divisor", "add a factor"),
    ("mend the range", _range),
    ("mend a power or root", _power),
    ("mend an index", _index),
    ("add a factor", _small_factor),
    ("mend an operation", _operation),
    ("invert", _inverse),
]
