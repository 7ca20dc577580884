"""Working out the expectations in a goal, one moment at a time, from independence, conditioning and laws."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations
from typing import NamedTuple

from symcheck.kernel.definitions import meaning
from symcheck.kernel.derivatives import along, derivative
from symcheck.kernel.polynomials import Atom, Poly, Unsupported, nested
from symcheck.prover.chance import independence, normals
from symcheck.prover.chance.dependence import (
    formula_in,
    function_of,
    is_known,
    is_sample,
    leaves,
    parts_of,
    sample_matrix,
    together,
    written_out,
)
from symcheck.prover.chance.steps import (
    Formula,
    Unproved,
    cite,
    first,
    formula_of,
    here,
    parameter,
    replaced,
    reworded,
    shown,
    simplified,
    specialised,
    stacked,
    surely,
)
from symcheck.prover.chance.views import degree
from symcheck.prover.core import denominators, pointwise
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.facts import Fact, discharged, generalised, logic
from symcheck.prover.core.nearby import is_closed
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.chance import pair
from symcheck.terms.shapes import CONDITIONALS, ShapeError
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, identity, integer, number, var, zeros

MOMENTS = ("E", "E_given")
MOST_NESTED = 12
MOST_FACTORS = 8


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


def learn_moments(ctx: Context, poly: Poly, effort: int) -> None:
    """Learn the value of each moment in the polynomial, and of those that these values bring in."""
    if ctx.depth["moments"] > MOST_NESTED:
        return
    with ctx.using("moments"):
        for atom in [x for form in (poly, ctx.rewriter.normal(poly)) for x in nested(form.atoms())]:
            holds_moment = atom.op in ("sum", "diag") and any(x.op in MOMENTS for x in nested(atom.args[0].atoms()))
            if (atom.op in MOMENTS or holds_moment) and is_closed(atom) and ("moment", atom, effort) not in ctx.done:
                ctx.done.add(("moment", atom, effort))
                with suppress(Unsupported, ShapeError):
                    if holds_moment:
                        _inside_sum(ctx, atom, effort)
                    elif Poly.of(atom).terms.keys() & ctx.rewriter.normal(Poly.of(atom)).terms.keys():
                        _work_out(ctx, Moment.of(atom), effort)


def worked_out(ctx: Context, term: Term, effort: int) -> Term:
    learn_moments(ctx, ctx.nf(term), effort)
    return simplified(ctx, term)


def learn_equation(ctx: Context, fact: Fact, effort: int) -> None:
    equation = here(fact)
    learn_moments(ctx, ctx.nf(equation.statement.args[0] - equation.statement.args[1]), effort)
    ctx.learn(equation)


def _inside_sum(ctx: Context, atom: Atom, effort: int) -> None:
    index, last = ctx.search.index(), integer(pointwise.length_of(atom))
    child = ctx.within(index, number(1), last)
    child.depth["moments"] = ctx.depth["moments"]
    body = pointwise.term_at(child, atom, Size.of(index))
    learn_laws_of_members(child, term_of(body))
    learn_moments(child, body, effort)
    simpler, record = child.rewriter.reduce(body)
    if record:
        fact = child.algebra.step(Term("eq", term_of(body), term_of(simpler)), record)
        ctx.learn(pointwise.summed(for_each(index, number(1), last, fact)))


def learn_laws_of_members(ctx: Context, term: Term) -> None:
    """A law that is assumed for each index is learnt for the first, and for those in the term."""
    members = [
        x.args[0] for x in term.walk() if x.op == "member" and x.is_random is x.symbol.is_random and x.free <= term.free
    ]
    for law in [fact for fact in ctx.known if fact.op == "forall" and fact.args[0].op in ("normal", "chi2")]:
        is_iid = all(symbol.kind == "iid" for symbol in law.free if symbol.is_family)
        general = logic(Term("every", _within(law), data=law.bound), ctx.known[law])
        for index in [law.args[1]] if is_iid else members:
            one = specialised(general, index)
            if inside := ctx.prove(one.statement.args[0], 0):
                ctx.learn(logic(one.statement.args[1], one, inside))


def _within(law: Term) -> Term:
    return (meaning(law) or law).args[0]


def conditions(ctx: Context) -> list[Term]:
    """What the goal and the hypotheses condition on."""
    statements = [*ctx.search.main_goals, *ctx.subjects, *ctx.mentioned]
    found = (
        node.args[-1]
        for statement in statements
        for node in statement.walk()
        if node.op in (*CONDITIONALS, "normal_given") and node.args[-1].is_random and node.free <= statement.free
    )
    return list({ctx.nf(y): y for y in found}.values())


def _work_out(ctx: Context, moment: Moment, effort: int) -> None:
    ways = _CONDITIONAL if moment.given else _PLAIN
    for way in ways if len(moment.factors) <= MOST_FACTORS else ():
        with suppress(Unproved):
            learn_equation(ctx, way(ctx, moment, effort), effort)
            return
    for finer in conditions(ctx):
        with suppress(Unproved):
            _by_tower(ctx, moment, finer, effort)


def _same(ctx: Context, term: Term) -> Fact:
    return ctx.algebra.step(Term("eq", term, term))


def _by_definitions(ctx: Context, moment: Moment, effort: int) -> Fact:
    inside = moment.inside
    if (other := written_out(ctx, inside)) is inside:
        raise Unproved("no name here is defined")
    left = moment.mean(inside)
    return reworded(ctx, _same(ctx, left), lambda x: Term("eq", left, moment.mean(x)), inside, other)


def _taking_out(ctx: Context, moment: Moment, effort: int) -> Fact:
    y = moment.given
    assert y
    known = moment.only(lambda factor: is_known(ctx, factor, y))
    if not known.factors:
        raise Unproved("no factor is known")
    middle = moment.only(lambda factor: factor not in known.factors).inside
    left = multiplied([*known.scalars, known.column or identity(middle.shape[0])])
    right = known.row or identity(middle.shape[1])
    return cite(
        ctx, "taking_out", function_of(ctx, left, y), function_of(ctx, right, y), L=left, X=middle, R=right, Y=y
    )


def _unaffected(ctx: Context, moment: Moment, effort: int) -> Fact:
    x, y = moment.inside, moment.given
    assert y
    return cite(ctx, "independent_mean", independence.independent(ctx, x, y), X=x, Y=y)


def _with_less_given(ctx: Context, moment: Moment, effort: int) -> Fact:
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


def _unknown_part(ctx: Context, moment: Moment) -> Term:
    names = leaves(moment.inside)
    if not all(name.shape[1] is ONE and name.op != "sum" for name in names) or "E_given" in moment.inside.ops:
        raise Unproved("the names do not make a column")
    assert moment.given
    return stacked([name for name in names if not is_known(ctx, name, moment.given)] or first())


def _residuals(ctx: Context, w: Term, y: Term, effort: int) -> Iterator[tuple[Formula, Fact]]:
    """Functions m for which `w - m(y)` is independent of y."""
    for noise in (side for fact in independence.hypotheses(ctx) for side in fact.statement.args):
        with suppress(Unproved):
            if not is_known(ctx, noise, y):
                both, t = formula_in(ctx, w, pair(noise, y)), parameter(y.shape, 1)
                m = Formula((t,), simplified(ctx, both(pair(zeros(noise.shape), var(t)))))
                yield m, independence.independent(ctx, w - m(y), y)
    if y.shape[1] is not ONE:
        return
    law = normals.normal(ctx, stacked([w, y]))
    with suppress(Unsupported):  # as where y holds principal components of w
        (t,), body = formula_in(ctx, y, w)
        m = formula_of(simplified(ctx, derivative(Term("jacobian", body, var(t))).T).__mul__, y)
        yield m, shown(ctx, Term("independent", w - m(y), y), min(effort, 1))
    slope = Term("Cov", w, y) * Term("pinv", Term("Var", y))
    yield formula_of(slope.__mul__, y), cite(ctx, "regression_residual", law, x=w, y=y)


def _by_residual(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Write what is unknown as a function of the condition, plus a rest that is independent of it."""
    y, w = moment.given, _unknown_part(ctx, moment)
    assert y
    if ctx.depth["residual"]:
        raise Unproved("this is a rest already")
    m, apart = next(_residuals(ctx, w, y, effort), None) or first()
    # Under names of their own, the normal form keeps the two parts whole.
    rest, given = (var(Symbol(name, x.shape, "random")) for name, x in (("_rest", w), ("_given", y)))
    whole = Term("E_given", formula_in(ctx, moment.inside, pair(w, y))(pair(rest + m(given), given)), given)
    child = ctx.assuming(assumption := Term("independent", rest, given))
    with child.using("residual"):
        value = denominators.at_hand(child, Term("eq", whole, worked_out(child, whole, effort))) or first()
    one = specialised(generalised((rest.symbol, given.symbol), discharged(assumption, surely(value))), w - m(y), y)
    return logic(one.statement.args[1], one, apart)


def _as_first_member(ctx: Context, moment: Moment, effort: int) -> Fact:
    """The members of a sample may change places, if that does not change the condition."""
    names = leaves(moment.inside)
    if len(names) != 1 or names[0].op != "member" or not is_sample(names[0].symbol):
        raise Unproved("this is no function of one member")
    (x,), one = names, number(1)
    if x.args[0] is one:
        raise Unproved("this is the first member")
    f, g = formula_in(ctx, moment.inside, x), formula_in(ctx, moment.given or number(0), sample_matrix(x.symbol))
    return cite(ctx, "sample_exchangeable", x=x, i=x.args[0], k=one, f=f, g=g)


def _factorised(ctx: Context, moment: Moment, effort: int) -> Fact:
    """The expectation of a product of independent values is the product of their expectations."""
    factors = list(dict.fromkeys(moment.factors))
    groups: list[list[Term]] = []  # factors that share a name stay together
    for factor in factors:
        tied = [group for group in groups if any(set(leaves(x)) & set(leaves(factor)) for x in group)]
        groups = [*(group for group in groups if group not in tied), [factor, *(x for group in tied for x in group)]]

    def split(chosen: list[Term]) -> Fact:
        a, b = moment.only(lambda x: x in chosen), moment.only(lambda x: x not in chosen)
        a, b = (b, a) if b.column or (a.row and not a.column) else (a, b)
        x, y = a.inside, b.inside * identity(a.inside.shape[1])
        return cite(ctx, "independent_product", independence.independent(ctx, x, y), X=x, Y=y)

    choices = (sum(some, []) for count in range(1, len(groups) // 2 + 1) for some in combinations(groups, count))
    return first(*(partial(split, chosen) for chosen in choices))


def _by_cases_of_members(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Two members of a sample are the same or independent."""
    members = [x for x in leaves(moment.inside) if x.op == "member" and is_sample(x.symbol)]
    tests = (Term("eq", a.args[0], b.args[0]) for a, b in combinations(members, 2) if a.symbol is b.symbol)
    test = next((test for test in tests if ctx.nf(Term("indicator", test)).constant is None), None) or first()
    whole, children = moment.mean(moment.inside), {x: ctx.assuming(x) for x in (test, Term("ne", *test.args))}
    for child in children.values():
        learn_moments(child, child.nf(whole), effort)
    same, other = (simplified(child, whole) for child in children.values())
    equation = Term("eq", whole, other + Term("indicator", test) * (same - other))
    return logic(equation, *(discharged(case, shown(child, equation, 0)) for case, child in children.items()))


def _by_stein(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Stein's identity takes one normal factor out of a product."""
    names = leaves(moment.inside)
    u = next((x for x in moment.scalars if degree(x) == 1), None)
    is_basic = len(moment.factors) <= 2 and all(degree(x) == 1 for x in moment.factors)
    if not u or is_basic or any(name.shape[1] is not ONE for name in names):
        raise Unproved("there is no normal factor to take out")
    w = stacked(names)
    law, rest = normals.normal(ctx, w), list(moment.factors)
    rest.remove(u)
    f, ((t,), linear) = formula_in(ctx, multiplied(rest), w), formula_in(ctx, u, w)
    c = term_of(ctx.nf(derivative(Term("grad", linear, var(t)))))
    g = Formula((t,), along(f.body, var(t), Term("Var", w) * c))
    return cite(ctx, "stein", law, effort=effort, x=w, c=c, f=f, g=g)


def _of_exponential(ctx: Context, moment: Moment, effort: int) -> Fact:
    def exponent(factor: Term) -> Term:
        if factor.op == "pinv":
            return -exponent(factor.args[0])
        return factor.args[0] if factor.op == "exp" else first()

    u = sum(map(exponent, moment.factors[1:]), exponent(moment.factors[0]))
    fact = cite(ctx, "normal_generating", normals.normal(ctx, u), u=u)
    value = fact.statement.args[1]
    return reworded(ctx, fact, lambda x: Term("eq", Term("E", x), value), Term("exp", u), moment.inside, effort)


def _of_chi_squared(ctx: Context, moment: Moment, effort: int) -> Fact:
    for law in (fact for fact in ctx.known if fact.op == "chi2"):
        q, degrees = law.args
        for j in range(1, len(moment.factors) + 1):
            if next(ctx.nf(moment.mean(moment.inside)).atoms()) in ctx.nf(Term("E", Term("pow", q, number(j)))).atoms():
                k = degrees + number(1)
                fact = reworded(ctx, ctx.known[law], partial(Term, "chi2", q), degrees, k - number(1))
                return cite(ctx, "chi_squared_moments", fact, q=q, k=k, j=number(j))
    raise Unproved("this is no moment of a chi-squared value")


def _by_tower(ctx: Context, moment: Moment, finer: Term, effort: int) -> None:
    """Condition on more first. Where that is what a factor did already, undo it."""
    coarser = moment.given or number(0)
    if moment.given and ctx.nf(finer) == ctx.nf(coarser):
        return
    less = function_of(ctx, coarser, finer)
    insides = [moment.inside]
    if is_known(ctx, moment.inside, finer):
        means = [i for i, x in enumerate(moment.factors) if x.op == "E_given" and ctx.nf(x.args[1]) == ctx.nf(finer)]
        insides = [multiplied([x.args[0] if i == at else x for i, x in enumerate(moment.factors)]) for at in means]
    for inside in insides:
        inner = Term("E_given", inside, finer)
        learn_moments(ctx, ctx.nf(inner), effort)
        value = denominators.at_hand(ctx, Term("eq", inner, simplified(ctx, inner))) or first()
        fact, right = cite(ctx, "tower", less, X=inside, Y=finer, Z=coarser), Term("E_given", inside, coarser)
        learn_equation(ctx, replaced(fact, partial(_given_equals, coarser, right), value), effort)


def _given_equals(given: Term, value: Term, x: Term) -> Term:
    return Term("surely", Term("eq", Term("E_given", x, given), value))


_PLAIN = (
    _by_definitions,
    _as_first_member,
    _of_chi_squared,
    _factorised,
    _by_stein,
    _of_exponential,
    _by_cases_of_members,
)
_CONDITIONAL = (_by_definitions, _taking_out, _unaffected, _as_first_member, _with_less_given, _by_residual)
