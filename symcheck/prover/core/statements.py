"""What a statement says in other words: its negation, and its plainer forms."""

from __future__ import annotations

from collections.abc import Iterator

from symcheck.kernel.definitions import integer_gap, meaning
from symcheck.prover.core.matching import view
from symcheck.terms.claims import links
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import NEGATIONS
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, number

_OPPOSITES = {"invertible": "singular", "singular": "invertible"}
_WRAPPERS = ("nonzero", "eigenvalue_of", "eigenvector_of", "full column rank", "full row rank", "inside", "subset")


def negation(statement: Term) -> Term:
    if statement.op in NEGATIONS:
        return Term(NEGATIONS[statement.op], *statement.args)
    if statement.op == "is" and statement.property_name in _OPPOSITES:
        return Term("is", *statement.args, data=_OPPOSITES[statement.property_name])
    if statement.op == "eigenvalue_of":
        return negation(meaning(statement) or statement)
    return statement.args[0] if statement.op == "not" else Term("not", statement)


def is_about_integers(statement: Term) -> bool:
    """Whether it only compares sizes and indices."""
    if statement.op in ("forall", "and", "or", "implies", "not"):
        return all(is_about_integers(part) for part in statement.args if part.is_statement)
    return integer_gap(statement) is not None


def plainer_forms(statement: Term) -> list[Term]:
    """The plainer forms of a hypothesis, which the patterns of lemmas are written for."""
    if statement.op == "not" and (opposite := negation(statement.args[0])) is not statement:
        return [opposite]
    if statement.op == "eq":
        return [Term("is", matrix, data=name) for matrix, name in _spelled_out(*statement.args)]
    if statement.op == "forall":
        return [link for link in links(statement) if link is not statement]
    is_wrapper = (statement.property_name if statement.op == "is" else statement.op) in _WRAPPERS
    parts = conjuncts(meaning(statement) or statement) if is_wrapper else ()
    return [other for part in parts for other in (part, *plainer_forms(part))]


def _spelled_out(left: Term, right: Term) -> Iterator[tuple[Term, str]]:
    """A property that the equation is the definition of."""
    for product, value in ((view(left), right), (view(right), left)):
        if product.op == "norm" and value is number(1) and product.args[0].shape[1] is ONE:
            yield product.args[0], "unit"
        elif (
            product.op == "mul"
            and product.args[0] is product.args[1].T
            and value in (number(1), identity(value.shape[0]))
        ):
            yield product.args[1], "unit" if value.shape == SCALAR else "orthonormal"
        elif product.op == "mul" and product.args == (value, value) and value.shape != SCALAR:
            yield value, "idempotent"
