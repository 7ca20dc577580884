"""Seeing a random value as a function of an affine one, and as a quadratic form in it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from symcheck.kernel.derivatives import derivative
from symcheck.kernel.polynomials import Poly, Unsupported
from symcheck.prover.chance.dependence import (
    formula_in,
    is_sample,
    leaves,
    parts_of,
    sample_matrix,
    together,
    written_out,
)
from symcheck.prover.chance.steps import Formula, Unproved, chained, parameter, shown, simplified, stacked
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, generalised
from symcheck.prover.core.quantifiers import specialised
from symcheck.terms.entries import unit
from symcheck.terms.shapes import CONDITIONALS, NOTHING
from symcheck.terms.symbols import ONE, SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var, zeros

MOST_SUBTERMS = 6
MOST_PARTS = 4


def degree(term: Term) -> int:
    """In the random names, by the way it is written; 2 for anything that is not plainly affine."""
    if not term.is_random or term.op in ("var", "member"):
        return int(term.is_random)
    if term.op == "def" or term.operator.linear == "first" or (term.op == "div" and not term.args[1].is_random):
        return degree(term.args[0])
    if not term.operator.linear:
        return 2
    degrees = list(map(degree, term.args))
    return min(sum(degrees) if term.operator.linear == "each" else max(degrees), 2)


class View(NamedTuple):
    source: Term
    formula: Formula


def by_names(ctx: Context, term: Term) -> View:
    """With the column of all its random names as the source."""
    term = written_out(ctx, term)
    names = [leaf.T if leaf.shape[0] is ONE and leaf.shape != SCALAR else leaf for leaf in leaves(term)]
    if not names or any(name.shape[1] is not ONE for name in names):
        raise Unproved("the names do not make a column")
    return View(stacked(names), formula_in(ctx, term, stacked(names)))


def narrower_views(ctx: Context, term: Term) -> Iterator[View]:
    """Guesses at sources that hold less than all the names do."""
    term = written_out(ctx, term)
    parts = [x for x in term.walk() if x.shape != NOTHING and x.free <= term.free and degree(x) == 1]
    for source in [x for x in parts if x.shape[1] is ONE and x.op not in ("var", "member")][:MOST_SUBTERMS]:
        with suppress(Unproved):
            yield View(source, formula_in(ctx, term, source))
    for family in filter(is_sample, sorted(term.free)):
        yield from _of_sample(ctx, term, family)
    with suppress(Unproved):
        yield _by_affine_parts(term)


def _of_sample(ctx: Context, term: Term, family: Symbol) -> Iterator[View]:
    """A statistic may depend only on the members' deviations from their mean, or on their parts along one vector."""
    members, size = sample_matrix(family), integer(family.range[1])
    with suppress(Unproved):
        if family.shape != SCALAR:
            yield _along_one_vector(ctx, term, family)
    with suppress(Unproved):
        ones = Term("ones", size)
        yield View(members - members * ones * ones.T / size, formula_in(ctx, term, members))


def _along_one_vector(ctx: Context, term: Term, family: Symbol) -> View:
    t, j = parameter((family.range[1], ONE)), Symbol("_j", kind="integer")
    parts: dict[Poly, Term] = {}

    def visit(node: Term) -> Term:
        member = next((x for x in node.walk() if x.op == "member" and x.symbol is family), None)
        if member and node.shape == SCALAR and degree(node) == 1 and "sum" not in node.ops:
            part = formula_in(ctx, node, member)(member.with_args([var(j)]))
            parts[ctx.nf(part)] = part
            return Term("part", var(t), member.args[0])
        return node.with_args(map(visit, node.args)) if member else node

    body = visit(term_of(ctx.nf(term)))
    if body.is_random or len(parts) != 1:
        raise Unproved("the members count along several vectors")
    (part,) = parts.values()
    source = Term("sum", part * unit(t.shape[0], var(j)), number(1), integer(t.shape[0]), data=(j,))
    return View(source, Formula((t,), body))


def _by_affine_parts(term: Term) -> View:
    """The largest affine parts are the source. One that runs through a sum counts with all its values."""
    names: dict[Term, Term] = {}

    def name(part: Term) -> Term:
        return names.setdefault(part, var(Symbol("_part", part.shape, "random", serial=len(names))))

    def visit(node: Term, ranges: tuple[Term, ...]) -> Term:
        if not node.is_random:
            return node
        if node.op == "def":
            return visit(node.args[0], ranges)
        if node.op in CONDITIONALS:
            raise Unproved("a conditional mean is not affine")
        if degree(node) > 1:
            return node.with_args(visit(arg, (*ranges, node) if node.op == "sum" else ranges) for arg in node.args)
        if node.shape[0] is ONE and node.shape != SCALAR:
            return visit(node.args[0] if node.op == "transpose" else node.T, ranges).T
        if node.free <= term.free:
            return name(node)
        running = [total for total in ranges if total.bound[0] in node.free]
        if len(running) != 1 or node.shape[1] is not ONE or running[0].args[1] is not number(1):
            raise Unproved("an affine part runs through no single range from 1")
        total = running[0]
        e = unit(total.args[2].size or ONE, var(total.bound[0]))
        if node.shape == SCALAR:
            return e.T * name(total.with_args((node * e, *total.args[1:])))
        return name(total.with_args((node * e.T, *total.args[1:]))) * e

    body, parts = visit(term, ()), list(names.values())
    if not 0 < len(parts) <= MOST_PARTS:
        raise Unproved("there are too many affine parts")
    whole = stacked(parts) if all(part.shape[1] is ONE for part in parts) else together(parts)
    t = parameter(whole.shape)
    places = {part.symbol: place for part, place in parts_of(whole, var(t))}
    source = substitute(whole, {part.symbol: value for value, part in names.items()})
    return View(source, Formula((t,), substitute(body, places)))


def quadratic(ctx: Context, formula: Formula) -> tuple[Term, Term, Term]:
    """A, b and c in `t' A t + b' t + c`."""
    (t,), body = formula
    if body.shape != SCALAR or t.shape[1] is not ONE:
        raise Unproved("this is no quadratic form")
    try:
        slope = simplified(ctx, derivative(Term("grad", body, var(t))))
        matrix = simplified(ctx, derivative(Term("jacobian", slope, var(t))) / number(2))
    except Unsupported as error:
        raise Unproved(str(error)) from error
    if t in matrix.free:
        raise Unproved("this is no quadratic form")
    b, c = (simplified(ctx, substitute(term, {t: zeros(t.shape)})) for term in (slope, body))
    return matrix, b, c


def agreeing(ctx: Context, other: Formula, view: View, value: Term, effort: int) -> Fact:
    """`other(source) = value`, as the two formulas agree everywhere. That spares the algebra of the source."""
    everywhere = shown(ctx, Term("eq", other.body, view.formula.body), effort)
    there = specialised(generalised(other.parameters, everywhere), [view.source])
    return chained(there, shown(ctx, Term("eq", view.formula(view.source), value), min(effort, 1)))
