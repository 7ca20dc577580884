import numpy as np
import pytest

from symcheck.errors import InputError
from symcheck.solvers.gallery.cases import cases_for
from symcheck.solvers.gallery.user_files import user_problems
from symcheck.solvers.kinds import kind_of
from symcheck.solvers.options import Options


@pytest.mark.parametrize(
    "kind, stated",
    [
        *((kind, {"dtype": dtype}) for kind in ("eigh", "svd", "pca", "eig") for dtype in ("float64", "float32")),
        *((kind, {"dtype": "complex64"}) for kind in ("svd", "eig")),
        *((kind, {"truncated": True, "dtype": "float32"}) for kind in ("svd", "pca")),
        ("eigh", {"truncated": True, "generalised": True, "dtype": "complex64"}),
    ],
)
def test_the_cases_are_many_and_finite_and_in_the_precision(kind, stated):
    cases = cases_for(Options(kind, max_size=40, **stated))
    assert len(cases) >= 250
    for case in cases:
        for matrix in case.problem.matrices.values():
            assert matrix.dtype == stated["dtype"], case.name
            assert np.isfinite(matrix).all() or case.name.startswith(("nan-", "infinite-")), case.name
            assert kind != "eigh" or np.array_equal(matrix, matrix.conj().T, equal_nan=True), case.name


def test_a_case_is_the_same_in_every_release_and_changes_with_the_seed():
    def matrix(seed):
        return cases_for(Options("eigh", only="random-n2", seed=seed))[0].problem.A.tolist()

    assert matrix(0) == [[0.5657953090279879, -0.3660658061490363], [-0.3660658061490363, -0.41525881727773495]]
    assert matrix(0) != matrix(1)


def own(kind, *matrices):
    return [problem.A.tolist() for _, problem in user_problems(kind_of(Options(kind, matrices=matrices)))]


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", "2,-0.5\n-0.5,3\n"),
        ("a.csv", "\ufeff2;-0,5\r\n-0,5;3\r\n"),
        ("a.csv", '"","x","y"\n"x",2,-0.5\n"y",-0.5,3\n'),
        ("a.txt", "2.0e+00 -5.0e-01\n-5.0e-01 3.0e+00\n"),
        ("a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n2 2 3\n1 1 2\n2 1 -0.5\n2 2 3\n"),
        ("a.mtx", "%%MatrixMarket matrix array real symmetric\r\n% 1D\r\n2 2\r\n0.02D+02\r\n-5.d-1\r\n30.0-001\r\n"),
        ("a.csv", "0,1\n2,-0.5\n-0.5,3\n"),
        ("T_a.dat", "  2\n 1  2.0D+00 -5.0-001\n 2  3.0  0.0\n\n"),
    ],
)
def test_a_users_file_is_read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert own("eigh", tmp_path / name) == [[[2, -0.5], [-0.5, 3]]]


@pytest.mark.parametrize("field, entry", [("real", "1,5"), ("real", "1.5x2"), ("real", "1 5"), ("integer", "1.5")])
def test_no_part_of_a_matrix_market_entry_is_dropped(tmp_path, field, entry):
    (tmp_path / "a.mtx").write_text(f"%%MatrixMarket matrix coordinate {field} general\n1 1 1\n1 1 {entry}\n")
    with pytest.raises(InputError, match="a.mtx:3: this is not an entry"):
        own("svd", tmp_path / "a.mtx")


@pytest.mark.parametrize("name", ["a.npy", "a.csv", "a.txt"])
def test_a_wide_matrix_keeps_rows_and_columns_that_look_like_counts_and_totals(tmp_path, name):
    matrix = np.arange(1.0, 4)[:, None] * np.arange(1, 1001)
    np.save(tmp_path / "a.npy", matrix)
    np.savetxt(tmp_path / "a.csv", matrix, "%d", ",")
    np.savetxt(tmp_path / "a.txt", matrix)
    assert own("svd", tmp_path / name) == [matrix.tolist()]


def test_a_folder_and_an_array(tmp_path):
    np.save(tmp_path / "a.npy", [[0.1, 1e-300]])
    (tmp_path / "B_b.dat").write_text("2\n1 1 2\n2 3 0\n")
    (tmp_path / "notes.md").write_text("not a matrix")
    assert own("svd", tmp_path, [[7]]) == [[[1, 2], [0, 3]], [[0.1, 1e-300]], [[7]]]


@pytest.mark.parametrize(
    "kind, matrix, cause",
    [
        ("eigh", [[1, 2], [3, 4]], "row 1, column 2 holds 2.0"),
        ("eigh", [[1, 2, 3]], "square"),
        ("svd", [[1, np.nan]], "row 1, column 2 is not a finite"),
        ("svd", [1, 2], "shape"),
        ("svd", [[1j]], "complex"),
        ("svd", np.zeros((1001, 1000)), "limit is"),
        ("pca", [[1, 2]], "two rows"),
        ("svd", "missing.npy", "missing.npy"),
    ],
)
def test_a_bad_matrix_is_refused_with_its_cause(kind, matrix, cause):
    with pytest.raises(InputError, match=cause):
        own(kind, matrix)


@pytest.mark.parametrize(
    "stated, cause",
    [
        ({"only": "rnadom-*"}, "no case is named"),
        ({"max_size": 0}, "no case lies"),
        ({"tolerance": float("nan")}, "tolerance"),
        ({"dtype": "int32"}, "dtype"),
        ({"ddof": 0}, "ddof does not apply"),
        ({"which": "smallest"}, "truncated solver only"),
        ({"truncated": True, "k": 0}, "whole number"),
        ({"truncated": True, "approximate": 0.1}, "largest magnitude"),
        ({"generalised": True, "matrices": ["a.npy"]}, "is a pair"),
        ({"generalised": True, "matrices": [(np.eye(2), np.diag([1, -1]))]}, "not positive definite"),
        ({"generalised": True, "matrices": [(np.eye(2), np.eye(3))]}, "B has shape"),
        ({"dtype": "complex128", "matrices": [[[1, 1j], [1j, 1]]]}, "not Hermitian"),
    ],
)
def test_bad_options_are_refused(stated, cause):
    with pytest.raises(InputError, match=cause):
        cases_for(Options("eigh", **stated))
