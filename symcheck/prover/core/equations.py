"""Equations in normal form, and the step of algebra that places them in contexts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from symcheck.kernel import products
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Poly, Word
from symcheck.kernel.proofs import gap, hole
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.facts import Fact, Reason, distinct
from symcheck.terms.arithmetic import added, multiplied
from symcheck.terms.term import Term, var, zeros

UNIT = products.UNIT


class Equation:
    """`poly = 0`. Its fact says `a = b`, where `a - b` has this normal form."""

    def __init__(self, poly: Poly, make: Callable[[], Fact]) -> None:
        self.poly, self._make = poly, make

    @cached_property
    def fact(self) -> Fact:
        return self._make()


class Placed(NamedTuple):
    """`factor * left * equation * right`, or with the trace or the transpose of the product."""

    equation: Equation
    factor: Poly = UNIT
    left: Poly = UNIT
    right: Poly = UNIT
    outer: str | None = None

    def value(self, nf: NormalForm) -> Poly:
        inner = products.product(nf, self.left, self.equation.poly, self.right)
        if self.outer:
            inner = products.trace(nf, inner) if self.outer == "tr" else products.transpose(nf, inner)
        return products.multiply(nf, self.factor, inner)

    def context(self) -> Term:
        middle = var(hole(self.equation.fact.statement.args[0]))
        left, factor, right = ([] if part is UNIT else [term_of(part)] for part in (self.left, self.factor, self.right))
        inner = multiplied([*left, middle, *right])
        return multiplied([*factor, Term(self.outer, inner) if self.outer else inner])


def beside(word: Word) -> Poly:
    """A word as what stands to the left or the right of a placed equation."""
    return products.spell(word) if word else UNIT


class Algebra:
    """Makes steps of algebra over one background."""

    def __init__(self, nf: NormalForm, background: Fact) -> None:
        self.nf, self.background = nf, background

    def step(
        self, statement: Term, placed: Sequence[Placed] = (), rest: Term | None = None, signs: Iterable[Fact] = ()
    ) -> Fact:
        """The statement's gap is the sum of `placed` and of `rest`, which is plainly nonnegative by `signs`."""

        def reason() -> Reason:
            grouped: dict[Equation, list[Term]] = {}
            for one in placed:
                grouped.setdefault(one.equation, []).append(one.context())
            found = gap(statement)
            assert found
            shape = found[1].shape
            contexts = tuple(added(parts, shape) for parts in grouped.values())
            premises = [self.background, *(equation.fact for equation in grouped), *distinct(signs)]
            return "algebra", premises, (self.nf.entrywise, contexts, rest or zeros(shape))

        return Fact(statement, reason)

    def equation(self, poly: Poly, placed: Sequence[Placed]) -> Equation:
        """`poly = 0`, given that it is the sum of `placed`."""
        if len(placed) == 1 and placed[0] == Placed(placed[0].equation):
            return placed[0].equation
        return Equation(poly, lambda: self.step(Term("eq", *sides(poly)), placed))

    def derived(self, *placed: Placed) -> Equation:
        values = [one.value(self.nf) for one in placed]
        return self.equation(Poly.sum(values[0].shape, values), placed)

    def of_fact(self, fact: Fact) -> Equation:
        left, right = fact.statement.args
        return Equation(self.nf(left) - self.nf(right), lambda: fact)

    def congruence(self, inner: Fact, context: Callable[[Term], Term]) -> Fact:
        """From `a = b`, the equation `context(a) = context(b)`."""
        left, right = inner.statement.args
        data = (self.nf.entrywise, (context(var(hole(left))),), zeros(context(left).shape))
        return Fact(Term("eq", context(left), context(right)), lambda: ("algebra", [self.background, inner], data))


def sides(poly: Poly) -> tuple[Term, Term]:
    """Two terms with positive coefficients whose difference this is."""
    left = Poly(poly.shape, {monomial: factor for monomial, factor in poly.terms.items() if factor > 0})
    return term_of(left), term_of(left - poly)


def scaled(placed: Iterable[Placed], nf: NormalForm, factor: Poly) -> list[Placed]:
    return [one._replace(factor=products.multiply(nf, factor, one.factor)) for one in placed]
