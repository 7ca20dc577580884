"""What is no observation is left out and named, from the values alone; and an ordinary table loses nothing."""

import random
import statistics
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import symcheck
from symcheck.cli import main
from symcheck.errors import InputError
from symcheck.tables import delimited, read_exact

SAMPLES = Path(__file__).parent / "samples"


def numbers(rows, columns, seed=0):
    return np.random.default_rng(seed).uniform(0, 10, (rows, columns)).round(2).tolist()


def answers(rows, columns, seed=0):
    return np.random.default_rng(seed).integers(1, 6, (rows, columns)).tolist()


def ids(rows):
    return [[f"s{k}", *row] for k, row in enumerate(rows)]


def named(rows):
    letters = random.Random(0)
    return [["".join(letters.choices("abdeiklmnorstu", k=7)).title(), *row] for row in rows]


def counted(rows, start=1):
    return [[k, *row] for k, row in enumerate(rows, start)]


def summary(label, statistic, rows):
    return [label, *(round(statistic(column), 3) for column in zip(*rows, strict=True))]


def saved(folder, rows):
    (folder / "t.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows), "utf-8")
    return folder / "t.csv"


def shape(folder, rows, *words):
    table = read_exact(saved(folder, rows).name, folder, words)
    return len(table.rows), len(table.columns)


X, ABC = numbers(12, 3), ["name", "a", "b", "c"]


@pytest.mark.parametrize(
    ("name", "rows", "columns", "words"),
    [
        ("commented-row.csv", 10, ("a", "b"), "Left out as comments: line 7."),
        ("footer-statistics.csv", 3, ("a", "b"), "'Median' (line 5), 'Std' (line 6)"),
        ("footer-total.csv", 3, ("a", "b"), "'合計' (line 5)"),
        ("header-maturities.csv", 20, ("1", "2"), "'Date' (text)"),
        ("header-question-numbers.csv", 20, ("1", "2"), "'resp' (text)"),
        ("header-wavelengths.csv", 12, ("900.0", "901.5"), "0.41"),
        ("header-with-units.csv", 20, ("100m", "400m"), "'athlete' (text)"),
        ("row-numbers.csv", 30, ("age", "fare"), "'PassengerId' (counts the rows)"),
        ("shift-jis.txt", 5, ("ポイント", "体重"), "'名前' (text)"),
    ],
)
def test_samples(name, rows, columns, words):
    result, table = symcheck.pca(SAMPLES / name), read_exact(name, SAMPLES)
    assert (result.rows, result.columns[:2]) == (len(table.rows), table.columns[:2]) == (rows, columns)
    assert words in repr(result)


@pytest.mark.parametrize(
    "rows",
    [
        [[400, 402.5, 405], *X],
        [["# 400", 410, 420], *X],
        [[0, 1, 2], *X],
        [["Spectra", " batch 3"], ["sample", 900.5, 901, 902.5], *ids(X)],
        [["land", 1990, 2000, 2015], *named(X)],
        [["name", "age", 2019, 2020], *ids(X)],
        [ABC, *ids(X), summary("Итого", sum, X)],
        [ABC, *ids(X), [], summary("", sum, X), ["Source: the census"]],
        [ABC, *named(X), summary("Médiane", statistics.median, X)],
        [ABC, *named(X), summary("En az", min, X), summary("En çok", max, X)],
        [ABC, *ids(X), ["Skew", 0.1, -0.3, 0.2], summary("Σ", sum, X), summary("s", statistics.stdev, X)],
        [ABC, *counted(X, 892), summary("Razem", sum, X)],
        [ABC, *[[f"{k:03}", *row] for k, row in enumerate(X)]],
        [["", "id", "a", "b", "c"], *counted(counted(X), 0)],
        [ABC, ["#Bob", 9, 9, 9], *named(X), ["// old", 1, 2, 3]],
        [ABC[1:], ["#1", 2, 3], *X, ["#4.5", 2, 3]],
        [ABC, *[[f"#f{k}a0b", *row] for k, row in enumerate(X)]],
    ],
)
def test_only_the_observations_are_read(rows, tmp_path):
    assert np.array(read_exact(saved(tmp_path, rows).name, tmp_path).rows, float).tolist() == X
    assert list(map(float, symcheck.pca(tmp_path / "t.csv").centroid)) == pytest.approx(np.mean(X, axis=0))


def test_summaries_comments_and_codes_in_a_long_table(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "PIECE_BYTES", 4096)
    data = numbers(3000, 2)
    rows = [ABC[:3], *named(data), summary("中央値", statistics.median, data), summary("平均", statistics.mean, data)]
    rows.insert(2000, ["# outlier", 500, 500])
    result = symcheck.pca(saved(tmp_path, rows))
    assert result.rows == 3000 and "comments: line 2001" in repr(result) and "'平均' (line 3004)" in repr(result)
    rows[2000] = ["Ann", 5, -9999]
    with pytest.raises(InputError, match="t.csv:2001: column 'b' holds -9999"):
        symcheck.pca(saved(tmp_path, rows[:-2]))
    assert symcheck.pca(tmp_path / "t.csv", missing=-9999).centroid == result.centroid


def test_a_counter_behind_a_label_is_kept_and_pointed_out(tmp_path):
    result = symcheck.pca(saved(tmp_path, [["name", "day", "a", "b", "c"], *named(counted(X, 45301))]))
    assert result.columns[0] == "day" and "column 'day', though it may only label the rows" in repr(result)


def test_a_total_counts_the_dropped_rows(tmp_path):
    rows = [ABC, *named(X), ["Eve", "NA", 7, 7], summary("Summe", sum, [*X, [0, 7, 7]])]
    assert symcheck.pca(saved(tmp_path, rows), drop_missing=True).rows == 12


@pytest.mark.parametrize(
    ("rows", "size"),
    [
        (X, (12, 3)),
        ([[1, 2, 3, 4], *answers(9, 4)], (10, 4)),
        ([[1, 2, 3], [4, 5, 6], [5, 7, 9]], (3, 3)),
        ([[0, 0, 0], *X], (13, 3)),
        ([sorted(row) for row in numbers(9, 8)], (9, 8)),
        ([["China", 1411, 9597, 177], *named(X)], (13, 3)),
        ([["control", 0.01, 0.03, 0.02], *ids(X)], (13, 3)),
        ([ABC, *ids([*X, summary("", statistics.mean, X)[1:]])], (13, 3)),
        ([ABC, *named([*X, (np.mean(X, axis=0) + 0.03).round(2)])], (13, 3)),
        ([ABC, *named([*answers(20, 3), [3, 3, 3]])], (21, 3)),
        ([ABC, *named([*X, [99.5, 120.25, 80]])], (13, 3)),
        ([ABC[1:], *[[x, k, y] for k, x, y in counted(numbers(12, 2))]], (12, 3)),
        ([["dose", "response"], *counted(numbers(12, 1))], (12, 2)),
        ([ABC, *(["first" if k < 90 else "second", *row] for k, row in enumerate(answers(110, 3)))], (110, 3)),
        ([["price"], [899], [999], [450], [999], [120]], (5, 1)),
        ([["t"], *[[k % 19 - 9] for k in range(40)]], (40, 1)),
    ],
)
def test_ordinary_tables_lose_nothing(rows, size, tmp_path):
    assert shape(tmp_path, rows) == size


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.integers(0, 999), st.integers(5, 30), st.integers(2, 6), st.sampled_from([2, 5, 200]), st.booleans())
def test_random_whole_numbers_lose_nothing(tmp_path_factory, seed, rows, columns, top, has_ids):
    data = np.random.default_rng(seed).integers(0, top, (rows, columns)).tolist()
    table = [["name", *"abcdef"[:columns]], *(ids if has_ids else named)(data)]
    assert shape(tmp_path_factory.mktemp("t"), table) == (rows, columns)


@pytest.mark.parametrize(
    ("rows", "line", "words", "sizes"),
    [
        ([[1, 2, 3, 4, 5], *answers(9, 5)], 1, "names or a row", {"header_line=1": (9, 5), "header_line=0": (10, 5)}),
        ([*X, summary("", sum, X)[1:]], 13, "could be a summary", {"footer=1": (12, 3), "footer=0": (13, 3)}),
        ([ABC, *ids(X), ["All", 700, 650, 810]], 14, "could be a summary", {"footer=1": (12, 3)}),
        ([ABC, *ids(X[:4]), summary("小計", sum, X[:4]), *ids(X)], 6, "total of other rows", {"footer=0": (17, 3)}),
        (
            [["dose", "a", "b"], *[[k, 2 * k + a / 10, b] for k, a, b in counted(numbers(12, 2))]],
            2,
            "a label or a measurement",
            {"keep=dose": (12, 3), "exclude=dose": (12, 2)},
        ),
        *(
            ([ABC, *ids([*X, *[[1, code, 1]] * repeats])], 14, f"'b' holds {code}", {f"missing={code}": (12, 3)})
            for code, repeats in [(-999, 1), (9999, 1), (99, 2), (-999.25, 1), (-32768, 1), (-9, 2), (-1, 3)]
        ),
    ],
)
def test_what_is_ambiguous_stops_until_it_is_settled(rows, line, words, sizes, tmp_path):
    with pytest.raises(InputError, match=words) as caught:
        shape(tmp_path, rows)
    assert caught.value.line == line
    assert {setting: shape(tmp_path, rows, setting) for setting in sizes} == sizes


def test_a_missing_code_on_the_command_line():
    def run(*words):
        return CliRunner().invoke(main, ["pca", str(SAMPLES / "missing-code.csv"), *words])

    assert run().exit_code == run("--drop-missing").exit_code == 2
    assert all(words in run().stderr for words in ("missing-code.csv:5", "--missing -999", "--keep -999"))
    assert "26 rows" in run("--missing", "-999").stdout and "30 rows" in run("--keep", "-999").stdout


def test_a_claim_settles_its_table_and_names_what_is_left_out(tmp_path):
    (tmp_path / "t.csv").write_text("x\n1\n-999\n#7\n3\n")
    (tmp_path / "a.claims").write_text('let X = data("t.csv", "missing=-999")\nclaim mean(X) = 2\n')
    for form in ("text", "json"):
        run = CliRunner().invoke(main, ["check", str(tmp_path / "a.claims"), "--format", form])
        assert run.exit_code == 0
        assert "t.csv: Left out as comments: line 4. Rows dropped for a missing cell: 1." in run.stdout


def test_a_stray_cell_is_refused_only_in_the_sheet_that_is_read(tmp_path):
    with pytest.raises(InputError, match="one at Z1048576"):
        symcheck.pca(SAMPLES / "stray-cell.xlsx")
    book = openpyxl.Workbook()
    for row in X:
        book.active.append(row)
    book.active["F2000"] = "checked"
    book.create_sheet("notes")["XFD1048576"] = 1
    book.save(tmp_path / "book.xlsx")
    assert "'checked' (line 2000)" in repr(symcheck.pca(tmp_path / "book.xlsx"))
    with pytest.raises(InputError, match="one at XFD1048576"):
        symcheck.pca(tmp_path / "book.xlsx", sheet="notes")


@pytest.mark.parametrize("name", ["x.env", "x.npy"])
@pytest.mark.parametrize("words", [(), ("nothing",), ("1",)])
@pytest.mark.parametrize(
    "content",
    [
        "API_KEY=hunter2\nPASSWORD=hunter2\nPORT=5432\n",
        "hunter2\n12345\nhunter2\n",
        "export TOKEN hunter2\nexport PORT 5432\nexport PASS hunter2\nexport N 3\n",
        "pass = hunter2\nport = 5432\nn = 4\n",
        "db:\n  password: hunter2\n  port: 5432\n  pool: 5\n",
        "-----BEGIN KEY-----\nhunter2MIIEvQ\n1234567\nhunter2/cd+e==\n-----END KEY-----\n",
    ],
)
def test_nothing_is_quoted_from_a_file_that_is_no_table(content, words, name, tmp_path):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError) as caught:
        read_exact(name, tmp_path, words)
    assert not any(word in caught.value.message for word in ("hunter", "API_", "export", "5432", "BEGIN"))
