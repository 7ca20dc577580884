"""What the derived statements of the language stand for. The definitions of functions are in their records."""

from fractions import Fraction
from functools import lru_cache, reduce

from symcheck.terms.entries import new_index
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, conjunction, identity, integer, number, substitute, var, zeros

ALL = Term("all")


def _indicator(statement: Term) -> Term | None:
    one = number(1)
    if integer_gap(statement):
        return None
    if statement.op in ("eq", "le"):
        gap = statement.args[0] - statement.args[1]
        size = gap if gap.shape == SCALAR else Term("norm", gap)
        size = size + Term("abs", size) if statement.op == "le" else size  # zero exactly where the statement holds
        return one - size * Term("pinv", size)
    if statement.op == "not":
        return one - Term("indicator", *statement.args)
    if statement.op in ("and", "or"):
        parts = [Term("indicator", part) for part in statement.args]
        if statement.op == "and":
            return reduce(Term.__mul__, parts, one)
        return one - reduce(Term.__mul__, (one - part for part in parts), one)
    return (inner := meaning(statement)) and Term("indicator", inner)


def real_power(base: Term, exponent: Term) -> Term:
    """A power whose exponent is no integer expression, where it is defined."""
    root = Term("sqrt", base)
    if exponent.op in ("neg", "def"):
        inner = real_power(base, exponent.args[0])
        return Term("inv", inner) if exponent.op == "neg" else inner
    top, bottom = exponent.args if exponent.op == "div" else (exponent, number(1))
    if top.op == "num" and bottom.size is ONE and (doubled := 2 * Fraction(top.digits)).denominator == 1:
        return Term("pow", root, number(doubled))
    if top.size and bottom.size is Size.of(2):
        return Term("pow", root, top)
    return root / root * Term("exp", exponent * Term("log", base))  # the quotient is 0 where the base is


@lru_cache(maxsize=4096)
def definition(term: Term) -> Term | None:
    """The same value in more basic terms, or None if the operator is basic or is kept folded."""
    if term.operator.is_folded:
        return None
    return _indicator(term.args[0]) if term.op == "indicator" else term.operator.definition(term)


def integer_gap(statement: Term) -> tuple[str, Size] | None:
    """A comparison of integers as `size >= 0`, `= 0` or `!= 0`: "ge", "eq" or "ne", and the size."""
    if statement.op not in ("eq", "ne", "le", "lt", "ge", "gt"):
        return None
    a, b = (side.size for side in statement.args)
    if a is None or b is None:
        return None
    if statement.op in ("eq", "ne"):
        return statement.op, a - b
    gap = b - a if statement.op in ("le", "lt") else a - b
    return "ge", gap - 1 if statement.op in ("lt", "gt") else gap


def _property(a: Term, name: str) -> Term | None:
    def both(*names: str) -> Term:
        return conjunction(Term("is", a, data=other) for other in names)

    match name:
        case "positive" | "nonnegative" | "nonzero":
            return Term({"positive": "gt", "nonnegative": "ge", "nonzero": "ne"}[name], a, zeros(a.shape))
        case "unit" | "orthonormal":
            return Term("eq", a.T * a, identity(a.shape[1]))
        case "symmetric" | "skew":
            return Term("eq", a.T, a if name == "symmetric" else -a)
        case "diagonal":
            return Term("eq", a, Term("diag", Term("diag", a)))
        case "invertible" | "orthogonal":
            inverse = Term("pinv", a) if name == "invertible" else a.T
            return Term("and", *(Term("eq", both, identity(a.shape[0])) for both in (inverse * a, a * inverse)))
        case "idempotent":
            return Term("eq", a * a, a)
        case "projection":
            return both("symmetric", "idempotent")
        case "pd":
            return both("positive") if a.shape == SCALAR else both("psd", "invertible")
        case "psd":
            return both("nonnegative") if a.shape == SCALAR else None
        case "subspace":
            return both("projection")
        case "singular":
            return Term("not", both("invertible"))
        case "full row rank" | "full column rank":
            return Term("eq", Term("rank", a), integer(a.shape[0 if name == "full row rank" else 1]))
        case "full rank":
            return Term("or", both("full column rank"), both("full row rank"))
    return _zero_where({"upper triangular": "gt", "lower triangular": "lt", "rectangular diagonal": "ne"}[name], a)


def _zero_where(relation: str, a: Term) -> Term:
    """The entries are zero where the number of the row stands in this relation to that of the column."""
    i, j = new_index(a), new_index(a, name="j")
    is_zero = Term("implies", Term(relation, var(i), var(j)), Term("eq", Term("part", a, var(i), var(j)), number(0)))
    in_row = Term("forall", is_zero, number(1), integer(a.shape[1]), data=(j,))
    return Term("forall", in_row, number(1), integer(a.shape[0]), data=(i,))


def for_some(statement: Term, symbols: tuple[Symbol, ...]) -> Term:
    """Existence: the statement does not fail for all values of the symbols."""
    return Term("not", Term("every", Term("not", statement), data=symbols))


def optimal(best: Term, points: tuple[Term, ...]) -> Term:
    """The points are feasible and none is better. `conditions.prepared` has made every constraint explicit."""
    rivals: list[Symbol] = []
    for symbol in best.bound:
        rivals.append(symbol.fresh([*rivals, *best.free, *(free for point in points for free in point.free)]))
    here, there = (dict(zip(best.bound, values, strict=True)) for values in (points, map(var, rivals)))
    objective, feasible = best.args[0], Term("and", *best.args[1:])
    order = Term("le" if best.op == "argmax" else "ge", substitute(objective, there), substitute(objective, here))
    nowhere_better = Term("every", Term("implies", substitute(feasible, there), order), data=tuple(rivals))
    return Term("and", substitute(feasible, here), nowhere_better)


@lru_cache(maxsize=4096)
def meaning(statement: Term) -> Term | None:
    """The same statement in more basic terms, or None if it is basic."""
    a, b = (*statement.args, statement, statement)[:2]
    match statement.op:
        case "ge" | "gt":
            return Term("le" if statement.op == "ge" else "lt", b, a)
        case "lt":
            return Term("not", Term("le", b, a))
        case "ne":
            return Term("not", Term("eq", a, b))
        case "eq_up_to_sign":
            return Term("or", Term("eq", a, b), Term("eq", a, -b))
        case "implies":
            return Term("or", Term("not", a), b)
        case "iff":
            return Term("and", Term("implies", a, b), Term("implies", b, a))
        case "is":
            return _property(a, statement.property_name)
        case "inside" | "subset":
            return Term("eq", b * a, a)
        case "eigenvalue_of":
            return Term("is", b - a * identity(b.shape[0]), data="singular")
        case "eigenvector_of":
            return Term("and", Term("is", a, data="nonzero"), Term("eq", a.T * a * (b * a), a.T * b * a * a))
        case "forall" | "forsome":
            index = var(statement.bound[0])
            within = Term("and", Term("le", b, index), Term("le", index, statement.args[2]))
            if statement.op == "forsome":
                return for_some(Term("and", within, a), statement.bound)
            return Term("every", Term("implies", within, a), data=statement.bound)
        case "in" if not statement.is_random:
            return optimal(a, statement.args[1:])
        case "same_set" if [symbol.is_integer for symbol in a.bound] == [symbol.is_integer for symbol in b.bound]:
            points: list[Symbol] = []
            for symbol in a.bound:
                points.append(symbol.fresh([*points, *statement.free, *a.bound, *b.bound]))
            both = (Term("in", best, *map(var, points)) for best in (a, b))
            return Term("every", Term("iff", *both), data=tuple(points))
    return statement.operator.definition(statement)
