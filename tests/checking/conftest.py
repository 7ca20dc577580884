import pytest
from click.testing import CliRunner

from symcheck.checking.runner import check_sources
from symcheck.cli import main
from symcheck.elaboration.statements import read_claims


@pytest.fixture(scope="session")
def check():
    """The results of a text of claims, by name."""

    def run(text, seconds=5.0, repairs=False):
        return {result.item.name: result for result in check_sources([read_claims(text)], seconds, repairs)}

    return run


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(main, list(words), catch_exceptions=False)
