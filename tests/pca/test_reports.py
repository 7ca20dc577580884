import base64
import json
import re
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main
from symcheck.report.components import plots


def run(*words):
    return CliRunner().invoke(main, ["pca", *map(str, words)])


def test_json(tmp_path):
    (tmp_path / "t.csv").write_text("name,x,y\na,0.1,0\nb,0.2,0\nc,0.4,0\n")
    report = json.loads(run(tmp_path / "t.csv", "--format", "json", "--digits", 12).stdout)
    assert (report["rows"], report["columns"], report["left_out"]) == (3, ["x", "y"], {"name": "text"})
    assert report["eigenvalues"] == ["0.0233333333333", "0"]
    assert abs(Fraction(report["eigenvalues"][0]) - Fraction(7, 300)) <= Fraction(report["radii"][0]) < 1e-12


def test_terminal():
    text = run("galton", "--ddof", 0).stdout
    for words in ["divisor n = 898", "5.8312131562198942582", "y = 1.05168 x - 3.56571", "mpmath.eigsy"]:
        assert words in text
    assert text.isascii() and "\x1b" not in text


def test_random_is_seeded_and_sized():
    first, again, other = (
        run("random", "--rows", 40, "--columns", 3, "--seed", s, "--format", "json") for s in (1, 1, 2)
    )
    assert first.stdout == again.stdout != other.stdout
    assert (json.loads(first.stdout)["rows"], len(json.loads(first.stdout)["eigenvalues"])) == (40, 3)


def test_the_table_is_never_overwritten(tmp_path):
    table = tmp_path / "t.txt"
    table.write_text("1,2\n3,5\n")
    assert run(table, "-o", table).exit_code == run(table, "-o", tmp_path / "r.csv").exit_code == 2
    assert table.read_text() == "1,2\n3,5\n"
    assert list(tmp_path.iterdir()) == [table]


def test_the_page_is_offline_and_names_stay_text(tmp_path):
    names = ["<script>a</script>", r"$\oops$ 身長 &"]
    symcheck.pca(dict(zip(names, symcheck.pca("galton").points.T, strict=True))).save(tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page and "http" not in page
    images = [ElementTree.fromstring(base64.b64decode(s)) for s in re.findall(r'base64,([^"]+)', page)]
    assert len(images) == 4
    assert any(names[1] in "".join(image.itertext()) for image in images)


def test_the_childrens_density_has_two_peaks():
    grid, kernels = plots.smoothed(symcheck.pca("galton-children").points[:, 1])
    curve = kernels.mean(axis=1)
    peaks = grid[1:-1][(curve[1:-1] > np.maximum(curve[:-2], curve[2:])) & (curve[1:-1] > curve.max() / 10)]
    assert peaks == pytest.approx([65, 70], abs=1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("table", "drawn"),
    [
        (np.ones((12, 2)), []),
        (np.arange(12.0), ["density"]),
        (np.outer(np.arange(12.0), [0, 1]), ["scatter", "density", "scree", "convergence"]),
        (np.random.default_rng(0).normal(size=(12, 3)) * 1e300, ["scatter", "density", "scree", "convergence"]),
    ],
)
def test_odd_tables_are_plotted_as_far_as_they_can_be(table, drawn):
    result = symcheck.pca(table)
    assert [name for name, draw in plots.FIGURES.items() if (plot := draw(result)) and plot.saved("svg")] == drawn
