"""Independence and laws. The form of the values confirms one, a moment that differs refutes it, and else it is open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from itertools import chain, combinations, combinations_with_replacement, islice, product
from math import prod
from typing import TYPE_CHECKING

from symcheck.evaluate.chance import moments, noise
from symcheck.evaluate.limits import Unsure, require
from symcheck.evaluate.matrices import Matrix
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.evaluate.scalars import sign
from symcheck.evaluate.truths import Truth
from symcheck.terms.shapes import whole
from symcheck.terms.symbols import SCALAR, Symbol
from symcheck.terms.term import Term, integer, number, zeros

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

_MAX_MOMENTS = 60
_AFFINE = frozenset(
    ("var", "member", "def", "add", "sub", "neg", "transpose", "block", "part", "vec", "tr")
    + ("sum", "entry_sum", "mean", "grad")
)


def truth(scope: Scope, law: Term) -> Truth:
    values = [[inner.value(arg) for arg in law.args] for _, inner in scope.outcomes(*law.args)]
    if law.op == "chi2":
        require(scope.integer(law.args[1]) >= 0, "the degrees of freedom are negative")
    with suppress(Unsure):
        if _CONFIRMATIONS[law.op](scope, law):
            return True
        if law.op == "independent" and not noise.has_noise(*chain(*values)):
            return False
    return False if differing_moment(scope, law) else None


def differing_moment(scope: Scope, law: Term) -> Term | None:
    """An equation that follows from the law, and is false."""
    for equation in islice(_consequences(scope, law), _MAX_MOMENTS):
        with suppress(Unsure):
            if scope.truth(Term("surely", equation), hasty=True) is False:
                return equation
    return None


def in_moments(scope: Scope, law: Term, variables: frozenset[Symbol]) -> Term:
    """A statement that says the same on this instance, whatever values the variables take, with them in no law."""
    x, given = law.args[0], law.args[3:]
    if law.op in ("normal", "normal_given"):
        mean, variance = (Term("surely", equation) for equation in islice(_normal_moments(scope, *law.args), 2))
        if all(term.free.isdisjoint(variables) for term in (x, *given)):
            own = Term(law.op, x, mean.args[0].args[0], variance.args[0].args[0], *given)
            return Term("and", own, mean, variance)
        if not given and _are_jointly_normal(scope, [x]):
            return Term("and", mean, variance)
    if law.op == "independent" and _are_jointly_normal(scope, law.args):
        covariances = (Term("Cov", Term("vec", a), Term("vec", b)) for a, b in combinations(law.args, 2))
        return Term("and", *(Term("eq", each, zeros(each.shape)) for each in covariances))
    raise Unsure("a law is no statement about polynomials")


def as_mean_square(statement: Term) -> Term:
    """A statement that is not random, and says that this one holds almost surely."""
    if not statement.is_random:
        return statement
    if statement.op != "eq":
        raise Unsure("only an equation is a statement about a mean square")
    gap = statement.args[0] - statement.args[1]
    return Term("eq", Term("E", Term("tr", gap.T * gap)), number(0))


def _are_jointly_normal(scope: Scope, terms: Sequence[Term]) -> bool:
    """If this is True, they are so for all values of the constants."""
    if any(part.is_random and not is_affine_step(part) for term in terms for part in term.walk()):
        return False
    values = (a for term in terms for symbol in term.free if symbol.is_random for a in scope.values[symbol])
    return len(scope.run.instance.weights) == 1 and all(noise.degree(x) < 2 for a in values for x in a.entries)


def is_affine_step(term: Term) -> bool:
    """Whether it is affine in its random arguments, with constant slopes."""
    chancy = [arg.is_random for arg in term.args]
    if term.op == "div":
        return not chancy[1]
    return not all(chancy) if term.op == "mul" else term.op in _AFFINE


def _is_normal(scope: Scope, law: Term) -> bool:
    """Each part of each conditional law is affine in the copies, and has the right mean and variance."""
    x, mean, variance, *given = law.args
    for scopes, mixture in moments.conditional_laws(scope.outcomes(*law.args), x, given[0] if given else number(0)):
        for _, part in mixture:
            if any(len(m) > 1 and m[1] < 0 for entry in part.entries for m in noise.terms_of(entry)):
                return False
            alone, average = [(ONE, part)], noise.mean_over_copies
            found = {mean: moments.mean_of(alone, average), variance: moments.covariance_of(alone, alone, average)}
            if not all(noise.vanishes((inner.value(t) - a).entries) for inner in scopes for t, a in found.items()):
                return False
    return True


def _is_chi_squared(scope: Scope, law: Term) -> bool:
    """At each outcome it is `z' P z`, for a projector of the right rank."""
    for _, inner in scope.outcomes(law.args[0]):
        q, degrees = inner.number(law.args[0]), scope.integer(law.args[1])
        found = noise.as_chi_squared(q)
        if not (found and found[1] == degrees and not sign(found[0] - 1) if degrees else noise.vanishes([q])):
            return False
    return True


def _is_independent(scope: Scope, law: Term) -> bool:
    """Which polynomial each takes is independent, and they are functions of orthogonal forms in the variables."""
    if dependent_values(scope, law):
        return False
    spans = []
    for arg in law.args:
        values = [inner.value(arg) for _, inner in scope.outcomes(arg)]
        distinct = [values[place] for place in set(moments.labels(values))]
        spans.append([form for a in distinct for x in a.entries for form in noise.directions(x)])
    return all(noise.are_orthogonal(*two) for two in combinations(spans, 2))


def dependent_values(scope: Scope, law: Term) -> tuple[list[Matrix], Number, Number] | None:
    """A value for each part, the chance of them all, and the product of their chances, if those two differ."""
    outcomes = scope.outcomes(*law.args)
    values = [[inner.value(arg) for _, inner in outcomes] for arg in law.args]
    joint = defaultdict[tuple[int, ...], Number](lambda: ZERO)
    margins = [defaultdict[int, Number](lambda: ZERO) for _ in law.args]
    for (weight, _), cell in zip(outcomes, zip(*map(moments.labels, values), strict=True), strict=True):
        joint[cell] += weight
        for margin, label in zip(margins, cell, strict=True):
            margin[label] += weight
    for cell, chance in joint.items():  # if these agree, they add up to one, and so no cell is missing
        if chance != (apart := prod(margin[label] for margin, label in zip(margins, cell, strict=True))):
            return [own[label] for own, label in zip(values, cell, strict=True)], chance, apart
    return None


_CONFIRMATIONS = {
    "normal": _is_normal,
    "normal_given": _is_normal,
    "chi2": _is_chi_squared,
    "independent": _is_independent,
}


def entries_of(scope: Scope, x: Term) -> list[Term]:
    if x.shape == SCALAR:
        return [x]
    rows, columns = scope.extent(x.shape)
    if x.op == "block" and all(cell.shape == SCALAR for cell in x.args):
        return list(x.args)
    places = product(range(1, rows + 1), *([] if x.shape[1] is SCALAR[1] else [range(1, columns + 1)]))
    return [Term("part", x, *map(number, place)) for place in places]


def _power(x: Term, exponent: int) -> Term:
    return x if exponent == 1 else Term("pow", x, number(exponent))


def _consequences(scope: Scope, law: Term) -> Iterator[Term]:
    """The lowest moments first."""
    x, *rest = law.args
    if law.op == "independent":
        yield from _products_of_means(scope, law.args)
    elif law.op == "chi2":
        k, centred = whole(rest[0]), x - rest[0]
        yield Term("eq", Term("E", x), rest[0])
        yield Term("eq", Term("Var", x), integer(k * 2))
        yield Term("eq", Term("E", _power(centred, 3)), integer(k * 8))
        yield Term("eq", Term("E", _power(centred, 4)), integer(k * (k + 4) * 12))
    else:
        yield from _normal_moments(scope, x, *rest)


def _normal_moments(scope: Scope, x: Term, mean: Term, variance: Term, *given: Term) -> Iterator[Term]:
    def moment(name: str, of: Term) -> Term:
        return Term(f"{name}_given", of, *given) if given else Term(name, of)

    yield Term("eq", moment("E", x), mean)
    yield Term("eq", moment("Var", x), variance)
    entries = entries_of(scope, x)
    forms = [
        *entries,
        *(a + b for a, b in combinations(entries, 2)),
        *([reduce(Term.__add__, entries)] * (len(entries) > 2)),
    ]
    for order, factor in ((3, 0), (4, 3), (6, 15)):
        for form in forms:
            centred = form if mean.op == "zeros" or mean is number(0) else form - moment("E", form)
            wanted = number(factor) * _power(moment("Var", form), order // 2) if factor else number(0)
            yield Term("eq", moment("E", _power(centred, order)), wanted)


def _products_of_means(scope: Scope, parts: Sequence[Term]) -> Iterator[Term]:
    """Each part is independent of those before it, together."""
    entries = [entries_of(scope, part) for part in parts]
    for degrees in ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3)):
        for place in range(1, len(parts)):
            sides = (list(chain(*entries[:place])), entries[place])
            for factors in product(*map(combinations_with_replacement, sides, degrees)):
                a, b = (reduce(Term.__mul__, (_power(x, own.count(x)) for x in dict.fromkeys(own))) for own in factors)
                yield Term("eq", Term("E", a * b), Term("E", a) * Term("E", b))
