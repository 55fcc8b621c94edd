"""The `rankweb` command. A subcommand is imported only when it is called, to start quickly."""

from importlib import import_module
from typing import Any

import click

COMMANDS = {
    "serve": "Start the dashboard and a worker.",
    "worker": "Start a worker.",
    "login": "Print a one-time sign-in link.",
    "token": "Print a new API token.",
    "prob": "Compute the probability of posets.",
    "inspect": "Show what a file of rankings holds.",
    "fit": "Fit a model to a file of rankings.",
    "run": "Compute one run from its parameters.",
    "migrate": "Create the store, or bring it up to date.",
    "backup": "Copy the whole store into one file.",
    "restore": "Fill a new store from a backup.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"rankweb.commands.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        from inference.errors import InputError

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
