"""A function at its arguments, in LaTeX: `f(x)`, `f'(a)`, `f^2(x)`, and `L(0)` of a definition without parameters."""

import re

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration.arithmetic import BAR_REACH, Run
from symcheck.elaboration.calls import call
from symcheck.elaboration.latex.scripts import name_token, raised, run_of
from symcheck.elaboration.reader import Reader, ready
from symcheck.elaboration.scope import Function
from symcheck.syntax.latex.commands import BRACKETS
from symcheck.syntax.tree import Node, leaf, spelling, split
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, var

_BARE_D = re.compile(r"(d|\\partial)(\^\d)?")


def at_a_point(run: Run, name: str, defined: Term, at: Token, is_plain: bool) -> Term:
    """`L(0)`, where `L` is defined without parameters, is a product or its value with 0 for one of its variables.

    `is_plain` says that nobody would write the product so.
    """
    reader, inner = run.reader, run.next.parts[0]
    hint = f"for a value of `{name}`, define it with its parameters, as in `let {name}(x) = ...`; else write `\\cdot`"
    variables = sorted(symbol for symbol in defined.free if symbol.kind == "real" and not symbol.is_family)
    if inner.kind == "list" and variables:
        raise Fault(f"`{name}{spelling(run.next)}` has two readings: a product, and a value of `{name}`", at, hint)
    if defined.shape != SCALAR and not name_token(inner):
        variables = [symbol for symbol in variables if symbol.shape == SCALAR]
    options: list[Symbol | None] = (
        [*variables] if is_plain and variables and defined.shape == SCALAR else [None, *variables]
    )
    if (variable := options[reader.choose(run.next, at, hint, len(options))]) is None:
        return defined
    return taken_at(reader, defined.args[0], {variable: reader.term(run.take().parts[0])}, at)


def taken_at(reader: Reader, term: Term, points: dict[Symbol, Term], at: Token) -> Term:
    """A 0 among the points gets the shape of its variable."""
    shaped = {symbol: reader.build(at, "eq", var(symbol), point).args[1] for symbol, point in points.items()}
    return reader.substituted(term, shaped, at)


def evaluated(reader: Reader, node: Node) -> Term:
    """A product with a bar, as in `f |_{t = 0}`. After a bare `\\frac{d}{dt}` the bar stands before the operand."""
    place = max(place for place, item in enumerate(node.parts) if item.at.text == "\\at")
    before, (bar, script, *after) = list(node.parts[:place]), node.parts[place:]
    is_operator = before and before[-1].kind == "fraction" and _BARE_D.fullmatch(spelling(before[-1].parts[0]))
    if after and after[0].at.text == "^":
        raise Fault("a value between two limits cannot be checked", bar.at, "write the difference")
    if is_operator:
        before, after = before + after, []
    points, following, reader.following = {}, reader.following, []
    for equation in split(script.parts[0], ","):
        variable = reader.term(equation.parts[0]) if [sign.text for sign in equation.signs[1:]] == ["="] else None
        if not before or not variable or variable.op != "var" or variable.symbol.is_integer:
            raise Fault("this bar must follow a formula, and give values to its variables", bar.at)
        points[variable.symbol] = reader.term(equation.parts[1])
    reader.following = following if is_operator else []
    term = reader.term(run_of(*before))
    if term.op == "mul" and all(factor.free & points.keys() for factor in term.args):
        raise Fault(BAR_REACH, bar.at, "add brackets")
    reader.evaluated += points
    value = taken_at(reader, term.args[0] if term.op == "def" else term, points, bar.at)
    return reader.term(run_of(ready(value, bar.at), *after)) if after else value


def derivative_or_its_value(run: Run, derivative: Term) -> Term:
    """A bracket after `g'` or `\\frac{dg}{dx}` is a factor, or the point at which the derivative is taken."""
    reader, group, (operand, variable) = run.reader, run.next, derivative.args
    has_point = operand.op == "apply" or (operand.op == "def" and operand.label.style == "call")
    if has_point or variable.op != "var" or group.parts[0].kind == "sum":
        return derivative
    advice = "this bracket is a factor, or a point; write `\\cdot` before a factor, or define a function `f(x)`"
    if spelling(group.parts[0]) not in ("0", variable.name) and not reader.choose(group, group.at, advice):
        return derivative
    return taken_at(reader, derivative, {variable.symbol: reader.term(run.take().parts[0])}, group.at)


def called(run: Run, name: str, function: Function | Symbol, at: Token) -> Term:
    """A prime or a power may stand before the arguments. Those of a defined function may also be left out."""
    reader, marks = run.reader, []
    while run.sees("'", "^") and any(run.peek(k).at.text in BRACKETS for k in (1, 2, 3)) and not run.next.at.font:
        marks.append(run.take())
    if run.sees(*BRACKETS):
        written = split(run.take().parts[0], ",", ";")
    elif isinstance(function, Symbol):
        raise Fault(f"`{name}` is a function", at, f"write `{name}(...)`")
    else:
        reader.bare_functions += 1
        written = [
            run_of(leaf(Token("name", word, at.line, at.column, True, "accent"))) for word in function.parameters
        ]
    arguments = [reader.term(part) for part in written]
    value = call(reader, name, function, arguments, at)
    for mark in marks:
        if mark.at.text == "'":
            value = _derivative_of(reader, value, name, function, arguments, mark.at)
        elif mark.value.startswith(("-", "(")) and (mark.value[0] == "(" or arguments[0].shape == value.shape):
            message = f"`{name}^{{{mark.value}}}` has two readings: a power, and another function"
            raise Fault(message, at, f"for a power, write it after `{name}(...)`")
        elif mark.value == "2" and [value.shape] == [argument.shape for argument in arguments]:
            advice = f"`{name}^2(x)` is a square or an iterate; write `{name}(x)^2` or `{name}({name}(x))`"
            value = (
                call(reader, name, function, [value], at) if reader.choose("", at, advice) else raised(run, value, mark)
            )
        else:
            value = raised(run, value, mark)
    return value


def _derivative_of(
    reader: Reader, value: Term, name: str, function: Function | Symbol, points: list[Term], at: Token
) -> Term:
    """`f'(a)` is the derivative by the parameter, taken at `a`."""
    if len(points) > 1 or points[0].shape != SCALAR:
        hint = "write `\\nabla_x f(x)` or `f(x)^\\top`"
        raise Fault(f"`{name}'` has two readings: a derivative, and a transpose", at, hint)
    if value.op not in ("def", "apply"):  # a higher derivative
        if points[0].op != "var" or value.op != "diff":
            raise Fault(f"`{name}''` can be checked only at a variable", at)
        return reader.build(at, "diff", value, points[0])
    if value.shape != SCALAR and reader.choose("", at, f"`{name}'` is a derivative or a transpose; write `^\\top`"):
        return reader.build(at, "transpose", value)
    return derivative_at(reader, "diff", name, function, points[0], at)


def derivative_at(reader: Reader, op: str, name: str, function: Function | Symbol, point: Term, at: Token) -> Term:
    """The derivative of a function of one argument, worked out first and then taken at the point."""
    parameter = function.parameters[0] if isinstance(function, Function) else "t"
    twin = reader.fresh(Symbol(parameter, point.shape), call(reader, name, function, [point], at))
    slope = reader.build(at, op, call(reader, name, function, [var(twin)], at), var(twin))
    return reader.substituted(slope, {twin: point}, at)
