"""What the derived functions and statements of the language stand for."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

from symcheck.terms.shapes import BINDERS
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, conjunction, identity, integer, number, substitute, var, zeros

TRUE, FALSE = Term("and"), Term("or")
ALL = Term("all")
MOST_DATA_CELLS = 100


def new_index(*near: Term, name: str = "i") -> Symbol:
    """An integer symbol that is neither free nor bound in the terms."""
    bound = [symbol for term in near for node in term.walk() if node.op in BINDERS for symbol in node.data]
    return Symbol(name, kind="integer").fresh([*bound, *(symbol for term in near for symbol in term.free)])


def total(size: Size, body: Callable[[Term], Term], *near: Term) -> Term:
    if size is ONE:
        return body(number(1))
    index = new_index(*near, integer(size))
    return Term("sum", body(var(index)), number(1), integer(size), data=(index,))


def unit(size: Size, index: Term) -> Term:
    return Term("part", identity(size), ALL, index)


def by_entries(shape: tuple[Size, Size], value: Callable[[Term, Term], Term], *near: Term) -> Term:
    def row(i: Term) -> Term:
        return total(shape[1], lambda j: value(i, j) * (unit(shape[0], i) * unit(shape[1], j).T), i, *near)

    return total(shape[0], row, *near, integer(shape[1]))


def _diagonal(size: Size, value: Callable[[Term], Term], *near: Term) -> Term:
    return total(size, lambda j: value(j) * (unit(size, j) * unit(size, j).T), *near)


def _centred(x: Term) -> Term:
    return x - Term("E", x)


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
    if top.op == "num" and bottom.size is ONE and (doubled := 2 * Fraction(top.data)).denominator == 1:
        return Term("pow", root, number(doubled))
    if top.size and bottom.size is Size.of(2):
        return Term("pow", root, top)
    return root / root * Term("exp", exponent * Term("log", base))  # the quotient is 0 where the base is


@lru_cache(maxsize=4096)
def definition(term: Term) -> Term | None:
    """The same value in more basic terms, or None if the operator is basic."""
    a, b = (*term.args, term, term)[:2]
    rows, columns = a.shape
    match term.op:
        case "def":
            return a
        case "inv" | "sqrt" | "abs":
            return Term({"inv": "pinv", "sqrt": "sqrtm", "abs": "norm"}[term.op], a)
        case "div":
            return a * Term("pinv", b)
        case "dot":
            return a.T * b
        case "tan":
            return Term("sin", a) / Term("cos", a)
        case "larger" | "smaller":
            gap = Term("abs", a - b)
            return (a + b + gap if term.op == "larger" else a + b - gap) / number(2)
        case "hadamard":
            return by_entries(a.shape, lambda i, j: Term("part", a, i, j) * Term("part", b, i, j), term)
        case "diag" if ONE in a.shape:
            return _diagonal(rows * columns, lambda j: Term("part", a, j), term)
        case "diag":
            return total(rows, lambda j: Term("part", a, j, j) * unit(rows, j), term)
        case "eigvals":
            return total(rows, lambda j: Term("eigval", a, j) * unit(rows, j), term)
        case "eigvec" | "leftvec" | "rightvec":
            return Term("part", Term(term.op + "s", a), ALL, b)
        case "eigvecs" | "leftvecs" | "rightvecs" if len(term.args) == 2:
            return Term("part", Term(term.op, a), ALL, Term("span", number(1), b))
        case "singval":
            return Term("sqrt", Term("eigval", a.T * a, b))
        case "norm2":
            return Term("norm", a) if ONE in a.shape else Term("singval", a, number(1))
        case "count":
            return Term("sum", Term("indicator", a), *term.args[1:], data=term.data)
        case "indicator":
            return _indicator(a)
        case "prod":
            length = b - number(1)
            size = (term.args[2] - length).size
            return size and Term("det", _diagonal(size, lambda j: substitute(a, {term.data[0]: j + length}), term))
        case "Var" | "Cov":
            return Term("E", _centred(a) * _centred(term.args[-1]).T)
        case "Corr":
            return Term("Cov", a, b) / (Term("sqrt", Term("Var", a)) * Term("sqrt", Term("Var", b)))
        case "mean":
            return a.T * Term("ones", integer(rows)) / integer(rows)
        case "cov":
            centred = a - Term("ones", integer(rows)) * Term("mean", a).T
            return centred.T * centred / (integer(rows) - (b if len(term.args) == 2 else number(1)))
        case "corr":
            spread = Term("cov", a)
            scale = _diagonal(columns, lambda j: Term("pinv", Term("sqrt", Term("part", spread, j, j))), term)
            return scale * spread * scale
        case "data" if len(cells := [x for row in term.data.rows for x in row]) <= MOST_DATA_CELLS:
            return Term("block", *map(number, cells), data=tuple(map(len, term.data.rows)))
    return None


def integer_gap(statement: Term) -> tuple[str, Size] | None:
    """A comparison of integers as `size >= 0`, `= 0` or `!= 0`: "ge", "eq" or "ne", and the size."""
    if statement.op not in ("eq", "ne", "le", "lt", "ge", "gt"):
        return None
    a, b = (side.size for side in statement.args)
    if a is None or b is None:
        return None
    if statement.op in ("eq", "ne"):
        return statement.op, a - b
    return "ge", (b - a if statement.op in ("le", "lt") else a - b) - (statement.op in ("lt", "gt"))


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
    return both("nonnegative") if a.shape == SCALAR else None


def optimal(best: Term, points: tuple[Term, ...]) -> Term:
    """The points are feasible and none is better. `conditions.prepared` has made every constraint explicit."""
    rivals: list[Symbol] = []
    for symbol in best.data:
        rivals.append(symbol.fresh([*rivals, *best.free, *(free for point in points for free in point.free)]))
    here, there = (dict(zip(best.data, values, strict=True)) for values in (points, map(var, rivals)))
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
            return _property(a, statement.data)
        case "forall":
            index = var(statement.data[0])
            within = Term("and", Term("le", b, index), Term("le", index, statement.args[2]))
            return Term("every", Term("implies", within, a), data=statement.data)
        case "in" if not statement.is_random:
            return optimal(a, statement.args[1:])
        case "same_set" if [symbol.is_integer for symbol in a.data] == [symbol.is_integer for symbol in b.data]:
            points: list[Symbol] = []
            for symbol in a.data:
                points.append(symbol.fresh([*points, *statement.free, *a.data, *b.data]))
            both = (Term("in", best, *map(var, points)) for best in (a, b))
            return Term("every", Term("iff", *both), data=tuple(points))
    return None
