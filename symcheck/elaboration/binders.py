"""Ranges and optima, once a notation has found their parts."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.reader import Range, Reader, conjuncts
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, var


def over_ranges(reader: Reader, op: str, body: Term, ranges: Sequence[Range], given: Term | None, at: Token) -> Term:
    """`op` is `forall`, `sum`, `prod` or `count`."""
    if op == "prod" and body.shape != SCALAR:
        raise Misfit("a product over a range can be checked only of scalars", at, "write the matrices out")
    if given is not None and op == "forall":
        body = reader.build(at, "implies", given, body)
    elif given is not None and op == "count":
        body = reader.all_of((given, body), at)
    elif given is not None:
        if op != "sum":
            raise Fault("a product cannot have a condition", at)
        body = reader.build(at, "mul", reader.build(at, "indicator", given), body)
    for variable, first, last in reversed(ranges):
        body = reader.build(at, op, body, first, last, data=(variable,))
        op = "sum" if op == "count" else op
    return body


def vary(reader: Reader, variables: Sequence[Token | Symbol], at: Token) -> tuple[list[Symbol], list[Term]]:
    """Bind an optimum's variables, each a declared name or a symbol with its type in place.

    Each stands for its declared namesake inside definitions too. Also returns the assumptions that constrain them.
    """
    twins, originals = [], []
    for variable in variables:
        name, like = (variable.name, variable) if isinstance(variable, Symbol) else (variable.text, None)
        declared = reader.scope.variable(name)
        if declared and declared.kind not in ("real", "index"):
            declared = None
        if isinstance(variable, Token) and not declared:
            if reader.meaning(name, variable) is None and not reader.is_declared(name):
                raise reader.unknown(name, variable)
            raise Fault(
                f"cannot optimise over `{name}`: it is not a declared scalar, vector, matrix or index", variable
            )
        twins.append(reader.bind(name, at, like or declared))
        if declared:
            reader.varied = {**reader.varied, declared: var(twins[-1])}
            originals += [] if like else [declared]
    parts = (part for whole in reader.scope.assumptions for part in conjuncts(whole))
    naming = [part for part in parts if part.free & set(originals) and not _gives_value(part, originals)]
    reader.builder.constraining += naming
    return twins, [reader.substituted(part, reader.varied, at) for part in naming]


def optimum(
    reader: Reader, op: str, objective: Term, variables: Sequence[Symbol], given: list[Term], at: Token
) -> Term:
    for variable in variables:
        if needed := sorted(variable.needs & reader.varied.keys()):
            message = f"the type of `{variable.name}` depends on `{needed[0].name}`, which varies here too"
            raise Fault(message, at, "give it a fixed range, and the bound after `where`")
    constraints = dict.fromkeys(part for whole in given for part in conjuncts(whole))
    return reader.build(at, op, objective, *constraints, data=tuple(variables))


def _gives_value(assumption: Term, variables: Sequence[Symbol]) -> bool:
    """Whether it says which point a variable is, as `t in argmin(...)` and `b = inv(A) y` do."""
    if assumption.op == "in":
        return any(point.op == "var" and point.symbol in variables for point in assumption.args[1:])
    if assumption.op not in ("eq", "eq_up_to_sign", "approx"):
        return False
    for side, other in (assumption.args, assumption.args[::-1]):
        if other.free.isdisjoint(variables) and (side.op == "var" or _unfolded(other).op in ("max", "min")):
            return True
    return False


def _unfolded(term: Term) -> Term:
    return _unfolded(term.args[0]) if term.op == "def" else term
