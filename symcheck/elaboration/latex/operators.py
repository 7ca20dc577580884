"""Functions and derivatives, which need no brackets around what they apply to."""

from collections.abc import Sequence

from symcheck.documents.tokens import Fault, Token
from symcheck.elaboration import arithmetic, functions
from symcheck.elaboration.arithmetic import Run, Signed
from symcheck.elaboration.building import NOUGHT
from symcheck.elaboration.calls import call
from symcheck.elaboration.faults import Misfit
from symcheck.elaboration.latex.applications import derivative_at, taken_at
from symcheck.elaboration.latex.groups import spaced_row
from symcheck.elaboration.latex.names import function_named, is_scalar, word_ahead
from symcheck.elaboration.latex.products import BIG, DERIVATIVES, fold, give_back, reaches, side_by_side
from symcheck.elaboration.latex.scripts import is_transpose, raised, run_of, take_script
from symcheck.elaboration.laws import as_given, conditional
from symcheck.elaboration.reader import Reader, ready
from symcheck.elaboration.scope import Function
from symcheck.syntax.latex.commands import BRACKETS, TIMES
from symcheck.syntax.tree import items, lone, names_in, spelling, split, stretch, tokens_of
from symcheck.syntax.words import LATEX_FUNCTIONS, TAKES_FACTOR, TAKES_POWER
from symcheck.terms.arithmetic import flipped
from symcheck.terms.numbers import constant
from symcheck.terms.shapes import OVER_OUTCOMES, SCALAR_FUNCTIONS
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, var

_OF_A_MATRIX = ("rank", "det", "range", "null")  # their brackets may be those of a row of blocks too


def function_call(run: Run, name: str, at: Token) -> Term:
    reader, below, above = run.reader, take_script(run, "_"), run.accept("^")
    if above and above.value == "-1" and name in ("cos", "tan", "sin"):
        if name == "sin":
            raise Fault("the arcsine cannot be checked", at, "write it as `\\pi/2 - \\arccos x`")
        name, above = "a" + name, None
    if below and name == "proj":
        return reader.build(at, name, reader.term(below))
    if below and name == "cov" and lone(below, "number") and run.sees("("):
        term = reader.build(at, name, reader.term(run.take().parts[0]), reader.term(below))
        return raised(run, term, above) if above else term
    term = _after_bracket(run, name, at) if run.sees(*BRACKETS) else _without_brackets(run, name, at)
    if below and name == "log" and spelling(below) != "e":
        term = reader.build(at, "div", term, reader.build(at, "log", reader.term(below)))
    elif below and name in ("E", "Var", "Cov"):
        random, named = {s.name for s in term.free if s.is_random}, {token.text for token in names_in(below)}
        if (len(random) > 1 and not random <= named) or below.kind not in ("run", "list") or "|" in spelling(below):
            raise Fault("an expectation over only some of the random variables cannot be checked", at)
    elif below and name != "log":
        raise Fault(f"`{name}` takes no subscript", below.at)
    return raised(run, term, above) if above else term


def _after_bracket(run: Run, name: str, at: Token) -> Term:
    """The bracket holds the arguments, unless it is only the start of one, as in `tr (A - B)^T (A - B)`."""
    reader, group, after = run.reader, run.next, run.peek(1)
    inner, is_round = group.parts[0], group.at.text == "("
    is_sum, is_transposed = inner.kind == "sum", is_transpose(reader, after)
    if name in ("tr", "det") and is_transposed:
        return _without_brackets(run, name, at)
    if name == "E" and is_round and is_sum and (is_transposed or after.at.text == "("):
        return _without_brackets(run, name, at, least=1)
    advice = f"put brackets round all that `{name}` applies to, and round its value"
    if after.at.text == "^" and not is_transposed and name in TAKES_POWER and (is_round or name == "E"):
        operands = [item for item in items(inner) if item.kind not in ("script", "sign") or after.value[:1] == "-"]
        is_product = len(operands) > 1 or inner.at.text == "\\frac"
        if (is_sum or (is_product and is_round and name in ("tr", "log", "E"))) and reader.choose(group, at, advice):
            return function(reader, name, [run.factor()], at)
    run.take()
    may_go_on = (is_sum and name in TAKES_FACTOR) or (name == "E" and len(items(inner)) > 1 and run.sees("("))
    if is_round and may_go_on and _is_operand_next(run) and reader.choose(group, at, advice):
        run.put_back(group)
        return _without_brackets(run, name, at, least=2)
    if name in _OF_A_MATRIX and (row := spaced_row(reader, group, has_bars=True)):
        return function(reader, name, [row], at)
    if given := as_given(inner):
        return conditional(reader, name.capitalize(), given, at)
    parts = split(inner, ",")
    if name in _OF_A_MATRIX and parts[1:]:
        return function(reader, name, [arithmetic.matrix(reader, [[*map(reader.term, parts)]], at)], at)
    if name == "data":
        return arithmetic.data(reader, tuple(" ".join(token.text for token in tokens_of(part)) for part in parts), at)
    if name == "cov" and len(parts) == 2 and spelling(parts[1]).startswith("ddof="):
        return reader.build(at, name, reader.term(parts[0]), reader.term(stretch(parts[1], 1)))
    return function(reader, name, functions.arguments_of(reader, name, parts, at), at)


def function(reader: Reader, name: str, arguments: Sequence[Term], at: Token) -> Term:
    if name == "nullity":
        return reader.build(at, "dim", reader.build(at, "null", *arguments))
    if name == "sd":
        return reader.build(at, "sqrt", reader.build(at, "Var", *arguments))
    if name in ("cov", "corr") and (len(arguments) > 1 or arguments[0].is_random):
        name = name.capitalize()
    if name == "Corr" and len(arguments) == 1 and not arguments[0].is_random:
        name = "corr"
    value = functions.function(reader, name, arguments, at)
    is_diagonal = name == "diag" and value.shape[1] is ONE is not value.shape[0]
    if is_diagonal and reader.choose(str(at), at, "the diagonal as a matrix", is_fallback=True):
        return reader.build(at, name, value)
    return value


def _is_operand_next(run: Run) -> bool:
    if not run.starts_factor() or run.sees(*BIG, *DERIVATIVES, "^", "_", "'"):
        return False
    return run.next.kind != "name" or not function_named(run, *word_ahead(run))


def _is_random_ahead(run: Run) -> bool:
    """Whether the rest of the product holds a random name, and no moment that would take it."""
    names = {token.text for item in run.stack for token in names_in(item)}
    is_random = any(symbol.is_random and symbol.name in names for symbol in run.reader.scope.symbols)
    return is_random and not any(name == "V" or LATEX_FUNCTIONS.get(name) in OVER_OUTCOMES for name in names)


def _without_brackets(run: Run, name: str, at: Token, least: int = 0) -> Term:
    """With `least`, it reaches over so many factors, and then as far as they are of the kind that it applies to."""
    reader = run.reader

    def goes_on(factors: list[Signed]) -> bool:
        if name == "log" and run.sees("\\cdot"):  # `\log a \cdot b` may be the logarithm of a product
            return run.peek(1).kind == "name" and run.peek(1).at.text not in LATEX_FUNCTIONS
        if name == "E" and not _is_operand_next(run):
            return _is_random_ahead(run) and bool(reader.choose("", at, "put brackets round what `E` applies to"))
        is_set_apart = name in SCALAR_FUNCTIONS and run.next.at.gap and factors[-1][1].op != "num"
        return _is_operand_next(run) and not is_set_apart

    def belongs(term: Term) -> bool:
        return term.is_random if name == "E" else name in SCALAR_FUNCTIONS or term.shape != SCALAR

    factors = side_by_side(run, goes_on)
    results = reaches(reader, factors, lambda argument: function(reader, name, [argument], at))
    counts = sorted(results, reverse=True)
    if least:
        counts = [n for n in counts if n >= least and (n == 1 or belongs(factors[n - 1][1]))][:1]
        if not counts:
            raise Misfit(f"`{name}` cannot apply to this product", at)
    elif _is_one_argument(name, factors[: counts[0]]):
        del counts[1:]
    count = counts[reader.choose(str(counts), at, f"put brackets round what `{name}` applies to", len(counts))]
    give_back(run, factors[count:])
    if name in SCALAR_FUNCTIONS and run.sees("/") and run.peek(1).at.text not in LATEX_FUNCTIONS:
        raise Fault(f"this has two readings: `{name}(a / b)` and `{name}(a) / b`", at, "add brackets")
    return results[count]


def _is_one_argument(name: str, factors: list[Signed]) -> bool:
    """Whether custom takes all these factors for the function's argument, as in `sin 2 t` and `det A B`."""
    if any(at.text for at, _ in factors):
        return False
    if name in SCALAR_FUNCTIONS:
        return constant(factors[0][1]) is not None and all(term.op in ("var", "pi", "pow") for _, term in factors[2:])
    is_broken = any(at.gap and term.shape != SCALAR for at, term in factors[1:])
    if name == "Var":
        return all(not term.is_random for _, term in factors[:-1])
    return name == "E" or (not is_broken and (name == "tr" or factors[-1][1].shape != SCALAR))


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
    later = {token.text for _, term in run.following for token in tokens_of(term)}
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
            message = "a derivative of a vector by a vector has two readings: the Jacobian, and its transpose"
            raise Misfit(message, at, "for the Jacobian, write `\\frac{\\partial f}{\\partial x^\\top}`")
        else:
            value = reader.build(at, "diff" if variable.shape == SCALAR else "grad", value, variable)
    return value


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
