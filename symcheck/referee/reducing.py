"""Smaller statements that imply a step. The prover is far quicker on these."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symcheck.terms.shapes import DERIVATIVES, ShapeError
from symcheck.terms.term import Term, substitute

_SIZED = ("identity", "zeros", "ones", "member")


def inner_equations(statement: Term) -> Iterator[Term]:
    """Where the two sides differ in one part only, it is enough that these parts are equal. The outermost is first."""
    if statement.op == "forall":
        yield from (statement.with_args((inner, *statement.args[1:])) for inner in inner_equations(statement.args[0]))
    if statement.op != "eq":
        return
    left, right = statement.args
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)) or left.op in (
        *DERIVATIVES,
        *_SIZED,
    ):
        return
    differing = [at for at, arg in enumerate(left.args) if arg is not right.args[at]]
    if len(differing) != 1 or (left.op in ("sum", "prod", "part") and differing != [0]):
        return
    with suppress(ShapeError):
        inner = Term("eq", left.args[differing[0]], right.args[differing[0]])
        inner = Term("forall", inner, *left.args[1:], data=left.bound) if left.op in ("sum", "prod") else inner
        yield inner
        yield from inner_equations(inner)


def unfolded(statement: Term, assumptions: Sequence[Term]) -> tuple[Term, tuple[Term, ...]]:
    """With each assumption that defines a name written out in the others."""
    for position, definition in enumerate(assumptions):
        others = [statement, *assumptions[:position], *assumptions[position + 1 :]]
        if defined_name(definition) and all(other.ops.isdisjoint(DERIVATIVES) for other in others):
            with suppress(ShapeError):
                written = [_written_out(other, definition) for other in others]
                return unfolded(written[0], written[1:])
    return statement, tuple(assumptions)


def defined_name(statement: Term) -> str:
    """The name that it defines, if any."""
    core = statement.args[0] if statement.op == "forall" else statement
    if core.op != "eq" or (name := core.args[0]).op != ("var" if core is statement else "member"):
        return ""
    symbol, value = name.symbol, core.args[1]
    if symbol.is_integer or symbol in value.free or (value.is_random and not symbol.is_random):
        return ""
    ends = tuple(end.size for end in statement.args[1:])
    is_whole = core is statement or (name.args[0].data is statement.bound[0] and ends == symbol.bounds)
    return symbol.name if is_whole else ""


def _written_out(term: Term, definition: Term) -> Term:
    name, value = (definition.args[0] if definition.op == "forall" else definition).args
    if name.symbol not in term.free:
        return term
    if term.data is name.symbol:
        return substitute(value, {definition.bound[0]: term.args[0]}) if term.op == "member" else value
    return term.with_args(_written_out(arg, definition) for arg in term.args)
