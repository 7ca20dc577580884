"""The faults that can be seen in a link before any search."""

from symcheck.checking.meaning.counts import count_fault
from symcheck.checking.meaning.sizes import size_fault
from symcheck.checking.meaning.ties import cancelled_variable, tied_derivative
from symcheck.terms.claims import Claim
from symcheck.terms.shapes import EXPECTATIONS
from symcheck.terms.term import Term


def fault_of(claim: Claim, link: Term) -> str | None:
    """Why the link, or an assumption that it rests on, has no clear meaning."""
    for assumption in claim.assumptions:
        if fault := _fault(claim, assumption):
            return f"in an assumption, {fault}"
    return count_fault(claim) or _fault(claim, link)


def _fault(claim: Claim, statement: Term) -> str | None:
    expectations = [op for op in EXPECTATIONS if op in statement.ops]
    if expectations and not any(symbol.is_random for symbol in claim.symbols):
        return (
            f"nothing here is random, so `{expectations[0]}` would be taken of a constant; "
            "declare what is, as in `let x : random vector p`"
        )
    return (
        size_fault(statement, claim.symbols, claim.assumptions)
        or tied_derivative(claim, statement)
        or cancelled_variable(statement)
    )
