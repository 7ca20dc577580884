"""Reasoning about sums and diagonal matrices one index at a time."""

from __future__ import annotations

from collections.abc import Callable

from symcheck.kernel import products, sums
from symcheck.kernel.definitions import integer_gap
from symcheck.kernel.polynomials import Atom, Poly, nested
from symcheck.kernel.proofs import accumulated, gap
from symcheck.prover.core import (
    exploring,
    nearby,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.facts import Fact, by, surely
from symcheck.prover.core.tactic import tactic
from symcheck.terms.arithmetic import vanishes
from symcheck.terms.entries import unit
from symcheck.terms.symbols import ONE, SCALAR, Size, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var


def summed(general: Fact) -> Fact:
    return by("accumulate", accumulated(general.statement), general)


def term_at(child: Context, atom: Atom, j: Size) -> Poly:
    """What the atom is the sum of, over its first index."""
    nf = child.nf
    if atom.op == "diag":
        e = products.basis(nf, atom.shape[0], j)
        return products.product(nf, sums.at(nf, atom, j), e, products.transpose(nf, e))
    body, indices = sums.opened(nf, atom, [])
    return sums.over(nf, sums.rename(nf, body, {indices[0]: j}), indices[1:])


def length_of(atom: Atom) -> Size:
    return sums.extent(atom.args[1])


@tactic("inside the sums")
def simplify(ctx: Context, poly: Poly, effort: int) -> None:
    """Rewrite inside sums and diagonal matrices at an arbitrary index, where hypotheses on each member apply."""
    for _ in range(3):
        version = ctx.rewriter.version
        for atom in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms())):
            plain = atom.op == "diag" and len(list(nested(atom.args[0].atoms()))) == 1
            promising = atom.op in ("sum", "diag") and nearby.is_closed(atom) and (ctx.generals or not plain)
            if promising and ctx.is_worth_trying(("inside", atom), effort):
                ctx.note_failure(("inside", atom), effort)
                _simplify(ctx, atom, effort)
        if version == ctx.rewriter.version:
            return


def _simplify(ctx: Context, atom: Atom, effort: int) -> None:
    index, last = ctx.search.index(), integer(length_of(atom))
    child = ctx.within(index, number(1), last)
    child.depth["exploring"] = ctx.depth["exploring"] + 1
    body = term_at(child, atom, Size.of(index))
    exploring.explore(child, vanishes(term_of(body)), effort, signs=False)
    if len(child.indices) < 6:
        simplify(child, body, effort)
    simpler, record = child.rewriter.reduce(body)
    if record:
        fact = child.algebra.step(Term("eq", term_of(body), term_of(simpler)), record)
        ctx.learn(summed(for_each(index, number(1), last, fact)))


@tactic("collecting hypotheses")
def collect(ctx: Context) -> None:
    """Turn each hypothesis that is an equation for every index into one equation between matrices."""
    for statement in list(ctx.known):
        if statement.op == "forall" and statement in ctx.subjects and ("collected", statement) not in ctx.done:
            ctx.done.add(("collected", statement))
            for diagonal in (False, True):
                if (term := _collected(ctx, statement, diagonal)) and (fact := vanishing(ctx, term, 1)):
                    ctx.learn(fact)
        elif statement.op == "surely" and ("collected", statement) not in ctx.done:
            ctx.done.add(("collected", statement))
            inner = statement.args[0]
            if gap(inner) or inner.op == "is":
                parts = [known for known in ctx.known if known.is_random and gap(known) and known.free <= inner.free]
                for part in parts:
                    ctx.learn(summed(surely(ctx.known[part])))


def _collected(ctx: Context, statement: Term, diagonal: bool) -> Term | None:
    ranges: list[tuple[Symbol, Term, Term]] = []
    tests: list[Term] = []
    while statement.op in ("forall", "implies", "is") and statement.data != "psd":
        if statement.op == "forall":
            index = ctx.search.index()
            ranges.append((index, statement.args[1], statement.args[2]))
            statement = substitute(statement.args[0], {statement.bound[0]: var(index)})
        elif statement.op == "implies" and integer_gap(statement.args[0]):
            tests.append(Term("indicator", statement.args[0]))
            statement = statement.args[1]
        elif statement.op == "is" and statement.property_name == "unit":
            statement = Term("eq", statement.args[0].T * statement.args[0], number(1))
        else:
            return None
    if statement.op != "eq" or statement.is_random:
        return None
    body = statement.args[0] - statement.args[1]
    body = body.T if body.shape[1] is not ONE else body
    columns = [unit(((last - first).size or ONE) + 1, var(j) - first + number(1)) for j, first, last in ranges]
    if diagonal:
        columns *= 2
    if body.shape[1] is not ONE or len(columns) > (2 if body.shape == SCALAR else 1):
        return None
    for test in tests:
        body = test * body
    body = body * columns[0].T if len(columns) == 1 else body * (columns[0] * columns[1].T)
    for index, first, last in reversed(ranges):
        body = Term("sum", body, first, last, data=(index,))
    return body


def vanishing(ctx: Context, term: Term, effort: int) -> Fact | None:
    """That nested sums vanish, because each term does."""
    if term.op != "sum":
        return ctx.prove_zero(term, effort)
    (index,), (body, first, last) = term.bound, term.args
    inner = vanishing(ctx.within(index, first, last), body, effort)
    return inner and summed(for_each(index, first, last, inner))


def vanishing_entries(ctx: Context, matrix: Term, effort: int) -> Fact | None:
    """That a matrix vanishes, because each entry does."""

    def each(ctx: Context, inside: Term, side: int, close: Callable[[Context, Term], Fact | None]) -> Fact | None:
        size = inside.shape[side]
        if size is ONE:
            return close(ctx, inside)
        index, last = ctx.search.index(), integer(size)
        child, e = ctx.within(index, number(1), last), unit(size, var(index))
        if not (fact := close(child, inside * e if side else e.T * inside)):
            return None
        spread = child.algebra.congruence(fact, lambda part: part * e.T if side else e * part)
        return summed(for_each(index, number(1), last, spread))

    def column(ctx: Context, inside: Term) -> Fact | None:
        return each(ctx, inside, 0, lambda ctx, entry: ctx.prove_zero(entry, effort))

    return each(ctx, matrix, 1, column)
