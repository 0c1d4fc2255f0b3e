"""`causal export`: a graph in another tool's format."""

import sys
import warnings

import click

from causal_tasks.errors import InputError
from causal_tasks.results.graph_export import FORMATS, choose_format, encode_graph, write_graph
from causal_tasks.results.graph_source import read_graph


@click.command("export")
@click.argument("source")
@click.option("--format", help=f"One of {', '.join(FORMATS)}. By default, the suffix of --out.")
@click.option("--out", metavar="FILE", help="The file or fsspec URL. Without it, text is printed.")
@click.option("--overwrite", is_flag=True, help="Replace FILE, unless it is SOURCE or a run's.")
def command(source: str, format: str | None, out: str | None, overwrite: bool) -> None:
    """Write a graph as DOT, GraphML, dagitty, Mermaid, a picture or a table.

    SOURCE is a run folder, a graph file, or text such as "a -> b -> c".
    """
    with warnings.catch_warnings(record=True) as caught:
        if out is None or out == "-":
            _print(source, format, is_piped=out == "-")
        else:
            write_graph(source, out, format=format, overwrite=overwrite)
    for warning in caught:
        click.echo(f"Warning: {warning.message}", err=True)


def _print(source: str, format: str | None, *, is_piped: bool) -> None:
    if format is None:
        raise InputError("Name a --format, or a file with --out, such as graph.svg.")
    chosen = choose_format(format)
    if chosen == "png" and not is_piped:
        raise InputError("A PNG is not text. Name a file with --out, or '-' to pipe it.")
    # As bytes, since the terminal's encoding must not change a name.
    sys.stdout.buffer.write(encode_graph(read_graph(source), chosen))
    sys.stdout.buffer.flush()
