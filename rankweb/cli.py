"""The `rankweb` command. A subcommand is imported only when it is called, to start quickly."""

from importlib import import_module
from typing import Any

import click

lazy from inference.errors import InputError

SECTIONS = {
    "The dashboard": {
        "serve": "Start the dashboard and a worker.",
        "worker": "Start a worker.",
        "login": "Print a one-time sign-in link.",
        "token": "Print a new API token.",
    },
    "Analyses, with no server": {
        "inspect": "Show what a file of rankings holds.",
        "fit": "Fit a model to a file of rankings.",
        "prob": "Compute the probability of posets.",
        "study": "Sweep a setting, or repeat a study of the paper.",
        "run": "Compute one run from its parameters.",
    },
    "Questions to a saved fit": {
        "ask": "Give the chance of a poset, such as A above both B and C.",
        "predict": "Give one person's group and likely next choices.",
        "simulate": "Draw new lists.",
    },
    "The store": {
        "migrate": "Create the store, or bring it up to date.",
        "backup": "Copy the whole store into one file.",
        "restore": "Fill a new store from a backup.",
    },
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for commands in SECTIONS.values() for name in commands]

    def get_command(self, ctx: click.Context, cmd_name: str) -> Any:
        if cmd_name in SECTIONS["Questions to a saved fit"]:
            return import_module("rankweb.commands.questions").command_for(cmd_name)
        if cmd_name in self.list_commands(ctx):
            return import_module(f"rankweb.commands.{cmd_name}").command
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl(list(commands.items()))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("This needs more memory than the machine has.") from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rankweb")
def main() -> None:
    """Analyse rankings and partial orders."""
