"""A graph as a file for another tool, written whole, and never over a run."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from causal_tasks.errors import InputError, ServiceError, listed, unknown
from causal_tasks.graph import Graph
from causal_tasks.results.cells import for_spreadsheet
from causal_tasks.results.graph_source import GraphSource, read_graph
from causal_tasks.results.graph_tables import write_adjacency, write_edge_list
from causal_tasks.store import Location, encode_json
from causal_tasks.store.location import Directory, failing_as, open_directory
from causal_tasks.store.manifest import MANIFEST, decode_manifest


class Format(NamedTuple):
    write: Callable[[Graph], str | bytes]
    suffixes: tuple[str, ...]


FORMATS = {
    "dot": Format(Graph.to_dot, (".dot", ".gv")),
    "graphml": Format(Graph.to_graphml, (".graphml",)),
    "dagitty": Format(Graph.to_dagitty, (".dagitty", ".dag")),
    "mermaid": Format(Graph.to_mermaid, (".mmd", ".mermaid")),
    "svg": Format(Graph.to_svg, (".svg",)),
    "png": Format(Graph.to_png, (".png",)),
    "adjacency": Format(write_adjacency, ()),
    "edges": Format(write_edge_list, (".csv",)),
    "tetrad": Format(Graph.to_tetrad, (".tetrad",)),
    "json": Format(lambda graph: encode_json(graph.to_dict()).decode(), (".json",)),
}


def write_graph(
    source: GraphSource, out: Location, *, format: str | None = None, overwrite: bool = False
) -> None:
    """Save a graph, or anything that `read_graph` takes, at a path or an fsspec URL.

    Parameters
    ----------
    format
        `dot`, `graphml`, `dagitty`, `mermaid`, `svg`, `png`, `adjacency`, `edges`, `tetrad` or
        `json`. By default the suffix of `out` says which.
    overwrite
        Whether to replace a file with other content. The source and a run's files never are.

    Raises
    ------
    InputError
        If the format cannot hold the graph, or the file is taken. Nothing is written.
    """
    place = os.fspath(out)
    if "://" in place:
        parent, _, name = place.rpartition("/")
    else:  # a link is followed, so that the checks are of the file that would change
        parent, name = os.path.split(os.path.realpath(Path(place).expanduser()))
    chosen = choose_format(format, PurePosixPath(place).suffix)
    content = encode_graph(read_graph(source), chosen)
    if chosen in ("adjacency", "edges"):
        content = for_spreadsheet(content)
    folder = open_directory(parent)
    with failing_as(InputError, f"Cannot write {name!r} in {folder.label}"):
        if not name or place.endswith("/") or (folder.exists(name) and not folder.is_file(name)):
            raise InputError("The export needs the name of a file, and that is a folder or device.")
        if folder.exists(name):
            _refuse_to_lose(source, place, folder, name)
            if not overwrite and folder.read(name) != content:
                raise InputError(
                    f"{folder.label} already holds {name!r}. Choose another name, or ask to "
                    "overwrite it."
                )
        folder.probe()
        folder.make()
    with failing_as(ServiceError, f"Could not write {name!r} in {folder.label}"):
        folder.replace(name, content)


def choose_format(name: str | None, suffix: str = "") -> str:
    """The format of that name or, if there is no name, of that suffix."""
    by_suffix = {end: key for key, known in FORMATS.items() for end in known.suffixes}
    if name is None:
        if suffix.lower() not in by_suffix:
            raise InputError(
                f"The suffix {suffix!r} names no format. End the file's name in "
                f"{listed(by_suffix, most=len(by_suffix), last='or')}, or name the format."
            )
        return by_suffix[suffix.lower()]
    word = name.strip().lower()
    if word not in FORMATS and f".{word}" not in by_suffix:
        raise unknown("format", name, FORMATS)
    return by_suffix.get(f".{word}", word)


def encode_graph(graph: Graph, format: str) -> bytes:
    """The content of a file in one of `FORMATS`."""
    try:
        content = FORMATS[format].write(graph)
        return content.encode() if isinstance(content, str) else content
    except UnicodeEncodeError:
        raise InputError("A variable's name is not valid Unicode. Rename it.") from None


def _refuse_to_lose(source: GraphSource, place: str, folder: Directory, name: str) -> None:
    if isinstance(source, str | os.PathLike) and _is_same_file(source, place):
        raise InputError(f"{name!r} is the source of the export. Choose another name.")
    if folder.is_file(MANIFEST):
        manifest = decode_manifest(folder.read(MANIFEST), where=folder.label)
        if manifest and name.lower() in (MANIFEST, *manifest["files"]):
            raise InputError(f"{name!r} is part of the run in {folder.label}. Choose another name.")


def _is_same_file(one: Location, other: Location) -> bool:
    first, second = (os.fspath(place).removeprefix("file://") for place in (one, other))
    try:
        return Path(first).expanduser().samefile(Path(second).expanduser())
    except (OSError, RuntimeError, ValueError):  # a URL, or the text of a graph
        return first == second
