"""The list of subcommands, and how the program ends."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import NoReturn

import click

from causal_tasks.cli.interrupts import stopping_on_signals
from causal_tasks.errors import InputError, ServiceError, unknown

# Each is the `command` of the module of its name. The summaries live here so that `--help`
# imports none of them.
COMMANDS = {
    "discover": "Find the causal graph of a table, and write its report.",
    "serve": "Start the service: Prefect's UI, schedules, a Dask cluster and the reports.",
    "reports": "Serve the reports of a store over HTTP, behind a password.",
    "run": "Analyse every data set in a config, and write an index.",
    "runs": "List the stored data sets, or the history of one.",
    "diff": "Say what changed between two runs or graphs.",
    "identify": "Find the formula for an effect in a graph, or why there is none.",
    "effect": "Estimate the effect of a treatment on an outcome, with its interval.",
    "evaluate": "Test a graph against data, or score it against the truth.",
    "query": "Give a variable's distribution, given observations and interventions.",
    "counterfactual": "Say what a row, or a whole table, would have been under a change.",
    "represent": "Find the hidden factors behind sensors or frames, from interventions.",
    "simulate": "Draw data from a given or random graph, with the truth beside it.",
    "export": "Write a graph as DOT, GraphML, dagitty, Mermaid, a picture or a table.",
    "demo": "Run the Prefect flow on a generated example.",
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            raise unknown("command", cmd_name, COMMANDS)
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="causal-tasks")
def causal() -> None:
    """From a table to a causal graph, its evidence and a report."""


def main() -> None:
    """Run the command. A failure that users can act on is one message, never a traceback."""
    # Searching the libraries for cycles, as they load and at exit, would be much of a short run.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a column's name may not fit the encoding
    try:
        with stopping_on_signals():
            causal(prog_name="causal", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.UsageError as error:
        _fail(error.format_message(), status=2)
    except InputError as error:
        _fail(str(error), status=2)
    except ServiceError as error:
        _fail(str(error), status=1)
    except MemoryError:
        _fail("The memory ran out. Analyse fewer columns or rows.", status=1)


def _fail(message: str, *, status: int) -> NoReturn:
    click.echo(f"Error: {message}", err=True)
    sys.exit(status)
