"""Taking a statement apart into equations and inequalities, and the splits into cases.

`power` says how hard to try: 0 uses what is at hand, and each step that is only a guess goes on with one less.
"""

from __future__ import annotations

from typing import Any

from symcheck.kernel.definitions import FALSE, integer_gap, meaning
from symcheck.kernel.polynomials import Poly, Unsupported
from symcheck.search.prover import (
    cases,
    denominators,
    exploring,
    identities,
    nonzero,
    optima,
    preparing,
    samples,
    signs,
)
from symcheck.search.prover.context import Context, negation
from symcheck.search.prover.equations import Placed
from symcheck.search.prover.facts import Fact, by, discharged, generalised, logic
from symcheck.search.prover.spelling import term_of
from symcheck.terms.shapes import ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, var, zeros

MOST_RETRIES = 6


def is_worth_trying(ctx: Context, key: Any, power: int) -> bool:
    """Not if it has failed with this power, unless that is the lowest and more has been learnt since."""
    failed, stamp, count = ctx.failed.get(key, (-1, 0, 0))
    return power > failed or (failed == 0 and stamp != ctx.stamp and count < MOST_RETRIES)


def note_failure(ctx: Context, key: Any, power: int) -> None:
    ctx.failed[key] = (power, ctx.stamp, ctx.failed.get(key, (0, 0, 0))[2] + 1)


def prove(ctx: Context, statement: Term, power: int) -> Fact | None:
    if statement in ctx.known:
        return ctx.known[statement]
    if statement in ctx.settled:
        return ctx.settled[statement]
    if power < 0 or statement in ctx.open_goals or not is_worth_trying(ctx, statement, power):
        return None
    ctx.search.tick()
    ctx.open_goals.add(statement)
    try:
        fact = _prove(ctx, statement, power)
    except (Unsupported, ShapeError) as error:
        ctx.search.tried[f"algebra, but {error}"] = None
        fact = None
    finally:
        ctx.open_goals.discard(statement)
    if fact:
        ctx.settled[statement] = fact
    else:
        note_failure(ctx, statement, power)
    return fact


def _prove(ctx: Context, statement: Term, power: int) -> Fact | None:
    op, args = statement.op, statement.args
    if compared := integer_gap(statement):
        known, (kind, size) = ctx.nf.integers, compared
        if (
            known.nonzero(size)
            if kind == "ne"
            else known.nonnegative(size) and (kind == "ge" or known.nonnegative(-size))
        ):
            return by("integers", statement, ctx.algebra.background)
        if power < 2 or statement not in ctx.search.main_goals:
            return None
    if op == "and":
        return _all(ctx, statement, power) if not power or not _is_false(ctx, statement) else None
    if (power or op != "eq") and op not in ("or", "implies", "every") and _is_false(ctx, statement):
        return None
    if op in ("implies", "not"):
        return _supposing(ctx, statement, power)
    if op == "or":
        return _any(ctx, statement, power) if args else contradiction(ctx, power)
    if op == "every":
        return _for_every(ctx, statement, power)
    if op == "surely":
        return (fact := prove(ctx, args[0], power)) and by("generalise", statement, fact)
    if not statement.ops.isdisjoint(("max", "min")) and op not in ("in", "same_set", "forall", "iff"):
        optima.evaluate(ctx, statement, power)
        if op == "attained" or any(Term("attained", x) not in ctx.known for x in optima.optima_in(statement)):
            return (
                ctx.known.get(statement)
                or cases.by_vanishing_vectors(ctx, statement, power)
                or (None if op == "attained" else _atomic(ctx, statement, 0))
            )
    return _atomic(ctx, statement, power)


def _atomic(ctx: Context, statement: Term, power: int) -> Fact | None:
    op, args = statement.op, statement.args
    if op == "eq":
        return identities.prove_equation(ctx, statement, power) or cases.by_cases(ctx, statement, power)
    if op == "ne":
        return nonzero.prove_nonzero(ctx, statement, power) or cases.by_cases(ctx, statement, power)
    if op in ORDERS or (op == "is" and meaning(statement) is None):
        return (
            cases.without_abs(ctx, statement, power)
            or signs.prove_sign(ctx, statement, power)
            or cases.by_cases(ctx, statement, power)
        )
    if (inner := meaning(statement)) is None:
        return None
    if op == "in":
        ctx.search.points += [point for point in args[1:] if point not in ctx.search.points]
    if op == "is" and statement.data == "invertible":
        return _invertible(ctx, statement, inner, power)
    fact = prove(ctx, inner, power)
    if not fact and op in ("is", "eq_up_to_sign") and power:
        exploring.explore(ctx, statement, power, signs=True)
        ctx.failed.pop(inner, None)
        return ctx.known.get(statement) or ((fact := prove(ctx, inner, 0)) and logic(statement, fact))
    return fact and logic(statement, fact)


def _is_false(ctx: Context, statement: Term) -> bool:
    if statement in ctx.search.main_goals or not ctx.search.samples or not samples.refute(ctx.samples, statement):
        return False
    ctx.settled[statement] = None
    return True


def _invertible(ctx: Context, statement: Term, equations: Term, power: int) -> Fact | None:
    def at_hand() -> Fact | None:
        ctx.wake()
        found = [denominators.at_hand(ctx, equation) for equation in equations.args]
        return logic(statement, *filter(None, found)) if all(found) else None

    if statement.args[0].shape == SCALAR:
        ctx.may_divide_by(statement.args[0], power)
    if not (fact := at_hand()):
        exploring.explore(ctx, statement, power, signs=False)
        for atom in ctx.nf(Term("pinv", *statement.args)).atoms():
            if atom.op == "pinv" and atom.shape == SCALAR:
                ctx.may_divide_by(term_of(atom.args[0]), power)
        if power > 1 and not at_hand():
            exploring.explore(ctx, equations, 0, signs=False)
            preparing.complete(ctx, ctx.nf(equations.args[0].args[0] - equations.args[0].args[1]), power - 1)
    return fact or at_hand()


def _all(ctx: Context, statement: Term, power: int) -> Fact | None:
    facts = []
    for part in statement.args:
        if not (fact := prove(ctx, part, power)):
            return None
        facts.append(fact)
    return logic(statement, *facts)


def _supposing(ctx: Context, statement: Term, power: int) -> Fact | None:
    assumption, wanted = statement.args[0], statement.args[1] if statement.op == "implies" else FALSE
    if statement.op == "not" and (opposite := negation(assumption)) is not statement:
        return (fact := prove(ctx, opposite, power)) and logic(statement, fact)
    if integer_gap(assumption) and (fact := prove(ctx, negation(assumption), 0)):
        return logic(statement, fact)
    child = ctx.assuming(assumption)
    fact = contradiction(child, 0) if child.rewriter.absurd else None
    fact = fact or prove(child, wanted, power) or contradiction(child, max(power - 1, 0))
    return fact and logic(statement, discharged(assumption, fact))


def _any(ctx: Context, statement: Term, power: int) -> Fact | None:
    for part in statement.args:
        if fact := prove(ctx, part, min(power, 1)):
            return logic(statement, fact)
    for i, part in enumerate(statement.args if power else ()):
        others = Term("and", *map(negation, statement.args[:i] + statement.args[i + 1 :]))
        if fact := prove(ctx, Term("implies", others, part), power):
            return logic(statement, fact)
    return None


def _for_every(ctx: Context, statement: Term, power: int) -> Fact | None:
    symbols: tuple[Symbol, ...] = statement.data
    if any(not subject.free.isdisjoint(symbols) for subject in ctx.subjects):
        return None
    return (fact := prove(about(ctx, symbols), statement.args[0], power)) and generalised(symbols, fact)


def about(ctx: Context, symbols: tuple[Symbol, ...]) -> Context:
    """A context for showing something of all values of these symbols."""
    child = Context(ctx.search, [], ctx)
    for symbol in symbols:
        (child.indices if symbol.is_integer else child.unknowns).append(var(symbol))
    return child


def contradiction(ctx: Context, power: int) -> Fact | None:
    def evident() -> Fact | None:
        ctx.wake()
        if absurd := ctx.rewriter.absurd:
            equation = ctx.algebra.derived(Placed(absurd, denominators.reciprocal(absurd.poly)))
            return ctx.algebra.step(FALSE, [Placed(equation, Poly.number(-1))], number(1))
        for _, differ in ctx.nonzeros:
            if same := denominators.at_hand(ctx, Term("eq", *differ.statement.args)):
                return logic(FALSE, same, differ)
        return signs.combination(ctx, FALSE, power)

    if ctx.samples:
        return None
    if (fact := evident()) or not power:
        return fact
    exploring.explore(ctx, FALSE, power, signs=True)
    ctx.wake()
    preparing.complete(ctx, Poly.number(1), power)
    if fact := evident():
        return fact
    for _, differ in reversed(ctx.nonzeros[-4:]):
        if same := prove(ctx, Term("eq", *differ.statement.args), power - 1):
            return logic(FALSE, same, differ)
    for piece in reversed(ctx.signs[-6:]):
        claimed = piece.facts[0].statement
        if claimed.op in ORDERS and claimed in ctx.subjects and (opposite := prove(ctx, negation(claimed), power - 1)):
            return logic(FALSE, opposite, piece.facts[0])
    return cases.by_cases(ctx, FALSE, power)


def vanishes(term: Term) -> Term:
    return Term("eq", term, zeros(term.shape))
