"""Printing that any terminal, locale or pipe can take."""

import os
import re
import sys
from contextlib import suppress
from typing import TextIO

import click

from symcheck.errors import InputError

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def echo(text: str, err: bool = False) -> None:
    """A reader that has gone away, as `head` does, changes neither the files written nor the exit code."""
    stream = sys.stderr if err else sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    try:
        click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)
    except OSError as error:
        abandon(stream)
        if not err and not isinstance(error, BrokenPipeError):
            raise InputError(f"cannot write to standard output: {error.strerror}") from None


def abandon(stream: TextIO) -> None:
    """Otherwise Python tries again at exit to write what is left, and changes the exit code when that fails."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def harmless(text: str) -> str:
    """A file's text must not steer the terminal."""
    return _CONTROL.sub(" ", text)
