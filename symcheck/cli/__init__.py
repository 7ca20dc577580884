"""The command line. Each command's module imports only click until the command runs."""

import sys
from importlib import import_module
from typing import Any

import click

from symcheck import __version__
from symcheck.cli.interrupts import no_lost_interrupt
from symcheck.errors import InputError
from symcheck.report.console import abandon, echo

COMMANDS = ["demo", "check", "prove", "derive", "replay", "pca", "solver"]


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"symcheck.cli.{cmd_name}_command").command
        return command

    def main(self, *args: Any, **options: Any) -> Any:
        try:
            return super().main(*args, **options)
        except OSError as error:  # such as a full disk; a traceback's exit code would stand for a refuted claim
            abandon(sys.stdout)
            echo(f"error: {error}", err=True)
            sys.exit(2)

    def invoke(self, ctx: click.Context) -> object:
        try:
            with no_lost_interrupt():
                return super().invoke(ctx)
        except InputError as error:
            echo(f"error: {error}", err=True)
            sys.exit(2)
        except KeyboardInterrupt:
            echo("\ninterrupted", err=True)
            sys.exit(130)  # as shells report it; click would give 1, which stands for a refuted claim


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="symcheck")
def main() -> None:
    """Referee the linear algebra behind principal component analysis."""
