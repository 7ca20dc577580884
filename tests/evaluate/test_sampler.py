import pytest

from symcheck.evaluate.matrices import rank
from symcheck.evaluate.scopes import Scope
from symcheck.refuter.problems import Problem
from symcheck.refuter.sampler import Recipe, Sampler
from symcheck.refuter.streams import VARIED
from symcheck.terms.counts import named_count
from symcheck.terms.logic import TRUE
from symcheck.terms.subspaces import SUBSPACE_PROPERTIES
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, var

RECIPES = [Recipe(seed, VARIED[seed % len(VARIED)]) for seed in range(40)]


def drawn(rows, columns, *properties):
    return [Sampler(recipe).matrix(rows, columns, properties) for recipe in RECIPES]


@pytest.mark.parametrize(
    ("name", "places"),
    [
        ("upper triangular", {(0, 0), (0, 1), (0, 2), (1, 1), (1, 2)}),
        ("lower triangular", {(0, 0), (1, 0), (1, 1)}),
        ("rectangular diagonal", {(0, 0), (1, 1)}),
    ],
)
def test_a_pattern_is_kept_and_filled(name, places):
    assert {(i, j) for a in drawn(2, 3, name) for i in range(2) for j in range(3) if a[i, j]} == places


@pytest.mark.parametrize(
    ("properties", "ranks"),
    [
        (SUBSPACE_PROPERTIES, {0, 1, 2, 3}),
        (("singular", "symmetric"), {0, 1, 2}),
        (("full rank", "lower triangular"), {3}),
    ],
)
def test_each_rank_that_a_type_allows_is_drawn(properties, ranks):
    assert set(map(rank, drawn(3, 3, *properties))) == ranks


def test_a_count_is_computed_before_the_sizes_that_rest_on_it():
    n = Symbol("n", kind="dimension")
    a = Symbol("A", (Size.of(n), Size.of(n)))
    count, assumption = named_count(Term("rank", var(a)))
    v = Symbol("v", (Size.of(count), ONE))
    problem = Problem((n, count, a, v), (assumption,), TRUE)
    scopes = [Scope.on(problem.draw({n: 3}, recipe).instance) for recipe in RECIPES]
    lengths = [scope.value(var(v)).rows for scope in scopes]
    assert lengths == [rank(scope.value(var(a))) for scope in scopes] and len(set(lengths)) > 2
