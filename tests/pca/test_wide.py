"""Tables with more than 500 columns, against the route through the covariance and against NumPy."""

import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.api import analysis
from symcheck.errors import InputError
from symcheck.numeric.precise import as_fraction

FRACTIONS = st.fractions(-50, 50, max_denominator=12)
FLOATS = st.floats(-1e30, 1e30).map(lambda x: x if abs(x) > 1e-30 else 0.0)


def tables(entries):
    return st.lists(st.lists(entries, min_size=5, max_size=5), min_size=2, max_size=4)


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(tables(FRACTIONS) | tables(FLOATS), st.booleans())
def test_the_gram_matrix_gives_what_the_covariance_gives(rows, correlation):
    correlation &= all(len(set(column)) > 1 for column in zip(*rows, strict=True))
    narrow = symcheck.pca(rows, correlation=correlation)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(analysis, "WIDE_FROM", 5)
        wide = symcheck.pca(rows, correlation=correlation)
    assert wide.is_wide and (wide.centroid, wide.variances) == (narrow.centroid, narrow.variances)
    for k, value in enumerate(map(as_fraction, wide.eigenvalues)):
        radius, other = as_fraction(wide.radii[k]), as_fraction(narrow.eigenvalues[k])
        assert abs(value - other) <= radius + as_fraction(narrow.radii[k]) and radius <= value / 10**50
        if value and not any(k in run for run in wide.repeated):
            assert wide.components[:, k] == pytest.approx(narrow.components[:, k], abs=1e-12)
    assert wide.kaiser == narrow.kaiser


@pytest.fixture(scope="module")
def spectra(tmp_path_factory):
    """A numbered header, labels, columns of unlike scale, a number too long for the quick parser, and a total."""
    random = np.random.default_rng(0)
    X = (random.standard_normal((24, 1200)) * 10.0 ** random.integers(-1, 5, 1200)).round(3)
    texts = [[f"{x:.3f}" for x in row] for row in X]
    texts[2][7] += "0" * 70
    rows = [["sample", *(f"{400 + j / 2}" for j in range(1200))], *([f"s{k}", *row] for k, row in enumerate(texts))]
    path = tmp_path_factory.mktemp("wide") / "spectra.csv"
    path.write_text(
        "# a long preamble\n" * 300 + "\n".join(map(",".join, [*rows, ["Somme", *(f"{x:.3f}" for x in X.sum(axis=0))]]))
    )
    return path, X, texts


@pytest.mark.parametrize("correlation", [False, True])
def test_a_wide_file_against_numpy(spectra, correlation):
    path, X, texts = spectra
    result = symcheck.pca(path, correlation=correlation)
    Z = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if correlation else 1)
    _, singular, axes = np.linalg.svd(Z, full_matrices=False)
    assert list(map(float, result.eigenvalues)) == pytest.approx([*singular[:23] ** 2 / 23, 0], rel=1e-12)
    assert np.abs(axes[:23] @ result.components) == pytest.approx(np.eye(23), abs=1e-10)
    assert np.sort(result.points, axis=0) == pytest.approx(np.sort(Z @ result.components[:, :2], axis=0))
    assert result.centroid[7] == sum(Fraction(row[7]) for row in texts) / 24


def test_the_reports_stay_short(spectra):
    result = symcheck.pca(spectra[0])
    heaviest = result.columns[np.abs(result.components[:, 0]).argmax()]
    assert len(repr(result).splitlines()) < 200 and f"\n  {heaviest} " in repr(result)
    report = json.loads(result.to_json())
    assert (report["matrix"], len(report["eigenvalues"]), np.shape(report["components"])) == (None, 24, (23, 1200))
    assert result.to_html().count("<figure>") == 4


@pytest.mark.parametrize(("rows", "rank"), [(np.ones((3, 600)), 0), (np.outer([1, 2, 5], np.arange(600)), 1)])
def test_degenerate_tables(rows, rank):
    result = symcheck.pca(rows)
    assert result.components.shape == (600, rank) and repr(result) and result.to_json()
    with pytest.raises(InputError, match="constant column"):
        symcheck.pca(rows, correlation=True)
