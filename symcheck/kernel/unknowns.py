"""Formulas in the place of unknown functions, and what follows from an identity by differentiating it."""

from functools import cache

from symcheck.kernel.conditions import smooth_at
from symcheck.kernel.derivatives import along
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.entries import unit
from symcheck.terms.logic import TRUE, conjuncts
from symcheck.terms.shapes import BINDERS, OVER_OUTCOMES
from symcheck.terms.symbols import Symbol
from symcheck.terms.term import Term, substitute, var

_OPEN_PROPERTIES = ("positive", "nonzero", "invertible")


def with_formula(theorem: Term, f: Symbol, parameters: tuple[Symbol, ...], formula: Term) -> Term:
    """The theorem for the function that takes the parameters to the formula."""
    plain = all(x.kind == "real" and x.is_single for x in parameters)
    averaged = any(node.op in OVER_OUTCOMES and not node.free.isdisjoint(parameters) for node in formula.walk())
    fits = formula.shape == f.shape and tuple(x.shape for x in dict.fromkeys(parameters)) == f.takes
    if not plain or not fits or averaged or formula.is_random:
        raise Unsupported("the formula is no function of this type")

    def at(value: Term, call: Term) -> Term:
        return substitute(value, dict(zip(parameters, map(visit, call.args), strict=True)))

    @cache
    def visit(node: Term) -> Term:
        if f not in node.free:
            return node
        if node.op in BINDERS and not formula.free.isdisjoint(node.bound):
            raise Unsupported("a name in the formula would be captured")
        if node.op == "smooth" and node.args[0].symbol is f:
            return Term(
                "every", Term("and", *(fact for x in parameters for fact in smooth_at(formula, x))), data=parameters
            )
        if node.op == "partial" and node.args[0].symbol is f:
            call, row, column, *by = node.args
            (place,), (k, l) = node.places, by  # only first derivatives are needed
            (rows, columns), x = f.takes[place], var(parameters[place])
            if not node.free.isdisjoint(parameters):
                raise Unsupported("a parameter would be captured")
            return at(Term("part", along(formula, x, unit(rows, k) * unit(columns, l).T), row, column), call)
        return at(formula, node) if node.op == "apply" and node.symbol is f else node.with_args(map(visit, node.args))

    return visit(theorem)


def differentiated(general: Term, direction: Term) -> Term:
    """Two sides that are equal for every x, or in order and equal here, have the same derivative."""
    (x,), body = general.bound, general.args[0]
    guard, relation = body.args if body.op == "implies" else (TRUE, body)
    guards = [fact for fact in conjuncts(guard) if x in fact.free]
    is_open = all(
        fact.op in ("lt", "gt", "ne") or (fact.op == "is" and fact.data in _OPEN_PROPERTIES) for fact in guards
    )
    if general.op != "every" or relation.op not in ("eq", "le", "ge") or not is_open or direction.shape != x.shape:
        raise Unsupported("this relation cannot be differentiated")
    smooth = [fact for statement in (*guards, relation) for side in statement.args for fact in smooth_at(side, x)]
    slopes = (along(side, var(x), direction) for side in relation.args)
    return Term("implies", Term("and", guard, Term("eq", *relation.args), *smooth), Term("eq", *slopes))
