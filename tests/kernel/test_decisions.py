"""The two decision procedures, against brute force."""

from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.kernel.integers import Integers
from symcheck.kernel.proofs import RULES, Rejected
from symcheck.terms.symbols import Size, Symbol
from symcheck.terms.term import Term, number, var

UNKNOWNS = i, j, k = [Symbol(name, kind="integer") for name in "ijk"]
GRID = [dict(zip(UNKNOWNS, point, strict=True)) for point in product(range(-3, 4), repeat=3)]
SIZES = st.lists(
    st.tuples(st.sampled_from([(), (), (i,), (j,), (k,), (i,), (i, j), (i, i)]), st.integers(-3, 3)), max_size=3
).map(Size)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(SIZES, max_size=4), st.lists(SIZES, max_size=2), SIZES)
def test_what_the_integer_facts_imply_is_true(nonnegative, nonzero, other):
    integers = Integers(nonnegative, nonzero)
    points = [
        p.get for p in GRID if all(x.value(p.get) >= 0 for x in nonnegative) and all(x.value(p.get) for x in nonzero)
    ]
    near = [other + fact + shift for fact in nonnegative for shift in (-1, 0)] + [
        fact - 1 for fact in nonnegative + nonzero
    ]
    for size in (other, *near):
        assert not integers.nonnegative(size) or all(size.value(point) >= 0 for point in points)
        assert not integers.nonzero(size) or all(size.value(point) for point in points)
    assert all(integers.nonnegative(fact + 1) for fact in nonnegative if fact.symbols)


LETTERS = [Term("le", var(Symbol(name)), number(0)) for name in "abcd"]
TABLES = {
    "and": lambda *parts: all(parts),
    "or": lambda *parts: any(parts),
    "not": lambda a: not a,
    "implies": lambda a, b: b or not a,
    "iff": lambda a, b: a == b,
}
FORMULAS = st.recursive(
    st.sampled_from(LETTERS),
    lambda parts: (
        st.builds(Term, st.just("not"), parts)
        | st.builds(Term, st.sampled_from(["implies", "iff"]), parts, parts)
        | st.builds(lambda op, args: Term(op, *args), st.sampled_from(["and", "or"]), st.lists(parts, max_size=3))
    ),
    max_leaves=8,
)


def truth(formula, row):
    return (
        row[LETTERS.index(formula)]
        if formula.op == "le"
        else TABLES[formula.op](*(truth(x, row) for x in formula.args))
    )


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(FORMULAS, max_size=3), FORMULAS)
def test_the_tableau_agrees_with_truth_tables(premises, conclusion):
    rows = [
        row for row in product((False, True), repeat=len(LETTERS)) if all(truth(premise, row) for premise in premises)
    ]
    try:
        RULES["logic"](conclusion, premises, None)
    except Rejected:
        assert not all(truth(conclusion, row) for row in rows)
    else:
        assert all(truth(conclusion, row) for row in rows)
