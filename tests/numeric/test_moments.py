from fractions import Fraction

import flint
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from symcheck import InputError, exact_covariance
from symcheck.numeric.moments import Moments


def by_definition(rows, ddof=1):
    table = flint.fmpq_mat([[flint.fmpq(*Fraction(x).as_integer_ratio()) for x in row] for row in rows])
    count = table.nrows()
    ones = flint.fmpq_mat(count, 1, [1] * count)
    centred = table - ones * (ones.transpose() * table / count)
    return centred.transpose() * centred / (count - ddof)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    arrays(
        float,
        st.tuples(st.integers(2, 6), st.integers(1, 3)),
        elements=st.floats(allow_nan=False, allow_infinity=False),
    ),
    st.integers(0, 1),
)
def test_any_floats(table, ddof):
    assert exact_covariance(table, ddof) == by_definition(table.tolist(), ddof)


def test_long_tables_with_rows_that_need_more_limbs():
    table = np.random.default_rng(0).standard_normal((11_000, 4)) + [0, 1e9, 0, 0]
    table[:, 2] = np.nextafter(2, 0)  # Every limb is the largest there is.
    table[::700, 3] *= 1e-40
    assert exact_covariance(table) == by_definition(table.tolist())


def test_chunks_of_any_kind_add_up():
    floats, rationals = [[0.1, 2.5], [1e20, -3.0]], [["0.1", Fraction(1, 3)], [7, "1e-30"]]
    moments = Moments(2)
    moments.add_floats(np.array(floats))
    moments.add_rationals(rationals)
    moments.add_floats(np.empty((0, 2)))
    moments.add_products(np.array([[144, 60, 12], [60, 25, 5], [12, 5, 1]], object), [Fraction(1, 10), Fraction(100)])
    rows = [*floats, *rationals, ["1.2", 500]]
    assert moments.count == 5
    assert moments.covariance() == by_definition(rows)
    assert Fraction(str(moments.mean()[0, 1])) == sum(Fraction(row[1]) for row in rows) / 5


def test_an_offset_costs_no_digit():
    assert exact_covariance(1e9 + np.arange(10.0)[:, None])[0, 0] == flint.fmpq(55, 6)


@pytest.mark.parametrize(
    ("table", "ddof", "message"),
    [
        ([[1.0, 2.0]], 1, "needs 2 rows at least"),
        (np.array([[1.0, 2.0], [3.0, np.inf]]), 1, r"entry \[1, 1\] is inf"),
        ([[1], ["x"]], 1, r"entry \[1, 0\] is 'x'"),
        ([[1], [2]], -1, "ddof must be"),
    ],
)
def test_bad_input_is_named(table, ddof, message):
    with pytest.raises(InputError, match=message):
        exact_covariance(table, ddof)


def test_a_chunk_of_another_width_is_refused():
    with pytest.raises(InputError, match="rows of 2 columns"):
        Moments(2).add_floats(np.ones((4, 3)))


def test_a_chunk_that_is_not_finite_is_refused():
    with pytest.raises(InputError, match="column 1 holds a value that is not finite"):
        Moments(2).add_floats(np.array([[1.0, np.nan]]))
