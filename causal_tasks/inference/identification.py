"""Whether a graph lets observed data tell what an intervention would do, and by what formula."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from causal_tasks.errors import InputError, listed
from causal_tasks.graph import Edge, Graph
from causal_tasks.graph.separation import Names, disjoint_sets, reach
from causal_tasks.inference.adjustment import CausalPaths
from causal_tasks.inference.districts import general_formula
from causal_tasks.inference.do_calculus import holds
from causal_tasks.inference.formula import Formula, latex_name, probability, summed
from causal_tasks.inference.questions import instantaneous_graph
from causal_tasks.inference.witness import Hedge, OpenEdges
from causal_tasks.results.graph_source import GraphSource

Strategy = Literal["no-effect", "adjustment", "front-door", "general"]

_GRAPH_IS_RIGHT = {
    "dag": "The graph is right, and no two of its variables share a hidden cause.",
    "admg": "The graph is right, and every hidden common cause is drawn as a bidirected edge.",
    "pdag": "One way of directing the open edges is right, and only an edge of kind unknown can "
    "hide a common cause.",
    "pag": "The partial ancestral graph is right.",
}
_NO_SELECTION = "The rows were not selected by the values of these variables or of their effects."
_OVERLAP = "Each combination of values that the formula conditions on can occur."


@dataclass(frozen=True, repr=False)
class Identification:
    """The answer to P(outcome | do(treatment), given): a formula, or a witness against one.

    Attributes
    ----------
    formula
        Its free variables are among the treatment, the outcome and the given.
    adjustment
        For the strategy `adjustment`, what to adjust for besides the given. Otherwise None.
    mediators
        For the strategy `front-door`. Otherwise None.
    """

    treatment: tuple[str, ...]
    outcome: tuple[str, ...]
    given: tuple[str, ...]
    assumptions: tuple[str, ...]
    strategy: Strategy | None = None
    formula: Formula | None = None
    witness: Hedge | OpenEdges | None = None
    adjustment: tuple[str, ...] | None = None
    mediators: tuple[str, ...] | None = None

    @property
    def identifiable(self) -> bool:
        return self.formula is not None

    @property
    def query(self) -> str:
        sides = ", ".join([f"do({', '.join(self.treatment)})", *self.given])
        return f"P({', '.join(self.outcome)} | {sides})"

    @property
    def latex(self) -> str | None:
        """The whole equation."""
        if self.formula is None:
            return None
        action = rf"\mathrm{{do}}({', '.join(map(latex_name, self.treatment))})"
        sides = ", ".join([action, *map(latex_name, self.given)])
        return rf"P({', '.join(map(latex_name, self.outcome))} \mid {sides}) = {self.formula.latex}"

    def to_dict(self) -> dict[str, Any]:
        """The answer as plain data, ready for JSON."""
        return {
            "query": self.query,
            "treatment": list(self.treatment),
            "outcome": list(self.outcome),
            "given": list(self.given),
            "identifiable": self.identifiable,
            "strategy": self.strategy,
            "formula": self.formula and str(self.formula),
            "latex": self.formula and self.formula.latex,
            "adjustment": None if self.adjustment is None else list(self.adjustment),
            "mediators": None if self.mediators is None else list(self.mediators),
            "witness": self.witness and self.witness.to_dict(),
            "assumptions": list(self.assumptions),
        }

    def __repr__(self) -> str:
        if self.formula is None:
            return f"{self.query} is not identifiable.\n{self.witness}"
        lines = [f"{self.query} = {self.formula}", self._how(), "It assumes:"]
        return "\n".join(lines + [f"- {assumption}" for assumption in self.assumptions])

    def _how(self) -> str:
        if self.strategy == "no-effect":
            proviso = f" once {listed(self.given)} is known" if self.given else ""
            return (
                f"Setting {listed(self.treatment)} does not change {listed(self.outcome)}{proviso}."
            )
        if self.adjustment:
            return f"Identified by adjusting for {listed(self.adjustment)}."
        if self.mediators:
            return f"Identified by the front door, through {listed(self.mediators)}."
        if self.strategy == "adjustment":
            return "Identified with nothing to adjust for."
        return "Identified by do-calculus."


def identify(
    graph: GraphSource, *, treatment: Names, outcome: Names, given: Names = ()
) -> Identification:
    """Find the simplest formula for P(outcome | do(treatment), given).

    It tries no effect, adjustment, the front door, and then the complete algorithm. Where the
    graph leaves edges open, the formula is an adjustment that holds however they are settled.

    Parameters
    ----------
    graph
        A graph, a discovery, or the text, file or run folder of a graph.
    treatment, outcome, given
        A name or a list of names each.

    Raises
    ------
    InputError
        For an unknown name, a name in two roles, or a graph with lagged edges.

    Examples
    --------
    >>> print(identify("x -> m -> y; x <-> y", treatment="x", outcome="y").formula)
    Σ_{m} P(m | x) Σ_{x'} P(y | m, x') P(x')
    >>> identify("x -> y; x <-> y", treatment="x", outcome="y").identifiable
    False
    """
    graph = instantaneous_graph(graph)
    x, y, w = disjoint_sets(graph, treatment, outcome, given)
    if not x or not y:
        raise InputError("Name at least one treatment and one outcome.")
    assumptions = (_GRAPH_IS_RIGHT[graph.graph_class], _NO_SELECTION)
    asked = Identification(_sorted(graph, x), _sorted(graph, y), _sorted(graph, w), assumptions)
    answer = _answer(asked, CausalPaths(graph, x, y))
    if answer.strategy in (None, "no-effect"):
        return answer
    return replace(answer, assumptions=(*assumptions, _OVERLAP))


def _answer(asked: Identification, causal: CausalPaths) -> Identification:
    graph, paths = causal.graph, causal.paths
    x, y, w = causal.treatment, causal.outcome, set(asked.given)
    if selected := _selection_edges(causal, w):
        reason = "The rows may have been selected by these variables, which no adjustment undoes."
        return replace(asked, witness=OpenEdges(selected, reason))

    relevant = reach(paths.causes, y | w)
    open_edges = _open_edges(graph, relevant)
    settled = graph.graph_class != "pag" and not open_edges
    if causal.affected.isdisjoint(y | w) or (settled and holds(paths, 3, y, x, set(), w)):
        return replace(asked, strategy="no-effect", formula=probability(y, w))

    if not settled and (first := causal.unsettled_first_edges()):
        reason = (
            "The graph does not settle whether the treatment acts through these edges, free of "
            "hidden common causes. Knowledge of their direction or an experiment could."
        )
        return replace(asked, witness=OpenEdges(tuple(first), reason))
    if (z := causal.adjustment_set(w)) is not None:
        formula = summed(z, probability(y, x | z | w), *([probability(z, w)] if z else []))
        return replace(asked, strategy="adjustment", formula=formula, adjustment=_sorted(graph, z))
    if not settled:
        reason = "No adjustment set is valid in every graph that this one allows."
        near = open_edges or tuple(edge for edge in graph if not x.isdisjoint(edge[:2]))
        return replace(asked, witness=OpenEdges(near, reason))

    if not w and (m := causal.front_door_set()):
        formula = summed(m, probability(m, x), summed(x, probability(y, x | m), probability(x)))
        return replace(asked, strategy="front-door", formula=formula, mediators=_sorted(graph, m))
    found = general_formula(paths, graph.causal_order(), x, y, w)
    if isinstance(found, Hedge):
        return replace(asked, witness=found)
    return replace(asked, strategy="general", formula=found)


def _selection_edges(causal: CausalPaths, given: set[str]) -> tuple[Edge, ...]:
    if causal.graph.graph_class != "pag":
        return ()
    linked = reach(causal.paths.adjacent, causal.outcome | given)
    kinds = ("selection", "undirected")
    return tuple(edge for edge in causal.graph if edge.kind in kinds and edge.source in linked)


def _open_edges(graph: Graph, among: set[str]) -> tuple[Edge, ...]:
    certain = ("directed", "bidirected") if graph.graph_class == "admg" else ("directed",)
    return tuple(edge for edge in graph if edge.kind not in certain and among.issuperset(edge[:2]))


def _sorted(graph: Graph, names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=graph.index))
