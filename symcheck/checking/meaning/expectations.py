"""What a statement with expectations takes for granted."""

from functools import lru_cache

from symcheck.kernel.derivatives import is_even_power_of_norm
from symcheck.terms.numbers import whole_value
from symcheck.terms.shapes import DERIVATIVES, EXPECTATIONS
from symcheck.terms.term import Term


def provisos(statement: Term) -> list[Term]:
    """The kernel treats `E` as a finite sum. For what is no polynomial, finite moments do not justify that."""
    found = []
    for node in statement.walk() if not statement.ops.isdisjoint(EXPECTATIONS) else ():
        if node.op in EXPECTATIONS and not all(_is_polynomial(operand) for operand in node.args):
            found.append(Term("finite", node))
        if node.op in DERIVATIVES:
            variable = node.args[1].symbol
            inside = (inner for inner in node.args[0].walk() if inner.op in EXPECTATIONS and variable in inner.free)
            if not all(_is_polynomial(operand) for inner in inside for operand in inner.args):
                found.append(Term("interchangeable", node))
    return found


@lru_cache(maxsize=1024)
def _is_polynomial(term: Term) -> bool:
    """In the random variables. The coefficients may be any functions of the constants."""
    if not term.is_random:
        return True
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
