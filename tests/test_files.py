import json
import os
import pickle
import stat
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.errors import InputError
from symcheck.files import Output, decode
from symcheck.tables import read_exact
from symcheck.terms.table_rows import Rows


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ax1 ,\n'−≤‖²λé’×表"))
def test_utf8_wins_however_odd_the_text_looks(text):
    assert decode(text.encode(), "notes") == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_other_encodings(encoding):
    text = "claim A’ = A × 1 # matrice symétrique"
    assert decode(text.encode(encoding), "notes") == text


@pytest.mark.parametrize("line", ["A’A = A’A", "n × n", "x² ± 1", "µm", "Größe", "Température °C"])
def test_cp1252_is_not_taken_for_japanese(line):
    text = f"let A : matrix n x n\nclaim {line}\n"
    assert decode(text.encode("cp1252"), "notes") == text


@pytest.mark.parametrize(
    "encoding, prose",
    [
        ("cp1251", "Матрица симметрична, поэтому её собственные числа вещественны."),
        ("gbk", "矩阵是对称的,所以特征值是实数。"),
        ("shift_jis", "行列は対称なので、固有値は実数です。"),
    ],
)
def test_documents_in_other_scripts(encoding, prose):
    text = "% symcheck: let A : matrix n x n\n" + f"{prose}\n\\[ (A^T)^T = A \\]\n" * 5
    assert decode(text.encode(encoding), "notes") == text


@pytest.mark.parametrize("encoding, header", [("cp1251", "рост,y"), ("gbk", "身高,体重"), ("cp1252", "Größe,Höhe")])
def test_a_header_is_enough_to_tell_the_script(encoding, header):
    text = f"{header}\n1.5,-2\n1234.25,7\n"
    assert decode(text.encode(encoding), "table") == text


def test_what_is_not_text():
    with pytest.raises(InputError, match="not a text file"):
        decode(bytes(range(256)), "notes")


def test_a_table_that_comes_back_from_a_worker_is_not_built_again(tmp_path):
    rows = Rows(read_exact("galton", tmp_path).rows)
    assert pickle.loads(pickle.dumps(rows)) is rows and hash(rows) == hash(tuple(rows))


@pytest.mark.parametrize("suffix", [".tex", ".md", ".html", ".pdf", ".svg", ".json", ".py", ".txt", ""])
def test_only_an_unedited_output_is_replaced(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    path.touch()
    Output(path).write('{"a": 1}\n')
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    Output(path).write('{"a": 22}\n')
    written = path.read_bytes()
    assert suffix != ".json" or json.loads(written)["a"] == 22
    for edited in (written.replace(b": 22", b": 23"), written + b"mine\n", written + b"%!", b"mine"):
        path.write_bytes(edited)
        with pytest.raises(InputError, match="--force"):
            Output(path).write("{}")
        assert path.read_bytes() == edited
    Output(path, force=True).write('{"b": 1}')
    assert path.read_text().startswith('{"b": 1') and os.listdir(tmp_path) == [path.name]


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    source = tmp_path / "main.tex"
    source.write_text("mine")
    (tmp_path / "sub").mkdir()
    (tmp_path / "soft.tex").symlink_to(source)
    (tmp_path / "hard.tex").hardlink_to(source)
    for name in ("main.tex", "sub/../main.tex", "soft.tex", "hard.tex"):
        with pytest.raises(InputError, match="one of the inputs"):
            Output(tmp_path / name, [source], force=True).check()


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    path, link = tmp_path / "out.md", tmp_path / "link.md"
    path.touch()
    path.chmod(0o640)
    link.symlink_to(path)
    Output(link).write("text")
    assert link.is_symlink() and path.read_text().startswith("text") and stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.md")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        Output(pipe).write("text")
        assert reader.read() == "text" and pipe.is_fifo()


def test_a_file_that_is_open_already_is_added_to(tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("before", file=log, flush=True)
        Output(Path(f"/dev/fd/{log.fileno()}")).write("text")
    assert (tmp_path / "log").read_text() == "before\ntext"


@pytest.mark.parametrize("name, cause", [("no/out.md", "no such folder"), ("", "a folder"), ("x" * 300, "too long")])
def test_what_cannot_be_written_is_known_beforehand(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        Output(tmp_path / name).check()
