"""What a definition stands for where it is used: a member of a family, or the value of a function."""

from collections.abc import Mapping, Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import times
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.reader import Reader
from symcheck.elaboration.scope import Family, Function
from symcheck.plurals import counted
from symcheck.terms.shapes import DERIVATIVES, OVER_OUTCOMES, Label
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, integer, substitute, var

_DERIVATIVE_WORDS = (*DERIVATIVES, "nabla", "partial")


def member(reader: Reader, name: str, index: Term, at: Token) -> Term:
    family = reader.meaning(name + "_", at)
    if not isinstance(family, Family):
        return reader.build(at, "member", index, data=family)
    index = reader.scope.counts.integer(index)
    body = reader.substituted(family.body, {**reader.varied, family.variable: index}, at)
    first, last = (end.size or ONE for end in family.bounds)
    if index.size is not None and not family.guards_itself and not _is_within(reader, index.size, first, last):
        # This entry of a column of ones gives the member its side condition.
        guard = Term("part", Term("ones", integer(last - first + 1)), integer(index.size - first + 1))
        body = times(reader, guard, body, at)
    return reader.build(at, "def", body, index, data=Label(name, "member"))


def _is_within(reader: Reader, index: Size, first: Size, last: Size) -> bool:
    """Whether the index is plainly in the range. A bound one whose range is not written will be given this one."""
    return index in (first, last) or (_is_at_most(reader, first, index) and _is_at_most(reader, index, last))


def _is_at_most(reader: Reader, small: Size, large: Size) -> bool:
    """Puts for each index, the innermost first, the worst end of its range."""
    gap = large - small
    for _ in range(8):
        indices = [(p[0], factor) for p, factor in gap.parts if len(p) == 1 and p[0].kind != "dimension"]
        if not indices:
            break
        symbol, factor = max(indices, key=lambda pair: (pair[0].kind == "integer", len(pair[0].needs)))
        low, high = symbol.bounds or reader.spans.get(symbol, (None, None))
        if (end := high if factor < 0 else low) is None:
            return True
        gap = gap.replace({symbol: end})
    grows = all(factor > 0 and symbol.kind == "dimension" for product, factor in gap.parts for symbol in product)
    return grows and gap.value(lambda _: 1) >= 0


def call(reader: Reader, name: str, function: Function | Symbol, arguments: Sequence[Term], at: Token) -> Term:
    if isinstance(function, Symbol):
        return reader.build(at, "apply", *arguments, data=function)
    if len(arguments) != (count := len(function.parameters)):
        raise Fault(f"`{name}` takes {counted(count, 'argument')}, not {len(arguments)}", at)
    try:
        body = _applied(reader, function, arguments, at)
    except Fault as fault:
        context = "" if fault.message.startswith("in the definition") else f"in the definition of `{name}`: "
        raise type(fault)(context + fault.message, at, fault.hint) from None
    return reader.build(at, "def", body, *arguments, data=Label(name, "call"))


def _applied(reader: Reader, function: Function, arguments: Sequence[Term], at: Token) -> Term:
    """The body with the arguments put in. Its derivatives and expectations must not take them in."""
    try:
        direct = _body(reader, function, arguments, at)
    except Misfit:
        if not any(word in text for text in function.words for word in _DERIVATIVE_WORDS):
            raise
        direct = None  # perhaps it is a derivative by a parameter, taken at a value
    if direct and direct.ops.isdisjoint((*DERIVATIVES, *OVER_OUTCOMES)):
        return direct
    stand_ins: dict[Symbol, Term] = {}
    apart = list(arguments)
    for i, (parameter, argument) in enumerate(zip(function.parameters, arguments, strict=True)):
        is_itself = argument.op == "var" and argument.name == parameter
        is_fixed = all(symbol.is_integer for symbol in argument.free)
        if not is_itself and not (direct and is_fixed) and argument.free.isdisjoint(reader.builder.open):
            symbol = reader.fresh(Symbol(parameter, argument.shape, "random" if argument.is_random else "real"))
            stand_ins[symbol], apart[i] = argument, var(symbol)
    body = _body(reader, function, apart, at)
    for symbol in [symbol for symbol in stand_ins if _is_constant_under_expectations(body, symbol, stand_ins)]:
        held = Symbol(symbol.name, symbol.shape, serial=symbol.serial)
        body, stand_ins[held] = substitute(body, {symbol: var(held)}), stand_ins.pop(symbol)
    body = reader.substituted(body, stand_ins, at)
    return direct if direct and "at" not in body.ops else body


def _body(reader: Reader, function: Function, arguments: Sequence[Term], at: Token) -> Term:
    with reader.nested(at):
        reader.scope, reader.sizing = function.scope, False
        reader.local = dict(zip(function.parameters, arguments, strict=True))
        reader.bound += tuple(symbol for argument in arguments for symbol in argument.free)
        return reader.term(function.body)


def _is_constant_under_expectations(body: Term, parameter: Symbol, arguments: Mapping[Symbol, Term]) -> bool:
    """Whether each expectation round a random parameter is over a name of its own, which the argument holds too.

    So `c` is a constant in `E((z - c)^2)`, also for the argument `z`; but `u` is random in `E(u z) - E(u) E(z)`.
    """
    if not parameter.is_random:
        return False
    shared = {symbol for symbol in arguments[parameter].free if symbol.is_random}
    around = [node for node in body.walk() if node.op in OVER_OUTCOMES and parameter in node.free]
    return all(
        not operand.free.isdisjoint(shared) for node in around for operand in node.args if parameter in operand.free
    )
