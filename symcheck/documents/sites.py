"""What the settings of a Sphinx site or a Jupyter Book say about its pages' formulas. No code of theirs is run."""

import ast
import os
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from symcheck import limits
from symcheck.documents.macros import DEFINERS
from symcheck.documents.stream import Stream, locator
from symcheck.documents.tex_files import walk_tex
from symcheck.documents.walks import Walk
from symcheck.errors import InputError
from symcheck.files import read_text
from symcheck.projects import admit, consulting, folders_above


@dataclass
class _Settings:
    definitions: list[str] = field(default_factory=list)  # in LaTeX
    default_role: str = ""


def take_site_settings(walk: Walk) -> None:
    """From the nearest such file above the page. One that cannot be read gives nothing."""
    with consulting():
        for folder in folders_above(walk.open_files[0]):
            for name, read in (("conf.py", _sphinx_settings), ("_config.yml", _book_settings)):
                with suppress(InputError, SyntaxError, ValueError, RecursionError, MemoryError):
                    if os.path.isfile(file := admit(folder, name)):
                        _apply(read(read_text(file, limits.SETTINGS_BYTES)), file, walk)
                        return


def _apply(settings: _Settings, file: Path, walk: Walk) -> None:
    preamble = Walk(file, lambda part: None)
    for text in settings.definitions:
        walk_tex(preamble, Stream(text, locator(text)))
    preamble.macros.groups.clear()
    walk.macros, walk.home, walk.default_role = preamble.macros, file.parent, settings.default_role


def _sphinx_settings(text: str) -> _Settings:
    with warnings.catch_warnings(action="ignore"):  # LaTeX in strings is full of escapes that Python does not know
        tree = ast.parse(text)
    settings, for_mathjax = _Settings(), list[str]()
    for node in ast.walk(tree):
        match node:
            case ast.Constant(value=str(preamble)) if any(definer in preamble for definer in DEFINERS):
                settings.definitions.append(preamble)
            case ast.Assign(targets=[ast.Name(id="default_role")], value=ast.Constant(value=str(role))):
                settings.default_role = role
            case ast.Dict():
                for key, value in zip(node.keys, node.values, strict=True):
                    if isinstance(key, ast.Constant) and key.value in ("macros", "Macros"):
                        with suppress(ValueError, TypeError):
                            for_mathjax += _mathjax_definitions(ast.literal_eval(value))
    settings.definitions += for_mathjax
    return settings


def _book_settings(text: str) -> _Settings:
    if "macros" not in text.lower():
        return _Settings()
    import yaml

    try:
        loaded = yaml.safe_load(text)
    except yaml.YAMLError:
        return _Settings()
    config = _member(_member(loaded, "sphinx"), "config")
    tex = _member(_member(config, "mathjax4_config", "mathjax3_config", "mathjax2_config", "mathjax_config"), "tex")
    return _Settings(list(_mathjax_definitions(_member(tex, "macros"))))


def _member(mapping: object, *names: str) -> object:
    """Versions of MathJax differ in their capitals."""
    members = mapping.items() if isinstance(mapping, dict) else ()
    return next((value for key, value in members if str(key).lower() in names), None)


def _mathjax_definitions(macros: object) -> Iterator[str]:
    """A macro is its text, or a list: the text, the number of arguments and perhaps a default for the first."""
    for name, meaning in macros.items() if isinstance(macros, dict) else ():
        match meaning:
            case str(body) | [str(body)]:
                yield rf"\newcommand{{\{name}}}{{{body}}}"
            case [str(body), int(count) | str(count)]:
                yield rf"\newcommand{{\{name}}}[{count}]{{{body}}}"
            case [str(body), int(count) | str(count), str(default)]:
                yield rf"\newcommand{{\{name}}}[{count}][{default}]{{{body}}}"
