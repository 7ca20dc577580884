"""Bounds that the book has for a term. They give the argument that a lecturer would, whatever way the prover took."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import NamedTuple

from symcheck.explain.chains import chains_of, with_theorems
from symcheck.explain.laws import ROOTS
from symcheck.explain.lemmas import bounds_for, citation
from symcheck.explain.lines import Line, displayed
from symcheck.explain.products import Product, joined, product_of, shown, summands, total, unbracketed
from symcheck.explain.proofs import Cite, Proof
from symcheck.explain.retelling import telling
from symcheck.explain.setting import Setting
from symcheck.explain.theorems import has_theorems
from symcheck.explain.wording import opening
from symcheck.terms.shapes import EIGEN
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number

MOST_FORMS = 4  # of one side
_ORDERED = ("eigval", "singval", "norm2")
_SIZES = ("norm", "norm1", "norm2", "norm_inf", "abs")


class Bounded(NamedTuple):
    """An objective in which one term varies, and that term with its bound."""

    lines: list[Line]
    term: Term
    bound: Term


def _with_one_varying(form: Term, rivals: Collection[Symbol]) -> Iterator[tuple[list[Product], Product, Term]]:
    """The constant terms, and the factor and the rest of the one that varies."""
    varying = [part for part in summands(form) if not part.term.free.isdisjoint(rivals)]
    for scalar in varying[0].scalars if len(varying) == 1 else ():
        factor = varying[0]._replace(scalars=tuple(other for other in varying[0].scalars if other is not scalar))
        if factor.term.free.isdisjoint(rivals) and varying[0].scalars.count(scalar) == 1:
            yield [part for part in summands(form) if part != varying[0]], factor, scalar


def _is_of_another_matrix(setting: Setting, bound: Term) -> bool:
    """The bound is to be in the eigenvalues that the claim speaks of."""

    def matrices(term: Term) -> set[object]:
        return {setting.value(x.args[0]) for x in term.walk() if x.op in EIGEN}

    claimed = matrices(setting.page.claim.statement)
    return bool(claimed) and not matrices(bound) <= claimed


def bounded(setting: Setting, objective: Term, rivals: Collection[Symbol], is_above: bool) -> Bounded | None:
    """A chain from the objective to a bound that does not vary. None if a lemma bounds it as it stands."""
    chains, scope = chains_of(setting.about(Term("eq", objective, objective))), setting.scope
    for route in chains.routes(objective):
        for constant, factor, term in _with_one_varying(form := unbracketed(route.end), rivals):
            size = factor.scaled(1 if factor.coefficient > 0 else -1).term
            for bound, reason in bounds_for(setting, term, is_above == (factor.coefficient > 0)):
                if (
                    not bound.free.isdisjoint(rivals)
                    or _is_of_another_matrix(setting, bound)
                    or not scope.check(Term("ge", size, number(0)))
                ):
                    continue
                if not route.edges or (lines := chains.full(objective, form)) is None:
                    return None
                scope.learn(Term("le" if is_above == (factor.coefficient > 0) else "ge", term, bound))
                end = total([*constant, factor.times(product_of(bound))], SCALAR)
                if scope.is_true(step := Term("le" if is_above else "ge", form, end)):
                    return Bounded([*lines, Line(step, (reason,))], term, bound)
    return None


def by_a_bound(setting: Setting) -> Proof | None:
    """A norm or a quadratic form is bounded by a lemma, and that bound by the hypotheses."""
    goal = setting.goal
    term, end = goal.args
    is_worth_trying = term.op in _SIZES or "pair_eigval" in goal.ops
    for bound, reason in (
        bounds_for(setting, term, goal.op == "le") if is_worth_trying and goal.op in ("le", "ge") else ()
    ):
        relation = "eq" if setting.scope.check(Term("eq", bound, end)) else goal.op
        evidence = setting.scope.check(rest := Term(relation, bound, end))
        grounds = setting.scope.grounds(evidence) if evidence else []
        given = [one for one in grounds if one.kind == "given" and one.statement.op != "is"]
        if given:
            why = tuple(map(setting.reason, given))
            return displayed(setting, [Line(goal.with_args((term, bound)), (reason,)), Line(rest, why)])
    return None


def by_simplifying(setting: Setting) -> Proof | None:
    """Theorems bring the sides to forms that a lemma compares, or that are plainly in order."""
    goal, scope = setting.goal, setting.scope
    if not has_theorems(setting) or goal.args[0].shape != SCALAR:
        return None
    chains = with_theorems(setting)
    sides = (
        [x for x in chains.routes(side) if not x.edges or isinstance(x.edges[-1].reasons[-1][-1], Cite)][:MOST_FORMS]
        for side in goal.args
    )
    for down, up in sorted(product(*sides), key=lambda pair: pair[0].cost + pair[1].cost)[1:]:
        middle = goal.with_args((unbracketed(down.end), unbracketed(up.end)))
        if reason := citation(setting.about(middle)):
            reasons = [reason]
        elif evidence := scope.check(middle) or scope.check(_cleared(middle), effort=2):
            reasons = list(filter(None, map(setting.reason, telling(scope.grounds(evidence)))))
            is_in_order = len({(x.op == "eigval", x.args[0]) for x in shown(middle) if x.op in _ORDERED}) == 1
            orders = (one for one in map(setting.reason, scope.grounds(evidence)) if one and "decreas" in opening(one))
            reasons = list(orders)[:1] if is_in_order else reasons
        else:
            continue
        after = [line.turned for line in reversed(up.lines)]
        if len(reasons) == 1 and chains.are_sound([*down.lines, *after]):
            return displayed(setting, [*down.lines, Line(middle, tuple(reasons)), *after])
    return None


def _cleared(relation: Term) -> Term:
    """Multiplied by the norms and singular values that divide its sides. They are positive where it is defined."""
    sides = list(map(product_of, relation.args))
    factor = joined(divisor for side in sides for divisor in side.divisors if divisor.op in ROOTS)
    return relation.with_args(side.times(factor).term for side in sides)
