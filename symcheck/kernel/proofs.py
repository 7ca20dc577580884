"""The rules of proof. Each step states its conclusion, and the rule that it names checks it.

A step yields a sequent: hypotheses and a conclusion, true for all values of its symbols, outcome by outcome.
It may fail on a set of outcomes of chance zero, and that set may depend on the values of the constants.
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from symcheck.kernel.definitions import integer_gap, meaning
from symcheck.kernel.integers import is_dummy
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Poly
from symcheck.kernel.unknowns import differentiated, with_formula
from symcheck.terms.logic import FALSE, ascending_sides
from symcheck.terms.shapes import ORDERS, OVER_OUTCOMES
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, number, substitute, var, zeros

ZERO, NONNEGATIVE, POSITIVE = 0, 1, 2
_NULL_SETS = "what is almost sure for each value need not be so for all values at once"


class Rejected(Exception):
    """The certificate does not prove the statement."""


class Sequent(NamedTuple):
    hypotheses: frozenset[Term]
    conclusion: Term


def _need(condition: object, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


def instantiate(term: Term, values: Mapping[Symbol, Term]) -> Term:
    """Substitution, where no constant turns random under an expectation and a family keeps its kind."""
    for symbol, value in values.items():
        if symbol.is_family:
            _need(symbol.kind == "iid" and value.op == "member" and value.symbol.kind == "iid", "this is no sample")
        if value.is_random and not symbol.is_random:
            under = any(node.op in OVER_OUTCOMES and symbol in node.free for node in term.walk())
            _need(not under, "a random value cannot stand for a constant")
    return substitute(term, values)


def gap(statement: Term) -> tuple[int, Term] | None:
    """A basic relation as the sign of one term. NONNEGATIVE means positive semidefinite for a matrix."""
    if statement is FALSE:
        return POSITIVE, number(0)
    if statement.op == "eq":
        return ZERO, statement.args[0] - statement.args[1]
    if statement.op in ORDERS:
        low, high = ascending_sides(statement)
        return POSITIVE if statement.op in ("lt", "gt") else NONNEGATIVE, high - low
    return (NONNEGATIVE, statement.args[0]) if statement.op == "is" and statement.property_name == "psd" else None


def hole(like: Term) -> Symbol:
    """What stands for either side of an equation in a context."""
    return Symbol("_", like.shape)


def plain_sign(term: Term, known: Mapping[Term, int]) -> int:
    """POSITIVE or NONNEGATIVE if the term is so by its form, given the known signs; else ZERO for "not shown"."""
    if term in known:
        return known[term]
    a, b = (*term.args, term, term)[:2]
    most = POSITIVE if term.shape == SCALAR else NONNEGATIVE
    match term.op:
        case "num":
            return POSITIVE if term.digits.isdigit() and int(term.digits) else NONNEGATIVE
        case "identity" | "zeros" | "norm" | "abs" | "indicator":
            return NONNEGATIVE
        case "add":
            signs = plain_sign(a, known), plain_sign(b, known)
            return min(signs) and max(signs)
        case "mul" if a is b.T:
            return NONNEGATIVE
        case "mul" if a.op == "mul" and a.args[0] is b.T and plain_sign(a.args[1], known):
            return NONNEGATIVE
        case "mul" | "div" if SCALAR in (a.shape, b.shape):
            return min(plain_sign(a, known), plain_sign(b, known), most)
        case "tr":
            return min(plain_sign(a, known), NONNEGATIVE)
    return ZERO


@lru_cache(maxsize=64)
def normal_form(background: Term, entrywise: bool) -> NormalForm:
    return NormalForm(background, entrywise)


def _algebra(conclusion: Term, premises: list[Term], data: tuple[bool, tuple[Term, ...], Term]) -> None:
    """goal = (equations, each placed in a context) + (a rest that is plainly nonnegative).

    The premises are the background, an equation for each context, and the inequalities that the rest uses.
    """
    entrywise, contexts, rest = data
    nf, wanted = normal_form(premises[0], entrywise), gap(conclusion)
    _need(wanted and len(premises) > len(contexts), "this is no step of algebra")
    assert wanted
    parts = [nf(rest), nf(wanted[1]).times(-1)]
    for equation, context in zip(premises[1:], contexts, strict=False):
        _need(equation.op == "eq", "only an equation can be placed in a context")
        left, right = (nf(instantiate(context, {hole(side): side})) for side in equation.args)
        parts += [left, right.times(-1)]
    _need(not Poly.sum(parts[0].shape, parts).terms, "the two sides differ")
    known = {found[1]: max(found[0], NONNEGATIVE) for fact in premises[1 + len(contexts) :] if (found := gap(fact))}
    _need(
        plain_sign(rest, known) >= wanted[0] if wanted[0] else rest is zeros(rest.shape), "the rest has no plain sign"
    )


def _integers(conclusion: Term, premises: list[Term], data: None) -> None:
    integers, found = normal_form(premises[0], False).integers, integer_gap(conclusion)
    _need(found, "this compares no integers")
    assert found
    kind, size = found
    sides = [size, -size] if kind == "eq" else [size]
    holds = integers.nonzero(size) if kind == "ne" else all(map(integers.nonnegative, sides))
    _need(holds, "the integer facts do not imply this")


def _logic(conclusion: Term, premises: list[Term], data: None) -> None:
    """The conclusion follows by the meaning of the statements and propositional logic."""
    _need(_closes([(False, conclusion), *((True, premise) for premise in premises)], [], {}), "this does not follow")


def _closes(new: list[tuple[bool, Term]], forks: list[list[tuple[bool, Term]]], seen: dict[Term, bool]) -> bool:
    """Whether the statements cannot all have the given truth values: the method of tableaux."""
    while new:
        truth, statement = new.pop()
        if statement in seen:
            if seen[statement] != truth:
                return True
            continue
        seen[statement] = truth
        if statement.op == "eq" and statement.args[0].shape == SCALAR:
            statement = Term("and", Term("le", *statement.args), Term("le", *statement.args[::-1]))
        if statement.op == "not":
            new.append((not truth, statement.args[0]))
        elif statement.op in ("and", "or"):
            parts = [(truth, part) for part in statement.args]
            if truth == (statement.op == "and"):
                new += parts
            else:
                forks = [*forks, parts]
        elif (inner := meaning(statement)) is not None:
            new.append((truth, inner))
    live = [
        [(t, s) for t, s in fork if seen.get(s, t) == t] for fork in forks if not any(seen.get(s) == t for t, s in fork)
    ]
    if not live:
        return False
    live.sort(key=len)
    return all(_closes([choice], live[1:], dict(seen)) for choice in live[0])


def _specialise(conclusion: Term, premises: list[Term], data: tuple[Term, ...]) -> None:
    (general,) = premises
    _need(general.op == "every", "this is not a general statement")
    _need(conclusion is instantiate(general.args[0], dict(zip(general.bound, data, strict=True))), "not an instance")


def _replace(conclusion: Term, premises: list[Term], data: tuple[Symbol, Term]) -> None:
    """Equals may change places in a statement; under an expectation or in a law, if they are equal surely."""
    (symbol, context), (equation, statement) = data, premises
    if symbol.is_random:
        _need(equation.op == "surely", "the equation is not sure")
        equation = equation.args[0]
    _need(equation.op == "eq" and symbol.is_single, "these are not equals")
    before, after = (instantiate(context, {symbol: side}) for side in equation.args)
    _need(statement is before and conclusion is after, "this is no replacement")


def _induction(conclusion: Term, premises: list[Term], data: None) -> None:
    """From P(first), and P(k + 1) wherever first <= k and P(k), conclude P(k) for every k >= first."""
    (k,), (bound, statement) = conclusion.bound, conclusion.args[0].args
    shaped = conclusion.op == "every" and conclusion.args[0].op == "implies" and bound.op == "le"
    _need(shaped and k.is_integer and bound.args[1] is var(k) and k not in bound.args[0].free, "this is no induction")
    step = Term("implies", Term("and", bound, statement), substitute(statement, {k: var(k) + number(1)}))
    _need(bound.args[0].size, "the start is no integer")
    _need(premises == [substitute(statement, {k: bound.args[0]}), Term("every", step, data=(k,))], "a case is missing")


def accumulated(general: Term) -> Term:
    """What a relation for each index says of the sum, or one for each outcome of the expectation."""
    found = gap(general.args[0]) if general.op in ("forall", "surely") else None
    _need(found, "this relation cannot be summed")
    assert found
    total = (
        Term("E", found[1]) if general.op == "surely" else Term("sum", found[1], *general.args[1:], data=general.bound)
    )
    return Term("is", total, data="psd") if found[0] else Term("eq", total, zeros(total.shape))


def optimum_value(best: Term) -> Term:
    """What an optimal point says of the optimum."""
    _need(best.op == "in", "this is no optimal point")
    where, *points = best.args
    value = Term(where.op.removeprefix("arg"), *where.args, data=where.bound)
    at_points = instantiate(where.args[0], dict(zip(where.bound, points, strict=True)))
    return Term("and", Term("eq", value, at_points), Term("attained", value))


def _definition(conclusion: Term, premises: list[Term], data: None) -> None:
    _need(conclusion.op == "eq", "a definition is an equation")
    name, value = conclusion.args
    _need(value is name.operator.definition(name), "this is not the definition")


def _derives(conclude: Callable[[Term], Term]) -> Callable[[Term, list[Term], None], None]:
    return lambda conclusion, premises, _: _need(conclusion is conclude(*premises), "this is not the rule's conclusion")


# These keep the hypotheses of their premises.
RULES: dict[str, Callable[[Term, list[Term], Any], None]] = {
    "algebra": _algebra,
    "integers": _integers,
    "logic": _logic,
    "definition": _definition,
    "specialise": _specialise,
    "replace": _replace,
    "differentiate": lambda conclusion, premises, direction: _need(
        conclusion is differentiated(premises[0], direction), "this is not the derivative"
    ),
    "induction": _induction,
    "accumulate": _derives(accumulated),
    "optimum": _derives(optimum_value),
    "outcome": lambda conclusion, premises, _: _need(premises == [Term("surely", conclusion)], "this is not sure"),
}


def check_step(rule: str, conclusion: Term, premises: list[Sequent], data: Any) -> Sequent:
    hypotheses = frozenset[Term]().union(*(premise.hypotheses for premise in premises))
    shown = [premise.conclusion for premise in premises]
    _need(conclusion.is_statement, "a step must conclude a statement")
    _need(not any(map(is_dummy, conclusion.free)), "a name is reserved")
    if rule == "assume":
        return Sequent(frozenset((conclusion,)), conclusion)
    if rule == "discharge":
        _need(conclusion.op == "implies" and shown == [conclusion.args[1]], "this is not what was shown")
        return Sequent(hypotheses - {conclusion.args[0]}, conclusion)
    if rule == "generalise":
        _need(conclusion.op in ("every", "surely") and shown == [conclusion.args[0]], "this is not what was shown")
        fixed = (
            fact.is_random if conclusion.op == "surely" else not fact.free.isdisjoint(conclusion.bound)
            for fact in hypotheses
        )
        _need(not any(fixed), "a hypothesis fixes what is to vary")
        _need(not conclusion.is_random or all(x.is_integer for x in conclusion.bound), _NULL_SETS)
    elif rule == "instance":
        (theorem,) = shown
        _need(not hypotheses and conclusion is instantiate(theorem, dict(data)), "not an instance of a theorem")
        _need(not theorem.is_random or all(symbol.is_random or not x.is_random for symbol, x in data), _NULL_SETS)
    elif rule == "formula":
        (theorem,) = shown
        _need(not hypotheses and conclusion is with_formula(theorem, *data), "not an instance of a theorem")
    else:
        _need(rule in RULES, f"there is no rule {rule}")
        RULES[rule](conclusion, shown, data)
    return Sequent(hypotheses, conclusion)
