"""Independence, conditioning and laws. The work is done in `prover/chance`."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel.definitions import meaning
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import gap
from symcheck.prover.chance import chi_squares, independence, moments, normals, orders
from symcheck.prover.chance.dependence import function_of, sure_equations
from symcheck.prover.chance.steps import Unproved, first, reworded, shown
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, logic
from symcheck.prover.core.tactic import tactic
from symcheck.terms.shapes import CONDITIONALS, EXPECTATIONS, LAWS, NOTHING
from symcheck.terms.term import Term


@tactic("laws and independence")
def law(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """An affine image of what is normal is normal. Functions of independent values are independent, and so are
    jointly normal values that are uncorrelated.
    """
    moments.learn_laws_of_members(ctx, statement)
    if inner := meaning(statement):
        return (fact := ctx.prove(inner, effort)) and logic(statement, fact)
    x, y, *_ = statement.args
    with suppress(Unproved):
        if statement.op == "normal":
            return normals.normal(ctx, x)
        if statement.op == "independent":
            return first(lambda: independence.independent(ctx, x, y), lambda: normals.uncorrelated(ctx, x, y, effort))
        if statement.op == "chi2":
            return chi_squares.chi_squared(ctx, x, y, effort)
    return None


def relation(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Learn what chance and calculus say of a relation. That may already prove it."""
    return by_moments(ctx, statement, effort) if _has_moments(ctx, statement) else None


def _has_moments(ctx: Context, statement: Term) -> bool:
    if statement.ops.isdisjoint((*EXPECTATIONS, *CONDITIONALS)):
        return False
    speaks = any(not fact.ops.isdisjoint((*LAWS, *CONDITIONALS)) for fact in (statement, *ctx.subjects))
    return speaks or any(symbol.kind == "iid" for symbol in statement.free) or bool(sure_equations(ctx))


@tactic("working out moments")
def by_moments(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Take out what is known, part what is independent, and reduce the higher moments of normal values."""
    moments.learn_laws_of_members(ctx, statement)
    means = [node.args for node in statement.args if node.op == "E_given"]
    for x, y in [*((y, y) for y in moments.conditions(ctx)), *means]:
        if ("known", x, y) not in ctx.done:
            ctx.done.add(("known", x, y))
            with suppress(Unsupported):
                moments.learn_equation(ctx, function_of(ctx, x, y), effort)
    for source in (statement, *ctx.subjects):
        inner = source.args[0] if source.op == "surely" else source
        for side in inner.args if inner.op not in (*LAWS, "forall", "every") else ():
            if side.shape != NOTHING:
                with suppress(Unsupported):
                    moments.learn_moments(ctx, ctx.nf(side), effort)
    if statement.op != "eq" and (found := gap(statement)):
        orders.learn_signs(ctx, statement, found[1], effort)
    with suppress(Unproved):
        if statement.op == "is":
            return _of_its_value(ctx, statement, effort)
    return None


def _of_its_value(ctx: Context, statement: Term, effort: int) -> Fact:
    """The lemmas on a property look at how the matrix is written, so it is written without expectations."""
    value = moments.worked_out(ctx, statement.args[0], effort)
    if not value.ops.isdisjoint(moments.MOMENTS):
        raise Unproved("an expectation is left")
    fact = shown(ctx, statement.with_args([value]), effort)
    return reworded(ctx, fact, lambda x: statement.with_args([x]), value, statement.args[0])
