"""No polynomial is a norm or a metric. So a claim that assumes laws of a function is also tried with those put in."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TypeVar

from symcheck.refuter.examples import Example, Value
from symcheck.refuter.formulas import parameters_of
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import DERIVATIVES
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term

Found = TypeVar("Found", bound=Example)
KEY = "norms"  # in a stored instance


def _candidates(claim: Claim, statement: Term) -> list[Symbol]:
    """A function under a derivative must be smooth."""
    parts = Term("and", statement, *claim.assumptions).walk()
    smooth = {symbol for part in parts if part.op in DERIVATIVES for symbol in part.free}
    ruled = {symbol for assumption in claim.assumptions if "each" in assumption.ops for symbol in assumption.free}
    return [
        f
        for f in sorted(ruled - smooth)
        if f.is_function and f.shape == SCALAR and set(f.properties) <= {"nonnegative"}
        if len(f.takes) <= 2 and len(set(f.takes)) == 1
    ]


def _norm(*arguments: Term) -> Term:
    return Term("norm", arguments[0] - arguments[1] if len(arguments) == 2 else arguments[0])


def with_norms(claim: Claim, statement: Term) -> tuple[Claim, Term]:
    functions = _candidates(claim, statement)

    @cache
    def put_in(term: Term) -> Term:
        if term.free.isdisjoint(functions):
            return term
        args = map(put_in, term.args)
        return _norm(*args) if term.op == "apply" and term.symbol in functions else term.with_args(args)

    symbols = tuple(symbol for symbol in claim.symbols if symbol not in functions)
    return claim._replace(symbols=symbols, assumptions=tuple(map(put_in, claim.assumptions))), put_in(statement)


def by_norms(claim: Claim, statement: Term, search: Callable[[Claim, Term], Found | None]) -> Found | None:
    if not (functions := _candidates(claim, statement)) or not (found := search(*with_norms(claim, statement))):
        return None
    calls = [Term("apply", *parameters_of(f, claim.symbols), data=f) for f in functions]
    values = (*found.values, *(Value(call, _norm(*call.args), True) for call in calls))
    return replace(found, values=values, stored=found.stored and {**found.stored, KEY: True})
