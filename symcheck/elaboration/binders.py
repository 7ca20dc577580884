"""Ranges, quantifiers and optima, once a notation has found their parts."""

from collections.abc import Sequence
from itertools import groupby

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.reader import Range, Reader
from symcheck.terms.logic import conjuncts
from symcheck.terms.shapes import OPTIMA
from symcheck.terms.subspaces import is_subspace
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, identity, var

_OF_VALUES = {"forall": "each", "forsome": "some"}


def over_ranges(
    reader: Reader, op: str, body: Term, ranges: Sequence[Range | Symbol], given: Term | None, at: Token
) -> Term:
    """`op` is `forall`, `forsome`, `sum`, `prod`, `count`, `max_of` or `min_of`. Only the first two take symbols."""
    if op == "prod" and reader.builder.resolved(body).shape != SCALAR:
        op = "ordered_product"
    if op == "sum" and is_subspace(body):
        return reader.build(at, "range", over_ranges(reader, op, Term("proj", body), ranges, given, at))
    if given is not None:
        body = _where(reader, op, body, given, at)
    for is_range, group in groupby(reversed(ranges), lambda each: isinstance(each, Range)):
        if not is_range:
            body = _over_values(reader, op, body, [each for each in group if isinstance(each, Symbol)][::-1], at)
        for variable, first, last in (each for each in group if isinstance(each, Range)):
            body = reader.build(at, op, body, first, last, data=(variable,))
            op = "sum" if op == "count" else op
    return body


def _where(reader: Reader, op: str, body: Term, given: Term, at: Token) -> Term:
    if op == "forall":
        return reader.build(at, "implies", given, body)
    if op in ("count", "forsome"):
        return reader.all_of((given, body), at)
    chosen = reader.build(at, "mul", reader.build(at, "indicator", given), body)
    if op == "sum":
        return chosen
    otherwise = Term("indicator", Term("not", given))
    return reader.build(at, "add", chosen, otherwise if op == "prod" else otherwise * identity(body.shape[0]))


def _over_values(reader: Reader, op: str, body: Term, variables: list[Symbol], at: Token) -> Term:
    """What is no plain variable can only become a name of the whole claim: see `with_free_variables`."""
    if op not in _OF_VALUES:
        raise Fault(f"`{variables[0].name}` needs a range here, as in `for i in 1..n`", at)
    is_plain = all(symbol.kind == "real" for symbol in variables)
    if not is_plain and op == "forsome":
        raise Fault("`for some` cannot choose a dimension or a random variable", at, "give an integer a range")
    return reader.build(at, _OF_VALUES[op] if is_plain else "every", body, data=tuple(variables))


def closed_implication(reader: Reader, side: Term, other: Term, at: Token) -> Term:
    """A side `Ax = 0 implies x = 0` of an arrow speaks of every `x`, if nothing else does."""
    if side.op != "implies":
        return side
    own = (side.args[0].free & side.args[1].free) - other.free - reader.scope.assumed_symbols - set(reader.bound)
    variables = sorted(
        symbol for symbol in own if symbol.kind == "real" and reader.scope.variable(symbol.name) is symbol
    )
    with reader.nested(at):
        twins = {symbol: reader.bind(symbol.name, at, symbol) for symbol in variables}
        body = reader.substituted(side, {symbol: var(twin) for symbol, twin in twins.items()}, at)
        return over_ranges(reader, "forall", body, list(twins.values()), None, at)


def with_free_variables(statement: Term) -> Term:
    """An outermost `for x : T` says what `let x : T` does, and so it gets side conditions and counterexamples."""
    if statement.op in ("each", "every"):
        return with_free_variables(statement.args[0])
    return statement


def bind_typed(reader: Reader, like: Symbol, at: Token) -> Symbol:
    """A variable with its type in place. It stands for its declared namesake inside definitions too."""
    if like.is_function or like.kind == "iid":
        raise Fault(f"`{like.name}` cannot be bound here", at, "declare it with `let`")
    declared, twin = reader.scope.variable(like.name), reader.bind(like.name, at, like)
    if declared and (declared.kind in ("real", "index") or declared.kind == like.kind == "random"):
        reader.varied = {**reader.varied, declared: var(twin)}
    return twin


def vary(reader: Reader, variables: Sequence[Token | Symbol], at: Token) -> tuple[list[Symbol], list[Term]]:
    """Bind an optimum's variables, each a declared name or a symbol with its type in place.

    Each stands for its declared namesake inside definitions too. Also returns the assumptions that constrain them.
    """
    twins, originals = [], []
    for variable in variables:
        if isinstance(variable, Symbol):
            twins.append(bind_typed(reader, variable, at))
            continue
        name, declared = variable.text, reader.scope.variable(variable.text)
        if not declared and name in reader.local and reader.local[name].op == "var":
            twins.append(reader.bind(name, at, reader.local[name].symbol))
            continue
        if not declared or declared.kind not in ("real", "index"):
            if reader.meaning(name, variable) is None and not reader.is_declared(name):
                raise reader.unknown(name, variable)
            raise Fault(
                f"cannot optimise over `{name}`: it is not a declared scalar, vector, matrix or index", variable
            )
        twins.append(bind_typed(reader, declared, at))
        originals.append(declared)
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


def refuse_condition_on_optimum(conditions: Sequence[Term], statement: Term, at: Token) -> None:
    """Beside `max_x f = c`, a condition on `x` says nothing as a premise, since the statement does not speak of it."""
    varied = {symbol.name for part in statement.walk() if part.op in OPTIMA for symbol in part.bound}
    for symbol in sorted({symbol for condition in conditions for symbol in condition.free} - statement.free):
        if symbol.name in varied:
            message = f"this condition on `{symbol.name}` has two readings: a constraint, and where the optimum lies"
            raise Fault(message, at, "write `\\text{s.t. }` before a constraint, or `\\arg\\max` for a best point")


def extreme(
    reader: Reader, op: str, body: Term, ranges: Sequence[Range | Symbol], given: Term | None, at: Token
) -> Term:
    """`max`, `min`, `argmax` or `argmin` over variables that are bound already."""
    if op in ("max", "min") and given is None and all(isinstance(each, Range) for each in ranges):
        return over_ranges(reader, op + "_of", body, ranges, None, at)
    variables = [_as_index(each) if isinstance(each, Range) else each for each in ranges]
    values = {each.variable: var(_as_index(each)) for each in ranges if isinstance(each, Range)}
    if any(not symbol.needs.isdisjoint(values) for symbol in variables):
        raise Fault("one of these ranges depends on another", at, "give it fixed ends, and the bound as a condition")
    body, *constraints = (reader.substituted(part, values, at) for part in (body, given) if part)
    return optimum(reader, op, body, variables, constraints, at)


def _as_index(over: Range) -> Symbol:
    bounds = over.first.size or ONE, over.last.size or ONE
    return Symbol(over.variable.name, kind="index", bounds=bounds, serial=over.variable.serial)


def _gives_value(assumption: Term, variables: Sequence[Symbol]) -> bool:
    """Whether it says which point a variable is, as `t in argmin(...)` and `b = inv(A) y` do."""
    if assumption.op == "in":
        return any(point.op == "var" and point.symbol in variables for point in assumption.args[1:])
    if assumption.op not in ("eq", "eq_up_to_sign", "approx"):
        return False
    for side, other in (assumption.args, assumption.args[::-1]):
        if other.free.isdisjoint(variables) and (side.op == "var" or other.meant.op in ("max", "min")):
            return True
    return False
