"""Telling when two statements are the same but for their spelling, so that no repair is a repeat or a triviality."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import pairwise

from symcheck.checking.places import Route, put
from symcheck.checking.results import Repair
from symcheck.terms.arithmetic import factors_of
from symcheck.terms.claims import links
from symcheck.terms.shapes import OPTIMA, SYMMETRIC_PROPERTIES
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, number


def conclusion(statement: Term) -> tuple[Term, Callable[[Term], Term]]:
    """What stands under its ranges and premises, and how to put another statement there."""
    route: Route = ()
    while statement.op in ("forall", "each", "implies"):
        position = 1 if statement.op == "implies" else 0
        route, statement = (*route, (statement, position)), statement.args[position]
    return statement, partial(put, route=route)


def is_trivial(guess: Repair) -> bool:
    """Both sides are the same, a part cancels, an objective is constant, or a hypothesis restates the claim."""
    if any(map(_is_idle, guess.statement.walk())):
        return True
    core, _ = conclusion(guess.statement)
    if any(part.op == "implies" and outline(part.args[0]) == outline(core) for part in guess.statement.walk()):
        return True
    if len(core.args) == 2 and not _difference(*core.args):
        return True
    if guess.assumption is None:
        return False
    is_about_one_symbol = all(arg.op in ("var", "num", "zeros") for arg in core.args) and core.op != "eq"
    return is_about_one_symbol or outline(core) in map(outline, links(guess.assumption))


def _is_idle(term: Term) -> bool:
    if term.op in OPTIMA:
        return term.args[0].free.isdisjoint(term.bound)
    return term.op == "sub" and term.args[0] is term.args[1]


def cancelling(statement: Term) -> set[Term]:
    """The terms that are divided by themselves, or stand beside their inverse."""
    found = set()
    for term in statement.walk():
        if term.op == "div" and Counter(factors_of(term.args[1])) <= Counter(factors_of(term.args[0])):
            found.add(term.args[1])
        for pair in pairwise(factors_of(term)):
            found |= {one for one, other in (pair, pair[::-1]) if _is_inverse(other) and other.args[0] is one}
    return found


def _is_inverse(term: Term) -> bool:
    return term.op == "inv" or (term.op == "pow" and term.args[1] is number(-1))


def signed_terms(term: Term, sign: int = 1) -> list[tuple[Term, int]]:
    """The terms of a sum, each with its sign, and none that is 0."""
    if term.op in ("add", "sub"):
        return signed_terms(term.args[0], sign) + signed_terms(term.args[1], sign if term.op == "add" else -sign)
    if term.op in ("neg", "def") or (term.op == "pow" and term.args[1] is number(1)):
        return signed_terms(term.args[0], -sign if term.op == "neg" else sign)
    return [] if term.op == "zeros" or term is number(0) else [(term, sign)]


def _difference(left: Term, right: Term) -> frozenset[tuple[object, int]]:
    return _sum(signed_terms(left) + signed_terms(right, -1))


def _sum(terms: list[tuple[Term, int]]) -> frozenset[tuple[object, int]]:
    counts: Counter[object] = Counter()
    for term, sign in terms:
        counts[outline(term)] += sign
    return frozenset(item for item in counts.items() if item[1])


@lru_cache(maxsize=4096)
def outline(term: Term) -> object:
    """Equal for terms that differ only in brackets, the order of sums and scalars, names and idle transposes."""
    op, args = term.op, term.args
    if op == "def":
        return outline(args[0])
    if op in ("add", "sub", "neg"):
        return _sum(signed_terms(term))
    if op == "mul":
        parts = [part for part in factors_of(term) if part is not number(1)] or [number(1)]
        scalars = sorted(hash(outline(part)) for part in parts if part.shape == SCALAR)
        word = [outline(part) for part in parts if part.shape != SCALAR]
        return outline(parts[0]) if len(parts) == 1 else (op, tuple(scalars), tuple(word))
    if op == "transpose":
        inner = args[0]
        if inner.op == "transpose":
            return outline(inner.args[0])
        if inner.shape == SCALAR or (
            inner.op == "var" and not SYMMETRIC_PROPERTIES.isdisjoint(inner.symbol.properties)
        ):
            return outline(inner)
    if op == "pow" and args[1] in (number(1), number(-1)):
        return outline(args[0]) if args[1] is number(1) else ("inv", None, outline(args[0]))
    if op == "is" and term.property_name == "symmetric":
        return outline(Term("eq", args[0], args[0].T))
    if op == "is" and term.property_name in ("nonnegative", "positive"):
        return outline(Term("ge" if term.property_name == "nonnegative" else "gt", args[0], number(0)))
    if op == "eq":
        return op, frozenset((_difference(*args), _difference(*args[::-1])))
    if op in ("le", "lt", "ge", "gt"):
        return op[1], _difference(*(args if op[0] == "g" else args[::-1]))
    if term.operator.is_symmetric:
        return op, frozenset(map(outline, args))
    return term if not args else (op, term.data, *map(outline, args))
