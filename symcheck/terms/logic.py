"""The constant statements, and the parts of a statement."""

from collections.abc import Iterator

from symcheck.terms.term import Term

TRUE, FALSE = Term("and"), Term("or")


def conjuncts(statement: Term) -> Iterator[Term]:
    if statement.op == "and":
        for part in statement.args:
            yield from conjuncts(part)
    else:
        yield statement


def ascending_sides(inequality: Term) -> tuple[Term, ...]:
    """The side that is said to be the smaller, then the other."""
    return inequality.args if inequality.op in ("le", "lt") else inequality.args[::-1]
