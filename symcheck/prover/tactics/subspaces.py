"""Equations of matrices, shown on a part of the space at a time: a range, a block or a basis vector."""

from __future__ import annotations

from symcheck.kernel import products
from symcheck.kernel.polynomials import Poly
from symcheck.prover.core import denominators, nearby
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Placed, sides
from symcheck.prover.core.facts import Fact, by
from symcheck.prover.core.tactic import tactic
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term

MOST_RANGES = 5  # that one line of a proof takes apart


@tactic("on a range")
def on_a_range(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A matrix vanishes on the range of A if its product with A does. What is left is to show it off that range."""
    poly = left.numerator
    if poly.shape == SCALAR or ctx.depth["ranges"] >= MOST_RANGES:
        return None
    for span in (atom_term(atom) for atom in poly.atoms() if atom.op == "range" and not atom.args[0].terms):
        if inner := span.operator.definition(span):  # it may have no columns, and then no lemma speaks of it
            ctx.learn(by("definition", Term("eq", span, inner)))
            return denominators.at_hand(ctx, statement)
    options = []
    for is_turned, whole in enumerate((poly, products.transpose(ctx.nf, poly))):
        for atom in dict.fromkeys(word[-1] for _, word in whole.terms if word):
            if atom.op == "range" and nearby.is_closed(atom):
                off = ctx.rewriter.normal(whole - products.multiply(ctx.nf, whole, Poly.of(atom)))
                if ctx.rewriter.normal(whole - off).terms:
                    options.append((off, whole, atom.args[0], "transpose" if is_turned else None))
    with ctx.using("ranges"):
        for off, whole, matrix, outer in sorted(options, key=lambda option: len(option[0].terms))[:2]:
            on = ctx.use("vanishes_on_range", effort, B=term_of(whole), A=term_of(matrix))
            if on and (rest := ctx.prove(Term("eq", *sides(off)), effort)):
                factor = products.scalar(left.scalars)
                placed = (Placed(ctx.algebra.of_fact(fact), factor, outer=outer) for fact in (on, rest))
                return denominators.at_hand(ctx, statement, *placed)
    return None


@tactic("block by block")
def by_blocks(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """Blocks that stand side by side vanish if each does, and each may need an argument of its own."""
    poly = left.numerator
    ends = dict.fromkeys(word[-1] if word else None for _, word in poly.terms)
    if len(ends) < 2 or not all(end and end.op == "shift" for end in ends):
        return None
    placed = []
    for end in filter(None, ends):
        block = products.multiply(ctx.nf, poly, products.transpose(ctx.nf, Poly.of(end)))
        if not (fact := ctx.prove(Term("eq", *sides(block)), effort)):
            return None
        placed.append(Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars), right=Poly.of(end)))
    return denominators.at_hand(ctx, statement, *placed)


@tactic("on the singular vectors")
def on_singular_vectors(ctx: Context, statement: Term, left: denominators.Cleared, effort: int) -> Fact | None:
    """A matrix vanishes if it does on each vector of a basis, and a matrix acts plainly on its singular vectors."""
    poly = left.numerator
    if ONE in poly.shape or ctx.depth["basis"]:
        return None
    bases = [atom for atom in dict.fromkeys(poly.atoms()) if atom.op in ("leftvecs", "rightvecs")]
    ending = [word[-1] for _, word in poly.terms if word and word[-1] in bases and word[-1].flipped]
    for basis in ending[:1]:
        with ctx.using("basis"):
            fact = ctx.use("vanishes_on_basis", effort, B=term_of(poly), Q=atom_term(basis).args[0])
        if fact:
            return denominators.at_hand(
                ctx, statement, Placed(ctx.algebra.of_fact(fact), products.scalar(left.scalars))
            )
    return None
