"""Writing one random value as a function of another."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache, reduce
from itertools import accumulate

from symcheck.kernel import functions, products
from symcheck.kernel.definitions import ALL
from symcheck.kernel.polynomials import Atom, Poly, Unsupported, nested
from symcheck.prover.chance.steps import (
    Formula,
    Unproved,
    cite,
    condition,
    formula_of,
    parameter,
    remembered,
    replaced,
    shown,
    subject,
)
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.equations import Equation
from symcheck.prover.core.facts import Fact, assumed
from symcheck.prover.core.nearby import is_closed
from symcheck.prover.core.ordering import Ordering
from symcheck.prover.core.rewriting import Rewriter
from symcheck.terms.chance import is_function_of, pair
from symcheck.terms.entries import unit
from symcheck.terms.logic import TRUE
from symcheck.terms.shapes import CONDITIONALS
from symcheck.terms.symbols import ONE, ZERO, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var


def sample_matrix(family: Symbol) -> Term:
    """The members, side by side."""
    j, size = Symbol("j", kind="integer").fresh(family.needs), family.range[1]
    return Term("sum", Term("member", var(j), data=family) * unit(size, var(j)).T, number(1), integer(size), data=(j,))


def is_sample(symbol: Symbol) -> bool:
    return symbol.kind == "iid" and symbol.is_family and symbol.shape[1] is ONE and symbol.range[0] is ONE


def leaves(term: Term) -> list[Term]:
    """The random names on which the value depends. Where the index of a member varies, its whole family counts."""

    @cache
    def visit(node: Term) -> list[Term]:
        if not node.is_random:
            return []
        if node.op in ("var", "member"):
            return [node if node.free <= term.free else sample_matrix(node.symbol)]
        parts = node.args[:1] if node.op == "def" else node.args[1:] if node.op in CONDITIONALS else node.args
        return list(dict.fromkeys(leaf for part in parts for leaf in visit(part)))

    found = visit(term)
    whole = {symbol for leaf in found if leaf.op == "sum" for symbol in leaf.free}
    return [leaf for leaf in found if leaf.op != "member" or leaf.symbol not in whole]


def sure_equations(ctx: Context) -> list[Term]:
    return [fact for fact in ctx.known if fact.op == "eq" and fact.is_random and fact.ops.isdisjoint(CONDITIONALS)]


def written_out(ctx: Context, term: Term) -> Term:
    """With each random name replaced by what a hypothesis says that it equals."""
    values: dict[Symbol, Term] = {}
    for equation in sure_equations(ctx):
        for name, value in (equation.args, equation.args[::-1]):
            if name.op == "var" and name.is_random and name.symbol not in value.free:
                values.setdefault(name.symbol, value)
                break
    for _ in values:
        term = substitute(term, values)
    return term


def parts_of(whole: Term, place: Term) -> Iterator[tuple[Term, Term]]:
    """The random cells of a block matrix, each with where it lies in `place`."""
    if whole.op == "def":
        yield from parts_of(whole.args[0], place)
    elif whole.op == "transpose":
        yield from parts_of(whole.args[0], place.T)
    elif whole.op == "block":
        top = ZERO
        for length, end in zip(whole.row_lengths, accumulate(whole.row_lengths), strict=True):
            left = ZERO
            for cell in whole.args[end - length : end]:
                spans = (
                    Term("span", integer(a + 1), integer(a + n)) for a, n in zip((top, left), cell.shape, strict=True)
                )
                yield from parts_of(cell, Term("part", place, *spans))
                left += cell.shape[1]
            top += cell.shape[0]
    elif whole.is_random:
        yield whole, place


class _RandomFirst(Ordering):
    def _weight(self, atom: Atom) -> tuple[int, int]:
        return (10**50, 1) if atom.is_random and atom.op in ("var", "member", "E_given") else super()._weight(atom)


class Decoder:
    """Guesses how values depend on y, by eliminating the random names from `y = t`. The guess is then proved."""

    def __init__(self, ctx: Context, y: Term) -> None:
        self._ctx, self._parameter = ctx, parameter(y.shape)
        self._rewriter = Rewriter(ctx.algebra, ctx.search.tick)
        self._rewriter.order = _RandomFirst(ctx.nf)
        self._families: dict[Symbol, Term] = {}
        self._parts = dict(parts_of(y, var(self._parameter)))
        for part, place in self._parts.items():
            for family in (s for s in part.free if s.is_family and part.shape == (s.shape[0], s.range[1])):
                self._families[family] = place
        equations = [part - place for part, place in self._parts.items() if place not in self._families.values()]
        for difference in [*equations, *(fact.args[0] - fact.args[1] for fact in sure_equations(ctx))]:
            with suppress(Unsupported):
                self._add(ctx.nf(difference))

    def _add(self, poly: Poly) -> None:
        for rule in self._rewriter.add(Equation(poly, lambda: assumed(TRUE))):
            word, nf = rule.word, self._ctx.nf
            scalars = products.scalar(tuple(pair for pair in rule.scalars if not pair[0].is_random))
            factor = products.multiply(nf, scalars, products.spell(word[:-1]))
            if factor.constant is None and not factor.is_random and (not word or word[-1].is_random):
                self._cancel(rule.equation.poly, factor, Poly(rule.equation.poly.shape, {(rule.scalars, word): 1}))

    def _cancel(self, poly: Poly, factor: Poly, lead: Poly) -> None:
        """From `A x = t`, take `x = pinv(A) t` if A has a left inverse."""
        nf, inverse = self._ctx.nf, functions.pinv(self._ctx.nf, factor)
        one = products.multiply(nf, inverse, factor)
        is_wide = factor.shape[0] is not factor.shape[1] and nf.integers.nonnegative(factor.shape[1] - factor.shape[0])
        if not is_wide and self._ctx.prove(Term("eq", term_of(one), term_of(products.spell((), one.shape))), 1):
            whole = products.multiply(nf, inverse, poly)
            self._rewriter.add(Equation(self._ctx.rewriter.normal(whole), lambda: assumed(TRUE)))

    def formula(self, z: Term) -> Formula:
        @cache
        def visit(node: Term) -> Term | None:
            if not node.is_random or node in self._parts:
                return self._parts.get(node, node)
            if node.op == "member" and node.symbol in self._families:
                return Term("part", self._families[node.symbol], ALL, node.args[0])
            if node.op == "def":
                return visit(node.args[0])
            if node.op not in ("var", "member", *CONDITIONALS) and all(args := [visit(arg) for arg in node.args]):
                return node.with_args(filter(None, args))
            if node.is_statement or not node.free <= z.free:
                return None
            left = self._rewriter.normal(self._ctx.nf(node))
            return None if left.is_random else term_of(left)

        if (body := visit(z) or visit(term_of(self._ctx.nf(z)))) is None:
            raise Unproved("this is no function of that")
        return Formula((self._parameter,), body)


def formula_in(ctx: Context, z: Term, y: Term) -> Formula:
    """A guess at the f with z = f(y)."""
    return _decoder(ctx, y).formula(z)


_decoder = lru_cache(maxsize=64)(Decoder)


def function_of(ctx: Context, z: Term, y: Term) -> Fact:
    """That z is a function of y, in the form `E(z | y) = z`."""

    def prove() -> Fact:
        known = cite(ctx, "given_itself", Y=y)
        if z is y:
            return known
        means = [mean for atom in conditional_means(ctx.nf(z)) if (mean := _known_mean(ctx, atom_term(atom), y))]
        for mean in means:
            known = _combined(ctx, known, mean, formula_of(pair, subject(known), subject(mean)))
        source = subject(known)
        formula = formula_in(ctx, term_of(ctx.nf(z)) if means else z, source)
        return image(ctx, known, formula, shown(ctx, Term("eq", formula(source), z), 0 if "member" in z.ops else 1))

    return remembered(ctx, is_function_of(z, y), 0, prove)


def is_known(ctx: Context, z: Term, y: Term) -> bool:
    with suppress(Unproved):
        return bool(function_of(ctx, z, y))
    return False


def image(ctx: Context, known: Fact, formula: Formula, equation: Fact) -> Fact:
    """If x is a function of y, and `formula(x) = z`, then so is z."""
    unused = parameter(subject(known).shape, 1)
    fact = _combined(ctx, known, known, Formula((*formula.parameters, unused), formula.body))
    return replaced(fact, lambda z: is_function_of(z, condition(known)), equation)


def conditional_means(poly: Poly) -> list[Atom]:
    return [atom for atom in dict.fromkeys(nested(poly.atoms())) if atom.op == "E_given" and is_closed(atom)]


def _known_mean(ctx: Context, mean: Term, y: Term) -> Fact | None:
    x, given = mean.args
    with suppress(Unproved):
        return cite(ctx, "given_mean", function_of(ctx, given, y), X=x, Z=given, Y=y)
    return None


def _combined(ctx: Context, one: Fact, other: Fact, formula: Formula) -> Fact:
    return cite(ctx, "given_function", one, other, X=subject(one), Z=subject(other), Y=condition(one), f=formula)


def together(parts: list[Term]) -> Term:
    return reduce(pair, parts)
