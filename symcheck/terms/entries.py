"""Pieces for definitions and side conditions: sums over entries, and bounds on indices."""

from collections.abc import Callable

from symcheck.terms.shapes import BINDERS
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var


def new_index(*near: Term, name: str = "i") -> Symbol:
    """An integer symbol that is neither free nor bound in the terms."""
    bound = [symbol for term in near for node in term.walk() if node.op in BINDERS for symbol in node.bound]
    return Symbol(name, kind="integer").fresh([*bound, *(symbol for term in near for symbol in term.free)])


def total(size: Size, body: Callable[[Term], Term], *near: Term) -> Term:
    if size is ONE:
        return body(number(1))
    index = new_index(*near, integer(size))
    return Term("sum", body(var(index)), number(1), integer(size), data=(index,))


def unit(size: Size, index: Term) -> Term:
    return Term("part", identity(size), Term("all"), index)


def by_entries(shape: tuple[Size, Size], value: Callable[[Term, Term], Term], *near: Term) -> Term:
    def row(i: Term) -> Term:
        return total(shape[1], lambda j: value(i, j) * (unit(shape[0], i) * unit(shape[1], j).T), i, *near)

    return total(shape[0], row, *near, integer(shape[1]))


def diagonal(size: Size, value: Callable[[Term], Term], *near: Term) -> Term:
    return total(size, lambda j: value(j) * (unit(size, j) * unit(size, j).T), *near)


def ordered(*sizes: Size | int) -> list[Term]:
    """That each is at most the next, where that is not plain."""
    pairs = zip(map(Size.of, sizes), map(Size.of, sizes[1:]), strict=False)
    return [Term("le", integer(a), integer(b)) for a, b in pairs if (gap := (b - a).constant) is None or gap < 0]


def invertible(a: Term) -> Term:
    return Term("ne", a, number(0)) if a.shape == SCALAR else Term("is", a, data="invertible")
