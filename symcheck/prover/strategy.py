"""Which tactics meet a goal, and in what order: the cheap and the sure ones first.

`effort` says how hard to try: 0 uses what is at hand, and each step that is only a guess goes on with one less.
"""

from __future__ import annotations

from symcheck.kernel.definitions import integer_gap, meaning
from symcheck.prover.core import denominators, evident, inequalities, nearby, pieces, preparing, restating, samples
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.inequalities import SignGoal
from symcheck.prover.core.likely_points import optima_in
from symcheck.prover.core.quantifiers import is_existence
from symcheck.prover.tactics import (
    cases,
    chance,
    connectives,
    existence,
    identities,
    nonzero,
    optima,
    properties,
    signs,
    squares,
    subspaces,
    sums,
)
from symcheck.terms.logic import FALSE
from symcheck.terms.shapes import LAWS, ORDERS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term

FOR_EQUATIONS = (
    subspaces.by_blocks,
    subspaces.on_a_range,
    subspaces.on_singular_vectors,
    identities.cancelling,
    sums.term_by_term,
    sums.as_written,
    identities.by_squares,
    identities.by_entries,
    cases.induction_on_exponent,
    identities.by_gram_matrix,
    identities.by_both_bounds,
)
FOR_SIGNS = (
    signs.by_factors,
    squares.as_gram_matrix,
    squares.without_inverse,
    signs.by_radicals,
    squares.completed,
    signs.by_multiplier,
)
# These are slow to prove again, and the normal form does not compare them.
_WORDY = ("every", "forall", "forsome", "not", "eq_up_to_sign")
_WORDY_PROPERTIES = ("upper triangular", "lower triangular", "pd", "singular")
_CONNECTIVES = {
    "implies": connectives.supposing,
    "not": connectives.supposing,
    "every": connectives.for_every,
    "surely": connectives.for_every_outcome,
}


def prove(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """What is known to exist gets a name at once, but not for the sake of a lemma's hypothesis."""
    may_obtain = not ctx.depth["exploring"] and (not integer_gap(statement) or statement in ctx.search.main_goals)
    if may_obtain and ctx.singulars and ctx.search.has_hints_for(statement):
        existence.null_vectors(ctx, statement, effort)
    if not (may_obtain and ctx.unopened()) and (fact := _by_form(ctx, statement, effort)):
        return fact
    return existence.obtaining(ctx, statement, effort) if may_obtain and ctx.unopened() else None


def _by_form(ctx: Context, statement: Term, effort: int) -> Fact | None:
    op = statement.op
    if (op in _WORDY or statement.data in _WORDY_PROPERTIES) and (fact := restating.restated(ctx, statement)):
        return fact
    if (
        op == "is"
        and "ordered_product" in statement.ops
        and (fact := properties.by_last_factor(ctx, statement, effort))
    ):
        return fact
    if is_existence(statement):
        return existence.by_witness(ctx, statement, effort) or cases.by_cases(ctx, statement, effort)
    if statement is FALSE:
        return _contradiction(ctx, effort)
    if integer_gap(statement):
        fact = properties.comparing_integers(ctx, statement)
        if fact or effort < 2 or statement not in ctx.search.main_goals:
            return fact
    is_worth_a_sample = effort > 0 if op in ("eq", "and") else op not in ("or", "implies", "every")
    if is_worth_a_sample and _is_false(ctx, statement):
        return None
    if op == "and":
        return connectives.each_part(ctx, statement, effort)
    if op == "or":
        return connectives.either(ctx, statement, effort) or cases.by_cases(ctx, statement, effort)
    if op in LAWS:
        return chance.law(ctx, statement, effort)
    if op in _CONNECTIVES:
        return _CONNECTIVES[op](ctx, statement, effort)
    if statement.ops.isdisjoint(("max", "min")) or op in ("in", "same_set", "forall", "iff"):
        return _relation(ctx, statement, effort)
    optima.evaluate(ctx, statement, effort)
    if ctx.unopened() and not ctx.depth["exploring"]:
        return None
    if op != "attained" and all(Term("attained", optimum) in ctx.known for optimum in optima_in(statement)):
        return _relation(ctx, statement, effort)
    fact = ctx.known.get(statement) or cases.by_vanishing_vectors(ctx, statement, effort)
    return fact or (None if op == "attained" else _relation(ctx, statement, 0))


def _is_false(ctx: Context, statement: Term) -> bool:
    if statement in ctx.search.main_goals or not ctx.search.samples or not samples.refute(ctx, statement):
        return False
    ctx.settled[statement] = None
    return True


def _contradiction(ctx: Context, effort: int) -> Fact | None:
    if ctx.samples:
        return None
    return nonzero.contradiction(ctx, effort) or cases.by_cases(ctx, FALSE, effort)


def _relation(ctx: Context, statement: Term, effort: int) -> Fact | None:
    if found := chance.relation(ctx, statement, effort):
        return found
    if statement.op == "eq":
        fact = _equation(ctx, statement, effort)
    elif statement.op == "ne":
        fact = nonzero.prove_nonzero(ctx, statement, effort)
    elif statement.op in ORDERS or (statement.op == "is" and meaning(statement) is None):
        fact = cases.without_abs(ctx, statement, effort) or _sign(ctx, statement, effort)
    elif statement.op == "is" and statement.property_name == "invertible":
        return properties.invertible(ctx, statement, effort)
    elif statement.op == "is" and statement.property_name == "singular":
        fact = properties.singular(ctx, statement, effort)
    else:
        return properties.by_definition(ctx, statement, effort)
    return fact or connectives.contraposed(ctx, statement, effort) or cases.by_cases(ctx, statement, effort)


def _equation(ctx: Context, statement: Term, effort: int) -> Fact | None:
    poly = ctx.nf(statement.args[0] - statement.args[1])
    for _ in preparing.prepare(ctx, statement, poly, effort, with_signs=False):
        if fact := ctx.known.get(statement) or identities.rewriting(ctx, statement):
            return fact
        if statement in ctx.search.main_goals and (fact := identities.squeezed(ctx, statement)):
            return fact
        if effort and nearby.integer_test(ctx, poly):  # a split into cases comes first
            return None
    for attempt in FOR_EQUATIONS if effort else ():
        left = denominators.cleared(ctx, poly)
        if (
            fact := attempt(ctx, statement, left, effort)
            if left.numerator.terms
            else identities.rewriting(ctx, statement)
        ):
            return fact
    return None


def _sign(ctx: Context, statement: Term, effort: int) -> Fact | None:
    strict, term = inequalities.gap_of(statement)
    poly = ctx.nf(term)
    if poly.shape == SCALAR and (value := poly.constant) is not None:
        return inequalities.conclude(ctx, statement, pieces.constant(value)) if value >= 0 else None
    if poly.shape != SCALAR and not ctx.prove_zero(term.T - term, effort):
        return None
    for stage, _ in enumerate(preparing.prepare(ctx, statement, poly, effort, with_signs=True)):
        if fact := ctx.known.get(statement) or inequalities.combination(ctx, statement, min(stage, effort)):
            return fact
        if stage == 0 and (fact := signs.as_written(ctx, statement, 0)):
            return fact
        if stage == 0 and effort:
            if nearby.integer_test(ctx, poly):
                return None
            if fact := _familiar_sign(ctx, SignGoal(statement, poly), effort):
                return fact
    if strict and (fact := signs.nonzero_and_nonnegative(ctx, statement, effort)):
        return fact
    return _hard_sign(ctx, statement, effort) if effort else None


def _familiar_sign(ctx: Context, goal: SignGoal, effort: int) -> Fact | None:
    evident.learn_evident_signs(ctx, goal.statement)
    if fact := signs.by_pythagoras(ctx, goal.statement):
        return fact
    return signs.by_radicals(ctx, goal, effort) if signs.compares_radicals(goal.poly) else None


def _hard_sign(ctx: Context, statement: Term, effort: int) -> Fact | None:
    if fact := inequalities.combination(ctx, statement, effort):
        return fact
    strict, term = inequalities.gap_of(statement)
    left = denominators.cleared(ctx, ctx.nf(term))
    if (goal := inequalities.numerator_goal(ctx, statement, left)) is None:
        return None
    if not strict and (fact := sums.term_by_term(ctx, statement, left._replace(numerator=goal.poly), effort)):
        return fact
    for attempt in FOR_SIGNS:
        if fact := attempt(ctx, goal, effort):
            return fact
    return signs.as_written(ctx, statement, effort)
