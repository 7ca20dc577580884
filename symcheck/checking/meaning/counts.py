"""A count such as `rank(A)` gets its value from an assumption, which must not restrict the claim."""

from symcheck.checking.meaning.sizes import integer_facts
from symcheck.kernel.conditions import side_conditions, type_facts
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.normal_form import NormalForm
from symcheck.terms.claims import Claim
from symcheck.terms.counts import counted
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term
from symcheck.terms.text import to_text

_GUARDING = frozenset(("and", "or", "implies", "indicator"))


def count_fault(claim: Claim) -> str | None:
    """Its side conditions would hold for all the links, and outside the guard that it stands behind."""
    counts = filter(None, map(counted, claim.assumptions)) if claim.statement.ops & _GUARDING else ()
    for _, term in counts:
        for fact in side_conditions(term):
            if not _is_given(fact, claim):
                return (
                    f"`{to_text(term)}` cannot be a size or an index here, as it is not always defined; "
                    f"write `assume {to_text(fact)}` before it"
                )
    return None


def _is_given(fact: Term, claim: Claim) -> bool:
    given = [part for symbol in claim.symbols for part in type_facts(symbol)]
    given += [part for assumption in claim.assumptions for part in conjuncts(assumption)]
    if fact.op == "is" and fact.property_name == "invertible":
        return any(Term("is", fact.args[0], data=name) in given for name in ("invertible", "pd", "orthogonal"))
    kind, gap = integer_gap(fact) or (None, None)
    if kind == "ge" and gap and NormalForm(integer_facts(claim.symbols)).integers.nonnegative(gap):
        return True
    return fact in given
