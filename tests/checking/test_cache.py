import os
import sqlite3
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import pytest

import symcheck
from symcheck.checking import cache
from symcheck.checking.pool import Hand
from symcheck.checking.runner import check_sources
from symcheck.elaboration.statements import read_claims
from symcheck.terms.symbols import Symbol
from symcheck.work import meter
from symcheck.workers import JobTimeout

TEXT = """let A, B : matrix n x n
claim cyclic: tr(A B) = tr(B A)
claim slip: (A B)' = A' B'
assume A B = B A
claim commuting: (A + B)^2 = A^2 + 2 A B + B^2
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.delenv("SYMCHECK_NO_CACHE")
    monkeypatch.setenv("SYMCHECK_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def searched(monkeypatch):
    """The names of the claims that reach a worker."""
    names, run = set(), Hand.run

    def noting(self, job, *args, **options):
        names.update([args[1].name] if job == "attempt" else [])
        return run(self, job, *args, **options)

    monkeypatch.setattr(Hand, "run", noting)
    return names


def checked(text, seconds=1.0, cached=True):
    with cache.caching(cached):
        results = check_sources([read_claims(text)], seconds)
    return [link._replace(seconds=0, certificate=repr(link.certificate)) for result in results for link in result.links]


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("let", "\n# lines move\nlet", set()),
        ("A' B'", "B' A'", {"slip"}),
        ("assume A B = B A", "assume A B = -B A", {"commuting"}),
        (": matrix", ": diagonal matrix", {"cyclic", "slip", "commuting"}),
    ],
)
def test_only_what_an_edit_touches_is_searched_again(searched, old, new, again):
    checked(TEXT)
    searched.clear()
    found = checked(TEXT.replace(old, new))
    assert searched == again
    assert found == checked(TEXT.replace(old, new), cached=False)


@pytest.mark.parametrize("change", ["time limit", "code"])
def test_other_settings_have_their_own_entries(searched, monkeypatch, change):
    checked(TEXT)
    searched.clear()
    if change == "code":
        monkeypatch.setattr(cache, "_key_of_code", lambda: b"another")
    checked(TEXT, 2.0 if change == "time limit" else 1.0)
    assert len(searched) == 3


def test_a_proof_is_forgotten_with_its_lemma(searched):
    text = "let A, B : pd matrix n x n\nclaim first: {}\nclaim hard: det(A + B)^(1/n) >= det(A)^(1/n) + det(B)^(1/n)"
    checked(text.format("tr(A B) = tr(B A)"), 0.1)
    searched.clear()
    checked(text.format("tr(A') = tr(A)"), 0.1)
    assert searched == {"first", "hard"}


def test_nothing_is_kept_that_the_clock_cut_short(monkeypatch):
    def too_late(self, job, *args, **options):
        if job == "attempt":
            raise JobTimeout

    with monkeypatch.context() as patched:
        patched.setattr(Hand, "run", too_late)
        assert all(link.stopped for link in checked(TEXT))
    assert [link.verdict for link in checked(TEXT)] == ["proved", "refuted", "proved"]


def test_nothing_is_kept_in_which_the_clock_ended_one_question(searched, monkeypatch):
    run = Hand.run

    def running_away(self, job, *args, **options):
        return run(self, job, *args, **options) | {"stopped": True} if job == "attempt" else run(self, job, *args)

    with monkeypatch.context() as patched:
        patched.setattr(Hand, "run", running_away)
        checked(TEXT)
    searched.clear()
    checked(TEXT)
    assert len(searched) == 3


def count_stops(stops):
    meter.clock_stops += stops
    return meter.clock_stops


@pytest.mark.parametrize("stops", [0, 1])
def test_work_is_remembered_only_if_the_clock_ended_none_of_it(stops):
    with cache.caching():
        value = cache.remembered(count_stops, stops)
        assert cache.recalled(count_stops, stops) == (None if stops else value)


def test_nothing_is_kept_once_the_code_has_changed(searched, monkeypatch):
    with monkeypatch.context() as patched, cache.caching():
        check_sources([read_claims(TEXT)], 1.0)
        patched.setattr(symcheck, "IMPORTED_AT", 0)
    searched.clear()
    checked(TEXT)
    assert len(searched) == 3


def test_a_damaged_entry_is_a_miss(folder):
    fresh = checked(TEXT)
    with sqlite3.connect(folder / "cache.db") as database:
        assert database.execute("update Cache set value = substr(value, 1, length(value) - 9)").rowcount
    database.close()
    assert checked(TEXT) == fresh


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_a_folder_that_others_can_write_to_is_not_used(folder):
    folder.mkdir()
    folder.chmod(0o777)
    assert len(checked(TEXT)) == 3 and not os.listdir(folder)


def costly(units):
    meter.spent += units
    return os.urandom(8)


def test_a_remembered_call_counts_its_work_again():
    with cache.caching():
        first, start = cache.remembered(costly, 7), meter.spent
    with cache.caching():
        assert (cache.remembered(costly, 7), meter.spent - start) == (first, 7)
        assert cache.remembered(costly, 8) != first
    assert cache.remembered(costly, 7) != first


def test_the_command_can_do_without_it(cli, folder):
    Path("a.claims").write_text(TEXT)
    report = cli("check", "a.claims", "--no-cache").stdout
    assert not folder.exists()
    assert cli("check", "a.claims").stdout == cli("check", "a.claims").stdout == report and folder.exists()


def test_a_saved_file_is_checked_again(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.tex").write_text("% symcheck: let x : scalar\n\\input{parts/one}\n")
    (tmp_path / "parts" / "one.tex").write_text("\\[ x + x = 2 x \\]\n")
    words = [sys.executable, "-m", "symcheck", "check", "--watch", "--no-repairs", str(tmp_path / "main.tex")]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            reports = ("".join(takewhile(lambda line: "watching" not in line, process.stdout)) for _ in range(2))
            assert "1 proved" in next(reports)
            (tmp_path / "draft").write_text("\\[ x + x = 3 x \\]\n")
            (tmp_path / "draft").replace(tmp_path / "parts" / "one.tex")
            assert "1 refuted" in next(reports)
        finally:
            process.kill()


def test_a_page_has_the_same_key_in_every_process(tmp_path):
    (tmp_path / "page.md").write_text(
        "With $\\alpha \\beta \\gamma \\delta \\mu \\nu$:\n\n$$ \\sin \\pi \\le \\cos \\tau $$\n"
    )
    program = "import sys, pathlib; from symcheck.referee.documents import _as_data, _parts\n"
    program += "from symcheck.checking.cache import key_of\n"
    program += "print(key_of([*map(_as_data, _parts(pathlib.Path(sys.argv[1]), None))]).hex())"
    words = [sys.executable, "-c", program, tmp_path / "page.md"]
    assert len({subprocess.check_output(words, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}) == 1


def test_what_cannot_be_pickled_is_worked_out():
    with cache.caching():
        assert cache.remembered(callable, lambda: None)


def test_a_key_does_not_depend_on_which_strings_are_one_object():
    def key(one, other):
        cache._key_of_interned.cache_clear()
        return cache.key_of(Symbol(one, properties=(other,)))

    name = "unit"
    assert key(name, name) == key(name, "UNIT".lower()) != key(name, "nonzero")
