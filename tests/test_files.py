import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcheck.errors import InputError
from symcheck.files import decode
from symcheck.reading.tables import read_exact


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("ax1 ,\n'−≤‖²λé’×表"))
def test_utf8_wins_however_odd_the_text_looks(text):
    assert decode(text.encode(), "notes") == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_other_encodings(encoding):
    assert decode("claim A’ = A × 1 # é".encode(encoding), "notes") == "claim A’ = A × 1 # é"


def test_what_is_not_text():
    with pytest.raises(InputError, match="not a text file"):
        decode(bytes(range(256)), "notes")


def test_a_table_that_comes_back_from_a_worker_is_not_built_again(tmp_path):
    rows = read_exact("galton", tmp_path).rows
    assert pickle.loads(pickle.dumps(rows)) is rows and hash(rows) == hash(tuple(rows))
