"""Statements that stand for others, such as `A is orthogonal`, and comparisons of integers."""

from __future__ import annotations

from symcheck.kernel.definitions import integer_gap, meaning
from symcheck.prover.core import denominators, exploring, preparing
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, by, discharged, logic
from symcheck.prover.core.matching import view
from symcheck.prover.core.quantifiers import is_existence
from symcheck.prover.core.restating import restated
from symcheck.prover.core.statements import negation
from symcheck.prover.core.tactic import tactic
from symcheck.terms.logic import FALSE
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term

_TRIANGLES = ("upper triangular", "lower triangular", "rectangular diagonal")
_PATTERNS = (*_TRIANGLES, "diagonal")
_STRUCTURAL = (*_TRIANGLES, "full rank", "subset", "inside", "eigenvector_of", "forsome", "eq_up_to_sign")
_MAY_BE_SPARSE = ("identity", "zeros", "diag", "sum", "chol", "member", "ordered_product")
_KEEP_PATTERNS = ("add", "sub", "neg", "mul", "transpose", "pinv", "pow")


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
    if inner.op == "every" or is_existence(inner) or statement.op == "iff":
        ctx.search.pass_hints(statement, inner)
    if statement.data in _PATTERNS and ctx.depth["exploring"] and not _may_have_pattern(ctx, statement):
        return None
    if statement.op in ("inside", "subset") and (fact := ctx.prove(inner, 0)):
        return logic(statement, fact)
    if statement.op in _STRUCTURAL or statement.data in _STRUCTURAL:  # a lemma is quicker than entries or projectors
        exploring.explore(ctx, statement, effort, signs=False)
        if fact := restated(ctx, statement):
            return fact
    fact = ctx.prove(inner, effort)
    if not fact and statement.op in ("is", "eq_up_to_sign") and effort:
        exploring.explore(ctx, statement, effort, signs=True)
        ctx.failed.pop(inner, None)
        return ctx.known.get(statement) or ((fact := ctx.prove(inner, 0)) and logic(statement, fact))
    return fact and logic(statement, fact)


def _may_have_pattern(ctx: Context, statement: Term) -> bool:
    """Whether each of its letters has a pattern of zeros. Many lemmas ask, and going through the entries is slow."""
    facts = [fact for fact in ctx.known if fact.op == "is" and fact.property_name in _PATTERNS]
    known = {fact.args[0] for fact in facts}

    def has_one(term: Term) -> bool:
        if term in known or term.shape == SCALAR or view(term).op in _MAY_BE_SPARSE:
            return True
        return view(term).op in _KEEP_PATTERNS and all(map(has_one, view(term).args))

    is_plainly_diagonal = all(fact.property_name == "diagonal" for fact in facts) and "member" not in statement.ops
    if "triangular" in statement.property_name and is_plainly_diagonal and "chol" not in statement.ops:
        return False  # the normal form does more for a diagonal matrix than those lemmas do
    return has_one(statement.args[0])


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


@tactic("no inverse")
def singular(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A lemma may show that a matrix is singular; else its inverse must lead to a contradiction."""
    (matrix,) = statement.args
    for known in ctx.singulars:
        if known.statement.args[0].shape == matrix.shape and (
            fact := ctx.use("same_singular", A=known.statement.args[0], B=matrix)
        ):
            return fact
    if not effort:
        return None
    exploring.explore(ctx, statement, effort, signs=False)
    if fact := ctx.known.get(statement):
        return fact
    inverse = negation(statement)
    absurd = ctx.assuming(inverse).prove(FALSE, effort)
    return absurd and logic(statement, discharged(inverse, absurd))


@tactic("the last factor")
def by_last_factor(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Write out the factor that the normal form splits off a product over a range, so that the lemmas see it."""
    written = statement.with_args([term_of(ctx.nf(statement.args[0]))])
    if written is statement or not (fact := ctx.prove(written, effort)):
        return None
    ctx.learn(fact)
    return restated(ctx, statement)
