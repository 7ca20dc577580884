"""Complex matrices and pairs (A, B), against mpmath."""

import decimal
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import numpy as np
import pytest
import scipy.sparse
import sympy

from symcheck import InputError, certified_eigh, certified_svdvals, jacobi, power


def draw(random, shape, is_complex):
    return random.standard_normal(shape) + (1j * random.standard_normal(shape) if is_complex else 0)


def draw_integers(random, shape, is_complex):
    return np.rint(2 * draw(random, shape, is_complex))


def hermitian(matrix):
    return matrix / 2 + matrix.conj().T / 2


def with_values(random, values, is_complex):
    basis = np.linalg.qr(draw(random, (len(values), len(values)), is_complex))[0]
    return hermitian((basis * values) @ basis.conj().T)


def graded(random, matrix, decades):
    grades = 10.0 ** random.uniform(-decades, decades, len(matrix))
    return matrix * np.outer(grades, grades)


def gram(factor):
    return factor @ factor.conj().T


def nearly_singular(random, order, is_complex):
    """Exact, as its entries are small integers; of determinant one, with a condition that grows fast with n."""
    return gram(np.tril(draw_integers(random, (order, order), is_complex) * 999, -1) + np.eye(order))


MATRICES = {
    "random": lambda r, n, c: hermitian(draw(r, (n, n), c)),
    "repeated": lambda r, n, c: gram(draw_integers(r, (n, 1), c)) + 3 * np.eye(n),
    "clustered": lambda r, n, c: with_values(r, 1 + np.arange(n) // 3 + 1e-14 * np.arange(n), c),
    "graded": lambda r, n, c: graded(r, hermitian(draw(r, (n, n), c)), 15),
    "singular": lambda r, n, c: gram(draw_integers(r, (n, n // 2), c)),
    "huge": lambda r, n, c: hermitian(draw(r, (n, n), c)) * 1e300,
    "tiny": lambda r, n, c: hermitian(draw(r, (n, n), c)) * 1e-315,
    "zero": lambda r, n, c: np.zeros((n, n)),
}
METRICS = {
    "none": lambda r, n, c: None,
    "mild": lambda r, n, c: with_values(r, r.uniform(1, 9, n), c),
    "condition-1e14": lambda r, n, c: with_values(r, np.logspace(0, -14, n), c),
    "nearly-singular": nearly_singular,
    "graded": lambda r, n, c: graded(r, with_values(r, r.uniform(1, 9, n), c), 20),
    "huge": lambda r, n, c: with_values(r, r.uniform(1, 9, n), c) * 1e300,
    "tiny": lambda r, n, c: with_values(r, r.uniform(1, 9, n), c) * 1e-300,
    "hilbert": lambda r, n, c: [[Fraction(1, i + j + 10**9) for j in range(n)] for i in range(n)],
    "thirds": lambda r, n, c: [[Fraction(1 + min(i, j), 3) for j in range(n)] for i in range(n)],
}


def to_mpmath(matrix):
    return mpmath.matrix([[mpmath.mpmathify(entry) for entry in row] for row in np.asarray(matrix, object).tolist()])


def assert_enclosed(result, true_values, digits, relative):
    norm = max(map(abs, true_values))
    for true, value, radius in zip(true_values, result.values, result.radii, strict=True):
        assert abs(true - value) <= radius + norm * mpmath.eps**0.7
        assert radius <= (abs(value) if relative else norm) * mpmath.mpf(10) ** -digits


def assert_certified(A, B, digits, relative=True, working=500):
    result, order = certified_eigh(A, digits, B, relative=relative), len(A)
    with mpmath.workdps(working):
        tolerance, noise = mpmath.mpf(10) ** -digits, mpmath.eps**0.5
        metric = mpmath.eye(order) if B is None else to_mpmath(B)
        unit = mpmath.mnorm(metric, 1)
        factor = mpmath.cholesky(metric / unit) * mpmath.sqrt(unit)
        inverse = mpmath.inverse(factor)
        reduced = inverse * to_mpmath(A) * inverse.H
        values, rotation = mpmath.eigh((reduced + reduced.H) / 2)
        assert_enclosed(result, list(values)[::-1], digits, relative)
        found = result.vectors
        assert mpmath.mnorm(found.H * metric * found - mpmath.eye(order), 1) <= tolerance
        true = inverse.H * rotation
        weights = true.H * metric * found
        assert [index for cluster in result.clusters for index in cluster.indices] == list(range(order))
        for indices, angle in result.clusters:
            assert angle <= tolerance or not relative
            for j in indices:
                leak = mpmath.matrix([0 if order - 1 - i in indices else weights[i, j] for i in range(order)])
                assert mpmath.norm(leak) <= angle + noise
                assert mpmath.norm(true * leak) <= (angle + noise) * mpmath.norm(found[:, j]) or angle > 1
                largest = max(map(abs, found[:, j]))
                assert any(entry.imag == 0 and entry.real > largest * (1 - 1e-8) for entry in found[:, j])
    return result


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("matrix", MATRICES)
def test_families_against_mpmath(matrix, metric, seed=0):
    random = np.random.default_rng([seed, *f"{matrix} {metric}".encode()])
    order, digits = int(random.integers(1, 7)), int(random.integers(1, 60))
    A = MATRICES[matrix](random, order, metric == "none" or random.random() < 0.5)
    B = METRICS[metric](random, order, random.random() < 0.5)
    assert_certified(A, B, digits, relative=random.random() < 0.75)


@pytest.mark.parametrize("is_complex", [False, True])
def test_a_pair_with_known_repeated_and_zero_values(is_complex):
    order, random = 30, np.random.default_rng(0)
    factor = np.tril(draw_integers(random, (order, order), is_complex) * 9, -1) + np.eye(order)
    values = [5] * 10 + [2] * 3 + [0] * 7 + list(range(-1, -11, -1))
    result = certified_eigh((factor * values) @ factor.conj().T, 40, gram(factor))
    assert list(result.values) == values and result.radii[13:20] == (0,) * 7
    assert [len(cluster.indices) for cluster in result.clusters] == [10, 3, 7] + [1] * 10


@pytest.mark.parametrize("with_metric", [False, True])
@pytest.mark.parametrize("is_complex", [False, True])
def test_larger_problems_against_a_formula(is_complex, with_metric):
    order = 40
    path = hermitian(2 * np.eye(order, k=1) * (1j if is_complex else 1))
    result = certified_eigh(path, 100, 3 * np.eye(order) + path if with_metric else None)
    with mpmath.workdps(200):
        values = [2 * mpmath.cospi(mpmath.mpf(k) / (order + 1)) for k in range(1, order + 1)]
        assert_enclosed(result, [x / (3 + x) for x in values] if with_metric else values, 100, relative=True)
        first = result.vectors[:, 0]
        assert mpmath.norm(to_mpmath(path) * first - values[0] * first) < 1e-99
        assert abs(mpmath.norm(first) ** 2 * (3 + values[0] if with_metric else 1) - 1) < 1e-100
    assert result.float_vectors == pytest.approx(np.array(result.vectors.tolist(), complex), abs=1e-16, rel=1e-15)


def assert_solved_in_balls(A, B, digits, relative):
    """For orders at which mpmath is slow: Arb finds the matrix in the basis of the vectors, which must be diagonal."""
    result, order = certified_eigh(A, digits, B, relative=relative), len(A)
    with flint.ctx.workdps(2 * digits + 150):
        found = flint.acb_mat(result.vectors.tolist())
        adjoint, tolerance = found.conjugate().transpose(), flint.arb(10) ** -digits
        metric = adjoint * found if B is None else adjoint * flint.acb_mat(B.tolist()) * found
        assert all(abs(metric[i, j] - int(i == j)) < tolerance for i in range(order) for j in range(order))
        reduced = metric.solve(adjoint * flint.acb_mat(A.tolist()) * found)
        norm = max(abs(ball.mid()) for ball in result.balls)
        for i, ball in enumerate(result.balls):
            assert abs(reduced[i, i] - ball.mid()) < ball.rad()
            assert sum(abs(reduced[i, j]) for j in range(order) if j != i) < norm * tolerance
            assert ball.rad() < (abs(ball.mid()) if relative else norm) * tolerance


@pytest.mark.parametrize("decades", [2, 6, 10, 13, 15])
@pytest.mark.parametrize("kind", ["graded", "clustered", "pair"])
def test_close_values_at_larger_orders(kind, decades, seed=0):
    random = np.random.default_rng([seed, decades, *kind.encode()])
    order, is_complex = int(random.integers(8, 36)), random.random() < 0.5
    values = np.logspace(0, -decades, order)
    if kind == "clustered":
        values = np.arange(order) // 4 + 1 + np.arange(order) * 10.0**-decades
    A, B = with_values(random, values, is_complex), None
    if kind == "pair":
        A, B = MATRICES["random"](random, order, random.random() < 0.5), A
    assert_solved_in_balls(A, B, int(random.integers(1, 120)), relative=random.random() < 0.5)


@pytest.mark.parametrize("as_objects", [False, True])
@pytest.mark.parametrize("matrix", MATRICES)
def test_complex_singular_values_against_mpmath(matrix, as_objects, seed=0):
    random = np.random.default_rng([seed, as_objects, *matrix.encode()])
    wide = (MATRICES[matrix](random, 6, True) * (1 + 1j))[: random.integers(1, 7)]
    A, relative = wide if random.random() < 0.5 else wide.T, random.random() < 0.75
    result = certified_svdvals(to_mpmath(A) if as_objects else A, 30, relative=relative)
    with mpmath.workdps(300):
        assert_enclosed(result, list(mpmath.svd_c(to_mpmath(wide.T), compute_uv=False)), 30, relative)


def test_singular_values_of_a_long_complex_matrix():
    assert certified_svdvals(np.tile([[3, 4j], [3j, -4]], (5000, 1))).values == (500, 0)


HALVES = [[1, 0.375 - 0.5j], [0.375 + 0.5j, 1]]


@pytest.mark.parametrize(
    "matrix",
    [
        HALVES,
        *(np.array(HALVES, kind) for kind in (np.complex64, np.clongdouble, str, object)),
        *(make(HALVES) for make in (sympy.Matrix, mpmath.matrix, flint.acb_mat, scipy.sparse.csr_array)),
        sympy.Matrix([[8, 3 - 4 * sympy.I], [3 + 4 * sympy.I, 8]]) / 8,
        sympy.Matrix([[8, 5 * sympy.I], [-5 * sympy.I, 8]]) / 8,
        [[Fraction(1), "3/8 - 1/2i"], ["375e-3+5e-1j", "1+0j"]],
        [[1, "-.625j"], ["625e-3j", 1]],
    ],
    ids=lambda matrix: type(matrix).__name__,
)
def test_every_kind_of_complex_input(matrix):
    assert certified_eigh(matrix).values == (1.625, 0.375)
    assert certified_eigh(np.eye(2) * 39, B=matrix).values == (104, 24)


def test_complex_entries_are_not_rounded():
    with mpmath.workdps(60):
        entry = mpmath.mpc(0, 2**100 + 1)
        matrices = [[[0, entry], [-entry, 0]], [[0, f"{2**100 + 1}j"], [f"-{2**100 + 1}j", 0]]]
    for matrix in matrices:
        assert certified_eigh(matrix).values[0] == 2**100 + 1
    assert certified_eigh([[0, "i"], ["-i", 0]]).values == (1, -1)


def test_complex_ratios_with_no_short_common_denominator():
    q = [sympy.Rational(1, 10**200 + k) for k in range(3)]
    matrix = sympy.Matrix([[q[0], q[1] + sympy.I * q[2]], [q[1] - sympy.I * q[2], (q[1] ** 2 + q[2] ** 2) / q[0]]])
    result = certified_eigh(matrix, 30, B=matrix + sympy.eye(2) * matrix.trace())
    assert (result.values, result.radii[1]) == ((0.5, 0), 0)
    with pytest.raises(InputError, match="not Hermitian"):
        certified_eigh(sympy.Matrix([[q[0], q[1] + sympy.I * q[2]], [q[1] + sympy.I * q[2], 0]]))


@pytest.mark.parametrize(
    ("A", "B", "message"),
    [
        ([[1, 2j], [2j, 1]], None, r"not Hermitian: entry \[0, 1\] is 0.0 \+ 2.0j and entry \[1, 0\] is 0.0 \+ 2.0j"),
        ([[1, 0], [0, "1-1e-99j"]], None, r"not Hermitian: entry \[1, 1\] is 1 - 1e-99j, which is not real"),
        (np.array([[complex(1, np.nan)]]), None, "not finite"),
        ([["1+2+3j"]], None, r"is '1\+2\+3j', which is not a number"),
        ([[sympy.sqrt(-2)]], None, "not an integer, a fraction"),
        (np.eye(2), np.eye(3), "A is 2 x 2, but B is 3 x 3"),
        (np.eye(2), [[2, 1], [0, 2]], r"in B, the matrix is not symmetric.*\(B \+ B.T\)"),
        (np.eye(2), [[2, 1j], [1j, 2]], "in B, the matrix is not Hermitian"),
        (np.eye(2), [[1, 0], [0, np.inf]], r"in B, entry \[1, 1\] is inf"),
        (np.eye(2), np.zeros((2, 2)), r"not positive definite: entry \[0, 0\] is not positive"),
        (np.eye(2), np.diag([1, -1e-300]), r"not positive definite: entry \[1, 1\] is not positive"),
        (np.eye(2), [[1, 2], [2, 1]], "negative eigenvalue"),
        (np.eye(2), [[1e-300, 1e300], [1e300, 1e-300]], "negative eigenvalue"),
        (np.eye(2), [[1, 1], [1, 1 - Fraction(1, 10**300)]], "negative eigenvalue"),
        (np.zeros((2, 2)), [[1, 1j], [-1j, 1]], "singular"),
        (np.eye(2), [["1/3", 1], [1, 3]], "singular"),
    ],
)
def test_bad_input_is_named(A, B, message):
    with pytest.raises(InputError, match=message):
        certified_eigh(A, B=B)


def test_a_metric_in_the_place_of_the_digits():
    with pytest.raises(InputError, match="as B="):
        certified_eigh(np.eye(2), np.eye(2))


def test_a_metric_that_is_only_just_positive_definite():
    assert_certified([[1, 2], [2, -1]], [[1, 1], [1, 1 + Fraction(1, 10**300)]], 30, working=1500)


@pytest.mark.parametrize("digits", [1, 5])
def test_few_digits_of_a_pair_whose_first_error_exceeds_its_values(digits):
    random = np.random.default_rng(0)
    assert_certified(MATRICES["clustered"](random, 6, True), METRICS["hilbert"](random, 6, False), digits)


def test_zeros_of_a_pair_whose_metric_must_be_rounded_ever_finer():
    order = 13
    metric = METRICS["hilbert"](None, order, False)
    result = certified_eigh(np.ones((order, order)), 5, metric)
    inverse = flint.fmpq_mat([[flint.fmpq(*entry.as_integer_ratio()) for entry in row] for row in metric]).inv()
    assert result.balls[0].contains(flint.arb(sum(inverse.entries()))) and result.values[1:] == (0,) * (order - 1)


def test_threads_with_hostile_settings_agree_with_a_plain_call():
    def everything(seed):
        random = np.random.default_rng(seed)
        A, B = MATRICES["graded"](random, 5, seed % 2), METRICS["graded"](random, 5, seed % 3)
        A[0, 1:] = A[1:, 0] = 1e-310
        result, real = certified_eigh(A, 20 + seed, B), A.real
        balls = [(ball.mid().man_exp(), ball.rad().man_exp()) for ball in result.balls]
        exact = [result.values, result.radii, result.clusters, result.vectors.tolist(), balls, repr(result)]
        floats = [result.float_values, result.float_vectors, jacobi(real).values, power(real).values]
        return exact, [array.tolist() for array in floats], certified_svdvals(real.astype(str)).values

    def hostile(seed):
        with np.errstate(all="raise"), decimal.localcontext(prec=2):
            return everything(seed)

    expected = list(map(everything, range(8)))
    with mpmath.workprec(9), flint.ctx.workprec(9), ThreadPoolExecutor(4) as pool:
        found = list(pool.map(hostile, range(8)))
        assert (mpmath.mp.prec, flint.ctx.prec) == (9, 9)
    assert found == expected
