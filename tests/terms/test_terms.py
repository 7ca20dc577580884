"""Terms are interned and well shaped, and substitution means what evaluation says."""

import pickle
from dataclasses import replace
from random import Random

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from symcheck.terms.claims import links
from symcheck.terms.shapes import ShapeError
from symcheck.terms.symbols import ONE, Size, Symbol
from symcheck.terms.term import Term, integer, number, substitute, var
from symcheck.terms.text import to_text
from tests.kernel.phrases import say, symbol, term
from tests.kernel.random_terms import K, Terms, differ, random_instance, random_term, value

I, J = Symbol("i", kind="integer"), Symbol("j", kind="integer")
SIZES = st.lists(st.tuples(st.sampled_from([(), (I,), (J,), (I, J)]), st.integers(-4, 4)), max_size=4).map(Size)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(SIZES, SIZES, st.integers(-5, 5), st.integers(-5, 5))
def test_sizes_are_polynomials(a, b, i, j):
    at = {I: i, J: j}.get
    x, y = a.value(at), b.value(at)
    assert [size.value(at) for size in (a + b, a - b, a * b, -a)] == [x + y, x - y, x * y, -x]
    assert a.replace({I: b, J: Size.of(I)}).value(at) == a.value({I: y, J: i}.get)
    assert a * b is b * a
    assert integer(a).size is a


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.integers(0))
def test_substitution_agrees_with_evaluation(seed):
    """The new value has a free index of the name that the term's own sums bind."""
    random, original = Random(seed), random_term(seed)
    constants = [s for s in sorted(original.free) if s.kind == "real" and s.is_single]
    assume(constants)
    old = random.choice(constants)
    new = Terms(random).term(old.shape, 1) * var(I)
    instance = random_instance(random, original.free | new.free)
    instance = replace(instance, integers={**instance.integers, I: 7})
    assume(inner := value(new, instance))
    assume(expected := value(original, replace(instance, values={**instance.values, old: [inner]})))
    assert not differ(value(substitute(original, {old: new}), instance), expected)


def test_substitution_is_simultaneous_and_leaves_bound_variables():
    assert substitute(term("a - b"), {symbol("a"): term("b"), symbol("b"): term("a")}) is term("b - a")
    total = term("sum(f_i for i in 1..n)")
    assert substitute(total, {total.data[0]: number(1)}) is total
    best = term("max(a b over a)")
    moved = substitute(best, {symbol("b"): var(best.data[0])})
    assert moved.free == {best.data[0]}


@pytest.mark.parametrize(
    ("old", "new", "text"),
    [
        ("a", "c", "diff(c b, c)"),
        ("a", "b", "(diff(a b, a) at a = b)"),
        ("a", "2 c", "(diff(a b, a) at a = 2 c)"),
        ("b", "a", "(diff(a b, a) at b = a)"),
    ],
)
def test_a_derivative_captures_nothing(old, new, text):
    assert to_text(substitute(term("diff(a b, a)"), {symbol(old): term(new)})) == text


def test_a_bound_variable_takes_its_new_size():
    best = term("max(u' u over u)")
    assert substitute(best, {symbol("n"): number(2)}).data[0].shape == (Size.of(2), ONE)


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("tr(A)", "A", "R"),
        ("tr(A)", "n", "m"),
        ("k + 1", "k", "a"),
        ("f_1", "f_1", "a"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(text, old, new):
    with pytest.raises(ShapeError):
        substitute(term(text), {symbol(old): term(new)})


@pytest.mark.parametrize(
    ("op", "args", "data"),
    [
        ("add", ["A", "a"], None),
        ("mul", ["A", "R"], None),
        ("mul", ["A"], None),
        ("tr", ["R"], None),
        ("le", ["u", "v"], None),
        ("pow", ["A", "a"], None),
        ("part", ["A", "k"], None),
        ("part", ["u", "a"], None),
        ("and", ["a"], None),
        ("is", ["R"], "symmetric"),
        ("is", ["A"], "tidy"),
        ("block", ["A", "R"], (2,)),
        ("num", [], "-1"),
        ("sum", ["a", "1", "n"], (K,)),
        ("grad", ["a", "x"], None),
    ],
)
def test_an_ill_shaped_term_cannot_be_built(op, args, data):
    with pytest.raises(ShapeError):
        Term(op, *map(term, args), data=data)


def test_a_size_cannot_be_bound_while_a_name_depends_on_it():
    with pytest.raises(ShapeError):
        Term("every", say("A = B"), data=(symbol("n"),))


@pytest.mark.parametrize(("text", "is_random"), [("a x", True), ("E(x) z_1", True), ("E(x) Var(z_1)", False)])
def test_what_depends_on_the_outcome(text, is_random):
    assert term(text).is_random == is_random


def test_terms_stay_interned_through_pickling():
    terms = [random_term(seed) for seed in range(20)]
    assert all(a is b for a, b in zip(pickle.loads(pickle.dumps(terms)), terms, strict=True))


def test_links():
    assert links(say("a > 0 implies a = b <= c")) == [say("a > 0 implies a = b"), say("a > 0 implies b <= c")]
    assert links(say("0 < f_i < 1 for i in 1..n")) == [say("0 < f_i for i in 1..n"), say("f_i < 1 for i in 1..n")]
    assert len(links(say("a = b or a < b < c"))) == 1


@pytest.mark.parametrize(("value", "field"), [(number(2), "op"), (I, "name"), (ONE, "constant")])
def test_nothing_that_is_interned_can_be_changed(value, field):
    with pytest.raises(AttributeError):
        setattr(value, field, None)
    with pytest.raises(AttributeError):
        delattr(value, field)


@pytest.mark.parametrize(("op", "data"), [("neg", "2"), ("def", "M"), ("is", None)])
def test_a_payload_has_its_operators_type(op, data):
    with pytest.raises(ShapeError, match="cannot carry"):
        Term(op, number(1), data=data)
