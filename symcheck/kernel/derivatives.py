"""Derivatives by the chain rule, on terms as they were written, before any hypothesis is applied."""

from functools import cache, partial

from symcheck.kernel.definitions import definition
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.entries import by_entries, new_index, total, unit
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, conjunction, identity, integer, number, var, zeros

_CHAIN_RULES = frozenset(
    ("inv", "div", "pow", "det", "adj", "norm", "abs", "sqrt", "exp", "log", "sin", "cos", "atan", "acos")
    + ("eigval", "eigvec", "singval", "apply", "partial")
)
_THROUGH_DEFINITION = ("dot", "Cov", "mean")  # though linear: stored proofs hold these formulas


def has_rule(term: Term) -> bool:
    """Any other function is differentiated as its definition."""
    return term.op in _CHAIN_RULES or (bool(term.operator.linear) and term.op not in _THROUGH_DEFINITION)


def is_even_power_of_norm(term: Term) -> bool:
    """Such a power is a polynomial, smooth even where the norm is not."""
    exponent = term.args[1].size if term.op == "pow" else None
    return bool(exponent and exponent.constant and exponent.constant % 2 == 0) and term.args[0].meant.op in (
        "norm",
        "abs",
    )


def as_polynomial(term: Term) -> Term:
    inside, exponent = term.args[0].meant.args[0], term.args[1].size
    assert exponent and exponent.constant
    return Term("pow", Term("tr", inside.T * inside), number(exponent.constant // 2))


def derivative(term: Term) -> Term:
    """The formula for `grad(f, x)` or its like, where `f` holds no further derivative."""
    f, x = term.args
    if term.op == "hessian":
        return derivative(Term("jacobian", derivative(Term("grad", f, x)), x))
    if x.shape == SCALAR:
        return along(f, x, number(1))
    rows, columns = x.shape
    if term.op == "jacobian":
        return total(rows, lambda j: along(f, x, unit(rows, j)) * unit(rows, j).T, term)
    return by_entries(x.shape, lambda i, j: along(f, x, unit(rows, i) * unit(columns, j).T), term)


def _through_unknown(term: Term, moves: dict[int, Term], *near: Term) -> Term:
    """The chain rule for a call or a partial derivative, given how the arguments at some places move."""
    call = term if term.op == "apply" else term.args[0]

    def entry(i: Term, j: Term, place: int) -> Term:
        head, places = ((call, i, j), ()) if term is call else (term.args, term.places)
        move = moves[place]

        def by(k: Term, m: Term) -> Term:
            return Term("partial", *head, k, m, data=(*places, place)) * Term("part", move, k, m)

        others = (term, move, i, j, *near)
        return total(move.shape[0], lambda k: total(move.shape[1], partial(by, k), k, *others), *others)

    parts = (by_entries(term.shape, partial(entry, place=place), term, moves[place], *near) for place in moves)
    return sum(parts, zeros(term.shape))


def along(f: Term, x: Term, direction: Term) -> Term:
    one, two = number(1), number(2)

    @cache
    def d(term: Term) -> Term:
        if x.symbol not in term.free:
            return zeros(term.shape)
        a, b = (*term.args, term, term)[:2]
        if term.op == "var":
            return direction
        if term.op == "member":
            return Term("indicator", Term("eq", a, x.args[0])) * direction
        if not has_rule(term) and (inner := definition(term)):
            return d(inner)
        if term.operator.linear == "jointly":
            return term.with_args(map(d, term.args))
        if term.operator.linear == "first":
            if term.op == "sum" and term.bound[0] in x.free | direction.free:
                raise Unsupported("a bound index hides that of the variable")
            return term.with_args((d(a), *term.args[1:]))
        if term.operator.linear == "each":
            return term.with_args((d(a), b)) + term.with_args((a, d(b)))
        if is_even_power_of_norm(term):
            return d(as_polynomial(term))
        match term.op:
            case "inv" | "div":
                return -(term * d(a) * term) if term.op == "inv" else d(a * Term("inv", b))
            case "pow" if a.shape == SCALAR:
                return b * Term("pow", a, b - one) * d(a)
            case "pow" if b.size and b.size.constant is not None and b.size.constant < 0:
                return d(Term("pow", Term("inv", a), number(-b.size.constant)))
            case "pow":
                r = var(new_index(term, direction, x, name="r"))
                return Term("sum", Term("pow", a, r - one) * d(a) * Term("pow", a, b - r), one, b, data=(r.symbol,))
            case "det" if a.op == "pow" and a.args[1].size and a.args[1].size.constant is None:
                return d(Term("pow", Term("det", a.args[0]), a.args[1]))
            case "det" if a.op == "mul" and a.args[0].shape == a.args[1].shape:
                return d(Term("det", a.args[0]) * Term("det", a.args[1]))
            case "det":
                return Term("tr", Term("adj", a) * d(a))
            case "adj":
                return d(Term("det", a) * Term("inv", a))
            case "norm" | "abs":
                return Term("tr", a.T * d(a)) / term
            case "sqrt":
                return d(a) / (two * term)
            case "exp" | "log":
                return term * d(a) if term.op == "exp" else d(a) / a
            case "sin" | "cos":
                return Term("cos", a) * d(a) if term.op == "sin" else -(Term("sin", a) * d(a))
            case "atan" | "acos":
                return d(a) / (one + a * a) if term.op == "atan" else -(d(a) / Term("sqrt", one - a * a))
            case "eigval":
                return Term("eigvec", a, b).T * d(a) * Term("eigvec", a, b)
            case "singval":
                return Term("leftvec", a, b).T * d(a) * Term("rightvec", a, b)
            case "eigvec":
                return Term("pinv", Term("eigval", a, b) * identity(a.shape[0]) - a) * d(a) * term
            case "apply" | "partial":
                points = enumerate((term if term.op == "apply" else a).args)
                return _through_unknown(term, {place: d(point) for place, point in points if x.symbol in point.free}, x)
        raise Unsupported(f"there is no rule for the derivative of {term.op}")

    return d(f)


def kinks(term: Term, x: Symbol) -> list[Term]:
    """What must hold, beyond being defined, for the rule above to give the true derivative of this node."""
    a = term.args[0] if term.args else term
    if term.op in ("norm", "abs"):
        return [Term("ne", a, zeros(a.shape))]
    if term.op == "sqrt":
        return [Term("gt", a, number(0))]
    if term.op == "pow" and a.shape != SCALAR and term.args[1].free:
        return [Term("ge", term.args[1], number(0))]
    if term.op == "acos":
        return [Term("lt", a * a, number(1))]
    if term.op == "singval":
        return [*_is_simple(term), Term("gt", term, number(0))]
    if term.op in ("eigval", "eigvec"):
        return _is_simple(Term("eigval", *term.args)) + ([_stays_symmetric(a, x)] if term.op == "eigvec" else [])
    return [Term("is", a, data="invertible")] if term.op == "adj" else []


def _is_simple(value: Term) -> list[Term]:
    """An eigenvalue or a singular value differs from its neighbours."""
    (a, k), one = value.args, number(1)
    has_next = conjunction(Term("lt", k, integer(size)) for size in a.shape)
    return [
        Term("implies", Term("lt", one, k), Term("gt", value.with_args((a, k - one)), value)),
        Term("implies", has_next, Term("gt", value, value.with_args((a, k + one)))),
    ]


def _stays_symmetric(a: Term, x: Symbol) -> Term:
    if x.is_family:
        raise Unsupported("there is no rule for the derivative of an eigenvector by a member of a family")
    direction = Symbol("direction", x.shape).fresh(a.free)
    return Term("every", Term("is", along(a, var(x), var(direction)), data="symmetric"), data=(direction,))
