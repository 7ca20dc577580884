"""What is assumed of an unknown function for every argument, and what differentiating that gives."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice, product

from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.unknowns import differentiated
from symcheck.prover.chance.steps import give_up, row_by_row, shown
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, by, generalised, logic
from symcheck.prover.core.quantifiers import specialised
from symcheck.terms.logic import TRUE, conjuncts
from symcheck.terms.shapes import NOTHING, ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, conjunction, number, var

MOST_POINTS = 8


def learn_slopes(ctx: Context, statement: Term, effort: int) -> None:
    """At the points where the goal takes a derivative, and along each variable of each such hypothesis."""
    calls = [node.args[0] for node in statement.walk() if node.op == "partial"]
    points = [x for call in calls for point in call.args for x in point.walk() if x.op == "var" or x is point]
    points += [var(symbol) for symbol in sorted(statement.free) if symbol.kind == "real" and symbol.is_single]
    points = [
        x for x in dict.fromkeys([*points, number(1), number(0)]) if x.shape != NOTHING and x.free <= statement.free
    ]
    for general in [x for x in ctx.known if x.op == "every" and any(symbol.is_function for symbol in x.free)]:
        choices = ([x for x in points if x.shape == symbol.shape] for symbol in general.bound)
        for values in islice(product(*choices), MOST_POINTS):
            if (key := ("slopes", general, values)) not in ctx.done:
                ctx.done.add(key)
                with suppress(Unsupported, ShapeError):
                    _at(ctx, ctx.known[general], values, effort)


def _guard_and_parts(statement: Term) -> tuple[Term, list[Term]]:
    guard, body = statement.args if statement.op == "implies" else (TRUE, statement)
    parts = (
        Term("eq", x.args[0].T, x.args[0]) if x.op == "is" and x.data == "symmetric" else x for x in conjuncts(body)
    )
    return guard, list(parts)


def _at(ctx: Context, general: Fact, values: tuple[Term, ...], effort: int) -> None:
    here = specialised(general, values)
    guard, parts = _guard_and_parts(here.statement)
    ctx.learn(logic(conjunction(parts), here, shown(ctx, guard, 0)))
    for place, value in enumerate(values):
        x = Symbol("_x", value.shape)
        moving = specialised(general, [*values[:place], var(x), *values[place + 1 :]])
        guard, parts = _guard_and_parts(moving.statement)
        for part in parts:
            with suppress(Unsupported, ShapeError):
                general_in_x = generalised((x,), logic(Term("implies", guard, part), moving))
                ctx.learn(_slope(ctx, general_in_x, value, effort))


def _slope(ctx: Context, general: Fact, point: Term, effort: int) -> Fact:
    def along(inner: Context, direction: Term) -> Fact:
        rule = by("differentiate", differentiated(general.statement, direction), general, data=direction)
        there = specialised(generalised(general.statement.bound, rule), [point])
        return logic(there.statement.args[1], there, shown(inner, there.statement.args[0], min(effort, 1)))

    if point.shape == SCALAR:
        return along(ctx, number(1))
    return row_by_row(ctx, point.shape[0], along) if point.shape[1] is ONE else give_up()
