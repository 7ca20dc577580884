"""The quick parser, and files that take many pieces, against Python's own fractions."""

import random
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.errors import InputError
from symcheck.numeric.block_sums import BlockSums
from symcheck.tables import delimited, digits

NUMBER = st.from_regex(r"[-+]?([0-9]{1,20}\.?[0-9]{0,20}|\.[0-9]{1,20})([eE][-+]?[0-9]{1,2})?", fullmatch=True)
CELL = NUMBER | NUMBER.map('" {}"'.format) | st.text("0123456789.eE+- x", max_size=6)


def covariance(rows, ddof=1):
    means = [sum(column) / len(rows) for column in zip(*rows, strict=True)]
    places = range(len(means))
    return tuple(
        tuple(sum((row[i] - means[i]) * (row[j] - means[j]) for row in rows) / (len(rows) - ddof) for j in places)
        for i in places
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.lists(st.tuples(CELL, CELL), min_size=1, max_size=5))
def test_what_the_quick_parser_reads_it_reads_exactly(rows):
    parsed = digits.parse("".join(",".join(row) + "\n" for row in rows).encode(), ",", ".", 2, [0, 1])
    read = [rows[k] for k in parsed.lines]
    assert sorted([*parsed.lines, *parsed.unread]) == list(range(len(rows)))
    exact = [[Fraction(cell.strip('" ')) for cell in row] for row in read]
    assert parsed.block.floats.ravel().tolist() == pytest.approx(
        [float(x) for row in exact for x in row], rel=1e-15, abs=0
    )
    if exact:
        store = BlockSums(2)
        store.add(parsed.block)
        found = store.moments().covariance(0).tolist()
        assert tuple(tuple(Fraction(str(x)) for x in row) for row in found) == covariance(exact, 0)


def test_the_quick_parser_takes_the_usual_forms():
    content = b'"a, b",1,-2.50,1e-300x\n"c ""d""", .5 ,"3E+02",\n,+7.,1.2345678901234567e-05,e\n'
    parsed = digits.parse(content, ",", ".", 4, [1, 2])
    assert not parsed.unread
    assert parsed.block.floats.ravel() == pytest.approx([1, -2.5, 0.5, 300, 7, 1.2345678901234567e-05], rel=1e-15)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 4096)


FORMS = {
    "short": lambda r: f"{r.gauss(0, 30):.2f}",
    "long": lambda r: repr(r.gauss(0, 1) * 10.0 ** r.randint(-6, 3)),
    "wild": lambda r: f"{r.gauss(0, 1):.3f}e{r.randint(-300, 300)}",
    "integers": lambda r: str(10**18 + r.randint(0, 9)),
}
NAMES = ["Ann", '"Lee, B."', '"two\nlines"', "Zoë", '5" nail', ""]


@pytest.mark.parametrize(
    ("form", "names", "end"), [("short", 6, "\r\n"), ("long", 4, "\n"), ("wild", 1, "\r"), ("integers", 2, "\n")]
)
def test_many_pieces(form, names, end, tmp_path):
    r = random.Random(1)
    rows = [[FORMS[form](r), FORMS["short"](r)] for _ in range(2500)]
    choices = [name for name in NAMES[:names] if names < 5 or "\n" not in name]
    lines = ["x,name,y", *(f"{x},{r.choice(choices)},{y}" for x, y in rows)]
    (tmp_path / "t.csv").write_bytes(end.join(lines).encode())
    assert symcheck.pca(tmp_path / "t.csv").covariance == covariance([list(map(Fraction, row)) for row in rows])


def test_faults_far_down_have_their_line(tmp_path):
    lines = ["name,x,y,later"] + [f'"a\n{k}x",{k}.5,{k % 7},' for k in range(4000)]
    path = tmp_path / "t.csv"
    path.write_text("\n".join([*lines[:2500], "b,1.5,oops,", *lines[2500:]]))
    with pytest.raises(InputError, match=r"t.csv:5000: column 'y' holds 'oops'"):
        symcheck.pca(path)
    assert symcheck.pca(path, drop_missing=True).centroid[0] == 2000
    path.write_text("\n".join([*lines[:2500], "b,1.5,2,3", *lines[2500:]]))
    with pytest.raises(InputError, match=r"t.csv:5000: column 'later' has no numbers in its first rows"):
        symcheck.pca(path)


def test_aligned_columns_and_empty_lines(tmp_path):
    rows = [[Fraction(k * k % 1009, 4), Fraction(-k, 2)] for k in range(2000)]
    lines = [f"{float(x):10.2f} {float(y):8.1f} \n\n" for x, y in rows]
    path = tmp_path / "t.txt"
    path.write_text("".join(lines))
    assert symcheck.pca(path).covariance == covariance(rows)
    path.write_text("".join([*lines[:1500], "1 NA\n", *lines[1500:]]))
    with pytest.raises(InputError, match="t.txt:3001: column 'column 2' holds 'NA'"):
        symcheck.pca(path)
