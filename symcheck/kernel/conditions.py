"""From a claim to what must be proved: its side conditions become hypotheses, and its obligations conclusions."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from symcheck.kernel.definitions import definition, for_some, integer_gap, real_power
from symcheck.kernel.derivatives import along, as_polynomial, derivative, has_rule, is_even_power_of_norm, kinks
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.claims import guard_of, links
from symcheck.terms.entries import new_index, ordered
from symcheck.terms.logic import conjuncts
from symcheck.terms.numbers import constant, is_plain, is_whole, whole_value
from symcheck.terms.shapes import CONDITIONALS, DERIVATIVES, OPTIMA, OVER_OUTCOMES, QUANTIFIERS, RANGES
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, conjunction, integer, mention, number, substitute, var


def type_facts(symbol: Symbol) -> list[Term]:
    if symbol.is_integer:
        first, last = symbol.bounds or (ONE, Size.of(symbol))
        return ordered(first, Size.of(symbol), last) if symbol.kind != "integer" else []
    sizes = [fact for size in symbol.shape if not is_plain(size) for fact in ordered(0, size)]
    if symbol.is_function:
        points = tuple(Symbol("x", shape, serial=place) for place, shape in enumerate(symbol.takes))
        value = Term("apply", *map(var, points), data=symbol)
        return sizes + [Term("every", Term("is", value, data=name), data=points) for name in symbol.properties]
    if not symbol.bounds:
        return sizes + [Term("is", var(symbol), data=name) for name in symbol.properties]
    first, last = symbol.bounds
    index = new_index(Term("member", number(1), data=symbol))
    members = (Term("is", Term("member", var(index), data=symbol), data=name) for name in symbol.properties)
    each = [Term("forall", member, integer(first), integer(last), data=(index,)) for member in members]
    return sizes + ([] if is_plain(last - first + 1) else ordered(first - 1, last)) + each


def _is_positive(term: Term) -> bool:
    """By the declarations alone."""
    if term.op == "var":
        return "positive" in term.symbol.properties or term.symbol.kind == "dimension"
    return term.op == "exp" or (constant(term) or 0) > 0


def _is_trivial(fact: Term) -> bool:
    kind, size = integer_gap(fact) or (None, ONE)
    return (kind == "ge" and is_plain(size)) or (kind == "ne" and (is_plain(size - 1) or is_plain(-size - 1)))


def _for_each(fact: Term, node: Term) -> list[Term]:
    """What `fact` for each index of the range says; a linear fact need only hold at both ends."""
    index, (_, first, last) = node.bound[0], node.args
    nonempty = is_plain((last - first).size or -ONE)
    if nonempty and index not in fact.free:
        return [fact]
    kind, size = integer_gap(fact) or (None, ONE)
    if kind == "ge" and all(product == (index,) for product, _ in size.parts if index in product):
        end = substitute(fact, {index: first if dict(size.parts).get((index,), 0) > 0 else last})
        return [] if _is_trivial(end) else [end if nonempty else Term("implies", Term("le", first, last), end)]
    return [Term("forall", fact, first, last, data=node.bound)]


def _gather(
    root: Term, local: Callable[[Term], list[Term]], under_optimum: Callable[[Term, Term], list[Term]]
) -> list[Term]:
    @cache
    def visit(term: Term) -> list[Term]:
        found = [visit(arg) for arg in term.args]
        if term.op in RANGES:
            found[0] = [fact for inner in found[0] for fact in _for_each(inner, term)]
        elif term.op in (*OPTIMA, *QUANTIFIERS):
            found = [under_optimum(fact, term) for facts in found for fact in facts]
        elif term.op == "at":
            found[0] = (
                [] if term.args[1].is_random else [substitute(x, {term.bound[0]: term.args[1]}) for x in found[0]]
            )
        for place in range(1, len(found)):
            if found[place] and (guard := guard_of(term, place)):
                found[place] = [Term("implies", guard, fact) for fact in found[place]]
        facts = [fact for facts in (*found, local(term)) for fact in facts]
        return [fact for fact in dict.fromkeys(facts) if not _is_trivial(fact)]

    return visit(root)


@lru_cache(maxsize=1024)
def side_conditions(term: Term) -> list[Term]:
    """What must hold for the term to be defined. What depends on typed bound variables only narrows their range."""
    return _gather(
        term,
        lambda node: node.operator.domain(node),
        lambda fact, node: [fact] if fact.free.isdisjoint(node.bound) else [],
    )


def asserted_conditions(statement: Term) -> list[Term]:
    """The side conditions of a statement that holds: each side of an `and` is then reached."""
    return _of_each_link(statement, side_conditions)


def _of_each_link(statement: Term, facts: Callable[[Term], list[Term]]) -> list[Term]:
    return list(dict.fromkeys(fact for link in links(statement) for fact in facts(link)))


def _feasible(node: Term) -> list[Term]:
    conditions = side_conditions if node.op in QUANTIFIERS else asserted_conditions
    defined = [fact for arg in node.args for fact in conditions(arg) if not fact.free.isdisjoint(node.bound)]
    return list(
        dict.fromkeys([*(fact for symbol in node.bound for fact in type_facts(symbol)), *node.args[1:], *defined])
    )


def _at_each_point(fact: Term, node: Term) -> list[Term]:
    if fact.free.isdisjoint(node.bound):
        return [fact]
    given = conjunction(part for part in _feasible(node) if part.ops.isdisjoint(DERIVATIVES))
    return [Term("every", Term("implies", given, fact), data=node.bound)]


def _smoothness(root: Term) -> list[Term]:
    """What must hold for the chain rule to give the true derivatives."""

    @cache
    def polynomial(term: Term) -> Term:
        term = as_polynomial(term) if is_even_power_of_norm(term) else term
        return polynomial(term.args[0]) if term.op == "def" else term.with_args(map(polynomial, term.args))

    def kinks_in(function: Term, x: Symbol) -> list[Term]:
        def own(node: Term) -> list[Term]:
            if x not in node.free:
                return []
            return kinks_in(inner, x) if not has_rule(node) and (inner := definition(node)) else kinks(node, x)

        return _gather(polynomial(function), own, _at_each_point)

    def local(term: Term) -> list[Term]:
        if term.op == "hessian":
            return _smoothness(Term("jacobian", Term("grad", *term.args), term.args[1]))
        return kinks_in(prepared(term.args[0]), term.args[1].symbol) if term.op in DERIVATIVES else []

    return [] if root.ops.isdisjoint(DERIVATIVES) else _gather(root, local, _at_each_point)


def _obligations(root: Term) -> list[Term]:
    return _gather(root, lambda term: term.operator.owes(term), _at_each_point) + _smoothness(root)


def _are_smooth(term: Term) -> list[Term]:
    return [Term("smooth", mention(f)) for f in sorted(term.free) if f.is_function]


def smooth_at(term: Term, x: Symbol) -> list[Term]:
    """All that it takes for a prepared term to be smooth in x at this point, with the chain rule's derivative."""
    is_rough = any(node.op in (*OVER_OUTCOMES, "eigvec") and x in node.free for node in term.walk())
    if is_rough or term.is_random or prepared(term) is not term:
        raise Unsupported("an expectation, a random value or an eigenvector need not be smooth")
    along(term, var(x), var(x))  # it must have a rule
    facts = [*side_conditions(term), *_obligations(Term("grad", Term("part", term, number(1), number(1)), var(x)))]
    return [*map(prepared, facts), *_are_smooth(term)]


@lru_cache(maxsize=4096)
def prepared(term: Term) -> Term:
    """The term with formulas for its derivatives and real powers, and every constraint of its optima explicit."""
    if term.ops.isdisjoint((*DERIVATIVES, *OPTIMA, *QUANTIFIERS, "pow", "at")):
        return term
    if term.op in QUANTIFIERS:
        return _without_types(term)
    args = (term.args[0], *_feasible(term)) if term.op in OPTIMA else term.args
    term = term.with_args(map(prepared, args))
    if term.op in OPTIMA and term.is_random:
        raise Unsupported("an optimum is random")
    if term.op == "pow" and term.args[1].size is None:
        return _power(*term.args)
    if term.op == "at":
        if "at" in (value := substitute(term.args[0], {term.bound[0]: term.args[1]})).ops:
            raise Unsupported("an expectation is taken at a random value")
        return value
    return derivative(term) if term.op in DERIVATIVES else term


def _without_types(quantified: Term) -> Term:
    """The same statement with `every`, whose variables take all values of their shapes."""
    allowed, body = [prepared(fact) for fact in _feasible(quantified)], prepared(quantified.args[0])
    if not stands_alone(body) or any(fact.is_random for fact in allowed):
        raise Unsupported("a random statement stands under a quantifier")
    body = _for_every_outcome(body)
    if quantified.op == "some":
        return for_some(Term("and", *allowed, body) if allowed else body, quantified.bound)
    return Term("every", Term("implies", conjunction(allowed), body) if allowed else body, data=quantified.bound)


def _power(base: Term, exponent: Term) -> Term:
    if size := whole_value(exponent):
        return Term("pow", base, integer(size))
    if is_whole(exponent) and not _is_positive(base):
        raise Unsupported("an integer exponent is no polynomial, and its base is not declared positive")
    return real_power(base, exponent)


def stands_alone(premise: Term) -> bool:
    """Whether it speaks of no single outcome. An equation of conditional expectations is meant almost surely."""
    parts = (part for part in conjuncts(premise) if part.is_random)
    return all(part.op == "eq" and not part.ops.isdisjoint(CONDITIONALS) for part in parts)


def _for_every_outcome(statement: Term) -> Term:
    if not statement.is_random:
        return statement
    if statement.op == "implies" and not statement.args[0].is_random:
        return Term("implies", statement.args[0], _for_every_outcome(statement.args[1]))
    if any(node.op in ("or", "implies", "iff", "not", "forsome") and node.is_random for node in statement.walk()):
        raise Unsupported("a random statement stands under `or`, `not` or `implies`")
    return Term("surely", statement)


class Goal(NamedTuple):
    hypotheses: tuple[Term, ...]
    conclusion: Term


def goal(symbols: Iterable[Symbol], assumptions: Iterable[Term], link: Term) -> Goal:
    assumptions = list(assumptions)
    while link.op == "implies" and stands_alone(link.args[0]):
        assumptions.append(link.args[0])
        link = link.args[1]
    given = [fact for symbol in symbols for fact in type_facts(symbol)]
    given += [fact for assumption in assumptions for fact in (*asserted_conditions(assumption), assumption)]
    varied = [node for term in (*assumptions, link) for node in term.walk() if node.op in DERIVATIVES]
    given += [fact for node in varied for fact in _are_smooth(node)]
    if link.op == "forall":  # each index has side conditions of its own
        inner = goal([], [], link.args[0])
        given += [fact for fact in link.operator.domain(link) if not _is_trivial(fact)]
        wanted = [link.with_args((Term("implies", conjunction(inner.hypotheses), inner.conclusion), *link.args[1:]))]
    else:
        given += side_conditions(link)
        wanted = [_for_every_outcome(prepared(fact)) for fact in (link, *_obligations(link))]
    owed = (fact for assumption in assumptions for fact in _of_each_link(assumption, _obligations))
    wanted += [_for_every_outcome(prepared(fact)) for fact in owed]
    # A hypothesis says nothing of the chain rule's formula unless that is the true derivative.
    guarded = (Term("implies", conjunction(smooth), fact) if (smooth := _smoothness(fact)) else fact for fact in given)
    return Goal(tuple(dict.fromkeys(_for_every_outcome(prepared(fact)) for fact in guarded)), conjunction(wanted))
