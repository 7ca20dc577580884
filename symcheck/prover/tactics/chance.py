"""Independence, conditioning and laws. The work is done in `prover/chance`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from symcheck.kernel.definitions import meaning
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import gap
from symcheck.prover.chance import chi_squares, identities, independence, logarithms, moments, normals, orders, products
from symcheck.prover.chance.dependence import function_of, sure_equations
from symcheck.prover.chance.steps import Unproved, cite, first, give_up, here, reworded, shown
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, logic
from symcheck.prover.core.tactic import tactic
from symcheck.terms.shapes import CONDITIONALS, EXPECTATIONS, LAWS, NOTHING, ORDERS, ShapeError
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, replaced

_MOST_SQUARED = 4  # terms of a difference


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
        return _with_values_of_means(ctx, statement, effort)
    with suppress(Unproved):
        if statement.op == "normal":
            return normals.normal(ctx, x)
        if statement.op == "independent":
            return first(lambda: independence.independent(ctx, x, y), lambda: normals.uncorrelated(ctx, x, y, effort))
        if statement.op == "chi2":
            return chi_squares.chi_squared(ctx, x, y, effort)
    return None


def _with_values_of_means(ctx: Context, statement: Term, effort: int) -> Fact:
    """Such as the law of `x - E(x | y)`."""
    mean = next((x for x in statement.walk() if x.op == "E_given" and x.free <= statement.free), None) or give_up()
    if "E_given" in (value := moments.worked_out(ctx, mean, effort)).ops:
        raise Unproved("the conditional mean has no value here")

    def context(inside: Term) -> Term:
        return replaced(statement, {mean: inside})

    return reworded(ctx, shown(ctx, context(value), effort), context, value, mean)


def relation(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Learn what chance and calculus say of a relation. That may already prove it."""
    if "partial" in statement.ops:
        by_differentiating(ctx, statement, effort)
    moves = _has_moments(ctx, statement)
    if moves and (fact := by_moments(ctx, statement, effort)):
        return fact
    if effort and statement.op == "eq" and statement.is_random and _is_asked(ctx, statement):
        _almost_surely(ctx, statement, effort)
    has_factors = logarithms.has_density(statement) or (moves and "exp" in statement.ops)
    if has_factors and (fact := by_logarithms(ctx, statement, effort)):
        return fact
    is_bound = statement.op in ("le", "ge") and not statement.ops.isdisjoint(("log", "normal_pdf"))
    if is_bound and any(map(logarithms.has_density, ctx.search.main_goals)):
        return by_tangent(ctx, statement, effort)
    return None


@tactic("differentiating a hypothesis")
def by_differentiating(ctx: Context, statement: Term, effort: int) -> None:
    """Sides that are equal for every argument have the same derivative, and so have sides that touch."""
    identities.learn_slopes(ctx, statement, effort)


@tactic("taking logarithms")
def by_logarithms(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Split the logarithms of positive products, and compare two such products by their logarithms."""
    if statement.op not in ("eq", *ORDERS) or statement.args[0].shape != SCALAR or ctx.depth["logarithms"]:
        return None
    with ctx.using("logarithms"), suppress(Unproved):
        logarithms.learn_splits(ctx, statement.args[0] - statement.args[1], effort)
        if statement.op == "eq" and (fact := logarithms.merged(ctx, statement)):
            return fact
        ctx.learn(logarithms.compared(ctx, statement, effort))
    return None


@tactic("the tangent of the logarithm")
def by_tangent(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A logarithm, or that of a determinant, lies below its tangent. What is left has no logarithm."""
    with suppress(Unproved):
        return logarithms.by_tangent(ctx, statement, effort)
    return None


@tactic("no spread")
def _almost_surely(ctx: Context, statement: Term, effort: int) -> None:
    """Two random values are equal if the mean square of their difference is zero."""
    difference = statement.args[0] - statement.args[1]
    left = ctx.rewriter.normal(ctx.nf(difference))
    if left.is_random and len(left.terms) <= _MOST_SQUARED:
        with suppress(Unproved):
            ctx.learn(here(cite(ctx, "no_spread", effort=effort, X=difference)))


def _is_asked(ctx: Context, statement: Term) -> bool:
    """Whether it is the random equation that the claim itself states, or means."""
    sure = (node.args[0] for goal in ctx.search.main_goals for node in goal.walk() if node.op == "surely")
    return any(statement in (x, meaning(x)) for x in sure)


def _has_moments(ctx: Context, statement: Term) -> bool:
    if statement.ops.isdisjoint((*EXPECTATIONS, *CONDITIONALS)):  # independence still bears on the parameters of a law
        return not statement.is_random and {"independent", "normal"} <= {fact.op for fact in ctx.subjects}
    speaks = any(not fact.ops.isdisjoint((*LAWS, *CONDITIONALS)) for fact in (statement, *ctx.subjects))
    if statement.op in ORDERS and "indicator" in statement.ops:
        return True
    return speaks or any(symbol.kind == "iid" for symbol in statement.free) or bool(sure_equations(ctx))


@tactic("working out moments")
def by_moments(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Take out what is known, part what is independent, and reduce the higher moments of normal values."""
    moments.learn_laws_of_members(ctx, statement)
    with suppress(Unproved):
        if statement.op == "eq" and statement in ctx.search.main_goals:
            return normals.alike(ctx, statement, effort)
    for way in _as_written(ctx, statement):
        with suppress(Unsupported, ShapeError):
            moments.learn_equation(ctx, way(), effort)
    for source in (statement, *ctx.subjects):
        inner = source.args[0] if source.op == "surely" else source
        for side in inner.args if inner.op not in (*LAWS, "forall", "every") else ():
            with suppress(Unsupported):
                if side.shape != NOTHING:
                    moments.learn_moments(ctx, ctx.nf(side), effort)
    if statement.op != "eq" and (found := gap(statement)):
        orders.learn_signs(ctx, statement, found[1], effort)
    with suppress(Unproved):
        if statement.op == "is":
            return _of_its_value(ctx, statement, effort)
    return None


def _as_written(ctx: Context, statement: Term) -> Iterator[Callable[[], Fact]]:
    """Equations that the normal form would hide, each once. It breaks up sums, and hypotheses rewrite moments."""
    means = [x for x in statement.walk() if x.op == "E_given" and x.free <= statement.free]
    ways: list[tuple[Callable[..., Fact], tuple[Term, ...]]] = [(function_of, (y, y)) for y in moments.conditions(ctx)]
    ways += [(function_of, mean.args) for mean in means if mean in statement.args]
    ways += [(products.taking_out_as_written, (mean,)) for mean in means if mean.args[1].op != "var"]
    if statement.ops.isdisjoint((*EXPECTATIONS, *CONDITIONALS)):
        ways += [(products.uncorrelated, fact.statement.args) for fact in independence.hypotheses(ctx)]
    for way, terms in ways:
        if (way, terms) not in ctx.done:
            ctx.done.add((way, terms))
            yield partial(way, ctx, *terms)


def _of_its_value(ctx: Context, statement: Term, effort: int) -> Fact:
    """The lemmas on a property look at how the matrix is written, so it is written without expectations."""
    value = moments.worked_out(ctx, statement.args[0], effort)
    if value.is_random or value.shape == SCALAR or not value.ops.isdisjoint(moments.MOMENTS):
        raise Unproved("an expectation is left")
    fact = shown(ctx, statement.with_args([value]), effort)
    return reworded(ctx, fact, lambda x: statement.with_args([x]), value, statement.args[0])
