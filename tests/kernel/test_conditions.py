"""A proof may assume no more than the language grants, and must show all that a claim asserts."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.evaluate.limits import work_limit
from symcheck.evaluate.scopes import Scope
from symcheck.evaluate.statements import surely
from symcheck.kernel.conditions import goal, side_conditions
from symcheck.kernel.polynomials import Unsupported
from symcheck.terms.logic import conjuncts
from tests.kernel.phrases import say, term
from tests.kernel.random_terms import random_instance, random_term, value


@settings(derandomize=True, deadline=None, max_examples=250)
@given(st.integers(0))
def test_the_side_conditions_hold_wherever_a_term_has_a_value(seed):
    found = random_term(seed)
    instance = random_instance(Random(seed), found.free)
    if value(found, instance):
        with work_limit(60):
            assert False not in [surely(Scope.on(instance), fact, hasty=True) for fact in side_conditions(found)]


@pytest.mark.parametrize(
    ("statement", "conditions"),
    [
        ("pinv(A) = adj(A)^k", []),
        ("inv(A) = B / a", ["A is invertible", "a != 0"]),
        ("a^(k - 2) = 1", ["k - 2 < 0 implies a != 0"]),
        ("sqrt(a) = log(b)", ["a >= 0", "b > 0"]),
        ("a > 0 implies log(a) = b", ["a > 0 implies a > 0"]),
        ("sum(1 / a for i in 2..n) = 0", ["a != 0 for i in 2..n"]),
        ("sum(1 / a for i in 1..n where b > 0) = 0", ["b > 0 implies a != 0"]),
        ("max(log(a) / b over a) = 0", ["b != 0"]),
    ],
)
def test_side_conditions(statement, conditions):
    assert side_conditions(say(statement)) == list(map(say, conditions))


@pytest.mark.parametrize(
    ("statement", "obligation"),
    [
        ("eigval(A, 1) = a", "A is symmetric"),
        ("sqrtm(A) = B", "A is psd"),
        ("diff(abs(a), a) = 1", "a != 0"),
        ("diff(sqrt(a), a) = 1", "a > 0"),
        ("diff(a^1.5, a) = 1", "a > 0"),
        ("diff(acos(a), a) = 1", "a a < 1"),
        ("grad(norm(u), u) = v", "u != 0"),
        ("diff((a A)^(-k), a) is psd", "-k >= 0"),
    ],
)
def test_obligations_are_shown_and_not_assumed(statement, obligation):
    for found in goal([], [], say(statement)), goal([], [say(statement)], say("b = c")):
        assert say(obligation) in conjuncts(found.conclusion)
        assert say(obligation) not in found.hypotheses


def test_an_optimum_must_be_attained():
    found = goal([], [], say("max(a over a) = b"))
    assert [fact.args for fact in found.conclusion.args if fact.op == "attained"] == [(term("max(a over a)"),)]


@pytest.mark.parametrize(
    "statement",
    [
        "x = 0 implies E(x) = 0",
        "x > 0 or x <= 0",
        "max(a x over a) = 0",
        "max(a + 0 E(sqrt(y - a)) over a) = y",
        "grad(tr(pinv(A)), A) = B",
    ],
)
def test_what_the_kernel_does_not_take_on(statement):
    with pytest.raises(Unsupported):
        goal([], [], say(statement))
