from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.numeric.certificate import Rounded
from symcheck.numeric.limbs import (
    BITS,
    LIMB_BOUND,
    MAX_TERMS,
    NOTHING,
    Limbs,
    difference_size,
    entry_product,
    matrix_product,
    row_product,
    total,
)
from symcheck.numeric.running_products import RunningVectors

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


def exact_parts(limbs):
    """The real and the imaginary part, of limbs that need not be carried."""
    wholes = [
        sum(plane.astype(np.int64).astype(object) << BITS * index for index, plane in enumerate(planes))
        for planes in (limbs.planes.real, limbs.planes.imag)
    ]
    return np.array(wholes) * Fraction(2) ** (BITS * limbs.place)


def times(left, right, product=np.matmul):
    (a, b), (c, d) = exact_parts(left), exact_parts(right)
    return np.array([product(a, c) - product(b, d), product(a, d) + product(b, c)])


def squared_moduli(limbs):
    return (exact_parts(limbs) ** 2).sum(axis=0)


def random_planes(random, shape, bound, is_complex):
    real, imaginary = random.integers(-bound, bound + 1, (2, *shape)).astype(float)
    return real + 1j * imaginary if is_complex else real


@quick
@given(matrices, matrices, matrices, st.lists(st.integers(-70, 70), min_size=3, max_size=3), st.integers(-120, 250))
def test_complex_arithmetic_is_exact(a, b, real, shifts, floor):
    z = a + Limbs(b.planes * 1j, b.place)
    assert z.is_well_formed() and (exact_parts(z) == [exact(a), exact(b)]).all()
    assert (exact_parts(z.H) == [exact(a).T, -exact(b).T]).all()
    for other in (z.H, real):
        column = Limbs(other.planes[:, :, :1], other.place)
        assert (exact_parts(other @ z) == times(other, z)).all()
        assert (exact_parts(total(entry_product(other, z))) == times(other, z, np.multiply)).all()
        assert (exact_parts(total(row_product(column.reshape(3), z))) == times(column, z, np.multiply)).all()
    assert (exact_parts(z.shifted(np.array(shifts))) == exact_parts(z) * [Fraction(2) ** s for s in shifts]).all()
    assert z.size() == NOTHING if not z.planes.any() else squared_moduli(z).max() < Fraction(4) ** z.size()
    assert squared_moduli(z.truncated(floor) - z).max() < Fraction(4) ** floor


def test_complex_products_of_the_largest_limbs_do_not_round():
    real, imaginary = LIMB_BOUND - np.random.default_rng(0).integers(0, 9, (2, 6, 1, MAX_TERMS // 2))
    z = Limbs(real + 1j * imaginary, 0)
    assert (exact_parts(z @ z.H)[0] == squared_moduli(z).sum()).all()


@pytest.mark.parametrize("seed", range(24))
def test_the_size_of_a_difference_is_a_close_bound(seed):
    random = np.random.default_rng(seed)
    left = Limbs(random_planes(random, (6, 25, 25), 2**52 - 1, seed % 2), -3)
    difference = Limbs(random_planes(random, (1, 25, 25), 2 ** int(random.integers(19)), seed % 3), seed // 2 - 5)
    right = total([left], [difference])
    assert 0 <= difference_size([left], [right]) - difference.size() <= 1
    assert difference_size([left], [total([left])]) == NOTHING


@pytest.mark.parametrize("is_complex", [False, True])
@pytest.mark.parametrize(("bits", "kept"), [(10, True), (42, True), (58, False)])
def test_running_products_are_exact_or_withheld(bits, kept, is_complex):
    random = np.random.default_rng(bits)
    matrix, metric = (Limbs(random_planes(random, (3, 4, 4), LIMB_BOUND, is_complex), -2) for _ in range(2))
    matrix.planes[-1] = random_planes(random, (4, 4), 9, is_complex)  # Short enough to join the next plane.
    vectors = RunningVectors(Rounded(matrix, NOTHING), Rounded(metric, NOTHING), 5, matrix.planes.dtype)
    for last in (1, 3, 3, 4):
        vectors.add(random_planes(random, (4, 4), 2**bits, is_complex) / 3, last, split=bits > 20)
    candidate = vectors.candidate([0] * 4, 0)
    for image, factor in [(candidate.matrix_image, matrix), (candidate.metric_image, metric)]:
        assert (exact_parts(image) == times(candidate.vectors, factor)).all() if kept else image is None


def test_a_product_too_long_to_be_exact_is_refused():
    row = Limbs(np.ones((1, 1, MAX_TERMS + 1)), 0)
    with pytest.raises(OverflowError):
        row @ row.T
