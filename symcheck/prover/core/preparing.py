"""What is learnt about a goal before its own methods are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

from symcheck.kernel import functions, products
from symcheck.kernel.polynomials import Poly, nested
from symcheck.prover.core import (
    exploring,
    inequalities,
    nearby,
    pointwise,
    quadratics,
    spectra,
)
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Placed, sides
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.rewriting import NO_INNER_REWRITING
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, number

OVERLAPS = (0, 25, 120, 400, 1200)  # how many to resolve at each effort


@tactic("overlaps of equations")
def complete(ctx: Context, poly: Poly, effort: int) -> None:
    """Where two rules rewrite one word, equate the results: that finds what rewriting alone misses."""
    lengths = [
        len(word) + sum(len(atom.args) if atom.op == "trace" else 1 for atom, _ in scalars)
        for scalars, word in ctx.rewriter.normal(poly).terms
    ]
    longest, version = min(max(lengths, default=0), 10) + 2 + 2 * effort, ctx.rewriter.version
    for count in range(OVERLAPS[min(effort, 4)]):
        if not ctx.completion.advance(longest) or ctx.rewriter.absurd:
            return
        if count % 4 == 0 and version != ctx.rewriter.version:
            version = ctx.rewriter.version
            if not ctx.rewriter.normal(poly).terms:
                return


def letters(ctx: Context, poly: Poly) -> list[Poly]:
    """The letters of a goal, their transposes, and the vectors that pick out or add up entries."""
    found = [
        Poly.of(atom)
        for atom in nested(poly.atoms())
        if atom.shape != SCALAR and nearby.is_closed(atom) and not atom.is_random
    ]
    found += [products.transpose(ctx.nf, letter) for letter in found]
    for size in dict.fromkeys(rule.word[-1].shape[1] for rule in ctx.rewriter.rules if rule.word):
        places = [index.size for index in ctx.indices if index.size]
        inside = [j for j in places if ctx.nf.integers.nonnegative(j - 1) and ctx.nf.integers.nonnegative(size - j)]
        if size is not ONE:
            found += [products.ones(ctx.nf, size), *(products.basis(ctx.nf, size, j) for j in inside)]
    return [letter for letter in dict.fromkeys(found) if len(letter.terms) == 1]


def prepare(ctx: Context, statement: Term, poly: Poly, effort: int, with_signs: bool) -> Iterator[None]:
    """Learn about the goal in stages of growing cost. The caller looks for a proof after each."""

    def tidy() -> None:
        pointwise.collect(ctx)
        if "vec" in statement.ops:
            for equation in [
                subject for subject in ctx.subjects if subject.op == "eq" and ONE not in subject.args[0].shape
            ]:
                ctx.learn(ctx.algebra.congruence(ctx.known[equation], lambda side: Term("vec", side)))
        pointwise.simplify(ctx, poly, effort)
        _cancel_factors(ctx, effort)
        _equal_radicals(ctx, poly)
        if with_signs:
            inequalities.cancel_factors(ctx)

    def overlap() -> None:
        if effort > 1 or not with_signs:
            ctx.wake()
        ctx.rewriter.add_refused(poly)
        ctx.completion.probe(letters(ctx, poly))
        complete(ctx, poly, effort - 1 if with_signs else effort)
        if effort > 1:
            ctx.completion.probe(letters(ctx, ctx.rewriter.normal(poly)))
            _congruences(ctx, poly, effort)
        tidy()

    def explore(level: int, signs: bool) -> Callable[[], None]:
        return lambda: exploring.explore(ctx, statement, level, signs)

    def diagonalise() -> None:
        spectra.learn_by_eigenvalues(ctx, poly, "ge" if with_signs else "eq", effort)
        stamp = ctx.stamp
        spectra.learn_spectra(ctx, poly, effort)
        if ctx.stamp != stamp:
            exploring.explore(ctx, statement, 1, with_signs)

    stages = [lambda: exploring.use_cited(ctx, statement, effort), explore(0, with_signs)]
    if effort:
        stages += [explore(1, False), tidy, explore(1, with_signs)]
        stages += [diagonalise] if effort > 1 or ctx.search.has_hints_for(statement) else []
        stages += [*(explore(level, with_signs) for level in range(2, effort + 1)), overlap]
    yield
    for stage in stages:
        stamp = ctx.stamp
        stage()
        if ctx.stamp != stamp:
            yield


@tactic("dividing equations")
def _cancel_factors(ctx: Context, effort: int) -> None:
    """Divide equations by those of their scalar factors that cannot be zero."""
    for rule in list(ctx.rewriter.rules):
        poly = rule.equation.poly
        if not rule.scalars or len(poly.terms) > 12 or not ctx.is_worth_trying(("cancel", poly), effort):
            continue
        ctx.note_failure(("cancel", poly), effort)
        _, parts = factorised(poly)
        is_power = len(parts) == 1 and parts[0][1] > 1 and poly.shape == SCALAR
        if is_power and (fact := ctx.prove_zero(term_of(parts[0][0]), effort)):
            ctx.learn(fact)
        for part, _ in parts if len(parts) > 1 else ():
            if part.shape == SCALAR and (quotient := ctx.use("quotient", effort - 1, x=term_of(part))):
                rest = products.product(
                    ctx.nf, *(functions.raised(ctx.nf, p, n - 1 if p is part else n) for p, n in parts)
                )
                placed = Placed(rule.equation, functions.pinv(ctx.nf, part).times(1 / Fraction(factorised(poly)[0])))
                cancels = Placed(ctx.algebra.of_fact(quotient), right=rest.times(-1))
                ctx.learn(ctx.algebra.step(Term("eq", *sides(rest)), [placed, cancels]))
                break


@tactic("equal radicals")
def _equal_radicals(ctx: Context, poly: Poly) -> None:
    """Equate a radical with another, or with the product of two, that has the same square."""
    atoms = [
        x
        for x in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms()))
        if x.op in inequalities.RADICALS and x.shape == SCALAR
    ]
    radicals = [Poly.of(atom) for atom in atoms[:6] if nearby.is_closed(atom)]
    pairs = [products.multiply(ctx.nf, a, b) for a, b in combinations(radicals, 2)]
    for a, b in [*combinations(radicals, 2), *((a, b) for a in radicals for b in pairs)]:
        first, second = (ctx.rewriter.normal(products.multiply(ctx.nf, x, x)) for x in (a, b))
        ratio = quadratics.divided(ctx, first, second)
        value = (ratio.constant or 0) if ratio else 0
        if value > 0 and (fact := ctx.use("equal_squares", a=term_of(a), b=Term("sqrt", number(value)) * term_of(b))):
            ctx.learn(fact)


@tactic("equal arguments")
def _congruences(ctx: Context, poly: Poly, effort: int) -> None:
    """Equate two atoms of the goal whose arguments can be shown equal."""
    atoms = [atom for atom in dict.fromkeys(nested(ctx.rewriter.normal(poly).atoms())) if nearby.is_closed(atom)]
    atoms = [
        atom for atom in atoms if atom.op not in NO_INNER_REWRITING and atom.args and isinstance(atom.args[0], Poly)
    ]
    for a, b in combinations(atoms[:8], 2):
        alike = (a.op, a.args[1:], a.args[0].shape) == (b.op, b.args[1:], b.args[0].shape) and a.args[0] != b.args[0]
        if alike and (fact := ctx.prove(Term("eq", term_of(a.args[0]), term_of(b.args[0])), effort - 2)):
            ctx.rewriter.add(ctx.rewriter.replaced_argument(a, 0, b.args[0], [Placed(ctx.algebra.of_fact(fact))]))
