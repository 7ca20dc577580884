"""`symcheck check --watch`"""

import os
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

import click
from watchfiles import watch

from symcheck.checking.paths import inputs_of
from symcheck.elaboration.sources import SUFFIXES
from symcheck.errors import InputError
from symcheck.report.console import echo
from symcheck.terms.claims import Source

_TICK = 50  # milliseconds


def keep_checking(
    paths: Sequence[Path], read: Callable[[], list[Source]], check: Callable[[list[Source]], None]
) -> NoReturn:
    """Folders are watched, since editors save by renaming. That starts before the reading, so no save is missed."""
    folders = _folders(paths, set())
    while True:
        changes = watch(*folders, watch_filter=None, recursive=False, rust_timeout=_TICK, yield_on_timeout=True)
        with closing(changes):
            next(changes)
            sources = read()
            inputs = {Path(os.path.realpath(file)) for file in inputs_of(sources)}
            if (needed := _folders(paths, inputs)) == folders:
                _report(check, sources)
                while not any(_matters(Path(file), inputs) for _, file in next(changes)):
                    pass
        folders = {folder for folder in needed if folder.is_dir()}


def _report(check: Callable[[list[Source]], None], sources: list[Source]) -> None:
    click.clear()
    try:
        with suppress(SystemExit):
            check(sources)
    except InputError as error:
        echo(f"error: {error}", err=True)
    echo("watching for changes; Ctrl-C ends", err=True)


def _folders(paths: Sequence[Path], inputs: set[Path]) -> set[Path]:
    named = (Path(os.path.realpath(path)) for path in paths)
    folders = {path if path.is_dir() else path.parent for path in (*named, *inputs)}
    if not (found := {folder for folder in folders if folder.is_dir()}):
        raise InputError("there is no such folder to watch", str(paths[0]))
    return found


def _matters(file: Path, inputs: set[Path]) -> bool:
    """A document that is no input yet may have been missing, or be a new one in a folder."""
    return file in inputs or (file.suffix.lower() in SUFFIXES and not file.name.startswith("."))
