"""Reading sums, integrals and derivatives. Each function starts just after the operator's sign."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from symcheck.referee.expressions import (
    Expr,
    Unsupported,
    is_plain_name,
    letters,
    make,
    name,
    number,
    spelt,
    substituted,
)
from symcheck.referee.notation import is_one_name, name_of
from symcheck.referee.opaque import NOTHING, opaque, outlined
from symcheck.syntax.tree import Node, items, lone, names_in, spelling, tokens_of

if TYPE_CHECKING:
    from symcheck.referee.reading import Run

INTEGRALS = ("\\int", "\\iint", "\\iiint")


def _is_differential(item: Node) -> bool:
    return item.at.text in ("\\partial", "d") and item.kind in ("sign", "name") and item.at.font != "bold"


def lacks_operand(run: Sequence[Node]) -> bool:
    """Whether these items end with a summation sign, a gradient or a `d/dx`."""
    last = next((item for item in reversed(run) if item.kind != "script"), None)
    if last and last.kind == "fraction":
        return spelling(last.parts[0]) in ("d", "\\partial") and _is_differential(items(last.parts[1])[0])
    return last is not None and last.at.text in ("\\sum", "\\nabla")


def _limits(run: Run, below: Node, above: Node | None) -> tuple[list[Expr], tuple[Expr, ...]]:
    """The indices under a summation sign, and the ends of their range if it is written. A set gives no indices."""
    *others, last = below.parts if below.kind == "list" else (below,)
    signs = [sign.text for sign in last.signs[1:]] if last.kind == "chain" else []
    if signs == ["<=", "<="] and not others and not above:
        heads, ends = [last.parts[1]], [last.parts[0], last.parts[2]]
    elif signs == ["="] and above:
        heads, ends = [*others, last.parts[0]], [last.parts[1], above]
    elif not signs or (signs == ["="] and spelling(last.parts[1]) == "1" and not others):
        heads, ends = [*others, last.parts[0] if signs else last], [above] if above else []
    else:
        return [], ()
    indices = [run.reader.subscripts(head) or [NOTHING] for head in heads]
    sizes = (number(1), *map(run.reader.size, ends))[-2:] if ends else ()
    return [index for each in indices for index in each], sizes


def summation(run: Run, op: str) -> Expr:
    below, above = run.script("_"), run.script("^")
    body = run.product()
    free = sorted(letters(body) & run.notation.indices)
    run.reader.is_doubtful |= op == "prod" and body.op == "mul" and letters(body.args[-1]).isdisjoint(free)
    if below is None:
        if len(free) != 1:
            raise Unsupported
        return make(op, body, text=free[0])
    indices, ends = _limits(run, below, above)
    is_finite = all(end.op != "opaque" for end in ends)
    are_indices = all(is_plain_name(index) and (ends or index.text in run.notation.indices) for index in indices)
    if indices and are_indices and is_finite:
        for index in reversed(indices):
            body = make(op, body, *ends, text=index.text)
        return body
    head = below.parts[0] if below.kind == "chain" else below
    if op == "sum" and (total := _all_but_one(run, body, below, above)):
        return total
    if op == "sum" and (values := _listed(run, below)) and len(indices := run.reader.subscripts(head) or []) == 1:
        return make("add", *(substituted(body, {indices[0]: value}) for value in values))
    named = [name(name_of(token)) for token in names_in(below)]
    bound = [name(name_of(token)) for token in names_in(below.parts[0] if below.kind == "and" else head)]
    bound = [each for each in bound if each.text in run.notation.indices][:1] or bound
    if op == "prod" or not bound:
        raise Unsupported
    others = [each for each in dict.fromkeys(named) if each.text in run.notation.indices and each not in bound]
    measure = outlined(below) + (f"^{outlined(above)}" if above else "")
    return make("over", body, make("list", *dict.fromkeys(bound)), *others, text=measure)


def _all_but_one(run: Run, body: Expr, below: Node, above: Node | None) -> Expr | None:
    """A sum over `i != k` is the whole sum without one term."""
    if [sign.text for sign in below.signs] != ["", "!="]:
        return None
    index, omitted = map(run.reader.read, below.parts)
    if not all(is_plain_name(each) and each.text in run.notation.indices for each in (index, omitted)):
        return None
    ends = (number(1), run.reader.size(above)) if above else ()
    return make("add", make("sum", body, *ends, text=index.text), make("neg", substituted(body, {index: omitted})))


def _listed(run: Run, below: Node) -> list[Expr]:
    """The numbers of `x in {0, 1}`."""
    group = lone(below.parts[-1], "group") if below.kind == "chain" and below.signs[1].text == "in" else None
    tokens = list(tokens_of(group.parts[0])) if group and group.at.text == "\\{" else []
    is_listing = all(token.kind == "number" or token.text.endswith(",") for token in tokens)
    return [Expr("number", token.text) for token in tokens if token.kind == "number" and is_listing]


def integral(run: Run) -> Expr:
    ends = [outlined(end) for end in (run.script("_"), run.script("^")) if end]
    rest = run.items[run.position :]
    marks = [at for at, item in enumerate(rest[:-1]) if _is_differential(item) and rest[at + 1].kind == "name"]
    inner = sum(item.at.text in INTEGRALS for item in rest)
    if len(marks) <= inner or (inner and len(marks) != inner + 1):
        raise Unsupported
    body = run.reader.product(rest[: marks[inner]])
    run.position += marks[inner]
    variables = []
    while (item := run.peek()) and _is_differential(item):
        run.take()
        variables.append(run.factor())
    if not all(variable.op == "name" for variable in variables):
        raise Unsupported
    return make("over", body, make("list", *variables), text=" ".join(["d", *map(spelt, variables), *ends]))


def derivative(run: Run, fraction: Node) -> Expr | None:
    top, bottom = map(items, fraction.parts)
    is_by_deltas = bool(top and bottom) and top[0].at.text == bottom[0].at.text == "delta"  # typed for `\partial`
    if not (top and bottom[1:] and (is_by_deltas or (_is_differential(top[0]) and _is_differential(bottom[0])))):
        if any(token.text == "\\partial" for token in tokens_of(fraction)) and _is_differential(
            Node("sign", fraction.parts[0].at)
        ):
            raise Unsupported
        return None
    has_script = any(item.kind == "script" for item in (*top[1:2], bottom[1]))
    if is_by_deltas and (has_script or not run.reader.takes("delta", True)):  # or else it is a factor
        return None
    if top[1:] and top[1].kind == "script":
        return _second_derivative(run, fraction)
    variable = run.reader.product(bottom[1:])
    if top[1:] and run.sees("group", "("):  # as in `df/dx (x)`
        point = run.items[run.position].parts[0]
        run.reader.is_doubtful |= point.kind == "list" or is_one_name(point)
    if top[1:]:
        return make("derivative", run.reader.product(top[1:]), variable)
    start, body = run.position, run.product()
    if body.op == "mul" and run.items[start].kind == "group" and run.reader.takes("derivative", False):
        run.position = start
        body = run.factor()
    return make("derivative", body, variable)


def _second_derivative(run: Run, fraction: Node) -> Expr:
    """One of a still higher order is not understood."""
    top, bottom = map(items, fraction.parts)
    body = run.reader.product(top[2:]) if top[2:] else run.product()
    starts = [position for position, item in enumerate(bottom) if _is_differential(item)]
    variables = [
        run.reader.product(bottom[start + 1 : end]) for start, end in zip(starts, [*starts[1:], None], strict=True)
    ]
    if len(variables) == 1 and variables[0].op == "pow" and variables[0].args[1] == number(2):
        variables = [variables[0].args[0]] * 2
    if top[1].value != "2" or len(variables) != 2:
        return opaque(fraction) if top[2:] else make("call", opaque(fraction), body)
    return make("derivative", make("derivative", body, variables[1]), variables[0])


def gradient(run: Run) -> Expr:
    """It takes the whole product after it, but only `f(x)` of `f(x)' d`."""
    below, above = run.script("_"), run.script("^")
    start, first = run.position, run.factor()
    is_transposed = first.op == "transpose" and first.args[0].op == "call"
    if not is_transposed and run.peek() and not (first.op == "call" and run.reader.takes("gradient", below is None)):
        run.position = start
        first = run.product()
    body = first.args[0] if is_transposed else first
    is_called = body.op == "call" and not body.text and not body.args[0].text.startswith("nabla")
    variable = run.reader.read(below) if below else body.args[1] if is_called else None
    if above or variable is None:
        value = make("call", name(f"nabla{spelling(below)}{spelling(above)}"), body)
    else:
        value = make("derivative", body, variable)
    return make("transpose", value) if is_transposed else value
