"""Says what was decided of the quantifiers in a counterexample, and how."""

from collections.abc import Iterator
from contextlib import suppress

from symcheck.evaluate.deciding.optimality import consequences
from symcheck.evaluate.deciding.quantifiers import at_point, search
from symcheck.evaluate.limits import NoValue
from symcheck.evaluate.optima import within_bounds
from symcheck.evaluate.scopes import Scope
from symcheck.refuter.examples import Remark
from symcheck.refuter.numerals import value_of
from symcheck.terms.shapes import QUANTIFIERS
from symcheck.terms.term import Term, number, var

_CONNECTIVES = ("and", "or", "not", "implies", "iff")
_MOST_INDICES = 3


def decisions(scope: Scope, statement: Term, lead: Remark = ()) -> Iterator[Remark]:
    """`lead` names the values of the variables that are bound around the statement."""
    with suppress(NoValue):
        if statement.op in QUANTIFIERS:
            yield from _of_quantifier(scope, statement, lead)
        elif statement.op in _CONNECTIVES:
            for part in statement.args:
                yield from decisions(scope, part, lead)
        elif statement.op in ("forall", "forsome") and not statement.ops.isdisjoint(QUANTIFIERS):
            index = statement.bound[0]
            for inner in list(scope.each(statement))[:_MOST_INDICES]:
                place = Term("eq", var(index), number(inner.integers[index]))
                yield from decisions(inner, statement.args[0], (*lead, "at ", place, ", "))
        elif consequences(statement) and within_bounds(scope, statement) is None:
            for consequence in consequences(statement):
                if statement.op == "in" or scope.truth(consequence) is False:
                    yield from _of_quantifier(scope, consequence, lead)


def _of_quantifier(scope: Scope, quantified: Term, lead: Remark) -> Iterator[Remark]:
    found, body, is_existence = search(scope, quantified), quantified.args[0], quantified.op == "some"
    if found.point is not None:
        place = (*lead, "at ")
        for symbol, x in zip(quantified.bound, found.point, strict=True):
            value, is_exact = value_of(var(symbol), x)
            place += (var(symbol), " = " if is_exact else " near ", value, ", ")
        yield (*place, body, " holds" if is_existence else " fails")
        yield from decisions(at_point(scope, quantified, found.point), body, place)
    elif found.method:
        names = [word for symbol in quantified.bound for word in (", ", var(symbol))][1:]
        yield (*lead, body, " holds for no " if is_existence else " holds for all ", *names, f", by {found.method}")
