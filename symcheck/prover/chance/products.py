"""The expectation of one product, by one axiom. Each way gives an equation for it, or raises `Unproved`."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import combinations, takewhile
from typing import NamedTuple

from symcheck.kernel.derivatives import along, derivative
from symcheck.kernel.polynomials import Atom, Poly
from symcheck.prover.chance import independence, logarithms, normals
from symcheck.prover.chance.dependence import (
    formula_in,
    function_of,
    is_known,
    is_sample,
    leaves,
    parts_of,
    sample_matrix,
    sure_equations,
    together,
    written_out,
)
from symcheck.prover.chance.steps import (
    Formula,
    Unproved,
    chained,
    cite,
    first,
    give_up,
    here,
    replaced,
    reworded,
    row_by_row,
    shown,
    simplified,
    stacked,
)
from symcheck.prover.chance.views import degree
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.matching import factors
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.chance import pair
from symcheck.terms.symbols import ONE, SCALAR
from symcheck.terms.term import Term, identity, number, var


class Moment(NamedTuple):
    """The expectation of a product: of scalars, and of at most a column and a row."""

    scalars: tuple[Term, ...]
    column: Term | None
    row: Term | None
    given: Term | None

    @staticmethod
    def of(atom: Atom) -> Moment:
        ((scalars, word),) = atom.args[0].terms
        column, row = (next((atom_term(x) for x in word if x.shape[side] is ONE), None) for side in (1, 0))
        factors = tuple(atom_term(x) for x, exponent in scalars for _ in range(exponent))
        return Moment(factors, column, row, term_of(atom.args[1]) if atom.op == "E_given" else None)

    @property
    def factors(self) -> list[Term]:
        return [*self.scalars, *filter(None, (self.column, self.row))]

    @property
    def inside(self) -> Term:
        return multiplied(self.factors)

    def mean(self, term: Term) -> Term:
        return Term("E_given", term, self.given) if self.given else Term("E", term)

    def only(self, keeps: Callable[[Term], bool]) -> Moment:
        column, row = (x if x and keeps(x) else None for x in (self.column, self.row))
        return Moment(tuple(filter(keeps, self.scalars)), column, row, self.given)


def with_inside(ctx: Context, moment: Moment, other: Term) -> Fact:
    """With another way to write what is averaged."""
    if ctx.nf(other) == ctx.nf(moment.inside):
        raise Unproved("this changes nothing")
    return _of_equals(ctx, moment, shown(ctx, Term("eq", moment.inside, other), 0))


def _of_equals(ctx: Context, moment: Moment, equation: Fact) -> Fact:
    left = moment.mean(equation.statement.args[0])
    return replaced(ctx.algebra.step(Term("eq", left, left)), lambda x: Term("eq", left, moment.mean(x)), equation)


def by_definitions(ctx: Context, moment: Moment, effort: int) -> Fact:
    return with_inside(ctx, moment, written_out(ctx, moment.inside))


def by_sure_equations(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Such as `z^2 = z`, of a value that is 0 or 1."""
    if not any(degree(side) > 1 for equation in sure_equations(ctx) for side in equation.args):
        raise Unproved("no such equation is known")
    return with_inside(ctx, moment, simplified(ctx, moment.inside))


def of_logarithm(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Such as an entropy."""
    logarithm = next((x for x in moment.scalars if x.op == "log" and "exp" in x.ops), None) or give_up()
    others = list(moment.factors)
    others.remove(logarithm)
    equation = ctx.algebra.congruence(logarithms.split(ctx, logarithm, effort), lambda x: multiplied([x, *others]))
    return _of_equals(ctx, moment, equation)


def taking_out(ctx: Context, moment: Moment, effort: int) -> Fact:
    y = moment.given
    assert y
    known = moment.only(lambda factor: is_known(ctx, factor, y))
    if not known.factors:
        raise Unproved("no factor is known")
    middle = moment.only(lambda factor: factor not in known.factors).inside
    return _taken_out(ctx, [*known.scalars, *filter(None, [known.column])], middle, [*filter(None, [known.row])], y)


def taking_out_as_written(ctx: Context, mean: Term) -> Fact:
    """The normal form would break up a known factor such as `x + z`."""
    (value, scalars, chain), y = factors(mean.args[0]), mean.args[1]
    known = [factor for factor in (*scalars, *chain) if is_known(ctx, factor, y)]
    before = list(takewhile(known.__contains__, chain))
    after = list(takewhile(known.__contains__, reversed(chain[len(before) :])))[::-1]
    if not any(factor.is_random for factor in known):
        raise Unproved("no factor is known")
    between = chain[len(before) : len(chain) - len(after)]
    middle = multiplied([number(value), *(x for x in scalars if x not in known), *between])
    return _taken_out(ctx, [*(x for x in scalars if x in known), *before], middle, after, y)


def _taken_out(ctx: Context, before: list[Term], middle: Term, after: list[Term], y: Term) -> Fact:
    left, right = multiplied([*before, identity(middle.shape[0])]), multiplied([identity(middle.shape[1]), *after])
    known = function_of(ctx, left, y), function_of(ctx, right, y)
    return cite(ctx, "taking_out", *known, L=left, X=middle, R=right, Y=y)


def unaffected(ctx: Context, moment: Moment, effort: int) -> Fact:
    x, y = moment.inside, moment.given
    assert y
    return cite(ctx, "independent_mean", independence.independent(ctx, x, y), X=x, Y=y)


def with_less_given(ctx: Context, moment: Moment, effort: int) -> Fact:
    """A part of the condition that is independent of everything else drops out."""
    x, y = moment.inside, moment.given
    assert y
    parts = [part for part, _ in parts_of(y, y)] if y.op == "block" else leaves(y)

    def without(z: Term) -> Fact:
        rest = together([part for part in parts if part is not z])
        fact = cite(ctx, "independent_condition", independence.independent(ctx, pair(x, rest), z), X=x, Y=rest, Z=z)
        ctx.learn(here(_same_information(ctx, x, y, pair(rest, z))))
        return fact

    return first(*(partial(without, z) for z in parts if parts[1:]))


def _same_information(ctx: Context, x: Term, y: Term, z: Term) -> Fact:
    """`E(x | y) = E(x | z)`, where each condition is a function of the other."""
    outer = cite(ctx, "tower", function_of(ctx, z, y), X=x, Y=y, Z=z)
    inner = cite(ctx, "given_mean", function_of(ctx, y, z), X=x, Z=y, Y=z)
    return replaced(outer, lambda left: Term("surely", Term("eq", left, Term("E_given", x, z))), here(inner))


def as_first_member(ctx: Context, moment: Moment, effort: int) -> Fact:
    """The members of a sample may change places, if that does not change the condition."""
    names = leaves(moment.inside)
    if len(names) != 1 or names[0].op != "member" or not is_sample(names[0].symbol):
        raise Unproved("this is no function of one member")
    (x,), one = names, number(1)
    if x.args[0] is one:
        raise Unproved("this is the first member")
    f, g = formula_in(ctx, moment.inside, x), formula_in(ctx, moment.given or number(0), sample_matrix(x.symbol))
    return cite(ctx, "sample_exchangeable", x=x, i=x.args[0], k=one, f=f, g=g)


def factorised(ctx: Context, moment: Moment, effort: int) -> Fact:
    """The expectation of a product of independent values is the product of their expectations."""
    groups: list[list[Term]] = []  # factors that share a name stay together
    for factor in dict.fromkeys(moment.factors):
        tied = [group for group in groups if any(set(leaves(x)) & set(leaves(factor)) for x in group)]
        groups = [*(group for group in groups if group not in tied), [factor, *(x for group in tied for x in group)]]

    def split(chosen: list[Term]) -> Fact:
        a, b = moment.only(lambda x: x in chosen), moment.only(lambda x: x not in chosen)
        a, b = (b, a) if b.column or (a.row and not a.column) else (a, b)
        x, y = a.inside, b.inside * identity(a.inside.shape[1])
        return cite(ctx, "independent_product", independence.independent(ctx, x, y), X=x, Y=y)

    choices = (sum(some, []) for count in range(1, len(groups) // 2 + 1) for some in combinations(groups, count))
    return first(*(partial(split, chosen) for chosen in choices))


def uncorrelated(ctx: Context, x: Term, y: Term) -> Fact:
    return cite(ctx, "independent_product", independence.independent(ctx, x, y.T), X=x, Y=y.T)


def by_stein(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Stein's identity takes one normal factor out of a product."""
    names, rest = leaves(moment.inside), moment.factors
    u = next((x for x in rest if degree(x) == 1 and x is not moment.row), None)
    is_basic = len(rest) <= 2 and all(degree(x) == 1 for x in rest)
    if not u or is_basic or any(name.shape[1] is not ONE for name in names):
        raise Unproved("there is no normal factor to take out")
    rest.remove(u)
    w = stacked(names)
    law, f, ((t,), linear) = normals.normal(ctx, w), formula_in(ctx, multiplied(rest), w), formula_in(ctx, u, w)

    def for_entry(inner: Context, entry: Term) -> Fact:
        c = term_of(inner.nf(derivative(Term("grad", entry, var(t)))))
        g = Formula((t,), along(f.body, var(t), Term("Var", w) * c))
        return cite(inner, "stein", law, effort=effort, x=w, c=c, f=f, g=g)

    if u.shape == SCALAR:
        return for_entry(ctx, linear)
    return row_by_row(ctx, u.shape[0], lambda child, e: for_entry(child, e.T * linear))


def of_exponential(ctx: Context, moment: Moment, effort: int) -> Fact:
    if any((factor.args[0] if factor.op == "pinv" else factor).op != "exp" for factor in moment.factors):
        raise Unproved("a factor is no exponential")
    equation = logarithms.as_exponential(ctx, moment.inside, effort)
    (u,) = equation.statement.args[1].args
    return chained(_of_equals(ctx, moment, equation), cite(ctx, "normal_generating", normals.normal(ctx, u), u=u))


def with_exponential_split(ctx: Context, moment: Moment, effort: int) -> Fact:
    """The exponential of a sum is a product, whose factors may be independent."""
    (factor, *others) = moment.factors
    exponent = ctx.nf(factor.args[0]) if factor.op == "exp" and not others else give_up()
    parts = [term_of(Poly(SCALAR, {monomial: c})) for monomial, c in exponent.terms.items()]
    if len(parts) < 2:
        raise Unproved("the exponent is no sum")
    return _of_equals(ctx, moment, logarithms.as_exponential(ctx, multiplied([Term("exp", x) for x in parts]), effort))


def of_chi_squared(ctx: Context, moment: Moment, effort: int) -> Fact:
    for law in (fact for fact in ctx.known if fact.op == "chi2"):
        q, degrees = law.args
        for j in range(1, len(moment.factors) + 1):
            if next(ctx.nf(moment.mean(moment.inside)).atoms()) in ctx.nf(Term("E", Term("pow", q, number(j)))).atoms():
                k = degrees + number(1)
                fact = reworded(ctx, ctx.known[law], partial(Term, "chi2", q), degrees, k - number(1))
                return cite(ctx, "chi_squared_moments", fact, q=q, k=k, j=number(j))
    raise Unproved("this is no moment of a chi-squared value")
