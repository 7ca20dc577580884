"""Independence that follows from other independence: of functions, of groups, and of the members of a sample."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from symcheck.prover.chance.dependence import function_of, is_sample, leaves, together, written_out
from symcheck.prover.chance.steps import Unproved, cite, first, remembered, subject
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact
from symcheck.terms.chance import pair
from symcheck.terms.shapes import RANGES
from symcheck.terms.term import Term, mention

MOST_NAMES = 8


def independent(ctx: Context, u: Term, v: Term) -> Fact:
    ways = (lambda: _directly(ctx, u, v), lambda: _regrouped(ctx, u, v), lambda: swapped(ctx, _regrouped(ctx, v, u)))
    return remembered(ctx, Term("independent", u, v), 0, lambda: first(*ways))


def narrowed(ctx: Context, fact: Fact, left: Fact, right: Fact) -> Fact:
    """From the independence of two values, that of a function of the first and a function of the second."""
    for known in (right, left):
        x, y = fact.statement.args
        fact = cite(ctx, "independent_function", fact, known, X=x, Y=y, Z=subject(known))
    return fact


def swapped(ctx: Context, fact: Fact) -> Fact:
    x, y = fact.statement.args
    return cite(ctx, "independent_function", fact, function_of(ctx, y, y), X=x, Y=y, Z=y)


def _as_functions(ctx: Context, u: Term, v: Term, fact: Fact) -> Fact:
    x, y = fact.statement.args
    return narrowed(ctx, fact, function_of(ctx, u, x), function_of(ctx, v, y))


def hypotheses(ctx: Context) -> list[Fact]:
    return [fact for statement, fact in ctx.known.items() if statement.op == "independent" and len(statement.args) == 2]


def _sampled(ctx: Context, term: Term) -> Iterator[Fact]:
    """A single member is independent of the rest of its sample, and so are the first few."""
    found = leaves(term)
    with suppress(Unproved):
        if len(found) == 1 and found[0].op == "member" and is_sample(found[0].symbol):
            yield cite(ctx, "sample_independent", x=found[0], i=found[0].args[0])
    ends = dict.fromkeys(
        x.args[2] for x in term.walk() if x.op in RANGES and x.is_random and x.args[2].free <= term.free
    )
    for family, end in product(filter(is_sample, sorted(term.free)), ends):
        with suppress(Unproved):
            if end.size is not family.range[1]:
                yield cite(ctx, "sample_split", x=mention(family), k=end)


def _directly(ctx: Context, u: Term, v: Term) -> Fact:
    if not u.is_random or not v.is_random:
        x, constant = (v, u) if v.is_random else (u, v)
        fact = cite(ctx, "independent_constant", X=x, C=constant)
        return swapped(ctx, fact) if v.is_random else fact
    for fact in (*hypotheses(ctx), *_sampled(ctx, u), *_sampled(ctx, v)):
        with suppress(Unproved):
            return _as_functions(ctx, u, v, fact)
        with suppress(Unproved):
            return swapped(ctx, _as_functions(ctx, v, u, fact))
    raise Unproved("no hypothesis parts the two")


def _regrouped(ctx: Context, u: Term, v: Term) -> Fact:
    """A name of v that is independent of all the others, in u and v together, may be left out."""
    left, right = (leaves(written_out(ctx, side)) for side in (u, v))
    if not left or len(right) < 2 or len(left + right) > MOST_NAMES or not set(left).isdisjoint(right):
        raise Unproved("there is nothing to regroup")

    def without(z: Term) -> Fact:
        x, y = together(left), together([leaf for leaf in right if leaf is not z])
        apart = _directly(ctx, pair(x, y), z)
        return _as_functions(ctx, u, v, cite(ctx, "independent_pair", independent(ctx, x, y), apart, X=x, Y=y, Z=z))

    return first(*(partial(without, z) for z in right))
