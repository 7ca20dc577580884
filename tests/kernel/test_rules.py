"""Each rule accepts a good use and rejects bad ones."""

import pytest

from symcheck.kernel.axioms import axioms
from symcheck.kernel.certificates import Certificate, Step, verify
from symcheck.kernel.conditions import prepared
from symcheck.kernel.definitions import meaning
from symcheck.kernel.proofs import RULES, Rejected, hole
from symcheck.prover.core.facts import assumed, by, certificate, logic
from symcheck.terms.logic import FALSE, TRUE
from symcheck.terms.symbols import ONE, Symbol
from symcheck.terms.term import Term, number, var, zeros
from tests.kernel.phrases import say, symbol, term

SIZES = "1 <= n and 1 <= m"


def step(rule, conclusion, *premises, data=None):
    """Premises that are given as statements are assumed."""
    facts = [assumed(say(premise)) if isinstance(premise, str | Term) else premise for premise in premises]
    return by(rule, say(conclusion), *facts, data=data)


def accepts(fact):
    try:
        return verify(certificate(fact)).conclusion is fact.statement
    except Rejected:
        return False


def every(names, body):
    return Term("every", say(body), data=tuple(map(symbol, names.split())))


def surely(body):
    return Term("surely", say(body))


def algebra(conclusion, rest=None, given=(), placed=(), background=SIZES):
    """`placed` pairs an equation with a function that makes its context of the hole."""
    contexts = tuple(context(var(hole(say(equation).args[0]))) for equation, context in placed)
    rest = zeros(say(conclusion).args[0].shape) if rest is None else term(rest)
    premises = [background, *(equation for equation, _ in placed), *given]
    return step("algebra", conclusion, *premises, data=(False, contexts, rest))


def test_every_rule_is_tested_here():
    here = {"algebra", "integers", "logic", "definition", "specialise", "induction", "accumulate", "optimum", "outcome"}
    assert set(RULES) == here | {"replace", "differentiate"}  # those are in test_chance.py
    assert not accepts(step("trust", "a = a"))


def test_definition():
    name = Term("range", term("A"))
    assert accepts(step("definition", Term("eq", name, name.operator.definition(name))))
    assert not accepts(step("definition", Term("eq", name, term("A"))))
    assert not accepts(step("definition", Term("ne", name, name.operator.definition(name))))
    assert not accepts(step("definition", "a = a"))


def test_assume():
    assert verify(certificate(assumed(say("a = b")))).hypotheses == (say("a = b"),)
    assert not accepts(assumed(term("a")))


def test_discharge():
    shown = step("logic", "a <= b", "a < b and b < c", "a <= b")
    kept = verify(certificate(step("discharge", "a <= b implies a <= b", shown))).hypotheses
    assert kept == (say("a < b and b < c"),)
    assert not accepts(step("discharge", "a <= b implies b <= a", shown))
    assert not accepts(step("discharge", "a <= b or a <= b", shown))


@pytest.mark.parametrize(
    ("conclusion", "premises", "valid"),
    [
        ("a = b", ["a <= b", "b <= a"], True),
        ("a < b or b <= a", [], True),
        ("A' = A", ["A is projection"], True),
        ("b = c", ["a = b implies b = c", "a = b"], True),
        ("a = b", ["a <= b"], False),
        ("a = b", ["a = b implies b = c", "b = c"], False),
        ("a = b", ["a = +-b"], False),
        ("A is pd", ["A is psd"], False),
        ("A is orthogonal", ["A is invertible"], False),
    ],
)
def test_logic(conclusion, premises, valid):
    assert accepts(step("logic", conclusion, *premises)) == valid


@pytest.mark.parametrize(
    ("conclusion", "background", "valid"),
    [
        ("1 <= n", "1 <= k and k <= n", True),
        ("j < k", "j <= k and j != k", True),
        ("j = k", "j <= k and 2 k <= 2 j + 1", True),
        ("m <= m n", SIZES, True),
        ("m <= m n", "1 <= m and 0 <= n", False),
        ("1 < n", "1 <= k and k <= n", False),
        ("1 <= k", TRUE, False),  # a declaration counts only as a hypothesis
        ("j = k", "j <= k", False),
        ("j != k", "j <= k", False),
        ("j <= k", "j <= k or k <= j", False),
        ("a + 1 <= b", "a < b", False),
    ],
)
def test_integers(conclusion, background, valid):
    assert accepts(step("integers", conclusion, background)) == valid


@pytest.mark.parametrize("name", ["#", "##"])
def test_the_names_of_the_normal_forms_indices_are_reserved(name):
    dummy = var(Symbol(name, kind="integer", bounds=(ONE, ONE)))
    assert not accepts(step("integers", Term("le", dummy, number(1)), TRUE))
    smuggled = Term("indicator", Term("le", dummy, number(1))) - number(1)
    assert not accepts(step("algebra", "0 <= 0", TRUE, data=(False, (), smuggled.T * smuggled)))


@pytest.mark.parametrize(
    ("conclusion", "rest", "given", "valid"),
    [
        ("tr(A B) = tr(B A)", None, [], True),
        ("2 a b <= a^2 + b^2", "(a - b)' (a - b)", [], True),
        ("0 < a^2 + 1", "a' a + 1", [], True),
        ("R A R' is psd", "R'' A R'", ["A is psd"], True),
        ("a c <= b c", "(b - a) (c - 0)", ["a <= b", "0 <= c"], True),
        ("A B = B A", None, [], False),
        ("a^2 = 0", "a' a", [], False),
        ("0 = a^2", "-(a' a)", [], False),
        ("0 < a^2", "a' a", [], False),
        ("0 < abs(a)", "abs(a)", [], False),
        ("0 < 0.0", "0.0", [], False),
        ("0 < tr(I(n - 1))", "tr(I(n - 1))", [], False),
        ("0 <= a b", "a b", [], False),
        ("a c < b c", "(b - a) (c - 0)", ["a < b", "0 <= c"], False),
        ("0 < (b - a) / (c - 0)", "(b - a) / (c - 0)", ["a < b", "0 <= c"], False),
        ("a < b", "b - a", ["b = a"], False),
        ("A A is psd", "A A", [], False),
        ("A B is psd", "A B", ["A is psd", "B is psd"], False),
        ("R A R' is psd", "R'' A R'", ["A is symmetric"], False),
        ("a != a", None, [], False),
    ],
)
def test_algebra_with_signs(conclusion, rest, given, valid):
    assert accepts(algebra(conclusion, rest, given)) == valid


def test_algebra_with_equations():
    assert accepts(algebra("A u = B u", placed=[("A = B", lambda side: side * term("u"))]))
    assert accepts(algebra("exp(a) = exp(b)", placed=[("a = b", lambda side: Term("exp", side))]))
    assert not accepts(algebra("A u = B v", placed=[("A = B", lambda side: side * term("u"))]))
    assert not accepts(algebra("a = b", placed=[("a <= b", lambda side: side)]))
    assert not accepts(step("algebra", "a = b", SIZES, data=(False, (var(hole(term("a"))),), number(0))))


def test_algebra_uses_only_the_background_that_it_is_given():
    assert accepts(algebra("A' = A", background="1 <= n and A is symmetric"))
    assert not accepts(algebra("A' = A", background="1 <= n and (A is symmetric or a = b)"))
    assert not accepts(algebra("tr(I(n)) = n", background=TRUE))


def test_what_holds_for_one_outcome_says_nothing_of_an_expectation():
    assert accepts(algebra("E(a x) = E(b x)", placed=[("a = b", lambda side: Term("E", side * term("x")))]))
    assert not accepts(algebra("E(x) = E(y)", placed=[("x = y", lambda side: Term("E", side))]))
    assert not accepts(algebra("E(x / x) = 1", background="1 <= n and x is positive"))


def test_a_context_captures_no_index():
    i = Symbol("i", kind="integer")
    equation = Term("eq", Term("member", var(i), data=symbol("f_1")), term("a"))

    def total(body):
        return Term("sum", body, number(1), term("n"), data=(i,))

    assert not accepts(algebra(Term("eq", *map(total, equation.args)), placed=[(equation, total)]))


def test_generalise():
    assert accepts(step("generalise", every("a", "b = c"), "b = c"))
    assert accepts(step("generalise", surely("b = c"), "b = c"))
    assert not accepts(step("generalise", every("a", "a = c"), "b = c"))
    assert not accepts(step("generalise", every("b", "b = c"), "b = c"))
    assert not accepts(step("generalise", surely("x = c"), "x = c"))
    by_size = step("logic", "n = 1", "A = B", "A = B implies n = 1")
    assert not accepts(step("generalise", every("n", "n = 1"), by_size))


@pytest.mark.parametrize(
    ("general", "values", "conclusion", "valid"),
    [
        (every("a b", "a <= b"), ["b", "a"], "b <= a", True),
        (every("a", "a <= E(y)"), ["x"], "x <= E(y)", True),
        (every("x", "E(x) = 0"), ["x y"], "E(x y) = 0", True),
        (every("a", "E(a y) = a E(y)"), ["x"], "E(x y) = x E(y)", False),
        (every("a", "Var(a) = 0"), ["x"], "Var(x) = 0", False),
        (every("a", "a <= b"), ["c"], "c <= c", False),
        (every("a b", "a <= b"), ["c"], "c <= b", False),
        (every("k", "k <= 0 or 1 <= k"), ["a"], "a <= 0 or 1 <= a", False),
        (every("a", "tr(a) = a"), ["A"], "tr(A) = tr(A)", False),
        (say("f_i <= 1 for i in 1..n"), ["0"], "f_0 <= 1", False),
    ],
)
def test_specialise(general, values, conclusion, valid):
    assert accepts(step("specialise", conclusion, general, data=tuple(map(term, values)))) == valid


def test_instance():
    def instance(conclusion, theorem, old, new):
        return step("instance", conclusion, theorem, data=((symbol(old), term(new)),))

    def evident(statement):
        return step("discharge", f"{statement} implies {statement}", statement)

    assert accepts(instance("c = b implies c = b", evident("a = b"), "a", "c"))
    assert not accepts(instance("c = b implies a = b", evident("a = b"), "a", "c"))
    assert not accepts(instance("c = b", "a = b", "a", "c"))
    assert not accepts(instance("E(x) = b implies E(x) = b", evident("E(a) = b"), "a", "x"))
    assert not accepts(instance("w_1 = b implies w_1 = b", evident("z_1 = b"), "z_1", "w_1"))
    assert not accepts(instance("tr(A) = 1 implies tr(A) = 1", evident("tr(A) = n"), "n", "1"))


def test_induction():
    conclusion, onward = every("k", "2 <= k implies f_k = 0"), every("k", "2 <= k and f_k = 0 implies f_(k + 1) = 0")
    assert accepts(step("induction", conclusion, "f_2 = 0", onward))
    assert not accepts(step("induction", conclusion, "f_1 = 0", onward))
    assert not accepts(step("induction", conclusion, onward))
    assert not accepts(step("induction", conclusion, "f_2 = 0", onward.args[0]))
    assert not accepts(step("induction", every("k", "1 <= k implies f_k = 0"), "f_1 = 0", onward))
    real = every("a", "0 <= a and sin(a) = 0 implies sin(a + 1) = 0")
    assert not accepts(step("induction", every("a", "0 <= a implies sin(a) = 0"), "sin(0) = 0", real))


@pytest.mark.parametrize(
    ("conclusion", "premise", "valid"),
    [
        ("sum(f_i - a for i in 1..n) = 0", "f_i = a for i in 1..n", True),
        ("sum(f_i - a for i in 1..n) is psd", "f_i > a for i in 1..n", True),
        ("E(y - x) is psd", surely("x <= y"), True),
        ("sum(f_i - a for i in 1..n) > 0", "f_i > a for i in 1..n", False),
        ("sum(f_i - a for i in 1..n) = 0", "f_i = a for i in 2..n", False),
        ("sum(f_i - a for i in 1..n) = 0", "f_i != a for i in 1..n", False),
        ("E(x - y) is psd", surely("x <= y"), False),
        ("E(y - x) is psd", "x <= y", False),
    ],
)
def test_accumulate(conclusion, premise, valid):
    assert accepts(step("accumulate", conclusion, premise)) == valid


def test_outcome():
    assert accepts(step("outcome", "x = y", surely("x = y")))
    assert not accepts(step("outcome", surely("x = y"), "x = y"))
    assert not accepts(step("outcome", "x = y", "not x = y"))


def test_optimum():
    def concluded(optimum, at_point):
        return Term("and", Term("eq", term(optimum), term(at_point)), Term("attained", term(optimum)))

    best = "b in argmin(exp(a) - a over a)"
    assert accepts(step("optimum", concluded("min(exp(a) - a over a)", "exp(b) - b"), best))
    assert not accepts(step("optimum", concluded("max(exp(a) - a over a)", "exp(b) - b"), best))
    assert not accepts(step("optimum", concluded("min(exp(a) - a over a)", "exp(c) - c"), best))
    assert not accepts(step("optimum", concluded("min(exp(a) - a over a where a > 1)", "exp(b) - b"), best))
    assert not accepts(step("optimum", concluded("min(E(a y) over a)", "E(x y)"), "x in argmin(E(a y) over a)"))


def test_an_optimal_point_is_feasible():
    best = prepared(say("b in argmin(log(a) over a where a >= 1)"))
    assert accepts(logic(say("b >= 1 and b > 0"), assumed(best)))


@pytest.mark.parametrize(
    "statement", ["y in argmin(E((y - c)^2) over c)", "argmin((k - 1)^2 over k) = argmin((a - 1)^2 (2 a - 1)^2 over a)"]
)
def test_statements_about_optima_that_cannot_be_unfolded(statement):
    assert meaning(prepared(say(statement))) is None


def test_axiom_and_lemma():
    (quotient,) = axioms()["definition of the quotient"]
    lemma = Certificate((Step("axiom", quotient, (), "definition of the quotient"),))
    cited = step("lemma", verify(lemma).statement, data=("quotient", lemma))
    assert verify(certificate(cited)).axioms == ("definition of the quotient",)
    assert not accepts(step("axiom", quotient, data="spectral theorem"))
    assert not accepts(step("axiom", quotient.args[1], data="definition of the quotient"))
    assert not accepts(step("axiom", FALSE, data="no such axiom"))
    assert not accepts(step("lemma", "a = b", data=("open", certificate(assumed(say("a = b"))))))
