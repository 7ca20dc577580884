from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.numeric.limbs import (
    BITS,
    LIMB_BOUND,
    MAX_TERMS,
    NOTHING,
    Limbs,
    entry_product,
    matrix_product,
    row_product,
    total,
)

quick = settings(derandomize=True, deadline=None, max_examples=60)
entries = st.integers(-(2**130), 2**130) | st.builds(
    lambda bits, step: 2**bits + step, st.integers(0, 130), st.integers(-1, 1)
)
matrices = st.builds(
    lambda values, place: Limbs.from_integers(values, place).reshape(3, 3),
    st.lists(entries, min_size=9, max_size=9),
    st.integers(-5, 5),
)


def exact(limbs):
    """The value by its definition, with none of the code under test."""
    assert limbs.is_well_formed()
    whole = sum(plane.astype(np.int64).astype(object) << BITS * index for index, plane in enumerate(limbs.planes))
    return whole * Fraction(2) ** (BITS * limbs.place)


@quick
@given(st.lists(entries, min_size=1, max_size=5))
def test_integers_survive_the_round_trip(values):
    limbs = Limbs.from_integers(values)
    assert list(exact(limbs)) == values
    assert [value << BITS * limbs.place for value in limbs.integers()] == values


@quick
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4))
def test_floats_are_read_exactly(values):
    assert list(exact(Limbs.from_floats(np.array(values)))) == list(map(Fraction, values))


@quick
@given(matrices, matrices)
def test_arithmetic_is_exact(a, b):
    column = Limbs(a.planes[:, :, 0], a.place)
    assert (exact(a + b) == exact(a) + exact(b)).all()
    assert (exact(a - b) == exact(a) - exact(b)).all()
    assert (exact(a.T @ b) == exact(a).T @ exact(b)).all()
    assert (exact(total(entry_product(a, b))) == exact(a) * exact(b)).all()
    assert (exact(total(row_product(column, b))) == exact(column)[:, None] * exact(b)).all()


@quick
@given(matrices, st.integers(-120, 250))
def test_size_and_truncation_are_bounds(a, floor):
    largest = np.abs(exact(a)).max()
    if largest:
        assert Fraction(2) ** (a.size() - 3) < largest < Fraction(2) ** a.size()
    else:
        assert a.size() == NOTHING
    assert np.abs(exact(a.truncated(floor)) - exact(a)).max() < Fraction(2) ** floor


@pytest.mark.parametrize(("rows", "inner", "count"), [(2, MAX_TERMS // 3, 3), (2, MAX_TERMS // 2, 9), (26, 40, 4)])
def test_products_of_the_largest_limbs_do_not_round(rows, inner, count):
    planes = LIMB_BOUND - np.random.default_rng(0).integers(0, 9, (count, rows, inner))
    a = Limbs(planes.astype(float), 0)

    whole = np.vectorize(int, otypes=[object])(exact(a))
    doubled = total([*matrix_product(a, a.T), *matrix_product(a, a.T)])
    assert (exact(doubled) == 2 * whole @ whole.T).all()


def test_a_product_too_long_to_be_exact_is_refused():
    row = Limbs(np.ones((1, 1, MAX_TERMS + 1)), 0)
    with pytest.raises(OverflowError):
        row @ row.T
