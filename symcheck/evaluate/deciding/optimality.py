"""What a statement about an optimum says of the feasible points."""

from functools import lru_cache

from symcheck.evaluate.limits import Unsure
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var

_MIRRORED = {"eq": "eq", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@lru_cache(maxsize=256)
def consequences(statement: Term) -> list[Term]:
    """Of `x in argmax(...)`, or of a comparison with `max(...)`, provided that the maximum is attained."""
    if statement.op == "in" and not any(symbol.is_integer for symbol in statement.args[0].bound):
        best = statement.args[0]
        return [_at_points("each", best, "le" if best.op == "argmax" else "ge", _at_its_point(statement, best.args[0]))]
    if statement.op not in _MIRRORED:
        return []
    left, right = statement.args
    return _of_comparison(left, statement.op, right) + _of_comparison(right, _MIRRORED[statement.op], left)


def _of_comparison(optimum: Term, relation: str, other: Term) -> list[Term]:
    if optimum.op == "def":
        return _of_comparison(optimum.args[0], relation, other)
    if optimum.op not in ("max", "min") or any(symbol.is_integer for symbol in optimum.bound):
        return []
    bounding = ("le", "lt") if optimum.op == "max" else ("ge", "gt")
    relations = ("le", "ge") if relation == "eq" else (relation,)
    return [_at_points("each" if each in bounding else "some", optimum, each, other) for each in relations]


def _at_points(quantifier: str, optimum: Term, relation: str, other: Term) -> Term:
    """The objective stands in the relation to the other term, at each feasible point or at some."""
    variables: list[Symbol] = []
    for symbol in optimum.bound:
        variables.append(symbol.fresh([*variables, *optimum.free, *other.free]))
    renaming = dict(zip(optimum.bound, map(var, variables), strict=True))
    objective, *constraints = (substitute(arg, renaming) for arg in optimum.args)
    body = Term(relation, objective, other)
    if constraints:
        body = Term("implies" if quantifier == "each" else "and", Term("and", *constraints), body)
    return Term(quantifier, body, data=tuple(variables))


def _at_its_point(statement: Term, term: Term) -> Term:
    best, *point = statement.args
    try:
        return substitute(term, dict(zip(best.bound, point, strict=True)))
    except ShapeError as error:
        raise Unsure(str(error)) from None


def is_feasible(statement: Term) -> Term:
    """That the point in `x in argmax(...)` is. Its first parts say that the point and its objective have values."""
    best = statement.args[0]
    has_value = (Term("eq", x, x) for x in (*map(var, best.bound), best.args[0]))
    typed = (Term("is", var(symbol), data=name) for symbol in best.bound for name in symbol.properties)
    return _at_its_point(statement, Term("and", *has_value, *typed, *best.args[1:]))
