"""Splits into cases, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.polynomials import Poly, nested
from symcheck.kernel.proofs import gap
from symcheck.search.prover import (
    goals,
    scenes,
)
from symcheck.search.prover.context import Context, negation
from symcheck.search.prover.facts import Fact, by, logic
from symcheck.search.prover.spelling import comparison, term_of
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var

Split = tuple[list[Term], list[Fact], int]  # alternatives, facts that make them exhaustive, and the power left for each


def by_vanishing_vectors(ctx: Context, statement: Term, power: int) -> Fact | None:
    """The best point is often a quotient, which is undefined where some vector is zero."""
    vectors = [
        var(s)
        for s in sorted(statement.free)
        if s.kind == "real" and not s.is_family and s.shape[1] is ONE is not s.shape[0]
    ]
    tests = [goals.vanishes(vector) for vector in vectors if power > 1]
    return _first_split(ctx, statement, (([test, negation(test)], [], power - 1) for test in tests), 1)


def integer_test(ctx: Context, poly: Poly) -> Term | None:
    """A comparison of indices on which the polynomial depends. Nothing is lost by taking it both ways at once."""
    tests = [
        atom
        for atom in nested(ctx.rewriter.normal(poly).atoms())
        if atom.op in ("delta", "atleast") and scenes.is_closed(atom)
    ]
    atom = min(tests, key=lambda atom: atom.op, default=None)
    return atom and comparison("eq" if atom.op == "delta" else "ge", atom.args[0])


def _splits(ctx: Context, statement: Term, power: int) -> Iterator[Split]:
    def both(test: Term, left: int) -> Split:
        return [test, negation(test)], [], left

    yield from (
        both(test, power)
        for test in ctx.search.splits
        if statement in ctx.search.main_goals or test.free <= statement.free
    )
    found = gap(statement)
    poly = ctx.rewriter.normal(ctx.nf(found[1] if found else statement.args[0] - statement.args[1]))
    if test := integer_test(ctx, poly):
        yield both(test, power)
        return
    atoms = [atom for atom in dict.fromkeys(nested(poly.atoms())) if scenes.is_closed(atom)]
    for a, b in combinations([atom for atom in atoms if atom.op == "eigval"], 2) if statement.op != "eq" else ():
        if a.args[0] == b.args[0]:
            yield [comparison(op, a.args[1] - b.args[1]) for op in ("lt", "eq", "gt")], [], power
    for implication in ctx.implications:
        test = implication.statement.args[0]
        if integer_gap(test) and (power > 1 or not test.free.isdisjoint(index.data for index in ctx.indices)):
            yield both(test, power - (power > 1))
    if power < 2:
        return
    yield from ((list(fork.statement.args), [fork], power - 1) for fork in ctx.forks[:3])
    for atom in atoms:
        if atom.op == "norm" and atom.args[0].shape == SCALAR:
            yield both(Term("ge", term_of(atom.args[0]), number(0)), power - 1)
        elif atom.op == "pinv" and atom.shape == SCALAR:
            yield both(Term("eq", term_of(atom.args[0]), number(0)), power - 1)
    yield from (both(implication.statement.args[0], power - 2) for implication in ctx.implications[:3])


def without_abs(ctx: Context, statement: Term, power: int) -> Fact | None:
    """An inequality with one absolute value, by the two signs of what is inside."""
    found = gap(statement)
    atoms = ctx.rewriter.normal(ctx.nf(found[1])).atoms() if found and power else ()
    inside = [atom.args[0] for atom in dict.fromkeys(atoms) if atom.op == "norm" and atom.args[0].shape == SCALAR]
    tests = [Term("ge", term_of(poly), number(0)) for poly in inside if len(inside) == 1]
    return _first_split(ctx, statement, (([test, negation(test)], [], power) for test in tests), 1)


def by_cases(ctx: Context, statement: Term, power: int) -> Fact | None:
    return _first_split(ctx, statement, _splits(ctx, statement, power), power) if power else None


def _first_split(ctx: Context, statement: Term, splits: Iterator[Split], attempts: int) -> Fact | None:
    for alternatives, exhaustive, left in splits:
        if any(goals.prove(ctx, alternative, 0) for alternative in alternatives):
            continue
        ctx.search.tried["a split into cases"] = None
        if cases := goals.prove(ctx, Term("and", *(Term("implies", case, statement) for case in alternatives)), left):
            return logic(statement, cases, *exhaustive)
        if not (attempts := attempts - 1):
            break
    return None


def by_induction(ctx: Context, statement: Term, k: Symbol, power: int) -> Fact | None:
    """Induction on an integer that no size depends on. The hypotheses about it are left behind."""
    first = next((n for n in (1, 0) if goals.prove(ctx, Term("le", integer(n), var(k)), 0)), None)
    step = ctx.search.index()
    try:
        general = substitute(statement, {k: var(step)})
    except ShapeError:
        return None
    if first is None or not (base := goals.prove(ctx, substitute(general, {step: number(first)}), power)):
        return None
    ctx.search.tried["induction"] = None
    bound = Term("le", number(first), var(step))
    following = substitute(general, {step: var(step) + number(1)})
    if not (
        onward := goals.prove(
            ctx, Term("every", Term("implies", Term("and", bound, general), following), data=(step,)), power
        )
    ):
        return None
    everywhere = by("induction", Term("every", Term("implies", bound, general), data=(step,)), base, onward)
    here = by("specialise", substitute(everywhere.statement.args[0], {step: var(k)}), everywhere, data=(var(k),))
    start = goals.prove(ctx, here.statement.args[0], 0)
    return start and logic(statement, here, start) if here.statement.args[1] is statement else None
