"""The methods by which a `Graph` goes to and from other tools. Each loads its format lazily."""

from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

    from causal_tasks.graph.formats.matrix import Values
    from causal_tasks.graph.graph import Graph


class Conversions:
    """A method raises `InputError` for a name or a lag that its format cannot hold."""

    @property
    def _graph(self) -> "Graph":
        return cast("Graph", self)

    def to_dot(self) -> str:
        """Graphviz's DOT, with every kind of edge and every field. A weight is called `beta`."""
        from causal_tasks.graph.formats.dot import write_dot

        return write_dot(self._graph)

    def to_graphml(self) -> str:
        """GraphML with every field. An edge that is not directed runs both ways, with its kind."""
        from causal_tasks.graph.formats.graphml import write_graphml

        return write_graphml(self._graph)

    def to_dagitty(self) -> str:
        """dagitty's model code, with kinds and weights, but no confidence. Lags are refused."""
        from causal_tasks.graph.formats.dagitty import write_dagitty

        return write_dagitty(self._graph)

    def to_tetrad(self) -> str:
        """Tetrad's text format, with kinds but no numbers. Lags are refused."""
        from causal_tasks.graph.formats.tetrad import write_tetrad

        return write_tetrad(self._graph)

    def to_mermaid(self) -> str:
        """A Mermaid flowchart, with lags, weights and confidence as the edges' labels."""
        from causal_tasks.graph.formats.mermaid import write_mermaid

        return write_mermaid(self._graph)

    def to_svg(self) -> str:
        """The report's drawing as a picture that stands alone."""
        from causal_tasks.graph.drawing import to_svg

        return to_svg(self._graph)

    def to_png(self) -> bytes:
        """The same drawing as a PNG file's content, at twice the size unless it is very large."""
        from causal_tasks.graph.formats.png import write_png

        return write_png(self._graph)

    def to_adjacency(self, values: "Values" = "arrow", *, lag: int | None = None) -> "pd.DataFrame":
        """A table whose rows are causes and whose columns are effects.

        No edge is 0. A link that is not a settled arrow is NaN in both of its cells.

        Parameters
        ----------
        values
            What an arrow's cell holds: 1, or its `weight` or `confidence` (NaN if it has none).
        lag
            Only the edges of this lag. By default, each lag adds rows such as `a[t-1]`.
        """
        from causal_tasks.graph.formats.matrix import to_adjacency

        return to_adjacency(self._graph, values, lag)

    def to_networkx(self) -> "nx.DiGraph":
        """A DiGraph that DoWhy and pgmpy take, with each edge's fields as its attributes.

        A bidirected edge becomes a common cause with `observed="no"`, and a lagged cause a node
        such as `a[t-1]`. Any other edge that is not directed runs both ways.
        """
        from causal_tasks.graph.formats.network import to_networkx

        return to_networkx(self._graph)

    @staticmethod
    def from_networkx(network: "nx.Graph") -> "Graph":
        """The inverse of `to_networkx`, for any networkx graph. Its nodes are named by `str`."""
        from causal_tasks.graph.formats.network import from_networkx

        return from_networkx(network)

    def _repr_html_(self) -> str:
        from causal_tasks.graph.formats.notebook import graph_html

        return graph_html(self._graph)
