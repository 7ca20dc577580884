"""Statements that stand for others, such as `A is orthogonal`, and comparisons of integers."""

from __future__ import annotations

from symcheck.kernel.definitions import integer_gap, meaning
from symcheck.prover.core import denominators, exploring, preparing
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, by, logic
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term


@tactic("comparing integers")
def comparing_integers(ctx: Context, statement: Term) -> Fact | None:
    """Sizes and indices are compared by elimination, which is quick and decides nearly all such goals."""
    compared, known = integer_gap(statement), ctx.nf.integers
    assert compared
    kind, size = compared
    sides = [size] if kind == "ge" else [size, -size]
    holds = known.nonzero(size) if kind == "ne" else all(map(known.nonnegative, sides))
    return by("integers", statement, ctx.algebra.background) if holds else None


@tactic("the definition")
def by_definition(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Prove what a property, a range or a best point stands for; failing that, a lemma may give it as it stands."""
    if (inner := meaning(statement)) is None:
        return None
    if statement.op == "in":
        ctx.search.points += [point for point in statement.args[1:] if point not in ctx.search.points]
    fact = ctx.prove(inner, effort)
    if not fact and statement.op in ("is", "eq_up_to_sign") and effort:
        exploring.explore(ctx, statement, effort, signs=True)
        ctx.failed.pop(inner, None)
        return ctx.known.get(statement) or ((fact := ctx.prove(inner, 0)) and logic(statement, fact))
    return fact and logic(statement, fact)


@tactic("an inverse that cancels")
def invertible(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A matrix is invertible if the rules cancel it against its pseudo-inverse, on both sides."""
    equations = meaning(statement)
    assert equations

    def at_hand() -> Fact | None:
        ctx.wake()
        found = [denominators.at_hand(ctx, equation) for equation in equations.args]
        return logic(statement, *filter(None, found)) if all(found) else None

    if statement.args[0].shape == SCALAR:
        ctx.may_divide_by(statement.args[0], effort)
    if fact := at_hand():
        return fact
    exploring.explore(ctx, statement, effort, signs=False)
    for atom in ctx.nf(Term("pinv", *statement.args)).atoms():
        if atom.op == "pinv" and atom.shape == SCALAR:
            ctx.may_divide_by(term_of(atom.args[0]), effort)
    if effort > 1 and not at_hand():
        exploring.explore(ctx, equations, 0, signs=False)
        preparing.complete(ctx, ctx.nf(equations.args[0].args[0] - equations.args[0].args[1]), effort - 1)
    return at_hand()
