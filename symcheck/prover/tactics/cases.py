"""Splits into cases, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from symcheck.kernel.conditions import side_conditions
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.polynomials import Poly, nested
from symcheck.kernel.proofs import gap
from symcheck.kernel.sums import slope
from symcheck.prover.core import (
    denominators,
    nearby,
)
from symcheck.prover.core.as_terms import comparison, term_of
from symcheck.prover.core.context import Context, joined
from symcheck.prover.core.facts import Fact, by, logic
from symcheck.prover.core.nearby import integer_test
from symcheck.prover.core.quantifiers import specialised
from symcheck.prover.core.statements import is_about_integers, negation
from symcheck.prover.core.tactic import tactic
from symcheck.terms.arithmetic import vanishes
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, replaced, substitute, var

MOST_ABSOLUTE_VALUES = 5

Split = tuple[list[Term], list[Fact], int]  # alternatives, facts that make them exhaustive, and the power left for each


@tactic("a vector that may be zero")
def by_vanishing_vectors(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Take a vector both as zero and not, since the best point is often a quotient that is undefined there."""
    vectors = [
        var(s)
        for s in sorted(statement.free)
        if s.kind == "real" and s.is_single and s.shape[1] is ONE is not s.shape[0]
    ]
    tests = [vanishes(vector) for vector in vectors if effort > 1]
    return _first_split(ctx, statement, (([test, negation(test)], [], effort - 1) for test in tests), 1)


def _splits(ctx: Context, statement: Term, effort: int) -> Iterator[Split]:
    def both(test: Term, left: int) -> Split:
        return [test, negation(test)], [], left

    yield from (
        both(test, effort)
        for test in ctx.search.splits
        if statement in ctx.search.main_goals or test.free <= statement.free
    )
    found = gap(statement)
    if not found and statement.op != "ne":
        yield from ((list(fork.statement.args), [fork], effort - 1) for fork in ctx.forks[:3] if effort > 1)
        return
    poly = ctx.rewriter.normal(ctx.nf(found[1] if found else statement.args[0] - statement.args[1]))
    if test := integer_test(ctx, poly):
        yield both(test, effort)
        return
    atoms = [atom for atom in dict.fromkeys(nested(poly.atoms())) if nearby.is_closed(atom)]
    for size in dict.fromkeys(atom.args[0].shape[1] for atom in atoms if atom.op == "range"):
        if not ctx.nf.integers.nonnegative(size - 1):  # the lemmas are for matrices that have columns
            yield both(comparison("ge", size - 1), effort)
    for a, b in combinations([atom for atom in atoms if atom.op == "eigval"], 2) if statement.op != "eq" else ():
        if a.args[0] == b.args[0]:
            yield [comparison(op, a.args[1] - b.args[1]) for op in ("lt", "eq", "gt")], [], effort
    for implication in ctx.implications:
        test = implication.statement.args[0]
        if integer_gap(test) and (effort > 1 or not test.free.isdisjoint(index.symbol for index in ctx.indices)):
            yield both(test, effort - 1 if effort > 1 else effort)
    if effort < 2:
        return
    yield from ((list(fork.statement.args), [fork], effort - 1) for fork in ctx.forks[:3])
    for atom in atoms:
        if atom.op == "norm" and atom.args[0].shape == SCALAR:
            yield both(Term("ge", term_of(atom.args[0]), number(0)), effort - 1)
        elif atom.op == "pinv" and atom.shape == SCALAR:
            yield both(Term("eq", term_of(atom.args[0]), number(0)), effort - 1)
    yield from (both(implication.statement.args[0], effort - 2) for implication in ctx.implications[:3])


@tactic("the sign inside abs")
def without_abs(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """An inequality with one absolute value loses it once the sign of what is inside is known."""
    found = gap(statement)
    atoms = ctx.rewriter.normal(ctx.nf(found[1])).atoms() if found and effort else ()
    inside = [atom.args[0] for atom in dict.fromkeys(atoms) if atom.op == "norm" and atom.args[0].shape == SCALAR]
    if found and inside and max(effort, len(inside)) > 1 and all(symbol.shape == SCALAR for symbol in statement.free):
        return _piece_by_piece(ctx, statement, ctx.rewriter.normal(ctx.nf(found[1])), effort)
    tests = [Term("ge", term_of(poly), number(0)) for poly in inside if len(inside) == 1]
    return _first_split(ctx, statement, (([test, negation(test)], [], effort) for test in tests), 1)


def _piece_by_piece(ctx: Context, statement: Term, poly: Poly, effort: int) -> Fact | None:
    """Among scalars, take the innermost absolute value first. One that divides may also be zero."""
    atoms = [atom for atom in dict.fromkeys(nested(poly.atoms())) if nearby.is_closed(atom)]
    inside = [atom.args[0] for atom in atoms if atom.op == "norm" and atom.args[0].shape == SCALAR]
    if not inside or len(inside) > MOST_ABSOLUTE_VALUES:
        return None
    value = term_of(min(inside, key=lambda poly: len(list(nested(poly.atoms())))))
    signs = ("gt", "eq", "lt") if any(atom.op == "pinv" for atom in atoms) else ("ge", "lt")
    return _first_split(ctx, statement, iter([([Term(op, value, number(0)) for op in signs], [], effort)]), 1)


@tactic("a split into cases")
def by_cases(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """Split on a hint, a comparison of indices, an `or` that is known, a sign or a divisor: each case knows more."""
    return _first_split(ctx, statement, _splits(ctx, statement, effort), effort) if effort else None


@tactic("the first cases")
def by_first_cases(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A split that the author asks for comes before all else, and so does which of two sizes is the smaller."""
    splits: list[Split] = [([test, negation(test)], [], effort) for test in ctx.search.splits]
    splits += [(list(fork.statement.args), [fork], effort) for fork in ctx.forks if is_about_integers(fork.statement)]
    return _first_split(ctx, statement, iter(splits), 1) if splits else None


def _first_split(ctx: Context, statement: Term, splits: Iterator[Split], attempts: int) -> Fact | None:
    for alternatives, exhaustive, left in splits:
        if any(ctx.prove(alternative, 0) for alternative in alternatives):
            continue
        if cases := ctx.prove(Term("and", *(Term("implies", case, statement) for case in alternatives)), left):
            return logic(statement, cases, *exhaustive)
        if not (attempts := attempts - 1):
            break
    return None


@tactic("induction")
def by_induction(ctx: Context, statement: Term, k: Symbol, effort: int) -> Fact | None:
    """Prove the first case and the step, for an integer that no size depends on, with its upper bounds as premise."""
    limits = [ctx.known[x] for x in ctx.subjects if (found := integer_gap(x)) and slope(found[1], k) < 0]
    if not limits:
        return _by_induction(ctx, statement, k, effort)
    premise = joined(limits)
    fact = _by_induction(ctx, Term("implies", premise.statement, statement), k, effort)
    return fact and logic(statement, fact, premise)


def _by_induction(ctx: Context, statement: Term, k: Symbol, effort: int) -> Fact | None:
    first = next((n for n in (1, 0) if ctx.prove(Term("le", integer(n), var(k)), 0)), None)
    step = ctx.search.index()
    try:
        general = substitute(statement, {k: var(step)})
    except ShapeError:
        return None
    if first is None or not (each := _for_all_lengths(ctx, general, step, first, effort)):
        return None
    here = specialised(each, [var(k)])
    within = ctx.prove(here.statement.args[0], 0)
    return within and logic(statement, here, within) if here.statement.args[1] is statement else None


def _for_all_lengths(ctx: Context, general: Term, step: Symbol, first: int, effort: int) -> Fact | None:
    bound, start = Term("le", number(first), var(step)), substitute(general, {step: number(first)})
    following = substitute(general, {step: var(step) + number(1)})
    each_step = Term("every", Term("implies", Term("and", bound, general), following), data=(step,))
    if "every" in general.ops:
        ctx.search.hinted_goals.update((start, following))
    if not (base := ctx.prove(start, effort)) or not (onward := ctx.prove(each_step, effort)):
        return None
    return by("induction", Term("every", Term("implies", bound, general), data=(step,)), base, onward)


@tactic("induction on the number of factors")
def induction_on_factors(ctx: Context, statement: Term, effort: int) -> Fact | None:
    """A product of matrices comes apart only at its end."""
    ends = [node.args[2] for node in statement.walk() if node.op == "ordered_product"]
    for end in dict.fromkeys(ends) if effort else ():
        if end.op == "var" and end.symbol in statement.free:
            step = ctx.search.index()
            # Each shorter product must be shown to have the inverse that the whole one is taken to have.
            defined = [fact for fact in side_conditions(statement) if "ordered_product" in fact.ops]
            whole = Term("and", *defined, statement)
            # Only where the length is written, so that a family keeps all its members.
            shorter = Term("implies", Term("le", var(step), end), replaced(whole, {end: var(step)}))
            if each := _for_all_lengths(ctx, shorter, step, 1, effort):
                here = specialised(each, [end])
                within = ctx.prove(Term("and", Term("le", number(1), end), Term("le", end, end)), 0)
                return within and logic(statement, here, within) if here.statement.args[1].args[1] is whole else None
    return None


@tactic("induction on an exponent")
def induction_on_exponent(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A power with a symbolic exponent has no other way to be taken apart."""
    if effort < 2 or ctx.depth["induction"] or (ctx.parent and ctx.indices):
        return None
    exponents = [atom.args[1] for atom in nested(left.numerator.atoms()) if atom.op == "power"]
    with ctx.using("induction"):
        for k in dict.fromkeys(symbol for size in exponents for symbol in sorted(size.symbols & statement.free)):
            if fact := by_induction(ctx, statement, k, effort - 1):
                return fact
    return None
