"""What a statement with expectations takes for granted."""

from functools import lru_cache

from symcheck.kernel.derivatives import is_even_power_of_norm
from symcheck.terms.numbers import whole_value
from symcheck.terms.shapes import CONDITIONALS, DERIVATIVES, EXPECTATIONS, NOTHING
from symcheck.terms.term import Term

_AVERAGES = (*EXPECTATIONS, *CONDITIONALS)
_TAME = ("def", "apply", "partial", "norm", "abs", "indicator", *CONDITIONALS)  # given that their arguments are


def provisos(statement: Term) -> list[Term]:
    """The kernel treats `E` as a finite sum. For what is no polynomial, finite moments do not justify that."""
    found = []
    for node in statement.walk() if not statement.ops.isdisjoint(_AVERAGES) else ():
        if not _is_moment(node):
            found.append(Term("finite", node))
        if node.op in DERIVATIVES:
            variable = node.args[1].symbol
            if not all(_is_moment(inner) for inner in node.args[0].walk() if variable in inner.free):
                found.append(Term("interchangeable", node))
    return found


def may_lack_a_mean(term: Term) -> bool:
    """Whether it holds a random value that may grow faster than any polynomial, as `exp(x)` and `1 / x` do."""
    values = (node for node in term.walk() if node.is_random and node.shape != NOTHING)
    return not all(node.op in _TAME or node.operator.linear or _is_polynomial(node) for node in values)


def _is_moment(term: Term) -> bool:
    """False only for an expectation that is no polynomial moment. What is given may be anything."""
    operands = term.args[:1] if term.op in CONDITIONALS else term.args
    return term.op not in _AVERAGES or all(map(_is_polynomial, operands))


@lru_cache(maxsize=1024)
def _is_polynomial(term: Term) -> bool:
    """In the random variables. The coefficients may be any functions of the constants."""
    if not term.is_random:
        return True
    if term.op in CONDITIONALS:  # it has the moments that its operand has
        return _is_moment(term)
    if term.op == "div":
        return not term.args[1].is_random and _is_polynomial(term.args[0])
    if term.op == "pow":
        base, exponent = term.args[0], whole_value(term.args[1])
        if exponent is None or any(factor < 0 for _, factor in exponent.parts):
            return False
        while is_even_power_of_norm(term) and base.op in ("def", "norm", "abs"):
            base = base.args[0]
        return _is_polynomial(base)
    keeps_it_so = term.op in ("var", "member", "def") or term.operator.linear or term.operator.is_polynomial
    return bool(keeps_it_so) and all(_is_polynomial(arg) for arg in term.args)
