"""Inequalities between expectations, from those that hold outcome by outcome or once something is given."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel.polynomials import nested
from symcheck.prover.chance import moments
from symcheck.prover.chance.dependence import conditional_means
from symcheck.prover.chance.steps import Unproved, cite, here, shown
from symcheck.prover.core import pointwise
from symcheck.prover.core.as_terms import atom_term
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, surely
from symcheck.prover.core.matching import view
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term


def _integrand(term: Term, op: str) -> Term:
    """The term without those of its expectations in which it is linear."""
    plain = view(term)
    if plain.op == op:
        return plain.args[0]
    inner = [_integrand(arg, op) for arg in plain.args] if plain.operator.linear else []
    changed = [new is not old for new, old in zip(inner, plain.args, strict=False)]
    if not any(changed) or (plain.operator.linear == "each" and all(changed)):
        return term
    return plain.with_args(inner)


def _learn(ctx: Context, sign: Fact, effort: int) -> None:
    moments.learn_moments(ctx, ctx.nf(here(sign).statement.args[0]), effort)
    ctx.learn(here(sign))


def _given(ctx: Context, inside: Term, y: Term, effort: int) -> Fact:
    return cite(ctx, "given_order", surely(shown(ctx, Term("is", inside, data="psd"), effort)), S=inside, Y=y)


def learn_signs(ctx: Context, statement: Term, difference: Term, effort: int) -> None:
    is_open = any(atom.op in moments.MOMENTS for atom in nested(ctx.rewriter.normal(ctx.nf(difference)).atoms()))
    if not is_open or ctx.depth["orders"] or not ctx.is_worth_trying(("orders", statement), effort + 1):
        return
    ctx.note_failure(("orders", statement), effort + 1)
    with ctx.using("orders"):
        for atom in conditional_means(ctx.nf(difference)):
            x, y = (mean := atom_term(atom)).args
            with suppress(Unproved):
                if x.shape[1] is ONE:  # a conditional variance
                    _learn(ctx, _given(ctx, (x - mean) * (x - mean).T, y, 0), effort)
        with suppress(Unproved):
            if "indicator" in difference.ops and not statement.is_random:  # as in Markov's inequality
                _on_average(ctx, _integrand(difference, "E"), effort)
        for y in moments.conditions(ctx):
            with suppress(Unproved):
                if statement.is_random:
                    _learn(ctx, _given(ctx, _integrand(difference, "E_given"), y, effort), effort)
                else:
                    inside = moments.worked_out(ctx, Term("E_given", _integrand(difference, "E"), y), effort)
                    _on_average(ctx, inside, effort)


def _on_average(ctx: Context, inside: Term, effort: int) -> None:
    _learn(ctx, pointwise.summed(surely(shown(ctx, Term("is", inside, data="psd"), effort))), effort)
