import shutil
import subprocess

import pytest

import symcheck
from symcheck.api.demonstration import proved, shipped_derivations
from symcheck.checking.paths import read_paths


@pytest.fixture(scope="session")
def folder():
    return shipped_derivations()


@pytest.fixture(scope="session")
def demo_run(folder):
    return proved(read_paths([folder]), folder)


@pytest.fixture(scope="session")
def shipped(demo_run):
    return demo_run[0]


@pytest.fixture
def derived(tmp_path):
    """Checks claims given as text."""

    def derive(text):
        (tmp_path / "notes.claims").write_text(text, encoding="utf-8")
        return symcheck.derive(tmp_path / "notes.claims")

    return derive


@pytest.fixture
def compiled():
    """Runs pdflatex on a file, as a user would, and gives its log."""
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")

    def compile_tex(path):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", path.name]
        run = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, errors="replace", timeout=120)
        assert run.returncode == 0, run.stdout[-1500:]
        return path.with_suffix(".log").read_text(errors="replace")

    return compile_tex
