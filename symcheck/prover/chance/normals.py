"""Jointly normal values, their independence, and their quadratic forms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from symcheck.prover.chance import independence
from symcheck.prover.chance.dependence import (
    formula_in,
    function_of,
    image,
    is_sample,
    leaves,
    written_out,
)
from symcheck.prover.chance.steps import (
    Unproved,
    cite,
    condition,
    first,
    formula_of,
    give_up,
    remembered,
    replaced,
    reworded,
    shown,
)
from symcheck.prover.chance.views import View, agreeing, by_names, degree, narrower_views, quadratic
from symcheck.prover.core import denominators
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.facts import Fact
from symcheck.terms.chance import is_function_of, is_normal, pair
from symcheck.terms.shapes import NOTHING
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, number


def _entries_are_normal(x: Term) -> Term:
    return is_normal(Term("vec", x))


def _subject(fact: Fact) -> Term:
    return fact.statement.args[0].meant.args[0]


def _plain(ctx: Context, fact: Fact) -> Fact:
    """Without the name that an axiom gives to the vector of entries."""
    return reworded(ctx, fact, is_normal, fact.statement.args[0], fact.statement.args[0].meant)


def normal(ctx: Context, z: Term) -> Fact:
    """That the column z is normal."""
    return remembered(ctx, is_normal(z), 0, lambda: reworded(ctx, jointly(ctx, z), is_normal, Term("vec", z), z))


def jointly(ctx: Context, z: Term) -> Fact:
    """That the entries of z are jointly normal, as an affine image of what is known to be so."""

    def prove() -> Fact:
        bases = _bases(ctx, z)
        return first(
            *(partial(_image, ctx, z, base) for base in bases),
            lambda: _image(ctx, z, _joined(ctx, bases)),
            lambda: _image(ctx, z, _joined(ctx, bases[::-1])),  # as in a chain of conditional laws
        )

    return remembered(ctx, _entries_are_normal(z), 0, prove)


def _image(ctx: Context, z: Term, base: Fact) -> Fact:
    x = _subject(base)
    formula = formula_in(ctx, z, x)
    return reworded(ctx, cite(ctx, "normal_image", base, X=x, f=formula), _entries_are_normal, formula(x), z, 1)


def _bases(ctx: Context, z: Term) -> list[Fact]:
    """The normal values that share names with z or with each other, the largest first."""
    stated = [fact.args[0] for fact in ctx.known if fact.op == "normal" and fact is is_normal(fact.args[0])]
    names = {x: {leaf_name for leaf in leaves(written_out(ctx, x)) for leaf_name in _names(leaf)} for x in [z, *stated]}
    near = set(names[z])
    for _ in stated:
        near.update(*(names[x] for x in stated if names[x] & near))
    found: dict[Term, Fact] = {}
    for x in sorted((x for x in stated if names[x] & near), key=lambda x: -len(names[x])):
        fact = ctx.known[is_normal(x)]
        if x.op != "member" or not is_sample(x.symbol):
            found[x] = reworded(ctx, fact, is_normal, x, Term("vec", x))
        elif x.args[0] is number(1):
            found[x] = _plain(ctx, cite(ctx, "normal_sample", fact, x=x))
    return list(found.values())


def _names(leaf: Term) -> list[Term | Symbol]:
    return [leaf] if leaf.op == "member" and not is_sample(leaf.symbol) else [s for s in leaf.free if s.is_random]


def _joined(ctx: Context, bases: list[Fact]) -> Fact:
    if len(bases) < 2:
        raise Unproved("there is nothing to join")
    whole = bases[0]
    for base in bases[1:]:
        with suppress(Unproved):
            x, y = _subject(whole), _subject(base)
            whole = cite(ctx, "normal_pair", whole, base, independence.independent(ctx, x, y), X=x, Y=y)
    return whole


def _sources(ctx: Context, u: Term, effort: int) -> Iterator[Fact]:
    """Facts that u is a function of something affine."""
    if degree(written_out(ctx, u)) < 2:
        yield function_of(ctx, u, u)
        return
    for source, formula in narrower_views(ctx, u):
        with suppress(Unproved):
            equation = shown(ctx, Term("eq", formula(source), u), min(effort, 1))
            yield image(ctx, function_of(ctx, source, source), formula, equation)
    with suppress(Unproved):
        yield _through_its_matrix(ctx, u, by_names(ctx, u), effort)


def _through_its_matrix(ctx: Context, u: Term, view: View, effort: int) -> Fact:
    """`w' A w + b' w + c` depends only on `A w` and `b' w`."""
    w, (matrix, b, c) = view.source, quadratic(ctx, view.formula)
    equation = agreeing(ctx, formula_of(lambda t: t.T * matrix * t + b.T * t + c, w), view, u, effort)
    known = cite(ctx, "form_of_image", effort=effort, A=matrix, b=b, c=c, w=w)
    return replaced(known, lambda value: is_function_of(value, condition(known)), equation)


def uncorrelated(ctx: Context, u: Term, v: Term, effort: int) -> Fact:
    """That u and v are independent, as functions of jointly normal values whose covariance vanishes."""

    def through(left: Fact, right: Fact) -> Fact:
        x, y = condition(left), condition(right)
        apart = cite(ctx, "normal_uncorrelated", jointly(ctx, pair(x, y)), effort=effort, X=x, Y=y)
        return independence.narrowed(ctx, apart, left, right)

    rights = list(_sources(ctx, v, effort))
    return first(*(partial(through, left, right) for left in _sources(ctx, u, effort) for right in rights))


def alike(ctx: Context, equation: Term, effort: int) -> Fact:
    """Two expectations that differ in one normal part are equal, if the two parts have the same law."""
    if any(side.op != "E" for side in equation.args):
        raise Unproved("these are not two expectations")
    u, v = (side.args[0] for side in equation.args)
    x, y = _difference(u, v)
    if x.shape[1] is not ONE or x.is_random != y.is_random:
        raise Unproved("they do not differ in a random column")
    f, law = formula_in(ctx, u, x), normal(ctx, x)
    fact = cite(ctx, "normal_determined", law, effort=effort, x=x, y=y, f=f)
    return denominators.at_hand(ctx, equation, Placed(ctx.algebra.of_fact(fact))) or give_up()


def _difference(u: Term, v: Term) -> tuple[Term, Term]:
    """The first affine parts in which the two differ."""
    if u.shape == v.shape != NOTHING and degree(u) < 2 and degree(v) < 2:
        return u, v
    if u.op == "def" or v.op == "def":
        return _difference(*(x.args[0] if x.op == "def" else x for x in (u, v)))
    pairs = [(a, b) for a, b in zip(u.args, v.args, strict=False) if a is not b]
    return _difference(*pairs[0]) if u.op == v.op and pairs else give_up()
