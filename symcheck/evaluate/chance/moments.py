"""Expectations and covariances, plain and conditional."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symcheck.evaluate import matrices, scalars
from symcheck.evaluate.chance import noise
from symcheck.evaluate.chance.noise import Hidden, has_noise
from symcheck.evaluate.limits import Unsure, spend
from symcheck.evaluate.matrices import Matrix, column, filled, scalar
from symcheck.evaluate.reals import ONE, ZERO, Number
from symcheck.terms.term import Term

if TYPE_CHECKING:
    from symcheck.evaluate.scopes import Scope

Mixture = Sequence[tuple[Number, Matrix]]  # values, with their probabilities
Average = Callable[[Number], Number]  # over the normal variables, or over their copies


def _mixture(scope: Scope, x: Term) -> Mixture:
    return [(weight, inner.value(x)) for weight, inner in scope.outcomes(x)]


def mean_of(mixture: Mixture, average: Average) -> Matrix:
    first = mixture[0][1]
    total = sum((a * weight for weight, a in mixture), filled(first.rows, first.columns))
    return total.like(map(average, total.entries)) if has_noise(total) else total


def covariance_of(xs: Mixture, ys: Mixture, average: Average) -> Matrix:
    left = Matrix.of_columns(xs[0][1].rows, [(x * weight).entries for weight, x in xs])
    right = Matrix.of_columns(ys[0][1].rows, [y.entries for _, y in ys])
    return mean_of([(ONE, left @ right.T)], average) - mean_of(xs, average) @ mean_of(ys, average).T


def expectation(scope: Scope, term: Term) -> Matrix:
    return mean_of(_mixture(scope, term.args[0]), noise.mean)


def covariance(scope: Scope, x: Term, y: Term) -> Matrix:
    outcomes = scope.outcomes(x, y)
    xs, ys = ([(weight, inner.value(side)) for weight, inner in outcomes] for side in (x, y))
    return covariance_of(xs, ys, noise.mean)


def correlation(scope: Scope, term: Term) -> Matrix:
    x, y = term.args
    spread = covariance(scope, x, x).scalar * covariance(scope, y, y).scalar
    return scalar(scalars.quotient(covariance(scope, x, y).scalar, scalars.sqrt(spread), "a variance in Corr is zero"))


def labels(values: Sequence[Matrix]) -> list[int]:
    """For each value, the place of the first that is the same number or polynomial. A hidden one stands alone."""
    if all(a.is_rational for a in values):
        first: dict[tuple[fmpq, ...], int] = {}
        return [first.setdefault(tuple(a.entries), place) for place, a in enumerate(values)]
    found: list[int] = []
    for place, a in enumerate(values):
        gaps = ((other, (a - values[other]).entries) for other in dict.fromkeys(found))
        found.append(
            next((other for other, gap in gaps if Hidden not in map(type, gap) and noise.vanishes(gap)), place)
        )
    return found


class _Affine(NamedTuple):
    """The vector `centre + loading z`."""

    centre: Matrix
    loading: Matrix

    @staticmethod
    def of(y: Matrix, variables: Sequence[int]) -> _Affine:
        if any(noise.degree(entry) > 1 for entry in y.entries):
            raise Unsure("what is given is not affine in the normal variables")
        terms = list(map(noise.terms_of, y.entries))
        loading = Matrix.build(len(terms), len(variables), lambda i, k: terms[i].get((variables[k],), ZERO))
        return _Affine(column([entry.get((), ZERO) for entry in terms]), loading)

    @property
    def variance(self) -> Matrix:
        return _simplified(self.loading @ self.loading.T)

    @property
    def law(self) -> Matrix:
        return column(self.centre.entries + self.variance.entries)

    @property
    def support(self) -> Matrix:
        """The projector on its directions, and its point nearest to zero."""
        projector = self.variance @ matrices.pseudo_inverse(self.variance)
        return column(projector.entries + (self.centre - projector @ self.centre).entries)


def _simplified(a: Matrix) -> Matrix:
    return a.like(map(scalars.rationalised, a.entries))


def conditional_laws(
    outcomes: Sequence[tuple[Number, Scope]], x: Term, y: Term
) -> Iterator[tuple[list[Scope], Mixture]]:
    """The outcomes at which `y` is one polynomial, with the law of `x` given that. Copies carry what is still random.

    Outcomes at which `y` has one law keep their odds. If other laws lie on other affine spaces, the value of `y`
    almost surely tells which it came from. Laws that overlap would need their densities, so they give no answer.
    """
    weights, scopes = zip(*outcomes, strict=True)
    xs, ys = ([inner.value(side) for inner in scopes] for side in (x, y))
    variables = noise.variables_of(entry for a in ys for entry in a.entries)
    forms = [_Affine.of(a, variables) for a in ys] if variables else []
    same_value = labels(ys)
    same_law = labels([form.law for form in forms]) if forms else same_value
    laws = sorted(set(same_law))
    if forms and len(laws) > 1 and len(set(labels([forms[k].support for k in laws]))) < len(laws):
        raise Unsure("the conditional law needs densities")
    by_value, by_law = _groups(same_value), _groups(same_law)
    for first, members in by_value.items():
        sources = by_law[same_law[first]]
        total = sum(weights[k] for k in sources)
        parts = []
        for k in sources:
            known = _given(forms[k], column(ys[first].entries), variables) if forms and has_noise(xs[k]) else {}
            parts.append((weights[k] / total, _with_copies(xs[k], known)))
        yield [scopes[k] for k in members], parts


def _groups(labelled: list[int]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for place, label in enumerate(labelled):
        groups[label].append(place)
    return groups


def _given(form: _Affine, value: Matrix, variables: Sequence[int]) -> dict[int, Number]:
    """The normal variables, given that the form has this value: their regression on it, and a copy of the rest."""
    copies = column([noise.normal(~k) for k in variables])
    regression = form.loading.T @ matrices.pseudo_inverse(form.variance)
    rest = _simplified(matrices.identity(len(variables)) - regression @ form.loading)
    return dict(zip(variables, (regression @ (value - form.centre) + rest @ copies).entries, strict=True))


def _with_copies(a: Matrix, known: dict[int, Number]) -> Matrix:
    spend(len(a.entries))
    if not has_noise(a):
        return a
    return a.like(noise.substituted(x, lambda k: known[k] if k in known else noise.normal(~k)) for x in a.entries)


def conditional(scope: Scope, term: Term) -> Matrix:
    """`E(x | y)` or `Var(x | y)`, at this scope's outcome."""
    x, y = term.args
    if not y.is_random:
        scope.value(y)  # for its side conditions
        return scope.value(Term("E" if term.op == "E_given" else "Var", x))
    if scope.outcome is None:
        raise Unsure("a random variable has no single value")
    table = scope.table(term, _by_outcome)
    return scope.at_point(table[scope.outcome[: len(next(iter(table)))]])


def _by_outcome(scope: Scope, term: Term) -> dict[tuple[int, ...], Matrix]:
    x, y = term.args
    outcomes, table = scope.outcomes(x, y), dict[tuple[int, ...], Matrix]()
    values = [(inner, inner.value(x), inner.value(y)) for _, inner in outcomes]
    try:
        for scopes, law in conditional_laws(outcomes, x, y):
            average = noise.mean_over_copies
            found = mean_of(law, average) if term.op == "E_given" else covariance_of(law, law, average)
            table |= {inner.outcome or (): found for inner in scopes}
    except Unsure:
        if not any(has_noise(*both) for _, *both in values):
            raise
        has_moments = noise.hidden(entry for _, a, _ in values for entry in a.entries).has_moments
        if not has_moments:
            raise
        extent = scope.extent(term.shape)
        return {inner.outcome or (): filled(*extent, noise.hidden(b.entries)) for inner, _, b in values}
    return table
