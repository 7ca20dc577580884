"""The normal form and the derivative rules keep a term's value."""

from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symcheck.evaluate.spectra import Bases
from symcheck.kernel.conditions import goal, prepared, type_facts
from symcheck.kernel.integers import is_dummy
from symcheck.kernel.normal_form import NormalForm
from symcheck.kernel.polynomials import Unsupported
from symcheck.prover.core.as_terms import term_of
from symcheck.terms.logic import TRUE, conjuncts
from symcheck.terms.records import OPERATORS
from symcheck.terms.shapes import DERIVATIVES, OPTIMA, STATEMENTS
from symcheck.terms.symbols import SCALAR
from symcheck.terms.term import Term
from tests.kernel.phrases import DECLARED, claim
from tests.kernel.random_terms import background, differ, random_instance, random_term, total_value, value


def compare(term, other, seed, provided=TRUE):
    """On a few instances, of which at least one must be defined."""
    random = Random(seed)
    instances = [random_instance(random, term.free) for _ in range(3)]
    instances = [each for each in instances if (met := value(Term("indicator", provided), each)) and met.scalar]
    bases = Bases({})
    pairs = [(found, total_value(other, one, bases)) for one in instances if (found := value(term, one, bases))]
    assume(pairs := [pair for pair in pairs if pair[1]])
    assert not any(differ(*pair) for pair in pairs)


def test_the_random_terms_hold_every_operator():
    used = frozenset().union(*(random_term(seed).ops for seed in range(1000)))
    assert set(OPERATORS) - used - STATEMENTS == {*DERIVATIVES, "partial", "at", *OPTIMA}


@pytest.mark.parametrize("entrywise", [False, True])
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0))
def test_the_normal_form_has_the_terms_value(entrywise, seed):
    term = random_term(seed)
    try:
        found = NormalForm(background(term), entrywise)(term)
    except Unsupported:
        assume(False)
    compare(term, term_of(found), seed)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.integers(0))
def test_the_formula_for_a_derivative_has_its_value(seed):
    term = random_term(seed, depth=2)
    variables = [node for node in term.walk() if node.op in ("var", "member") and node.data.kind == "real"]
    variables = [node for node in variables if node.free <= term.free]
    assume(variables)
    x = Random(seed).choice(variables)
    slope = Term("diff", term, x) if x.shape == SCALAR else Term("grad", Term("tr", term.T * term), x)
    try:
        formula = prepared(slope)
        obligations = goal([], [], Term("eq", slope, slope)).conclusion
    except Unsupported:
        assume(False)
    assume("partial" not in formula.ops)  # which the evaluator does not know
    compare(slope, formula, seed, Term("and", *list(conjuncts(obligations))[1:]))


def sides(text, entrywise=False):
    found = claim(f"{DECLARED} | let D : diagonal matrix n x n | let h : vector 2 n | claim {text}")
    nf = NormalForm(Term("and", *(fact for symbol in found.symbols for fact in type_facts(symbol))), entrywise)
    return [nf(side) for side in found.statement.args]


@pytest.mark.parametrize(
    ("equation", "same"),
    [
        ("sum(u[i] v[i] for i in 1..n) = v' u", True),
        ("sum(f_i for i in 1..k) + sum(f_i for i in k + 1..n) = sum(f_i for i in 1..n)", True),
        ("sum(f_i for i in 1..0) + prod(f_i for i in 1..0) = 1", True),
        ("u[1..k]' u[1..k] + u[k + 1..n]' u[k + 1..n] = u' u", True),
        ("E(z_j) = E(z_1)", True),
        ("E(z_j z_j) = E(z_1^2)", True),
        ("sum(D^i for i in 1..n)[1, 1] = sum(D[1, 1]^i for i in 1..n)", True),
        ("A^k A^k = A^(2 k)", True),
        # capture
        ("sum(D^i for i in 1..n)[1, 1] = n D[1, 1]", False),
        ("sum(sum(A[i, l] for l in 1..n) for i in 1..n) = n tr(A)", False),
        # an entry out of range is zero, but a function of it need not be
        ("sum(exp(u[i]) for i in 1..n + 1) = sum(exp(u[i]) for i in 1..n)", False),
        ("sum(exp(u[i]) for i in 0..n) = sum(exp(u[i]) for i in 1..n)", False),
        # empty blocks and n = 1
        ("det(0 A[2..n, 2..n]) = 0", False),
        ("norm(ones(n - 1)) / norm(ones(n - 1)) = 1", False),
        ("0^(n - 1) = 0", False),
        ("indicator(n > 1) = 1", False),
        # zero divisors and signs
        ("a / a = 1", False),
        ("(n - 1) / (n - 1) = 1", False),
        ("pinv(A B) = pinv(B) pinv(A)", False),
        ("sqrt(a^2) = a", False),
        ("sqrt(a b) = sqrt(a) sqrt(b)", False),
        # the choice of basis
        ("eigvecs(2 A' A) = eigvecs(A' A)", False),
        ("rightvecs(A) = eigvecs(A' A)", False),
        ("leftvecs(A') = rightvecs(A)", False),
        # chance
        ("E(x y) = E(x) E(y)", False),
        ("E(w_j) = E(w_1)", False),
        ("E(z_j z_k) = E(z_j) E(z_k)", False),
        ("E(z_1 x) = E(z_1) E(x)", False),
        ("E(1 / x) = 1 / E(x)", False),
    ],
)
def test_what_the_normal_form_takes_for_equal(equation, same):
    left, right = sides(equation)
    assert (left == right) == same


@pytest.mark.parametrize(
    "total",
    [
        "sum(sum(i h[2 n - l - 1] / (l + 2) for l in i + 1..n) for i in 1..n - 1)",
        "sum(sum(l sum(indicator(n - l <= i + l) for r in 1..n) for l in i..n) for i in 1..n)",
    ],
)
def test_no_index_escapes_from_nested_sums(total):
    assert not any(map(is_dummy, sides(f"{total} = 0")[0].free))


@pytest.mark.parametrize("text", ["sum(1 for i in 3..n)", "tr(I(n - 2))", "tr(A^(k - 2))"])
def test_what_may_be_negative_is_refused(text):
    with pytest.raises(Unsupported):
        sides(f"{text} = 0")


def test_a_derivative_has_no_normal_form_until_it_is_prepared():
    found = claim("let t : scalar | claim diff(t^2, t) = 2 t")
    nf = NormalForm(TRUE)
    with pytest.raises(Unsupported):
        nf(found.statement.args[0])
    assert nf(goal(found.symbols, (), found.statement).conclusion.args[0]) == nf(found.statement.args[1])
