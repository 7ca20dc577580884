"""Runs the examples of the README and the docs, each page from top to bottom in an empty folder.

A fence with `title="NAME"` is written to that file. Of the others, `python` is run (as a doctest if it has `>>>`),
`claims` must check, and in `console` each command is run and must print the lines shown, where `...` is anything.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

import symcheck
from symcheck.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"python": [], "pytest": ["-m", "pytest"]}
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def run_command(program, *words):
    """Its exit code and output. symcheck itself runs in this process, which spares each command the imports."""
    if program == "symcheck":
        result = CliRunner().invoke(main, words, prog_name=program, catch_exceptions=False)
        return result.exit_code, result.output
    run = subprocess.run(
        [sys.executable, *PROGRAMS[program], *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=os.environ | {"PYTHONUTF8": "1", "NO_COLOR": "1"},
    )
    return run.returncode, run.stdout


def run_console(text):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", text):
        code, output = run_command(*shlex.split(command))
        story = f"$ {command}\n{output}"
        assert "Traceback" not in output, story
        for line in shown.splitlines():
            assert re.search(".*".join(map(re.escape, line.strip().split("..."))), output), f"{line}\n{story}"
        on_purpose = shown and re.search(r"\b(refuted|undecided|error|fail):?\s", output)
        assert code in ((0, 1, 2, 3) if on_purpose else (0,)), story


def run_python(text, names, page, line):
    if ">>>" not in text:
        exec(compile("\n" * line + text, page, "exec"), names)
        return
    examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), line)
    said = []
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples, out=said.append, clear_globs=False)
    assert not outcome.failed, "".join(said)
    names.update(examples.globs)


@each_page
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("symcheck.solvers.shrinking.SHRINK_SECONDS", 0.3)  # the pages show no shrunk matrix
    names = {"__name__": "__main__"}
    for fence in (token for token in tokens(page) if token.type == "fence"):
        if title := re.search(r'title="(.+?)"', fence.info):
            Path(title[1]).write_text(fence.content, encoding="utf-8")
        elif fence.info == "python":
            run_python(fence.content, names, page, fence.map[0] + 1)
        elif fence.info == "claims":
            Path("example.claims").write_text(fence.content, encoding="utf-8")
            results = symcheck.check("example.claims", timeout=60, repairs=False)
            assert results, str(results)
        elif fence.info == "console":
            run_console(fence.content)
        else:
            assert fence.info in ("text", "sh"), f"line {fence.map[0] + 1}: how is {fence.info!r} to be run?"


@each_page
def test_links_lead_somewhere(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    for target in (child.attrGet("href") or child.attrGet("src") for child in inline):
        if target and "://" not in target:
            name, _, anchor = target.partition("#")
            file = page.parent / name if name else page
            assert file.exists(), target
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8").lower())
                assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings], target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES if page.parent != ROOT and f"(docs/{page.name})" not in readme] == []


PACKAGE = Path(symcheck.__file__).parent
WITH_EXAMPLES = [path for path in sorted(PACKAGE.rglob("*.py")) if ">>> " in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_the_examples_in_docstrings(path):
    module = import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    outcome = doctest.testmod(module, optionflags=doctest.ELLIPSIS)
    assert outcome.attempted and not outcome.failed
