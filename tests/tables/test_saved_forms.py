"""A table gives the same numbers however it was saved, or an error that names the cause."""

import gzip
from fractions import Fraction

import numpy as np
import openpyxl
import pytest

import symcheck
from symcheck.errors import InputError
from symcheck.tables import exact, read_exact

CLEAN = "name,x,y\nAnn,1.5,-2\nBob,1234.25,7\nCy,0.125,40\nDi,8,-3.5\n"
BARE = "1.5,-2\n1234.25,7\n0.125,40\n8,-3.5\n"
ROWS = tuple(tuple(map(Fraction, line.split(","))) for line in BARE.split())
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
BODY = CLEAN.partition("\n")[2]

SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": GERMAN,
    "decimal commas and tabs": GERMAN.replace(";", "\t"),
    "decimal commas and spaces": GERMAN.replace(";", " "),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.split()),
    "thousands points": GERMAN.replace("1234", "1.234"),
    "thousands spaces": GERMAN.replace("1234", "1\u202f234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "aligned": "  " + CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "markdown": "```\n|name|x|y|\n|---|--:|---|\n"
    + "".join(f"|{r.replace(',', '|')}|\n" for r in BODY.split())
    + "```\n",
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "bom": "\ufeffx,y\n" + BARE,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-32": CLEAN.encode("utf-32"),
    "windows-1252": CLEAN.replace("Ann", "Zoë").encode("cp1252"),
    "shift-jis": CLEAN.replace("Ann", "表、山田").encode("cp932"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "title": "Survey of 2024, part 2\n\n" + CLEAN,
    "title with a comma": "Heights, as measured\nx,y\n" + BARE,
    "padded title": "Survey,,\n,,\n" + CLEAN,
    "metadata": "Exported,2024-01-01\nRows,4\n\n" + CLEAN,
    "comments": '# Exported: 2024, "May\n# Rows: 4\n' + CLEAN.replace("Cy", "# checked\nCy"),
    "sep line": "sep=;\n" + GERMAN,
    "group names": "Who,Values,\n" + CLEAN,
    "units row": "name,x,y\n,(cm),kg\n" + BODY,
    "blank rows": CLEAN.replace("\n", "\n\n,,\n \n"),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator below the header": "name,x,y\n" + BODY.replace("\n", ",\n"),
    "offset": ",,,\n" + "".join(f",{line}\n" for line in CLEAN.split()),
    "totals": CLEAN + "Total,1243.875,41.5\nMean,310.97,10.4\n",
    "footer": CLEAN + "\nSource: the census\n",
    "R's write.csv": '"","x","y"\n' + "".join(f'"{k}",{line}\n' for k, line in enumerate(BARE.split(), 1)),
    "R's write.table": '"x" "y"\n' + "".join(f'"{k}" {r.replace(",", " ")}\n' for k, r in enumerate(BARE.split(), 1)),
    "R's named rows": "x,y\n" + BODY,
    "R's filtered rows": '"x" "y"\n'
    + "".join(f'"{k}" {r.replace(",", " ")}\n' for k, r in zip("7394", BARE.split(), strict=True)),
    "savetxt": "# x y\n" + BARE.replace(",", " "),
    "text with separators": CLEAN.replace("Bob", '"Bob, ""B"";\n1,2"'),
    "a null character": CLEAN.replace("Bob", "B\0b"),
    "a lone quote": CLEAN.replace("Bob", '5" nail'),
    "a lone quote in the first row": CLEAN.replace("Ann", '5" nail'),
    "a very long cell": CLEAN.replace("Bob", "b" * 200_000),
    "dashes for units": "name,x,y\n,-,-\n" + BODY,
    "units in any language": "name,x,y\n,метры,килограммы\n" + BODY,
    "a number among names": CLEAN.replace("Bob", "1984"),
    "a name like a comment": CLEAN.replace("Bob", "#1 seed"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "brackets": CLEAN.replace("-2", "(2)").replace("-3.5", "3.5-"),
    "exponents": CLEAN.replace("1.5", "15E-1").replace("40", "+.4D2"),
    "units": "x,y\n$1.5,-2 kg\n$1234.25,7 kg\n$0.125,40kg\n$8,-3.5 kg\n",
}


def saved(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("form", SAME)
def test_same_numbers(form, tmp_path):
    path = saved(tmp_path, SAME[form])
    table = read_exact(path.name, tmp_path)
    assert (table.columns, table.rows) == (("x", "y"), ROWS)
    assert symcheck.pca(path).covariance == symcheck.pca(ROWS).covariance


@pytest.mark.parametrize(
    ("content", "columns", "count"),
    [
        (BARE, ("column 1", "column 2"), 4),
        ("Heights\n\n" + BARE, ("column 1", "column 2"), 4),
        (BODY, ("column 2", "column 3"), 4),
        (BARE.replace(",", ";").replace(".", ","), ("column 1", "column 2"), 4),
        ("1,2\n3,4\n5,7\n", ("column 1", "column 2"), 3),
        ("0,1,2\n3,4,5\n6,7,9\n", ("column 1", "column 2", "column 3"), 3),
        ("0,1,2\n.3,.4,.5\n.6,.7,.9\n", ("0", "1", "2"), 2),
        (",1,2\na,3,4\nb,5,7\n", ("1", "2"), 2),
        ("gene,1,2,3\n" + "g,.1,.2,.3\n" * 8, ("1", "2", "3"), 8),
        (",0,1\n0,3,4\n1,5,7\n", ("0", "1"), 2),
        ("land,2019,2020\nA,3,4\nB,5,7\n", ("2019", "2020"), 2),
        ("id,2019,2020\n7,3,4\n9,5,7\n", ("id", "2019", "2020"), 2),
        ("A,2019,2020\nB,2001,2011\nC,1999,2004\n", ("column 2", "column 3"), 3),
        ("x\n1,5\n2,5\n13,25\n", ("x",), 3),
        ("x,x\n1,2\n3,5\n", ("x (column 1)", "x (column 2)"), 2),
        ("#,x,y\n1,2,4\n3,5,9\n", ("#", "x", "y"), 2),
        (CLEAN + "Max,311,10\nTotal,1554.875,51.5\n", ("x", "y"), 5),
        (CLEAN + "Total,5,6\n", ("x", "y"), 5),
        ("day,x\n2024-01-02,1\n2024-01-03,4\n", ("x",), 2),
    ],
)
def test_header_or_data(content, columns, count, tmp_path):
    table = read_exact(saved(tmp_path, content).name, tmp_path)
    assert (table.columns, len(table.rows)) == (columns, count)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        *[
            (CLEAN.replace("0.125", bad), 4, f"'x' holds {bad!r}")
            for bad in ["NA", "inf", "#DIV/0!", "about 3", "1.2.3", "3²"]
        ],
        (CLEAN.replace("0.125", ""), 4, "'x' has an empty cell"),
        (CLEAN.replace("1.5,-2", "NA,NA"), 2, "'x' holds 'NA'"),
        (CLEAN.replace("1.5,-2", "oops,oops"), 2, "'x' holds 'oops'"),
        ("name,x\nAnn,oops\nBob,2\nCy,3\n", 2, "'x' holds 'oops'"),
        (BARE.replace("1.5", "oops"), 1, "holds 'oops'"),
        (BARE.replace("1.5,-2", "NA,NA"), 1, "holds 'NA'"),
        ("x,y\n1,unknown\n2,unknown\n3,unknown\n4,5\n", 2, "'y' holds 'unknown'"),
        (CLEAN.replace("Cy", "Subtotal,1235.75,5\nCy"), 4, "a total of other rows"),
        (CLEAN.replace("Ann", "Total,1243.875,41.5\nAnn"), 2, "a total of other rows"),
        (CLEAN + "Ed\n", 6, "'x' has an empty cell"),
        (CLEAN.replace("0.125", "0,125"), 4, "4 cells"),
        (CLEAN.replace("0.125", "3 kg"), 4, "have no unit"),
        (CLEAN.replace("0.125", "1e999999999"), 4, "past the limits"),
        (GERMAN.replace("0,125", "0.125"), 4, "decimal mark"),
        (CLEAN.replace("Bob", '"Bob'), 3, "quote"),
        ("x;y\n1.234;2\n950;3\n", 2, "could be 1.234 or 1234"),
        ('x,y\n"1,234",2\n950,3\n', 2, "could be 1234 or 1.234"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", 1, "the header has 2 cells"),
        ("x,y\n1,5,2\n3,5,4\n7,25,1\n", 1, "the header has 2 cells"),
        ("0,1\n0.5,1.6\n1.5,2.7\n", 1, "names or a row of data"),
        ("", None, "it is empty"),
        ("x,y\n", None, "a header and no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\xff\xd8", None, "no table"),
        (b"PK\x03\x04 cut short", None, "workbook"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], None, "cannot read"),
    ],
)
def test_faults_are_named(content, line, words, tmp_path):
    path = saved(tmp_path, content)
    for read in (lambda: read_exact(path.name, tmp_path), lambda: symcheck.pca(path)):
        with pytest.raises(InputError) as caught:
            read()
        assert words in caught.value.message
        assert (caught.value.file, caught.value.line) == (str(path), line)


def test_options_settle_what_is_open(tmp_path):
    path = saved(tmp_path, "x;y\n1.234;2\n950;3\n")
    assert symcheck.pca(path, decimal=",").centroid[0] == 1092
    assert symcheck.pca(path, decimal=".").centroid[0] == Fraction("475.617")
    path = saved(tmp_path, "0,1\n0.5,1.6\n1.5,2.7\n")
    assert (symcheck.pca(path, header_line=0).rows, symcheck.pca(path, header_line=1).rows) == (3, 2)
    path = saved(tmp_path, CLEAN.replace("x", "рост").encode("cp1251"))
    assert symcheck.pca(path, encoding="cp1251").columns == ("рост", "y")
    result = symcheck.pca(saved(tmp_path, CLEAN + "Ed,?,1\nFay,1,\n"), drop_missing=True)
    assert (result.rows, result.reading.dropped, result.reading.left_out) == (4, 2, {"name": "text"})


def test_columns_are_chosen_by_name_or_number(tmp_path):
    saved(tmp_path, CLEAN)
    assert read_exact("table.csv", tmp_path, ["Y", "2"]).rows == tuple(row[::-1] for row in ROWS)
    with pytest.raises(InputError, match="did you mean 'name'"):
        read_exact("table.csv", tmp_path, ["nme"])
    with pytest.raises(InputError, match="'name' holds 'Ann'"):
        read_exact("table.csv", tmp_path, ["name", "x"])


def test_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Exported in", 2024])
    sheet = book.create_sheet("data")
    for row in [["Survey"], [], [None, "x", "y", "ok"], *([None, float(x), float(y), True] for x, y in ROWS)]:
        sheet.append(row)
    sheet["B4"] = "1.5"
    book.save(tmp_path / "book.xlsx")
    assert read_exact("book.xlsx", tmp_path).rows == ROWS
    sheet["C6"] = "#DIV/0!"
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match=r"book.xlsx:6: column 'y'"):
        symcheck.pca(tmp_path / "book.xlsx", sheet="data")


def test_npy(tmp_path):
    np.save(tmp_path / "a.npy", np.array(ROWS, float))
    assert read_exact("a.npy", tmp_path).rows == ROWS
    np.save(tmp_path / "pickled.npy", np.array(ROWS, object))
    with pytest.raises(InputError, match="no npy file of numbers"):
        read_exact("pickled.npy", tmp_path)


def test_a_claims_table_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(exact, "MAX_CELLS", 7)
    with pytest.raises(InputError, match="at most 7 numbers"):
        read_exact(saved(tmp_path, CLEAN).name, tmp_path)
