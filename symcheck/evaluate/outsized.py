"""Conditions on matrices too large to write out. Each is taken to be zero, or to have ones down its diagonal."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from symcheck.evaluate.limits import NoValue, Unsure
from symcheck.evaluate.matrices import scalar
from symcheck.evaluate.properties import has_property
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import quotient, sign
from symcheck.evaluate.scopes import Scope
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term

_OF_FULL_RANK = frozenset(("unit", "orthonormal", "orthogonal", "invertible", "pd"))
_KEEPING_ZERO = frozenset(("sum", "mean", "cov", "part", "E"))


class Diagonal(NamedTuple):
    """A matrix whose first `rank` diagonal entries are `entry`, and whose other entries are zero."""

    entry: Number
    rank: int


_NOUGHT = Diagonal(ZERO, 0)


def _diagonal(entry: Number, rank: int) -> Diagonal:
    return Diagonal(entry, rank) if rank and sign(entry) else _NOUGHT


def _added(a: Diagonal, b: Diagonal, factor: int) -> Diagonal:
    if a.rank and b.rank and a.rank != b.rank:
        raise Unsure("the diagonal has two values")
    return _diagonal(a.entry + b.entry * factor, max(a.rank, b.rank))


def _has(a: Diagonal, columns: int, name: str) -> bool:
    return has_property(scalar(a.entry), name) and (name not in _OF_FULL_RANK or a.rank == columns)


def can_be_met(scope: Scope, symbols: Collection[Symbol], facts: Collection[Term]) -> bool:
    """The scope holds the other symbols. The facts include their own side conditions, which are not checked again."""
    for zero_first in (False, True):
        try:
            values = {symbol: _choice(scope, symbol, zero_first) for symbol in symbols}
            if all(_holds(scope, values, fact) for fact in facts):
                return True
        except NoValue:
            continue
    return False


def _choice(scope: Scope, symbol: Symbol, zero_first: bool) -> Diagonal:
    """The value of the symbol, or of each of its members and outcomes."""
    rows, columns = scope.extent(symbol.shape)
    first, last = scope.extent(symbol.bounds) if symbol.bounds else (1, 1)
    if min(rows, columns) > 0 and first <= last:
        ones = Diagonal(ONE, min(rows, columns))
        for a in (_NOUGHT, ones) if zero_first else (ones, _NOUGHT):
            if all(_has(a, columns, name) for name in symbol.properties):
                return a
    raise Unsure("no plain value fits the declaration")


def _holds(scope: Scope, values: Mapping[Symbol, Diagonal], fact: Term) -> bool:
    """False also where it cannot tell."""
    if fact.op in ("and", "forall"):
        return all(_holds(scope, values, part) for part in fact.args if part.is_statement)
    if fact.op not in ("is", "eq", "ne") or not all(
        s in scope.integers for size in fact.args[0].shape for s in size.symbols
    ):
        return False
    sides = _values(scope, values, fact.args)
    if fact.op == "is":
        return _has(sides[0], scope.size(fact.args[0].shape[1]), fact.property_name)
    return (not _added(sides[0], sides[1], -1).rank) == (fact.op == "eq")


def _values(scope: Scope, values: Mapping[Symbol, Diagonal], terms: Iterable[Term]) -> list[Diagonal]:
    known: dict[Term, Diagonal | None] = {}

    def visit(term: Term) -> Diagonal | None:
        if term not in known:
            known[term] = value(term)
        return known[term]

    def value(term: Term) -> Diagonal | None:
        if term.op in ("var", "member") and term.symbol in values:
            return values[term.symbol]
        if term.shape == SCALAR and all(symbol in scope.integers or symbol in scope.values for symbol in term.free):
            return _diagonal(scope.number(term), 1)
        if term.op == "zeros":
            return _NOUGHT
        if term.op == "identity" and all(symbol in scope.integers for symbol in term.free):
            return _diagonal(ONE, scope.size(term.shape[0]))
        if term.op in _KEEPING_ZERO:
            return _NOUGHT if visit(term.args[0]) is _NOUGHT else None
        if term.op in ("def", "transpose"):
            return visit(term.args[0])
        if term.op not in ("add", "sub", "mul", "div"):
            return None
        a, b = map(visit, term.args)
        if term.op == "mul" and (a is _NOUGHT or b is _NOUGHT):
            return _NOUGHT
        if a is None or b is None:
            return None
        if term.op in ("add", "sub"):
            return _added(a, b, 1 if term.op == "add" else -1)
        if term.op == "div":
            return _diagonal(quotient(a.entry, b.entry), a.rank)
        ranks = [part.rank for part, factor in zip((a, b), term.args, strict=True) if factor.shape != SCALAR]
        return _diagonal(a.entry * b.entry, min(ranks, default=1))

    found = list(map(visit, terms))
    if None in found:
        raise Unsure("it is no plain diagonal matrix")
    return [a for a in found if a is not None]
