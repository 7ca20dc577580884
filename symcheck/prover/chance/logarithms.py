"""Densities and their like are products of positive factors. In logarithms, those become sums."""

from __future__ import annotations

from contextlib import suppress
from itertools import permutations
from operator import methodcaller

from symcheck.kernel import products
from symcheck.kernel.definitions import definition
from symcheck.kernel.polynomials import Poly, nested
from symcheck.prover.chance.steps import Unproved, chained, cite, first, give_up, inside_sums, remembered, shown
from symcheck.prover.core import denominators, inequalities, pieces
from symcheck.prover.core.as_terms import atom_term, term_of
from symcheck.prover.core.context import Context, for_each
from symcheck.prover.core.equations import Placed
from symcheck.prover.core.factoring import factorised
from symcheck.prover.core.facts import Fact
from symcheck.prover.core.matching import factors, view
from symcheck.prover.core.nearby import is_closed
from symcheck.terms.arithmetic import multiplied, unless_one
from symcheck.terms.entries import unit
from symcheck.terms.logic import ascending_sides
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term, integer, number, substitute, var

_COMPARISONS = {"eq": "equal_exponents", "le": "weak_exponents", "lt": "strict_exponents"}


def has_density(term: Term) -> bool:
    """Or what is written like one, with a root and a power of any size."""
    is_open = (node.op == "pow" and node.shape == SCALAR and bool(node.args[1].free) for node in term.walk())
    return "normal_pdf" in term.ops or (not term.ops.isdisjoint(("sqrt", "log")) and any(is_open))


def _exponent(fact: Fact) -> Term:
    return fact.statement.args[1].args[0]


def _of_exponential(ctx: Context, lemma: str, equation: Fact, *premises: Fact) -> Fact:
    return cite(ctx, lemma, equation, *premises, a=equation.statement.args[0], u=_exponent(equation))


def as_exponential(ctx: Context, term: Term, effort: int) -> Fact:
    """`term = exp(u)`, where u is a sum of multiples of logarithms that do not come apart."""

    def prove() -> Fact:
        return first(lambda: _by_its_form(ctx, term, effort), lambda: _whole(ctx, term, effort))

    return remembered(ctx, Term("log", term), effort, prove)


def _whole(ctx: Context, term: Term, effort: int) -> Fact:
    positive = ctx.use("det_pd", effort, S=term.args[0]) if term.op == "det" else None
    return cite(ctx, "exponential_of_log", *filter(None, [positive]), effort=effort, a=term)


def _by_its_form(ctx: Context, term: Term, effort: int) -> Fact:
    def of(part: Term) -> Fact:
        return as_exponential(ctx, part, effort)

    def through(other: Term, least: int = 0) -> Fact:
        fact = of(other)
        return chained(shown(ctx, Term("eq", term, other), least), fact)

    a, b = (*term.args, term, term)[:2]
    if term.op == "exp":
        return ctx.algebra.step(Term("eq", term, term))
    if term.op == "mul" and a.shape == SCALAR:
        return cite(ctx, "exponential_product", of(a), of(b), a=a, b=b, u=_exponent(of(a)), v=_exponent(of(b)))
    if term.op == "pinv":
        return _of_exponential(ctx, "exponential_pinv", of(a))
    if term.op == "sqrt":
        return _of_exponential(ctx, "exponential_sqrt", of(a), _of_exponential(ctx, "nonnegative_exponential", of(a)))
    if term.op == "pow" and b.size and ctx.nf.integers.nonnegative(-b.size - 1):
        return through(Term("pow", Term("pinv", a), integer(-b.size)))
    if term.op == "pow" and b.size:
        fact = cite(ctx, "exponential_power", of(a), a=a, u=_exponent(of(a)), k=b + number(1))
        return chained(shown(ctx, Term("eq", term, fact.statement.args[0]), 0), fact)
    if term.op == "prod":
        return _of_each_factor(ctx, term, effort)
    if term.op == "det":
        return through(_determinant(view(a)), 1)
    if term.op in ("def", "div", "inv", "normal_pdf"):
        return through(definition(term) or term)
    return through(_factorised(ctx, term))


def _determinant(a: Term) -> Term:
    """As a product."""
    if a.shape == SCALAR:
        return a
    if a.op == "identity":
        return number(1)
    if a.op in ("pinv", "transpose"):
        return Term(a.op, Term("det", a.args[0])) if a.op == "pinv" else Term("det", a.args[0])
    if a.op == "block" and a.row_lengths == (2, 2) and "zeros" in (a.args[1].op, a.args[2].op):
        return Term("det", a.args[0]) * Term("det", a.args[3])
    value, scalars, chain = factors(a)
    if a.op != "mul" or any(factor.shape != a.shape for factor in chain):
        raise Unproved("this determinant does not come apart")
    scale = [Term("pow", multiplied([number(value), *scalars]), integer(a.shape[0]))] if scalars or value != 1 else []
    if len(chain) == 3 and chain[0].T is chain[2]:
        return multiplied([*scale, Term("pow", Term("abs", Term("det", chain[0])), number(2)), Term("det", chain[1])])
    return multiplied([*scale, *(Term("det", factor) for factor in chain)])


def _factorised(ctx: Context, term: Term) -> Term:
    """The normal form as a product of its plainly positive factors and one rest."""
    content, parts = factorised(ctx.nf(term))
    positive = unless_one(max(content, -content))
    rest = Poly.number(1 if content > 0 else -1)
    for part, count in parts:
        if ctx.prove(Term("gt", term_of(part), number(0)), 0):
            positive += [term_of(part)] * count
        else:
            rest = products.product(ctx.nf, rest, *[part] * count)
    found = positive if rest.constant == 1 else [*positive, term_of(rest)]
    if len(found) < 2:
        raise Unproved("this has no factors")
    return multiplied(found)


def _of_each_factor(ctx: Context, product: Term, effort: int) -> Fact:
    (body, low, high), index = product.args, ctx.search.index()
    if low is not number(1) or high.size is None:
        raise Unproved("this product does not start at 1")
    child, factor = ctx.within(index, low, high), substitute(body, {product.bound[0]: var(index)})
    child.depth.update(ctx.depth)
    each = as_exponential(child, factor, effort)
    e = unit(high.size, var(index))
    x, u = (Term("sum", entry * e, low, high, data=(index,)) for entry in (factor, _exponent(each)))
    child.learn(each)
    entries = Term("eq", Term("part", x, var(index)), Term("exp", Term("part", u, var(index))))
    ctx.learn(for_each(index, low, high, shown(child, entries, 0)))
    fact = cite(ctx, "exponential_total", effort=1, x=x, u=u)
    return chained(shown(ctx, Term("eq", product, fact.statement.args[0]), 0), fact)


def split(ctx: Context, logarithm: Term, effort: int) -> Fact:
    (a,) = logarithm.args
    fact = as_exponential(ctx, a, effort)
    return _of_exponential(ctx, "log_of_exponential", fact, _of_exponential(ctx, "positive_exponential", fact))


def learn_splits(ctx: Context, term: Term, effort: int) -> None:
    """Of each logarithm in the term, as it is written if that can be had."""
    written = [node for node in term.walk() if node.op == "log" and node.free <= term.free]
    atoms = [atom for atom in nested(ctx.nf(term).atoms()) if atom.op == "log" and is_closed(atom)]
    for logarithm in [*written, *map(atom_term, atoms)]:
        if (key := ("split", ctx.nf(logarithm), effort)) not in ctx.done:
            ctx.done.add(key)
            with suppress(Unproved):
                fact = split(ctx, logarithm, effort)
                learn_splits(ctx, fact.statement.args[1], effort)
                ctx.learn(fact)
    inside_sums(ctx, ctx.nf(term), ("log",), lambda child, body: learn_splits(child, term_of(body), effort))


def _is_exponential(term: Term) -> bool:
    """Whether it is a product, with a factor that is simpler in logarithms."""
    kinds = {view(factor).op for factor in factors(term).scalars}
    return not kinds.isdisjoint(("exp", "normal_pdf", "prod", "pow", "sqrtm", "pinv")) and view(term).op != "add"


def compared(ctx: Context, statement: Term, effort: int) -> Fact:
    """Two positive products compare as their logarithms do."""
    op = {"ge": "le", "gt": "lt"}.get(statement.op, statement.op)
    a, b = statement.args if op == "eq" else ascending_sides(statement)
    if op != "eq" and a is number(0) and _is_exponential(b):
        return _of_exponential(ctx, "positive_exponential", as_exponential(ctx, b, effort))
    if not all(view(side).op not in ("add", "sub") for side in (a, b)) or not any(map(_is_exponential, (a, b))):
        raise Unproved("these are no products")
    left, right = (as_exponential(ctx, side, effort) for side in (a, b))
    u, v = _exponent(left), _exponent(right)
    learn_splits(ctx, u - v, effort)
    poly = ctx.rewriter.normal(ctx.nf(u - v))
    volumes = Poly(SCALAR, {m: c for m, c in poly.terms.items() if any(atom.op == "log" for atom, _ in m[0])})
    if op == "eq" and volumes.terms and (fact := ctx.prove_zero(term_of(volumes), effort)):
        ctx.learn(fact)  # the determinants and the quadratic forms balance apart
    return cite(ctx, _COMPARISONS[op], left, right, effort=effort, a=a, b=b, u=u, v=v)


def by_tangent(ctx: Context, inequality: Term, effort: int) -> Fact:
    """Bound a difference of two logarithms by a tangent. That is exact where a variance maximises a likelihood."""
    low, high = ascending_sides(inequality)
    poly = ctx.rewriter.normal(ctx.nf(high - low))
    logs = [atom for atom in dict.fromkeys(poly.atoms()) if atom.op == "log"]
    for pair in permutations(logs) if len(logs) == 2 else ():
        holding = Poly(SCALAR, {m: c for m, c in poly.terms.items() if pair[0] in dict(m[0])})
        weight = term_of(holding.map(methodcaller("without", pair[0])))
        if positive := ctx.prove(Term("ge", weight, number(0)), 0):
            b, a = (x.args[0] if x.op == "det" else x for x in (term_of(atom.args[0]) for atom in pair))
            tangent = ctx.piece(cite(ctx, "log_det_gap", effort=effort, A=a, B=b))
            used = pieces.times(ctx, ctx.piece(positive), tangent)
            rest = shown(ctx, Term("ge", term_of(ctx.rewriter.normal(poly - used.poly)), number(0)), effort)
            return inequalities.conclude(ctx, inequality, pieces.plus([used, ctx.piece(rest)])) or give_up()
    raise Unproved("this is no difference of two logarithms")


def merged(ctx: Context, equation: Term) -> Fact | None:
    """An equation between sums, with the exponentials of each term made into one."""
    placed = []
    for (scalars, _), c in ctx.rewriter.normal(ctx.nf(equation.args[0] - equation.args[1])).terms.items():
        own = tuple(pair for pair in scalars if pair[0].op == "exp")
        if sum(exponent for _, exponent in own) > 1:
            others = products.scalar(tuple(pair for pair in scalars if pair not in own), c)
            placed.append(Placed(ctx.algebra.of_fact(as_exponential(ctx, term_of(products.scalar(own)), 0)), others))
    return denominators.at_hand(ctx, equation, *placed) if placed else None
