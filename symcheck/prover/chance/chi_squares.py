"""Chi-squared laws: of quadratic forms in normal values, and of sums of independent parts."""

from __future__ import annotations

from functools import partial

from symcheck.prover.chance.dependence import formula_in, is_sample, sample_matrix
from symcheck.prover.chance.moments import worked_out
from symcheck.prover.chance.normals import normal
from symcheck.prover.chance.steps import (
    Formula,
    Unproved,
    cite,
    first,
    formula_of,
    give_up,
    parameter,
    replaced,
    reworded,
    shown,
    simplified,
)
from symcheck.prover.chance.views import View, agreeing, by_names, narrower_views, quadratic
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, integer, mention, number, var

ONE_MORE = number(1)  # the axioms count from 1, and a law may have no degree of freedom


def chi_squared(ctx: Context, q: Term, degrees: Term, effort: int) -> Fact:
    sums = [partial(_with_known_part, ctx, q, degrees, fact, effort) for fact in ctx.known if fact.op == "chi2"]
    fact = first(
        *sums,
        lambda: _over_sample(ctx, q, effort),
        lambda: _of_form(ctx, q, degrees, by_names(ctx, q), effort),
        lambda: first(*(partial(_of_form, ctx, q, degrees, seen, effort) for seen in narrower_views(ctx, q))),
    )
    value, count = fact.statement.args
    fact = reworded(ctx, fact, lambda x: Term("chi2", x, count), value, q)
    return reworded(ctx, fact, partial(Term, "chi2", q), count, degrees)


def _of_form(ctx: Context, q: Term, degrees: Term, seen: View, effort: int) -> Fact:
    """A form in a centred normal vector, whose matrix is a projection once the vector is whitened."""
    w, k, (matrix, _, _) = seen.source, degrees + ONE_MORE, quadratic(ctx, seen.formula)
    normal(ctx, w)
    mean, variance = (worked_out(ctx, Term(op, w), effort) for op in ("E", "Var"))
    equation = agreeing(ctx, formula_of(lambda t: (t - mean).T * matrix * (t - mean), w), seen, q, effort)
    is_psd = reworded(
        ctx, cite(ctx, "variance_psd", y=w), lambda x: Term("is", x, data="psd"), Term("Var", w), variance
    )
    counts = ctx.prove(Term("le", number(1), k), 0)
    counts = counts or cite(ctx, "trace_of_form", is_psd, effort=effort, A=matrix, S=variance, c=k)
    fact = cite(ctx, "quadratic_form_law", is_psd, counts, effort=effort, x=w - mean, A=matrix, S=variance, k=k)
    return replaced(fact, lambda x: Term("chi2", x, k - ONE_MORE), equation)


def _over_sample(ctx: Context, q: Term, effort: int) -> Fact:
    """A sum of one function of each member of a sample of vectors."""
    names = [symbol for symbol in q.free if is_sample(symbol) and symbol.shape != SCALAR]
    if len(names) != 1:
        raise Unproved("this is no sum over a sample")
    x, size = mention(names[0]), integer(names[0].range[1])
    whole = formula_in(ctx, q, sample_matrix(names[0]))
    f = Formula((t := parameter(x.shape, 1),), simplified(ctx, whole(var(t) * Term("ones", size).T) / size))
    count = worked_out(ctx, Term("E", f(x)), effort)
    choices = (integer(size) for size in (ONE, x.shape[0]))
    each = next((k for k in choices if ctx.prove(Term("eq", count, k), effort)), None) or give_up()
    law = _as_in_axioms(ctx, shown(ctx, Term("chi2", f(x), each), effort))
    fact = cite(ctx, "chi_squared_sample", law, x=x, f=f, k=each + ONE_MORE)
    shown(ctx, Term("eq", fact.statement.args[0], q), 0)
    return fact


def _with_known_part(ctx: Context, q: Term, degrees: Term, law: Term, effort: int) -> Fact:
    part, count = law.args
    if ctx.prove(Term("and", Term("eq", part, q), Term("eq", count, degrees)), 0):
        return ctx.known[law]
    rest = q - part
    if len(ctx.nf(rest).terms) >= len(ctx.nf(q).terms):
        raise Unproved("this is no summand")
    apart = shown(ctx, Term("independent", part, rest), effort)
    laws = [_as_in_axioms(ctx, x) for x in (ctx.known[law], shown(ctx, Term("chi2", rest, degrees - count), effort))]
    return cite(ctx, "chi_squared_sum", *laws, apart, q=part, r=rest, k=count + ONE_MORE, l=degrees - count + ONE_MORE)


def _as_in_axioms(ctx: Context, law: Fact) -> Fact:
    q, count = law.statement.args
    return reworded(ctx, law, partial(Term, "chi2", q), count, count + ONE_MORE - ONE_MORE)
