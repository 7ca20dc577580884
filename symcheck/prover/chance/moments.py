"""Working out the expectations in a goal, one moment at a time, from independence, conditioning and laws."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from symcheck.kernel.derivatives import derivative
from symcheck.kernel.polynomials import Poly, Unsupported, nested
from symcheck.prover.chance import independence, normals, products
from symcheck.prover.chance.dependence import (
    formula_in,
    function_of,
    is_known,
    is_sample,
    leaves,
)
from symcheck.prover.chance.products import Moment
from symcheck.prover.chance.steps import (
    Formula,
    Unproved,
    cite,
    formula_of,
    give_up,
    here,
    inside_sums,
    parameter,
    replaced,
    shown,
    simplified,
    stacked,
)
from symcheck.prover.core import denominators
from symcheck.prover.core.as_terms import term_of
from symcheck.prover.core.context import Context
from symcheck.prover.core.facts import Fact, discharged, generalised, logic, surely, unfolded
from symcheck.prover.core.nearby import is_closed
from symcheck.prover.core.quantifiers import specialised
from symcheck.terms.arithmetic import multiplied
from symcheck.terms.chance import pair
from symcheck.terms.shapes import CONDITIONALS, LAWS, ShapeError
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, number, var, zeros

MOMENTS = ("E", "E_given")
MOST_NESTED = 12
MOST_FACTORS = 8


def learn_moments(ctx: Context, poly: Poly, effort: int) -> None:
    """Learn the value of each moment in the polynomial, and of those that these values bring in."""

    def of_term(child: Context, body: Poly) -> None:
        learn_laws_of_members(child, term_of(body))
        learn_moments(child, body, effort)

    if ctx.depth["moments"] > MOST_NESTED:
        return
    with ctx.using("moments"):
        for form in dict.fromkeys((poly, ctx.rewriter.normal(poly))):
            for atom in (x for x in nested(form.atoms()) if x.op in MOMENTS and is_closed(x)):
                if (key := ("moment", atom, effort)) not in ctx.done and atom in ctx.rewriter.normal(
                    Poly.of(atom)
                ).atoms():
                    ctx.done.add(key)
                    with suppress(Unsupported, ShapeError):
                        _work_out(ctx, Moment.of(atom), effort)
            inside_sums(ctx, form, MOMENTS, of_term)


def worked_out(ctx: Context, term: Term, effort: int) -> Term:
    learn_moments(ctx, ctx.nf(term), effort)
    return simplified(ctx, term)


def learn_equation(ctx: Context, fact: Fact, effort: int) -> None:
    equation = here(fact)
    learn_moments(ctx, ctx.nf(equation.statement.args[0] - equation.statement.args[1]), effort)
    ctx.learn(equation)


def _laws_over_ranges(ctx: Context) -> list[Term]:
    return [fact for fact in ctx.subjects if fact.op == "forall" and not fact.ops.isdisjoint(LAWS)]


def learn_laws_of_members(ctx: Context, term: Term) -> None:
    """A law that is assumed for each index is learnt for those in the term; of a sample, for the first."""
    indices = list(dict.fromkeys(x.args[0] for x in term.walk() if x.op == "member" and x.free <= term.free))

    def learn(fact: Fact) -> None:
        law = fact.statement
        if law.op == "forall":
            is_iid = all(symbol.kind == "iid" for symbol in law.free if symbol.is_family)
            for index in [law.args[1]] if is_iid else indices:
                learn(specialised(unfolded(fact), [index]))
        elif law.op != "implies":
            ctx.learn(fact)
        elif premise := ctx.prove(law.args[0], 0):
            learn(logic(law.args[1], fact, premise))

    for law in _laws_over_ranges(ctx):
        learn(ctx.known[law])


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
    for finer in conditions(ctx) if not ctx.depth["residual"] else ():
        with suppress(Unproved):
            _by_tower(ctx, moment, finer, effort)


def _unknown_part(ctx: Context, moment: Moment) -> Term:
    names = leaves(moment.inside)
    if not all(name.shape[1] is ONE and name.op != "sum" for name in names) or "E_given" in moment.inside.ops:
        raise Unproved("the names do not make a column")
    assert moment.given
    return stacked([name for name in names if not is_known(ctx, name, moment.given)] or give_up())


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
    m, apart = next(_residuals(ctx, w, y, effort), None) or give_up()
    # Under names of their own, the normal form keeps the two parts whole.
    rest, given = (var(Symbol(name, x.shape, "random")) for name, x in (("_rest", w), ("_given", y)))
    whole = Term("E_given", formula_in(ctx, moment.inside, pair(w, y))(pair(rest + m(given), given)), given)
    child = ctx.assuming(assumption := Term("independent", rest, given))
    with child.using("residual"):
        value = denominators.at_hand(child, Term("eq", whole, worked_out(child, whole, effort))) or give_up()
    one = specialised(generalised((rest.symbol, given.symbol), discharged(assumption, surely(value))), [w - m(y), y])
    return logic(one.statement.args[1], one, apart)


def _by_inner_means(ctx: Context, moment: Moment, effort: int) -> Fact:
    if "E_given" not in moment.inside.ops:
        raise Unproved("no factor is a conditional mean")
    return products.with_inside(ctx, moment, worked_out(ctx, moment.inside, effort))


def _by_cases_of_members(ctx: Context, moment: Moment, effort: int) -> Fact:
    """Two members of a family are the same or, in a sample or by a hypothesis, independent."""
    are_apart = any("independent" in law.ops for law in _laws_over_ranges(ctx))
    names = leaves(pair(moment.inside, moment.given or number(0)))
    members = [x for x in names if x.op == "member" and (are_apart or is_sample(x.symbol))]
    tests = (Term("eq", a.args[0], b.args[0]) for a, b in combinations(members, 2) if a.symbol is b.symbol)
    test = next((test for test in tests if ctx.nf(Term("indicator", test)).constant is None), None) or give_up()
    whole, children = moment.mean(moment.inside), {x: ctx.assuming(x) for x in (test, Term("ne", *test.args))}
    for child in children.values():
        learn_laws_of_members(child, whole)
        learn_moments(child, child.nf(whole), effort)
    same, other = (simplified(child, whole) for child in children.values())
    equation = Term("eq", whole, other + Term("indicator", test) * (same - other))
    return logic(equation, *(discharged(case, shown(child, equation, 0)) for case, child in children.items()))


def _by_tower(ctx: Context, moment: Moment, finer: Term, effort: int) -> None:
    """Condition on more first. Where that is what a factor did already, undo it."""
    coarser = moment.given or number(0)
    if ctx.nf(finer) == ctx.nf(coarser) or not all(
        is_known(ctx, x, finer) for x in moment.factors if "E_given" in x.ops
    ):
        return
    less = function_of(ctx, coarser, finer)
    insides = [moment.inside]
    if is_known(ctx, moment.inside, finer):
        means = [i for i, x in enumerate(moment.factors) if x.op == "E_given" and ctx.nf(x.args[1]) == ctx.nf(finer)]
        insides = [multiplied([x.args[0] if i == at else x for i, x in enumerate(moment.factors)]) for at in means]
    for inside in insides:
        inner = Term("E_given", inside, finer)
        learn_moments(ctx, ctx.nf(inner), effort)
        value = denominators.at_hand(ctx, Term("eq", inner, simplified(ctx, inner))) or give_up()
        fact, right = cite(ctx, "tower", less, X=inside, Y=finer, Z=coarser), Term("E_given", inside, coarser)
        learn_equation(ctx, replaced(fact, partial(_given_equals, coarser, right), value), effort)


def _given_equals(given: Term, value: Term, x: Term) -> Term:
    return Term("surely", Term("eq", Term("E_given", x, given), value))


_PLAIN = (
    _by_inner_means,
    products.of_logarithm,
    products.by_definitions,
    products.as_first_member,
    products.of_chi_squared,
    products.by_stein,
    _by_cases_of_members,
    products.factorised,
    products.of_exponential,
    products.with_exponential_split,
    products.by_sure_equations,  # last, as it may undo a definition
)
_CONDITIONAL = (
    _by_inner_means,
    products.by_definitions,
    products.taking_out,
    products.unaffected,
    products.as_first_member,
    _by_cases_of_members,
    products.with_less_given,
    _by_residual,
)
