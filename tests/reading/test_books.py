"""A chapter takes its macros from its book, and a page from its site."""

import os

import pytest

import symcheck
from symcheck.documents.opening import walk_document
from symcheck.documents.parts import Display, Problem
from symcheck.documents.stream import spelt
from symcheck.projects import Project

PREAMBLE = r"\documentclass{absent}\usepackage{nowhere}\newcommand{\tp}{right}"
CHAPTER = "\\chapter{Two}\n\\[ A\\tp = B \\]\n"


def book(body, preamble=PREAMBLE):
    return rf"{preamble}\begin{{document}} \[ 1 = 2 \] {body} \renewcommand{{\tp}}{{late}}\end{{document}}"


def write(folder, files):
    for name, text in {".git/HEAD": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def parts_of(path):
    with Project([path]).reading():
        walk_document(path, (parts := []).append)
    return parts


def meaning(path):
    (display,) = (part for part in parts_of(path) if isinstance(part, Display))
    assert display.file == str(path)
    macro = display.macros.known.get("\\tp")
    return macro and spelt(macro.body)


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": book(r"\include{ch/two}")},
        {"main.tex": book(r"\input ch/two.tex ")},
        {"ch/main.tex": book(r"\input{two}")},
        {"main.tex": book(r"\input{part}"), "part.tex": r"\part{One}\subimport{ch/}{two}"},
        {"a.tex": book("% \\input{ch/two}\n", r"\documentclass{book}\def\tp{wrong}"), "b.tex": book(r"\input{ch/two}")},
        {"main.tex": book(r"\input{signs}\input{ch/two}", ""), "signs.tex": r"\def\tp{right}"},
        {"main.tex": book(r"\input{ch/one}\input{ch/two}"), "ch/one.tex": r"\section{One}{\def\tp{local}}"},
        {"x/main.tex": book(r"\input{../ch/two}"), "ch/two.tex": "% !TeX root = ../x/main.tex\n" + CHAPTER},
        {"signs.tex": r"\def\tp{right}", "ch/two.tex": r"\documentclass{a}\input{signs}\begin{document}" + CHAPTER},
        {"main.tex": PREAMBLE, "ch/two.tex": "%!TEX root=../main\n" + CHAPTER},
        {"main.tex": book(r"\input{ch/two}"), "ch/two.tex": "%!TEX root = renamed.tex\n" + CHAPTER},
        {"main.tex": PREAMBLE, "ch/two.tex": r"\documentclass[../main.tex]{subfiles}\begin{document}" + CHAPTER},
    ],
)
def test_a_chapter_has_the_macros_of_its_place_in_the_book(tmp_path, files):
    write(tmp_path, {"ch/two.tex": CHAPTER, **files})
    assert meaning(tmp_path / "ch/two.tex") == "right"


@pytest.mark.parametrize(
    "files",
    [
        {"main.tex": book(r"\input{ch/one}"), "ch/one.tex": r"\input{ch/one}\input{main}"},
        {"main.tex": book(r"\input{ch/two}"), "ch/two.tex": r"\documentclass{standalone}\begin{document}" + CHAPTER},
        {"ch/two.tex": "%!TEX root = two.tex\n" + CHAPTER},
    ],
)
def test_a_file_of_no_book_has_none(tmp_path, files):
    write(tmp_path, {"ch/two.tex": CHAPTER, **files})
    assert meaning(tmp_path / "ch/two.tex") is None


def test_a_main_file_outside_the_project_is_not_read(tmp_path):
    (tmp_path / "main.tex").write_text(book(r"\input{ch/two}"))
    write(tmp_path / "ch", {"two.tex": "%!TEX root = ../main.tex\n" + CHAPTER})
    os.symlink(tmp_path / "main.tex", tmp_path / "ch/link.tex")
    assert meaning(tmp_path / "ch/two.tex") is None
    (problem,) = (part for part in parts_of(tmp_path / "ch/two.tex") if isinstance(part, Problem))
    assert "`../main.tex` leads outside" in problem.fault.message and not problem.loses_text


def test_a_chapter_includes_from_the_folder_of_the_book(tmp_path):
    write(tmp_path, {"main.tex": book(r"\input{ch/two}"), "ch/two.tex": r"\input{ch/end}", "ch/end.tex": CHAPTER})
    assert [part.file for part in parts_of(tmp_path / "ch/two.tex")][-1] == str(tmp_path / "ch/end.tex")


def test_in_a_folder_a_chapter_is_checked_once_and_hides_no_neighbour(tmp_path):
    claim = "% symcheck: let A : matrix n x n\n\\[ (A\\tp)\\tp = A \\]\n"
    main = r"\documentclass{book}\def\tp{^\top}\begin{document}\input{two}\end{document}"
    write(tmp_path, {"main.tex": main, "two.tex": claim, "alone.tex": r"\documentclass{book}\def\tp{^T}" + claim})
    assert [claim.verdict for claim in symcheck.check(tmp_path / "two.tex").claims] == ["proved"]
    assert sorted(os.path.basename(claim.file) for claim in symcheck.check(tmp_path).claims) == ["alone.tex", "two.tex"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("conf.py", 'import os\nmathjax3_config = {"tex": {"macros": {"tp": ["r#1", 1]}}, "x": os.sep}', "r#1"),
        ("conf.py", 'mathjax_config = {"TeX": {"Macros": {"tp": r"\\top"}}}\nraise SystemExit', "\\top"),
        ("conf.py", 'latex_elements = {"preamble": r"\\newcommand{\\tp}{right}"}', "right"),
        ("conf.py", "def (", None),
        ("_config.yml", "sphinx:\n config:\n  mathjax3_config:\n   tex:\n    macros:\n     tp: [r, 0]", "r"),
        ("_config.yml", "macros: [", None),
    ],
)
def test_a_page_has_the_macros_of_its_site(tmp_path, name, text, expected):
    write(tmp_path, {name: text, "notes/a.md": "$$ A\\tp = B $$\n", "notes/a.rst": ".. math:: A\\tp = B\n"})
    assert meaning(tmp_path / "notes/a.md") == meaning(tmp_path / "notes/a.rst") == expected


@pytest.mark.parametrize(
    "definition",
    [
        r"\def\m#1{\mathchoice{\mbox{\boldmath$\displaystyle\bar#1$}}{b}{c}{d}}",
        r"\newcommand*\m[2][.8]{\sbox\one{$#2$}\ifdim\wd\one<#1pt\overline{\usebox\one}\fi}",
        r"\def\times{\mathchar8706\nobreak}\def\m#1{1 \times \bar#1}",
        r"\def\m#1{\renewcommand{\arraystretch}{2}\mspace{3mu}\discretionary{}{}{\bar#1}}",
    ],
)
def test_the_typography_of_a_book_leaves_its_formulas_readable(tmp_path, definition):
    write(tmp_path, {"a.tex": definition + "\n% symcheck: let xbar : vector n\n\\[ \\m{x} = \\bar{x} \\]\n"})
    assert [claim.verdict for claim in symcheck.check(tmp_path / "a.tex").claims] == ["proved"]


def test_an_inner_macro_of_a_class_is_no_fault_of_the_page(read_file):
    inner = r"\def\@head[#1]#2{\input{#1}} \def\head{\@head}"
    text = "\\documentclass{own}\\begin{document}\n% symcheck: let a : scalar\n\\head{A} \\[ a = a \\]"
    assert read_file(text, "notes.tex", own_cls=inner).lines == ["a = a"]
