"""Derivatives in LaTeX, and the fractions that may be some: their variables, and how far they reach."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration import arithmetic
from symcheck.elaboration.arithmetic import Run, Signed
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.calls import call
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.latex.applications import derivative_at, taken_at
from symcheck.elaboration.latex.names import is_scalar
from symcheck.elaboration.latex.products import DERIVATIVES, fold, give_back, reaches, side_by_side
from symcheck.elaboration.latex.scripts import is_transpose, run_of, take_script
from symcheck.elaboration.reader import Reader, ready
from symcheck.elaboration.scope import Function
from symcheck.syntax.latex.commands import BRACKETS, TIMES
from symcheck.syntax.tree import items, spelling
from symcheck.terms.arithmetic import flipped
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, var


def fraction(run: Run) -> Term:
    reader, at, (top, bottom) = run.reader, run.next.at, run.take().parts
    above, below = items(top.parts[0] if top.kind == "sum" else top), items(bottom)
    is_d = bool(above) and len(below) > 1 and top.at.text == bottom.at.text == "d" and below[1].kind == "name"
    if not is_d and not (above and len(below) > 1 and top.at.text == bottom.at.text == "\\partial"):
        return reader.build(at, "div", reader.term(top), reader.term(bottom))
    if is_d and not top.at.font and is_scalar(reader, "d") and not reader.is_integer("d") and above[1:]:
        hint = "write `\\mathrm{d}` or `\\partial`"
        raise Fault("this has two readings: a derivative, and a quotient with the declared `d`", at, hint)
    order, above = (above[1].value, above[2:]) if above[1:] and above[1].at.text == "^" else ("1", above[1:])
    variables: list[Term] = []
    starts = [place for place, item in enumerate(below) if item.at.text == top.at.text]
    for start, end in zip(starts, [*starts[1:], len(below)], strict=True):
        count = 2 if below[end - 1].at.text == "^" and below[end - 1].value == "2" else 1
        variables += [reader.term(run_of(*below[start + 1 : end + 1 - count] or below[:1]))] * count
    if order != str(len(variables)):
        raise Fault("the orders above and below this derivative differ", at)
    if top.kind == "sum":
        if not above:
            raise Fault("put brackets round what this derivative applies to", at)
        return _derived(reader, reader.term(top._replace(parts=(run_of(*above), *top.parts[1:]))), variables, at)
    return _derived(reader, reader.term(run_of(*above)), variables, at) if above else _derived_ahead(run, variables, at)


def derivative(run: Run) -> Term:
    """`\\nabla_x f`, `\\partial_t f` or `\\partial f / \\partial x`."""
    reader, at = run.reader, run.take().at
    if at.text == "\\partial" and not run.sees("_"):
        top = []
        while len(run.stack) > 1 and not run.sees("/"):
            top.append(run.take())
        if not (top and run.accept("/") and run.accept("\\partial")):
            raise Fault(
                "a differential cannot be checked", at, "write a derivative: `\\frac{\\partial f}{\\partial x}`"
            )
        return _derived(reader, reader.term(run_of(*top)), [run.factor()], at)
    below = take_script(run, "_")
    if (above := run.accept("^")) and above.value != "2":
        raise Fault(f"cannot read `\\nabla^{{{above.value}}}`", at)
    variables = [x := reader.term(below), *([flipped(x)] if above else [])] if below else []
    if below and not (run.next.kind == "name" and run.peek(1).at.text == "(" and is_transpose(reader, run.peek(2))):
        return _derived_ahead(run, variables, at)
    with reader.nested(at):
        name, value = run.next.at.text, run.factor()
    if value.op == "transpose" and value.shape == SCALAR:  # `\nabla f(x)^T` is the gradient as a row
        return reader.build(at, "transpose", _gradient(reader, name, value.args[0], variables, bool(above), at))
    if below:
        run.put_back(ready(value, at))
        return _derived_ahead(run, variables, at)
    return _gradient(reader, name, value, [], bool(above), at)


def _gradient(reader: Reader, name: str, value: Term, written: list[Term], is_second: bool, at: Token) -> Term:
    """By the variables that are written, or else by the only one that there is."""
    if written:
        return _derived(reader, value, written, at)
    function = reader.scope.names.get(name)
    points = value.args if value.op == "apply" else value.args[1:] if value.op == "def" else ()
    if isinstance(function, Function | Symbol) and len(points) == 1 and points[0].op != "var" and value.name == name:
        return derivative_at(reader, "hessian" if is_second else "grad", name, function, points[0], at)
    is_call = value.op == "apply" or (value.op == "def" and value.label.style == "call")
    variables = points if is_call else [t for t in value.walk() if t.op == "var" and t.size is None]
    if len(variables) != 1:
        raise Fault("cannot tell by which variable this gradient is taken", at, "name it, as in `\\nabla_x`")
    return _derived(reader, value, [*variables, flipped(variables[0])] if is_second else variables, at)


def _derived_ahead(run: Run, variables: Sequence[Term], at: Token) -> Term:
    """The derivative of the product that follows, or of as much of it as has a fitting shape.

    It may also end after a bracket or a defined name that opens the product, or before a gap or a dot; and it may
    take in later terms that hold its variable.
    """
    reader, moving = run.reader, {symbol for variable in variables for symbol in variable.free if symbol.kind == "real"}
    is_closed = run.sees(*BRACKETS) and run.peek(1).at.text not in ("^", "'", "_")

    def goes_on(_: list[Signed]) -> bool:
        item = run.peek(1 if run.sees(*TIMES) else 0)
        first = item.parts[0].at if item.kind == "fraction" else item.at
        return first.text not in DERIVATIVES and not (item.kind == "fraction" and spelling(item.parts[0]) == "d")

    def varies(part: list[Signed]) -> bool:
        return any(term.free & moving for _, term in part)

    factors = side_by_side(run, goes_on)
    later = run.later_words()
    is_open = (
        len(run.stack) == 1 and not is_closed and factors[0][1].op != "def" and later.isdisjoint((*DERIVATIVES, "d"))
    )
    advice = "put brackets round the derivative, or round its operand"
    if not is_closed and factors[0][1].op != "def" and run.starts_factor() and varies(factors):
        raise Fault("this has two readings: a product of derivatives, and a derivative of a product", at, advice)
    if is_open and any(symbol.name in later for symbol in moving) and reader.choose(str(at), at, advice):
        parts = [(at.respelt("sign", "+"), fold(reader, factors))]
        while run.following:
            parts.append(arithmetic.next_summand(reader, run.following))
        return _derived(reader, arithmetic.total(reader, parts), variables, at)
    results = reaches(reader, factors, lambda value: _derived(reader, value, variables, at))
    counts = [max(results)]
    for count in sorted(results, reverse=True)[1:]:
        sign = factors[count][0]
        is_marked = (count == 1 and is_closed) or sign.text not in ("", "/")
        may_end = is_marked or sign.gap or (count == 1 and factors[0][1].op == "def" and sign.text != "/")
        if may_end and varies(factors[:count]) and varies(factors[count : counts[-1]]):
            counts.append(count)
        elif is_marked and varies(factors[:count]):
            counts[-1] = count
    count = counts[reader.choose(str(counts), at, advice, len(counts))]
    give_back(run, factors[count:])
    return results[count]


def _derived(reader: Reader, value: Term, variables: Sequence[Term], at: Token) -> Term:
    if moved := _at_its_variable(reader, value, variables, at):
        return taken_at(reader, _derived(reader, moved[0], variables, at), moved[1], at)
    if len(variables) == 2 and variables[0].shape != SCALAR and variables[0] is flipped(variables[1]):
        return reader.build(at, "hessian", value, variables[0] if variables[1].op == "transpose" else variables[1])
    for variable in reversed(variables):
        if variable.op == "transpose" and value.shape[1] is ONE is not value.shape[0]:
            value = reader.build(at, "jacobian", value, variable.args[0])
        elif variable.op in ("transpose", "part") and value.shape == SCALAR:
            value = reader.build(at, variable.op, reader.build(at, "grad", value, variable.args[0]), *variable.args[1:])
        elif variable.shape != SCALAR != value.shape:
            value = _of_a_vector(reader, value, variable, at)
        else:
            value = reader.build(at, "diff" if variable.shape == SCALAR else "grad", value, variable)
    return value


def _of_a_vector(reader: Reader, value: Term, variable: Term, at: Token) -> Term:
    """By a vector. Such a derivative is meant only where no gradient of a longer product fits."""
    are_vectors = ONE in value.shape and variable.shape[1] is ONE
    if not are_vectors or not reader.choose("", at, "a gradient or a Jacobian", is_fallback=True):
        raise Misfit("a derivative of this shape does not fit here", at, "take that of a scalar, or by a scalar")
    advice = "this is the Jacobian or its transpose; for the first, write `\\frac{\\partial f}{\\partial x^\\top}`"
    jacobian = reader.build(at, "jacobian", flipped(value) if value.shape[0] is ONE else value, variable)
    return jacobian.T if reader.choose("", at, advice) else jacobian


def _at_its_variable(
    reader: Reader, value: Term, variables: Sequence[Term], at: Token
) -> tuple[Term, dict[Symbol, Term]] | None:
    """`\\nabla_w L(a)` is the gradient of `L(w)`, taken at `a`. Returns `L(w)` and the point, where that is so."""
    function = reader.scope.names.get(value.name) if value.op in ("def", "apply") else None
    moving = [symbol for variable in variables for symbol in variable.free if not symbol.is_integer]
    if not isinstance(function, Function | Symbol) or not value.free.isdisjoint(moving):
        return None
    arguments = list(value.args if value.op == "apply" else value.args[1:])
    if isinstance(function, Function):
        points = {s: arguments[function.parameters.index(s.name)] for s in moving if s.name in function.parameters}
        arguments = [
            next((var(s) for s in points if s.name == name), old)
            for name, old in zip(function.parameters, arguments, strict=True)
        ]
    elif len(arguments) > 1:
        raise Fault(f"cannot tell by which argument of `{value.name}` this derivative is taken", at)
    else:
        points, arguments = {moving[0]: arguments[0]} if moving else {}, [*map(var, moving[:1])]
    if not points or any(symbol.shape != point.shape and point is not NOUGHT for symbol, point in points.items()):
        return None
    advice = "this is the derivative at a point, or that of a constant; write `f'(a)` or `\\nabla f(a)` for the first"
    if at.text != "\\nabla" and reader.choose("", at, advice):
        return None
    return call(reader, value.name, function, arguments, at), points
