"""The rules for random values and unknown functions accept a good use and reject bad ones."""

import pytest

from symcheck.kernel.conditions import goal, prepared
from symcheck.kernel.polynomials import Unsupported
from symcheck.kernel.proofs import normal_form
from symcheck.kernel.unknowns import differentiated, with_formula
from symcheck.prover.core.facts import assumed, by, logic
from symcheck.terms.logic import conjuncts
from symcheck.terms.term import Term, mention, number, substitute
from tests.kernel.phrases import claim
from tests.kernel.test_rules import accepts

DECLARED = """let a, b, t : scalar
let u, v : vector n
let x, y, w : random scalar
let f, g : function(scalar) -> scalar
let h : function(vector n, scalar) -> scalar
let z_i, s_i : iid random scalar for i in 1..n
let r_i : random scalar for i in 1..n
"""


def read(text):
    return claim(f"{DECLARED}claim {text}", separator=";;")


def say(text):
    return read(text).statement


def term(text):
    return say(f"{text} = {text}").args[0]


def symbol(name):
    return next(symbol for symbol in read("a = a").symbols if symbol.name == name)


def surely(text):
    return Term("surely", say(text))


def every(name, text):
    return Term("every", prepared(say(text)), data=(symbol(name),))


def theorem(statement):
    return logic(Term("implies", statement, statement))


def instance(statement, name, value):
    general, values = theorem(statement), {symbol(name): value}
    try:
        return accepts(by("instance", substitute(general.statement, values), general, data=tuple(values.items())))
    except ValueError:
        return False


@pytest.mark.parametrize(
    "statement",
    ["x ~ N(a, 1)", "independent(a, x)", "a x ~ chi2(1)", "E(E(a x | y)) = 0", "E(E(x | a)) = 0", "x | y ~ N(0, a)"],
)
def test_no_constant_turns_random_in_a_law_or_a_condition(statement):
    assert instance(say(statement), "a", term("b + 1"))
    assert not instance(say(statement), "a", term("w"))


def test_null_sets_do_not_add_up_over_a_continuum():
    assert instance(say("a != t"), "t", term("x"))
    assert not instance(say("x != t"), "t", term("x"))
    for text, valid in (("a != t", True), ("x != t", False)):
        fact = theorem(say(text))
        assert accepts(by("generalise", Term("every", fact.statement, data=(symbol("t"),)), fact)) is valid


def test_only_a_sample_stands_for_a_sample():
    statement = say("E(z_1) = E(z_2)")
    assert instance(statement, "z", mention(symbol("s")))
    assert not instance(statement, "z", mention(symbol("r")))
    assert not instance(say("E(r_1) = 0"), "r", mention(symbol("s")))


@pytest.mark.parametrize(
    ("hole", "equation", "context", "conclusion", "valid"),
    [
        ("w", surely("x = y"), "w ~ chi2(1)", "y ~ chi2(1)", True),
        ("w", say("x = y"), "w ~ chi2(1)", "y ~ chi2(1)", False),  # equal at one outcome only
        ("w", surely("x <= y"), "w ~ chi2(1)", "y ~ chi2(1)", False),
        ("w", surely("x = y"), "w ~ chi2(1)", "y ~ chi2(2)", False),
        ("w", surely("a = y"), "w ~ chi2(1)", "y ~ chi2(1)", False),
        ("t", say("x = y"), "t ~ chi2(1)", "y ~ chi2(1)", False),
    ],
)
def test_replace(hole, equation, context, conclusion, valid):
    premises = assumed(equation), assumed(say("x ~ chi2(1)"))
    assert accepts(by("replace", say(conclusion), *premises, data=(symbol(hole), say(context)))) is valid


def test_functions_that_agree_at_a_point_are_not_replaced():
    premises = assumed(say("f(0) = g(0)")), assumed(say("f(1) = 0"))
    assert not accepts(by("replace", say("g(1) = 0"), *premises, data=(symbol("f"), say("f(1) = 0"))))


def formula(premise, text):
    data = (symbol("f"), (symbol("t"),), term(text))
    try:
        return accepts(by("formula", with_formula(premise.statement, *data), premise, data=data))
    except Unsupported:
        return False


def test_formula():
    general = theorem(say("E(f(x)) = f(a)"))
    assert formula(general, "t^2 + E(y)")
    assert with_formula(say("E(f(x)) = f(a)"), symbol("f"), (symbol("t"),), term("t b")) is say("E(x b) = a b")
    assert not formula(general, "t + y")
    assert not formula(general, "E(t y)")
    assert not formula(general, "t u")
    assert not formula(assumed(say("f(a) = 0")), "t")
    assert not formula(theorem(every("a", "f(a) = 0")), "t + a")


def test_a_formula_for_a_smooth_function_owes_its_kinks():
    def owed(text):
        smooth = with_formula(Term("smooth", mention(symbol("f"))), symbol("f"), (symbol("t"),), term(text))
        return list(conjuncts(smooth.args[0]))

    assert owed("t^2") == []
    assert owed("abs(t)") == owed("1 / t") == [say("t != 0")]
    assert owed("g(t)") == [Term("smooth", mention(symbol("g")))]
    for rough in ("sign(t)", "2^t", "indicator(t > 0)"):
        with pytest.raises(Unsupported):
            owed(rough)


def test_only_a_function_under_a_derivative_is_smooth():
    found = read("diff(f(t), t) = g(t)")
    hypotheses = goal(found.symbols, [], found.statement).hypotheses
    assert [fact.args[0].name for fact in hypotheses if fact.op == "smooth"] == ["f"]


def test_differentiate():
    general = every("t", "t > 0 implies f(t) <= abs(t - 1)")
    conclusion = differentiated(general, number(1))
    assert accepts(by("differentiate", conclusion, assumed(general), data=number(1)))
    assert not accepts(by("differentiate", conclusion.args[1], assumed(general), data=number(1)))
    needed = {say("t > 0"), say("f(t) = abs(t - 1)"), say("t - 1 != 0"), Term("smooth", mention(symbol("f")))}
    assert set(conclusion.args[0].args) == needed


@pytest.mark.parametrize(
    "text",
    ["t >= 0 implies f(t) = 0", "t = a implies f(t) = 0", "f(t) != 0", "E(f(t x)) = 0", "sign(t) > 0 implies f(t) = 0"],
)
def test_what_is_not_differentiated(text):
    with pytest.raises(Unsupported):
        differentiated(every("t", text), number(1))


@pytest.mark.parametrize(
    ("equation", "holds"),
    [
        ("E(a x + b | y) = a E(x | y) + b", True),
        ("E(x | a) = E(x)", True),
        ("E(x | y) = E(x)", False),
        ("E(x | y) = E(x | w)", False),
        ("E(x y | y) = E(x | y) E(y | y)", False),
        ("E(z_1 | y) = E(z_2 | y)", False),
        ("E(z_1 z_2 | y) = E(z_1 | y) E(z_2 | y)", False),
        ("E(E(x | y) y) = E(x | y) E(y)", False),
        ("sum(E(r_i | r_i) for i in 1..n) = sum(E(r_i | r_1) for i in 1..n)", False),
        ("hessian(h(u, t), u) = hessian(h(u, t), u)'", True),
        ("grad(diff(h(u, t), t), u) = diff(grad(h(u, t), u), t)", True),
        ("hessian(h(u, t), u) = hessian(h(u, a), u)", False),
        ("diff(h(t u, a), t) = u' grad(h(u, a), u)", False),
        ("diff(f(2 t), t) = 2 diff(f(t), t)", False),
    ],
)
def test_the_normal_form(equation, holds):
    nf = normal_form(say("2 <= n"), False)
    left, right = prepared(say(equation)).args
    assert (nf(left) == nf(right)) is holds


def test_an_eigenvalue_is_differentiated_only_where_it_is_simple():
    found = claim("let S, B : symmetric matrix n x n | let t : scalar | claim diff(eigval(S + t B, 1), t) = 0")
    owed = list(conjuncts(goal(found.symbols, [], found.statement).conclusion))
    assert [fact.args[1].op for fact in owed if fact.op == "implies"] == ["gt", "gt"]


def test_a_random_premise_stands_alone_only_as_an_equation_of_conditional_means():
    found = read("E(x | y) = 0 implies E(x) = 0")
    assert surely("E(x | y) = 0") in goal([], [], found.statement).hypotheses
    with pytest.raises(Unsupported):
        goal([], [], say("x > E(x | y) implies x > 0"))
