"""Taking a statement apart at `and`, `or`, `implies`, `not` and "for every"."""

from __future__ import annotations

from contextlib import suppress

from symcheck.kernel.definitions import integer_gap
from symcheck.prover.core import exploring
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, assumed, by, discharged, generalised, logic
from symcheck.prover.core.quantifiers import renamed, with_variables
from symcheck.prover.core.statements import is_about_integers, negation
from symcheck.prover.core.tactic import tactic
from symcheck.terms.counts import counted
from symcheck.terms.logic import FALSE
from symcheck.terms.shapes import NEGATIONS, ORDERS, ShapeError
from symcheck.terms.symbols import ONE
from symcheck.terms.term import Term, substitute, var


@tactic("each part")
def each_part(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Prove the parts of an `and` in turn, and stop at the first that fails."""
    facts = []
    for part in statement.args:
        if not (fact := ctx.prove(part, effort)):
            return None
        facts.append(fact)
    return logic(statement, *facts)


@tactic("supposing")
def supposing(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Assume the premise, or what is denied, and reach the conclusion or a contradiction."""
    assumption, wanted = statement.args[0], statement.args[1] if statement.op == "implies" else FALSE
    if statement.op == "not" and (opposite := negation(assumption)) is not statement:
        return (fact := ctx.prove(opposite, effort)) and logic(statement, fact)
    if integer_gap(assumption) and (fact := ctx.prove(negation(assumption), 0)):
        return logic(statement, fact)
    if statement.op == "implies" and is_about_integers(wanted) and (fact := ctx.prove(wanted, 0)):
        return logic(statement, fact)
    child = ctx.assuming(assumption)
    fact = child.prove(FALSE, 0) if child.rewriter.absurd else None
    ctx.search.pass_hints(statement, wanted)
    fact = fact or _with_count(child, assumption, wanted, effort)
    fact = fact or child.prove(FALSE if wanted is negation(assumption) else wanted, effort)
    # A range of indices is seldom impossible for any other reason than its bounds.
    if not fact and (effort > 1 or not is_about_integers(assumption) or child.nf.integers.nonnegative(-ONE)):
        fact = child.prove(FALSE, max(effort - 1, 0))
    return fact and logic(statement, discharged(assumption, fact))


@tactic("the contrapositive")
def contraposed(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Suppose that the goal fails, and contradict a hypothesis: a lemma may be stated that way round."""
    if effort < 2 or not ctx.search.has_hints_for(statement) or statement.op not in NEGATIONS:
        return None
    opposite = negation(statement)
    comparisons = [x for x in ctx.subjects if x in ctx.known and x.op in NEGATIONS and not is_about_integers(x)]
    for hypothesis in comparisons[-1:]:
        rest = [ctx.known[x] for x in ctx.subjects if x in ctx.known and x is not hypothesis]
        child = Context(ctx.search, [*rest, assumed(opposite)])
        child.samples = []
        if fact := child.prove(negation(hypothesis), effort - 1):
            return logic(statement, discharged(opposite, fact), ctx.known[hypothesis])
    absurd = ctx.assuming(opposite).prove(FALSE, effort - 1) if statement.op in ORDERS else None
    return absurd and logic(statement, discharged(opposite, absurd))


def _with_count(ctx: Context, assumption: Term, wanted: Term, effort: int) -> Fact | None:
    """Where `min(m, n)` is taken to be m, write m for it: the normal form tells sizes apart by their names."""
    if not (named := counted(assumption)) or named[1].size is None or named[0] not in wanted.free:
        return None
    count, size = named
    with suppress(ShapeError):
        plain = substitute(wanted, {count: size})
        ctx.search.pass_hints(wanted, plain)
        if (fact := ctx.prove(plain, effort)) and (same := ctx.prove(Term("eq", size, var(count)), 0)):
            back = by("replace", substitute(wanted, {count: var(count)}), same, fact, data=(count, wanted))
            return back if back.statement is wanted else None
    return None


@tactic("one alternative")
def either(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Prove one part of an `or`: alone if that is easy, and else given that the others fail."""
    for part in statement.args:
        if fact := ctx.prove(part, min(effort, 1)):
            return logic(statement, fact)
    for i, part in enumerate(statement.args if effort else ()):
        others = Term("and", *map(negation, statement.args[:i] + statement.args[i + 1 :]))
        if fact := ctx.prove(Term("implies", others, part), effort):
            return logic(statement, fact)
    return None


@tactic("an arbitrary value")
def for_every(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """What is shown for a value of which nothing is assumed holds for all."""
    if ctx.search.named and ctx.search.has_hints_for(statement):  # a cited lemma may give it whole
        exploring.explore(ctx, statement, 0, signs=False)
        exploring.use_cited(ctx, statement, 0)
        if fact := ctx.known.get(statement):
            return fact
    names = statement.bound
    if ctx.search.spare or any(not subject.free.isdisjoint(names) for subject in ctx.subjects):
        names = ctx.new_names(names)
    body = statement.args[0] if names == statement.bound else renamed(statement, names).args[0]
    ctx.search.pass_hints(statement, body)
    fact = ctx.about(names).prove(body, effort)
    fact = fact and with_variables(generalised(names, fact), statement.bound)
    return fact if fact and fact.statement is statement else None


@tactic("an arbitrary outcome")
def for_every_outcome(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """The hypotheses hold at every outcome, so what follows from them does too."""
    return (fact := ctx.prove(statement.args[0], effort)) and by("generalise", statement, fact)
