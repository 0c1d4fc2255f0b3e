"""`causal export`: a graph in another tool's format."""

import sys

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
    if out not in (None, "-"):
        write_graph(source, str(out), format=format, overwrite=overwrite)
        return
    if format is None:
        raise InputError("Name a --format, or a file with --out, such as graph.svg.")
    chosen = choose_format(format)
    if chosen == "png" and out is None:
        raise InputError("A PNG is not text. Name a file with --out, or '-' to pipe it.")
    # As bytes, since the terminal's encoding must not change a name.
    sys.stdout.buffer.write(encode_graph(read_graph(source), chosen))
    sys.stdout.buffer.flush()
