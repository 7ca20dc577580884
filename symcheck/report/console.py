"""Printing that any terminal, locale or pipe can take."""

import os
import sys

import click


def echo(text: str, err: bool = False) -> None:
    """A reader that has gone away, as `head` does, changes neither the files written nor the exit code."""
    stream = sys.stderr if err else sys.stdout
    encoding = getattr(stream, "encoding", None) or "utf-8"
    text = text.encode(encoding, "backslashreplace").decode(encoding)
    try:
        click.echo(text, err=err, color=False if os.environ.get("NO_COLOR") else None)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
