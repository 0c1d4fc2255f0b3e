"""A graph from wherever users keep one: text, a result, a stored run, or another tool's file."""

import csv
import json
import os
import re

from causal_tasks.errors import InputError, unknown
from causal_tasks.graph import Edge, Graph
from causal_tasks.graph.formats import statements, tetrad
from causal_tasks.graph.formats.dagitty import read_dagitty
from causal_tasks.graph.formats.dot import read_dot
from causal_tasks.graph.formats.fields import ENDS, edge_of
from causal_tasks.graph.formats.graphml import read_graphml
from causal_tasks.results.discovery import Discovery
from causal_tasks.results.graph_tables import read_edge_list, refuse_misspelt_header
from causal_tasks.results.run import Run
from causal_tasks.results.stored import GRAPH
from causal_tasks.store import Location, RunFolder
from causal_tasks.store.files import read_text
from causal_tasks.store.location import failing_as, open_directory
from causal_tasks.urls import without_secrets

GraphSource = Graph | Discovery | Run | Location

MOST_BYTES = 256 * 2**20

_GRAPH_TEXT = re.compile(r"->|<-|[;\n]|\s(--|o-[o-])\s")
_URL = re.compile(r"(\w+::)*[\w+]+://")
_XML = re.compile(r"\s*<(\?xml|!--|!DOCTYPE|(\w+:)?graphml)")
_PICTURE = re.compile(r"\s*(<svg |(flowchart|graph) (LR|RL|TD|TB|BT)\r?\n(?!\s*\{))")


def read_graph(source: GraphSource) -> Graph:
    """The graph in a file or run folder, at a path or URL, or in the text itself.

    The text is that of `Graph.parse`, DOT, GraphML, dagitty or Tetrad. A file may also hold the
    JSON of `Graph.to_dict`, or an edge list with the columns source and target. Latent variables
    give way to the edges that they imply.

    Examples
    --------
    >>> read_graph("a -> b; c")
    <Graph (dag, 3 variables, 1 edges): a -> b>
    >>> read_graph("dag { u [latent] u -> {a b} }")
    <Graph (admg, 2 variables, 1 edges): a <-> b>
    """
    if isinstance(source, Run):
        source = source.found
    if isinstance(source, Discovery):
        return source.graph
    if isinstance(source, Graph):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a graph, its text or a path, not {type(source).__name__}.")
    location = os.fspath(source)
    if not location.strip():
        raise InputError("The graph is empty. Name a file, or write edges like 'a -> b'.")
    is_url = bool(_URL.match(location))
    # Unlike Path.exists, this does not fail on text that is too long for a file's name.
    is_path = is_url or os.path.lexists(location) or not isinstance(source, str)
    if not is_path and is_graph_text(location):
        text = location.removeprefix("\ufeff")
        graph = _from_other_tool(text)
        return Graph.parse(text) if graph is None else graph
    try:
        return _from_file(_text_at(location))
    except (InputError, csv.Error) as error:
        shown = without_secrets(location) if is_url else location
        raise InputError(f"Cannot read the graph {shown!r}. {error}") from None


def is_graph_text(source: str) -> bool:
    """Whether it spells out edges, and so is no file's name."""
    is_spelt = _GRAPH_TEXT.search(source) or _XML.match(source) or statements.type_of(source)
    return bool(is_spelt) and not _URL.match(source)


def _text_at(location: str) -> str:
    place = open_directory(location)
    with failing_as(InputError, "It cannot be reached"):
        exists, is_file = place.exists(), place.is_file()
    if not exists:
        raise InputError("There is no such file, and it is not text like 'a -> b'.")
    if is_file:
        return read_text(location, MOST_BYTES)
    return RunFolder(location).read([GRAPH])[1][GRAPH].decode()


def _from_file(text: str) -> Graph:
    if text.lstrip().startswith("{"):
        return _from_json(text)
    if (graph := _from_other_tool(text)) is not None:
        return graph
    if (graph := read_edge_list(text)) is not None:
        return graph
    if not re.search(r"->|<-|\s(--|o-[o-])\s", text) or re.search(r',"?<?-[->]', text):
        refuse_misspelt_header(text)
        raise InputError(
            "It needs the columns source and target, or edges like 'a -> b', or to be in the "
            "format of DOT, GraphML, dagitty or Tetrad."
        )
    return Graph.parse(text)


def _from_other_tool(text: str) -> Graph | None:
    """The graph, if the text opens as one of their formats does. A suffix says too little."""
    if _PICTURE.match(text):
        raise InputError("It is a picture's code. Export the graph as DOT or GraphML to read it.")
    if _XML.match(text):
        return read_graphml(text)
    if statements.type_of(text):
        found = statements.parse(text)
        return read_dot(found) if found.type in statements.DOT_TYPES else read_dagitty(found)
    return tetrad.read_tetrad(text) if tetrad.OPENING.search(text) else None


def _from_json(text: str) -> Graph:
    try:
        stored = json.loads(text)
        if not all(isinstance(name, str) for name in stored["variables"]):
            raise TypeError
        edges = []
        for fields in stored["edges"]:
            if strange := fields.keys() - Edge._fields:
                raise unknown("field of an edge", min(strange), Edge._fields)
            edges.append(edge_of(fields["source"], fields["target"], ENDS["directed"], fields))
        return Graph(stored["variables"], edges, stored["class"])
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
        raise InputError(f"It is not JSON in the form of a run's {GRAPH}.") from None
